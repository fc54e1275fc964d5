"""Each feature, as each interface is told to do it. Those that change the library come where they do least harm."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from pincite import Client, Request
from pincite.domain.pivots import Pivot
from pincite.review.checklists import load_checklist


class Feature(NamedTuple):
    name: str
    call: Callable[[Client], object]
    """For Python and the service."""
    command: str
    tool: tuple[str, dict[str, Any]] | None = None
    keys: str = ""
    """For the workspace, with | between the steps. "=words" enters them, and "?words" must then be on the screen."""
    repeats: bool = True
    """Whether a second go does the same work. If so, the first only warms the interface up."""


PAPERS = Path("papers")
LONG, SECOND, DRAFT = "papers/long/agreement.md", "papers/drafts/second.md", "papers/drafts/board-note.md"
CASH, BANK, NOTE = "papers/books/cash.csv", "papers/books/bank.csv", "papers/notes/0/note-7.md"
SOUGHT = "who repairs the crane"


def _ask(name: str, question: str) -> Feature:
    return Feature(
        f"ask-{name}",
        lambda p: p.ask(Request(question, "fast")),
        f'ask "{question}" --lane fast',
        ("ask", {"question": question, "lane": "fast"}),
        f"f2|={question}",
    )


def _add(name: str, shown: str, *, repeats: bool) -> Feature:
    return Feature(name, lambda p: p.add([PAPERS]), "add papers", None, f"ctrl+n|=./papers|?{shown}", repeats)


FEATURES = (
    _add("add", "Added", repeats=False),
    _add("add-again", "unchanged", repeats=True),
    Feature("list", lambda p: p.documents(), "list", ("list", {}), "f2|f3|?files"),
    Feature("search", lambda p: p.search(SOUGHT), f'search "{SOUGHT}"', ("search", {"query": SOUGHT})),
    Feature("open", lambda p: p.open(LONG), f"open {LONG}", ("open", {"document": LONG})),
    Feature(
        "navigate",
        lambda p: p.navigate(LONG, "Section 20.1"),
        f'navigate {LONG} "Section 20.1"',
        ("navigate", {"document": LONG, "target": "Section 20.1"}),
    ),
    Feature(
        "read",
        lambda p: p.read(LONG, 1),
        f"read {LONG} --page 1",
        ("read", {"document": LONG, "page": 1}),
        f"f3|f|={LONG}|enter|?Governing Law|escape",
    ),
    Feature("grep", lambda p: p.grep("dredger"), "grep dredger", ("grep", {"pattern": "dredger"})),
    Feature("terms", lambda p: p.term_report(["dredger"]), "terms dredger", None, "f6|f|=dredger|?documents"),
    _ask("figure", "What was Harbourlight's capital expenditure in 2025?"),
    _ask("clause", "How long does Harbourlight have to pay an invoice under the supply agreement?"),
    _ask("ledger", "What is the total amount in cash.csv?"),
    Feature(
        "review",
        lambda p: p.review(load_checklist("commercial"), scope=["papers/deals"]),
        "review commercial --in papers/deals",
        keys="f5|i|end|enter|=papers/deals|r|?cells done",
        repeats=False,
    ),
    Feature(
        "amendments",
        lambda p: p.amendments(LONG),
        f"amendments {LONG}",
        ("amendments", {"document": LONG}),
        f"f3|f|={LONG}|m|?was amended|escape",
    ),
    Feature(
        "compare",
        lambda p: p.compare(LONG, SECOND),
        f"compare {LONG} {SECOND}",
        ("compare", {"old": LONG, "new": SECOND}),
        f"f10|c|={LONG}|={SECOND}|?change",
    ),
    Feature(
        "timeline",
        lambda p: p.timeline(["papers/mail"]),
        "timeline --in papers/mail",
        ("timeline", {"in": ["papers/mail"]}),
    ),
    Feature("dates", lambda p: p.key_dates(), "dates", ("dates", {}), "f12|down|k|?Key dates|escape|escape"),
    Feature(
        "query",
        lambda p: p.query(Pivot((CASH,), by=("month",))),
        f"query {CASH} --by month",
        ("query", {"table": [CASH], "by": ["month"]}),
    ),
    Feature(
        "reconcile",
        lambda p: p.reconcile(CASH, BANK),
        f"reconcile {CASH} {BANK}",
        keys=f"f9|r|={CASH}|={BANK}|?Left only",
    ),
    Feature("tieout", lambda p: p.tie_out(DRAFT), f"tieout {DRAFT}", None, f"f9|t|={DRAFT}|?2,480"),
    Feature("examine", lambda p: p.audit_tests(CASH), f"examine {CASH}"),
    Feature("sample", lambda p: p.sample(CASH, 25), f"sample {CASH} --size 25", None, f"f9|d|={CASH}|=25|?25 of"),
    Feature("policy-check", lambda p: p.check_policy(), "policy check"),
    Feature("trace-verify", lambda p: p.verify_trace(), "trace verify", None, "f4|r"),
    Feature("doctor", lambda p: p.examine(quick=True), "doctor --quick"),
    Feature("backup", lambda p: p.backup(lambda _: None), "backup backup.tar --unencrypted"),
    Feature(
        "remove",
        lambda p: p.remove([NOTE], confirm=bool),
        f"remove {NOTE} --yes",
        keys=f"f3|f|={NOTE}|x|y|?No file matches",
        repeats=False,
    ),
    Feature("hold", lambda p: p.place_hold([LONG], "Dispute"), f"hold place {LONG} --reason Dispute", repeats=False),
)
