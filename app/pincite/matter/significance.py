"""What in a change a lawyer looks at first: amounts, dates, parties, negations, and shall or may."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import takewhile

from pincite.domain.dates import MONTH
from pincite.domain.numbers import CURRENCY_CODES, SCALES
from pincite.domain.text import NUMBER_WORDS
from pincite.matter.alignment import gaps_between, word_changes
from pincite.matter.structure import NAMES_A_TERM, Paragraph, references
from pincite.matter.values import Value, amounts_in, dates_in, durations_in

_NEGATION = re.compile(
    r"(?i)\b(?:not|no|never|neither|nor|none|nothing|without|unless|except|cannot|non(?=-))\b|n['’]t\b"
)
_DUTY = re.compile(r"\b(?:shall|must|will|may|should|SHALL|MUST|WILL)\b|\b(?:best|reasonable) (?:endeavours|efforts)")
_FIGURE = re.compile(r"(?i)(?<![\w.(])(?<!draft )(?<!version )(?:\d[\d,.]*\d|\d\b)")
_COMPANY = r"(?:[A-Z][\w&'’-]*,? ){1,4}(?:Limited|Ltd|LLP|LLC|plc|PLC|Inc|Corporation|Corp|GmbH)\b"
_NO_PARTY = re.compile(r"Agreement|Date|Contract|Lease|Part(?:y|ies)")
_MAY_BE_A_VALUE = re.compile(
    rf"(?i)[\d%$£€¥]|\b(?:{MONTH}|{'|'.join([*NUMBER_WORDS, *SCALES, *CURRENCY_CODES])}"
    r"|hundred|business|working|clear|hour|day|week|month|year|dollar|pound|euro|per)"
)
_PREAMBLE = 30
_MOST_TOLD = 3


class Significance:
    def __init__(self, old: Sequence[Paragraph], new: Sequence[Paragraph]) -> None:
        opening = (p for side in (old, new) for p in takewhile(lambda p: len(p.address) < 2, side[:_PREAMBLE]))
        roles = {term for p in opening for term in NAMES_A_TERM.findall(p.text) if not _NO_PARTY.search(term)}
        names = [_COMPANY, *map(re.escape, sorted(roles, key=len, reverse=True)), r"(?i:(?:either|each|neither) party)"]
        self._party = re.compile(rf"\b(?:{'|'.join(names)})\b")

    def of(self, old: str, new: str) -> tuple[str, ...]:
        """Such as "amount: £90,000 → £20,000"."""
        found = []
        readers: tuple[tuple[str, Callable[[str], list[str]]], ...] = (
            ("amount", _amounts),
            ("date", lambda text: _spelt(text, dates_in(text))),
            ("period", lambda text: _spelt(text, durations_in(text))),
            ("party", self._party.findall if old and new else lambda _: []),
            ("negation", _NEGATION.findall if old and new else lambda _: []),
            ("obligation", _DUTY.findall),
        )
        # Reading values is slow, and most changes touch none.
        changed = " ".join(words for how, words in word_changes(old, new) if how != "same")
        for kind, read in readers if _MAY_BE_A_VALUE.search(changed) else readers[3:]:
            if told := list(_changed(read(old), read(new)))[:_MOST_TOLD]:
                found.append(f"{kind}: {'; '.join(told)}")
        return tuple(found)


def _changed(before: list[str], after: list[str]) -> Iterator[str]:
    """In order, so that two parties that change places are noticed."""
    gaps = gaps_between([text.casefold() for text in before], [text.casefold() for text in after])
    if gaps and Counter(before) == Counter(after):
        yield f"{', '.join(before)} → {', '.join(after)}"
        return
    for gap in gaps:
        was, now = (
            ", ".join(dict.fromkeys(side[at] for at in own)) for side, own in ((before, gap.old), (after, gap.new))
        )
        yield f"{was} → {now}" if was and now else f"{was} removed" if was else f"{now} added"


def _spelt(text: str, values: Iterable[Value]) -> list[str]:
    return [value.text or text[value.start : value.end] for value in values]


def _amounts(text: str) -> list[str]:
    """With any bare figure, such as a quantity or a price in a table."""
    amounts = amounts_in(text)
    spans = [
        *(v[:2] for v in (*amounts, *dates_in(text), *durations_in(text))),
        *(f.span() for _, f in references(text)),
    ]
    covered = {at for start, end in spans for at in range(start, end)}
    bare = (Value(*found.span(), found[0]) for found in _FIGURE.finditer(text) if found.start() not in covered)
    return _spelt(text, sorted([*amounts, *bare]))
