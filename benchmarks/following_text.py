"""How well a deny follows text: python benchmarks/following_text.py FOLDER...

Each PDF is saved in other formats by PyMuPDF's own converters, changed by one character, and made out to another party.
"""

import re
import sys
import tempfile
from collections import Counter
from itertools import permutations
from pathlib import Path

import docx
import pymupdf

from pincite.policy.likeness import carried_pages, likeness
from pincite.policy.wording import Wording
from pincite.readers.files import read_file


def wording_of(path: Path) -> Wording:
    pages = read_file(path).pages
    return Wording(pages, pages[-1].number)


def variants(pdf: Path, folder: Path) -> dict[str, Path]:
    with pymupdf.open(pdf) as document:
        blocks = [block[4] for page in document for block in page.get_text("blocks", sort=True)]
        markup = "".join(page.get_text("xhtml", flags=0) for page in document)
        document.new_page(0).insert_text((72, 72), "Cover sheet. Filed by Quentin Marsh on 2 May 2031.")
        document.save(folder / "cover.pdf")
    text = "\n".join(blocks)
    word = docx.Document()
    for block in blocks:
        word.add_paragraph(re.sub(r"[\s\x00-\x1f]+", " ", block))
    word.save(str(folder / "word.docx"))
    party = next(iter(read_file(pdf).card.parties), "").split()[:1]
    written = {
        "text.txt": text,
        "page.html": f"<html><meta charset=utf-8><body>{markup}",
        "one digit.txt": re.sub(r"(?<=\d\d)\d", lambda digit: str((int(digit[0]) + 1) % 10), text, count=1),
        **({"other party.txt": re.sub(re.escape(party[0]), "Quillfeather", text, flags=re.I)} if party else {}),
    }
    for name, content in written.items():
        (folder / name).write_text(content, encoding="utf-8")
    return {name: folder / name for name in ("cover.pdf", "word.docx", *written)}


def main(folders: list[str]) -> None:
    wordings, followed, tried = {}, Counter[str](), Counter[str]()
    for pdf in sorted(path for folder in folders for path in Path(folder).glob("*.pdf")):
        with pymupdf.open(pdf) as document:
            if any(len(page.get_text()) < 200 for page in document):  # The converters would have no text.
                continue
        source = wordings[pdf.name] = wording_of(pdf)
        with tempfile.TemporaryDirectory() as scratch:
            others = {name: wording_of(path) for name, path in variants(pdf, Path(scratch)).items()}
        for name, other in others.items():
            tried[name] += 1
            followed[name] += likeness(source, other) == "copy"
        for number in source.pages:
            carried = carried_pages(source, [number], others["cover.pdf"])
            tried["pages closed after a cover page"] += 1
            followed["pages closed after a cover page"] += carried is None or number + 1 in carried
    for name, count in tried.items():
        print(f"{name}: {followed[name]} of {count} followed")
    pairs = list(permutations(wordings, 2))
    alike = [(one, other) for one, other in pairs if likeness(wordings[one], wordings[other]) == "copy"]
    print(f"Different files taken for copies: {len(alike)} of {len(pairs):,} pairs", *alike, sep="\n")


if __name__ == "__main__":
    main(sys.argv[1:])
