"""Score `read` against a manifest of office files: python benchmarks/office_files.py FOLDER [FILE...]

FOLDER holds manifest.jsonl and docs/. A file passes if every phrase is read, on the stated page and under the stated
page label, and no deleted phrase is. A container's members count as part of it.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

from pincite.service.api import Pincite
from pincite.service.workspace import Workspace


def problems(pincite: Pincite, folder: Path, entry: dict) -> list[str]:
    name = f"docs/{entry['file']}"
    report = pincite.add([folder / name], text_only=True, password=entry.get("password"))
    if reasons := [failure.reason for failure in report.failed if failure.document == name]:
        return reasons
    names = [document.name for document in pincite.documents([name])]
    pages = [page for held in names for page in pincite.read(held, entry["page"])[1]]
    text = " ".join(" ".join(page.text for page in pages).split())
    found = [f"missing {phrase!r}" for phrase in entry["expect"] if phrase not in text]
    found += [f"deleted text {phrase!r} was read" for phrase in entry.get("deleted", ()) if phrase in text]
    if entry.get("page_label", pages[0].label) != pages[0].label:
        found.append(f"the page's label is {pages[0].label!r}")
    return found


def main() -> int:
    folder, chosen = Path(sys.argv[1]), sys.argv[2:]
    entries = [json.loads(line) for line in (folder / "manifest.jsonl").read_text().splitlines()]
    entries = [entry for entry in entries if not chosen or entry["file"] in chosen]
    passed = 0
    with tempfile.TemporaryDirectory() as home:
        pincite = Pincite(Workspace(Path(home)))
        for entry in entries:
            started = time.monotonic()
            found = problems(pincite, folder, entry)
            passed += not found
            print(f"{entry['file']:30} {time.monotonic() - started:6.1f} s  {'; '.join(found) or 'ok'}", flush=True)
    print(f"{passed} of {len(entries)} files")
    return int(passed < len(entries))


if __name__ == "__main__":
    sys.exit(main())
