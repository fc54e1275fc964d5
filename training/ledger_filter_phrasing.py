"""Sample filters from a ledger's own rows, and word them with the phrases in questions/ledgers/phrases.toml."""

import random
import tomllib
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from pincite.domain.basis import basis_of
from pincite.retrieval.ledger_words import FILLERS
from pincite.retrieval.ledgers import header_words
from pincite.retrieval.values import name_key
from pincite.store.ledger_cells import ORDINARY, LedgerCells
from training.ledger_labels import QUESTIONS

_PHRASES = tomllib.loads((QUESTIONS / "phrases.toml").read_text(encoding="utf-8"))


class Part(NamedTuple):
    label: str
    words: str
    bare: str = ""
    adjective: str = ""
    """How it is said before the word for rows."""


class UnfitError(Exception):
    """The ledger lacks what a form needs."""


def _flow_of(value: str) -> str:
    return {"rev": "in", "inc": "in", "exp": "out"}.get(value[:3].lower(), "")


class FilterPhraser:
    def __init__(self, name: str, cells: LedgerCells, chance: random.Random) -> None:
        self._name, self._ledger, self._chance = name, cells.ledger, chance
        self._columns = cells.ledger.columns
        self._rows = cells.table.take([chance.randrange(len(cells.table)) for _ in range(400)]).to_pylist()
        self._row = self._rows[0]
        self._day, self._dated = cells.ledger.with_role("date"), cells.ledger.with_role("date", "period")
        flows = (at for at, one in enumerate(self._columns) if sorted(map(_flow_of, one.commonest)) == ["in", "out"])
        self._flow = next(flows, None)
        """A budget's column that tells its revenue from its spending."""
        self._texts = [at for at in range(len(self._columns)) if self._is_telling(at) and at != self._flow]

    def _is_telling(self, at: int) -> bool:
        """Whether people filter or group by it."""
        ledger, one, account = self._ledger, self._columns[at], self._ledger.with_role("account")
        if one.kind != "text" or one.role in ("reference", "side", "file", "currency", "basis"):
            return False
        repeats_account = self._day is not None and account not in (None, at) and one.role in ("account", "section")
        is_filled = 2 * one.filled > ledger.rows * (one.role != "party")
        return is_filled and one.distinct > max(len(ledger.sources), 0 if one.role else 2) and not repeats_account

    def _say(self, path: str) -> str:
        section, _, key = path.rpartition("/")
        return str(self._chance.choice((_PHRASES[section] if section else _PHRASES)[key].split("|")))

    def _pick(self, options: list[int]) -> int:
        if not options:
            raise UnfitError
        return self._chance.choice(options)

    def _often(self, share: float) -> bool:
        return self._chance.random() < share

    def _header(self, at: int) -> str:
        words = header_words(self._columns[at].name)
        return words.removesuffix(" name") if self._often(0.6) and words != "full name" else words

    def _value(self, at: int, row: dict[str, object] | None = None) -> Part:
        value, column = str((row or self._row)[f"t{at}"]), self._columns[at]
        if not 1 < len(value) < 60 or any(sign in value for sign in (";", "|", " OR ", " VS ")):
            raise UnfitError
        words = value.title() if value.isupper() and self._often(0.6) else value
        short = " ".join(words.split()[: len(name_key(value).split())]).lstrip("0123456789 ") or words
        words = (short if self._often(0.7) else words).replace("Total for ", self._chance.choice(["total ", "Total "]))
        words = words.lower() if self._often(0.35) else words
        own = [word for word in value.split() if word.isalpha() and word.lower() not in FILLERS]
        others = {str(one[f"t{at}"]).lower() for one in self._rows} - {value.lower()}
        kin = [one for one in others if own and own[0].lower() in one.split()]
        if (
            column.role in ("party", "description")
            and own
            and value.split()[1:]
            and len(own[0]) > 3
            and self._often(0.55)
        ):
            if not kin:
                words = own[0].title()
            elif len(kin) < 40 and all(one.startswith(own[0].lower()) for one in kin):
                words = self._say("values/family").format(own[0].title())
                return Part(f"{column.name}~{own[0]}", self._say("values/party").format(words), words)
        elif 2 < len(own) < 6 and self._often(0.15):
            words = self._say("values/initials").format(name=words, initials="".join(one[0] for one in own).upper())
        is_named = (
            (self._often(0.25) or value.isdigit()) and not column.is_derived and not column.name.startswith("Column")
        )
        phrase = self._say("values/party" if column.role == "party" else "values/other").format(words)
        named = self._say("values/named").format(column=self._header(at), value=words)
        return Part(f"{column.name}={value}", named if is_named else phrase, words, words)

    def _two_values(self) -> tuple[Part, Part]:
        at = self._pick(self._texts)
        first, second = self._value(at), self._value(at, self._chance.choice(self._rows))
        if first.label.lower() == second.label.lower() or "~" in first.label + second.label:
            raise UnfitError
        return first, second

    def _month(self, day: date, *, has_year: bool = True) -> str:
        forms = ["%B %Y", "%B %Y", "%b %Y", "%b %y", "%b-%y", "%m/%Y"] if has_year else ["%B", "%b"]
        return day.strftime(self._chance.choice(forms))

    def _when(self, row: dict[str, object] | None = None, unit: str = "", column: int | None = None) -> Part:
        if (at := self._dated if column is None else column) is None or not isinstance(
            day := (row or self._row)[f"v{at}"], date
        ):
            raise UnfitError
        own = self._columns[at]
        is_one_year = own.first and own.last and own.first.year == own.last.year
        if (unit := "year" if own.grain == "year" else unit or self._unit()) == "year":
            forms = ["{}", "{}", "FY{}", "FY {}", "fiscal {}"] if own.grain == "year" else ["{}"]
            label, words = str(day.year), self._chance.choice(forms).format(day.year)
        elif unit == "quarter":
            first = (day.month - 1) // 3 * 3 + 1
            label, words = f"{day.year}-{first:02}..{day.year}-{first + 2:02}", f"Q{first // 3 + 1} {day.year}"
            words += (
                f" ({day.replace(month=first, day=1):%b}-{day.replace(month=first + 2, day=1):%b})"
                if self._often(0.2)
                else ""
            )
        elif unit == "day":
            label, words = str(day), f"{day.day} {day:%b %Y}" if self._often(0.7) else f"{day:%B} {day.day}, {day.year}"
        else:
            label, words = f"{day:%Y-%m}", self._month(day, has_year=not (is_one_year and self._often(0.4)))
        return Part(f"@{label}", self._say("periods/in").format(words).replace("in ", "on ", unit == "day"), words)

    def _unit(self) -> str:
        own = self._columns[self._dated or 0]
        length = (own.last - own.first).days if own.first and own.last else 0
        units = (
            ["month"] * 4
            + ["year"] * 3 * (length > 400)
            + ["quarter"] * (length > 150)
            + ["day"] * (own.grain == "day")
        )
        return self._chance.choice(units)

    def _two_periods(self) -> tuple[Part, Part]:
        unit = self._unit().replace("day", "month")
        earlier, later = sorted(
            (self._when(row, unit) for row in self._chance.sample(self._rows, 2)), key=lambda part: part.label
        )
        if earlier.label == later.label:
            raise UnfitError
        return later, earlier

    def _period(self) -> Part:
        kind, own = self._chance.random(), self._columns[self._dated or 0]
        others = [
            at
            for at, one in enumerate(self._columns)
            if one.kind == "date" and one.grain == "day" and at != self._dated
        ]
        if others and self._often(0.3):
            at = self._pick(others)
            part = self._when(column=at)
            return Part(
                self._columns[at].name + part.label,
                f"{part.words}, {self._say('periods/by_column').format(self._header(at))}",
            )
        if self._ledger.holds_balances:
            part = self._when(unit="month")
            return part._replace(words=self._say("periods/end").format(part.bare))
        if kind < 0.13:
            later, earlier = self._two_periods()
            opening = (
                earlier.bare.split()[0] if earlier.bare[-3:] == later.bare[-3:] and self._often(0.6) else earlier.bare
            )
            return Part(
                f"{earlier.label.partition('..')[0]}..{later.label[1:].rpartition('..')[2]}",
                self._say("periods/range").format(opening, later.bare),
            )
        day = self._row.get(f"v{self._day}")
        if kind < 0.2 and isinstance(day, date) and day.day < 22:
            last = day.replace(day=day.day + self._chance.randint(2, 7))
            forms = (
                f"{day.day}th to {last.day}th {self._month(day)}",
                f"{day.day}-{last.day} {day:%B %Y}",
                f"in {self._month(day)}, from the {day.day}th to the {last.day}th",
            )
            return Part(f"@{day}..{last}", self._chance.choice(forms))
        if kind < 0.28 and ".." not in (part := self._when()).label:
            is_since = self._often(0.5)
            return Part(
                f"{part.label}.." if is_since else f"@..{part.label[1:]}",
                self._say("periods/since" if is_since else "periods/until").format(part.bare),
            )
        if kind < 0.33 and own.last and own.first and own.grain != "year" and (own.last - own.first).days > 80:
            before = own.last.replace(day=1) - date.resolution
            labels = {
                "this_month": f"{own.last:%Y-%m}",
                "last_month": f"{before:%Y-%m}",
                "this_year": own.last.year,
                "last_year": own.last.year - 1,
            }
            which = self._chance.choice([*labels][: 2 + 2 * (own.first.year < own.last.year)])
            return Part(f"@{labels[which]}", self._say(f"periods/{which}"))
        if (
            kind < 0.42
            and own.grain != "year"
            and isinstance(day := self._row[f"v{self._dated}"], date)
            and day.month > 2
        ):
            months = [day.replace(month=day.month - back, day=1) for back in range(self._chance.choice([1, 2]), -1, -1)]
            if own.first and months[0] >= own.first.replace(day=1):
                names = [self._month(month, has_year=month == months[-1]) for month in months]
                words = self._chance.choice([" / ".join(names), f"{', '.join(names[:-1])} and {names[-1]}"])
                return Part(
                    "@" + " OR ".join(f"{month:%Y-%m}" for month in months), self._say("periods/in").format(words)
                )
        return self._when()

    def _test(self, *, may_equal: bool = True) -> Part:
        amount = abs(self._row.get(f"v{self._main}") or Decimal(0))
        if amount < 20:
            raise UnfitError
        sign = self._chance.choice([">", ">", ">=", ">=", "<", "<=", *["="] * 2 * may_equal])
        size = 10 ** (len(str(int(amount))) - 1)
        number = round(amount, 2) if sign == "=" else Decimal(size * self._chance.choice([1, 2, 5]))
        scaled = f"{number / 10**6:f}m" if number >= 10**6 else f"{number / 1000:f}k"
        words = self._chance.choice(["£", "$", ""]) + (
            scaled if sign != "=" and number > 999 and self._often(0.5) else f"{number:,}"
        )
        return Part(f"{sign}{number}", self._say(f"tests/{sign}").format(words))

    @property
    def _main(self) -> int:
        debit = self._ledger.with_role("amount", "debit")
        return debit if debit is not None and self._ledger.with_role("signed") is not None else self._ledger.amount or 0

    def _condition(self) -> Part:
        main, kind = (
            self._columns[self._main].name,
            self._chance.choice(
                ["test"] * 5
                + ["weekend", "round", "negative"] * 2
                + ["negative"]
                + ["positive", "late", "unreadable"]
                + ["blank", "flag", "flag", "unpaid", "other", "late"] * 2
            ),
        )
        if kind == "test":
            return (test := self._test())._replace(label=main + test.label)
        if kind == "other":
            at = self._pick([at for at, one in enumerate(self._columns) if one.kind == "number" and at != self._main])
            sign, size = self._chance.choice("<>>"), self._chance.choice([0, 0, 5, 10, 30, 100, 500, 2000])
            words = self._say(f"tests/{sign}").format(size) if size else self._say(f"tests/{sign}0")
            return Part(f"{self._columns[at].name}{sign}{size}", self._say("tests/of").format(self._header(at), words))
        if kind == "blank":
            at = self._pick(
                [
                    at
                    for at, one in enumerate(self._columns)
                    if 0 < one.filled < self._ledger.rows and one.kind != "number"
                ]
            )
            test = self._chance.choice(["blank", "blank", "filled"])
            return Part(f"{self._columns[at].name} {test}", self._say(f"implied/{test}").format(self._header(at)))
        if kind == "flag":
            at = self._pick([at for at, one in enumerate(self._columns) if set(one.commonest) == {"Yes", "No"}])
            value = self._chance.choice(["Yes", "Yes", "No"])
            return Part(
                f"{self._columns[at].name}={value}",
                self._say(f"implied/{value}").format(self._header(at)),
                adjective=self._say(f"adjectives/{value}").format(self._header(at)),
            )
        paid, due = self._ledger.with_role("settled"), self._ledger.with_role("due")
        late = f"{self._columns[paid].name}>{self._columns[due].name}" if paid is not None and due is not None else ""
        labels = {"negative": f"{main}<0", "positive": f"{main}>0", "unreadable": f"{main} unreadable", "late": late}
        lateness = (one.name for one in self._columns if one.kind == "number" and "late" in one.name.lower())
        labels["late"] = next((f"{name}>0" for name in lateness), late)
        is_open = paid is not None and self._columns[paid].filled < 0.95 * self._ledger.rows
        labels["unpaid"] = f"{self._columns[paid or 0].name} blank" if is_open else ""
        if not labels.get(kind, kind) or (
            kind in ("negative", "positive") and self._ledger.with_role("signed") is not None
        ):
            raise UnfitError
        return Part(labels.get(kind, kind), self._say(f"implied/{kind}"), adjective=self._say(f"adjectives/{kind}"))

    def _filters(self, form: str, taken: set[str]) -> list[Part]:
        parts, is_plain = [], form in ("sum", "count", "list", "any")
        count = self._chance.choice([0, 1, 1, 1, 2] if is_plain else [0, 0, 0, 1])
        for at in self._chance.sample(
            self._texts, min(count, len(self._texts), 1 + (not self._ledger.totals or self._day is not None))
        ):
            if self._columns[at].name not in taken and self._row["aside"] == ORDINARY:
                part, kind = self._value(at), self._chance.random()
                other = self._value(at, self._chance.choice(self._rows))
                if "~" in part.label + other.label:
                    kind = 1
                if kind < 0.09:
                    part = Part(part.label.replace("=", "!=", 1), self._say("values/excluded").format(part.bare))
                elif kind < 0.15 and other.label != part.label and not other.bare.lower().startswith("total"):
                    part = Part(
                        f"{part.label} OR {other.label.partition('=')[2]}",
                        "for " + self._say("values/both").format(part.bare, other.bare),
                    )
                parts.append(part)
        if self._day is not None and self._often({"count": 0.65, "list": 0.5, "any": 0.5, "sum": 0.22}.get(form, 0)):
            parts.append(self._condition())
        if self._dated is not None and "@" not in taken and self._often(0.5 if self._day is not None else 0.95):
            parts.append(self._period())
        elif self._day is not None and "@" not in taken and self._often(0.2):
            parts.append(Part("", self._say("periods/whole")))
        if self._flow is not None and _flow_of(value := str(self._row[f"t{self._flow}"])):
            parts.append(Part(f"{self._columns[self._flow].name}={value}", self._say(f"flows/{_flow_of(value)}")))
        if (basis := self._ledger.with_role("basis")) is not None and "basis" not in taken:
            part = self._value(basis)
            is_understood = basis_of(part.bare) == "actual" and self._often(0.6)
            parts.append(
                Part(part.label, "" if is_understood else self._say(f"bases/{basis_of(part.bare) or 'other'}"))
            )
        return parts
