"""An answer, a page's tables or its image, saved or copied."""

from collections.abc import Sequence
from datetime import date
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING

from pincite.domain.answers import Answer, Citation
from pincite.domain.errors import DeniedError, UsageError
from pincite.domain.library import Denial
from pincite.domain.text import scrub
from pincite.service import highlights
from pincite.service.display import outcomes
from pincite.service.exports.files import write_file
from pincite.service.exports.grids import check_destination
from pincite.service.exports.memos import Memo, markdown_memo, word_memo
from pincite.service.exports.snips import snips_of
from pincite.system import host

if TYPE_CHECKING:
    from pincite.service.protocol import Client

MEMOS = {".docx": "Word memo", ".md": "Markdown memo"}


def save_answer(pincite: "Client", answer: Answer, path: Path, *, snips: bool = False) -> None:
    """The ending of `path` chooses the format."""
    from pincite.service.exports.sheets import answer_workbook

    if path.suffix.lower() in MEMOS:
        save_memo(pincite, [answer], path, author=own_name(), matter=matter_of([answer]), snips=snips)
        return
    if path.suffix.lower() != ".xlsx":
        raise UsageError("The file's name must end in .docx, .md or .xlsx.")
    pincite.authorise_export(answer, str(path))
    write_file(path, answer_workbook(answer, snips_of(pincite, answer.citations, path) if snips else {}))


def save_memo(
    pincite: "Client", answers: Sequence[Answer], path: Path, *, author: str, matter: str, snips: bool = False
) -> None:
    check_destination(path, MEMOS)
    for answer in answers:
        pincite.authorise_export(answer, str(path))
    write = word_memo if path.suffix.lower() == ".docx" else markdown_memo
    pictures = snips_of(pincite, (c for answer in answers for c in answer.citations), path) if snips else {}
    write_file(path, write(Memo(answers, author, matter, date.today(), pictures)))


def own_name() -> str:
    return host.current_account().name


def matter_of(answers: Sequence[Answer]) -> str:
    """The folder that holds all that is cited."""
    folders = [citation.document.split("/")[:-1] for answer in answers for citation in answer.citations]
    shared = takewhile(lambda names: len(set(names)) == 1, zip(*folders, strict=False))
    return "/".join(names[0] for names in shared)


def for_clipboard(pincite: "Client", answer: Answer) -> str:
    pincite.authorise_export(answer, "clipboard")
    sources = (f"[{mark}] {outcomes.place(citation)}" for mark, citation in enumerate(answer.citations, 1))
    return scrub("\n".join([outcomes.statement(answer), *sources, f"Trace {answer.trace}"]))


def save_tables(pincite: "Client", document: str, page: int, path: Path) -> None:
    from pincite.service.exports.sheets import tables_workbook

    read = pincite.read(document, page)
    if isinstance(read, Denial):
        raise DeniedError(str(read))
    name, (content,) = read
    if not content.tables:
        raise UsageError("This page has no table.")
    pincite.authorise_export(_page_as_answer(name, page), str(path))
    write_file(path, tables_workbook(name, page, content.tables))


def page_image(pincite: "Client", citation: Citation) -> bytes:
    """The redacted page as a PNG, with the cited cell or passage marked."""
    read = pincite.read(citation.document, citation.page)
    if isinstance(read, Denial):
        raise DeniedError(str(read))
    name, (page,) = read
    boxes = highlights.of_citation(page, citation).boxes(page)
    if not boxes and not citation.quote and citation.box:
        boxes = [citation.box]
    image = pincite.page_image(name, citation.page, boxes, None if boxes else citation.quote)
    if isinstance(image, Denial):
        raise DeniedError(str(image))
    return image


def save_page_image(pincite: "Client", citation: Citation, path: Path) -> None:
    image = page_image(pincite, citation)
    pincite.authorise_export(_page_as_answer(citation.document, citation.page), str(path))
    write_file(path, image)


def _page_as_answer(document: str, page: int) -> Answer:
    """The gate judges an export by the pages that it cites."""
    return Answer("", "fast", "", "answered", "", "", citations=(Citation(document, page),))
