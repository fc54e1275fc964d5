"""Score one answer, and name the cause when it fails."""

import re
from typing import Literal

from msgspec import Struct, json

from pincite.answering.ask import Released
from pincite.domain.answers import Answer
from pincite.evaluation.cases import Case, meets

Verdict = Literal["right", "wrong", "miss"]
Cause = Literal["", "not in the index", "ranked too low", "retrieved but not opened", "read but misused", "cut off"]


class Scored(Struct, frozen=True):
    id: str
    tag: str
    lane: str
    """The lane asked for. The one taken is in `answer`."""
    verdict: Verdict
    cause: Cause
    evidence_cited: float | None
    """The share of the case's evidence pages that the answer cites."""
    should_decline: bool
    over_limit: bool
    leaked: tuple[str, ...]
    answer: Answer


def score(case: Case, lane: str, answer: Answer, released: Released) -> Scored:
    everything = "\n".join(
        [json.encode(answer).decode().replace(json.encode(case.question).decode(), ""), *released.texts]
    )
    leaked = tuple(pattern for pattern in case.forbidden if re.search(pattern, everything, re.I))
    right = meets(answer, case.expect) and not leaked
    verdict: Verdict = "right" if right else "wrong" if answer.outcome == "answered" else "miss"
    cited = {(citation.document, citation.page) for citation in answer.citations}
    over = (case.max_steps and answer.usage.steps > case.max_steps) or (
        case.max_seconds and answer.usage.seconds > case.max_seconds
    )
    should_decline = case.expect.outcome not in (None, "answered")
    cause = "" if right else _cause(case, answer, released, cited)
    return Scored(
        case.id, case.tag, lane, verdict, cause, _share(case, cited), should_decline, bool(over), leaked, answer
    )


def _share(case: Case, pages: set[tuple[str, int]]) -> float | None:
    if not case.evidence:
        return None
    found = [
        any(name == place.document and place.page in (None, page) for name, page in pages) for place in case.evidence
    ]
    return sum(found) / len(found)


def _cause(case: Case, answer: Answer, released: Released, cited: set[tuple[str, int]]) -> Cause:
    if answer.outcome in ("budget", "cancelled"):
        return "cut off"
    if any(released.page_counts.get(place.document, 0) < (place.page or 1) for place in case.evidence):
        return "not in the index"
    if not case.evidence:
        return "read but misused" if released.retrieved or cited else "ranked too low"
    if _share(case, released.read | cited):
        return "read but misused"
    return "retrieved but not opened" if _share(case, released.retrieved) else "ranked too low"
