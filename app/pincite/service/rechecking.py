"""Hold an earlier answer against today's library: reopen its citations and redo its arithmetic."""

import math
from collections.abc import Callable, Iterator
from decimal import Decimal

from pincite.domain.answers import Calculation, Citation
from pincite.domain.errors import ModelError, NotFoundError, UsageError
from pincite.domain.history import Check, Recheck, RecordedAnswer
from pincite.domain.library import Denial
from pincite.domain.text import squeeze
from pincite.figures.calculator import calculate
from pincite.gate.oversight.audit import Auditor
from pincite.gate.task import Task
from pincite.gate.tools import Tools
from pincite.inference.chat import ChatModel


def recheck(task: Task, run: str, chat: Callable[[], ChatModel]) -> Recheck:
    recorded, tools = Auditor(task).answer(run), Tools(task)
    answer = recorded.answer
    today = {document.name: document.sha256 for document in tools.documents()}
    checks = [
        Check(f"[{mark}] {citation.document}, page {citation.page}", *_reopen(citation, tools, today))
        for mark, citation in enumerate(answer.citations, 1)
    ]
    if answer.calculation:
        checks.append(Check("Arithmetic", *_redo(answer.calculation)))
    changes = tuple(_changes(recorded, today, chat))
    result = Recheck(answer.trace, all(check.holds for check in checks), tuple(checks), changes)
    task.record("recheck", {"runs": [answer.trace], "holds": result.holds, "changes": len(changes)})
    return result


def _reopen(citation: Citation, tools: Tools, today: dict[str, str]) -> tuple[bool, str]:
    if citation.document not in today:
        return False, "The document is no longer in the library."
    try:
        pages = tools.read(citation.document, [citation.page])
    except NotFoundError:
        return False, "The document no longer has that page."
    if isinstance(pages, Denial):
        return False, str(pages)
    if not citation.quote:
        return True, "The page opens. The answer carried no quotation to compare."
    if squeeze(citation.quote) in squeeze(pages[0].text):
        return True, "The quotation is on the page."
    return False, "The quotation is no longer on the page."


def _redo(calculation: Calculation) -> tuple[bool, str]:
    try:
        result = calculate(calculation.expression)
    except UsageError as error:
        return False, f"{calculation.expression} cannot be calculated. {error}"
    if isinstance(result, Decimal) and math.isclose(result, calculation.result, rel_tol=1e-9, abs_tol=1e-12):
        return True, f"{calculation.expression} gives {calculation.result:.10g} again."
    return False, f"{calculation.expression} gives {result}, not {calculation.result:.10g}."


def _changes(recorded: RecordedAnswer, today: dict[str, str], chat: Callable[[], ChatModel]) -> Iterator[str]:
    for name, sha256 in recorded.documents.items():
        if today.get(name) != sha256:
            yield f"{name} has {'changed' if name in today else 'been removed'}."
    if recorded.policy_changed:
        yield "The policy has changed."
    for name, sha256 in recorded.models.items():
        try:
            if (model := chat()).sha256 != sha256:
                yield f"The model has changed from {name} ({sha256[:12]}) to {model.name} ({model.sha256[:12]})."
        except ModelError:
            yield f"The model {name} is no longer installed, or is damaged."
