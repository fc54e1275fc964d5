"""The dates that a contract fixes or implies: named dates, the end of its term, renewals and last days for notice."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import count as naturals

from msgspec.structs import replace

from pincite.domain.matter import KeyDate, RegisterEntry
from pincite.matter.counting import Period, count, last_day, written
from pincite.matter.duration import OF_NOTICE, lasting, periods_in
from pincite.matter.files import Contract
from pincite.matter.structure import named
from pincite.matter.term import Sentence, named_dates, named_end, reckon, sentences_of
from pincite.matter.values import durations_in
from pincite.matter.wording import threshold, trained_wording

START = "the start of the term"
END = "the end of the initial term"
CURRENT_END = "the end of the current term"
_NOTICE_DAY = "the last day for notice under"
_RENEWS = re.compile(
    r"(?i)\bautomatic(?:ally)?\b[^.]{0,30}\b(?:renew|extend)|\b(?:renew|extend)\w*[^.]{0,30}\bautomatically"
    r"|\b(?:shall|will) (?:thereafter )?(?:be )?(?:renew(?:ed)?|continue) (?:for (?:successive|additional)"
    r"|from (?=year))"
)
_NOTICE = re.compile(r"(?i)\bnoti(?:ce|f)")
_CHANGES_THE_TERM = re.compile(
    r"(?i)\b(?:extend|extension|renew|expir)\w*.*\b(?:term|agreement)\b|\b(?:term|agreement)\b.*\b(?:extend|renew|expir|until)"
)
_UNSURE = "The clause, or the day that it is counted from, may not be the right one."


class Calendar:
    def __init__(self, contract: Contract, country: str = "") -> None:
        """`country` is the one whose public holidays count."""
        self._contract, self._country = contract, country
        self._name, self._today = contract.document.name, contract.text.as_of
        self._sentences = sentences_of(contract.text)
        self.renewal: tuple[Period, Sentence] | None = None
        self.anchors: dict[str, KeyDate] = {}
        """The dates that periods are counted from, by name."""
        self._term_clause: Sentence | None = None
        self._find_term()
        self._allow_for_amendments()
        self._find_renewal()

    def key_dates(self) -> list[KeyDate]:
        found = [*self.anchors.values(), *self._notices()]
        return sorted({(one.date, one.what): one for one in found}.values(), key=lambda one: one.date)

    def entry(self) -> RegisterEntry:
        start, end = self.anchors.get(START), self.anchors.get(CURRENT_END) or self.anchors.get(END)
        due = (one for one in self.key_dates() if one.what in (END, CURRENT_END) or one.what.startswith(_NOTICE_DAY))
        following = next((one for one in due if one.date >= self._today), None)
        doubt = (following or end or KeyDate(date.min, "", "", "", (), "No end of its term was recognised.")).doubt
        renews = str(self.renewal[0]) if self.renewal else ""
        parties = self._contract.document.card.parties
        entry = RegisterEntry(
            self._name, parties, start.date if start else None, end.date if end else None, renews, following, doubt
        )
        if end or not (clause := self._term_clause):
            return entry
        doubt = f"No end could be worked out. Its term may be in {named(clause.paragraph.address) or 'this sentence'}:"
        return replace(entry, doubt=doubt, clause=clause.paragraph.text, citations=clause.citations)

    def _add(self, what: str, one: KeyDate) -> None:
        citations = tuple(dict.fromkeys(one.citations))
        self.anchors[what] = replace(one, document=self._name, what=what, citations=citations)

    def _find_term(self) -> None:
        """An end that is likelier wrong than right is not given."""
        for what, one in named_dates(self._sentences).items():
            self._add(what, one)
        model = trained_wording()
        found = reckon(self._sentences, self.anchors, model)
        self._term_clause = found.clause if found else None
        chance = model.chance("end", found.signs) if found and found.end else 0
        if found and found.start and (chance >= threshold("end") or not found.end):
            self._add(START, found.start)
        if found and found.end and chance >= threshold("end"):
            doubt = found.end.doubt or ("" if chance >= threshold("sure end") else _UNSURE)
            self._add(END, replace(found.end, doubt=doubt))
        elif stated := named_end(self.anchors):
            self._add(END, replace(stated, doubt=_UNSURE if found and found.end else ""))

    def _allow_for_amendments(self) -> None:
        """A change to the term that was not worked in gives the end if it states one, and else casts doubt on it."""
        for edit in self._contract.text.edits:
            end, words = self.anchors.get(END), edit.instruction.text
            quotes = {citation.quote or "" for citation in end.citations} if end else set()
            is_of_its_clause = any(quote in paragraph.text for quote in quotes for paragraph in edit.originals)
            if edit.status == "applied" or not (is_of_its_clause or _CHANGES_THE_TERM.search(words)):
                continue
            said, cited = lasting(words), edit.instruction.citations
            if said and said.last and edit.status != "not yet in force" and _CHANGES_THE_TERM.search(words):
                doubt = f"It is from {edit.document}, whose words could not be worked in."
                self.anchors[END] = KeyDate(said.last, self._name, END, "", cited, doubt)
            elif end:
                doubt = f"{end.doubt} {edit.document} may change it.".strip()
                self.anchors[END] = replace(end, citations=(*end.citations, *cited[:1]), doubt=doubt)

    def _find_renewal(self) -> None:
        renewing = [sentence for sentence in self._sentences if _RENEWS.search(sentence.paragraph.text)]
        for sentence in renewing:
            text = sentence.paragraph.text
            start = next(_RENEWS.finditer(text)).start()
            if lengths := [p for p, begin, end in periods_in(text) if begin > start and not OF_NOTICE.match(text, end)]:
                self.renewal = lengths[0], sentence
                break
        if self.renewal and (end := self.anchors.get(END)) and end.date < self._today:
            self.anchors[CURRENT_END] = self.term_ending(self._today)

    def term_ending(self, not_before: date) -> KeyDate:
        """The first renewal term to end on or after a day."""
        assert self.renewal
        (length, sentence), end = self.renewal, self.anchors[END]
        first = end.date + timedelta(1)
        times = next(n for n in naturals(1) if last_day(first, length, n) >= not_before)
        working = (
            f"The initial term ends on {written(end.date)}, and this is renewal {times}, of {length} each. "
            "It assumes that nobody has ended the contract."
        )
        citations = tuple(dict.fromkeys(sentence.citations + end.citations))
        return KeyDate(last_day(first, length, times), self._name, CURRENT_END, working, citations, end.doubt)

    def _notices(self) -> Iterator[KeyDate]:
        for paragraph, citations, _ in self._sentences:
            text = paragraph.text
            periods = [period for period, _, end in periods_in(text) if OF_NOTICE.match(text, end)]
            if len(periods) != 1 or not _NOTICE.search(text):
                continue
            is_about_renewal = (
                bool(self.renewal and re.search(r"(?i)\brenew|\bthen.current", text)) and END in self.anchors
            )
            stated = [one for name, one in self.anchors.items() if name.endswith(" Date") and name in text]
            if is_about_renewal:
                anchor = self.anchors.get(CURRENT_END, self.anchors[END])
                if count(anchor.date, periods[0], "before", self._country).day < self._today:
                    anchor = self.term_ending(anchor.date + timedelta(1))
            elif len(stated) == len(durations_in(text)) == 1 and re.search(
                rf"(?:\b(?:end|terminat|break|determin|exercis)\w* [^.;]{{0,40}}\bon|before|prior to) {stated[0].what}",
                text,
            ):
                anchor = stated[0]
            else:
                continue
            counted = count(anchor.date, periods[0], "before", self._country)
            steps = [
                f"{periods[0]} before {anchor.what}, {written(anchor.date)}.",
                anchor.working,
                *counted.conventions,
            ]
            what = f"{_NOTICE_DAY} {named(paragraph.address) or 'the contract'}"
            cited = tuple(dict.fromkeys(citations + anchor.citations))
            yield KeyDate(counted.day, self._name, what, " ".join(filter(None, steps)), cited, anchor.doubt)
