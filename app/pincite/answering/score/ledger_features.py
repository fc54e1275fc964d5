"""What the trees see of a ledger and of a filter, beside the scores of the question's words."""

from collections.abc import Sequence
from itertools import product
from math import exp, log

from pincite.answering.evidence.ledgers import Book, Filter
from pincite.answering.question.ledger_terms import Terms
from pincite.answering.score.ledger_choices import Option, Ranker
from pincite.domain.days import Days
from pincite.retrieval.ledger_words import label
from pincite.retrieval.ledgers import stem_of
from pincite.retrieval.terms import STOPWORDS

_MAY_BE_LACKED = ("due", "user", "tax", "date", "party", "balance", "budget", "actual", "forecast", "settled")
_HOPELESS = -6.0

Facts = dict[str, float]


def word_options(terms: Terms) -> list[Option]:
    """For each word, whether it names something that a ledger must have."""
    return [
        Option(
            at,
            (
                *terms.around([at])[:4],
                f"={stem}",
                terms.shape(at),
                f"ends {word.text[-2:]}",
                f"long {min(len(word.text), 9)}",
            ),
            ("word",),
        )
        for at, (word, stem) in enumerate(zip(terms.words, terms.stems, strict=True))
    ]


def word_weights(ranker: Ranker, terms: Terms) -> list[float]:
    scores = ranker.scores(word_options(terms))
    return [
        0.0 if word.text in STOPWORDS else 1 / (1 + exp(-score))
        for word, score in zip(terms.words, scores, strict=True)
    ]


def source_option(book: Book) -> Option:
    ledger = book.ledger
    named = {
        f"named {word.stem}"
        for word in label(stem_of(ledger.document.rpartition("/")[2]), ledger.title).words
        if word.text.isalpha()
    }
    headers = {
        tag for at in range(min(len(ledger.columns), 12)) for tag in book.column_tags(at) if tag.startswith("header")
    }
    return Option(
        book,
        tuple(dict.fromkeys(book.terms.stems)),
        tuple(f"source {tag}" for tag in (*book.traits, *sorted(named)[:8], *sorted(headers)[:10])),
    )


def filter_option(book: Book, one: Filter) -> Option:
    context = book.terms.around(one.words) if one.words else book.terms.phrases(book.masks)
    if one.kind in ("carried", "relative"):
        context = (*context, *book.terms.skeleton(book.classes), *dict.fromkeys(book.classes.values()))
    return Option(one, (*context, *one.context), tuple(f"{one.kind} {tag}" for tag in one.tags))


def none_option(book: Book) -> Option:
    """Whether the words that a ledger has nowhere ask for something that it lacks."""
    lacks = (f"none {'has' if f'has {trait}' in book.traits else 'lacks'} {trait}" for trait in _MAY_BE_LACKED)
    loose = [book.terms.stems[at] for at in book.loose]
    masks = dict.fromkeys((at for at, one in enumerate(book.in_values) if one > 0.7), "@value") | book.classes
    marks = [*book.terms.phrases(masks), *book.terms.skeleton(masks | dict.fromkeys(book.loose, "@loose"))]
    marks += [f"loose {near} {book.terms.shape(at)}" for at in book.loose for near in book.terms.around([at])[:2]]
    return Option(
        book, tuple(dict.fromkeys(loose)), ("none", *lacks), tuple(f"none {one}" for one in dict.fromkeys(marks))
    )


def period_fits(book: Book) -> list[float]:
    """For each word of a period: 2 if it names the ledger, 1 if the ledger has days in it, else -1. Else 0."""
    fits = [0.0] * len(book.terms.words)
    for places, one in book.terms.periods:
        known = [*book.named_periods, *filter(None, [book.dates])]
        years = (
            [one.year]
            if one.year
            else [year for days in known for year in range(days.first.year, days.last.year + 1)][-40:]
        )
        spans: list[Days] = [
            *filter(
                None,
                (
                    one._replace(year=year, month=one.month or (known[0].last.month if one.day and known else 0)).days()
                    for year in years
                ),
            )
        ]
        names = any(
            days.holds(own) or (book.ledger.holds_balances and not book.dates and days.meets(own))
            for days in spans
            for own in book.named_periods
        )
        meets = any(days.meets(own) for days in spans for own in known)
        for at in places:
            meets = meets or book.in_any_header[at] == 1
            fits[at] = max(fits[at] or -1, 2 if names else 1 if meets else -1)
    return fits


def source_facts(ranker: Ranker, books: Sequence[Book], weights: Sequence[float]) -> list[Facts]:
    rows = []
    for book, words in zip(books, ranker.scores([*map(source_option, books)]), strict=True):
        match, fits = book.match, [fit for fit in period_fits(book) if fit]
        named = [likeness * rarity for likeness, rarity in zip(match.in_name, match.rarity, strict=True)]
        found = [max(own) for own in zip(match.in_name, book.in_values, book.in_any_header, strict=True)]
        missed = [
            weight * (1 - own) for weight, own, fit in zip(weights, found, period_fits(book), strict=True) if not fit
        ]
        rows.append({
            "words": words,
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
        })  # fmt: skip
    # Words are compared only among the books of whoever is named.
    named_best = max(row["name best"] for row in rows)
    likeliest = max(row["words"] for row in rows if row["name best"] > named_best - 0.35)
    for row in rows:
        row["words"] = min(row["words"] - likeliest, 0)
    for row, name in product(rows, list(rows[0])):
        rival = max((other[name] for other in rows if other is not row), default=row[name] - 3)
        row[f"{name} lead"] = row[name] - rival
    for book, row in zip(books, rows, strict=True):
        row |= {
            "thread": 2 * book.is_followed_up - book.is_in_thread,
            "ledgers": len(books),
            "size": log(1 + book.ledger.rows),
            "dated": book.is_dated,
            "by period": book.ledger.is_by_period,
        }
    return rows


def filter_facts(
    ranker: Ranker, book: Book, offered: Sequence[Filter], weights: Sequence[float]
) -> list[tuple[Filter, Facts]]:
    """Of those that their words do not rule out."""
    scored = zip(offered, ranker.scores([filter_option(book, one) for one in offered]), strict=True)
    kept = [(one, score) for one, score in scored if score > _HOPELESS or (one.tags[0] in ("is", "in") and one.words)]
    filters, scores, rows, fits = [one for one, _ in kept], [score for _, score in kept], [], period_fits(book)
    spoken = [(one, score, set(one.words)) for one, score in zip(filters, scores, strict=True) if one.words]
    strong = [
        one
        for one, score, _ in spoken
        if score > -2.5
        and (one.kind != "value" or one.facts["share"] * one.facts["likeness"] > 0.45)
        and max(weights[at] for at in one.words) > 0.4
    ]
    total, numbered = max(book.ordinary.bit_count(), 1), {at for one in book.terms.numbers for at in one.words}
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
        rows.append(
            row
            | (
                _of_words(book, one, score, spoken, weights, fits, numbered)
                if words
                else {"score lead": score - max(kin, default=-9)}
            )
        )
    return list(zip(filters, rows, strict=True))


def _are_opposite(one: Filter, other: Filter) -> bool:
    own, theirs = one.condition, other.condition
    return bool((own.column, own.operands) == (theirs.column, theirs.operands) and own.test != theirs.test)


def _of_words(
    book: Book,
    one: Filter,
    score: float,
    spoken: Sequence[tuple[Filter, float, set[int]]],
    weights: Sequence[float],
    fits: Sequence[float],
    numbered: set[int],
) -> Facts:
    """How a filter stands against the others that its words could mean."""
    words, header = set(one.words), book.in_headers[one.condition.column]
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
        "in number": words <= numbered,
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
