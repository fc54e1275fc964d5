"""Turn an answer that the user marks wrong into an evaluation case."""

import re
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path

from pincite.domain.errors import UsageError
from pincite.domain.history import ShownRecord
from pincite.evaluation.cases import Expectation, append_case, case_from_run

CASES_FILE = "marked-wrong.jsonl"
_FIGURE = re.compile(r"[$€£]?(?P<number>-?\d{1,3}(?:,\d{3})+(?:\.\d+)?|-?\d+(?:\.\d+)?) ?%?")


def expectation(right_answer: str | None) -> Expectation:
    """A figure, to the places given; or words that the answer must hold; or, for None, that it should decline."""
    if right_answer is None:
        return Expectation("insufficient")
    if not right_answer.strip():
        raise UsageError("Give the right figure, or some words that the right answer holds.")
    if figure := _FIGURE.fullmatch(right_answer.strip()):
        number = Decimal(figure["number"].replace(",", ""))
        return Expectation(value=float(number), tolerance=10.0 ** int(number.as_tuple().exponent) / 2)
    words = r"\s+".join(map(re.escape, right_answer.split()))
    # "No" must not be met by "not" or "November".
    return Expectation(matches=(rf"(?<![A-Za-z\d]){words}(?![A-Za-z\d])",))


def keep_case(home: Path, records: Sequence[ShownRecord], right_answer: str | None) -> Path:
    path = home / CASES_FILE
    append_case(path, case_from_run(records, expectation(right_answer), "marked wrong"))
    return path
