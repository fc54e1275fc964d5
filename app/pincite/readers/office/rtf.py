"""Read Rich Text Format, with its tables and notes, and without hidden, struck or deleted text."""

import re
from dataclasses import dataclass, field, replace

from lxml import etree

from pincite.domain.documents import Block, Content, Page
from pincite.domain.errors import UnreadableFileError
from pincite.domain.text import scrub, squeeze
from pincite.readers import limits
from pincite.readers.equations import linear
from pincite.readers.footnotes import joined_runs
from pincite.readers.layout.paragraphs import text_block
from pincite.readers.notices import HIDDEN_TEXT, STRUCK_TEXT, TRACKED_CHANGES
from pincite.readers.office.packages import Element
from pincite.readers.symbols import TICKED, UNTICKED, in_font, is_symbol_font
from pincite.readers.tables.cells import cell_blocks, spanned, typed

_TOKEN = re.compile(rb"\\([a-zA-Z]+)(-?\d{1,10})? ?|\\'([0-9a-fA-F]{2})|\\(.)|([{}])|([^\\{}\r\n]+)", re.S)
_UNSEEN = frozenset(
    "colortbl stylesheet info pict objdata listtable nonshppict nonesttables xe tc sp mmathPict".split()
)
_ASIDES = dict.fromkeys("header headerl headerr headerf footer footerl footerr footerf shptxt".split(), "")
_ASIDES |= {"footnote": "Footnote: ", "annotation": "Comment: "}
_CHARACTERS = dict.fromkeys(["tab", "line", "nestcell", "emspace", "enspace", "~"], " ")
_CHARACTERS |= {"emdash": "—", "endash": "–", "lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”"}
_CHARACTERS |= {"bullet": "•", "_": "-", "\\": "\\", "{": "{", "}": "}"}
_CODE_PAGES = {128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 177: 1255, 178: 1256, 186: 1257}
_CODE_PAGES |= {0: 1252, 77: 10000, 163: 1258, 204: 1251, 222: 874, 238: 1250}
_SYMBOL_FIELD = re.compile(r'\s*SYMBOL (\d{1,5}) .*?\\f "([^"]+)"')
_KNOWN_OPTIONAL = frozenset("shpinst fldinst formfield ffl moMath moMathPara".split())
_DEFAULT_CHOICE = 25
_DEEPEST = 1000

Runs = list[tuple[str, bool]]
"""Pieces of text, each with whether it is raised."""


@dataclass
class _Field:
    """An instruction to Word. Tick boxes, drop-downs and symbols have no other text in the file."""

    instruction: Runs = field(default_factory=list)
    entries: list[Runs] = field(default_factory=list)
    numbers: dict[str, int] = field(default_factory=dict)

    def shown(self) -> str:
        instruction = _finished(self.instruction)
        choice = self.numbers.get("ffres", _DEFAULT_CHOICE)
        choice = self.numbers.get("ffdefres", 0) if choice == _DEFAULT_CHOICE else choice
        if instruction.startswith("FORMCHECKBOX"):
            return f"{TICKED if choice else UNTICKED} "
        if 0 <= choice < len(self.entries):
            return _finished(self.entries[choice])
        return in_font(chr(int(found[1])), found[2]) if (found := _SYMBOL_FIELD.match(instruction)) else ""


@dataclass
class _Group:
    text: Runs
    unseen: bool = False
    in_fonts: bool = False
    hidden: bool = False
    deleted: bool = False
    struck: bool = False
    raised: bool = False
    font: int | None = None
    fallback_length: int = 1
    field: _Field | None = None
    equation: Element | None = None
    """The part of an equation that the group is in."""


def read_rtf(data: bytes) -> Content:
    if not data.lstrip().startswith(b"{\\rtf"):
        raise UnreadableFileError("it is not RTF, whatever its name says")
    return _Reader().content(data)


class _Reader:
    def __init__(self) -> None:
        self._text: Runs = []
        self._groups = [_Group(self._text)]
        self._bytes = bytearray()
        self._code_page = 1252
        self._fonts: dict[int | None, int] = {}
        self._font_names: dict[int | None, str] = {}
        self._default_font = self._footnotes = 0
        self._to_skip = 0
        self._optional = False
        self._in_table = False
        self._cells: list[str] = []
        self._edges: list[int] = []
        self._continued: set[int] = set()
        """The cells of this row that are merged with the one above."""
        self._rows: list[tuple[list[str], list[int]]] = []
        self._asides: list[tuple[str, Runs]] = []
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
                self._close(self._groups.pop())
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

    def _close(self, group: _Group) -> None:
        outer = self._groups[-1] if self._groups else group
        if group.field and group.field is not outer.field:
            self._write(group.field.shown())
        elif group.equation is not None and outer.equation is None:
            self._write(linear(group.equation))

    def _font(self) -> int:
        return self._default_font if self._groups[-1].font is None else self._groups[-1].font

    def _flush(self) -> None:
        if not self._bytes:
            return
        name = "" if self._groups[-1].in_fonts else self._font_names.get(self._font(), "")
        code_page = self._fonts.get(self._font(), self._code_page)
        encoding = "latin-1" if is_symbol_font(name) else "mac-roman" if code_page == 10000 else f"cp{code_page}"
        try:
            self._write(in_font(self._bytes.decode(encoding, "replace"), name))
        except LookupError as error:
            raise UnreadableFileError(f"its code page, {encoding}, is not known") from error
        self._bytes.clear()

    def _write(self, text: str) -> None:
        group = self._groups[-1]
        if group.unseen or group.deleted:
            return
        if group.in_fonts:
            self._font_names[group.font] = self._font_names.get(group.font, "") + text
        elif group.hidden or group.struck:
            self._notices |= {HIDDEN_TEXT if group.hidden else STRUCK_TEXT: None} if text.strip() else {}
        elif group.equation is not None:
            etree.SubElement(group.equation, "t").text = scrub(text.encode(errors="replace").decode())
        else:
            group.text.append((text, group.raised))

    def _control(self, word: str, number: int) -> None:
        group, optional, self._optional = self._groups[-1], self._optional, word == "*"
        self._to_skip = 0
        if word in _ASIDES and not group.unseen:
            is_numbered = word == "footnote" and group.text[-1:] == [(f"({self._footnotes})", False)]
            group.text, group.raised = [], False
            self._asides.append((f"Footnote {self._footnotes}: " if is_numbered else _ASIDES[word], group.text))
        elif word in _UNSEEN or (optional and word not in _KNOWN_OPTIONAL):
            group.unseen = True
        elif word == "chftn" and group.text is self._text and not (group.unseen or group.deleted):
            self._footnotes += 1
            group.text.append((f"({self._footnotes})", False))
        elif word == "mmath":
            group.equation = etree.Element("oMath")
        elif word[0] == "m" and group.equation is not None and group.equation is self._groups[-2].equation:
            group.equation = etree.SubElement(group.equation, word[1:] or "m")
        elif word in _CHARACTERS:
            self._write(_CHARACTERS[word])
        elif word == "u":
            letter = chr(number % 65536)
            is_private = "\uf000" <= letter <= "\uf0ff"
            self._write(in_font(letter, self._font_names.get(self._font(), "")) if is_private else letter)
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
            case "cpg" if number:
                self._fonts[group.font] = number
            case "deff":
                self._default_font = number
            case "field":
                group.field = _Field()
            case "fldinst":
                group.text = group.field.instruction if group.field else []
            case "ffl" if group.field:
                group.text = []
                group.field.entries.append(group.text)
            case "ffres" | "ffdefres" if group.field:
                group.field.numbers[word] = number
            case "strike" | "striked":
                group.struck = bool(number)
            case "up":
                group.raised = number >= 6 or number == 1  # Half-points, and six if it gives none.
            case "ansicpg" if number:
                self._code_page = number
            case "uc":
                group.fallback_length = max(0, number)
            case "v":
                group.hidden = bool(number)
            case "deleted":
                group.deleted = bool(number)
            case "super" | "sub" | "nosupersub":
                group.raised = word == "super" and bool(number)
            case "plain":
                group.hidden = group.deleted = group.struck = group.raised = False
                group.font = None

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
                self._text.append((" ", False))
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


def _finished(pieces: Runs) -> str:
    """Characters beyond 65535 come as two halves."""
    text = joined_runs(pieces).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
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
