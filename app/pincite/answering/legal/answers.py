"""The model says which kind of question about a matter this is. It is asked only if the sources allow one."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from pincite.answering.legal import changes, deadlines, letters, portfolio, provisions
from pincite.answering.loop.investigation import Investigation
from pincite.answering.plan.types import TextKind
from pincite.answering.result.finding import Finding, UnsettledError
from pincite.answering.text.answers import answer_from_text
from pincite.answering.text.sections import named_clause
from pincite.domain.library import Document, Hit
from pincite.matter.messages import is_email

_KINDS = (
    "deadline",
    "expiry",
    "changes",
    "duties",
    "parties",
    "meaning",
    "timeline",
    "latest",
    "first",
    "who",
    "other",
)
_DESCRIBED = {
    "deadline": "A date to count",
    "expiry": "The end of the term",
    "changes": "What changed",
    "duties": "One party's obligations",
    "parties": "The parties",
    "meaning": "A defined term",
    "timeline": "A chronology",
    "latest": "The latest message on the point",
    "first": "The first message on the point",
    "who": "Who wrote it, and when",
    "other": "From the messages, each read once",
    "every": "A question for every contract",
    "figure": "A term of the contract as amended",
}
_NOT_TRIED: dict[str, tuple[str, ...]] = {
    "yes": ("deadline", "expiry", "duties", "parties", "meaning", "timeline", "latest", "first", "who"),
    "two": ("deadline", "expiry", "duties", "parties", "meaning", "latest", "first", "other"),
    "why": ("deadline", "expiry", "duties", "parties", "meaning", "who"),
}
_IN_FORCE: dict[str, TextKind] = {"figure": "fact", "fact": "fact", "yes": "yes", "explain": "explain", "list": "list"}
_TOP, _MAY_ASK_OF_CHANGES, _SURE = 4, 0.1, 0.8


class Understood(NamedTuple):
    finding: Finding
    description: str


def answer_from_matter(investigation: Investigation, kind: str, hits: Sequence[Hit]) -> Understood | None:
    """None leaves the question to the figures or the text. `kind` is the model's first sorting of it."""
    sources = investigation.sources
    if (
        (kind == "clause" and named_clause(investigation.question.text))
        or sources.are_reports
        or not investigation.all_tools
    ):
        return None
    top = [sources.documents[name] for name in dict.fromkeys(hit.document for hit in hits[:_TOP] if hit.passage)]
    # A contract binds a party without using any of the question's other words.
    top = top or [document for mention in investigation.question.mentions for document in mention.documents][:_TOP]
    what, asked = kind, investigation.question.text
    try:
        finding = portfolio.review_each(investigation) if kind == "every" else None
        if kind != "every" and (offered := _offered(investigation, kind, top, hits)):
            what = _sorted(investigation, kind)
            for tried in dict.fromkeys([what, "other"]):
                if tried in offered and (finding := offered[tried]()):
                    what = tried
                    break
        is_dated = kind in _IN_FORCE and investigation.question.periods
        if not finding and (kind == "figure" or is_dated) and _is_amended(investigation, hits):
            investigation.papers.prepare(investigation.question, [document.name for document in top])
            sources.question = investigation.papers.undated(investigation.question)
            what, finding = "figure", answer_from_text(investigation, _IN_FORCE[kind])
    except UnsettledError as unsettled:
        finding = unsettled.finding
    return Understood(finding, f"{_DESCRIBED[what]}: {asked}") if finding else None


def _sorted(investigation: Investigation, kind: str) -> str:
    chances = investigation.model.choose("matter", investigation.question.text, _KINDS)
    # The text in force shows no sign of having changed, so reading it would give a fluent No.
    if kind == "yes" and chances["changes"] > _MAY_ASK_OF_CHANGES:
        return "changes"
    likeliest = next(iter(chances))
    # Any question with "when" in it leans a little towards these, and they answer another question.
    is_doubtful = likeliest in ("timeline", "first", "latest") and kind in ("fact", "figure")
    return "other" if is_doubtful and chances[likeliest] < _SURE else likeliest


def _offered(
    investigation: Investigation, kind: str, top: Sequence[Document], hits: Sequence[Hit]
) -> dict[str, Callable[[], Finding | None]]:
    papers, offered = investigation.papers, dict[str, Callable[[], Finding | None]]()
    if contracts := [document for document in top if document.card.kind == "contract"]:
        offered = {
            "deadline": lambda: deadlines.in_contract(investigation),
            "expiry": lambda: deadlines.expiry(investigation),
            "duties": lambda: provisions.duties(investigation),
            "parties": lambda: provisions.parties(investigation),
            "meaning": lambda: provisions.meaning(investigation),
        }
        agreements = map(papers.files.agreement_of, contracts)
        if any(papers.files.links(one) or len(papers.drafts(one)) > 1 for one in agreements):
            offered["changes"] = lambda: changes.what_changed(investigation, is_yes_or_no=kind == "yes")
    sources = investigation.sources
    is_telling = min(sources.fits.values(), default=1) < 1
    likely = [*(hit.document for hit in hits), *(name for name, fit in sources.fits.items() if fit == 1 and is_telling)]
    if emails := [document for name in dict.fromkeys(likely) if is_email(document := sources.documents[name])]:
        mail = letters.Mail(investigation, emails)
        offered |= {
            "timeline": mail.chronology,
            "latest": lambda: mail.in_order(latest=True),
            "first": lambda: mail.in_order(latest=False),
            "who": mail.author,
            "other": lambda: mail.answer(kind),
        }
        if top and is_email(top[0]):
            offered["deadline"] = mail.deadline
    return {name: answer for name, answer in offered.items() if name not in _NOT_TRIED.get(kind, ())}


def _is_amended(investigation: Investigation, hits: Sequence[Hit]) -> bool:
    """Figures are read from the pages as written, so they would give an amount that has since been changed."""
    papers = investigation.papers
    for hit in hits[:_TOP]:
        document = investigation.sources.documents[hit.document]
        if hit.passage and document.card.kind == "contract":
            agreement = papers.files.agreement_of(document)
            edits = papers.contract(agreement).text.edits if papers.files.links(agreement) else []
            is_edited = any(p.text in hit.passage.text for edit in edits for p in edit.originals)
            if agreement != document or is_edited or (len(papers.drafts(document)) > 1 and not hit.passage.table):
                return True
    return False
