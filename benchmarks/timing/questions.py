"""The questions of each kind."""

from pathlib import Path

from pincite.evaluation.cases import Case, read_cases


def sample(cases: Path, tag: str, count: int = 0) -> list[Case]:
    """Evenly spaced through the file, so that nobody picks them. A count of 0 means all."""
    tagged = [case for case in read_cases(cases) if case.tag == tag]
    count = min(count, len(tagged)) or len(tagged)
    return [tagged[(2 * index + 1) * len(tagged) // (2 * count)] for index in range(count)]
