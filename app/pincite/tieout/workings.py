"""Figures that no one cell holds, such as a margin or a ledger's total. The trained models of `ask` propose them."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from decimal import Decimal

from pincite.answering.investigation import Investigation
from pincite.answering.limits import OutOfBudgetError, Run
from pincite.answering.propose import formulas
from pincite.answering.readings.types import execute
from pincite.answering.result.finding import Finding
from pincite.domain.answers import Request
from pincite.domain.numbers import currency_named, scale_named
from pincite.tieout.claims import Claim
from pincite.tieout.sources import Found


def worked_out(run: Run, claim: Claim, names: Collection[str]) -> Iterator[tuple[Found, float]]:
    """Each with the chance that it is what the claim means."""
    if not names:
        return
    for propose, question in ((formulas.propose, _question(claim)),):
        own = Run(
            run.task, Request(question), run.resources, lambda _: None, run.should_stop, run.resources.settings.deep
        )
        investigation = Investigation(own, names)
        with suppress(OutOfBudgetError):
            for reading, chance in propose(investigation):
                if found := _as_found(execute(reading, investigation), reading.describe()):
                    yield found, chance
        run.trained |= own.trained


def _question(claim: Claim) -> str:
    subject, period = f"{claim.basis} {claim.subject}".strip(), claim.period
    when = f" {'at' if period.day and not period.months else 'in'} {period}" if period else ""
    if claim.against:
        change = "percentage change" if claim.stated.unit == "%" else "change"
        return (
            f"What was the {change} in {subject}{when}?"
            if claim.against == "earlier"
            else f"How far was {subject} from {claim.against}{when}?"
        )
    return f"What was the {subject}{when}?"


def _as_found(finding: Finding, description: str) -> Found | None:
    if finding.outcome != "answered" or finding.value is None or not finding.citations:
        return None
    unit, number = finding.unit or "", finding.value
    scale = scale_named(unit) or 1
    step = Decimal(1).scaleb(min(0, int(number.as_tuple().exponent))) * scale
    return Found(
        number, scale, "%" if unit == "%" else currency_named(unit), tuple(finding.citations), step, f"{description}."
    )
