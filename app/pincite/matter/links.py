"""Which agreement an amendment belongs to, and which documents are drafts of one another."""

import re
from collections.abc import Callable, Sequence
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


def links_to(agreement: Document, documents: Sequence[Document], opening: Callable[[Document], str]) -> list[Link]:
    """`opening` gives the first words of an amendment, or nothing if they are closed."""
    if agreement.card.kind != "contract" or is_amendment(agreement):
        return []
    amendments = [d for d in documents if is_amendment(d) and (d.card.agreement or _may_amend(d, agreement))]
    links = []
    for amendment in amendments:
        agreements, is_certain = agreements_of(amendment, documents, opening)
        if agreement in agreements:
            links.append(Link(amendment, is_certain))
    return sorted(links, key=lambda link: (link.amendment.card.period_end or date.max, link.amendment.name))


def agreements_of(
    amendment: Document, documents: Sequence[Document], opening: Callable[[Document], str]
) -> tuple[list[Document], bool]:
    """The agreements that fit best, and whether that settles it."""
    if chosen := [document for document in documents if document.sha256 == amendment.card.agreement]:
        return chosen, True
    candidates = [
        d for d in documents if d.card.kind == "contract" and not is_amendment(d) and _may_amend(amendment, d)
    ]
    if not candidates:
        return [], False
    text = f"{amendment.card.title} {opening(amendment)}"
    words = set(terms(text))
    # The dates by which it names other documents: "the Lease dated 14 March 2021".
    cited = {v.text for v in dates_in(text) if re.search(r"(?i)\bdated(?: as of| on)?(?: the)? $", text[: v.start])}
    cited -= {str(amendment.card.period_end)}
    days = {value.text for value in dates_in(text)}

    def fit(agreement: Document) -> tuple[float, bool]:
        own = set(terms(agreement.card.title)) - _ANY_CONTRACT
        return len(own & words) / len(own) if own else 0.5, str(agreement.card.period_end) in days

    def weight(agreement: Document) -> float:
        return fit(agreement)[0] + fit(agreement)[1]

    best = max(map(weight, candidates))
    fitting = [agreement for agreement in candidates if weight(agreement) == best]
    is_of_another_day = cited and fitting[0].card.period_end and not fit(fitting[0])[1]
    if best == 0 and (is_of_another_day or not amendment.card.parties):
        return [], False
    is_one = len({d.sha256 for d in fitting}) == 1 or set(fitting) <= set(drafts_of(fitting[0], documents))
    is_sole = best > 0 or (len(candidates) == 1 and "agreement" in text.lower())
    return fitting, bool(is_one and is_sole and not is_of_another_day and not amendment.card.agreement)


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


def drafts_of(document: Document, documents: Sequence[Document]) -> list[Document]:
    """The versions of one contract, oldest first. Their names must say so: two orders may share all else."""

    def stem(one: Document) -> str:
        return PurePosixPath(one.name).stem

    def subject(one: Document) -> tuple[object, ...]:
        bare = _DRAFT_WORDS.sub("", _VERSION.sub("", re.sub(r"\(.*?\)|\d{4}-?\d\d-?\d\d", "", stem(one))))
        return (
            terms(bare.replace("_", " ")),
            one.card.kind,
            one.card.amends,
            frozenset(map(party_key, one.card.parties)),
        )

    def order(one: Document) -> tuple[bool, list[int], date, str]:
        number = [int(part) for version in version_in(stem(one))[:1] for part in version.split(".")]
        return bool(_SIGNED.search(stem(one))), number, one.card.period_end or date.min, one.name

    if document.card.kind != "contract":
        return [document]
    own = subject(document)
    same = [other for other in documents if other.card.kind == "contract" and subject(other) == own]
    is_marked = any(_VERSION.search(stem(one)) or re.search("(?i)draft", stem(one)) for one in same)
    return sorted(same, key=order) if is_marked else [document]
