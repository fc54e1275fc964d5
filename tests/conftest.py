import json
import shutil

import pytest

from demo.library import write_library
from pincite.cli.main import main
from pincite.inference.catalogue import needed_models
from pincite.inference.models import models_folder
from pincite.inference.preparation.staging import link_or_copy
from pincite.ingest import adding, pool
from pincite.service.api import Pincite
from pincite.service.workspace import Workspace
from tests import in_process
from tests.scripted import ScriptedChat


def open_pincite(home, chat=None, **options):
    """Without the embedder, so that logic tests need no model."""
    return Pincite(Workspace(home, chat=chat or ScriptedChat(), embedder=lambda: None), **options)


def only_the_trained_models(folder):
    """A model folder that has no chat model, whatever this machine has."""
    for name in needed_models():
        (folder / name).mkdir(parents=True)
        for file in (models_folder() / name).iterdir():
            link_or_copy(file, folder / name / file.name)
    return folder


@pytest.fixture(autouse=True)
def own_receipts(tmp_path_factory, monkeypatch):
    """Exports leave their receipts in the user's cache."""
    monkeypatch.setattr("pincite.system.outputs._receipts", lambda: tmp_path_factory.getbasetemp() / "receipts")


@pytest.fixture(scope="session", autouse=True)
def read_in_process():
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(adding, "reading_pool", in_process.reading_pool)
        yield


@pytest.fixture
def reading_processes(monkeypatch):
    """Files are read as the product reads them."""
    monkeypatch.setattr(adding, "reading_pool", pool.reading_pool)


@pytest.fixture(scope="session")
def demo_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo") / "library"
    write_library(folder)
    return folder


@pytest.fixture(scope="session")
def filled_home(tmp_path_factory, demo_folder):
    home = tmp_path_factory.mktemp("filled") / "home"
    assert not open_pincite(home).add([demo_folder], text_only=True).failed
    return home


@pytest.fixture
def demo_home(tmp_path, filled_home, monkeypatch):
    """This test's own data folder, holding the demo documents in the collection `library`."""
    home = shutil.copytree(filled_home, tmp_path / "demo-home")
    monkeypatch.setenv("PINCITE_HOME", str(home))
    return home


@pytest.fixture
def chat():
    return ScriptedChat()


@pytest.fixture
def pincite(demo_home, chat):
    return open_pincite(demo_home, chat)


@pytest.fixture
def cli(capsys):
    """Run a command in this process. Returns the exit status, standard output (parsed after --json) and errors."""

    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        out, err = capsys.readouterr()
        return status, json.loads(out) if "--json" in arguments and out else out, err

    return run
