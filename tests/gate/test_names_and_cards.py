"""Neither a message's name nor a document's card shows what the policy hides."""

import re
from datetime import date

import pytest

from pincite import NotFoundError
from tests.readers.samples import pdf, write

OPEN = "p, mallory, **, *, allow"
SETTLEMENT = "firm/mail.mbox/2025-03-04 1000 Settlement $450,000.eml"


def message(subject, body):
    return (
        f"From ann Tue Mar  4 10:00:00 2025\nFrom: Ann Lee <ann@firm.example>\nSubject: {subject}\n"
        f"Message-ID: <{body}@firm.example>\nDate: Tue, 04 Mar 2025 10:00:00 +0000\n\n{body}\n\n"
    )


@pytest.fixture
def office(office_with):
    return office_with({"mail.mbox": message("Lunch", "zqlunch") + message("Settlement $450,000", "zqsettle")})


def test_a_name_has_no_subject_and_outlives_the_messages_before_it(office):
    office.policy(OPEN, "p, mallory, **, see:amount, deny")
    (match,) = office.user.grep("zqsettle")
    assert match.document.startswith("firm/mail.mbox/2025-03-04 1000 ")
    assert not re.search(r"\b450(\b|000)", repr([match, office.user.documents(), office.user.timeline()]))
    write(office.folder / "mail.mbox", message("Settlement $450,000", "zqsettle"))
    office.admin.add([office.folder], text_only=True)
    assert office.user.grep("zqsettle") == [match]


@pytest.mark.parametrize("target", [f'"{SETTLEMENT}"', "**/*Settlement*"])
def test_a_rule_on_the_name_with_the_subject_binds_the_message(office, target):
    office.policy(OPEN, f"p, mallory, {target}, *, deny")
    assert office.user.grep("zqlunch") and not office.user.grep("zqsettle")
    assert "matches no document" not in repr(office.admin.check_policy())
    assert office.admin.explain("mallory", "read", office.admin.grep("zqsettle")[0].document).line == 3
    office.policy(f"p, mallory, {target}, *, allow")
    assert office.user.grep("zqsettle") and not office.user.grep("zqlunch")


def test_holds_and_citations_may_use_that_name_but_a_guess_confirms_nothing(office):
    name = office.admin.read(SETTLEMENT)[0]
    assert office.admin.place_hold([SETTLEMENT], "Dispute") == [name] == office.admin.lift_hold([SETTLEMENT])
    office.policy(OPEN, "p, mallory, **, see:amount, deny")
    assert office.user.read("2025-03-04 1000 Lunch.eml")
    assert office.user.documents(["*450*"]) == [] and len(office.admin.documents(["*450,*"])) == 1
    with pytest.raises(NotFoundError):
        office.user.read(SETTLEMENT)


def test_a_card_does_not_give_a_date_from_a_closed_page(office_with, tmp_path):
    (tmp_path / "firm").mkdir()
    write(tmp_path / "firm" / "deal.pdf", pdf("SHARE PURCHASE AGREEMENT", "It is made on 17 May 2031.", "The end."))
    office = office_with()
    for closed, day in (("#2, read", None), ("#3, read", date(2031, 5, 17)), (", read", date(2031, 5, 17))):
        office.policy(OPEN, f"p, mallory, firm/deal.pdf{closed}, deny")
        assert office.user.documents()[0].card.period_end == day
