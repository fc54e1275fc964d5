"""Every data folder that a release has written must open whole, in place and as a backup."""

import tarfile

import pytest

from pincite.domain.system import Account
from pincite.service.api import Pincite
from tests.care.make_folder import CAPEX, CONTRACT, FOLDERS, MADE
from tests.conftest import open_pincite


@pytest.mark.parametrize("restored", [False, True], ids=["in place", "restored"])
@pytest.mark.parametrize("archive", sorted(FOLDERS.glob("*.tar.gz")), ids=lambda path: path.name)
def test_a_committed_folder_opens_whole(archive, restored, tmp_path):
    if restored:
        with archive.open("rb") as file:
            assert (running := open_pincite(tmp_path)).restore(file.read).backup.documents == 6
    else:
        with tarfile.open(archive) as tar:
            tar.extractall(tmp_path, filter="data")
        running = open_pincite(tmp_path)
    alice, bob = (Pincite(running.workspace, account=Account(name)) for name in ("alice", "bob"))

    (earlier,) = alice.history()
    assert earlier.value == alice.ask(CAPEX).value == 187
    assert alice.recheck(earlier.trace).holds
    assert alice.search("paid leave")[0].document == "library/people/handbook.md"
    assert alice.page_image(CONTRACT, 1).startswith(b"\x89PNG")
    (cell,) = alice.review([MADE], scope=[CONTRACT], saved_only=True)
    assert (cell.value, cell.decision.comment) == ("2024-03-04", "Signed a day later")
    assert [hold.reason for hold in alice.holds()] == ["Tidewater dispute"]
    _, pages = bob.read(CONTRACT)
    assert (len(bob.documents()), len(pages)) == (2, 2) and "State of [REDACTED]" in pages[1].text
    verification = alice.verify_trace()
    assert verification.ok and verification.erased
    found = {each.check: each.status for each in alice.examine(quick=True)}
    assert {found[check] for check in ("settings", "store", "originals", "index", "policy")} == {"ok"}

    assert not alice.add([], text_only=True, reread=True).failed
    assert "reading" not in {each.check for each in alice.examine(quick=True)}
    (cell,) = alice.review([MADE], scope=[CONTRACT], saved_only=True)
    assert (cell.value, len(alice.holds()), alice.ask(CAPEX).value) == ("2024-03-04", 1, 187)
