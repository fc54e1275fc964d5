import shutil

import pytest

from pincite.domain.answers import Request
from tests.conftest import open_pincite
from tests.matter.papers import FILES


@pytest.fixture(scope="session")
def matter_home(tmp_path_factory):
    root = tmp_path_factory.mktemp("matter")
    for name, text in FILES.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    assert not open_pincite(root / "home").add([root / "case"], text_only=True).failed
    return root / "home"


@pytest.fixture
def demo_home(tmp_path, matter_home, monkeypatch):
    home = shutil.copytree(matter_home, tmp_path / "home")
    monkeypatch.setenv("PINCITE_HOME", str(home))
    return home


@pytest.fixture
def ask(pincite, chat):
    def ask(question, scope=(), **replies):
        chat.replies |= replies
        return pincite.ask(Request(question, scope=tuple(scope)))

    return ask


@pytest.fixture
def deny(demo_home):
    def deny(target, action):
        with (demo_home / "policy.csv").open("a") as policy:
            policy.write(f"\np, admin, {target}, {action}, deny\n")

    return deny
