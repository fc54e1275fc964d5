"""Open an Office file that has a password."""

import io
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pincite.domain.errors import UnreadableFileError

COMPOUND = b"\xd0\xcf\x11\xe0"
_OFFICE = (".doc", ".dot", ".xls", ".xlt", ".ppt")
# Excel encrypts a workbook that is only protected from changes with this, and opens it without asking.
_EXCEL_DEFAULT = "VelvetSweatshop"
_UNSUPPORTED = "it is encrypted in a way that is not supported; save a copy without the password"


@contextmanager
def unlocked(path: Path, password: str | None) -> Iterator[Path]:
    """The file itself, or a decrypted copy that lasts as long as the block."""
    plain = _decrypted(path, password) if path.suffix.lower().startswith(_OFFICE) else None
    if plain is None:
        yield path
        return
    with tempfile.TemporaryDirectory() as folder:
        (copy := Path(folder, path.name)).write_bytes(plain)
        yield copy


def _decrypted(path: Path, password: str | None) -> bytes | None:
    with path.open("rb") as file:
        if file.read(len(COMPOUND)) != COMPOUND:
            return None
        from msoffcrypto import OfficeFile, exceptions

        try:
            if not (office := OfficeFile(file)).is_encrypted():
                return None
        except exceptions.DecryptionError as error:
            raise UnreadableFileError(_UNSUPPORTED) from error
        except Exception as error:  # Not a file that this library knows. Its own reader says what is wrong.
            if "EncryptedPackage".encode("utf-16-le") in path.read_bytes():
                raise UnreadableFileError(_UNSUPPORTED) from error
            return None
        for attempt in filter(None, [password, _EXCEL_DEFAULT]):
            try:
                office.load_key(password=attempt, **({"verify_password": True} if office.format == "ooxml" else {}))
                office.decrypt(plain := io.BytesIO())
                return plain.getvalue()
            except exceptions.InvalidKeyError:
                continue
            except exceptions.DecryptionError as error:
                raise UnreadableFileError(_UNSUPPORTED) from error
    raise UnreadableFileError("the password is wrong" if password else "it needs a password (--password-file)")
