"""Ed25519 signatures. Each names its purpose, so that one made for a record cannot pass for a checkpoint."""

from hashlib import sha256
from pathlib import Path
from typing import Literal

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from pincite.domain.errors import TraceError
from pincite.system.files import write_atomically

Purpose = Literal["record", "checkpoint", "pack"]
PRIVATE_KEY = "signing-key.pem"
PUBLIC_KEY = "public-key.pem"


def _message(purpose: Purpose, data: bytes) -> bytes:
    return b"pincite-%s\n%s" % (purpose.encode(), data)


class PublicKey:
    def __init__(self, pem: bytes) -> None:
        try:
            key = serialization.load_pem_public_key(pem)
        except (ValueError, UnsupportedAlgorithm):
            key = None
        if not isinstance(key, Ed25519PublicKey):
            raise TraceError(f"That is not a trace's public key. Expected an Ed25519 PEM file such as {PUBLIC_KEY}.")
        self._key = key
        self.pem = pem
        self.fingerprint = sha256(key.public_bytes_raw()).hexdigest()

    def signed(self, purpose: Purpose, data: bytes, signature: bytes) -> bool:
        try:
            self._key.verify(signature, _message(purpose, data))
        except InvalidSignature:
            return False
        return True


class SigningKey:
    def __init__(self, key: Ed25519PrivateKey) -> None:
        self._key = key
        pem = key.public_key().public_bytes(serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo)
        self.public = PublicKey(pem)

    @classmethod
    def of(cls, folder: Path, *, may_create: bool) -> "SigningKey":
        """Call with the trace locked."""
        path = folder / PRIVATE_KEY
        if may_create and not path.exists():
            form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
            write_atomically(path, Ed25519PrivateKey.generate().private_bytes(*form))
        try:
            loaded = serialization.load_pem_private_key(path.read_bytes(), None)
        except (FileNotFoundError, ValueError, TypeError, UnsupportedAlgorithm):
            loaded = None
        if not isinstance(loaded, Ed25519PrivateKey):
            raise TraceError(
                f"The trace's signing key {path} is missing or damaged, so nothing is released. "
                f"Restore it from a backup, or move {folder} aside to begin a new trace."
            )
        key = cls(loaded)
        if not (folder / PUBLIC_KEY).exists():
            write_atomically(folder / PUBLIC_KEY, key.public.pem)
        return key

    def sign(self, purpose: Purpose, data: bytes) -> bytes:
        return self._key.sign(_message(purpose, data))
