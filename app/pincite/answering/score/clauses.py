"""Put a question to a paper. Words shortlist its clauses, the finder orders them, and the reader reads the best.

`ask` and `review` both come here, so they cannot disagree.
"""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pincite.answering.evidence.clauses import Clause, read_together
from pincite.answering.evidence.papers import Paper
from pincite.answering.limits import Run
from pincite.answering.score.linear import chance, log_odds
from pincite.answering.score.words import WordIndex
from pincite.domain.numbers import numbers_in
from pincite.domain.text import sentences
from pincite.gate.release.injection import gives_orders
from pincite.inference.encoder import FINDER, READER, Scores, softmax
from pincite.retrieval.terms import terms, words

WEIGHER = "clause-answers"
_DISTRUSTED = -8.0
_LOOSE_ENDS = " \"“”'‘’.,;:"


class Read(NamedTuple):
    clause: Clause
    found: float
    """The finder's log-odds."""
    scores: Scores
    overlap: float
    """How much of the question's wording it has, the rare words counting most."""

    @property
    def features(self) -> dict[str, float]:
        return {"relevance": self.scores.relevance, "found": self.found, "overlap": self.overlap}

    @property
    def span(self) -> str:
        """The words that would answer, as printed."""
        span = self.scores.span
        found = sentences(self.clause.span(span.first, span.last)) if span else []
        text = found[0].strip(_LOOSE_ENDS) if found else ""
        # Brackets that open or close outside the span.
        text = text.lstrip("(") if text.count("(") > text.count(")") else text
        return (text.rstrip(")") if text.count(")") > text.count("(") else text).strip(_LOOSE_ENDS)


def find(run: Run, question: str, clauses: Sequence[Clause], most: int) -> dict[Clause, float]:
    """The finder's log-odds for the `most` clauses that words put first, the likeliest first."""
    shortlist = [clauses[at] for at in WordIndex(clauses).ranked(question)[:most]]
    scores = run.score(FINDER, question, [clause.text for clause in shortlist])
    scored = zip(shortlist, (one.relevance for one in scores), strict=True)
    return dict(sorted(scored, key=lambda pair: -pair[1]))


class Consultation:
    """What the reader makes of some clauses of one paper."""

    def __init__(self, run: Run, question: str, paper: Paper, found: dict[Clause, float], most: int) -> None:
        self._run, self.question, self.paper = run, question, paper
        # An exhibit may repeat the agreement's words.
        chosen = list({clause.words: clause for clause in reversed(list(found)[: 2 * most])}.values())
        chosen = sorted(chosen, key=lambda clause: -found[clause])[:most]
        scores = run.score(READER, question, [clause.text for clause in chosen])
        asked = set(terms(question))
        holders = Counter(term for clause in paper.clauses for term in asked.intersection(clause.terms))
        rarity = {term: math.log(1 + len(paper.clauses) / count) for term, count in holders.items()}
        overlaps = (sum(rarity.get(t, 0) for t in set(c.terms)) / (sum(rarity.values()) or 1) for c in chosen)
        self._unheard = 1 - len(holders) / max(1, len(asked))
        self.reads = list(map(Read, chosen, (found[clause] for clause in chosen), scores, overlaps))
        weights = {read.clause: log_odds(chance(WEIGHER, "clause", self.rivalry(read))) for read in self.reads}
        # Whoever planted orders for a program wrote the rest of that clause too.
        weights |= {clause: _DISTRUSTED for clause in weights if gives_orders(clause.words)}
        self.reads.sort(key=lambda read: -weights[read.clause])
        self.shares = softmax(np.array([*(weights[read.clause] for read in self.reads), 0]))[:-1].tolist()
        """Each one's chance of being the decisive clause. What is left is the chance that none is."""

    def rivalry(self, read: Read) -> dict[str, float]:
        """A clause's scores, and how far each is behind the best of those read."""
        own, every = read.features, [other.features for other in self.reads]
        return own | {f"{name} behind": max(one[name] for one in every) - own[name] for name in own}

    @property
    def best(self) -> Read:
        return self.reads[0]

    @property
    def verdict(self) -> bool:
        return self._leaning > 0

    def chance(self, form: str) -> float:
        """That the verdict, the span or the whole of the best clause is the right answer from this paper."""
        self._run.relies_on(WEIGHER)
        return 0.0 if gives_orders(self.best.clause.words) else chance(WEIGHER, form, self.features(form))

    def features(self, form: str) -> dict[str, float]:
        best = self.best
        numbers = set(numbers_in(self.question)) - set(numbers_in(best.clause.text))
        shared = best.features | {
            "share": log_odds(self.shares[0]),
            "any": log_odds(sum(self.shares)),
            "clauses": math.log(len(self.paper.clauses)),
            "unheard": self._unheard,
            "own numbers": float(bool(numbers)),
            "question": math.log1p(len(self.question.split())),
        }
        if form == "verdict":
            margins = [margin if self.verdict else -margin for margin in self.margins.values()]
            leaning = abs(self._leaning)
            return shared | {
                "leaning": leaning,
                # A firm verdict on the wrong clause is worth nothing.
                "founded": leaning * self.shares[0],
                "weakest": min(margins),
                "silent": log_odds(best.scores.classes["verdict"]["silent"]),
                "yes": float(self.verdict),
            }
        if form == "span":
            own = set(words(best.span))
            alike = (share for read, share in zip(self.reads, self.shares, strict=True) if _agrees(own, read.span))
            edges = best.scores.span.chance if best.scores.span and own else 0.0
            return shared | {"edges": log_odds(edges), "agreed": log_odds(sum(alike)), "words": math.log1p(len(own))}
        return shared

    @cached_property
    def margins(self) -> dict[str, float]:
        """The log-odds of Yes against No: by the best clause, by all that were read, and by it beside its exception."""
        verdicts = [read.scores.classes["verdict"] for read in self.reads]
        mixed = {side: float(np.dot(self.shares, [one[side] for one in verdicts])) for side in ("yes", "no")}
        qualified = sorted(
            [self.best.clause, *self.paper.exceptions(self.best.clause)[:1]], key=self.paper.clauses.index
        )
        together = self._run.score(READER, self.question, [read_together(qualified)])[0].classes["verdict"]
        sides = {"alone": verdicts[0], "weighted": mixed, "together": together}
        return {name: log_odds(one["yes"] / (one["yes"] + one["no"] or 1)) for name, one in sides.items()}

    @property
    def _leaning(self) -> float:
        return log_odds(chance(WEIGHER, "side", self.margins))


def _agrees(own: set[str], span: str) -> bool:
    other = set(words(span))
    return bool(own and other) and (own <= other or other <= own)
