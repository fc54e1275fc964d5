"""The search for the sentences that answer a question, as a goal of the loop."""

import re
from collections.abc import Hashable, Iterator, Sequence

from msgspec.structs import replace

from pincite.answering.loop.investigation import Investigation
from pincite.answering.loop.moves import Move, Navigate, Read, Search
from pincite.answering.loop.policy import Digest
from pincite.answering.loop.sources import which_one
from pincite.answering.plan.types import TextKind
from pincite.answering.precedence import amendments_of, conflict, rivals, same_matter
from pincite.answering.result.finding import Finding
from pincite.answering.result.stopping import answered, declined
from pincite.answering.text.clauses import Provision
from pincite.answering.text.judge import judge, qualifications
from pincite.answering.text.ranking import Ranked, provisions_in_evidence, rank, within_budget, without_its_name
from pincite.answering.text.reading import Reading
from pincite.answering.text.references import Lead, at_target, leads_in, move_to
from pincite.answering.text.snippets import alike
from pincite.answering.text.spans import stated_value
from pincite.domain.library import Document
from pincite.domain.numbers import numbers_in
from pincite.retrieval.choice import REPORTS
from pincite.retrieval.glossary import Topic
from pincite.retrieval.ranking import make_query
from pincite.retrieval.terms import terms, words

_RIVAL, _RIVAL_CONTRACT, _AMENDING, _NEAR, _NEAR_FOR_A_VERDICT = 0.8, 0.7, 0.6, 0.72, 0.55
_PLAINLY_COVERED, _CLOSE_IN_MEANING = 0.6, 0.3
_MOST_NUMBERS = 8
_SHORT_DOCUMENT, _HITS, _PAGES_READ, _DOCUMENTS_READ = 12, 16, 6, 2
_BLANKED = re.compile(r"\[ ?(?:[*•●]+|(?i:redacted)) ?\]|\*{3,}")
_PROMPTS: dict[TextKind, tuple[str, int]] = {"fact": ("fact", 45), "list": ("items", 80)}


class TextGoal:
    def __init__(self, investigation: Investigation, kind: TextKind, *, wants_number: bool = False) -> None:
        self._investigation, self._kind, self._wants_number = investigation, kind, wants_number
        self._question = investigation.question
        self._query = make_query(self._question, investigation.run.glossary)
        self._asked = self._question.text.partition("?")[0] + "?"
        if len(self._asked.split()) < len(self._question.text.split()) / 6:
            self._asked = self._question.text
        self._read: set[tuple[str, str]] = set()
        self._everything: list[Provision] = []
        self._ranked: list[Ranked] = []
        self._evidence_size = (0, 0, 0)
        self._has_consulted = False

    @property
    def ranked(self) -> list[Ranked]:
        investigation = self._investigation
        evidence = investigation.evidence
        size = len(evidence.passages), len(evidence.pages_read), len(investigation.rewordings)
        if size != self._evidence_size:
            self._evidence_size, self._everything = size, provisions_in_evidence(investigation)
            is_report = investigation.sources.are_reports
            meant = self._question.topic.partition("?")[0] if is_report and self._question.topic else self._asked
            query, reworded = self._query, None
            if investigation.rewordings:
                meant = reworded = investigation.rewordings[-1]
            elif reworded := without_its_name(self._question, investigation.sources):
                meant = reworded.partition("?")[0] + "?"
            if reworded is not None:
                query = make_query(replace(self._question, text=reworded, topic=reworded), investigation.run.glossary)
            ranked = rank(investigation, self._everything, query, meant, wants_reason=self._kind == "why")
            self._ranked = [one for one in ranked if self._may_answer(one)]
        return self._ranked

    def settle(self) -> Finding | None:
        """A short fact is read from the first retrieval if that plainly speaks of it."""
        investigation = self._investigation
        is_simple = self._kind == "fact" and investigation.router.lane == "fast" and not self._has_consulted
        if is_simple and self.ranked and self.ranked[0].coverage >= _PLAINLY_COVERED and not self._unseen_amendments():
            return None if investigation.sources.are_reports else self.consult()
        return None

    def obvious_moves(self) -> Iterator[Move]:
        investigation = self._investigation
        sources, evidence = investigation.sources, investigation.evidence
        likely = [sources.documents[name] for name, fit in sources.fits.items() if fit > 0.7]
        if len(likely) > 1 or any(d.pages > _SHORT_DOCUMENT for d in likely) or not investigation.all_tools:
            yield Search("Gather more passages than one retrieval holds.", self._asked, sources.fits, _HITS)
        if unseen := self._unseen_amendments():
            yield Search("Check whether an amendment changes this.", self._asked, dict.fromkeys(unseen, 1.0))
        best = list(dict.fromkeys([*(one.provision.sentence.document for one in self.ranked[:4]), *likely[:1]]))
        for document in best[:_DOCUMENTS_READ]:
            ranks = {page: rank for (name, page), rank in evidence.ranks.items() if name == document.name}
            hit = [
                o.provision.sentence.passage.page for o in self.ranked[:3] if o.provision.sentence.document == document
            ]
            pages = tuple(dict.fromkeys([*hit, *sorted(ranks, key=lambda page: ranks[page])]))[:_PAGES_READ]
            if document.pages <= _SHORT_DOCUMENT:
                pages = tuple(range(1, document.pages + 1))
            yield Read(f"Read what stands around the best passages of {document.name}.", document.name, pages)
        section = next(
            (c.entry.section for c in self._query.concepts if isinstance(c.entry, Topic) and c.entry.section), ""
        )
        if section and best and best[0].card.kind in REPORTS:
            yield Navigate(f"A report gives this in {section}.", best[0].name, section)

    def _unseen_amendments(self) -> list[str]:
        sources, seen = self._investigation.sources, {name for name, _ in self._investigation.evidence.pages_seen}
        amending = (name for name, fit in sources.fits.items() if sources.documents[name].card.amends and fit > 0.7)
        return [name for name in amending if name not in seen][:6]

    def consult(self) -> Finding | None:
        self._has_consulted = True
        ranked = [one for one in self.ranked if _identity(one) not in self._read]
        if not ranked or (self._read and ranked[0].score < _NEAR * self.ranked[0].score):
            return None
        top = ranked[0].provision.sentence.document
        is_unnamed = top.card.kind == "contract" and not self._question.mentions
        bar = (_RIVAL_CONTRACT if is_unnamed else _RIVAL) * ranked[0].score
        close = list(dict.fromkeys(one.provision.sentence.document for one in ranked if one.score >= bar))
        if len(distinct := rivals(self._contenders(close))) > 1:
            return which_one(distinct, self._investigation.sources.documents.values())
        related = [one for one in ranked if same_matter(one.provision.sentence.document, top)]
        if finding := self._as_amended(related):
            return finding
        if top.card.kind in REPORTS:
            return self._from(related)
        finding = self._from(_of(top, related))
        other = next((d for d in close if d != top and not d.card.amends), None)
        second = self._from(_of(other, related)) if other and self._kind in ("fact", "yes") else None
        return _reconciled(finding, second)

    def digest(self) -> Digest | None:
        sources = self._investigation.sources
        if self._investigation.has_read_all(sources.fits):
            return None
        leads = [lead for one in self.ranked[:1] for lead in leads_in(one.provision.sentence)][:2]
        found = [one.provision.words for one in self.ranked[:2]]
        return Digest(self._asked, found, sources.fits, [(lead.target, move_to(lead)) for lead in leads])

    def leads(self) -> Hashable:
        return tuple(one.provision.words for one in self.ranked[:3])

    def _contenders(self, documents: list[Document]) -> list[Document]:
        """Asked of "the agreement", every agreement that fits is meant equally, whichever ranked first."""
        sources = self._investigation.sources
        if len(rivals(documents)) > 1 and documents[0].card.kind == "contract":
            fitting = [sources.documents[name] for name, fit in sources.fits.items() if fit >= 0.99]
            return [*documents, *(document for document in fitting if document.card.kind == "contract")]
        return documents

    def _may_answer(self, one: Ranked) -> bool:
        question, sources, sentence = self._question, self._investigation.sources, one.provision.sentence
        document, card = sentence.document, sentence.document.card
        own = {mention.name for mention in question.mentions if document in mention.documents}
        names = [mention.name.split()[0] for mention in question.mentions if mention.name not in own]
        # The user who narrows the scope to one paper has said whose it is, whatever it calls its author.
        names += sources.unknown_names if len(sources.documents) > 1 or card.kind in REPORTS else []
        around = f"{sentence.passage.heading} {one.provision.for_model} {sentence.passage.text}"
        known = set(words(f"{around} {document.name} {card.title} {' '.join(card.parties)}"))
        if not all(set(words(name)) & known for name in names):
            return False
        if self._kind == "yes" and sentence.passage.table and card.kind in REPORTS:
            return False  # A verdict on figures is code's to give.
        if self._wants_number:
            years = {str(period.year) for period in question.periods if period.year}
            dated = known | {str(card.fiscal_year), str(card.period_end and card.period_end.year)}
            # Code has already judged every cell, and the model must not overrule it with another column.
            is_tabular = sentence.passage.table or len(numbers_in(one.provision.words)) > _MOST_NUMBERS
            return not is_tabular and years <= dated and one.coverage >= _PLAINLY_COVERED
        return one.coverage >= self._investigation.run.limits.least_coverage or one.similarity >= _CLOSE_IN_MEANING

    def _as_amended(self, related: list[Ranked]) -> Finding | None:
        """The latest amendment that speaks of the matter decides it."""
        documents = list(dict.fromkeys(one.provision.sentence.document for one in related))
        speaking = [d for d in documents if _of(d, related)[0].score >= _AMENDING * related[0].score]
        for original in (document for document in documents if not document.card.amends):
            for amendment in amendments_of(original, speaking):
                if finding := self._from(_of(amendment, related)):
                    page = _of(original, related)[0].provision.sentence.passage.page
                    note = f"{amendment.name} is an amendment, so it supersedes {original.name}, page {page}."
                    finding.assumptions.append(note)
                    return finding
        return None

    def _from(self, ranked: list[Ranked]) -> Finding | None:
        investigation = self._investigation
        characters = investigation.model.evidence_characters
        near = _NEAR_FOR_A_VERDICT if self._kind in ("yes", "list") else _NEAR
        unread = [one for one in _earlier_twin_first(ranked) if _identity(one) not in self._read]
        chosen = within_budget(unread, characters if self._kind in ("yes", "list") else characters * 2 // 3, near)
        if not chosen:
            return None
        self._read |= set(map(_identity, chosen))
        ordered = sorted(chosen, key=lambda one: one.order) if self._kind == "yes" else chosen
        provisions = [one.provision for one in ordered]
        investigation.run.move("answer", "model", f"Read the best {len(chosen)} of the sentences found.", counts=False)
        if self._kind == "yes":
            for rule in (one.provision for one in chosen[:2]):
                after = provisions.index(rule) + 1
                provisions[after:after] = [p for p in qualifications(rule, self._everything) if p not in provisions]
            likeness = max(one.similarity for one in chosen)
            return judge(investigation, Reading(investigation, provisions, self._asked), self._everything, likeness)
        return self._worded([*provisions, *self._pointed_at(provisions[0])])

    def _pointed_at(self, provision: Provision) -> list[Provision]:
        """ "The Notice Period" or "as in Schedule 2" is not an answer, but where to look for it."""
        investigation, sentence = self._investigation, provision.sentence
        leads: list[Lead] = leads_in(sentence) if sentence.document.card.kind not in REPORTS else []
        for lead in leads[:1] if self._kind == "fact" and not _gives_a_number(provision, leads) else ():
            if not at_target(investigation.evidence, lead):
                investigation.take(move_to(lead))
            caption = lead.target * (lead.kind == "reference")
            return [Provision(found, found.text, caption) for found in at_target(investigation.evidence, lead)]
        return []

    def _worded(self, provisions: list[Provision]) -> Finding | None:
        reading = Reading(self._investigation, list(dict.fromkeys(provisions)), self._asked)
        if not reading.holds_the_answer():
            return None
        text = reading.write(*_PROMPTS.get(self._kind, ("account", 70)))
        sentence, sources = reading.checked(text), reading.sources(text)
        if sentence is None:
            return None
        finding = answered()
        finding.sentences = [sentence]
        finding.quotations = sentence.citations
        if self._kind == "fact":
            source = next((s for s in sources if numbers_in(s.words) & numbers_in(text)), sources[0])
            finding.value, finding.unit = stated_value(text, source.sentence, self._question) or (None, None)
            if finding.value is not None and (blank := self._blanked_rival(source)):
                gap = "The figure is blanked out in this copy, as in the clause cited."
                finding = declined(gap, settled=True)
                finding.background = [blank.sentence.citation()]
                return finding
        return None if self._wants_number and finding.value is None else finding

    def _blanked_rival(self, source: Provision) -> Provision | None:
        """Where the figure asked for is blanked out, the model gives the next one under the same caption."""
        asked = set(terms(self._asked)) & set(terms(source.caption))
        if asked <= set(terms(source.text)):
            return None
        beside = (p for p in self._everything if p.sentence.document == source.sentence.document and p != source)
        return next((p for p in beside if p.caption == source.caption and _BLANKED.search(p.words)), None)


def _identity(one: Ranked) -> tuple[str, str]:
    """The same whether the sentence came in a search hit or in its page."""
    return one.provision.sentence.document.name, one.provision.words


def _gives_a_number(provision: Provision, leads: Sequence[Lead]) -> bool:
    return bool(re.search(r"\d", re.sub("|".join(re.escape(lead.target) for lead in leads), "", provision.words)))


def _of(document: Document, ranked: list[Ranked]) -> list[Ranked]:
    return [one for one in ranked if one.provision.sentence.document == document]


def _earlier_twin_first(ranked: list[Ranked]) -> list[Ranked]:
    """Of two clauses that say nearly the same, the first is the agreement's own and the second an exhibit's."""
    if len(ranked) > 1 and ranked[0].provision.sentence.document.card.kind == "contract":
        first, second = (one.provision.sentence for one in ranked[:2])
        if (
            ranked[1].score >= _RIVAL * ranked[0].score
            and second.passage.page < first.passage.page
            and alike(first, second)
        ):
            return ranked[1:]
    return ranked


def _reconciled(first: Finding | None, second: Finding | None) -> Finding | None:
    """Two papers on one matter conflict if they give other verdicts or other figures."""
    if not first or not second:
        return first or second
    has_values = first.value is not None and second.value is not None
    if first.verdict == second.verdict and (not has_values or first.value == second.value):
        return first
    sides = [(f"{f.citations[0].document} says {_in_short(f)} ", f.citations[0]) for f in (first, second)]
    finding = conflict("", *sides)
    finding.quotations = [f.citations[0] for f in (first, second)]
    computed = frozenset(abs(f.value) for f in (first, second) if f.value is not None)
    finding.sentences = [finding.sentences[0]._replace(computed=computed)]
    return finding


def _in_short(finding: Finding) -> str:
    if finding.verdict is not None:
        return "Yes" if finding.verdict else "No"
    return f"{finding.value:,f} {finding.unit or ''}".strip()
