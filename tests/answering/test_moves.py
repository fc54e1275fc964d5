"""The model's own moves: from a digest for a small model, and in a conversation for a large one."""

import json

import pytest

from demo.typesetting import Pdf
from pincite.domain.answers import Request
from pincite.domain.errors import PinciteError
from tests.conftest import open_pincite

QUESTION = Request("What is the fine for slow unloading?", scope=("ships",))
ANSWER = "The fine for slow unloading is demurrage of $900 a day."


@pytest.fixture(autouse=True)
def charter(pincite, chat, tmp_path):
    """The answer shares one word with the question, and many other pages share more."""
    pdf = Pdf()
    for number in range(1, 31):
        pdf.heading(f"{number}. Cranes")
        pdf.paragraph(f"Crane {number} is slow in fine weather and in rain alike.")
        pdf.new_page()
    pdf.heading("Schedule B")
    pdf.paragraph(
        "Demurrage of $900 a day is the sum that a late charterer pays the owner of the vessel in every port."
    )
    pdf.new_page()
    pdf.paragraph("A fine for slow unloading is not in this part.")
    pdf.save(tmp_path / "ships" / "charter.pdf")
    pincite.add([tmp_path / "ships"], text_only=True)
    chat.replies |= {"states": lambda prompt: "$900" in prompt.user, "fact": ANSWER}


def call(name, **arguments):
    return json.dumps({"name": name, "arguments": arguments})


def tools_used(pincite, answer):
    return [record.facts["tool"] for record in pincite.records(answer.trace) if record.event == "move"]


def test_the_model_may_stop(pincite, chat):
    assert pincite.ask(QUESTION).outcome == "insufficient" and "Wanted: What is the fine" in chat.asked("move")[0].user


@pytest.mark.parametrize("move", ["search demurrage", "grep Demurrage"])
def test_the_model_chooses_a_move_when_the_obvious_ones_fail(pincite, chat, move):
    chat.replies["move"] = move
    answer = pincite.ask(QUESTION)
    assert answer.value == 900 and move.split()[0] in tools_used(pincite, answer)[-4:]


def test_an_unknown_profile_is_named(demo_home, chat):
    (demo_home / "settings.toml").write_text('[models]\nprofile = "huge"')
    with pytest.raises(PinciteError, match="'huge', but must be small or large"):
        open_pincite(demo_home, chat).ask(QUESTION)
