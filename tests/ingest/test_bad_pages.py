"""One bad page never costs the whole document."""

import pytest

from pincite.domain.errors import UnreadableFileError
from pincite.readers import limits
from pincite.readers.files import read_file
from pincite.readers.pdf import document
from pincite.system import host
from tests.readers.samples import pdf, write

PAGES = ("The first page.", "The second page.", "The third page.", "The fourth page.")
DYING_READER = """
import os
from pincite.ingest import worker
from pincite.readers.pdf import document
notes = document.page_notes
document.page_notes = lambda page: os._exit(139) if page.number % 2 else notes(page)
worker.main()
"""


@pytest.fixture
def dying_on_even_pages(monkeypatch):
    start = host.start_reader
    monkeypatch.setattr(host, "start_reader", lambda line, env: start([line[0], "-c", DYING_READER, line[-1]], env))


def test_pages_that_crash_the_reader_are_named_and_the_others_are_read(library, docs, dying_on_even_pages):
    report = library.add([write(docs / "a.pdf", pdf(*PAGES))], text_only=True)
    assert report.notices == ("docs/a.pdf: Nothing is read of pages 2, 4: it crashed or stalled the reader.",)
    unread = "[This page could not be read.]"
    assert [page.text for page in library.read("a.pdf")[1]] == [PAGES[0], unread, PAGES[2], unread]


def test_a_file_with_too_many_such_pages_fails(library, docs, dying_on_even_pages, monkeypatch):
    monkeypatch.setattr(limits, "BAD_PAGES", 1)
    (failure,) = library.add([write(docs / "a.pdf", pdf(*PAGES))], text_only=True).failed
    assert "crashed the reader" in failure.reason


def test_an_error_on_one_page_costs_only_that_page(tmp_path, monkeypatch):
    notes = document.page_notes
    monkeypatch.setattr(document, "page_notes", lambda page: notes(page) if page.number else {}["The first page"])
    content = read_file(write(tmp_path / "a.pdf", pdf(*PAGES)))
    assert [page.text for page in content.pages[1:]] == list(PAGES[1:])
    assert content.notices == ("Nothing is read of page 1: it is damaged, or the reader failed on it (KeyError).",)
    with pytest.raises(UnreadableFileError, match="damaged"):
        read_file(write(tmp_path / "b.pdf", pdf(PAGES[0])))
