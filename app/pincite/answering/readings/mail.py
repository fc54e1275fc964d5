"""Readings of correspondence: its chronology, or one message of it."""

from dataclasses import dataclass

from pincite.answering.evidence.papers import Paper
from pincite.answering.investigation import Investigation
from pincite.answering.readings.text import ClauseReading
from pincite.answering.readings.types import Reading
from pincite.answering.result.finding import Finding, stated
from pincite.answering.result.stopping import answered
from pincite.domain.text import shorten
from pincite.matter.chronology import message_entry
from pincite.matter.counting import written
from pincite.matter.messages import Message

_MOST_LISTED = 30
_LONGEST_ENTRY = 260
_WANTED = {"latest": "The latest message on the point", "first": "The first message on the point"}


@dataclass(frozen=True)
class Chronology(Reading):
    kind = "timeline"
    paper: Paper
    messages: tuple[Message, ...]

    def describe(self) -> str:
        return "A chronology of the messages"

    def run(self, investigation: Investigation) -> Finding:
        finding = answered()
        entries = [message_entry(message, message.day) for message in self.messages if message.day]
        for entry in entries[:_MOST_LISTED]:
            who = " to ".join(filter(None, [entry.who, entry.to]))
            words = f"{written(entry.date)}, {who}: {shorten(entry.what, _LONGEST_ENTRY)} "
            finding.sentences.append(stated(words, *entry.citations[:1], is_extract=True))
        if len(entries) > _MOST_LISTED:
            finding.sentences.append(stated(f"These are the first {_MOST_LISTED} of {len(entries)} messages."))
        finding.assumptions.append("These are the messages. `pincite timeline` adds the dated events in other papers.")
        finding.assumptions += self.paper.notes
        return finding


@dataclass(frozen=True)
class OneMessage(ClauseReading):
    """Its words, with who wrote them and when."""

    kind = "message"
    job: str

    def describe(self) -> str:
        return f"{_WANTED.get(self.job, 'Who wrote it, and when')}: {self.clause.document}"

    def _state(self, finding: Finding, investigation: Investigation) -> None:
        own, messages = self.paper.messages[self.clause], self.paper.messages.values()
        later = [m.day for m in messages if m.day and m.thread == own.thread and m.order > own.order]
        if self.job == "latest" and later:
            finding.assumptions.append(f"The thread goes on until {written(max(later))}.")
