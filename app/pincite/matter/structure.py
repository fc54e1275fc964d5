"""A contract as paragraphs, each with its place in the numbering."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from pincite.domain.answers import Citation
from pincite.domain.documents import Block, Page
from pincite.domain.text import sentences

Address = tuple[str, ...]
"""Clause 8.2(c) is ("8", "2", "(c)"), and paragraph 3 of Schedule 1 is ("schedule 1", "3")."""

ANNEX = r"(?i:schedule|exhibit|annex(?:ure)?|appendix|attachment)"
CLAUSE = r"(?i:(?:sub-? ?)?(?:section|clause|paragraph)|article)"
_ANNEX_NUMBER = r"(?:\d+(?:\.\d+)*[A-Z]?|[IVX]+|[A-Z](?:-\d+)?)"
_NUMBER = r"\d{1,3}[A-Z]?(?:\.\d{1,3}[A-Z]?)*"
SUB = r"\((?:[a-zA-Z]{1,2}|[ivx]{1,5}|\d\d?)\)"
_SUBS = rf"(?:\.[A-Za-z]\b|[a-z]\b)?(?:\.? ?{SUB})*"
_REFERENCE = re.compile(
    rf"(?:\b{CLAUSE}s? |§§? ?)(?P<numbers>(?:{_NUMBER}|[IVX]+\b(?:\.\d+)*){_SUBS}"
    rf"(?:(?:, |,? and | & ){_NUMBER}{_SUBS})*)"
    rf"(?: (?:of|in|to) (?:the )?(?P<within>{ANNEX} {_ANNEX_NUMBER}\b))?|\b(?P<annex>{ANNEX} {_ANNEX_NUMBER}\b)"
)
_MARKER = re.compile(
    rf"(?P<annex>{ANNEX} [\"“]?{_ANNEX_NUMBER}[\"”]?)(?:$|(?: ?[-–—:.] ?| )(?=(?:[A-Z(]|to )[^.]{{0,70}}$))"
    rf"|(?:{CLAUSE} |§ ?)(?P<named>{_NUMBER}|[IVX]+)(?:[.:]?$|(?:[.:]| ?[-–—])? (?=[A-Z(“\"\[]))"
    rf"|(?P<number>\d{{1,3}}[A-Z]?(?:\.\d{{1,3}}[A-Z]?)+(?=\.?(?:$| [^a-z%]| (?:the|an?|to|not|any|all|if|in) ))"
    r"|\d\d?[A-Z]?(?=\. | [A-Z][A-Za-z ,&'’-]{2,50}$))\.?(?: |$)"
    r"|(?P<sub>\((?:[a-zA-Z]|([a-z])\5|[ivx]{1,5}|\d\d?)\)|(?:[a-z]|[ivx]{2,4}|\d\d?)\)|(?:[a-z]|[ivx]{2,4})\.) "
    r"|(?P<capital>(?:[A-Z]|[IVX]{2,5})\.) (?![A-Z]\.)"
    r"|(?P<small>\d\d?(?:\.\d\d?)+)\.? (?=[a-z])(?!(?:of|and|or|is|shall|will|here\w+|above|below|per\w*|times)\b)"
)
_NUMBER_WITHIN = re.compile(
    rf"(?<= )(?:(?<=[.:;”\"\])] )(?P<whole>\d\d?)\.|(?:(?<=[.:] ){CLAUSE} )?(?P<dotted>\d\d?(?:\.\d\d?)+)\.?"
    r"|(?:ARTICLE|SECTION) (?P<named>\d\d?|[IVX]+)[.:]?(?: [-–—])?) (?=[A-Z“\"\[]|\(a\))"
)
_LEADS_TO_A_NUMBER = re.compile(rf"(?:\b(?:{CLAUSE}s?|{ANNEX}|(?i:and|or|to|through|of|in|version|no\.))|[,§$£€]) $")
_RUN_ON = re.compile(
    r"(?:(?<=[.:;])|(?<=; and)|(?<=; or)|(?<=[.;][”\"])|(?<=---)) (?=\((?:[a-z]|[ivx]{1,4})\) )"
    r"|(?:(?<=[a-z)]{3}[.:;])|(?<=; and)|(?<=; or)) (?=[a-l][.)] \w)"
    r"|(?:(?<=[a-z)]{3}[.:;])|(?<=---)) (?=\d\d?\.\d\d?\.? [A-Z“\"])"
    r"|(?<=[a-z)]\.) (?=[\"“][A-Z][^\"”]{1,40}[\"”] (?:means|shall mean))"
)
_CAPTION_THEN_ITEM = re.compile(r"(\d[\d.]* [A-Z][\w ,'’-]{2,50}) ((?:\(?a\)|a\.) [A-Z].*)", re.S)
_ROMAN_ITEMS = "i ii iii iv v vi vii viii ix x".split()
_DEFINES = re.compile(
    r"(?:(?i:the term|the|an?) )?(?:[\"“‘']([^\"”]{1,60}?)[\"”’'],?|([A-Z][\w-]*(?: [A-Z][\w-]*){0,4}))"
    r"(?:(?: shall)? (?:means?|ha(?:s|ve) the meaning)\b|(?<=[\"”’])(?::| includes| is ))"
)
_LISTS_A_TERM = re.compile(
    r"(?!(?i:tel|phone|fax|facsimile|e-?mail|att[en]|address|date|note|by|name|title|with|if)\w*\b)"
    r"([A-Z][a-z]+(?: [A-Z][a-z]+){0,4}): (?=[a-z\d£$€].*\.$)"
)
NAMES_A_TERM = re.compile(r"\((?:[^()\"“]{0,30})[\"“‘]([A-Z][^\"”’]{0,50})[\"”’]")
_HAS_A_VERB = re.compile(r" (?:shall|will|may|must|is|are|has|have|agrees?)\b| [a-z]+s (?:the|an?|all|its|no)\b")
_CLOSING = re.compile(r"(?i)in witness|(?:executed|signed) (?:as a deed|by|for)|this \w+ has been (?:entered|executed)")
_FURNITURE = re.compile(r"(?i)(?:page )?-? ?\d{1,3}(?: of \d+)? ?-?|[-_=. ]+")
_ROMAN = {"I": 1, "V": 5, "X": 10}
_EDGE_BLOCKS = 3


class Paragraph(NamedTuple):
    document: str
    page: int
    position: int
    """Its block's place on the page. A block may hold several paragraphs."""
    block: Block
    text: str
    marker: str = ""
    """The number that it starts with, as printed."""
    address: Address = ()
    continues: bool = False
    """It is the rest of a sentence that a page break has cut."""

    @property
    def words(self) -> str:
        return self.text.removeprefix(self.marker).strip()

    @property
    def term(self) -> str:
        """What it defines, if it is a definition."""
        found = _DEFINES.match(self.words)
        listed = _LISTS_A_TERM.match(self.text) if self.address and not (self.marker or self.block.table) else None
        return (found[1] or found[2]).strip(",") if found else listed[1] if listed else ""

    @property
    def caption(self) -> str:
        """The few words of heading that it is, or opens with."""
        first = re.split(r"[.:] ", self.words)[0].strip("-–— .:")
        is_sentence = first == self.words.rstrip(".:") != self.words and not (first.istitle() or first.isupper())
        return (
            first
            if 0 < len(first.split()) <= 6 and first[0].isupper() and not (is_sentence or self.block.table)
            else ""
        )

    @property
    def heading(self) -> str:
        """Its caption, unless that is only a short first sentence."""
        return "" if _HAS_A_VERB.search(self.caption) else self.caption

    def citation(self, quote: str = "") -> Citation:
        return Citation(self.document, self.page, quote or self.text, box=self.block.box)

    def sentences(self) -> list["Paragraph"]:
        parts = self.text.splitlines() if self.block.table else sentences(self.text, 1600)
        return [self._replace(text=text) for text in parts]


def label(address: Address) -> str:
    annex = address[0] if address and " " in address[0] else ""
    rest = "".join(part if part[0] == "(" else f".{part}" for part in address[bool(annex) :]).lstrip(".")
    name, _, number = annex.partition(" ")
    return ", ".join(filter(None, [f"{name.title()} {number.upper()}".strip(), rest]))


def named(address: Address) -> str:
    """As it reads in a sentence."""
    return f"clause {label(address)}" if address and " " not in address[0] else label(address)


def address_of(number: str) -> Address:
    """7.B and 7b are read as 7(B) and 7(b)."""
    number = re.sub(r"(?<=[\dIVX])\.([A-Za-z])\b|(?<=\d)([a-z])\b", r"(\1\2)", number)
    first, *rest = number.partition("(")[0].strip().split(".")
    if re.fullmatch("[IVX]+", first):
        values = [_ROMAN[letter] for letter in first]
        first = str(sum(-value if value < after else value for value, after in pairwise([*values, 0])))
    return (*(part for part in (first, *rest) if part.strip("0")), *re.findall(r"\(\w+\)", number))


def address_named(text: str) -> Address:
    """Of "8.2(c)", "clause 8.2" or "Schedule 1, 3", as a person or `label` writes it. Empty for anything else."""
    annex = re.match(rf"{ANNEX} {_ANNEX_NUMBER}\b,? ?", text)
    rest = text[annex.end() :] if annex else text
    number = re.fullmatch(rf"(?:{CLAUSE} |§ ?)?((?:{_NUMBER}|[IVX]+){_SUBS})\.?", rest)
    if rest and not number:
        return ()
    return (*([annex[0].strip(", ").lower()] if annex else []), *(address_of(number[1]) if number else ()))


def comes_next(number: Address, last: Address) -> bool:
    """After 2.3 come 2.3.1, 2.4, 3 and 3.1."""
    if not all(part.isdigit() for part in (*number, *last)):
        return False
    new, old = [int(part) for part in number], [int(part) for part in last]
    steps = [[*old, 1], *([*old[:depth], old[depth] + 1] for depth in range(len(old)))]
    return any(new in (step, [*step, 1]) for step in steps)


def references(text: str) -> Iterator[tuple[Address, re.Match[str]]]:
    """The clauses and schedules that a text names."""
    for found in _REFERENCE.finditer(text):
        if found["annex"]:
            yield (found["annex"].lower(),), found
        else:
            within = (found["within"].lower(),) if found["within"] else ()
            yield from ((within + address_of(n), found) for n in re.split(r", (?!and)|,? and | & ", found["numbers"]))


def clause_at(paragraphs: Sequence[Paragraph], address: Address) -> range:
    """Where a clause stands with its sub-paragraphs. The first of that number, since an exhibit may repeat it."""

    def is_inside(index: int) -> bool:
        return paragraphs[index].address[: len(address)] == address

    start = next(filter(is_inside, range(len(paragraphs))), None)
    if start is None or not address:
        return range(0)
    return range(start, next((i for i in range(start, len(paragraphs)) if not is_inside(i)), len(paragraphs)))


def with_items(paragraphs: Sequence[Paragraph], index: int) -> range:
    """A paragraph with the rest of its sentence: the list that it opens, or what a page break has cut off."""
    own, end = paragraphs[index].address, index + 1
    while end < len(paragraphs):
        following, is_open = paragraphs[end], not paragraphs[end - 1].text.rstrip('”"').endswith(".")
        is_item = following.address[: len(own)] == own and len(following.address) > len(own)
        if not (following.continues or (is_item and not following.term and (is_open or end > index + 1))):
            break
        end += 1
    return range(index, end)


def definition_of(paragraphs: Sequence[Paragraph], term: str) -> range:
    """In the definitions, or else where the term is coined in brackets."""
    wanted = term.casefold()
    listed = (i for i, p in enumerate(paragraphs) if p.term.casefold() == wanted)
    coined = (i for i, p in enumerate(paragraphs) if wanted in map(str.casefold, NAMES_A_TERM.findall(p.text)))
    index = next(listed, next(coined, None))
    return range(0) if index is None else with_items(paragraphs, index)


def defined_terms(paragraphs: Iterable[Paragraph]) -> list[str]:
    """The longest first."""
    terms = (term for p in paragraphs for term in (p.term, *NAMES_A_TERM.findall(p.text)) if term)
    return sorted(dict.fromkeys(terms), key=len, reverse=True)


def is_furniture(block: Block) -> bool:
    return block.kind == "margin" or bool(_FURNITURE.fullmatch(block.text))


def is_cut(before: str, after: str) -> bool:
    return bool(re.search(r"[\w,]$", before) and (after[:1].islower() or len(before) > 100))


def body_blocks(pages: Sequence[Page]) -> Iterator[tuple[Page, int, Block]]:
    """Each with its position, without the legends that stand at the head or foot of most pages."""
    kept = [[(at, block) for at, block in enumerate(page.blocks) if not is_furniture(block)] for page in pages]
    edges = [{at: block.text for at, block in own[:_EDGE_BLOCKS] + own[-_EDGE_BLOCKS:]} for own in kept]
    repeats = Counter(shape for edge in edges for shape in set(map(_shape, edge.values())))
    for page, own, edge in zip(pages, kept, edges, strict=True):
        for at, block in own:
            is_repeated = at in edge and repeats[_shape(block.text)] > max(1, len(pages) // 3)
            is_legend = is_repeated and " " in block.text and not (block.table or _MARKER.match(block.text))
            if not is_legend:
                yield page, at, block


def _shape(text: str) -> str:
    return re.sub(r"(?i)\bpage \d+", "page", text)


def split_paragraphs(name: str, pages: Sequence[Page], under: Address = ()) -> list[Paragraph]:
    """`under` is the clause that the text continues."""
    numbering, found = _Numbering(under), list[Paragraph]()
    for page, position, block in body_blocks(pages):
        waiting = [block.text] if block.table else list(_pieces(block.text))[::-1]
        while waiting:
            text = waiting.pop()
            marker = None if block.table else numbering.marker_of(text)
            before = found[-1] if found else None
            continues = bool(before and not (marker or block.table or before.block.table) and is_cut(before.text, text))
            is_caption = bool(before and before.marker and not before.words)
            if marker:
                numbering.enter(marker, is_heading=block.kind == "heading")
            elif not (continues or is_caption):
                numbering.leave(text, is_heading=block.kind == "heading")
            if not block.table and (cut := numbering.next_within(text, marker.end() if marker else 0)):
                waiting += list(_pieces(text[cut:]))[::-1]
                text = text[:cut].strip()
            printed = marker[0].strip() if marker else ""
            found.append(Paragraph(name, page.number, position, block, text, printed, numbering.address, continues))
    return found


def _pieces(text: str) -> Iterator[str]:
    if captioned := _CAPTION_THEN_ITEM.fullmatch(text):
        yield captioned[1]
        text = captioned[2]
    for index, piece in enumerate(item for run in _RUN_ON.split(text) for item in _items(run)):
        # The sentences after a list that runs inside a paragraph are not its last item's.
        first, *rest = sentences(piece, 100_000) if index and re.match(r"\(\w+\) [a-z]", piece) else [piece]
        yield from filter(None, [first, piece[len(first) :].strip()] if rest else [first])


def _items(text: str) -> Iterator[str]:
    """Cut "(a) this, (b) that and (c) the other" wherever the next letter or numeral follows."""
    while own := re.match(r"\(([a-z]|[ivx]+)\) ", text):
        following = (
            _ROMAN_ITEMS[_ROMAN_ITEMS.index(own[1]) + 1 :] if own[1] in _ROMAN_ITEMS else [chr(ord(own[1][0]) + 1)]
        )
        if not following or not (found := re.search(rf"(?:,|\band|\bor)( )\({following[0]}\) ", text)):
            break
        yield text[: found.start(1)]
        text = text[found.end(1) :]
    yield text


class _Numbering:
    def __init__(self, under: Address) -> None:
        self._annex = tuple(part for part in under[:1] if " " in part)
        self._number = tuple(part for part in under if part[0].isdigit())
        self._items = [(_style(part, []), part) for part in under if part[0] == "("]
        self._has_clauses = False
        self._has_prose = False
        """Some clause so far was a sentence, so this is no table of contents."""
        self._before_heading: tuple[Address, list[tuple[str, str]]] = ((), [])
        self._article = ""
        """The open article, whose sections may be numbered from 1 again."""
        self._last_capital = ""

    @property
    def address(self) -> Address:
        return (*self._annex, *self._number, *(item for _, item in self._items))

    def marker_of(self, text: str) -> re.Match[str] | None:
        """ "B. Smith" is no clause unless there was an A."""
        marker = _MARKER.match(text)
        if marker and re.match(r"\d{3}", text) and not comes_next(address_of(marker["number"]), self._number):
            return None
        if marker and (small := address_of(marker["small"] or "")):
            # Before a small letter, only the next number is a clause's.
            return marker if small == self._number or comes_next(small, self._number) else None
        if marker and (capital := marker["capital"]) and capital != "A." and not self._is_roman_clause(capital):
            return marker if len(capital) == 2 and chr(ord(capital[0]) - 1) == self._last_capital else None
        return marker

    def next_within(self, text: str, start: int) -> int:
        """Where the next clause begins, if it runs on in the same paragraph."""
        last = self._number or self._before_heading[0]
        for found in _NUMBER_WITHIN.finditer(text, start + 1):
            is_cited = _LEADS_TO_A_NUMBER.search(text[max(0, found.start() - 16) : found.start()])
            number = address_of(found["whole"] or found["dotted"] or found["named"])
            is_marker = _MARKER.match(text[found.start() :])
            if number and is_marker and not is_cited and comes_next(number, last):
                return found.start()
        return 0

    def _is_roman_clause(self, capital: str) -> bool:
        is_letter = capital == "I." and self._last_capital == "H"
        last = (self._article,) if self._article else (self._number or self._before_heading[0])[:1]
        return set(capital) <= set("IVX.") and not is_letter and comes_next(address_of(capital), last)

    def enter(self, marker: re.Match[str], *, is_heading: bool) -> None:
        is_roman = marker["capital"] and self._is_roman_clause(marker["capital"])
        number = marker["named"] or marker["number"] or marker["small"] or (marker["capital"] if is_roman else "")
        if marker["annex"]:
            # A filing's own label, such as "Exhibit A" over the title, opens no schedule.
            if self._has_clauses:
                self._annex, self._number, self._items = (re.sub('["“”]', "", marker["annex"].lower()),), (), []
                self._before_heading, self._article = ((), []), ""
        elif number and not (marker["number"] and self._is_item(number, is_heading)):
            is_body_after_contents = address_of(number) == ("1",) and self._annex and not self._has_prose
            self._annex = () if is_body_after_contents else self._annex
            self._number, self._items, self._has_clauses = self._in_article(marker, address_of(number)), [], True
        else:
            if not self._number and not self._items:
                self._number, self._items = self._before_heading  # That was only a caption inside a list.
            printed = marker["sub"] or marker["capital"] or f"{number}."
            self._last_capital = printed[0] if marker["capital"] else self._last_capital
            style = _style(printed, self._items)
            styles = [known for known, _ in self._items]
            depth = styles.index(style) if style in styles else len(styles)
            self._items[depth:] = [(style, f"({printed.strip('().')})")]
        self._has_prose = self._has_prose or (self._has_clauses and marker.string.endswith("."))

    def _in_article(self, marker: re.Match[str], number: Address) -> Address:
        """Section 2 of Article IV is 4.2, where each article's sections start at 1."""
        if marker["capital"] or marker[0].lower().startswith("article"):
            self._article = number[0] if number else ""
        elif self._article and len(number) == 1 and marker["named"]:
            within = (self._article, *number)
            if comes_next(within, self._number[:2]) and self._article != "1":
                return within
        return number

    def leave(self, text: str, *, is_heading: bool) -> None:
        if self._number:
            self._before_heading = self._number, self._items
        self._items = []
        self._has_prose = self._has_prose or (self._has_clauses and text.endswith("."))
        if _CLOSING.match(text) or (is_heading and not text.endswith((".", ":", ";"))):
            self._number = ()

    def _is_item(self, number: str, is_heading: bool) -> bool:
        """A list inside clause 8.2 may be numbered 1, 2, 3."""
        if not number.isdigit() or not self._number:
            return False
        is_next_clause = f"{int(number) - 1}" == self._number[0]
        if ("1.", f"({int(number) - 1})") in self._items:
            return not (is_next_clause and is_heading)
        return number == "1" and not is_heading and self._has_prose


def _style(marker: str, items: Sequence[tuple[str, str]]) -> str:
    """(i) is a letter after (h), and otherwise a Roman numeral."""
    core = marker.strip("().")
    follows_letter = len(core) == 1 and any(item == f"({chr(ord(core) - 1)})" for _, item in items)
    is_roman = set(core) <= set("ivx") and not follows_letter
    return marker.replace(core, "1" if core.isdigit() else "i" if is_roman else "a" if core.islower() else "A")
