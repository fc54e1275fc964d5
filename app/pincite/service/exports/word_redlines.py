"""The newer of two Word files, with tracked changes that lead back to the older."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from typing import Any

from docx.opc.oxml import serialize_part_xml
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import nsmap, qn
from lxml import etree

from pincite.matter.alignment import paired, word_changes
from pincite.service.exports.tracking import Element, Tracker, cut, look_of, runs_of, saved, text_of

_PARAGRAPH, _TABLE, _ROW, _CELL, _ID, _VALUE = map(qn, ("w:p", "w:tbl", "w:tr", "w:tc", "w:id", "w:val"))
_MARGINS = [f"{pages}{edge}" for pages in ("", "first_page_", "even_page_") for edge in ("header", "footer")]
_NOTE_MARKS = {qn("w:footnoteReference"): "footnotes", qn("w:endnoteReference"): "endnotes"}
_TEXT_BOXES = ".//w:txbxContent"
# These lean on other parts of the old file, or are not for the other side to see.
_LEFT_BEHIND = (
    ".//w:r[w:drawing or w:pict or w:object or w:commentReference or w:rPr/w:vanish or "
    "*[local-name()='AlternateContent']]"
    " | .//w:bookmarkStart | .//w:bookmarkEnd | .//w:commentRangeStart | .//w:commentRangeEnd | .//w:pPr/w:sectPr"
    " | .//w:altChunk"
)


def redlined(old: Any, new: Any) -> bytes:
    """Both documents are changed in the making."""
    _Redline(old, new).mark()
    return saved(new)


def has_other_text_boxes(old: Any, new: Any) -> bool:
    """Text boxes are paired in their order, so none is tracked once one has come or gone."""
    return len(_found(old.element, _TEXT_BOXES)) != len(_found(new.element, _TEXT_BOXES))


def _found(element: Element, path: str) -> list[Element]:
    return list(etree.XPath(path, namespaces=nsmap)(element))


def accept_all(root: Element) -> None:
    """The versions are compared as they read, with their own tracked changes accepted."""
    changes = (
        ".//w:pPrChange | .//w:rPrChange | .//w:tblPrChange | .//w:trPrChange | .//w:tcPrChange | .//w:sectPrChange"
    )
    ranges = ".//*[starts-with(local-name(), 'moveFromRange') or starts-with(local-name(), 'moveToRange')]"
    for gone in _found(root, f".//w:tr[w:trPr/w:del] | .//w:del[*] | .//w:moveFrom[*] | {changes} | {ranges}"):
        gone.getparent().remove(gone)
    for paragraph in _found(root, ".//w:p[w:pPr/w:rPr/w:del or w:pPr/w:rPr/w:moveFrom]"):
        following = paragraph.getnext()
        if following is not None and following.tag == _PARAGRAPH:
            at = 0 if following.pPr is None else 1
            following[at:at] = paragraph[1:]
            paragraph.getparent().remove(paragraph)
    for gone in _found(root, ".//w:tbl[not(.//w:tr)]"):
        gone.getparent().remove(gone)
    etree.strip_tags(root, *map(qn, ("w:ins", "w:moveTo", "w:del", "w:moveFrom")))


def _children(container: Element, *tags: str) -> Iterator[Element]:
    """Looking through content controls."""
    for child in container:
        if child.tag in tags:
            yield child
        elif child.tag in (qn("w:sdt"), qn("w:sdtContent"), qn("w:customXml")):
            yield from _children(child, *tags)


def _words(element: Element) -> str:
    return text_of(element) if element.tag == _PARAGRAPH else " ".join(map(text_of, element.iter(_PARAGRAPH)))


def _name(element: Element) -> str:
    """Two tables in one place are a pair, and so are two rows with one label."""
    return (
        "table"
        if element.tag == _TABLE
        else _words(next(_children(element, _CELL), element))
        if element.tag == _ROW
        else ""
    )


def _shape(elements: Sequence[Element]) -> list[tuple[str, list[tuple[str, str]]]]:
    return [(inner.tag, sorted(inner.attrib.items())) for element in elements for inner in element.iter()]


class _Redline:
    def __init__(self, old: Any, new: Any) -> None:
        self._old, self._new, self._tracker = old, new, Tracker(new)
        self._old_notes, self._new_notes = _notes(old), _notes(new)
        self._lists = _Lists(old, new)

    def mark(self) -> None:
        self._story(self._old.element.body, self._new.element.body)
        for was, now in zip(self._old.sections, self._new.sections, strict=False):
            for old, new in ((getattr(was, name), getattr(now, name)) for name in _MARGINS):
                # Asking for the element of one that is linked to the previous section's would make one.
                if not new.is_linked_to_previous or (not old.is_linked_to_previous and now == self._new.sections[0]):
                    self._story(old._element, new._element)
        for part, root in self._new_notes.values():
            part._blob = serialize_part_xml(root)
        styles = self._new.styles.element
        known = set(_found(styles, "w:style/@w:styleId"))
        used = set(_found(self._new.element, "//w:pStyle/@w:val | //w:rStyle/@w:val | //w:tblStyle/@w:val")) - known
        styles.extend(
            deepcopy(s) for s in _found(self._old.styles.element, "w:style") if s.get(qn("w:styleId")) in used
        )

    def _story(self, old: Element, new: Element) -> None:
        accept_all(old)
        accept_all(new)
        boxes = [_found(side, _TEXT_BOXES) for side in (old, new)]
        for was, now in zip(*boxes, strict=True) if len(boxes[0]) == len(boxes[1]) else ():
            if _words(was) != _words(now):
                self._story(was, now)
        for gone in _found(old, _LEFT_BEHIND):
            gone.getparent().remove(gone)
        etree.strip_tags(old, qn("w:hyperlink"))
        for number in _found(old, ".//w:numPr/w:numId"):
            number.set(_VALUE, self._lists.in_new(number.get(_VALUE)))
        self._container(old, new, _PARAGRAPH, _TABLE)

    def _container(self, old: Element, new: Element, *tags: str) -> None:
        before, after = list(_children(old, *tags)), list(_children(new, *tags))
        keys = ([f"{element.tag[-2:]} {_words(element)}" for element in side] for side in (before, after))
        partners, in_order = paired(next(keys), next(keys), (list(map(_name, before)), list(map(_name, after))))
        pairs = {j: partners[j] for j in in_order if _can_pair(before[partners[j]], after[j])}
        are_both_loose = before and after and len(after) - 1 not in pairs and len(before) - 1 not in pairs.values()
        if are_both_loose and before[-1].tag == after[-1].tag == _PARAGRAPH:
            pairs[len(after) - 1] = len(before) - 1
        done, loose = 0, list[Element]()
        for j, element in enumerate(after):
            if j not in pairs:
                loose.append(element)
                self._whole(element, "added")
                continue
            for removed in before[done : pairs[j]]:
                (loose[0] if loose else element).addprevious(removed)
                self._whole(removed, "removed")
            self._pair(before[pairs[j]], element)
            done, loose = pairs[j] + 1, []
        last = after[-1] if after else None
        for removed in before[done:]:
            if loose:
                loose[0].addprevious(removed)
            elif last is None:
                new.insert(0, removed)
                last = removed
            else:
                last.addnext(removed)
                last = removed
            self._whole(removed, "removed")
        self._tracker.keep_last_mark(new)

    def _whole(self, element: Element, how: str) -> None:
        self._notes_in([element], how)
        self._tracker.track_whole(element, how)

    def _pair(self, old: Element, new: Element) -> None:
        if new.tag == _TABLE:
            self._container(old, new, _ROW)
        elif new.tag == _ROW:
            for was, now in zip(_children(old, _CELL), _children(new, _CELL), strict=True):
                self._container(was, now, _PARAGRAPH, _TABLE)
        else:
            if _shape(look_of(old.pPr)) != _shape(look_of(new.pPr)):
                self._tracker.track_look(new, old.pPr)
            if text_of(old) == text_of(new):
                self._same_notes([old], [new])
            else:
                self._reworded(old, new)

    def _reworded(self, old: Element, new: Element) -> None:
        changes = word_changes(text_of(old), text_of(new), exactly=True)
        before = cut(old, [0 if how == "added" else len(words) for how, words in changes])
        after = cut(new, [0 if how == "removed" else len(words) for how, words in changes])
        last = None
        for (how, _), was, now in zip(changes, before, after, strict=True):
            if how == "same":
                self._same_notes(was, now)
            else:
                if how == "removed":
                    # Half of a field would spoil the file.
                    now = [run for run in was if not _found(run, "w:fldChar | w:instrText")]
                    self._tracker.place(now, new, last)
                self._notes_in(now, how)
                self._tracker.track([run for run in now if not _found(run, "w:fldChar | w:instrText")], how)
            last = now[-1]

    def _same_notes(self, old: Sequence[Element], new: Sequence[Element]) -> None:
        marks = ([mark for element in side for mark in element.iter(*_NOTE_MARKS)] for side in (old, new))
        for was, now in zip(*marks, strict=False):
            before, after = _note(self._old_notes, was), _note(self._new_notes, now)
            if before is not None and after is not None:
                self._story(before, after)

    def _notes_in(self, elements: Sequence[Element], how: str) -> None:
        for mark in [mark for element in elements for mark in element.iter(*_NOTE_MARKS)]:
            note = _note(self._new_notes if how == "added" else self._old_notes, mark)
            if how == "removed" and note is not None and _NOTE_MARKS[mark.tag] in self._new_notes:
                root = self._new_notes[_NOTE_MARKS[mark.tag]][1]
                mark.set(_ID, str(max(map(int, _found(root, "*/@w:id")), default=0) + 1))
                root.append(emptied := note.makeelement(note.tag, {_ID: mark.get(_ID)}))
                self._story(note, emptied)
            elif how == "removed":
                text = OxmlElement("w:t", {qn("xml:space"): "preserve"})
                text.text = "" if note is None else f" [{_words(note).strip()}]"
                mark.getparent().replace(mark, text)
            elif note is not None:
                self._tracker.track([run for p in note.iter(_PARAGRAPH) for run in runs_of(p)], how)


def _can_pair(old: Element, new: Element) -> bool:
    """A row that gains or loses a cell is replaced whole."""
    return bool(old.tag == new.tag) and len(list(_children(old, _CELL))) == len(list(_children(new, _CELL)))


def _related(document: Any, kind: str) -> Any:
    links = (link for link in document.part.rels.values() if link.reltype.endswith(f"/{kind}") and not link.is_external)
    return next((link.target_part for link in links), None)


def _notes(document: Any) -> dict[str, tuple[Any, Element]]:
    parts = {kind: _related(document, kind) for kind in _NOTE_MARKS.values()}
    return {kind: (part, parse_xml(part.blob)) for kind, part in parts.items() if part}


def _note(notes: dict[str, tuple[Any, Element]], mark: Element) -> Element | None:
    _, root = notes.get(_NOTE_MARKS[mark.tag], (None, ()))
    return next((note for note in root if note.get(_ID) == mark.get(_ID)), None)


class _Lists:
    """Word renames its lists as it saves, so the old file's are found in the new by what they are."""

    def __init__(self, old: Any, new: Any) -> None:
        self._old, self._new = (
            part and part.element for part in (_related(old, "numbering"), _related(new, "numbering"))
        )
        self._numbers: dict[str, str] = {}
        old_lists, new_lists = (
            {
                text_of(p): number
                for p in _found(d.element, "//w:p")
                for number in _found(p, "w:pPr/w:numPr/w:numId/@w:val")
            }
            for d in (old, new)
        )
        for text in (text for text in old_lists if text in new_lists and len(text) > 20):
            self._numbers.setdefault(old_lists[text], new_lists[text])

    def in_new(self, number: str) -> str:
        if number not in self._numbers:
            self._numbers[number] = self._copied(number)
        return self._numbers[number]

    def _copied(self, number: str) -> str:
        own = _list(self._old, number)
        if not own or self._new is None or _shape(own) == _shape(_list(self._new, number)):
            return number
        definition, instance = map(deepcopy, own)
        fresh = str(max(map(int, _found(self._new, "*/@w:abstractNumId | */@w:numId")), default=0) + 1)
        definition.set(qn("w:abstractNumId"), fresh)
        instance.set(qn("w:numId"), fresh)
        instance.find(qn("w:abstractNumId")).set(_VALUE, fresh)
        instances = _found(self._new, "w:num")
        at = self._new.index(instances[0]) if instances else len(self._new)
        self._new[at:at] = [definition, instance]
        return fresh


def _list(numbering: Element | None, number: str) -> list[Element]:
    """Its definition and its instance."""
    if numbering is None or not number.isdecimal():
        return []
    instance = f"w:num[@w:numId='{number}']"
    found = _found(numbering, f"w:abstractNum[@w:abstractNumId=../{instance}/w:abstractNumId/@w:val] | {instance}")
    return found if len(found) == 2 else []
