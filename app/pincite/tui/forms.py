"""Dialogs that belong to one task: picking a folder, correcting a card, marking an answer wrong."""

import asyncio
import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from textual import on, work
from textual.containers import Horizontal
from textual.widget import Widget
from textual.widgets import Checkbox, Input, Label, OptionList, Static

from pincite.domain.documents import Card
from pincite.domain.errors import UsageError
from pincite.service.display import browsing
from pincite.service.display.folders import subfolders
from pincite.tui.dialogs import Dialog, ListDialog, typed_path
from pincite.tui.literal import MUTED, file_name, one_line


class Addition(NamedTuple):
    path: Path
    collection: str | None = None
    password: str | None = None


class RightAnswer(NamedTuple):
    text: str | None
    """None if the documents do not say."""


def labelled(label: str, field: Input) -> Horizontal:
    return Horizontal(Label(label), field, classes="field")


class PickFolder(ListDialog[Addition]):
    HINT = "↑↓ enter look inside a folder · esc cancel"

    def __init__(self, start: Path) -> None:
        super().__init__("Add a folder of documents", "Add this folder")
        self._path = Input(os.path.join(start, ""), "Type or drop a folder or file here", id="path")
        self._collection = Input(placeholder="optional; the folder's name", compact=True)
        self._password = Input(placeholder="optional; for locked PDFs", password=True, compact=True)
        self._start = start
        self._listed: list[Path] = []
        self.add_class("-tall")

    def fields(self) -> Iterable[Widget]:
        yield self._path
        yield self.options
        yield labelled("Collection", self._collection)
        yield labelled("Password", self._password)

    @on(Input.Changed, "#path")
    @work(exclusive=True)
    async def _list(self) -> None:
        self.options.highlighted = None
        path = typed_path(self._path.value)
        inside = await asyncio.to_thread(subfolders, path)
        here = [one_line("✓ Add this folder, with all that is in it", "bold"), one_line("↑ The folder above", MUTED)]
        is_folder = os.path.isdir(path)
        self._listed = [path, path.parent, *inside] if is_folder else inside
        self.options.set_options((here if is_folder else []) + [one_line(f"▸ {folder.name}") for folder in inside])
        if is_folder:
            # A second Enter must not add the whole home folder by accident.
            self.options.highlighted = len(here) if path == self._start and inside else 0

    def accept_or_enter(self) -> None:
        index = self.options.highlighted
        if index is None or self._listed[index] == typed_path(self._path.value):
            self.accept()
        else:
            self._path.value = os.path.join(self._listed[index], "")
            self._path.action_end()

    def submit(self) -> None:
        self.accept_or_enter() if self._path.has_focus else self.accept()

    @on(OptionList.OptionSelected)
    def _clicked(self) -> None:
        self.accept_or_enter()

    def result(self) -> Addition:
        path = typed_path(self._path.value)
        if not self._path.value.strip() or not os.path.exists(path):
            raise UsageError("There is no such folder or file.")
        return Addition(path, self._collection.value.strip() or None, self._password.value or None)


class CorrectCard(Dialog[Card]):
    HINT = "tab next field · enter save · esc cancel"
    _FIELDS = (
        ("Title", ""),
        ("Kind", "annual report, quarterly report, contract…"),
        ("Company or parties", "separated by ;"),
        ("Other names", "tickers and short forms, separated by ;"),
        ("Period end or date", "2025-12-31"),
        ("Fiscal year", "2025"),
        ("Quarter", "1 to 4, or empty for a whole year"),
    )

    def __init__(self, document: str, card: Card) -> None:
        super().__init__(f"Correct the card of {file_name(document)}", "Save")
        self._card = card

    def fields(self) -> Iterable[Widget]:
        yield Static("Questions find their documents by the company and period here.", classes="note")
        for (label, example), value in zip(self._FIELDS, browsing.form_of(self._card), strict=True):
            yield labelled(label, Input(one_line(value).plain, example, compact=True))

    def result(self) -> Card:
        return browsing.corrected(self._card, browsing.CardForm(*(field.value for field in self.query(Input))))


class MemoHeading(Dialog[tuple[str, str]]):
    HINT = "tab next field · enter go on · esc cancel"

    def __init__(self, author: str, matter: str) -> None:
        super().__init__("A memo of this thread", "Go on")
        self._author, self._matter = (Input(one_line(text).plain, compact=True) for text in (author, matter))

    def fields(self) -> Iterable[Widget]:
        yield labelled("Matter", self._matter)
        yield labelled("Author", self._author)

    def result(self) -> tuple[str, str]:
        return self._author.value.strip(), self._matter.value.strip()


class MarkWrong(Dialog[RightAnswer]):
    def __init__(self, unit: str | None) -> None:
        super().__init__("Mark this answer wrong", "Keep as a test case")
        self._unit = unit
        self._input = Input(placeholder="The right figure, or words that the right answer holds")
        self._declines = Checkbox("The documents do not say: it should have declined", compact=True)

    def fields(self) -> Iterable[Widget]:
        unit = f" Give a figure in {self._unit}." if self._unit else ""
        yield Static(one_line(f"What is the right answer?{unit}"), classes="note")
        yield self._input
        yield self._declines

    def result(self) -> RightAnswer:
        if not self._declines.value and not self._input.value.strip():
            raise UsageError("Give the right answer, or tick the box.")
        return RightAnswer(None if self._declines.value else self._input.value)
