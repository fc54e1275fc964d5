"""The workspace. Its first frame needs nothing but Textual: the service and the models load behind it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from rich.text import Text
from textual import on, work
from textual.app import App, ComposeResult, SystemCommand
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import Footer, TabbedContent, TabPane

from pincite.service import demo
from pincite.service.display import browsing, changes
from pincite.tui import themes
from pincite.tui.adding import AddingBar
from pincite.tui.audit import Audit
from pincite.tui.books import Books
from pincite.tui.comparing import Comparing
from pincite.tui.conversation import Conversation
from pincite.tui.desks import AskDesk, Desk, ReviewDesk
from pincite.tui.dialogs import Confirm, Notice
from pincite.tui.forms import Addition, PickFolder
from pincite.tui.help import help_text
from pincite.tui.library import Library
from pincite.tui.literal import tell
from pincite.tui.session import Session, explain, reported
from pincite.tui.terms import Terms
from pincite.tui.timeline import Chronology

if TYPE_CHECKING:
    from pincite.domain.answers import Answer
    from pincite.domain.pivots import Pivot
    from pincite.service.protocol import Client

_WIDE = 110
_TABS = {
    "ask": "Questions and answers",
    "library": "The documents",
    "audit": "The trace",
    "review": "One checklist put to many documents",
    "terms": "The search-term report",
    "books": "Reconcile, tie out, run audit tests or draw a sample",
    "compare": "Two versions of a document",
    "timeline": "Messages, events and key dates in order",
}
_TAB_KEYS = (2, 3, 4, 5, 6, 9, 10, 12)
_REVIEWING = {
    "fill": ("Run the review", "Fill the cells that are not done"),
    "edit_checklist": ("Edit the checklist", "Add, change or remove columns"),
    "next_doubt": ("Next cell to check", "Unsure or flagged"),
    "export": ("Export the review", "Answers, quotations and review state"),
}


class PinciteApp(App[object]):
    TITLE = "Pincite"
    CSS_PATH = "workspace.tcss"
    # Copying is an export, so it goes through the gate and not through Textual's selection.
    ALLOW_SELECT = False
    AUTO_FOCUS = "#question"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (_WIDE, "-wide")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("f1", "help", "Help"),
        Binding("ctrl+p", "command_palette", "Commands", priority=True),
        Binding("ctrl+q", "quit", "Quit", priority=True),
        Binding("f2", "show('ask')", show=False),
        Binding("f3", "show('library')", show=False),
        Binding("f4", "show('audit')", show=False),
        Binding("f5", "show('review')", show=False),
        Binding("f6", "show('terms')", show=False),
        Binding("f7", "adding('details')", show=False),
        Binding("f8", "adding('close')", show=False),
        Binding("f9", "demo", show=False),  # Only while the library is empty.
        Binding("f9", "show('books')", show=False),
        Binding("f10", "show('compare')", show=False),
        Binding("f12", "show('timeline')", show=False),
        Binding("ctrl+l", "pivot", show=False),
        Binding("ctrl+n", "add_folder", show=False),
        Binding("ctrl+t", "toggle_dark", show=False),
    ]

    def __init__(self, connect: Callable[[], Client], theme: str = themes.DARK.name) -> None:
        super().__init__()
        self.register_theme(themes.DARK)
        self.register_theme(themes.LIGHT)
        self.theme = theme if theme in self.available_themes else themes.DARK.name
        self.animation_level = "none"
        self.session = Session(connect)
        self.ask = AskDesk(self.session)
        self.library = Library(self.session)
        self.audit = Audit(self.session)
        self.reviewing = ReviewDesk(self.session)
        self.terms = Terms(self.session)
        self.comparing = Comparing(self.session)
        self.timeline = Chronology(self.session)
        self.books = Books(self.session)
        self.adding = AddingBar(self.session)
        self._owes_demo_question = False
        self._tables: list[str] = []
        self._pivot: Pivot | None = None
        self._tabs = TabbedContent(initial="ask")
        self._desks: dict[str, Desk | Audit] = {
            "ask": self.ask,
            "library": Desk(self.session, self.library, lambda: self.library.table),
            "audit": self.audit,
            "review": self.reviewing,
            "terms": Desk(self.session, self.terms, lambda: self.terms.home),
            "books": Desk(self.session, self.books, lambda: self.books.home),
            "compare": Desk(self.session, self.comparing, lambda: self.comparing.table),
            "timeline": Desk(self.session, self.timeline, lambda: self.timeline.home),
        }

    def get_theme_variable_defaults(self) -> dict[str, str]:
        return themes.MARK_COLOURS

    def compose(self) -> ComposeResult:
        with self._tabs:
            for key, name in zip(_TAB_KEYS, self._desks, strict=True):
                title = Content.assemble(name.title(), (f" F{key}", "dim"))
                yield TabPane(title, *([self.ask] if name == "ask" else []), id=name)
        yield self.adding
        yield Footer(compact=True, show_command_palette=False)

    def on_mount(self) -> None:
        self._tabs.query_one("Tabs").can_focus = False
        self.call_after_refresh(self._open)

    def on_unmount(self) -> None:
        self.session.closing.set()

    @work
    @reported
    async def _open(self) -> None:
        """The other tabs are built only now, to keep the first frame early."""
        for name in list(self._desks)[1:]:
            await self._tabs.get_pane(name).mount(self._desks[name])
        self._focus_tab()
        if self._tabs.active == "review":
            self.reviewing.review.reopen()
        if await self._list_library():
            self.ask.conversation.show_site(await self.session.call(lambda p: p.site, needs_index=False))
            await self.session.call(partial(_warm_up, self.session.closing.is_set))
            await self.session.call(self.adding.follow_folders)

    @on(Library.Changed)
    @on(AddingBar.Stored)
    @work(exclusive=True, group="library")
    async def _library_changed(self) -> None:
        if await self._list_library() and self._owes_demo_question and not self.adding.is_busy:
            self._owes_demo_question, conversation = False, self.ask.conversation
            if not (conversation.welcome.invites or conversation.box.value):
                conversation.box.value = demo.QUESTION
                await conversation.box.action_submit()

    async def _list_library(self) -> bool:
        try:
            documents, failures = await self.session.call(
                lambda p: (p.documents(), p.unreadable_files()), needs_index=False
            )
        except Exception as error:
            welcome = self.ask.conversation.welcome
            welcome.show_problem(explain(error))
            if not welcome.display or self._tabs.active != "ask":
                tell(self, explain(error), "error")
            return False
        self.session.amendable = changes.amendable(documents)
        self.ask.conversation.show_library(documents)
        self.library.show(browsing.entries(documents, failures))
        self.books.show_library(documents)
        self._tables = [one.name for one in documents if one.card.kind in ("ledger", "statement", "budget")]
        for picker in (self.reviewing.review.scopes, self.terms.scopes, self.timeline.scopes):
            picker.show_library(documents)
        return True

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "demo":
            return demo.is_available() and self.ask.conversation.welcome.invites and not self.screen.is_modal
        return action not in ("command_palette", "pivot") or not self.screen.is_modal

    def action_show(self, tab: str) -> None:
        self._tabs.screen.set_focus(None)
        if self._tabs.active == tab:
            self._focus_tab()
        self._tabs.active = tab

    def on_tabbed_content_tab_activated(self) -> None:
        self._focus_tab()
        if self._tabs.active == "library" and self.library.is_mounted:
            self._library_changed()
        elif self._tabs.active == "review" and self.reviewing.is_mounted:
            self.reviewing.review.reopen()

    def _focus_tab(self) -> None:
        desk = self._desks[self._tabs.active]
        if desk.is_mounted and not desk.has_focus_within:
            desk.take_focus()

    def on_library_ask_within(self, message: Library.AskWithin) -> None:
        self.ask.conversation.narrow_to(message.document)
        self.ask.source.hide()
        self.action_show("ask")

    def on_conversation_began(self) -> None:
        self.adding.fold()

    def on_library_rescan(self, message: Library.Rescan) -> None:
        self.adding.start(message.additions)

    def on_conversation_query_wanted(self, wanted: Conversation.QueryWanted) -> None:
        self._open_pivot(wanted.answer)

    def action_pivot(self) -> None:
        turn = self.ask.conversation.turn
        self._open_pivot(turn.answer if turn and self._tabs.active == "ask" else None)

    @work(exclusive=True, group="pivot")
    @reported
    async def _open_pivot(self, answer: Answer | None) -> None:
        """With an answer's query, or else the last one."""
        from pincite.tui.pivot import PivotScreen

        pivot = await self.session.call(lambda p: p.pivot_of(answer)) if answer and answer.query else self._pivot
        self._pivot = await self.push_screen_wait(PivotScreen(self.session, self._tables, pivot)) or self._pivot

    @work(group="dialog")
    async def action_add_folder(self) -> None:
        if addition := await self.push_screen_wait(PickFolder(Path.home())):
            self._add(addition)

    @work(group="dialog")
    @reported
    async def action_demo(self) -> None:
        self._add(Addition(demo.place_files()))
        self._owes_demo_question = True
        self.action_show("ask")

    def _add(self, addition: Addition) -> None:
        self.adding.start([addition])
        self.ask.conversation.welcome.show_adding()
        self._tabs.screen.set_focus(None)
        self._focus_tab()

    async def action_adding(self, action: str) -> None:
        await self.adding.run_action(action)

    def action_help(self) -> None:
        self.push_screen(Notice("Keys", help_text()))

    def action_toggle_dark(self) -> None:
        self.theme = themes.LIGHT.name if self.current_theme.dark else themes.DARK.name

    async def action_quit(self) -> None:
        if not self.adding.is_busy or isinstance(self.screen, Confirm):
            self.exit()
            return
        question = "Files are still being added. What was read is kept, and a re-scan carries on. Quit now?"
        self.push_screen(Confirm("Quit", question, "Quit"), lambda agreed: self.exit() if agreed else None)

    def get_system_commands(self, screen: Screen[object]) -> Iterable[SystemCommand]:
        """Textual's own include a screenshot, which would be an export around the gate."""
        conversation, source = self.ask.conversation, self.ask.source
        commands: list[tuple[str, str, Widget, str, str]] = [
            ("Open the source", "The cited page, highlighted", conversation, "ask", "open_source"),
            ("Go deeper", "Ask again in the deep lane", conversation, "ask", "go_deeper"),
            ("Save the answer", "As a Word or Markdown memo, or for Excel", conversation, "ask", "save"),
            ("Save the thread", "Every answer so far, as one memo", conversation, "ask", "save_thread"),
            ("Copy the answer", "With its sources, to the clipboard", conversation, "ask", "copy"),
            ("Mark the answer wrong", "Keep it as a test case", conversation, "ask", "mark_wrong"),
            ("Reconcile", "Match two lists", self.books, "books", "reconcile"),
            ("Tie out", "Check every figure in a draft", self.books, "books", "tie_out"),
            ("Examine", "Audit tests of a ledger or of accounts", self.books, "books", "examine"),
            ("Sample", "Draw a repeatable sample of a ledger", self.books, "books", "sample"),
            ("History", "Reopen an earlier answer", conversation, "ask", "history"),
            ("Re-scan", "Look for new, changed and deleted files", self.library, "library", "rescan"),
            ("Show denials", "Runs in which the policy refused something", self.audit, "audit", "denials"),
            ("Export the trace", "A signed pack for an auditor", self.audit, "audit", "export"),
        ]
        if self._tabs.active == "ask" and source.display:
            commands.append(("Go to a page or section", "In the open source", source, "ask", "go_to"))
            commands.append(("Page image", "The page as printed", source, "ask", "image"))
        if self._tabs.active == "library":
            commands.append(("Correct the card", "Its company or period", self.library, "library", "correct"))
            commands.append(("Link the amendment", "To the agreement that it amends", self.library, "library", "link"))
            commands.append(("Remove the document", "From the library", self.library, "library", "remove"))
            commands.append(("Remove the collection", "With all its files", self.library, "library", "remove(True)"))
        if self._tabs.active == "review":
            commands += [(*names, self.reviewing.review, "review", action) for action, names in _REVIEWING.items()]
        if self._tabs.active == "terms":
            commands.append(("Export the report", "The counts, for Excel", self.terms, "terms", "export"))
        for title, meaning, owner, tab, action in commands:
            if owner.check_action(action, ()):
                yield SystemCommand(title, meaning, partial(self._run_in, tab, owner, action))
        yield SystemCommand("Query a ledger", "Filters, groups and totals, down to the rows", self.action_pivot)
        yield SystemCommand("Add a folder", "Put its documents in the library", self.action_add_folder)
        for name, meaning in _TABS.items():
            yield SystemCommand(name.title(), meaning, partial(self.action_show, name))
        yield SystemCommand("Light or dark", "Switch between the two", self.action_toggle_dark)
        yield SystemCommand("Theme", "Choose other colours", self.action_change_theme)
        yield SystemCommand("Help", "Every key", self.action_help)
        yield SystemCommand("Quit", "Leave Pincite", self.action_quit)

    async def _run_in(self, tab: str, owner: Widget, action: str) -> None:
        if self._tabs.active != tab:
            self.action_show(tab)
        await owner.run_action(action)

    def _handle_exception(self, error: Exception) -> None:
        """Textual's crash report prints local variables, which hold document text."""
        super()._handle_exception(error)
        self._exit_renderables[:] = [Text(f"pincite: {explain(getattr(error, 'error', error))}")]


def _connect() -> Client:
    from pincite.sharing.client import open_pincite

    return open_pincite()


def _warm_up(should_stop: Callable[[], bool], pincite: Client) -> None:
    from pincite.service import readiness
    from pincite.service.api import Pincite

    if isinstance(pincite, Pincite):
        readiness.warm_up(pincite.workspace, should_stop)


def run() -> int:
    app = PinciteApp(_connect, themes.remembered())
    try:
        app.run()
    finally:
        app.session.close()
    themes.remember(app.theme)
    return app.return_code or 0
