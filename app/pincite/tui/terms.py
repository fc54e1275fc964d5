"""The search-term report: every hit by document and page, and what could not be searched."""

from typing import ClassVar, NamedTuple

from rich.text import Text
from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Input, Label, Static

from pincite.domain.answers import Citation
from pincite.review.term_report import PageHits, TermReport, page_ranges, split_terms
from pincite.service.exports.grids import FORMATS
from pincite.tui.controls import FittedTable
from pincite.tui.dialogs import Choose, SaveAs
from pincite.tui.literal import MUTED, cell, counted, file_name, lines, one_line, tell
from pincite.tui.pickers import Picker, ScopePicker
from pincite.tui.session import Session, explain, reported
from pincite.tui.turn import Cited

_SYNTAX = (
    ("change of control", "a phrase, in whole words"),
    ("indemnif*", "any ending"),
    ("terminate w/10 convenience", "within 10 words; pre/10 keeps the order"),
    ("fee NOT refund from:smith", "also AND, OR, to:, before:2024-03-31, after:"),
    ("/\\d+ days/", "a regular expression"),
)
_MOST_ROWS_A_TERM = 500


class _Row(NamedTuple):
    cells: list[Text]
    about: Content
    pages: list[PageHits]


class Terms(Vertical):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("f,slash,ctrl+f", "to_box", "Terms"),
        Binding("x", "export", "Export"),
        Binding("down", "to_table", show=False),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._asked: tuple[list[str], tuple[str, ...]] | None = None
        self._listed: list[_Row] = []
        self.box = Input(placeholder="Search terms, separated by ;", compact=True, select_on_focus=False)
        self.scopes = ScopePicker()
        self.table = FittedTable({"Term and document": 0, "Hits": 7, "Pages": 0})
        self._status, self._about = Static(classes="status"), Static(id="card")

    @property
    def home(self) -> Input | FittedTable:
        return self.table if self._listed else self.box

    def compose(self) -> ComposeResult:
        yield Horizontal(self.box, Label("In"), self.scopes, classes="choices")
        yield self._status
        yield self.table
        yield self._about

    def on_mount(self) -> None:
        self._show([], Content("Counts every hit, by document and page. No model is used."))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return True if action != "export" or self._asked else None

    @on(Input.Submitted)
    @on(Picker.Picked)
    @work(exclusive=True, group="terms")
    async def _search(self) -> None:
        terms, scope, closing = split_terms(self.box.value), self.scopes.scope, self._session.closing
        self._asked = None
        self.box.focus()
        self._show([], Content.styled("Searching…", "bold $text-primary") if terms else Content())
        if not terms:
            return
        try:
            report = await self._session.call(lambda p: p.term_report(terms, scope=scope, should_stop=closing.is_set))
        except Exception as error:
            self._show([], one_line(explain(error), "$text-error"))
            return
        self._asked = terms, scope
        self._show(_rows(report), _summary(report))
        if self.has_focus_within:
            self.table.focus()

    def _show(self, rows: list[_Row], status: Content) -> None:
        self._listed = rows
        self.table.fill([row.cells for row in rows])
        self._status.update(status)
        self.on_data_table_row_highlighted()
        self.refresh_bindings()

    def on_data_table_row_highlighted(self) -> None:
        syntax = (Content.assemble((f"{example:<28}", "bold"), (meaning, MUTED)) for example, meaning in _SYNTAX)
        self._about.update(self._listed[self.table.cursor_row].about if self._listed else lines(*syntax))

    @work(exclusive=True, group="dialog")
    async def on_data_table_row_selected(self) -> None:
        if not (pages := self._listed[self.table.cursor_row].pages):
            return
        chosen: int | None = 0
        if len(pages) > 1:
            choices = [one_line(f"page {p.page}: {counted(p.hits, 'hit')}") for p in pages]
            chosen = await self.app.push_screen_wait(Choose(file_name(pages[0].document), choices))
        if chosen is not None:
            found = pages[chosen]
            self.post_message(Cited([Citation(found.document, found.page, found.first)], 1, found.term))

    def action_to_box(self) -> None:
        self.box.focus()

    def action_to_table(self) -> None:
        self.home.focus()

    @work(exclusive=True, group="dialog")
    @reported
    async def action_export(self) -> None:
        from pincite.service.exports.terms import export_term_report

        if not self._asked:
            return
        terms, scope = self._asked
        if path := await self.app.push_screen_wait(SaveAs("Export the report", "search terms", FORMATS)):
            # Searched again: the policy may have changed since the counts were shown.
            await self._session.call(lambda p: export_term_report(p, p.term_report(terms, scope=scope), path))
            tell(self, f"Saved {path}")


def _summary(report: TermReport) -> Content:
    hits = sum(found.hits for found in report.hits)
    said = Content.styled(f"{counted(hits, 'hit')}; {counted(len(report.searched), 'document')} searched. ", "bold")
    if gaps := len({gap.document for gap in report.unsearched}):
        return said + Content.styled(f"{counted(gaps, 'file')} not searched in full, listed last.", "$text-warning")
    return said + Content.styled("Nothing was left out.", MUTED)


def _rows(report: TermReport) -> list[_Row]:
    rows, by_document = [], report.by_document()
    for total in report.totals():
        spread = f"{counted(total.pages, 'page')} of {counted(total.documents, 'document')}" if total.hits else ""
        cut = f"The first {_MOST_ROWS_A_TERM} are listed; an export has all." * (total.documents > _MOST_ROWS_A_TERM)
        about = lines(one_line(total.term, "bold"), one_line(spread or "No hit in any page searched."), Content(cut))
        rows.append(_Row([cell(total.term, "bold"), Text(f"{total.hits:>7,}", "bold"), cell(spread)], about, []))
        for pages in [pages for (term, _), pages in by_document.items() if term == total.term][:_MOST_ROWS_A_TERM]:
            name, hits = pages[0].document, Text(f"{sum(found.hits for found in pages):>7,}")
            each = ", ".join(f"page {found.page}: {found.hits}" for found in pages)
            cells = [_indented(name), hits, cell(page_ranges([found.page for found in pages]))]
            rows.append(_Row(cells, lines(one_line(name, MUTED), one_line(each), one_line(pages[0].snippet)), pages))
    if report.unsearched:
        rows.append(_Row([cell("Not searched", "bold #c77f1a"), Text(), Text()], Content(), []))
    for gap in report.unsearched:
        where = page_ranges(gap.pages) or "all"
        about = lines(one_line(gap.document, MUTED), one_line(gap.reason, "$text-warning"), Content(f"Pages: {where}"))
        rows.append(_Row([_indented(gap.document), Text(), cell(f"{where} · {gap.reason}")], about, []))
    return rows


def _indented(document: str) -> Text:
    name = cell(file_name(document))
    name.pad_left(2)
    return name
