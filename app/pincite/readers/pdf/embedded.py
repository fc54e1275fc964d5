"""The files in a PDF portfolio, and those attached to a PDF or to one of its pages."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import pymupdf

from pincite.domain.errors import UnreadableFileError

_ATTACHMENT = pymupdf.mupdf.PDF_ANNOT_FILE_ATTACHMENT


def embedded_files(path: Path, password: str | None) -> Iterator[tuple[str, bytes | UnreadableFileError]]:
    with pymupdf.open(path, filetype="pdf") as document:
        if document.needs_pass and not (password and document.authenticate(password)):
            raise UnreadableFileError("the password is wrong" if password else "it needs a password (--password-file)")
        for given, fetch in _listed(document):
            # PyMuPDF gives a name's UTF-8 bytes as if each were a character.
            name = given.encode("latin-1", "replace").decode(errors="replace").replace("\\", "/").rpartition("/")[2]
            try:
                yield name, fetch()
            except (RuntimeError, ValueError, pymupdf.mupdf.FzErrorBase):
                yield name, UnreadableFileError("it is damaged in the PDF")


def _listed(document: pymupdf.Document) -> Iterator[tuple[str, Callable[[], bytes]]]:
    for index in range(document.embfile_count()):
        details = document.embfile_info(index)
        yield details["ufilename"] or details["filename"], partial(document.embfile_get, index)
    for number in range(document.page_count):
        for xref in (xref for xref, kind, _ in document.page_annot_xrefs(number) if kind == _ATTACHMENT):
            page = document[number]  # An annotation is valid only while its page is held.
            note = page.load_annot(xref)
            if document.xref_get_key(xref, "FS/EF")[0] != "null":
                yield note.file_info["filename"], note.get_file
