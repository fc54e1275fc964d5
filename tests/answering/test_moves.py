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


def as_large(home, chat, **options):
    (home / "settings.toml").write_text('[models]\nprofile = "large"')
    return open_pincite(home, chat, **options)


def test_the_model_may_stop(pincite, chat):
    assert pincite.ask(QUESTION).outcome == "insufficient" and "Wanted: What is the fine" in chat.asked("move")[0].user


@pytest.mark.parametrize("move", ["search demurrage", "grep Demurrage"])
def test_the_model_chooses_a_move_when_the_obvious_ones_fail(pincite, chat, move):
    chat.replies["move"] = move
    answer = pincite.ask(QUESTION)
    assert answer.value == 900 and move.split()[0] in tools_used(pincite, answer)[-4:]


def test_a_large_model_calls_the_tools_itself(demo_home, chat):
    document = "ships/charter.pdf"
    chat.replies["tools"] = [
        call("search", query="late ship"),
        call("open", document=document),
        call("grep", document=document, pattern="vessel"),
        call("navigate", document=document, target="Schedule B"),
        call("read", document=document, page=2),
        call("calculate", formula="900 * 2"),
        call("search", query="demurrage"),
        call("finish"),
    ]
    pincite = as_large(demo_home, chat)
    answer = pincite.ask(QUESTION)
    assert answer.value == 900 and {"search", "open", "grep", "navigate", "calculate"} <= set(
        tools_used(pincite, answer)
    )
    assert "Result: 1800" in chat.asked("tools")[-1].user


def test_a_large_model_meets_the_same_gate(demo_home, chat):
    with (demo_home / "policy.csv").open("a") as policy:
        policy.write("\np, ann, ships/**, *, allow\np, ann, ships/charter.pdf#31, read, deny\n")
    chat.replies["tools"] = [
        call("read", document="ships/charter.pdf", page=31),
        call("read", document="library/finance/annual-report-2025.pdf", page=2),
        call("grep", document="ships/charter.pdf", pattern="vessel"),
        "not a call",
    ]
    answer = as_large(demo_home, chat, acting_as="ann").ask(QUESTION)
    assert answer.outcome == "denied" and len(chat.asked("tools")) == 4
    assert "$900" not in repr([prompt.user for prompt in chat.prompts]) and "2,480" not in repr(chat.prompts)


def test_an_unknown_profile_is_named(demo_home, chat):
    (demo_home / "settings.toml").write_text('[models]\nprofile = "huge"')
    with pytest.raises(PinciteError, match="'huge', but must be small or large"):
        open_pincite(demo_home, chat).ask(QUESTION)
