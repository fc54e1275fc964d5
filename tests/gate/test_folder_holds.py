"""A hold on a folder covers the papers that are added to it later."""

import pytest

from pincite import DeniedError


@pytest.fixture
def office(office_with):
    return office_with(
        {"smith/claim.txt": "The claim.", "smith/old/note.txt": "A note.", "jones/brief.txt": "A brief."}
    )


def add_later(office, *names):
    for name in names:
        (office.folder / name).write_text(f"Written as {name}.")
    return office.admin.add([office.folder], text_only=True)


def held(office):
    return {hold.document.removeprefix("firm/") for hold in office.admin.holds()}


@pytest.mark.parametrize("scope", ["firm/smith", "firm/smith/", "firm/smith/**", "*/smith/*.txt"])
def test_a_later_paper_is_held_until_the_hold_is_lifted(office, scope):
    office.admin.place_hold([scope], "Smith v Jones")
    add_later(office, "smith/reply.txt", "jones/reply.txt")
    assert held(office) == {"smith/claim.txt", "smith/old/note.txt", "smith/reply.txt"}
    with pytest.raises(DeniedError, match="legal hold"):
        office.admin.remove(["firm/smith/reply.txt"], confirm=bool, purge=True)
    (office.folder / "smith/reply.txt").write_text("Changed.")
    assert "legal hold" in add_later(office).failed[0].reason

    assert len(office.admin.lift_hold([scope.replace("/**", "")])) == 3
    add_later(office, "smith/last.txt")
    assert held(office) == set() and office.admin.verify_trace().ok


def test_one_paper_can_be_let_go_and_the_folder_stays_held(office):
    office.admin.place_hold(["firm/jones/**"], "Jones")
    assert office.admin.lift_hold(["brief.txt"]) == ["firm/jones/brief.txt"]
    assert held(office) == {"jones/**"}
    add_later(office, "jones/reply.txt")
    assert held(office) == {"jones/reply.txt"}


def test_lifting_one_folder_leaves_what_another_hold_covers(office):
    office.admin.place_hold(["firm/smith/old"], "First")
    office.admin.place_hold(["firm/smith"], "Second")
    assert office.admin.lift_hold(["firm/smith/old"]) == []
    assert {hold.reason for hold in office.admin.holds()} == {"Second"} and len(held(office)) == 2
    assert "store" not in {each.check for each in office.admin.examine() if each.status != "ok"}
