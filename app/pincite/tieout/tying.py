"""Tie each figure of a draft to its source. What it is and when comes first; only then are the numbers compared."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from decimal import Decimal

from msgspec.structs import replace

from pincite.answering.chat.calls import Model
from pincite.answering.limits import Run
from pincite.answering.result.numbers import money, plain_number
from pincite.domain.basis import bases_named
from pincite.domain.books import TiedFigure, TieStatus
from pincite.domain.documents import Page
from pincite.domain.library import Document
from pincite.domain.numbers import rounded
from pincite.domain.periods import parse_period
from pincite.domain.text import squeeze
from pincite.figures.cells import Figure, table_figures
from pincite.figures.labels import LIGHT, undated
from pincite.retrieval.choice import REPORTS
from pincite.retrieval.names import Directory, entities
from pincite.retrieval.terms import terms
from pincite.tieout.days import Days, UnclearDateError, spans_in
from pincite.tieout.draft_figures import Stated, is_a_total, stated_in, wrong_total
from pincite.tieout.looking_up import Concluder, Found, charge, look_up, own_run

_CONNECTING = ("growth", "change", "in", "of", "as", "a", "percentage", "number", "variance")
_RESULT = re.compile(r"profit|income|earnings|surplus", re.I)
_OWN_CLAUSE = re.compile(r"[,;] | \(| (?:and|while|but|against|with) ")
_OTHERS_WEIGHED = 3


class Tying:
    def __init__(
        self, run: Run, conclude: Concluder, draft: Document, pages: Sequence[Page], library: Sequence[Document]
    ) -> None:
        self._run, self._conclude, self._draft = run, conclude, draft
        self._pages = {page.number: page for page in pages}
        self.stated = list(stated_in(draft, pages))
        # Neither the draft, nor a copy or another version of it, is a source.
        self._sources = {
            d.name: d
            for d in library
            if d.sha256 != draft.sha256
            and (d.card.title, d.card.kind, d.card.period_end)
            != (draft.card.title, draft.card.kind, draft.card.period_end)
        }
        self._companies = Directory(d for d in self._sources.values() if d.card.kind in REPORTS)
        self._found: dict[tuple[str, tuple[str, ...]], Found | str] = {}

    def figures(self) -> Iterator[TiedFigure]:
        checked: list[tuple[Figure, TiedFigure]] = []
        for stated in self.stated:
            tied = self._tied(stated)
            table = stated.cell and self._pages[stated.at.page].blocks[stated.cell.block].table
            if table and (summed := wrong_total(stated, table)) is not None:
                note = f"The table's own figures add up to {amount(summed, stated.scale, stated.unit)}."
                tied = replace(tied, status="differs", note=f"{note} {tied.note * bool(tied.citations)}".strip())
                if not tied.citations or tied.source_value == plain_number(stated.number):
                    text = amount(summed, stated.scale, stated.unit)
                    tied = replace(tied, source_value=plain_number(summed), source_text=text, citations=(stated.at,))
            elif stated.cell and tied.status == "not_found" and is_a_total(stated.cell):
                tied = _from_its_parts(tied, stated, checked)
            checked += [(stated.cell, tied)] if stated.cell else []
            yield tied

    def _tied(self, stated: Stated) -> TiedFigure:
        name, days = self._reading(stated)
        read_as = f"{name}, {days}" if days and name else name
        unfound = TiedFigure(stated.printed, stated.at.quote or "", "not_found", None, (), stated.at, read_as)
        if set(terms(name)) <= LIGHT and name:
            return replace(unfound, note="Its labels do not say what it is.")
        if not name:
            return replace(unfound, note="It is not stated as a figure of the books.")
        company, names = self._whose(stated)
        when = "" if days is None else f" {'at' if days.first == days.last else 'in'} {days}"
        found = self._look_up(f"What was {company}{name}{when}?", names, stated)
        if isinstance(found, Found) and not _is_comparable(stated, found):
            found = "The source that was found is in another unit or currency."
        first = _compared(unfound, stated, found) if isinstance(found, Found) else replace(unfound, note=found)
        if first.status == "agrees":
            return first
        others = set(names) - {citation.document for citation in first.citations}
        if days is None or (second := self._second_source(stated, name, days, others)) is None:
            return first
        differing = [f"{citation.document} has {first.source_text}." for citation in first.citations[:1]]
        tied = _compared(unfound, stated, second)
        return replace(
            tied, citations=(*tied.citations, *first.citations), note=" ".join([tied.note, *differing]).strip()
        )

    def _periods(self, text: str, since: int = 0) -> list[Days]:
        try:
            spans = spans_in(text, self._draft.card.period_end or date.today())
        except UnclearDateError:
            return []
        return [span.days for span in spans if span.start >= since]

    def _reading(self, stated: Stated) -> tuple[str, Days | None]:
        """What the figure is, and its period. A cell's labels say; for a sentence the model does."""
        earlier = self._periods(stated.before)[-1:]
        if cell := stated.cell:
            labels = (f"{stated.before} {label}" for label in (cell.column, cell.row, str(cell.period)))
            own = next(filter(None, (self._periods(text, len(stated.before)) for text in labels)), earlier)
            row = undated(cell.row) if parse_period(cell.row) else cell.row
            parents = cell.parents[-1:] if len(terms(row)) < 2 and "total" in terms(row) else ()
            return squeeze(" ".join([undated(cell.column), row, *parents])), next(iter(own), None)
        sentence, end = stated.at.quote or "", stated.start + len(stated.printed)
        own = self._periods(f"{stated.before} {sentence}", len(stated.before))
        periods = {str(days): days for days in [*own, *earlier * (len(own) != 1 or ":" in sentence)]}
        # What follows in another clause is another figure's, and the model would name that.
        tail = _OWN_CLAUSE.split(sentence[end:])[0] if re.search(r"\d", sentence[end:]) else sentence[end:]
        words = {
            *re.findall(r"[^\W\d_][\w&'’-]*", f"{stated.before[-200:]} {sentence[:end]} {tail}".lower()),
            *_CONNECTING,
        }
        when = f' "|" {one_of(periods)}' * bool(periods)
        grammar = f'root ::= "none" | word (" " word){{0,9}}{when}\nword ::= {one_of(sorted(words))}'
        marked = f"{sentence[: stated.start]}[{stated.printed}]{tail}"
        run = own_run(self._run, "")
        run.move("plan", "model", "Work out what a figure of the draft is.", counts=False)
        name, _, period = Model(run).write("stated_figure", marked, 30, grammar).partition("|")
        charge(self._run, run)
        return name * (name.lower() != "none"), periods.get(period)

    def _whose(self, stated: Stated) -> tuple[str, tuple[str, ...]]:
        """The company last named, or else the draft's own, and the documents that may speak for it."""
        text = " ".join([*self._draft.card.parties[:1], stated.before, (stated.at.quote or "")[: stated.start or None]])
        mention = next(reversed(self._companies.mentions(text)), None)
        owner = mention.documents[0] if mention else self._draft
        names = (name for name, d in self._sources.items() if d.card.kind not in REPORTS or _is_one_firm(d, owner))
        return f"{mention.name}'s " if mention else "", tuple(names)

    def _look_up(self, question: str, names: tuple[str, ...], stated: Stated) -> Found | str:
        """A document that only repeats the draft's sentence proves nothing."""
        for _ in range(3):
            if (question, names) not in self._found:
                self._found[question, names] = look_up(self._run, self._conclude, question, names)
            found = self._found[question, names]
            cited = found.citations if isinstance(found, Found) else ()
            if not (
                echoes := {c.document for c in cited if not c.cell and _wording(c.quote) == _wording(stated.at.quote)}
            ):
                return found
            names = tuple(name for name in names if name not in echoes)
        return "Only copies of the sentence were found."

    def _second_source(self, stated: Stated, name: str, days: Days, names: set[str]) -> Found | None:
        """Two records may differ, as a bank and a ledger do. A cell with the very figure must be of the same thing."""
        digits, wanted = f"{stated.number * stated.scale:f}", parse_period(str(days))
        hits = self._run.tools.search(
            f"{name} {stated.number:f} {digits}", within=dict.fromkeys(names, 1.0), per_page=3
        )
        cells = (f for hit in hits if hit.passage for f in table_figures(self._sources[hit.document], hit.passage))
        equal = [
            figure
            for figure in cells
            if abs(figure.base) == abs(stated.number * stated.scale)
            and figure.period.year
            and (wanted.year, wanted.month) == (figure.period.year, figure.period.month)
            and wanted.day in (None, figure.period.day)
            and figure.basis in ("", *(bases_named(name) or ["actual"]))
            and _is_comparable(stated, _as_found(figure))
        ]
        run = own_run(self._run, "")
        for figure in equal[:_OTHERS_WEIGHED]:
            own = set(terms(f"{figure.document.card.title} {figure.row} > {figure.column} {figure.quote}"))
            where = f"{figure.document.card.title} > {figure.row} > {figure.column}"
            if own.issuperset(terms(name)) and Model(run).margin("row", f"Wanted: {name}\nFound: {where}") > 0:
                charge(self._run, run)
                return _as_found(figure)
        charge(self._run, run)
        return None


def _from_its_parts(tied: TiedFigure, stated: Stated, checked: Sequence[tuple[Figure, TiedFigure]]) -> TiedFigure:
    """A total that adds up needs no source of its own if every figure above it agrees with one."""
    assert stated.cell
    above = [
        one for cell, one in checked if (cell.table, cell.position[2]) == (stated.cell.table, stated.cell.position[2])
    ]
    if len(above) < 2 or any(one.status != "agrees" for one in above) or stated.unit == "%":
        return tied
    citations = tuple(dict.fromkeys(citation for one in above for citation in one.citations[:1]))
    note = "It is the sum of figures that agree."
    return replace(
        tied,
        status="agrees",
        source_value=plain_number(stated.number),
        source_text=stated.printed,
        citations=citations,
        note=note,
    )


def _is_one_firm(first: Document, second: Document) -> bool:
    return not (first.card.parties and second.card.parties) or len(entities([first, second])) == 1


def one_of(options: Iterable[str]) -> str:
    return "(" + " | ".join(json.dumps(option, ensure_ascii=False) for option in options) + ")"


def amount(number: Decimal, scale: int, unit: str) -> str:
    return f"{number.normalize():,f}%" if unit == "%" else money(number, scale, unit)


def _wording(text: str | None) -> str:
    return re.sub(r"[\W\d_]", "", (text or "").lower())


def _as_found(figure: Figure) -> Found:
    return Found(
        figure.number, figure.scale, "%" if figure.kind == "percent" else figure.currency, (figure.citation(),)
    )


def _is_comparable(stated: Stated, found: Found) -> bool:
    return stated.unit == found.unit or ("%" not in (stated.unit, found.unit) and not (stated.unit and found.unit))


def _compared(tied: TiedFigure, stated: Stated, found: Found) -> TiedFigure:
    ours, theirs = stated.number * stated.scale, found.number * found.scale
    gap = abs(abs(ours) - abs(theirs))
    # A cost is printed with either sign, but a profit is not a loss.
    is_turned = (
        ours * theirs < 0
        and _RESULT.search(tied.read_as)
        and not re.search(r"loss|tax|growth|change", tied.read_as.replace("before tax", "").replace("after tax", ""))
    )
    status: TieStatus = "agrees" if gap <= max(stated.step, found.step) / 2 and not is_turned else "differs"
    note = "" if not gap or status == "differs" else "It agrees when rounded."
    if status == "differs" and any(
        abs(abs(ours) * size - abs(theirs)) <= stated.step * size / 2
        for size in map(Decimal, ("1e3", "1e6", "1e-3", "1e-6"))
    ):
        note = "The digits agree, but not the scale."
    return replace(
        tied,
        status=status,
        source_value=plain_number(rounded(theirs / stated.scale, 8)),
        source_text=amount(found.number, found.scale, found.unit),
        citations=found.citations,
        note=note,
    )
