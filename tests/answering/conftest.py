import pytest

from pincite.domain.answers import Request


@pytest.fixture
def ask(pincite):
    def ask(question, **options):
        return pincite.ask(Request(question, **options))

    return ask


@pytest.fixture
def planned(ask, chat):
    """Ask, with the plan that the model is to write."""

    def planned(question, *plans, kind="figure", **options):
        prompt = {"figure": "follow_up" if options.get("earlier") else "figure", "yes": "claim", "rank": "rank"}[kind]
        chat.replies |= {"kind": kind, prompt: list(plans)}
        return ask(question, **options)

    return planned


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
