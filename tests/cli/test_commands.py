"""The commands, their JSON and their exit statuses."""

import json

import pytest

REPORT = "library/finance/annual-report-2025.pdf"
CONTRACT = "library/contracts/supply-agreement.pdf"

pytestmark = pytest.mark.usefixtures("demo_home")


def test_list(cli):
    status, documents, _ = cli("list", "--json")
    assert status == 0 and {document["document"]: document["pages"] for document in documents}[REPORT] == 5


def test_ask(cli):
    status, answer, _ = cli("ask", "What was Harbourlight's net income in 2024?", "--json")
    assert (status, answer["value"], answer["calculation"], answer["gaps"]) == (0, 188, None, [])
    assert answer["citations"][0]["cell"]["row"] == "Net income"
    assert set(answer["usage"]) == {"seconds", "steps", "prompt_tokens", "output_tokens"}
    assert answer["trace"] in [run["id"] for run in cli("trace", "list", "--json")[1]]
    assert "release" in cli("trace", "show", answer["trace"][:8])[1]


def test_a_batch_answers_each_line_in_order(cli, tmp_path):
    lines = [{"question": "Harbourlight goodwill 2025"}, {"question": "Harbourlight goodwill 2025", "in": ["nowhere"]}]
    (tmp_path / "q.jsonl").write_text("\ufeff" + "\r\n\r\n".join(map(json.dumps, lines)))
    status, out, _ = cli("ask", "--batch", tmp_path / "q.jsonl")
    assert status == 0 and [json.loads(line)["outcome"] for line in out.splitlines()] == ["answered", "insufficient"]


def test_without_models_reading_works_and_asking_says_what_to_run(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("PINCITE_MODELS", str(tmp_path / "none"))
    assert cli("search", "paid leave", "--json")[1][0]["document"] == "library/people/handbook.md"
    status, _, errors = cli("ask", "How many days of leave do I get?")
    assert status == 1 and "pincite models fetch" in errors


def test_search_ignores_thousands_separators_and_can_skip_pages(cli):
    hits = cli("search", "1204", "--json")[1]
    assert (hits[0]["document"], hits[0]["page"]) == (REPORT, 3) and "1,204" in hits[0]["text"]
    assert cli("search", "1204", "--skip", f"{REPORT}#3", "--json")[1] == []


def test_search_through_the_index_in_chinese_and_english(cli, tmp_path):
    folder = tmp_path / "many"
    folder.mkdir()
    pages = [f"Filler page {number}." for number in range(60)] + [
        "乙方逾期交货的应向甲方支付违约金十万元。",
        "Paid 1,577 in all.",
    ]
    (folder / "long.txt").write_text("\f".join(pages), encoding="utf-8")
    cli("add", folder, "--text-only")
    assert [hit["page"] for hit in cli("search", "违约金", "--json")[1]] == [61]
    assert [hit["page"] for hit in cli("search", "1577", "--json")[1]] == [62]


def test_open(cli):
    opened = cli("open", REPORT, "--json")[1]
    assert {"title": "Note 2. Restructuring", "page": 5, "level": 2} in opened["outline"]
    assert [table["page"] for table in opened["tables"]] == [2, 3, 4, 5]


@pytest.mark.parametrize(
    ("document", "target", "page"),
    [
        (REPORT, "Note 2", 5),
        (REPORT, "balance sheet", 3),
        (REPORT, "printed 4", 4),
        (REPORT, "page 2", 2),
        (CONTRACT, "Section 8.2(a)", 2),
        (CONTRACT, "Schedule A", 3),
    ],
)
def test_navigate(cli, document, target, page):
    assert cli("navigate", document, target, "--json")[1]["page"] == page


@pytest.mark.parametrize(
    ("document", "target", "first", "last"),
    [
        (CONTRACT, "Section 2", "2. Payment", "set out in Schedule A."),
        (CONTRACT, "Section 8.2", "8.2 Termination for", "the first two years."),
        (CONTRACT, "Section 8.2(a)", "(a) The Buyer", "written notice."),
        (CONTRACT, "clause 9", "9. General", "State of Maine."),
        (REPORT, "Note 1", "Note 1. Segments", "made by others."),
        (REPORT, "Business", "Business", "3,140 employees."),
    ],
)
def test_a_section_is_only_that_section(cli, document, target, first, last):
    text = cli("navigate", document, target, "--json")[1]["text"]
    assert text.startswith(first) and text.rstrip("\n0123456789").endswith(last)
    assert [page["text"] for page in cli("read", document, "--section", target, "--json")[1]] == [text]


def test_navigate_from_a_position(cli):
    assert cli("navigate", REPORT, "previous", "--from", 3, "--json")[1]["page"] == 2


def test_read(cli):
    (page,) = cli("read", REPORT, "--page", 3, "--json")[1]
    assert ["Goodwill", "310", "310"] in page["tables"][0]["rows"] and "Goodwill | 310" in page["text"]
    assert len(cli("read", REPORT, "--json")[1]) == 5
    assert "Eastgate" in cli("read", REPORT, "--section", "Note 2")[1]


@pytest.mark.parametrize(("pattern", "pages"), [("ninety (90) days", [2]), (r"\(\d+\) days", [1, 2]), ("absent", [])])
def test_grep(cli, pattern, pages):
    assert [match["page"] for match in cli("grep", pattern, CONTRACT, "--json")[1]] == pages


def test_calculate(cli):
    assert cli("calculate", "growth(80, 100)", "--json")[1]["value"] == 25


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (("read", "nothing.pdf"), 1, "no document named nothing.pdf"),
        (("read", REPORT, "--page", 9), 1, "pages 1 to 5"),
        (("navigate", CONTRACT, "Section 8.2(z)"), 1, "has no"),
        (("grep", "(?<=a)b", "--regex"), 2, "not valid"),
        (("ask", " "), 2, "empty"),
        (("ask", "x", "--max-steps", 0), 2, "above 0"),
        (("ask", "Harbourlight revenue", "--in", "nowhere"), 3, ""),
        (("remove", REPORT), 2, "--yes"),
        (("add", "no-such-folder"), 1, "no such file"),
    ],
)
def test_failures(cli, arguments, status, cause):
    result = cli(*arguments)
    assert result[0] == status and cause in result[2]


def test_an_unknown_setting_is_an_error(cli, demo_home):
    (demo_home / "settings.toml").write_text("[deep]\nmax_step = 3")
    status, _, errors = cli("list")
    assert status == 1 and "max_step" in errors and "settings.toml" in errors
