"""Ask one set's questions with no reply cache, and print what each one took and whether it was right.

python -m timing.asking DATA SET HALF COUNT HOME
"""

import json
import sys
import time
from pathlib import Path

from pincite.answering.chat.prefixes import all_prompts
from pincite.domain.answers import Request
from pincite.evaluation.cases import globs, meets
from pincite.inference.chat import Preparable
from pincite.service.api import Pincite
from pincite.service.readiness import import_libraries, warm_up
from pincite.service.workspace import Workspace
from timing.questions import sample


def main(data: Path, name: str, half: str, count: int, home: Path) -> None:
    pincite, results = Pincite(Workspace(home)), {}
    # Loading and prefixes are paid once, so they are no part of a question's time.
    import_libraries()
    warm_up(pincite.workspace, bool)
    chat = pincite.workspace.chat()
    assert isinstance(chat, Preparable)
    for prompt in all_prompts():
        chat.prepare(prompt, bool, bool)
    for case in sample(data, name, half, count):
        started = time.perf_counter()
        answer = pincite.ask(Request(case.question, scope=globs(case.scope), may_review=True))
        seconds, is_answered = time.perf_counter() - started, answer.outcome == "answered"
        results[f"{name}/{case.id}"] = (seconds, is_answered, meets(answer, case.expect))
    print(json.dumps(results))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], sys.argv[3], int(sys.argv[4]), Path(sys.argv[5]))
