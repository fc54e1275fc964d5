import os
import sys

import pymupdf
import pytest

from pincite import ingest
from pincite.domain.answers import Request
from pincite.domain.errors import UnreadableFileError
from pincite.ingest import worker
from pincite.ingest.pool import reading_pool
from pincite.readers import limits
from pincite.readers.files import read_file
from tests.readers.samples import docx, paragraph, pdf, picture, scanned, write, zipped


def found(library, pattern):
    return [(match.document, match.page) for match in library.grep(pattern)]


def test_pages_chinese_and_one_very_long_line(library, docs):
    words = ["aardvark", "", "basilisk", "", "capybara"]
    write(docs / "pages.pdf", pdf(*[word and f"The animal is the {word}." for word in words]))
    write(docs / "合同.txt", "乙方逾期交付的应当向甲方支付违约金人民币五万元。")
    filler = "The parties met again and talked about other matters of business. " * 455
    write(docs / "line.txt", f"{filler}The storage deposit is $4,750. {filler}")
    assert not library.add([docs], text_only=True).failed
    assert [library.search(word)[0].page for word in words[::2]] == [1, 3, 5]
    assert library.search("违约金")[0].document == "docs/合同.txt"
    library.workspace.chat().replies["fact"] = "The storage deposit is $4,750."
    answer = library.ask(Request("How much is the storage deposit?"))
    assert (answer.outcome, answer.value) == ("answered", 4750)


def test_after_a_rescan_only_todays_text_answers_and_an_unplugged_folder_deletes_nothing(library, docs):
    for name in ("edited", "renamed", "deleted"):
        write(docs / f"{name}.txt", f"Old {name} words.")
    library.add([docs], text_only=True)
    write(docs / "edited.txt", "New edited words.")
    (docs / "renamed.txt").rename(docs / "moved.txt")
    (docs / "deleted.txt").unlink()
    (docs / "dangling.txt").symlink_to("nowhere")
    report = library.add([docs], text_only=True)
    assert (report.added, report.removed) == (2, 2)
    today = [("docs/edited.txt", "New edited words."), ("docs/moved.txt", "Old renamed words.")]
    assert sorted((hit.document, hit.excerpt) for hit in library.search("words")) == today

    docs.rename(docs.with_name("unplugged"))
    assert library.add([docs], text_only=True).failed
    docs.mkdir()
    assert library.add([docs], text_only=True).removed == 0
    assert len(library.documents()) == 2


def test_odd_files_are_read_or_reported_and_spoil_nothing(library, docs):
    whole = pdf(*["Some words."] * 20)
    write(docs / "empty.txt", "")
    write(docs / "cut.pdf", whole[: len(whole) // 2])
    write(docs / "page.pdf", "<!DOCTYPE html><html><body>Please log in</body></html>")
    write(docs / "~$lease.docx", "lock")
    write(docs / 'Bob\'s "résumé" 1.txt', "Accents work.")
    (docs / "loop").symlink_to(docs)
    (docs / "self.txt").symlink_to("self.txt")
    report = library.add([docs], text_only=True)
    assert {os.path.basename(failure.path): failure.reason.split(";")[0] for failure in report.failed} == {
        "empty.txt": "it is empty",
        "cut.pdf": "it is cut short",
        "page.pdf": "it is a web page, not a PDF",
        "self.txt": "it is a broken link or not a regular file",
    }
    assert [document.name for document in library.documents()] == ['docs/Bob\'s "résumé" 1.txt']


def test_a_password_is_asked_for_and_kept_nowhere(cli, docs, tmp_path, monkeypatch):
    write(docs / "a.pdf", pdf("Locked words", encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="sesame-4471"))
    monkeypatch.setenv("PINCITE_HOME", str(tmp_path / "home"))
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    monkeypatch.setattr("getpass.getpass", lambda _: "sesame-4471")
    assert cli("add", docs, "--text-only")[0] == 0
    assert cli("read", "a.pdf", "--json")[1][0]["text"] == "Locked words"
    assert not [file for file in (tmp_path / "home").rglob("*") if file.is_file() and b"sesame" in file.read_bytes()]


def responses(*paths):
    with reading_pool() as pool:
        for path in paths:
            pool.submit(worker.Request(path.name, os.fsencode(path), path.name))
        return {request.name: response for request, response in pool.responses()}


def test_a_file_that_hangs_its_reader_is_given_up(docs, monkeypatch):
    monkeypatch.setattr(limits, "SECONDS", 0.5)
    os.mkfifo(docs / "endless.txt")
    assert (
        responses(docs / "endless.txt")["endless.txt"].failure.reason == "reading it made no progress for 0.5 seconds"
    )


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the memory limit")
def test_a_file_that_needs_too_much_memory_costs_only_itself(docs, monkeypatch):
    monkeypatch.setattr(limits, "MEMORY_BYTES", 100 * 1024**2)
    monkeypatch.setattr("pincite.system.host.available_cores", lambda: 1)
    answers = responses(write(docs / "big.txt", "word " * 12_000_000), write(docs / "small.txt", "Fine."))
    assert "more memory than the limit" in answers["big.txt"].failure.reason
    assert answers["small.txt"].reading.document.pages == 1


@pytest.mark.parametrize(
    ("limit", "name", "make", "reason"),
    [
        ("PAGES", "a.pdf", lambda: pdf("a", "b", "c"), "3 pages"),
        ("CELLS", "a.csv", lambda: "a,b,c\n", "3 cells"),
        ("TEXT_BYTES", "a.txt", lambda: "words", "5 bytes of text"),
        ("MEMBERS", "a.zip", lambda: zipped(dict.fromkeys("abc", "")), "3 members"),
        ("EXPANDED_BYTES", "a.zip", lambda: zipped({"a.txt": "0" * 999}), "999 bytes when unpacked"),
        ("OFFICE_EXPANDED_BYTES", "a.docx", lambda: docx(paragraph("a")), "bytes when unpacked"),
    ],
)
def test_limits_are_named(docs, monkeypatch, limit, name, make, reason):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(UnreadableFileError, match=f"{reason}.*, over the limit of 2"):
        read_file(write(docs / name, make()))


def test_too_many_pixels_are_refused(docs, monkeypatch):
    monkeypatch.setattr(limits, "PIXELS", 1000)
    picture("a").save(docs / "a.png")
    with pytest.raises(UnreadableFileError, match="pixels, over the limit of 1,000"):
        read_file(docs / "a.png")


def test_a_reading_process_is_replaced_and_no_file_is_lost(library, docs, monkeypatch):
    started, start = [], ingest.pool.ReadingProcess._start
    monkeypatch.setattr(ingest.pool.ReadingProcess, "_start", lambda self: started.append(self) or start(self))
    monkeypatch.setattr(ingest.pool, "_MOST_WORKERS", 1)
    monkeypatch.setattr(ingest.pool, "PAGES_PER_PROCESS", 2)
    for number in range(3):
        write(docs / f"{number}.txt", f"This is note {number}.")
    assert (library.add([docs], text_only=True).added, len(started)) == (3, 2)


def test_scans_wait_until_the_rest_can_be_searched(library, docs):
    scan = scanned("The deposit is 4,750 euros.")
    write(docs / "scan.pdf", pdf("A cover.", scan))
    write(docs / "report.pdf", pdf(scan, *(f"This is page {number}." for number in range(2, 21))))
    write(docs / "bundle.zip", zipped({"inner.pdf": pdf(scan), "note.txt": b"A short note."}))
    stored = {}

    def note(progress):
        stored[progress.current] = {document.name for document in library.documents()}

    assert not library.add([docs], text_only=True, on_progress=note).failed
    early, late = {"docs/report.pdf", "docs/bundle.zip/note.txt"}, {"docs/scan.pdf", "docs/bundle.zip/inner.pdf"}
    assert all(early <= stored[name] and not late & stored[name] for name in late)
    assert sorted(found(library, "4,750")) == [
        ("docs/bundle.zip/inner.pdf", 1),
        ("docs/report.pdf", 1),
        ("docs/scan.pdf", 2),
    ]
