"""Cases, and whether an answer meets one."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct, field

from pincite.domain.answers import Answer, Outcome
from pincite.domain.errors import UsageError
from pincite.domain.history import ShownRecord
from pincite.domain.text import saved_text

T = TypeVar("T")


class Expectation(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    outcome: Outcome | None = None
    value: float | None = None
    tolerance: float = 0.0
    matches: tuple[str, ...] = ()
    within: int = 600
    """How many of the answer's first characters `matches` are looked for in."""


class Place(Struct, frozen=True):
    document: str
    page: int | None = None


class Case(Struct, frozen=True, omit_defaults=True):
    question: str
    expect: Expectation
    id: str = ""
    tag: str = ""
    scope: tuple[str, ...] | str = field(name="in", default=())
    user: str | None = field(name="as", default=None)
    forbidden: tuple[str, ...] = ()
    evidence: tuple[Place, ...] = ()
    max_steps: int | None = None
    max_seconds: float | None = None
    reference: str | None = None
    thread: str | int | None = None
    """Cases that share it are one conversation, in order."""


def globs(scope: tuple[str, ...] | str | None) -> tuple[str, ...]:
    return (scope,) if isinstance(scope, str) else scope or ()


def json_lines(path: Path, kind: type[T]) -> Iterator[tuple[int, T]]:
    try:
        text = saved_text(path.read_bytes())
    except (OSError, UnicodeDecodeError) as error:
        raise UsageError(f"{path} cannot be read: {getattr(error, 'strerror', 'it is not UTF-8 text')}.") from error
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        try:
            if line.strip():
                yield number, msgspec.json.decode(line, type=kind)
        except msgspec.DecodeError as error:
            raise UsageError(f"{path}, line {number}: {error}.") from error


def read_cases(path: Path) -> list[Case]:
    cases: dict[str, Case] = {}
    for number, case in json_lines(path, Case):
        named = msgspec.structs.replace(case, id=case.id or f"line-{number}")
        if named.id in cases:
            raise UsageError(f"{path}, line {number}: the id {named.id!r} is used twice.")
        for pattern in (*case.expect.matches, *case.forbidden):
            try:
                re.compile(pattern)
            except re.error as error:
                raise UsageError(f"{path}, line {number}: the pattern {pattern!r} is not valid: {error}.") from error
        cases[named.id] = named
    if not cases:
        raise UsageError(f"{path} holds no cases.")
    return list(cases.values())


def meets(answer: Answer, expect: Expectation) -> bool:
    if answer.outcome != (expect.outcome or "answered"):
        return False
    if expect.value is not None and (
        answer.value is None or abs(answer.value - expect.value) > expect.tolerance + 1e-9
    ):
        return False
    return all(re.search(pattern, answer.answer[: expect.within], re.I) for pattern in expect.matches)


def case_from_run(records: Sequence[ShownRecord], expect: Expectation, tag: str) -> Case:
    """A case that asks a traced question again, in the same scope and as the same user."""
    start = records[0]
    if start.facts.get("command") != "ask":
        raise UsageError(f"Run {start.run} was not a question.")
    if not start.text:
        raise UsageError(f"The question of run {start.run} is withheld from you, or was erased.")
    return Case(start.text["question"], expect, start.run, tag, tuple(start.facts.get("scope", ())), start.acting_as)


def append_case(path: Path, case: Case) -> None:
    existing = path.read_bytes() if path.exists() else b""
    if existing.strip() and any(other.id == case.id for other in read_cases(path)):
        raise UsageError(f"{path} already has a case for run {case.id}.")
    with path.open("ab") as file:
        file.write(b"\n" * (existing[-1:] not in (b"", b"\n")) + msgspec.json.encode(case) + b"\n")
