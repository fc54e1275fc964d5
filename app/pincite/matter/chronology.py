"""Messages and dated events in order, each once."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import pairwise

from msgspec.structs import replace

from pincite.domain.dates import MONTH, YEAR, month_number
from pincite.domain.library import Document
from pincite.domain.matter import Timeline, TimelineEntry
from pincite.domain.text import listed, sentences, shorten, squeeze
from pincite.matter.files import Files
from pincite.matter.messages import Message, distinct, is_email, split_messages
from pincite.matter.values import dates_in
from pincite.retrieval.choice import REPORTS
from pincite.retrieval.terms import terms

_LONGEST = 600
_DAY_AND_MONTH = re.compile(
    rf"\b(?:\d\d?(?:st|nd|rd|th)? (?=[A-Z])(?i:{MONTH})|(?=[A-Z])(?i:{MONTH}) \d\d?(?:st|nd|rd|th)?\b)(?!,? \d)"
)
_MONTH_ALONE = re.compile(
    rf"\b(?i:in|during|since|from|of|by|until|early|late|mid)[ -](?=[A-Z])(?P<month>(?i:{MONTH}))"
    rf"(?:,? (?:of )?(?P<year>{YEAR})\b|(?!,? ?\d| [A-Z]|-))"
)
_MEETING = "When: "


def correspondence(files: Files, documents: Sequence[Document]) -> list[Message]:
    emails = (email for email in files.in_turn(filter(is_email, documents)) if files.pages(email))
    return distinct(message for email in emails for message in split_messages(email.name, files.pages(email)))


def message_entry(message: Message, day: date) -> TimelineEntry:
    attached = message.fields.get("Attachments")
    what = shorten(message.text, _LONGEST) or (f"Sent {attached}." if attached else "Sent with no words of its own.")
    citations = tuple(line.citation for line in message.body[:4]) or tuple(message.headers[:1])
    to = listed([person.name for person in message.recipients])
    return TimelineEntry(day, message.sender.name, what, citations, to, message.thread, message.sent)


def chronology(files: Files, about: str = "") -> Timeline:
    """With `about`, only the entries that have all its words: in their text, people, subject or file name."""
    wanted, documents = set(terms(about)), list(files.documents.values())
    entries: list[TimelineEntry] = []
    warnings = []
    messages = correspondence(files, documents)
    days = _days_in_order([message for message in messages if message.day])
    for message in messages:
        if wanted and not wanted <= _terms_of(message):
            continue
        if message.may_hold_answers and message.quoted_by:
            warnings.append(
                f"In {message.document}, {message.quoted_by.sender.name} says that answers are typed into the quoted "
                f"text. Some of the words under {message.sender.name} may be those answers."
            )
        if message.day:
            entries += [message_entry(message, days[message]), *_recalled(message, message.day)]
            if days[message] != message.day:
                warnings.append(
                    f"A message from {message.sender.name} in {message.document} is dated by universal time, to keep "
                    f"its place. By its sender's clock it was sent on {message.day}."
                )
        else:
            warnings.append(
                f"A message from {message.sender.name} in {message.document} has no clear date, and is left out."
            )
    # A report has thousands of dates, and they are those of its tables.
    for document in files.in_turn(document for document in documents if document.card.kind not in REPORTS):
        if denial := files.closed(document):
            warnings.append(str(denial))
        if not is_email(document):
            entries += _events(files, document, wanted)
    if reports := sum(document.card.kind in REPORTS for document in documents):
        warnings.append(f"Financial reports are left out: {reports}.")
    once = {(e.date, e.who, e.what, e.thread): e for e in reversed(entries)}
    kept = [entry for entry in entries if once[entry.date, entry.who, entry.what, entry.thread] is entry]
    return Timeline(tuple(sorted(kept, key=lambda entry: entry.date)), tuple(warnings))


def _terms_of(message: Message) -> set[str]:
    people = " ".join(map(str, [message.sender, *message.recipients]))
    return set(terms(f"{message.document} {message.thread} {people} {message.text}"))


def _days_in_order(messages: Sequence[Message]) -> dict[Message, date]:
    """Each sender's own day, unless that would date a reply before what it answers."""
    days = {message: message.day or date.min for message in messages}
    while crossed := [one for pair in pairwise(messages) if days[pair[0]] > days[pair[1]] for one in pair]:
        days |= {message: message.order.date() for message in crossed}
    return days


def _recalled(message: Message, sent: date) -> Iterator[TimelineEntry]:
    """Earlier days that a message tells of. A later one is only a promise, and stays in the message."""
    says_more = len(sentences(message.text)) > 1
    for line in message.body:
        told = TimelineEntry(sent, message.sender.name, "", (line.citation,), "", message.thread)
        if line.text.startswith(_MEETING):
            yield from (replace(told, date=day, what=f"{message.thread}. {line.text}") for day in _days(line.text)[:1])
            continue
        for sentence in (said := sentences(line.text)):
            months = (month for month in _months(sentence, sent) if month < sent.replace(day=1))
            yield from (replace(told, date=month, what=sentence, precision="month") for month in months)
        for sentence in said if says_more else ():
            dated = _DAY_AND_MONTH.sub(lambda found: f"{found[0].rstrip('.')} {sent.year}", sentence)
            for day in _days(dated):
                # Without a year, a day more than half a year back is more likely next year's.
                if day < sent and (dated == sentence or (sent - day).days < 183):
                    yield replace(told, date=day, what=sentence)


def _events(files: Files, document: Document, wanted: set[str]) -> Iterator[TimelineEntry]:
    card, who = document.card, listed(list(document.card.parties)) or document.card.title
    wanted = wanted - set(terms(f"{document.name} {card.title} {who}"))
    is_dated = False
    for paragraph in files.paragraphs(document):
        is_about = wanted <= set(terms(paragraph.text))
        for sentence in paragraph.sentences() if is_about else ():
            what, days = shorten(squeeze(sentence.words), _LONGEST), _days(sentence.text)
            for month in _months(sentence.text):
                yield TimelineEntry(month, who, what, (sentence.citation(),), precision="month")
            for day in days:
                # "The Lease dated 14 March 2021" names a document; nothing happened in this one on that day.
                if day == card.period_end and not is_dated:
                    is_dated = True
                    yield TimelineEntry(day, who, f"{card.title}: {what}", (sentence.citation(),))
                elif day != card.period_end and not re.search(r"(?i)\bdated\b", sentence.text):
                    yield TimelineEntry(day, who, what, (sentence.citation(),))
        # What minutes or a letter say of the subject happened on their own date.
        is_record = card.kind != "contract" and paragraph.block.kind != "heading"
        is_record = is_record and not (_days(paragraph.text) or _months(paragraph.text))
        if wanted and is_about and is_record and card.period_end:
            yield TimelineEntry(
                card.period_end, who, shorten(squeeze(paragraph.text), _LONGEST), (paragraph.citation(),)
            )


def _months(text: str, told_on: date | None = None) -> list[date]:
    """The first day of each month that is named without a day. One without a year is the last before `told_on`."""
    named, months = list(_MONTH_ALONE.finditer(text)), []
    dated = [range(value.start, value.end) for value in dates_in(text)] if named else []
    for found in named:
        month = month_number(found["month"])
        if any(found.start("month") in span for span in dated):
            continue
        if found["year"]:
            months.append(date(int(found["year"]), month, 1))
        elif told_on and (told_on.month - month) % 12 <= 6:
            months.append(date(told_on.year - (month > told_on.month), month, 1))
    return list(dict.fromkeys(months))


def _days(text: str) -> list[date]:
    return list(dict.fromkeys(date.fromisoformat(value.text) for value in dates_in(text) if value.text))
