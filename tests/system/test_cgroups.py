import math

import pytest

from pincite.system import cgroups

UNIT = "system.slice/pincite.service"
VERSION_2 = {
    f"{UNIT}/cpu.max": "150000 100000",
    f"{UNIT}/memory.max": "max",
    "system.slice/cpu.max": "max 100000",
    "system.slice/memory.max": "6000",
    "system.slice/other.service/memory.max": "1",
}
VERSION_1 = {
    f"cpu/{UNIT}/cpu.cfs_quota_us": "200000",
    f"cpu/{UNIT}/cpu.cfs_period_us": "100000",
    "cpu/cpu.cfs_quota_us": "-1",
    "cpu/cpu.cfs_period_us": "100000",
    f"memory/{UNIT}/memory.limit_in_bytes": "5000",
}


@pytest.mark.parametrize(
    ("membership", "files", "limits"),
    [
        (f"0::/{UNIT}", VERSION_2, (1.5, 6000)),
        (f"4:cpu,cpuacct:/{UNIT}\n3:memory:/{UNIT}\n0::/", VERSION_1, (2, 5000)),
        ("0::/docker/not-mounted-here", {"cpu.max": "50000 100000", "memory.high": "700"}, (0.5, 700)),
        ("nonsense", {}, (math.inf, math.inf)),
    ],
)
def test_the_tightest_limit_on_a_unit_or_above_it_counts(tmp_path, monkeypatch, membership, files, limits):
    for name, text in {**files, "own": membership}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    monkeypatch.setattr(cgroups, "ROOT", tmp_path)
    monkeypatch.setattr(cgroups, "MEMBERSHIP", tmp_path / "own")
    assert (cgroups.allowed_cores(), cgroups.allowed_memory()) == limits
