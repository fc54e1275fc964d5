"""The driver for a capable model: it leads, in an ordinary conversation with tools, and code verifies its answer."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date
from itertools import count, islice
from typing import Any

import msgspec

from pincite.answering.chat.calls import Model
from pincite.answering.chat.prefixes import agent_instructions
from pincite.answering.evidence.handles import Handles, Part
from pincite.answering.investigation import Investigation
from pincite.answering.limits import OutOfBudgetError
from pincite.answering.loop.claims import Verifier
from pincite.answering.loop.conclusion import answer
from pincite.answering.result.finding import Finding
from pincite.answering.result.stopping import BARREN_ROUNDS, Standing, ended
from pincite.answering.tools.library import Library
from pincite.answering.tools.reading import card_line, shown_hits
from pincite.answering.tools.registry import TOOLS
from pincite.answering.tools.tool import Tool
from pincite.domain.answers import Answer, Citation, EvidenceFound, State
from pincite.domain.errors import DeniedError, NotFoundError, UsageError
from pincite.domain.library import Denial
from pincite.domain.text import listed, scrub, shorten, squeeze
from pincite.figures.cells import table_figures
from pincite.gate.task import RightsWithdrawnError
from pincite.inference.chat import Conversation, Message, ToolCall

ANSWER = Tool(answer)
_STATES: dict[str, State] = {"list": "find source", "search": "find source", "open": "inspect", "grep": "locate"}
_DOCUMENTS_LISTED = 25
_CLOSEST_PASSAGES = 3
_CLOSEST_CELLS = 2
_TERMS_IN_A_LABEL = 5
_CHARACTERS_PER_TOKEN = 3
"""Tables take more tokens than prose."""
_LONGEST_RESULT = 4000
_SHORTEST_RESULT = 300
_LONGEST_REPLY = 4096
_LAST_CALLS = 2
"""The answer, and its repair."""


def investigate(investigation: Investigation) -> Finding:
    """Raises `OutOfBudgetError` if a limit is reached before the model has given any answer."""
    investigation.lanes.escalate("A capable model leads the investigation.")
    agent = _Agent(investigation)
    choice = investigation.run.request.choice
    with agent.library.within(choice.documents if choice else ()):
        return agent.conclude()


class _Agent:
    def __init__(self, investigation: Investigation) -> None:
        self._investigation, self._run = investigation, (run := investigation.run)
        self.library = Library(run.task, run.resources.settings, run.glossary, investigation.evidence)
        self._handles = Handles(investigation.documents)
        self._tools = {"search": TOOLS["search"]} if run.request.search_only else TOOLS
        self._schemas = (*(tool.schema for tool in self._tools.values()), ANSWER.schema)
        self._messages: list[Message] = []
        self._ids = (f"call{number:05}" for number in count(1))
        self._standing = Standing(1)
        self._closed: list[str] = []
        self._introduced: set[str] = set()
        self._context = run.resources.chat().context_tokens
        self._reply_tokens = min(_LONGEST_REPLY, self._context // 8)
        self._used = len(agent_instructions() + str(self._schemas)) // _CHARACTERS_PER_TOKEN
        self._recorded, self._slowest = 0, 0.0
        self._unrepaired: Finding | None = None

    def conclude(self) -> Finding:
        self._begin()
        try:
            calls_left = _LAST_CALLS
            while calls_left:
                if self._must_answer:
                    calls_left -= 1
                if finding := self._take_turn():
                    return self._explained(finding)
        except OutOfBudgetError:
            if not self._unrepaired:
                raise
        return self._explained(self._unrepaired or ended(self._standing))

    @property
    def _must_answer(self) -> bool:
        return not self._standing.budget_left or self._standing.barren_rounds >= BARREN_ROUNDS

    @property
    def _room(self) -> int:
        """The tokens that results may still take, if the model is to answer and to repair its answer."""
        left = min(self._context - self._used, self._run.tokens_left)
        return left - _LAST_CALLS * self._reply_tokens

    def _begin(self) -> None:
        """The first looks are always the same, so code takes them. Their results are no part of the user's turn."""
        investigation = self._investigation
        for earlier in investigation.thread.answers:
            self._say(Message("user", scrub(earlier.question)), Message("assistant", self._recalled(earlier)))
        self._say(Message("user", scrub(self._run.request.question)))
        hits = investigation.hits
        self._run.on_event(EvidenceFound(tuple(hits)))
        names = dict.fromkeys(
            [*investigation.thread.documents, *(hit.document for hit in hits), *investigation.sources]
        )
        firm = self._run.resources.settings.firm.name
        listing = [
            f"Today is {date.today()}." + (f" The user's firm is {firm}." if firm else ""),
            f"The likeliest of {len(investigation.documents)} documents:",
            *(card_line(investigation.documents[name]) for name in islice(names, _DOCUMENTS_LISTED)),
        ]
        query = msgspec.json.encode({"query": investigation.asked}).decode()
        first = ToolCall("search", query, next(self._ids))
        self._say(Message("assistant", calls=(first,)))
        found = shown_hits(hits) if hits else ["No passage has these words."]
        self._say(Message("tool", self._shown([*listing, *found], first, 1), (first,)))
        self._weigh_budget()

    def _recalled(self, earlier: Answer) -> str:
        """An earlier answer is repeated only while the gate still releases the pages that it rests on."""
        places = dict.fromkeys((citation.document, citation.page) for citation in earlier.citations)
        with suppress(NotFoundError):
            if not any(isinstance(self._run.tools.read(name, [page]), Denial) for name, page in places):
                sources = "; ".join(f"{name}, page {page}" for name, page in places)
                return f"{scrub(earlier.answer).partition('“')[0]}\nSources: {sources or 'none'}"
        return "(This answer is no longer available.)"

    def _take_turn(self) -> Finding | None:
        run = self._run
        run.move(
            "plan", "model", "The model is answering." if self._must_answer else "The model is reading.", counts=False
        )
        last = ANSWER.name if self._must_answer else ""
        conversation = Conversation(agent_instructions(), self._schemas, tuple(self._messages), last, "agent")
        reply = Model(run).converse(conversation, self._reply_tokens, self._recorded)
        self._recorded = len(self._messages) + 1
        calls = tuple(msgspec.structs.replace(call, id=next(self._ids)) for call in reply.calls)
        self._say(Message("assistant", reply.text, calls, reply.thought))
        self._used, self._slowest = reply.context_used or self._used, max(self._slowest, reply.seconds)
        known = len(self._handles)
        for call in calls:
            result = self._answered(call) if call.name == ANSWER.name else self._looked(call, len(calls))
            if isinstance(result, Finding):
                return result
            self._say(Message("tool", result, (call,)))
        is_barren = len(self._handles) == known
        self._standing = self._standing._replace(barren_rounds=self._standing.barren_rounds + 1 if is_barren else 0)
        self._weigh_budget()
        if not calls:
            self._say(Message("user", "Reply with a tool call. Give your answer by calling `answer`."))
        return None

    def _weigh_budget(self) -> None:
        run = self._run
        is_late = run.seconds_left < (_LAST_CALLS + 1) * self._slowest
        if run.steps >= run.max_steps or self._room < _SHORTEST_RESULT or is_late:
            self._standing = self._standing._replace(budget_left=False)
        if self._must_answer and (last := self._messages[-1]).role == "tool":
            self._messages[-1] = Message("tool", f"{last.text}\n[No more looking: call `answer` now.]", last.calls)

    def _looked(self, call: ToolCall, share: int) -> str:
        run = self._run
        try:
            if not (tool := self._tools.get(call.name)):
                raise UsageError(f"There is no such tool. There are: {', '.join(one.name for one in self._schemas)}.")
            arguments = tool.checked(_decoded(call))
            is_a_look = tool.name != "calculate"
            if is_a_look and (self._must_answer or run.steps >= run.max_steps or self._room < _SHORTEST_RESULT):
                raise UsageError("Not done: the investigation is at its limit.")
            said = ", ".join(str(value) for value in _decoded(call).values() if value)
            run.move(_STATES.get(tool.name, "read"), tool.name, shorten(squeeze(scrub(said)), 200), counts=is_a_look)
            if not is_a_look:
                arguments["formula"] = self._handles.filled_in(arguments["formula"])
            with self.library.within(arguments.get("in_", ())):
                parts = list(tool.run(self.library, **arguments).parts)
            return self._shown(parts, call, 1 if share < 3 else 0.6)
        except RightsWithdrawnError:
            raise
        except DeniedError as error:
            self._closed.append(str(error))
            return str(error)
        except (UsageError, NotFoundError) as error:
            return str(error)

    def _shown(self, parts: Iterable[Part], call: ToolCall, size: float) -> str:
        before = len(self._handles.extracts)
        room = min(int(_LONGEST_RESULT * size), self._room // 2)
        text = self._handles.show(
            parts, max(room, _SHORTEST_RESULT) * _CHARACTERS_PER_TOKEN, call.name + call.arguments
        )
        new = islice(self._handles.extracts.values(), before, None)
        places = list(dict.fromkeys(Citation(c.document, c.page) for one in new for c in one.citations))
        self._run.task.shown("model", places)
        fresh = sorted({place.document for place in places} - self._introduced)
        self._introduced.update(fresh)
        return "\n".join([text, *(f"[{warning}]" for warning in self._warnings(fresh))])

    def _warnings(self, names: list[str]) -> Iterator[str]:
        """What a reader of some passages cannot see: that there are closed pages, amendments or later drafts."""
        files = self._investigation.files
        yield from map(str, self._run.tools.restrictions(names) if names else ())
        for document in (self._investigation.documents[name] for name in names):
            if later := [amendment.name for amendment, _ in files.links(document)]:
                yield f"{document.name} may be changed by {listed(later)}."
            if document.card.kind == "contract" and (latest := files.drafts.of(document)[-1]) != document:
                yield f"{document.name} has a later version, {latest.name}."

    def _answered(self, call: ToolCall) -> Finding | str:
        self._run.move("answer", "answer", "Check the model's claims against their sources.", counts=False)
        try:
            finding, failures = ANSWER.run(
                Verifier(self._investigation, self._handles), **ANSWER.checked(_decoded(call))
            )
        except UsageError as error:
            return str(error)
        self._run.task.record("check", {"failures": len(failures)}, text={"failures": failures})
        if not failures or self._unrepaired:
            return finding
        self._unrepaired = finding
        return "\n".join([*failures, "Call `answer` once more, with every claim. One that fails again is dropped."])

    def _explained(self, finding: Finding) -> Finding:
        cited = list(dict.fromkeys(citation.document for citation in finding.citations))
        finding.assumptions += self._warnings_for(cited)
        if finding.outcome in ("answered", "conflict"):
            return finding
        # Whatever the model has said, it was stopped short if it had to answer.
        stop = ended(self._standing._replace(closed_source=bool(self._closed)))
        finding.outcome, finding.stop_reason = stop.outcome, stop.stop_reason
        finding.gaps += dict.fromkeys(self._closed)
        if not cited:
            finding.background = list(self._closest())
        return finding

    def _closest(self) -> Iterator[Citation]:
        """The best passages of the first search, whole, and of a table the cells that are most like the question."""
        investigation = self._investigation
        passages = [(hit.document, hit.passage) for hit in investigation.hits if hit.passage]
        for name, passage in passages[:_CLOSEST_PASSAGES]:
            cells = list(table_figures(investigation.documents[name], passage)) if passage.table else []
            labels = [("", f"{cell.row} {cell.column}") for cell in cells]
            if cells and (best := self.library.ranked(investigation.asked, labels, _TERMS_IN_A_LABEL)):
                yield from (cells[index].citation() for index in best[:_CLOSEST_CELLS])
            else:
                yield Citation(name, passage.page, None if passage.table else passage.text)

    def _warnings_for(self, cited: list[str]) -> list[str]:
        """The user is told of a document that bears on the answer, unless the answer cites it."""
        return [text for text in self._warnings(cited) if sum(name in text for name in cited) < 2]

    def _say(self, *messages: Message) -> None:
        self._messages += messages
        self._used += sum(len(message.text) for message in messages) // _CHARACTERS_PER_TOKEN


def _decoded(call: ToolCall) -> dict[str, Any]:
    try:
        return msgspec.json.decode(call.arguments or "{}", type=dict[str, Any])
    except msgspec.DecodeError as error:
        raise UsageError(f"The arguments are not a whole JSON object: {error}.") from None
