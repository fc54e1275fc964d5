"""The JSON of the reading tools, which the commands print and MCP returns. Scripts rely on these keys."""

from collections.abc import Iterable

from pincite.domain.documents import Page
from pincite.domain.library import Hit, Overview

Fields = dict[str, object]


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


def of_calculation(value: float | bool | str, text: str) -> Fields:
    return {"value": value, "text": text}
