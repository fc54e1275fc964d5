"""Answer a part of a question from running text."""

from pincite.answering.loop.investigation import Investigation
from pincite.answering.loop.run import pursue
from pincite.answering.plan.types import TextKind
from pincite.answering.result.finding import Finding
from pincite.answering.result.stopping import declined
from pincite.answering.text.pursuit import TextGoal
from pincite.answering.text.sections import named_clause, quote_clause, summarise
from pincite.domain.text import shorten

_OFFER_OF_A_REVIEW = (
    "A few search hits cannot answer for every document. A review reads each one: run `pincite review --ask`"
    " with the question as you would put it to a single document."
)


def answer_from_text(investigation: Investigation, kind: TextKind, *, wants_number: bool = False) -> Finding:
    sources, question = investigation.sources, investigation.question
    investigation.run.open = [shorten(question.text, 200)]
    if kind == "every" and len(sources.documents) > 1 and not question.mentions:
        return declined(_OFFER_OF_A_REVIEW, reason="No source fits the question.", settled=True)
    if kind == "summary" and investigation.all_tools:
        return summarise(investigation)
    if kind == "clause" and investigation.all_tools and (target := named_clause(question.text)):
        return quote_clause(investigation, target)
    goal = TextGoal(investigation, "list" if kind == "every" else kind, wants_number=wants_number)
    finding, barren = pursue(investigation, goal)
    if finding:
        finding.is_worded = True
        return finding
    near = [one.provision.sentence for one in goal.ranked[:2]]
    where = next(iter(sources.documents)) if len(sources.documents) == 1 else "the library"
    found = "The nearest passages do not settle it." if near else "Nothing there speaks of it."
    finding = declined(
        f"I searched {where} for an answer to “{shorten(question.text, 200)}” {found}", barren_rounds=barren
    )
    finding.background = [snippet.citation() for snippet in near]
    return finding
