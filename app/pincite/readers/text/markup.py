"""Read HTML and Markdown. Neither has pages, so a page ends only at an explicit page break."""

import email
import email.policy
import re

import lxml.etree
import lxml.html
from markdown_it import MarkdownIt
from msgspec.structs import replace

from pincite.domain.documents import Block, Content, OutlineEntry, Page
from pincite.domain.errors import UnreadableFileError
from pincite.domain.numbers import parse_cell
from pincite.domain.text import scrub, squeeze
from pincite.readers.layout.paragraphs import text_block
from pincite.readers.notices import HIDDEN_TEXT
from pincite.readers.tables.grids import grid_blocks
from pincite.readers.tables.rows import is_figure
from pincite.readers.text.decoding import decode
from pincite.readers.text.displayed import HIDING, apply_style_sheets, spell_out

_UNSEEN = frozenset(["script", "style", "head", "title", "template", "noscript", "noframes", "ix:header"])
_BLOCKS = frozenset(
    """p div li ul ol dl dt dd blockquote pre section article header footer hr tr td th
    caption center address""".split()
)
_HEADINGS = {f"h{level}": level for level in range(1, 7)}

_NO_SIZE = re.compile(r"font-size\s*:\s*0(?![.\d])", re.I)
_WHITE = re.compile(r"(?<![\w-])color\s*:\s*(?:white|#fff(?:fff)?|transparent)\b", re.I)
_PAGE_BREAK = re.compile(r"break-(before|after)\s*:\s*(?:always|page)", re.I)
# A label that can be read byte by byte is not in UTF-16, whatever it says.
_CHARSET = re.compile(r"charset=(?!utf-?16|unicode)([\w-]+)", re.I)
_CITES = re.compile(r"(?i)cite|quote|border-left\s*:(?!\s*(?:none|0))")
_WIDEST_SPAN = 200


def read_markdown(text: str) -> Content:
    return read_html(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(text))


def read_web_archive(data: bytes) -> Content:
    """MHTML, which is how Word, Excel and many accounting programs save "a single web page"."""
    parts = email.message_from_bytes(data, policy=email.policy.default).walk()
    texts: dict[str, list[str]] = {"text/html": [], "text/css": []}
    for part in parts:
        if part.get_content_type() in texts and isinstance(payload := part.get_payload(decode=True), bytes):
            texts[part.get_content_type()].append(decode_html(payload, part.get_content_charset("")))
    sheets = "".join(f"<style>{sheet}</style>" for sheet in texts["text/css"])
    contents = [read_html(sheets + text) for text in texts["text/html"] if text.strip()]
    pages: list[Page] = []
    outline: list[OutlineEntry] = []
    for content in contents:
        outline += [OutlineEntry(entry.title, entry.page + len(pages), entry.level) for entry in content.outline]
        pages += [Page(page.number + len(pages), page.blocks) for page in content.pages]
    notices = dict.fromkeys(notice for content in contents for notice in content.notices)
    return Content(tuple(pages), tuple(outline), notices=tuple(notices))


def decode_html(data: bytes, declared: str = "") -> str:
    """`declared` is what the message around the page says, which outranks the page's own label."""
    head = lxml.etree.fromstring(data[:4096] + b"<p>", lxml.html.HTMLParser(encoding="iso-8859-1"))
    metas = () if head is None else head.iter("meta")
    labels = (f"{meta.get('content', '')};charset={meta.get('charset', '')}" for meta in metas)
    own = next((found[1] for label in labels if (found := _CHARSET.search(label))), "")
    return decode(data, declared or own)


def read_html(text: str, *, is_mail: bool = False) -> Content:
    """In mail, each paragraph of a quoted message starts with ">", as it does in plain text."""
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    try:
        root = lxml.html.document_fromstring(scrub(text).encode(), parser=parser)
    except lxml.etree.ParserError as error:
        raise UnreadableFileError("it holds no text") from error
    if any("depth" in error.message.lower() for error in parser.error_log):
        raise UnreadableFileError("its contents are nested too deeply")
    # White is ordinary on a coloured ground, which a style sheet or any enclosing element may give.
    has_sheet = next(root.iter("style", "link"), None) is not None
    apply_style_sheets(root)
    notices: set[str] = set()
    for element in list(root.iterdescendants()):
        if element.tag in _UNSEEN:
            element.drop_tree()
        elif _is_hidden(element) or (not has_sheet and _is_white_on_white(element)):
            is_metadata = any(inner.tag in _UNSEEN for inner in element.iter())
            notices |= {HIDDEN_TEXT} if element.text_content().strip() and not is_metadata else set()
            element.drop_tree()
    notices |= spell_out(root)
    flow = _Flow(is_mail)
    flow.visit(root)
    flow.end_paragraph()
    pages = tuple(Page(number, tuple(blocks)) for number, blocks in enumerate(flow.pages, 1) if blocks)
    return Content(pages, tuple(flow.outline), notices=tuple(sorted(notices)))


def _is_hidden(element: lxml.html.HtmlElement) -> bool:
    style = element.get("style", "")
    return "hidden" in element.attrib or bool(HIDING.search(style) or (not len(element) and _NO_SIZE.search(style)))


def _is_white_on_white(element: lxml.html.HtmlElement) -> bool:
    if len(element) or not _WHITE.search(f"{element.get('style', '')};color:{element.get('color', '')}"):
        return False
    holders = [element, *element.iterancestors()]
    return not any(
        "background" in h.get("style", "").lower() or {"bgcolor", "background"} & set(h.keys()) for h in holders
    )


class _Flow:
    def __init__(self, is_mail: bool) -> None:
        self._is_mail = is_mail
        self._depth = 0
        self.pages: list[list[Block]] = [[]]
        self.outline: list[OutlineEntry] = []
        self._pending: list[str] = []

    def visit(self, element: lxml.html.HtmlElement) -> None:
        page_break = _PAGE_BREAK.search(element.get("style", ""))
        if page_break and page_break[1].lower() == "before":
            self._end_page()
        if element.tag in _HEADINGS:
            self.end_paragraph()
            if title := _text(element):
                self._add(Block(title, "heading"))
                self.outline.append(OutlineEntry(title, len(self.pages), _HEADINGS[str(element.tag)]))
        elif element.tag == "table" and element.find(".//table") is None:
            self.end_paragraph()
            for block in _table_blocks(element):
                self._add(block)
        elif self._is_mail and self._is_quotation(element):
            self.end_paragraph()
            self._depth += 1
            self._visit_children(element)
            self._depth -= 1
        else:
            self._visit_children(element)
        if page_break and page_break[1].lower() == "after":
            self._end_page()

    def _visit_children(self, element: lxml.html.HtmlElement) -> None:
        if element.tag in _BLOCKS or (self._is_mail and element.tag == "br" and self._ends_a_line(element)):
            self.end_paragraph()
        self._pending.append(" " if element.tag == "br" else element.text or "")
        for child in element:
            self.visit(child)
            self._pending.append(child.tail or "")
        if element.tag in _BLOCKS:
            self.end_paragraph()

    def end_paragraph(self) -> None:
        if text := squeeze(scrub("".join(self._pending))):
            self._add(text_block(text))
        self._pending = []

    def _add(self, block: Block) -> None:
        self.pages[-1].append(replace(block, text="> " * self._depth + block.text))

    def _is_quotation(self, element: lxml.html.HtmlElement) -> bool:
        """Mail programs also use <blockquote> to indent the writer's own words."""
        if element.tag not in ("blockquote", "div"):
            return False
        said = " ".join(f"{name}={value}" for name, value in element.items())
        before = "".join(self._pending).strip() or "".join(block.text for block in self.pages[-1][-1:])
        if element.tag == "div":
            return before.endswith("wrote:") and self._is_quoted_whole(element)
        return bool(_CITES.search(said)) or before.endswith("wrote:")

    def _is_quoted_whole(self, element: lxml.html.HtmlElement) -> bool:
        """Yahoo has no element for a quotation, only a class round it and its "wrote:"."""
        return sum("yahoo_quoted" in outer.get("class", "") for outer in element.iterancestors("div")) > self._depth

    def _ends_a_line(self, line_break: lxml.html.HtmlElement) -> bool:
        """Two breaks end a paragraph, and so does one beside a line that is quoted in plain text."""
        following, is_bare = line_break.getnext(), not (line_break.tail or "").strip()
        is_double = is_bare and following is not None and following.tag == "br"
        return is_double or any(
            text.lstrip().startswith(">") for text in ("".join(self._pending), line_break.tail or "")
        )

    def _end_page(self) -> None:
        self.end_paragraph()
        if self.pages[-1]:
            self.pages.append([])


def _text(element: lxml.html.HtmlElement) -> str:
    for inner in element.iterdescendants("br", "p", "div", "li"):
        inner.tail = " " + (inner.tail or "")
    return squeeze(scrub(element.text_content()))


def _span(cell: lxml.html.HtmlElement, name: str) -> int:
    value = cell.get(name, "1").strip()
    return min(max(int(value), 1), _WIDEST_SPAN) if value.isdecimal() else 1


def _table_blocks(table: lxml.html.HtmlElement) -> list[Block]:
    rows = list(table.iter("tr"))
    placed: list[dict[int, str]] = [{} for _ in rows]
    for index, row in enumerate(rows):
        column = 0
        for cell in row.iterchildren("td", "th"):
            while column in placed[index]:
                column += 1
            text, width = _text(cell), _span(cell, "colspan")
            spanned = [text] * width
            if column == 0:
                spanned = [text, *[""] * (width - 1)]
            elif is_figure(parse_cell(text)):
                spanned = [*[""] * (width - 1), text]
            for below in placed[index : index + _span(cell, "rowspan")]:
                below.update(enumerate(spanned, column))
            column += width
    grid = [[cells.get(column, "") for column in range(max(cells, default=-1) + 1)] for cells in placed]
    captions = [Block(text, "heading") for caption in table.iter("caption") if (text := _text(caption))]
    if len(grid) == 1:  # Layout, such as a bullet beside its text.
        return captions + [text_block(text) for text in [" ".join(dict.fromkeys(filter(None, grid[0])))] if text]
    return captions + grid_blocks(grid, len(table.findall("thead/tr")) or None)
