"""Tie each figure of a draft to its source. What it is and when comes first; only then are the numbers compared."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from msgspec.structs import replace

from pincite.answering.limits import Run
from pincite.answering.result.numbers import money
from pincite.books.examine.casting import cast, significant
from pincite.books.lists import as_number
from pincite.domain.books import TiedFigure
from pincite.domain.documents import Page
from pincite.domain.library import Document
from pincite.domain.numbers import rounded
from pincite.domain.periods import Period
from pincite.readers.tables.totals import TOTAL_LABEL
from pincite.retrieval.choice import REPORTS
from pincite.retrieval.names import Directory, entities
from pincite.tieout.claims import Claim, Claims, earlier
from pincite.tieout.sources import Fit, Found, Shelf, Source, Standing, as_found
from pincite.tieout.workings import worked_out

_PROFIT = re.compile(r"\b(?:profit|income|earnings|surplus)\b(?!.* tax(?:es)?$)|\bprofit\b", re.I)
_LOSS = re.compile(r"\b(?:loss|deficit)\b", re.I)
_OTHER_SCALES = tuple(map(Decimal, ("1e3", "1e6", "1e-3", "1e-6")))
_TOO_MANY_DIGITS_FOR_CHANCE = 3
_FAR = 3
_PLAUSIBLE = 0.02
_LIKELY = 0.3
_SURE = 0.8


class Tying:
    def __init__(self, run: Run, draft: Document, pages: Sequence[Page], library: Sequence[Document]) -> None:
        self._run, self._draft, self._pages = run, draft, {page.number: page for page in pages}
        reader = Claims(draft, Period())
        self.claims = [claim for page in pages for claim in reader.of_page(page)]
        # Neither the draft, nor a copy or another version of it, is a source.
        own = draft.card.title, draft.card.kind, draft.card.period_end
        self._sources = {
            d.name: d for d in library if d.sha256 != draft.sha256 and (d.card.title, d.card.kind, d.card.period_end) != own
        }
        self._companies = Directory(d for d in self._sources.values() if d.card.kind in REPORTS)
        self._shelf = Shelf(run, self._sources)

    def figures(self) -> Iterator[TiedFigure]:
        checked: list[tuple[Claim, TiedFigure]] = []
        for claim in self.claims:
            if self._run.should_stop():
                self._run.check()
            tied = self._tied(claim)
            checked.append((claim, tied := self._as_a_total(claim, tied, checked) if claim.stated.cell else tied))
            yield tied

    def _tied(self, claim: Claim) -> TiedFigure:
        if not claim.subject:
            return _verdict(claim, None, "Its words do not say what it is.")
        claim, names = self._whose(claim)
        wording = _wording(claim.stated.at.quote)
        fits = {
            source: fit
            for source in self._shelf.sources(claim, names)
            # A document that only repeats the draft's sentence proves nothing.
            if source.stated.cell or _wording(source.stated.at.quote) != wording
            if (fit := source.fit(claim.subject))
        }
        found = _change(claim, fits) if claim.against else _level(claim, fits)
        is_settled = found and (_agrees(claim, found) or any(fits[one] == Fit.EXACT and one.standing >= Standing.BOOKS and one.stated.at in found.citations for one in fits))
        if not is_settled:
            workings = [pair for pair in worked_out(self._run, claim, names) if _is_comparable(claim, pair[0])]
            # Its very digits show that a reading which was only plausible is the right one.
            least = _PLAUSIBLE if significant(claim.stated.number) >= _TOO_MANY_DIGITS_FOR_CHANCE else _LIKELY
            agreeing = (one for one, chance in workings if chance >= (_SURE if found else least) and _agrees(claim, one))
            found = next(agreeing, found) or next((one for one, chance in workings if chance >= _SURE), None)
        return _verdict(claim, found, "" if found else "No source was found.")

    def _whose(self, claim: Claim) -> tuple[Claim, list[str]]:
        """The reports of the company last named, or else of the draft's own, and every other kind of document."""
        for mention in reversed(self._companies.mentions(claim.subject)):
            claim = claim._replace(subject=f"{claim.subject[: mention.start]}{claim.subject[mention.end :]}".strip() or claim.subject)
        text = " ".join([*self._draft.card.parties[:1], claim.before])
        mention = next(reversed(self._companies.mentions(text)), None)
        owner = mention.documents[0] if mention else self._draft

        def may_speak(document: Document) -> bool:
            is_anyone_s = document.card.kind not in REPORTS or not (document.card.parties and owner.card.parties)
            return is_anyone_s or len(entities([document, owner])) == 1

        return claim, [name for name, document in self._sources.items() if may_speak(document)]

    def _as_a_total(self, claim: Claim, tied: TiedFigure, checked: Sequence[tuple[Claim, TiedFigure]]) -> TiedFigure:
        """A total must be the sum of its rows. If it is, and they all agree, it needs no source of its own."""
        stated, cell = claim.stated, claim.stated.cell
        assert cell
        table = self._pages[stated.at.page].blocks[cell.block].table
        assert table
        if fault := next((one for one in cast(table).faults if one[:2] == cell.position[1:]), None):
            text = _amount(fault.summed, stated.scale, stated.unit)
            note = f"The table's own figures add up to {text}."
            if tied.status == "differs":
                return replace(tied, note=f"{note} {tied.note}".strip())
            summed = as_number(fault.summed)
            return replace(tied, status="differs", source_value=summed, source_text=text, citations=(stated.at,), note=note)
        if tied.status == "agrees" or not TOTAL_LABEL.match(cell.row) or stated.unit == "%":
            return tied
        above = [
            (other.stated.number, one)
            for other, one in checked
            if (own := other.stated.cell) and (own.table, own.position[2]) == (cell.table, cell.position[2])
        ]
        for parts in (above[start:] for start in range(len(above) - 1)):
            is_their_sum = abs(sum(number for number, _ in parts) - stated.number) * stated.scale <= len(parts) * stated.step / 2
            if is_their_sum and all(one.status == "agrees" for _, one in parts):
                citations = tuple(dict.fromkeys(one.citations[0] for _, one in parts))
                found = Found(stated.number, stated.scale, stated.unit, citations, stated.step)
                return _verdict(claim, found, "It is the sum of figures that agree.")
        return tied


def _level(claim: Claim, fits: dict[Source, Fit]) -> Found | None:
    comparable = [source for source in fits if _is_comparable(claim, as_found(source))]
    timely = _latest([source for source in comparable if source.is_of(claim.period, claim.basis) and not source.is_a_change], claim.period)
    ranked = sorted(timely, key=lambda one: (-fits[one], -one.standing, _distance(claim, as_found(one))))
    exact = [source for source in ranked if fits[source] == Fit.EXACT]
    telling = significant(claim.stated.number) >= _TOO_MANY_DIGITS_FOR_CHANCE
    agreeing = [one for one in ranked if _agrees(claim, as_found(one)) and (fits[one] >= Fit.COVERS or telling)]
    if not exact:
        return as_found(max(agreeing, key=lambda one: one.standing)) if agreeing else None
    best = exact[0]
    if best in agreeing:
        return as_found(best)
    # The statement holds against a summary, and the books against an email. Between equals, either will do.
    rival = next((one for one in agreeing if fits[one] >= Fit.COVERS or one.standing == best.standing == Standing.BOOKS and one.document != best.document), None)
    if rival and (rival.standing >= best.standing or best.standing < Standing.BOOKS) and not (best.standing == Standing.STATEMENT and fits[rival] < Fit.EXACT):
        return _beside(rival, best, "has") if rival.document != best.document else as_found(rival)
    if best.standing < Standing.BOOKS and _distance(claim, as_found(best)) > _FAR and not _scale_differs(claim, as_found(best)):
        return None  # A table in the notes may use the same label for something else.
    misplaced = (one for one in comparable if fits[one] == Fit.EXACT and telling and _agrees(claim, as_found(one)))
    other = rival or next(misplaced, None)
    return _beside(best, other, "has the draft's") if other else as_found(best)


def _latest(sources: Sequence[Source], period: Period) -> Sequence[Source]:
    """A figure with no period is taken to be of the latest."""
    if period:
        return sources
    years = [one.stated.cell.period.year if one.stated.cell else None for one in sources]
    return [one for one, year in zip(sources, years, strict=True) if year in (None, max(filter(None, years), default=None))]


def _beside(chosen: Source, other: Source, words: str) -> Found:
    found, theirs, cell = as_found(chosen), other.stated, other.stated.cell
    heads = [cell.basis if cell.basis != "actual" and cell.basis not in cell.column.lower() else "", cell.column] if cell else []
    where = ", ".join(filter(None, [other.document.name, f"page {theirs.at.page}", *heads]))
    note = f"Another place {words} {_amount(theirs.number, theirs.scale, theirs.unit)}: {where}."
    return found._replace(citations=(*found.citations, theirs.at), note=note)


def _change(claim: Claim, fits: dict[Source, Fit]) -> Found | None:
    """It is worked out from the two figures, and only if they cannot be found is a printed change taken."""
    exact = sorted((one for one in fits if fits[one] == Fit.EXACT and one.stated.cell and one.stated.unit != "%"), key=lambda one: -one.standing)
    changes: list[tuple[Standing, Found]] = []
    for now in _latest([one for one in exact if one.is_of(claim.period, "")], claim.period):
        assert now.stated.cell
        period = claim.period or now.stated.cell.period
        for then, basis in [(one, "") for one in _periods_before(period)] if claim.against == "earlier" else [(period, claim.against)]:
            is_beside = [one for one in exact if one.is_of(then, basis) and (basis or one.stated.at.quote == now.stated.at.quote)]
            changes += [(now.standing, _moved(claim, as_found(now), as_found(one))) for one in is_beside[:1] if one.stated.number and one.stated.unit == now.stated.unit]
    best = [found for standing, found in changes if standing == changes[0][0] and _is_comparable(claim, found)]
    if best:
        return next((found for found in best if _agrees(claim, found)), best[0])
    printed = (as_found(one) for one in fits if one.is_a_change and fits[one] >= Fit.COVERS)
    unsigned = claim._replace(direction=0)
    return next((one._replace(number=abs(one.number) * (claim.direction or 1)) for one in printed if _is_comparable(claim, one) and _agrees(unsigned, one)), None)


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
    note = f"It is worked out from {_amount(*then[:3])} and {_amount(*now[:3])}."
    citations, step = (*now.citations, *then.citations), 2 * max(now.step, then.step)
    if claim.stated.unit == "%":
        return Found(rounded(100 * gap / then.size, 2), 1, "%", citations, 100 * step / then.size, note)
    return Found(gap / now.scale, now.scale, now.unit, citations, step if now.scale > 1 else now.step, note)


def _wording(text: str | None) -> str:
    return re.sub(r"[\W\d_]", "", (text or "").lower())


def _is_comparable(claim: Claim, found: Found) -> bool:
    ours, theirs = claim.stated.unit, found.unit
    # A dollar sign alone does not say whose dollar it is.
    is_a_dollar = "USD" in (ours, theirs) and ours.endswith("D") and theirs.endswith("D")
    return ours == theirs or is_a_dollar or ("%" not in (ours, theirs) and not (ours and theirs))


def _distance(claim: Claim, found: Found) -> Decimal:
    small, large = sorted((claim.stated.size, found.size))
    return large / small if small else Decimal("Infinity")


def _agrees(claim: Claim, found: Found) -> bool:
    stated = claim.stated
    gap, step = found.size - stated.size, max(stated.step, found.step)
    is_near = 0 <= gap * claim.bound < step if claim.bound else abs(gap) <= step / 2
    return is_near and not _is_turned(claim, found)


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


def _amount(number: Decimal, scale: int, unit: str) -> str:
    """Money with any pence has both their digits."""
    number = number.normalize()
    if unit == "%":
        return f"{number:,f}%"
    return money(rounded(number, 2) if number.as_tuple().exponent == -1 and scale == 1 else number, scale, unit)


def _verdict(claim: Claim, found: Found | None, note: str = "") -> TiedFigure:
    stated = claim.stated
    tied = TiedFigure(stated.printed, stated.at.quote or "", "not_found", None, (), stated.at, str(claim), "", note, stated.start)
    if found is None:
        return tied
    if agrees := _agrees(claim, found):
        remark = "" if found.size == stated.size else "It agrees when rounded."
    elif _is_turned(claim, found):
        remark = "The source has the other sign."
    else:
        remark = "The digits agree, but not the scale." if _scale_differs(claim, found) else ""
    return replace(
        tied,
        status="agrees" if agrees else "differs",
        source_value=as_number(rounded(found.number * found.scale / stated.scale, 8)),
        source_text=_amount(found.number, found.scale, found.unit),
        citations=found.citations,
        note=" ".join(filter(None, [note, remark, found.note])),
    )
