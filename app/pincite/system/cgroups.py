"""The limits of this process's control group: a container's, or a systemd unit's and its slices'."""

import math
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

ROOT = Path("/sys/fs/cgroup")
MEMBERSHIP = Path("/proc/self/cgroup")


def allowed_cores() -> float:
    quotas = [text.split() for text in _values("", "cpu.max")]
    quotas += map(list, zip(_values("cpu", "cpu.cfs_quota_us"), _values("cpu", "cpu.cfs_period_us"), strict=False))
    return min((int(quota[0]) / int(quota[1]) for quota in quotas if quota and quota[0].isdecimal()), default=math.inf)


def allowed_memory() -> float:
    """Above `memory.high` a process is not killed, but it crawls."""
    limits = [*_values("", "memory.max"), *_values("", "memory.high"), *_values("memory", "memory.limit_in_bytes")]
    return min((int(limit) for limit in limits if limit.isdecimal()), default=math.inf)


def _values(controller: str, name: str) -> Iterator[str]:
    """From the process's own group and each above it. Only version 1 has a tree for each controller."""
    group = PurePosixPath("/")
    with suppress(OSError, ValueError):
        for _, controllers, path in (line.split(":", 2) for line in MEMBERSHIP.read_text().splitlines()):
            group = PurePosixPath(path) if controller in controllers.split(",") else group
    for each in (group, *group.parents):
        with suppress(OSError):
            yield (ROOT / controller / str(each).lstrip("/") / name).read_text().strip()
