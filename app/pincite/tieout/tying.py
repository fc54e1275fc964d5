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
from pincite.tieout.comparing import is_agreed, is_comparable, is_telling, verdict, worded
from pincite.tieout.sources import Fit, Found, Shelf, Standing
from pincite.tieout.workings import worked_out

# The least chance that a proposed reading needs: to agree in telling digits, to agree in few, and to differ.
_PLAUSIBLE = 0.02
_LIKELY = 0.3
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
        claim, names = self._whose(claim)
        wording = _wording(claim.stated.at.quote)
        fits = {
            source: fit
            for source in self._shelf.sources(claim, names)
            # A document that only repeats the draft's sentence proves nothing.
            if source.stated.cell or _wording(source.stated.at.quote) != wording
            if (fit := source.fit(claim.subject, is_equal=source.stated.size == claim.stated.size))
        }
        found = change_for(claim, fits) if claim.against else level_for(claim, fits)
        exact = {one.stated.at for one in fits if fits[one] == Fit.EXACT and one.standing >= Standing.BOOKS}
        if not found or not (is_agreed(claim, found) or found.citations[0] in exact):
            found = self._worked_out(claim, names, found)
        return verdict(claim, found, "" if found else "No source was found.")

    def _worked_out(self, claim: Claim, names: Sequence[str], differing: Found | None) -> Found | None:
        least, likeliest = _SURE if differing else _PLAUSIBLE if is_telling(claim) else _LIKELY, None
        for found, chance in worked_out(self._run, claim, {name: self._sources[name] for name in names}):
            if is_comparable(claim, found) and chance >= least and is_agreed(claim, found):
                return found
            if is_comparable(claim, found) and chance >= _SURE:
                likeliest = likeliest or found
        return differing or likeliest

    def _whose(self, claim: Claim) -> tuple[Claim, list[str]]:
        """The reports of the company last named, or else of the draft's own, and every other kind of document."""
        for mention in reversed(self._companies.mentions(claim.subject)):
            claim = claim._replace(
                subject=f"{claim.subject[: mention.start]}{claim.subject[mention.end :]}".strip() or claim.subject
            )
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


def _wording(text: str | None) -> str:
    return re.sub(r"[\W\d_]", "", (text or "").lower())
