"""Say what else could hold an answer that was not found: text closed to this user, and files that were not read."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from pincite.answering.loop.investigation import Investigation
from pincite.answering.result.finding import Finding
from pincite.answering.result.stopping import Standing, ended
from pincite.domain.answers import REVIEW_NEEDED
from pincite.domain.library import Failure, Hit
from pincite.domain.text import listed
from pincite.retrieval.terms import terms

NO_SOURCE = "No source fits the question."
_LIKELY, _NAMED = 0.75, 5


def explain(finding: Finding, investigation: Investigation, hits: Sequence[Hit]) -> None:
    run, sources = investigation.run, investigation.sources
    on_topic = {hit.document for hit in hits}
    is_narrow = bool(sources.question.mentions or run.task.scope)
    likely = [name for name, fit in sources.fits.items() if fit >= _LIKELY and (is_narrow or name in on_topic)]
    if finding.stop_reason not in (NO_SOURCE, REVIEW_NEEDED) and (denials := run.tools.restrictions(likely)):
        closed = ended(Standing(1, closed_source=True))
        finding.outcome, finding.stop_reason = closed.outcome, closed.stop_reason
        finding.gaps += [str(denial) for denial in denials[:_NAMED]]
    seen = " ".join(passage.text for passage in investigation.evidence.passages.values()).lower()
    if (absent := [name for name in sources.unknown_names if name.lower() not in seen]) and not finding.settled:
        finding.gaps.append(f"Nothing that I read mentions {listed(absent)}.")
    unreadable = [f for f in run.tools.unreadable_files() if run.task.scope or _could_matter(f, investigation, likely)]
    finding.gaps += [f"{failure.document} could not be read: {failure.reason}." for failure in unreadable[:_NAMED]]
    if len(unreadable) > _NAMED:
        finding.gaps.append(f"{len(unreadable) - _NAMED} more files could not be read.")


def _could_matter(failure: Failure, investigation: Investigation, likely: Sequence[str]) -> bool:
    """Only its name and its folder are known."""
    question, path = investigation.question, PurePosixPath(failure.document)
    named = {term for term in terms(path.with_suffix("").as_posix().partition("/")[2]) if not term.isdigit()}
    asked = set(terms(" ".join([question.text, *(mention.name for mention in question.mentions)])))
    is_beside = not question.mentions and any(PurePosixPath(name).parent == path.parent for name in likely[:1])
    return bool(named & asked) or is_beside
