import pytest

from tests.conftest import open_pincite


@pytest.fixture
def docs(tmp_path, reading_processes):
    (tmp_path / "docs").mkdir()
    return tmp_path / "docs"


@pytest.fixture
def library(tmp_path):
    return open_pincite(tmp_path / "home")
