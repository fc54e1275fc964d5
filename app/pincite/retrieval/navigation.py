"""Find the place that "Note 12", "Section 8.2(a)", a printed page number or a heading names."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from pincite.domain.documents import OutlineEntry, Page
from pincite.domain.text import shorten
from pincite.retrieval.terms import terms

_NUMBERED = re.compile(
    r"(?:(?P<kind>note|section|clause|article|item|part|exhibit|schedule|annex|appendix|§) ?)?"
    r"(?P<number>\d+[a-z]?(?:\.\d+)*(?:\.[a-z]\b)?|[ivx]+|[a-z])\.? ?(?P<sub>(?:\(\w{1,4}\))*)",
    re.I,
)
_LETTERED = re.compile(r"(?<=[\divx])\.[a-z]\b(?:\.\w{1,4})*")
_LONGEST_UNENDED = 12
"""Pages, for a section whose end is not found."""
_NUMBERS_SKIPPED = 3
_ROMAN = "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx xxi xxii xxiii xxiv xxv".split()
_ANNEX = re.compile(r"(?i:schedule|exhibit|annex|appendix) [\dA-Z]{1,4}(?:$|[ :.–—-]+[A-Z])|IN WITNESS")


class Spot(NamedTuple):
    page: int
    block: int = 0
    character: int = 0


class Place(NamedTuple):
    start: Spot
    end: Spot
    """Where the next section starts."""
    title: str = ""


class _Line(NamedTuple):
    start: Spot
    text: str


def whole_page(number: int) -> Place:
    return Place(Spot(number), Spot(number + 1))


def cut_to(place: Place, pages: Sequence[Page]) -> list[Page]:
    """The pages of a place, without the text before and after it. A table is never cut."""
    kept = []
    for page in (page for page in pages if place.start.page <= page.number <= place.end.page):
        blocks = []
        for index, block in enumerate(page.blocks):
            if place.start[:2] <= (here := (page.number, index)) and Spot(*here) < place.end:
                first = place.start.character if here == place.start[:2] else 0
                last = place.end.character if here == place.end[:2] else None
                blocks.append(block if block.table else replace(block, text=block.text[first:last].strip()))
        if page.number == place.start.page or any(block.kind != "margin" for block in blocks):
            kept.append(replace(page, blocks=tuple(blocks)))
    return kept


def find_place(target: str, pages: Sequence[Page], outline: Sequence[OutlineEntry], position: int) -> Place | None:
    """`pages` are all that may be read; `position` is the page that "next" and "previous" start from."""
    wanted = " ".join(target.lower().split())
    numbers = [page.number for page in pages]
    steps = {
        "first": numbers[:1],
        "last": numbers[-1:],
        "next": [number for number in numbers if number > position][:1],
        "previous": [number for number in numbers if number < position][-1:],
    }
    if wanted in steps:
        return whole_page(steps[wanted][0]) if steps[wanted] else None
    labelled = re.sub(r"^(?:printed page|printed|label|page|p\.?) ", "", wanted)
    by_label = next((whole_page(p.number) for p in pages if p.label.lower() == labelled), None)
    if by_label or wanted.startswith(("printed ", "label ")):
        return by_label
    numbered = _NUMBERED.fullmatch(wanted)
    place = _numbered(numbered, pages) if numbered else _titled(wanted, pages, outline)
    # "7.B" may be printed so, or as an item B of section 7.
    as_items = _NUMBERED.fullmatch(_LETTERED.sub(lambda found: re.sub(r"\.(\w+)", r"(\1)", found[0]), wanted))
    return place or (_numbered(as_items, pages) if as_items and as_items[0] != wanted else None)


def page_number(target: str) -> int | None:
    found = re.fullmatch(r"(?:page |p\.? ?)?(\d{1,7})", target.strip(), re.I)
    return int(found[1]) if found else None


def _is_contents_page(page: Page) -> bool:
    """Most of its lines end in a page number."""
    lines = page.text.splitlines()
    listed = sum(bool(re.search(r"[A-Za-z.)] (?:\| )*\d{1,3}$", line)) for line in lines)
    return listed >= 6 and listed > 0.4 * len(lines)


def _lines(pages: Sequence[Page]) -> Iterator[_Line]:
    for page in (page for page in pages if not _is_contents_page(page)):
        for index, block in enumerate(page.blocks):
            for line in re.finditer(r".+", block.text) if block.kind != "margin" else ():
                yield _Line(Spot(page.number, index, line.start()), line[0])


def _first(pattern: str | re.Pattern[str], lines: Sequence[_Line]) -> _Line | None:
    """From where a pattern is first found."""
    compiled = re.compile(pattern)
    for start, text in lines:
        if found := compiled.search(text):
            return _Line(start._replace(character=start.character + found.start()), text[found.start() :])
    return None


def _between(lines: Sequence[_Line], first: _Line, end: Spot | None = None) -> list[_Line]:
    """What follows the first character of `first`, so that its own number is not found again."""
    rest = _Line(first.start._replace(character=first.start.character + 1), first.text[1:])
    return [rest, *(line for line in lines if first.start < line.start and (end is None or line.start < end))]


def _headings(kind: str, number: str) -> list[str]:
    """The ways in which a numbered heading is written, the surest first. `number` is a pattern."""
    is_clause = kind in ("section", "clause", "§", "article")
    word = "(?:section|clause|article|§)" if is_clause else kind
    ends = r"(?![\w(]|\.\d|,)[.:)]?"
    patterns = [rf"^(?i:{word} ?{number}){ends}(?: *[-–—:|.]? *[A-Z(“\"]|$)"]
    if is_clause or kind == "note":
        patterns.append(rf"^{'' if is_clause else '[(]?'}{number}{ends}(?: +(?:\| )?[A-Z(“\"]|(?<=\.)$)")
    if "." in number:
        patterns.append(rf"(?<=[.:;] ){number}{ends} +[A-Z(]")
    return patterns


def _following(number: str) -> list[str]:
    """What may be numbered next: after 8.2 come 8.3, 9 and 9.1, and after 7 come 7A and 8."""
    if number in _ROMAN[:-1]:
        return _ROMAN[_ROMAN.index(number) + 1 :][:_NUMBERS_SKIPPED]
    if number.isalpha():
        return [chr(ord(number[0]) + 1) * len(number)]
    parts = [int(part) for part in re.findall(r"\d+", number)]
    later = [
        ".".join(map(str, [*parts[:depth], part + step]))
        for depth, part in enumerate(parts)
        for step in range(1, _NUMBERS_SKIPPED + 1)
    ]
    lettered = number[:-1] + chr(ord(number[-1]) + 1) if number[-1].isalpha() else f"{number}a"
    return [*later, *(f"{one}.1" for one in later), lettered]


def _numbered(target: re.Match[str], pages: Sequence[Page]) -> Place | None:
    kind, number, lines = (target["kind"] or "section").lower(), target["number"], list(_lines(pages))
    notes = _first(r"(?i)^notes to .*statements$", lines) if kind == "note" else None
    in_order = sorted(lines, key=lambda line: notes is not None and line.start < notes.start)
    found = (
        (form, _first(pattern, in_order))
        for form, pattern in enumerate(
            _headings(kind, f"(?i:{re.escape(number)})" if "." in number else re.escape(number))
        )
    )
    form, heading = next((pair for pair in found if pair[1]), (0, None))
    if heading is None:
        return None
    # A heading that is written "Note 5" is not ended by an item of a list that is written "6.".
    successors = _headings(kind, f"(?i:{'|'.join(map(re.escape, _following(number)))})")[: None if form else 1]
    later = _between(lines, heading)
    ends = [line.start for pattern in successors if (line := _first(pattern, later))]
    if kind not in ("note", "item", "part"):
        own = target[0].split()
        ends += [start for start, text in later if _ANNEX.match(text) and text.lower().split()[:2] != own]
    end = min(ends, default=Spot(heading.start.page + _LONGEST_UNENDED + 1))
    for mark in re.findall(r"\((\w+)\)", target["sub"]):
        if (heading := _item(mark, _between(lines, heading, end))) is None:
            return None
        # (i) is either a numeral or the letter after (h).
        marks = dict.fromkeys([*_following(mark)[:1], *([chr(ord(mark) + 1)] if len(mark) == 1 else [])])
        siblings = (_item(other, _between(lines, heading, end)) for other in marks)
        end = min([end, *(sibling.start for sibling in siblings if sibling)])
    return Place(heading.start, end, shorten(heading.text, 120))


def _item(mark: str, lines: Sequence[_Line]) -> _Line | None:
    """One that opens a line is surer than one in a sentence, which may only refer to it."""
    written = rf"(?i:\({re.escape(mark)}\))"
    bare = rf"(?i:{re.escape(mark)})[.)] "
    patterns = (f"^{written}", f"^{bare}", rf"(?<=\s){written}", rf"(?<=[.:;] ){bare}")
    return next(filter(None, (_first(pattern, lines) for pattern in patterns)), None)


def _titled(wanted: str, pages: Sequence[Page], outline: Sequence[OutlineEntry]) -> Place | None:
    sought = set(terms(wanted))
    contents = {page.number for page in pages[:8] if _is_contents_page(page)}
    blocks = [(Spot(page.number, index), block) for page in pages for index, block in enumerate(page.blocks)]
    outline = [entry for entry in outline if entry.page not in contents]
    by_number = {page.number: page for page in pages}

    def spot_of(entry: OutlineEntry) -> Spot:
        own = enumerate(by_number.get(entry.page, Page(0)).blocks)
        return Spot(entry.page, next((index for index, block in own if block.text.startswith(entry.title[:25])), 0))

    titles: list[tuple[Spot, str, int | None]] = [(spot_of(entry), entry.title, entry.level) for entry in outline]
    titles += [(spot, block.text, None) for spot, block in blocks if block.kind == "heading"]
    titles += [(spot, block.table.title, None) for spot, block in blocks if block.table]
    matching = [found for found in titles if sought and sought <= set(terms(found[1]))]
    if not matching:
        return None
    start, title, level = min(matching, key=lambda found: (found[0].page in contents, len(terms(found[1]))))
    body = next((spot for spot, block in blocks if spot >= start and block.kind in ("paragraph", "table")), start)
    if level is None:
        ends = [spot for spot, block in blocks if block.kind == "heading"]
    else:
        ends = [spot for spot, _, other in titles if other is not None and other <= level]
    return Place(
        start, min((end for end in ends if end > body), default=Spot(start.page + _LONGEST_UNENDED + 1)), title
    )
