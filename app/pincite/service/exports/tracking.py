"""Tracked changes and comments in an existing Word file, whose formatting stays as it is.

An element is one of python-docx's, and a document is its `Document`.
"""

import io
from collections.abc import Iterator, Sequence
from copy import deepcopy
from datetime import UTC, datetime
from itertools import count
from typing import Any
from zipfile import BadZipFile

import docx
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.text.run import Run

from pincite.matter.alignment import word_changes
from pincite.service.exports.memos import storable

Element = Any

AUTHOR = "Pincite"
NOTE = "\ufffc"
"""Stands in a paragraph's text for the mark of a footnote or an endnote."""
_CHARACTERS = {"w:tab": "\t", "w:br": "\n", "w:cr": "\n", "w:noBreakHyphen": "‑"}
_CHARACTER_OF = {
    qn(tag): text
    for tag, text in (_CHARACTERS | dict.fromkeys(["w:footnoteReference", "w:endnoteReference"], NOTE)).items()
}
_DELETED_TAGS = {qn("w:t"): qn("w:delText"), qn("w:instrText"): qn("w:delInstrText")}
_PARAGRAPH, _RUN, _RUN_LOOK, _TEXT = map(qn, ("w:p", "w:r", "w:rPr", "w:t"))
_GONE = {qn("w:del"), qn("w:moveFrom")}


def open_word(data: bytes | None) -> Any:
    """None for a file that is locked, or of a kind that cannot be written."""
    try:
        document = docx.Document(io.BytesIO(data)) if data else None
    except (BadZipFile, KeyError, ValueError):
        return None
    return document if document and document.element.tag == qn("w:document") else None


def saved(document: Any) -> bytes:
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def paragraphs(document: Any) -> list[Element]:
    """Of the body, with those in its tables."""
    return list(document.element.body.iter(_PARAGRAPH))


def runs_of(paragraph: Element) -> Iterator[Element]:
    """Also inside links and insertions, but not those deleted or in a text box."""
    for child in paragraph:
        if child.tag == _RUN:
            yield child
        elif child.tag not in _GONE and child.tag != qn("w:pPr"):
            yield from runs_of(child)


def text_of(paragraph: Element) -> str:
    """As typed: without its automatic number."""
    return "".join(_text(child) for run in runs_of(paragraph) for child in run)


def _text(child: Element) -> str:
    return (child.text or "") if child.tag == _TEXT else _CHARACTER_OF.get(child.tag, "")


def cut(paragraph: Element, lengths: Sequence[int]) -> list[list[Element]]:
    """Part its runs into stretches of these lengths. A picture between two stretches is in neither."""
    waiting = [piece for run in list(runs_of(paragraph)) for piece in _apart(run)][::-1]
    stretches = []
    for length in lengths:
        own: list[Element] = []
        while length > 0:
            run = waiting.pop()
            text = "".join(map(_text, run))
            if len(text) > length:
                rest = deepcopy(run)
                _set_text(run, text[:length])
                _set_text(rest, text[length:])
                run.addnext(rest)
                waiting.append(rest)
            if text or own:
                own.append(run)
            length -= len(text)
        stretches.append(own)
    return stretches


def _apart(run: Element) -> list[Element]:
    """One run for each thing in it."""
    pieces = [run]
    for child in [child for child in run if child.tag != _RUN_LOOK][1:]:
        piece = _run_like(run)
        piece.append(child)
        pieces[-1].addnext(piece)
        pieces.append(piece)
    return pieces


def _run_like(model: Element | None) -> Element:
    run = OxmlElement("w:r")
    if model is not None and (look := model.find(_RUN_LOOK)) is not None:
        run.append(deepcopy(look))
    return run


def _set_text(run: Element, text: str) -> None:
    element = run.find(_TEXT)
    element.text = text
    element.set(qn("xml:space"), "preserve")


class Tracker:
    def __init__(self, document: Any) -> None:
        self._document = document
        used = (int(number) for number in document.element.xpath("//@w:id") if number.isdecimal())
        self._ids = count(max(used, default=0) + 1)
        self._now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")

    def rewrite(self, paragraph: Element, text: str) -> None:
        """Track only the words that differ."""
        changes = word_changes(text_of(paragraph), storable(text), exactly=True)
        stretches = cut(paragraph, [0 if how == "added" else len(words) for how, words in changes])
        last = None
        for (how, words), runs in zip(changes, stretches, strict=True):
            if how == "added":
                run = _run_like(next(runs_of(paragraph), None) if last is None else last)
                run.text = words
                runs = [run]
                self.place(runs, paragraph, last)
            if how != "same":
                self.track(runs, how)
            last = runs[-1]

    def insert_after(self, paragraph: Element, text: str) -> Element:
        """A new paragraph that looks like this one."""
        new = OxmlElement("w:p")
        if paragraph.pPr is not None:
            new.append(look := deepcopy(paragraph.pPr))
            for own in look.xpath("w:sectPr | w:pPrChange | w:rPr/w:ins | w:rPr/w:del"):
                own.getparent().remove(own)
        new.append(run := _run_like(max(runs_of(paragraph), key=lambda run: len(run.text), default=None)))
        run.text = storable(text)
        paragraph.addnext(new)
        self.track_whole(new, "added")
        self.keep_last_mark(new.getparent())
        return new

    def delete(self, paragraph: Element) -> None:
        self.track_whole(paragraph, "removed")
        self.keep_last_mark(paragraph.getparent())

    def comment(self, paragraph: Element, text: str) -> None:
        anchor = Run(paragraph.add_r(), self._document)
        comment = self._document.add_comment(anchor, storable(text), AUTHOR, AUTHOR[0])
        (start,) = paragraph.xpath(f"w:commentRangeStart[@w:id='{comment.comment_id}']")
        paragraph.insert(0 if paragraph.pPr is None else 1, start)

    def revision(self, tag: str) -> Element:
        return OxmlElement(tag, {qn("w:id"): str(next(self._ids)), qn("w:author"): AUTHOR, qn("w:date"): self._now})

    def place(self, runs: Sequence[Element], paragraph: Element, after: Element | None) -> None:
        """After a run, or else at the start of the paragraph."""
        if after is not None and after.getparent().tag in (qn("w:ins"), qn("w:del")):
            after = self._end_of_revision(after)
        for run in reversed(runs):
            if after is None:
                paragraph.insert(0 if paragraph.find(qn("w:pPr")) is None else 1, run)
            else:
                after.addnext(run)

    def _end_of_revision(self, run: Element) -> Element:
        """One revision cannot hold another of its kind, so it is parted after the run."""
        holder = run.getparent()
        if later := list(run.itersiblings()):
            rest = holder.makeelement(holder.tag, {**holder.attrib, qn("w:id"): str(next(self._ids))})
            rest.extend(later)
            holder.addnext(rest)
        return holder.getparent() if holder.getparent().tag == qn("w:ins") and holder.getnext() is None else holder

    def track(self, runs: Sequence[Element], how: str) -> None:
        revision = None
        for run in runs:
            if revision is None or run.getprevious() is not revision:
                run.addprevious(revision := self.revision("w:ins" if how == "added" else "w:del"))
            revision.append(run)
            for child in run if how == "removed" else ():
                child.tag = _DELETED_TAGS.get(child.tag, child.tag)

    def track_whole(self, element: Element, how: str) -> None:
        """A paragraph, a row or a table. With the marks tracked too, accepting or rejecting leaves no empty line."""
        tag = "w:ins" if how == "added" else "w:del"
        for row in list(element.iter(qn("w:tr"))):
            row.get_or_add_trPr().append(self.revision(tag))
        for paragraph in [
            p for p in element.iter(_PARAGRAPH) if p is element or not p.xpath("ancestor::w:txbxContent")
        ]:
            self.track(list(runs_of(paragraph)), how)
            _mark_of(paragraph).insert(0, self.revision(tag))

    def track_look(self, paragraph: Element, former: Element | None) -> None:
        """`former` are the paragraph properties that rejecting brings back."""
        change, kept = self.revision("w:pPrChange"), OxmlElement("w:pPr")
        kept.extend(deepcopy(child) for child in look_of(former))
        change.append(kept)
        properties = paragraph.get_or_add_pPr()
        for earlier in properties.findall(qn("w:pPrChange")):
            properties.remove(earlier)
        properties.append(change)

    def keep_last_mark(self, container: Element) -> None:
        """Word cannot remove the last paragraph mark of a cell or of the body, so the one before goes in its stead."""
        blocks = [child for child in container if child.tag in (_PARAGRAPH, qn("w:tbl"), qn("w:sdt"))]
        trailing: list[Element] = []
        while blocks and blocks[-1].tag == _PARAGRAPH and blocks[-1].xpath("w:pPr/w:rPr/w:ins | w:pPr/w:rPr/w:del"):
            trailing.append(blocks.pop())
        if not trailing or not blocks or blocks[-1].tag != _PARAGRAPH:
            return
        last, kept = trailing[0], blocks[-1]
        (revision, *_) = last.xpath("w:pPr/w:rPr/w:ins | w:pPr/w:rPr/w:del")
        _mark_of(kept).insert(0, revision)
        earlier = kept.xpath("w:pPr/w:pPrChange/w:pPr")
        if revision.tag == qn("w:ins"):
            self.track_look(last, earlier[0] if earlier else kept.pPr)
            return
        own = deepcopy(last.pPr)
        for child in look_of(last.pPr):
            last.pPr.remove(child)
        last.pPr[:0] = [deepcopy(child) for child in look_of(kept.pPr)]
        self.track_look(last, own)


def look_of(properties: Element | None) -> list[Element]:
    """A paragraph's style, numbering and layout."""
    apart = (_RUN_LOOK, qn("w:sectPr"), qn("w:pPrChange"))
    return [] if properties is None else [child for child in properties if child.tag not in apart]


def _mark_of(paragraph: Element) -> Element:
    properties = paragraph.get_or_add_pPr()
    if (mark := properties.find(_RUN_LOOK)) is None:
        properties.insert(len(look_of(properties)), mark := OxmlElement("w:rPr"))
    return mark
