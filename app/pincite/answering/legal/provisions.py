"""Answers that are the contract's own paragraphs: its parties, a definition, one party's obligations."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from pincite.answering.legal.focus import as_meant, fitting_agreements, the_contract
from pincite.answering.loop.investigation import Investigation
from pincite.answering.plan.grammar import one_of
from pincite.answering.result.finding import Finding, stated
from pincite.answering.result.stopping import answered
from pincite.answering.text.sections import in_force
from pincite.domain.text import listed
from pincite.matter.files import Contract
from pincite.matter.structure import NAMES_A_TERM, Paragraph, defined_terms, definition_of, with_items
from pincite.retrieval.terms import terms

_NAMED = r"[A-Z][\w&-]*(?:\.\w+)*"
_BOUND = re.compile(
    rf"(?:^|[.,;:] |\bthen )(?:[Tt]he )?((?:[Ee]ach|[Nn]either) [Pp]arty|{_NAMED}(?: {_NAMED}){{0,2}})"
    r"(?: hereby| also| further)? (?:shall|must|will|agrees|undertakes|covenants|is responsible)\b"
    r"(?! (?:not )?(?:be (?:entitled|liable|deemed)|have (?:the|no) (?:right|liability|obligation)|mean))"
)
_MOST_LISTED, _PREAMBLE, _MOST_SEARCHED = 40, 14, 12


def parties(investigation: Investigation) -> Finding | None:
    if not (contract := the_contract(investigation, by_words=False)):
        return None
    names, opening = contract.document.card.parties, contract.text.paragraphs[:_PREAMBLE]
    prose = [p for p in opening if len(p.text) > 40] + opening
    naming = [next((p for p in prose if name.casefold() in p.text.casefold()), None) for name in names]
    if len(names) < 2 or not all(naming):
        return None
    finding = answered()
    # The card may take a trading name for a party, or miss a guarantor, so the preamble speaks for itself.
    finding.quotations = [paragraph.citation() for paragraph in opening if paragraph in naming]
    finding.sentences = [stated(f"The agreement names {listed(list(names)).rstrip('.')}. ", *finding.quotations)]
    return finding


def meaning(investigation: Investigation) -> Finding | None:
    asked = " ".join(["", *re.findall(r"[\w-]+", investigation.question.text.casefold()), ""])
    seen = {name for name, _ in investigation.evidence.pages_seen}
    agreements = fitting_agreements(investigation)
    found = []
    for agreement in [one for one in agreements if len(agreements) <= _MOST_SEARCHED or one.name in seen]:
        paragraphs = investigation.papers.contract(agreement).text.paragraphs
        title = set(terms(" ".join([agreement.card.title, *agreement.card.parties, *agreement.card.aliases])))
        named = (t for t in defined_terms(paragraphs) if f" {t.casefold()} " in asked and not title >= set(terms(t)))
        if term := next(named, None):
            found.append((term, agreement))
    longest = [pair for pair in found if len(pair[0]) == max(len(term) for term, _ in found)]
    if len(longest) != 1:
        return None
    term, contract = longest[0][0], as_meant(investigation, longest[0][1])
    place = definition_of(contract.text.paragraphs, term)
    return in_force(contract, place, f"{contract.document.name} defines {term} thus") if place else None


def duties(investigation: Investigation) -> Finding | None:
    if not (contract := the_contract(investigation, by_words=False)):
        return None
    paragraphs = contract.text.paragraphs
    if not (party := _party(investigation, contract)):
        return None
    binding = (
        i
        for i, p in enumerate(paragraphs)
        if any(name == party or name.lower().endswith(" party") for name in _BOUND.findall(p.words))
    )
    standing = [index for index in binding if not contract.text.clauses[index].deletion]
    place = list(dict.fromkeys(index for start in standing for index in with_items(paragraphs, start)))
    finding = in_force(contract, place[:_MOST_LISTED], f"These paragraphs of {contract.document.name} bind {party}")
    finding.assumptions.append(
        f"These say that {party} shall, must or agrees to. A duty worded in another way is not listed."
    )
    if len(place) > _MOST_LISTED:
        finding.sentences.append(
            stated(f"{len(place) - _MOST_LISTED} more follow, from page {paragraphs[place[_MOST_LISTED]].page}.")
        )
    return finding


def _party(investigation: Investigation, contract: Contract) -> str | None:
    paragraphs, card = contract.text.paragraphs, contract.document.card
    preamble = paragraphs[:_PREAMBLE]
    roles = {*_coined(preamble), *card.aliases, *(party.split()[0].strip(",") for party in card.parties)}
    bound = Counter(name for paragraph in paragraphs for name in _BOUND.findall(paragraph.words) if name in roles)
    if not bound:
        return None
    choices: list[str] = [name for name, _ in bound.most_common(4)]
    labels = {role: _with_name(role, preamble, card.parties) for role in choices}
    words = set(terms(investigation.question.text))
    if len(named := [role for role in choices if set(terms(role)) <= words]) == 1:
        return named[0]
    asked = f"Parties: {'; '.join(labels.values())}\nQuestion: {investigation.question.text}"
    chosen = investigation.model.write("party", asked, 12, f'root ::= "none" | {one_of(choices)}')
    return chosen if chosen in choices else None


def _coined(paragraphs: Iterable[Paragraph]) -> list[str]:
    return [term.strip(",.") for paragraph in paragraphs for term in NAMES_A_TERM.findall(paragraph.text)]


def _with_name(role: str, preamble: Sequence[Paragraph], names: Sequence[str]) -> str:
    """A role belongs to the last party named before it is coined."""
    before = re.split(rf"[\"“‘]{re.escape(role)}[,.]?[\"”’]", " ".join(p.text for p in preamble))[0]
    name = max(names, key=before.rfind, default="")
    return f"{role} ({name})" if name and name in before else role
