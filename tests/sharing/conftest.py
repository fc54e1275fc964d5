import tempfile
from pathlib import Path

import pytest

from pincite.service.workspace import Workspace
from pincite.sharing.client import RemotePincite
from pincite.sharing.server import Service


@pytest.fixture
def address():
    """A socket's path must be short, and pytest's folders may not be."""
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder, "socket")


@pytest.fixture
def serve(address, chat):
    def start(home):
        return Service(home, address, lambda home: Workspace(home, chat=chat, embedder=lambda: None)).running()

    return start


@pytest.fixture
def remote(demo_home, address, serve, monkeypatch):
    """A client of a service on this test's home. Commands use it too."""
    monkeypatch.setenv("PINCITE_SOCKET", str(address))
    with serve(demo_home):
        yield RemotePincite(address)
