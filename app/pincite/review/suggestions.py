"""The chat model as a second reader of a change that was not applied. It chooses among readings and writes no words."""

from collections.abc import Iterator
from datetime import date
from string import ascii_uppercase

from pincite.answering.chat.calls import Model
from pincite.answering.limits import Resources, Run
from pincite.domain.answers import Request
from pincite.domain.library import Document
from pincite.domain.matter import Suggestion
from pincite.domain.text import shorten
from pincite.gate.task import Task
from pincite.matter.amending.possibilities import possibilities, subject_of
from pincite.matter.files import Files
from pincite.matter.in_force import Edit
from pincite.matter.structure import label

_MOST_READINGS = 12
_LONGEST = 2400
_NONE = "None of these."


def suggestions(
    task: Task, files: Files, agreement: Document, change: str, resources: Resources
) -> Iterator[Suggestion]:
    """For the change with this id, or without one for each that was not applied and has no reading to accept."""
    text = files.contract(agreement, date.max).text
    for edit in text.edits:
        if edit.instruction.id == change or not (change or edit.fits or edit.decision):
            run = Run(task, Request(""), resources, lambda _: None, bool, resources.settings.deep)
            yield from _suggested(edit, files, Model(run))


def _suggested(edit: Edit, files: Files, model: Model) -> Iterator[Suggestion]:
    one = edit.instruction
    subject = subject_of(one, edit.text_before)
    if not subject or not (readings := possibilities(one, subject)[:_MOST_READINGS]):
        return
    descriptions = [*(reading.description for reading in readings), _NONE]
    letters = ascii_uppercase[: len(descriptions)]
    asked = [
        f"Clause: {shorten(subject.text, _LONGEST)}",
        f"Amendment: {shorten(one.text, _LONGEST)}",
        *(f"{letter}. {description}" for letter, description in zip(letters, descriptions, strict=True)),
    ]
    chosen = letters.index(next(iter(model.choose("change", "\n".join(asked), list(letters)))))
    if chosen < len(readings):
        cited = [*one.citations, *(paragraph.citation() for paragraph in subject.paragraphs)]
        old, new = (files.extract(words, cited) for words in (subject.text, readings[chosen].text))
        yield Suggestion(one.id, subject.term or label(subject.address), old, new)
