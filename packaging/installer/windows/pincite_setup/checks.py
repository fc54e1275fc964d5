"""Whether a bundle is whole, and who signed it."""

import hashlib
import shutil
import subprocess
from pathlib import Path

from pincite_setup import SetupError

KEY = "signing-key.pem"
_SUMS, _SIGNATURE = "SHA256SUMS", "SHA256SUMS.sig"
_COPY_AGAIN = "Copy the ZIP and unpack it again."


def sha256_of(path: Path) -> str:
    """Empty if the file is missing."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except FileNotFoundError:
        return ""


class Bundle:
    """Only the files that are listed are ever installed, so one that is slipped in has no effect."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        for name in (_SUMS, _SIGNATURE):
            if not (folder / name).is_file():
                raise SetupError(f"The bundle is damaged: {name} is missing. {_COPY_AGAIN}")
        self._listing = (folder / _SUMS).read_bytes()
        self.sums = {line[66:]: line[:64] for line in self._listing.decode(errors="replace").splitlines()}

    def check_signature(self, openssl: Path, key: Path, whose: str) -> str:
        """Returns the key's fingerprint."""

        def run(*arguments: object, data: bytes = b"") -> subprocess.CompletedProcess[bytes]:
            return subprocess.run([openssl, *map(str, arguments)], input=data, capture_output=True, cwd=self.folder)

        if not key.is_file():
            raise SetupError(f"The key {key} cannot be read.")
        if (public := run("pkey", "-pubin", "-outform", "DER", data=key.read_bytes())).returncode:
            raise SetupError(f"{key} is not a public key in PEM form.")
        if run("dgst", "-sha256", "-verify", key, "-signature", _SIGNATURE, data=self._listing).returncode:
            if sha256_of(key) == sha256_of(self.folder / KEY):
                raise SetupError(f"The bundle is damaged: its signature does not match. {_COPY_AGAIN}")
            raise SetupError(f"The bundle was not signed with {whose}. If its maker has a new key, give it with --key.")
        return hashlib.sha256(public.stdout).hexdigest()

    def check_files(self) -> None:
        if wrong := [name for name, expected in self.sums.items() if sha256_of(self.folder / name) != expected]:
            raise SetupError("\n".join([f"The bundle is damaged. {_COPY_AGAIN}", *wrong[:10]]))

    def under(self, folder: str) -> list[str]:
        return [name for name in self.sums if name.startswith(f"{folder}/")]

    def field(self, name: str) -> str:
        return dict(line.split("=") for line in (self.folder / "release").read_text("ascii").split())[name]

    def copy(self, name: str, target: Path) -> None:
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(self.folder / name, target)
        if sha256_of(target) != self.sums[name]:
            raise SetupError(f"The copy of {name} is not as it should be. Check the disk, and try again.")
