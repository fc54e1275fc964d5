import random
from base64 import encodebytes
from contextlib import suppress
from datetime import datetime

import pytest
from compressed_rtf import compress
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import pkcs7

from pincite.domain.errors import UnreadableFileError
from pincite.readers.containers import unpack
from pincite.readers.files import read_file
from pincite.readers.mail.pst import pst_messages
from tests.readers.mailboxes import Mailbox
from tests.readers.samples import compound_file, tables_of, text_of, write

LETTER = b"Content-Type: text/plain\r\n\r\nWe accept.\r\n"


def outlook(texts, data=(), attachment=None):
    streams = {f"__substg1.0_{key}001F": text.encode("utf-16-le") for key, text in texts.items()}
    streams |= {f"__substg1.0_{key}0102": value for key, value in data} | {"__properties_version1.0": bytes(32)}
    if attachment:
        streams["__attach_version1.0_#00000000"] = {"__substg1.0_37010102": attachment}
    return compound_file(streams)


@pytest.fixture(scope="module")
def signer():
    key = rsa.generate_private_key(65537, 2048)
    name = x509.Name.from_rfc4514_string("CN=Ana")
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, datetime(2024, 1, 1), datetime(2034, 1, 1))
    return builder.sign(key, hashes.SHA256()), key


def test_recipients_after_a_semicolon(tmp_path):
    mail = 'To: "Bo" <bo@example.com>; =?utf-8?q?Zo=C3=AB?= <zoe@example.com>;\n "Lee, Al" <al@example.com>\n\nHello.'
    assert text_of(write(tmp_path / "a.eml", mail)).startswith(
        'To: Bo <bo@example.com>; Zoë <zoe@example.com>; "Lee, Al" <al@example.com>\n'
    )


@pytest.mark.parametrize(
    "body",
    [
        rb"\fromhtml1 \deff0{\fonttbl{\f0\fswiss Arial;}}{\*\htmltag64 <table><tr><td>}Fee{\*\htmltag64 <td>}2024"
        rb"{\*\htmltag64 <tr><td>}Audit{\*\htmltag64 <td>}\'a3450{\*\htmltag64 </table>}",
        rb"\trowd\cellx1\cellx2\intbl Fee\cell 2024\cell\row\intbl Audit\cell\'a3450\cell\row\pard",
    ],
    ids=["HTML inside RTF", "RTF"],
)
def test_an_outlook_body_keeps_its_table(tmp_path, body):
    data = outlook({"1000": "Fee\n2024\nAudit\n450"}, [("1009", compress(rb"{\rtf1\ansi\ansicpg1252" + body + b"}"))])
    assert tables_of(write(tmp_path / "a.msg", data))[0].grid() == [["Fee", "2024"], ["Audit", "£450"]]


def test_signed_mail_is_read_and_sealed_mail_refused(tmp_path, signer):
    signing = pkcs7.PKCS7SignatureBuilder().set_data(LETTER).add_signer(*signer, hashes.SHA256())
    opaque = signing.sign(serialization.Encoding.DER, [])
    clear = b'Content-Type: multipart/signed; boundary="b"\r\n\r\n--b\r\n' + LETTER + b"--b--"
    files = {
        "a.eml": b"Content-Type: application/pkcs7-mime\nContent-Transfer-Encoding: base64\n\n" + encodebytes(opaque)
    }
    files |= {
        f"{n}.msg": outlook({"001A": "IPM.Note.SMIME"}, attachment=data) for n, data in enumerate([opaque, clear])
    }
    assert [text_of(write(tmp_path / name, data)) for name, data in files.items()] == ["We accept."] * 3

    sealed = (
        pkcs7.PKCS7EnvelopeBuilder().set_data(LETTER).add_recipient(signer[0]).encrypt(serialization.Encoding.DER, [])
    )
    with pytest.raises(UnreadableFileError, match="sealed"):
        read_file(write(tmp_path / "b.msg", outlook({"001A": "IPM.Note.SMIME"}, attachment=sealed)))


@pytest.mark.parametrize("scrambling", [0, 1, 2])
@pytest.mark.parametrize("is_ansi", [False, True])
def test_a_pst_gives_each_message_under_its_folder(tmp_path, is_ansi, scrambling):
    import pypff

    long_file = bytearray(b"Net 30. " * 3000)
    attached = [{0x3707: "a.txt", 0x3701: long_file}, {"message": {0x0037: "Offer", 0x1000: "Ten."}}, {0x3705: 2}]
    own = {0x0037: "\x01\x05RE: A/B", 0x1000: "Agreed.", 0x0039: 133541136000000000, 0x0E04: "Bo", 0x0E07: 0x10}
    path = tmp_path / "a.pst"
    Mailbox(path, is_ansi=is_ansi, scrambling=scrambling).write({"Inbox": [own | {"attached": attached}]})

    # Another reader vouches for the made-up file.
    other = pypff.open(str(path)).root_folder.sub_folders[0].sub_messages[0]
    assert (other.subject, other.attachments[0].read_buffer(len(long_file))) == ("RE: A/B", long_file)

    first, link = unpack(path, tmp_path, None, 10**6)
    assert first.subject_name == "2024-03-05 1200 RE: A-B.eml" and first.name.startswith("Inbox/2024-03-05 1200 ")
    assert "A-B" not in first.name + link.name and "a link" in link.reason
    lines = text_of(first.file).split("\n")
    assert lines[:3] + lines[4:] == ["Subject: RE: A/B", "To: Bo", "Date: Tue, 05 Mar 2024 12:00:00 +0000", "Agreed."]
    file, message = unpack(first.file, tmp_path, None, 10**6)
    assert (file.file.read_bytes(), text_of(message.file)) == (long_file, "Subject: Offer\nTen.")
    with pytest.raises(UnreadableFileError, match="bytes when unpacked"):
        list(unpack(path, tmp_path, None, 10))


def test_damage_to_a_pst_costs_only_the_messages_that_it_touches(tmp_path):
    with pytest.raises(UnreadableFileError, match="not an Outlook mailbox"):
        list(unpack(write(tmp_path / "a.pst", b"!BDN"), tmp_path, None, 10**6))
    Mailbox(path := tmp_path / "b.pst").write({"Inbox": [{0x0037: f"Rent {n}", 0x1000: "Paid."} for n in range(20)]})
    whole, chance = path.read_bytes(), random.Random(1)
    at = whole.rindex(b"\xec\xbc", 0, whole.index("Rent 7".encode("utf-16-le")))
    path.write_bytes(whole[:at] + b"\0" + whole[at + 1 :])
    reasons = [str(one.data) for one in pst_messages(path) if not isinstance(one.data, bytes)]
    assert reasons == ["it is damaged in the mailbox"] and len(list(pst_messages(path))) == 20
    for _ in range(10):
        damaged = bytearray(whole)
        for _ in range(30):
            damaged[chance.randrange(0x4800, len(whole))] = chance.randrange(256)
        path.write_bytes(damaged)
        with suppress(UnreadableFileError):
            assert len(list(pst_messages(path))) < 40


def test_a_long_mailbox_is_unpacked_in_batches_that_lose_nothing(tmp_path, monkeypatch):
    from pincite.ingest.worker import read_request
    from tests.conftest import open_pincite

    monkeypatch.setattr("pincite.readers.containers._BATCH_MESSAGES", 2)
    monkeypatch.setattr("pincite.ingest.pool.ReadingProcess.read", lambda _, one: read_request(one, lambda: None))
    (tmp_path / "post").mkdir()
    alike = [{0x0037: "Rent", 0x1000: f"It is {amount} now."} for amount in range(5)]
    Mailbox(tmp_path / "post/a.pst").write({"Inbox": alike, "Sent": alike[:2]})
    pincite = open_pincite(tmp_path / "home")
    assert pincite.add([tmp_path / "post"], text_only=True).added == 8
    again = pincite.add([tmp_path / "post"], text_only=True)
    assert (again.unchanged, again.removed, len(pincite.grep("It is"))) == (8, 0, 7)
