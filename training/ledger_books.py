"""Write the books of fictional firms as CSV files, the same each time."""

import csv
import random
import re
import tomllib
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from decimal import Decimal
from itertools import groupby, product
from pathlib import Path
from typing import Any

from pincite.retrieval.ledgers import role_named

_RECIPE = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_CENT = Decimal("0.01")
_CLOSED_LIST = 9
_LIBRARIES = Path(__file__).with_name("questions") / "ledgers/libraries"

Value = str | int | Decimal | date
Book = dict[str, Any]


def books_in(path: Path) -> list[Book]:
    return [book | {"library": path.stem} for book in tomllib.loads(path.read_text(encoding="utf-8"))["book"]]


BOOKS: list[Book] = [*_RECIPE["book"], *(b for path in sorted(_LIBRARIES.glob("*.toml")) for b in books_in(path))]


def _listed(text: str) -> list[str]:
    return str(_RECIPE["lists"].get(text, text)).split("|")


def _periods(book: Book) -> list[str]:
    if "periods" not in book:
        return []
    step, first, last, form = book["periods"].split(" ", 3)
    if step == "years":
        return [date(year, 1, 1).strftime(form) for year in range(int(first), int(last) + 1)]
    start, end = (12 * int(month[:4]) + int(month[5:]) - 1 for month in (first, last))
    return [date(month // 12, month % 12 + 1, 1).strftime(form) for month in range(start, end + 1)]


class _Maker:
    """Each public method is a kind of column. It makes the next cell of `row` from the column's arguments."""

    def __init__(self, book: Book) -> None:
        self._book, self._chance = book, random.Random(book["name"])
        columns = [column.split(": ") for column in book["columns"]]
        repeated = [(h.format(period), kind) for period in _periods(book) for h, kind in columns if "{}" in h]
        self.columns = [(header, kind) for header, kind in columns if "{}" not in header] + repeated
        self._row: list[Value] = []
        self._given: list[str] = []
        self._number, self._place, self._day = 0, 0, date.min
        self._is_credit, self._moved, self.running = False, Decimal(0), Decimal(25000)

    def rows(self) -> Iterator[list[Value]]:
        book, chance = self._book, self._chance
        kinds = [kind.partition(" ") for _, kind in self.columns]
        crossed = [_periods(book) if k == "periods" else _listed(a) for k, _, a in kinds if k in ("each", "periods")]
        givens = [*product(*crossed)] if crossed else [()] * book["rows"]
        first, last = map(date.fromisoformat, book.get("dates", "2000-01-01 2000-01-01").split()[:2])
        days = sorted(first + timedelta(chance.randint(0, (last - first).days)) for _ in givens)
        for self._number, (given, self._day) in enumerate(zip(givens, days, strict=True)):
            row = self.row(given)
            yield row
            if "balance" not in str(kinds) and not crossed and chance.random() < 0.012:
                yield row
        if not crossed and "balance" not in str(kinds) and not book.get("is_journal"):
            for self._number in range(len(days), 2 * len(days)):
                self._day = chance.choice(days)
                yield [self._rare(cell, *column) for cell, column in zip(self.row(), self.columns, strict=True)]

    def _rare(self, cell: Value, header: str, kind: str) -> Value:
        """A real ledger has a long tail of names and labels, which share words with any question and with its owner."""
        name, _, argument = kind.partition(" ")
        is_open = name in ("pick", "skewed", "tied", "mostly") and len(set(_listed(argument))) > _CLOSED_LIST
        role = role_named(header, "text")
        if not is_open or role not in ("party", "category", "account", "description") or self._chance.random() < 0.3:
            return cell
        text = re.sub(
            "<(\\w+)>", self._filled_in, self._chance.choice(_listed("rare_party" if role == "party" else "rare_label"))
        )
        return text.upper() if str(cell).isupper() else text

    def _filled_in(self, slot: re.Match[str]) -> str:
        return self._book["firm"] if slot[1] == "firm" else self._chance.choice(_listed(f"rare_{slot[1]}"))

    def row(self, given: Sequence[str] = ()) -> list[Value]:
        self._row, self._given, self._is_credit = [], list(given), self._chance.random() < 0.4
        for _, kind in self.columns:
            name, _, argument = kind.partition(" ")
            cell = getattr(self, name)(argument)
            is_text = isinstance(cell, str)
            self._row.append(re.sub("~", lambda _: str(self._chance.randrange(10)), cell) if is_text else cell)
        return self._row

    def _figures(self) -> list[Decimal]:
        return [Decimal(cell) for cell in self._row if isinstance(cell, Decimal | int)]

    def each(self, argument: str) -> Value:
        value = self._given.pop(0)
        self._place = _listed(argument).index(value) if argument else 0
        return value

    periods = lines = each

    def pick(self, argument: str) -> Value:
        values = _listed(argument)
        return self._chosen(values, self._chance.randrange(len(values)))

    def skewed(self, argument: str) -> Value:
        """The first values are the commonest."""
        values = _listed(argument)
        (place,) = self._chance.choices(range(len(values)), [1 / (2 + at) for at in range(len(values))])
        return self._chosen(values, place)

    def _chosen(self, values: Sequence[str], place: int) -> Value:
        """A leading + marks money that comes in."""
        self._place = place
        if any(value.startswith("+") for value in values):
            self._is_credit = values[place].startswith("+")
        return values[place].lstrip("+")

    def mostly(self, argument: str) -> Value:
        return self.tied(argument) if self._chance.random() < 0.75 else self._chance.choice(_listed(argument))

    def narrative(self, _: str) -> Value:
        """Free text, made of the row's other words."""
        known = [cell for cell in self._row if isinstance(cell, str) and " " in cell] or ["Sundries"]
        text = re.sub("<(\\w+)>", self._filled_in, self._chance.choice(_listed("narratives")))
        return self._day.strftime(text).format(self._chance.choice(known))

    def printed(self, form: str) -> Value:
        return self._day.strftime(form)

    def days(self, argument: str) -> Value:
        """From one of the row's dates, by its place among them, to the last."""
        days = [cell for cell in self._row if isinstance(cell, date)]
        return max((days[-1] - days[int(argument)]).days, 0)

    def blank(self, _: str) -> Value:
        return ""

    def tied(self, argument: str) -> Value:
        """It goes with the value picked before it."""
        return _listed(argument)[self._place % len(_listed(argument))]

    def paired(self, argument: str) -> Value:
        return _listed(argument)[self._place // 2]

    def filled(self, argument: str) -> Value:
        return _listed(argument)[not self._row[-1]]

    def side(self, argument: str) -> Value:
        return _listed(argument)[self._is_credit]

    def serial(self, argument: str) -> Value:
        prefix, _, blank = argument.partition(" ")
        number = self._number // 2 if self._book.get("is_journal") else self._number
        return "" if self._chance.random() < float(blank or 0) else f"{prefix}{1001 + number}"

    def code(self, argument: str) -> Value:
        return str(self._chance.randrange(10 ** (int(argument) - 1), 10 ** int(argument)))

    def date(self, _: str) -> Value:
        return self._day

    def later(self, argument: str) -> Value:
        soonest, latest, *blank = argument.split()
        is_blank = blank and self._chance.random() < float(blank[0])
        return "" if is_blank else self._day + timedelta(self._chance.randint(int(soonest), int(latest)))

    def whole(self, argument: str) -> Value:
        return self._chance.randint(1, int(argument))

    def _amount(self, usual: str) -> Decimal:
        amount = int(usual) * self._chance.lognormvariate(0, 0.9 if "rows" in self._book else 0.3)
        is_round = amount > 1000 and self._chance.random() < 0.12
        return Decimal(round(amount, -3) if is_round else amount).quantize(_CENT)

    def money(self, argument: str) -> Value:
        usual, _, blank = argument.partition(" ")
        may_be_negative = ("rows" in self._book or blank) and "side" not in str(self.columns)
        sign = -1 if may_be_negative and self._chance.random() < 0.05 else 1
        return "" if self._chance.random() < float(blank or 0) else sign * self._amount(usual)

    def signed(self, argument: str) -> Value:
        self._moved = self._amount(argument) * (1 if self._is_credit else -1)
        return self._moved

    def debit(self, argument: str) -> Value:
        self.signed(argument)
        return "" if self._is_credit else -self._moved

    def credit(self, _: str) -> Value:
        return self._moved if self._is_credit else ""

    def balance(self, _: str) -> Value:
        self.running += self._moved
        return self.running

    def share(self, argument: str) -> Value:
        first = next(cell for cell in self._row if isinstance(cell, Decimal))
        return (first * Decimal(argument)).quantize(_CENT)

    def near(self, _: str) -> Value:
        return (self._figures()[-1] * Decimal(self._chance.uniform(0.75, 1.25))).quantize(_CENT)

    def added(self, _: str) -> Value:
        return sum(self._figures(), Decimal(0))

    def less(self, _: str) -> Value:
        return self._figures()[-1] - self._figures()[-2]

    def rest(self, _: str) -> Value:
        return self._figures()[-2] - self._figures()[-1]

    def product(self, _: str) -> Value:
        return self._figures()[-2] * self._figures()[-1]


def _total(label: str, rows: Sequence[Sequence[Value]]) -> list[Value]:
    columns = [[cell for cell in column if isinstance(cell, Decimal)] for column in zip(*rows, strict=True)]
    return [label, *(sum(column, Decimal(0)) if column else "" for column in columns[1:])]


def _statement(maker: _Maker, lines: Sequence[str]) -> Iterator[list[Value]]:
    """# starts a section and = ends it. * is the first section less the others, and + all of them together."""
    section: list[list[Value]] = []
    totals: list[list[Value]] = []
    for line in lines:
        if line[0] == "#":
            section = []
            yield [line[1:]]
        elif line[0] == "=":
            totals.append(_total(line[1:], section))
            yield totals[-1]
        elif line[0] in "*+":
            turned = [[-cell if isinstance(cell, Decimal) else cell for cell in total] for total in totals[1:]]
            yield _total(line[1:], totals if line[0] == "+" else [totals[0], *turned])
        else:
            section.append(maker.row([line]))
            yield section[-1]


def _under_headings(maker: _Maker, book: Book) -> Iterator[list[Value]]:
    headings = _listed(book["headings"])
    for heading in headings:
        yield [heading]
        yield ["", "Beginning Balance", *[""] * (len(maker.columns) - 2), maker.running]
        rows: list[list[Value]] = [["", *row] for row in maker.rows()]
        yield from rows
        yield _total(f"Total for {heading}", rows)[:-1]


def files_of(book: Book) -> dict[str, list[list[Value]]]:
    """The rows of each file, with its header first."""
    maker = _Maker({**book, "rows": book["rows"] // len(_listed(book["headings"]))} if "headings" in book else book)
    header: list[Value] = [name for name, _ in maker.columns]
    if "statement" in book:
        return {book["name"]: [header, *_statement(maker, _listed(book["statement"]))]}
    if "headings" in book:
        return {book["name"]: [["", *header], *_under_headings(maker, book)]}
    rows = sorted(maker.rows(), key=lambda row: next((cell for cell in row if isinstance(cell, date)), date.min))
    if "monthly" in book:
        months = groupby(rows, lambda row: next(c for c in row if isinstance(c, date)).strftime(book["monthly"]))
        files = {book["name"].format(month): [header, *own] for month, own in months}
        return {name: own for at, (name, own) in enumerate(files.items()) if at not in book.get("missing", ())}
    rows = rows[::-1] if book.get("is_newest_first") else rows
    under = [_total(book["total"], rows)] if "total" in book else []
    if at := book.get("summary"):
        groups = groupby(sorted(rows, key=lambda row: str(row[at])), lambda row: str(row[at]))
        under += [[], [header[at], f"Sum of {header[-1]}"], *([name, _total("", [*own])[-1]] for name, own in groups)]
    return {book["name"]: [header, *rows, *under]}


def _printed(cell: Value, book: Book) -> Value:
    """`figures` is how the book prints -1234.5."""
    if isinstance(cell, date):
        return cell.strftime(book["dates"].split(" ", 2)[2])
    if not isinstance(cell, Decimal) or not (
        form := re.fullmatch(r"(.*)1(.?)23[45](?:(.)50)?(.*)", book.get("figures", ""))
    ):
        return cell
    before, thousands, point, after = form.groups()
    digits = f"{abs(cell):,.{2 if point else 0}f}".translate({ord(","): thousands, ord("."): point})
    return f"{before}{digits}{after}" if cell < 0 else re.sub("[-()]", "", f"{before}{digits}{after}")


def write_book(book: Book, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if "text" in book:
        (folder / f"{book['name']}.csv").write_text(book["text"], encoding="utf-8")
        return
    titles = [line.split(";") for line in book["title"].split("|")] + [[]] if "title" in book else []
    notes = [[], [book["note"]]] if "note" in book else []
    for name, rows in files_of(book).items():
        written = ([_printed(cell, book) for cell in row] for row in rows)
        with (folder / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
            padded = ([*row, *[""] * (len(rows[0]) - len(row))] for row in [*titles, *written, *notes])
            csv.writer(file, delimiter=book.get("delimiter", ",")).writerows(padded)


def write_books(folder: Path) -> None:
    for book in BOOKS:
        write_book(book, folder / book.get("library", ""))
