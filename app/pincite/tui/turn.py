"""One question: the work as it happens, then the answer."""

import time
from collections.abc import Iterable, Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, HorizontalScroll, Vertical
from textual.content import Content
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Collapsible, OptionList, Static

from pincite.domain.answers import Answer, Choice, Citation, Event, EvidenceFound, Moved, Request, Routed
from pincite.service.display import outcomes
from pincite.tui import answer_text
from pincite.tui.controls import Hanging, Link, hung
from pincite.tui.literal import MUTED, lines, literal, one_line

_SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
_HITS_SHOWN = 2
_LIVE_STEPS = 5


class Cited(Message):
    def __init__(self, citations: Sequence[Citation], mark: int, claim: str = "") -> None:
        super().__init__()
        self.citations, self.mark, self.claim = citations, mark, claim


class Sources(OptionList):
    """Entries that each open a citation. At either end, the arrow keys carry on to the neighbouring control."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "select", "Open"),
        *(Binding(str(mark), f"cite({mark})", show=False) for mark in range(1, 10)),
    ]

    def __init__(self, entries: dict[int, Content], citations: Sequence[Citation], claim: str = "") -> None:
        super().__init__(*entries.values(), markup=False, compact=True)
        self._entries, self._citations, self._claim = entries, citations, claim
        self._width = 0

    def on_resize(self) -> None:
        if self.size.width not in (0, self._width):
            self._width = self.size.width
            for index, (mark, text) in enumerate(self._entries.items()):
                wrapped = hung(answer_text.mark(mark), text, self._width)
                self.replace_option_prompt_at_index(index, Content("\n").join(wrapped))

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.action_cite(list(self._entries)[event.option_index])

    def action_cite(self, mark: int) -> None:
        if mark <= len(self._citations):
            self.post_message(Cited(self._citations, mark, self._claim))

    def action_cursor_up(self) -> None:
        super().action_cursor_up() if self.highlighted else self.screen.focus_previous()

    def action_cursor_down(self) -> None:
        self.screen.focus_next() if self.highlighted == self.option_count - 1 else super().action_cursor_down()


class Readings(OptionList):
    """The readings of an ambiguous question, for the user to pick one."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "select", "Ask this"),
        *(Binding(str(number), f"pick({number})", show=False) for number in range(1, 10)),
    ]

    def __init__(self, turn: "Turn", choices: Sequence[Choice]) -> None:
        super().__init__(*(one_line(f"{n}  {c.label}") for n, c in enumerate(choices, 1)), markup=False, compact=True)
        self._turn, self._choices = turn, choices

    def action_pick(self, number: int) -> None:
        if number <= len(self._choices):
            self.post_message(Turn.Picked(self._turn, self._choices[number - 1]))

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.post_message(Turn.Picked(self._turn, self._choices[event.option_index]))


class Statement(Static):
    def __init__(self, answer: Answer) -> None:
        super().__init__(answer_text.statement(answer))
        self._answer = answer

    def action_cite(self, mark: int) -> None:
        self.post_message(Cited(self._answer.citations, mark, outcomes.statement(self._answer)))


class Turn(Vertical):
    class Wanted(Message):
        """An action of the conversation, for this turn."""

        def __init__(self, turn: "Turn", action: str) -> None:
            super().__init__()
            self.turn, self.action = turn, action

    class Picked(Message):
        def __init__(self, turn: "Turn", choice: Choice) -> None:
            super().__init__()
            self.turn, self.choice = turn, choice

    class Resized(Message):
        def __init__(self, turn: "Turn") -> None:
            super().__init__()
            self.turn = turn

    class Happened(Message, bubble=False):
        def __init__(self, event: Event) -> None:
            super().__init__()
            self.event = event

    def __init__(self, request: Request) -> None:
        super().__init__()
        self.request = request
        self.answer: Answer | None = None
        self._moves: list[Moved] = []
        self._doing = "Searching"
        self._why = ""
        self._deep = False
        self._started = time.monotonic()
        self._asked = Static(self._title(), classes="question")
        self._status, self._progress = Static(classes="status"), Hanging()
        self._body = Vertical(self._status, self._progress, classes="body")

    def compose(self) -> ComposeResult:
        yield self._asked
        yield self._body

    def on_mount(self) -> None:
        self._clock = self.set_interval(0.25, self._tick)
        self._tick()

    def on_resize(self) -> None:
        self.post_message(self.Resized(self))

    def _title(self) -> Content:
        request = self.request
        asides = [
            f"in {', '.join(request.scope)}" * bool(request.scope),
            request.choice.label if request.choice else "",
        ]
        aside = "  ".join(filter(None, asides))
        return one_line(request.question, "bold") + (one_line(aside, MUTED).pad_left(2) if aside else "")

    def stopping(self) -> None:
        self._doing = "Stopping"
        self._tick()

    def report(self, event: Event) -> None:
        """Called on the thread that answers, which never waits for the screen."""
        if isinstance(event, Moved):
            self._moves.append(event)
        self.post_message(self.Happened(event))

    async def on_turn_happened(self, happened: Happened) -> None:
        if isinstance(event := happened.event, EvidenceFound):
            await self._show_evidence(event)
        elif isinstance(event, Routed):
            self._deep, self._why = event.lane == "deep", event.reason
        if self._doing != "Stopping":
            reading = self._moves and self._moves[-1].tool == "model"
            self._doing = "Investigating" if self._deep else "Reading the evidence" if reading else "Searching"
        if self._deep and self._moves:
            recent = answer_text.steps(self._moves[-_LIVE_STEPS:])
            self._progress.show([(Content(), one_line(self._why)), *recent, *answer_text.needs(self._moves[-1])])
        self._tick()

    async def _show_evidence(self, found: EvidenceFound) -> None:
        hits = [hit for hit in found.hits if hit.passage][:_HITS_SHOWN]
        citations = [Citation(hit.document, hit.page or 1, hit.excerpt, gives_orders=hit.gives_orders) for hit in hits]
        entries = {mark: answer_text.evidence(hit) for mark, hit in enumerate(hits, 1)}
        async with self._body.batch():
            if hits and self.answer is None:
                await self._body.remove_children(".evidence")
                title = Static(Content.styled("Evidence so far", "bold"))
                await self._body.mount(Vertical(title, Sources(entries, citations), classes="evidence"), before=0)

    def _tick(self) -> None:
        seconds = time.monotonic() - self._started
        spinner = _SPINNER[int(seconds * 4) % len(_SPINNER)]
        doing = Content.styled(f"{spinner} {self._doing}…  ", "bold $text-primary")
        used = answer_text.budget(self._moves[-1], seconds) if self._deep and self._moves else None
        self._status.update(doing + (used or Content.styled(f"{seconds:.0f} s", MUTED)), layout=False)

    async def fail(self, message: str) -> None:
        self._clock.stop()
        self.add_class("-failed")
        report = Static(lines(Content.styled("✕ Not answered", "bold $text-error"), literal(message)))
        async with self._body.batch():
            await self._body.remove_children([self._status, self._progress])
            await self._body.mount(report)

    async def finish(self, answer: Answer) -> None:
        self._clock.stop()
        self.add_class(f"-{answer.outcome}")
        self._asked.update(lines(self._title(), answer_text.understood(answer)))
        async with self._body.batch():
            await self._body.remove_children()
            await self._body.mount_all(self._parts(answer))
            self.answer = answer

    def _parts(self, answer: Answer) -> Iterable[Widget]:
        yield Static(answer_text.headline(answer))
        yield Statement(answer)
        if answer.table:
            yield HorizontalScroll(Static(answer_text.table(answer.table)), classes="spaced table", can_focus=False)
        if answer.calculation:
            yield Static(answer_text.working(answer), classes="spaced")
        marks, claim = list(range(1, len(answer.citations) + 1)), outcomes.statement(answer)
        if answer.outcome == "conflict" and len(marks) > 1:
            sides = (Sources({mark: answer_text.side(answer, mark)}, answer.citations, claim) for mark in marks[:2])
            yield Horizontal(*sides, classes="sides")
            marks = marks[2:]
        elif answer.outcome != "answered":
            nothing = None if marks else Content.styled("Nothing to cite.", MUTED)
            yield Static(lines(Content.styled("Closest evidence", "bold"), nothing), classes="spaced")
        if marks:
            entries = {mark: answer_text.source(answer, mark) for mark in marks}
            yield Sources(entries, answer.citations, claim).set_class(answer.outcome == "answered", "spaced")
        if notes := answer_text.notes(answer):
            yield Hanging(notes, classes="spaced")
        if answer.choices:
            yield Static(Content.styled("Which do you mean? Press ↑, then its number.", "bold"), classes="spaced")
            yield Readings(self, answer.choices)
        if answer.lane == "deep" and self._moves:
            work = Hanging([(Content(), one_line(answer.route_reason)), *answer_text.steps(self._moves)])
            yield Collapsible(work, title="How it investigated")
        links = [Link("Save", "want('save')", self), Link("Mark wrong", "want('mark_wrong')", self)]
        if answer.query:
            links.insert(0, Link("Query", "want('query')", self, key="^L"))
        if answer.lane == "fast":
            links.insert(0, Link("Go deeper", "want('go_deeper')", self))
        yield Horizontal(*links, Static(one_line(f"trace {answer.trace}", MUTED)), classes="links")

    def action_want(self, action: str) -> None:
        self.post_message(self.Wanted(self, action))
