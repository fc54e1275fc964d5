"""How many real ledgers give their true number of rows and their sum. Only the counts are printed.

python benchmarks/ledger_totals.py TOTALS.jsonl HOME [FOLDER]

Each line has a `document` beside the file, its `rows`, and the `sum` of one `column`. FOLDER limits it to those in one.
"""

import json
import sys
from collections import Counter
from pathlib import Path

from pincite.domain.errors import PinciteError
from pincite.domain.pivots import Pivot
from pincite.service.api import Pincite
from pincite.service.workspace import Workspace


def outcome(pincite, line):
    try:
        result = pincite.query(Pivot((line["document"],), measure=line["column"]))
    except PinciteError:
        return "message"
    return "right" if result.rows == line["rows"] and abs((result.value or 0) - line["sum"]) < 0.011 else "wrong"


def main(totals, home, folder=""):
    lines = [line for line in map(json.loads, totals.read_text().splitlines()) if line["document"].startswith(folder)]
    folders = sorted({line["document"].partition("/")[0] for line in lines})
    pincite = Pincite(Workspace(home))
    pincite.add([totals.parent / name for name in folders], text_only=True)
    for name in folders:
        print(name, dict(Counter(outcome(pincite, line) for line in lines if line["document"].startswith(name))))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), *sys.argv[3:])
