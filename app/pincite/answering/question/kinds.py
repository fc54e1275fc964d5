"""What kind of question it is, as the clause finder tells from its words. Each is a chance, never a ruling."""

from typing import NamedTuple

from pincite.answering.limits import Run
from pincite.inference.encoder import FINDER

HEADS = {
    "source": ("text", "figure", "ledger"),
    "form": ("verdict", "span", "date", "passage", "compute"),
    "moment": ("now", "original", "dated"),
    "job": (
        *("plain", "two", "summary", "clause", "duties", "compare", "every", "changes", "changed"),
        *("timeline", "latest", "first", "author", "draft", "advice", "reconcile", "tieout"),
    ),
}


class Kinds(NamedTuple):
    source: dict[str, float]
    """Where the answer stands: in running text, in a report's figures, or in a ledger's rows."""
    form: dict[str, float]
    """What an answer from text looks like. `compute` needs arithmetic on the asker's own facts."""
    moment: dict[str, float]
    """Which state of an amended contract is meant."""
    job: dict[str, float]
    """`plain` is one question with one answer. The others each need a reading of their own."""


def kinds_of(run: Run, question: str, earlier: str = "") -> Kinds:
    return Kinds(**run.score(FINDER, with_earlier(question, earlier), [""])[0].classes)


def with_earlier(question: str, earlier: str) -> str:
    return f"{question} [Earlier: {earlier}]" if earlier else question


def likeliest(chances: dict[str, float]) -> str:
    return max(chances, key=lambda name: chances[name])
