"""What a PDF page holds beside its printed text: comments, stamps, tick boxes and lists of choices."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pymupdf
from pymupdf import mupdf

from pincite.domain.documents import Block, Box
from pincite.domain.text import scrub, squeeze
from pincite.readers.layout.lines import Word
from pincite.readers.pdf.struck import annotated_strikes
from pincite.readers.symbols import TICKED, UNTICKED

_NOT_NOTES = (mupdf.PDF_ANNOT_LINK, mupdf.PDF_ANNOT_POPUP, mupdf.PDF_ANNOT_WIDGET)
_SHOWN_AS_TEXT = (mupdf.PDF_ANNOT_FREE_TEXT, mupdf.PDF_ANNOT_STAMP, mupdf.PDF_ANNOT_WATERMARK)
_BUTTONS = (pymupdf.PDF_WIDGET_TYPE_CHECKBOX, pymupdf.PDF_WIDGET_TYPE_RADIOBUTTON)
_UNSEEN = pymupdf.PDF_ANNOT_IS_HIDDEN | pymupdf.PDF_ANNOT_IS_NO_VIEW
_TICKS = frozenset("✓✔✗✘xX•●■×")


class Notes(NamedTuple):
    redactions: list[pymupdf.Rect]
    """Areas marked for a redaction that was never applied."""
    strikes: list[Box]
    comments: list[Block]
    typed: list[list[Word]]
    """The words of each text box or stamp. They are among the page's words too."""
    fields: list[Word]
    """Tick boxes and lists, whose state replaces whatever is drawn in them."""


def page_notes(page: pymupdf.Page) -> Notes:
    notes = Notes([], [], [], [], [])
    listed = page.annot_xrefs()
    for xref in (xref for xref, kind, _ in listed if kind not in _NOT_NOTES):
        _take(page.load_annot(xref), page.rotation_matrix, notes)
    if any(kind == mupdf.PDF_ANNOT_WIDGET for _, kind, _ in listed):
        notes.fields.extend(_fields(page))
    return notes


def _take(note: pymupdf.Annot, matrix: pymupdf.Matrix, notes: Notes) -> None:
    kind, area = note.type[0], note.rect * matrix
    if kind == mupdf.PDF_ANNOT_REDACT:
        notes.redactions.append(area)
    if kind == mupdf.PDF_ANNOT_REDACT or note.flags & _UNSEEN:
        return
    if kind == mupdf.PDF_ANNOT_STRIKE_OUT:
        notes.strikes.extend(annotated_strikes(note, matrix))
    if kind in _SHOWN_AS_TEXT:
        notes.typed.append([word[:5] for word in note.get_textpage().extractWORDS()])
    elif kind != mupdf.PDF_ANNOT_FILE_ATTACHMENT and (text := squeeze(scrub(note.info["content"].replace("\r", " ")))):
        author = squeeze(scrub(note.info["title"])) or "an unnamed author"
        opening = "Insertion" if kind == mupdf.PDF_ANNOT_CARET else "Comment"
        notes.comments.append(Block(f"{opening} by {author}: {text}", box=(area.x0, area.y0, area.x1, area.y1)))


def _fields(page: pymupdf.Page) -> Iterator[Word]:
    for field in page.widgets([*_BUTTONS, pymupdf.PDF_WIDGET_TYPE_LISTBOX]):
        if field.field_type in _BUTTONS:
            # The buttons of a group share one value, so each one's own state decides.
            kind, state = page.parent.xref_get_key(field.xref, "AS")
            is_on = state != "/Off" if kind == "name" else field.field_value in (True, field.on_state())
            text = TICKED if is_on else UNTICKED
        else:
            chosen = field.field_value or ""
            text = squeeze(scrub(chosen if isinstance(chosen, str) else ", ".join(chosen)))
        area = field.rect * page.rotation_matrix
        if field.field_display not in (1, 3):
            yield area.x0, area.y0, area.x1, area.y1, text


def drawn_boxes(squares: Sequence[Box], small_shapes: Sequence[Box], words: Sequence[Word]) -> list[Word]:
    """Tick boxes that are only drawn, as in a flattened form. With no tick on the page they may be anything."""
    boxes: list[Word] = []
    for square in dict.fromkeys(squares):
        held = [word[4] for word in words if _is_in(word, square)]
        is_ticked = bool(held) or any(_is_in(shape, square) and not _is_same(shape, square) for shape in small_shapes)
        if set(held) <= _TICKS and _label_of(square, words):
            boxes.append((*square, TICKED if is_ticked else UNTICKED))
    return boxes if any(box[4] == TICKED for box in boxes) else []


def with_fields(words: Sequence[Word], fields: Sequence[Word]) -> list[Word]:
    kept = [word for word in words if not any(_is_in(word, field) for field in fields)]
    placed: list[Word] = []
    for field in fields:
        if field[4] in (TICKED, UNTICKED) and (label := _label_of(field, kept)):
            space = 0.25 * (label[3] - label[1])
            field = (min(field[0], label[0] - 2 * space), label[1], label[0] - space, label[3], field[4])
        if field[4] and not any(_is_in(field, other) for other in placed):
            placed.append(field)
    return kept + placed


def _label_of(box: Box | Word, words: Sequence[Word]) -> Word | None:
    reach = 1.5 * (box[3] - box[1])
    beside = (w for w in words if -1 < w[0] - box[2] < reach and box[1] < (w[1] + w[3]) / 2 < box[3])
    return min(beside, default=None)


def _is_in(inner: Box | Word, outer: Box | Word) -> bool:
    return outer[0] < (inner[0] + inner[2]) / 2 < outer[2] and outer[1] < (inner[1] + inner[3]) / 2 < outer[3]


def _is_same(shape: Box, square: Box) -> bool:
    return all(abs(edge - other) < 1.1 for edge, other in zip(shape, square, strict=True))


def with_comments(blocks: list[Block], comments: Sequence[Block]) -> list[Block]:
    """Each after the last block that starts above it."""
    after: dict[int, list[Block]] = {}
    for comment in comments:
        middle = (comment.box[1] + comment.box[3]) / 2 if comment.box else 0
        above = [place for place, block in enumerate(blocks) if block.box and block.box[1] <= middle]
        after.setdefault(above[-1] if above else len(blocks) - 1, []).append(comment)
    return after.get(-1, []) + [held for place, block in enumerate(blocks) for held in (block, *after.get(place, ()))]
