"""Turn an answer that the user marks wrong into an evaluation case."""

from __future__ import annotations

import re
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING

from pincite.domain.answers import Answer
from pincite.domain.errors import UsageError
from pincite.evaluation.cases import Expectation, append_case, case_from_run

if TYPE_CHECKING:
    from pincite.service.api import Pincite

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


def mark_wrong(pincite: Pincite, answer: Answer, right_answer: str | None) -> Path:
    """Returns the file of cases, which `pincite eval` runs."""
    path = pincite.workspace.home / CASES_FILE
    append_case(path, case_from_run(pincite.records(answer.trace), expectation(right_answer), "marked wrong"))
    return path
