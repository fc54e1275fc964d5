"""Write a library that no recipe reads, with its cases for `pincite eval`: python -m training.ledger_cases FOLDER."""

import json
import re
import sys
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pincite.books.query_words import label_words
from pincite.books.report_wording import in_sentences
from pincite.books.reports import IncalculableError
from pincite.gate.tools.ledger import Ledgers
from pincite.service.api import Pincite
from pincite.service.workspace import Workspace
from pincite.system import host
from training.ledger_books import books_in, write_book
from training.ledger_examples import Example, Library, examples
from training.ledger_labels import QUESTIONS, written_questions

_MOST_CHECKED = 3


def _digits(figure: Decimal) -> str:
    return rf"\b{int(abs(figure)):,}\b"


def _expected(gate: Ledgers, example: Example) -> dict[str, Any]:
    """What the label's own query gives. A difference may be given either way round."""
    if example.report is None or example.own is None:
        return {"outcome": "insufficient"}
    report, ledger = example.report, example.own.ledger
    try:
        worded = in_sentences(gate, ledger, report, None)
    except IncalculableError:
        return {"outcome": "insufficient"}
    lines, entries = worded.worked.lines[:_MOST_CHECKED], worded.worked.tally.entries[:1]
    if lines and not report.summary:
        patterns = [
            one
            for line in lines
            for one in (re.escape(label_words(line.labels[0])), _digits(line.result or Decimal(0)))
        ]
    elif report.query.operation in ("rows", "duplicates") and not report.query.order:
        patterns = [_digits(Decimal(one.values[ledger.amount or 0])) for one in entries] or ["None of the rows"]
    elif report.comparison == "difference":
        patterns = [_digits(worded.value or Decimal(0))]
    else:
        return {"outcome": "answered", "value": float(worded.value or 0), "tolerance": 0.011}
    return {"outcome": "answered", "matches": patterns, "within": 2000}


def write_cases(folder: Path) -> None:
    for book in books_in(QUESTIONS / "unseen/books.toml"):
        write_book(book, folder / "unseen")
    with TemporaryDirectory() as home, (folder / "cases.jsonl").open("w", encoding="utf-8") as file:
        workspace, thread = Workspace(Path(home)), ""
        Pincite(workspace).add([folder / "unseen"], text_only=True)
        with workspace.gate.task(host.current_account(), "train") as task:
            for number, example in enumerate(examples(Library(task), [*written_questions("unseen/*.txt")]), 1):
                written, name = example.written, f"unseen-{number:03}"
                if example.report is None and not written.is_unanswerable:
                    raise ValueError(f"{written.question}: {example.fault}")
                thread = thread if written.follows else name
                case = {
                    "id": name,
                    "thread": thread,
                    "question": written.question,
                    "expect": _expected(Ledgers(task), example),
                }
                opened = (
                    {"in": [one.document for one in example.own.ledger.sources]}
                    if written.is_open and example.own
                    else {}
                )
                print(json.dumps(case | opened), file=file)


if __name__ == "__main__":
    write_cases(Path(sys.argv[1]))
