"""A folder that is away loses nothing, and what people entered is there when a file returns."""

import pytest
from msgspec.structs import replace

from pincite.domain.reviews import Column
from tests.readers.samples import write, zipped

RENT = Column("rent", "amount", "What is the rent?")


@pytest.fixture
def share(library, docs):
    (share := docs / "matters" / "share").joinpath("deep").mkdir(parents=True)
    write(docs / "index.txt", "The firm's files.")
    write(docs / "matters" / "list.txt", "The matters.")
    write(share / "lease.txt", "The rent is £80,000 a year.")
    write(share / "deep" / "box.zip", zipped({"inner/note.txt": "A note."}))
    library.add([docs], text_only=True)
    library.correct_card("lease.txt", replace(library.open("lease.txt").document.card, title="The Alder lease"))
    library.decide(RENT, "lease.txt", "corrected", value="£90,000", comment="By the side letter")
    return share


def entries(library, name):
    (cell,) = library.review([RENT], scope=[name], saved_only=True)
    return library.open(name).document.card.title, cell.value, cell.decision.comment, cell.document.endswith(name)


ENTERED = "The Alder lease", "£90,000", "By the side letter", True


@pytest.mark.parametrize("left", [None, "", "deep"], ids=["missing", "empty", "only empty folders"])
def test_a_share_that_is_away_removes_nothing(library, docs, share, tmp_path, left):
    share.rename(tmp_path / "away")
    if left is not None:
        (share / left).mkdir(parents=True)
    (docs / "index.txt").unlink()
    report = library.add([docs], text_only=True)
    assert report.removed == 1 and len(library.documents()) == 4
    (notice,) = report.notices
    assert notice.startswith("docs/matters/share is empty or out of reach, so its documents stay: 3.")
    assert entries(library, "lease.txt") == ENTERED


@pytest.mark.parametrize("meanwhile", [None, "", "Another lease."], ids=["deleted", "unreadable", "replaced"])
def test_what_people_entered_is_there_when_the_file_returns(library, docs, share, meanwhile):
    text = (lease := share / "lease.txt").read_bytes()
    lease.unlink() if meanwhile is None else write(lease, meanwhile)
    library.add([docs], text_only=True)
    assert not library.grep("80,000")
    if meanwhile:
        library.correct_card("lease.txt", replace(library.open("lease.txt").document.card, title="Another"))
    write(lease, text)
    library.add([docs], text_only=True)
    assert entries(library, "lease.txt") == ENTERED


def test_a_renamed_folder_is_not_kept_twice_and_takes_the_entries_along(library, docs, share):
    share.rename(share.with_name("moved"))
    report = library.add([docs], text_only=True)
    assert (report.added, report.removed, report.notices) == (3, 3, ())
    assert entries(library, "docs/matters/moved/lease.txt") == ENTERED


def test_a_purge_takes_the_entries_under_every_name(library, docs, share):
    (share / "lease.txt").rename(share / "new.txt")
    library.add([docs], text_only=True)
    library.remove(["new.txt"], confirm=bool, purge=True)
    (share / "new.txt").rename(share / "lease.txt")
    library.add([docs], text_only=True, purged_too=True)
    assert library.open("lease.txt").document.card.title != ENTERED[0]
    assert not any(cell.decision for cell in library.review([RENT], scope=["lease.txt"], saved_only=True))
