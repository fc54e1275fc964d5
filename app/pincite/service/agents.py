"""The tools as another program or a script calls them: each call is a run of its own."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import msgspec

from pincite.domain.errors import UsageError
from pincite.domain.text import scrub
from pincite.service.session import Session

if TYPE_CHECKING:
    from pincite.answering.tools.tool import Tool

_SUBJECTS = ("query", "pattern", "formula", "item", "about")
"""The argument that the trace shows as the run's question."""


def offered() -> "dict[str, Tool[Any]]":
    from pincite.answering.tools.registry import TOOLS
    from pincite.service.asking.tool import ASK

    return {**TOOLS, ASK.name: ASK}


def admit_agent(session: Session) -> None:
    """Raises `DeniedError` now if every tool would. Each call is checked again."""
    with session.task("mcp") as task:
        task.hand_to_agent()


def call_tool(session: Session, tool: str, arguments: dict[str, Any], *, should_stop: Callable[[], bool] = bool) -> str:
    """`use_tool` for another program, which needs the `mcp` right."""
    return use_tool(replace(session, for_agent=True), tool, arguments, should_stop=should_stop)


def use_tool(session: Session, tool: str, arguments: dict[str, Any], *, should_stop: Callable[[], bool] = bool) -> str:
    """Returns the tool's result as JSON."""
    from pincite.answering.tools.library import Library

    if tool not in (tools := offered()):
        raise UsageError(f"There is no tool {tool!r}. The tools are {', '.join(tools)}.")
    given = tools[tool].checked(arguments)
    if tool == "ask":
        data = tools[tool].run((session, should_stop), **given)
    else:
        subject = next((given[key] for key in _SUBJECTS if given.get(key)), "")
        with session.task(tool, given.get("in_", ()), subject) as task:
            data = tools[tool].run(Library(task, session.workspace.settings, session.workspace.glossary), **given).data
    return scrub(msgspec.json.encode(data).decode())
