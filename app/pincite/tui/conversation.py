"""The question box and the answers above it."""

import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar, Literal

from msgspec.structs import replace
from textual import events, on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.message import Message
from textual.widgets import Input, Label, OptionList, Select

from pincite.domain.answers import Answer, Request
from pincite.domain.library import Document
from pincite.domain.text import scrub, shorten, squeeze
from pincite.service.display import browsing, outcomes
from pincite.service.display.runs import scope_of
from pincite.service.exports import answers as exports
from pincite.tui import answer_text
from pincite.tui.dialogs import Choose, SaveAs
from pincite.tui.forms import MarkWrong, MemoHeading
from pincite.tui.literal import MUTED, file_name, lines, one_line, tell
from pincite.tui.session import Session, explain, reported
from pincite.tui.turn import Cited, Readings, Turn
from pincite.tui.welcome import Welcome

Lane = Literal["auto", "fast", "deep"]

_LANES: list[tuple[str, Lane]] = [("Automatic", "auto"), ("Fast", "fast"), ("Deep", "deep")]
if TYPE_CHECKING:
    from pincite.domain.system import Site

_ALL = (Content("All documents"), "")
_FORMATS = {".docx": "Memo for Word", ".md": "Memo in Markdown", ".xlsx": "Figures and sources for Excel"}
_TURNS_KEPT, _THREAD_SENT = 20, 6


class Conversation(Vertical):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "stop", "Stop"),
        Binding("ctrl+o", "open_source", "Source", tooltip="Open the cited page"),
        Binding("ctrl+d", "go_deeper", "Deeper", priority=True, tooltip="Ask again in the deep lane"),
        Binding("ctrl+s", "save", "Save", tooltip="Save as a memo or a workbook"),
        Binding("ctrl+r", "history", "History"),
        Binding("ctrl+g", "mark_wrong", "Mark wrong", show=False),
        Binding("ctrl+y", "copy", "Copy", show=False),
        Binding("up", "to_sources", show=False),
        Binding("pageup", "scroll_turns(-1)", show=False, priority=True),
        Binding("pagedown", "scroll_turns(1)", show=False, priority=True),
    ]

    class QueryWanted(Message):
        def __init__(self, answer: Answer) -> None:
            super().__init__()
            self.answer = answer

    class Began(Message):
        pass

    class Answered(Message):
        def __init__(self, answer: Answer) -> None:
            super().__init__()
            self.answer = answer

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._folders: list[str] = []
        self._running_turn: Turn | None = None
        self._stop = threading.Event()
        self.welcome = Welcome()
        self.box = Input(placeholder="Ask a question about your documents", id="question", compact=True)
        self.box.select_on_focus = False
        self._turns = VerticalScroll(self.welcome, id="turns", can_focus=False)
        self._scope = Select([_ALL], allow_blank=False, compact=True, id="scope")
        self._lane = Select(_LANES, allow_blank=False, compact=True, id="lane")

    def compose(self) -> ComposeResult:
        yield self._turns
        with Vertical(id="asking"):
            yield self.box
            yield Horizontal(Label("In"), self._scope, Label("Lane"), self._lane)

    def show_site(self, site: "Site") -> None:
        """A model server is named on the question box, where it stays in sight."""
        self.welcome.show_notices(site.notices)
        server = f"Model server: {site.model_server}" if site.model_server else ""
        self.query_one("#asking").border_title = one_line(server, "$text-warning")

    def show_library(self, documents: Sequence[Document]) -> None:
        self.welcome.show_library(documents)
        self._folders = browsing.folders(documents)
        scope = self._scope.selection or ""
        self.narrow_to(scope if scope in self._folders or any(d.name == scope for d in documents) else "")

    def narrow_to(self, scope: str) -> None:
        options = [_ALL, *((one_line(folder), folder) for folder in self._folders)]
        if scope and scope not in self._folders:
            options.insert(1, (one_line(file_name(scope)), scope))
        with self.prevent(Select.Changed):
            self._scope.set_options(options)
            self._scope.value = scope

    def on_key(self, key: events.Key) -> None:
        """Typing goes to the box from among the answers, where only digits have a meaning."""
        if self._turns.has_focus_within and key.character and key.character.isalpha():
            self.box.focus().insert_text_at_cursor(key.character)

    def on_select_changed(self) -> None:
        if self.has_focus_within:
            self.box.focus()

    @property
    def turn(self) -> Turn | None:
        """The one that the keys act on: where the focus is, or else the last."""
        turns = list(self._turns.query(Turn))
        return next((turn for turn in turns if turn.has_focus_within), turns[-1] if turns else None)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        answer = self.turn.answer if self.turn else None
        possible = {
            "stop": self._running_turn is not None,
            "open_source": bool(answer and answer.citations),
            "go_deeper": bool(answer and answer.lane == "fast" and not self._running_turn),
            "save": answer is not None,
            "save_thread": answer is not None,
            "copy": answer is not None,
            "mark_wrong": answer is not None,
            "to_sources": self.box.has_focus,
        }
        return possible.get(action, True)

    @on(Input.Submitted, "#question")
    async def _submitted(self) -> None:
        question = squeeze(scrub(self.box.value))
        if not question and self.welcome.invites:
            await self.app.run_action("add_folder")
        scope = (self._scope.selection,) if self._scope.selection else ()
        thread = (turn.answer for turn in self._turns.query(Turn) if turn.answer and turn.request.scope == scope)
        request = Request(question, self._lane.selection or "auto", scope, earlier=tuple(thread)[-_THREAD_SENT:])
        if question and self._begin(request):
            self.box.clear()

    def _begin(self, request: Request) -> bool:
        if self._running_turn:
            tell(self, "One question at a time. Press Escape to stop this one.")
            return False
        self._running_turn, self._stop = Turn(request), threading.Event()
        self._ask(self._running_turn, self._stop)
        return True

    @work(group="ask")
    async def _ask(self, turn: Turn, stop: threading.Event) -> None:
        closing = self._session.closing

        await self._add(turn)
        try:
            # The service's settings may have changed since the workspace opened.
            self.show_site(await self._session.call(lambda pincite: pincite.site, needs_index=False))
            answer = await self._session.call(
                lambda pincite: pincite.ask(
                    turn.request, on_event=turn.report, should_stop=lambda: stop.is_set() or closing.is_set()
                )
            )
        except Exception as error:
            await turn.fail(explain(error))
        else:
            await self._finish(turn, answer)
        finally:
            self._running_turn = None
        self.refresh_bindings()

    async def _add(self, turn: Turn) -> None:
        self.welcome.display = False
        self.post_message(self.Began())
        await self._turns.remove_children(list(self._turns.query(Turn))[:-_TURNS_KEPT])
        await self._turns.mount(turn)
        self.refresh_bindings()

    async def _finish(self, turn: Turn, answer: Answer) -> None:
        if turn.has_focus_within:
            self.box.focus()
        await turn.finish(answer)
        self.post_message(self.Answered(answer))
        self.call_after_refresh(turn.on_resize)
        self.refresh_bindings()

    def on_turn_resized(self, resized: Turn.Resized) -> None:
        """Follow the work as it grows, then show the answer from its top."""
        turn, turns = resized.turn, self._turns.query(Turn)
        if turns and turn is turns.last() and not any(other.has_focus_within for other in turns):
            top = self._turns.max_scroll_y if turn is self._running_turn else turn.virtual_region.y
            self._turns.scroll_to(y=top, animate=False, immediate=True)

    def action_stop(self) -> None:
        if self._running_turn:
            self._stop.set()
            self._running_turn.stopping()

    def action_to_sources(self) -> None:
        if self.turn and (sources := self.turn.query(OptionList)):
            next(iter(self.turn.query(Readings)), sources.first()).focus()

    def action_scroll_turns(self, pages: int) -> None:
        self._turns.scroll_page_down(animate=False) if pages > 0 else self._turns.scroll_page_up(animate=False)

    def action_open_source(self) -> None:
        if self.turn and (answer := self.turn.answer) and answer.citations:
            self.post_message(Cited(answer.citations, 1, outcomes.statement(answer)))

    def action_query(self, turn: Turn) -> None:
        if turn.answer:
            self.post_message(self.QueryWanted(turn.answer))

    def on_turn_wanted(self, wanted: Turn.Wanted) -> None:
        getattr(self, f"action_{wanted.action}")(wanted.turn)

    def action_go_deeper(self, turn: Turn | None = None) -> None:
        if (turn := turn or self.turn) and self._begin(replace(turn.request, lane="deep")):
            self.box.focus()

    def on_turn_picked(self, picked: Turn.Picked) -> None:
        if self._begin(replace(picked.turn.request, choice=picked.choice)):
            self.box.focus()

    @work(exclusive=True, group="dialog")
    @reported
    async def action_save(self, turn: Turn | None = None) -> None:
        if not (turn := turn or self.turn) or not (answer := turn.answer):
            return
        dialog = SaveAs("Save this answer", answer.question, _FORMATS, offers_snips=bool(answer.citations))
        if path := await self.app.push_screen_wait(dialog):
            await self._session.call(
                lambda pincite: exports.save_answer(pincite, answer, path, snips=dialog.wants_snips)
            )
            tell(self, f"Saved {path}")

    @work(exclusive=True, group="dialog")
    @reported
    async def action_save_thread(self) -> None:
        if not (answers := [turn.answer for turn in self.query(Turn) if turn.answer]):
            return
        heading = await self.app.push_screen_wait(MemoHeading(exports.own_name(), exports.matter_of(answers)))
        if not heading:
            return
        dialog = SaveAs("Save the thread", f"memo {heading[1]}", exports.MEMOS, offers_snips=True)
        if path := await self.app.push_screen_wait(dialog):
            await self._session.call(
                lambda p: exports.save_memo(
                    p, answers, path, author=heading[0], matter=heading[1], snips=dialog.wants_snips
                )
            )
            tell(self, f"Saved {path}")

    @work
    @reported
    async def action_copy(self) -> None:
        if self.turn and (answer := self.turn.answer):
            self.app.copy_to_clipboard(await self._session.call(lambda pincite: exports.for_clipboard(pincite, answer)))
            tell(self, "Copied, if this terminal allows it. Otherwise save a memo.")

    @work(exclusive=True, group="dialog")
    @reported
    async def action_mark_wrong(self, turn: Turn | None = None) -> None:
        if not (turn := turn or self.turn) or not (answer := turn.answer):
            return
        if right := await self.app.push_screen_wait(MarkWrong(answer.unit)):
            path = await self._session.call(lambda pincite: pincite.mark_wrong(answer.trace, right.text))
            tell(self, f"Kept as a test case in {path}")

    @work(exclusive=True, group="dialog")
    @reported
    async def action_history(self) -> None:
        answers = await self._session.call(lambda pincite: pincite.history(100))
        if not answers:
            tell(self, "There are no earlier answers that you may read today.")
            return
        chosen = await self.app.push_screen_wait(Choose("Earlier answers", [_entry(answer) for answer in answers]))
        if chosen is None:
            return
        trace = answers[chosen].trace
        # Reading the run puts it to the policy once more, in case that changed while the list was open.
        scope = await self._session.call(lambda pincite: scope_of(pincite, trace))
        turn = Turn(Request(answers[chosen].question, scope=scope))
        await self._add(turn)
        await self._finish(turn, answers[chosen])


def _entry(answer: Answer) -> Content:
    sign, colour = answer_text.BADGES[answer.outcome]
    said = one_line(shorten(squeeze(outcomes.statement(answer)), 64), MUTED).pad_left(2)
    return lines(Content.styled(f"{sign} ", colour) + one_line(answer.question), said)
