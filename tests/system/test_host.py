import os
import pwd
import threading

import pytest

from pincite.domain.system import Account
from pincite.system import files, host


def test_the_account_ignores_the_environment(monkeypatch):
    for name in ("USER", "LOGNAME", "USERNAME"):
        monkeypatch.setenv(name, "someone-else")
    account = host.current_account()
    assert account.name == pwd.getpwuid(os.getuid()).pw_name
    assert set(host.account_named(account.name).groups) <= set(account.groups) != set()


def test_a_name_without_an_account_has_no_groups():
    assert host.account_named("no such person") == Account("no such person")


def test_the_home_is_named_but_not_created(monkeypatch, tmp_path):
    monkeypatch.setenv("PINCITE_HOME", str(tmp_path / "home"))
    assert files.data_home() == tmp_path / "home"
    assert not files.data_home().exists()
    monkeypatch.delenv("PINCITE_HOME")
    assert files.data_home().name == "pincite"


def test_a_lock_makes_another_thread_wait_and_say_so(tmp_path):
    waiting, order = threading.Event(), []

    def second():
        with files.file_lock(tmp_path / "lock", on_wait=waiting.set):
            order.append("second")

    thread = threading.Thread(target=second)
    with files.file_lock(tmp_path / "lock"):
        thread.start()
        assert waiting.wait(30)
        order.append("first")
    thread.join()
    assert order == ["first", "second"]


def test_shared_locks_do_not_wait(tmp_path):
    path = tmp_path / "lock"
    with files.file_lock(path, shared=True), files.file_lock(path, shared=True, on_wait=pytest.fail):
        assert path.exists()


def test_replacing_keeps_the_mode_and_leaves_the_old_file_on_failure(tmp_path):
    path = tmp_path / "file"
    files.write_atomically(path, b"one")
    assert path.stat().st_mode & 0o777 == 0o600
    path.chmod(0o640)
    files.write_atomically(path, b"two")
    with pytest.raises(ZeroDivisionError), files.replacing(path) as file:
        file.write(b"%d" % (1 / 0))
    assert (path.read_bytes(), path.stat().st_mode & 0o777, os.listdir(tmp_path)) == (b"two", 0o640, ["file"])
