"""The phrases on the pages of a kept PDF, each where it stands. Stored pages run a form's boxes together."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from pathlib import Path

import pymupdf

from pincite.domain.forms import Phrase
from pincite.readers.pdf.page_images import ONE_THREAD

_GAP = 0.6
Shown = Callable[[list[list[str]]], list[str]]
"""Given the words of a page, line by line, says what may be shown of each."""


def placed_phrases(path: Path, pages: Iterable[tuple[int, Shown]]) -> list[Phrase]:
    """None of a file that cannot be opened, such as one with a password."""
    try:
        with ONE_THREAD, pymupdf.open(path, filetype="pdf") as document:
            return [phrase for number, shown in pages for phrase in _phrases(document[number - 1], number, shown)]
    except (RuntimeError, ValueError, IndexError, pymupdf.mupdf.FzErrorBase):
        return []


def _phrases(page: pymupdf.Page, number: int, shown: Shown) -> Iterator[Phrase]:
    text = page.get_textpage(flags=pymupdf.TEXT_MEDIABOX_CLIP)
    lines = {(b["number"], i): line for b in text.extractDICT()["blocks"] for i, line in enumerate(b.get("lines", ()))}
    words, held_line = text.extractWORDS(), None
    held: Phrase | None = None
    by_line = [[word[4] for word in line] for _, line in groupby(words, lambda word: word[5:7])]
    for word, said in zip(words, shown(by_line), strict=True):
        area = pymupdf.Rect(word[:4])
        middle = (area.tl + area.br) / 2
        spans = lines[word[5:7]]["spans"] if word[5:7] in lines else []
        style = next((f"{s['font']} {s['size']:.0f}" for s in spans if middle in pymupdf.Rect(s["bbox"])), "")
        left, top, right, bottom = area * page.rotation_matrix
        if not said:
            continue
        is_next = held and -1 <= left - held.box[2] < _GAP * (bottom - top) and abs(top - held.box[1]) < 2
        if (
            held
            and is_next
            and style == held.style
            and (word[5:7] == held_line or left - held.box[2] < 0.4 * (bottom - top))
            and not held.text.endswith(":")
        ):
            held = held._replace(box=(*held.box[:2], right, bottom), text=f"{held.text} {said}")
        else:
            yield from [held] if held else ()
            held = Phrase(number, (left, top, right, bottom), said, style)
        held_line = word[5:7]
    yield from [held] if held else ()
