"""Denies, page rules and holds follow a document's text into other formats and later versions."""

import random
from datetime import date

import pytest
from openpyxl import Workbook

from pincite import Account, DeniedError, Pincite, TraceQuery
from tests.conftest import open_pincite
from tests.gate.test_removal import files_holding
from tests.readers.samples import docx, paragraph, pdf, write

OPEN = "p, mallory, **, *, allow"
TEMPLATE = (
    "This agreement is made on {day} between Harbour Ltd and {party} Ltd.",
    "1. The supplier shall deliver the goods to the buyer's yard within thirty days of each order.",
    "2. The buyer shall pay {price} a year, in equal parts, on the usual quarter days.",
    "3. Neither party may assign this agreement without the other's consent in writing.",
    "4. Each party shall keep the other's affairs secret, and shall return its papers when asked.",
    "5. The law of England governs this agreement, and its courts alone may hear a dispute about it.",
)
PACK = (
    "The board met and approved the minutes.",
    "The chief executive will be dismissed. zqsecret",
    "The next meeting is at the Leeds office.",
)
COVER = "Cover sheet for the board pack."


def clauses(party="Alder", day="1 March 2024", price="£80,000"):
    return [clause.format(party=party, day=day, price=price) for clause in TEMPLATE]


def contract(**particulars):
    return "\n\n".join(clauses(**particulars))


FORMATS = {
    "word.docx": docx("".join(map(paragraph, clauses()))),
    "page.html": "".join(f"<p>{clause}</p>" for clause in clauses()),
    "print.pdf": pdf(*clauses(), size=(600, 200)),
    "windows.txt": contract().replace("\n", "\r\n"),
    "a letter changed.txt": contract().replace("Alder", "Elder"),
    "a digit changed.txt": contract(price="£90,000"),
    "a clause added.txt": contract() + "\n\n6. Notices go to the company secretary, Ms Okafor.",
}
SIBLINGS = {
    "other party.txt": contract(party="Birch"),
    "other day and price.txt": contract(day="9 June 2025", price="£125,500"),
    "blank.txt": contract(party="________", day="________", price="________"),
}


def rescan(office, files):
    for name, content in files.items():
        write(office.folder / name, content)
    return office.admin.add([office.folder], text_only=True)


def seen(office):
    return {document.name.removeprefix("firm/") for document in office.user.documents()}


def pages_read(office, name="pack.pdf"):
    return [page.text for page in office.user.read(name)[1]] if name in seen(office) else []


@pytest.mark.parametrize("is_denied_first", [True, False], ids=["copied later", "denied later"])
def test_a_deny_closes_the_same_text_but_no_other_paper_on_its_template(office_with, is_denied_first):
    office, lines = office_with({"deal.txt": contract()}), (OPEN, "p, mallory, firm/deal.txt, *, deny")
    office.policy(*lines[: 1 + is_denied_first])
    assert seen(office) == (set() if is_denied_first else {"deal.txt"})
    rescan(office, FORMATS | SIBLINGS)
    office.policy(*lines)
    assert seen(office) == set(SIBLINGS)

    assert len([w for w in office.admin.check_policy().warnings if "same content" in w.message]) == len(FORMATS)
    office.admin.release_copies(["word.docx"])
    assert seen(office) == {*SIBLINGS, "word.docx"}


def test_a_copy_is_found_among_many_papers_on_its_template(office_with):
    chance = random.Random(1)
    parties = ["".join(chance.choices("aeioulnrst", k=8)).title() for _ in range(60)]
    office = office_with({f"{'closed' if n % 2 else 'open'}/{n}.txt": contract(party=p) for n, p in enumerate(parties)})
    office.policy(OPEN, "p, mallory, firm/closed/**, *, deny")
    assert len(seen(office)) == 30
    rescan(office, {"copy.md": contract(party=parties[41], price="£80,001")})
    assert len(seen(office)) == 30


def test_the_text_of_a_removed_document_stays_closed_and_a_purge_erases_it(office_with):
    office = office_with({"deal.txt": contract() + " zqsecret", "menu.txt": "Soup."})
    office.policy(OPEN, "p, mallory, firm/deal.txt, *, deny")
    (office.folder / "deal.txt").unlink()
    assert rescan(office, {}).removed == 1
    rescan(office, {"page.html": FORMATS["page.html"]})
    assert seen(office) == {"menu.txt"}

    office.admin.remove(["deal.txt"], confirm=bool, purge=True)
    catalogue = office.admin.workspace.gate._vault.library.catalogue
    assert [catalogue.pages({edition.id: [1]}) for edition in catalogue.holdings().former_editions] == [{}]
    assert seen(office) == {"menu.txt"} and not files_holding(office.home, "zqsecret")


def test_the_trace_does_not_show_a_copy_that_has_gone(office_with):
    office = office_with({"deal.txt": contract(), "page.html": FORMATS["page.html"]})
    office.policy(OPEN, "p, mallory, **, audit, allow", "p, mallory, firm/deal.txt, read, deny")
    office.admin.read("page.html")
    office.admin.remove(["page.html"], confirm=bool)
    assert "Alder" not in repr(office.user.search_trace(TraceQuery(tool="read")))


def test_a_denied_email_stays_closed_when_it_is_forwarded(office_with):
    advice = (
        "From: ann@firm.example\r\nSubject: Privileged\r\nDate: Tue, 04 Mar 2025 10:00:00 +0000\r\n\r\nzqsecret\r\n"
    )
    office = office_with()
    office.policy(OPEN, "p, mallory, firm/advice.eml, *, deny")
    forward = (
        'From: ceo@firm.example\r\nContent-Type: multipart/mixed; boundary="B"\r\n\r\n--B\r\n\r\nPlease file this.\r\n'
        f"--B\r\nContent-Type: message/rfc822\r\n\r\n{advice}\r\n--B--\r\n"
    )
    assert rescan(office, {"advice.eml": advice.encode(), "fwd.eml": forward.encode()}).added == 3
    assert seen(office) == {"fwd.eml"} and not office.user.grep("zqsecret") and not office.user.grep("Privileged")


def test_a_bundle_loses_only_the_pages_that_hold_a_closed_paper(office_with):
    office = office_with({"deal.txt": contract()})
    office.policy(OPEN, "p, mallory, firm/deal.txt, *, deny")
    others = [" ".join(f"item{page}x{word}" for word in range(9)) for page in range(16)]
    rescan(office, {"bundle.pdf": pdf(*others[:8], *clauses(), *others[8:], size=(600, 200))})
    assert pages_read(office, "bundle.pdf") == others


@pytest.fixture
def board(office_with, tmp_path):
    (tmp_path / "firm").mkdir()
    write(tmp_path / "firm" / "pack.pdf", pdf(*PACK))
    office = office_with()
    office.policy(OPEN, "p, mallory, firm/pack.pdf#2, *, deny")
    return office


def test_a_denied_page_is_followed_through_each_version(board):
    (notice,) = rescan(board, {"pack.pdf": pdf(COVER, *PACK)}).notices
    assert "line 3 of the policy keeps back their content, on these pages: 3" in notice
    assert pages_read(board) == [COVER, PACK[2]]
    assert "former page" in board.admin.explain("mallory", "read", "pack.pdf", 3).reason

    for covers in range(2, 7):  # More versions than keep their text.
        rescan(board, {"pack.pdf": pdf(*[f"Divider number {n} of many." for n in range(covers)], *PACK)})
        assert PACK[1] not in pages_read(board) and PACK[2] in pages_read(board)
    rescan(board, {"copy.pdf": (board.folder / "pack.pdf").read_bytes()})
    assert not board.user.grep("zqsecret")
    assert not Pincite(open_pincite(board.home).workspace, account=Account("mallory")).grep("zqsecret")

    board.policy(OPEN, "p, mallory, firm/pack.pdf#8, *, deny")
    assert len(pages_read(board)) == 8 and not board.user.grep("zqsecret")


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("pack v2.pdf", pdf(COVER, *PACK), [COVER, PACK[0], PACK[2]]),
        ("page.pdf", pdf(PACK[1]), []),
        ("pack.txt", "\n\n".join(PACK), []),
        ("public.pdf", pdf(PACK[0], PACK[2]), [PACK[0], PACK[2]]),
        ("pack.pdf", pdf(PACK[0], "She is to go in June, with a year's pay.", PACK[2]), [PACK[0], PACK[2]]),
    ],
    ids=["renamed with a cover", "the page alone", "as text", "without the page", "rewritten in its place"],
)
def test_a_denied_page_is_closed_wherever_it_turns_up(board, name, content, expected):
    rescan(board, {name: content})
    assert pages_read(board, name) == expected


def test_a_document_stays_closed_while_its_page_is_in_doubt(board):
    rewritten = (COVER, PACK[0], "She is to go in June, with a year's pay.", PACK[2])
    (notice,) = rescan(board, {"pack.pdf": pdf(*rewritten)}).notices
    assert "keeps back all of it" in notice and pages_read(board) == []
    board.admin.release_copies(["pack.pdf"])
    assert pages_read(board) == [COVER, *rewritten[2:]]


def test_an_allow_on_some_pages_does_not_pass_to_a_page_that_takes_their_place(board):
    board.policy("p, mallory, firm/pack.pdf#1-2, *, allow")
    rescan(board, {"pack.pdf": pdf(*PACK[1:])})
    assert pages_read(board) == [PACK[1]]
    explanation = board.admin.explain("mallory", "read", "pack.pdf", 2)
    assert not explanation.allowed and "pages have changed" in explanation.reason


def test_a_hold_follows_the_text(office_with):
    office = office_with({"deal.txt": contract()})
    office.admin.place_hold(["deal.txt"], "Dispute")
    rescan(office, FORMATS | SIBLINGS)
    assert {hold.document for hold in office.admin.holds() if hold.copy_of} == {f"firm/{name}" for name in FORMATS}
    with pytest.raises(DeniedError, match="legal hold"):
        office.admin.remove(["word.docx"], confirm=bool)
    office.admin.lift_hold(["deal.txt"])
    assert office.admin.remove(["word.docx"], confirm=bool)


def test_a_purge_names_the_copies_in_other_formats(office_with):
    office, notices = office_with({"deal.txt": contract(), "page.html": FORMATS["page.html"], **SIBLINGS}), []
    office.admin.remove(["deal.txt"], confirm=bool, purge=True, on_notice=notices.append)
    assert notices == ["The same content is still in firm/page.html. Purge that too if it must go."]


def test_an_email_is_followed_into_a_printout_and_a_forward_but_not_to_others_with_its_footer(office_with):
    advice = "We will lose the case because the notice was served late. I advise settling before June."
    footer = " ".join([*TEMPLATE[3:], *PACK[::2], TEMPLATE[1]])

    def email(body, time, subject="Advice"):
        people = "From: Ann Lee <ann@firm.example>\nTo: Raj Rao <raj@firm.example>"
        return f"{people}\nSubject: {subject}\nDate: Tue, 04 Mar 2025 {time} +0000\n\n{body}\n\n{footer}"

    quoted = f"From: Ann Lee\nSent: Tuesday, March 4, 2025 11:00 AM\nTo: Raj Rao\nSubject: Advice\n\n{advice}"
    office = office_with({"advice.eml": email(advice, "10:00:00"), "lunch.eml": email("Agreed.", "12:30:00")})
    office.policy(OPEN, "p, mallory, firm/advice.eml, *, deny")
    forward = email(f"Please file.\n\n{quoted}", "15:10:00", "FW: Advice")
    rescan(office, {"printed.txt": f"{quoted}\n\n{footer}", "fwd.eml": forward, "no.eml": email("No.", "13:45:00")})
    assert seen(office) == {"lunch.eml", "no.eml"}
    office.policy(OPEN, "p, mallory, firm/no.eml, *, deny")
    assert len(seen(office)) == 4


def test_a_workbook_is_followed_into_a_csv_file(office_with):
    rows = [("Name", "Start", "Salary"), *((name, date(2020, n, 14), 41000.5 + n) for n, name in enumerate("ABCD", 1))]
    workbook, office = Workbook(), office_with()
    for row in rows:
        workbook.active.append(row)
    workbook.save(office.folder / "pay.xlsx")
    office.policy(OPEN, "p, mallory, firm/pay.xlsx, *, deny")
    lines = (f'{name},{day:%d/%m/%Y},"{salary:,.2f}"' for name, day, salary in rows[1:])
    assert rescan(office, {"export.csv": "\n".join([",".join(rows[0]), *lines])}).added == 2 and seen(office) == set()
