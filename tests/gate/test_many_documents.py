"""The paths that only a library of many documents takes."""

import random
import shutil

import pytest

from pincite.gate.release.mentions import Mentions
from pincite.store import catalogue
from pincite.store.database import Database

NOTES = {f"{'open' if n % 3 else 'shut'}/note-{n}.txt": f"The crane number {n} was repaired." for n in range(45)}
OPEN = sorted(f"firm/{name}" for name in NOTES if name.startswith("open"))


@pytest.fixture
def office(office_with, monkeypatch):
    monkeypatch.setattr(catalogue, "_PAGES_AHEAD", 20)
    office = office_with(NOTES)
    office.policy("p, mallory, firm/open/**, *, allow", "p, mallory, firm/shut/**, open, allow")
    return office


def test_a_scan_fetches_many_documents_at_once_and_gives_only_the_open_ones(office, monkeypatch):
    visits, read_pages = [], catalogue.read_pages
    monkeypatch.setattr(catalogue, "read_pages", lambda *given: visits.append(given) or read_pages(*given))
    assert sorted(hit.document for hit in office.user.term_report(["crane"]).hits) == OPEN
    assert len(visits) == 3
    matches = office.user.grep("crane")
    assert {match.document: match.text for match in matches} == {name: NOTES[name[5:]] for name in OPEN}


def test_the_index_is_rebuilt_for_all_of_them(office, monkeypatch):
    monkeypatch.setattr("pincite.store.library._PAGES_PER_WRITE", 20)
    shutil.rmtree(office.home / "index")
    office.admin.rebuild_index(text_only=True)
    assert {found.check: found.status for found in office.admin.examine(quick=True)}["index"] == "ok"


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE documents SET contents = '{' WHERE name = ?",
        "UPDATE pages SET page = '{' WHERE document IN (SELECT id FROM documents WHERE name = ?)",
    ],
)
def test_doctor_blames_only_the_damaged_one_of_a_batch(office, damage):
    with Database(office.home).writing() as connection:
        connection.execute(damage, [OPEN[3]])
    store = next(found for found in office.admin.examine() if found.check == "store")
    assert store.message == f"Stored pages are damaged in 1 document ({OPEN[3]})."


@pytest.mark.parametrize("count", [10, 2000])
def test_mentions_are_exactly_the_substrings(count):
    chance = random.Random(count)
    sought = {"".join(chance.choices("ab/é", k=chance.randrange(1, 10))) for _ in range(count)}
    text = "".join(chance.choices("ab/é\n", k=3000)) + max(sought, key=len)
    found = Mentions(sought).within(text)
    assert found == {each for each in sought if each in text}
    assert found < sought
