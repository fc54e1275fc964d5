"""The `answer` tool: a capable model's claims become a finding, without those that fail their checks."""

from contextlib import suppress
from decimal import Decimal
from itertools import groupby
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta

from pincite.answering.loop.claims import Claim, Verified, Verifier
from pincite.answering.result.finding import Finding, Sentence, stated
from pincite.answering.result.stopping import Standing, ended
from pincite.answering.result.support import Amount, amounts_given
from pincite.domain.errors import UsageError
from pincite.domain.numbers import scale_named

_MOST_QUOTATIONS = 6
_MARKS = {"fact": "", "judgement": "In the model's own judgement: ", "draft": "A draft by the model, to be checked:\n"}

Brief = Annotated[str, Meta(max_length=400)]


class Conclusion(NamedTuple):
    finding: Finding
    failures: list[str]
    """What to tell the model, so that it can repair its answer."""


def answer(
    verifier: Verifier,
    status: Literal["answered", "not_found", "conflict"],
    claims: Annotated[tuple[Claim, ...], Meta(description="The direct answer first")] = (),
    verdict: Annotated[Literal["yes", "no"], Meta(description="Only for a yes/no question")] | None = None,
    value: Annotated[float, Meta(description="The one figure asked for, in the unit asked for")] | None = None,
    unit: Annotated[Brief, Meta(description='Of `value`, such as "USD millions", "%" or "days"')] = "",
    missing: Annotated[tuple[Brief, ...], Meta(description="Each part of the question that is not answered")] = (),
    understood_as: Annotated[Brief, Meta(description="The question as you took it, in a few plain words")] = "",
) -> Conclusion:
    """End the investigation. Code checks every claim against its sources."""
    passed: dict[int, Verified] = {}
    failures: list[str] = []
    for number, claim in sorted(enumerate(claims, 1), key=lambda pair: pair[1].kind != "fact"):
        try:
            passed[number] = verifier.verified(claim, [one for one in passed.values() if one.claim.kind == "fact"])
        except UsageError as error:
            failures.append(f"Claim {number}: {error}")
    kept = [passed[number] for number in sorted(passed)]
    gaps = []
    for gap in missing:
        try:
            gaps.append(f"Missing: {verifier.remark(gap).rstrip('.')}.")
        except UsageError as error:
            gaps.append("A part of the question is not answered.")
            failures.append(f"An entry of `missing`: {error}")
    places = {citation for one in kept for citation in one.citations}
    is_sound = 1 in passed and bool(places)
    if status == "conflict":
        # A claim that failed may have been the other side.
        is_sound = is_sound and len(places) > 1 and len(kept) >= min(len(claims), 2)
    if status != "not_found" and not is_sound:
        failures = failures or ["An answer needs a claim with a source, and a conflict needs a source for each side."]
        gaps.append("The model's answer was withheld because it failed its check against the sources.")
    finding = ended(Standing(len(gaps) or int(status == "not_found"), disagreement=status == "conflict" and is_sound))
    finding.gaps, finding.sentences = gaps, _sentences(kept)
    finding.quotations = list(dict.fromkeys(c for one in kept for c in one.quotations))[:_MOST_QUOTATIONS]
    finding.query = next((one.query for one in kept if one.query), None)
    finding.assumptions = list(dict.fromkeys(note for one in kept for note in one.notes))
    with suppress(UsageError):
        finding.understood = verifier.remark(understood_as)
    if dropped := len(claims) - len(kept):
        finding.assumptions.append(
            f"{dropped} of the model's {len(claims)} statements failed a check, and are left out."
        )
    if finding.outcome == "answered":
        finding.verdict = None if verdict is None else verdict == "yes"
        finding.working = next((working for one in kept for working in one.workings), None)
        if value is not None:
            try:
                _give_value(finding, kept, Decimal(repr(value)), unit and verifier.own_words(unit))
            except UsageError as error:
                failures.append(f"The value: {error}")
    return Conclusion(finding, failures)


def _give_value(finding: Finding, kept: list[Verified], value: Decimal, unit: str) -> None:
    said = Amount(abs(value.normalize() + 0), scale_named(unit))
    if not value.is_finite() or not any(said.follows_from(amount) for one in kept for amount in one.amounts):
        raise UsageError("In that unit, it is neither in a claim's sources nor the result of one of their formulas.")
    if not any(said.follows_from(one) or one.follows_from(said) for one in amounts_given(kept[0].text)):
        raise UsageError("The first claim, which is the direct answer, does not give that figure.")
    workings = (one.workings[at] for one in kept for result, at in one.results.items() if said.follows_from(result))
    finding.working = next(workings, None)
    finding.value, finding.unit = value, unit or None


def _sentences(kept: list[Verified]) -> list[Sentence]:
    """What is the model's own is marked once for each run of claims."""
    sentences = []
    for kind, run in groupby(kept, lambda one: one.claim.kind):
        for index, one in enumerate(run):
            opening = _MARKS[kind] if index == 0 else ""
            sentences.append(stated(f"{opening}{one.text} ", *one.citations))
    return sentences
