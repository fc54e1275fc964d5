"""The dates that a contract fixes or implies: named dates, the end of its term, renewals and last days for notice."""

import re
from calendar import monthrange
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, timedelta
from itertools import count as naturals
from typing import NamedTuple

from msgspec.structs import replace

from pincite.domain.answers import Citation
from pincite.domain.matter import KeyDate, RegisterEntry
from pincite.matter.contract_dates import effective_date, order_of_dates
from pincite.matter.counting import Period, count, last_day, written
from pincite.matter.duration import OF_NOTICE, Lasting, lasting, periods_in, term_features
from pincite.matter.files import Contract
from pincite.matter.in_force import InForce
from pincite.matter.structure import NAMES_A_TERM, Address, Paragraph, named
from pincite.matter.values import dates_in, durations_in
from pincite.matter.wording import chance, threshold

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
_MAY_LAST = re.compile(r"(?i)\b(?:year|month|week|day|anniversary)|\d{4}|\d/\d")
_MOST_PARTS = 4


class Sentence(NamedTuple):
    paragraph: Paragraph
    citations: tuple[Citation, ...]
    caption: str
    """The heading of the clause that it stands in."""


class Candidate(NamedTuple):
    """A sentence that says how long something lasts."""

    at: int
    text: str
    said: Lasting
    features: set[str]


def sentences_in_force(contract: Contract) -> list[Sentence]:
    return sentences_of(contract.text)


def sentences_of(text: InForce) -> list[Sentence]:
    found: list[Sentence] = []
    captions: dict[Address, str] = {}
    for clause in (clause for clause in text.clauses if not clause.deletion):
        address = clause.now.address
        if address and (caption := clause.now.caption):
            captions.setdefault(address, caption)
        above = filter(None, (captions.get(address[:depth]) for depth in range(len(address), 0, -1)))
        caption = next(above, "")
        found += (Sentence(one, tuple(clause.citations(one.text)), caption) for one in clause.now.sentences())
    return found


def term_candidates(sentences: Sequence[Sentence]) -> Iterator[Candidate]:
    texts = [sentence.paragraph.text for sentence in sentences]
    day_first, taken = order_of_dates(texts), 0
    for at, sentence in enumerate(sentences):
        if at < taken:
            continue
        # A page break or a list may have cut the sentence.
        taken = at + 1
        while taken < min(len(texts), at + _MOST_PARTS) and _goes_on(texts[taken - 1], sentences[taken].paragraph):
            taken += 1
        text = " ".join(texts[at:taken])
        if _MAY_LAST.search(text) and (said := lasting(text, day_first)):
            caption = sentence.caption or next((t for t in texts[max(0, at - 1) : at] if len(t) < 40), "")
            yield Candidate(at, text, said, term_features(text, caption, said, at / len(texts)))


def _goes_on(text: str, following: Paragraph) -> bool:
    is_item = following.marker.startswith("(") and text.endswith((":", ",", ";", " or", " and"))
    return following.continues or is_item or (text.endswith(":") and len(text) < 40)


def _counted(start: date, length: Period, said: Lasting) -> tuple[date, str]:
    """The last day of a term, and the working."""
    end = count(start, length, "after").day if said.to_anniversary else last_day(start, length)
    working = f"{length} {'after' if said.to_anniversary else 'from and including'} {written(start)}"
    if not said.rounded_to:
        return end, f"{working}."
    month = end.month if said.rounded_to == "month" else 12
    return date(end.year, month, monthrange(end.year, month)[1]), f"{working}, to the end of that {said.rounded_to}."


class Calendar:
    def __init__(self, contract: Contract, country: str = "") -> None:
        """`country` is the one whose public holidays count."""
        self._contract, self._country = contract, country
        self._name, self._today = contract.document.name, contract.text.as_of
        self._sentences = sentences_in_force(contract)
        self.renewal: tuple[Period, Sentence] | None = None
        self.anchors: dict[str, KeyDate] = {}
        """The dates that periods are counted from, by name."""
        self._find_named_dates()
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
        return RegisterEntry(
            self._name, parties, start.date if start else None, end.date if end else None, renews, following, doubt
        )

    def _add(self, what: str, day: date, citations: tuple[Citation, ...], working: str = "", doubt: str = "") -> None:
        self.anchors.setdefault(what, KeyDate(day, self._name, what, working, tuple(dict.fromkeys(citations)), doubt))

    def _find_named_dates(self) -> None:
        for paragraph, citations, _ in self._sentences:
            days = [(value, date.fromisoformat(value.text)) for value in dates_in(paragraph.text) if value.text]
            # "The earlier of 1 May 2025 and Completion" is not a date yet.
            if paragraph.term.endswith(" Date") and len(days) == 1 and len(paragraph.words) < len(paragraph.term) + 45:
                self._add(f"the {paragraph.term}", days[0][1], citations)
            for value, day in days:
                if (coined := NAMES_A_TERM.match(paragraph.text[value.end :].lstrip(", "))) and coined[1].endswith(
                    " Date"
                ):
                    self._add(f"the {coined[1]}", day, citations)

    def _find_term(self) -> None:
        weighed = sorted(
            ((chance("term", one.features), one) for one in term_candidates(self._sentences)), key=lambda pair: -pair[0]
        )
        if not weighed or weighed[0][0] < threshold("term"):
            stated = (self.anchors.get(f"the {word} Date") for word in ("Expiration", "Expiry", "End"))
            if named_end := next(filter(None, stated), None):
                self._add(END, named_end.date, named_end.citations)
            return
        likelihood, (at, _, said, _) = weighed[0]
        citations = self._sentences[at].citations
        doubts = (
            []
            if likelihood >= threshold("sure term")
            else ["This may be the length of something other than the contract."]
        )
        if said.is_a_choice:
            doubts.append("An event may end it on another day.")
        if said.has_other_length:
            doubts.append("The sentence gives more than one length.")
        if said.first:
            self._add(START, said.first, citations)
        if said.last:
            self._add(END, said.last, citations, doubt=" ".join(doubts))
        elif said.length:
            start = self.anchors.get(START) or self._find_start(said.runs_from)
            if start := (said.is_from_its_date and self._own_date(as_made=True)) or start:
                with suppress(OverflowError, ValueError):
                    end, since = _counted(start.date, said.length, said)
                    working, doubt = f"{since} {start.working}".strip(), " ".join([*doubts, start.doubt]).strip()
                    self._add(END, end, citations + start.citations, working, doubt)

    def _find_start(self, runs_from: str) -> KeyDate | None:
        """A term that starts on an event is counted from the contract's own date, which is the earliest that it can."""
        if known := next(
            (one for what, one in self.anchors.items() if runs_from.lower().startswith(what.lower())), None
        ):
            self._add(START, known.date, known.citations)
            return self.anchors[START]
        if start := self._own_date():
            on_an_event = "The term runs from an event that the contract does not date, so it may be later than this."
            self.anchors[START] = replace(start, doubt=on_an_event) if runs_from else start
        return self.anchors.get(START)

    def _own_date(self, *, as_made: bool = False) -> KeyDate | None:
        texts = [sentence.paragraph.text for sentence in self._sentences]
        dated = effective_date(texts, as_made=as_made)
        if not (dated and dated.day) or re.search(r"(?i)\bdraft\b|subject to contract", " ".join(texts[:6])):
            return None
        doubt = "" if dated.is_sure else "The day on which the contract takes effect is not certain."
        return KeyDate(dated.day, self._name, START, dated.note, self._sentences[dated.position].citations, doubt)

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
