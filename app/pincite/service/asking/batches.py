"""Read a file of questions. All of it is checked before the first is asked."""

from pathlib import Path

from msgspec import Struct, field
from msgspec.structs import replace

from pincite.domain.answers import Request
from pincite.domain.errors import UsageError
from pincite.domain.text import require_short
from pincite.evaluation.cases import globs, json_lines


class _Line(Struct):
    question: str
    scope: tuple[str, ...] | str | None = field(name="in", default=None)
    thread: str | int | None = None


def read_batch(path: Path, defaults: Request) -> list[tuple[Request, str | int | None]]:
    """Each request, with the thread that it belongs to."""
    requests = []
    for number, line in json_lines(path, _Line):
        if not line.question.strip():
            raise UsageError(f"{path}, line {number}: the question is empty.")
        require_short(line.question, f"{path}, line {number}: ")
        request = replace(defaults, question=line.question, scope=globs(line.scope) or defaults.scope)
        requests.append((request, line.thread))
    return requests
