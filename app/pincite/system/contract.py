"""What Pincite needs of an operating system. A failure is an `OSError` on all of them."""

import ctypes
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Protocol

from pincite.domain.system import Account


class System(Protocol):
    name: str
    can_serve: bool
    """Whether the kernel says who is calling on a socket, as the shared service needs."""
    has_unix_sockets: bool
    libreoffice: tuple[str, ...]
    """Where the program may be, for `shutil.which`."""

    # Accounts

    def current_account(self) -> Account:
        """From the kernel. The environment is the caller's to forge, so it plays no part."""

    def account_named(self, name: str) -> Account:
        """Under its full name. It has no groups if there is no such account."""

    def group_members(self, name: str) -> list[str] | None:
        """The accounts in a group, or None if there is no such group."""

    # Files

    def open_private(self, path: str | Path, flags: int) -> int:
        """Like `os.open`, for bytes as they are. Only its owner may open a file that this creates."""

    def open_unnamed(self, folder: Path) -> int | None:
        """A private file that goes with its process unless it is given a name. None if this disk has no such thing."""

    def give_name(self, descriptor: int, path: Path) -> None: ...

    def make_private_folder(self, path: Path) -> None:
        """Its parents are made too, but not private. A folder that exists is left as it is."""

    def others_admitted(self, folder: Path) -> str:
        """What lets other accounts into the folder, in a few words. Empty if nothing does."""

    def close_folder(self, folder: Path) -> None:
        """Shut out every other account."""

    def command_to_close(self, folder: Path) -> str: ...

    def advice_to_own(self, folder: Path) -> str:
        """How this account gets back the use of everything in the folder."""

    def copy_access(self, source: Path, descriptor: int) -> None:
        """Let whoever was given the use of `source` use the open file that will replace it."""

    def lock(self, descriptor: int, *, shared: bool, wait: bool) -> bool:
        """Against every other descriptor of the file, even this process's. False if it would have to wait."""

    def unlock(self, descriptor: int) -> None: ...

    def write_some(self, descriptor: int, data: bytes, offset: int) -> int: ...

    def sync_file(self, descriptor: int) -> None:
        """The file must be open for writing."""

    def sync_folder(self, folder: Path) -> None:
        """Make the creation, renaming or removal of a file durable."""

    def replace(self, source: Path, target: Path) -> None: ...

    def is_link(self, path: Path) -> bool: ...

    def file_name(self, wanted: str) -> str:
        """The nearest name that a file may have. `wanted` holds no slash."""

    def long_path(self, path: Path) -> Path:
        """The spelling of an absolute path that opens however long it is."""

    def plain_path(self, path: Path) -> Path:
        """Undoes `long_path`."""

    def really_opened(self, descriptor: int) -> str | None:
        """A path that resolves to the file that is open, whatever has taken its name since. None if unknown."""

    def why_unopened(self, error: OSError) -> str: ...

    def quote(self, argument: str) -> str:
        """For a command that the user is told to type."""

    # Processes

    def start_reader(self, command: Sequence[str], environment: Mapping[str, str]) -> subprocess.Popen[bytes]:
        """With pipes to its input and output. It must call `confine`."""

    def confine(self, memory_bytes: int) -> None:
        """Limit this process, and keep a crash from leaving a document or its password in a dump."""

    def kill_reader(self, process: subprocess.Popen[bytes]) -> None:
        """Any converter that it has started ends with it."""

    def prepare_streams(self) -> None:
        """Make the standard streams fit for any document's text."""

    def c_library(self) -> ctypes.CDLL: ...

    # The machine

    def available_cores(self) -> int:
        """The logical cores that this process may use."""

    def physical_cores(self) -> int:
        """Of those that this process may use. Inference slows down with any more threads than that."""

    def memory_bytes(self) -> int: ...

    def missing_cpu_features(self) -> list[str]:
        """Those that the portable x86 build of llama.cpp needs."""
