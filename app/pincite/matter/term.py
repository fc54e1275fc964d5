"""The end of a contract's first term: the sentence that gives it, the count, and signs of whether it is right."""

import re
from calendar import monthrange
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date
from itertools import accumulate
from typing import NamedTuple

from msgspec.structs import replace

from pincite.domain.answers import Citation
from pincite.domain.matter import KeyDate
from pincite.matter.contract_dates import effective_date, mentions_in, order_of_dates, signs_of_another_start
from pincite.matter.counting import Period, count, last_day, written
from pincite.matter.duration import Lasting, lasting, may_give_a_term, term_features
from pincite.matter.in_force import InForce
from pincite.matter.structure import NAMES_A_TERM, Address, Paragraph
from pincite.matter.values import dates_in
from pincite.matter.wording import Wording, log_odds, threshold

_MAY_LAST = re.compile(r"(?i)\b(?:year|month|week|day|anniversary)|\d{4}|\d/\d")
_IS_A_DRAFT = re.compile(r"(?i)\bdraft\b|subject to contract")
_MOST_PARTS = 4
_ON_AN_EVENT = "The term runs from an event that the contract does not date, so it may be later than this."
_UNSURE_START = "The day on which the contract takes effect is not certain."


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
    """Empty if it gives neither a day nor a length, as when the term is perpetual or blanked out."""
    features: set[str]


class Reckoning(NamedTuple):
    clause: Sentence
    """The likeliest to give the term."""
    start: KeyDate | None = None
    end: KeyDate | None = None
    signs: Mapping[str, float] = {}
    """What the chance that the end is right is judged by."""


def sentences_of(text: InForce) -> list[Sentence]:
    found: list[Sentence] = []
    captions: dict[Address, str] = {}
    for clause in (clause for clause in text.clauses if not clause.deletion):
        address = clause.now.address
        if address and (caption := clause.now.caption):
            captions.setdefault(address, caption)
        above = filter(None, (captions.get(address[:depth]) for depth in range(len(address), 0, -1)))
        caption = next(above, "")
        for at, one in enumerate(clause.now.sentences()):
            own = one._replace(continues=one.continues and not at)
            found.append(Sentence(own, tuple(clause.citations(one.text)), caption))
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
        said = (lasting(text, day_first) if _MAY_LAST.search(text) else None) or Lasting()
        if said.last or said.length or may_give_a_term(text):
            caption = sentence.caption or next((t for t in texts[max(0, at - 1) : at] if len(t) < 40), "")
            yield Candidate(at, text, said, term_features(text, caption, said, at / len(texts)))


def _goes_on(text: str, following: Paragraph) -> bool:
    is_item = following.marker.startswith("(") and text.endswith((":", ",", ";", " or", " and"))
    return following.continues or is_item or (text.endswith(":") and len(text) < 40)


def _part_with_the_end(sentences: Sequence[Sentence], one: Candidate) -> Sentence:
    parts = sentences[one.at : one.at + _MOST_PARTS]
    ends = accumulate(len(part.paragraph.text) + 1 for part in parts)
    return next(part for part, end in zip(parts, ends, strict=True) if end > one.said.at)


def _counted(start: date, length: Period, said: Lasting) -> tuple[date, str]:
    """The last day of a term, and the working."""
    end = count(start, length, "after").day if said.to_anniversary else last_day(start, length)
    working = f"{length} {'after' if said.to_anniversary else 'from and including'} {written(start)}"
    if not said.rounded_to:
        return end, f"{working}."
    month = end.month if said.rounded_to == "month" else 12
    return date(end.year, month, monthrange(end.year, month)[1]), f"{working}, to the end of that {said.rounded_to}."


def named_dates(sentences: Sequence[Sentence]) -> dict[str, KeyDate]:
    found: dict[str, KeyDate] = {}
    for paragraph, citations, _ in sentences:
        days = [(value, date.fromisoformat(value.text)) for value in dates_in(paragraph.text) if value.text]
        names = [(NAMES_A_TERM.match(paragraph.text[value.end :].lstrip(", ")), day) for value, day in days]
        coined = [(name[1], day) for name, day in names if name]
        # "The earlier of 1 May 2025 and Completion" is not a date yet.
        if len(days) == 1 and len(paragraph.words) < len(paragraph.term) + 45:
            coined.insert(0, (paragraph.term, days[0][1]))
        for name, day in coined:
            if name.endswith(" Date"):
                found.setdefault(f"the {name}", KeyDate(day, "", f"the {name}", "", citations))
    return found


def named_end(named: Mapping[str, KeyDate]) -> KeyDate | None:
    return next(filter(None, (named.get(f"the {word} Date") for word in ("Expiration", "Expiry", "End"))), None)


def reckon(sentences: Sequence[Sentence], named: Mapping[str, KeyDate], model: Wording) -> Reckoning | None:
    """None if no sentence seems to give a term."""
    weighed = [(model.chance("term", one.features), one) for one in term_candidates(sentences)]
    weighed.sort(key=lambda pair: -pair[0])
    if not weighed or weighed[0][0] < threshold("term"):
        return None
    likeliest = _part_with_the_end(sentences, weighed[0][1])
    likelihood, best = next(((own, one) for own, one in weighed if one.said.last or one.said.length), weighed[0])
    said, citations = best.said, _part_with_the_end(sentences, best).citations
    if likelihood < threshold("term") or not (said.last or said.length):
        return Reckoning(likeliest)
    texts = [sentence.paragraph.text for sentence in sentences]
    weighed_days = [(model.chance("effective", one.features), one) for one in mentions_in(texts)]
    known = next((one for what, one in named.items() if said.runs_from.lower().startswith(what.lower())), None)
    start = KeyDate(said.first, "", "", "", citations) if said.first else None if said.last else known
    since, signs = start, {}
    if said.length and (said.is_from_its_date or not start):
        own, made = (effective_date(texts, weighed_days, as_made=as_made) for as_made in (False, said.is_from_its_date))
        if own and own.day and made and made.day and not _IS_A_DRAFT.search(" ".join(texts[:6])):
            # A term that starts on an event is counted from the contract's own date, which is the earliest that it can.
            doubt = _ON_AN_EVENT if said.runs_from else "" if made.is_sure else _UNSURE_START
            since = KeyDate(made.day, "", "", made.note, sentences[made.position].citations, doubt)
            start = start or replace(since, date=own.day, working=own.note, citations=sentences[own.position].citations)
            signs = signs_of_another_start(texts, weighed_days, made)
            signs["runs from an event"] = float(bool(said.runs_from))
    doubts = [
        *(["This may be the length of something other than the contract."] * (likelihood < threshold("sure term"))),
        *(["An event may end it on another day."] * said.is_a_choice),
        *(["The sentence gives more than one length."] * said.has_other_length),
    ]
    end = KeyDate(said.last, "", "", "", citations, " ".join(doubts)) if said.last else None
    if said.length and since:
        with suppress(OverflowError, ValueError):
            day, working = _counted(since.date, said.length, said)
            doubt = " ".join([*doubts, since.doubt]).strip()
            end = KeyDate(day, "", "", f"{working} {since.working}".strip(), citations + since.citations, doubt)
    if not end:
        return Reckoning(likeliest, start)
    rivals = [(own, one.said) for own, one in weighed if (one.said.last, one.said.length) != (said.last, said.length)]
    signs |= {
        "the sentence": log_odds(likelihood),
        "a rival sentence": max((own for own, other in rivals if other.last or other.length), default=0),
        "a likelier sentence without an end": log_odds(weighed[0][0]) - log_odds(likelihood),
        "its share of the sentences": likelihood / sum(own for own, _ in weighed),
        "is the Expiry Date": float(bool((stated := named_end(named)) and stated.date == end.date)),
        "is stated": float(bool(said.last)),
        "is a choice": float(said.is_a_choice),
        "has another length": float(said.has_other_length),
        "is in days": float(bool(said.length and "day" in said.length.unit)),
    }
    return Reckoning(likeliest, start, end, signs)
