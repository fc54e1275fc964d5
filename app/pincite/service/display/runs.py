"""The trace in an auditor's words: which runs to list, and what each record says."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from pincite.domain.audit import TraceQuery, Verification
from pincite.domain.errors import DeniedError
from pincite.domain.history import RunSummary, ShownRecord
from pincite.domain.text import shorten, squeeze

if TYPE_CHECKING:
    from pincite.service.protocol import Client

RunKind = Literal["questions", "denials", "changes", "everything"]

_LOOKING = ("ask", "list", "search", "open", "navigate", "read", "grep", "history", "collections", "page image")
_PLACES_NAMED = 4


class Moment(NamedTuple):
    record: ShownRecord
    title: str
    details: list[str]
    denied: bool


def find_runs(pincite: "Client", runs: Sequence[RunSummary], kind: RunKind, words: str) -> list[RunSummary]:
    """`words` match a run's summary or, for those who may search the trace, the text and documents in it."""
    if kind == "questions":
        runs = [run for run in runs if run.command == "ask"]
    elif kind == "changes":
        runs = [run for run in runs if run.command not in _LOOKING and not run.command.startswith("trace ")]
    elif kind == "denials":
        refused = _runs_with(pincite, TraceQuery(outcome="denied"))
        runs = [run for run in runs if run.outcome == "denied" or run.id in refused]
    if not words.strip():
        return list(runs)
    mentioning = _runs_with(pincite, TraceQuery(text=words))
    return [run for run in runs if run.id in mentioning or _summary_holds(run, words)]


def _runs_with(pincite: "Client", query: TraceQuery) -> set[str]:
    try:
        return {record.run for record in pincite.search_trace(query)}
    except DeniedError:
        return set()


def _summary_holds(run: RunSummary, words: str) -> bool:
    parts = (run.id, f"{run.started.astimezone():%Y-%m-%d}", who(run), run.command, run.outcome, run.question)
    text = " ".join(filter(None, parts)).casefold()
    return all(word in text for word in words.casefold().split())


def who(run: RunSummary | ShownRecord) -> str:
    return f"{run.user} as {run.acting_as}" if run.acting_as else run.user


def chain_state(verification: Verification) -> str:
    if problem := verification.problem:
        return f"The chain is broken: {problem.message}"
    erased = f", the text of {verification.erased:,} erased" if verification.erased else ""
    warnings = [warning.message for warning in verification.warnings[:2]]
    return " ".join([f"The chain is intact: {verification.records:,} records{erased}.", *warnings])


def timeline(records: Iterable[ShownRecord]) -> list[Moment]:
    return [_moment(record) for record in records]


def _moment(record: ShownRecord) -> Moment:
    facts, text = record.facts, record.text or {}
    tool, denied = facts.get("tool", ""), facts.get("decision") == "deny" or facts.get("outcome") == "denied"
    titles = {
        "start": f"{who(record)} started {facts.get('command')}",
        "decision": f"{'Denied' if denied else 'Allowed'}: {tool}",
        "release": f"Scanned by code, through {tool}" if facts.get("scanned") else f"Released by {tool}",
        "scan": f"Pages scanned by code: {facts.get('count')}",
        "route": f"Took the {facts.get('lane')} lane",
        "move": f"Step {facts.get('step')}: {tool}",
        "answer": "Answer handed over",
        "end": f"Ended: {facts.get('outcome')}",
    }
    answer = text.get("answer")
    said = [text.get(key) for key in ("question", "reason", "query", "pattern", "target", "destination", "error")]
    said += [facts.get("reason"), facts.get("stop_reason"), answer.get("answer") if isinstance(answer, dict) else None]
    if facts.get("scope"):
        said.append(f"Within {', '.join(facts['scope'])}")
    if record.event not in titles:
        said.append(", ".join(f"{key} {value}" for key, value in facts.items()))
    details = [shorten(squeeze(str(line)), 300) for line in said if line] + _places(record)
    if record.text is None:
        details.append("(text withheld or erased)")
    return Moment(record, titles.get(record.event, record.event.capitalize()), details, denied)


def _places(record: ShownRecord) -> list[str]:
    places = [
        shorten(f"{name}, page{'s' * (len(pages) > 1)} {', '.join(map(str, pages))}", 200) if pages else name
        for name, pages in record.pages.items()
    ]
    more = len(places) - _PLACES_NAMED
    return [*places[:_PLACES_NAMED], f"and {more} more documents"] if more > 0 else places


def scope_of(pincite: "Client", run: str) -> tuple[str, ...]:
    """The scope that a past question had. Raises if the run's text may not be read today."""
    start = pincite.records(run)[0]
    if start.text is None:
        raise DeniedError("The policy no longer lets you read this answer's sources.")
    return tuple(start.facts.get("scope", ()))
