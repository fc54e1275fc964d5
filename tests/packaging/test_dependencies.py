import tomllib

from packaging.requirements import Requirement
from setup_venv import LOCK, ROOT


def test_every_dependency_has_a_lower_bound_that_its_locked_version_meets():
    locked = [Requirement(line) for line in LOCK.read_text().splitlines()]
    for needed in map(Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]):
        pins = [pin.version for each in locked if each.name == needed.name for pin in each.specifier]
        assert {bound.operator for bound in needed.specifier} & {">=", "=="}, f"{needed} has no lower bound"
        assert pins and all(pin in needed.specifier for pin in pins), f"{needed} is locked at {pins}"
