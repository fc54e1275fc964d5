"""Answers that a document gives by its structure: a numbered clause whole, or a summary built from the outline."""

import re
from collections.abc import Iterable, Sequence
from itertools import dropwhile, takewhile

from pincite.answering.loop.investigation import Investigation
from pincite.answering.loop.moves import Navigate, Open, Read
from pincite.answering.loop.previews import preview
from pincite.answering.loop.sources import which_one
from pincite.answering.precedence import rivals
from pincite.answering.result.finding import Finding, Sentence, UnsettledError, stated
from pincite.answering.result.stopping import answered, declined
from pincite.answering.text.clauses import Provision, split_provisions
from pincite.answering.text.reading import Reading
from pincite.answering.text.references import NUMBERED
from pincite.domain.answers import Citation
from pincite.domain.documents import OutlineEntry, Page
from pincite.domain.library import Document
from pincite.domain.text import shorten, squeeze
from pincite.matter.files import Contract
from pincite.matter.key_terms import key_terms
from pincite.matter.structure import address_of, clause_at, references
from pincite.retrieval.terms import terms

_CLAUSE_NUMBER = re.compile(r"(?:(?i:section|clause|article) )?(\d+(?:\.\d+)*)\.?\s")
_LONGEST_CLAUSE, _LONGEST_SECTION, _SUBSTANTIAL, _MOST_PARAGRAPHS = 12, 10, 60, 80
_FEWEST_KEY_TERMS, _LONGEST_KEY_TERM = 4, 420


def named_clause(question: str) -> str | None:
    found = NUMBERED.search(question) or re.search(r"(?<![\d$£€.])\d\d?\.\d\d?(?:\(\w{1,4}\))*(?![\d%])", question)
    return found[0] if found else None


def _the_document(investigation: Investigation) -> Document:
    sources = investigation.sources
    likely = [sources.documents[name] for name, fit in sources.fits.items() if fit >= 0.97]
    originals = [document for document in likely if not document.card.amends] or likely
    if not originals[0].card.amends:
        originals = list(dict.fromkeys(investigation.papers.meant(investigation.question, d) for d in originals))
    distinct = rivals(originals) if investigation.question.mentions else originals
    if len(distinct) > 1:
        raise UnsettledError(which_one(distinct, distinct))
    return distinct[0]


def in_force(contract: Contract, place: Iterable[int], opening: str) -> Finding:
    """Paragraphs word for word. Amended ones stand on no page, so they are set out in the answer itself."""
    finding, clauses = answered(), [contract.text.clauses[index] for index in place]
    if not any(clause.is_rewritten for clause in clauses):
        finding.sentences, finding.quotations = [stated(f"{opening}:")], [c.now.citation() for c in clauses]
        return finding
    finding.sentences = [stated(f"{opening}, as amended:")]
    finding.sentences += [stated(f"{squeeze(c.shown)} ", *c.citations(), is_extract=True) for c in clauses]
    return finding


def _contract(investigation: Investigation, document: Document) -> Contract:
    investigation.run.move("read", "read", f"Read {document.name} clause by clause.", counts=False)
    investigation.papers.prepare(investigation.question, [document.name])
    return investigation.papers.contract(document)


def quote_clause(investigation: Investigation, target: str) -> Finding:
    document = _the_document(investigation)
    if document.card.kind == "contract":
        contract = _contract(investigation, document)
        address = next((address for address, _ in references(target)), None) or address_of(target)
        if place := clause_at(contract.text.paragraphs, address):
            finding = in_force(
                contract, place[:_MOST_PARAGRAPHS], f"{target[0].upper()}{target[1:]} of {document.name} reads"
            )
            if beyond := place[_MOST_PARAGRAPHS:]:
                finding.assumptions.append(f"It goes on from page {contract.text.paragraphs[beyond[0]].page}.")
            return finding
    location = investigation.navigate(Navigate(f"Find {target} of {document.name}.", document.name, target))
    if location is None:
        return declined(f"I looked for {target} in {document.name} and did not find it.")
    pages = [page for page in investigation.evidence.pages_of(document.name) if 0 <= page.number - location.page < 2]
    blocks = [(page.number, block) for page in pages for block in page.blocks if block.kind != "margin"]
    first, *rest = list(dropwhile(lambda pair: location.title[:40].rstrip(" …") not in pair[1].text, blocks)) or blocks
    own = found[1] if (found := _CLAUSE_NUMBER.match(first[1].text)) else None

    def belongs(text: str, kind: str) -> bool:
        if numbered := _CLAUSE_NUMBER.match(text):
            return own is None or numbered[1].startswith(f"{own}.")
        return kind != "heading" and not (target.endswith(")") and text.startswith("("))

    whole = [first, *takewhile(lambda pair: belongs(pair[1].text, pair[1].kind), rest)]
    finding = answered()
    finding.quotations = [Citation(document.name, page, b.text, box=b.box) for page, b in whole[:_LONGEST_CLAUSE]]
    finding.sentences = [Sentence((f"{target[0].upper()}{target[1:]} of {document.name} reads:",))]
    if len(whole) > _LONGEST_CLAUSE:
        finding.assumptions.append(f"It goes on after page {whole[_LONGEST_CLAUSE - 1][0]}.")
    return finding


def summarise(investigation: Investigation) -> Finding:
    document = _the_document(investigation)
    overview = investigation.open(Open(f"See how {document.name} is laid out.", document.name))
    outline = list(overview.contents.outline) if overview else []
    extent = _extent(investigation, document, outline)
    if document.card.kind == "contract" and not extent[0] and (page := _one_page(_contract(investigation, document))):
        return page
    sections, left_out = _sections(investigation, document, outline, extent)
    finding = answered()
    for number, (title, provisions) in enumerate(sections, 1):
        reason = f"Summarise part {number} of {len(sections)}{f': {shorten(title, 60)}' * bool(title)}."
        investigation.run.move("answer", "model", reason, counts=False)
        reading = Reading(investigation, provisions, "")
        if sentence := reading.checked(reading.write("gist", 70)):
            finding.sentences.append(sentence)
            preview(investigation, Finding("answered", [sentence]))
        else:
            left_out.append(title)
    if not finding.sentences:
        return declined(f"I read {document.name}, but could not word a summary that its text bears out.")
    finding.assumptions.append("Each sentence sums up the opening of one part.")
    if titles := [shorten(title, 40) for title in dict.fromkeys(left_out) if title]:
        finding.assumptions.append(f"Not covered: {'; '.join(titles[:8])}{'; and more' * (len(titles) > 8)}.")
    return finding


def _one_page(contract: Contract) -> Finding | None:
    """A contract is summed up by its key terms in its own words, which a paraphrase could get wrong."""
    found = key_terms(contract)
    if sum(map(bool, found.values())) < _FEWEST_KEY_TERMS:
        return None
    finding = answered()
    for topic, one in found.items():
        if one:
            words = shorten(squeeze(one.paragraph.words), _LONGEST_KEY_TERM)
            finding.sentences.append(stated(f"{topic}: {words} ", *one.citations, is_extract=True))
    missing = "; ".join(topic.lower() for topic, one in found.items() if not one)
    finding.assumptions.append("Each line is one sentence of the contract, without its exceptions.")
    finding.assumptions += [f"No clause was recognised on: {missing}."] * bool(missing)
    return finding


def _sections(
    investigation: Investigation, document: Document, outline: list[OutlineEntry], extent: tuple[str, int, int]
) -> tuple[list[tuple[str, list[Provision]]], list[str]]:
    """The openings of the longest parts, in order, and the titles of the rest."""
    count = investigation.run.profile.sections
    title, first, last = extent
    inside = [entry for entry in outline if first <= entry.page <= last and entry.title != title]
    top = [entry for entry in inside if entry.level == min(other.level for other in inside)]
    top = top if len(top) >= count else inside
    if last - first < _LONGEST_SECTION or not top:
        pages = _read(investigation, document, range(first, min(last, first + _LONGEST_SECTION) + 1))
        groups = _by_caption(_from_title(split_provisions(document, pages), title, outline, pages))
    else:
        ends = [*(entry.page for entry in top[1:]), last]
        lengths = {entry: end - entry.page for entry, end in zip(top, ends, strict=True)}
        longest = sorted(top, key=lambda entry: -lengths[entry])[:count]
        groups = []
        for entry in top:
            pages = _read(investigation, document, (entry.page, entry.page + 1)) if entry in longest else []
            groups.append((entry.title, _from_title(split_provisions(document, pages), entry.title, [], pages)))
    sized = [
        (name, [p for p in group if len(p.words) >= _SUBSTANTIAL // 2 and not p.sentence.passage.table])
        for name, group in groups
    ]
    by_size = sorted(range(len(sized)), key=lambda index: -sum(len(p.words) for p in sized[index][1]))
    chosen = sorted(index for index in by_size[:count] if sized[index][1])
    characters = investigation.model.evidence_characters * 2 // 3
    openings = [(sized[index][0], _opening(sized[index][1], characters)) for index in chosen]
    return openings, [name for index, (name, _) in enumerate(sized) if index not in chosen]


def _extent(investigation: Investigation, document: Document, outline: list[OutlineEntry]) -> tuple[str, int, int]:
    """The section that the question names by number or title, or else the whole document."""
    question = investigation.question
    asked = set(terms(question.topic)) - set(terms(f"{document.card.title} {document.card.kind}"))
    titled = [
        e.title
        for e in outline
        if (own := {t for t in terms(e.title) if not t[0].isdigit()} - {"item", "note"}) and own <= asked
    ]
    target = named_clause(question.text) or max(titled, key=len, default="")
    location = investigation.navigate(Navigate(f"Find {target}.", document.name, target)) if target else None
    return (location.title, location.page, location.last_page) if location else ("", 1, document.pages)


def _read(investigation: Investigation, document: Document, numbers: Sequence[int]) -> list[Page]:
    investigation.reread(Read(f"Read from page {numbers[0]} of {document.name}.", document.name, tuple(numbers)))
    return [page for page in investigation.evidence.pages_of(document.name) if page.number in numbers]


def _from_title(
    provisions: list[Provision], title: str, outline: list[OutlineEntry], pages: list[Page]
) -> list[Provision]:
    """Those from a heading to the next one of its rank."""
    places = {(page.number, index): squeeze(b.text) for page in pages for index, b in enumerate(page.blocks)}
    start = next((place for place, text in places.items() if title and text.startswith(title[:30])), None)
    if start is None:
        return provisions
    level = next((entry.level for entry in outline if entry.title == title), 0)
    closing = {entry.title for entry in outline if entry.level <= level and entry.title != title}
    end = next((place for place, text in places.items() if place > start and text in closing), (10**9, 0))
    return [p for p in provisions if start <= (p.sentence.passage.page, p.sentence.passage.position) < end]


def _by_caption(provisions: list[Provision]) -> list[tuple[str, list[Provision]]]:
    groups: list[tuple[str, list[Provision]]] = []
    for provision in provisions:
        if not groups or groups[-1][0] != provision.caption:
            groups.append((provision.caption, []))
        groups[-1][1].append(provision)
    return groups


def _opening(provisions: list[Provision], characters: int) -> list[Provision]:
    kept = provisions[:1]
    for provision in provisions[1:]:
        if sum(len(other.words) for other in (*kept, provision)) > characters:
            break
        kept.append(provision)
    return kept
