"""Tie out the memos in benchmarks/memos, whose figures are marked as right (=), wrong (x) or without a source (?).

    python benchmarks/tie_outs.py DATA_FOLDER WORK_FOLDER [--show]

The memos are model-written. Their sources are the practice files of `accounts`, `ledgers`, `practice/monthend` and
`wording`, and a filing of `finance`, in one library.
"""

import re
import sys
import time
from collections import Counter
from pathlib import Path

from pincite import Pincite, Workspace

MARKED = re.compile(r"\{([^|{}]+)\|([=x?])\}")
STATUSES = {"=": "agrees", "x": "differs", "?": "not_found"}
SOURCES = ("accounts/practice", "ledgers/practice", "practice/monthend", "wording/ifrs")
FILINGS = ("NETFLIX_2017_10K.pdf",)


def scored(figures, memo, shows):
    tally = Counter()
    for printed, mark in MARKED.findall(memo.read_text(encoding="utf-8")):
        one = next((figure for figure in figures if figure.figure == printed), None)
        figures = figures[figures.index(one) + 1 :] if one else figures
        status = one.status if one else "not_found"
        result = (
            "right" if status == STATUSES[mark] else "not settled" if status == "not_found" else f"wrongly {status}"
        )
        tally[result] += 1
        if shows and one:
            source = [(c.document.rpartition("/")[2][:24], c.page, c.cell and c.cell.row) for c in one.citations[:1]]
            print(f"{result:<16}{printed:<15}{one.read_as} | {one.source_text} {source} {one.note}")
    return tally


def main(data, work, shows):
    (drafts := work / "drafts").mkdir(parents=True, exist_ok=True)
    pincite, tally = Pincite(Workspace(work / "home")), Counter()
    collections = [source.replace("/", "-") for source in SOURCES]
    for source, collection in zip(SOURCES, collections, strict=True):
        pincite.add([data / source], collection=collection, text_only=True)
    pincite.add([data / "finance/filings" / name for name in FILINGS], text_only=True)
    memos = sorted(Path(__file__).with_name("memos").glob("*.md"))
    for path in memos:
        (drafts / path.name).write_text(MARKED.sub(r"\1", path.read_text(encoding="utf-8")), encoding="utf-8")
    pincite.add([drafts], text_only=True)
    started = time.process_time()
    for path in memos:
        tally += scored(pincite.tie_out(f"drafts/{path.name}", scope=[*collections, "filings"]).figures, path, shows)
    seconds = (time.process_time() - started) / tally.total()
    print(f"{tally.total()} figures: {dict(tally)}; {seconds:.1f} CPU seconds each")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), "--show" in sys.argv)
