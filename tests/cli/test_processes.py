"""What only real processes show: kills, concurrency, Ctrl-C, the network, and a real model."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest

from demo.library import write_annual_report
from tests.scripted import NEEDS_THE_MODEL

SMALL_MODEL = '[models]\nchat = "smollm2-135m"\n'


def start(*arguments, **options):
    command = [sys.executable, "-m", "pincite", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("PINCITE_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


def write_books(folder, count, pages=150):
    folder.mkdir()
    for book in range(count):
        (folder / f"{book}.txt").write_text("\f".join(f"Book{book} page{page} text." for page in range(pages)))


@pytest.mark.parametrize("moment", ["library.duckdb", "originals/*", "index/*.lance/data/*"])
def test_a_killed_add_leaves_whole_documents_and_the_next_run_finishes(cli, home, tmp_path, moment):
    write_books(tmp_path / "books", 16)
    adding = start("add", tmp_path / "books", "--text-only")
    while adding.poll() is None and not any(home.glob(moment)):
        time.sleep(0.002)
    adding.kill()
    adding.communicate()
    for document in cli("list", "--json")[1]:
        assert "page149" in cli("read", document["document"], "--page", 150)[1]
    status, report, _ = cli("add", tmp_path / "books", "--text-only", "--json")
    assert status == 0 and report["added"] + report["unchanged"] == 16
    assert len(cli("search", "page149", "--limit", 40, "--json")[1]) == 16


def test_commands_at_once_all_work(cli, home, tmp_path):
    write_books(tmp_path / "one", 3)
    write_books(tmp_path / "two", 3)
    running = [start("add", tmp_path / name, "--text-only") for name in ("one", "two")] + [start("search", "page7")]
    assert [(process.communicate(), process.returncode)[1] for process in running] == [0, 0, 0]
    assert len(cli("list", "--json")[1]) == 6


def test_replaced_and_removed_text_never_answers_again(cli, home, tmp_path):
    write_books(tmp_path / "books", 2)
    cli("add", tmp_path / "books", "--text-only")
    (tmp_path / "books" / "0.txt").write_text("Rewritten.")
    report = cli("add", tmp_path / "books", "--text-only", "--json")[1]
    assert (report["added"], report["unchanged"]) == (1, 1)
    assert cli("search", "Book0", "--json")[1] == []
    assert cli("remove", "books/1.txt", "--yes")[0] == 0
    assert cli("search", "Book1", "--json")[1] == []


def test_a_collection_is_bound_to_its_folder(cli, home, tmp_path):
    for parent in ("a", "b"):
        write_annual_report(tmp_path / parent / "reports" / "r.pdf")
    cli("add", tmp_path / "a" / "reports", "--text-only")
    status, _, errors = cli("add", tmp_path / "b" / "reports", "--text-only")
    assert status == 2 and "--collection" in errors


def test_vectors_come_only_when_asked_for_and_find_by_meaning(cli, demo_home, demo_folder):
    question = "reimbursement deadline"
    assert cli("search", question, "--json")[1] == []
    cli("add", demo_folder)
    assert cli("search", question, "--json")[1] == []
    (demo_home / "settings.toml").write_text("[adding]\nvectors = true\n")
    assert cli("add", demo_folder, "--json")[1]["added"] == 0
    assert any("Claims must be filed" in hit["text"] for hit in cli("search", question, "--json")[1][:2])


def test_ctrl_c_during_a_model_call_is_traced(cli, demo_home):
    (demo_home / "settings.toml").write_text(SMALL_MODEL)
    asking = start("ask", NEEDS_THE_MODEL)
    assert any("model" in line for line in asking.stderr)
    asking.send_signal(signal.SIGINT)
    out, _ = asking.communicate()
    assert asking.returncode == 130 and "Stopped" in out
    assert cli("trace", "list", "--json")[1][0]["outcome"] == "cancelled"


def test_a_whole_run_with_real_models_opens_no_socket_and_writes_nothing_outside_its_home(home, tmp_path, demo_folder):
    """The sockets are watched below Python, where the native libraries would open them."""
    (tmp_path / "watch.c").write_text(
        "#include <fcntl.h>\n#include <stdlib.h>\n#include <unistd.h>\n"
        'static int seen(void) { close(open(getenv("SOCKET_LOG"), O_CREAT, 0600)); return -1; }\n'
        "int connect() { return seen(); }\nint getaddrinfo() { return seen(); }\nint sendmmsg() { return seen(); }\n"
    )
    subprocess.run(["cc", "-shared", "-fPIC", "-o", tmp_path / "watch.so", tmp_path / "watch.c"], check=True)
    account = tmp_path / "account"
    account.mkdir()
    environment = {key: value for key, value in os.environ.items() if not key.startswith(("CI", "ORT_", "XDG_"))}
    environment |= {"HOME": str(account), "LD_PRELOAD": str(tmp_path / "watch.so"), "SOCKET_LOG": str(tmp_path / "log")}
    home.mkdir()
    (home / "settings.toml").write_text(SMALL_MODEL)

    assert start("add", demo_folder, env=environment).wait() == 0
    answer = json.loads(start("ask", NEEDS_THE_MODEL, "--json", env=environment).communicate()[0])

    # So small a model may well decline. What it must never do is get a wrong figure through.
    assert answer["usage"]["output_tokens"] > 0 and (answer["outcome"], answer["value"]) in [
        ("answered", 27),
        ("insufficient", None),
    ]
    assert not (tmp_path / "log").exists() and not list(account.iterdir())
    control = "from socket import *; own = create_server(('127.0.0.1', 0)); socket().connect_ex(own.getsockname())"
    subprocess.run([sys.executable, "-c", control], env=environment, check=True)
    assert (tmp_path / "log").exists()
