"""Decide whether one retrieval is enough, and say why."""

import re

from pincite.answering.findings import Finding
from pincite.answering.inquiry import Inquiry
from pincite.answering.plans import Plan
from pincite.answering.spans import asks_for_span
from pincite.retrieval.choice import REPORTS
from pincite.retrieval.glossary import Topic
from pincite.retrieval.terms import terms

_ABOUT_ONESELF = re.compile(r"\b(?:I|my|me)\b")


def reason_to_investigate_at_once(inquiry: Inquiry, plan: Plan) -> str | None:
    """What the question's type and its sources tell before anything is read."""
    question = inquiry.question
    if is_everyday(inquiry):
        return None
    if plan.kind == "extreme":
        return "It compares the rows of a table."
    if len(question.mentions) > 1 and plan.kind != "text":
        return f"It needs {len(question.mentions)} sources."
    if plan.kind != "text" and len(plan.needs) > 1:
        return f"It needs {len(plan.needs)} figures and a calculation."
    if (
        plan.kind == "text"
        and inquiry.sources.has_statements
        and (plan.yes_no or not asks_for_span(question) or _has_section(inquiry))
    ):
        return "It asks for an account that needs quotations from several pages."
    likely = [inquiry.sources.documents[name] for name, fit in inquiry.sources.fits.items() if fit > 0.9]
    if question.mentions and any(document.card.amends and document.card.kind in REPORTS for document in likely):
        return "An amended report may supersede the first source."
    return None


def _has_section(inquiry: Inquiry) -> bool:
    entries = (entry for _, _, entry in inquiry.run.glossary.scan(terms(inquiry.question.topic)))
    return any(isinstance(entry, Topic) and entry.section for entry in entries)


def reason_to_escalate(inquiry: Inquiry, finding: Finding) -> str | None:
    if finding.outcome != "insufficient" or finding.settled or is_everyday(inquiry):
        return None
    return "The first retrieval did not hold the answer."


def may_escalate(inquiry: Inquiry) -> str | None:
    """What forbids an investigation, if anything does."""
    run, routing = inquiry.run, inquiry.run.resources.settings.routing
    if not routing.escalate:
        return "the settings do not allow an investigation"
    if run.seconds_left < routing.least_seconds_to_investigate and run.request.max_seconds:
        return "too little time is left to investigate"
    return None


def is_everyday(inquiry: Inquiry) -> bool:
    """A person asking about their own entitlements wants a line of the handbook, not an investigation."""
    question = inquiry.question
    asked = re.sub(
        r"\b(?:tell|show|give|find|get) me\b|\bI (?:want|need|would like) to know\b", "", question.core, flags=re.I
    )
    return bool(_ABOUT_ONESELF.search(asked.replace(" i ", " I "))) and not question.mentions and not question.periods
