"""Ask mixed questions with no reply cache, and print what each one took and whether it was right.

python -m timing.asking DATA HOME QUESTIONS
"""

import json
import sys
from pathlib import Path

from pincite.answering.chat.prefixes import all_prompts
from pincite.domain.answers import Request
from pincite.evaluation.cases import meets
from pincite.inference.chat import Preparable
from pincite.service.api import Pincite
from pincite.service.readiness import import_libraries, warm_up
from pincite.service.workspace import Workspace
from timing.questions import mixed


def main(data: Path, home: Path, questions: int) -> None:
    pincite, results = Pincite(Workspace(home)), {}
    # Loading and prefixes are paid once, so they are no part of a question's time.
    import_libraries()
    warm_up(pincite.workspace, bool)
    chat = pincite.workspace.chat()
    assert isinstance(chat, Preparable)
    for prompt in all_prompts():
        chat.prepare(prompt, bool, bool)
    for case, _ in mixed(data, questions):
        answer = pincite.ask(Request(case.question))
        results[case.id] = {"seconds": answer.usage.seconds, "is_right": meets(answer, case.expect)}
    print(json.dumps(results))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))
