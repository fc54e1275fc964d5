"""Figures that no one cell holds, such as a margin or a ledger's total. The trained models of `ask` propose them."""

import dataclasses
from collections.abc import Iterator, Mapping
from contextlib import suppress
from decimal import Decimal

from msgspec.structs import replace

from pincite.answering.investigation import Investigation
from pincite.answering.limits import OutOfBudgetError, Run
from pincite.answering.propose import formulas, queries
from pincite.answering.readings.ledger import LedgerReading
from pincite.answering.readings.types import Proposal, execute
from pincite.answering.result.finding import Finding
from pincite.domain.answers import Request
from pincite.domain.dates import MONTH_NAMES
from pincite.domain.library import Document
from pincite.domain.numbers import currency_named, scale_named
from pincite.gate.tools.ledger_finding import may_hold_a_ledger
from pincite.tieout.claims import Claim
from pincite.tieout.sources import Found


def worked_out(run: Run, claim: Claim, documents: Mapping[str, Document]) -> Iterator[tuple[Found, float]]:
    """Each with the chance that it is what the claim means."""
    if not documents:
        return
    has_ledgers = any(may_hold_a_ledger(document) for document in documents.values())
    of_rows = [(queries.propose, one) for one in _of_a_ledger(claim)] if has_ledgers and not claim.against else []
    for propose, question in (*of_rows, (formulas.propose, _question(claim))):
        own = Run(
            run.task, Request(question), run.resources, lambda _: None, run.should_stop, run.resources.settings.deep
        )
        own.trained = run.trained
        investigation = Investigation(own, documents)
        with suppress(OutOfBudgetError):
            for proposal in propose(investigation):
                for reading, chance in (proposal, *_of_other_amounts(proposal)):
                    if found := _as_found(execute(reading, investigation), reading.describe()):
                        yield found, chance


def _of_other_amounts(proposal: Proposal) -> Iterator[Proposal]:
    """A draft seldom says whether a total is before or after tax. Either may agree, but neither is sure to be meant."""
    reading = proposal.reading
    if isinstance(reading, LedgerReading) and (query := reading.report.query).operation == "sum":
        amounts = [at for at, column in enumerate(reading.match.ledger.columns) if column.role in ("net", "gross")]
        for at in (at for at in amounts if query.columns[0] in amounts and at != query.columns[0]):
            report = replace(reading.report, query=replace(query, columns=(at,)))
            yield Proposal(dataclasses.replace(reading, report=report), proposal.chance / 2)


def _when(claim: Claim) -> str:
    period = claim.period
    if period.year and period.month and not (period.day or period.months):
        return f" in {MONTH_NAMES[period.month - 1]} {period.year}"
    if period.months == 12:
        return f" in {period.year}"
    return f" {'at' if period.day and not period.months else 'in'} {period}" if period else ""


def _of_a_ledger(claim: Claim) -> list[str]:
    """The draft's own words say whether it was spent, billed or paid."""
    is_a_count = not claim.stated.unit and claim.stated.scale == 1 and "." not in claim.stated.printed
    plain = f"{'How many' if is_a_count else 'What is the total amount for'} {claim.basis} {claim.subject}"
    own = [f"{'How many' if is_a_count else 'How much'} {claim.words}"] if claim.words else []
    return [f"{question}{_when(claim)}?" for question in (*own, plain)]


def _question(claim: Claim) -> str:
    subject, when = f"{claim.basis} {claim.subject}".strip(), _when(claim)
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
    own = "%" if unit == "%" else currency_named(unit)
    return Found(number, scale, own, tuple(finding.citations), step, f"{description.rstrip('.')}.")
