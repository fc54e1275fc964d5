"""Who has the model next, and what a stop does. Events order these tests; no time is measured."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from pincite import __version__
from pincite.answering import limits
from pincite.domain.answers import Request
from pincite.domain.errors import CancelledError, PinciteError
from pincite.domain.reviews import Column
from pincite.evaluation.cases import Case, Expectation
from pincite.inference.encoder import Encoder
from pincite.sharing import turns, wire
from pincite.sharing.address import connect_to
from pincite.sharing.client import RemotePincite
from tests.scripted import call

LEAVE = Request("How many days of leave do I get?")
COLUMNS = [Column(f"c{n}", "yes_no", f"May a party terminate on {n} days' notice?") for n in range(30, 33)]


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


class Queue:
    """Turns on a clock that the test moves."""

    def __init__(self, stack):
        self.now, self.order, self.stack = 0.0, [], stack
        self.turns = turns.Turns(lambda: self.now)
        self.pool = stack.enter_context(ThreadPoolExecutor(8))

    def job(self, account, is_question):
        return self.stack.enter_context(self.turns.job(account, is_question))

    def join(self, account, is_question, should_stop=bool):
        """A job of one call. Returns once it is in the queue."""

        def call():
            with self.turns.job(account, is_question) as job, self.turns.turn(job, should_stop):
                self.order.append(account)
                self.now += 1

        waiting = len(self.turns._waiting)
        future = self.pool.submit(call)
        until(lambda: len(self.turns._waiting) > waiting)
        return future


@pytest.fixture
def queue():
    with ExitStack() as stack:
        yield Queue(stack)


def test_questions_go_first_and_accounts_take_turns(queue):
    with queue.turns.turn(queue.job("rita", False), bool):
        for account, is_question in [("ray", False), ("ann", True), ("ann", True), ("ann", True), ("bob", True)]:
            queue.join(account, is_question)
    queue.pool.shutdown()
    assert queue.order == ["ann", "bob", "ann", "ann", "ray"]


def test_questions_cannot_starve_a_review(queue):
    with queue.turns.turn(queue.job("ann", False), bool):
        queue.join("ray", False)
        queue.now += turns.PATIENCE
        queue.join("ann", True)
    queue.pool.shutdown()
    assert queue.order == ["ray", "ann"]


@pytest.mark.parametrize(("call", "pause"), [(turns.STINT, 0), (0, turns.GRACE)])
def test_a_question_keeps_the_model_between_its_calls_but_not_for_long(queue, call, pause):
    question = queue.job("ann", True)
    with queue.turns.turn(question, bool):
        review = queue.join("ray", False)
    with queue.turns.turn(question, bool):
        assert queue.order == []
        queue.now += call
    queue.now += pause
    review.result(60)
    assert queue.order == ["ray"]


def test_a_stopped_call_leaves_the_queue(queue):
    stop = threading.Event()
    with queue.turns.turn(queue.job("ray", False), bool):
        waiting = queue.join("ann", True, stop.is_set)
        queue.join("bob", True)
        stop.set()
        assert isinstance(waiting.exception(60), CancelledError)
    queue.pool.shutdown()
    assert queue.order == ["bob"]


@pytest.fixture
def demo_home(demo_home):
    """Here the chat model leads, so every question waits for it."""
    (demo_home / "settings.toml").write_text('[models]\nprofile = "large"')
    return demo_home


@pytest.fixture
def held(chat):
    """Set once the model is in a call. Its first call ends when `held.release` is set, or it is told to stop."""
    entered = threading.Event()
    entered.release, entered.calls = threading.Event(), []

    def holding(usual):
        def held_call(prompt, *arguments, should_stop, **options):
            entered.calls.append(prompt.messages[0].text)
            entered.set()
            until(lambda: entered.release.is_set() or should_stop())
            if should_stop():
                raise CancelledError("Stopped.")
            return usual(prompt, *arguments, **options)

        return held_call

    # Each question takes two calls.
    chat.replies["agent"] = lambda talk: call("answer", status="not_found") if talk.messages[3:] else call("list")
    chat.converse = holding(chat.converse)
    return entered


def test_a_question_is_answered_in_the_middle_of_an_evaluation(remote, held, monkeypatch):
    cases = [Case(column.question, Expectation(), column.name) for column in COLUMNS]
    queues, wait = [], turns.Turns._wait
    monkeypatch.setattr(turns.Turns, "_wait", lambda self, *rest: (queues.append(self), wait(self, *rest)))
    monkeypatch.setattr(turns, "GRACE", 60)
    with ThreadPoolExecutor() as pool:
        evaluation = pool.submit(list, remote.evaluate(cases, ["auto"]))
        assert held.wait(60)
        assert remote.ask(Request("What was Harbourlight's net income in 2024?", "fast")).outcome == "answered"
        question = pool.submit(remote.ask, LEAVE)
        until(lambda: queues[0]._waiting)
        held.release.set()
    asked = [index for index, user in enumerate(held.calls) if LEAVE.question in user]
    assert asked == list(range(1, len(asked) + 1)) and 0 < len(asked) < len(held.calls) - 1
    assert question.result().outcome != "cancelled" and len(evaluation.result()) == 3


def test_waiting_for_the_model_uses_none_of_the_time_limit(remote, held, monkeypatch):
    ahead, queues, wait = [0], [], turns.Turns._wait
    monkeypatch.setattr(limits, "time", SimpleNamespace(monotonic=lambda: time.monotonic() + ahead[0]))

    def waiting(self, *rest):
        self._clock = limits.time.monotonic
        queues.append(self)
        wait(self, *rest)

    monkeypatch.setattr(turns.Turns, "_wait", waiting)
    with ThreadPoolExecutor() as pool:
        first = pool.submit(remote.ask, Request(LEAVE.question, max_seconds=10_000))
        assert held.wait(60)
        second = pool.submit(remote.ask, Request(LEAVE.question, max_seconds=500))
        until(lambda: queues[0]._waiting)
        with queues[0]._changed:
            ahead[0] = 1000
        held.release.set()
    assert second.result().outcome == first.result().outcome != "budget"


def test_a_client_that_asks_to_stop_is_told_the_outcome(remote, held):
    assert remote.ask(LEAVE, should_stop=held.is_set).outcome == "cancelled"


def test_a_client_that_vanishes_cancels_its_work(remote, held, address):
    with connect_to(address) as connection:
        wire.send(connection, wire.Call(__version__, "ask", {"request": LEAVE}))
        assert held.wait(60)
    until(lambda: any((run.command, run.outcome) == ("ask", "cancelled") for run in remote.runs(1000)))
    held.release.set()
    assert remote.ask(LEAVE).outcome != "cancelled"


def test_a_removal_whose_client_left_while_it_waited_removes_nothing(remote, pincite):
    stop, before = threading.Event(), remote.documents()

    def has_stopped():
        asked.append(stop.is_set())
        return stop.is_set()

    asked = []
    with ThreadPoolExecutor() as pool, pincite.workspace.gate._vault.library.changing():
        removal = pool.submit(remote.remove, ["library"], confirm=bool, on_wait=stop.set, should_stop=has_stopped)
        until(lambda: sum(asked) > 1)  # The client asks again only after it has acted on the first answer.
    assert isinstance(removal.exception(), CancelledError) and remote.documents() == before


def test_stopping_the_service_fails_a_review_and_records_it(demo_home, address, serve, pincite, monkeypatch):
    def read_until_stopped(_encoder, _question, _texts, should_stop):
        held.set()
        until(should_stop)
        raise CancelledError("Stopped.")

    held = threading.Event()
    monkeypatch.setattr(Encoder, "read", read_until_stopped)
    with ThreadPoolExecutor() as pool, serve(demo_home):
        review = pool.submit(RemotePincite(address).review, COLUMNS)
        assert held.wait(60)
    with pytest.raises(PinciteError, match="service was stopped"):
        review.result()
    assert [(run.command, run.outcome) for run in pincite.runs(1)] == [("review", "cancelled")]
