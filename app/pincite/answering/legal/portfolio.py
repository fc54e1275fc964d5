"""A question for every contract is answered by a review, since a few search hits cannot speak for them all."""

from collections.abc import Sequence
from contextlib import nullcontext

from pincite.answering.loop.investigation import Investigation
from pincite.answering.result.finding import Finding, Sentence, stated
from pincite.answering.result.stopping import answered, declined
from pincite.domain.answers import REVIEW_NEEDED, Choice, Citation
from pincite.domain.reviews import ReviewCell
from pincite.domain.text import listed

_SECONDS_A_CONTRACT = 8


def review_each(investigation: Investigation) -> Finding | None:
    run, sources, files = investigation.run, investigation.sources, investigation.papers.files
    contracts = [
        sources.documents[name] for name in sorted(sources.fits) if sources.documents[name].card.kind == "contract"
    ]
    agreements = [document for document in contracts if files.agreement_of(document) == document]
    if len(agreements) < 2 or not run.resources.review:
        return None
    minutes = max(1, round(len(agreements) * _SECONDS_A_CONTRACT / 60))
    work = f"Review {len(agreements)} contracts, which takes about {minutes} minute{'s' * (minutes > 1)}"
    if not (run.request.may_review or run.request.choice):
        gap = f"A few search hits cannot answer for every contract, but a review reads each one. {work}?"
        offer = declined(gap, reason=REVIEW_NEEDED, settled=True)
        offer.choices = [Choice(work, tuple(document.name for document in contracts))]
        return offer
    investigation.router.escalate("Every contract has to be read.")
    question = investigation.model.write("each", investigation.question.text, 40, r'root ::= [^\n<?]+ "?"')
    run.move("plan", "model", f"{work}: {question}", counts=False)
    cells: list[ReviewCell] = []
    reviewed = run.resources.review(run, question, agreements)
    # The lane's limit is for one question. A limit that the user has set still holds.
    for _ in agreements:
        with nullcontext() if run.request.max_seconds else run.uncharged():
            cells.append(next(reviewed))
        run.move("read", "review", f"{len(cells)} of {len(agreements)}: {cells[-1].document}", counts=False)
    unread = [cell.document for cell in cells if cell.status == "denied"]
    unread += [failure.document for failure in run.tools.unreadable_files()]
    found, unsure = ([cell for cell in cells if cell.status == status] for status in ("found", "unsure"))
    if not any(cell.citations for cell in (*found, *unsure)):
        rest = f" Not read: {listed(unread)}." * bool(
            unread
        ) + f" Unsure: {listed([c.document for c in unsure])}." * bool(unsure)
        return declined(f"I asked “{question}” of {len(cells)} contracts, and found it in none.{rest}", settled=True)
    finding = answered()
    finding.sentences = [_list(f"Found in {len(found)} of {len(cells)} contracts", found)]
    finding.sentences += [_list("Unsure, so check these", unsure)] * bool(unsure)
    finding.sentences += [stated(f"Not read: {listed(unread)}.")] * bool(unread)
    finding.assumptions.append(
        f"Each contract was asked: {question} Not finding it in one is no proof that it is absent."
    )
    return finding


def _list(opening: str, cells: Sequence[ReviewCell]) -> Sentence:
    pieces: list[str | Citation] = []
    for cell in cells:
        pieces += [f"{';' if pieces else ':'} {cell.document} ", *cell.citations[:1]]
    return stated(opening, *pieces, ".")
