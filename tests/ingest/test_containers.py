import io
import random
import struct
import zipfile
from email.message import EmailMessage

import pymupdf
from msoffcrypto.format.ooxml import OOXMLFile

from pincite.readers import limits
from pincite.readers.containers import unique_name
from pincite.service.api import Pincite
from tests.readers.samples import compound_file, docx, paragraph, pdf, write, zipped


def mail(subject, body, **attachments):
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = "Zoë <zoe@example.com>", "bo@example.com", subject
    message.set_content(body)
    for name, data in attachments.items():
        if isinstance(data, EmailMessage):
            message.add_attachment(data)
        else:
            message.add_attachment(data, "application", "octet-stream", filename=name.replace("_", "."))
    return message


def texts(library):
    return {d.name.removeprefix("docs/"): library.read(d.name)[1][0].text for d in library.documents()}


def test_attachments_are_documents_that_inherit_the_rules(library, docs, tmp_path):
    earlier = mail("Offer", "We offer 90.", terms_txt=b"Net thirty.")
    write(docs / "a.eml", bytes(mail("Prüfung", "See attached.", fee_pdf=pdf("The fee."), bad_pdf=b"x", old=earlier)))
    write(docs / "open.txt", "Anyone may read this.")
    report = library.add([docs], text_only=True)
    assert [failure.path for failure in report.failed] == [f"{docs}/a.eml/bad.pdf"]
    read = texts(library)
    assert read["a.eml"].split("\n") == [
        *["Subject: Prüfung", "From: Zoë <zoe@example.com>", "To: bo@example.com"],
        *["Attachments: fee.pdf, bad.pdf, message 2daab1.eml", "See attached."],
    ]
    assert (read["a.eml/fee.pdf"], read["a.eml/message 2daab1.eml/terms.txt"]) == ("The fee.", "Net thirty.")

    with (tmp_path / "home/policy.csv").open("a") as policy:
        policy.write("p, al, docs/**, *, allow\np, al, docs/a.eml, *, deny\n")
    assert [d.name for d in Pincite(library.workspace, acting_as="al").documents()] == ["docs/open.txt"]


def test_an_outlook_message(library, docs):
    def properties(header_size, texts, numbers=()):
        table = bytes(header_size) + b"".join(struct.pack("<HHIQ", 3, key, 0, value) for key, value in numbers)
        streams = {f"__substg1.0_{key}001F": text.encode("utf-16-le") for key, text in texts.items()}
        return streams | {"__properties_version1.0": table}

    inner = properties(24, {"0037": "Offer", "1000": "We offer 90."})
    texts_of_message = {"0037": "Fee", "0C1A": "Zoë", "0C1F": "zoe@example.com", "1000": "Agreed."}
    message = properties(32, texts_of_message, [(0x39, 133541136000000000)]) | {
        "__recip_version1.0_#00000000": properties(8, {"3001": "Bo", "39FE": "bo@example.com"}, [(0x0C15, 2)]),
        "__attach_version1.0_#00000000": properties(8, {"3707": "a.txt"}) | {"__substg1.0_37010102": b"Net thirty."},
        "__attach_version1.0_#00000001": properties(8, {}) | {"__substg1.0_3701000D": inner},
    }
    assert not library.add([write(docs / "a.msg", compound_file(message))], text_only=True).failed
    assert texts(library) == {
        "a.msg": "Subject: Fee\nFrom: Zoë <zoe@example.com>\nCc: Bo <bo@example.com>\n"
        "Date: Tue, 05 Mar 2024 12:00:00 +0000\nAttachments: a.txt, message 6b5a77.eml\nAgreed.",
        "a.msg/a.txt": "Net thirty.",
        "a.msg/message 6b5a77.eml": "Subject: Offer\nWe offer 90.",
    }


def test_an_archive_follows_its_file(library, docs):
    members = {"x/kept.txt": "Kept.", "../../up.txt": "Up.", "dropped.txt": "Dropped.", "__MACOSX/._x": "litter"}
    write(docs / "a.zip", zipped(members))
    write(docs / "other.txt", "Other.")
    library.add([docs], text_only=True)
    assert set(texts(library)) == {"a.zip", "a.zip/x/kept.txt", "a.zip/up.txt", "a.zip/dropped.txt", "other.txt"}
    report = library.add([docs], text_only=True)
    assert (report.added, report.unchanged, report.removed) == (0, 5, 0)

    write(docs / "a.zip", zipped({"x/kept.txt": "Kept.", "up.txt": "Changed."}))
    report = library.add([docs / "a.zip"], text_only=True)
    assert (report.added, report.unchanged, report.removed) == (2, 1, 1)
    assert texts(library)["a.zip/up.txt"] == "Changed."

    (docs / "a.zip").unlink()
    library.add([docs], text_only=True)
    assert set(texts(library)) == {"other.txt"}


def test_nesting_has_a_limit(library, docs):
    data = zipped({"deep.txt": "Deep."})
    for _ in range(limits.NESTING):
        data = zipped({"z.zip": data})
    (failure,) = library.add([write(docs / "z.zip", data)], text_only=True).failed
    assert failure.reason == "it has 6 levels of nesting, over the limit of 5"


def test_naming_attachments_of_one_name_takes_one_try_each():
    class Counted(dict):
        tries = 0

        def __contains__(self, name):
            self.tries += 1
            return super().__contains__(name)

    taken = Counted()
    names = [unique_name(name, taken) for name in ["scan (3).pdf", *["scan.pdf"] * 1000]]
    assert names[1:4] == ["scan.pdf", "scan (2).pdf", "scan (4).pdf"] and len(set(names)) == 1001
    assert taken.tries < 3 * len(names)


def test_a_mailbox_gives_its_messages_names_that_outlast_a_deletion(library, docs):
    def stored(subject, day, body):
        return f"From x\nSubject: {subject}\nDate: {day} Mar 2025 10:00:00 +0000\n\n{body}\n\n"

    reply = stored("Reply", 4, ">From today, 95.")
    library.add([write(docs / "a.mbox", stored("Offer", 3, "We offer 90.") + reply)], text_only=True)
    assert library.read("a.mbox/2025-03-04 1000 Reply.eml")[1][0].text.endswith("\nFrom today, 95.")
    report = library.add([write(docs / "a.mbox", reply)], text_only=True)
    assert (report.added, report.unchanged, report.removed) == (1, 1, 1)
    (failure,) = library.add([write(docs / "b.mbox", "Hello.")], text_only=True).failed
    assert failure.reason == "it is not an mbox mailbox, whatever its name says"


def test_embedded_files_are_documents_that_inherit_the_rules(library, docs, tmp_path):
    with pymupdf.open(stream=pdf("Cover.")) as portfolio:
        portfolio.embfile_add("1", pdf("Guarantee."), filename="Bürgschaft.pdf")
        portfolio.embfile_add("2", b"x", filename="print.joboptions")
        portfolio[0].add_file_annot((9, 9), b"Pinned.", "Zoë.txt")
        portfolio.save(docs / "set.pdf")
    dropped = b"\0" * 6 + b"fee.txt\0C:\\fee.txt\0" + struct.pack("<II2sI", 3 << 16, 2, b"t", 4) + b"Fee."
    inner = [("package", "embeddings/a.docx", docx(paragraph("Schedule.")))]
    inner += [("oleObject", "embeddings/b.bin", compound_file({"\x01Ole10Native": dropped}))]
    write(docs / "deed.docx", docx(paragraph("Deed."), inner))
    report = library.add([docs], text_only=True)
    assert report.notices == ("docs/set.pdf: Embedded files in formats that are not supported are not read: 1.",)
    assert texts(library) == {
        "set.pdf": "Cover.",
        "set.pdf/Bürgschaft.pdf": "Guarantee.",
        "set.pdf/Zoë.txt": "Pinned.",
        "deed.docx": "Deed.",
        "deed.docx/a.docx": "Schedule.",
        "deed.docx/fee.txt": "Fee.",
    }
    report = library.add([docs], text_only=True)
    assert (report.added, report.unchanged, report.removed, report.failed) == (0, 6, 0, ())

    with (tmp_path / "home/policy.csv").open("a") as policy:
        policy.write("p, al, docs/**, *, allow\np, al, docs/set.pdf, *, deny\np, al, docs/deed.docx#1, read, deny\n")
    al = Pincite(library.workspace, acting_as="al")
    assert not al.grep("Guarantee|Pinned|Schedule|Fee", regex=True)


def test_an_office_file_with_a_password(library, docs):
    body = paragraph("Deed.") + f"<!--{random.Random(1).randbytes(5000).hex()}-->"  # The library garbles tiny files.
    plain = docx(body, [("package", "embeddings/a.docx", docx(paragraph("Schedule.")))])
    with zipfile.ZipFile(buffer := io.BytesIO(plain), "a") as package:
        types = '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"/>'
        package.writestr("[Content_Types].xml", types)
    with (docs / "a.docx").open("wb") as locked:
        OOXMLFile(buffer).encrypt("sesame", locked)
    reasons = [library.add([docs], text_only=True, password=word).failed[0].reason for word in (None, "barley")]
    assert reasons == ["it needs a password (--password-file)", "the password is wrong"]
    assert not library.add([docs], text_only=True, password="sesame").failed
    assert not library.add([docs], text_only=True).failed
    assert texts(library) == {"a.docx": "Deed.", "a.docx/a.docx": "Schedule."}
