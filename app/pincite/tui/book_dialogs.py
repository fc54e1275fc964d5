"""Dialogs for the books: picking a list, a reconciliation's key, signing, tests, samples, and an answer's rows."""

from collections.abc import Iterable, Sequence
from datetime import date

from textual.containers import Horizontal
from textual.widget import Widget
from textual.widgets import Checkbox, Input, Label, Select, Static

from pincite.domain.books import UNUSED, Mark, MarkAction, MatchKey, Reconciliation
from pincite.domain.errors import UsageError
from pincite.domain.examinations import TESTS, SampleMethod, Thresholds
from pincite.domain.numbers import parse_cell
from pincite.service.display.reconciliations import counts
from pincite.tui.dialogs import Dialog, ListDialog
from pincite.tui.literal import file_name, one_line

_ROWS_SHOWN = 500


class PickList(ListDialog[str]):
    HINT = "↑↓ choose · or type DOCUMENT#SHEET or a glob · esc cancel"

    def __init__(self, title: str, names: Sequence[str]) -> None:
        super().__init__(title, "Choose")
        self._names, self._listed = names, list(names)
        self._input = Input(placeholder="Type to narrow the list")
        self.add_class("-tall")

    def fields(self) -> Iterable[Widget]:
        yield from (self._input, self.options)

    def on_mount(self) -> None:
        self.on_input_changed()

    def on_input_changed(self) -> None:
        words = self._input.value.casefold().split()
        self._listed = [name for name in self._names if all(word in name.casefold() for word in words)]
        self.options.set_options(map(one_line, self._listed))
        self.options.highlighted = 0 if self._listed else None

    def on_option_list_option_selected(self) -> None:
        self.accept()

    def result(self) -> str:
        at = self.options.highlighted
        return self._input.value.strip() if at is None else self._listed[at]


class EditKey(Dialog[MatchKey]):
    DEFAULT_CSS = "EditKey .field Select, EditKey .field Input { width: 1fr; margin-right: 1; }"
    AUTO_FOCUS = "Select"

    def __init__(self, result: Reconciliation) -> None:
        super().__init__("Match by which columns, left and right?", "Match again")
        key, sides = result.key, (result.left, result.right)
        self._pairs = {
            "Reference": _selects([side.references for side in sides], key.reference, is_optional=True),
            "Name": _selects([side.references for side in sides], key.name, is_optional=True),
            "Amount": _selects([side.amounts for side in sides], key.amount, is_optional=False),
            "Date": _selects([side.dates for side in sides], key.date, is_optional=True),
        }
        self._days = Input(str(key.days), compact=True)
        self._openings = [Input("" if b is None else str(b), "as printed", compact=True) for b in key.opening]
        self._after = key.after
        self._brings = Checkbox("Bring the last period's open items forward", key.after != UNUSED, compact=True)
        self._signs = Checkbox("The right side has the opposite signs", bool(key.opposite_signs), compact=True)

    def fields(self) -> Iterable[Widget]:
        for label, selects in self._pairs.items():
            yield Horizontal(Label(label), *selects, classes="field")
        yield Horizontal(Label("Days apart"), self._days, classes="field")
        yield Horizontal(Label("Opening"), *self._openings, classes="field")
        yield from (self._signs, self._brings)

    def result(self) -> MatchKey:
        pairs = ((left.selection or "", right.selection or "") for left, right in self._pairs.values())
        reference, name, amount, day = pairs
        if any(all(pair) != any(pair) for pair in (reference, name, day)):
            raise UsageError("Choose a column on both sides, or on neither.")
        left, right = (_balance(box.value.strip()) for box in self._openings)
        after = UNUSED if not self._brings.value else None if self._after == UNUSED else self._after
        days = _whole(self._days, "The days apart")
        return MatchKey(reference, amount, day, days, self._signs.value, name, (left, right), after)


def _whole(box: Input, what: str) -> int:
    if not (text := box.value.strip().replace(",", "")).isdecimal():
        raise UsageError(f"{what} must be a whole number.")
    return int(text)


def _balance(text: str) -> float | None:
    if (number := parse_cell(text).number) is None and text:
        raise UsageError(f"{text} is not a balance.")
    return None if number is None else float(number)


class Sign(Dialog[Mark]):
    AUTO_FOCUS = "Input"

    def __init__(self, result: Reconciliation) -> None:
        super().__init__("Sign off", "Record it")
        steps: list[tuple[str, MarkAction]] = [("Sign as preparer", "prepare"), ("Sign as reviewer", "review")]
        steps = steps[sum(one.is_current for one in result.sign_offs) :][:1]
        steps += [("Reopen it", "reopen")] if result.sign_offs else []
        self._step = Select[MarkAction](steps, allow_blank=False, compact=True)
        self._comment, self._counts = Input(placeholder="Optional", compact=True), counts(result)

    def fields(self) -> Iterable[Widget]:
        yield Static(one_line(f"{self._counts}. Your name and the time go into the audit trail."), classes="note")
        yield Horizontal(Label("Step"), self._step, classes="field")
        yield Horizontal(Label("Comment"), self._comment, classes="field")

    def result(self) -> Mark:
        return Mark(self._step.selection or "prepare", (), self._comment.value)


class ChooseTests(Dialog[tuple[list[str], Thresholds]]):
    AUTO_FOCUS = "#accept"

    def __init__(self, name: str) -> None:
        super().__init__(f"Examine {file_name(name)}", "Run")
        usual, tests = Thresholds(), [("All that suit it", ""), *((test, test) for test in TESTS)]
        self._test = Select[str](tests, allow_blank=False, compact=True)
        self._round, self._late = (Input(str(number), compact=True) for number in (usual.round_to, usual.late_days))
        self._end = Input(placeholder="Optional, such as 2025-12-31", compact=True)

    def fields(self) -> Iterable[Widget]:
        controls = {"Tests": self._test, "Round sum": self._round, "Days late": self._late, "Period end": self._end}
        return (Horizontal(Label(label), control, classes="field") for label, control in controls.items())

    def result(self) -> tuple[list[str], Thresholds]:
        try:
            end = date.fromisoformat(text) if (text := self._end.value.strip()) else None
        except ValueError:
            raise UsageError("The period's end must be a date such as 2025-12-31.") from None
        limits = Thresholds(_whole(self._round, "A round sum"), _whole(self._late, "The days late"), end)
        return [self._test.selection] if self._test.selection else [], limits


class DesignSample(Dialog[tuple[int, int, SampleMethod]]):
    def __init__(self, name: str) -> None:
        super().__init__(f"Sample {file_name(name)}", "Draw")
        methods: list[tuple[str, SampleMethod]] = [("At random", "random"), ("By monetary unit", "monetary")]
        self._count, self._seed = Input("25", compact=True), Input("1", compact=True)
        self._method = Select[SampleMethod](methods, allow_blank=False, compact=True)

    def fields(self) -> Iterable[Widget]:
        controls = {"Rows": self._count, "Seed": self._seed, "Method": self._method}
        return (Horizontal(Label(label), control, classes="field") for label, control in controls.items())

    def result(self) -> tuple[int, int, SampleMethod]:
        return _whole(self._count, "The rows"), _whole(self._seed, "The seed"), self._method.selection or "random"


def _selects(columns: list[tuple[str, ...]], chosen: tuple[str, str] | None, *, is_optional: bool) -> list[Select[str]]:
    return [
        Select(
            [(one_line(n or "Not used"), n) for n in (*[""] * is_optional, *names)],
            allow_blank=False,
            value=value,
            compact=True,
        )
        for names, value in zip(columns, chosen or ("", ""), strict=True)
    ]
