"""What can be shown of Windows on any system. `packaging/proof/on_windows.py` runs the rest."""

import os

import pytest

from pincite.domain.system import Account
from pincite.gate.library.restoring import is_backed_up
from pincite.policy.policy import Policy
from pincite.system import host, windows_names
from tests.conftest import open_pincite

ALICE = Account("CORP\\Alice", ("BUILTIN\\Users", "CORP\\Legal Team", "\\Everyone"))


@pytest.mark.parametrize(
    ("wanted", "given"),
    [("RE: x?.eml", "RE_ x_.eml"), ("CON", "_CON"), ("nul.txt", "_nul.txt"), ("end.", "end_"), ("Ü 1.pdf", "Ü 1.pdf")],
)
def test_a_file_gets_a_name_that_windows_allows(wanted, given):
    assert windows_names.file_name(wanted) == given


@pytest.mark.parametrize(
    ("plain", "long"), [(r"C:\a\b", r"\\?\C:\a\b"), (r"\\files\legal\a", r"\\?\UNC\files\legal\a")]
)
def test_a_path_has_a_long_spelling_and_a_plain_one(plain, long):
    assert windows_names.long_spelling(plain) == windows_names.long_spelling(long) == long
    assert windows_names.plain_spelling(long) == windows_names.plain_spelling(plain) == plain


@pytest.mark.parametrize("name", ["originals/..\\..\\x", "C:x.toml", "a\\..\\..\\x.json", "index/a/NUL"])
def test_a_backup_cannot_name_a_file_outside_the_data_folder(monkeypatch, name):
    monkeypatch.setattr(host, "file_name", windows_names.file_name)
    assert not is_backed_up(name) and is_backed_up("index/text.lance/data/1.lance")


@pytest.mark.parametrize(
    ("subject", "is_granted"),
    [
        ("corp\\ALICE", True),
        ("user:CORP\\alice", True),
        ("alice", True),
        ("CORP\\Legal Team", True),
        ("group:BUILTIN\\Users", True),
        ("users", False),
        ("group:legal team", False),
        ("everyone", False),
    ],
)
def test_a_deny_binds_by_any_name_and_an_allow_only_by_a_sure_one(tmp_path, monkeypatch, subject, is_granted):
    monkeypatch.setattr(host, "account_named", lambda name: ALICE if name == "alice" else Account(name))
    lines = f"p, *, a/**, *, allow\np, {subject}, a/**, *, deny\np, {subject}, b/**, *, allow\n"
    rights = Policy(tmp_path).parse(lines.encode()).rights(ALICE)
    assert (rights.allows("read", "a/1.pdf"), rights.allows("read", "b/1.pdf")) == (False, is_granted)


def test_a_namesake_in_another_domain_gains_nothing(tmp_path, monkeypatch):
    admin = Account("CORP\\admin", ALICE.groups)
    monkeypatch.setattr(host, "account_named", lambda name: {"alice": ALICE, "admin": admin}.get(name, Account(name)))
    policy = Policy(tmp_path).parse(b"g, alice, admin\ng, CORP\\alice, admin\n")
    accounts = (ALICE, Account("OTHER\\alice", ALICE.groups), admin)
    assert [policy.rights(account).allows("admin") for account in accounts] == [True, False, False]


def test_serve_says_that_it_needs_linux_and_no_private_library_stands_in_for_a_socket(cli, demo_home, monkeypatch):
    monkeypatch.setattr(host, "can_serve", False)
    monkeypatch.setattr(host, "name", "Windows")
    status, _, error = cli("serve")
    assert status == 1 and "only on Linux. On Windows" in error
    assert cli("list")[0] == 0
    monkeypatch.setenv("PINCITE_SOCKET", "pincite.sock")
    assert "only on Linux" in cli("list")[2]


def test_a_file_that_is_in_use_is_named_and_keeps_its_version(tmp_path, monkeypatch):
    (folder := tmp_path / "papers").mkdir()
    (note := folder / "note.txt").write_text("The rent is due monthly.")
    pincite, open_file = open_pincite(tmp_path / "home"), type(note).open
    pincite.add([folder], text_only=True)

    def refuse_the_note(path, *mode, **options):
        if path == note:
            raise PermissionError(13, os.strerror(13))
        return open_file(path, *mode, **options)

    monkeypatch.setattr(type(note), "open", refuse_the_note)
    (failure,) = pincite.add([folder], text_only=True).failed
    assert failure.path == str(note) and "cannot be opened" in failure.reason
    assert [match.document for match in pincite.grep("monthly")] == ["papers/note.txt"]


@pytest.mark.parametrize("subject", ["CORP\\Legal Team", "group:Legal Team", "legal team", "walled"])
@pytest.mark.parametrize(("sid", "is_denied"), [("S-1-5-21-1-2-3-1104", True), ("S-1-5-5-0-99", False)])
def test_a_deny_binds_while_a_group_cannot_be_looked_up(tmp_path, monkeypatch, subject, sid, is_denied):
    monkeypatch.setattr(host, "account_named", lambda name: Account(name, ("users",) if name == "bob" else ()))
    monkeypatch.setattr(host, "group_members", lambda name: [] if name == "builtin\\guests" else None)
    lines = (
        f"g, CORP\\Board, walled\np, *, a/**, *, allow\np, {subject}, a/1.pdf, *, deny\np, {subject}, b/**, *, allow\n"
        "p, bob, a/2.pdf, *, deny\np, BUILTIN\\Guests, a/2.pdf, *, deny\np, user:carol, a/2.pdf, *, deny\n"
    )
    rights = Policy(tmp_path).parse(lines.encode()).rights(Account("CORP\\Alice", (sid, "\\Everyone")))
    assert [rights.allows("read", name) for name in ("a/1.pdf", "a/2.pdf", "b/1.pdf")] == [not is_denied, True, False]
