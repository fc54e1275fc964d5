"""Read a question as a sum, average or count over a ledger. Every word must be accounted for."""

import calendar
import re
from datetime import date, timedelta
from decimal import Decimal
from typing import Literal, NamedTuple

from pincite.domain.dates import MONTH_NAMES, parse_date
from pincite.domain.numbers import DIGITS, SIGN
from pincite.gate.tools.ledger import Filter, Ledger, Operator
from pincite.gate.tools.ledger_tables import folded, spellings
from pincite.retrieval.terms import STOPWORDS, stems

Operation = Literal["sum", "average", "count", "distinct"]

_AVERAGE = re.compile(r"\b(?:average|mean)\b", re.I)
_COUNT = re.compile(
    r"\b(?:how many|number of|count(?: of| the)?)\b(?: (?:different|distinct|unique))?(?: (\w+))?", re.I
)
_SUM = re.compile(r"\b(?:totals?|sum|add up|how much|altogether)\b", re.I)
_ROW_WORDS = "row line entry record item transaction invoice payment posting booking order expense bill charge".split()
_ASKING = "total totals sum add up average mean number count different distinct unique altogether".split()
_FILLER = """overall amount value worth paid pay spent spend spending billed invoiced booked posted recorded listed
    issued made charged cost dated ledger sheet spreadsheet table file csv xlsx across combined equal equals please
    give tell calculate compute hold contain according""".split()
# These change what is asked, so they cannot be passed over like other small words.
_TELLING = frozenset(["above", "under", "between", "each", "than", "both", "which", "who", "when", "may"])
_MONEY = re.compile(r"amount|value|total|betrag|金额", re.I)
_NEGATION = r"(?:(excluding|except(?: for)?|other than|not(?: in| for| from| to)?|without) (?:the )?)?"
_MONTH = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in MONTH_NAMES)
_DAY = (
    rf"\d{{4}}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{{4}}"
    rf"|\d\d?(?:st|nd|rd|th)? (?:{_MONTH}),? \d{{4}}|(?:{_MONTH}) \d\d?,? \d{{4}}"
)
_PERIOD = rf"(?:{_DAY}|(?:(?:{_MONTH}|Q[1-4]|H[12])(?: of)? )?(?:19|20)\d\d)"
_PERIODS = re.compile(
    rf"\b(?:(?:between|from) ({_PERIOD}|{_MONTH}) (?:and|to|through|until) |(before|after|since|until|through"
    rf"|from) )?({_PERIOD})\b",
    re.I,
)
_COMPARISONS: dict[str, Operator] = {"at least": ">=", "at most": "<=", "up to": "<="}
_COMPARISONS |= dict.fromkeys(["over", "above", "more than", "greater than", "larger than", "exceeding", "exceed"], ">")
_COMPARISONS |= dict.fromkeys(["under", "below", "less than", "smaller than"], "<")
_COMPARED = re.compile(rf"\b({'|'.join(_COMPARISONS)}) (?:{SIGN})?(-?(?:{DIGITS}))(?![\d,.]*\d)\b", re.I)


class Query(NamedTuple):
    operation: Operation
    column: int
    filters: tuple[Filter, ...]


class UnclearError(Exception):
    """What keeps the question from being read as a query of this ledger."""


def asks_for_a_tally(question: str) -> bool:
    return any(pattern.search(question) for pattern in (_SUM, _COUNT, _AVERAGE))


def _stems(text: str) -> set[str]:
    return set(stems(folded(text).split()))


def _named(ledger: Ledger, kind: str, text: str) -> list[int]:
    """The columns of a kind that the text names best, or all of that kind if it names none."""
    scores = {}
    for index, column in enumerate(ledger.columns):
        if column.kind == kind:
            own = _stems(column.name) - STOPWORDS
            shared = own & _stems(text) - ({"total"} if len(own) > 1 else set())
            scores[index] = len(shared - {"total"}), bool(shared) and shared == own and own != {"total"}
    return [index for index, score in scores.items() if score == max(scores.values())]


def _one(ledger: Ledger, columns: list[int], purpose: str) -> int:
    if len(columns) != 1:
        names = " or ".join(f"“{ledger.columns[column].name}”" for column in columns)
        raise UnclearError(f"the {purpose} could be {names}" if columns else f"it has no column for the {purpose}")
    return columns[0]


def _measure(ledger: Ledger, text: str) -> int:
    columns = _named(ledger, "number", text)
    money = [column for column in columns if _MONEY.search(ledger.columns[column].name)]
    return _one(ledger, money if len(columns) > 1 and money else columns, "amount")


def read_query(question: str, ledger: Ledger) -> Query:
    rest, filters = _values(question, ledger, numeric=False)
    comparisons = [(_COMPARISONS[word.lower()], Decimal(d.replace(",", ""))) for word, d in _COMPARED.findall(rest)]
    for found in _COMPARED.finditer(rest):
        before = " ".join(rest[: found.start()].split()[-2:])
        nearby = _named(ledger, "number", before)
        compared = nearby[0] if len(nearby) == 1 else _measure(ledger, question)
        operator, bound = comparisons.pop(0)
        filters.append(Filter(compared, operator, (bound,)))
    rest, numbered = _values(_COMPARED.sub(" ", rest), ledger, numeric=True)
    rest, dated = _dates(rest, ledger)
    filters += numbered + dated
    operation, column = _operation(rest, ledger)
    used = {column, *(chosen.column for chosen in filters)}
    known = " ".join(
        [*_ASKING, *_FILLER, *_ROW_WORDS, ledger.document, ledger.title, *(ledger.columns[c].name for c in used)]
    )
    # A column that is named but not used is a condition or a grouping that was not understood.
    unused = _stems(" ".join(c.name for i, c in enumerate(ledger.columns) if i not in used)) - _stems(known)
    small = STOPWORDS - _TELLING
    if left := [
        w for w in folded(rest).split() if w not in small and (not _stems(w) <= _stems(known) or _stems(w) & unused)
    ]:
        raise UnclearError(f"“{left[0]}” is not a value, period or limit that it can be filtered by")
    if re.search(r"\b(?:by|per) (\w+)\W*$", rest) or (" or " in rest and len(used - {column}) > 1):
        raise UnclearError("only one total, with all its conditions at once, can be computed")
    return Query(operation, column, tuple(filters))


def _operation(rest: str, ledger: Ledger) -> tuple[Operation, int]:
    if _AVERAGE.search(rest):
        return "average", _measure(ledger, rest)
    if not (count := _COUNT.search(rest)):
        return "sum", _measure(ledger, rest)
    noun = _stems(count[1] or "") - STOPWORDS
    named = [index for index, column in enumerate(ledger.columns) if noun & _stems(column.name)]
    is_row = noun <= _stems(" ".join(_ROW_WORDS))
    if amounts := [index for index in named if ledger.columns[index].kind == "number" and not is_row]:
        return "sum", _one(ledger, amounts, "quantity")
    if things := [index for index in named if ledger.columns[index].kind == "text"]:
        return "distinct", _one(ledger, things, "thing counted")
    return "count", 0


def _values(text: str, ledger: Ledger, *, numeric: bool) -> tuple[str, list[Filter]]:
    """Take out the cell values that the text gives, the longest first."""
    holders: dict[str, dict[int, list[str]]] = {}
    for index, column in enumerate(ledger.columns):
        for value in column.mentioned:
            for form in dict.fromkeys(spellings(value)):
                if form and form.isdecimal() == numeric:
                    holders.setdefault(form, {}).setdefault(index, []).append(value)
    chosen: dict[tuple[int, Operator], list[str]] = {}
    question = text
    for form in sorted(holders, key=len, reverse=True):
        columns = holders[form]
        words = r"[\W_]*".join(map(re.escape, form.split()))
        found = re.search(rf"{_NEGATION}(?<![^\W\u3400-\u9fff])({words})(?![^\W\u3400-\u9fff])", text, re.I)
        if not found:
            continue
        named = [index for index in columns if _stems(ledger.columns[index].name) & _stems(question) - STOPWORDS]
        is_a_header = any(_stems(form) == _stems(column.name) for column in ledger.columns)
        is_ordinary = form in STOPWORDS or form in _ASKING or is_a_header
        if is_ordinary and (found.start(2) == 0 or all(found[2] not in values for values in columns.values())):
            continue
        is_year = [index for index in columns if "year" in ledger.columns[index].name.lower()]
        if numeric and not (named or is_year):
            continue
        holder = _one(ledger, (is_year if numeric else []) or named or list(columns), f"column for “{found[2]}”")
        exact = [value for value in columns[holder] if folded(value) == form]
        if not exact and len({folded(value) for value in columns[holder]}) > 1:
            raise UnclearError(f"“{found[2]}” could be {' or '.join(columns[holder][:3])}")
        operator: Operator = "not in" if found[1] else "in"
        chosen.setdefault((holder, operator), []).extend(exact or columns[holder])
        text = f"{text[: found.start()]} … {text[found.end() :]}"
    if len({column for column, _ in chosen}) < len(chosen):
        raise UnclearError("it is not clear which values are to be left out")
    return text, [Filter(column, operator, tuple(values)) for (column, operator), values in chosen.items()]


def _dates(text: str, ledger: Ledger) -> tuple[str, list[Filter]]:
    found = list(_PERIODS.finditer(text))
    if not found or not any(column.kind == "date" for column in ledger.columns):
        return text, []
    if len(found) > 1:
        raise UnclearError("only one period at a time can be added up")
    column = _one(ledger, _named(ledger, "date", text), "date")
    opening, word, period = found[0].groups()
    first, last = _days(period)
    day = timedelta(1)
    if opening:
        first = _days(opening if opening[-1].isdigit() else f"{opening} {last.year}")[0]
    bounds: dict[str, list[tuple[Operator, date]]] = {
        "before": [("<=", first - day)],
        "after": [(">=", last + day)],
        "since": [(">=", first)],
        "until": [("<=", last)],
        "through": [("<=", last)],
    }
    chosen = bounds.get((word or "").lower()) or [(">=", first), ("<=", last)]
    return _PERIODS.sub(" … ", text), [Filter(column, operator, (bound,)) for operator, bound in chosen]


def _days(period: str) -> tuple[date, date]:
    """The first and last day. Quarters and halves are the calendar's."""
    if re.fullmatch(_DAY, period, re.I):
        if (day := parse_date(period)) is None:
            raise UnclearError(f"{period} is not one certain date; write it as YYYY-MM-DD")
        return day, day
    year, part = int(period[-4:]), period[:3].lower()
    first, length = 1, 12
    if part[0] in "qh":
        length = 3 if part[0] == "q" else 6
        first = (int(part[1]) - 1) * length + 1
    elif part.isalpha():
        first, length = [name[:3].lower() for name in MONTH_NAMES].index(part) + 1, 1
    last = first + length - 1
    return date(year, first, 1), date(year, last, calendar.monthrange(year, last)[1])
