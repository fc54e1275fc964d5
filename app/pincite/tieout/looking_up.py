"""Put a question of one's own to some documents, with a budget of its own."""

from collections.abc import Callable, Collection
from decimal import Decimal
from typing import NamedTuple

from pincite.answering.limits import OutOfBudgetError, Run
from pincite.answering.result.finding import Finding
from pincite.answering.result.stopping import declined
from pincite.domain.answers import Citation, Request
from pincite.domain.numbers import currency_named, scale_named

Concluder = Callable[[Run, Collection[str]], Finding]
"""Answers the run's question from these documents alone."""


class Found(NamedTuple):
    number: Decimal
    scale: int
    unit: str
    citations: tuple[Citation, ...]

    @property
    def step(self) -> Decimal:
        return Decimal(1).scaleb(min(0, int(self.number.as_tuple().exponent))) * self.scale


def own_run(run: Run, question: str) -> Run:
    return Run(run.task, Request(question), run.resources, lambda _: None, run.should_stop, run.resources.settings.fast)


def charge(run: Run, own: Run) -> None:
    """The tokens are reported with the whole, but count against their own limit only."""
    run.prompt_tokens += own.prompt_tokens
    run.output_tokens += own.output_tokens
    run.prefix_tokens += own.prompt_tokens + own.output_tokens


def look_up(run: Run, conclude: Concluder, question: str, names: Collection[str]) -> Found | str:
    """The figure, or why there is none."""
    own = own_run(run, question)
    try:
        finding = conclude(own, names) if names else declined("The library has no other document.")
    except OutOfBudgetError as limit:
        finding = declined(str(limit))
    charge(run, own)
    if finding.outcome != "answered" or finding.value is None:
        return next(iter(finding.gaps), "No figure was found.")
    unit = finding.unit or ""
    marked = tuple(dict.fromkeys(c for sentence in finding.sentences for c in sentence.citations))
    rows = tuple(finding.background) if len(finding.background) == 1 else ()
    return Found(finding.value, scale_named(unit) or 1, "%" if unit == "%" else currency_named(unit), rows or marked)
