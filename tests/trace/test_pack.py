import csv
import shutil
from zipfile import ZipFile

import pytest

from pincite.domain.audit import TraceQuery
from pincite.domain.errors import TraceError
from pincite.trace.log import Trace
from pincite.trace.pack import export, verify_pack
from pincite.trace.verification import verify


def members(path):
    with ZipFile(path) as pack:
        return {name: pack.read(name) for name in pack.namelist()}


def test_a_pack_verifies_with_the_public_key_alone(trace, tmp_path):
    path, key = tmp_path / "pack.zip", trace.public_key()
    export(trace, path, lambda pages: True)
    assert verify(trace, [members(path)["checkpoint.json"]]).ok
    assert b"PRIVATE" not in b"".join(members(path).values())
    shutil.rmtree(trace.files.folder)
    found = verify_pack(path, key)
    assert (found.ok, found.records, found.warnings) == (True, 6, ())
    assert "pack's own key" in verify_pack(path, None).warnings[0].message
    assert not verify_pack(path, Trace(tmp_path / "other").public_key()).ok


def test_withheld_text_is_nowhere_in_the_pack(trace, tmp_path):
    export(trace, tmp_path / "pack.zip", lambda pages: "legal/lease.pdf" not in pages)
    everything = b"".join(members(tmp_path / "pack.zip").values())
    assert (b"Ninety" in everything, b"Notice" in everything, b"bonus" in everything) == (False, False, True)
    assert verify_pack(tmp_path / "pack.zip", trace.public_key()).ok


@pytest.mark.parametrize(
    ("name", "change", "kind"),
    [
        ("trace.jsonl", lambda data: data.replace(b"alice", b"carol"), "changed"),
        ("trace.jsonl", lambda data: b"".join(data.splitlines(keepends=True)[:-1]), "cut_off"),
        ("text.jsonl", lambda data: data.replace(b"Ninety", b"Thirty"), "text"),
        ("report.html", lambda data: data.replace(b"alice", b"carol"), "pack"),
        ("manifest.json", lambda data: data.replace(b'"seq":6', b'"seq":5'), "pack"),
        ("extra.html", lambda data: b"all is well", "pack"),
    ],
)
def test_a_changed_pack_fails(trace, tmp_path, name, change, kind):
    path = tmp_path / "pack.zip"
    export(trace, path, lambda pages: True)
    files = members(path)
    with ZipFile(path, "w") as pack:
        for each, data in (files | {name: change(files.get(name))}).items():
            pack.writestr(each, data)
    assert verify_pack(path, trace.public_key()).problem.kind == kind


def test_a_file_that_is_no_pack_is_refused(chain):
    with pytest.raises(TraceError, match="not a trace pack"):
        verify_pack(chain, None)


def test_reports_hold_no_live_markup_or_formula(trace, tmp_path):
    trace.append("cc", "start", user="@eve", pages={"=1+1/a.pdf": [1, 2, 3, 7]}, text={"q": "<script>\x1b[2J"})
    for name in ("out.csv", "out.html"):
        export(trace, tmp_path / name, lambda pages: True, TraceQuery(user="@eve"))
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        (row,) = csv.DictReader(file)
    assert (row["User"], row["Documents"], row["Text"]) == ("'@eve", "'=1+1/a.pdf (p. 1-3, 7)", "q: <script>[2J")
    page = (tmp_path / "out.html").read_text()
    assert "&lt;script&gt;" in page
    assert not any(live in page for live in ("<script", "src=", "href=", "url("))


def test_a_damaged_trace_is_exported_with_its_verdict(trace, chain, tmp_path):
    chain.write_bytes(chain.read_bytes().replace(b"[5,15]", b"[6,15]"))
    assert export(trace, tmp_path / "pack.zip", lambda pages: True).problem.seq == 2
    assert b"does not verify" in members(tmp_path / "pack.zip")["report.html"]
    assert verify_pack(tmp_path / "pack.zip", trace.public_key()).problem.seq == 2
