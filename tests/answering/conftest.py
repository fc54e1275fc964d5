import pytest

from pincite.domain.answers import Request


@pytest.fixture
def ask(pincite):
    def ask(question, **options):
        return pincite.ask(Request(question, **options))

    return ask


@pytest.fixture
def add(pincite, tmp_path):
    """Add Markdown files to the collection `extra`."""

    def add(**texts):
        folder = tmp_path / "extra"
        folder.mkdir(exist_ok=True)
        for name, text in texts.items():
            (folder / f"{name}.md").write_text(text, encoding="utf-8")
        return pincite.add([folder], text_only=True)

    return add
