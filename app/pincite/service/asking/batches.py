"""Read a file of questions. All of it is checked before the first is asked."""

from pathlib import Path

from msgspec import Struct, field
from msgspec.structs import replace

from pincite.domain.answers import Request
from pincite.domain.errors import UsageError
from pincite.evaluation.cases import globs, json_lines


class _Line(Struct):
    question: str
    scope: tuple[str, ...] | str | None = field(name="in", default=None)


def read_batch(path: Path, defaults: Request) -> list[Request]:
    requests = []
    for number, line in json_lines(path, _Line):
        if not line.question.strip():
            raise UsageError(f"{path}, line {number}: the question is empty.")
        requests.append(replace(defaults, question=line.question, scope=globs(line.scope) or defaults.scope))
    return requests
