import pytest

from pincite.domain.documents import Card
from pincite.domain.errors import PinciteError
from pincite.domain.library import Document
from pincite.domain.periods import Period, parse_period
from pincite.retrieval.choice import choose_documents
from pincite.retrieval.glossary import Glossary
from pincite.retrieval.names import Directory
from pincite.retrieval.question import parse_question


def report(name, company, ticker, year=2022, kind="annual report", quarter=None):
    return Document(name, 1, Card(company, kind, (company,), (ticker,), fiscal_year=year, quarter=quarter), "")


DOCUMENTS = [
    report("kestrel", "Kestrel & Finch, Inc.", "KFI"),
    report("general", "GENERAL PUMPS CORP", "GPMP"),
    report("north", "Northern Atlas Devices, Inc.", "NOAD"),
    report("mark", "Mark Corporation", "MRKC"),
    report("old", "Cube, Inc.", "CB", 2020),
    report("new", "Slab, Inc.", "CB", 2022),
    report("new-q2", "Slab, Inc.", "CB", 2022, "quarterly report", 2),
]


def parse(text):
    return parse_question(text, Directory(DOCUMENTS))


def best(text):
    return choose_documents(parse(text), DOCUMENTS)[0][0].name


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("Kestrel and Finch's", "kestrel"),
        ("kestrel's", "kestrel"),
        ("K&F", "kestrel"),
        ("KnF", "kestrel"),
        ("NAD", "north"),
        ("GPMP", "general"),
        ("gpmp", "general"),
        ("GeneralPumps", "general"),
    ],
)
def test_a_company_is_found_by_any_form_of_its_name(written, name):
    (mention,) = parse(f"What was {written} revenue?").mentions
    assert [document.name for document in mention.documents] == [name]


@pytest.mark.parametrize(
    "text", ["What was General Valves' revenue?", "What are general expenses?", "Kestrel Airways revenue"]
)
def test_a_shared_first_word_is_not_the_company(text):
    assert parse(text).mentions == ()


def test_an_ordinary_word_yields_to_a_name():
    assert [mention.name for mention in parse("Did Kestrel hit its sales mark?").mentions] == ["Kestrel & Finch, Inc."]


def test_documents_are_chosen_by_period_across_a_change_of_name():
    assert best("Slab revenue in FY2020") == "old"
    assert best("Slab revenue in Q2 2022") == "new-q2"
    assert best("Slab revenue") == "new"


def test_units_and_statements_are_linked():
    question = parse("From the balance sheet, Slab's FY22 cover in USD millions, to two decimal places")
    assert question.topic == "From the balance sheet, cover , to two decimal places"
    assert (question.scale, question.currency, question.places, question.statements) == (10**6, "USD", 2, ("balance",))


@pytest.mark.parametrize(
    ("written", "found"), [("kestrl", 1), ("generalpmps", 1), ("generalpamps", 0), ("genrealpumps", 1)]
)
def test_only_a_slip_of_the_finger_in_a_name_is_mended(written, found):
    assert len(parse(f"{written} revenue").mentions) == found


@pytest.mark.parametrize(
    ("text", "periods"),
    [
        ("in Q2 of FY2024", [Period(2024, 2, months=3)]),
        ("as of FY2023Q1", [Period(2023, 1, months=3)]),
        ("in Q4 2019 and 2018", [Period(2019, 4, months=3), Period(2018, 4, months=3)]),
        ("in the second half of 2023", [Period(2023, 4, months=6)]),
        ("at 12/31/15", [Period(2015, None, 12, 31)]),
        ("at June 30 and December 31, 2019", [Period(2019, None, 6, 30), Period(2019, None, 12, 31)]),
        ("worth $2019.50", []),
    ],
)
def test_periods(text, periods):
    assert list(parse(f"sales {text}").periods) == periods


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[metrics.x]\nnames=["x"]\nformula="revenue / nothing"', "nothing"),
        ('[metrics.x]\nnames=["x"]\nformula="x + 1"', "depends on itself"),
        ('[items.x]\nnames=["x"]\nrow=["y"]', "unknown field `row`"),
    ],
)
def test_a_bad_site_glossary_is_refused_with_the_cause(tmp_path, text, cause):
    (tmp_path / "glossary.toml").write_text(text)
    with pytest.raises(PinciteError, match=cause):
        Glossary(tmp_path / "glossary.toml")


def test_the_verb_may_is_no_month():
    assert parse_period("amounts that may be reclassified in 2024").month is None
    assert parse_period("may 2024").month == parse_period("May balance").month == 5
