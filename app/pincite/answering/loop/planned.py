"""The driver for a small model: proposers offer readings, and the measured confidence decides."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from pincite.answering.chat.calls import Model
from pincite.answering.investigation import Investigation
from pincite.answering.loop.closest import closest_evidence
from pincite.answering.loop.second_reader import agreement, opinion_on
from pincite.answering.propose import clauses, formulas, jobs, queries
from pincite.answering.propose.documents import Library
from pincite.answering.question.kinds import likeliest
from pincite.answering.readings.text import ClauseReading
from pincite.answering.readings.types import Proposal, Reading, execute
from pincite.answering.result.finding import Finding, joined
from pincite.answering.score.confidence import Weighed, stands_against_text, threshold, weigh, with_second_opinion
from pincite.domain.answers import EvidenceFound
from pincite.domain.errors import ModelMissingError
from pincite.inference.encoder import READER
from pincite.inference.reply_forms import Questions

Proposer = Callable[[Investigation], list[Proposal]]
_MOST_PARTS = 3
_OF_LEDGERS = ("reconcile", "tieout")
_OWN_WORDS = {
    "draft": "A draft takes a larger language model than this site's, so none was written.",
    "advice": "A judgement takes a larger language model than this site's, so none was given.",
}


def conclude(investigation: Investigation) -> Finding:
    library = Library(investigation)
    job = _job(library)
    if not _sounds_like_a_query(investigation):
        if job == "plain":
            investigation.run.expect(READER)
        _show_evidence(investigation)
    # "The latest payment" and "who, and how much?" sound like jobs, but are one query of a ledger.
    if job == "plain" or _is_a_query(investigation, job):
        return _answer(library)
    if job in _OWN_WORDS:
        finding = closest_evidence(investigation, library, propose(library))
        finding.gaps, finding.stop_reason = [_OWN_WORDS[job]], "The model cannot do this."
        return finding
    if job == "two" and (parts := _parts(investigation)):
        return _answer_each(investigation, parts)
    if proposals := sorted(jobs.propose(library, job), key=lambda proposal: -proposal.chance):
        return _job_done(library, proposals, job)
    return _answer(library)


def _sounds_like_a_query(investigation: Investigation) -> bool:
    """A query of a ledger needs neither the encoders nor the search, and is done as soon as a search would be."""
    return likeliest(investigation.kinds.source) == "ledger"


def _show_evidence(investigation: Investigation) -> None:
    investigation.run.on_event(EvidenceFound(tuple(investigation.hits)))


def _job(library: Library) -> str:
    """The wording alone cannot tell whether two names are the parties to one contract, or stand for two."""
    investigation, odds = library.investigation, dict(library.investigation.kinds.job)
    boosted = odds["compare"] * threshold("two papers")
    if boosted > odds["plain"] and len(library.called_by_name(investigation.asked)) > 1:
        odds["compare"] = boosted
    job = likeliest(odds)
    return job if odds[job] >= threshold("job") * sum(odds.values()) else "plain"


def _job_done(library: Library, proposals: Sequence[Proposal], job: str) -> Finding:
    """A comparison is made of answers whose chances were measured. The other jobs only have to find their paper."""
    investigation, is_measured = library.investigation, job == "compare"
    offered = [Weighed(reading, chance, "text", {}) for reading, chance in proposals]
    is_sure = offered[0].confidence >= threshold("text" if is_measured else "job")
    if chosen := _picked(investigation, offered) or (offered[0] if is_sure else None):
        return _carried_out(investigation, chosen.reading, chosen.confidence if is_measured else None)
    return closest_evidence(investigation, library, offered)


def propose(library: Library) -> list[Weighed]:
    """Every plausible reading at the lane's effort, the surest first."""
    investigation = library.investigation
    proposers: dict[str, Proposer] = {
        "text": lambda _: clauses.propose(library),
        "figure": formulas.propose,
        "ledger": queries.propose,
    }
    proposals: dict[str, list[Proposal]] = {}
    for source in sorted(proposers, key=lambda source: -investigation.kinds.source[source]):
        if source == "text" and stands_against_text(investigation, weigh(investigation, proposals)):
            continue
        # An unlikely kind of source waits for the deep lane, unless the likelier ones have nothing to offer.
        # A query costs little, and a question to a ledger often has no telling word.
        is_unlikely = source != "ledger" and investigation.kinds.source[source] < threshold("source")
        has_rivals = any(one.chance >= threshold("choice") for own in proposals.values() for one in own)
        if investigation.is_deep or not (is_unlikely and has_rivals):
            proposals[source] = proposers[source](investigation)
    return weigh(investigation, proposals)


def _is_a_query(investigation: Investigation, job: str) -> bool:
    return job not in _OF_LEDGERS and _is_sure(weigh(investigation, {"ledger": queries.propose(investigation)}))


def _answer(library: Library) -> Finding:
    investigation = library.investigation
    offered = propose(library)
    if not (_is_sure(offered) or _picked(investigation, offered)) and investigation.lanes.escalate():
        if _sounds_like_a_query(investigation):
            _show_evidence(investigation)
        offered = propose(library)
    if picked := _picked(investigation, offered):
        return _carried_out(investigation, picked.reading, picked.confidence)
    if offered and investigation.is_deep and not _is_sure(offered):
        offered[0] = _read_again(investigation, offered[0])
    if _is_sure(offered):
        return _carried_out(investigation, offered[0].reading, offered[0].confidence)
    return closest_evidence(investigation, library, offered)


def _answer_each(investigation: Investigation, parts: Sequence[str]) -> Finding:
    findings, run = [], investigation.run
    run.open = list(parts)
    for part in parts:
        findings.append(finding := _answer(Library(investigation.for_part(part))))
        if finding.outcome == "answered":
            run.cover(part)
        else:
            finding.gaps.insert(0, f"Not answered: {part}")
    return joined(findings)


def _is_sure(offered: Sequence[Weighed]) -> bool:
    return bool(offered) and offered[0].is_sure


def _picked(investigation: Investigation, offered: Sequence[Weighed]) -> Weighed | None:
    choice = investigation.run.request.choice
    return next((one for one in offered if choice and one.reading.describe() == choice.reading), None)


def _read_again(investigation: Investigation, best: Weighed) -> Weighed:
    if isinstance(best.reading, ClauseReading) and best.confidence >= threshold("second opinion"):
        with suppress(ModelMissingError):
            second = agreement(investigation, best.reading)
            return best._replace(confidence=with_second_opinion(opinion_on(best.reading), best.confidence, second))
    return best


def _parts(investigation: Investigation) -> list[str]:
    investigation.lanes.escalate("It asks more than one thing.")
    if not investigation.is_deep:
        return []
    investigation.run.move("plan", "model", "Take the question apart.", counts=False)
    with suppress(ModelMissingError):
        return Model(investigation.run).write("split", investigation.asked, 90, Questions(2, _MOST_PARTS)).splitlines()
    return []


def _carried_out(investigation: Investigation, reading: Reading, confidence: float | None) -> Finding:
    investigation.run.move("answer", "reading", reading.describe(), counts=False)
    finding = execute(reading, investigation)
    finding.confidence = confidence if finding.outcome == "answered" else None
    return finding
