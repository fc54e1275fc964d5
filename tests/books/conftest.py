import shutil

import pytest

from tests.books.firm import write_books
from tests.conftest import open_pincite


@pytest.fixture(scope="session")
def books_home(tmp_path_factory):
    root = tmp_path_factory.mktemp("books")
    write_books(root / "books")
    assert not open_pincite(root / "home").add([root / "books"], text_only=True).failed
    return root / "home"


@pytest.fixture
def demo_home(tmp_path, books_home, monkeypatch):
    """In these tests the library is the firm's books, in the collection `books`."""
    home = shutil.copytree(books_home, tmp_path / "home")
    monkeypatch.setenv("PINCITE_HOME", str(home))
    return home


@pytest.fixture
def alone(tmp_path, chat):
    """A library of just these files, in the collection `own`."""

    def alone(**files):
        (tmp_path / "own").mkdir()
        for name, text in files.items():
            (tmp_path / "own" / ".".join(name.rsplit("_", 1))).write_text(text, encoding="utf-8")
        pincite = open_pincite(tmp_path / "own-home", chat)
        assert not pincite.add([tmp_path / "own"], text_only=True).failed
        return pincite

    return alone
