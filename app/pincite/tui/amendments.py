"""The changes that a contract's amendments make, for a person to accept, reject or correct."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, ClassVar

from textual import work
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widget import Widget
from textual.widgets import Input, Label, OptionList, Static, TextArea

from pincite.domain.library import Denial
from pincite.domain.matter import AmendedContract, Amendment, Ruling, Suggestion
from pincite.service.display.changes import amendment_heading
from pincite.tui.dialogs import Dialog, SaveAs
from pincite.tui.literal import file_name, one_line, tell
from pincite.tui.redline import history, redlined
from pincite.tui.session import Session, reported

if TYPE_CHECKING:
    from pincite.service.protocol import Client


class Changes(Dialog[None]):
    HINT = "a accept · r reject · c correct · s suggest · x export · esc close"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("a", "decide('accepted')"),
        Binding("r", "decide('rejected')"),
        Binding("c", "decide('corrected')"),
        Binding("s", "suggest"),
        Binding("x", "export"),
    ]

    def __init__(self, session: Session, contract: AmendedContract) -> None:
        super().__init__(f"How {file_name(contract.document)} was amended")
        self._session, self._contract = session, contract
        self._list, self._detail = OptionList(markup=False, compact=True), Static()
        self.add_class("-tall")

    def fields(self) -> Iterable[Widget]:
        yield self._list
        yield VerticalScroll(self._detail)

    def on_mount(self) -> None:
        self._show(self._contract)

    def _show(self, contract: AmendedContract) -> None:
        self._contract, highlighted = contract, self._list.highlighted or 0
        self._list.set_options(
            one_line(amendment_heading(one), "$text-warning" if one.status == "not applied" else "")
            for one in contract.changes
        )
        self._list.highlighted = highlighted
        self.on_option_list_option_highlighted()

    @property
    def _current(self) -> Amendment | None:
        return self._contract.changes[self._list.highlighted or 0] if self._contract.changes else None

    def on_option_list_option_highlighted(self) -> None:
        one = self._current
        self._detail.update(
            history([one]) if one else one_line(" ".join(self._contract.warnings) or "No amendment is known.")
        )

    @work(exclusive=True, group="dialog")
    @reported
    async def action_decide(self, ruling: Ruling) -> None:
        if not (one := self._current):
            return
        if ruling != "corrected":
            await self._decide(one, ruling)
        elif corrected := await self.app.push_screen_wait(Correction(one)):
            await self._decide(one, ruling, *corrected)

    @work(exclusive=True, group="dialog")
    @reported
    async def action_suggest(self) -> None:
        if not (one := self._current):
            return
        if one.status == "applied":
            tell(self, "This change was applied. Press c to correct it.")
            return
        tell(self, "The chat model is reading the change.")
        name = self._contract.document
        if not (found := await self._session.call(lambda p: p.suggest_changes(name, one.id))):
            tell(self, "The chat model has no suggestion. Press c to write the clause yourself.")
        elif corrected := await self.app.push_screen_wait(Correction(one, found[0])):
            await self._decide(one, "corrected", *corrected)

    async def _decide(self, one: Amendment, ruling: Ruling, clause: str = "", text: str | None = None) -> None:
        name = self._contract.document
        self._show(await self._session.call(lambda p: p.decide_change(name, one.id, ruling, clause=clause, text=text)))

    @work(exclusive=True, group="dialog")
    @reported
    async def action_export(self) -> None:
        from pincite.service.exports.conformed import FORMATS, export_conformed

        name = self._contract.document
        if path := await self.app.push_screen_wait(
            SaveAs("Save the conformed copy", f"conformed {file_name(name)}", FORMATS)
        ):
            # Read again: the policy may have changed since.
            def save(pincite: "Client") -> Denial | None:
                fresh = pincite.amendments(name)
                if isinstance(fresh, Denial):
                    return fresh
                export_conformed(pincite, fresh, path)
                return None

            await self._session.call(save)
            tell(self, f"Saved {path}")


class Correction(Dialog[tuple[str, str]]):
    AUTO_FOCUS = "TextArea"
    HINT = "tab, then enter to save · esc cancel"

    def __init__(self, change: Amendment, suggestion: Suggestion | None = None) -> None:
        super().__init__("How the whole clause reads after this change", "Save")
        self._clause = Input(placeholder=change.clause or "Its number, or none for a new last clause")
        self._text = TextArea(change.new or change.old or change.words, compact=True)
        self._text.styles.height = 5 if suggestion else 12
        self._suggestion = suggestion
        if suggestion:
            self._clause.value, self._text.text = suggestion.clause, suggestion.new

    def fields(self) -> Iterable[Widget]:
        if self._suggestion:
            yield Label("The chat model suggests this. Check it against the amendment.")
            difference = VerticalScroll(Static(redlined(self._suggestion.old, self._suggestion.new)))
            difference.styles.height = 5
            yield difference
        yield Label("The clause, if it is another")
        yield self._clause
        yield self._text

    def result(self) -> tuple[str, str]:
        return self._clause.value, self._text.text
