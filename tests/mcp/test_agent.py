"""`pincite mcp`, driven by the SDK's own client."""

import asyncio
import json
import os
import sys
import threading

import pytest
from mcp import Client, StdioServerParameters

from pincite.answering.tools.registry import TOOLS
from pincite.domain.errors import CancelledError
from pincite.domain.system import Account
from pincite.mcp.server import build_server
from pincite.service.api import Pincite
from tests.scripted import NEEDS_THE_MODEL

CONTRACT = "library/contracts/supply-agreement.pdf"
AMENDMENT = "library/contracts/supply-amendment-1.pdf"
REPORT = "library/finance/annual-report-2025.pdf"
CAPEX = "What was Harbourlight's capital expenditure in 2025?"
CALLS = {
    "search": {"query": "termination for convenience"},
    "open": {"document": CONTRACT},
    "navigate": {"document": CONTRACT, "target": "Section 8.2"},
    "read": {"document": REPORT, "page": 4},
    "grep": {"pattern": "insolvent", "document": CONTRACT},
    "calculate": {"formula": "growth(143, 187)"},
    "ask": {"question": CAPEX},
}


@pytest.fixture
def bob(pincite):
    pincite.grant(["p", "bob", "**", "*", "allow"])
    return Pincite(pincite.workspace, account=Account("bob"))


async def text_of(client, tool, *, fails=False, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error == fails, result.content
    return result.content[0].text


@pytest.mark.asyncio
async def test_over_stdio_each_tool_gives_what_its_command_prints_and_is_traced(cli, pincite):
    command = StdioServerParameters(command=sys.executable, args=["-m", "pincite", "mcp"], env=dict(os.environ))
    async with Client(command) as client:
        tools = (await client.list_tools()).tools
        results = {name: json.loads(await text_of(client, name, **arguments)) for name, arguments in CALLS.items()}
    assert [tool.name for tool in tools] == [*TOOLS, "ask"]
    assert all(tool.annotations.read_only_hint and tool.description for tool in tools)
    assert tools[3].input_schema["required"] == ["document"]
    runs = [run.command for run in reversed(pincite.runs(len(CALLS)))]
    assert runs == [f"mcp {name}" for name in CALLS]
    answer = results.pop("ask")
    assert (answer["value"], answer["citations"][0]["page"]) == (187, 4)
    for name, result in results.items():
        words = [f"--page={value}" if key == "page" else value for key, value in CALLS[name].items()]
        assert result and result == cli(name, *words, "--json")[1], name


@pytest.mark.asyncio
async def test_every_call_needs_the_mcp_right_as_the_policy_stands(cli, pincite, bob):
    status, out, error = cli("mcp", "--as", "bob")
    assert (status, out) == (4, "") and "pincite policy grant bob mcp" in error
    line = ["p", "bob", "**", "mcp", "allow"]
    pincite.grant(line)
    async with Client(build_server(bob), mode="legacy") as client:
        assert "insolvent" in await text_of(client, "read", document=CONTRACT)
        pincite.revoke(line)
        for name, arguments in CALLS.items():
            assert "`mcp` right" in await text_of(client, name, fails=True, **arguments)
    assert {run.outcome for run in pincite.runs(len(CALLS))} == {"denied"}


@pytest.mark.asyncio
async def test_an_agent_gets_only_what_is_both_readable_and_granted_for_mcp(pincite, bob):
    pincite.grant(["p", "bob", "library/contracts/**", "mcp", "allow"])
    pincite.grant(["p", "bob", f"{CONTRACT}#2", "mcp", "deny"])
    pincite.grant(["p", "bob", "**", "see:amount", "deny"])
    pincite.grant(["p", "bob", "library/finance/*.pdf#4", "mcp", "allow"])
    pincite.grant(["p", "eve", "**", "mcp", "allow"])
    assert bob.grep("insolvent") and bob.search("paid leave")  # Fills the caches with bob's own view.
    async with Client(build_server(bob)) as client:
        assert "no document named" in await text_of(client, "open", fails=True, document="handbook.md")
        assert "page 2" in await text_of(client, "read", fails=True, document=CONTRACT, page=2)
        everything = await text_of(client, "grep", pattern=r"\S+", regex=True, context=20)
        assert "[REDACTED]" in everything and "insolvent" not in everything
        assert {m["page"] for m in json.loads(everything) if "contracts" not in m["document"]} == {4}
        assert "handbook" not in await text_of(client, "search", query="paid leave", **{"in": ["**"]})
        assert "187" not in json.loads(await text_of(client, "ask", question=CAPEX))["answer"]
    assert bob.grep("insolvent")
    assert Pincite(pincite.workspace, account=Account("eve")).call_tool("grep", {"pattern": "the"}) == "[]"


@pytest.mark.asyncio
async def test_bad_calls_name_their_cause_and_leave_the_server_running(pincite, chat):
    bad = [
        ("remove", {"document": CONTRACT}, "no tool 'remove'"),
        ("search", {}, "`query`"),
        ("search", {"query": " "}, "query"),
        ("search", {"query": "fee", "as": "root"}, "unknown field `as`"),
        ("read", {"document": CONTRACT, "page": 0}, "page"),
        ("read", {"document": CONTRACT, "page": 99}, "no page 99"),
        ("read", {"document": CONTRACT, "page": 1, "section": "8"}, "not both"),
        ("calculate", {"formula": "1 / 0"}, "zero"),
        ("ask", {"question": NEEDS_THE_MODEL}, "failed with KeyError. Run"),
    ]
    chat.replies["*"] = lambda prompt: {}[prompt.user]
    async with Client(build_server(pincite)) as client:
        for tool, arguments, cause in bad:
            assert cause in await text_of(client, tool, fails=True, **arguments)
        assert (await client.call_tool("calculate", {"formula": "2 + 2"})).structured_content["value"] == 4


@pytest.mark.asyncio
async def test_a_cancelled_question_stops_the_model(pincite, chat):
    started, stopped = threading.Event(), threading.Event()

    def generate(prompt, *, should_stop, **_):
        started.set()
        while not should_stop():
            stopped.wait(0.01)
        stopped.set()
        raise CancelledError

    chat.generate = generate
    async with Client(build_server(pincite), mode="legacy") as client:
        asking = asyncio.create_task(client.call_tool("ask", {"question": NEEDS_THE_MODEL}))
        assert await asyncio.to_thread(started.wait, 60)
        assert "4" in await text_of(client, "calculate", formula="2 + 2")
        asking.cancel()
        assert await asyncio.to_thread(stopped.wait, 60)


@pytest.mark.asyncio
async def test_a_long_call_sends_progress(pincite, monkeypatch):
    reports, twice = [], threading.Event()

    async def on_progress(progress, total, message):
        reports.append(progress)
        if len(reports) == 2:
            twice.set()

    monkeypatch.setattr("pincite.mcp.server.PROGRESS_SECONDS", 0.01)
    monkeypatch.setattr(pincite, "call_tool", lambda *_, **__: json.dumps({"heard": twice.wait(10)}))
    async with Client(build_server(pincite)) as client:
        result = await client.call_tool("ask", {"question": CAPEX}, progress_callback=on_progress)
    assert result.structured_content == {"heard": True} and reports[0] < reports[1]


def test_a_script_lists_and_calls_the_same_tools(cli, pincite):
    assert [tool["name"] for tool in cli("tool", "--json")[1]] == [*TOOLS, "ask"]

    def use(*words):
        return cli("tool", *words, "--json")[1]

    first = use("figures", "item=Harbourlight inventories", "limit=1", f"in={REPORT}")[0]
    assert (first["row"], first["value"], first["unit"]) == ("Inventories", 402, "USD millions")
    assert [one["document"] for one in use("list", "about=supply amendment")] == [AMENDMENT, CONTRACT]
    assert "forty-five" in use("amendments", f"document={CONTRACT}")["changes"][0]["new"]
    assert use("amendments", f"document={CONTRACT}", "as_of=2025-01-01")["changes"][0]["status"] == "not yet in force"
    assert use("compare", f"old={CONTRACT}", f"new={AMENDMENT}")["differences"]
    assert use("timeline", "in=library/contracts")["entries"][0]["date"] == "2024-03-03"
    assert cli("tool", "read", "page")[0] == cli("tool", "read", "page=1")[0] == cli("tool", "write")[0] == 2
