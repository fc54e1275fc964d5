"""Sample readings from a ledger's own rows, and word them with the phrases in questions/ledgers/phrases.toml.

These teach the common ways to ask for each part of a query in every combination. No score is measured on them.
"""

import random
import re
from collections.abc import Iterator
from pathlib import Path

from pincite.domain.basis import bases_named, basis_of
from pincite.domain.days import plainly_in, without_periods
from pincite.store.ledger_cells import ORDINARY, LedgerCells
from training.ledger_filter_phrasing import FilterPhraser, Part, UnfitError
from training.ledger_labels import Written

_COUNTS = {2: "two", 3: "three", 4: "four", 5: "five", 10: "ten"}
_OF_ENTRIES = (
    "sum sum sum sum sum sum sum sum sum count count count count count distinct avg median max max min maxn first "
    "last list lookup lookup any top1 who topn topn bottom1 topcount by by countby per having howmany negative "
    "share share share diff diff gap growth more less dupes dupes closing closing opening "
    "count count count_share count_share days days to_pay to_pay aged variance "
    "lowest_balance highest_balance none none none none "
)
_OF_LINES = (
    "line line line line line line sum sum sum top1 topn bottom1 best best worst by by share share of diff diff "
    "diff gap growth growth more less count distinct having howmany negative variance variance ratio avg bucket "
    "bucket bucket bucket_share owed owes_most none none none "
)
"""The forms for each kind of ledger, each as often as it is to be sampled."""

_OF_BUDGETS = {
    "off_budget": "{line}",
    "off_budget_percent": "{line}",
    "over_budget": "{line}; ?more",
    "under_budget": "{line}; ?less",
    "which_over": "having {group} >0",
    "which_under": "having {group} <0",
    "which_over_percent": "having {group} >{limit}",
    "most_over": "top 1 {group}",
}


class _Phraser(FilterPhraser):
    def _measure(self) -> Part:
        """Its `bare` is the key of other forms to ask for it with."""
        ledger, kind = self._ledger, self._chance.random()
        debit, credit, signed = (ledger.with_role(role) for role in ("debit", "credit", "signed"))
        is_bank = ledger.with_role("account", "section") is None and self._day is not None
        if debit is not None and credit is not None and signed is not None:
            own = (
                (debit, "out" if is_bank else "debit")
                if self._row[f"v{debit}"]
                else (credit, "in" if is_bank else "credit")
            )
            at, key = (signed, "net") if kind < 0.25 else own
            return Part(
                self._columns[at].name,
                self._say(f"implied/{key}"),
                {"out": "went_out", "in": "came_in"}.get(key, "named"),
            )
        if ledger.runs_both_ways and is_bank and kind < 0.15:
            return Part("", self._say("implied/flow"), "named")
        if ledger.runs_both_ways and (is_bank or kind < 0.3):
            main, is_out = self._columns[self._main].name, (self._row[f"v{self._main}"] or 0) < 0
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
            role = self._columns[at].role
            words = (
                self._say(f"implied/of_{role}") if role in ("net", "gross") and self._often(0.6) else self._header(at)
            )
            return Part(self._columns[at].name, words, "counted" if role == "quantity" else "named")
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
                raise UnfitError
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
            if "<0" in total and form not in ("topcount", "countby", "distinct"):
                # A label ranks the amounts as they are printed.
                ends = {"top1": "bottom 1", "topn": f"bottom {count}", "by": "by"}
                if form not in ends:
                    raise UnfitError
            head = "count" if "count" in form else "sum" if form in ("who", "owes_most", "negative") else total
            label = (
                f"distinct {group.label}"
                if form == "distinct"
                else f"{head}; {ends.get(form, 'top 1')} {group.label} {'<0' if form == 'negative' else test.label}"
            )
            return label.strip(), slots, taken | {group.bare}
        if form in ("best", "worst", "per") and "<0" not in total:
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
        if form == "count_share":
            part = self._condition() if self._often(0.7) else self._value(self._pick(self._texts))
            return (
                f"count; share {part.label}",
                slots | {"part": part.words.removeprefix("that "), "measure": ""},
                {one.name for one in self._columns},
            )
        if form in _OF_BUDGETS:
            return self._against_budget(form, slots)
        if form == "aged" and ledger.with_role("due") is not None and (paid := ledger.with_role("settled")) is not None:
            return f"sum; {self._columns[paid].name} blank; by age", slots, {"@"}
        if form in ("max", "maxn") and measure.label and measure.bare != "counted":
            side, _, test = measure.label.partition("; ")
            head = f"{'min' if '<' in test else 'max'} {count if form == 'maxn' else ''} {side}"
            key = {"went_out": "out", "came_in": "in"}.get(measure.bare)
            slots |= {"form": f"{form}_of", "what": self._say(f"implied/one_{key}") if key else measure.words}
            return f"{' '.join(head.split())}; {test}", slots, set()
        if form in ("avg", "median") and measure.label and measure.bare in ("named", "counted"):
            return f"{form} {measure.label}", slots | {"form": f"{form}_of"}, set()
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
        if form in ("bucket", "bucket_share", "owed"):
            at = self._pick(
                [
                    at
                    for at, one in enumerate(self._columns)
                    if one.kind == "number" and any(map(str.isdigit, one.name)) and ledger.holds_balances
                ]
            )
            name = self._columns[at].name
            return (
                {"bucket": f"sum {name}", "owed": "sum"}.get(form, f"sum {name} / {self._columns[self._main].name}"),
                slots | {"what": name.lower().replace(" - ", self._chance.choice(["-", " to "]))},
                set(),
            )
        if form.endswith("_balance") and (at := ledger.with_role("balance")) is not None:
            return f"{'min' if form == 'lowest_balance' else 'max'} {self._columns[at].name}", slots, set()
        if form in ("closing", "opening"):
            return self._balance(form, slots)
        if form == "count" and measure.bare in ("went_out", "came_in"):
            side, _, test = measure.label.partition("; ")
            noun = self._say(f"implied/one_{measure.bare.partition('_')[2]}").split(" ", 1)
            return f"count; {test or f'{side} filled'}", slots | {"rows": " ".join([f"{noun[0]}s", *noun[1:]])}, set()
        if form == "sum" and measure.bare:
            slots["form"] = measure.bare if self._often(0.5) else "named"
        labels = {"any": "list; ?any", "maxn": f"max {count} {self._unsigned}", "line": total, "sum": total}
        if form in ("avg", "median", "max", "min", "maxn"):
            slots["what"] = self._header(self._main) if self._unsigned else self._say("amount")
            return labels.get(form, f"{form} {self._unsigned}"), slots, set()
        if form not in (*labels, "count", "list", "first", "last", "dupes"):
            raise UnfitError
        return labels.get(form, form), slots, taken

    @property
    def _unsigned(self) -> str:
        if self._ledger.with_role("signed") is not None:
            raise UnfitError
        return ""

    def _balance(self, form: str, slots: dict[str, str]) -> tuple[str, dict[str, str], set[str]]:
        if self._ledger.with_role("balance") is None:
            raise UnfitError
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
            raise UnfitError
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

    def _against_budget(self, form: str, slots: dict[str, str]) -> tuple[str, dict[str, str], set[str]]:
        basis = self._ledger.with_role("basis")
        figures = [one.name for one in self._columns if one.kind == "number"]
        named = {basis_of(name): name for name in (figures if basis is None else self._columns[basis].commonest)}
        if not {"actual", "budget"} <= set(named):
            raise UnfitError
        actual, budget, is_percent = named["actual"], named["budget"], "percent" in form
        if basis is None:
            label = f"sum {actual} - {budget}{'; pct' if is_percent else ''}"
        else:
            name = self._columns[basis].name
            label = f"sum; {'growth' if is_percent else 'diff'} {name}={actual} VS {name}={budget}"
        at, limit = self._pick(self._texts), self._chance.choice([5, 10, 20])
        line, group = self._value(at), self._columns[at].name
        label += "; " + _OF_BUDGETS[form].format(line=line.label, group=group, limit=limit)
        noun = self._chance.choice([self._header(at), "line", "cost"])
        slots |= {"line": line.bare, "group": noun, "groups": f"{noun}s", "n": str(limit), "measure": ""}
        return label, slots, {"basis", *(one.name for one in self._columns)}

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
        if len(capitals := [word[0] for word in words if word[0].isupper()]) > 2 and self._often(0.3):
            kept = ["".join(capitals)]
        if len(self._ledger.sources) == 1 and (periods := plainly_in(name)) and self._often(0.5):
            kept.append(name[periods[0].start : periods[-1].end])
        return self._say("source").format(" ".join(kept))

    def _dressed(self, question: str) -> str:
        question, kind = (
            " ".join(question.split()).replace(" ?", "?").replace(" ,", ",").replace(" .", "."),
            self._chance.random(),
        )
        end = question[-1] if question[-1] in "?." else ""
        if kind < 0.45:
            question = f"{question.removesuffix(end)} {self._source()}{end}"
        elif kind < 0.9:
            question = (
                f"{self._source()}{self._chance.choice([': ', ', ', ' - ', ' '])}{question[0].lower()}{question[1:]}"
            )
        question = (self._say("before") if self._often(0.2) else "") + question
        question = question.removesuffix(end) + self._say("after") if self._often(0.2) else question
        return question.lower().rstrip("?.") if self._often(0.25) else question[0].upper() + question[1:]

    def thread(self) -> Iterator[Written]:
        self._row = self._chance.choice(self._rows)
        form = self._chance.choice(
            [*_OF_LINES.split(), *[*_OF_BUDGETS] * 3] if self._day is None else _OF_ENTRIES.split()
        )
        nouns = {"rows": self._say("rows"), "row": self._say("row")}
        if form == "none":
            where = " ".join(part.words for part in self._filters("top", set()))
            stranger = self._say(f"forms/{self._chance.choice(['sum', 'sum', 'count', 'max'])}").format(
                what="spend", where=f"to {self._say('lacking/names')} {where}", **nouns
            )
            yield self._written(
                "none", self._dressed(stranger if self._often(0.2) else self._lacking().format(where=where, **nouns))
            )
            return
        label, slots, taken = self._reading(form)
        parts = self._filters(form, taken)
        self._chance.shuffle(parts)
        template = self._say(
            f"implied/{slots['form']}" if slots["form"] in ("went_out", "came_in") else f"forms/{slots['form']}"
        )
        before = next((part for part in parts if part.adjective and "{rows}" in template and self._often(0.45)), None)
        if before:
            slots["rows"] = f"{before.adjective} {(nouns | slots)['rows']}"
        where = " ".join([slots.get("also", ""), *(part.words for part in parts if part is not before)])
        is_said = slots["form"] in ("went_out", "came_in") or "{what}" in template or "{line}" in template
        if (
            slots.get("measure")
            and label.startswith(f"sum {slots['measure']}")
            and not is_said
            and form not in ("variance", "ratio")
        ):
            raise UnfitError
        question = self._dressed(template.format(where=where, **nouns | slots))
        if self._often(0.1) and (spoilt := self._spoilt(question, parts)) != question and "count" not in label:
            yield self._written("none", spoilt)
            return
        yield self._written("; ".join([label, *(part.label for part in parts)]), question)
        if form in ("sum", "count", "line", "avg", "top1") and "rows" not in slots and self._often(0.4):
            yield from self._follow_ups(label, parts, nouns)

    def _spoilt(self, question: str, parts: list[Part]) -> str:
        """With a name or a year that the ledger does not have."""
        if named := [part.bare for part in parts if "=" in part.label and "!" not in part.label and part.bare[1:]]:
            return question.replace(named[0], self._say("lacking/names"))
        dates = [one.first.year for one in self._columns if one.first]
        back = (
            self._chance.randint(4, 7)
            + max((one.last.year for one in self._columns if one.last), default=0)
            - min(dates, default=0)
        )
        return re.sub(r"(?<![\d,.])20[012]\d(?![\d,.-])", lambda year: str(int(year[0]) - back), question)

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
        elif ";" in label or not any(part.label for part in parts):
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
        except UnfitError:
            continue
    return found
