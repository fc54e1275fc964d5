"""Which agreement an amendment belongs to, and which documents are drafts of one another."""

import re
from collections.abc import Callable, Iterable, Sequence
from datetime import date, timedelta
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

from pincite.domain.library import Document
from pincite.matter.values import dates_in
from pincite.retrieval.names import party_key
from pincite.retrieval.terms import terms

_RESTATED = re.compile(r"(?i)(?:(?!amendment|addendum).)*?\b(?:amended (?:and|&) )?restated")
_ANNEX = re.compile(
    r"(?i)^(?:exhibit|schedule|annex|appendix|attachment)\b|\b(?:order form|statement of work|work order)\b"
)
_AMENDING = re.compile(r"(?i)\b(?:amendments?|addendum|variation|side letter)\b")
_VERSION = re.compile(r"(?i)(?<![a-z])(?:v|ver|version|draft|rev|revision)[ ._-]?(\d+(?:\.\d+)?)(?!\d)")
_DRAFT_WORDS = re.compile(
    r"(?i)(?<![a-z])(?:draft|final|execution(?: version| copy)?|signed|clean|revised|comments)(?![a-z])"
)
_SIGNED = re.compile(r"(?i)(?<![a-z])(?:final|execution|signed)(?![a-z])")
_UNSIGNED = re.compile(r"(?i)\bdraft\b|subject to contract")
_HEAD = 300
_SIGNED_LATER = timedelta(days=120)
"""An agreement may be signed some time after the date by which it is known."""
_DATED = re.compile(r"(?i)\b(?:agreement|contract|lease|licen[cs]e)\b[^.;]{0,30}\bdated(?: as of| on)?(?: the)? $")
_ANY_CONTRACT = frozenset(terms("agreement contract deed"))


class Link(NamedTuple):
    amendment: Document
    is_certain: bool


def is_amendment(document: Document) -> bool:
    """An amended and restated agreement is whole in itself. A closed document is known by its title alone."""
    card = document.card
    is_closed = not card.parties and not document.card_checked and _AMENDING.search(card.title)
    return (
        card.kind == "contract"
        and bool(card.amends or is_closed)
        and not (_RESTATED.match(card.title) and not card.agreement)
    )


class _Marks(NamedTuple):
    """A document's card and folder, as they are compared."""

    parties: frozenset[str]
    listed: int
    """How many parties the card lists. Two of them may be one."""
    day: date | None
    folder: str
    title: frozenset[str]

    def meet(self, other: "_Marks") -> bool:
        """One may amend the other. An amendment's first date is often the agreement's own."""
        return (
            not self.parties.isdisjoint(other.parties)
            or (self.day is not None and self.day == other.day)
            or (self.folder == other.folder and not (len(self.parties) > 1 and len(other.parties) > 1))
        )


def _marks_of(document: Document) -> _Marks:
    card, folder = document.card, str(PurePosixPath(document.name).parent)
    parties, title = frozenset(map(party_key, card.parties)), frozenset(terms(card.title)) - _ANY_CONTRACT
    return _Marks(parties, len(card.parties), card.period_end, folder, title)


class Links:
    def __init__(
        self,
        documents: Sequence[Document],
        opening: Callable[[Document], str],
        in_turn: Callable[[Iterable[Document]], Iterable[Document]] = iter,
    ) -> None:
        """`opening` gives a document's first words, or nothing if they are closed. `in_turn` fetches them ahead."""
        contracts = [document for document in documents if document.card.kind == "contract"]
        self._amendments = [document for document in contracts if is_amendment(document)]
        self._agreements = [document for document in contracts if not is_amendment(document)]
        self._restatements = [document for document in self._agreements if document.card.amends]
        self._documents, self._opening, self._in_turn = documents, opening, in_turn
        self._settled: dict[str, tuple[list[Document], bool]] = {}
        self._marked: dict[str, _Marks] = {}

    def to(self, agreement: Document) -> list[Link]:
        if agreement.card.kind != "contract" or is_amendment(agreement):
            return []
        own = self._marks(agreement)
        possible = [d for d in self._amendments if d.card.agreement == agreement.sha256 or self._marks(d).meet(own)]
        for amendment in self._in_turn(d for d in possible if d.name not in self._settled):
            self.of(amendment)
        links = [Link(d, self.of(d)[1]) for d in possible if agreement in self.of(d)[0]]
        return sorted(links, key=lambda link: (link.amendment.card.period_end or date.max, link.amendment.name))

    def of(self, amendment: Document) -> tuple[list[Document], bool]:
        """The agreements that fit best, and whether that settles it."""
        if amendment.name not in self._settled:
            chosen = [document for document in self._agreements if document.sha256 == amendment.card.agreement]
            self._settled[amendment.name] = (chosen, True) if chosen else self._fitting(amendment)
        return self._settled[amendment.name]

    def strays(self, agreement: Document) -> list[Document]:
        """The amendments that fit no agreement, and have something in common with this one."""
        return [d for d in self._akin(agreement, self._amendments) if not self.of(d)[0]]

    def annexes(self, agreement: Document) -> list[Document]:
        """The exhibits and order forms that name it, and are filed apart from it."""
        possible = self._akin(agreement, self._annexes)
        own = set(terms(agreement.card.title))
        naming = (d for d in possible if own <= set(terms(self._opening(d))))
        return [d for d in naming if self._fitting(d) == ([agreement], True)]

    def restating(self, agreement: Document) -> list[Document]:
        own = set(terms(agreement.card.title))
        later = (d for d in self._restatements if d.card.period_end != agreement.card.period_end)
        same = (d for d in self._akin(agreement, later) if _has_the_parties(self._marks(d), self._marks(agreement)))
        return [d for d in same if own <= set(terms(d.card.title))]

    @cached_property
    def _annexes(self) -> list[Document]:
        return [d for d in self._documents if not is_amendment(d) and _ANNEX.search(f"{d.card.title} {_stem(d)}")]

    def _marks(self, document: Document) -> _Marks:
        if document.name not in self._marked:
            self._marked[document.name] = _marks_of(document)
        return self._marked[document.name]

    def _akin(self, document: Document, others: Iterable[Document]) -> list[Document]:
        own = self._marks(document)
        return [other for other in others if own.meet(self._marks(other)) and other != document]

    def _fitting(self, amendment: Document) -> tuple[list[Document], bool]:
        if not (candidates := self._akin(amendment, self._agreements)):
            return [], False
        text = f"{amendment.card.title} {self._opening(amendment)}"
        naming = _Naming(self._marks(amendment), text)
        signs = [(d, one) for d in candidates if (one := naming.signs(self._marks(d))).is_possible]
        if not signs:
            return [], False
        one = max((one for _, one in signs), key=lambda one: one.weight)
        fitting = [agreement for agreement, other in signs if other.weight == one.weight]
        # The dates by which it names other documents: "the Lease dated 14 March 2021".
        cited = {v.text for v in dates_in(text) if v.text and _DATED.search(text[max(0, v.start - 60) : v.start])}
        cited -= {str(amendment.card.period_end)} if len(cited) > 1 or not one.title else set()
        is_of_another_day = bool(cited) and not one.date and self._is_of_another_day(fitting[0], cited, amendment)
        if is_of_another_day and not (one.title and one.has_parties):
            return [], False
        is_one = len({d.sha256 for d in fitting}) == 1 or len(Drafts(fitting).of(fitting[0])) == len(fitting)
        is_only = len(signs) == 1 and "agreement" in text.lower()
        is_named = (one.has_parties and (one.title > 0 or one.date or is_only)) or (one.date and one.title >= 0.5)
        is_named = is_named and not one.is_earlier
        is_unsigned = _UNSIGNED.search(f"{_stem(amendment)} {text[:_HEAD]}")
        # A person's choice that no longer exists must not be replaced by a guess.
        return fitting, bool(is_one and is_named and not (is_of_another_day or is_unsigned or amendment.card.agreement))

    def _is_of_another_day(self, agreement: Document, cited: set[str], amendment: Document) -> bool:
        """An agreement may be known by the day on which it takes effect as well as by its first date."""
        made = agreement.card.period_end
        if not made or (cited == {str(amendment.card.period_end)} and _is_dated_in_title(self._opening(amendment))):
            return False
        return cited.isdisjoint(value.text for value in dates_in(self._opening(agreement)))


def _is_dated_in_title(opening: str) -> bool:
    """ "This Amendment to the Lease dated 1 May" may give its own date."""
    first = next(iter(dates_in(opening)), None)
    return bool(
        first and re.search(r"(?i)\bthis\b[^.;]{0,30}\b(?:amendment|addendum)\b[^.;]*$", opening[: first.start])
    )


class _Signs(NamedTuple):
    """How far an amendment names an agreement."""

    title: float
    date: bool
    has_parties: bool
    is_possible: bool
    is_earlier: bool = False
    """All its dates are well before the agreement's."""

    @property
    def weight(self) -> float:
        return self.title + self.date + self.has_parties - self.is_earlier


class _Naming:
    """What an amendment's opening says. It is read once, since a firm is a party to every one of its agreements."""

    def __init__(self, marks: _Marks, text: str) -> None:
        self._own, self._terms = marks, frozenset(terms(text))
        self._days = {date.fromisoformat(value.text) for value in dates_in(text) if value.text}
        self._last_day = max(self._days, default=None)
        self._letters = re.sub(r"\W|and\b", "", text.lower())

    def signs(self, agreement: _Marks) -> _Signs:
        title = len(agreement.title & self._terms) / len(agreement.title) if agreement.title else 0.5
        made, theirs, is_beside = agreement.day, agreement.parties, agreement.folder == self._own.folder
        is_dated = made in self._days
        is_earlier = bool(made and self._last_day and made - self._last_day > _SIGNED_LATER)
        named = sum(key in self._letters for key in theirs)
        if not theirs or not (named or self._own.listed):
            return _Signs(title, is_dated, is_beside, title > 0 or is_dated, is_earlier)
        has_parties = named >= min(2, len(theirs)) or (named > 0 and self._own.listed < 2)
        # A party may have changed its name, or assigned the contract.
        is_possible = has_parties or (is_dated and title >= 0.5) or (named > 0 and title == 1 and is_beside)
        return _Signs(title, is_dated, has_parties, is_possible, is_earlier)


def _has_the_parties(first: _Marks, second: _Marks) -> bool:
    is_later = (first.day or date.max) >= (second.day or date.min)
    return is_later and len(first.parties & second.parties) >= min(2, len(first.parties), len(second.parties))


def version_in(text: str) -> list[str]:
    return _VERSION.findall(text.replace("_", " "))


class Drafts:
    """The versions of each contract. Their names must say so: two orders may share all else."""

    def __init__(self, documents: Iterable[Document]) -> None:
        groups: dict[object, list[Document]] = {}
        for document in (document for document in documents if document.card.kind == "contract"):
            groups.setdefault(_subject(document), []).append(document)
        marked = (g for g in groups.values() if any(version_in(_stem(d)) or "draft" in _stem(d).lower() for d in g))
        self._versions = {document.name: sorted(group, key=_age) for group in marked for document in group}

    def of(self, document: Document) -> list[Document]:
        """Oldest first, with the document itself."""
        return self._versions.get(document.name, [document])


def _stem(document: Document) -> str:
    return PurePosixPath(document.name).stem.replace("_", " ")


def _subject(document: Document) -> tuple[object, ...]:
    bare = _DRAFT_WORDS.sub("", _VERSION.sub("", re.sub(r"\(.*?\)|\d{4}-?\d\d-?\d\d", "", _stem(document))))
    return terms(bare), document.card.amends, frozenset(map(party_key, document.card.parties))


def _age(document: Document) -> tuple[bool, list[int], date, str]:
    number = [int(part) for version in version_in(_stem(document))[:1] for part in version.split(".")]
    return bool(_SIGNED.search(_stem(document))), number, document.card.period_end or date.min, document.name
