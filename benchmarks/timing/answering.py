"""Ask some deep questions, and print where the time went.

python -m timing.answering CASES HOME DEEP_QUESTIONS
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from pincite.domain.answers import Request
from pincite.inference.llama.engine import Engine
from pincite.inference.llama.session import Session
from pincite.inference.llama.worker import Worker
from pincite.service.api import Pincite
from pincite.service.workspace import Workspace
from timing.questions import sample

# Fewer tokens than this are read at nearly the speed of writing, which would loosen the target.
_LEAST_PROMPT = 32


class Call(NamedTuple):
    seconds: float
    arguments: tuple[Any, ...]
    result: Any


def observe(owner: type, method: str) -> list[Call]:
    calls: list[Call] = []
    original: Callable[..., Any] = getattr(owner, method)

    def observed(self: object, *arguments: Any) -> Any:
        started = time.perf_counter()
        result = original(self, *arguments)
        calls.append(Call(time.perf_counter() - started, arguments, result))
        return result

    setattr(owner, method, observed)
    return calls


def main(cases: Path, home: Path, deep_questions: int) -> None:
    # Only loading and decoding run on the worker. Tokenizing, sampling and restoring a prefix count as outside.
    inside, reads, prefixes = observe(Worker, "run"), observe(Engine, "read"), observe(Session, "_enter_prefix")
    pincite = Pincite(Workspace(home))
    outside = []
    if embedder := pincite.workspace.embedder():
        embedder.embed(["warm"])
    pincite.workspace.chat().count_tokens("warm")
    for case in sample(cases, "analysis", deep_questions):
        inside.clear()
        started = time.perf_counter()
        pincite.ask(Request(case.question, "deep"))
        outside.append(time.perf_counter() - started - sum(call.seconds for call in inside))
    prompts = [call for call in reads if len(call.arguments[0]) >= _LEAST_PROMPT]
    results = {
        "outside_seconds": outside,
        "prefix_tokens": sum(call.result for call in prefixes),
        "tokens_a_second": sum(len(c.arguments[0]) for c in prompts) / (sum(c.seconds for c in prompts) or 1),
    }
    print(json.dumps(results))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))
