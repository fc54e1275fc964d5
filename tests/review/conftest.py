import pytest

from pincite.review.trained import Weighing


@pytest.fixture
def deals(pincite, tmp_path):
    """Adds a contract to the collection `deals` for each keyword, from its clauses."""
    folder = tmp_path / "deals"
    folder.mkdir()

    def add(**contracts):
        for name, clauses in contracts.items():
            numbered = (f"{number}. {clause}" for number, clause in enumerate(clauses, 1))
            (folder / f"{name}.md").write_text("\n\n".join([f"# Agreement {name}", *numbered]))
        assert not pincite.add([folder], text_only=True).failed

    return add


@pytest.fixture
def in_doubt(monkeypatch):
    """The general engine is torn over every paper, and cites its first clause. Gives the papers that it read."""
    asked = []

    def weigh(run, column, paper):
        asked.append(paper.document.name)
        return Weighing(0.5, 0.5, (0,), "Yes" if column.type == "yes_no" else None, sure=0.7)

    monkeypatch.setattr("pincite.review.cells.weigh_generally", weigh)
    return asked
