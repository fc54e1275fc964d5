"""Given its filters, the options for each other part of a ledger query."""

from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import Any

from pincite.answering.evidence.ledgers import Book, Filter
from pincite.answering.propose.query_parts import Comparison, Measure, parts_of, passing
from pincite.answering.score.ledger_network import Option
from pincite.books.ageing import bounds_of, buckets_of
from pincite.books.pivots import repeating
from pincite.domain.basis import basis_of
from pincite.domain.ledgers import Condition, Grouping, Ledger, Step, Test
from pincite.retrieval.ledger_words import words_of

_LAYOUTS = {
    "sum": ("one", "by", "top", "bottom", "having", "how many", "per", "across"),
    "count": ("one", "by", "top", "bottom", "having", "how many", "per"),
    "average": ("one", "by", "top", "bottom"),
    "distinct": ("one", "by", "top"),
    "closing": ("one", "by"),
} | dict.fromkeys(("median", "list", "max", "min", "first", "last", "opening", "duplicates"), ("one",))
_STEPS: dict[str, tuple[Step, ...]] = {
    "day": ("day", "month", "quarter", "year"),
    "month": ("month", "quarter", "year"),
    "quarter": ("quarter", "year"),
    "year": ("year",),
}
_USUAL_TOP = 5
_MOST_PAIRED = 8

Offers = Iterator[tuple[Any, Sequence[str], Sequence[str]]]
"""Each option with its tags and its marks."""


class Shaping:
    """The parts are chosen in the order of `PARTS`, each knowing those before it."""

    def __init__(self, book: Book, filters: Sequence[Filter]) -> None:
        self.book, self.filters, self._columns = book, filters, book.ledger.columns
        self._buckets = buckets_of(book.ledger)
        self._taken = {at for one in filters for at in one.words}
        self._in_dates = {at for places, one in book.terms.periods if one.month and one.year for at in places}
        self._pairs = [
            (a, b) for a, b in permutations(range(len(filters)), 2) if self._are_rivals(filters[a], filters[b])
        ]
        # Three periods or values are listed or added up, and not compared.
        self._pairs = [(a, b) for a, b in self._pairs if sum(a == one or b == one for one, _ in self._pairs) == 2]
        states = {"paired": self._pairs, "unfiltered": not filters, "follows up": book.is_followed_up}
        kinds = {f"filter {self._columns[one.condition.column].role} {one.kind}" for one in filters}
        whole, *words, end = book.sentence
        used = {at: (f"@taken {one.kind}", f"@taken {one.kind} {one.tags[:1]}") for one in filters for at in one.words}
        whole += (*(name for name, holds in states.items() if holds), *sorted(kinds), "shaping")
        self.sentence = whole, *((*known, *used.get(at, ())) for at, known in enumerate(words)), end
        self._before = parts_of(book.earlier[0], book) if book.is_followed_up else {}
        self._known: dict[object, list[Option]] = {}

    @staticmethod
    def _are_rivals(one: Filter, other: Filter) -> bool:
        is_alike = one.condition.column == other.condition.column or (one.is_of_time and other.is_of_time)
        return (
            is_alike
            and all(f.condition.test in ("is", "has", "between") for f in (one, other))
            and not one.rows & other.rows
        )

    def options(self, part: str, chosen: Sequence[Any]) -> list[Option]:
        """Never empty, unless the ledger has nothing that the parts chosen need."""
        key = part, *chosen[: {"measure": 1, "group": 1}.get(part, len(chosen))]
        if key not in self._known:
            self._known[key] = [
                Option(
                    value,
                    (part, *(f"{part} {tag}" for tag in (*tags, *marks, *again))),
                    self.sentence,
                    self._words_of(value),
                )
                for value, tags, marks in getattr(self, f"_{part}")(*chosen)
                for again in [("again",) if part in self._before and self._before[part] == value else ()]
            ]
        return self._known[key]

    def _words_of(self, value: object) -> list[int]:
        """Those of the question that name an option."""
        book = self.book
        if isinstance(value, Comparison):
            return [at for own in (*value.first, *value.second) for at in self.filters[own].words]
        if isinstance(value, int | Condition):
            size = value if isinstance(value, int) else float(value.operands[0])
            return [at for one in book.terms.numbers if one.value == size for at in one.words if at not in self._taken]
        columns = (*value.columns, *value.added) if isinstance(value, Measure) else ()
        columns = (value.column,) if isinstance(value, Grouping) else columns
        named = [at for at in book.words_naming(*columns) if at not in self._taken]
        return named + [at for side in getattr(value, "sides", ()) for at in book.words_for(side)]

    def _form(self) -> Offers:
        book, before = self.book, self._before.get("form", ("", ""))
        lacking = {"opening", "closing"} if "has balance" not in book.traits else set()
        lacking |= set() if book.is_dated else {"first", "last"}
        lacking |= set() if len(self._buckets) > 2 else {"across"}
        for operation, layouts in _LAYOUTS.items():
            for layout in (layout for layout in layouts if not {operation, layout} & lacking):
                again = [
                    f"same {name}"
                    for name, old, new in zip(("operation", "layout"), before, (operation, layout), strict=True)
                    if old == new
                ]
                tags = operation, layout, f"{operation} {layout}", *again
                yield (operation, layout), tags, [f"{before} {operation} {layout}"]

    def _named(self, kind: str) -> int:
        """How many columns of a kind the question names with words that no filter has."""
        own = (at for at, column in enumerate(self._columns) if column.kind == kind)
        return sum(not self._taken.issuperset(self.book.words_naming(at)) for at in own)

    def _column_marks(self, at: int, form: tuple[str, str]) -> list[str]:
        book, column = self.book, self._columns[at]
        places = [place for place in book.words_naming(at) if place not in self._taken]
        naming = book.naming(at) if places else "unnamed"
        if places and all(book.match.in_name[place] > 0.8 for place in places):
            naming += " in name"
        own = [one for one in self.filters if one.condition.column == at]
        marks = [
            naming,
            f"{naming} {column.kind}",
            f"words {min(len(places), 3)} {round(3 * book.header_shares[at])}",
            f"{naming} among {min(self._named(column.kind), 2)}",
            book.dating(at),
            f"{form[0]} {column.role}",
            f"{form[1]} {column.role}",
        ]
        marks += [
            f"filtered {min(len(own), 2)} {column.kind} {one.condition.test} {len(one.condition.operands) > 1}"
            for one in own[:1]
        ]
        first = next(
            other
            for other, one in enumerate(self._columns)
            if ((one.role, one.kind) == (column.role, column.kind) and one.filled == column.filled) or other == at
        )
        return [
            *marks,
            f"first {first == at}",
            f"values {min(column.distinct.bit_length(), 6)} {column.kind}",
            f"sparse {2 * column.filled < book.ledger.rows} {column.kind}",
        ]

    def _measure(self, form: tuple[str, str]) -> Offers:
        """The sides have the tags of columns that hold the same, so that each kind of ledger teaches of the other."""
        book, rows = self.book, passing(self.book, self.filters)
        held = [bool(rows & book.rows[side]) for side in book.sides]
        named = {side: "whole best" if book.words_for(side) else "unnamed" for side in book.sides}
        own = {side: _side_tag(book.ledger, side) for side in book.sides}
        state, test = f"{held[:2]} {bool(self.filters)}", book.sides[0].test if book.sides else ""
        # Debits and credits in two columns are measures already, unless rows are counted or listed.
        is_sided = form[0] in ("count", "list") or (test != "filled" and form[0] not in ("opening", "closing"))
        for measure, tags, marks in self._of_columns(form):
            is_main = measure == Measure((book.ledger.amount or 0,))
            if not (test and is_sided and (is_main or test == "is")) or measure.is_of_two or measure.added:
                yield measure, tags, marks
                continue
            yield measure, (*tags, "both sides" if test == "is" else "role signed"), [*marks, f"both {test} {form[0]}"]
            for side in book.sides:
                marked = [*marks, f"{named[side]} side", f"{own[side]} {state}", f"{own[side]} {form}"]
                yield measure._replace(sides=(side,)), (*tags, own[side]), marked
            for a, b in permutations(book.sides, 2) if test == "is" and form[0] == "sum" else ():
                marked = [*marks, f"sides {named[a]} less {named[b]}", f"two {form[1]}"]
                yield measure._replace(sides=(a, b)), (*tags, "two number", f"{own[a]} less {own[b]}"), marked

    def _of_columns(self, form: tuple[str, str]) -> Offers:
        book, ledger, operation = self.book, self.book.ledger, form[0]
        fixed = {"opening": "balance", "closing": "balance", "first": "date", "last": "date"}
        if operation in fixed or operation in ("count", "list") or form[1] == "across":
            at = ledger.with_role(fixed[operation]) if operation in fixed else ledger.amount  # type: ignore[arg-type]
            yield Measure((at or 0,)), (), ()
            return
        if operation in ("distinct", "duplicates"):
            if operation == "duplicates":
                yield Measure(repeating(ledger)), ("whole row",), ()
            for at in (
                at
                for at, column in enumerate(self._columns)
                if column.filled and (column.kind != "number" or operation == "duplicates")
            ):
                yield (
                    Measure((at,)),
                    book.column_tags(at),
                    [f"{operation} {mark}" for mark in self._column_marks(at, form)],
                )
            return
        figures = [at for at, column in enumerate(self._columns) if column.kind in ("number", "balance")]
        sides = [at for at in figures if self._columns[at].role in ("debit", "credit")]
        rows = passing(book, self.filters)
        for at in (at for at in figures if operation != "sum" or self._columns[at].kind == "number"):
            marks = [
                *self._column_marks(at, form),
                f"main {at == ledger.amount} {self._columns[at].role}",
                *self._bucket_marks([at]),
            ]
            if at in sides or self._columns[at].role == "signed":
                held = [bool(rows & book.rows.get(Condition(side, "filled"), 0)) for side in sides]
                marks.append(f"{self._columns[at].role} {held} {bool(self.filters)} {'has account' in book.traits}")
            tags = *book.column_tags(at), *(["main"] if at == ledger.amount else []), *self._bucket_tags([at])
            yield Measure((at,)), tags, marks
        likely = sorted(figures, key=lambda at: (at != ledger.amount, -book.header_shares[at]))[:_MOST_PAIRED]
        dates = [at for at, column in enumerate(self._columns) if column.kind == "date" and column.grain == "day"]
        for a, b in (
            *permutations([at for at in likely if self._columns[at].role not in ("signed", "balance")], 2),
            *permutations(dates if operation != "sum" else (), 2),
        ):
            kinds = [
                next((tag for tag in book.column_tags(at)[::-1] if tag.startswith(("basis", "role"))), "")
                for at in (a, b)
            ]
            namings = f"{book.naming(a)} less {book.naming(b)}"
            if (
                "un" not in namings[:2] + book.naming(b)[:2]
                or all(kind.startswith("basis") for kind in kinds)
                or a in dates
                or (ledger.amount in (a, b) and (namings != "unnamed less unnamed" or len(figures) < 5))
                or {a, b} == set(sides)
            ):
                tags = f"two {self._columns[a].kind}", " less ".join(kinds)
                yield (
                    Measure((a, b)),
                    tags,
                    [
                        namings,
                        f"two main {(a == ledger.amount, b == ledger.amount)}",
                        f"two later {a > b}",
                        f"two buckets {a in self._buckets} {b in self._buckets}",
                        f"two {form[1]}",
                        f"two said {self._said_first(a, b)}",
                        f"two {book.dating(a)}, {book.dating(b)}, {a > b}",
                    ],
                )
                if a < b and a not in dates and "unnamed" not in namings:
                    yield Measure((a,), (b,)), ("added",), [f"added {namings}"]
        buckets = self._buckets
        for run in (
            buckets[first:last] for first in range(len(buckets)) for last in range(first + 2, len(buckets) + 1)
        ):
            yield Measure((run[0],), tuple(run[1:])), self._bucket_tags(run), self._bucket_marks(run)

    def _said_first(self, a: int, b: int) -> bool | None:
        first, second = map(self.book.words_naming, (a, b))
        return first[0] < second[0] if first and second else None

    def _bucket_tags(self, run: Sequence[int]) -> list[str]:
        buckets = self._buckets
        if run[0] not in buckets:
            return []
        return [f"buckets {min(buckets.index(run[0]), 2)} {run[-1] == buckets[-1]} {len(run) > 1}"]

    def _bucket_marks(self, run: Sequence[int]) -> list[str]:
        if run[0] not in self._buckets:
            return []
        said = {one.value for one in self.book.terms.numbers if one.words[0] not in self._in_dates}
        low, high = bounds_of(self._columns[run[0]])[:1], bounds_of(self._columns[run[-1]])[1:]
        opens, closes = bool(low and {low[0], low[0] - 1} & said), bool(high and high[0] in said)
        bounds = {bound + step for at in self._buckets for bound in bounds_of(self._columns[at]) for step in (0, -1)}
        others = len(said & bounds) - opens - closes
        return [
            f"bucket {opens} {closes} {bool(high)} {bool(low)} {others > 0}",
            f"bucket {opens} {closes} {len(run) > 1} {bool(said)}",
        ]

    def _groupings(self, form: tuple[str, str]) -> Offers:
        ledger = self.book.ledger
        for at, column in enumerate(self._columns):
            if column.kind == "text" and column.distinct > 1:
                first = next(
                    place
                    for place, one in enumerate(self._columns)
                    if (one.kind == "text" and one.distinct > 1 and one.role != "reference") or place == at
                )
                yield (
                    Grouping(at),
                    ("text", *self.book.column_tags(at)),
                    [*self._column_marks(at, form), f"label {first == at} {self.book.is_dated}"],
                )
            for step in _STEPS[column.grain] if column.kind == "date" else ():
                is_main = at == ledger.with_role("date", "period")
                lengths = {min(int(one.facts.get("length", 0)) // 28, 13) for one in self.filters if one.is_of_time}
                yield (
                    Grouping(at, step),
                    ("time", step),
                    [
                        f"date {is_main} {self.book.naming(at)}",
                        f"{step} of {column.grain}",
                        f"{step} {sorted(lengths)}",
                        f"{form[1]} time",
                    ],
                )
        if (due := ledger.with_role("due")) is not None and self.book.dates:
            yield Grouping(due, "age", self.book.dates.last), ("age",), ()

    def _group(self, form: tuple[str, str], _: Measure) -> Offers:
        yield from [(None, (), ())] if form[1] in ("one", "across") else self._groupings(form)

    def _subgroup(self, form: tuple[str, str], _: Measure, group: Grouping | None) -> Offers:
        yield None, ("none",) if form[1] == "by" else (), ()
        for value, tags, marks in self._groupings(form) if form[1] == "by" and group else ():
            if group and value.column != group.column:
                yield value, tags[:2], marks[:1]

    def _comparison(self, form: tuple[str, str], measure: Measure, group: Grouping | None, _: object) -> Offers:
        filters, state = self.filters, f"{bool(self._pairs)} {form[1]}"
        yield Comparison(), ("none",), [f"none {state}", f"none {measure.is_of_two}"]
        if form[0] not in ("sum", "count", "average", "closing", "distinct") or form[1] in ("per", "across"):
            return
        if measure.is_of_two and form[0] == "sum" and self._columns[measure.columns[0]].kind == "number":
            for kind in ("share", "growth"):
                yield (
                    Comparison(kind, is_of_columns=True),
                    (kind, "percent", f"{kind} of columns"),
                    [f"{kind} of columns {[self._columns[at].role for at in measure.columns]}"],
                )
        if measure.sides[1:]:
            return
        if group and form[0] in ("sum", "count"):
            yield Comparison("share"), ("share", "percent", "shares"), [f"shares {form[1]}"]
        narrowing = {
            one.condition.column: tuple(
                at for at, other in enumerate(filters) if other.condition.column == one.condition.column
            )
            for one in filters
        }
        for own in narrowing.values() if form[0] in ("sum", "count") and not group else ():
            one = filters[own[0]]
            spoken = [at for at, other in enumerate(filters) if other.words and not other.is_of_time]
            said = sorted(spoken, key=lambda at: filters[at].words)
            marks = [
                f"share {one.kind} {len(narrowing) > 1}",
                f"share order {said.index(own[0]) if own[0] in said else -1} of {len(said)}",
                f"share total {one.facts.get('total')}",
            ]
            yield Comparison("share", own), ("share", "percent"), marks
        for a, b in self._pairs:
            first, second = filters[a], filters[b]
            is_said_first = first.words < second.words if first.words and second.words else None
            is_later = first.condition.operands > second.condition.operands
            is_later = is_later if first.kind == "period" else first.rows > second.rows
            order = f"later {is_later}" if first.is_of_time else "values"
            named = [" ".join(word.stem for word in words_of(one.condition.operands[0])[:1]) for one in (first, second)]
            for kind in ("difference", "growth", "share"):
                marks = [
                    f"{kind} {order} {is_said_first}",
                    f"{kind} {order}",
                    f"{kind} {state}",
                    f"{kind} {first.kind} {second.kind}",
                    f"sides {named}",
                    f"{kind} total {second.facts.get('total')}",
                ]
                tags = kind, "two sides", *(["percent"] if kind != "difference" else [])
                yield Comparison(kind, (a,), (b,)), tags, marks

    def _number(self, form: tuple[str, str], *_: object) -> Offers:
        """How many to rank, or the test of each group."""
        numbers = [one for one in self.book.terms.numbers if self._taken.isdisjoint(one.words)]
        if form[1] in ("top", "bottom") or form[0] in ("max", "min", "first", "last"):
            spoken = [one for one in numbers if one.value == int(one.value) and 0 < one.value <= 100]
            plural = any(
                word.text.endswith("s") and max(own[at] for own in self.book.in_headers)
                for at, word in enumerate(self.book.terms.words)
            )
            yield from (
                (limit, (f"unsaid {limit}",), [f"unsaid {limit} {bool(spoken)}", f"unsaid {limit} plural {plural}"])
                for limit in dict.fromkeys(
                    (1, _USUAL_TOP, *([self._before["number"]] if isinstance(self._before.get("number"), int) else []))
                )
            )
            for one in spoken:
                yield int(one.value), ("said",), ()
        elif form[1] in ("having", "how many"):
            tests: tuple[Test, ...] = (">", ">=", "<", "<=")
            yield from ((Condition(0, test, ("0",)), (f"{test} 0",), [f"0 {bool(numbers)}"]) for test in tests[::2])
            yield Condition(0, ">", ("1",)), ("> 1",), [f"1 {form[0]}"]
            for one, test in ((one, test) for one in numbers for test in tests):
                yield Condition(0, test, (f"{one.value:f}",)), (test,), ()
        else:
            yield None, (), ()

    def _verdict(
        self,
        form: tuple[str, str],
        measure: Measure,
        group: object,
        subgroup: object,
        comparison: Comparison,
        _: object,
    ) -> Offers:
        yield "", ("none",), ()
        is_signed = comparison.kind in ("difference", "growth") or (
            form[0] == "sum"
            and not comparison.kind
            and (measure.is_of_two or self._columns[measure.columns[0]].role == "signed")
        )
        if is_signed and not group:
            yield from ((verdict, ("some", verdict), ()) for verdict in ("more", "less"))
        elif (
            form[0] in ("list", "count", "duplicates", "sum")
            and form[1] in ("one", "having", "how many")
            and not comparison.kind
        ):
            yield "any", ("some", "any"), [f"any {form}"]


def _side_tag(ledger: Ledger, side: Condition) -> str:
    """A bank's negative amounts are its debits. In a general ledger that depends on the account."""
    if side.test == "is":
        return f"basis {basis_of(side.operands[0])}"
    if side.test == "filled":
        return f"role {ledger.columns[side.column].role}"
    has_accounts = ledger.with_role("account", "section") is not None
    return f"sign {side.test}" if has_accounts else "role debit" if side.test == "<" else "role credit"
