import zipfile
from datetime import datetime

import pytest

from pincite.domain.answers import Request
from pincite.domain.audit import Verification
from pincite.domain.history import RunSummary, ShownRecord
from tests.tui.answers import AGREEMENT
from tests.tui.driver import WIDE, workspace

pytestmark = pytest.mark.asyncio


async def test_runs_are_filtered_opened_and_exported(pincite, deny, user_folder):
    pincite.ask(Request("HBLM capex in 2025?"))
    pincite.ask(Request("HBLM goodwill in 2024?"))
    deny(AGREEMENT, "read")
    pincite.read(AGREEMENT, 1)
    async with workspace(pincite) as user:
        await user.press("f4")
        await user.sees("2 runs", "The chain is intact")
        await user.press("f")
        await user.enter("capex in")
        await user.sees("1 run", "HBLM capex")
        await user.press("enter")
        await user.sees("started ask", "Released by search")
        await user.press("escape", "f")
        await user.enter("")
        await user.press("d")
        await user.sees("1 run", "denied")
        await user.press("enter")
        await user.sees("⊘ Denied: read", AGREEMENT)
        await user.press("x")
        await user.sees("Export the trace")
        await user.press("enter")
        await user.is_told("Saved")
    assert zipfile.is_zipfile(user_folder / "pincite-trace.zip")


async def test_a_changed_record_shows_as_a_broken_chain(pincite, demo_home):
    async with workspace(pincite) as user:
        segment = min((demo_home / "trace").glob("*.jsonl"))
        segment.write_bytes(segment.read_bytes().replace(b'"add"', b'"ask"', 1))
        await user.press("f4")
        await user.sees("✕ The chain is broken")


async def test_the_timeline_beside_the_runs(pincite):
    noon = datetime(2026, 1, 5, 12).astimezone()
    question = "When must invoices be paid?"
    events = [
        ("start", {"command": "ask"}, {}, {"question": question}),
        ("move", {"tool": "search", "step": 1}, {}, {"reason": "Retrieve the best passages."}),
        ("decision", {"tool": "search", "decision": "allow"}, {}, {}),
        ("release", {"tool": "search"}, {AGREEMENT: [1, 2]}, None),
        ("decision", {"tool": "read", "decision": "deny"}, {AGREEMENT: []}, {}),
        ("end", {"outcome": "denied"}, {}, {}),
    ]
    pincite.runs = lambda limit: [RunSummary("0123456789abcdef", noon, "alice", None, "ask", "denied", 1, question)]
    pincite.records = lambda run: [ShownRecord(0, noon, run, event, "alice", None, *rest) for event, *rest in events]
    pincite.verify_trace = lambda: Verification(6, "key")
    async with workspace(pincite, WIDE) as user:
        await user.press("f4")
        await user.sees("1 run")
        await user.press("enter")
        await user.matches("audit-wide")
