"""Everything that depends on the operating system. A port starts and ends here."""

import fcntl
import grp
import os
import pwd
import select
import signal
import socket
import struct
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from msgspec import Struct

SYSTEM_SOCKET = Path("/run/pincite/pincite.sock")
"""Where the shipped systemd unit listens."""
_SO_PEERGROUPS = 59


class Account(Struct, frozen=True):
    """A real account has at least one group. One without is only a name in the policy."""

    name: str
    groups: tuple[str, ...] = ()


def current_account() -> Account:
    """The account behind the real user id. USER and LOGNAME are the caller's to forge, so they play no part."""
    return _account(os.getuid(), [os.getgid(), *os.getgroups()])


def peer_account(connection: socket.socket) -> Account:
    """The account that connected to a Unix socket, as the kernel noted it. Linux only."""
    _, user_id, group_id = struct.unpack("iII", connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))
    held = [group_id]
    with suppress(OSError):  # More than 256 groups, or an old kernel: the database still gives them.
        held += memoryview(connection.getsockopt(socket.SOL_SOCKET, _SO_PEERGROUPS, 1024)).cast("I")
    return _account(user_id, held)


def has_hung_up(connection: socket.socket) -> bool:
    """Whether the other side will send no more. It reads nothing, so any thread may ask."""
    watch = select.poll()
    watch.register(connection, select.POLLRDHUP)
    return bool(watch.poll(0))


@contextmanager
def stop_signals() -> Iterator[Callable[[], object]]:
    """Yields a function that waits until the process is asked to stop."""
    asked = threading.Event()
    previous = {kind: signal.signal(kind, lambda *_: asked.set()) for kind in (signal.SIGTERM, signal.SIGINT)}

    def wait() -> None:
        # The signal may reach another thread, and its handler runs only when this one wakes.
        while not asked.wait(0.2):
            pass

    try:
        yield wait
    finally:
        for kind, handler in previous.items():
            signal.signal(kind, handler)


def _account(user_id: int, held: list[int]) -> Account:
    try:
        entry = pwd.getpwuid(user_id)
    except KeyError:
        return Account(str(user_id), _group_names(held))
    # The database counts too: a process can be started without the group that a deny rule names.
    return Account(entry.pw_name, _group_names(held + os.getgrouplist(entry.pw_name, entry.pw_gid)))


def account_named(name: str) -> Account:
    try:
        entry = pwd.getpwnam(name)
    except (KeyError, ValueError):
        return Account(name)
    return Account(name, _group_names(os.getgrouplist(name, entry.pw_gid)))


def group_members(name: str) -> list[str] | None:
    """The accounts in a group, or None if there is no such group."""
    try:
        group = grp.getgrnam(name)
    except (KeyError, ValueError):
        return None
    return sorted({*group.gr_mem, *(entry.pw_name for entry in pwd.getpwall() if entry.pw_gid == group.gr_gid)})


def _group_names(ids: list[int]) -> tuple[str, ...]:
    return tuple(sorted({_group_name(group_id) for group_id in ids}))


def _group_name(group_id: int) -> str:
    try:
        return grp.getgrgid(group_id).gr_name
    except KeyError:
        return str(group_id)


def data_home() -> Path:
    if chosen := os.environ.get("PINCITE_HOME"):
        return Path(chosen).expanduser().absolute()
    from platformdirs import user_data_path

    return user_data_path("pincite", appauthor=False)


def available_cores() -> int:
    """The cores this process may use, within its affinity mask and its container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        cores = min(cores, -(-int(quota) // int(period)))
    return max(cores, 1)


@contextmanager
def file_lock(path: Path, *, shared: bool = False, on_wait: Callable[[], None] | None = None) -> Iterator[None]:
    """Exclude other processes and other threads. Not re-entrant; released if the holder is killed."""
    mode = fcntl.LOCK_SH if shared else fcntl.LOCK_EX
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        try:
            fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
        except BlockingIOError:
            if on_wait:
                on_wait()
            fcntl.flock(descriptor, mode)
        yield
    finally:
        # A child forked meanwhile shares the descriptor, so closing alone would leave the lock held.
        with suppress(OSError):
            fcntl.flock(descriptor, fcntl.LOCK_UN)
        os.close(descriptor)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path`, whole and durably, if the block succeeds. A new file is private."""
    path = path.resolve()
    draft = path.with_name(f".{path.name[:100]}.{os.urandom(6).hex()}.tmp")
    try:
        with open(os.open(draft, os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o600), "w+b") as file:
            with suppress(FileNotFoundError, PermissionError):
                old = path.stat()
                os.fchmod(file.fileno(), old.st_mode & 0o777)
                os.fchown(file.fileno(), old.st_uid, old.st_gid)
            yield file
            file.flush()
            sync_file(file.fileno())
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)
    sync_folder(path.parent)


def write_atomically(path: Path, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)


@contextmanager
def private_file(path: Path) -> Iterator[int]:
    """A descriptor for reading and writing a file that only its owner may open, created if need be."""
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def write_at(descriptor: int, data: bytes, offset: int) -> None:
    written = 0
    while written < len(data):
        written += os.pwrite(descriptor, data[written:], offset + written)


def sync_file(descriptor: int) -> None:
    # On macOS, fsync stops at the drive's cache.
    if full_sync := getattr(fcntl, "F_FULLFSYNC", None):
        with suppress(OSError):
            fcntl.fcntl(descriptor, full_sync)
            return
    os.fsync(descriptor)


def sync_folder(folder: Path) -> None:
    """Make the creation, renaming or removal of a file durable."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def missing_cpu_features() -> list[str]:
    """Those that the portable x86 build of llama.cpp needs. Other processors list no `flags`, and need none."""
    with suppress(OSError):
        for line in Path("/proc/cpuinfo").read_text().splitlines():
            if line.startswith("flags"):
                return [feature.upper() for feature in ("avx2", "fma", "f16c") if feature not in line.split()]
    return []


def memory_bytes() -> int:
    """The machine's memory, or its container's share."""
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    with suppress(OSError, ValueError):
        memory = min(memory, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return memory
