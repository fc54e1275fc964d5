"""Answer from running text. The model points at the answer; the words shown are the document's."""

import re
from datetime import date
from decimal import Decimal

from pincite.answering.findings import Finding
from pincite.answering.inquiry import Inquiry
from pincite.answering.leads import Lead, follow, leads_in
from pincite.answering.plans import Plan
from pincite.answering.sections import read_opening
from pincite.answering.snippets import Snippet, alike, rank_snippets, within_budget
from pincite.answering.sources import rivals, same_matter, which_one
from pincite.answering.spans import asks_for_number, asks_for_span, grounded, of_anyone, offers_a_choice, stated_value
from pincite.answering.stopping import Standing, stop
from pincite.domain.library import Document
from pincite.domain.numbers import numbers_in
from pincite.domain.text import shorten
from pincite.retrieval.choice import REPORTS
from pincite.retrieval.ranking import gives_reason, make_query
from pincite.retrieval.terms import terms, words

_RIVAL = 0.78
_SURE_OF_VERDICT = 0.7
_MAY_ANSWER, _CLEARLY_ANSWERS = -2.0, 0.0
_CLOSE_RIVAL, _RIVALS_READ, _RETRIEVAL_WEIGHT = 0.88, 3, 4.0
_NUMBER_COVERAGE = 0.6
_CLOSE_IN_MEANING = 0.5
_QUOTED_CHARACTERS = 450
_CANDIDATES = 6


class TextReader:
    def __init__(self, inquiry: Inquiry, plan: Plan) -> None:
        self._inquiry = inquiry
        self._run, self._question, self._model = inquiry.run, inquiry.question, inquiry.model
        self._query = make_query(self._question, self._run.glossary)
        self._asked = _first_question(self._question.core)
        self._is_yes_no = plan.yes_no and not offers_a_choice(self._question)
        self._wants_figure = bool(plan.needs and (self._question.periods or any(need.item for need in plan.needs)))
        self._tried: set[tuple[str, ...]] = set()
        self._followed: set[Lead] = set()
        self._leads: list[Lead] = []
        self._best: list[Snippet] = []

    def answer(self) -> Finding:
        self._run.open = [self._asked]
        if self._inquiry.deep:
            self._look_wider()
            if self._inquiry.all_tools and (summary := _quoted(read_opening(self._inquiry, self._query)[:1])):
                return summary
        finding, barren, rewritten = self._attempt(), 0, False
        while finding is None:
            leads = [lead for lead in self._leads if lead not in self._followed][:2] if self._inquiry.all_tools else []
            can_rewrite = (
                self._inquiry.deep and not rewritten and not self._inquiry.has_read_all(self._inquiry.sources.fits)
            )
            if verdict := stop(Standing(1, barren, moves_left=bool(leads) or can_rewrite)):
                return self._not_found(verdict[1])
            tried = len(self._tried)
            if lead := self._next_move(leads, can_rewrite):
                finding = self._through(lead)
            else:
                rewritten = True
                self._rewrite()
                finding = self._attempt()
            barren = barren + 1 if len(self._tried) == tried else 0
        return finding

    def _look_wider(self) -> None:
        inquiry = self._inquiry
        fits = inquiry.sources.fits
        if not inquiry.has_read_all(fits):
            inquiry.search(self._question.core, "Gather more passages than one retrieval holds.", fits, limit=16)
        amendments = [name for name, fit in fits.items() if inquiry.sources.documents[name].card.amends and fit > 0.7]
        if unseen := [name for name in amendments[:6] if not any(key[0] == name for key in inquiry.desk.passages)]:
            inquiry.search(self._question.core, "Check whether an amendment changes this.", dict.fromkeys(unseen, 1.0))

    def _next_move(self, leads: list[Lead], can_rewrite: bool) -> Lead | None:
        options: list[Lead | None] = [*[None] * can_rewrite, *leads]
        if len(options) == 1:
            return options[0]
        self._run.move("plan", "model", "Nothing answers it yet; choose the next move.", counts=False)
        labels = [str(option or "Search again in other words") for option in options]
        chances = self._model.pick("next_move", f"Question: {self._asked}", labels, or_none=False)
        return options[chances.index(max(chances))]

    def _rewrite(self) -> None:
        self._run.move("plan", "model", "The question's own words found no answer; write another query.", counts=False)
        if query := self._model.rewrite(self._asked).strip():
            self._inquiry.search(query, f"Search for “{query}”.", self._inquiry.sources.fits, unseen=True)

    def _through(self, lead: Lead) -> Finding | None:
        self._followed.add(lead)
        target = follow(self._inquiry, lead)
        if not target:
            return None
        self._tried.add(tuple(snippet.text for snippet in target))
        evidence = [lead.origin, *within_budget(target, self._model.evidence_characters)]
        self._run.move("answer", "model", f"Read {lead.target} together with what points at it.", counts=False)
        finding = self._verdict(evidence) if self._is_yes_no else self._span(evidence)
        if finding and finding.outcome == "answered" and lead.origin.citation() not in finding.citations:
            finding.cite(lead.origin.citation())
        return finding

    def _attempt(self) -> Finding | None:
        self._best = rank_snippets(self._inquiry, self._query)
        snippets = [snippet for snippet in self._best if self._supports(snippet)]
        if not snippets:
            return None
        top = snippets[0]
        documents = list(dict.fromkeys(s.document for s in snippets if s.score >= _RIVAL * top.score))
        if len(distinct := rivals(self._contenders(documents))) > 1:
            return Finding(
                "insufficient", gaps=[which_one(distinct)], settled=True, stop_reason="The question is ambiguous."
            )
        related = [snippet for snippet in snippets if same_matter(snippet.document, top.document)]
        if finding := self._as_amended(related):
            return finding
        if top.document.card.kind in REPORTS:
            return self._from(related)
        finding = self._from([snippet for snippet in related if snippet.document == top.document])
        other = next((d for d in documents if d != top.document and not d.card.amends), None)
        second = self._from([snippet for snippet in related if snippet.document == other]) if other else None
        return _reconciled(finding, second)

    def _contenders(self, documents: list[Document]) -> list[Document]:
        """Asked of "the agreement", every agreement that fits is meant equally, whichever ranked first."""
        sources = self._inquiry.sources
        if len(rivals(documents)) > 1 and documents[0].card.kind == "contract":
            alike = [sources.documents[name] for name, fit in sources.fits.items() if fit >= 0.99]
            return [*documents, *(document for document in alike if document.card.kind == "contract")]
        return documents

    def _supports(self, snippet: Snippet) -> bool:
        question, sources = self._question, self._inquiry.sources
        around = set(words(f"{snippet.passage.heading} {snippet.passage.text}"))
        own = {mention.name for mention in question.mentions if snippet.document in mention.documents}
        others = [mention.name.split()[0] for mention in question.mentions if mention.name not in own]
        document = set(
            words(f"{snippet.document.name} {snippet.document.card.title} {' '.join(snippet.document.card.parties)}")
        )
        if not all(set(words(name)) & (around | document) for name in [*sources.unknown_names, *others]):
            return False
        card = snippet.document.card
        if self._wants_figure or (card.kind in REPORTS and asks_for_number(question)):
            years = {str(period.year) for period in question.periods if period.year}
            dated = around | {str(card.fiscal_year), str(card.period_end and card.period_end.year)}
            # Code has already judged every cell, and the model must not overrule it with another column.
            is_cell = self._wants_figure and snippet.passage.table
            return not is_cell and years <= dated and snippet.coverage >= _NUMBER_COVERAGE
        return snippet.coverage >= self._run.limits.least_coverage or snippet.similarity >= _CLOSE_IN_MEANING

    def _as_amended(self, related: list[Snippet]) -> Finding | None:
        """The latest amendment that speaks of the matter decides it."""
        top = related[0]
        amending = [s for s in related if s.document.card.amends and s.score >= 0.6 * top.score]
        for document in sorted(
            {s.document for s in amending}, key=lambda d: d.card.period_end or date.min, reverse=True
        ):
            originals = [s for s in related if not s.document.card.amends]
            if finding := self._from([snippet for snippet in amending if snippet.document == document]):
                if originals and finding.outcome == "answered":
                    earlier = f"{originals[0].document.name}, page {originals[0].passage.page}"
                    finding.assumptions.append(f"{document.name} is an amendment, so it supersedes {earlier}.")
                return finding
        return None

    def _from(self, snippets: list[Snippet]) -> Finding | None:
        if self._query.why:
            snippets = [snippet for snippet in snippets if gives_reason(snippet.text)] or snippets
        evidence = within_budget(snippets[:_CANDIDATES], self._model.evidence_characters)
        key = tuple(snippet.text for snippet in evidence)
        if not evidence or key in self._tried:
            return None
        self._tried.add(key)
        self._leads += [lead for lead in leads_in(evidence[0]) if lead not in self._leads]
        self._run.move("answer", "model", f"Read the best {len(evidence)} of the sentences found.", counts=False)
        if self._is_yes_no:
            return self._verdict(evidence)
        if offers_a_choice(self._question) or not (self._wants_figure or asks_for_span(self._question)):
            return _quoted(self._screened(evidence, enough=3))
        return next(filter(None, (self._span([snippet]) for snippet in self._screened(evidence, enough=1)[:2])), None)

    def _screened(self, evidence: list[Snippet], enough: int) -> list[Snippet]:
        """Those that state the answer, best first. Reading stops once `enough` clearly do and no rival is close."""
        margins: list[tuple[float, Snippet]] = []
        for snippet in evidence:
            is_rival = len(margins) < _RIVALS_READ and snippet.score >= _CLOSE_RIVAL * evidence[0].score
            if sum(margin > _CLEARLY_ANSWERS for margin, _ in margins) >= enough and not is_rival:
                break
            margins.append((self._model.screen(self._as_put_to(snippet), snippet.in_context), snippet))
        best = max(margin for margin, _ in margins)
        kept = [pair for pair in margins if best > _MAY_ANSWER and pair[0] > min(best - 2, _MAY_ANSWER)]
        ranked = [snippet for _, snippet in sorted(kept, key=lambda pair: -pair[0] - _RETRIEVAL_WEIGHT * pair[1].score)]
        # Of two clauses that say nearly the same, the first is the agreement's own and the second an exhibit's.
        twins = [s for s in ranked if s.document.card.kind == "contract" and alike(s, ranked[0])]
        return list(dict.fromkeys([*sorted(twins, key=lambda snippet: snippet.passage.page)[:1], *ranked]))

    def _as_put_to(self, snippet: Snippet) -> str:
        """A report says "we" and leaves its year unsaid, and the model takes that for a different subject."""
        is_own_report = snippet.document.card.kind in REPORTS and not asks_for_number(self._question)
        return _first_question(self._question.impersonal) if is_own_report else self._asked

    def _span(self, evidence: list[Snippet]) -> Finding | None:
        span = self._model.extract(of_anyone(self._asked), [snippet.for_model for snippet in evidence])
        source = grounded(span, evidence, self._question) if span else None
        if span is None or source is None:
            return None
        # "The Notice Period" or "as in Schedule 2" is not the answer but where to look for it.
        pointers = [
            lead for s in evidence for lead in leads_in(s, span) if lead.target in s.text and lead not in self._followed
        ]
        if pointers and not numbers_in(span.replace(pointers[0].target, "")):
            self._leads[:0] = pointers
            return self._through(pointers[0]) if self._inquiry.all_tools else None
        if asks_for_number(self._question) and stated_value(span, source, self._question) is None:
            return None
        finding = Finding("answered", quoted_in_text=True)
        if value := stated_value(span, source, self._question):
            finding.value, finding.unit = value
            finding.computed.add(abs(finding.value))
        finding.text = f"{span[:1].upper()}{span[1:].rstrip('.')}. {finding.cite(source.citation())}"
        return finding

    def _verdict(self, evidence: list[Snippet]) -> Finding | None:
        chances = self._model.judge(self._as_put_to(evidence[0]), [snippet.for_model for snippet in evidence])
        verdict = max(chances, key=lambda option: chances[option])
        # Silence is not a No: the text must at least speak of what was asked.
        is_silence = verdict == "No" and max(snippet.coverage for snippet in evidence) < _NUMBER_COVERAGE
        if verdict == "Unknown" or chances[verdict] < _SURE_OF_VERDICT or is_silence:
            return None
        finding = Finding("answered", quoted_in_text=True)
        finding.text = f"{verdict}. {''.join(finding.cite(snippet.citation()) for snippet in evidence[:3])}"
        return finding

    def _not_found(self, reason: str) -> Finding:
        finding = Finding("insufficient", gaps=[f"No passage answers: {shorten(self._asked, 200)}"], stop_reason=reason)
        finding.gaps += [f"Not followed: {lead.target}." for lead in self._leads[:1] if lead not in self._followed]
        for snippet in [snippet for snippet in self._best if self._supports(snippet)][:2]:
            finding.cite(snippet.citation())
        return finding


def _first_question(text: str) -> str:
    return text.split("?")[0] + "?"


def _quoted(snippets: list[Snippet]) -> Finding | None:
    if not snippets:
        return None
    first = snippets[0].extended(_QUOTED_CHARACTERS) if len(snippets) == 1 else snippets[0]
    finding = Finding("answered", quoted_in_text=True)
    finding.text = f"See {''.join(finding.cite(snippet.citation()) for snippet in [first, *snippets[1:3]])}."
    return finding


def _reconciled(first: Finding | None, second: Finding | None) -> Finding | None:
    if not first or not second:
        return first or second
    claims = [re.sub(r" ?\[\d+\]", "", finding.text).rstrip(".") for finding in (first, second)]
    numbers: list[set[Decimal]] = [numbers_in(claim) for claim in claims]
    differ = numbers[0] != numbers[1] if all(numbers) else not set(terms(claims[0])) & set(terms(claims[1]))
    if not differ or claims[0] == "See":
        return first
    finding = Finding("conflict", settled=True, gaps=["Which of the two documents holds."], quoted_in_text=True)
    sides = [
        f"{f.citations[0].document} says {claim} {finding.cite(f.citations[0])}"
        for f, claim in zip((first, second), claims, strict=True)
    ]
    finding.text = f"The sources disagree: {'; '.join(sides)}."
    return finding
