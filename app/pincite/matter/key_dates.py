"""The dates that a contract fixes or implies: named dates, the end of its term, renewals and last days for notice."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import count as naturals
from typing import NamedTuple

from pincite.domain.answers import Citation
from pincite.domain.matter import KeyDate
from pincite.matter.contract_dates import find_date
from pincite.matter.counting import Period, count, last_day, period_of, written
from pincite.matter.files import Contract
from pincite.matter.structure import NAMES_A_TERM, Address, Paragraph, named
from pincite.matter.values import dates_in, durations_in

START, END, CURRENT_END = "the start of the term", "the end of the initial term", "the end of the current term"
_THE_TERM = re.compile(
    r"(?i)\b(?:(?:this|the) (?:\w+ )?(?:agreement|lease|contract|licen[cs]e)|term)\b[\"”’]?(?: of this \w+| hereof)?"
    r"(?: \([^)]*\))?:? (?:shall |will )?(?:is|be|becomes?|means?|lasts?|remains?|continues?|runs?|commences?"
    r"|begins?|starts?|takes? effect"
    r"|comes? into|expires?|ends?|has)\b|\bfor (?:a|an initial) term of\b"
)
_LASTS = re.compile(r"(?i)\b(?:for|of|means|be|is|until)(?: an? (?:initial )?(?:period|term) of)? $")
_ENDS = re.compile(r"(?i)\b(?:(?:end|expir|terminat)\w*(?: at midnight)? on|until|through)(?: and including)? $")
_BEGINS = re.compile(r"(?i)\b(?:from|(?:commenc|begin|start)\w* on)(?: and including)? $")
_RENEWS = re.compile(
    r"(?i)\bautomatically\b[^.]{0,30}\b(?:renew|extend)|\b(?:renew|extend)\w*[^.]{0,30}\bautomatically"
)
_NOTICE = re.compile(r"(?i)\bnoti(?:ce|f)")
OF_NOTICE = re.compile(r"(?i)['’]?s?['’]? (?:(?:prior|advance|written) )*(?:notice|before|prior to|in advance)")
_NOT_FIXED = re.compile(
    r"(?i)\b(?:earl|lat)(?:i?er|i?est) (?:of|to)\b|\b(?:after|following) (?:the |its )?(?:termination|expir)|\bsurviv"
)


class Sentence(NamedTuple):
    paragraph: Paragraph
    citations: tuple[Citation, ...]
    caption: str
    """The heading of the clause that it stands in."""


def sentences_in_force(contract: Contract) -> list[Sentence]:
    found: list[Sentence] = []
    captions: dict[Address, str] = {}
    for clause in (clause for clause in contract.text.clauses if not clause.deletion):
        address = clause.now.address
        if address and (caption := clause.now.caption):
            captions.setdefault(address, caption)
        above = filter(None, (captions.get(address[:depth]) for depth in range(len(address), 0, -1)))
        caption = next(above, "")
        found += (Sentence(one, tuple(clause.citations(one.text)), caption) for one in clause.now.sentences())
    return found


def periods_in(text: str) -> Iterator[tuple[Period, int, int]]:
    for value in durations_in(text):
        if value.text and (period := period_of(value.text)):
            yield period, value.start, value.end


class Calendar:
    def __init__(self, contract: Contract) -> None:
        self._name, self._today = contract.document.name, contract.text.as_of
        self._sentences = sentences_in_force(contract)
        self.renewal: tuple[Period, Sentence] | None = None
        self.anchors: dict[str, KeyDate] = {}
        """The dates that periods are counted from, by name."""
        self._find_named_dates()
        self._find_term()
        self._find_renewal()

    def key_dates(self) -> list[KeyDate]:
        found = [*self.anchors.values(), *self._notices()]
        return sorted({(one.date, one.what): one for one in found}.values(), key=lambda one: one.date)

    def _add(self, what: str, day: date, citations: tuple[Citation, ...], working: str = "") -> None:
        self.anchors.setdefault(what, KeyDate(day, self._name, what, working, tuple(dict.fromkeys(citations))))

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
        for paragraph, citations, _ in self._sentences:
            text = re.split(r"(?i)\b(?:thereafter|and then|unless|provided)\b|automatically", paragraph.text)[0]
            is_of_another = paragraph.term and not paragraph.term.endswith("Term")
            if not _THE_TERM.search(text) or is_of_another or _NOT_FIXED.search(text):
                continue
            days = [(text[: v.start], date.fromisoformat(v.text)) for v in dates_in(text) if v.text]
            if end := next((day for before, day in days if _ENDS.search(before)), None):
                self._add(END, end, citations)
                return
            lengths = [
                p
                for p, start, end in periods_in(text)
                if _LASTS.search(text[:start]) and not OF_NOTICE.match(text, end)
            ]
            if len(lengths) != 1:
                continue
            if stated := next((day for before, day in days if _BEGINS.search(before)), None):
                self._add(START, stated, citations)
            else:
                self._find_start(text)
            if start := self.anchors.get(START):
                working = f"{lengths[0]} from and including {written(start.date)}. {start.working}".strip()
                self._add(END, last_day(start.date, lengths[0]), citations + start.citations, working)
            return

    def _find_start(self, text: str) -> None:
        if name := re.search(r"\bthe (?:[A-Z]\w+ )+Date\b", text):
            if known := self.anchors.get(name[0]):
                self._add(START, known.date, known.citations)
            if known or name[0] != "the Effective Date":
                return
        elif re.search(r"(?i)\b(?:from|on|upon) (?!(?:the )?(?:date|day|its|sign|execution))", text):
            return  # It starts on an event, such as first delivery.
        opening = " ".join(sentence.paragraph.text for sentence in self._sentences[:6])
        if re.search(r"(?i)\bdraft\b|subject to contract", opening):
            return
        dated = find_date([(s.paragraph.text, s.paragraph.page) for s in self._sentences], "effective")
        if dated and dated.value:
            self._add(START, date.fromisoformat(dated.value), self._sentences[dated.position].citations, dated.note)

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
        return KeyDate(last_day(first, length, times), self._name, CURRENT_END, working, citations)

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
                if count(anchor.date, periods[0], "before").day < self._today:
                    anchor = self.term_ending(anchor.date + timedelta(1))
            elif len(stated) == len(durations_in(text)) == 1 and re.search(
                rf"(?:\b(?:end|terminat|break|determin|exercis)\w* [^.;]{{0,40}}\bon|before|prior to) {stated[0].what}",
                text,
            ):
                anchor = stated[0]
            else:
                continue
            counted = count(anchor.date, periods[0], "before")
            steps = [
                f"{periods[0]} before {anchor.what}, {written(anchor.date)}.",
                anchor.working,
                *counted.conventions,
            ]
            what = f"the last day for notice under {named(paragraph.address) or 'the contract'}"
            cited = tuple(dict.fromkeys(citations + anchor.citations))
            yield KeyDate(counted.day, self._name, what, " ".join(filter(None, steps)), cited)
