"""The JSON of the reading tools, which the commands print and MCP returns. Scripts rely on these keys."""

from collections.abc import Iterable
from datetime import date
from decimal import Decimal

from pincite.domain.documents import Page
from pincite.domain.library import Hit, Overview

Fields = dict[str, object]

_SIGNIFICANT_DIGITS = 20


def of_hits(hits: Iterable[Hit]) -> list[Fields]:
    return [{"document": h.document, "page": h.page, "text": h.excerpt, "gives_orders": h.gives_orders} for h in hits]


def of_overview(overview: Overview) -> Fields:
    document, contents = overview.document, overview.contents
    about: Fields = {"document": document.name, "pages": document.pages, "card": document.card}
    return about | {"notices": document.notices, "outline": contents.outline, "tables": contents.tables}


def of_pages(document: str, pages: Iterable[Page]) -> list[Fields]:
    return [
        {
            "document": document,
            "page": page.number,
            "label": page.label or None,
            "text": page.text,
            "tables": [{"rows": table.grid(), "title": table.title, "units": table.units} for table in page.tables],
        }
        for page in pages
    ]


def of_calculation(result: Decimal | date | bool) -> Fields:
    """As a JSON value, and as exact text."""
    if isinstance(result, bool):
        return {"value": result, "text": "Yes" if result else "No"}
    if isinstance(result, date):
        return {"value": result.isoformat(), "text": result.isoformat()}
    exact = Decimal(f"{result:.{_SIGNIFICANT_DIGITS}g}").normalize() + 0
    return {"value": int(exact) if exact == exact.to_integral_value() else float(exact), "text": f"{exact:f}"}
