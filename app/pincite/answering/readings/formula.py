"""A reading of a question as a formula, a comparison, a ranking or a table of cited figures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

import msgspec

from pincite.answering.investigation import Investigation
from pincite.answering.question.figures import Asked
from pincite.answering.readings.formula_precedence import prevailing
from pincite.answering.readings.formula_wording import FormulaWording
from pincite.answering.readings.types import Reading
from pincite.answering.result.finding import Finding, UnsettledError
from pincite.answering.result.stopping import declined
from pincite.domain.periods import Period
from pincite.domain.text import listed
from pincite.figures.arithmetic import MismatchError
from pincite.figures.cells import Figure
from pincite.figures.names import capitalised, full_name, party_of
from pincite.figures.worked import Amount, Applied, Cited, Worked, approximate, leaves, with_leaves

Address = tuple[str, int, tuple[int, int, int]]
"""A figure's document, page and position."""
_TESTS = {">": "above", ">=": "at least", "<": "below", "<=": "at most"}
_MOST_NAMED = 4


class Step(msgspec.Struct, frozen=True, omit_defaults=True):
    """A formula as a later turn gets it back: with its figures' addresses, and none of their text."""

    name: str = ""
    arguments: "tuple[Step, ...]" = ()
    address: Address | None = None
    negated: bool = False
    value: Decimal = Decimal(0)
    scale: int | None = None
    label: str = ""
    period: Period = Period()
    chance: float = 0.0

    def addresses(self) -> list[Address]:
        return [self.address] if self.address else [a for step in self.arguments for a in step.addresses()]

    def worked(self, figures: Mapping[Address, Figure]) -> Worked:
        if self.address:
            return Cited(figures[self.address], self.negated)
        if not self.arguments:
            return Amount(self.value, self.scale)
        return Applied(self.name, tuple(step.worked(figures) for step in self.arguments), self.label, self.period)


def address_of(figure: Figure) -> Address:
    return figure.document.name, figure.page, figure.position


@dataclass
class FormulaReading(Reading):
    kind = "figures"

    asked: Asked
    form: str
    parts: Sequence[Worked]
    test: str = ""
    elsewhere: Mapping[Figure, Sequence[Figure]] = field(default_factory=dict)
    """For a figure, what other documents give for the same thing and period."""
    assumptions: Sequence[str] = ()
    chance: float = 0.0
    """That it is right. A follow-up needs that even if this turn was declined."""

    def describe(self) -> str:
        parts = self._ordered(self.parts)
        is_by_party = len({party_of(part) for part in parts} - {""}) > 1
        names = [f"{party_of(part)}: {full_name(part)}" if is_by_party else full_name(part) for part in parts]
        some = listed(
            [*names[:_MOST_NAMED], *([f"{len(names) - _MOST_NAMED} more"] if len(names) > _MOST_NAMED else [])]
        )
        first = next(leaf.figure for part in parts for leaf in leaves(part))
        opening = {"max": "The highest of ", "min": "The lowest of ", "steady": "Whether these are steady: "}
        what = (
            f"Whether {names[0]} is {_TESTS[self.test]} {names[1]}" if self.test else opening.get(self.form, "") + some
        )
        return f"{capitalised(what)} ({first.document.name}, page {first.page})"

    def run(self, investigation: Investigation) -> Finding:
        notes = list(self.assumptions)

        def settled(cited: Cited) -> Cited:
            figure, note = prevailing(cited.figure, self.elsewhere.get(cited.figure, ()))
            notes.extend(filter(None, [note]))
            is_turned = figure.number * cited.number < 0 and (cited.negated or cited.figure.number * figure.number < 0)
            return cited if figure is cited.figure else Cited(figure, is_turned)

        # Both are kept, since a reading may be run again.
        self.parts, self.assumptions = [with_leaves(part, settled) for part in self.parts], notes
        try:
            finding = self._worded(FormulaWording(self.asked, self._ordered(self.parts)))
        except MismatchError as mismatch:
            finding = declined(mismatch.reason, reason="The figures cannot be combined.", settled=True)
            finding.background = [figure.citation() for figure in mismatch.figures]
            raise UnsettledError(finding) from mismatch
        finding.assumptions += dict.fromkeys(notes)
        return finding

    def _worded(self, wording: FormulaWording) -> Finding:
        if self.test:
            return wording.comparison(self.test)
        if self.form in ("max", "min"):
            return wording.ranking()
        if self.form == "steady":
            return wording.steadiness()
        return wording.table() if len(self.parts) > 1 else wording.figure()

    def remembered(self) -> str:
        return msgspec.json.encode(
            Step(self.form, (_step(self._ordered(self.parts)[0]),), chance=round(self.chance, 3))
        ).decode()

    def _ordered(self, parts: Sequence[Worked]) -> Sequence[Worked]:
        return sorted(parts, key=approximate, reverse=self.form == "max") if self.form in ("max", "min") else parts


def _step(worked: Worked) -> Step:
    if isinstance(worked, Cited):
        return Step(address=address_of(worked.figure), negated=worked.negated)
    if isinstance(worked, Amount):
        return Step(value=worked.value, scale=worked.scale)
    return Step(worked.name, tuple(map(_step, worked.arguments)), label=worked.label, period=worked.period)
