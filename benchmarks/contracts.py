"""Score what is worked out about contracts, printing totals only: python -m benchmarks.contracts WHAT DATA

WHAT is one of:
  families  the amendments of counsel/amendments.jsonl, in the practice folder, or with --blind in the other
  drafting  the fictional amendments of tests/matter/drafting.txt
  dates     expiry dates and parties of the 50 contracts that no model was trained on
  redlines  20 seeded edits of the Word files in office/ and practice/matter/, accepted and rejected
"""

import argparse
import io
import json
import re
import tempfile
from collections import Counter
from datetime import date
from pathlib import Path

from pincite.domain.library import Document
from pincite.domain.text import squeeze
from pincite.matter.amending.binding import unbound
from pincite.matter.files import Contract
from pincite.matter.in_force import InForce
from pincite.matter.key_dates import END, Calendar
from pincite.matter.structure import split_paragraphs
from pincite.readers.files import read_file
from pincite.retrieval.names import party_key
from pincite.service.api import Pincite
from pincite.service.exports.tracking import open_word, saved
from pincite.service.exports.word_redlines import accept_all, redlined
from pincite.service.workspace import Workspace
from tests.matter.drafting import outcomes
from tests.matter.revisions import edit, looks, resolved, texts
from training.dates import labelled_day
from training.papers import as_saved, contracts

_EDITS = 20


def families(data: Path, folder: str) -> Counter[str]:
    lines = map(json.loads, (data / "counsel/amendments.jsonl").read_text(encoding="utf-8").splitlines())
    totals: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as home:
        pincite = Pincite(Workspace(Path(home)))
        pincite.add([data / "counsel" / folder], text_only=True)
        for family in (line for line in lines if line["document"].startswith(f"{folder}/")):
            contract = pincite.amendments(family["document"])
            text = squeeze(" ".join(contract.text))
            holding = [
                *(squeeze(p) in text for p in family["must"]),
                *(squeeze(p) not in text for p in family["must_not"]),
            ]
            linked = set(family["amended_by"]) & set(contract.amended_by)
            totals.update(
                amendments=len(family["amended_by"]), linked=len(linked), phrases=len(holding), hold=sum(holding)
            )
            worked_in = squeeze(
                " ".join(t for t, kind in zip(contract.text, contract.layout, strict=True) if kind != "margin")
            )
            totals["hold only in square brackets"] += sum(
                p in text and p not in worked_in for p in map(squeeze, family["must"])
            )
            totals["linked in doubt"] += sum("pincite link" in warning for warning in contract.warnings)
            totals["misses without a warning"] += 0 if contract.warnings else holding.count(False)
            totals.update(f"changes {change.status}" for change in contract.changes)
    return totals


def dates(data: Path) -> Counter[str]:
    """The labels end a term on its anniversary and Pincite on the eve of it, so a day's difference counts as right."""
    totals: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        for one in contracts(data, set_aside=True):
            (path := Path(folder, "contract.txt")).write_text(as_saved(one["text"]), encoding="utf-8")
            content = read_file(path)
            text = InForce(split_paragraphs("", unbound(content.pages)[0]), (), date.today())
            calendar = Calendar(Contract(Document("", 1, content.card, "", "", 1, ""), text, [], [], []))
            end = calendar.anchors.get(END)
            if end and (wanted := labelled_day(one["labels"], "Expiration Date")):
                verdict = "right" if abs((end.date - wanted).days) <= 1 else "wrong"
                totals[f"expiry {verdict}{', marked' if end.doubt else ''}"] += 1
                totals["expiry right to the day"] += end.date == wanted
            else:
                totals[f"expiry not given{', clause shown' if calendar.entry().clause else ''}"] += 1
            labels = (label for label in one["labels"] if label["category"] == "Parties")
            named = " ".join(words for label in labels for words in (label["answer"] or "", *label["clauses"]))
            letters = re.sub(r"\W|and\b", "", named.lower())
            totals["parties"] += len(content.card.parties)
            totals["parties labelled"] += sum(party_key(party) in letters for party in content.card.parties)
    return totals


def redlines(data: Path) -> Counter[str]:
    files = sorted([*data.glob("office/docs/*.docx"), *data.glob("practice/matter/*/*.docx")])
    totals: Counter[str] = Counter()
    for seed in range(_EDITS):
        original = files[seed % len(files)].read_bytes()
        accept_all((old := open_word(original)).element.body)
        new = edit(open_word(saved(old)), seed)
        redline = redlined(open_word(original), open_word(saved(new)))
        accepted, rejected = (resolved(io.BytesIO(redline), accept=accept) for accept in (True, False))
        totals["edits"] += 1
        totals["accepted is the newer, with its styles"] += (texts(accepted), looks(accepted)) == (
            texts(new),
            looks(new),
        )
        totals["rejected is the older"] += texts(rejected) == texts(old)
    return totals


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["families", "drafting", "dates", "redlines"])
    parser.add_argument("data", type=Path)
    parser.add_argument("--blind", action="store_true")
    args = parser.parse_args()
    if args.what == "families":
        totals = families(args.data, "blind" if args.blind else "practice")
    elif args.what == "drafting":
        totals = Counter(outcome for _, outcome in outcomes())
    else:
        totals = dates(args.data) if args.what == "dates" else redlines(args.data)
    for name, number in sorted(totals.items()):
        print(f"{name}: {number}")


if __name__ == "__main__":
    main()
