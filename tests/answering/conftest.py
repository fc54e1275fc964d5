import pytest

from pincite.domain.answers import Request


@pytest.fixture
def ask(pincite):
    def ask(question, **options):
        return pincite.ask(Request(question, **options))

    return ask


@pytest.fixture
def ask_and_pick(ask):
    """Where no reading is sure enough, pick the offered one whose label opens so, as a person would."""

    def ask_and_pick(question, label, **options):
        answer = ask(question, **options)
        if answer.outcome != "insufficient":
            return answer
        offered = [choice for choice in answer.choices if choice.label.startswith(label)]
        assert offered, answer.choices
        return ask(question, choice=offered[0], **options)

    return ask_and_pick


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
