"""Read Rich Text Format, with its tables and notes, and without hidden or deleted text."""

import codecs
import re
from dataclasses import dataclass, replace

from pincite.domain.documents import Block, Content, Page
from pincite.domain.errors import UnreadableFileError
from pincite.domain.text import scrub, squeeze
from pincite.readers import limits
from pincite.readers.layout.paragraphs import text_block
from pincite.readers.notices import HIDDEN_TEXT, TRACKED_CHANGES
from pincite.readers.tables.cells import cell_blocks, spanned, typed

_TOKEN = re.compile(rb"\\([a-zA-Z]+)(-?\d{1,10})? ?|\\'([0-9a-fA-F]{2})|\\(.)|([{}])|([^\\{}\r\n]+)", re.S)
_UNSEEN = frozenset("colortbl stylesheet info pict objdata fldinst listtable nonshppict nonesttables xe tc sp".split())
_ASIDES = dict.fromkeys("header headerl headerr headerf footer footerl footerr footerf shptxt".split(), "")
_ASIDES |= {"footnote": "Footnote: ", "annotation": "Comment: "}
_CHARACTERS = dict.fromkeys(["tab", "line", "nestcell", "emspace", "enspace", "~"], " ")
_CHARACTERS |= {"emdash": "—", "endash": "–", "lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”"}
_CHARACTERS |= {"bullet": "•", "_": "-", "\\": "\\", "{": "{", "}": "}"}
_CODE_PAGES = {128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 177: 1255, 178: 1256, 186: 1257}
_CODE_PAGES |= {163: 1258, 204: 1251, 222: 874, 238: 1250}
_DEEPEST = 1000


@dataclass
class _Group:
    text: list[str]
    unseen: bool = False
    in_fonts: bool = False
    hidden: bool = False
    deleted: bool = False
    raised: bool = False
    font: int = 0
    fallback_length: int = 1


def read_rtf(data: bytes) -> Content:
    if not data.lstrip().startswith(b"{\\rtf"):
        raise UnreadableFileError("it is not RTF, whatever its name says")
    return _Reader().content(data)


class _Reader:
    def __init__(self) -> None:
        self._text: list[str] = []
        self._groups = [_Group(self._text)]
        self._bytes = bytearray()
        self._code_page = 1252
        self._fonts: dict[int, int] = {}
        self._to_skip = 0
        self._optional = False
        self._in_table = False
        self._cells: list[str] = []
        self._edges: list[int] = []
        self._continued: set[int] = set()
        """The cells of this row that are merged with the one above."""
        self._rows: list[tuple[list[str], list[int]]] = []
        self._asides: list[tuple[str, list[str]]] = []
        self._pages: list[list[Block]] = [[]]
        self._notices: dict[str, None] = {}

    def content(self, data: bytes) -> Content:
        position = 0
        while token := _TOKEN.search(data, position):
            word, number, code, symbol, brace, plain = token.groups()
            position = token.end()
            if code or plain:
                raw = plain or bytes([int(code, 16)])
                self._bytes += raw[self._to_skip :]
                self._to_skip = max(0, self._to_skip - len(raw))
                continue
            self._flush()
            if brace == b"{":
                limits.require(len(self._groups), _DEEPEST, "nested groups or more")
                self._groups.append(replace(self._groups[-1]))
            elif brace:
                self._groups.pop()
                if len(self._groups) <= 1:
                    break
            elif word == b"bin":
                position += max(0, int(number or 0))
            else:
                self._control((word or symbol).decode("latin-1"), int(number or 1))
        if len(self._groups) > 1:
            raise UnreadableFileError("it is cut short")
        self._end_paragraph()
        pages = tuple(Page(number, tuple(blocks)) for number, blocks in enumerate(self._pages, 1) if blocks)
        return Content(pages, notices=tuple(self._notices))

    def _flush(self) -> None:
        if self._bytes:
            encoding = f"cp{self._fonts.get(self._groups[-1].font, self._code_page)}"
            try:
                codecs.lookup(encoding)
            except LookupError as error:
                raise UnreadableFileError(f"its code page, {encoding}, is not known") from error
            self._write(self._bytes.decode(encoding, "replace"))
            self._bytes.clear()

    def _write(self, text: str) -> None:
        group = self._groups[-1]
        if group.hidden and not group.unseen and text.strip():
            self._notices[HIDDEN_TEXT] = None
        if not (group.unseen or group.in_fonts or group.hidden or group.deleted):
            group.text.append(f"({text})" if group.raised and text.isdecimal() else text)

    def _control(self, word: str, number: int) -> None:
        group, optional, self._optional = self._groups[-1], self._optional, word == "*"
        self._to_skip = 0
        if word in _ASIDES and not group.unseen:
            group.text = []
            self._asides.append((_ASIDES[word], group.text))
        elif word in _UNSEEN or (optional and word != "shpinst"):
            group.unseen = True
        elif word in _CHARACTERS:
            self._write(_CHARACTERS[word])
        elif word == "u":
            self._write(chr(number % 65536))
            self._to_skip = group.fallback_length
        elif not group.unseen:
            self._set(group, word, number)
            if group.text is self._text:
                self._structure(word, number)
            elif word in ("par", "cell"):
                self._write(" ")

    def _set(self, group: _Group, word: str, number: int) -> None:
        if word in ("deleted", "revised"):
            self._notices[TRACKED_CHANGES] = None
        match word:
            case "fonttbl":
                group.in_fonts = True
            case "f":
                group.font = number
            case "fcharset" if number in _CODE_PAGES:
                self._fonts[group.font] = _CODE_PAGES[number]
            case "ansicpg" if number:
                self._code_page = number
            case "uc":
                group.fallback_length = max(0, number)
            case "v":
                group.hidden = bool(number)
            case "deleted":
                group.deleted = bool(number)
            case "super" | "nosupersub":
                group.raised = word == "super"
            case "plain":
                group.hidden = group.deleted = group.raised = False

    def _structure(self, word: str, number: int) -> None:
        match word:
            case "pard" | "intbl":
                self._in_table = word == "intbl"
            case "trowd":
                self._edges, self._continued = [], set()
            case "clvmrg":
                self._continued.add(len(self._edges))
            case "cellx":
                self._edges.append(number)
            case "cell":
                self._cells.append(_finished(self._text))
            case "row":
                above = self._rows[-1][0] if self._rows else []
                for place in self._continued if len(above) == len(self._cells) else ():
                    if place < len(above) and (not place or typed(above[place]).number is None):
                        self._cells[place] = above[place]
                self._rows.append((self._cells, list(self._edges)))
                self._cells = []
            case "par" | "sect" | "\n" | "\r" if self._in_table:
                self._text.append(" ")
            case "par" | "sect" | "\n" | "\r":
                self._end_paragraph()
            case "page":
                self._end_paragraph()
                self._pages += [[]] if self._pages[-1] else []

    def _end_paragraph(self) -> None:
        if self._rows:
            self._pages[-1] += cell_blocks(_grid(self._rows))
        if text := _finished(self._text):
            self._pages[-1].append(text_block(text))
        self._pages[-1] += [Block(opening + text) for opening, held in self._asides if (text := _finished(held))]
        self._rows, self._asides = [], []


def _finished(pieces: list[str]) -> str:
    """Characters beyond 65535 come as two halves."""
    text = "".join(pieces).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    pieces.clear()
    return squeeze(scrub(text.replace("\uf0b7", "•")))


def _grid(rows: list[tuple[list[str], list[int]]]) -> list[list[str]]:
    """A cell spans the columns up to its right edge. Rows with equally many cells need no measuring."""
    if len({len(cells) for cells, _ in rows}) == 1 or any(len(cells) != len(edges) for cells, edges in rows):
        return [cells for cells, _ in rows]
    columns = max((edges for _, edges in rows), key=len)
    grid = []
    for cells, edges in rows:
        line: list[str] = []
        for text, edge in zip(cells, edges, strict=True):
            last = min(range(len(columns)), key=lambda column: abs(columns[column] - edge))
            line += spanned(text, len(line), max(1, last + 1 - len(line)))
        grid.append(line)
    return grid
