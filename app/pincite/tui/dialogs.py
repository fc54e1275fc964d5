"""Dialogs of general use. Escape leaves each with None."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import ClassVar, TypeVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Button, Checkbox, Input, OptionList, Static
from textual.widgets.option_list import Option

from pincite.domain.errors import PinciteError, UsageError
from pincite.service.exports.files import suggested_path
from pincite.system.outputs import allow_replacing
from pincite.tui.literal import literal, one_line

T = TypeVar("T")


class Dialog(ModalScreen[T | None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss(None)", "Cancel")]
    AUTO_FOCUS = "Input, OptionList, #cancel"
    HINT = ""

    def __init__(self, title: str, accept: str = "") -> None:
        super().__init__()
        self._heading, self._accept = title, accept

    def fields(self) -> Iterable[Widget]:
        return ()

    def result(self) -> T | None:
        """Raise a `PinciteError` to keep the dialog open with its message."""
        return None

    def compose(self) -> ComposeResult:
        with Vertical(id="dialog") as frame:
            frame.border_title = one_line(self._heading)
            frame.border_subtitle = self.HINT
            yield from self.fields()
            yield Static(id="problem")
            with Horizontal(id="buttons"):
                if self._accept:
                    yield Button(self._accept, "primary", id="accept", compact=True)
                yield Button("Cancel" if self._accept else "Close", id="cancel", compact=True)

    def on_input_submitted(self) -> None:
        self.submit()

    def submit(self) -> None:
        self.accept()

    @on(Button.Pressed, "#accept")
    def accept(self) -> None:
        try:
            result = self.result()
        except PinciteError as error:
            problem = self.query_one("#problem", Static)
            problem.update(literal(str(error)))
            problem.display = True
        else:
            self._leave(result)

    @on(Button.Pressed, "#cancel")
    def cancel(self) -> None:
        self._leave(None)

    def _leave(self, result: T | None) -> None:
        if self.is_current:
            self.dismiss(result)


class Prompt(Dialog[str]):
    def __init__(self, title: str, placeholder: str, value: str = "") -> None:
        super().__init__(title, "OK")
        self._input = Input(value, placeholder)

    def fields(self) -> Iterable[Widget]:
        yield self._input

    def result(self) -> str:
        return self._input.value.strip()


class Confirm(Dialog[bool]):
    HINT = "y yes · esc no"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("y", "dismiss(True)")]

    def __init__(self, title: str, question: str, accept: str) -> None:
        super().__init__(title, accept)
        self._question = question

    def fields(self) -> Iterable[Widget]:
        yield Static(literal(self._question))

    def result(self) -> bool:
        return True


class Notice(Dialog[None]):
    AUTO_FOCUS = "VerticalScroll"
    HINT = "↑↓ scroll · esc close"

    def __init__(self, title: str, text: Content) -> None:
        super().__init__(title)
        self._text = text
        self.add_class("-tall")

    def fields(self) -> Iterable[Widget]:
        yield VerticalScroll(Static(self._text))


class ListDialog(Dialog[T]):
    """The arrow keys move in the list while the letters go to the box."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "move('cursor_up')"),
        Binding("down", "move('cursor_down')"),
        Binding("pageup", "move('page_up')"),
        Binding("pagedown", "move('page_down')"),
    ]

    def __init__(self, title: str, accept: str) -> None:
        super().__init__(title, accept)
        self.options = OptionList(markup=False, compact=True)
        self.options.can_focus = False

    async def action_move(self, action: str) -> None:
        await self.options.run_action(action)


class Choose(ListDialog[int]):
    HINT = "↑↓ choose · enter open · esc close"

    def __init__(self, title: str, choices: Sequence[Content], first: int = 0) -> None:
        super().__init__(title, "Open")
        self._choices, self._first = choices, first
        self.add_class("-tall")

    def fields(self) -> Iterable[Widget]:
        yield Input(placeholder="Type to narrow the list")
        yield self.options

    def on_mount(self) -> None:
        self._list("", self._first)
        self.call_after_refresh(self.options.scroll_to_highlight)

    def on_input_changed(self, event: Input.Changed) -> None:
        self._list(event.value, 0)

    def _list(self, typed: str, highlighted: int) -> None:
        words = typed.casefold().split()
        self.options.set_options(
            Option(choice, str(index))
            for index, choice in enumerate(self._choices)
            if all(word in choice.plain.casefold() for word in words)
        )
        self.options.highlighted = highlighted

    def on_option_list_option_selected(self) -> None:
        self.accept()

    def result(self) -> int:
        if not (option := self.options.highlighted_option):
            raise UsageError("Nothing holds those words.")
        return int(option.id or 0)


class SaveAs(ListDialog[Path]):
    def __init__(
        self, title: str, words: str, formats: dict[str, str], note: str = "", *, offers_snips: bool = False
    ) -> None:
        """`formats` describes each file ending on offer."""
        super().__init__(title, "Save")
        self._formats, self._note = formats, note
        self._input = Input(str(suggested_path(words, next(iter(formats)))), select_on_focus=False)
        self._may_replace: Path | None = None
        self._snips = Checkbox("With a snip of each cited page", compact=True) if offers_snips else None

    @property
    def wants_snips(self) -> bool:
        return bool(self._snips and self._snips.value)

    def fields(self) -> Iterable[Widget]:
        if self._note:
            yield Static(self._note, classes="note")
        if len(self._formats) > 1:
            yield Static("Choose a format with ↑ ↓", classes="note")
            self.options.add_options(f" {suffix:<6} {meaning}" for suffix, meaning in self._formats.items())
            self.options.highlighted = 0
            yield self.options
        yield self._input
        if self._snips:
            yield self._snips

    def on_mount(self) -> None:
        self._input.action_end()

    async def action_move(self, action: str) -> None:
        await super().action_move(action)
        if len(self._formats) > 1:
            self.on_option_list_option_selected()

    def on_option_list_option_selected(self) -> None:
        stem, dot, ending = self._input.value.rpartition(".")
        stem = stem if dot + ending in self._formats else self._input.value
        self._input.value = stem + list(self._formats)[self.options.highlighted or 0]
        self._input.action_end()

    def result(self) -> Path:
        path = typed_path(self._input.value)
        if os.path.isdir(path):
            raise UsageError("That is a folder. Add a name for the file.")
        if path.suffix.lower() not in self._formats:
            path = path.with_name(path.name + list(self._formats)[self.options.highlighted or 0])
        if not os.path.isdir(path.parent):
            raise UsageError(f"There is no folder {path.parent}.")
        if os.path.exists(path) and path != self._may_replace:
            self._may_replace = path
            raise UsageError(f"{path.name} exists. Press Enter again to replace it.")
        if path == self._may_replace:
            allow_replacing(path)
        return path


def typed_path(text: str) -> Path:
    """A folder dragged onto a terminal arrives in quotes."""
    return Path(os.path.expanduser(text.strip().strip("'\""))).absolute()
