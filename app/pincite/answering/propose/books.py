"""Propose which records a question wants reconciled, or which draft tied out."""

import re
from collections.abc import Mapping, Sequence
from itertools import combinations

from pincite.answering.investigation import Investigation
from pincite.answering.readings.books import DraftFigures, OneBalance, TwoLists
from pincite.answering.readings.types import Proposal, Reading
from pincite.domain.library import Document
from pincite.gate.tools.ledger import Ledgers
from pincite.readers.formats import is_spreadsheet
from pincite.retrieval.choice import REPORTS
from pincite.retrieval.terms import terms

_LISTS = ("ledger", "statement")
_NO_DRAFTS = (*_LISTS, *REPORTS, "invoice", "budget")
_MOST_TRIED = 12
_OFFERED = 3
_CODE = re.compile(r"(?=[\w/-]{4})[\w/-]*\d[\w/-]*")


def reconciliations(investigation: Investigation) -> list[Proposal]:
    documents = investigation.documents.values()
    lists = [d for d in documents if d.card.kind in _LISTS or (is_spreadsheet(d.name) and d.card.kind != "budget")]
    named = _named(investigation, lists)
    if invoice := _invoice_named(investigation):
        return _shared({TwoLists(invoice, one): len(own) for one, own in named.items() if one != invoice})
    asked, scores = terms(investigation.asked), dict[tuple[Document, Document], int]()
    for a, b in combinations(named, 2):
        first, second = (
            min(map(asked.index, own), default=len(asked)) for own in (named[a] - named[b], named[b] - named[a])
        )
        scores[(a, b) if first <= second else (b, a)] = len(named[a] | named[b])
    most = max(scores.values(), default=0)
    best = [pair for pair, score in scores.items() if score == most]
    return [Proposal(_reading(investigation, *pair), _chance(len(best))) for pair in best[:_OFFERED]]


def tie_outs(investigation: Investigation) -> list[Proposal]:
    drafts = [
        d for d in investigation.documents.values() if d.card.kind not in _NO_DRAFTS and not is_spreadsheet(d.name)
    ]
    named = {one: own - set(terms(" ".join(one.card.parties))) for one, own in _named(investigation, drafts).items()}
    if not any(named.values()) and _CODE.search(investigation.asked):
        return []  # It brings its own figure to be checked.
    return _shared({DraftFigures(one): len(own) for one, own in named.items()})


def _named(investigation: Investigation, documents: Sequence[Document]) -> dict[Document, set[str]]:
    """Those whose names and titles take up the most of the question, with the words that they take up."""
    asked = set(terms(investigation.asked))
    own = {d: asked & set(terms(f"{d.name.partition('/')[2]} {d.card.title} {d.card.kind}")) for d in documents}
    return {d: own[d] for d in sorted(own, key=lambda d: -len(own[d]))[:_MOST_TRIED]}


def _chance(alike: int) -> float:
    """Where the question fits several as well, it is for the user to pick."""
    return 1.0 if alike == 1 else 1 / (min(alike, _OFFERED) + 1)


def _shared(scores: Mapping[Reading, int]) -> list[Proposal]:
    best = [reading for reading, score in scores.items() if score == max(scores.values())]
    return [Proposal(reading, _chance(len(best))) for reading in best[:_OFFERED]]


def _reading(investigation: Investigation, left: Document, right: Document) -> Reading:
    gate = Ledgers(investigation.run.task)
    balances = [d for d in (left, right) if (tables := gate.describe(d.name)) and all(t.holds_balances for t in tables)]
    return (
        OneBalance(balances[0], right if balances[0] == left else left) if len(balances) == 1 else TwoLists(left, right)
    )


def _invoice_named(investigation: Investigation) -> Document | None:
    """The one invoice that bears a code of the question, in its name or in what the search found of it."""
    texts = {d.name: f"{d.name} {d.card.title}" for d in investigation.documents.values() if d.card.kind == "invoice"}
    for hit in (hit for hit in investigation.hits if hit.passage and hit.document in texts):
        texts[hit.document] += f" {hit.passage.text if hit.passage else ''}"
    years = {str(period.year) for period in investigation.question.periods}
    codes = [rf"(?i)\b{re.escape(code)}\b" for code in _CODE.findall(investigation.asked) if code not in years]
    named = [name for name, text in texts.items() if any(re.search(code, text) for code in codes)]
    return investigation.documents[named[0]] if len(named) == 1 else None
