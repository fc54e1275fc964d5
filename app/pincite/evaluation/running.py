"""Run cases in each lane, keeping every result at once so that a stopped run can resume."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from msgspec import DecodeError, json
from msgspec.structs import replace

from pincite.answering.ask import Released
from pincite.domain.answers import Answer, Request
from pincite.domain.errors import CancelledError
from pincite.evaluation.cases import Case, globs, json_lines
from pincite.evaluation.scoring import Scored, score

Ask = Callable[[Request, str | None], tuple[Answer, Released]]


def read_results(path: Path) -> list[Scored]:
    return [scored for _, scored in json_lines(path, Scored)]


def run_cases(cases: Sequence[Case], lanes: Sequence[str], ask: Ask, results: Path | None) -> Iterator[Scored]:
    """A lane is `auto`, `fast`, `deep`, or `search-only`, which is `auto` without the other four tools."""
    done = {(scored.id, scored.lane): scored for scored in _resumed(results)} if results else {}
    threads: dict[object, tuple[Answer, ...]] = {}
    for case in cases:
        for lane in lanes:
            thread = case.thread, case.user, lane
            scored = done.get((case.id, lane))
            if scored is None or scored.answer.question != case.question:
                taken = lane if lane in ("fast", "deep") else "auto"
                request = Request(case.question, taken, globs(case.scope), search_only=lane == "search-only")  # type: ignore[arg-type]
                request = replace(request, may_review=True)
                answer, released = ask(replace(request, earlier=threads.get(thread, ())), case.user)
                if answer.outcome == "cancelled":
                    raise CancelledError("Stopped." + " Run the same command to go on." * bool(results))
                scored = score(case, lane, answer, released)
                if results:
                    with results.open("ab") as file:
                        file.write(json.encode(scored) + b"\n")
            if case.thread is not None:
                threads[thread] = (*threads.get(thread, ()), scored.answer)
            yield scored


def _is_json(line: bytes) -> bool:
    try:
        json.decode(line)
    except DecodeError:
        return False
    return True


def _resumed(path: Path) -> list[Scored]:
    if not path.exists():
        return []
    data = path.read_bytes()
    whole = data[: data.rfind(b"\n") + 1]
    if (rest := data[len(whole) :]).startswith(b'{"id":') and not _is_json(rest):  # A killed run left half a line.
        path.write_bytes(whole)
    return read_results(path)
