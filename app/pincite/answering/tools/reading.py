"""`list`, and the five reading tools."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from pincite.answering.evidence.handles import Excerpt, Extract, Part
from pincite.answering.tools import shapes
from pincite.answering.tools.ledgers import shown_columns
from pincite.answering.tools.library import Library
from pincite.answering.tools.tool import Name, Number, Result, Scope, Text, granted
from pincite.domain.answers import Citation
from pincite.domain.documents import Page
from pincite.domain.errors import UsageError
from pincite.domain.library import Document, Hit, Match, Overview
from pincite.domain.text import listed, shorten
from pincite.readers.formats import is_spreadsheet
from pincite.retrieval.passages import split_page

_LONGEST_TITLE = 80
_MOST_HEADINGS = 80
_DEEPEST_LEVEL = 6
_LONGEST_WHOLE_TABLE = 2500
_DOCUMENTS_COUNTED = 20
_OVERLAP = 30

Target = Annotated[Text, Meta(description='"5", "printed 5", "Note 12", "Section 8.2(a)", a heading, or "next"')]


def list_(library: Library, about: Text | None = None, in_: Scope = ()) -> Result:
    """List the documents with their kinds, parties and dates. `about` keeps those whose names or cards fit it."""
    documents = library.gate.documents()
    if about:
        documents = [documents[index] for index in library.ranked(about, [("", card_line(d)) for d in documents], 12)]
    return Result([{"document": d.name, "pages": d.pages} for d in documents], map(card_line, documents))


def search(library: Library, query: Text, limit: Annotated[int, Meta(ge=1, le=200)] = 10, in_: Scope = ()) -> Result:
    """Find the best passages, best first. Use the words that the document would; name the company and period."""
    hits = library.search(query, limit)
    return Result(shapes.of_hits(hits), shown_hits(hits))


def open_(library: Library, document: Name) -> Result:
    """Show a document's card, outline and list of tables, or the columns of a spreadsheet."""
    overview = granted(library.gate.open(document))
    return Result(shapes.of_overview(overview), _shown_overview(library, overview))


def navigate(
    library: Library,
    document: Name,
    target: Target,
    from_: Annotated[Number, Meta(description="The page where next and previous start")] | None = None,
) -> Result:
    """Go to a section, note or heading, and return its text."""
    section = granted(library.gate.section(document, target, from_ or 0))
    return Result(
        section.location, _shown_pages(library, section.location.document, section.pages, section.first_block)
    )


def read(
    library: Library,
    document: Name,
    page: Annotated[Number, Meta(description="Counted from 1 in file order")] | None = None,
    section: Annotated[Text, Meta(description="Any target that navigate takes")] | None = None,
) -> Result:
    """Read one page or section, with its tables. With neither, read the whole document, which may be long."""
    if page and section:
        raise UsageError("Give `page` or `section`, not both.")
    if section:
        location, pages, first_block = granted(library.gate.section(document, section))
        name = location.document
    else:
        pages, first_block = library.read(document, [page] if page else None), 0
        name = library.gate.full_name(document)
    return Result(shapes.of_pages(name, pages), _shown_pages(library, name, pages, first_block))


def grep(
    library: Library,
    pattern: Text,
    document: Name | None = None,
    regex: Annotated[bool, Meta(description="true: only as an expression; false: only as a phrase")] | None = None,
    context: Annotated[int, Meta(ge=1, le=2000, description="Characters on each side")] = 80,
    in_: Scope = (),
) -> Result:
    """Find every match of a phrase or RE2 regular expression, whatever its case, in one document or in all."""
    matches = granted(library.gate.grep(pattern, document, regex=regex, context=context))
    counts = Counter(match.document for match in matches)
    among = ", ".join(f"{count} in {name}" for name, count in counts.most_common(_DOCUMENTS_COUNTED))
    summary = [f"{len(matches)} matches in {len(counts)} documents: {among}."] if matches else []
    return Result(
        matches, [*summary, *(Extract(m.text, (Citation(m.document, m.page, m.text),)) for m in _merged(matches))]
    )


def _merged(matches: list[Match]) -> list[Match]:
    """Matches whose surroundings overlap are shown as one."""
    merged = matches[:1]
    for match in matches[1:]:
        last = merged[-1]
        start = (
            last.text.rfind(match.text[:_OVERLAP]) if (last.document, last.page) == (match.document, match.page) else -1
        )
        if start >= 0 and match.text.startswith(last.text[start:]):
            merged[-1] = replace(last, text=last.text[:start] + match.text)
        else:
            merged.append(match)
    return merged


def card_line(document: Document) -> str:
    card = document.card
    period = f"Q{card.quarter} {card.fiscal_year}" if card.quarter else str(card.fiscal_year or "")
    facts = [card.kind, shorten(card.title, _LONGEST_TITLE), listed(list(card.parties)), period, card.period_end]
    return "; ".join(map(str, filter(None, [document.name, *facts, f"{document.pages} pages"])))


def shown_hits(hits: Iterable[Hit]) -> Iterator[Part]:
    for hit in hits:
        if hit.passage is None:
            yield f"{hit.document} ({hit.excerpt}) may be relevant, but the policy does not let you read it."
        else:
            table = hit.passage.table
            is_long = table and (table.lines or len(hit.passage.text) > _LONGEST_WHOLE_TABLE)
            yield Excerpt(hit.document, hit.passage, frozenset(hit.excerpt.splitlines()) if is_long else None)


def _shown_overview(library: Library, overview: Overview) -> Iterator[Part]:
    outline = overview.contents.outline
    yield " ".join([card_line(overview.document), *overview.document.notices])
    if is_spreadsheet(overview.document.name) or overview.document.card.kind == "ledger":
        yield from shown_columns(library, overview.document.name)
        return
    levels = range(1, _DEEPEST_LEVEL + 1)
    deepest = max((n for n in levels if sum(entry.level <= n for entry in outline) <= _MOST_HEADINGS), default=1)
    yield from (f"p. {e.page}: {shorten(e.title, _LONGEST_TITLE)}" for e in outline if e.level <= deepest)
    if deeper := sum(entry.level > deepest for entry in outline):
        yield f"{deeper} lesser headings are left out."
    for table in sorted(overview.contents.tables, key=lambda table: not table.statement):
        yield f"p. {table.page}: table of {table.rows} rows, {shorten(table.title, _LONGEST_TITLE)}"


def _shown_pages(library: Library, name: str, pages: list[Page], first_block: int) -> Iterator[Part]:
    for page in pages:
        if page.has_unread_print:
            yield f"Some print on page {page.number} of {name} could not be read, so its silence proves nothing."
        for passage in split_page(page, library.settings.chunking.passage_characters):
            yield Excerpt(name, replace(passage, block=passage.block + (first_block if page is pages[0] else 0)))
