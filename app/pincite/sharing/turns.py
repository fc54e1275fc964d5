"""The queue for the model. A turn is one short call, so nobody waits for another's whole review."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from pincite.domain.errors import CancelledError
from pincite.inference.chat import ChatModel, Conversation, Preparable, Prompt, Reply
from pincite.inference.reply_forms import ReplyForm

PATIENCE = 30.0
"""Seconds after which a long job's call ranks with the questions, so that they cannot starve it."""
STINT = 20.0
"""Seconds for which a question may keep the model from call to call."""
GRACE = 0.5
"""Seconds for which the model is kept between two such calls."""
_POLL_SECONDS = 0.05


@dataclass(eq=False)
class Job:
    """One call to the service."""

    turns: "Turns"
    account: str
    is_question: bool
    seconds_queued: float = 0.0


class Turns:
    """Questions go before long jobs. Among equals, the account that has gone longest without the model is next."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._changed = threading.Condition()
        self._waiting: dict[Job, float] = {}
        self._last_served: dict[str, float] = {}
        self._is_busy = False
        self._keeper: Job | None = None
        self._kept_since = self._kept_until = 0.0

    @contextmanager
    def job(self, account: str, is_question: bool) -> Iterator[Job]:
        job = Job(self, account, is_question)
        try:
            yield job
        finally:
            with self._changed:
                if self._keeper is job:
                    self._keeper = None
                    self._changed.notify_all()

    @contextmanager
    def turn(self, job: Job, should_stop: Callable[[], bool]) -> Iterator[None]:
        self._wait(job, should_stop)
        try:
            yield
        finally:
            with self._changed:
                now = self._last_served[job.account] = self._clock()
                self._is_busy = False
                self._keeper = job if job.is_question and now - self._kept_since < STINT else None
                self._kept_until = now + GRACE
                self._changed.notify_all()

    def _wait(self, job: Job, should_stop: Callable[[], bool]) -> None:
        with self._changed:
            self._waiting[job] = since = self._clock()
            queued_before = job.seconds_queued
            try:
                while self._is_busy or self._next() is not job:
                    if should_stop():
                        raise CancelledError("Stopped.")
                    self._changed.wait(_POLL_SECONDS)
                    job.seconds_queued = queued_before + self._clock() - since
            finally:
                del self._waiting[job]
            self._is_busy = True
            if self._keeper is not job:
                self._kept_since = self._clock()

    def _next(self) -> Job:
        now = self._clock()
        if self._keeper and now < self._kept_until:
            return self._keeper

        def rank(job: Job) -> tuple[bool, float]:
            can_wait = not job.is_question and now - self._waiting[job] < PATIENCE
            return can_wait, self._last_served.get(job.account, float("-inf"))

        return min(self._waiting, key=rank)  # A tie goes to the first to arrive.


class QueuedChat:
    """A `ChatModel` that waits for its job's turn."""

    def __init__(self, model: ChatModel, job: Job) -> None:
        self._model, self._job = model, job

    @property
    def name(self) -> str:
        return self._model.name

    @property
    def sha256(self) -> str:
        return self._model.sha256

    @property
    def context_tokens(self) -> int:
        return self._model.context_tokens

    def count_tokens(self, text: str) -> int:
        return self._model.count_tokens(text)

    def generate(
        self,
        prompt: Prompt,
        *,
        max_tokens: int,
        form: ReplyForm | None = None,
        on_text: Callable[[str], None] | None = None,
        should_stop: Callable[[], bool] | None = None,
    ) -> Reply:
        with self._job.turns.turn(self._job, should_stop or bool):
            return self._model.generate(
                prompt, max_tokens=max_tokens, form=form, on_text=on_text, should_stop=should_stop
            )

    def converse(
        self, conversation: Conversation, *, max_tokens: int, should_stop: Callable[[], bool] | None = None
    ) -> Reply:
        with self._job.turns.turn(self._job, should_stop or bool):
            return self._model.converse(conversation, max_tokens=max_tokens, should_stop=should_stop)

    def prepare(self, prompt: Prompt, on_reading: Callable[[], None], should_stop: Callable[[], bool]) -> None:
        if isinstance(self._model, Preparable):
            with self._job.turns.turn(self._job, should_stop):
                self._model.prepare(prompt, on_reading, should_stop)

    def choose(self, prompt: Prompt, options: Sequence[str], *, should_stop: Callable[[], bool] | None = None) -> Reply:
        with self._job.turns.turn(self._job, should_stop or bool):
            return self._model.choose(prompt, options, should_stop=should_stop)
