"""Read a Word document as it looks with every tracked change accepted."""

import posixpath
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

from pincite.domain.documents import Block, Content, OutlineEntry, Page
from pincite.domain.errors import UnreadableFileError
from pincite.domain.text import scrub, shorten, squeeze
from pincite.readers.layout.paragraphs import text_block
from pincite.readers.notices import HIDDEN_TEXT, TRACKED_CHANGES
from pincite.readers.office.packages import Element, open_package, parse_part
from pincite.readers.office.word_numbering import Numbering, Styles, attribute, formatted, is_on, setting
from pincite.readers.tables.cells import cell_blocks, spanned, typed

_SKIPPED = frozenset("del moveFrom pPr rPr sdtPr sdtEndPr Fallback instrText delText rt".split())
_CHARACTERS = {"tab": " ", "ptab": " ", "br": " ", "cr": " ", "noBreakHyphen": "-"}
_NOTES = {"footnoteReference": "footnotes", "endnoteReference": "endnotes", "commentReference": "comments"}
_TICK_BOXES = {"F0FE": "☒", "F0FD": "☒", "F078": "☒", "F0A8": "☐", "F06F": "☐", "F0FC": "✓"}
_WIDEST_SPAN = 64


def read_word(path: Path) -> Content:
    with open_package(path) as package:
        main = next(iter(_related(package, "").get("officeDocument", [])), "word/document.xml")
        root = parse_part(package, main)
        wanted = ("styles", "numbering", "header", "footer", *_NOTES.values())
        related = _related(package, main)
        parts = {kind: [parse_part(package, name) for name in related.get(kind, [])] for kind in wanted}
    if (body := root.find("{*}body")) is None:
        raise UnreadableFileError("it is not a Word document, whatever its name says")
    return _Reader(parts).content(body)


def _related(package: zipfile.ZipFile, part: str) -> dict[str, list[str]]:
    folder, name = posixpath.split(part)
    listing, names = posixpath.join(folder, "_rels", f"{name}.rels"), set(package.namelist())
    related: dict[str, list[str]] = {}
    for link in parse_part(package, listing) if listing in names else ():
        target = posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/")
        if target in names:
            related.setdefault(link.get("Type", "").rpartition("/")[2], []).append(target)
    return related


def _name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def _children(parent: Element, *names: str) -> Iterator[Element]:
    """Looking through content controls and insertions, which only wrap them."""
    for child in parent:
        if _name(child) in names:
            yield child
        elif _name(child) not in _SKIPPED:
            yield from _children(child, *names)


class _Reader:
    def __init__(self, parts: dict[str, list[Element]]) -> None:
        self._parts = parts
        self._styles = Styles(next(iter(parts["styles"]), None))
        self._numbering = Numbering(next(iter(parts["numbering"]), None), self._styles)
        self._notes = {
            (kind, attribute(note, "id")): note for kind in _NOTES.values() for part in parts[kind] for note in part
        }
        self._note_counts = dict.fromkeys(_NOTES.values(), 0)
        self._asides: list[Block] = []
        self._pages: list[list[Block]] = [[]]
        self._outline: list[OutlineEntry] = []
        self._notices: dict[str, None] = {}
        self._page_ends = False

    def content(self, body: Element) -> Content:
        if next(body.iter("{*}ins", "{*}del", "{*}moveFrom", "{*}moveTo"), None) is not None:
            self._notices[TRACKED_CHANGES] = None
        if next(body.iter("{*}altChunk", "{*}object"), None) is not None:
            self._notices["It has embedded files, which are not read."] = None
        if next(body.iter("{*}blip", "{*}chart"), None) is not None:
            self._notices["It has pictures or charts, whose text is not read."] = None
        for element, text in self._flow(body):
            if _name(element) == "tbl":
                self._pages[-1] += self._table(element)
            elif text:
                self._add_paragraph(element, text)
            self._pages[-1] += self._asides
            self._asides = []
            if self._page_ends or setting(element, "pPr/sectPr/type") == "nextPage":
                self._end_page()
        # Once each, and as text: a header may hold the only mention of a party or of "Draft".
        self._pages[0][:0] = self._margins("header")
        pages = [blocks for blocks in self._pages if blocks] or [[]]
        pages[-1] += self._margins("footer")
        numbered = tuple(Page(number, tuple(blocks)) for number, blocks in enumerate(pages, 1))
        return Content(numbered, tuple(self._outline), notices=tuple(self._notices))

    def _end_page(self) -> None:
        self._page_ends = False
        if self._pages[-1]:
            self._pages.append([])

    def _margins(self, kind: str) -> list[Block]:
        texts = dict.fromkeys(self._plain(part) for part in self._parts[kind])
        boxed, self._asides = self._asides, []
        return [*(Block(text) for text in texts if text), *dict.fromkeys(boxed)]

    def _flow(self, parent: Element) -> Iterator[tuple[Element, str]]:
        """Paragraphs with their numbered text, and tables."""
        carried = ""
        for element in _children(parent, "p", "tbl"):
            if _name(element) == "tbl":
                yield element, ""
                continue
            text, mark = carried + self._inline(element, element), element.find("{*}pPr/{*}rPr")
            # Deleting a paragraph's end joins it to the next, and takes its number away.
            is_joined = (is_on(mark, "del") or is_on(mark, "moveFrom")) and element.getnext() is not None
            if is_joined and _name(next(element.itersiblings())) == "p":
                carried = text
                continue
            carried = ""
            label = "" if is_joined and not text else self._numbering.label(element)
            if _name(parent) == "body" and (
                text.lstrip(" ").startswith("\f") or is_on(element.find("{*}pPr"), "pageBreakBefore")
            ):
                self._end_page()
            self._page_ends |= "\f" in text.lstrip(" \f")
            text = squeeze(scrub(text.replace("\f", "")))
            yield element, squeeze(scrub(f"{label} {text}")) if text else ""

    def _add_paragraph(self, paragraph: Element, text: str) -> None:
        names = (setting(style, "name") or "" for style in self._styles.chain(setting(paragraph, "pPr/pStyle")))
        named = next((found for name in names if (found := re.fullmatch(r"heading (\d)|title", name, re.I))), None)
        level = int(self._styles.inherited(paragraph, "pPr/outlineLvl") or (int(named[1] or 1) - 1 if named else 9)) + 1
        # Contracts use heading styles for whole clauses.
        is_title = level < 10 and len(text) < 120 and not (text.endswith((".", ";")) and len(text.split()) > 8)
        block = Block(text, "heading") if is_title else text_block(text)
        self._pages[-1].append(block)
        clause = re.match(r"(?i:section |article |§ ?)?\d+((?:\.\d+)*)\.? ", text)
        if level < 10 or clause or block.kind == "heading":
            depth = level if level < 10 else clause[1].count(".") + 1 if clause else 3
            self._outline.append(OutlineEntry(shorten(text, 120), len(self._pages), depth))

    def _plain(self, parent: Element) -> str:
        texts = (
            text if _name(element) == "p" else "; ".join(" ".join(filter(None, row)) for row in self._grid(element))
            for element, text in self._flow(parent)
        )
        return " ".join(filter(None, texts))

    def _inline(self, element: Element, paragraph: Element) -> str:
        """The text under an element, with a form feed where a page ends."""
        pieces = []
        for child in element:
            name = _name(child)
            if name == "t":
                pieces.append(child.text or "")
            elif name == "lastRenderedPageBreak" or (name == "br" and attribute(child, "type") == "page"):
                pieces.append(" \f" if name == "br" else "\f")
            elif name in _CHARACTERS:
                pieces.append(_CHARACTERS[name])
            elif name == "sym":
                pieces.append(_TICK_BOXES.get((attribute(child, "char") or "").upper(), " "))
            elif name == "checkBox":
                is_ticked = is_on(child, "checked")
                pieces.append("☒ " if is_ticked or (is_ticked is None and is_on(child, "default")) else "☐ ")
            elif name in _NOTES:
                pieces.append(self._note(_NOTES[name], attribute(child, "id")))
            elif name == "txbxContent":
                boxed = self._plain(child)
                self._asides += [Block(boxed)] if boxed else []
            elif name == "r" and self._is_hidden(child, paragraph):
                if child.findtext("{*}t", "").strip():
                    self._notices[HIDDEN_TEXT] = None
            elif name not in _SKIPPED:
                text = self._inline(child, paragraph)
                # A raised note number must not become a digit of the figure before it.
                is_mark = name == "r" and text.isdecimal() and setting(child, "rPr/vertAlign") == "superscript"
                pieces.append(f"({text})" if is_mark else text)
        return "".join(pieces)

    def _is_hidden(self, run: Element, paragraph: Element) -> bool:
        styles = [
            *self._styles.chain(setting(run, "rPr/rStyle")),
            *self._styles.chain(setting(paragraph, "pPr/pStyle")),
        ]
        switches = (is_on(holder.find("{*}rPr"), "vanish") for holder in (run, *styles))
        if next((switch for switch in switches if switch is not None), False):
            return True
        colour = (setting(run, "rPr/color") or "auto").upper()
        if setting(run, "rPr/highlight") == "black":
            return colour in ("AUTO", "000000")
        # White is ordinary in a table, a shape or a shaded style, so only bare white counts.
        is_shaded = any(holder.find(".//{*}shd") is not None for holder in (paragraph, *styles))
        is_framed = next(paragraph.iterancestors("{*}tc", "{*}txbxContent", "{*}hdr", "{*}ftr"), None) is not None
        return colour == "FFFFFF" and not (is_shaded or is_framed or setting(run, "rPr/highlight"))

    def _note(self, kind: str, identifier: str | None) -> str:
        """Queue a note to follow its paragraph, and return its mark."""
        if (note := self._notes.pop((kind, identifier), None)) is None:
            return ""
        text = self._plain(note)
        if kind == "comments":
            author = squeeze(scrub(attribute(note, "author") or "an unnamed author"))
            self._asides.append(Block(f"Comment by {author}: {text}"))
            return ""
        self._note_counts[kind] += 1
        mark = formatted(self._note_counts[kind], "decimal" if kind == "footnotes" else "lowerRoman")
        self._asides.append(Block(f"{kind[:-1].capitalize()} {mark}: {text}"))
        return f"({mark})"

    def _table(self, table: Element) -> list[Block]:
        header_rows = sum(bool(is_on(row.find("{*}trPr"), "tblHeader")) for row in _children(table, "tr"))
        return cell_blocks(self._grid(table), header_rows)

    def _grid(self, table: Element) -> list[list[str]]:
        grid: list[list[str]] = []
        for row in _children(table, "tr"):
            if is_on(row.find("{*}trPr"), "del"):
                continue
            texts = [""] * min(int(setting(row, "trPr/gridBefore") or 0), _WIDEST_SPAN)
            for cell in _children(row, "tc"):
                width = min(int(setting(cell, "tcPr/gridSpan") or 1), _WIDEST_SPAN)
                merge, text = cell.find("{*}tcPr/{*}vMerge"), self._plain(cell)
                if merge is not None and attribute(merge) != "restart" and grid and len(texts) < len(grid[-1]):
                    above = grid[-1][len(texts)]
                    text = above if not texts or typed(above).number is None else ""
                texts += spanned(text, len(texts), width)
            grid.append(texts)
        return grid
