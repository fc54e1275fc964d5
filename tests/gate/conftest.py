import shutil

import pytest

from pincite.domain.system import Account
from pincite.service.api import Pincite
from pincite.system import host
from tests.conftest import open_pincite
from tests.gate.planted import SETTINGS, write_library
from tests.scripted import ScriptedChat


class Office:
    """A home with the planted library, its administrator, and the user `mallory`."""

    def __init__(self, home, folder):
        self.home, self.folder = home, folder
        self.chat = ScriptedChat()
        self.admin = open_pincite(home, self.chat)
        self.user = Pincite(self.admin.workspace, account=Account("mallory"))

    def policy(self, *lines):
        (self.home / "policy.csv").write_text("\n".join([f"g, user:{host.current_account().name}, admin", *lines, ""]))


@pytest.fixture(scope="session")
def planted_home(tmp_path_factory):
    root = tmp_path_factory.mktemp("planted")
    write_library(root / "firm")
    (root / "home").mkdir()
    (root / "home" / "settings.toml").write_text(SETTINGS)
    assert not open_pincite(root / "home").add([root / "firm"], text_only=True).failed
    return root


@pytest.fixture
def office(tmp_path, planted_home):
    return Office(shutil.copytree(planted_home / "home", tmp_path / "home"), planted_home / "firm")


@pytest.fixture
def office_with(tmp_path):
    """An office whose library holds just these files, and whatever else the test has put in tmp_path/firm."""

    def build(files=None):
        folder = tmp_path / "firm"
        folder.mkdir(exist_ok=True)
        for name, text in (files or {}).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        office = Office(tmp_path / "home", folder)
        assert not office.admin.add([folder], text_only=True).failed
        return office

    return build
