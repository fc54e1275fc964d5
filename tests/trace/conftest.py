import pytest

from pincite.trace.log import Trace


@pytest.fixture
def trace(tmp_path):
    """Six records: Alice reads a contract, and Bob is refused a payroll."""
    trace = Trace(tmp_path / "trace")
    trace.append("aa11", "start", user="alice", facts={"command": "ask"}, text={"question": "Notice period?"})
    trace.append(
        "aa11",
        "release",
        user="alice",
        facts={"tool": "read", "decision": "allow"},
        pages={"legal/lease.pdf": [5, 15]},
        text={"passages": ['Ninety\ndays\' "notice" to Ørsted, 合同']},
    )
    trace.append("aa11", "end", user="alice", facts={"outcome": "answered"}, text={"answer": "Ninety days."})
    bob = {"user": "root", "acting_as": "bob"}
    trace.append("aa22", "start", **bob, facts={"command": "grep"}, text={"question": "bonus"})
    trace.append("aa22", "decision", **bob, facts={"tool": "grep", "decision": "deny"}, pages={"hr/pay.pdf": []})
    trace.append("aa22", "end", **bob, facts={"outcome": "denied"})
    return trace


@pytest.fixture
def chain(trace):
    return trace.files.chain_path(1)
