"""No export replaces a file that Pincite did not write, unless it is told to, and none leaves a part behind."""

import signal
import subprocess
import sys
from datetime import date

import pytest
from icalendar import Calendar

from pincite import UsageError
from pincite.domain.answers import Citation
from pincite.domain.matter import KeyDate, KeyDates
from pincite.service.exports.calendars import export_dates
from pincite.service.exports.files import write_file
from pincite.system import host
from pincite.system.outputs import delivering

EXPORTS = [
    ("terms", "notice", "--out", "mine.csv"),
    ("timeline", "--out", "mine.docx"),
    ("trace", "export", "mine.zip"),
]


@pytest.mark.parametrize("command", EXPORTS, ids=lambda command: command[0])
def test_only_an_unchanged_export_is_replaced_unasked(cli, demo_home, tmp_path, command):
    (path := tmp_path / command[-1]).write_text("My own work.")
    status, _, error = cli(*command[:-1], path)
    assert (status, path.read_text()) == (2, "My own work.") and "--force" in error

    assert cli(*command[:-1], path, "--force")[0] == cli(*command[:-1], path)[0] == 0
    path.write_bytes(edited := path.read_bytes() + b"My note.")
    assert cli(*command[:-1], path)[0] == 2 and path.read_bytes() == edited


def test_nothing_is_appended_to_a_document_or_cut_off_it(cli, demo_home, tmp_path):
    (path := tmp_path / "cases.jsonl").write_text(case := '{"id":"a","question":"What?","expect":{"value":1}}')
    assert cli("trace", "checkpoint", path)[0] == cli("eval", path, "--out", path)[0] == 2
    assert path.read_text() == case
    assert [cli("trace", "checkpoint", tmp_path / "pins")[0] for _ in range(2)] == [0, 0]


def test_a_program_is_refused_too(pincite, tmp_path):
    (path := tmp_path / "audit.csv").write_text("Mine.")
    with pytest.raises(UsageError, match="left alone"):
        pincite.export_trace(path)


KILLED = """
import os, sys, pathlib
from pincite.service.exports.files import write_file
from pincite.system import host, outputs
if sys.argv[2] == "share":
    host.open_unnamed = lambda folder: None
with outputs.delivering(pathlib.Path(sys.argv[1])) as file:
    file.write(b"secret")
    file.flush()
    os.kill(os.getpid(), 9)
"""


@pytest.mark.parametrize("disk", ["local", "share"])
def test_a_killed_run_leaves_nothing_or_is_swept_up_by_the_next(tmp_path, monkeypatch, disk):
    can_be_unnamed = disk == "local" and host.open_unnamed(tmp_path) is not None
    assert subprocess.run([sys.executable, "-c", KILLED, tmp_path / "monday", disk]).returncode == -9
    assert [path.name.startswith(".") for path in tmp_path.iterdir()] == ([] if can_be_unnamed else [False])
    monkeypatch.setattr(host, "open_unnamed", lambda folder: None)
    with delivering(tmp_path / "tuesday") as first, delivering(tmp_path / "wednesday"):
        first.write(b"whole")
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"tuesday": b"whole", "wednesday": b""}


def test_a_backup_needs_a_choice_and_leaves_nothing_when_it_is_stopped(cli, demo_home, tmp_path, monkeypatch):
    (out := tmp_path / "out").mkdir()
    status, _, error = cli("backup", out / "b.tar.gz")
    assert status == 2 and "--unencrypted" in error
    monkeypatch.setattr(host, "open_unnamed", lambda folder: None)
    monkeypatch.setattr("pincite.gate.oversight.backups.write_archive", lambda *_: signal.raise_signal(signal.SIGTERM))
    assert cli("backup", out / "b.tar.gz", "--unencrypted")[0] == 130 and not list(out.iterdir())


def test_each_date_has_an_id_of_its_own_that_outlives_an_amendment(pincite, tmp_path):
    name = "library/contracts/supply-agreement.pdf"

    def events(*days):
        dates = [KeyDate(day, name, "last day for notice", "a; b, c", (Citation(name, 1),)) for day in days]
        export_dates(pincite, KeyDates(tuple(dates)), tmp_path / "d.ics")
        return Calendar.from_ical((tmp_path / "d.ics").read_bytes()).events

    first, second = events(date(2039, 6, 1), date(2039, 12, 1)), events(date(2040, 6, 1), date.max)
    assert len({event.uid for event in first}) == 2 and [e.uid for e in first] == [e.uid for e in second]
    assert second[1].start == date.max and first[0]["description"].startswith("a; b, c\n")


def test_an_export_that_another_program_holds_is_named_as_such(tmp_path, monkeypatch):
    def held(path):
        raise PermissionError(13, "Permission denied")

    write_file(path := tmp_path / "grid.xlsx", b"one")
    monkeypatch.setattr("pincite.system.outputs._digest", held)
    with pytest.raises(UsageError, match="open in another program"):
        write_file(path, b"two")
    assert path.read_bytes() == b"one"
