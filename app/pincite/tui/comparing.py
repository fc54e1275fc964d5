"""Two versions of a document, change by change."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar

from msgspec.structs import replace
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.widgets import Static

from pincite.domain.library import Denial, Document
from pincite.domain.matter import Comparison, Difference
from pincite.tui.controls import FittedTable
from pincite.tui.dialogs import Choose, SaveAs
from pincite.tui.literal import MUTED, cell, counted, file_name, lines, one_line, tell
from pincite.tui.redline import redlined
from pincite.tui.session import Session, explain, reported
from pincite.tui.turn import Cited

if TYPE_CHECKING:
    from pincite.service.protocol import Client


class Comparing(Vertical):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("c", "choose", "Choose versions"),
        Binding("x", "export", "Redline"),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._shown: Comparison | None = None
        self.table = FittedTable({"Clause": 22, "Change": 8, "Words": 0})
        self._status, self._detail = Static(classes="status"), Static()

    def compose(self) -> ComposeResult:
        yield self._status
        yield self.table
        yield VerticalScroll(self._detail, classes="detail")

    def on_mount(self) -> None:
        self._show(None, Content("Press c to choose two versions of a document. No model is used."))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return True if action != "export" or self._shown else None

    @work(exclusive=True, group="dialog")
    @reported
    async def action_choose(self) -> None:
        from pincite.matter.links import Drafts

        documents = await self._session.call(lambda pincite: pincite.documents(), needs_index=False)
        if not (old := await self._pick("The old version", documents)):
            return
        others = dict.fromkeys(d for d in (*Drafts(documents).of(old)[::-1], *documents) if d != old)
        if new := await self._pick("The new version", list(others)):
            self._show(None, Content.styled("Comparing…", "bold $text-primary"))
            try:
                comparison = await self._session.call(lambda pincite: pincite.compare(old.name, new.name))
            except Exception as error:
                self._show(None, one_line(explain(error), "$text-error"))
            else:
                self._show(comparison, _summary(comparison))

    async def _pick(self, title: str, documents: Sequence[Document]) -> Document | None:
        chosen = await self.app.push_screen_wait(Choose(title, [one_line(d.name) for d in documents]))
        return None if chosen is None else documents[chosen]

    def _show(self, comparison: Comparison | None, status: Content) -> None:
        differences = sorted(comparison.differences if comparison else (), key=lambda one: not one.matters)
        self._shown = comparison and replace(comparison, differences=tuple(differences))
        self.table.fill(
            [
                [cell(d.clause, "bold"), cell(d.change), cell("; ".join(d.matters) or d.new or d.old or "")]
                for d in differences
            ]
        )
        self._status.update(status)
        self.on_data_table_row_highlighted()
        self.refresh_bindings()

    @property
    def _current(self) -> Difference | None:
        return self._shown.differences[self.table.cursor_row] if self._shown and self._shown.differences else None

    def on_data_table_row_highlighted(self) -> None:
        self._detail.update(redlined(one.old or "", one.new or "") if (one := self._current) else "")

    def on_data_table_row_selected(self) -> None:
        if one := self._current:
            self.post_message(Cited(one.citations, len(one.citations), f"{one.clause}: {one.change}"))

    @work(exclusive=True, group="dialog")
    @reported
    async def action_export(self) -> None:
        from pincite.service.exports.redlines import FORMATS, export_redline

        if not (shown := self._shown):
            return
        if path := await self.app.push_screen_wait(
            SaveAs("Save the redline", f"redline {file_name(shown.new)}", FORMATS)
        ):
            # Compared again: the policy may have changed since.
            def save(pincite: "Client") -> Denial | list[str]:
                fresh = pincite.compare(shown.old, shown.new)
                return fresh if isinstance(fresh, Denial) else export_redline(pincite, fresh, path)

            notes = await self._session.call(save)
            tell(self, " ".join([f"Saved {path}", *notes]))


def _summary(comparison: Comparison) -> Content:
    found = (
        counted(len(comparison.differences), "change")
        if comparison.differences
        else "No change but of numbering or layout"
    )
    names = one_line(f"{file_name(comparison.old)} → {file_name(comparison.new)}", MUTED)
    return lines(
        Content.styled(f"{found}. ", "bold") + names, *(one_line(w, "$text-warning") for w in comparison.warnings)
    )
