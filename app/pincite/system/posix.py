"""What Linux and macOS have in common."""

import ctypes
import errno
import fcntl
import grp
import os
import pwd
import resource
import shlex
import signal
import stat
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from pincite.domain.system import Account


def account_of(user_id: int, held: list[int]) -> Account:
    try:
        entry = pwd.getpwuid(user_id)
    except KeyError:
        return Account(str(user_id), _group_names(held))
    # The database counts too: a process can be started without the group that a deny rule names.
    return Account(entry.pw_name, _group_names(held + os.getgrouplist(entry.pw_name, entry.pw_gid)))


def _group_names(ids: list[int]) -> tuple[str, ...]:
    return tuple(sorted({_group_name(group_id) for group_id in ids}))


def _group_name(group_id: int) -> str:
    try:
        return grp.getgrgid(group_id).gr_name
    except KeyError:
        return str(group_id)


class Posix:
    has_unix_sockets = True
    libreoffice: tuple[str, ...] = ("soffice", "libreoffice")

    def current_account(self) -> Account:
        return account_of(os.getuid(), [os.getgid(), *os.getgroups()])

    def account_named(self, name: str) -> Account:
        try:
            entry = pwd.getpwnam(name)
        except (KeyError, ValueError):
            return Account(name)
        return Account(name, _group_names(os.getgrouplist(name, entry.pw_gid)))

    def group_members(self, name: str) -> list[str] | None:
        try:
            group = grp.getgrnam(name)
        except (KeyError, ValueError):
            return None
        return sorted({*group.gr_mem, *(entry.pw_name for entry in pwd.getpwall() if entry.pw_gid == group.gr_gid)})

    def open_private(self, path: str | Path, flags: int) -> int:
        return os.open(path, flags, 0o600)

    def open_unnamed(self, folder: Path) -> int | None:
        return None

    def give_name(self, descriptor: int, path: Path) -> None:
        raise NotImplementedError

    def make_private_folder(self, path: Path) -> None:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)

    def others_admitted(self, folder: Path) -> str:
        mode = folder.stat().st_mode & 0o777
        return f"mode {mode:o}" if mode & 0o077 else ""

    def close_folder(self, folder: Path) -> None:
        if (mode := folder.stat().st_mode) & stat.S_ISVTX:  # Such as /tmp.
            raise PermissionError(errno.EPERM, "it is meant for all accounts")
        folder.chmod(mode & 0o700)

    def command_to_close(self, folder: Path) -> str:
        return f"chmod 700 {self.quote(str(folder))}"

    def advice_to_own(self, folder: Path) -> str:
        owner, quoted = self.quote(self.current_account().name), self.quote(str(folder))
        return f"As root, run: chown -R {owner} {quoted} && chmod -R u+rwX {quoted}"

    def copy_access(self, source: Path, descriptor: int) -> None:
        old = source.stat()
        os.fchmod(descriptor, old.st_mode & 0o777)
        os.fchown(descriptor, old.st_uid, old.st_gid)

    def lock(self, descriptor: int, *, shared: bool, wait: bool) -> bool:
        try:
            fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | (0 if wait else fcntl.LOCK_NB))
        except BlockingIOError:
            return False
        return True

    def unlock(self, descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_UN)

    def write_some(self, descriptor: int, data: bytes, offset: int) -> int:
        return os.pwrite(descriptor, data, offset)

    def sync_file(self, descriptor: int) -> None:
        os.fsync(descriptor)

    def sync_folder(self, folder: Path) -> None:
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)

    def replace(self, source: Path, target: Path) -> None:
        os.replace(source, target)

    def is_link(self, path: Path) -> bool:
        return os.path.islink(path)

    def file_name(self, wanted: str) -> str:
        return wanted

    def long_path(self, path: Path) -> Path:
        return path

    def plain_path(self, path: Path) -> Path:
        return path

    def really_opened(self, descriptor: int) -> str | None:
        return None

    def why_unopened(self, error: OSError) -> str:
        return f"it cannot be opened: {error.strerror}"

    def quote(self, argument: str) -> str:
        return shlex.quote(argument)

    def start_reader(self, command: Sequence[str], environment: Mapping[str, str]) -> subprocess.Popen[bytes]:
        pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
        return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=nowhere, env=environment, process_group=0)

    def confine(self, memory_bytes: int) -> None:
        for kind, most in ((resource.RLIMIT_CORE, 0), (resource.RLIMIT_DATA, memory_bytes)):
            with suppress(ValueError, OSError):  # The system's own limit is lower already.
                resource.setrlimit(kind, (most, most))

    def kill_reader(self, process: subprocess.Popen[bytes]) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)

    def prepare_streams(self) -> None:
        """The locale's encoding is the user's choice."""

    def c_library(self) -> ctypes.CDLL:
        return ctypes.CDLL(None)

    def memory_bytes(self) -> int:
        return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
