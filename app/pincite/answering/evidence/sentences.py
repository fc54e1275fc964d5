"""Figures stated in running text, each with the words that lead up to it and the period that it is tied to."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple, TypeVar

from pincite.answering.evidence.cells import Figure
from pincite.domain.library import Document, Passage
from pincite.domain.numbers import CURRENCY_SIGNS, DIGITS, SCALES, SIGN
from pincite.domain.periods import Period
from pincite.domain.text import sentences
from pincite.retrieval.periods import PeriodMention, periods_in

_QUANTITY = re.compile(
    rf"(?<![\w.,/(-])(?:(?P<sign>{SIGN}) ?)?(?P<digits>{DIGITS})(?: ?(?P<scale>{'|'.join(SCALES)}|(?:m|bn)\b))?"
    r"(?P<percent> ?%| percent\b(?!age))?(?![\w/-]|[.,]\d|\))",
    re.I,
)
_SHORT_SCALES = {"m": 10**6, "bn": 10**9}
_NUMBERED_THING = re.compile(r"(?:\b(?i:note|section|item|clause|article|page|no\.|form|level)| [A-Z][\w&]*) $")
_MOVEMENT = re.compile(
    r"\b(?:(?:in|de)creased?|rose|fell|grew|declined?|up|down|reduc\w+)(?: by| of)?(?: \w+ly)? $", re.I
)
_BETWEEN_ITEMS = re.compile(r" ?(?:,|and|, and) ?(?:approximately )?")
_ECHO = re.compile(r" ?\( ?[\d.,]+ ?% ?\)")
_ASIDE = re.compile(r", (?:including|which|excluding)\b.*,")
_LEADING, _TRAILING = 170, 6


class _Quantity(NamedTuple):
    start: int
    end: int
    found: re.Match[str]


T = TypeVar("T", _Quantity, PeriodMention)


def sentence_figures(document: Document, passage: Passage) -> Iterator[Figure]:
    if passage.table:
        return
    for index, sentence in enumerate(s for line in passage.text.splitlines() for s in sentences(line)):
        if not re.search(r"\d", sentence):
            continue
        text = _ECHO.sub(lambda echo: " " * len(echo[0]), sentence)
        periods = periods_in(text)
        runs = _runs(text, list(_quantities(text, periods)))
        dated, subject = _runs(text, periods), ""
        for place, run in enumerate(runs):
            since = runs[place - 1][-1].end if place else 0
            until = runs[place + 1][0].start if place + 1 < len(runs) else len(text)
            before = _ASIDE.sub(" ", text[since : run[0].start].rpartition(" . ")[2])[-_LEADING:]
            after = " ".join(re.split(r"[,;(]| \. ", text[run[-1].end : until])[0].split()[:_TRAILING])
            subject = before if not subject or " . " in text[since : run[0].start] else subject
            is_movement = bool(_MOVEMENT.search(text[: run[0].start]))
            for offset, (quantity, period) in enumerate(zip(run, _tied(run, dated, since, until), strict=True)):
                found = quantity.found
                scale = (found["scale"] or "").lower()
                yield Figure(
                    document,
                    passage.page,
                    Decimal(found["digits"].replace(",", "")),
                    sentence,
                    row=f"{before.strip()} […] {after}".strip(),
                    column="change" * is_movement,
                    parents=(subject,) * (subject != before),
                    title=passage.heading,
                    period=period,
                    kind="percent" if found["percent"] else "amount",
                    scale=(SCALES | _SHORT_SCALES).get(scale, 1),
                    scale_known=True,
                    currency=CURRENCY_SIGNS[found["sign"].upper()] if found["sign"] else "",
                    box=passage.box,
                    position=(passage.position, 100 * index + place, offset),
                    in_table=False,
                )


def _quantities(text: str, periods: Sequence[PeriodMention]) -> Iterator[_Quantity]:
    for found in _QUANTITY.finditer(text):
        is_marked = found["sign"] or found["scale"] or found["percent"]
        in_period = any(period.start <= found.start("digits") < period.end for period in periods)
        is_a_label = not found.start() or _NUMBERED_THING.search(text[: found.start()])
        if is_marked or not (in_period or is_a_label or len(found["digits"]) < 2):
            yield _Quantity(found.start(), found.end(), found)


def _runs(text: str, items: Sequence[T]) -> list[list[T]]:
    """Items that are listed together, as in "$1, $2 and $3"."""
    runs: list[list[T]] = []
    for item in items:
        if runs and _BETWEEN_ITEMS.fullmatch(re.sub(" +", " ", text[runs[-1][-1].end : item.start])):
            runs[-1].append(item)
        else:
            runs.append([item])
    return runs


def _tied(run: list[_Quantity], dated: list[list[PeriodMention]], since: int, until: int) -> list[Period]:
    """A list of amounts goes with a list of as many periods. The sentence shows whether they come before or after."""
    alike = [periods for periods in dated if len(periods) == len(run)]
    following = [periods for periods in alike if run[-1].end <= periods[0].start < until]
    preceding = [periods for periods in alike if periods[-1].end <= run[0].start]
    near = [periods for periods in preceding if periods[0].start >= since]
    opens_with_a_period = bool(near) and not since
    ordered = [*(near[-1:] if opens_with_a_period and len(run) > 1 else []), *following[:1], *preceding[-1:]]
    if chosen := ordered or (alike if len(alike) == 1 else []):
        return [mention.period for mention in chosen[0]]
    only = dated[0][0].period if len(dated) == 1 and len(dated[0]) == 1 else Period()
    return [only] * len(run)
