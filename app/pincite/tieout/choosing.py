"""Choose which of the sources that fit a claim it is to be held against."""

from collections.abc import Iterator, Mapping, Sequence

from pincite.domain.numbers import rounded
from pincite.domain.periods import Period
from pincite.tieout.claims import Claim, earlier
from pincite.tieout.comparing import (
    distance,
    has_its_size,
    is_agreed,
    is_comparable,
    is_far,
    is_same,
    is_telling,
    worded,
)
from pincite.tieout.sources import Fit, Found, Source, Standing, as_found

Fits = Mapping[Source, Fit]


def level_for(claim: Claim, fits: Fits) -> Found | None:
    comparable = [source for source in fits if is_comparable(claim, as_found(source))]
    timely = [one for one in comparable if one.is_of(claim.period, claim.basis) and not one.is_a_change]
    ranked = sorted(
        _latest(timely, claim.period), key=lambda one: (-fits[one], -one.standing, distance(claim, as_found(one)))
    )
    agreeing = [
        one for one in ranked if is_agreed(claim, as_found(one)) and (fits[one] >= Fit.COVERS or is_telling(claim))
    ]
    if not ranked or fits[best := ranked[0]] < Fit.EXACT:
        return as_found(max(agreeing, key=lambda one: (one.standing, -as_found(one).step))) if agreeing else None
    if best in agreeing:
        return as_found(best)
    if rival := next((one for one in agreeing if _holds_as_well(claim, one, best, fits[one])), None):
        return _beside(rival, best, "has") if rival.document != best.document else as_found(rival)
    alike = [as_found(one) for one in ranked if (fits[one], one.standing) == (fits[best], best.standing)]
    is_unclear = not (has_its_size(claim, alike[0]) or all(is_same(alike[0], other) for other in alike))
    if best.standing < Standing.BOOKS and (is_unclear or is_far(claim, alike[0])):
        return None  # The notes use one label for the whole and for its parts, such as each segment's.
    misplaced = (one for one in comparable if fits[one] == Fit.EXACT and is_agreed(claim, as_found(one)))
    other = next(misplaced, None) if is_telling(claim) else None
    return _beside(best, other, "has the draft's") if other else as_found(best)


def _holds_as_well(claim: Claim, rival: Source, best: Source, fit: Fit) -> bool:
    """A statement holds against a summary, and the books against an email. Two records may differ, as a bank does."""
    if best.standing == Standing.STATEMENT:
        # "Acquisitions" may be "Acquisition of subsidiaries" as well as "Acquisition costs".
        return best.says_more_than(claim.subject) and rival.standing == best.standing and fit >= Fit.COVERS
    if best.standing == Standing.BOOKS:
        return rival.standing >= best.standing and rival.document != best.document
    return fit >= Fit.COVERS


def _latest(sources: Sequence[Source], period: Period) -> Sequence[Source]:
    """A figure with no period is taken to be of the latest."""
    if period:
        return sources
    years = [one.stated.cell.period.year if one.stated.cell else None for one in sources]
    return [
        one for one, year in zip(sources, years, strict=True) if year in (None, max(filter(None, years), default=None))
    ]


def _beside(chosen: Source, other: Source, words: str) -> Found:
    found, theirs, cell = as_found(chosen), other.stated, other.stated.cell
    heads = (
        [cell.basis if cell.basis != "actual" and cell.basis not in cell.column.lower() else "", cell.column]
        if cell
        else []
    )
    where = ", ".join(filter(None, [other.document.name, f"page {theirs.at.page}", *heads]))
    note = f"Another place {words} {worded(theirs.number, theirs.scale, theirs.unit)}: {where}."
    return found._replace(citations=(*found.citations, theirs.at), note=note)


def change_for(claim: Claim, fits: Fits) -> Found | None:
    """It is worked out from the two figures, and only if they cannot be found is a printed change taken."""
    cells = [one for one in fits if fits[one] == Fit.EXACT and one.stated.cell and one.stated.unit != "%"]
    cells.sort(key=lambda one: -one.standing)
    pairs = [
        (now, then)
        for now in _latest([one for one in cells if one.is_of(claim.period, "")], claim.period)
        for then in _bases_for(claim, now, cells)
    ]
    changes = [
        _moved(claim, as_found(now), as_found(then)) for now, then in pairs if now.standing == pairs[0][0].standing
    ]
    if changes := [found for found in changes if is_comparable(claim, found)]:
        return next((found for found in changes if is_agreed(claim, found)), changes[0])
    printed = (as_found(one) for one in fits if one.is_a_change and fits[one] >= Fit.COVERS)
    signed = (one._replace(number=abs(one.number) * (claim.direction or 1)) for one in printed)
    return next((one for one in signed if is_comparable(claim, one) and is_agreed(claim, one)), None)


def _bases_for(claim: Claim, now: Source, cells: Sequence[Source]) -> Iterator[Source]:
    """The budget's figure for the same period, or an earlier one in the same row."""
    assert now.stated.cell
    period, usable = claim.period or now.stated.cell.period, [one for one in cells if one.stated.number]
    if claim.against != "earlier":
        yield from [one for one in usable if one.is_of(period, claim.against)][:1]
        return
    for then in _periods_before(period):
        yield from [one for one in usable if one.is_of(then, "") and one.stated.at.quote == now.stated.at.quote][:1]


def _periods_before(period: Period) -> list[Period]:
    """A year earlier. A month or a quarter may also be held against the one before it."""
    if period.year and period.month and not (period.day or period.months):
        return [Period(period.year - (period.month == 1), month=period.month - 1 or 12), earlier(period)]
    if period.year and period.quarter and period.months == 3:
        return [earlier(period), Period(period.year - (period.quarter == 1), period.quarter - 1 or 4, months=3)]
    return [earlier(period)]


def _moved(claim: Claim, now: Found, then: Found) -> Found:
    # A cost or a loss is said to rise when it grows, whichever sign it is printed with.
    gap = now.size - then.size if now.number * then.number > 0 else now.number * now.scale - then.number * then.scale
    note = f"It is worked out from {worded(*then[:3])} and {worded(*now[:3])}."
    citations, step = (*now.citations, *then.citations), 2 * max(now.step, then.step)
    if claim.stated.unit == "%":
        return Found(rounded(100 * gap / then.size, 2), 1, "%", citations, 100 * step / then.size, note)
    return Found(gap / now.scale, now.scale, now.unit, citations, step if now.scale > 1 else now.step, note)
