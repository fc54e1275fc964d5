"""The tools that another program may call. Each class gives a tool's description and arguments, and runs it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct, field

from pincite.domain.answers import Request
from pincite.domain.errors import DeniedError, UsageError
from pincite.domain.library import Denial
from pincite.domain.text import scrub
from pincite.gate.task import Task
from pincite.service.api import Pincite
from pincite.service.calculation import calculate

T = TypeVar("T")
Text = Annotated[str, Meta(pattern=r"\S", max_length=10_000)]
Number = Annotated[int, Meta(ge=1, le=1_000_000)]
Name = Annotated[Text, Meta(description="collection/path as search gives it, or an ending that only one document has")]
Scope = Annotated[tuple[Text, ...], Meta(description="Only these documents, folders or globs")]
ShouldStop = Callable[[], bool]


class AgentSession(Pincite):
    @contextmanager
    def _task(self, command: str, scope: Sequence[str] = (), question: str = "") -> Iterator[Task]:
        with super()._task(f"mcp {command}", scope, question) as task:
            task.hand_to_agent()
            yield task

    def run_tool(self, tool: str, arguments: dict[str, Any], should_stop: ShouldStop) -> str:
        if tool not in TOOLS:
            raise UsageError(f"There is no tool {tool!r}. The tools are {', '.join(TOOLS)}.")
        try:
            call = msgspec.convert(arguments, TOOLS[tool])
        except msgspec.ValidationError as error:
            raise UsageError(f"The arguments do not fit `{tool}`: {error}.") from None
        return scrub(msgspec.json.encode(call.run(self, should_stop)).decode())


class Call(Struct, frozen=True, forbid_unknown_fields=True):
    def run(self, session: AgentSession, should_stop: ShouldStop) -> object:
        raise NotImplementedError


def _granted(result: T | Denial) -> T:
    if isinstance(result, Denial):
        raise DeniedError(str(result))
    return result


class Search(Call, frozen=True):
    """Find the best passages, best first. Name the company and period if they matter."""

    query: Text
    limit: Annotated[int, Meta(ge=1, le=200)] = 10
    scope: Scope = field(default=(), name="in")

    def run(self, session: AgentSession, should_stop: ShouldStop) -> object:
        hits = session.search(self.query, scope=self.scope, limit=self.limit)
        return [
            {"document": h.document, "page": h.page, "text": h.excerpt, "gives_orders": h.gives_orders} for h in hits
        ]


class Open(Call, frozen=True):
    """Show a document's card (title, parties, kind, period), page count, outline and list of tables."""

    document: Name

    def run(self, session: AgentSession, should_stop: ShouldStop) -> object:
        overview = _granted(session.open(self.document))
        document, contents = overview.document, overview.contents
        about = {"document": document.name, "pages": document.pages, "card": document.card, "notices": document.notices}
        return about | {"outline": contents.outline, "tables": contents.tables}


class Navigate(Call, frozen=True):
    """Find the pages of a section, note or heading."""

    document: Name
    target: Annotated[Text, Meta(description='"5", "printed 5", "Note 12", "Section 8.2(a)", a heading, or "next"')]
    position: Annotated[Number, Meta(description="The page where next and previous start")] | None = field(
        default=None, name="from"
    )

    def run(self, session: AgentSession, should_stop: ShouldStop) -> object:
        return _granted(session.navigate(self.document, self.target, self.position or 0))


class Read(Call, frozen=True):
    """Read one page or section, with its tables. With neither, read the whole document, which may be long."""

    document: Name
    page: Annotated[Number, Meta(description="Counted from 1 in file order")] | None = None
    section: Annotated[Text, Meta(description="Any target that navigate takes")] | None = None

    def __post_init__(self) -> None:
        if self.page and self.section:
            raise ValueError("Give `page` or `section`, not both")

    def run(self, session: AgentSession, should_stop: ShouldStop) -> object:
        name, pages = _granted(session.read(self.document, self.page, section=self.section))
        return [
            {"document": name, "page": page.number, "label": page.label or None, "text": page.text}
            | {"tables": [{"rows": t.grid(), "title": t.title, "units": t.units} for t in page.tables]}
            for page in pages
        ]


class Grep(Call, frozen=True):
    """Find every match of a phrase or RE2 regular expression, in one document or in all."""

    pattern: Text
    document: Name | None = None
    regex: Annotated[bool, Meta(description="true: only as an expression; false: only as a phrase")] | None = None
    context: Annotated[int, Meta(ge=1, le=2000, description="Characters on each side")] = 80
    scope: Scope = field(default=(), name="in")

    def run(self, session: AgentSession, should_stop: ShouldStop) -> object:
        return _granted(
            session.grep(self.pattern, self.document, scope=self.scope, regex=self.regex, context=self.context)
        )


class Calculate(Call, frozen=True):
    """Do exact decimal arithmetic, percentages, growth, comparisons and dates."""

    formula: Annotated[Text, Meta(description='Such as "1577 / 32765", "growth(1420, 1577)" or "2024-03-01 + 90"')]

    def run(self, session: AgentSession, should_stop: ShouldStop) -> object:
        with session._task("calculate", question=self.formula):
            value, text = calculate(self.formula)
        return {"value": value, "text": text}


class Ask(Call, frozen=True):
    """Answer a question with checked citations, in seconds to minutes. Only the outcome "answered" is an answer."""

    question: Text
    lane: Literal["auto", "fast", "deep"] = "auto"
    scope: Scope = field(default=(), name="in")
    max_steps: Number | None = None
    max_seconds: Annotated[float, Meta(gt=0, le=86_400)] | None = None

    def run(self, session: AgentSession, should_stop: ShouldStop) -> object:
        request = Request(self.question, self.lane, self.scope, self.max_steps, self.max_seconds)
        return session.ask(request, should_stop=should_stop)


TOOLS: dict[str, type[Call]] = {
    tool.__name__.lower(): tool for tool in (Search, Open, Navigate, Read, Grep, Calculate, Ask)
}
