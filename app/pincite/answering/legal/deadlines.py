"""The model picks the period, the direction and the date to count from. Code counts, and shows the working."""

import re
from collections.abc import Mapping, Sequence
from datetime import date, timedelta

from pincite.answering.legal.focus import provision, ranked, the_contract
from pincite.answering.loop.investigation import Investigation
from pincite.answering.plan.grammar import one_of
from pincite.answering.result.finding import Finding, stated
from pincite.answering.result.stopping import answered, declined
from pincite.domain.answers import Citation
from pincite.domain.matter import KeyDate
from pincite.matter.counting import Direction, count, written
from pincite.matter.key_dates import CURRENT_END, END, OF_NOTICE, START, Calendar, periods_in, sentences_in_force
from pincite.matter.values import dates_in

_TRIED, _NEAR = 2, 0.75
_SPEAKS_OF = {
    END: re.compile(r"(?i)\bterm\b|expir|renew"),
    CURRENT_END: re.compile(r"(?i)\bterm\b|expir|renew"),
    START: re.compile(r"(?i)commencement|start of|date of this|date hereof"),
}


def in_contract(investigation: Investigation) -> Finding | None:
    if not (contract := the_contract(investigation, by_words=True)):
        return None
    calendar, name = Calendar(contract), contract.document.name
    sentences = {
        provision(investigation, s.paragraph.citation(), s.paragraph.words, s.caption): s
        for s in sentences_in_force(contract)
    }
    best = ranked(investigation, list(sentences))
    timed = [
        one.provision for one in best if one.score >= _NEAR * best[0].score and any(periods_in(one.provision.words))
    ]
    for one in timed[:_TRIED]:
        anchors = {
            what: anchor
            for what, anchor in calendar.anchors.items()
            if (_SPEAKS_OF[what].search(one.words) if what in _SPEAKS_OF else what.removeprefix("the ") in one.words)
        }
        cited = sentences[one].citations
        anchors |= dates_stated(one.words, name, cited)
        if finding := counted(investigation, one.for_model, cited, anchors, calendar):
            finding.assumptions.append("If it is a notice, check the notices clause for when one counts as received.")
            return finding
    return None


def expiry(investigation: Investigation) -> Finding | None:
    contract = the_contract(investigation, by_words=False)
    calendar = contract and Calendar(contract)
    if not calendar or not (end := calendar.anchors.get(END)):
        return None
    finding = answered()
    finding.sentences = [
        stated(f"The {'initial ' * bool(calendar.renewal)}term ends on {written(end.date)}. ", *end.citations)
    ]
    finding.quotations, finding.assumptions = [*end.citations[:1]], [end.working] * bool(end.working)
    if calendar.renewal:
        length, sentence = calendar.renewal
        current = calendar.anchors.get(CURRENT_END)
        since = f", so unless it has been ended, the current term ends on {written(current.date)}" if current else ""
        finding.sentences.append(stated(f"It renews for {length} at a time{since}. ", *sentence.citations))
        finding.quotations += sentence.citations[:1]
    return finding


def dates_stated(text: str, document: str = "", citations: Sequence[Citation] = ()) -> dict[str, KeyDate]:
    days = (date.fromisoformat(value.text) for value in dates_in(text) if value.text)
    return {written(day): KeyDate(day, document, written(day), "", tuple(citations)) for day in days}


def counted(
    investigation: Investigation,
    clause: str,
    citations: Sequence[Citation],
    anchors: Mapping[str, KeyDate],
    calendar: Calendar | None = None,
) -> Finding | None:
    question = investigation.question.text
    anchors = dates_stated(question) | dict(anchors)
    periods = {str(period): (period, end) for period, _, end in periods_in(clause)}
    if not anchors:
        return None
    investigation.run.move("answer", "model", "Find the period, and the date that it runs from.", counts=False)
    grammar = f'root ::= "none" | ({one_of(periods)}) (" before " | " after ") ({one_of(anchors)})'
    asked = f"Clause: {clause}\nDates known: {'; '.join(anchors)}\nQuestion: {question}"
    found = re.fullmatch(r"(.+?) (before|after) (.+)", investigation.model.write("count", asked, 24, grammar))
    if not found or found[1] not in periods or found[3] not in anchors:
        return None
    (period, end), anchor = periods[found[1]], anchors[found[3]]
    direction: Direction = "before" if found[2] == "before" else "after"
    # A notice runs up to a date that the contract fixes, never on from it.
    if anchor.citations and direction == "after" and OF_NOTICE.match(clause, end):
        return declined("I found the period of notice, but could not tell which date it is counted from.")
    if calendar and anchor.what == CURRENT_END and count(anchor.date, period, direction).day < date.today():
        missed = written(count(anchor.date, period, direction).day)
        anchor = calendar.term_ending(anchor.date + timedelta(1))
        anchor = KeyDate(
            anchor.date,
            anchor.document,
            "the end of the next term",
            f"For the current term the day was {missed}. {anchor.working}",
            anchor.citations,
        )
    day, conventions = count(anchor.date, period, direction)
    start = anchor.what if anchor.what == written(anchor.date) else f"{anchor.what}, {written(anchor.date)}"
    finding = answered()
    cited = dict.fromkeys([*citations, *anchor.citations])
    finding.sentences = [stated(f"{written(day)}: that is {period} {direction} {start}. ", *cited)]
    finding.quotations = list(dict.fromkeys([*citations[:1], *anchor.citations[:1]]))
    finding.assumptions = [*filter(None, [anchor.working]), *conventions]
    return finding
