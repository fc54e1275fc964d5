"""Read PowerPoint: one page for each slide, with its tables, charts and speaker notes."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pptx
from pptx.shapes.group import GroupShape

from pincite.domain.documents import Block, Content, OutlineEntry, Page
from pincite.domain.errors import UnreadableFileError
from pincite.domain.text import scrub, squeeze
from pincite.readers.notices import pages_named
from pincite.readers.office.packages import Element, open_package
from pincite.readers.sheets.cell_formats import shown
from pincite.readers.tables.cells import cell_blocks, spanned, typed


def read_slides(path: Path) -> Content:
    open_package(path).close()
    try:
        slides = pptx.Presentation(str(path)).slides
    except (KeyError, ValueError) as error:
        raise UnreadableFileError("it is damaged, or not a PowerPoint file") from error
    pages, outline, hidden, unread = [], [], [], []
    for number, slide in enumerate(slides, 1):
        title = _clean(slide.shapes.title.text) if slide.shapes.title is not None else ""
        blocks = [Block(title, "heading")] if title else []
        blocks += _blocks([shape for shape in slide.shapes if shape != slide.shapes.title])
        notes = slide.notes_slide.notes_text_frame if slide.has_notes_slide else None
        if notes is not None and (text := _clean(notes.text)):
            blocks.append(Block(f"Speaker notes: {text}"))
        pages.append(Page(number, tuple(blocks)))
        outline += [OutlineEntry(title, number)] if title else []
        hidden += [number] * (slide.element.get("show") in ("0", "false"))
        unread += [number] * (next(slide.element.iter("{*}pic", "{*}relIds", "{*}oleObj"), None) is not None)
    notices = [f"Hidden slides are read like the rest: {pages_named(hidden)}."] if hidden else []
    notices += [f"Text in pictures, diagrams and embedded files is not read: {pages_named(unread)}."] if unread else []
    return Content(tuple(pages), tuple(outline), notices=tuple(notices))


def _clean(text: str) -> str:
    return squeeze(scrub(text.replace("\v", " ")))


def _blocks(shapes: list[Any]) -> Iterator[Block]:
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        if isinstance(shape, GroupShape):
            yield from _blocks(list(shape.shapes))
        elif shape.has_text_frame:
            yield from (Block(text) for paragraph in shape.text_frame.paragraphs if (text := _clean(paragraph.text)))
        elif getattr(shape, "has_table", False):
            yield from cell_blocks(_grid(shape.table))
        elif getattr(shape, "has_chart", False):
            yield from _chart(shape.chart.element)


def _grid(table: Any) -> list[list[str]]:
    grid = [[""] * len(table.columns) for _ in table.rows]
    for row, source in enumerate(table.rows):
        for column, cell in enumerate(source.cells):
            if not cell.is_spanned:
                text = _clean(cell.text)
                for below in grid[row : row + (cell.span_height if typed(text).number is None else 1)]:
                    below[column : column + cell.span_width] = spanned(text, column, cell.span_width)
    return grid


def _chart(chart: Element) -> list[Block]:
    """The titles, and the values that the chart keeps a copy of. This works alike for every kind of chart."""
    titles = (_clean("".join(t.text or "" for t in title.iter("{*}t", "{*}v"))) for title in chart.iter("{*}title"))
    header, columns = [""], []
    labels: dict[int, str] = {}
    for series in chart.iter("{*}ser"):
        header.append(_clean(series.findtext("{*}tx//{*}v", "")))
        labels = _points(series, "cat", "xVal") | labels
        columns.append(_points(series, "val", "yVal"))
    places = sorted({place for column in columns for place in column})
    rows = [[labels.get(place, str(place + 1)), *(column.get(place, "") for column in columns)] for place in places]
    return [*(Block(title, "heading") for title in titles if title), *cell_blocks([header, *rows], int(any(header)))]


def _points(series: Element, *names: str) -> dict[int, str]:
    from openpyxl.styles.numbers import is_date_format
    from openpyxl.utils.datetime import from_excel

    points: dict[int, str] = {}
    for holder in series.iterchildren(*("{*}" + name for name in names)):
        code = holder.findtext(".//{*}formatCode")
        for point in holder.iter("{*}pt"):
            text = _clean(point.findtext("{*}v", ""))
            if code and (number := typed(text).number) is not None:
                text = shown(from_excel(float(number)) if is_date_format(code) else float(number), code).text
            points.setdefault(int(point.get("idx", "0")), text)
    return points
