"""Which contract a question is about, and which of its paragraphs."""

from collections.abc import Sequence

from pincite.answering.loop.investigation import Investigation
from pincite.answering.loop.sources import AS_GOOD_A_FIT, which_one
from pincite.answering.result.finding import UnsettledError
from pincite.answering.text.clauses import Provision
from pincite.answering.text.ranking import Ranked, provisions_in_evidence, rank
from pincite.answering.text.snippets import Snippet
from pincite.domain.answers import Citation
from pincite.domain.library import Document, Passage
from pincite.matter.files import Contract
from pincite.retrieval.ranking import make_query

_RIVAL = 0.7


def ranked(investigation: Investigation, provisions: Sequence[Provision]) -> list[Ranked]:
    question = investigation.question
    query = make_query(question, investigation.run.glossary)
    return rank(investigation, provisions, query, question.text, wants_reason=False)


def provision(investigation: Investigation, cited: Citation, words: str, caption: str = "") -> Provision:
    passage = Passage(cited.page, 0, cited.quote or "", box=cited.box)
    return Provision(Snippet(investigation.sources.documents[cited.document], passage, passage.text), words, caption)


def fitting_agreements(investigation: Investigation) -> list[Document]:
    """Those that the question's names and words fit best."""
    sources, files = investigation.sources, investigation.papers.files
    fits = {sources.documents[name]: fit for name, fit in sources.fits.items()}
    contracts = {document: fit for document, fit in fits.items() if document.card.kind == "contract"}
    best = max(contracts.values(), default=0)
    agreements = dict.fromkeys(files.agreement_of(d) for d, fit in contracts.items() if fit >= AS_GOOD_A_FIT * best)
    return list(dict.fromkeys(investigation.papers.drafts(agreement)[-1] for agreement in agreements))


def the_agreement(investigation: Investigation, *, by_words: bool) -> Document | None:
    """`by_words` lets the clause that matches best decide among several. Raises if that leaves it open."""
    papers, agreements = investigation.papers, fitting_agreements(investigation)
    if len(agreements) > 1 and by_words:
        best = [one for one in ranked(investigation, provisions_in_evidence(investigation)) if one.score > 0]
        close = (one.provision.sentence.document for one in best if one.score >= _RIVAL * best[0].score)
        near = dict.fromkeys(
            papers.drafts(papers.files.agreement_of(d))[-1] for d in close if d.card.kind == "contract"
        )
        agreements = list(near)
    if len(agreements) > 1:
        raise UnsettledError(which_one(agreements, investigation.sources.documents.values()))
    return next(iter(agreements), None)


def the_contract(investigation: Investigation, *, by_words: bool) -> Contract | None:
    agreement = the_agreement(investigation, by_words=by_words)
    return as_meant(investigation, agreement) if agreement else None


def as_meant(investigation: Investigation, document: Document) -> Contract:
    papers, question = investigation.papers, investigation.question
    agreement = papers.meant(question, document)
    papers.prepare(question, [agreement.name])
    investigation.run.move("read", "read", f"Read {agreement.name} clause by clause.", counts=False)
    return papers.contract(agreement)
