import pytest

from pincite.answering.plan.thread import completed
from pincite.domain.documents import Card
from pincite.domain.library import Document
from pincite.retrieval.glossary import Glossary

DOCUMENTS = [
    Document(f"reports/{name}.pdf", 1, Card(kind="annual report", parties=(name,), fiscal_year=2019), "")
    for name in ("Acme Mills, Inc.", "Tidewater Optics Ltd")
]
GLOSSARY = Glossary()
REVENUE = "What was Acme's revenue in FY2018?"


@pytest.mark.parametrize(
    ("previous", "typed", "whole"),
    [
        (REVENUE, "and in 2017?", "What was Acme's revenue in FY2017?"),
        (REVENUE, "2016", "What was Acme's revenue in FY2016?"),
        (REVENUE, "and the year before?", "What was Acme's revenue in FY2017?"),
        (REVENUE, "what about Tidewater?", "What was Tidewater's revenue in FY2018?"),
        (REVENUE, "And Tidewater's in Q2 2019?", "What was Tidewater's revenue in Q2 2019?"),
        (REVENUE, "what about Globex?", "What was Globex's revenue in FY2018?"),
        (REVENUE, "what about EBITDA?", "What was Acme's EBITDA in FY2018?"),
        (REVENUE, "and cost of sales in 2017?", "What was Acme's cost of sales in 2017?"),
        (REVENUE, "What was its net income?", "What was Acme's net income in FY2018?"),
        ("Acme sales in Q2 2018?", "and Q3?", "Acme sales in Q3 2018?"),
        ("Acme sales in Q2 2018?", "and 2019?", "Acme sales in Q2 2019?"),
        ("How did sales grow from 2018 to 2019?", "and in 2017?", "How did sales grow from 2016 to 2017?"),
        ("What was revenue? Answer in millions.", "for Acme?", "What was revenue for Acme? Answer in millions."),
        ("Who audits Acme?", "and in 2017?", "Who audits Acme in 2017?"),
    ],
)
def test_a_follow_up_becomes_a_whole_question(previous, typed, whole):
    assert completed(typed, previous, DOCUMENTS, GLOSSARY) == whole


@pytest.mark.parametrize(
    "typed",
    [
        "What was Tidewater's net income in 2019?",
        "How many days of leave do I get?",
        "Tidewater inventories 2019",
        "Did Tidewater raise its dividend?",
        "May the supplier assign its rights?",
        "Can employees carry over their leave?",
        "Android sales in 2019",
        "and?",
        "and how many staff were there?",
    ],
)
def test_any_other_question_is_left_to_the_model(typed):
    assert completed(typed, REVENUE, DOCUMENTS, GLOSSARY) is None
