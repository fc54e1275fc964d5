"""Score files that readers are known to get wrong: python benchmarks/misread_files.py FOLDER

FOLDER holds expected.jsonl and files/. A file passes if the right phrases are read and the wrong ones are not, and if
its question, asked with the default model, gets the figure expected.
An entry with a command gives patterns for its JSON.
"""

import io
import json
import os
import re
import sys
import tempfile
from contextlib import redirect_stdout
from pathlib import Path

from pincite.cli.main import main as run_command
from pincite.domain.answers import Request
from pincite.service.api import Pincite
from pincite.service.workspace import Workspace


def problems(pincite: Pincite, entry: dict) -> list[str]:
    if "command" in entry:
        printed = io.StringIO()
        with redirect_stdout(printed):
            run_command([*entry["command"], "--json"])
        found = [f"missing {pattern!r}" for pattern in entry["must"] if not re.search(pattern, printed.getvalue())]
        return found + [
            f"{pattern!r} matches" for pattern in entry["must_not"] if re.search(pattern, printed.getvalue())
        ]
    name = f"files/{entry['file']}"
    if not (documents := pincite.documents([name])):
        return ["not read"]
    pages = (page for document in documents for page in pincite.read(document.name)[1])
    text = " ".join(" ".join(page.text for page in pages).replace("|", " ").split())
    found = [f"missing {phrase!r}" for phrase in entry["must"] if phrase not in text]
    found += [f"{phrase!r} was read" for phrase in entry["must_not"] if phrase in text]
    if "question" in entry:
        answer = pincite.ask(Request(entry["question"], scope=(name,)))
        found += [f"{answer.outcome}: {answer.value}"] * (answer.value != entry["value"])
    return found


def main() -> None:
    folder = Path(sys.argv[1])
    entries = [json.loads(line) for line in (folder / "expected.jsonl").read_text(encoding="utf-8").splitlines()]
    with tempfile.TemporaryDirectory() as home:
        os.environ["PINCITE_HOME"] = home
        pincite = Pincite(Workspace(Path(home)))
        pincite.add([folder / "files"], text_only=True)
        failed = {entry["file"]: found for entry in entries if (found := problems(pincite, entry))}
    for name, found in failed.items():
        print(f"{name}: {'; '.join(found)}")
    print(f"{len(entries) - len(failed)} of {len(entries)} files")


if __name__ == "__main__":
    main()
