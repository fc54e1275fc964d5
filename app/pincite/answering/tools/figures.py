"""`figures` and `calculate`."""

from itertools import groupby
from typing import Annotated

from msgspec import Meta

from pincite.answering.evidence.handles import Excerpt
from pincite.answering.result.numbers import plain_number, unit_name
from pincite.answering.tools import shapes
from pincite.answering.tools.library import Library
from pincite.answering.tools.tool import Result, Scope, Text
from pincite.figures import calculator
from pincite.figures.cells import Figure, table_figures
from pincite.retrieval.terms import terms

_PASSAGES_SEARCHED = 40
_TERMS_IN_A_LABEL = 5
_GOOD_FIT = 2 / 3
"""Of the best row's score."""


def figures(library: Library, item: Text, limit: Annotated[int, Meta(ge=1, le=100)] = 15, in_: Scope = ()) -> Result:
    """Find the rows of tables that give a line item, wherever they are. Name the company and period in `item`."""
    hits = library.search(item, _PASSAGES_SEARCHED, per_page=3)
    passages = {(hit.document, hit.passage.page, hit.passage.position): hit.passage for hit in hits if hit.passage}
    found = (f for key, passage in passages.items() for f in table_figures(library.documents[key[0]], passage))
    rows = [list(row) for _, row in groupby(found, lambda figure: (figure.table, figure.position[1]))]
    statements = {key for key, passage in passages.items() if passage.table and passage.table.statement}
    documents = list(dict.fromkeys(row[0].document for row in rows))
    rows.sort(
        key=lambda row: (documents.index(row[0].document), not _is_named(row[0], item), row[0].table not in statements)
    )
    best = _best(library, item, rows, limit)
    parts = (
        Excerpt(table[0], passages[table], frozenset(row[0].quote for row in own))
        for table, own in groupby(best, lambda row: row[0].table)
    )
    return Result([_described(figure) for row in best for figure in row], parts)


def calculate(_: Library | None, formula: Text) -> Result:
    """Do exact arithmetic with + - * / ^ % < >, sum, avg, min, max, abs, round(x, places), percent(part, whole),
    growth(old, new) and cagr(old, new, years); and dates, as in 2024-03-01 + 90, add_months(date, n),
    add_business_days(date, n), which knows no holidays, and days(first, last).
    """
    result = shapes.of_calculation(calculator.calculate(formula))
    return Result(result, [f"{formula} = {result['text']}"])


def _is_named(figure: Figure, item: str) -> bool:
    """A statement comes before a note, unless the note's title has a word that was asked for, such as a segment."""
    known = terms(" ".join([figure.row, *figure.document.card.parties, figure.document.card.title]))
    return any(term.isalpha() and term not in known for term in set(terms(item)) & set(terms(figure.title)))


def _best(library: Library, item: str, rows: list[list[Figure]], limit: int) -> list[list[Figure]]:
    """Among rows whose names fit well, the order of their tables decides."""
    both = library.scores(item, [("", name) for row in rows for name in _names(row[0])], _TERMS_IN_A_LABEL)
    scores = list(map(max, both[::2], both[1::2]))
    tables = list(dict.fromkeys(row[0].table for row in rows))
    least = _GOOD_FIT * max(scores, default=0)
    places = [
        tables.index(row[0].table) if fit >= least else len(tables) for row, fit in zip(rows, scores, strict=True)
    ]
    order = sorted((at for at, fit in enumerate(scores) if fit), key=lambda at: (places[at], -scores[at]))
    return [rows[at] for at in sorted(order[:limit])]


def _names(figure: Figure) -> tuple[str, str]:
    """A row's heading counts for it only by the words that it adds, and never against it."""
    label = figure.row or figure.title
    added = (word for parent in figure.parents[-1:] for word in parent.split() if set(terms(word)) - set(terms(label)))
    return label, " ".join([*added, label])


def _described(figure: Figure) -> shapes.Fields:
    unit = "%" if figure.kind == "percent" else unit_name(figure.scale, figure.currency)
    place: shapes.Fields = {"document": figure.document.name, "page": figure.page, "table": figure.title}
    return place | {"row": figure.row, "column": figure.column, "value": plain_number(figure.number), "unit": unit}
