"""Find the place that "Note 12", "Section 8.2(a)", a printed page number or a heading names."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pincite.domain.documents import OutlineEntry, Page
from pincite.domain.text import shorten
from pincite.retrieval.terms import terms

_NUMBERED = re.compile(
    r"(?:(?P<kind>note|section|clause|article|item|part|exhibit|schedule|annex|appendix|§) ?)?"
    r"(?P<number>\d+[a-z]?(?:\.\d+)*|[ivx]+|[a-z])\.? ?(?P<sub>(?:\(\w{1,4}\))*)",
    re.I,
)
_LONGEST_SECTION = 12


class Place(NamedTuple):
    page: int
    last_page: int
    title: str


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
        return Place(steps[wanted][0], steps[wanted][0], "") if steps[wanted] else None
    labelled = re.sub(r"^(?:printed page|printed|label|page|p\.?) ", "", wanted)
    by_label = next((Place(p.number, p.number, "") for p in pages if p.label.lower() == labelled), None)
    if by_label or wanted.startswith(("printed ", "label ")):
        return by_label
    numbered = _NUMBERED.fullmatch(wanted)
    place = _numbered(numbered, pages) if numbered else _titled(wanted, pages, outline)
    return place and _with_end(place, outline, numbers[-1], subsection=bool(numbered and "." in numbered["number"]))


def page_number(target: str) -> int | None:
    found = re.fullmatch(r"(?:page |p\.? ?)?(\d{1,7})", target.strip(), re.I)
    return int(found[1]) if found else None


def _is_contents_page(page: Page) -> bool:
    """Most of its lines end in a page number."""
    lines = page.text.splitlines()
    listed = sum(bool(re.search(r"[A-Za-z.)] (?:\| )*\d{1,3}$", line)) for line in lines)
    return listed >= 6 and listed > 0.4 * len(lines)


def _lines(pages: Sequence[Page]) -> Iterator[tuple[int, str]]:
    for page in pages:
        if not _is_contents_page(page):
            yield from ((page.number, line) for b in page.blocks if b.kind != "margin" for line in b.text.splitlines())


def _numbered(target: re.Match[str], pages: Sequence[Page]) -> Place | None:
    kind, number = (target["kind"] or "section").lower(), re.escape(target["number"])
    is_clause = kind in ("section", "clause", "§", "article")
    word = "(?:section|clause|article|§)" if is_clause else kind
    ends = r"(?![\w(]|\.\d|,)[.:)]?"
    patterns = [rf"(?i:{word} ?{number}){ends}(?: *[-–—:|.]? *[A-Z(“\"]|$)"]
    if is_clause or kind == "note":
        patterns.append(rf"\(?{number}{ends} +(?:\| )?[A-Z(“\"]")
    if "." in target["number"]:
        patterns.append(rf".*[.:;] {number}{ends} +[A-Z(]")
    lines = list(_lines(pages))
    if kind == "note":
        start = next((i for i, (_, line) in enumerate(lines) if re.match(r"notes to .*statements$", line, re.I)), 0)
        lines = lines[start:] + lines[:start]
    for pattern in patterns:
        index = next((i for i, (_, line) in enumerate(lines) if re.match(pattern, line)), None)
        if index is not None:
            return _subclause(lines[index:], target["sub"], target["number"])
    return None


def _subclause(lines: list[tuple[int, str]], marks: str, number: str) -> Place | None:
    start = 0
    sibling = re.compile(r"(?:section )?\d+" + r"\.\d+" * number.count(".") + r"\.? +[A-Z]", re.I)
    end = next((index for index, (_, line) in enumerate(lines) if index and sibling.match(line)), len(lines))
    for mark in re.findall(r"\(\w+\)", marks):
        pattern = re.compile(rf"(?:^|\s){re.escape(mark)}", re.I)
        found = next((index for index in range(start, end) if pattern.search(lines[index][1])), None)
        if found is None:
            return None
        start = found
    return Place(lines[start][0], lines[start][0], shorten(lines[start][1], 120))


def _titled(wanted: str, pages: Sequence[Page], outline: Sequence[OutlineEntry]) -> Place | None:
    sought = set(terms(wanted))
    contents = {page.number for page in pages[:8] if _is_contents_page(page)}
    titles = [(entry.page, entry.title) for entry in outline if entry.page not in contents]
    titles += [(page.number, b.text) for page in pages for b in page.blocks if b.kind == "heading"]
    titles += [(page.number, table.title) for page in pages for table in page.tables]
    matching = [(page, title) for page, title in titles if sought and sought <= set(terms(title))]
    if not matching:
        return None
    page, title = min(matching, key=lambda found: (found[0] in contents, len(terms(found[1]))))
    return Place(page, page, title)


def _with_end(place: Place, outline: Sequence[OutlineEntry], last: int, *, subsection: bool) -> Place:
    own = next(
        (i for i, e in enumerate(outline) if e.page == place.page and place.title.startswith(e.title[:25])), None
    )
    if own is None or subsection:
        end = next((entry.page for entry in outline if entry.page > place.page), last)
        return place._replace(last_page=min(end, place.page + 1))
    end = next((entry.page for entry in outline[own + 1 :] if entry.level <= outline[own].level), last)
    return place._replace(last_page=max(place.page, min(end, place.page + _LONGEST_SECTION)))
