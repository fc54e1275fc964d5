"""Which agreement an amendment belongs to, and which documents are drafts of one another."""

import re
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from pathlib import PurePosixPath
from typing import NamedTuple

from pincite.domain.library import Document
from pincite.matter.values import dates_in
from pincite.retrieval.names import party_key
from pincite.retrieval.terms import terms

_RESTATED = re.compile(r"(?i)^(?:\w+ )?amended (?:and|&) restated")
_AMENDING = re.compile(r"(?i)\b(?:amendment|addendum|variation|side letter)\b")
_VERSION = re.compile(r"(?i)(?<![a-z])(?:v|ver|version|draft|rev|revision)[ ._-]?(\d+(?:\.\d+)?)(?!\d)")
_DRAFT_WORDS = re.compile(
    r"(?i)(?<![a-z])(?:draft|final|execution(?: version| copy)?|signed|clean|revised|comments)(?![a-z])"
)
_SIGNED = re.compile(r"(?i)(?<![a-z])(?:final|execution|signed)(?![a-z])")
_UNSIGNED = re.compile(r"(?i)\bdraft\b|subject to contract")
_HEAD = 300
_DATED = re.compile(r"(?i)\bdated(?: as of| on)?(?: the)? $")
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
        """`opening` gives the first words of an amendment, or nothing if they are closed."""
        contracts = [document for document in documents if document.card.kind == "contract"]
        self._amendments = [document for document in contracts if is_amendment(document)]
        self._agreements = [document for document in contracts if not is_amendment(document)]
        self._restatements = [document for document in self._agreements if document.card.amends]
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

    def restating(self, agreement: Document) -> list[Document]:
        own = set(terms(agreement.card.title))
        later = (d for d in self._restatements if d.card.period_end != agreement.card.period_end)
        return [d for d in later if _may_amend(d, agreement) and own <= set(terms(d.card.title))]

    def _fitting(self, amendment: Document) -> tuple[list[Document], bool]:
        if not (candidates := [agreement for agreement in self._agreements if _may_amend(amendment, agreement)]):
            return [], False
        text = f"{amendment.card.title} {self._opening(amendment)}"
        words, days = set(terms(text)), {value.text for value in dates_in(text)}
        # The dates by which it names other documents: "the Lease dated 14 March 2021".
        cited = {v.text for v in dates_in(text) if _DATED.search(text[: v.start])} - {str(amendment.card.period_end)}

        def weight(agreement: Document) -> float:
            own = set(terms(agreement.card.title)) - _ANY_CONTRACT
            return (len(own & words) / len(own) if own else 0.5) + (str(agreement.card.period_end) in days)

        best = max(map(weight, candidates))
        fitting = [agreement for agreement in candidates if weight(agreement) == best]
        made = fitting[0].card.period_end
        is_of_another_day = cited and made and str(made) not in days
        if best == 0 and (is_of_another_day or not amendment.card.parties):
            return [], False
        is_one = len({d.sha256 for d in fitting}) == 1 or len(Drafts(fitting).of(fitting[0])) == len(fitting)
        is_named = best > 0 or (len(candidates) == 1 and "agreement" in text.lower())
        is_unsigned = _UNSIGNED.search(f"{_stem(amendment)} {text[:_HEAD]}")
        # A person's choice that no longer exists must not be replaced by a guess.
        return fitting, bool(is_one and is_named and not (is_of_another_day or is_unsigned or amendment.card.agreement))


def _may_amend(amendment: Document, agreement: Document) -> bool:
    ours, theirs = ({party_key(party) for party in d.card.parties} for d in (amendment, agreement))
    if (amendment.card.period_end or date.max) < (agreement.card.period_end or date.min):
        return False
    is_beside = PurePosixPath(amendment.name).parent == PurePosixPath(agreement.name).parent
    if not ours or not theirs:
        return is_beside
    return len(ours & theirs) >= min(2, len(ours), len(theirs))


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
