"""Put each written question to a library through the product's own candidates, and mark which of them are right."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import Any
from zlib import crc32

from msgspec.structs import replace

from pincite.answering.evidence.ledgers import Book, Filter
from pincite.answering.propose.queries import Candidate, with_rows
from pincite.answering.propose.query_parts import PARTS, Comparison, passing, report_from, rows_of_sides
from pincite.answering.propose.query_shapes import Shaping
from pincite.answering.question.ledger_terms import Terms
from pincite.answering.score.ledger_features import filter_option, source_option, use_options, want_options
from pincite.answering.score.ledger_network import Option
from pincite.answering.score.ledger_readings import gives
from pincite.books.year_ends import year_end_of
from pincite.domain.days import without_periods
from pincite.domain.errors import UsageError
from pincite.domain.ledgers import Condition, Ledger, LedgerQuery, Report, Source
from pincite.domain.library import Document
from pincite.domain.settings import Firm
from pincite.gate.access import Access
from pincite.gate.task import Task
from pincite.gate.tools.ledger_finding import matches
from pincite.gate.tools.ledger_shelf import Shelf
from pincite.retrieval.ledger_words import label as label_of
from pincite.retrieval.ledger_words import words_of
from pincite.retrieval.terms import STOPWORDS
from pincite.store.ledger_cells import LedgerCells
from pincite.store.ledger_queries import Engine
from training.ledger_books import BOOKS
from training.ledger_labels import Columns, Label, Written, parsed

Choice = tuple[Sequence[Option], Sequence[bool]]
"""Some options, and which of them are right. A single one is chosen against nothing."""

_OWNERS = {(book.get("library", ""), book["name"].partition("{}")[0].strip()): book["firm"] for book in BOOKS}
_LIBRARIES = {library for library, _ in _OWNERS}
_GROUPS = 3
"""The fictional ledgers that were written for no library are put into this many, each organisation's together."""
_RIVALS = 2
_NAMED = Counter(stem for stem, _ in {(w.stem, firm) for (_, name), firm in _OWNERS.items() for w in words_of(name)})
_KINDS_OF_BOOK = {stem for stem, firms in _NAMED.items() if firms > 2}
"""Words that the files of several organisations have in their names."""


class Library:
    """Stands in for the gate, without its record of each look, and remembers which rows pass each condition."""

    def __init__(self, task: Task) -> None:
        access = Access.of(task)
        self.documents = access.view().documents
        self.shelf = Shelf(access, access.view())
        self.rows: dict[object, int] = {}
        self._columns: dict[object, Columns] = {}

    def cells(self, query: LedgerQuery) -> LedgerCells:
        return self.shelf.ledger([Source(query.document, query.position), *query.others], by_period=query.by_period)

    def matching(self, query: LedgerQuery) -> list[int]:
        key = query.document, query.position, query.others
        if unknown := [one for one in query.conditions if (key, one) not in self.rows] or (key, None) not in self.rows:
            unknown = [] if unknown is True else unknown
            with Engine() as engine:
                engine.load(replace(query, conditions=tuple(unknown)), self.cells(query))
                self.rows |= {(key, one): rows for one, rows in zip((None, *unknown), engine.matching(), strict=True)}
        return [self.rows[key, one] for one in (None, *query.conditions)]

    def columns(self, ledger: Ledger) -> Columns:
        if (key := ledger.sources) not in self._columns:
            self._columns[key] = Columns(self.cells(ledger.query("rows", (0,))))
        return self._columns[key]

    def beside(self, written: Written) -> list[Document]:
        """The documents of the library that a question is put to."""
        group = group_of(written.library, written.ledger)
        return [one for name, one in self.documents.items() if group_of(*_placed(name)) == group]

    def named(self, written: Written, *, is_alone: bool = False) -> Ledger:
        beside = self.beside(written)
        own = [one for one in beside if Path(one.name).stem in written.ledger.split(" + ")]
        own = own or [one for one in beside if Path(one.name).stem.startswith(written.ledger)]
        names = [one.name for one in own]
        found = [one.ledger for one in matches(self.shelf, own if is_alone else beside, "", names)]
        found = [one for one in found if any(source.document in names for source in one.sources)]
        found.sort(key=lambda one: (one.with_role("date") is None, one.position))
        if not found:
            raise UnreadError("no ledger")
        if not {*names} <= {source.document for source in found[0].sources}:
            raise UnreadError("files not joined")
        return found[0]


class UnreadError(Exception):
    """The product does not read some files as the one ledger that they are."""


@cache
def _placed(document: str) -> tuple[str, str]:
    path = Path(document)
    return path.parent.name if path.parent.name in _LIBRARIES else "", path.stem


@cache
def owner_of(library: str, name: str) -> str:
    firms = (firm for (own, start), firm in _OWNERS.items() if own == library and name.startswith(start))
    return f"{library} {next(firms, name.split()[0])}".strip()


@cache
def group_of(library: str, name: str) -> str:
    """The public files are a library of their own."""
    is_fictional = any(not own and name.startswith(start) for own, start in _OWNERS)
    return library or (f"{crc32(owner_of(library, name).encode()) % _GROUPS}" if is_fictional else "public")


@dataclass
class Example:
    written: Written
    books: list[Book]
    own: Book | None
    """Of the ledger that is meant, if the search found it."""
    label: Label | None = None
    report: Report | None = None
    result: object = None
    right: list[Filter] | None = None
    """None if the filters that are meant are not all among the candidates."""
    neutral: set[int] = field(default_factory=set)
    """The ids of filters that come to the same as a right one."""
    choices: list[Choice] = field(default_factory=list)
    filters: dict[int, list[Filter]] = field(default_factory=dict)
    fault: str = ""

    @property
    def owner(self) -> str:
        return owner_of(self.written.library, self.written.ledger)

    def filters_of(self, library: Library, book: Book) -> list[Filter]:
        if id(book) not in self.filters:
            self.filters[id(book)] = with_rows(library, book)  # type: ignore[arg-type]
        return self.filters[id(book)]

    def is_right(self, library: Library, one: Candidate) -> bool:
        if self.report is None or one.book is not self.own:
            return False
        query, sides = one.report.query, rows_of_sides(one.book, one.filters, one.chosen)
        columns = library.columns(one.book.ledger)
        results = [columns.result(one.report, sides)]
        if one.report.against and one.report.comparison == "difference" and not self.report.verdict and not query.order:
            results.append(columns.result(replace(one.report, query=one.report.against, against=query), sides[::-1]))
        wanted = self.report.query.limit
        is_as_many = query.limit == wanted or (query.limit > wanted > 1) or not query.order
        # A yes or no that was not asked for does no harm, but one that is the wrong way round does.
        is_contrary = {one.report.verdict, self.report.verdict} == {"more", "less"}
        return self.result in results and is_as_many and not is_contrary


def examples(library: Library, questions: Sequence[Written]) -> Iterator[Example]:
    chance, ledgers, thread = random.Random(0), dict[object, Ledger](), list[Report]()
    among: list[Document] = []
    for written in questions:
        key = written.ledger, written.is_of_one_file and written.is_open, written.library
        try:
            ledger = ledgers[key] = ledgers.get(key) or library.named(written, is_alone=key[1])
        except UnreadError as error:
            yield Example(written, [], None, fault=str(error))
            continue
        if not written.follows:
            # Some new questions come after another, which they do not lean on.
            thread = thread if chance.random() < 0.15 else []
            names, owner = {source.document for source in ledger.sources}, owner_of(written.library, written.ledger)
            everything = library.beside(written)
            is_own = (
                chance.random() < (0.3 if written.is_open else 0.1)
                and not (written.is_open and written.label == "none")
                and not (key[1] or written.is_phrased or written.library)
            )
            own = [one for one in everything if owner_of(*_placed(one.name)) == owner]
            among = (
                own if is_own else [one for one in everything if one.name in names] if written.is_open else everything
            )
        terms = Terms(written.question)
        found = matches(library.shelf, among, terms.text, [report.query.document for report in thread])
        books = [Book(terms, match, year_end_of(match.ledger, Firm(), ()), thread) for match in found]
        example = Example(written, books, next((book for book in books if book.ledger.sources == ledger.sources), None))
        try:
            _mark(library, example, ledger)
        except (UsageError, ValueError, IndexError) as error:
            example.fault = f"label: {error}"
        thread = [example.report, *thread[:1]] if example.report else []
        yield example


def _mark(library: Library, example: Example, ledger: Ledger) -> None:
    book, is_none = example.own, example.written.is_unanswerable
    if book:
        example.choices.append(([source_option(book, "none")], [is_none]))
    if is_none:
        return
    label = example.label = parsed(example.written.label, ledger)
    if (
        any(Path(one.document).stem == example.written.ledger for one in ledger.sources)
        and (example.written.is_of_one_file or example.written.library)
        and (file := ledger.with_role("file")) is not None
        and all(one.column != file for one in (*label.shared, *label.first))
    ):
        label.shared.append(
            Condition(
                file,
                "is",
                tuple(one.label for one in ledger.sources if Path(one.document).stem == example.written.ledger),
            )
        )
    if book is None:
        example.fault = "ledger not found"
        return
    others = (one for one in example.books if one is not book)
    if rivals := sorted(others, key=lambda one: owner_of(*_placed(one.ledger.document)) != example.owner)[:_RIVALS]:
        example.choices.append(([*map(source_option, (book, *rivals))], [True] + [False] * len(rivals)))
    filters, conditions = example.filters_of(library, book), [*label.shared, *label.first, *label.second]
    if any(side not in book.sides for side in label.measure.sides):
        raise ValueError(f"no such side: {label.measure.sides}")
    if label.form[0] == "closing":
        # Any period that ends on that day will do.
        ends = {
            one.condition.operands[-1]: one.condition
            for one in filters
            if one.is_of_time and one.condition.test == "between"
        }
        conditions = [ends.get(one.operands[-1], one) if one.operands else one for one in conditions]
    rows = library.matching(replace(ledger.query("rows", (0,)), conditions=tuple(conditions)))[1:]
    meant = [Filter(condition, "meant", (), (), rows=own) for condition, own in zip(conditions, rows, strict=True)]
    for one in meant:
        if one.condition.test == "is" and not one.rows and ledger.columns[one.condition.column].kind == "text":
            raise ValueError(f"no such value: {one.condition.operands}")
    counts = len(label.shared), len(label.shared) + len(label.first)
    sides = tuple(range(*counts)), tuple(range(counts[1], len(meant)))
    chosen = _parts(label, Comparison(label.comparison, *sides, label.is_of_columns))
    example.report = report_from(book, meant, chosen)
    example.result = library.columns(ledger).result(example.report, rows_of_sides(book, meant, chosen))
    groups = [
        _standing_for(book, [meant[at] for at in own], meant, filters, example.neutral)
        for own in (range(counts[0]), *sides)
    ]
    if any(group is None for group in groups):
        example.fault = "filter not offered"
        return
    shared, first, second = (group or [] for group in groups)
    taken = {at for one in (*shared, *first, *second) for at in one.words}
    for one in filters:
        is_all = one.rows & book.ordinary == book.ordinary
        if is_all and one.kind == "period" and not one.facts.get("open") and taken.isdisjoint(one.words):
            shared.append(one)
            taken |= set(one.words)
        elif is_all and one.kind == "carried":
            example.neutral.add(id(one))
    if not any(one.is_of_time for one in (*shared, *first, *second)):
        shared += _making_up_the_whole(book, [one for one in filters if taken.isdisjoint(one.words)])
    right = example.right = [*shared, *first, *second]
    places = tuple(range(len(shared), len(shared) + len(first))), tuple(range(len(shared) + len(first), len(right)))
    example.choices += [*_filter_choices(example, book, filters, right), *_word_choices(example, book, label, right)]
    given = gives(book, example.report, label.measure.sides)
    example.choices += [([option], [given[option.value]]) for option in want_options(book.terms)]
    example.choices += _shape_choices(
        library,
        example,
        Shaping(book, right),
        _parts(label, Comparison(label.comparison, *places, label.is_of_columns)),
    )


def _making_up_the_whole(book: Book, filters: Sequence[Filter]) -> list[Filter]:
    """A label leaves out months that together are the whole ledger, but each of them is meant."""
    found: list[Filter] = []
    for one in (one for one in filters if one.kind == "period" and one.tags[0] == "in" and one.rows):
        found += [one] * all(set(one.words).isdisjoint(other.words) and not one.rows & other.rows for other in found)
    return found if found and passing(book, found) == book.ordinary else []


def _parts(label: Label, comparison: Comparison) -> list[Any]:
    group, subgroup = (*label.groups, None, None)[:2]
    return [label.form, label.measure, group, subgroup, comparison, label.number, label.verdict]


def _standing_for(
    book: Book, own: list[Filter], meant: Sequence[Filter], filters: Sequence[Filter], neutral: set[int]
) -> list[Filter] | None:
    """The candidates that pass the same rows as some filters of a label."""
    found: list[Filter] = []
    for column in dict.fromkeys((one.condition.column, one.condition.test) for one in own):
        alike = [one for one in own if (one.condition.column, one.condition.test) == column]
        rest = passing(book, [one for one in meant if one.condition.column != column[0]])
        together = Filter(alike[0].condition, "meant", (), (), rows=passing(book, alike))
        ways = [[_equivalents(book, one, filters, rest) for one in way] for way in (alike, [together])]
        if book.ordinary == together.rows and not all(ways[0]):
            continue
        if not (way := next((way for way in ways if all(way)), None)):
            return None
        for same in way:
            taken = {at for one in found for at in one.words}
            found.append(next((one for one in same if taken.isdisjoint(one.words)), same[0]))
            neutral |= {id(one) for one in same if one.kind == found[-1].kind or one.kind == "carried"}
    return found


def _equivalents(book: Book, meant: Filter, filters: Sequence[Filter], rest: int) -> list[Filter]:
    """The best first."""
    column, test = book.ledger.columns[meant.condition.column], meant.condition.test
    is_of_time = column.kind == "date" or column.role == "file"

    def sameness(one: Filter) -> int:
        own = one.condition
        if _plain(own) == _plain(meant.condition):
            return 3
        is_negated = own.test.endswith("not") != test.endswith("not")
        is_kin = (
            (one.is_of_time and is_of_time)
            or own.column == meant.condition.column
            or (one.kind == "value" and column.kind == "text")
        )
        if (
            is_negated
            or not is_kin
            or not meant.rows
            or (one.kind == "implied" and column.kind != "text")
            or (one.kind == "number" and own.test[0] != test[0])
        ):
            return 0
        if one.kind in ("relative", "period") and (own.test == "between" or own.test == "is") != (
            test in ("between", "is")
        ):
            return 0
        if one.rows == meant.rows:
            return 3 if one.kind == "value" or column.role == "file" else 2
        return int(
            one.kind == "value"
            and own.column == meant.condition.column
            and bool(rest & meant.rows)
            and one.rows & rest == meant.rows & rest
        )

    def worth(one: Filter) -> tuple[float, ...]:
        strength = one.facts.get("share", 1) * one.facts.get("likeness", 1)
        is_named = bool(one.words) and (strength > 0.45 or not book.is_followed_up)
        return is_named, sameness(one), one.kind == "carried", len(one.words) * strength, -one.facts.get("age", 0)

    return sorted((one for one in filters if sameness(one)), key=worth, reverse=True)


def _plain(condition: Condition) -> object:
    def plain(operand: str) -> object:
        try:
            return float(operand)
        except ValueError:
            return operand.lower()

    return condition.column, condition.test, condition.other, frozenset(map(plain, condition.operands))


def _filter_choices(example: Example, book: Book, filters: Sequence[Filter], right: Sequence[Filter]) -> list[Choice]:
    chosen = set(map(id, right))
    return [
        ([filter_option(book, one)], [id(one) in chosen])
        for one in filters
        if id(one) in chosen or id(one) not in example.neutral
    ]


def _word_choices(example: Example, book: Book, label: Label, right: Sequence[Filter]) -> Iterator[Choice]:
    words = book.terms.words
    first, *rest = without_periods(Path(book.ledger.document).stem).split()
    names = [first, *takewhile(lambda word: word.istitle() or word in STOPWORDS, rest)]
    owner, measured = label_of(" ".join(names)).likeness(words), label.form[0] not in ("count", "list", "duplicates")
    columns = [*(group.column for group in label.groups), *(label.measure.columns if measured else ())]
    uses = {at: "owner" for at, word in enumerate(words) if owner[at] > 0.6 and word.stem not in _KINDS_OF_BOOK}
    uses |= {at: "column" for at in book.words_naming(*columns) if at not in uses}
    uses |= {at: "figure" for at, fit in enumerate(book.period_fits) if fit}
    uses |= {at: "figure" if one.kind in ("period", "number") else "value" for one in right for at in one.words}
    for at in (at for at, word in enumerate(words) if word.text not in STOPWORDS):
        options = use_options(book.terms, at)
        yield options, [option.value == uses.get(at, "other") for option in options]


def _shape_choices(library: Library, example: Example, shaping: Shaping, parts: list[Any]) -> list[Choice]:
    book, filters, choices = shaping.book, shaping.filters, []

    def result(at: int, value: object) -> object:
        chosen = [*parts[:at], value, *parts[at + 1 :]]
        return library.columns(book.ledger).result(
            report_from(book, filters, chosen), rows_of_sides(book, filters, chosen)
        )

    for at, part in enumerate(PARTS):
        options = shaping.options(part, parts[:at])
        right = [option.value == parts[at] or (part == "measure" and not options[1:]) for option in options]
        is_open = (not any(right) and not parts[4].is_of_columns) or book.ledger.runs_both_ways
        if (part == "measure" and is_open and options[1:]) or (
            part == "number" and isinstance(parts[at], Condition) and not any(right)
        ):
            meant = result(at, parts[at])
            right = [result(at, option.value) == meant for option in options]
        if not any(right):
            example.fault = example.fault or f"{part} not offered"
        elif len(options) > 1:
            choices.append((options, right))
    return choices
