"""A tie-out, as a spreadsheet or as the draft with tick marks."""

from collections.abc import Iterable
from pathlib import Path

from pincite.domain.answers import Answer, Citation
from pincite.domain.books import TieOut
from pincite.domain.errors import DeniedError
from pincite.domain.library import Denial
from pincite.service.display.books import STATUS_NAMES, TICKS, where
from pincite.service.exports import grids
from pincite.service.exports.files import write_file
from pincite.service.exports.grids import Grid, Picture, Value, check_destination, write_grids
from pincite.service.exports.snips import Snips, snips_of
from pincite.service.protocol import Client

FORMATS = grids.FORMATS | {".docx": "The draft in Word, with tick marks"}

_HEADER = ("Result", "Figure", "Read as", "Source figure", "Source value", "Source", "Note", "In the draft", "Text")


def export_tie_out(pincite: Client, result: TieOut, path: Path, *, snips: bool = False) -> None:
    check_destination(path, FORMATS)
    cited = [citation for one in result.figures for citation in (one.at, *one.citations)]
    pages = pincite.read(result.document) if path.suffix.lower() == ".docx" else (result.document, [])
    if isinstance(pages, Denial):
        raise DeniedError(str(pages))
    # The marked draft quotes every page of it.
    cited += [Citation(result.document, page.number, "…") for page in pages[1]] or [Citation(result.document, 1)]
    authorise(pincite, result.trace, cited, path, FORMATS)
    pictures = snips_of(pincite, (c for one in result.figures for c in one.citations[:1]), path) if snips else {}
    if pages[1]:
        from pincite.service.exports.ticks import ticked_draft

        write_file(path, ticked_draft(result, pincite.word_original(result.document), pages[1], pictures))
    else:
        grid = _figures(result, pictures)
        notes = Grid("Notes", ["Note"], [[note] for note in (*result.notes, f"Trace {result.trace}")])
        write_grids(path, [grid, _ticked_text(result), notes], grid)


def _figures(result: TieOut, snips: Snips) -> Grid:
    rows: list[list[Value]] = [
        [
            *(STATUS_NAMES[one.status], one.figure, one.read_as, one.source_text, one.source_value),
            *("; ".join(map(where, one.citations)), one.note, where(one.at), one.text, f"{TICKS[one.status]}{number}"),
            *(Picture(snips[citation]) for citation in one.citations[:1] if citation in snips),
        ]
        for number, one in enumerate(result.figures, 1)
    ]
    return Grid("Tie-out", [*_HEADER, "Mark", *(["Snip"] if snips else [])], rows)


def _ticked_text(result: TieOut) -> Grid:
    """Each sentence or row that has figures, with a mark after each."""
    texts: dict[tuple[str, str], str] = {}
    for number, one in reversed(list(enumerate(result.figures, 1))):
        if one.text:
            text = texts.pop(key := (f"Page {one.at.page}", one.text), one.text)
            end = one.offset + len(one.figure)
            texts[key] = f"{text[:end]} [{TICKS[one.status]}{number}]{text[end:]}"
    return Grid("Draft", ["Where", "Text"], [[place, text] for (place, _), text in reversed(texts.items())])


def authorise(
    pincite: Client, trace: str, citations: Iterable[Citation], path: Path, formats: Iterable[str] = grids.FORMATS
) -> None:
    """The gate judges an export by the pages that it cites, and by whether all that its run read is still open."""
    check_destination(path, list(formats))
    pages = {(c.document, c.page, bool(c.quote)): None for c in citations}
    cited = tuple(Citation(document, page, "…" if is_quoted else None) for document, page, is_quoted in pages)
    pincite.authorise_export(Answer(trace, "fast", "", "answered", "", "", citations=cited), str(path))
