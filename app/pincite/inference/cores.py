"""How many threads are worth running."""

import os
from pathlib import Path


def usable_cores() -> int:
    """Count the physical cores that this process may use: inference slows down with any more threads than that."""
    if not hasattr(os, "sched_getaffinity"):
        return max(1, (os.cpu_count() or 2) // 2)
    cores = len({_siblings(cpu) for cpu in os.sched_getaffinity(0)})
    return min(cores, _container_quota() or cores)


def _siblings(cpu: int) -> str:
    try:
        return Path(f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list").read_text()
    except OSError:
        return str(cpu)


def _container_quota() -> int | None:
    try:
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        return max(1, int(quota) // int(period))
    except (OSError, ValueError):
        return None
