"""Rank a document's sentences against a question, so that a prompt carries only the best."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile
from math import sqrt
from typing import NamedTuple

from pincite.answering.chat.similarity import similarities
from pincite.answering.loop.investigation import Investigation
from pincite.answering.loop.sources import AS_GOOD_A_FIT, Sources
from pincite.answering.text.clauses import Provision, split_provisions
from pincite.retrieval.choice import REPORTS
from pincite.retrieval.question import Question
from pincite.retrieval.ranking import Concept, Query, relevance
from pincite.retrieval.terms import terms

TYPICAL_TERMS = 28
_ROOT, _EMBEDDED, _MEANING = 6, 70, 2.0
_STEM = 5
_GIVES_REASON = re.compile(
    r"\b(?:due to|driven|because|as a result of|reflect(?:s|ing|ed)|attributable to|result(?:ed|ing) from)\b", re.I
)
_WARNING = re.compile(r"\b(?:could|might|no assurance|forward-looking)\b")
_SIGNPOST = re.compile(r"^(?:refer to|see )|\b(?:as follows|following table)\b|:$", re.I)


class Ranked(NamedTuple):
    provision: Provision
    score: float
    coverage: float
    similarity: float
    order: int
    """Its place among the document's sentences."""


def with_kin(query: Query, provisions: Sequence[Provision]) -> Query:
    """A stemmer keeps "indemnify" apart from "indemnity"; the first letters bring them together."""
    families: dict[str, list[tuple[str, ...]]] = defaultdict(list)
    for term in sorted({term for provision in provisions for term in terms(provision.for_model)}):
        families[term[:_ROOT]].append((term,))

    def widened(concept: Concept) -> Concept:
        kin = families.get(concept.own[0][:_ROOT], []) if len(concept.own) == 1 else []
        return concept._replace(others=(*concept.others, *(other for other in kin if other != concept.own)))

    return query._replace(concepts=tuple(map(widened, query.concepts)))


def provisions_in_evidence(investigation: Investigation) -> list[Provision]:
    evidence = investigation.evidence
    investigation.papers.prepare(investigation.question, dict.fromkeys(name for name, _, _ in evidence.passages))
    names = dict.fromkeys(name for name, _, _ in evidence.passages)
    return [p for name in names for p in split_provisions(evidence.documents[name], evidence.pages_of(name))]


def rank(
    investigation: Investigation, provisions: Sequence[Provision], query: Query, asked: str, *, wants_reason: bool
) -> list[Ranked]:
    """Words make the shortlist, and words and meaning together order it."""
    fits, years = investigation.sources.fits, {str(p.year) for p in investigation.question.periods if p.year}
    texts = [(provision.caption, provision.text) for provision in provisions]
    by_words = relevance(with_kin(query, provisions), texts, TYPICAL_TERMS)

    def weight(provision: Provision) -> float:
        named = set(re.findall(r"\b(?:19|20)\d\d\b", provision.words))
        timely = 1 + 0.06 * len(years & named) - 0.15 * bool(years and named and not years & named)
        reasoned = 1.25 if wants_reason and _GIVES_REASON.search(provision.words) else 1.0
        return sqrt(fits.get(provision.sentence.document.name, 0.7)) * timely * reasoned * _substance(provision)

    weights = list(map(weight, provisions))
    shortlist = sorted(range(len(provisions)), key=lambda i: -by_words[i].score * weights[i])[:_EMBEDDED]
    alike = similarities(asked, [provisions[i].for_model for i in shortlist], investigation.run.resources.embedder())
    ranked = [
        Ranked(provisions[i], (by_words[i].score + _MEANING * value) * weights[i], by_words[i].coverage, value, i)
        for i, value in zip(shortlist, alike, strict=True)
    ]
    distinct: dict[tuple[str, str], Ranked] = {}
    for one in sorted(ranked, key=lambda one: -one.score):
        # A company repeats its sentences from page to page and from year to year.
        document = one.provision.sentence.document
        distinct.setdefault((document.card.registration or document.name, one.provision.words[:160]), one)
    return list(distinct.values())


def _substance(provision: Provision) -> float:
    """Reports say the same words in warnings and signposts as in the one sentence that gives the facts."""
    if provision.sentence.passage.table:
        return 0.8
    is_aside = _WARNING.search(provision.words) or _SIGNPOST.search(provision.words)
    return 0.8 if is_aside and provision.sentence.document.card.kind in REPORTS else 1.0


def within_budget(ranked: Sequence[Ranked], characters: int, near: float) -> list[Ranked]:
    """The best that fit, leaving out those whose score is below `near` times the first one's."""
    kept: list[Ranked] = []
    for one in ranked[:8]:
        used = sum(len(other.provision.words) for other in kept)
        if not kept or (used + len(one.provision.words) <= characters and one.score >= near * ranked[0].score):
            kept.append(one)
    return kept


def without_its_name(question: Question, sources: Sources) -> str | None:
    """Once "the Orla hosting contract" has picked the paper, those words would only rank its preamble first."""
    likely = [sources.documents[name].card for name, fit in sources.fits.items() if fit >= AS_GOOD_A_FIT]
    if not likely or any(card.kind != "contract" or card.parties != likely[0].parties for card in likely):
        return None
    parties = set(terms(" ".join([*likely[0].parties, *likely[0].aliases])))
    titled = {term[:_STEM] for term in terms(" ".join([*(card.title for card in likely), "contract agreement"]))}

    def shortened(run: re.Match[str]) -> str:
        first, *rest = run[1].split()
        title = list(takewhile(lambda word: terms(word) and {t[:_STEM] for t in terms(word)} <= titled, rest))
        is_a_name = title and terms(first) and parties.issuperset(terms(first))
        return " ".join(["the agreement", *rest[len(title) :]]) if is_a_name else run[0]

    plain = re.sub(r"\b[Tt]he ([\w.&-]+(?: (?!the )[\w-]+)+)", shortened, question.text)
    return plain if plain != question.text else None
