"""One question's budget, tools and record."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from pincite.answering.pace import Pace
from pincite.domain.answers import Event, Moved, Request, State, Usage
from pincite.domain.books import TiedFigure
from pincite.domain.documents import Page
from pincite.domain.errors import CancelledError, ModelError
from pincite.domain.library import Document
from pincite.domain.reviews import ReviewCell
from pincite.domain.settings import Lane, Settings
from pincite.gate.task import Task
from pincite.gate.tools import Tools
from pincite.inference.chat import ChatModel
from pincite.inference.embedder import Embedder
from pincite.inference.encoder import Scores
from pincite.inference.installed import Calibration
from pincite.inference.models import load_encoder
from pincite.inference.profiles import completed, profile_for
from pincite.inference.trained import provenance
from pincite.retrieval.glossary import Glossary


class OutOfBudgetError(Exception):
    """The limit that was reached, as a sentence."""


@dataclass
class Resources:
    settings: Settings
    glossary: Glossary
    chat: Callable[[], ChatModel]
    embedder: Callable[[], Embedder | None]
    seconds_queued: Callable[[], float] = float
    """The time spent so far waiting for the model, which no limit counts."""
    review: "Callable[[Run, str, Sequence[Document]], Iterator[ReviewCell]] | None" = None
    """Puts a yes/no question to each of some documents. Reviews are built on answering, so it is handed in."""
    calibration: Calibration | None = None
    tie_out: "Callable[[Run, Document, Sequence[Page], Sequence[Document]], Iterator[TiedFigure]] | None" = None
    """Checks the figures of a draft. It is handed in likewise."""
    column: "Callable[..., tuple[Any, float] | None] | None" = None
    """The verdict of a review's trained column on a paper, with its chance, if a question means one. Likewise."""

    def __post_init__(self) -> None:
        self.profile = profile_for(self.settings.models, self.calibration)
        self.settings = self.profile.completing(self.settings)


@dataclass
class Run:
    task: Task
    request: Request
    resources: Resources
    on_event: Callable[[Event], None]
    should_stop: Callable[[], bool]
    limits: Lane
    steps: int = 0
    prompt_tokens: int = 0
    output_tokens: int = 0
    prefix_tokens: int = 0
    covered: list[str] = field(default_factory=list)
    open: list[str] = field(default_factory=list)
    trained: dict[str, str] = field(default_factory=dict)
    """The hash of each trained model that has had a say, by name."""
    started: float = field(default_factory=time.monotonic)

    def __post_init__(self) -> None:
        self.tools = Tools(self.task)
        self.glossary = self.resources.glossary
        self.profile = self.resources.profile
        self.limits = completed(self.limits, self.profile.fast)
        self._queued_before = self.resources.seconds_queued()
        self._uncharged = 0.0
        self.pace = Pace()

    @contextmanager
    def uncharged(self) -> Iterator[None]:
        """Time that no limit counts, because a later question will not need it again."""
        left = self.seconds_left
        try:
            yield
        finally:
            self._uncharged += left - self.seconds_left

    @property
    def max_steps(self) -> int:
        return self.request.max_steps or self.limits.max_steps

    @property
    def max_seconds(self) -> float:
        """A limit that someone chose is kept. The defaults stretch to the model's speed."""
        usual = self.limits.max_seconds
        is_default = usual in (self.profile.fast.max_seconds, self.profile.deep.max_seconds)
        return self.request.max_seconds or (round(usual * self.pace.slowness) if is_default else usual)

    @property
    def seconds_left(self) -> float:
        queued = self.resources.seconds_queued() - self._queued_before + self._uncharged
        return self.max_seconds - (time.monotonic() - self.started - queued)

    @property
    def tokens_left(self) -> int:
        return self.limits.max_tokens - (self.prompt_tokens - self.prefix_tokens + self.output_tokens)

    @property
    def usage(self) -> Usage:
        return Usage(round(time.monotonic() - self.started, 2), self.steps, self.prompt_tokens, self.output_tokens)

    def check(self, tokens: int = 0) -> None:
        """Stop here if asked to, or if what is left would not cover `tokens` more."""
        if self.should_stop():
            raise CancelledError("Stopped.")
        if self.seconds_left <= 0:
            raise OutOfBudgetError(f"The limit of {self.max_seconds:g} seconds was reached.")
        if tokens > self.tokens_left:
            raise OutOfBudgetError(f"The limit of {self.limits.max_tokens} tokens would be passed.")

    def move(self, state: State, tool: str, reason: str, *, counts: bool = True) -> None:
        """Announce and record a move. Only a look at the library counts as a step."""
        self.check()
        if counts and self.steps >= self.max_steps:
            raise OutOfBudgetError(f"The limit of {self.max_steps} step{'s' * (self.max_steps > 1)} was reached.")
        self.steps += counts
        text = {"reason": reason, "covered": self.covered, "open": self.open}
        self.task.record("move", {"state": state, "tool": tool, "step": self.steps}, text=text)
        self.on_event(Moved(state, tool, reason, tuple(self.covered), tuple(self.open), self.usage, self.max_steps))

    def expect(self, encoder: str) -> None:
        """Have it loaded meanwhile. If that fails, the step that needs it will say so."""
        with suppress(ModelError):
            load_encoder(encoder, threads=self.resources.settings.models.threads).load_ahead()

    def score(self, encoder: str, question: str, texts: Sequence[str]) -> list[Scores]:
        """Put a question to a tuned encoder, beside each of some texts."""
        model = load_encoder(encoder, threads=self.resources.settings.models.threads)
        with self.uncharged():
            model.load()
        self.relies_on(encoder)
        try:
            return model.read(question, texts, self.must_stop)
        except CancelledError:
            self.check()  # Tells running out of time from being cancelled.
            raise

    def relies_on(self, model: str) -> None:
        self.trained[model] = provenance(model).sha256

    def must_stop(self) -> bool:
        return self.should_stop() or self.seconds_left <= 0

    def cover(self, need: str) -> None:
        self.open = [other for other in self.open if other != need]
        self.covered = list(dict.fromkeys([*self.covered, need]))
