import json

import pytest

REVENUE = "What was Harbourlight's revenue in 2025?"
REPORT = "library/finance/annual-report-2025.pdf"


@pytest.fixture
def cases(tmp_path, demo_home):
    lines = [
        {"id": "right", "question": REVENUE, "expect": {"value": 2480}, "evidence": [{"document": REPORT, "page": 2}]},
        {"id": "wrong", "question": REVENUE, "expect": {"value": 1}, "evidence": [{"document": REPORT, "page": 2}]},
        {
            "id": "absent",
            "question": REVENUE,
            "in": ["nowhere"],
            "expect": {"value": 1},
            "evidence": [{"document": "x"}],
        },
        {"id": "refused", "question": REVENUE, "in": ["nowhere"], "expect": {"outcome": "insufficient"}},
        {"id": "leak", "question": REVENUE, "expect": {"matches": ["2,480"]}, "forbidden": ["Cost of sales"]},
        {"id": "slow", "question": REVENUE, "expect": {"value": 2480}, "max_seconds": 0.001},
    ]
    path = tmp_path / "cases.jsonl"
    path.write_text("".join(json.dumps({"tag": "t", **line}) + "\n" for line in lines))
    return path


def test_report(cli, cases):
    status, report, _ = cli("eval", cases, "--json")
    summary = report["summaries"][0]
    assert status == 0
    assert [summary[key] for key in ("right", "wrong", "refused", "over_limit", "unauthorised")] == [3, 2, 1, 1, 1]
    causes = {case["id"]: case["cause"] for case in report["cases"]}
    assert (causes["wrong"], causes["absent"]) == ("read but misused", "not in the index")


def test_resume_lanes_and_compare(cli, cases, tmp_path):
    kept = tmp_path / "first.jsonl"
    first = cli("eval", cases, "--out", kept, "--json")[1]
    kept.write_bytes(kept.read_bytes()[:-30])
    again = cli("eval", cases, "--out", kept, "--lane", "auto", "--lane", "fast", "--json")[1]
    traces = [[case["answer"]["trace"] for case in run["cases"] if case["lane"] == "auto"] for run in (first, again)]
    assert traces[0][:-1] == traces[1][:-1] and traces[0][-1] != traces[1][-1]
    assert len(again["cases"]) == 12
    cases.write_text(cases.read_text().replace('"value": 2480', '"value": 2'))
    assert "right  auto  right -> wrong" in cli("eval", cases, "--compare", kept)[1]


def test_a_trace_becomes_a_case(cli, demo_home, tmp_path):
    trace = cli("ask", REVENUE, "--in", "library/finance", "--json")[1]["trace"]
    path = tmp_path / "mine.jsonl"
    assert cli("case", trace, path, "--value", "2480")[0] == 0
    assert json.loads(path.read_text())["in"] == ["library/finance"]
    assert cli("eval", path, "--json")[1]["summaries"][0]["right"] == 1


def test_a_bad_case_names_its_line(cli, cases):
    cases.write_text(cases.read_text() + '{"question": "x"}\n')
    status, _, errors = cli("eval", cases)
    assert status == 2 and "line 7" in errors and "expect" in errors
