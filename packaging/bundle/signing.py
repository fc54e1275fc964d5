"""Lists a bundle's checksums and signs the list. ECDSA P-256, because every OpenSSL can verify it."""

import hashlib
import os
from pathlib import Path

import platformdirs
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    NoEncryption,
    PrivateFormat,
    PublicFormat,
    load_pem_private_key,
)

from bundle.commands import BuildError
from pincite.inference.installed import sha256_of

SigningKey = ec.EllipticCurvePrivateKey


def load_key(chosen: Path | None) -> SigningKey:
    path = chosen or _own_key()
    try:
        key = load_pem_private_key(path.read_bytes(), os.environb.get(b"PINCITE_SIGNING_PASSWORD") or None)
    except OSError as error:
        raise BuildError(f"The signing key {path} cannot be read: {error.strerror}.") from error
    except TypeError as error:
        raise BuildError(f"Set PINCITE_SIGNING_PASSWORD if, and only if, {path} is encrypted.") from error
    except (ValueError, UnsupportedAlgorithm) as error:
        raise BuildError(f"{path} is not a private key in PEM form, or its password is wrong.") from error
    if not isinstance(key, SigningKey):
        raise BuildError(f"{path} is not an ECDSA key.")
    return key


def public_pem(key: SigningKey) -> bytes:
    return key.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo)


def fingerprint(key: SigningKey) -> str:
    return hashlib.sha256(key.public_key().public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)).hexdigest()


def sign_folder(folder: Path, key: SigningKey) -> None:
    (folder / "signing-key.pem").write_bytes(public_pem(key))
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    listing = "".join(f"{sha256_of(path)}  {path.relative_to(folder)}\n" for path in files).encode()
    (folder / "SHA256SUMS").write_bytes(listing)
    (folder / "SHA256SUMS.sig").write_bytes(key.sign(listing, ec.ECDSA(hashes.SHA256())))


def _own_key() -> Path:
    """Kept outside the checkout and the cache, since an upgrade must be signed like the first install."""
    path = platformdirs.user_config_path("pincite") / "bundle-signing-key.pem"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        pem = ec.generate_private_key(ec.SECP256R1()).private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
        with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            file.write(pem)
        print(f"Made the signing key {path}. Keep it: upgrades must be signed with it.", flush=True)
    return path
