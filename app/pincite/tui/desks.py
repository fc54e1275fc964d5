"""Something to work in, with the source beside it or, on a narrow screen, in its place."""

from collections.abc import Callable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widget import Widget

from pincite.service.display import outcomes
from pincite.tui.conversation import Conversation
from pincite.tui.review import Review
from pincite.tui.session import Session
from pincite.tui.source import SourcePane
from pincite.tui.turn import Cited


class Desk(Horizontal):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "back", show=False)]

    def __init__(self, session: Session, main: Widget, home: Callable[[], Widget]) -> None:
        """`home` gives the control in `main` where the keys go by default."""
        super().__init__()
        self.source = SourcePane(session)
        self._main, self._home = main.add_class("main"), home

    def compose(self) -> ComposeResult:
        yield self._main
        yield self.source

    def take_focus(self) -> None:
        self.source.query_one("PageView").focus() if not self._main.display else self._home().focus()

    def on_resize(self) -> None:
        """On a window made narrow, an open source must not cover the place where the user is typing."""
        if self.source.display and self.screen.has_class("-narrow") and not self.source.has_focus_within:
            self.call_after_refresh(self._uncover)

    def _uncover(self) -> None:
        if self.is_on_screen and self.screen.is_current and not self.source.has_focus_within:
            self.source.hide()
            self._home().focus()

    def on_cited(self, cited: Cited) -> None:
        self.source.open(cited.citations, cited.mark, claim=cited.claim)

    def on_source_pane_toggled(self, toggled: SourcePane.Toggled) -> None:
        self.set_class(toggled.is_open, "-reading")

    def on_source_pane_left(self) -> None:
        self._home().focus()

    def action_back(self) -> None:
        if self._home().has_focus:
            self.source.hide()
        self._home().focus()


class AskDesk(Desk):
    def __init__(self, session: Session) -> None:
        self.conversation = Conversation(session)
        super().__init__(session, self.conversation, lambda: self.conversation.box)

    def on_conversation_began(self) -> None:
        """The last answer's source must not be taken for the next one's."""
        self.source.hide()

    def on_conversation_answered(self, answered: Conversation.Answered) -> None:
        answer = answered.answer
        has_room = self.screen.has_class("-wide") and not self.source.has_focus_within
        if has_room and answer.outcome == "answered" and answer.citations:
            self.source.open(answer.citations, claim=outcomes.statement(answer), focus=False)


class ReviewDesk(Desk):
    """A cell can be decided while its source has the keys, or covers the grid."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("c", "decide('confirm')", "Confirm", show=False),
        Binding("e", "decide('correct')", "Correct", show=False),
    ]

    def __init__(self, session: Session) -> None:
        self.review = Review(session)
        super().__init__(session, self.review, lambda: self.review.table)

    async def action_decide(self, action: str) -> None:
        if self.source.has_focus_within and self.review.check_action(action, ()):
            if self.screen.has_class("-narrow"):
                self.source.hide()
            self._home().focus()
            await self.review.run_action(action)

    def on_review_moved(self, moved: Review.Moved) -> None:
        """One cell's source must not be taken for another's."""
        if self.source.display and not self.source.has_focus_within:
            cited = moved.cited
            self.source.open(cited.citations, claim=cited.claim, focus=False) if cited else self.source.hide()
