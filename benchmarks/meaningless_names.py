"""Copy a set of documents under names like scan0042.pdf, with its cases rewritten to match.

python benchmarks/meaningless_names.py FOLDER CASES.jsonl OUT    (then add OUT/scans and run OUT/cases.jsonl)
"""

import random
import shutil
import sys
from pathlib import Path

folder, cases, out = map(Path, sys.argv[1:])
files = sorted(path for path in folder.iterdir() if path.is_file())
random.Random(0).shuffle(files)
(out / "scans").mkdir(parents=True)
text = cases.read_text(encoding="utf-8")
for number, file in enumerate(files):
    name = f"scans/scan{number:04}{file.suffix}"
    shutil.copyfile(file, out / name)
    text = text.replace(f'"{folder.name}/{file.name}"', f'"{name}"')
(out / "cases.jsonl").write_text(text, encoding="utf-8")
