"""A question pays only for the work that can change its answer."""

import threading

import pytest

from pincite.answering.loop import planned
from pincite.answering.question.kinds import kinds_of
from pincite.domain.answers import Moved, Request
from pincite.inference.encoder import FINDER, Encoder
from pincite.inference.models import models_folder

ROWS = "".join(f"| Depot {number} | {number * 310} | {number * 270} |\n" for number in range(1, 90))
CLAUSES = ["Rent is due monthly.", "The tenant may not keep a dog, a cat or any other animal in the flat.", "Keys."]


@pytest.fixture
def moves(pincite):
    """The answer, and the tools that were used for it."""

    def moves(question, **options):
        events = []
        answer = pincite.ask(Request(question, "fast", **options), on_event=events.append)
        return answer, {event.tool for event in events if isinstance(event, Moved)}

    return moves


@pytest.mark.parametrize(
    ("question", "note", "is_read"),
    [
        ("Total payments to Skua Freight in March 2019?", "", False),
        ("Total payments to Skua Freight in March 2019?", "Skua Freight is paid from another account.", True),
        ("Are the depots allowed to store drums outside?", "", True),
    ],
)
def test_bare_rows_are_not_read_as_clauses_for_a_question_about_numbers(moves, add, question, note, is_read):
    add(depots=f"| Depot | Crates | Drums |\n|---|---|---|\n{ROWS}\n{note}")
    assert ("finder" in moves(question, scope=("extra",))[1]) == is_read


@pytest.mark.parametrize(("text", "is_read"), [(0.2, False), (0.4, True)])
def test_text_is_read_only_if_it_could_mark_a_sure_figure_down(moves, monkeypatch, text, is_read):
    question = "What was Harbourlight's capital expenditure in 2025?"
    kinds = kinds_of(question)._replace(source={"figure": 1 - text, "ledger": 0.0, "text": text})
    monkeypatch.setattr("pincite.answering.investigation.kinds_of", lambda *_: kinds)
    answer, tools = moves(question)
    assert ("finder" in tools) == is_read
    monkeypatch.setattr(planned, "stands_against_text", lambda *_: False)
    thorough, tools = moves(question)
    assert "finder" in tools and (answer.answer, answer.confidence) == (thorough.answer, thorough.confidence)


def test_scores_come_in_the_order_of_their_texts():
    finder, texts = Encoder(FINDER, models_folder() / FINDER, threads=2), [*CLAUSES, CLAUSES[0]]
    finder.load_ahead()
    assert finder.read("May I have a pet?", texts) == [finder.read("May I have a pet?", [text])[0] for text in texts]


@pytest.mark.parametrize("threads", [1, 2])
def test_an_encoder_loads_ahead_only_on_a_spare_core(monkeypatch, threads):
    loaders, before = [], set(threading.enumerate())
    monkeypatch.setattr(Encoder, "load", lambda _: loaders.append(threading.current_thread()))
    Encoder(FINDER, models_folder() / FINDER, threads=threads).load_ahead()
    for thread in set(threading.enumerate()) - before:
        thread.join()
    assert len(loaders) == threads - 1 and threading.current_thread() not in loaders
