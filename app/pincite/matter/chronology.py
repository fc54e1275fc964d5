"""Messages and dated events in order, each once."""

import re
from collections.abc import Iterator, Sequence
from datetime import date

from pincite.domain.dates import MONTH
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


def correspondence(files: Files, documents: Sequence[Document]) -> list[Message]:
    emails = (document for document in documents if is_email(document) and files.pages(document))
    return distinct(message for email in emails for message in split_messages(email.name, files.pages(email)))


def message_entry(message: Message, day: date) -> TimelineEntry:
    attached = message.fields.get("Attachments")
    what = shorten(message.text, _LONGEST) or (f"Sent {attached}." if attached else "Sent with no words of its own.")
    citations = tuple(line.citation for line in message.body[:4]) or tuple(message.headers[:1])
    to = listed([person.name for person in message.recipients])
    return TimelineEntry(day, message.sender.name, what, citations, to, message.thread)


def chronology(files: Files, about: str = "") -> Timeline:
    """With `about`, only the entries that have all its words: in their text, people, subject or file name."""
    wanted, documents = set(terms(about)), list(files.documents.values())
    entries: list[TimelineEntry] = []
    warnings = []
    for message in correspondence(files, documents):
        people = " ".join(map(str, [message.sender, *message.recipients]))
        if not wanted <= set(terms(f"{message.document} {message.thread} {people} {message.text}")):
            continue
        if message.day:
            entries += [message_entry(message, message.day), *_recalled(message, message.day)]
        else:
            warnings.append(
                f"A message from {message.sender.name} in {message.document} has no clear date, and is left out."
            )
    for document in documents:
        # A report has thousands of dates, and they are those of its tables.
        if document.card.kind in REPORTS:
            continue
        if denial := files.closed(document):
            warnings.append(str(denial))
        if not is_email(document):
            entries += _events(files, document, wanted)
    if reports := sum(document.card.kind in REPORTS for document in documents):
        warnings.append(f"Financial reports are left out: {reports}.")
    once = {(e.date, e.who, e.what, e.thread): e for e in reversed(entries)}
    kept = [entry for entry in entries if once[entry.date, entry.who, entry.what, entry.thread] is entry]
    return Timeline(tuple(sorted(kept, key=lambda entry: entry.date)), tuple(warnings))


def _recalled(message: Message, sent: date) -> Iterator[TimelineEntry]:
    """Earlier days that a message tells of. A later one is only a promise, and stays in the message."""
    for line in message.body:
        for sentence in sentences(line.text) if len(sentences(message.text)) > 1 else ():
            dated = _DAY_AND_MONTH.sub(lambda found: f"{found[0].rstrip('.')} {sent.year}", sentence)
            for day in _days(dated):
                # Without a year, a day more than half a year back is more likely next year's.
                if day < sent and (dated == sentence or (sent - day).days < 183):
                    yield TimelineEntry(day, message.sender.name, sentence, (line.citation,), "", message.thread)


def _events(files: Files, document: Document, wanted: set[str]) -> Iterator[TimelineEntry]:
    card, who = document.card, listed(list(document.card.parties)) or document.card.title
    wanted = wanted - set(terms(f"{document.name} {card.title} {who}"))
    is_dated = False
    for paragraph in files.paragraphs(document):
        is_about = wanted <= set(terms(paragraph.text))
        for sentence in paragraph.sentences() if is_about else ():
            what, days = shorten(squeeze(sentence.words), _LONGEST), _days(sentence.text)
            for day in days:
                # "The Lease dated 14 March 2021" names a document; nothing happened in this one on that day.
                if day == card.period_end and not is_dated:
                    is_dated = True
                    yield TimelineEntry(day, who, f"{card.title}: {what}", (sentence.citation(),))
                elif day != card.period_end and not re.search(r"(?i)\bdated\b", sentence.text):
                    yield TimelineEntry(day, who, what, (sentence.citation(),))
        # What minutes or a letter say of the subject happened on their own date.
        is_record = card.kind != "contract" and paragraph.block.kind != "heading" and not _days(paragraph.text)
        if wanted and is_about and is_record and card.period_end:
            yield TimelineEntry(
                card.period_end, who, shorten(squeeze(paragraph.text), _LONGEST), (paragraph.citation(),)
            )


def _days(text: str) -> list[date]:
    return list(dict.fromkeys(date.fromisoformat(value.text) for value in dates_in(text) if value.text))
