"""Figures stated in running text, each with the words that lead up to it and the period that it is tied to."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from pincite.domain.dates import YEAR
from pincite.domain.library import Document, Passage
from pincite.domain.numbers import CURRENCY_SIGNS, DIGITS, SCALES, SIGN
from pincite.domain.periods import Period
from pincite.figures.cells import Figure
from pincite.retrieval.figure_lines import passage_sentences
from pincite.retrieval.periods import PeriodMention, periods_in
from pincite.retrieval.terms import terms

_QUANTITY = re.compile(
    rf"(?:(?<![\w,/-])(?P<sign>{SIGN}) ?|(?<![\w.,/-]))(?P<digits>{DIGITS})"
    rf"(?: ?(?P<scale>{'|'.join(SCALES)}|(?:k|m|bn)\b))?"
    r"(?:(?P<percent> ?%| per ?cent\b(?!age))|(?P<minor>p| pence| cents)|x)?(?![\w/-]|[.,]\d)",
    re.I,
)
_SHORT_SCALES = {"k": 10**3, "m": 10**6, "bn": 10**9}
_NUMBERED_THING = re.compile(r"(?:\b(?i:note|section|item|clause|article|page|no\.|form|level)| [A-Z][\w&]*) $")
_MOVEMENT = re.compile(
    r"\b(?:(?:in|de)creased?|rose|fell|grew|declined?|up|down|reduc\w+)(?: by| of)?(?: \w+ly)? $", re.I
)
_MOVES = re.compile(r"\b(?:(?:in|de)creas\w+|rose|fell|grew|declin\w+|reduc\w+)\b", re.I)
_BY = re.compile(r"\bby(?: \w+ly| about)? $", re.I)
_BETWEEN_ITEMS = re.compile(r" ?(?:,|and|, and) ?(?:approximately )?")
_ECHO = re.compile(r" ?\( ?[\d.,]+ ?% ?\)")
_ASIDE = re.compile(r", (?:including|which|excluding)\b.*,")
_BRACKETED = re.compile(r"\([^()]*(?:%|percent)[^()]*\)")
_COMPARATIVE = re.compile(rf"\((?:[\w ,]{{0,16}}?(?:{YEAR}|FY ?\d\d)) ?[:–-]? ?(?=(?:{SIGN})? ?\d|nil)[^()]*\)")
_NEGATED = re.compile(r"(?:\bnot|\bnever|n['’]t) (?:yet )?(?:been |be )?(\w+)")
_LEADING, _TRAILING, _LONGEST = 170, 6, 1000


class _Quantity(NamedTuple):
    start: int
    end: int
    found: re.Match[str]


class _Stated(NamedTuple):
    quantity: _Quantity
    place: int
    """Where its list starts in the sentence."""
    offset: int
    row: str
    is_movement: bool
    subject: str
    period: Period


T = TypeVar("T", _Quantity, PeriodMention)


def sentence_figures(document: Document, passage: Passage) -> Iterator[Figure]:
    if passage.table:
        return
    found_sentences = passage_sentences(passage)
    for index, sentence in enumerate(found_sentences):
        if not re.search(r"\d", sentence):
            continue
        text = _ECHO.sub(_blank, sentence)
        bare = _BRACKETED.sub(lambda aside: aside[0] if periods_in(aside[0]) else _blank(aside), text)
        # A figure in brackets must not come between another and its period.
        own = _with_comparatives(text, list(_stated(bare := _COMPARATIVE.sub(_blank, bare))))
        if bare != text:
            taken = {one.quantity.start for one in own}
            inside = (one for one in _stated(text) if not bare[one.quantity.start : one.quantity.end].strip())
            own += [one for one in inside if one.quantity.start not in taken]
        denied = _denied(" ".join(found_sentences[index : index + 2]))
        for quantity, place, offset, row, is_movement, subject, period in own:
            found = quantity.found
            yield Figure(
                document,
                passage.page,
                Decimal(found["digits"].replace(",", "")),
                sentence,
                row=row,
                column="change" if is_movement else "",
                parents=(subject,) if subject else (),
                title=passage.heading,
                period=period,
                kind="percent" if found["percent"] else "per_share" if found["minor"] else "amount",
                scale=(SCALES | _SHORT_SCALES).get((found["scale"] or "").lower(), 1),
                scale_known=True,
                currency=(found["sign"] == "$" and document.card.dollar) or _currency(found),
                box=passage.box,
                position=(passage.position, _LONGEST * index + place, offset),
                in_table=False,
                denied=denied,
                span=found.span(),
            )


def sentence_of(figure: Figure) -> int:
    """The place of its sentence in the passage."""
    return figure.position[1] // _LONGEST


def _currency(found: re.Match[str]) -> str:
    if found["minor"]:
        return "cents" if "cents" in found["minor"].lower() else "pence"
    return CURRENCY_SIGNS.get((found["sign"] or "").upper(), "")


def _with_comparatives(text: str, stated: list[_Stated]) -> list[_Stated]:
    """In "£5m (2021: £4m)" the second figure is the first one's, a year earlier."""
    for aside in _COMPARATIVE.finditer(text):
        periods = [mention for mention in periods_in(text) if aside.start() < mention.start < aside.end()]
        before = [at for at, one in enumerate(stated) if one.quantity.end <= aside.start()]
        quantities = [q for q in _quantities(text, periods) if aside.start() < q.start < aside.end()]
        if periods and before and quantities and (year := periods[0].period.year):
            at = max(before, key=lambda at: stated[at].quantity.end)
            own = stated[at]
            stated[at] = own._replace(period=own.period if own.period.year else Period(year + 1))
            stated.append(own._replace(quantity=quantities[0], place=quantities[0].start, period=periods[0].period))
    return stated


def _denied(text: str) -> frozenset[str]:
    return frozenset(terms(" ".join(_NEGATED.findall(text)))).difference(terms(_NEGATED.sub(" ", text)))


def _blank(found: re.Match[str]) -> str:
    return " " * len(found[0])


def _stated(text: str) -> Iterator[_Stated]:
    periods = periods_in(text)
    runs = _with_both_ends(text, _runs(text, list(_quantities(text, periods))))
    dated, subject = _runs(text, periods), ""
    for place, run in enumerate(runs):
        since = runs[place - 1][-1].end if place else 0
        until = runs[place + 1][0].start if place + 1 < len(runs) else len(text)
        before = _ASIDE.sub(" ", text[since : run[0].start].rpartition(" . ")[2])[-_LEADING:]
        after = " ".join(re.split(r"[,;(]| \. ", text[run[-1].end : until])[0].split()[:_TRAILING])
        subject = before if not subject or " . " in text[since : run[0].start] else subject
        is_movement = _is_a_movement(text[: run[0].start], text[since : run[0].start])
        tied = _tied(run, dated, since, until)
        if _is_from_and_to(text, run) and tied[0] == tied[1] and tied[1].year:
            tied[0] = replace(tied[1], year=tied[1].year - 1)
        row = f"{before.strip()} […] {after}".strip()
        for offset, (quantity, period) in enumerate(zip(run, tied, strict=True)):
            yield _Stated(
                quantity, run[0].start, offset, row, is_movement, subject if subject != before else "", period
            )


def _quantities(text: str, periods: Sequence[PeriodMention]) -> Iterator[_Quantity]:
    for found in _QUANTITY.finditer(text):
        is_marked = found["sign"] or found["scale"] or found["percent"] or found["minor"]
        in_period = any(period.start <= found.start("digits") < period.end for period in periods)
        is_a_label = "," not in found["digits"] and (not found.start() or _NUMBERED_THING.search(text[: found.start()]))
        is_a_mark = text[: found.start()].rstrip().endswith("(") and text[found.end() :].lstrip().startswith(")")
        is_small = len(found["digits"]) < 2 and not text[found.end() + 1 : found.end() + 2].islower()
        if is_marked or not (in_period or is_a_label or is_a_mark or is_small):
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


def _is_a_movement(before: str, since_the_last: str) -> bool:
    return bool(_MOVEMENT.search(before) or (_BY.search(before) and _MOVES.search(since_the_last)))


def _is_from_and_to(text: str, run: list[_Quantity]) -> bool:
    return len(run) == 2 and text[run[0].end : run[1].start].strip() == "to"


def _with_both_ends(text: str, runs: list[list[_Quantity]]) -> list[list[_Quantity]]:
    """What rose "from $1 to $2" is one thing at two times. A bare "$1 to $2" is a range, and no figure."""
    kept: list[list[_Quantity]] = []
    for run in runs:
        if not kept or not _is_from_and_to(text, pair := kept[-1] + run):
            kept.append(run)
            continue
        before = text[: pair[0].start]
        if before.endswith("from ") and _MOVES.search(before):
            kept[-1] = pair
        elif before.endswith("from ") or _is_a_movement(before, before):
            kept.append(run)
        else:
            kept.pop()
    return kept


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
