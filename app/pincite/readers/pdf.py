"""Read a PDF from its words and their positions."""

from pathlib import Path

import pymupdf

from pincite.domain.documents import Content, OutlineEntry, Page
from pincite.domain.errors import UnreadableFileError
from pincite.domain.text import scrub, squeeze
from pincite.readers.layout import page_blocks
from pincite.readers.lines import Word

# Without TEXT_PRESERVE_LIGATURES, "ﬁ" comes out as "fi".
_FLAGS = pymupdf.TEXT_MEDIABOX_CLIP


def read_pdf(path: Path, password: str | None) -> Content:
    pymupdf.TOOLS.mupdf_display_errors(False)
    try:
        with pymupdf.open(path, filetype="pdf") as document:
            if not document.is_pdf:
                raise UnreadableFileError("it is not a PDF, whatever its name says")
            if document.needs_pass and not (password and document.authenticate(password)):
                raise UnreadableFileError(
                    "the password is wrong" if password else "it needs a password (--password-file)"
                )
            pages = tuple(_page(document[index]) for index in range(document.page_count))
            outline = tuple(
                OutlineEntry(squeeze(scrub(title)), page, level)
                for level, title, page in document.get_toc()
                if 1 <= page <= len(pages)
            )
            notices = ("The file was damaged and has been repaired; pages may be missing.",) * document.is_repaired
    except (RuntimeError, ValueError, pymupdf.mupdf.FzErrorBase) as error:
        raise UnreadableFileError(f"it is damaged or not a PDF ({error})") from error
    return Content(pages, outline, notices=notices)


def _page(page: pymupdf.Page) -> Page:
    words: list[Word] = [word[:5] for word in page.get_text("words", flags=_FLAGS)]
    if not "".join([word[4] for word in words]).isprintable():
        words = [(*word[:4], text) for word in words if (text := squeeze(scrub(word[4])))]
    if page.rotation:
        words = [(r.x0, r.y0, r.x1, r.y1, w[4]) for w in words for r in [pymupdf.Rect(w[:4]) * page.rotation_matrix]]
    return Page(page.number + 1, tuple(page_blocks(words, page.rect.width)))
