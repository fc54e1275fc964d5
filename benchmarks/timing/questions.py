"""The questions that are timed: as many from each of three sets."""

from pathlib import Path

from pincite.evaluation.cases import Case, read_cases

BLIND_LINES = {"counsel": 70, "accounts": 60, "ledgers": 70}


def sample(data: Path, name: str, half: str, count: int) -> list[Case]:
    """Evenly spaced through the `blind` or `practice` lines, so that nobody picks them.

    Follow-ups are left out, since a query engine has no conversation.
    """
    cases, threads, alone = read_cases(data / name / "cases.jsonl"), {None}, []
    for case in cases[: BLIND_LINES[name]] if half == "blind" else cases[BLIND_LINES[name] :]:
        if case.thread is None or case.thread not in threads:
            alone.append(case)
        threads.add(case.thread)
    return [alone[(2 * index + 1) * len(alone) // (2 * count)] for index in range(count)]
