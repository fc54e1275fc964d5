"""A picture of what a citation points at, with a little around it, as this user may see it."""

from contextlib import suppress

from pincite.domain.answers import Citation
from pincite.domain.documents import Page
from pincite.domain.errors import UnreadableFileError
from pincite.domain.library import Denial
from pincite.domain.text import scrub, shorten
from pincite.gate.tools import Tools, images
from pincite.service.highlights import Highlights, of_citation
from pincite.service.session import Session

Pieces = list[tuple[str, bool]]

_CHARACTERS_AROUND = 240
_ROWS_AROUND = 2
_MOST_ROWS = 14
_MOST_COLUMNS = 9
_LONGEST_CELL = 40


def snip(session: Session, citation: Citation) -> bytes | Denial:
    """A PNG. It is a quotation, so it needs that right. Where the page has no image that is safe, its text is drawn."""
    from pincite.readers.pdf.typeset import typeset

    with session.task("snip") as task:
        tools = Tools(task)
        name = tools.full_name(citation.document)
        pages = tools.read(name, [citation.page])
        if isinstance(pages, Denial) or not tools.may_quote(name, citation.page):
            task.end("denied")
            return pages if isinstance(pages, Denial) else Denial("quote", name, citation.page)
        page = pages[0]
        marks = of_citation(page, citation)
        boxes = marks.boxes(page) or ([citation.box] if citation.box and not citation.quote else [])
        tables = [box for at in marks.rows if (box := page.blocks[at].box)]
        with suppress(UnreadableFileError):
            image = images.page_image(task, name, page.number, boxes, None if boxes else citation.quote, headers=tables)
            if not isinstance(image, Denial):
                return image
        return typeset(_paragraphs(page, marks), _rows(page, marks))


def _paragraphs(page: Page, marks: Highlights) -> list[Pieces]:
    if not marks:
        return [[(shorten(scrub(page.text), 3 * _CHARACTERS_AROUND), False)]]
    paragraphs = []
    for at, spans in marks.spans.items():
        text, start, end = scrub(page.blocks[at].text), spans[0][0], spans[-1][1]
        before = text[:start] if start <= _CHARACTERS_AROUND else f"… {text[start - _CHARACTERS_AROUND : start]}"
        paragraphs.append([(before, False), (text[start:end], True), (shorten(text[end:], _CHARACTERS_AROUND), False)])
    titles = (f"{table.title} {table.units}" for at in marks.rows if (table := page.blocks[at].table))
    return [*paragraphs, *([(scrub(title), False)] for title in titles)]


def _rows(page: Page, marks: Highlights) -> list[Pieces]:
    at = min(marks.rows, default=None)
    if at is None or (table := page.blocks[at].table) is None:
        return []
    marked, cell = marks.rows[at], marks.cell[2] if marks.cell else None
    near = sorted({row + step for row in marked for step in range(-_ROWS_AROUND, _ROWS_AROUND + 1)})
    first = max(0, min((cell or 0) - _MOST_COLUMNS // 2, len(table.columns) - _MOST_COLUMNS))
    columns = (
        range(len(table.columns)) if cell is None else range(first, min(first + _MOST_COLUMNS, len(table.columns)))
    )
    rows: list[Pieces] = [[(table.corner, False), *((table.columns[column], False) for column in columns)]]
    for number in [row for row in near if 0 <= row < len(table.rows)][:_MOST_ROWS]:
        row, is_marked = table.rows[number], number in marked
        cells = ((row.cells[c].text if row.cells else "", is_marked and cell in (None, c)) for c in columns)
        rows.append([(row.label, is_marked and cell is None), *cells])
        if table.lines:
            rows[-1].insert(0, (str(table.lines[number]), False))
    if table.lines:
        rows[0].insert(0, ("Row", False))
    return [[(shorten(scrub(text), _LONGEST_CELL), is_marked) for text, is_marked in row] for row in rows]
