"""The filters that a question may mean for one ledger: values, periods, numbers, and those of the turns before."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from decimal import Decimal
from itertools import pairwise, permutations

from pincite.answering.evidence.ledgers import Book, Filter
from pincite.answering.propose.query_parts import parts_of
from pincite.books.query_words import spans_of
from pincite.books.reports import dates_of
from pincite.domain.dates import MONTHS
from pincite.domain.days import DECEMBER, Days, Written, months_from
from pincite.domain.ledgers import UNDATED, Condition, Test
from pincite.retrieval.ledger_words import words_of

_NEGATED = 12
_FEW_VALUES = 6
_MOST_YEARS = 4
_MOST_TERMS = 6
_LONGEST_HALF = 184
_DAY = timedelta(1)
_YES_OR_NO = {"y": "yes", "true": "yes", "n": "no", "false": "no"}


def filters_for(book: Book) -> list[Filter]:
    periods = [*_periods(book)]
    found = [*_values(book), *periods, *_numbers(book), *_carried(book), *_relative(book, periods), *_implied(book)]
    return [one for one in found if one.condition not in book.sides and not _is_contradicted(book, one)]


def _is_contradicted(book: Book, one: Filter) -> bool:
    """It would keep the very rows that the question leaves out."""
    is_plain = one.kind in ("value", "period") and one.tags[0] in ("is", "in", "range")
    return is_plain and book.terms.is_negated(min(one.words))


def _values(book: Book) -> Iterator[Filter]:
    columns = book.ledger.columns
    for place, one in enumerate(o for o in book.match.mentions if columns[o.column].role not in ("side", "basis")):
        facts = {"likeness": one.likeness, "share": one.share, "passed over": one.passed_over, "rank": one.rank}
        facts |= {"in order": one.is_in_order, "total": one.is_total, "values": len(one.values), "part": one.is_part}
        facts |= {"looked up": 1} if one.looked_up else {}
        tests: tuple[Test, Test] = ("has", "has not") if one.is_part else ("is", "is not")
        yield Filter(Condition(one.column, tests[0], one.values), "value", one.words, ("is",), facts)
        if place < _NEGATED and not one.is_total:
            yield Filter(
                Condition(one.column, tests[1], one.values), "value", one.words, ("not",), facts | {"negated": 1}
            )


def _readings(book: Book, index: int, column: int | None) -> Iterator[tuple[Days, dict[str, float]]]:
    """A period without its year or its month takes them from beside it, from the thread, or from the ledger."""
    periods = [one for _, one in book.periods]
    one, dates = periods[index], book.dates if column is None else dates_of(book.ledger, column)
    is_labelled = column is not None and book.ledger.columns[column].grain in ("quarter", "year")
    nearest = sorted(
        (other for other in periods if other.start != one.start), key=lambda other: abs(other.start - one.start)
    )
    before = [
        days
        for report in book.earlier[:1]
        for c in report.query.conditions
        if c.test == "between" and book.ledger.columns[c.column].kind == "date"
        for days in spans_of(c)
    ]
    whole = [*before, *filter(None, [dates]), *book.named_periods]
    if one.day and not one.month:
        months = [other.month for other in nearest if other.month] + [days.last.month for days in whole]
        one = one._replace(month=next(iter(months), 0))
    years = {one.year: 0}
    if not one.year:
        beside = [other for other in nearest if other.year]
        # "November to January 2024" starts in the year before.
        wraps = [
            other.year + (1 if other.start < one.start else -1)
            for other in beside[:1]
            if one.month and other.month and (other.start < one.start) == (other.month > one.month)
        ]
        ledger = [year for days in whole[-2:] for year in range(days.last.year, days.first.year - 1, -1)]
        ranked = (
            [other.year for other in beside[:1]],
            wraps,
            [days.last.year for days in before[:1]],
            ledger[:_MOST_YEARS],
        )
        years = {}
        for source, own in enumerate(ranked, 1):
            years |= {year: source for year in own if year not in years}
    found = [
        (one._replace(year=year).days(DECEMBER if is_labelled else book.year_end.month), source)
        for year, source in years.items()
    ]
    if (
        dates
        and one.part
        and one.year
        and not one.is_fiscal
        and book.year_end.month == DECEMBER
        and dates.first.year == UNDATED
    ):
        found.append((one._replace(year=UNDATED).days(), 4))
    fitting = [
        (days, source) for days, source in found if days and (source in (0, 1, 3) or not dates or days.meets(dates))
    ]
    twin = next((at for at, other in enumerate(periods) if other.start < one.end and one.start < other.end), index)
    for rank, (days, source) in enumerate(fitting or [(days, source) for days, source in found[:1] if days]):
        facts = {
            "year from": source,
            "year rank": rank,
            "years": len(fitting),
            "reading": index - twin,
            "letters written": one.end - one.start,
            "fiscal": one.is_fiscal or bool(one.part),
        }
        yield days, {name: float(value) for name, value in facts.items()}


def _date_columns(book: Book) -> list[int]:
    columns, main = book.ledger.columns, book.ledger.with_role("date", "period")
    return sorted(
        (at for at, column in enumerate(columns) if column.kind == "date" and column.first), key=lambda at: at != main
    )[:4]


def _periods(book: Book) -> Iterator[Filter]:
    written = book.periods[: 2 * _MOST_TERMS]
    columns: Sequence[int | None] = _date_columns(book)
    for column in columns or [None]:
        spans = [
            (places, days, facts)
            for index, (places, _) in enumerate(written)
            for days, facts in _readings(book, index, column)
        ]
        if column is not None and book.ledger.columns[column].grain == "year" and column != columns[0]:
            spans = [one for one in spans if one[1].length > _LONGEST_HALF]
        for places, days, facts in spans:
            yield from _in_period(book, column, places, days, "in", facts)
            if column is not None and not facts["year rank"]:
                ends: dict[Test, object] = {">=": days.first, ">": days.last, "<=": days.last, "<": days.first}
                for test, day in ends.items():
                    yield _dated(book, Condition(column, test, (str(day),)), places, days, test, facts)
        starts = sorted({places[0] for places, _, _ in spans})
        for (first, opening, facts), (last, closing, _) in permutations(spans, 2):
            between = book.terms.stems[first[-1] + 1 : last[0]]
            if (
                first[-1] < last[0]
                and len(between) < 4
                and opening.first < closing.first
                and starts.index(last[0]) - starts.index(first[0]) < 3
            ):
                places, days = tuple(range(first[0], last[-1] + 1)), Days(opening.first, closing.last)
                sign = book.terms.text[book.terms.words[first[-1]].end : book.terms.words[last[0]].start].strip()
                for one in _in_period(book, column, places, days, "range", facts | {"range": 1}):
                    one.marks = (f"joined {' '.join(between) or sign}",)
                    yield one
    yield from _months_as_text(book, written)


def _in_period(
    book: Book, column: int | None, places: tuple[int, ...], days: Days, tag: str, facts: dict[str, float]
) -> Iterator[Filter]:
    """By the dates of the rows, or by the files that are named after it."""
    if column is not None:
        yield _dated(book, Condition(column, "between", tuple(map(str, days))), places, days, tag, facts)
    if column in (None, book.ledger.with_role("date", "period")) and (files := _files_of(book, days)):
        yield Filter(files, "period", places, (tag,), facts | {"file": 1, "length": days.length, "main date": 1})


def _files_of(book: Book, days: Days) -> Condition | None:
    """Where the rows have dates, the files must make up the whole period. None may be closed to this user."""
    file, is_dated = book.ledger.with_role("file"), book.ledger.with_role("date", "period") is not None
    spans = {
        one: Days(one.first, one.last) for one in (*book.ledger.sources, *book.match.closed) if one.first and one.last
    }
    own = {one: span for one, span in spans.items() if days.holds(span)}
    if file is None or not own or not own.keys().isdisjoint(book.match.closed):
        return None
    is_whole = Days(min(own.values()).first, max(span.last for span in own.values())) == days
    return Condition(file, "is", tuple(one.label for one in own)) if is_whole or not is_dated else None


def _dated(
    book: Book, condition: Condition, places: tuple[int, ...], days: Days, tag: str, facts: dict[str, float]
) -> Filter:
    column, dates = book.ledger.columns[condition.column], dates_of(book.ledger, condition.column)
    facts = facts | {
        "length": days.length,
        "open": condition.test != "between",
        "meets": bool(dates and days.meets(dates)),
    }
    facts |= {"names file": days in book.named_periods, "main date": column.role in ("date", "period")}
    facts["too fine"] = days.length < {"day": 0, "month": 28, "quarter": 89, "year": 365}[column.grain]
    # The month of a day is what a table of months has for it.
    if facts["too fine"] and column.grain == "month" and condition.test == "between":
        condition = Condition(
            condition.column, "between", tuple(map(str, months_from(days.last.year, days.last.month, 1)))
        )
    return Filter(condition, "period", places, (tag,), facts)


def _months_as_text(book: Book, written: Sequence[tuple[tuple[int, ...], Written]]) -> Iterator[Filter]:
    """A column of months with no years."""
    for at, column in enumerate(book.ledger.columns):
        if (
            column.kind == "text"
            and column.commonest
            and all(value[:3].lower() in MONTHS for value in column.commonest)
        ):
            for places, one in written:
                if days := one._replace(year=UNDATED, day=0).days(book.year_end.month) if one.months < 12 else None:
                    months = [
                        months_from(days.first.year, days.first.month + step, 1).first for step in range(one.months)
                    ]
                    names = tuple(dict.fromkeys(name for month in months for name in (f"{month:%b}", f"{month:%B}")))
                    yield Filter(
                        Condition(at, "is", names),
                        "period",
                        places,
                        ("in",),
                        {"length": days.length, "meets": 1, "main date": 1},
                    )


def _amount_columns(book: Book) -> list[int]:
    columns = book.ledger.columns
    figures = [at for at, column in enumerate(columns) if column.kind in ("number", "balance") and column.filled]
    usual = ("debit", "credit", "amount", "gross")
    return sorted(
        figures, key=lambda at: (at != book.ledger.amount, -book.header_shares[at], columns[at].role not in usual)
    )[:5]


def _numbers(book: Book) -> Iterator[Filter]:
    numbers = book.terms.numbers[:_MOST_TERMS]
    for at in _amount_columns(book):
        column = book.ledger.columns[at]
        facts = {"main amount": float(at == book.ledger.amount or column.role == "amount")}
        for one in numbers:
            own, size = facts | {f"number {one.form}": 1, "size": float(one.value)}, one.value / column.scale
            tests: dict[str, tuple[Test, Decimal]] = {test: (test, size) for test in (">", ">=", "<", "<=", "is")}
            if at == book.ledger.amount and column.role != "signed" and one.form != "small":
                tests |= {"out over": ("<", -size), "out of": ("is", -size)}
            for tag, (test, value) in tests.items():
                condition = Condition(at, test, (f"{value:f}",))
                yield Filter(condition, "number", one.words, (tag,), own | {"out": value < 0})
        for low, high in pairwise(numbers):
            if low.value < high.value and high.words[0] - low.words[-1] < 3:
                condition = Condition(at, "between", tuple(f"{one.value / column.scale:f}" for one in (low, high)))
                own = facts | {f"number {high.form}": 1, "range": 1, "size": float(high.value)}
                yield Filter(condition, "number", tuple(range(low.words[0], high.words[-1] + 1)), ("between",), own)


def _carried(book: Book) -> Iterator[Filter]:
    seen = set()
    for age, report in enumerate(book.earlier[:2]):
        for side, query in enumerate(filter(None, (report.query, report.against))):
            for condition in (
                one for one in query.conditions if one not in seen and one.column < len(book.ledger.columns)
            ):
                seen.add(condition)
                column = book.ledger.columns[condition.column]
                is_of_time = column.kind == "date" or column.role == "file"
                facts = {"age": float(age + (not book.is_followed_up)), "side": side} | (
                    {"time": 1} if is_of_time else {}
                )
                is_replaced = any(one.column == condition.column and one.share > 0.4 for one in book.match.mentions)
                marks = f"replaced {is_replaced}", f"after {parts_of(report, book)['form']}"
                tags = f"age {age}", f"{'time' if is_of_time else column.kind} {age}"
                yield Filter(condition, "carried", (), tags, facts, marks)


def _relative(book: Book, periods: Sequence[Filter]) -> Iterator[Filter]:
    """Periods that are counted from one that was named, or from the day on which the ledger ends."""
    column = book.ledger.with_role("date", "period")
    if column is None or not book.dates:
        return
    anchors = [c for report in book.earlier[:1] for c in report.query.conditions] + [
        one.condition for one in periods if one.facts.get("meets") or "file" in one.facts
    ]
    files = {one.label: Days(one.first, one.last) for one in book.ledger.sources if one.first and one.last}
    spans = (
        spans_of(c)[-1] if (c.column, c.test) == (column, "between") else files.get("".join(c.operands[-1:]))
        for c in anchors
    )
    named = next(filter(None, spans), None)
    found: dict[str, Days] = {}
    if named and named.first.day == 1 and (named.last + _DAY).day == 1:
        months = round(named.length / 30.4)
        steps = {"before": -months, "after": months, "a year before": -12}
        found = {tag: months_from(named.first.year, named.first.month + step, months) for tag, step in steps.items()}
    end, grain = book.dates.last, book.ledger.columns[column].grain
    year_end = book.year_end.month if grain in ("day", "month") else DECEMBER
    for unit, months in (("month", 1), ("quarter", 3), ("year", 12)):
        opens = end.month - (end.month - year_end - 1) % months
        if grain != "year" or unit == "year":
            found |= {
                f"{which} {unit}": months_from(end.year, opens - back * months, months)
                for back, which in enumerate(("this", "last"))
            }
    for tag, days in found.items():
        facts = {
            "time": 1,
            "length": days.length,
            "fiscal": tag.endswith(("year", "quarter")),
            "from end": " " in tag[:5],
        }
        condition = _files_of(book, days) or Condition(column, "between", tuple(map(str, days)))
        yield Filter(condition, "relative", (), (tag,), {name: float(value) for name, value in facts.items()})


def _implied(book: Book) -> Iterator[Filter]:
    """Those that no value or number names, such as weekends, refunds, late payments or what is unpaid."""
    ledger = book.ledger

    def implied(at: int, test: Test, tag: str, *operands: str, other: int | None = None, state: str = "") -> Filter:
        marks = state, *book.column_tags(at)
        tags, facts = (tag, f"{tag} {ledger.columns[at].role}"), {"main amount": float(at == ledger.amount)}
        # The header of a column of Yes and No is what names its value.
        words = tuple(book.words_naming(at)) if tag in ("is yes", "is no") else ()
        return Filter(Condition(at, test, operands, other), "implied", words, tags, facts, marks)

    for at in _amount_columns(book):
        yield from (
            implied(at, "<", "negative", "0"),
            implied(at, ">", "positive", "0"),
            implied(at, "is", "zero", "0"),
        )
        yield from (implied(at, "round", "round"), implied(at, "unreadable", "unreadable"))
    dates = [at for at in _date_columns(book) if ledger.columns[at].grain == "day"]
    yield from (implied(at, "weekend", "weekend") for at in dates[:2])
    yield from (
        implied(a, ">", f"after {ledger.columns[b].role}", other=b)
        for a, b in permutations(dates, 2)
        if ledger.columns[a].role != "date"
    )
    figures = [at for at in _amount_columns(book) if ledger.columns[at].role in ("", "amount")]
    for a, b in permutations(figures if not book.is_dated and len(figures) < 5 else (), 2):
        if a == ledger.amount or (book.header_shares[a] and book.header_shares[b] and b != ledger.amount):
            plan = f"{'basis budget' in book.column_tags(b)} {book.naming(b)[:2]}"
            yield from (
                implied(a, ">", "over another", other=b, state=plan),
                implied(a, "<", "under another", other=b, state=plan),
            )
    for at, column in enumerate(ledger.columns):
        is_likely = book.header_shares[at] or column.role in ("debit", "credit", "settled", "user")
        if 0 < column.filled < ledger.rows and is_likely:
            yield from (implied(at, "blank", "blank"), implied(at, "filled", "filled"))
        if (
            column.kind == "text"
            and 1 < column.distinct <= _FEW_VALUES
            and (column.role == "status" or column.distinct < 4)
            and column.role not in ("side", "file", "basis")
        ):
            for value in column.commonest:
                said = _YES_OR_NO.get(value.lower()) or " ".join(word.stem for word in words_of(value)[-2:])
                yield implied(at, "is", f"is {said}", value)
                if column.role == "status" and column.distinct > 2:
                    yield implied(at, "is not", f"is not {said}", value)
