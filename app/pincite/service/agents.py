"""The tools that another program may call. Each class gives a tool's description and arguments, and runs it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct, field

from pincite.domain.answers import Request
from pincite.domain.errors import DeniedError, UsageError
from pincite.domain.library import Denial
from pincite.domain.text import scrub
from pincite.service import reading, tool_json
from pincite.service.asking.questions import ask
from pincite.service.session import Session

T = TypeVar("T")
Text = Annotated[str, Meta(pattern=r"\S", max_length=10_000)]
Number = Annotated[int, Meta(ge=1, le=1_000_000)]
Name = Annotated[Text, Meta(description="collection/path as search gives it, or an ending that only one document has")]
Scope = Annotated[tuple[Text, ...], Meta(description="Only these documents, folders or globs")]
ShouldStop = Callable[[], bool]


def admit_agent(session: Session) -> None:
    """Raises `DeniedError` now if every tool would. Each call is checked again."""
    with session.task("mcp") as task:
        task.hand_to_agent()


def call_tool(session: Session, tool: str, arguments: dict[str, Any], *, should_stop: ShouldStop = bool) -> str:
    """One of `TOOLS`. Returns the JSON that the command of that name prints."""
    if tool not in TOOLS:
        raise UsageError(f"There is no tool {tool!r}. The tools are {', '.join(TOOLS)}.")
    try:
        call = msgspec.convert(arguments, TOOLS[tool])
    except msgspec.ValidationError as error:
        raise UsageError(f"The arguments do not fit `{tool}`: {error}.") from None
    return scrub(msgspec.json.encode(call.run(replace(session, for_agent=True), should_stop)).decode())


class Call(Struct, frozen=True, forbid_unknown_fields=True):
    def run(self, session: Session, should_stop: ShouldStop) -> object:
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

    def run(self, session: Session, should_stop: ShouldStop) -> object:
        return tool_json.of_hits(reading.search(session, self.query, scope=self.scope, limit=self.limit))


class Open(Call, frozen=True):
    """Show a document's card (title, parties, kind, period), page count, outline and list of tables."""

    document: Name

    def run(self, session: Session, should_stop: ShouldStop) -> object:
        return tool_json.of_overview(_granted(reading.open(session, self.document)))


class Navigate(Call, frozen=True):
    """Find the pages of a section, note or heading."""

    document: Name
    target: Annotated[Text, Meta(description='"5", "printed 5", "Note 12", "Section 8.2(a)", a heading, or "next"')]
    position: Annotated[Number, Meta(description="The page where next and previous start")] | None = field(
        default=None, name="from"
    )

    def run(self, session: Session, should_stop: ShouldStop) -> object:
        return _granted(reading.navigate(session, self.document, self.target, self.position or 0))


class Read(Call, frozen=True):
    """Read one page or section, with its tables. With neither, read the whole document, which may be long."""

    document: Name
    page: Annotated[Number, Meta(description="Counted from 1 in file order")] | None = None
    section: Annotated[Text, Meta(description="Any target that navigate takes")] | None = None

    def __post_init__(self) -> None:
        if self.page and self.section:
            raise ValueError("Give `page` or `section`, not both")

    def run(self, session: Session, should_stop: ShouldStop) -> object:
        return tool_json.of_pages(*_granted(reading.read(session, self.document, self.page, section=self.section)))


class Grep(Call, frozen=True):
    """Find every match of a phrase or RE2 regular expression, in one document or in all."""

    pattern: Text
    document: Name | None = None
    regex: Annotated[bool, Meta(description="true: only as an expression; false: only as a phrase")] | None = None
    context: Annotated[int, Meta(ge=1, le=2000, description="Characters on each side")] = 80
    scope: Scope = field(default=(), name="in")

    def run(self, session: Session, should_stop: ShouldStop) -> object:
        return _granted(
            reading.grep(session, self.pattern, self.document, scope=self.scope, regex=self.regex, context=self.context)
        )


class Calculate(Call, frozen=True):
    """Do exact decimal arithmetic, percentages, growth, comparisons and dates."""

    formula: Annotated[Text, Meta(description='Such as "1577 / 32765", "growth(1420, 1577)" or "2024-03-01 + 90"')]

    def run(self, session: Session, should_stop: ShouldStop) -> object:
        from pincite.service.calculation import calculate

        with session.task("calculate", question=self.formula):
            return tool_json.of_calculation(*calculate(self.formula))


class Ask(Call, frozen=True):
    """Answer a question with checked citations, in seconds to minutes. Only the outcome "answered" is an answer."""

    question: Text
    lane: Literal["auto", "fast", "deep"] = "auto"
    scope: Scope = field(default=(), name="in")
    max_steps: Number | None = None
    max_seconds: Annotated[float, Meta(gt=0, le=86_400)] | None = None

    def run(self, session: Session, should_stop: ShouldStop) -> object:
        request = Request(self.question, self.lane, self.scope, self.max_steps, self.max_seconds)
        return ask(session, request, should_stop=should_stop)


TOOLS: dict[str, type[Call]] = {
    tool.__name__.lower(): tool for tool in (Search, Open, Navigate, Read, Grep, Calculate, Ask)
}
