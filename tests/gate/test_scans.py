"""The trace tells what a person saw from what code scanned, and grows with the first."""

import pytest

from pincite import DeniedError, Request, TraceQuery, UsageError
from pincite.domain.reviews import Column
from pincite.gate.tools import Tools
from pincite.system import host
from tests.gate.test_removal import files_holding
from tests.gate.test_tracing import chain

MEETING = "On 4 March 2025 the parties met at the zqyard."


@pytest.fixture
def office(office_with):
    return office_with(
        {f"{n}.txt": f"Filler zqfiller {n}." for n in range(12)} | {"met.txt": f"NOTES\n\n{MEETING} Lunch was zqaside."}
    )


@pytest.mark.parametrize("call", ["timeline", "key_dates", "term_report"])
def test_a_job_that_finds_nothing_records_only_how_much_it_scanned(office, call):
    before = len(chain(office))
    arguments = {"timeline": {"about": "zzzz"}, "key_dates": {}, "term_report": {"terms": ["zzzz"]}}[call]
    getattr(office.admin, call)(**arguments)
    records = chain(office)[before:]
    assert [record.event for record in records] == ["start", "decision", "scan", "release", "end"]
    assert not any(record.pages for record in records) and not files_holding(office.home / "trace", "zqfiller")
    assert call == "key_dates" or records[2].facts == {"documents": 13, "count": 13}


def test_what_was_shown_is_recorded_and_a_purge_finds_it(office):
    office.admin.timeline()
    (shown,) = office.admin.search_trace(TraceQuery(document="firm/met.txt", page=1, tool="timeline"))
    assert MEETING in repr(shown.text) and "zqaside" not in repr(shown.text)
    assert not office.admin.search_trace(TraceQuery(document="firm/1.txt", page=1))
    office.admin.remove(["met.txt"], confirm=bool, purge=True)
    assert not files_holding(office.home, "zqyard")


def test_the_pages_that_a_review_goes_through_are_marked_as_scanned_and_not_copied(office):
    office.admin.review([Column("day", "date", "When did the parties meet?")], scope=["met.txt"])
    office.admin.read("met.txt")
    found = office.admin.search_trace(TraceQuery(tool="read", event="release"))
    assert {(record.facts.get("scanned"), bool(record.text)) for record in found} == {(True, False), (None, True)}


def test_a_very_long_question_is_refused_before_any_work(office):
    before = len(chain(office))
    for call in (lambda text: office.admin.ask(Request(text)), office.admin.search, office.admin.grep):
        with pytest.raises(UsageError, match="5,000 characters, and this has 90,000"):
            call("word " * 18_000)
    assert len(chain(office)) == before


def test_a_run_that_is_under_way_records_nothing_of_a_document_once_it_is_purged(office):
    with (
        pytest.raises(DeniedError, match="purged"),
        office.admin.workspace.gate.task(host.current_account(), "ask") as task,
    ):
        (page,) = Tools(task).read("met.txt")
        office.admin.remove(["met.txt"], confirm=bool, purge=True)
        task.record("model", text={"prompt": page.text})
        task.record("answer", text={"answer": page.text})
    assert not files_holding(office.home, "zqyard")
