"""Who said what, and in which order."""

import pytest

from pincite.matter.messages import distinct, split_messages
from pincite.readers.files import read_file
from pincite.readers.mail.people import people_in
from tests.readers.mailboxes import Mailbox

HEAD = "From: Ann Lee <ann@tern.example>\nTo: Bo Finch <bo@skua.example>\nDate: Tue, 05 Mar 2024 09:00:00 +0000\n"
WROTE = "On Mon, 4 Mar 2024 at 16:10, Bo Finch &lt;bo@skua.example&gt; wrote:"
NOON = 133541136000000000
HOUR = 36 * 10**9


@pytest.fixture
def timeline(pincite, tmp_path):
    def timeline(*emails):
        (tmp_path / "post").mkdir()
        for number, text in enumerate(emails):
            (tmp_path / "post" / f"{number}.eml").write_text(text, encoding="utf-8")
        pincite.add([tmp_path / "post"], text_only=True)
        return [(entry.when, entry.who, entry.what) for entry in pincite.timeline(["post"]).entries]

    return timeline


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        (
            "html",
            f"{WROTE}<blockquote>Will you pay?</blockquote>Never.<blockquote type=cite>Why not?</blockquote>Ask Cy.",
        ),
        ("html", f"{WROTE}<br>&gt; Will you pay?<br>Never.<br>&gt; Why not?<br>Ask Cy."),
        (
            "html",
            f"<blockquote style='border:none'>Never.</blockquote><blockquote type=cite><div>{WROTE}</div>"
            "<p>Will you pay?</p><p>Why not?</p></blockquote><p>Ask Cy.</p>",
        ),
        ("plain", "On 4 Mar 2024 at 16:10, Bo Finch wrote:\n> Will you pay?\nNever.\n> Why not?\nAsk Cy."),
    ],
)
def test_replies_between_and_below_quotations_are_the_replier_s(timeline, kind, body):
    assert timeline(f"{HEAD}Content-Type: text/{kind}\n\n{body}") == [
        ("2024-03-04", "Bo Finch", "Will you pay? Why not?"),
        ("2024-03-05", "Ann Lee", "Never. Ask Cy."),
    ]


def test_an_offer_comes_before_its_acceptance_whatever_the_zones(timeline):
    offer = "From: Hana <h@a.example>\nDate: Fri, 14 Mar 2025 08:10:00 +0900\n\nWe offer ten."
    acceptance = "From: Dale <d@b.example>\nDate: Thu, 13 Mar 2025 17:45:00 -0700\n\nWe accept."
    assert timeline(acceptance, offer) == [
        ("2025-03-13", "Hana", "We offer ten."),
        ("2025-03-14", "Dale", "We accept."),
    ]


def test_words_after_thanks_are_kept_and_the_signature_is_not(timeline):
    body = "Bo,\n\nNoted.\n\nThanks\n\nWe will credit the fee.\n\nRegards,\nAnn\n\nHead of Claims\n\nTel 0113 496 0000"
    assert timeline(f"{HEAD}\n{body}") == [("2024-03-05", "Ann Lee", "Noted. We will credit the fee.")]


def test_an_event_that_is_dated_only_by_its_month_is_kept(timeline):
    entries = timeline(f"{HEAD}\nThe roof failed in June 2023. We told you in December. We march in May.")
    assert [(when, what[:8]) for when, _, what in entries[:2]] == [("2023-06", "The roof"), ("2023-12", "We told ")]
    assert len(entries) == 3


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("Okoro, Tom <t@a.example>; Varga, Ines <i@b.example>", ["Tom Okoro", "Ines Varga"]),
        ('"Okoro, Tom" <t@a.example>, Ann Lee <a@b.example>, c@d.example', ["Tom Okoro", "Ann Lee", "c@d.example"]),
        ("van Dijk, Els; Lee, Ann (Legal)", ["Els van Dijk", "Ann Lee (Legal)"]),
        ("Ann Lee, Bo Finch", ["Ann Lee", "Bo Finch"]),
        ("Tern, Inc. [mailto:a@tern.example]", ["Tern, Inc."]),
        ("Priya Nair <p@a.example> On Behalf Of Okoro, Tom", ["Priya Nair on behalf of Tom Okoro"]),
    ],
)
def test_people_are_read_as_mail_programs_write_them(header, names):
    assert [person.name for person in people_in(header)] == names


def test_a_mailbox_has_its_appointments_and_ansi_subjects_and_not_its_bookkeeping(pincite, tmp_path):
    (tmp_path / "post").mkdir()
    busy = {0x001A: "IPM.Microsoft.ScheduleData.FreeBusy", 0x0037: "LocalFreebusy"}
    sent = {0x0039: NOON, 0x0C1A: "Priya Nair", 0x0C1F: "p@a.example"}
    ansi = {**sent, 0x0037: b"\x01\x01" + "Счёт".encode("cp1251"), 0x1000: b"Paid.", 0x3FF1: 0x419, 0x0042: "Tom Okoro"}
    meeting = {**sent, 0x001A: "IPM.Appointment", 0x0037: "Survey", 0x8000: NOON + 48 * HOUR, 0x8001: NOON + 49 * HOUR}
    unknown = {**sent, 0x001A: "Custom.Form", 0x0037: "Claim", 0x1000: "The form is in."}
    Mailbox(tmp_path / "post/a.pst").write({"Inbox": [busy, ansi, unknown], "Diary": [meeting]}, names=[0x820D, 0x820E])
    report = pincite.add([tmp_path / "post"], text_only=True)
    assert (report.added, report.failed) == (4, ())
    entries = {(entry.when, entry.who, entry.thread): entry.what for entry in pincite.timeline(["post"]).entries}
    assert entries["2024-03-05", "Priya Nair on behalf of Tom Okoro", "Счёт"] == "Paid."
    assert entries["2024-03-07", "Priya Nair", "Survey"].endswith("2024-03-07 12:00 to 2024-03-07 13:00 UTC")


def said(tmp_path, *emails):
    """Without a library, which would only be slower."""
    messages = []
    for number, text in enumerate(emails):
        (path := tmp_path / f"{number}.eml").write_bytes(text.encode())
        messages += split_messages(path.name, read_file(path).pages)
    return distinct(messages)


OUTLOOK = (
    "<div style='border-top:solid #E1E1E1 1.0pt'><p><b>{}</b> Bo Finch &lt;bo@skua.example&gt;<br><b>{}</b> {}<br>"
    "<b>{}</b> Ann Lee<br><b>{}</b> Fee</p></div>"
)
ENGLISH = OUTLOOK.format("From:", "Sent:", "Monday, March 4, 2024 4:10 PM", "To:", "Subject:")
IN_HTML = f"{HEAD}Subject: RE: Fee\nContent-Type: text/html; charset=utf-8\n\n"
ASKED = "<p>Will you pay?</p>"


@pytest.mark.parametrize(
    "body",
    [
        f"<p>Never.</p>{ENGLISH}{ASKED}",
        "<p>Never.</p>" + OUTLOOK.format("From:", "Sent:", "04/03/2024 16:10", "To:", "Subject:") + ASKED,
        "<p>Never.</p>" + OUTLOOK.format("Von:", "Gesendet:", "Montag, 4. März 2024 16:10", "An:", "Betreff:") + ASKED,
        "<p>Never.</p>" + OUTLOOK.format("De :", "Envoyé :", "lundi 4 mars 2024 16:10", "À :", "Objet :") + ASKED,
        f"<div>Le lun. 4 mars 2024 à 16:10, Bo Finch a écrit :</div><blockquote type=cite>{ASKED}</blockquote>Never.",
        f"<div>Am 04.03.2024 um 16:10 schrieb Bo Finch:</div><blockquote type=cite>{ASKED}</blockquote>Never.",
        "<div class=yahoo_quoted><div><div>On Monday, March 4, 2024 at 04:10:00 PM GMT, Bo Finch wrote:</div>"
        f"<div><br></div><div>{ASKED}</div></div></div><div>Never.</div>",
        f"<div class=gmail_quote><div class=gmail_attr>{WROTE}<br></div><blockquote class=gmail_quote>{ASKED}"
        "</blockquote><div><br></div><div>Never.</div></div>",
    ],
)
def test_each_mail_program_s_way_of_quoting(tmp_path, body):
    assert [(str(one.day), one.sender.name, one.text) for one in said(tmp_path, IN_HTML + body)] == [
        ("2024-03-04", "Bo Finch", "Will you pay?"),
        ("2024-03-05", "Ann Lee", "Never."),
    ]


def test_a_table_at_the_edge_of_a_quotation_is_quoted(tmp_path):
    table = "<table><tr><td>Item<td>Price<tr><td>Hinges<td>£40<tr><td>Bolts<td>£7</table>"
    quoted, reply = said(tmp_path, f"{IN_HTML}{WROTE}<blockquote type=cite>{table}</blockquote>Too dear.")
    assert "Hinges | £40" in quoted.text and reply.text == "Too dear."


def test_answers_typed_into_an_unmarked_quotation_are_found_or_warned_of(tmp_path):
    original = "From: Bo Finch <bo@skua.example>\nSubject: Fee\nDate: Mon, 04 Mar 2024 16:10:00 +0000\n\nWill you pay?"
    reply = f"{IN_HTML}<p>My answers are in red.</p><p>Regards,</p><p>Ann</p>{ENGLISH}{ASKED}<p>{{}}We never will.</p>"
    assert [one.text for one in said(tmp_path, original, reply.format(""))] == [
        "Will you pay?",
        "My answers are in red. We never will.",
    ]
    assert [(one.text, one.may_hold_answers) for one in said(tmp_path, reply.format("[AL] "))] == [
        ("Will you pay?", False),
        ("My answers are in red. [AL] We never will.", False),
    ]
    assert said(tmp_path, reply.format(""))[0].may_hold_answers


@pytest.mark.parametrize(
    ("quoted", "is_kept"),
    [
        ("The hinges left our yard on the morning lorry.", False),
        ("The bolts left our yard on the morning lorry.", True),
    ],
)
def test_a_quotation_of_part_of_a_message_is_a_repeat_but_its_words_in_another_order_are_not(tmp_path, quoted, is_kept):
    original = f"{HEAD}\nThe bolts are late. The hinges left our yard on the morning lorry."
    reply = f"From: Bo Finch <bo@skua.example>\nDate: Fri, 08 Mar 2024 10:00:00 +0000\n\nGood.\n\n> {quoted}"
    assert (quoted in [one.text for one in said(tmp_path, original, reply)]) == is_kept
