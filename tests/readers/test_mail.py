import struct
from base64 import encodebytes
from datetime import datetime
from types import SimpleNamespace

import pytest
from compressed_rtf import compress
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import pkcs7

from pincite.domain.errors import UnreadableFileError
from pincite.readers.containers import unpack
from pincite.readers.files import read_file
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


def records(**properties):
    """As libpff gives them."""

    def entry(key, value):
        is_text = isinstance(value, str)
        data = value.encode("utf-16-le") if is_text else struct.pack("<Q", value)
        return SimpleNamespace(entry_type=int(key[1:], 16), value_type=0x1F if is_text else 0x14, data=data)

    return SimpleNamespace(entries=[entry(key, value) for key, value in properties.items()])


def test_a_pst_gives_each_message_under_its_folder(tmp_path, monkeypatch):
    def item(held, **more):
        return SimpleNamespace(get_record_set=lambda _: held, **more)

    def message(index):
        if index:
            raise OSError
        files = [item(records(x3707="a.txt"), size=3, read_buffer=lambda _: b"Net"), item(records(x3705=5))]
        own = records(x0037="\x01\x05RE: A/B", x1000="Agreed.", x0039=133541136000000000)
        people = SimpleNamespace(record_sets=[records(x3001="Bo", x39FE="bo@example.com")])
        return item(own, attachments=files, number_of_attachments=2, recipients=people)

    inbox = SimpleNamespace(name="Inbox", number_of_sub_messages=2, get_sub_message=message, sub_folders=[])
    root = SimpleNamespace(number_of_sub_messages=0, sub_folders=[inbox])
    path = write(tmp_path / "a.pst", b"!BDN")
    with pytest.raises(UnreadableFileError, match="not an Outlook mailbox"):
        list(unpack(path, tmp_path, None, 10**6))
    opened = SimpleNamespace(open_file_object=lambda _: None, root_folder=root, name_to_id_map=None)
    monkeypatch.setattr("pypff.file", lambda: opened)
    monkeypatch.setattr("pypff.message", SimpleNamespace)
    first, attached, damaged = unpack(path, tmp_path, None, 10**6)
    assert first.subject_name == "2024-03-05 1200 RE: A-B.eml" and first.name.startswith("Inbox/2024-03-05 1200 ")
    assert "A-B" not in first.name + attached.name
    assert text_of(first.file).split("\n") == [
        *["Subject: RE: A/B", "To: Bo <bo@example.com>", "Date: Tue, 05 Mar 2024 12:00:00 +0000"],
        *["Attachments: a.txt", "Agreed."],
    ]
    assert "save its message as MSG" in attached.reason
    assert (damaged.name, damaged.reason) == ("Inbox/message 2", "it is damaged in the mailbox")
    with pytest.raises(UnreadableFileError, match="bytes when unpacked"):
        list(unpack(path, tmp_path, None, 10))


def test_a_long_mailbox_is_unpacked_in_batches_that_lose_nothing(tmp_path, monkeypatch):
    from pincite.ingest.worker import read_request
    from tests.conftest import open_pincite
    from tests.readers.mailboxes import Mailbox

    monkeypatch.setattr("pincite.readers.containers._BATCH_MESSAGES", 2)
    monkeypatch.setattr("pincite.ingest.pool.ReadingProcess.read", lambda _, one: read_request(one, lambda: None))
    (tmp_path / "post").mkdir()
    alike = [{0x0037: "Rent", 0x1000: f"It is {amount} now."} for amount in range(5)]
    Mailbox(tmp_path / "post/a.pst").write({"Inbox": alike, "Sent": alike[:2]})
    pincite = open_pincite(tmp_path / "home")
    assert pincite.add([tmp_path / "post"], text_only=True).added == 8
    again = pincite.add([tmp_path / "post"], text_only=True)
    assert (again.unchanged, again.removed, len(pincite.grep("It is"))) == (8, 0, 7)
