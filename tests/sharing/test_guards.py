"""What the service refuses, and how a command finds it."""

import os
import re
import socket
from pathlib import Path, PurePath

import msgspec
import pytest

from pincite import __version__
from pincite.domain.errors import PinciteError, PolicyError, UsageError
from pincite.domain.system import Account
from pincite.ingest.discovery import AddOrder, Listing
from pincite.ingest.handover import Piece
from pincite.service.api import Pincite
from pincite.sharing import server, wire
from pincite.sharing.address import connect_to, find_service
from pincite.sharing.methods import METHODS, method_named


def test_every_call_can_be_decoded_and_none_takes_a_path_that_could_be_opened():
    def own_types(name):
        method = method_named(name)
        kinds = [*method.values.values(), *(callback.gives for callback in method.callbacks.values())]
        return re.findall(r"CustomType\(cls=<class '([\w.]+)'", repr(msgspec.inspect.multi_type_info(kinds)))

    assert {kind.rpartition(".")[2] for name in METHODS for kind in own_types(name)} == {"PurePath"}


def test_a_malformed_call_is_refused_with_its_cause(remote, address):
    def framed(**fields):
        data = msgspec.json.encode({"type": "Call", "version": __version__, "arguments": {}} | fields)
        return len(data).to_bytes(4, "big") + data

    refusals = {
        "no call 'add'": framed(method="add", arguments={"paths": ["/"]}),
        "no call '_task'": framed(method="_task"),
        "unknown field `user`": framed(method="history", user="ann"),
        "takes no 'account'": framed(method="history", arguments={"account": "ann"}),
        "Expected `int`": framed(method="history", arguments={"limit": "all"}),
        "missing a required argument": framed(method="read"),
        "Restart the service": framed(method="history", version="0.0.0"),
        "not a message": b"\0\0\0\2\x80\4",
        "over the service's limit": b"GET / HTTP/1.1\r\n",
    }
    for cause, data in refusals.items():
        with connect_to(address) as connection:
            connection.sendall(data)
            assert cause in wire.receive(connection, wire.Failed).message
    assert remote.documents()


def test_a_file_holds_what_the_client_sent_whatever_path_it_names(remote, tmp_path):
    def add(folder, file):
        order = AddOrder([Listing(PurePath(folder), True, [PurePath(file)], [], [])], "sent", text_only=True)
        pieces = [Piece(), Piece(b"What the client sent.")]
        return remote._call("add_sent", order, False, lambda _: 21, lambda _: "", lambda *_: pieces.pop(), bool, bool)

    (tmp_path / "private.txt").write_text("What only the service can read.")
    assert add(tmp_path, tmp_path / "private.txt").added == 1
    assert remote.read("sent/private.txt")[1][0].text == "What the client sent."
    for file in (tmp_path / ".." / "a.txt", "/elsewhere/a.txt", "a.txt"):
        with pytest.raises(UsageError, match="not a plain path"):
            add(tmp_path, file)
    with pytest.raises(UsageError, match="both a folder and a file"):
        add(tmp_path, tmp_path)


def test_one_account_cannot_take_every_thread(remote, monkeypatch):
    def confirm(_names):
        return remote.documents()

    monkeypatch.setattr(server, "CALLS_PER_ACCOUNT", 1)
    with pytest.raises(PinciteError, match="calls under way"):
        remote.remove(["library"], confirm=confirm)


def test_a_fault_in_the_service_quotes_nothing_and_ends_only_its_call(remote, monkeypatch, caplog):
    def fail(*_):
        raise KeyError("zq" + "vexillum")

    monkeypatch.setattr("pincite.gate.tools.Tools.open", fail)
    with pytest.raises(PinciteError, match="KeyError") as raised:
        remote.open("anything")
    assert "in fail" in caplog.text and "zqvexillum" not in caplog.text + str(raised.value)
    assert remote.documents()


def test_a_faulty_policy_is_quoted_only_to_the_folders_owner(pincite, demo_home):
    (demo_home / "policy.csv").write_text("p, ann, merger/**, raed, deny\n")
    with pytest.raises(PolicyError, match="raed"):
        pincite.documents()
    with pytest.raises(PolicyError, match="has a fault") as raised:
        Pincite(pincite.workspace, account=Account("ann")).documents()
    assert "raed" not in str(raised.value)


def test_starting_makes_the_folder_private_and_replaces_only_a_dead_socket(demo_home, address, serve):
    address.write_text("Mine.")
    with pytest.raises(PinciteError, match="something else has that name"):
        serve(demo_home)
    address.unlink()
    with socket.socket(socket.AF_UNIX) as killed:
        killed.bind(str(address))
    demo_home.chmod(0o755)
    with serve(demo_home), pytest.raises(PinciteError, match=r"listening at .* already"):
        serve(demo_home)
    assert demo_home.stat().st_mode & 0o777 == 0o700 and not address.exists()


def test_a_stopped_service_is_reported_and_no_private_library_stands_in(cli, address, monkeypatch):
    monkeypatch.delenv("PINCITE_HOME", raising=False)
    monkeypatch.setenv("XDG_DATA_HOME", str(address.parent))
    monkeypatch.setattr("pincite.sharing.address.SYSTEM_SOCKET", address)
    status, _, errors = cli("list")
    assert status == 1 and "is not running" in errors and not list(address.parent.iterdir())
    monkeypatch.setenv("PINCITE_HOME", str(address.parent / "own"))
    assert cli("list")[0] == cli("list")[0] == 0


def test_the_socket_beside_the_folder_is_used_while_its_owner_listens(address, monkeypatch):
    monkeypatch.setenv("PINCITE_HOME", str(address))
    address.mkdir()
    beside = Path(f"{address.resolve()}.sock")
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(beside))
        assert find_service() is None
        listener.listen()
        assert find_service() == beside
        if os.getuid() == 0:
            os.chown(beside, 61_009, -1)
            assert find_service() is None
