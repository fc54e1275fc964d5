"""A finding as the answer that is released: worded, with its quotations put to the policy."""

from msgspec.structs import replace

from pincite.answering.investigation import Investigation
from pincite.answering.result.finding import Finding
from pincite.answering.result.numbers import plain_number
from pincite.answering.result.render import render
from pincite.domain.answers import Answer, Citation, Turn
from pincite.domain.text import scrub
from pincite.readers.provenance import with_provenance


def placed(citations: list[Citation], investigation: Investigation) -> tuple[list[Citation], list[str]]:
    """With the cell or clause that each is at, and any doubts about how its page was read."""
    tools = investigation.run.tools
    return with_provenance(citations, investigation.documents, tools.read, tools.may_quote)


def as_answer(finding: Finding, investigation: Investigation) -> Answer:
    run, (located, caveats) = investigation.run, placed(finding.citations, investigation)
    rendered = render(finding, investigation.evidence, run.tools.may_quote)
    citations = tuple(
        replace(shown, place=own.place if shown.quote or not own.quote else None)
        for shown, own in zip(rendered.citations, located, strict=True)
    )
    parties = tuple(mention.name for mention in investigation.question.mentions)
    return Answer(
        trace=run.task.id,
        lane=investigation.lanes.lane,
        route_reason=investigation.lanes.reason,
        outcome=finding.outcome,
        stop_reason=finding.stop_reason,
        answer=rendered.text,
        value=None if finding.value is None else plain_number(finding.value),
        unit=finding.unit,
        calculation=rendered.calculation,
        citations=citations,
        gaps=tuple(finding.gaps),
        usage=run.usage,
        assumptions=tuple(dict.fromkeys([*finding.assumptions, *caveats, *rendered.warnings])),
        question=run.request.question,
        understood_as=scrub(finding.understood),
        table=finding.table,
        choices=tuple(finding.choices),
        turn=Turn(investigation.asked, parties=parties, kind=finding.kind, reading=finding.remembered),
        beyond_scope=tuple(finding.beyond_scope),
        query=finding.query,
        confidence=None if finding.confidence is None else round(finding.confidence, 3),
    )
