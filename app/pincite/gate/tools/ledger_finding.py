"""Find the ledgers that a question may be about, among all the books that the user may read."""

from collections.abc import Callable, Collection, Sequence
from math import log

from msgspec.structs import replace

from pincite.domain.days import days_named, periods_in, without_periods
from pincite.domain.ledgers import Ledger, LedgerColumn, Match, Mention, Source
from pincite.domain.library import Document
from pincite.gate.tools.ledger_shelf import Shelf
from pincite.readers.formats import is_spreadsheet
from pincite.retrieval.ledger_words import ColumnValues, Word, best_mentions, label, words_of
from pincite.retrieval.ledgers import are_one, fit_together, header_words, stem_of
from pincite.retrieval.terms import STOPWORDS
from pincite.store.ledger_cells import ORDINARY, LedgerCells
from pincite.store.ledger_queries import Engine

_MOST_DOCUMENTS = 150
_MOST_MATCHES = 9
_MOST_INDEXED = 20_000
_MOST_SOUGHT = 8
_SHARED = 0.8


def may_hold_a_ledger(document: Document) -> bool:
    return is_spreadsheet(document.name) or document.card.kind in ("ledger", "statement")


def matches(shelf: Shelf, documents: Sequence[Document], question: str, wanted: Collection[str]) -> list[Match]:
    """The best first, with those of the documents `wanted` always among them."""
    words = words_of(question)
    books = _likeliest([document for document in documents if may_hold_a_ledger(document)], words, wanted)
    closed = [document for document in books if not shelf.is_open(document)]
    stems = {stem_of(document.name) for document in books if document not in closed}
    # One that is partly closed is still found, so that the question is denied and not left to another ledger.
    opened = [document for document in books if document not in closed or stem_of(document.name) not in stems]
    families = shelf.kept("families", [document.name for document in opened], lambda: _families(shelf, opened))
    in_names = [label(*_names(cells.ledger)).likeness(words) for cells in families]
    rarity = tuple(_rarity(sum(own[at] > 0 for own in in_names), len(families)) for at in range(len(words)))
    indexes = [_indexed(shelf, cells) for cells in families]
    in_values = [[any(column.has(word) for column in columns) for word in words] for columns in indexes]
    holders = [sum(own[at] for own in in_values) for at in range(len(words))]
    years = {period.year for period in periods_in(question)} - {0}

    def fit(at: int) -> float:
        ledger = families[at].ledger
        in_headers = label(*(column.name for column in ledger.columns)).likeness(words)
        found = zip(words, in_names[at], rarity, in_values[at], holders, in_headers, strict=True)
        total = sum(
            max(1.5 * name * rare, value * _rarity(count, len(families)), 0.4 * header)
            for word, name, rare, value, count, header in found
            if word.text not in STOPWORDS
        )
        spans = [(c.first, c.last) for c in ledger.columns] + [(one.first, one.last) for one in ledger.sources]
        ends = [day.year for span in spans for day in span if day]
        is_wanted = any(source.document in wanted for source in ledger.sources)
        return total + 0.7 * bool(ends and any(min(ends) <= year <= max(ends) for year in years)) + 9 * is_wanted

    best = sorted(range(len(families)), key=lambda at: -fit(at))[:_MOST_MATCHES]
    mentions = {at: best_mentions([*indexes[at], *_too_many_to_index(families[at], words)], words) for at in best}
    lacking = {at: _named_alike(families[at].ledger, closed) for at in best}
    lists = [at for at in best if mentions[at] and not lacking[at]]
    return [
        Match(
            families[at].ledger,
            mentions[at]
            + tuple(one for own in lists for one in _looked_up(shelf, families[at], families[own], mentions[own])),
            tuple(in_names[at]),
            rarity,
            lacking[at],
        )
        for at in best
    ]


def _looked_up(shelf: Shelf, cells: LedgerCells, listing: LedgerCells, mentions: Sequence[Mention]) -> list[Mention]:
    """What is named in a list, such as the suppliers on hold, as values of the ledger's own column of them."""
    names = [source.document for one in (cells, listing) for source in one.ledger.sources]
    if listing is cells or listing.ledger.rows >= _MOST_INDEXED or cells.ledger.with_role("date") is None:
        return []
    keys = shelf.kept(("keys", cells.ledger.position, listing.ledger.position), names, lambda: _keys(cells, listing))
    found = []
    for column, key in keys[:1]:
        for one in (one for one in mentions if one.column != key and one.rank == 0 and one.share > _SHARED):
            rows = zip(*(listing.table[f"t{at}"].to_pylist() for at in (key, one.column)), strict=True)
            values = tuple(own for own, value in rows if value in one.values)
            where = f"{listing.ledger.columns[one.column].name} in {listing.ledger.name} is {one.values[0]}"
            found.append(replace(one, column=column, values=values, passed_over=0, looked_up=where))
    return found


def _keys(cells: LedgerCells, listing: LedgerCells) -> list[tuple[int, int]]:
    """Each column of a ledger whose values a list has, with the list's column that has each of them once."""

    def texts(own: LedgerCells, is_wanted: Callable[[LedgerColumn], bool]) -> dict[int, set[str]]:
        columns = (at for at, one in enumerate(own.ledger.columns) if one.kind == "text" and is_wanted(one))
        return {at: {value.lower() for value in own.table[f"t{at}"].unique().to_pylist() if value} for at in columns}

    def is_a_key(column: LedgerColumn) -> bool:
        """A dated table is a list only if it is one of parties, as with the day on which each supplier was set up."""
        is_of_parties = column.role == "party" and listing.ledger.rows < cells.ledger.rows
        is_a_list = is_of_parties or listing.ledger.with_role("date", "period") is None
        return is_a_list and column.distinct == column.filled > 1

    keys = texts(listing, is_a_key)
    columns = texts(cells, lambda column: 1 < column.distinct <= _MOST_INDEXED) if keys else {}
    return [(at, key) for at, own in columns.items() for key in keys if len(own & keys[key]) >= _SHARED * len(own)]


def _rarity(holders: int, count: int) -> float:
    return 1 - log(holders) / log(count + 8) if holders else 0.0


def _likeliest(books: list[Document], words: Sequence[Word], wanted: Collection[str]) -> list[Document]:
    """In a large library, by their names. The files of one ledger are taken or left together."""
    if len(books) <= _MOST_DOCUMENTS:
        return books
    by_stem: dict[str, list[Document]] = {}
    for document in books:
        by_stem.setdefault(stem_of(document.name), []).append(document)

    def fit(stem: str) -> float:
        card = by_stem[stem][0].card
        return sum(label(stem, card.title).likeness(words)) + 9 * any(one.name in wanted for one in by_stem[stem])

    kept: list[Document] = []
    for stem in sorted(by_stem, key=lambda stem: -fit(stem)):
        if len(kept) < _MOST_DOCUMENTS:
            kept += by_stem[stem]
    return sorted(kept, key=lambda document: document.name)


def _families(shelf: Shelf, documents: Sequence[Document]) -> list[LedgerCells]:
    printed = (cells for document in documents for cells in shelf.tables(document) if not cells.ledger.is_cover)
    tables = [shelf.turned(cells) or cells for cells in printed]
    families: list[list[Ledger]] = []
    for ledger in sorted((cells.ledger for cells in tables), key=_opening):
        own = next((one for one in families if _joins(one, ledger)), None)
        if own:
            own.append(ledger)
        else:
            families.append([ledger])
    sources = (([Source(one.document, one.position) for one in family], family[0].is_by_period) for family in families)
    return [shelf.ledger(own, by_period=is_by_period) for own, is_by_period in sources]


def _joins(family: Sequence[Ledger], ledger: Ledger) -> bool:
    """The first test is cheap, and rules out nearly all."""
    return fit_together([family[0], ledger]) and are_one(family[-1], ledger) and fit_together([*family, ledger])


def _opening(ledger: Ledger) -> tuple[str, str, int]:
    first = min((column.first for column in ledger.columns if column.first), default="")
    return str(first), ledger.document, ledger.position


def _names(ledger: Ledger) -> list[str]:
    """A column of one value, such as the entity, says whose ledger it is."""
    files = (f"{source.document.rpartition('.')[0]} {source.sheet}" for source in ledger.sources)
    constant = (
        c.commonest[0]
        for c in ledger.columns
        if c.commonest and c.filled >= ledger.rows and not c.is_derived
        if c.distinct <= (1 if c.role == "party" else len(ledger.sources))
    )
    return [*dict.fromkeys(without_periods(text[:300]) for text in (*files, ledger.title, *constant))]


def _indexed(shelf: Shelf, cells: LedgerCells) -> list[ColumnValues]:
    def index() -> list[ColumnValues]:
        import pyarrow.compute

        def values(at: int, aside: int) -> list[str]:
            rows = cells.table[f"t{at}"].filter(pyarrow.compute.equal(cells.table["aside"], aside))
            return [value for value in rows.unique().to_pylist() if value]

        return [
            ColumnValues(
                at, {*values(at, ORDINARY), *values(at, at)}, () if column.role == "status" else {*values(at, at)}
            )
            for at, column in enumerate(cells.ledger.columns)
            if column.kind == "text" and column.role != "file" and 0 < column.distinct <= _MOST_INDEXED
        ]

    sources = cells.ledger.sources
    return shelf.kept(
        ("index", *(source.position for source in sources)), [source.document for source in sources], index
    )


def _too_many_to_index(cells: LedgerCells, words: Sequence[Word]) -> list[ColumnValues]:
    headers = header_words(" ".join(column.name for column in cells.ledger.columns))
    sought = [w.stem for w in words if w.text not in STOPWORDS and w.stem not in headers and len(w.text) > 2]
    large = [at for at, c in enumerate(cells.ledger.columns) if c.kind == "text" and c.distinct > _MOST_INDEXED]
    with Engine() as engine:
        # Word by word too, so that the values of a rare one are not crowded out by those of a common one.
        ways = [sought, *([word] for word in sought[:_MOST_SOUGHT] if sought[1:])] if sought else []
        return [ColumnValues(at, {one for way in ways for one in engine.values_with(cells, at, way)}) for at in large]


def _named_alike(ledger: Ledger, closed: Sequence[Document]) -> tuple[Source, ...]:
    stems = {stem_of(source.document) for source in ledger.sources}
    alike = ((d.name, days_named(d.name.rpartition("/")[2])) for d in closed if stem_of(d.name) in stems)
    return tuple(Source(name, 0, "", *(days or (None, None))) for name, days in alike)
