"""Hold a claim against the figure that was found for it."""

import re
from decimal import Decimal

from msgspec.structs import replace

from pincite.answering.result.numbers import money
from pincite.books.examine.casting import significant
from pincite.books.lists import as_number
from pincite.domain.books import TiedFigure
from pincite.domain.numbers import rounded
from pincite.tieout.claims import Claim
from pincite.tieout.sources import Found

_PROFIT = re.compile(r"\b(?:profit|income|earnings|surplus)\b(?!.* tax(?:es)?$)|\bprofit\b", re.I)
_LOSS = re.compile(r"\b(?:loss|deficit)\b", re.I)
_OTHER_SCALES = tuple(map(Decimal, ("1e3", "1e6", "1e-3", "1e-6")))
_TOO_MANY_DIGITS_FOR_CHANCE = 3
_FAR = 3


def is_telling(claim: Claim) -> bool:
    """Whether it has so many digits that a source with the same ones is hardly a coincidence."""
    return significant(claim.stated.number) >= _TOO_MANY_DIGITS_FOR_CHANCE


def is_comparable(claim: Claim, found: Found) -> bool:
    ours, theirs = claim.stated.unit, found.unit
    # A dollar sign alone does not say whose dollar it is.
    is_a_dollar = "USD" in (ours, theirs) and ours.endswith("D") and theirs.endswith("D")
    return ours == theirs or is_a_dollar or ("%" not in (ours, theirs) and not (ours and theirs))


def distance(claim: Claim, found: Found) -> Decimal:
    small, large = sorted((claim.stated.size, found.size))
    return large / small if small else Decimal("Infinity")


def is_far(claim: Claim, found: Found) -> bool:
    """So far off that it is sooner another thing than the same one misprinted."""
    return distance(claim, found) > _FAR and not _scale_differs(claim, found)


def is_same(one: Found, other: Found) -> bool:
    return abs(one.size - other.size) <= max(one.step, other.step) / 2


def is_too_coarse(claim: Claim, found: Found) -> bool:
    """A source that says £17m cannot bear out £16.6m."""
    is_coarser = found.step > claim.stated.step and found.size != claim.stated.size
    return is_coarser and found.size < found.step * 10 ** (_TOO_MANY_DIGITS_FOR_CHANCE - 1)


def is_agreed(claim: Claim, found: Found) -> bool:
    return has_its_size(claim, found) and not _is_turned(claim, found)


def has_its_size(claim: Claim, found: Found) -> bool:
    gap, step = found.size - claim.stated.size, max(claim.stated.step, found.step)
    return 0 <= gap * claim.bound < step if claim.bound else abs(gap) <= step / 2


def _is_turned(claim: Claim, found: Found) -> bool:
    """A cost is printed with either sign, but a profit is not a loss, nor a rise a fall."""
    if claim.against:
        return claim.direction * found.number < 0
    label = found.citations[0].cell.row if found.citations and found.citations[0].cell else ""
    if not label or not (_PROFIT.search(claim.subject) or _LOSS.search(claim.subject)):
        return False

    def is_a_loss(words: str, number: Decimal) -> bool:
        return number < 0 or bool(_LOSS.search(words) and not _PROFIT.search(words))

    return is_a_loss(claim.subject, claim.stated.number) != is_a_loss(label, found.number)


def _scale_differs(claim: Claim, found: Found) -> bool:
    stated = claim.stated
    return any(abs(stated.size * factor - found.size) <= stated.step * factor / 2 for factor in _OTHER_SCALES)


def worded(number: Decimal, scale: int, unit: str) -> str:
    """Money with any pence has both their digits."""
    number = number.normalize()
    if unit == "%":
        return f"{number:,f}%"
    return money(rounded(number, 2) if number.as_tuple().exponent == -1 and scale == 1 else number, scale, unit)


def verdict(claim: Claim, found: Found | None, note: str = "") -> TiedFigure:
    stated = claim.stated
    tied = TiedFigure(
        stated.printed, stated.at.quote or "", "not_found", None, (), stated.at, str(claim), "", note, stated.start
    )
    if found is None:
        return tied
    if agrees := is_agreed(claim, found):
        remark = "" if found.size == stated.size else "It agrees when rounded."
    elif _is_turned(claim, found):
        remark = "The source has the other sign."
    else:
        remark = "The digits agree, but not the scale." if _scale_differs(claim, found) else ""
    return replace(
        tied,
        status="agrees" if agrees else "differs",
        source_value=as_number(rounded(found.number * found.scale / stated.scale, 8)),
        source_text=worded(found.number, found.scale, found.unit),
        citations=found.citations,
        note=" ".join(filter(None, [note, remark, found.note])),
    )
