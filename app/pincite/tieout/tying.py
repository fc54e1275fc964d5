"""Tie each figure of a draft to its source. What it is and when comes first; only then are the numbers compared."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from pincite.answering.limits import Run
from pincite.books.examine.casting import cast
from pincite.books.lists import as_number
from pincite.domain.books import TiedFigure
from pincite.domain.documents import Page
from pincite.domain.library import Document
from pincite.domain.periods import Period
from pincite.readers.tables.totals import TOTAL_LABEL
from pincite.retrieval.choice import REPORTS
from pincite.retrieval.names import Directory, entities
from pincite.tieout.choosing import change_for, level_for
from pincite.tieout.claims import Claim, Claims
from pincite.tieout.comparing import is_agreed, is_comparable, is_far, is_telling, is_too_coarse, verdict, worded
from pincite.tieout.sources import Fit, Found, Shelf, Standing, share_named
from pincite.tieout.workings import worked_out

# The least chance that a proposed reading needs: to agree in telling digits, to agree in few, to differ if it has
# all the claim's words, and to differ.
_PLAUSIBLE = 0.02
_LIKELY = 0.3
_LIKELIER = 0.6
_SURE = 0.8


def tied_figures(run: Run, draft: Document, pages: Sequence[Page], library: Sequence[Document]) -> Iterator[TiedFigure]:
    return Tying(run, draft, pages, library).figures()


class Tying:
    def __init__(self, run: Run, draft: Document, pages: Sequence[Page], library: Sequence[Document]) -> None:
        self._run, self._draft, self._pages = run, draft, {page.number: page for page in pages}
        reader = Claims(draft, Period())
        self.claims = [claim for page in pages for claim in reader.of_page(page)]
        # Neither the draft, nor a copy or another version of it, is a source.
        own = draft.card.title, draft.card.kind, draft.card.period_end
        self._sources = {
            d.name: d
            for d in library
            if d.sha256 != draft.sha256 and (d.card.title, d.card.kind, d.card.period_end) != own
        }
        self._companies = Directory(d for d in self._sources.values() if d.card.kind in REPORTS)
        self._shelf = Shelf(run, self._sources)
        self._own_report: Document | None = None
        """One of the company last named. If the draft names none, the one that a figure has agreed with."""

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
            return verdict(claim, None, "Its words do not say what it is.")
        claim, owner = self._whose(claim)
        names = [name for name, document in self._sources.items() if _may_speak(document, owner)]
        found, note = self._found(claim, names)
        reports = [self._sources[name] for name in names if self._sources[name].card.kind in REPORTS]
        if found and (source := self._sources[found.citations[0].document]) in reports and not owner.card.parties:
            if is_agreed(claim, found) and is_telling(claim):
                self._own_report = source
            elif entities(reports)[1:]:
                found, note = (
                    None,
                    "It does not say whose figure it is, and there are several companies' reports.",
                )
        return verdict(claim, found, note)

    def _found(self, claim: Claim, names: Sequence[str]) -> tuple[Found | None, str]:
        """What to hold it against, or else why there is nothing."""
        wording = _wording(claim.stated.at.quote)
        fits = {
            source: fit
            for source in self._shelf.sources(claim, names)
            # A document that only repeats the draft's sentence proves nothing.
            if source.stated.cell or _wording(source.stated.at.quote) != wording
            if (fit := source.fit(claim.subject, is_equal=source.stated.size == claim.stated.size))
        }
        found = change_for(claim, fits) if claim.against else level_for(claim, fits)
        coarse = found if found and is_agreed(claim, found) and is_too_coarse(claim, found) else None
        exact = {one.stated.at for one in fits if fits[one] == Fit.EXACT and one.standing >= Standing.BOOKS}
        if found and not coarse and (is_agreed(claim, found) or found.citations[0] in exact):
            return found, ""
        doubted = {one.stated.at.quote for one in fits if fits[one] == Fit.EXACT and one.stated.at not in exact}
        found, closest = self._worked_out(claim, names, None if coarse else found)
        if found and found is closest and not found.citations[1:] and found.citations[0].quote in doubted:
            found = None  # Such a row was weighed above, and may be only a part.
        if not found and (closest := coarse or closest):
            where = closest.note or f"{closest.citations[0].document}, page {closest.citations[0].page}."
            return None, f"No source is sure enough. The closest is {worded(*closest[:3])}: {where}"
        return found, "" if found else "No source was found."

    def _worked_out(
        self, claim: Claim, names: Sequence[str], differing: Found | None
    ) -> tuple[Found | None, Found | None]:
        """What settles it, and the likeliest reading that does not."""
        least = _SURE if differing else _PLAUSIBLE if is_telling(claim) else _LIKELY
        closest, best = None, _LIKELY
        for found, chance in worked_out(self._run, claim, {name: self._sources[name] for name in names}):
            if not is_comparable(claim, found) or is_far(claim, found):
                continue
            if not is_agreed(claim, found):
                # The models were trained on questions that have an answer, and a draft's figure may have no source.
                named = share_named(claim.subject, found.note)
                chance = max(chance, _SURE) if named == 1 and chance > _LIKELIER else chance
                closest, best = (found, chance) if chance > best and 2 * named > 1 else (closest, best)
            # An unlikely reading that has the draft's figure may be the very slip that was made.
            elif chance >= max(least, _LIKELY if best >= _SURE else 0) and not is_too_coarse(claim, found):
                return found, None
        return differing or (closest if best >= _SURE else None), closest

    def _whose(self, claim: Claim) -> tuple[Claim, Document]:
        """The claim without its company's name, and a document of that company: the last named, or the firm itself."""
        for named in reversed(self._companies.mentions(claim.subject)):
            claim = claim._replace(
                subject=f"{claim.subject[: named.start]}{claim.subject[named.end :]}".strip() or claim.subject
            )
        own = self._draft.card.parties[:1] or [self._run.resources.settings.firm.name]
        mention = next(reversed(self._companies.mentions(" ".join([*own, claim.before]))), None)
        self._own_report = mention.documents[0] if mention else self._own_report
        return claim, self._own_report or self._draft

    def _as_a_total(self, claim: Claim, tied: TiedFigure, checked: Sequence[tuple[Claim, TiedFigure]]) -> TiedFigure:
        """A total must be the sum of its rows. If it is, and they all agree, it needs no source of its own."""
        stated, cell = claim.stated, claim.stated.cell
        assert cell
        table = self._pages[stated.at.page].blocks[cell.block].table
        assert table
        # In a table of key figures, "Total assets" is not the total of the rows over it.
        is_an_extract = tied.status == "agrees" and len(cell.row.split()) > 1
        fault = next((one for one in cast(table).faults if one[:2] == cell.position[1:]), None)
        if fault and not is_an_extract:
            text = worded(fault.summed, stated.scale, stated.unit)
            note = f"The table's own figures add up to {text}."
            if tied.status == "differs":
                return replace(tied, note=f"{note} {tied.note}".strip())
            summed = as_number(fault.summed)
            return replace(
                tied, status="differs", source_value=summed, source_text=text, citations=(stated.at,), note=note
            )
        if tied.status == "agrees" or not TOTAL_LABEL.match(cell.row) or stated.unit == "%":
            return tied
        above = [
            (other.stated.number, one)
            for other, one in checked
            if (own := other.stated.cell) and (own.table, own.position[2]) == (cell.table, cell.position[2])
        ]
        for parts in (above[start:] for start in range(len(above) - 1)):
            is_their_sum = (
                abs(sum(number for number, _ in parts) - stated.number) * stated.scale <= len(parts) * stated.step / 2
            )
            if is_their_sum and all(one.status == "agrees" for _, one in parts):
                citations = tuple(dict.fromkeys(one.citations[0] for _, one in parts))
                found = Found(stated.number, stated.scale, stated.unit, citations, stated.step)
                return verdict(claim, found, "It is the sum of figures that agree.")
        return tied


def _may_speak(document: Document, owner: Document) -> bool:
    """A report speaks only for its own company."""
    is_anyone_s = document.card.kind not in REPORTS or not (document.card.parties and owner.card.parties)
    return is_anyone_s or len(entities([document, owner])) == 1


def _wording(text: str | None) -> str:
    return re.sub(r"[\W\d_]", "", (text or "").lower())
