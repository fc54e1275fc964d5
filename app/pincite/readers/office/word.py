"""Read a Word document as it looks with every tracked change accepted."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from pincite.domain.documents import Block, Content, OutlineEntry, Page
from pincite.domain.errors import UnreadableFileError
from pincite.domain.text import scrub, shorten, squeeze
from pincite.readers.equations import linear
from pincite.readers.footnotes import joined_runs
from pincite.readers.layout.paragraphs import text_block
from pincite.readers.notices import HIDDEN_TEXT, STRUCK_TEXT, TRACKED_CHANGES
from pincite.readers.office.packages import Element, open_package, parse_part, related_parts
from pincite.readers.office.word_numbering import Numbering, Styles, attribute, formatted, is_on, setting
from pincite.readers.symbols import TICKED, UNTICKED, in_font
from pincite.readers.tables.cells import cell_blocks, spanned, typed

_SKIPPED = frozenset("del moveFrom pPr rPr sdtPr sdtEndPr Fallback instrText delText rt".split())
_CHARACTERS = {"tab": " ", "ptab": " ", "br": " ", "cr": " ", "noBreakHyphen": "-"}
_NOTES = {"footnoteReference": "footnotes", "endnoteReference": "endnotes", "commentReference": "comments"}
_WIDEST_SPAN = 64
_MOST_LAYOUT_CELLS = 6
_LEAST_LIFT = 6
"""Half-points. Text converted from PDF is raised by its position, not as superscript."""


def read_word(path: Path, read_merged: Callable[[str, bytes], Content]) -> Content:
    """`read_merged` reads a part that is in another format, given its name and bytes."""
    with open_package(path) as package:
        main = next(iter(related_parts(package, "").get("officeDocument", {}).values()), "word/document.xml")
        if (body := parse_part(package, main).find("{*}body")) is None:
            raise UnreadableFileError("it is not a Word document, whatever its name says")
        related = related_parts(package, main)
        wanted = ("styles", "numbering", "settings", *_NOTES.values())
        parts = {kind: [parse_part(package, name) for name in related.get(kind, {}).values()] for kind in wanted}
        has_even_pages = any(is_on(settings, "evenAndOddHeaders") for settings in parts["settings"])
        for kind in ("header", "footer"):
            shown = _margins_shown(body, kind, has_even_pages=has_even_pages)
            parts[kind] = [parse_part(package, name) for link, name in related.get(kind, {}).items() if link in shown]

        def merged(link: str | None) -> Content:
            if (name := related.get("aFChunk", {}).get(link or "")) is None:
                raise UnreadableFileError("it is missing")
            return read_merged(name, package.read(name))

        return _Reader(parts, merged).content(body)


def _margins_shown(body: Element, kind: str, *, has_even_pages: bool) -> set[str | None]:
    """A file keeps the first-page and even-page headers of the one it was copied from, after they are switched off."""
    links: dict[str, str | None] = {}
    shown = set()
    for section in body.iter("{*}sectPr"):
        links |= {
            attribute(r, "type") or "default": attribute(r, "id") for r in section.iterfind(f"{{*}}{kind}Reference")
        }
        in_use = {"default": True, "first": is_on(section, "titlePg"), "even": has_even_pages}
        shown |= {link for pages, link in links.items() if in_use.get(pages)}
    return shown


def _name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def _children(parent: Element, *names: str) -> Iterator[Element]:
    """Looking through content controls and insertions, which only wrap them."""
    for child in parent:
        if _name(child) in names:
            yield child
        elif _name(child) not in _SKIPPED:
            yield from _children(child, *names)


def _is_a_grid(table: Element) -> bool:
    """It has rows and columns, or holds a table that has."""
    rows = [list(_children(row, "tc")) for row in _children(table, "tr")]
    inner = (own for row in rows for cell in row for own in _children(cell, "tbl"))
    return sum(len(row) > 1 for row in rows) > 1 or any(map(_is_a_grid, inner))


def _is_set(looks: list[Element], name: str) -> bool:
    """The nearest of a run's own properties and its styles' decides."""
    return next((switch for look in looks if (switch := is_on(look, name)) is not None), False)


class _Reader:
    def __init__(self, parts: dict[str, list[Element]], merged: Callable[[str | None], Content]) -> None:
        self._parts, self._read_merged = parts, merged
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
        self._nested: list[Block] | None = None
        """The tables inside the one being read. They follow it."""

    def content(self, body: Element) -> Content:
        if next(body.iter("{*}ins", "{*}del", "{*}moveFrom", "{*}moveTo"), None) is not None:
            self._notices[TRACKED_CHANGES] = None
        if next(body.iter("{*}blip", "{*}chart"), None) is not None:
            self._notices["It has pictures or charts, whose text is not read."] = None
        for element, text in self._flow(body):
            if _name(element) == "tbl":
                self._pages[-1] += self._table(element)
            elif _name(element) == "altChunk":
                self._pages[-1] += self._merged_blocks(element)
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

    def _merged_blocks(self, chunk: Element) -> list[Block]:
        try:
            content = self._read_merged(attribute(chunk, "id"))
        except UnreadableFileError as error:
            self._notices[f"Some text that was merged into it is not read: {error}."] = None
            return []
        self._notices |= dict.fromkeys(content.notices)
        return [block for page in content.pages for block in page.blocks]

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
        for element in _children(parent, "p", "tbl", "altChunk"):
            if _name(element) != "p":
                yield element, ""
                continue
            text, mark = carried + joined_runs(self._inline(element, element)), element.find("{*}pPr/{*}rPr")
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
        texts = []
        for element, text in self._flow(parent):
            if _name(element) == "tbl" and self._nested is not None and _is_a_grid(element):
                inner = self._table(element)
                self._nested += inner
            elif _name(element) == "tbl":
                texts.append("; ".join(" ".join(filter(None, row)) for row in self._grid(element)))
            elif _name(element) == "altChunk":
                texts += [squeeze(block.text) for block in self._merged_blocks(element)]
            else:
                texts.append(text)
        return " ".join(filter(None, texts))

    def _inline(self, element: Element, paragraph: Element) -> Iterator[tuple[str, bool]]:
        """The pieces of text under an element, each with whether it is raised. A form feed is where a page ends."""
        for child in element:
            name = _name(child)
            if name == "r":
                yield from self._run(child, paragraph)
            elif name == "txbxContent":
                boxed = self._plain(child)
                self._asides += [Block(boxed)] if boxed else []
            elif (text := self._text_of(child, name)) is not None:
                yield text, False
            elif name not in _SKIPPED:
                yield from self._inline(child, paragraph)

    def _text_of(self, element: Element, name: str) -> str | None:
        """None for an element that only holds others."""
        match name:
            case "t":
                return element.text or ""
            case "lastRenderedPageBreak":
                return "\f"
            case "br" if attribute(element, "type") == "page":
                return " \f"
            case "sym":
                return in_font(chr(int(attribute(element, "char") or "20", 16)), attribute(element, "font") or "")
            case "oMath":
                return linear(element)
            case "checkBox":
                is_ticked = is_on(element, "checked")
                return f"{TICKED if is_ticked or (is_ticked is None and is_on(element, 'default')) else UNTICKED} "
            case "ddList":
                entries = dict(enumerate(map(attribute, element.iterfind("{*}listEntry"))))
                return entries.get(int(setting(element, "result") or setting(element, "default") or 0)) or ""
            case _ if name in _NOTES:
                return self._note(_NOTES[name], attribute(element, "id"))
        return _CHARACTERS.get(name)

    def _run(self, run: Element, paragraph: Element) -> Iterator[tuple[str, bool]]:
        styles = [
            *self._styles.chain(setting(run, "rPr/rStyle")),
            *self._styles.chain(setting(paragraph, "pPr/pStyle")),
        ]
        looks = [look for holder in (run, *styles) if (look := holder.find("{*}rPr")) is not None]
        is_hidden = _is_set(looks, "vanish") or self._is_invisible(run, paragraph, styles)
        if is_hidden or _is_set(looks, "strike") or _is_set(looks, "dstrike"):
            if any((text.text or "").strip() for text in run.iter("{*}t")):
                self._notices[HIDDEN_TEXT if is_hidden else STRUCK_TEXT] = None
            return
        alignment = next(filter(None, (setting(look, "vertAlign") for look in looks)), "")
        lift = next(filter(None, (setting(look, "position") for look in looks)), "")
        is_raised = alignment == "superscript" or (lift.isdecimal() and int(lift) >= _LEAST_LIFT)
        font = next(filter(None, (attribute(look.find("{*}rFonts"), "ascii") for look in looks)), "")
        is_typed = run.find("{*}t") is not None
        for text, _ in self._inline(run, paragraph):
            yield in_font(text, font) if is_typed else text, is_raised and is_typed

    def _is_invisible(self, run: Element, paragraph: Element, styles: list[Element]) -> bool:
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
        """A table that only lays out the page is read cell by cell, so that the tables inside it keep their columns."""
        cells = [
            cell
            for row in _children(table, "tr")
            if not is_on(row.find("{*}trPr"), "del")
            for cell in _children(row, "tc")
        ]
        holders = [cell for cell in cells if any(map(_is_a_grid, _children(cell, "tbl")))]
        if holders and len(cells) <= _MOST_LAYOUT_CELLS:
            return [block for cell in cells for block in self._cell_blocks(cell)]
        header_rows = sum(bool(is_on(row.find("{*}trPr"), "tblHeader")) for row in _children(table, "tr"))
        outer, self._nested = self._nested, []
        blocks = cell_blocks(self._grid(table), header_rows) + self._nested
        self._nested = outer
        return blocks

    def _cell_blocks(self, cell: Element) -> Iterator[Block]:
        for element, text in self._flow(cell):
            if _name(element) == "tbl":
                yield from self._table(element)
            elif _name(element) == "altChunk":
                yield from self._merged_blocks(element)
            elif text:
                yield text_block(text)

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
