"""Read PowerPoint: one page for each slide, with its tables, charts, comments and speaker notes."""

import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pptx
from pptx.shapes.group import GroupShape

from pincite.domain.documents import Block, Content, OutlineEntry, Page
from pincite.domain.errors import UnreadableFileError
from pincite.domain.text import scrub, squeeze
from pincite.readers.notices import STRUCK_TEXT, pages_named
from pincite.readers.office.packages import Element, open_package, parse_part, related_parts
from pincite.readers.office.slide_text import is_struck, paragraphs
from pincite.readers.sheets.cell_formats import shown
from pincite.readers.tables.cells import cell_blocks, spanned, typed


def read_slides(path: Path) -> Content:
    with open_package(path) as package:
        comments = _comments(package)
    try:
        presentation = pptx.Presentation(str(path))
        # Asking for the slides renames their parts.
        names = {part: part.partname.lstrip("/") for part in presentation.part.package.iter_parts()}
        slides = presentation.slides
    except (KeyError, ValueError) as error:
        raise UnreadableFileError("it is damaged, or not a PowerPoint file") from error
    pages, outline, hidden, unread = [], [], [], []
    for number, slide in enumerate(slides, 1):
        _take_newer_forms(slide.element)
        title = _text(slide.shapes.title.element) if slide.shapes.title is not None else ""
        blocks = [Block(title, "heading")] if title else []
        blocks += _blocks([shape for shape in slide.shapes if shape != slide.shapes.title])
        notes = slide.notes_slide.notes_text_frame if slide.has_notes_slide else None
        if notes is not None and (text := _text(notes._txBody)):
            blocks.append(Block(f"Speaker notes: {text}"))
        blocks += map(Block, comments.get(names[slide.part], ()))
        pages.append(Page(number, tuple(blocks)))
        outline += [OutlineEntry(title, number)] if title else []
        hidden += [number] * (slide.element.get("show") in ("0", "false"))
        unread += [number] * (next(slide.element.iter("{*}pic", "{*}relIds"), None) is not None)
    notices = [f"Hidden slides are read like the rest: {pages_named(hidden)}."] if hidden else []
    notices += [f"Text in pictures and diagrams is not read: {pages_named(unread)}."] if unread else []
    notices += [STRUCK_TEXT] * any(is_struck(run) for slide in slides for run in slide.element.iter("{*}r"))
    return Content(tuple(pages), tuple(outline), notices=tuple(notices))


def _take_newer_forms(slide: Element) -> None:
    """A shape with an equation is stored twice, and python-pptx sees neither."""
    for forms in list(slide.iter("{*}AlternateContent")):
        for shape in forms.findall("{*}Choice[1]/*"):
            forms.addprevious(shape)
        forms.clear()


def _comments(package: zipfile.ZipFile) -> dict[str, list[str]]:
    """By the slide's part, in both the older and the threaded form."""
    names = package.namelist()
    lists = (parse_part(package, name) for name in names if name.lower().endswith("authors.xml"))
    authors = {author.get("id"): author.get("name") for listed in lists for author in listed}
    found: dict[str, list[str]] = {}
    for slide in (name for name in names if name.startswith("ppt/slides/") and name.endswith(".xml")):
        for part in related_parts(package, slide).get("comments", {}).values():
            for comment in parse_part(package, part).iter("{*}cm", "{*}reply"):
                text = comment.findtext("{*}text") or " ".join(map(_text, comment.iterfind("{*}txBody")))
                author = authors.get(comment.get("authorId")) or "an unnamed author"
                found.setdefault(slide, []).append(_clean(f"Comment by {author}: {text}"))
    return found


def _text(holder: Element) -> str:
    return " ".join(paragraphs(holder))


def _clean(text: str) -> str:
    return squeeze(scrub(text.replace("\v", " ")))


def _blocks(shapes: list[Any]) -> Iterator[Block]:
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        if isinstance(shape, GroupShape):
            yield from _blocks(list(shape.shapes))
        elif shape.has_text_frame:
            yield from map(Block, paragraphs(shape.element))
        elif getattr(shape, "has_table", False):
            yield from cell_blocks(_grid(shape.table))
        elif getattr(shape, "has_chart", False):
            yield from _chart(shape.chart.element)


def _grid(table: Any) -> list[list[str]]:
    grid = [[""] * len(table.columns) for _ in table.rows]
    for row, source in enumerate(table.rows):
        for column, cell in enumerate(source.cells):
            if not cell.is_spanned:
                text = _text(cell._tc)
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
