"""What the network and the trees see of a question's words, of a ledger and of a filter."""

from collections.abc import Sequence
from itertools import product
from math import log
from typing import NamedTuple

import numpy as np

from pincite.answering.evidence.ledgers import Book, Filter
from pincite.answering.question.ledger_terms import Terms
from pincite.answering.score.ledger_network import Network, Option
from pincite.inference.encoder import softmax
from pincite.retrieval.ledger_words import FILLERS, label
from pincite.retrieval.ledgers import stem_of
from pincite.retrieval.terms import STOPWORDS

USES = ("owner", "value", "column", "figure", "other")
"""What a word may name: whose ledger it is, a value, a column to measure or group by, or a period or a number."""
WANTS = ("percent", "comparison", "days", "actual", "budget")
"""What a question may want of any ledger."""
_HOPELESS = -6.0

Facts = dict[str, float]


class Sense(NamedTuple):
    """What a question says by itself, before any ledger is looked at. The lists have a chance for each word."""

    owner: list[float]
    value: list[float]
    column: list[float]
    weights: list[float]
    """That it names something that a ledger must have."""
    wants: Facts


def use_options(terms: Terms, at: int) -> list[Option]:
    return [Option(use, (f"use {use}",), terms.sentence, [at]) for use in USES]


def want_options(terms: Terms) -> list[Option]:
    return [Option(want, (f"want {want}",), terms.sentence) for want in WANTS]


def sense_of(network: Network, terms: Terms) -> Sense:
    scores = network.scores([option for at in range(len(terms.words)) for option in use_options(terms, at)])
    chances = np.array([softmax(own) for own in np.reshape(scores, (-1, len(USES)))])
    chances[[word.text in FILLERS for word in terms.words]] = 0
    owner, value, column, figure, _ = chances.T
    wants = dict(zip(WANTS, network.scores(want_options(terms)), strict=True))
    return Sense(owner.tolist(), value.tolist(), column.tolist(), (owner + value + figure).tolist(), wants)


def source_option(book: Book, choice: str = "source") -> Option:
    """The choice `none` is that the ledger cannot answer the question."""
    ledger = book.ledger
    named = label(stem_of(ledger.document.rpartition("/")[2]), ledger.title.partition(":")[2]).words[:12]
    tags = (*book.traits, *(f"named {word.stem}" for word in named if choice == "source"))
    return Option(book, (choice, *(f"{choice} {tag}" for tag in tags)), book.sentence)


def filter_option(book: Book, one: Filter) -> Option:
    at, count = one.condition.column, one.rows.bit_count()
    role, naming = book.ledger.columns[at].role, book.naming(at)
    marks = [*one.tags, *one.marks, f"role {role}", naming, f"{one.tags[0]} {naming[:2]}", f"main {role} {naming[:2]}"]
    marks += [f"{name} {round(4 * n) if abs(n) <= 1 else 4 + int(n).bit_length()}" for name, n in one.facts.items()]
    marks += [f"rows {min(count, 2)} {4 * count // (book.ordinary.bit_count() + 1)}", f"words {len(one.words)}"]
    words = one.words or (book.words_naming(at) if one.kind == "implied" else ())
    return Option(one, (one.kind, *(f"{one.kind} {mark}" for mark in marks)), book.sentence, words)


def source_facts(network: Network, books: Sequence[Book], sense: Sense) -> list[Facts]:
    rows, weights = [], sense.weights
    scores = network.scores([source_option(book, choice) for book in books for choice in ("source", "none")])
    for book, words, none in zip(books, scores[::2], scores[1::2], strict=True):
        match, fits = book.match, [fit for fit in book.period_fits if fit]
        named = [likeness * rarity for likeness, rarity in zip(match.in_name, match.rarity, strict=True)]
        found = [max(own) for own in zip(match.in_name, book.in_values, book.in_any_header, strict=True)]
        missed = [
            weight * (1 - own) for weight, own, fit in zip(weights, found, book.period_fits, strict=True) if not fit
        ]
        rows.append({
            "words": words - max(scores[::2]),
            "answers": -none,
            "owner": sum(a * b for a, b in zip(sense.owner, match.in_name, strict=True)),
            "missed owner": -sum(a * (1 - b) for a, b in zip(sense.owner, match.in_name, strict=True)),
            "missed values": -sum(a * (1 - b) for a, b in zip(sense.value, found, strict=True)),
            "name": sum(named),
            "name weighted": sum(one * weight for one, weight in zip(named, weights, strict=True)),
            "name best": max(named, default=0),
            "name share": label(stem_of(book.ledger.document.rpartition("/")[2])).share(book.terms.words),
            "values": sum(book.in_values[at] * weight * (1 - match.in_name[at]) for at, weight in enumerate(weights)),
            "whole values": max((one.share * one.likeness * len(one.words) for one in match.mentions), default=0),
            "headers": sum(book.in_any_header),
            "whole headers": sum(share == 1 for share in book.header_shares),
            "missed": -sum(missed),
            "missed names": -sum(weight * match.rarity[at] * (1 - found[at]) for at, weight in enumerate(weights)),
            "period": min(fits, default=0),
            "period best": max(fits, default=0),
            "size": log(1 + book.ledger.rows),
        })  # fmt: skip
    for row, name in product(rows, list(rows[0])):
        rival = max((other[name] for other in rows if other is not row), default=row[name] - 3)
        row[f"{name} lead"] = row[name] - rival
    for book, row in zip(books, rows, strict=True):
        row |= {
            "thread": 2 * book.is_followed_up - book.is_in_thread,
            "ledgers": len(books),
            "dated": book.is_dated,
            "by period": book.ledger.is_by_period,
        }
    return rows


def filter_facts(network: Network, book: Book, offered: Sequence[Filter], sense: Sense) -> list[tuple[Filter, Facts]]:
    """Of those that their words do not rule out."""
    scored = zip(offered, network.scores([filter_option(book, one) for one in offered]), strict=True)
    kept = [(one, score) for one, score in scored if score > _HOPELESS * (1.5 if one.words else 1)]
    filters, scores, rows, weights = [one for one, _ in kept], [score for _, score in kept], [], sense.weights
    spoken = [(one, score, set(one.words)) for one, score in zip(filters, scores, strict=True) if one.words]
    strong = [
        one
        for one, score, _ in spoken
        if score > -2.5
        and (one.kind != "value" or one.facts["share"] * one.facts["likeness"] > 0.45)
        and max(weights[at] for at in one.words) > 0.4
    ]
    total = max(book.ordinary.bit_count(), 1)
    for one, score in zip(filters, scores, strict=True):
        at, words = one.condition.column, set(one.words)
        column, count = book.ledger.columns[at], one.rows.bit_count()
        apart = [other for other in strong if words.isdisjoint(other.words)]
        rivals = [other for other in apart if other.condition.column == at or (other.is_of_time and one.is_of_time)]
        row = one.facts | {
            f"kind {one.kind}": 1,
            "named side": book.naming(at) == "unnamed"
            and any(
                share == 1 and other.kind == column.kind
                for share, other in zip(book.header_shares, book.ledger.columns, strict=True)
            ),
            f"role {column.role}": 1,
            "score": score,
            "rows": log(1 + count),
            "share of rows": count / total,
            "different values": column.distinct,
            "filled": column.filled / max(book.ledger.rows, 1),
            "place": sum(other.kind == column.kind and other.distinct > 1 for other in book.ledger.columns[:at]),
            # A common word is seldom a misspelling or an abbreviation of another.
            "common words": all(network.knows(book.terms.stems[place]) for place in words),
            "header share": book.header_shares[at],
            "header best": book.naming(at).endswith("best"),
            "first of its role": book.ledger.with_role(column.role) == at,
            "rivals": len(rivals),
            "same as another": any(other.rows == one.rows for other in apart),
            "empties": sum(not other.rows & one.rows for other in apart if other not in rivals) / (1 + len(apart)),
            "question length": len(weights),
            "question names": sum(a * b for a, b in zip(book.match.in_name, weights, strict=True)),
            "follows up": book.is_followed_up,
            "periods": len({places for places, _ in book.terms.periods}),
            "dated": book.is_dated,
        }
        kin = (
            theirs
            for other, theirs in zip(filters, scores, strict=True)
            if other is not one and other.kind == one.kind and not other.words
        )
        own = _of_words(book, one, score, spoken, sense) if words else {"score lead": score - max(kin, default=-9)}
        rows.append(row | own)
    return list(zip(filters, rows, strict=True))


def _are_opposite(one: Filter, other: Filter) -> bool:
    own, theirs = one.condition, other.condition
    return bool((own.column, own.operands) == (theirs.column, theirs.operands) and own.test != theirs.test)


def _of_words(
    book: Book, one: Filter, score: float, spoken: Sequence[tuple[Filter, float, set[int]]], sense: Sense
) -> Facts:
    """How a filter stands against the others that its words could mean."""
    words, header = set(one.words), book.in_headers[one.condition.column]
    weights, fits = sense.weights, book.period_fits
    others = [(other, theirs, own) for other, theirs, own in spoken if other is not one and own & words]
    values = [
        (other, own)
        for other, _, own in others
        if other.kind == "value" and other.rows != one.rows and "negated" not in other.facts
    ]

    def strength(own: Filter) -> float:
        return float(own.facts.get("share", 0) * own.facts.get("likeness", 0))

    beside = [at for at in (min(words) - 2, min(words) - 1, max(words) + 1, max(words) + 2) if 0 <= at < len(weights)]
    touching = [at for at in (min(words) - 1, max(words) + 1) if at in book.loose]
    return {
        "words": len(words),
        "gaps": sum(
            book.terms.words[at].text not in STOPWORDS for at in range(min(words), max(words)) if at not in words
        ),
        "own words": sum(weights[at] * (1 - max(book.match.in_name[at], book.in_any_header[at])) for at in words),
        "letters": sum(len(book.terms.words[at].text) for at in words),
        "weight": max(weights[at] for at in words),
        "weight sum": sum(weights[at] for at in words),
        "in name": min(book.match.in_name[at] for at in words),
        "in name most": max(book.match.in_name[at] for at in words),
        "name elsewhere": any(
            likeness > 0.8 and weights[at] > 0.5 for at, likeness in enumerate(book.match.in_name) if at not in words
        ),
        "in headers": min(book.in_any_header[at] for at in words),
        "header beside": max((header[at] for at in beside), default=0),
        "other header beside": max((book.in_any_header[at] - header[at] for at in beside), default=0),
        "loose beside": max((weights[at] for at in touching), default=0),
        "in period": max(fits[at] for at in words) if all(fits[at] for at in words) else 0,
        "over its opposite": score - next((s for other, s, _ in others if _are_opposite(one, other)), score - 9),
        "in number": words <= {at for number in book.terms.numbers for at in number.words},
        "as a value": max(sense.value[at] for at in words),
        "least as a value": min(sense.value[at] for at in words),
        "as its owner": max(sense.owner[at] for at in words),
        "capitals": sum(book.terms.shape(at) in ("upper", "title") for at in words) / len(words),
        "score lead": score - max((theirs for _, theirs, _ in others), default=-9),
        "longer": max((len(own) for other, _, own in others if other.kind == one.kind), default=0) - len(words),
        "longer score": max((theirs for _, theirs, own in others if len(own) > len(words)), default=-9) - score,
        "strength lead": strength(one)
        - max((strength(other) for other, own in values if len(own) >= len(words)), default=0),
        "strongest longer": max((strength(other) for other, own in values if len(own) > len(words)), default=0),
        "total rival": any(
            other.facts["total"] and own >= words and strength(other) >= strength(one) - 0.15 for other, own in values
        ),
        "some period": any(fits[at] for at in words),
        "whole within": any(
            own <= words and strength(other) > 0.9 and other.condition.column != one.condition.column
            for other, own in values
        ),
        "party rival": any(
            book.ledger.columns[other.condition.column].role == "party"
            and own >= words
            and other.condition.column != one.condition.column
            for other, own in values
        ),
        "more rows rival": sum(
            other.rows.bit_count() > one.rows.bit_count() and own >= words and strength(other) >= strength(one)
            for other, own in values
        ),
        "file rival": any("file" in other.facts and own >= words for other, _, own in others),
        "meeting rival": any(
            other.facts.get("meets") and other.rows and not other.facts["open"]
            for other, _, _ in others
            if "open" in other.facts
        ),
    }
