"""Run a checklist over the contracts in PINCITE_HOME and score it against labels.

python benchmarks/review_quality.py CHECKLIST.toml LABELS.jsonl [--first N] [--cache FILE]

Saved cells are reused, so start from a fresh data folder to count the time and the tokens.
"""

import argparse
import json
import re
import sys
import time
from collections import Counter
from pathlib import Path

from pincite.domain.numbers import numbers_in
from pincite.review.checklists import load_checklist
from pincite.service.api import Pincite
from pincite.service.workspace import Workspace


def words(text):
    return re.findall(r"[a-z0-9]+", text.lower())


def overlaps(quote, clause):
    """They share a run of eight words, or all of the shorter one. Spaces do not count: labels have "24t h"."""
    shorter, longer = sorted((words(quote), words(clause)), key=len)
    size, text = min(8, len(shorter)), "".join(longer)
    return size > 0 and any("".join(shorter[i : i + size]) in text for i in range(len(shorter) - size + 1))


def is_right(column, cell, label):
    if cell.present != label["present"]:
        return False
    if column.type == "yes_no" or not label["present"] or not label["value"]:
        return True
    if column.type == "amount":
        return numbers_in(label["value"]) == numbers_in(cell.value or "")
    wanted = re.split(r"[;/,]", label["value"].replace("successive", ""))
    return any(" ".join(words(one)) in " ".join(words(cell.value or "")) for one in wanted)


def share(part, whole):
    return f"{part}/{whole} ({part / max(whole, 1):.0%})"


def main(checklist, labels_file, first, cache):
    columns = {column.name: column for column in load_checklist(checklist)}
    labels = [
        label for label in map(json.loads, Path(labels_file).read_text().splitlines()) if label["column"] in columns
    ]
    pincite = Pincite(Workspace(reply_cache=cache))
    scope = list(dict.fromkeys(label["document"] for label in labels))[:first]
    labels = [label for label in labels if label["document"] in scope]
    started = time.process_time()
    cells = {(cell.document, cell.column): cell for cell in pincite.review(list(columns.values()), scope=scope)}
    seconds = time.process_time() - started
    counts = {name: Counter() for name in [*columns, "all yes/no", "all"]}
    for label in labels:
        column, cell = columns[label["column"]], cells[label["document"], label["column"]]
        found, right = cell.status == "found", is_right(column, cell, label)
        cited = [any(overlaps(c.quote or "", clause) for clause in label.get("clauses", ())) for c in cell.citations]
        tally = {
            "cells": 1,
            "right": right,
            "unsure": cell.status == "unsure",
            "citations": found * len(cited),
            "cited": found * sum(cited),
        }
        tally |= {"labelled": label["present"], "caught": label["present"] and cell.status != "not_found"}
        for name in [column.name, *["all yes/no"] * (column.type == "yes_no"), "all"]:
            counts[name].update(tally)
        if not right:
            print(column.name, label["document"], label["value"], cell.status, cell.value, sep=" | ", file=sys.stderr)
    print("| Column | Right | Right when decided | Unsure | Labelled clauses found or unsure | Citations on a label |")
    print("|---|---|---|---|---|---|")
    for name, n in counts.items():
        pairs = [
            ("right", n["cells"]),
            ("right", n["cells"] - n["unsure"]),
            ("unsure", n["cells"]),
            ("caught", n["labelled"]),
            ("cited", n["citations"]),
        ]
        print(f"| {name} | {' | '.join(share(n[key], whole) for key, whole in pairs)} |")
    run = next(run for run in pincite.runs() if run.command == "review")
    print(f"\n{pincite.records(run.id)[-1].facts['prompt_tokens'] / len(cells):.0f} uncached prompt tokens a cell")
    print(f"{1000 * seconds / len(cells):.0f} ms of CPU a cell")
    print(f"Trained columns: {len({cell.column for cell in cells.values() if cell.read_as})} of {len(columns)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checklist")
    parser.add_argument("labels_file")
    parser.add_argument("--first", type=int, metavar="N", help="only the first N documents in the labels")
    parser.add_argument("--cache", type=Path, metavar="FILE", help="where the model's replies are kept")
    main(**vars(parser.parse_args()))
