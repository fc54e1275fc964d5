"""Which agreement an amendment belongs to, and which documents are drafts of one another."""

import re
from collections.abc import Callable, Iterable, Sequence
from datetime import date, timedelta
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


class Links:
    def __init__(self, documents: Sequence[Document], opening: Callable[[Document], str]) -> None:
        """`opening` gives the first words of a document, or nothing if they are closed."""
        contracts = [document for document in documents if document.card.kind == "contract"]
        self._amendments = [document for document in contracts if is_amendment(document)]
        self._agreements = [document for document in contracts if not is_amendment(document)]
        self._restatements = [document for document in self._agreements if document.card.amends]
        self._annexes = [d for d in documents if not is_amendment(d) and _ANNEX.search(f"{d.card.title} {_stem(d)}")]
        self._opening = opening
        self._settled: dict[str, tuple[list[Document], bool]] = {}

    def to(self, agreement: Document) -> list[Link]:
        if agreement.card.kind != "contract" or is_amendment(agreement):
            return []
        possible = (d for d in self._amendments if d.card.agreement == agreement.sha256 or _may_amend(d, agreement))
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
        return [d for d in self._amendments if d != agreement and _may_amend(d, agreement) and not self.of(d)[0]]

    def annexes(self, agreement: Document) -> list[Document]:
        """The exhibits and order forms that name it, and are filed apart from it."""
        possible = (d for d in self._annexes if d != agreement and _may_amend(d, agreement))
        own = set(terms(agreement.card.title))
        naming = (d for d in possible if own <= set(terms(self._opening(d))))
        return [d for d in naming if self._fitting(d) == ([agreement], True)]

    def restating(self, agreement: Document) -> list[Document]:
        own = set(terms(agreement.card.title))
        later = (d for d in self._restatements if d.card.period_end != agreement.card.period_end)
        same = (d for d in later if _may_amend(d, agreement) and _has_the_parties(d, agreement))
        return [d for d in same if own <= set(terms(d.card.title))]

    def _fitting(self, amendment: Document) -> tuple[list[Document], bool]:
        candidates = [d for d in self._agreements if d != amendment and _may_amend(amendment, d)]
        if not candidates:
            return [], False
        text = f"{amendment.card.title} {self._opening(amendment)}"
        signs = {agreement: _signs(amendment, text, agreement) for agreement in candidates}
        best = max((one.weight for one in signs.values() if one.is_possible), default=None)
        fitting = [agreement for agreement, one in signs.items() if one.is_possible and one.weight == best]
        if not fitting:
            return [], False
        one = signs[fitting[0]]
        # The dates by which it names other documents: "the Lease dated 14 March 2021".
        cited = {v.text for v in dates_in(text) if v.text and _DATED.search(text[max(0, v.start - 60) : v.start])}
        cited -= {str(amendment.card.period_end)} if len(cited) > 1 or not one.title else set()
        is_of_another_day = bool(cited) and not one.date and self._is_of_another_day(fitting[0], cited, amendment)
        if is_of_another_day and not (one.title and one.has_parties):
            return [], False
        is_one = len({d.sha256 for d in fitting}) == 1 or len(Drafts(fitting).of(fitting[0])) == len(fitting)
        is_only = sum(other.is_possible for other in signs.values()) == 1 and "agreement" in text.lower()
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


def _signs(amendment: Document, text: str, agreement: Document) -> _Signs:
    own = set(terms(agreement.card.title)) - _ANY_CONTRACT
    title = len(own & set(terms(text))) / len(own) if own else 0.5
    made, days = agreement.card.period_end, {value.text for value in dates_in(text) if value.text}
    is_dated = str(made) in days
    is_earlier = bool(made and days and (made - date.fromisoformat(max(days))) > _SIGNED_LATER)
    letters = re.sub(r"\W|and\b", "", text.lower())
    theirs = {party_key(party) for party in agreement.card.parties}
    named = sum(key in letters for key in theirs)
    if not theirs or not (named or amendment.card.parties):
        return _Signs(title, is_dated, _is_beside(amendment, agreement), title > 0 or is_dated, is_earlier)
    has_parties = named >= min(2, len(theirs)) or (named > 0 and len(amendment.card.parties) < 2)
    # A party may have changed its name, or assigned the contract.
    is_possible = (
        has_parties or (is_dated and title >= 0.5) or (named > 0 and title == 1 and _is_beside(amendment, agreement))
    )
    return _Signs(title, is_dated, has_parties, is_possible, is_earlier)


def _may_amend(amendment: Document, agreement: Document) -> bool:
    """By their cards alone. An amendment's first date is often the agreement's own."""
    ours, theirs = ({party_key(party) for party in d.card.parties} for d in (amendment, agreement))
    day, made = amendment.card.period_end, agreement.card.period_end
    return (
        bool(ours & theirs)
        or (day is not None and day == made)
        or (_is_beside(amendment, agreement) and not (len(ours) > 1 and len(theirs) > 1))
    )


def _has_the_parties(first: Document, second: Document) -> bool:
    ours, theirs = ({party_key(party) for party in d.card.parties} for d in (first, second))
    is_later = (first.card.period_end or date.max) >= (second.card.period_end or date.min)
    return is_later and len(ours & theirs) >= min(2, len(ours), len(theirs))


def _is_beside(first: Document, second: Document) -> bool:
    return PurePosixPath(first.name).parent == PurePosixPath(second.name).parent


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
