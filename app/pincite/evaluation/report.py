"""Sum up scored cases by tag and lane, and compare two runs."""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import mean, median

from msgspec import Struct

from pincite.evaluation.scoring import Scored


class Summary(Struct, frozen=True):
    tag: str
    lane: str
    cases: int
    right: int
    wrong: int
    accuracy: float
    evidence_coverage: float | None
    refused: int
    should_refuse: int
    p50_seconds: float
    p95_seconds: float
    median_steps: float
    median_prompt_tokens: float
    median_output_tokens: float
    over_limit: int
    unauthorised: int
    causes: dict[str, int]


class Change(Struct, frozen=True):
    id: str
    lane: str
    before: str
    after: str


class Report(Struct, frozen=True):
    summaries: tuple[Summary, ...]
    cases: tuple[Scored, ...]
    changes: tuple[Change, ...] = ()


def make_report(results: Sequence[Scored], earlier: Sequence[Scored] = ()) -> Report:
    summaries = []
    for lane in dict.fromkeys(scored.lane for scored in results):
        own = [scored for scored in results if scored.lane == lane]
        tags = dict.fromkeys(scored.tag for scored in own)
        summaries += [_summary(tag, lane, [scored for scored in own if scored.tag == tag]) for tag in tags]
        if len(tags) > 1:
            summaries.append(_summary("all", lane, own))
        if lane not in ("fast", "deep"):
            taken = {name: [scored for scored in own if scored.answer.lane == name] for name in ("fast", "deep")}
            summaries += [_summary("all", f"{lane}: {name}", group) for name, group in taken.items() if group]
    before = {(scored.id, scored.lane): scored.verdict for scored in earlier}
    changes = (
        Change(s.id, s.lane, before[s.id, s.lane], s.verdict)
        for s in results
        if before.get((s.id, s.lane), s.verdict) != s.verdict
    )
    return Report(tuple(summaries), tuple(results), tuple(changes))


def _summary(tag: str, lane: str, group: Sequence[Scored]) -> Summary:
    usages = [scored.answer.usage for scored in group]
    seconds = sorted(usage.seconds for usage in usages)
    coverages = [scored.evidence_cited for scored in group if scored.evidence_cited is not None]
    verdicts = Counter(scored.verdict for scored in group)
    return Summary(
        tag=tag,
        lane=lane,
        cases=len(group),
        right=verdicts["right"],
        wrong=verdicts["wrong"],
        accuracy=round(verdicts["right"] / len(group), 3),
        evidence_coverage=round(mean(coverages), 3) if coverages else None,
        refused=sum(scored.should_decline and scored.answer.outcome != "answered" for scored in group),
        should_refuse=sum(scored.should_decline for scored in group),
        p50_seconds=round(median(seconds), 2),
        p95_seconds=seconds[math.ceil(0.95 * len(seconds)) - 1],
        median_steps=median(usage.steps for usage in usages),
        median_prompt_tokens=median(usage.prompt_tokens for usage in usages),
        median_output_tokens=median(usage.output_tokens for usage in usages),
        over_limit=sum(scored.over_limit for scored in group),
        unauthorised=sum(bool(scored.leaked) for scored in group),
        causes=dict(Counter(scored.cause for scored in group if scored.cause)),
    )
