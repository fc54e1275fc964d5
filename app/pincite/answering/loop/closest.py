"""What a decline shows: the closest clauses or cells, readings to pick from, and what could not be looked at."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from pincite.answering.investigation import Investigation
from pincite.answering.propose.documents import Library
from pincite.answering.question.kinds import likeliest
from pincite.answering.result.finding import Finding
from pincite.answering.result.stopping import Standing, declined, ended
from pincite.answering.score.confidence import Weighed, threshold
from pincite.domain.answers import REVIEW_NEEDED, Choice, Citation
from pincite.domain.library import Failure
from pincite.domain.text import listed
from pincite.retrieval.terms import terms

_READINGS_SHOWN = 3
_MOST_CITED = 6
_MOST_NAMED = 5
_LIKELY = 0.75


def closest_evidence(investigation: Investigation, library: Library, offered: Sequence[Weighed]) -> Finding:
    source = investigation.kinds.source
    # When nothing is sure, the kind of source that the question wants says more than the small chances do.
    fitting = (one for one in offered if one.confidence >= threshold("choice") or one.source == likeliest(source))
    shown = sorted(fitting, key=lambda one: one.source != likeliest(source))[:_READINGS_SHOWN]
    cited = list(dict.fromkeys(c for one in shown for c in one.reading.closest(investigation)))[:_MOST_CITED]
    pages = dict.fromkeys(Citation(hit.document, hit.page) for hit in investigation.hits if hit.page)
    cited = cited or list(pages)[:_READINGS_SHOWN]
    choices = [one.reading.describe() for one in shown if one.confidence >= threshold("choice")]
    rivals = [d for d, chance in library.chances.items() if chance >= threshold("rival paper")]
    is_text = bool(shown) and shown[0].source == "text" and bool(choices)
    if is_text and len(rivals) > 1 and not investigation.is_narrowed:
        names = listed([document.name for document in rivals], "or")
        finding = declined(f"The question could be about {names}. Name one.", reason="The question is ambiguous.")
        finding.choices = [Choice(d.name, tuple(own.name for own in library.family(d))) for d in rivals]
    elif cited:
        finding = declined(
            "No reading is sure enough to give as the answer. The closest evidence is cited, best first."
        )
        finding.choices = [Choice(label, reading=label) for label in dict.fromkeys(choices)]
    else:
        finding = declined("Nothing that I found speaks of it.")
    assured = (one.reading.describe() for one in offered if one.reading.is_always_offered)
    finding.choices = [*dict.fromkeys([*finding.choices, *(Choice(label, reading=label) for label in assured)])]
    finding.background = cited
    # A follow-up may build on the likeliest reading, and is weighed knowing that it was declined.
    finding.kind, finding.remembered = (shown[0].reading.kind, shown[0].reading.remembered()) if shown else ("", "")
    investigation.keep_cited(cited)
    return finding


def explain(finding: Finding, investigation: Investigation) -> None:
    """Say what else could hold an answer: text that is closed to this user, and files that could not be read."""
    run, on_topic = investigation.run, {hit.document for hit in investigation.hits}
    is_narrow = bool(investigation.question.mentions or investigation.is_narrowed)
    likely = [name for name, fit in investigation.sources.items() if fit >= _LIKELY and (is_narrow or name in on_topic)]
    if finding.stop_reason != REVIEW_NEEDED and (denials := run.tools.restrictions(likely)):
        closed = ended(Standing(1, closed_source=True))
        finding.outcome, finding.stop_reason = closed.outcome, closed.stop_reason
        finding.gaps += [str(denial) for denial in denials[:_MOST_NAMED]]
    unreadable = [f for f in run.tools.unreadable_files() if run.task.scope or _could_matter(f, investigation, likely)]
    finding.gaps += [f"{one.document} could not be read: {one.reason}." for one in unreadable[:_MOST_NAMED]]
    if len(unreadable) > _MOST_NAMED:
        finding.gaps.append(f"{len(unreadable) - _MOST_NAMED} more files could not be read.")


def _could_matter(failure: Failure, investigation: Investigation, likely: Sequence[str]) -> bool:
    """Only its name and its folder are known."""
    question, path = investigation.question, PurePosixPath(failure.document)
    named = {term for term in terms(path.with_suffix("").as_posix().partition("/")[2]) if not term.isdigit()}
    asked = set(terms(" ".join([question.text, *(mention.name for mention in question.mentions)])))
    is_beside = not question.mentions and any(PurePosixPath(name).parent == path.parent for name in likely[:1])
    return bool(named & asked) or is_beside
