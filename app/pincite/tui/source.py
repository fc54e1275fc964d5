"""The page behind a citation, and the keys that move about its document."""

from collections.abc import Sequence
from typing import ClassVar

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.message import Message
from textual.widgets import Static

from pincite.domain.answers import Citation
from pincite.domain.documents import Page
from pincite.domain.errors import NotFoundError
from pincite.domain.matter import AmendedContract, Amendment
from pincite.service import highlights
from pincite.service.display import changes
from pincite.service.exports import answers as exports
from pincite.tui import answer_text, page_images, redline
from pincite.tui.controls import Link
from pincite.tui.dialogs import Choose, Notice, Prompt, SaveAs
from pincite.tui.literal import MARKED, MUTED, counted, file_name, lines, literal, one_line, tell
from pincite.tui.page_view import PageView
from pincite.tui.session import Session, explain, reported

_MATCHES_LISTED = 200


class SourcePane(Vertical):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "close", "Back"),
        Binding("n", "turn('next')", "Page", key_display="n/p", tooltip="The next page; p for the previous"),
        Binding("p", "turn('previous')", "Previous page", show=False),
        Binding("g", "go_to", "Go to", show=False),
        Binding("o", "outline", "Outline"),
        Binding("f,slash,ctrl+f", "find", "Find"),
        Binding("i", "image", "Image", tooltip="The page as printed"),
        Binding("h", "history", "History", tooltip="How this page's clauses were amended"),
        Binding("x", "save_tables", "Excel", tooltip="Save this page's tables"),
        *(Binding(str(mark), f"cite({mark})", show=False) for mark in range(1, 10)),
    ]

    class Toggled(Message):
        def __init__(self, is_open: bool) -> None:
            super().__init__()
            self.is_open = is_open

    class Left(Message):
        pass

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._citations: Sequence[Citation] = ()
        self._mark = 0
        self._document = ""
        self._number = 0
        self._page: Page | None = None
        self._phrase = ""
        self._contract: AmendedContract | None = None
        self._amended: dict[int, Sequence[Amendment]] = {}
        self._view = PageView()

    def compose(self) -> ComposeResult:
        yield Static(id="claim")
        with Horizontal(id="source-bar"):
            yield Static(id="source-name")
            yield Link("‹", "turn('previous')", self)
            yield Link("", "go_to", self, id="source-page")
            yield Link("›", "turn('next')", self)
            yield Link("✕", "close", self)
        yield Static(id="source-place")
        yield Static(answer_text.ORDERS, id="source-warning")
        yield self._view

    def open(self, citations: Sequence[Citation], mark: int = 1, *, claim: str = "", focus: bool = True) -> None:
        """`claim` stands in for the answer where the screen is too narrow to show both."""
        self._citations, self._contract = citations, None
        self.query_one("#claim", Static).update(one_line(claim))
        self.query_one("#claim").set_class(not claim, "-empty")
        self.post_message(self.Toggled(is_open=True))
        self.display = True
        if focus:
            self._view.focus()
        self.action_cite(mark)

    def action_cite(self, mark: int) -> None:
        if mark <= len(self._citations):
            citation = self._citations[mark - 1]
            self._mark, self._phrase = mark, ""
            self._show(citation.document, citation.page)

    def hide(self) -> None:
        self.display = False
        self.post_message(self.Toggled(is_open=False))

    def action_close(self) -> None:
        self.hide()
        self.post_message(self.Left())

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "save_tables":
            return True if self._page and self._page.tables else None
        return action != "history" or bool(self._amended)

    @work(exclusive=True, group="page")
    async def _show(self, document: str, number: int) -> None:
        self._document, self._number = document, number
        self._amended = {}
        try:
            _, (page,) = await self._session.call(lambda pincite: pincite.read(document, number))
            self._amended = await self._amendments_on(document, page)
        except Exception as error:
            self._page = None
            self._view.say(literal(explain(error), "$text-error"))
            self._label(None)
        else:
            cited = self._cited()
            marked = highlights.of_citation(page, cited) if cited else highlights.of_phrase(page, self._phrase)
            self._page = page
            self._view.show(page, marked, {index: _note(found) for index, found in self._amended.items()})
            self._label(cited, lost=bool(cited and (cited.quote or cited.cell) and not marked))
        self.refresh_bindings()

    async def _amendments_on(self, document: str, page: Page) -> dict[int, Sequence[Amendment]]:
        if document not in self._session.amendable:
            return {}
        if not self._contract or self._contract.document != document:
            self._contract = await self._session.call(lambda pincite: pincite.amendments(document))
        return changes.on_page(self._contract, page)

    def action_history(self) -> None:
        amendments = dict.fromkeys(one for block in self._amended.values() for one in block)
        self.app.push_screen(Notice("How this page was amended", redline.history(amendments)))

    def _cited(self) -> Citation | None:
        citation = self._citations[self._mark - 1]
        is_here = (citation.document, citation.page) == (self._document, self._number)
        return citation if is_here and not self._phrase else None

    def _label(self, cited: Citation | None, *, lost: bool = False) -> None:
        mark = Content.styled(f"[{self._mark}] ", "bold $text-accent") if cited and len(self._citations) > 1 else ""
        self.query_one("#source-name", Static).update(mark + one_line(file_name(self._document), "bold"))
        label = self._page.label if self._page else ""
        printed = f" (printed {label})" if label not in ("", str(self._number)) else ""
        self.query_one("#source-page", Static).update(one_line(f"page {self._number}{printed}"))
        place = f"{cited.cell.row} › {cited.cell.column}" if cited and cited.cell else self._document
        if cited and cited.place:
            place = f"{cited.place} · {place}"
        if lost:
            place = "The cited words were not found on the page as it reads today."
        self.query_one("#source-place", Static).update(one_line(place, "$text-warning" if lost else MUTED))
        self.query_one("#source-warning").display = bool(cited and cited.gives_orders)

    @work(group="turn")
    @reported
    async def action_turn(self, direction: str) -> None:
        try:
            await self._go(direction)
        except NotFoundError:
            tell(self, f"There is no {direction} page.")

    @work(group="turn")
    @reported
    async def action_go_to(self) -> None:
        if target := await self.app.push_screen_wait(Prompt("Go to", "A page, a heading, Note 12, Section 8.2")):
            await self._go(target)

    async def _go(self, target: str) -> None:
        async with self.lock:
            document, position = self._document, self._number
            location = await self._session.call(lambda pincite: pincite.navigate(document, target, position))
            self._number = location.page
        self._show(document, location.page)

    @work(exclusive=True, group="dialog")
    @reported
    async def action_outline(self) -> None:
        document = self._document
        contents = (await self._session.call(lambda pincite: pincite.open(document))).contents
        entries = [(entry.page, entry.level, entry.title) for entry in contents.outline]
        outlined = {entry.page for entry in contents.outline}
        entries += [(t.page, 1, t.title) for t in contents.tables if t.statement and t.page not in outlined]
        entries.sort(key=lambda entry: entry[0])
        if not entries:
            tell(self, "This document has no outline.")
            return
        choices = [
            Content.styled(f"{page:>4}" + "  " * min(level, 4), MUTED) + one_line(title).truncate(56, ellipsis=True)
            for page, level, title in entries
        ]
        here = max(sum(page <= self._number for page, _, _ in entries) - 1, 0)
        if (chosen := await self.app.push_screen_wait(Choose("Outline", choices, here))) is not None:
            self._show(document, entries[chosen][0])

    @work(exclusive=True, group="dialog")
    @reported
    async def action_find(self) -> None:
        document = self._document
        phrase = await self.app.push_screen_wait(Prompt("Find in this document", "The exact words", self._phrase))
        if not phrase:
            return
        found = await self._session.call(lambda pincite: pincite.grep(phrase, document, regex=False, context=50))
        if not found:
            tell(self, f"“{phrase}” is not in this document.")
            return
        matches = found[:_MATCHES_LISTED]
        chosen: int | None = 0
        if len({match.page for match in found}) > 1:
            choices = [
                lines(Content.styled(f"page {match.page}", MUTED), _with_phrase_marked(match.text, phrase))
                for match in matches
            ]
            title = counted(len(found), "place") + (f", the first {len(matches)}" if found != matches else "")
            following = next((index for index, match in enumerate(matches) if match.page >= self._number), 0)
            chosen = await self.app.push_screen_wait(Choose(title, choices, following))
        if chosen is not None:
            self._phrase = phrase
            self._show(document, matches[chosen].page)

    @work(exclusive=True, group="dialog")
    @reported
    async def action_image(self) -> None:
        citation = self._cited() or Citation(self._document, self._number, self._phrase or None)
        image = await self._session.call(lambda pincite: exports.page_image(pincite, citation))
        draws = page_images.terminal_draws(self.app)
        if draws and not await self.app.push_screen_wait(page_images.PageImage(image)):
            return
        note = "" if draws else "This terminal cannot draw pictures. Save the page and open it in a viewer."
        dialog = SaveAs("Save the page image", self._file_stem(), {".png": "Picture"}, note)
        if path := await self.app.push_screen_wait(dialog):
            await self._session.call(lambda pincite: exports.save_page_image(pincite, citation, path))
            tell(self, f"Saved {path}")

    @work(exclusive=True, group="dialog")
    @reported
    async def action_save_tables(self) -> None:
        document, number = self._document, self._number
        dialog = SaveAs("Save this page's tables", self._file_stem(), {".xlsx": "Excel workbook"})
        if path := await self.app.push_screen_wait(dialog):
            await self._session.call(lambda pincite: exports.save_tables(pincite, document, number, path))
            tell(self, f"Saved {path}")

    def _file_stem(self) -> str:
        return f"{file_name(self._document).rpartition('.')[0]} page {self._number}"


def _note(amendments: Sequence[Amendment]) -> str:
    told = (f"{changes.amendment_heading(one)}, by {file_name(one.citations[0].document)}" for one in amendments)
    return f"▼ {'; '.join(told)}. h: history"


def _with_phrase_marked(text: str, phrase: str) -> Content:
    line = one_line(text)
    start = line.plain.lower().find(phrase.lower())
    return line.stylize(MARKED, start, start + len(phrase)) if start >= 0 else line
