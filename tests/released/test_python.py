"""Programs that were written for a release go on working."""

import json
from pathlib import Path

import pytest

from tests.released import program
from tests.released.surface import surface

HERE = Path(__file__).parent


def test_a_program_gives_what_it_gave_at_its_release(tmp_path, demo_folder, chat):
    assert program.main(tmp_path, demo_folder, chat) == json.loads((HERE / "program.json").read_text())


@pytest.mark.parametrize("file", sorted(HERE.glob("*.api.json")), ids=lambda path: path.name)
def test_every_released_call_and_type_takes_what_it_took(file):
    today = surface()
    for name, released in json.loads(file.read_text()).items():
        now = [each if each in released or each[:-1] not in released else each[:-1] for each in today[name]]
        by_position = [each for each in released if not each.startswith("*")]
        assert now[: len(by_position)] == by_position and set(released) <= set(now), name
        assert all(each.endswith("=") for each in set(now) - set(released)), name
