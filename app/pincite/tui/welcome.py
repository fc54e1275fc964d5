"""What stands above the question box until the first question."""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Button, Static

from pincite.domain.library import Document
from pincite.service import demo
from pincite.tui.literal import MUTED, counted, lines, literal

_EMPTY = "Your library is empty. Pick a folder of contracts, reports or other files. They never leave this machine."
_TIPS = Content.from_markup(
    "Ask in plain words, naming the company and the period.\n"
    "Follow up with [i]and in 2024?[/i] or [i]what about Acme?[/i]\n"
    "Every answer cites its page: click a mark like [b $text-accent]\\[1][/] to see it."
)


class Welcome(Vertical):
    def __init__(self) -> None:
        super().__init__()
        self.invites = False

    def compose(self) -> ComposeResult:
        yield Static(Content.assemble(("Pincite", "bold $text-primary"), ("  answers, cited to the page", MUTED)))
        yield Static(Content.styled("Opening the library…", MUTED), id="invitation")
        with Horizontal(id="pick"):
            yield Button("Pick a folder  (Enter)", "primary", action="app.add_folder")
            if demo.is_available():
                yield Button("Try a fictional library  (F9)", action="app.demo")
        yield Static(id="notices")

    def show_library(self, documents: Sequence[Document]) -> None:
        self.invites = self.query_one("#pick").display = not documents
        size = f"{counted(len(documents), 'document')}, {counted(sum(d.pages for d in documents), 'page')}.\n\n"
        self.query_one("#invitation", Static).update(Content(size) + _TIPS if documents else Content(_EMPTY))

    def show_adding(self) -> None:
        if self.invites:
            self.invites = self.query_one("#pick").display = False
            reading = Content("Reading your files. Meanwhile, answers use what is stored so far.\n\n")
            self.query_one("#invitation", Static).update(reading + _TIPS)

    def show_problem(self, message: str) -> None:
        self.query_one("#invitation", Static).update(literal(message, "$text-error"))

    def show_notices(self, notices: Sequence[str]) -> None:
        self.query_one("#notices", Static).update(lines(*map(literal, notices)))
        self.query_one("#notices").display = bool(notices)
