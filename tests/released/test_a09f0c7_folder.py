"""`a09f0c7.home.tar.xz` is a whole data folder as that commit left it, with the demo library and the collection `firm`.

Its administrator alice asked a question, corrected a review's cell, linked a side letter to a lease and purged
`draft.txt`. She held the folder `matter` and one message of a mailbox, and denied bob another message, the folder
`closed`, a contract's third page and all amounts. `advice.html` has the words of `closed/advice.txt`.
"""

import tarfile
from pathlib import Path

import pytest

from pincite import Account, DeniedError, Pincite
from tests.care.make_folder import CAPEX, CONTRACT, MADE
from tests.conftest import open_pincite


@pytest.fixture
def alice(tmp_path):
    with tarfile.open(Path(__file__).with_name("a09f0c7.home.tar.xz")) as tar:
        tar.extractall(tmp_path, filter="data")
    return open_pincite(tmp_path / "home", account=Account("alice"))


@pytest.fixture
def bob(alice):
    return Pincite(alice.workspace, account=Account("bob"))


@pytest.mark.parametrize("is_read_again", [False, True], ids=["as stored", "read again"])
def test_it_opens_whole(alice, bob, is_read_again):
    if is_read_again:
        assert not alice.add([], text_only=True, reread=True).failed

    assert len(alice.documents()) == 15
    (earlier,) = alice.history()
    assert earlier.value == alice.ask(CAPEX).value == 187 and alice.recheck(earlier.trace).holds
    (cell,) = alice.review([MADE], scope=[CONTRACT], saved_only=True)
    assert (cell.value, cell.decision.comment) == ("2024-03-04", "Signed a day later")
    assert "£90,000" in " ".join(alice.amendments("lease.txt").text)
    assert {hold.reason for hold in alice.holds()} == {"Deposit dispute", "Tidewater dispute"}
    assert [page.number for page in bob.read(CONTRACT)[1]] == [1, 2]
    assert bob.grep("zqlunch") and not bob.grep("zqsettle")
    assert alice.verify_trace().ok
    found = {each.check: each.status for each in alice.examine()}
    assert {found[check] for check in ("store", "originals", "index", "trace")} == {"ok"}


def test_what_it_left_open_is_closed(alice, bob):
    shown = repr([bob.documents(), bob.timeline()])
    assert "Deposit" in shown and "12,000" not in shown and not bob.grep("zqadvice")


def test_a_message_is_still_bound_by_its_name_there(alice):
    name, _ = alice.read("2025-03-05 1000 Deposit $12,000.eml")
    assert name in {hold.document for hold in alice.holds()} and "Deposit" not in name
    with pytest.raises(DeniedError, match="legal hold"):
        alice.remove([name], confirm=bool)
    alice.lift_hold(["firm/mail.mbox/2025-03-05 1000 Deposit $12,000.eml"])
    assert alice.remove([name], confirm=bool) == [name]
    alice.add([], text_only=True, reread=True)
    assert not alice.grep("zqdeposit") and len(alice.documents()) == 14


def test_a_deny_follows_the_text_of_a_renamed_message(alice, bob, tmp_path):
    (page,) = alice.read(alice.grep("zqsettle")[0].document)[1]
    (tmp_path / "printed.txt").write_text(page.text)
    alice.add([tmp_path / "printed.txt"], collection="more", text_only=True)
    alice.grant(["p", "legal", "more/**", "*", "allow"])
    assert len(alice.grep("zqsettle")) == 2 and not bob.grep("zqsettle")
