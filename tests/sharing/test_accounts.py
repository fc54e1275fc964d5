"""A real `pincite serve` and its clients, each under a user id of its own. The ids need no entry in /etc/passwd."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections import Counter
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path

import pytest

import pincite
from tests.conftest import only_the_trained_models

pytestmark = pytest.mark.skipif(os.getuid() != 0, reason="Only root can start processes under other accounts.")

SERVICE, ANN, BOB, LEGAL = 61_001, 61_002, 61_003, 61_004
FIGURE = "What was Harbourlight's net income in {}?"
POLICY = f"""\
g, user:{SERVICE}, admin
p, user:{ANN}, **, *, allow
p, user:{ANN}, **, add, allow
p, user:{ANN}, **, export, allow
p, user:{BOB}, library/**, *, allow
p, group:{LEGAL}, ann/**, read, allow
"""
LIBRARIES = {"PYTHONPATH": f"{Path(pincite.__file__).parents[1]}:{sysconfig.get_path('purelib')}"}


@cache
def python():
    """Ours may be in root's private folder. The system's does as well, if it is of the same version."""
    for candidate in (sys.executable, f"/usr/bin/python3.{sys.version_info.minor}"):
        with suppress(OSError, subprocess.CalledProcessError):
            subprocess.run([candidate, "-c", "import pincite.domain.system"], env=LIBRARIES, user=ANN, check=True)
            return candidate
    return pytest.skip("Other accounts cannot run this Python or read this checkout.")


class Machine:
    def __init__(self, folder, stack):
        self.folder, self.home, self._stack = folder, folder / "service" / "home", stack

    def start(self, account, *arguments, groups=(), **environment):
        environment |= LIBRARIES | {"PINCITE_HOME": str(self.home), "PINCITE_MODELS": str(self.folder / "models")}
        pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE) | {"stderr": subprocess.STDOUT, "text": True}
        identity = {"user": account, "group": account, "extra_groups": groups}
        process = subprocess.Popen([python(), *arguments], cwd=self.folder, env=environment, **identity, **pipes)
        self._stack.enter_context(process)
        self._stack.callback(process.terminate)
        return process

    def own_folder(self, name, account):
        (self.folder / name).mkdir()
        os.chown(self.folder / name, account, account)
        return self.folder / name


class Client:
    def __init__(self, machine, account, **options):
        self.account = account
        self._process = machine.start(account, Path(__file__).with_name("commands.py"), **options)
        assert self._process.stdout.readline() == "ready\n"

    def send(self, *arguments):
        print(json.dumps(list(map(str, arguments))), file=self._process.stdin, flush=True)

    def receive(self):
        return json.loads(self._process.stdout.readline())

    def __call__(self, *arguments):
        self.send(*arguments)
        return self.receive()


@pytest.fixture(scope="module")
def machine(filled_home):
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        os.chmod(folder, 0o755)
        machine = Machine(Path(folder), stack)
        only_the_trained_models(machine.folder / "models")
        shutil.copytree(filled_home, machine.own_folder("service", SERVICE) / "home")
        (machine.home / "policy.csv").write_text(POLICY)
        for path in (machine.home, *machine.home.rglob("*")):
            os.chown(path, SERVICE, SERVICE)
        service = machine.start(SERVICE, "-m", "pincite", "serve")
        assert any(line.startswith("Serving") for line in service.stdout)
        yield machine
        service.terminate()
        assert service.wait() == 0 and not list(machine.folder.glob("service/*.sock"))


@pytest.fixture(scope="module")
def clients(machine):
    """Ann, Bob claiming to be root, Bob holding the group LEGAL, and five more."""
    first = [Client(machine, ANN), Client(machine, BOB, USER="root", LOGNAME="root")]
    return [*first, Client(machine, BOB, groups=[LEGAL]), *(Client(machine, n) for n in (ANN, BOB, ANN, BOB, ANN))]


@pytest.fixture(scope="module")
def admin(machine):
    return Client(machine, SERVICE)


def test_neither_account_can_read_the_folder(machine):
    assert (machine.home.stat().st_mode & 0o777, machine.home.stat().st_uid) == (0o700, SERVICE)
    for account in (ANN, BOB):
        for attempt in ("os.listdir(home)", "open(home + '/policy.csv')"):
            script = f"import os; home = os.environ['PINCITE_HOME']; {attempt}"
            assert "PermissionError" in machine.start(account, "-c", script).stdout.read()


def test_neither_poses_as_the_other_or_sees_the_others_history(clients):
    ann, bob, *_ = clients
    anns, bobs = ann("ask", FIGURE.format(2024))[1], bob("ask", FIGURE.format(2023))[1]
    assert anns["outcome"] == bobs["outcome"] == "answered"
    for client, own, other, others in ((ann, anns, bob, bobs), (bob, bobs, ann, anns)):
        assert set(client("history")[1]) == {own["question"]}
        assert {run["user"] for run in client("trace", "list")[1]} == {str(client.account)}
        assert client("trace", "show", others["trace"])[0] == 1
        assert client("list", "--as", other.account)[0] == client("trace", "search", "income")[0] == 4
        assert client("policy", "grant", client.account, "--role", "admin")[0] == 4


def test_files_are_read_and_written_with_the_callers_rights(machine, clients):
    ann, bob, bob_in_legal, *_ = clients
    folder = machine.own_folder("ann", ANN)
    folder.chmod(0o700)
    for name in ("own.txt", "closed.txt"):
        (folder / name).write_text("The codeword is lantern.")
    (folder / "closed.txt").chmod(0o600)
    (folder / "link.csv").symlink_to(machine.home / "policy.csv")
    status, report, _ = ann("add", folder, machine.home / "policy.csv", "--text-only")
    assert (status, report["added"], len(report["failed"])) == (1, 1, 3)
    assert [match["document"] for match in ann("grep", "lantern|admin", "--in", "ann")[1]] == ["ann/own.txt"]
    assert (bob("read", "ann/own.txt")[0], bob_in_legal("read", "ann/own.txt")[0]) == (1, 0)

    (folder / "own.txt").chmod(0o600)
    assert "Permission denied" in ann("add", folder / "own.txt", "--text-only")[1]["failed"][0]["reason"]
    assert ann("read", "ann/own.txt")[0] == 0

    assert ann("terms", "income", "--out", folder / "terms.csv")[0] == 0
    assert (folder / "terms.csv").stat().st_uid == ANN
    assert ann("terms", "income", "--out", machine.home / "terms.csv")[0] != 0
    assert not (machine.home / "terms.csv").exists()


def test_eight_clients_at_once_lose_no_request_and_no_record(clients, admin):
    before = {run["id"] for run in admin("trace", "list", "--limit", 1000)[1]}
    for client in clients:
        client.send("search", "net income")
        client.send("ask", FIGURE.format(2024 if client.account == ANN else 2023))
        client.send("grep", "income")
    results = [[client.receive() for _ in range(3)] for client in clients]
    assert all(status == 0 and output for three in results for status, output, _ in three), results
    runs = [
        r for r in admin("trace", "list", "--limit", 1000)[1] if r["id"] not in before and r["user"] != str(SERVICE)
    ]
    outcomes = {"search": "done", "ask": "answered", "grep": "done"}
    assert Counter((run["user"], run["command"], run["outcome"]) for run in runs) == {
        (str(account), *outcome): 4 for account in (ANN, BOB) for outcome in outcomes.items()
    }
    users = {run["id"]: run["user"] for run in runs}
    assert [users[three[1][1]["trace"]] for three in results] == [str(client.account) for client in clients]
    assert admin("trace", "verify")[1]["ok"]
