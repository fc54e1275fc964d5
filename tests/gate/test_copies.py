"""Denies and legal holds follow content, and so do purges."""

import shutil
from email.message import EmailMessage
from zipfile import ZipFile

import pytest

from demo.library import write_annual_report
from pincite.domain.audit import TraceQuery
from pincite.domain.errors import DeniedError, NotFoundError, UsageError
from pincite.gate.task import RightsWithdrawnError
from pincite.gate.tools import Tools
from tests.gate.test_removal import SECRET, files_holding

MERGER = f"The codeword is {SECRET}."
OPEN = "p, mallory, **, *, allow"
DENY = "p, mallory, firm/merger.txt, *, deny"


def renamed(folder):
    (folder / "merger.txt").rename(folder / "notes.txt")
    return "firm/notes.txt"


def copied(folder):
    shutil.copy(folder / "merger.txt", folder / "notes.txt")
    return "firm/notes.txt"


def zipped(folder):
    with ZipFile(folder / "box.zip", "w") as archive:
        archive.write(folder / "merger.txt", "notes.txt")
    return "firm/box.zip/notes.txt"


def mailed(folder):
    message = EmailMessage()
    message.set_content("See attached.")
    message.add_attachment((folder / "merger.txt").read_bytes(), maintype="text", subtype="plain", filename="notes.txt")
    (folder / "mail.eml").write_bytes(bytes(message))
    return "firm/mail.eml/notes.txt"


@pytest.fixture
def office(office_with):
    office = office_with({"merger.txt": MERGER, "menu.txt": "Soup."})
    office.policy(OPEN, DENY)
    return office


def rescan(office, **options):
    return office.admin.add([office.folder], text_only=True, **options)


@pytest.mark.parametrize("move", [renamed, copied, zipped, mailed])
def test_denied_content_stays_closed_until_an_administrator_releases_it(office, move):
    admin, user, name = office.admin, office.user, move(office.folder)

    (notice,) = rescan(office).notices

    assert notice.startswith(f"{name}: it has the same content as firm/merger.txt") and "policy release" in notice
    assert name not in [document.name for document in user.documents()]
    assert user.search(SECRET) == user.grep(SECRET) == []
    with pytest.raises(NotFoundError):
        user.read(name)
    (warning,) = [each for each in admin.check_policy().warnings if "no account" not in each.message]
    assert warning.line == 3 and warning.message.startswith(f"This also closes {name}")
    assert "same content" in admin.explain("mallory", "read", name).reason
    assert "mallory" not in [viewer.name for viewer in admin.viewers(name)[1]]
    with pytest.raises(DeniedError):
        user.release_copies([name])

    release = admin.release_copies([name])

    assert [(each.name, each.change, each.documents) for each in release.effects] == [("mallory", "gains", 1)]
    assert [match.document for match in user.grep(SECRET)] == [name] and not rescan(office).notices
    assert admin.search_trace(TraceQuery(tool="policy release", document=name, event="change"))


def test_a_later_deny_follows_to_a_released_copy_and_says_so(office):
    name = copied(office.folder)
    rescan(office)
    office.admin.release_copies(["notes.txt"])
    with pytest.raises(NotFoundError, match="closed as a copy"):
        office.admin.release_copies(["notes.txt"])
    change = office.admin.grant(["p", "mallory", "merger.txt", "grep", "deny"])
    assert name in change.notices[0] and office.user.grep(SECRET) == [] and office.user.search(SECRET)


def test_pages_and_classes_stay_closed_in_a_copy(office_with, tmp_path):
    write_annual_report(tmp_path / "firm" / "report.pdf")
    shutil.copy(tmp_path / "firm" / "report.pdf", tmp_path / "firm" / "copy.pdf")
    office = office_with()
    office.policy(OPEN, "p, mallory, firm/report.pdf#2, read, deny", "p, mallory, firm/report.pdf#3-, see:amount, deny")
    pages = office.user.read("copy.pdf")[1]
    assert pages == office.user.read("report.pdf")[1] != office.admin.read("copy.pdf")[1]
    assert 2 not in [page.number for page in pages] and "[REDACTED]" in pages[-1].text + pages[-2].text


def test_what_no_deny_covered_when_it_moved_is_not_closed_by_a_later_rule(office):
    (office.folder / "menu.txt").rename(office.folder / "lunch.txt")
    rescan(office)
    office.policy(OPEN, "p, mallory, firm/menu*, *, deny")
    assert office.user.read("lunch.txt")[1][0].text == "Soup."


def test_the_trace_does_not_show_closed_content_under_a_name_that_it_once_had(office):
    office.policy(OPEN, "p, mallory, **, audit, allow")
    office.admin.read("merger.txt")
    name = renamed(office.folder)
    rescan(office)
    assert office.user.search_trace(TraceQuery(text=SECRET))
    office.admin.grant(["p", "mallory", name, "read", "deny"])
    assert not office.user.search_trace(TraceQuery(text=SECRET))


def test_a_run_stops_when_a_new_copy_closes_what_it_has_read(office):
    office.policy(OPEN, "p, mallory, firm/board/**, *, deny")
    with office.user.workspace.gate.task(office.user._account, "test") as task:
        Tools(task).read("merger.txt")
        (office.folder / "board").mkdir()
        shutil.copy(office.folder / "merger.txt", office.folder / "board")
        assert rescan(office).notices[0].startswith("firm/merger.txt: it has the same content as firm/board/")
        with pytest.raises(RightsWithdrawnError):
            task.record("move")


def test_whoever_adds_a_copy_is_not_told_a_name_that_is_closed_to_them(office):
    office.policy(OPEN, DENY, "p, mallory, **, add, allow")
    copied(office.folder)
    (notice,) = office.user.add([office.folder / "notes.txt"], text_only=True).notices
    assert "another document" in notice and "merger" not in notice


@pytest.mark.parametrize("move", [renamed, zipped])
def test_a_hold_follows_content(office, move):
    office.policy()
    admin = office.admin
    admin.place_hold(["merger.txt"], "Dispute")
    name = move(office.folder)
    assert any(notice.startswith(f"{name}: it is under legal hold") for notice in rescan(office).notices)
    assert {hold.document: hold.copy_of for hold in admin.holds()} == {"firm/merger.txt": "", name: "firm/merger.txt"}
    outermost = "/".join(name.split("/")[:2])
    for purge in (False, True):
        with pytest.raises(DeniedError, match="legal hold"):
            admin.remove([outermost], confirm=bool, purge=purge)
    with pytest.raises(UsageError, match="held as a copy"):
        admin.lift_hold([name])
    admin.lift_hold(["merger.txt"])
    assert admin.holds() == [] and admin.remove([outermost], confirm=bool)


def test_held_content_is_not_purged_by_its_earlier_name(office):
    office.admin.read("merger.txt")
    name = renamed(office.folder)
    rescan(office)
    office.admin.place_hold([name], "Dispute")
    with pytest.raises(DeniedError, match="legal hold"):
        office.admin.remove(["merger.txt"], confirm=bool, purge=True)


def test_a_purge_reaches_text_traced_under_an_earlier_name_and_spares_that_names_next_file(office):
    admin = office.admin
    admin.read("merger.txt")
    name = renamed(office.folder)
    (office.folder / "merger.txt").write_text("The successor is zqheir.")
    rescan(office)
    admin.read("merger.txt")

    admin.remove([name], confirm=bool, purge=True)

    assert files_holding(office.home, SECRET) == [] and files_holding(office.home / "trace", "zqheir")
    assert admin.verify_trace().ok


def test_a_purge_names_the_copy_that_keeps_the_text(office):
    copied(office.folder)
    rescan(office)
    notices = []
    office.admin.remove(["merger.txt"], confirm=bool, purge=True, on_notice=notices.append)
    assert notices == ["The same content is still in firm/notes.txt. Purge that too if it must go."]
    assert rescan(office).added == 0 and office.admin.read("notes.txt")[1][0].text == MERGER


def test_a_routine_add_leaves_a_purged_file_out_under_any_name_and_says_so(office):
    admin = office.admin
    admin.remove(["merger.txt"], confirm=bool, purge=True)
    copied(office.folder)
    report = rescan(office)
    assert (report.added, report.pages, report.failed) == (0, 0, ())
    assert [notice.partition(": left out, because it was purged")[0] for notice in report.notices] == [
        "firm/merger.txt",
        "firm/notes.txt",
    ]
    assert files_holding(office.home, SECRET) == []
    zipped(office.folder)
    assert "The kept original of firm/box.zip holds it" in rescan(office).notices[0]

    office.policy("p, mallory, **, add, allow")
    with pytest.raises(DeniedError, match="admin"):
        office.user.add([office.folder], purged_too=True)
    assert rescan(office, purged_too=True).added == 3
    assert len(admin.grep(SECRET)) == 3 and not rescan(office).notices
