"""Compare a PDF page with its scan: python benchmarks/scanned_statement.py FILE PAGE [QUESTION...]

The scan is the page at 200 dpi, turned by 3 degrees. Questions are asked of both, with no model.
"""

import sys
import tempfile
from pathlib import Path

import pymupdf

from pincite.domain.answers import Request
from pincite.domain.documents import Cell
from pincite.service.api import Pincite
from pincite.service.workspace import Workspace

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.readers.samples import picture_of
from tests.scripted import ScriptedChat


def write_both(source: Path, number: int, folder: Path) -> None:
    document = pymupdf.open(source)
    document.select([number - 1])
    document.save(folder / "original.pdf")
    picture_of(document[0], degrees=3).save(folder / "scan.pdf", resolution=200)


def figures(pincite: Pincite, name: str) -> dict[tuple[str, str], Cell]:
    return {
        (letters(row.label), letters(column)): cell
        for table in pincite.read(name, 1)[1][0].tables
        for row in table.rows
        for column, cell in zip(table.columns, row.cells, strict=False)
        if cell.number is not None
    }


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "pages")
        folder.mkdir()
        write_both(Path(sys.argv[1]), int(sys.argv[2]), folder)
        pincite = Pincite(Workspace(Path(scratch, "home"), chat=ScriptedChat(), embedder=lambda: None))
        pincite.add([folder], text_only=True)
        original, scan = figures(pincite, "original.pdf"), figures(pincite, "scan.pdf")
        missed = [key for key in original if key not in scan]
        wrong = [key for key in original if key in scan and scan[key].number != original[key].number]
        doubted = sum(cell.doubtful for cell in scan.values())
        same = len(original) - len(missed) - len(wrong)
        print(f"{len(original)} figures: {same} the same, {len(missed)} missed, {len(wrong)} wrong, {doubted} doubted")
        for key in missed + wrong:
            print(f"  {key}: {original[key].text} became {scan[key].text if key in scan else 'nothing'}")
        for question in sys.argv[3:]:
            answers = [pincite.ask(Request(question, scope=(name,))) for name in ("original.pdf", "scan.pdf")]
            print(question, *(f"{answer.outcome} {answer.value} {answer.unit}" for answer in answers), sep=" | ")


if __name__ == "__main__":
    main()
