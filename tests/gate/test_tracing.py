"""Every way through the gate leaves a record. A new operation fails here until it is listed and traced."""

import inspect
import pkgutil
from importlib import import_module

import pytest
from msgspec.structs import replace

from pincite import gate
from pincite.domain.answers import Citation, Request
from pincite.domain.audit import TraceQuery
from pincite.domain.books import Mark
from pincite.domain.errors import DeniedError, PolicyError, TraceError
from pincite.domain.ledgers import LedgerQuery
from pincite.domain.pivots import Pivot
from pincite.domain.reviews import Column
from pincite.evaluation.cases import read_cases
from pincite.gate.tools import Tools
from pincite.gate.tools.forms import form_fields
from pincite.gate.tools.ledger import Ledgers
from pincite.service.api import Pincite
from pincite.system import host
from pincite.trace.lines import parse_record
from tests.gate.planted import NAMES
from tests.matter.papers import FILES, FIRST, LICENCE
from tests.readers.samples import docx, paragraph, write

NAME = NAMES[0]
LINE = ["p", "bob", "firm/**", "read", "allow"]
COLUMN = Column("notice", "yes_no", "Is notice needed?")
TOOLS = {
    "documents": (),
    "unreadable_files": (),
    "restrictions": ([NAME],),
    "full_name": (NAME,),
    "may_quote": (NAME, 1),
    "search": ("notice",),
    "search_figures": ({"revenu": 1.0}, {NAME: 1.0}),
    "open": (NAME,),
    "navigate": (NAME, "2"),
    "section": (NAME, "2"),
    "read": (NAME, [1]),
    "grep": ("notice",),
    "searchable": (NAME,),
}


def public(owner):
    return {name for name, _ in inspect.getmembers(owner, inspect.isfunction) if not name.startswith("_")}


def chain(office):
    lines = (line for path in sorted(office.home.glob("trace/*.jsonl")) for line in path.read_bytes().splitlines(True))
    return [parse_record(line) for line in lines]


def calls(office, folder):
    p = office.admin
    for name in ("a", "b"):
        write(folder / f"books/{name}.csv", f"Bill,Amount\nB-101,10\nB-102,{ord(name)}\n")
    for name in (LICENCE, FIRST):
        write(folder / name, FILES[name])
    write(folder / "case/note.docx", docx(paragraph("A note.")))
    p.add([folder / "books"], text_only=True)
    p.add([folder / "case"], text_only=True)
    change = p.amendments(LICENCE).changes[0].id
    row = p.reconcile("books/a.csv", "books/b.csv").pairings[0].left.id
    card = p.open(NAME).document.card
    answer = p.ask(Request("What is the notice period?", scope=(NAME,)))
    (folder / "cases.jsonl").write_text('{"id": "a", "question": "What is the fee?", "expect": {"value": 1}}\n')
    return {
        "add": lambda: p.add([office.folder], text_only=True),
        "documents": p.documents,
        "unreadable_files": p.unreadable_files,
        "search": lambda: p.search("notice"),
        "open": lambda: p.open(NAME),
        "navigate": lambda: p.navigate(NAME, "2"),
        "read": lambda: p.read(NAME),
        "grep": lambda: p.grep("notice"),
        "term_report": lambda: p.term_report(["notice"]),
        "amendments": lambda: p.amendments(NAME),
        "suggest_changes": lambda: p.suggest_changes(LICENCE, change),
        "decide_change": lambda: p.decide_change(LICENCE, change, "rejected"),
        "word_original": lambda: p.word_original("note.docx"),
        "compare": lambda: p.compare(NAME, NAMES[1]),
        "timeline": p.timeline,
        "key_dates": p.key_dates,
        "ledger_rows": lambda: p.ledger_rows(LedgerQuery("books/a.csv", 0, "rows", (0,))),
        "query": lambda: p.query(Pivot(("books/a.csv",), "count")),
        "pivot_of": lambda: p.pivot_of(replace(answer, turn=None, query=LedgerQuery("books/a.csv", 0, "rows", (0,)))),
        "save_query": lambda: p.save_query("all", Pivot(("books/a.csv",))),
        "saved_queries": p.saved_queries,
        "column_roles": lambda: p.column_roles(["books/a.csv"], {"Amount": "amount"}),
        "reconcile": lambda: p.reconcile("books/a.csv", "books/b.csv"),
        "mark_reconciliation": lambda: p.mark_reconciliation(
            "books/a.csv", "books/b.csv", Mark("note", (row,), "Seen")
        ),
        "audit_tests": lambda: p.audit_tests("books/a.csv", ["round"]),
        "sample": lambda: p.sample("books/a.csv", 1),
        "snip": lambda: p.snip(Citation(NAME, 1)),
        "tie_out": lambda: p.tie_out(NAME, scope=[NAME]),
        "ask": lambda: p.ask(Request("What is the fee?")),
        "evaluate": lambda: list(p.evaluate(read_cases(folder / "cases.jsonl"), ["fast"])),
        "page_image": lambda: p.page_image(NAME, 1),
        "correct_card": lambda: p.correct_card(NAME, replace(card, title="Lease")),
        "collections": p.collections,
        "history": p.history,
        "whole_question": lambda: p.whole_question("and in 2024?", "What was the fee in 2025?"),
        "mark_wrong": lambda: p.mark_wrong(answer.trace, "30 days"),
        "authorise_export": lambda: p.authorise_export(answer, "clipboard"),
        "review": lambda: p.review([COLUMN], scope=[NAME]),
        "decide": lambda: p.decide(COLUMN, NAME, "corrected", value="Yes"),
        "authorise_review_export": lambda: p.authorise_review_export([NAME], "grid.csv"),
        "runs": p.runs,
        "records": lambda: p.records(answer.trace),
        "recheck": lambda: p.recheck(answer.trace),
        "search_trace": lambda: p.search_trace(TraceQuery()),
        "verify_trace": p.verify_trace,
        "export_trace": lambda: p.export_trace(folder / "pack.zip"),
        "checkpoint": p.checkpoint,
        "public_key": p.public_key,
        "check_policy": p.check_policy,
        "explain": lambda: p.explain("bob", "read", NAME),
        "viewers": lambda: p.viewers(NAME),
        "grant": lambda: p.grant(LINE),
        "revoke": lambda: p.revoke(LINE),
        "place_hold": lambda: p.place_hold([NAME], "Dispute"),
        "holds": p.holds,
        "lift_hold": lambda: p.lift_hold([NAME]),
        "release_copies": lambda: p.release_copies([NAME]),
        "recover_policy": p.recover_policy,
        "accept_loss": p.accept_loss,
        "examine": lambda: p.examine(quick=True),
        "rebuild_index": p.rebuild_index,
        "backup": lambda: p.backup(len),
        "restore": lambda: p.restore(bytes),
        "admit_agent": p.admit_agent,
        "call_tool": lambda: p.call_tool("read", {"document": NAME}),
        "use_tool": lambda: p.use_tool("figures", {"item": "fee"}),
        "remove": lambda: p.remove([NAME], confirm=bool),
    }


def test_every_call_is_one_run_with_a_decision_before_anything_is_released_or_changed(office, tmp_path):
    operations = calls(office, tmp_path)
    assert set(operations) == public(Pincite)
    del operations["restore"]  # It needs an empty library and spans two traces: see tests/care.
    # These need something to mend: see test_copies.py, test_recovery.py and tests/care/test_losses.py.
    del operations["release_copies"], operations["recover_policy"], operations["accept_loss"]
    for name, call in operations.items():
        before = len(chain(office))
        call()
        records = chain(office)[before:]
        events = [record.event for record in records]
        assert len({record.run for record in records}) == 1, name
        assert (events[:2], events[-1]) == (["start", "decision"], "end"), name
        assert name in ("add", "admit_agent") or {"release", "change", "policy"} & set(events), name


def test_every_tool_records_its_decision_and_its_release(office):
    assert {*TOOLS, "in_turn"} == public(Tools)
    with office.admin.workspace.gate.task(host.current_account(), "test") as task:
        listed = Tools(task).documents()
        assert list(Tools(task).in_turn(listed)) == listed  # It gives back only what it was given.
    for name, arguments in TOOLS.items():
        with office.admin.workspace.gate.task(host.current_account(), "test") as task:
            getattr(Tools(task), name)(*arguments)
        events = [record.event for record in chain(office) if record.run == task.id]
        released = [] if name in ("full_name", "may_quote") else ["release"]
        assert events == ["start", "decision", *released, "end"], name


@pytest.mark.parametrize(
    ("damage", "error"),
    [("policy.csv", PolicyError), ("trace/signing-key.pem", TraceError)],
)
def test_no_call_succeeds_without_a_policy_or_a_trace(office, tmp_path, damage, error):
    operations = calls(office, tmp_path)
    (office.home / damage).write_text("p, nonsense")
    office.admin.workspace = type(office.admin.workspace)(office.home, chat=office.chat, embedder=lambda: None)
    del operations["evaluate"]  # It is `ask`, once for each case.
    found = {each.check: each.status for each in operations.pop("examine")()}
    assert (found["store"], found["policy" if error is PolicyError else "trace"]) == ("skipped", "failed")
    for name, call in operations.items():
        with pytest.raises(error):
            pytest.fail(f"{name} gave {call()!r}")


def test_a_refusal_is_traced_with_both_names(office):
    impostor = Pincite(office.admin.workspace, account=office.user._account, acting_as=host.current_account().name)
    with pytest.raises(DeniedError):
        impostor.read(NAME)
    *_, decision, end = chain(office)
    assert (decision.user, decision.acting_as) == ("mallory", host.current_account().name)
    assert (decision.facts["decision"], end.facts["outcome"]) == ("deny", "denied")


def test_an_edit_by_hand_is_traced_once_and_apart_from_the_run_that_noticed_it(office):
    office.policy(f"p, bob, {NAME}, read, deny")
    office.user.documents()
    office.user.documents()
    edits = [record for record in chain(office) if NAME in str(record.facts.get("added"))]
    assert [record.facts["tool"] for record in edits] == ["policy edit"]
    assert NAME not in repr([office.user.records(run.id) for run in office.user.runs()])


def test_opening_a_document_records_the_pages_whose_headings_were_shown(office):
    office.policy("p, mallory, **, *, allow", "p, mallory, **#2, read, deny")
    office.user.open(NAME)
    assert chain(office)[-2].pages == {NAME: (1, 3, 4)}


def test_sums_over_a_spreadsheet_record_their_decisions_and_releases(office_with):
    office = office_with({"costs.csv": "Supplier,Amount\nAcme,10\nBolt,20\nCrane,30\n"})
    assert public(Ledgers) == {"describe", "find", "ledger", "matching", "tally", "rows"} | {
        "set_roles",  # These three are in the calls above.
        "saved_queries",
        "save_query",
    }
    with office.admin.workspace.gate.task(host.current_account(), "test") as task:
        (ledger,) = Ledgers(task).describe("costs.csv")
        query = LedgerQuery(ledger.document, ledger.position, "sum", (1,))
        assert Ledgers(task).tally(query, 1).whole.value == 60
        assert Ledgers(task).rows(query).count == 3
        assert Ledgers(task).find("Acme's costs", [ledger.document])[0].mentions[0].values == ("Acme",)
        assert Ledgers(task).ledger(query).rows == 3
        assert Ledgers(task).matching(query) == [0b111]
        assert form_fields(task, "costs.csv")
    events = [record.event for record in chain(office) if record.run == task.id]
    assert events == ["start", *["decision", "release"] * 7, "end"]


def test_no_way_through_the_gate_is_unknown_to_these_tests():
    modules = [import_module(module.name) for module in pkgutil.walk_packages(gate.__path__, "pincite.gate.")]
    given_a_task = {
        name
        for module in modules
        for name, member in inspect.getmembers(module, callable)
        if member.__module__ == module.__name__ and not name.startswith("_") and takes_a_task(member)
    }
    through_the_api = {"Administrator", "Auditor", "Curator", "History", "Holds", "ReviewRow", "page_image"}
    through_the_api |= {"Decisions", "decide_on", "decisions_on", "word_original"}
    assert given_a_task == through_the_api | {
        "Tools",
        "Search",
        "Ledgers",
        "Shelf",  # Only `Ledgers` uses it, and records what it gives.
        "form_fields",
        "Backups",
        "Health",
        "finish_purges",
        "beyond_scope",  # Only widens what `Tools` is asked about.
        "with_decisions",  # Only picks which of the documents already listed get a `ReviewRow`.
        "with_saved_cells",  # Likewise.
    }


def takes_a_task(member):
    function = member.__init__ if inspect.isclass(member) else member
    return inspect.isfunction(function) and not {"task", "access"}.isdisjoint(inspect.signature(function).parameters)
