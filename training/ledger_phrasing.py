"""Sample readings from a ledger's own rows, and word them with the phrases in questions/ledgers/phrases.toml.

These teach the common ways to ask for each part of a query in every combination. No score is measured on them.
"""

import random
import tomllib
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from pincite.domain.basis import bases_named
from pincite.domain.days import without_periods
from pincite.retrieval.ledgers import header_words
from pincite.retrieval.values import name_key
from pincite.store.ledger_cells import ORDINARY, LedgerCells
from training.ledger_labels import QUESTIONS, Written

_PHRASES = tomllib.loads((QUESTIONS / "phrases.toml").read_text(encoding="utf-8"))
_COUNTS = {2: "two", 3: "three", 4: "four", 5: "five", 10: "ten"}
_OF_ENTRIES = (
    "sum sum sum sum sum sum sum sum sum count count count count count distinct avg median max max min maxn first "
    "last list lookup lookup any top1 who topn topn bottom1 topcount by by countby per having howmany negative "
    "share share share diff diff gap growth more less dupes dupes closing closing opening days to_pay variance none "
    "none none none "
)
_OF_LINES = (
    "line line line line line line sum sum sum top1 topn bottom1 best best worst by by share share of diff diff "
    "diff gap growth growth more less count distinct having howmany negative variance variance ratio avg bucket "
    "bucket bucket owed owes_most none none none "
)
"""The forms for each kind of ledger, each as often as it is to be sampled."""


class Part(NamedTuple):
    label: str
    words: str
    bare: str = ""


class _UnfitError(Exception):
    """The ledger lacks what a form needs."""


class _Phraser:
    def __init__(self, name: str, cells: LedgerCells, chance: random.Random) -> None:
        self._name, self._ledger, self._chance = name, cells.ledger, chance
        self._columns = cells.ledger.columns
        self._rows = cells.table.take([chance.randrange(len(cells.table)) for _ in range(400)]).to_pylist()
        self._row = self._rows[0]
        self._day, self._dated = cells.ledger.with_role("date"), cells.ledger.with_role("date", "period")
        self._texts = [at for at in range(len(self._columns)) if self._is_telling(at)]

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
            raise _UnfitError
        return self._chance.choice(options)

    def _often(self, share: float) -> bool:
        return self._chance.random() < share

    def _header(self, at: int) -> str:
        words = header_words(self._columns[at].name)
        return words.removesuffix(" name") if self._often(0.6) and words != "full name" else words

    def _value(self, at: int, row: dict[str, object] | None = None) -> Part:
        value, column = str((row or self._row)[f"t{at}"]), self._columns[at]
        if not 1 < len(value) < 60 or any(sign in value for sign in (";", "|", " OR ", " VS ")):
            raise _UnfitError
        words = value.title() if value.isupper() and self._often(0.6) else value
        short = " ".join(words.split()[: len(name_key(value).split())]).lstrip("0123456789 ") or words
        words = (short if self._often(0.7) else words).replace("Total for ", self._chance.choice(["total ", "Total "]))
        words = words.lower() if self._often(0.35) else words
        is_named = (
            (self._often(0.25) or value.isdigit()) and not column.is_derived and not column.name.startswith("Column")
        )
        phrase = self._say("values/party" if column.role == "party" else "values/other").format(words)
        named = self._say("values/named").format(column=self._header(at), value=words)
        return Part(f"{column.name}={value}", named if is_named else phrase, words)

    def _two_values(self) -> tuple[Part, Part]:
        at = self._pick(self._texts)
        first, second = self._value(at), self._value(at, self._chance.choice(self._rows))
        if first.label.lower() == second.label.lower():
            raise _UnfitError
        return first, second

    def _month(self, day: date, *, has_year: bool = True) -> str:
        forms = ["%B %Y", "%B %Y", "%b %Y", "%b %y", "%b-%y", "%m/%Y"] if has_year else ["%B", "%b"]
        return day.strftime(self._chance.choice(forms))

    def _when(self, row: dict[str, object] | None = None, unit: str = "", column: int | None = None) -> Part:
        if (at := self._dated if column is None else column) is None or not isinstance(
            day := (row or self._row)[f"v{at}"], date
        ):
            raise _UnfitError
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
            raise _UnfitError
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
            kind < 0.38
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
            raise _UnfitError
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
                ["test"] * 5 + ["weekend", "round", "negative"] * 2 + ["positive", "blank", "late", "unreadable"]
            ),
        )
        if kind == "test":
            return (test := self._test())._replace(label=main + test.label)
        if kind == "blank":
            at = self._pick(
                [
                    at
                    for at, one in enumerate(self._columns)
                    if 0 < one.filled < self._ledger.rows and one.kind != "number"
                ]
            )
            return Part(f"{self._columns[at].name} blank", self._say("implied/blank").format(self._header(at)))
        paid, due = self._ledger.with_role("settled"), self._ledger.with_role("due")
        late = f"{self._columns[paid].name}>{self._columns[due].name}" if paid is not None and due is not None else ""
        labels = {"negative": f"{main}<0", "positive": f"{main}>0", "unreadable": f"{main} unreadable", "late": late}
        if not labels.get(kind, kind) or (
            kind in ("negative", "positive") and self._ledger.with_role("signed") is not None
        ):
            raise _UnfitError
        return Part(labels.get(kind, kind), self._say(f"implied/{kind}"))

    def _filters(self, form: str, taken: set[str]) -> list[Part]:
        parts, is_plain = [], form in ("sum", "count", "list", "any")
        count = self._chance.choice([0, 1, 1, 1, 2] if is_plain else [0, 0, 0, 1])
        for at in self._chance.sample(
            self._texts, min(count, len(self._texts), 1 + (not self._ledger.totals or self._day is not None))
        ):
            if self._columns[at].name not in taken and self._row["aside"] == ORDINARY:
                part, kind = self._value(at), self._chance.random()
                other = self._value(at, self._chance.choice(self._rows))
                if kind < 0.07:
                    part = Part(part.label.replace("=", "!=", 1), self._say("values/excluded").format(part.bare))
                elif kind < 0.13 and other.label != part.label and not other.bare.lower().startswith("total"):
                    part = Part(
                        f"{part.label} OR {other.label.partition('=')[2]}",
                        "for " + self._say("values/both").format(part.bare, other.bare),
                    )
                parts.append(part)
        if self._day is not None and self._often({"count": 0.6, "list": 0.5, "any": 0.5, "sum": 0.15}.get(form, 0)):
            parts.append(self._condition())
        if self._dated is not None and "@" not in taken and self._often(0.5 if self._day is not None else 0.95):
            parts.append(self._period())
        if (basis := self._ledger.with_role("basis")) is not None:
            parts.append(self._value(basis))
        return parts

    def _measure(self) -> Part:
        """Its `bare` is the key of other forms to ask for it with."""
        ledger, kind = self._ledger, self._chance.random()
        debit, credit, signed = (ledger.with_role(role) for role in ("debit", "credit", "signed"))
        is_bank = ledger.with_role("party", "account", "section") is None and self._day is not None
        if debit is not None and credit is not None and signed is not None:
            at, key = self._chance.choice(
                [(debit, "out" if is_bank else "debit"), (credit, "in" if is_bank else "credit"), (signed, "net")]
            )
            return Part(
                self._columns[at].name,
                self._say(f"implied/{key}"),
                {"out": "went_out", "in": "came_in"}.get(key, "named"),
            )
        if ledger.with_role("balance") is not None and kind < 0.5:
            main, is_out = self._columns[self._main].name, self._often(0.5)
            return Part(
                f"; {main}{'<' if is_out else '>'}0",
                self._say("implied/out" if is_out else "implied/in"),
                "went_out" if is_out else "came_in",
            )
        figures = [
            at
            for at, one in enumerate(self._columns)
            if one.kind == "number" and one.filled and not one.name[0].isdigit()
        ]
        if figures and (kind < 0.1 or (len(figures) > 1 and kind < 0.65)):
            at = self._pick(figures)
            return Part(self._columns[at].name, self._header(at), "named")
        return Part("", self._say("amount"))

    def _group(self, *, may_be_time: bool = True) -> Part:
        if may_be_time and self._dated is not None and self._often(0.3):
            unit = "year" if self._columns[self._dated].grain == "year" else self._unit()
            return Part(unit, unit, "@")
        at = self._pick(self._texts)
        is_party = self._columns[at].role == "party" and self._often(0.5) and "customer" not in self._header(at)
        return Part(
            self._columns[at].name, self._say("groups/party") if is_party else self._header(at), self._columns[at].name
        )

    def _reading(self, form: str) -> tuple[str, dict[str, str], set[str]]:
        """The label without its filters, the words for a form's own slots, and the columns that it has used."""
        ledger, measure, count = self._ledger, self._measure(), self._chance.choice([*_COUNTS])
        slots = {
            "what": measure.words,
            "n": _COUNTS[count] if self._often(0.5) else str(count),
            "form": form,
            "measure": measure.label,
        }
        total, taken = f"sum {measure.label}", set[str]()
        if form in ("line", "best", "worst", "of") or (
            ledger.totals and self._day is None and form in ("diff", "growth", "more", "less")
        ):
            line = self._value(self._pick([at for at in self._texts if not self._columns[at].is_derived]))
            slots["line"] = slots["what"] = line.bare + (f" {measure.words}" if measure.label else "")
            total, taken = f"{total}; {line.label}" if form != "of" else total, {one.name for one in self._columns}
        if form in (
            "top1",
            "who",
            "owes_most",
            "topn",
            "bottom1",
            "topcount",
            "by",
            "countby",
            "distinct",
            "having",
            "howmany",
            "negative",
        ):
            group = self._group(may_be_time=form in ("top1", "by", "countby", "bottom1"))
            if form in ("who", "owes_most") and self._columns[ledger.with_role("party") or 0].name != group.label:
                raise _UnfitError
            slots |= {
                "group": group.words,
                "groups": group.words.removesuffix("y") + ("ies" if group.words.endswith("y") else "s"),
            }
            test = self._test(may_equal=False) if form in ("having", "howmany") else Part("", "")
            slots["test"] = test.words
            ends = {
                "topn": f"top {count}",
                "bottom1": "bottom 1",
                "by": "by",
                "countby": "by",
                "having": "having",
                "howmany": "howmany",
                "negative": "having",
            }
            head = "count" if "count" in form else "sum" if form in ("who", "owes_most", "negative") else total
            label = (
                f"distinct {group.label}"
                if form == "distinct"
                else f"{head}; {ends.get(form, 'top 1')} {group.label} {'<0' if form == 'negative' else test.label}"
            )
            return label.strip(), slots, taken | {group.bare}
        if form in ("best", "worst", "per"):
            unit = slots["group"] = "year" if self._when(unit="month").label.count("-") == 0 else "month"
            return (
                f"{total}; {({'best': 'top 1', 'worst': 'bottom 1', 'per': 'per'})[form]} {unit}",
                slots,
                taken | {"@"},
            )
        if form in ("diff", "growth", "more", "less", "gap", "of"):
            a, b = self._two_values() if form in ("gap", "of") else self._two_periods()
            word, verdict = (
                {"growth": "growth", "of": "share"}.get(form, "diff"),
                f"; ?{form}" if form in ("more", "less") else "",
            )
            return (
                f"{total}; {word} {a.label} VS {b.label}{verdict}",
                slots | {"a": a.bare, "b": b.bare},
                taken | {a.label.partition("=")[0] if "=" in a.label else "@"},
            )
        if form == "share" and self._row["aside"] == ORDINARY:
            part = self._value(self._pick(self._texts))
            return (
                f"{total}; share {part.label}",
                slots | {"part": part.words, "bare": part.bare},
                {part.label.partition("=")[0]},
            )
        if form in ("variance", "ratio", "days", "to_pay"):
            return self._of_two_columns(form, slots)
        if form == "lookup":
            at = self._pick(
                [
                    at
                    for at, one in enumerate(self._columns)
                    if one.role in ("reference", "section") and 3 * one.distinct > one.filled and one.name != "#"
                ]
            )
            noun = self._chance.choice(
                [self._header(at), "transaction", "invoice", "ref", "document", "entry"]
            ).replace("section", "transaction")
            value = self._value(at)
            return (
                f"list; {value.label}",
                slots | {"ref": f"{noun} {value.label.partition('=')[2].removesuffix('.0')}"},
                {"@", *(one.name for one in self._columns)},
            )
        if form in ("bucket", "owed"):
            at = self._pick(
                [
                    at
                    for at, one in enumerate(self._columns)
                    if one.kind == "number" and any(map(str.isdigit, one.name)) and ledger.holds_balances
                ]
            )
            name = self._columns[at].name
            return (
                f"sum {name}" if form == "bucket" else "sum",
                slots | {"what": name.lower().replace(" - ", self._chance.choice(["-", " to "]))},
                set(),
            )
        if form in ("closing", "opening"):
            return self._balance(form, slots)
        if form == "sum" and measure.bare:
            slots["form"] = measure.bare if self._often(0.5) else "named"
        labels = {"any": "list; ?any", "maxn": f"max {count} {self._unsigned}", "line": total, "sum": total}
        if form in ("avg", "median", "max", "min", "maxn"):
            slots["what"] = self._header(self._main) if self._unsigned else self._say("amount")
            return labels.get(form, f"{form} {self._unsigned}"), slots, set()
        if form not in (*labels, "count", "list", "first", "last", "dupes"):
            raise _UnfitError
        return labels.get(form, form), slots, taken

    @property
    def _unsigned(self) -> str:
        if self._ledger.with_role("signed") is not None:
            raise _UnfitError
        return ""

    def _balance(self, form: str, slots: dict[str, str]) -> tuple[str, dict[str, str], set[str]]:
        if self._ledger.with_role("balance") is None:
            raise _UnfitError
        account = (
            self._ledger.with_role("account", "section") if self._ledger.with_role("section") is not None else None
        )
        parts = [] if account is None else [self._value(account)]
        if self._often(0.7):
            month = self._when(unit="month")
            parts.append(
                month._replace(words=self._say("periods/end" if form == "closing" else "periods/in").format(month.bare))
            )
        slots["also"] = " ".join(part.words for part in parts)
        return "; ".join([form, *(part.label for part in parts)]), slots, {"@", *(one.name for one in self._columns)}

    def _of_two_columns(self, form: str, slots: dict[str, str]) -> tuple[str, dict[str, str], set[str]]:
        kind = "number" if form in ("variance", "ratio") else "date"
        own = [
            at
            for at, one in enumerate(self._columns)
            if one.kind == kind
            and one.grain == "day"
            and one.role in ("", "amount", "date", "due", "settled", "entered")
            and not one.name[0].isdigit()
        ]
        if len(own) < 2:
            raise _UnfitError
        a, b = (
            self._chance.sample(own, 2)
            if kind == "number"
            else (
                self._pick(
                    [at for at in own if at != self._day and (form == "days" or self._columns[at].role == "settled")]
                ),
                self._day or 0,
            )
        )
        a, b = (b, a) if b == self._ledger.amount and form == "variance" else (a, b)
        measure = f"{self._columns[a].name} {'/' if form == 'ratio' else '-'} {self._columns[b].name}"
        label = f"sum {measure}" if kind == "number" else f"avg {measure}"
        return label, slots | {"a": self._header(a), "b": self._header(b)}, set()

    def _lacking(self) -> str:
        ledger = self._ledger
        bases = {
            basis
            for one in self._columns
            for text in (one.name, *one.commonest[: 4 * (one.role == "basis")])
            for basis in bases_named(text)
        }
        is_a_plan = bool(bases_named(self._name)) and ledger.with_role("date") is None
        lacks = [
            role
            for role in ("due", "user", "tax", "balance")
            if ledger.with_role(role) is None and self._day is not None
        ]  # type: ignore[arg-type]
        lacks += (
            ["actual"] * 3
            if is_a_plan and len(bases) < 2 and sum(one.kind == "number" for one in self._columns) < 2
            else []
        )
        lacks += ["any", "any", *(["budget"] if not bases and not is_a_plan else [])]
        return self._say(f"lacking/{self._chance.choice(lacks)}")

    def _source(self) -> str:
        name = Path(self._ledger.document).stem
        words = without_periods(name).split()
        kept = words[: self._chance.randint(1, 3)] + [word for word in words[3:] if self._often(0.4)]
        is_dated = len(self._ledger.sources) == 1 and self._often(0.3)
        return self._say("source").format(name if is_dated else " ".join(kept))

    def _dressed(self, question: str) -> str:
        question, kind = (
            " ".join(question.split()).replace(" ?", "?").replace(" ,", ",").replace(" .", "."),
            self._chance.random(),
        )
        end = question[-1] if question[-1] in "?." else ""
        if kind < 0.4:
            question = f"{question.removesuffix(end)} {self._source()}{end}"
        elif kind < 0.8:
            question = (
                f"{self._source()}{self._chance.choice([': ', ', ', ' - ', ' '])}{question[0].lower()}{question[1:]}"
            )
        question = (self._say("before") if self._often(0.15) else "") + question
        question = question.removesuffix(end) + self._say("after") if self._often(0.2) else question
        return question.lower().rstrip("?.") if self._often(0.25) else question[0].upper() + question[1:]

    def thread(self) -> Iterator[Written]:
        self._row = self._chance.choice(self._rows)
        form = self._chance.choice((_OF_LINES if self._day is None else _OF_ENTRIES).split())
        nouns = {"rows": self._say("rows"), "row": self._say("row")}
        if form == "none":
            where = " ".join(part.words for part in self._filters("top", set()))
            stranger = self._say("forms/sum").format(
                what="spend", where=f"to {self._say('lacking/names')} {where}", **nouns
            )
            yield self._written(
                "none", self._dressed(stranger if self._often(0.2) else self._lacking().format(where=where, **nouns))
            )
            return
        label, slots, taken = self._reading(form)
        parts = self._filters(form, taken)
        self._chance.shuffle(parts)
        where = " ".join([slots.get("also", ""), *(part.words for part in parts)])
        template = self._say(
            f"implied/{slots['form']}" if slots["form"] in ("went_out", "came_in") else f"forms/{slots['form']}"
        )
        is_said = slots["form"] in ("went_out", "came_in") or "{what}" in template or "{line}" in template
        if (
            slots.get("measure")
            and label.startswith(f"sum {slots['measure']}")
            and not is_said
            and form not in ("variance", "ratio")
        ):
            raise _UnfitError
        yield self._written(
            "; ".join([label, *(part.label for part in parts)]),
            self._dressed(template.format(where=where, **slots, **nouns)),
        )
        if form in ("sum", "count", "line", "avg", "top1") and self._often(0.4):
            yield from self._follow_ups(label, parts, nouns)

    def _follow_ups(self, label: str, parts: list[Part], nouns: dict[str, str]) -> Iterator[Written]:
        def follow_up(key: str, head: str, own: list[Part], *words: str, **slots: str) -> Written:
            question = self._say(f"follow_ups/{key}").format(*words, **slots, **nouns)
            return self._written("; ".join([head, *(part.label for part in own)]), question, follows=True)

        kind, head = (
            self._chance.choice(
                ["period"] * 3 + ["value"] * 2 + ["count", "max", "top", "by", "share", "narrow", "before", "after"]
            ),
            label.split(";")[0],
        )
        dated = next((part for part in parts if part.label.startswith("@") and part.bare), None)
        named = next((part for part in parts if "=" in part.label and part.bare), None)
        if kind in ("period", "before", "after") and dated:
            rest = [part for part in parts if part is not dated]
            other = self._when(self._chance.choice(self._rows), "month" if "-" in dated.label else "year")
            if kind != "period":
                if len(dated.label) != 8:
                    return
                year, month = divmod(
                    12 * int(dated.label[1:5]) + int(dated.label[6:]) - (2 if kind == "before" else 0), 12
                )
                other = Part(f"@{year}-{month + 1:02}", "")
            is_same_year = other.label[:5] == dated.label[:5] and "-" in other.label and other.bare[:1].isalpha()
            yield follow_up(
                "swap" if kind == "period" else kind,
                label,
                [*rest, other],
                other.bare.replace("-", " ").split()[0] if is_same_year else other.bare,
            )
            if other.label != dated.label and "top" not in label and self._often(0.6):
                key, ends = self._chance.choice(["diff", "diff", "growth"]), sorted([dated.label, other.label])
                yield follow_up(key, f"{label}; {key} {ends[1]} VS {ends[0]}", rest)
        elif kind == "value" and named:
            at = next(at for at, one in enumerate(self._columns) if named.label.startswith(f"{one.name}="))
            other = self._value(at, self._chance.choice(self._rows))
            yield follow_up("swap", label, [*(part for part in parts if part is not named), other], other.bare)
        elif ";" in label or not parts:
            return
        elif kind in ("count", "max") and (head == "count" or self._day is not None):
            yield follow_up(
                "sum" if head == "count" else kind,
                "sum" + self._unsigned if head == "count" else kind + self._unsigned,
                parts,
            )
        elif kind in ("top", "by") and head.startswith("sum"):
            group = self._group(may_be_time=kind == "by")
            yield follow_up(
                kind, f"{head}; {'by' if kind == 'by' else 'top 1'} {group.label}", parts, group=group.words
            )
        elif kind == "share" and named and head.startswith("sum"):
            yield follow_up("share", f"{head}; share {named.label}", [part for part in parts if part is not named])
        elif kind == "narrow":
            other = self._value(
                self._pick(
                    [
                        at
                        for at in self._texts
                        if all(not part.label.startswith(self._columns[at].name) for part in parts)
                    ]
                )
            )
            yield follow_up("narrow", label, [*parts, other], other.words)

    def _written(self, label: str, question: str, *, follows: bool = False) -> Written:
        return Written(self._name, label, question, True, follows, False, is_phrased=True)


def phrased(name: str, cells: LedgerCells, count: int) -> list[Written]:
    phraser, found = _Phraser(name, cells, random.Random(name)), list[Written]()
    for _ in range(20 * count):
        try:
            if len(found) < count:
                found += list(phraser.thread())
        except _UnfitError:
            continue
    return found
