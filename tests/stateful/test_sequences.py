"""Operations in a seeded order, cut short at their writes. PINCITE_TEST_SEQUENCES=1000 runs more of them."""

import copy
import os
import random
import shutil
from contextlib import nullcontext

import pytest

from tests.stateful.faults import MODES, Faults
from tests.stateful.firm import Firm

SEQUENCES = int(os.environ.get("PINCITE_TEST_SEQUENCES", 6))
STRIDE = 1 if "PINCITE_TEST_SEQUENCES" in os.environ else 9
STEPS = 8
# More than each operation makes in a small library, so that every write can be hit and some runs get through.
WRITES = {"add": 40, "rename": 55, "copy": 50, "purge": 55, "restore": 180, "grant": 12, "backup": 15}
WRITES |= {"convert": 50, "shift": 50, "unmount": 30, "export": 18}


@pytest.fixture(scope="module")
def faults():
    with pytest.MonkeyPatch.context() as monkeypatch:
        yield (injected := Faults(monkeypatch))
    print(f"\n{injected.struck.total():,} failures at {len(injected.struck)} places.")


@pytest.fixture(scope="module")
def founded(faults, tmp_path_factory):
    firm = Firm(tmp_path_factory.mktemp("founded"), random.Random(2))
    firm.write()
    firm.write()
    for operation in ("add", "grant", "backup"):
        firm.step(operation, nullcontext())
    assert len(firm.model.listed) == 3 and firm.model.denied
    return firm


def branch(firm, root, seed):
    """A copy to go on with. The folder of files is put back in place, since its collection is bound to it."""
    if not (files := firm.root / "files").exists():
        shutil.copytree(firm.folder, files)
    shutil.rmtree(firm.folder)
    shutil.copytree(files, firm.folder)
    shutil.rmtree(root, ignore_errors=True)
    other = copy.copy(firm)
    other.root, other.chance = root, random.Random(seed)
    other.model = copy.deepcopy(firm.model)
    other.open(shutil.copytree(firm.home, root / "home"))
    return other


@pytest.mark.parametrize("seed", range(SEQUENCES))
def test_nothing_closed_is_shown_and_nothing_held_is_lost(founded, faults, tmp_path, seed):
    firm = branch(founded, tmp_path / "firm", seed)
    for _ in range(STEPS):
        operation = firm.chance.choice(Firm.OPERATIONS)
        write, mode = firm.chance.randint(1, WRITES.get(operation, 28)), firm.chance.choice(MODES)
        fails = firm.chance.random() < 0.6
        print(operation, *(("cut at write", write, mode) if fails else ()))
        firm.step(operation, faults.at(write, mode) if fails else nullcontext())
    shutil.rmtree(firm.root)


@pytest.mark.parametrize("operation", Firm.OPERATIONS)
def test_an_operation_may_fail_at_each_of_its_writes(founded, faults, tmp_path, operation):
    """Every write in the long run, and otherwise every ninth."""
    before = {
        "lift": ["hold"],
        "lift_folder": ["hold_folder"] * 3,
        "release": ["grant", "grant", "rename", "copy"],
    }.get(operation, [])
    for turn, write in enumerate(range(1, 1000, STRIDE)):
        for mode in MODES if STRIDE == 1 else [MODES[turn % len(MODES)]]:
            firm = branch(founded, tmp_path / "firm", 1)
            for earlier in before:
                firm.step(earlier, nullcontext())
            print("cut at write", write, mode)
            faults.writes = 0
            firm.step(operation, faults.at(write, mode))
        if faults.writes < write:
            break
    assert faults.writes > 5
