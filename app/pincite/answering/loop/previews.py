"""Show the parts of a long answer as they pass their checks."""

import re

from pincite.answering.loop.investigation import Investigation
from pincite.answering.result.checks import checked
from pincite.answering.result.finding import Finding
from pincite.answering.result.render import render
from pincite.domain.answers import CHECKED


def preview(investigation: Investigation, part: Finding) -> None:
    """Under the answer's own checks and quoting rights. Marks are left out, since their numbers may yet change."""
    run, evidence = investigation.run, investigation.evidence
    if checked(part, evidence, investigation.question.text).outcome == "answered" and part.sentences:
        words = Finding("answered", part.sentences, part.verdict)
        text = render(words, evidence, run.tools.may_quote).text
        run.move("answer", CHECKED, re.sub(r" ?\[\d+\]", "", text), counts=False)
