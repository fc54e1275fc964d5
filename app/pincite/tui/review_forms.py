"""Dialogs of a review: editing its checklist and correcting a cell."""

from collections.abc import Iterable, Sequence
from typing import ClassVar, NamedTuple

from msgspec.structs import replace
from textual import work
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Input, Label, OptionList, Select, Static

from pincite.domain.reviews import Column, ColumnType, ReviewCell
from pincite.domain.text import scrub, squeeze
from pincite.service.exports import checklists
from pincite.tui.controls import Link
from pincite.tui.dialogs import Dialog, SaveAs
from pincite.tui.forms import labelled
from pincite.tui.literal import MUTED, lines, one_line, tell
from pincite.tui.session import reported

_EITHER = "; "
_TYPES: dict[ColumnType, tuple[str, str]] = {
    "yes_no": ("Yes or no", "Yes or No"),
    "text": ("Text", "The right words; empty if there are none"),
    "date": ("Date", "Such as 2025-03-31; empty if there is none"),
    "duration": ("Duration", "Such as 90 days; empty if there is none"),
    "amount": ("Amount", "Such as $5,000; empty if there is none"),
}


class Edited(NamedTuple):
    columns: list[Column]
    saved_as: str = ""


class Correction(NamedTuple):
    value: str
    comment: str


def _typed(field: Input) -> str:
    return squeeze(scrub(field.value))


class EditColumn(Dialog[Column]):
    HINT = "tab next field · enter keep · esc cancel"

    def __init__(self, column: Column | None, others: Sequence[Column]) -> None:
        super().__init__("Change the column" if column else "Add a column", "Keep")
        column = column or Column("", "yes_no", "")
        self._column, self._others = column, others
        self._acceptable = Input(
            one_line(_EITHER.join(column.accepted)).plain, "Yes, No, or values with ; between", compact=True
        )
        self._at_least = Input(one_line(column.at_least).plain, "optional, such as 30 days", compact=True)
        self._at_most = Input(one_line(column.at_most).plain, "optional", compact=True)
        self._fallback = Input(one_line(column.fallback).plain, "the wording to propose", compact=True)
        self._question = Input(one_line(column.question).plain, "Must the supplier keep insurance?")
        self._title = Input(one_line(column.name).plain, "insurance", compact=True)
        types = [(label, kind) for kind, (label, _) in _TYPES.items()]
        self._type: Select[ColumnType] = Select(types, value=column.type, allow_blank=False, compact=True)

    def fields(self) -> Iterable[Widget]:
        yield Static("Ask one thing, in the words that a document would use.", classes="note")
        yield self._question
        yield labelled("Name", self._title)
        yield Horizontal(Label("Answer"), self._type, classes="field")
        yield Static("For a playbook, say what is acceptable.", classes="note")
        yield labelled("Accept", self._acceptable)
        yield labelled("At least", self._at_least)
        yield labelled("At most", self._at_most)
        yield labelled("Fallback", self._fallback)

    def submit(self) -> None:
        self._title.focus() if self._question.has_focus and not self._title.value else self.accept()

    def result(self) -> Column:
        column = Column(_typed(self._title), self._type.selection or "text", _typed(self._question))
        accepted = tuple(filter(None, map(str.strip, _typed(self._acceptable).split(_EITHER.strip()))))
        column = replace(
            column,
            accept=accepted[0] if len(accepted) == 1 else accepted,
            at_least=_typed(self._at_least),
            at_most=_typed(self._at_most),
            fallback=_typed(self._fallback),
        )
        column = replace(column, optional=self._column.optional and column.has_rule)
        return checklists.checked([*self._others, column])[-1]


class EditChecklist(Dialog[Edited]):
    HINT = "enter change · shift+↑↓ move · esc discard"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("a", "edit(True)"),
        Binding("x,delete", "remove_column"),
        Binding("shift+up", "shift(-1)"),
        Binding("shift+down", "shift(1)"),
        Binding("s", "save"),
        Binding("u", "use"),
    ]

    def __init__(self, name: str, columns: Sequence[Column]) -> None:
        super().__init__(f"The columns of {name}", "Use")
        self._stem, self._columns = name, list(columns)
        self._options = OptionList(markup=False, compact=True)
        self.add_class("-tall")

    def fields(self) -> Iterable[Widget]:
        yield self._options
        keys = (("Add", "edit(True)", "a"), ("Remove", "remove_column", "x"), ("Save as a file", "save", "s"))
        links = (Link(label, action, self, key=key) for label, action, key in (*keys, ("Use unsaved", "use", "u")))
        yield Horizontal(*links, classes="field")

    def on_mount(self) -> None:
        self._list(0)

    def _list(self, highlighted: int) -> None:
        self._options.set_options(
            lines(one_line(c.name, "bold") + Content.styled(f"  {_TYPES[c.type][0]}", MUTED), one_line(c.question))
            for c in self._columns
        )
        self._options.highlighted = highlighted

    def on_option_list_option_selected(self) -> None:
        self.action_edit(False)

    @work(exclusive=True)
    async def action_edit(self, is_new: bool) -> None:
        index = len(self._columns) if is_new else self._options.highlighted or 0
        others = self._columns[:index] + self._columns[index + 1 :]
        if column := await self.app.push_screen_wait(EditColumn(None if is_new else self._columns[index], others)):
            self._columns[index : index + 1] = [column]
            self._list(index)

    def action_remove_column(self) -> None:
        if (index := self._options.highlighted) is not None:
            del self._columns[index]
            self._list(index)

    def action_shift(self, step: int) -> None:
        if (index := self._options.highlighted) is not None and 0 <= index + step < len(self._columns):
            self._columns.insert(index + step, self._columns.pop(index))
            self._list(index + step)

    @work(exclusive=True)
    @reported
    async def action_save(self) -> None:
        columns = self.result().columns
        if path := await self.app.push_screen_wait(SaveAs("Save the checklist", self._stem, {".toml": "Checklist"})):
            checklists.save_checklist(columns, path)
            tell(self, f"Saved {path}")
            self.dismiss(Edited(columns, str(path)))

    def action_use(self) -> None:
        self.accept()

    def result(self) -> Edited:
        return Edited(checklists.checked(self._columns))


class CorrectCell(Dialog[Correction]):
    HINT = "tab next field · enter save · esc cancel"

    def __init__(self, column: Column, done: ReviewCell, again: Correction | None = None, problem: str = "") -> None:
        """`again` is what was typed before, and `problem` why it was refused."""
        super().__init__("Correct this cell", "Save")
        typed = again or Correction(done.value or "", "")
        self._column, self._problem = column, problem
        self._value = Input(one_line(typed.value).plain, _TYPES[column.type][1])
        self._comment = Input(typed.comment, "optional", compact=True)

    def fields(self) -> Iterable[Widget]:
        yield Static(one_line(self._column.question), classes="note")
        yield self._value
        yield labelled("Comment", self._comment)
        if self._problem:
            yield Static(one_line(self._problem, "$text-error"))

    def result(self) -> Correction:
        return Correction(_typed(self._value), _typed(self._comment))
