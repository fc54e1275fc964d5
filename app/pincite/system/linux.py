"""Linux, in a container or not, and what only the shared service needs of it."""

import math
import os
import select
import socket
import struct
from contextlib import suppress
from pathlib import Path

from pincite.domain.system import Account
from pincite.system.cgroups import allowed_cores, allowed_memory
from pincite.system.posix import Posix, account_of

_SO_PEERGROUPS = 59


class Linux(Posix):
    name = "Linux"
    can_serve = True

    def really_opened(self, descriptor: int) -> str | None:
        return link if os.path.lexists(link := f"/proc/self/fd/{descriptor}") else None

    def open_unnamed(self, folder: Path) -> int | None:
        try:
            return os.open(folder, os.O_TMPFILE | os.O_RDWR, 0o600) if os.path.isdir("/proc/self/fd") else None
        except OSError:  # Most network shares refuse.
            return None

    def give_name(self, descriptor: int, path: Path) -> None:
        # Only when it is given a descriptor does Python ask for the link to be followed.
        os.link(f"/proc/self/fd/{descriptor}", path, src_dir_fd=descriptor)

    def available_cores(self) -> int:
        return max(1, math.ceil(min(len(os.sched_getaffinity(0)), allowed_cores())))

    def physical_cores(self) -> int:
        return max(1, math.floor(min(len({_siblings(cpu) for cpu in os.sched_getaffinity(0)}), allowed_cores())))

    def memory_bytes(self) -> int:
        return int(min(super().memory_bytes(), allowed_memory()))

    def missing_cpu_features(self) -> list[str]:
        """Other processors than x86 list no `flags`, and need none."""
        with suppress(OSError):
            for line in Path("/proc/cpuinfo").read_text().splitlines():
                if line.startswith("flags"):
                    return [feature.upper() for feature in ("avx2", "fma", "f16c") if feature not in line.split()]
        return []


def _siblings(cpu: int) -> str:
    try:
        return Path(f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list").read_text()
    except OSError:
        return str(cpu)


def peer_account(connection: socket.socket) -> Account:
    """The account that connected to a Unix socket, as the kernel noted it."""
    _, user_id, group_id = struct.unpack("iII", connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))
    held = [group_id]
    with suppress(OSError):  # More than 256 groups, or an old kernel: the database still gives them.
        held += memoryview(connection.getsockopt(socket.SOL_SOCKET, _SO_PEERGROUPS, 1024)).cast("I")
    return account_of(user_id, held)


def has_hung_up(connection: socket.socket) -> bool:
    """Whether the other side will send no more. It reads nothing, so any thread may ask."""
    watch = select.poll()
    watch.register(connection, select.POLLRDHUP)
    return bool(watch.poll(0))
