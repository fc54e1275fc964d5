"""Opens a backup file for writing or reading, encrypted or not."""

import gzip
import zlib
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from io import BufferedReader, BytesIO
from pathlib import Path

from pincite.domain.care import BACKUP_DESCRIPTION
from pincite.domain.errors import StoreError, UsageError
from pincite.service.backup_files import keys, passphrases
from pincite.system.files import data_home
from pincite.system.outputs import delivering

_PIECE = 1 << 18
_USUAL_ENDING = ".tar.gz.age"


@contextmanager
def writing(path: Path, passphrase: str = "", recipients: Sequence[str] = ()) -> Iterator[Callable[[bytes], None]]:
    """Gives the `write` for `backup`. The file appears whole or not at all, and no plain copy is made on the way."""
    public_keys = [key for text in recipients for key in keys.recipients_in(text)]
    if path.suffix == ".age" and not (passphrase or public_keys):
        raise UsageError(f"{path} would look encrypted and not be. Give --passphrase-file or --recipient.")
    _check_destination(path, passphrase)
    with delivering(path) as file:
        if passphrase:
            sealer = passphrases.Sealer(file.write, passphrase)
            yield sealer.write
            sealer.finish()
        elif public_keys:
            with keys.sealing(file, public_keys) as write:
                yield write
        else:
            yield lambda piece: file.writelines([piece])


@contextmanager
def reading(path: Path, passphrase: str = "", identity: str = "") -> Iterator[Callable[[], bytes]]:
    """Gives the `read` for `restore`."""
    with path.open("rb") as file, closing(_pieces(file, passphrase, identity)) as pieces:
        yield lambda: next(pieces, b"")


def _pieces(file: BufferedReader, passphrase: str, identity: str) -> Generator[bytes, None, None]:
    start = file.peek(100)
    if not start.startswith(passphrases.VERSION_LINE):
        yield from iter(lambda: file.read(_PIECE), b"")
    elif start.startswith(passphrases.VERSION_LINE + b"-> scrypt "):
        if not passphrase:
            raise UsageError("The backup is encrypted with a passphrase. Give it with --passphrase-file FILE.")
        yield from passphrases.unsealed(file, passphrase)
    elif not identity:
        raise UsageError("The backup is encrypted to a public key. Give the secret key with --identity FILE.")
    else:
        yield from keys.unsealed(file, keys.identities_in(identity))


def _check_destination(path: Path, passphrase: str) -> None:
    if path.resolve().is_relative_to(data_home().resolve()):
        raise UsageError(f"{path} is inside the data folder, and would be lost with it. Choose another place.")
    if not path.resolve().parent.is_dir():
        raise UsageError(f"The folder {path.parent} does not exist.")
    if path.exists() and not path.is_file():
        raise UsageError(f"{path} is not a file. Name one, such as pincite-backup.tar.gz.")
    if path.exists() and path.stat().st_size and not _is_backup(path, passphrase):
        raise UsageError(
            f"{path} exists and is not a backup, as far as can be seen, so it was left alone. Choose another name."
        )


def _is_backup(path: Path, passphrase: str) -> bool:
    try:
        with reading(path, passphrase) as read, gzip.open(BytesIO(read())) as earlier:
            return BACKUP_DESCRIPTION.encode() in earlier.read(512)
    except (gzip.BadGzipFile, zlib.error, EOFError):
        return False
    except (UsageError, StoreError):  # It is encrypted, and its secret is rightly not here.
        return path.name.endswith(_USUAL_ENDING)
