"""The questions of each kind."""

import re
from pathlib import Path

from pincite.evaluation.cases import Case, read_cases


def sample(cases: Path, tag: str, count: int = 0) -> list[Case]:
    """Evenly spaced through the file, so that nobody picks them. A count of 0 means all."""
    tagged = [case for case in read_cases(cases) if case.tag == tag]
    count = min(count, len(tagged)) or len(tagged)
    return [tagged[(2 * index + 1) * len(tagged) // (2 * count)] for index in range(count)]


def mixed(data: Path, count: int) -> list[tuple[Case, Path]]:
    """Half in everyday words and half analysis, each with the filing that answers it."""
    everyday = sample(data.parent / "wording/cases.jsonl", "casual", count // 2)
    analysis = sample(data / "cases.jsonl", "analysis", count - count // 2)
    return [
        *((case, data / "filings" / re.findall(r"\S+\.pdf", case.reference or "")[0]) for case in everyday),
        *((case, data / case.evidence[0].document) for case in analysis),
    ]
