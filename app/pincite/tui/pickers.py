"""Drop-down lists whose last entry asks for something that is not listed."""

from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path

from textual import work
from textual.content import Content
from textual.message import Message
from textual.widgets import Select

from pincite.domain.library import Document
from pincite.domain.reviews import Column
from pincite.service.display import browsing
from pincite.service.exports import checklists
from pincite.tui.dialogs import Prompt, typed_path
from pincite.tui.literal import one_line
from pincite.tui.session import reported

_OTHER = "\0"


class Picker(Select[str]):
    class Picked(Message):
        pass

    def __init__(self, labels: dict[str, str], other: str) -> None:
        self._labels, self._other = labels, other
        self.picked = next(iter(labels))
        super().__init__(self._entries(), allow_blank=False, compact=True)

    def _entries(self) -> list[tuple[Content, str]]:
        return [(one_line(label), key) for key, label in (*self._labels.items(), (_OTHER, self._other))]

    def _relist(self) -> None:
        with self.prevent(Select.Changed):
            self.set_options(self._entries())
            self.value = self.picked

    def _pick(self, key: str, label: str) -> None:
        self._labels[key], self.picked = label, key
        self._relist()
        self.post_message(self.Picked())

    def on_select_changed(self, changed: Select.Changed) -> None:
        changed.stop()
        if self.selection == _OTHER:
            self._relist()
            self.ask_for_another()
        elif (key := self.selection) is not None and key != self.picked:
            self._pick(key, self._labels[key])

    @abstractmethod
    def ask_for_another(self) -> object:
        """What choosing the last entry does."""


class ScopePicker(Picker):
    def __init__(self) -> None:
        super().__init__({"": "All documents"}, "A name or pattern…")

    @property
    def scope(self) -> tuple[str, ...]:
        return (self.picked,) if self.picked else ()

    def show_library(self, documents: Sequence[Document]) -> None:
        labels = {key: key or "All documents" for key in ("", *browsing.folders(documents), self.picked)}
        if labels != self._labels:
            self._labels = labels
            self._relist()

    @work(exclusive=True)
    async def ask_for_another(self) -> None:
        prompt = Prompt("Which documents?", "A document, a folder or a pattern such as contracts/*lease*", self.picked)
        if pattern := await self.app.push_screen_wait(prompt):
            self._pick(pattern, pattern)


class ChecklistPicker(Picker):
    _EDITED = "\0edited"

    def __init__(self) -> None:
        self._checklists = {name: checklists.load_checklist(name) for name in checklists.shipped_checklists()}
        super().__init__({name: name for name in self._checklists}, "From a file…")

    @property
    def checklist(self) -> list[Column]:
        return self._checklists[self.picked]

    @property
    def title(self) -> str:
        return Path(self.picked.removesuffix(self._EDITED)).stem

    def use(self, columns: list[Column], path: str = "") -> None:
        """Without a file, the columns are listed as an edit of the checklist in use."""
        key = path or self.picked.removesuffix(self._EDITED) + self._EDITED
        self._checklists[key] = columns
        self._pick(key, Path(path).name if path else f"{self.title} (unsaved)")

    @work(exclusive=True)
    @reported
    async def ask_for_another(self) -> None:
        if typed := await self.app.push_screen_wait(Prompt("Open a checklist", "Type or drop a .toml file here")):
            path = str(typed_path(typed))
            self.use(checklists.load_checklist(path), path)
