"""`ask` as a tool. It is offered beside the registry's, to everyone but the model that answers."""

from collections.abc import Callable
from typing import Annotated, Literal

from msgspec import Meta

from pincite.answering.tools.tool import Number, Scope, Text, Tool
from pincite.domain.answers import Answer, Request
from pincite.service.asking import questions
from pincite.service.session import Session


def ask(
    caller: tuple[Session, Callable[[], bool]],
    question: Text,
    lane: Literal["auto", "fast", "deep"] = "auto",
    in_: Scope = (),
    max_steps: Number | None = None,
    max_seconds: Annotated[float, Meta(gt=0, le=86_400)] | None = None,
) -> Answer:
    """Answer a question with checked citations, in seconds to minutes. Only the outcome "answered" is an answer."""
    session, should_stop = caller
    return questions.ask(session, Request(question, lane, in_, max_steps, max_seconds), should_stop=should_stop)


ASK = Tool(ask)
