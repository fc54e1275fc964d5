"""From a question and its thread to a finding: plan each part, and send it to the figures or to the text."""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress

from msgspec.structs import replace

from pincite.answering.books.route import Books
from pincite.answering.cards import check_cards
from pincite.answering.evidence.labels import LIGHT, label_terms
from pincite.answering.figures.answers import answer_with_figures
from pincite.answering.figures.match import Matcher
from pincite.answering.legal.answers import answer_from_matter
from pincite.answering.limits import Run
from pincite.answering.loop.declines import NO_SOURCE
from pincite.answering.loop.investigation import Investigation
from pincite.answering.loop.moves import Read
from pincite.answering.loop.previews import preview
from pincite.answering.loop.sources import Sources, which_one
from pincite.answering.plan.definitions import split_definitions
from pincite.answering.plan.describe import describe
from pincite.answering.plan.labels import core
from pincite.answering.plan.model import Author
from pincite.answering.plan.planner import Planner
from pincite.answering.plan.question import Linked, link
from pincite.answering.plan.thread import Thread, completed
from pincite.answering.plan.types import Claim, Figures, Part, PlanError, Ranking, Text
from pincite.answering.result.checks import checked
from pincite.answering.result.finding import Finding, UnsettledError, joined
from pincite.answering.result.stopping import declined
from pincite.answering.text.answers import answer_from_text
from pincite.domain.answers import Citation, EvidenceFound, Turn
from pincite.domain.library import Hit
from pincite.domain.text import listed, scrub
from pincite.retrieval.choice import REPORTS
from pincite.retrieval.terms import terms

_MOST_PARTS = 3


def concluded(run: Run, only: Collection[str]) -> Finding:
    """For a question that is one step of a comparison or a tie-out."""
    inquiry = Inquiry(run, only, is_a_step=True)
    return checked(inquiry.conclude(), inquiry.investigation.evidence, inquiry.asked)


class Inquiry:
    def __init__(self, run: Run, only: Collection[str], *, is_a_step: bool = False) -> None:
        self._run, self._only, self._is_a_step = run, only, is_a_step
        self._documents = [document for document in run.tools.documents() if not only or document.name in only]
        self._thread = Thread(run.request.earlier, self._documents)
        self.asked, self._definitions = split_definitions(scrub(run.request.question), run.glossary)
        previous = self._thread.question
        if whole := previous and completed(self.asked, previous, self._documents, run.glossary):
            self.asked = whole
        self._linked = self._link(self.asked)
        self._follows = bool(previous and not whole and not (self._linked.question.mentions and self._linked.periods))
        self.investigation = Investigation(run, self._sources(self._linked, keeps_documents=bool(whole)))
        self._author = Author(self.investigation.model)
        self._part: Part | None = None
        self.hits: list[Hit] = []
        self.understood: list[str] = []

    def conclude(self) -> Finding:
        self.investigation.router.begin()
        self._run.open = [self.asked]
        if not self._documents:
            scoped = "No document matches the scope given."
            gap = scoped if self._run.task.scope else "The library has no documents that you may see."
            return declined(gap, reason=NO_SOURCE, settled=True)
        kind = ""
        if self._follows:
            kind = self._author.kind(self._linked, self._thread.question)
            self._take_up_the_thread(kind)
        self._retrieve()
        self._check_cards()
        return self._with_books(self.asked, lambda: self._from_documents(kind))

    def _with_books(self, question: str, otherwise: Callable[[], Finding]) -> Finding:
        books = Books(self.investigation, question, self.hits, None if self._is_a_step else concluded)
        if finding := books.answer():
            self.understood.append(books.understood)
            return finding
        so_far = len(self.understood)
        finding = books.vetted(otherwise(), self._part)
        if finding.query and books.understood:
            self.understood[so_far:] = [books.understood]
        return finding

    def _from_documents(self, kind: str) -> Finding:
        if part := self._by_rule():
            return self._answer(part)
        kind = kind or self._author.kind(self._linked)
        if kind == "two" and (finding := self._from_matter(kind)):
            return finding
        if kind != "two":
            return self._planned(kind)
        findings: list[Finding] = []
        for question in self._author.split(self.asked)[:_MOST_PARTS]:
            if findings:
                preview(self.investigation, findings[-1])
            self._focus(self._with_parties(self._link(question), [m.name for m in self._linked.question.mentions]))
            self._retrieve()
            findings.append(self._with_books(question, self._one_part))
        return joined(findings) if findings else self._planned("fact")

    def _one_part(self) -> Finding:
        part = self._by_rule()
        return self._answer(part) if part else self._planned(self._author.kind(self._linked))

    def turn(self, finding: Finding) -> Turn:
        part, cited = self._part, finding.citations
        is_figure = part is not None and not isinstance(part, Text)
        stands_alone = not (self._follows and is_figure and self.understood)
        return Turn(
            self.asked if stands_alone else self.understood[-1],
            part.written if part else "",
            tuple(mention.name for mention in self._linked.question.mentions),
            tuple((phrase, cited.index(c) + 1) for phrase, c in finding.rows.items() if c in cited),
            isinstance(part, Figures) and finding.outcome == "answered",
        )

    def _link(self, text: str) -> Linked:
        return link(text, self._documents, self._run.resources.settings.firm.name)

    def _with_parties(self, linked: Linked, parties: Collection[str]) -> Linked:
        """A question that names no company is about those of the one before it."""
        if linked.question.mentions or not parties:
            return linked
        mentions = link(listed(list(parties)), self._documents).question.mentions
        return replace(linked, question=replace(linked.question, mentions=mentions))

    def _sources(self, linked: Linked, *, keeps_documents: bool) -> Sources:
        kept = self._thread.documents if keeps_documents and not linked.question.mentions else ()
        return Sources(linked.question, self._documents, self._run.glossary, kept)

    def _focus(self, linked: Linked, *, keeps_documents: bool = False) -> None:
        self._linked = linked
        self.investigation.sources = self._sources(linked, keeps_documents=keeps_documents)

    def _take_up_the_thread(self, kind: str) -> None:
        """A formula can refer to earlier results. Any other question is first written out whole."""
        if kind != "figure" or not self._thread.results:
            whole = self._author.whole_question(self.asked, self._thread.question)
            self._follows = False
            if set(terms(whole)) <= set(terms(self.asked)):
                return
            self.asked = whole
        linked = self._link(self.asked)
        is_about_another = self._sources(linked, keeps_documents=False).unknown_names
        self._focus(self._with_parties(linked, () if is_about_another else self._thread.parties), keeps_documents=True)
        for name, pages in self._thread.pages(all_turns=self._follows).items():
            self.investigation.reread(Read("Read again what the earlier answers cited.", name, pages))

    def _retrieve(self) -> None:
        sources = self.investigation.sources
        is_narrowed = self._only or self._follows or self._thread.question
        self.hits = self.investigation.retrieve(sources.question.text, sources.fits if is_narrowed else None)
        self._run.on_event(EvidenceFound(tuple(self.hits)))

    def _check_cards(self) -> None:
        """A name that no card has may be on a document whose card the rules could not fill."""
        sources = self.investigation.sources
        if self._linked.question.mentions or len(self._documents) < 2 or self._follows:
            return
        if check_cards(
            self._run, [sources.documents[name] for name in dict.fromkeys(h.document for h in self.hits[:3])]
        ):
            self._documents = [
                document for document in self._run.tools.documents() if document.name in sources.documents
            ]
            self.investigation.evidence.documents.update({document.name: document for document in self._documents})
            self._focus(self._link(self.asked))

    def _planner(self) -> Planner:
        return Planner(
            self.investigation.model,
            self._run.glossary,
            self._linked,
            self._definitions,
            self._thread.results if self._follows else (),
            from_statements=self.investigation.sources.has_statements,
            is_a_label=self._is_a_label,
            rows={
                core(label) for f in self.investigation.evidence.figures if f.in_table for label in (f.row, *f.parents)
            },
        )

    def _is_a_label(self, word: str) -> bool:
        """Of a table outside the statements, and with little else in it."""
        own = label_terms(word) - LIGHT
        tables = (f for f in self.investigation.evidence.figures if f.in_table and not f.statement)
        labels = {label_terms(label) - LIGHT for f in tables for label in (f.row, f.column, *f.parents)}
        return bool(own) and any(own <= label and len(label) <= len(own) + 1 for label in labels)

    def _by_rule(self) -> Part | None:
        def is_row(phrase: str) -> bool:
            named = label_terms(phrase)
            figures = self.investigation.evidence.figures
            return bool(named) and any(f.in_table and named in map(label_terms, (f.row, f.column)) for f in figures)

        try:
            if not self._follows and (written := self._thread.for_other_years(self.asked)):
                return self._planner().as_written(written)
            if self._follows and (written := self._thread.in_other_units(self._linked.question)):
                return self._planner().as_written(written)
            return None if self._follows and not self._linked.periods else self._planner().by_rule(is_row)
        except PlanError:
            return None

    def _from_matter(self, kind: str) -> Finding | None:
        if found := answer_from_matter(self.investigation, kind, self.hits):
            self.understood.append(found.description)
        return found.finding if found else None

    def _planned(self, kind: str) -> Finding:
        if finding := self._from_matter(kind):
            return finding
        sources = self.investigation.sources
        has_tables = sources.has_statements or any(hit.passage and hit.passage.table for hit in self.hits[:3])
        self._run.move("plan", "model", "Work out what the question asks.", counts=False)
        # One retrieval shows too little of a page to tell that it has no table.
        is_one_page = [(d.pages, d.card.kind == "contract") for d in sources.documents.values()] == [(1, False)]
        if kind == "figure" and not (has_tables or self._linked.periods or self._follows or is_one_page):
            return self._answer(Text("fact"))
        finding = self._carried_out(kind, has_tables=has_tables)
        is_partly_found = finding.background and not finding.choices
        if kind != "figure" or finding.outcome != "insufficient" or (finding.settled and not is_partly_found):
            return finding
        first, understood = self._part, list(self.understood)
        for other in self._other_readings(first, has_tables=has_tables, is_partly_found=finding.settled):
            self.understood = understood[:-1]
            if (second := self._answer(other)).outcome != "insufficient" or second.choices:
                return second
        self._part, self.understood = first, understood
        return finding

    def _other_readings(self, part: Part | None, *, has_tables: bool, is_partly_found: bool) -> Iterator[Part]:
        """For figures that were not found. Each is worked out only if the one before it came to nothing."""
        planner = self._planner()
        if isinstance(part, Figures) and not self._follows:
            if not is_partly_found and (other := planner.in_plain_names(part) or planner.with_its_row(part)):
                yield other
            with suppress(PlanError):
                yield from filter(None, [planner.in_its_own_words(part)])
        if self._author.may_rank and not is_partly_found:
            with suppress(PlanError):
                yield planner.by_model("rank", has_tables=has_tables)

    def _carried_out(self, kind: str, *, has_tables: bool) -> Finding:
        try:
            return self._answer(self._planner().by_model(kind, has_tables=has_tables, rival=self._author.rival))
        except PlanError as fault:
            gap = f"I could not work out which figures are meant: my reading of the question {fault}."
            return declined(gap, reason="The question was not understood.", settled=True)

    def _answer(self, part: Part) -> Finding:
        investigation, self._part = self.investigation, part
        self.understood.append(describe(part, self._linked.question.text))
        self._run.move("plan", "plan", self.understood[-1], counts=False)
        investigation.sources.as_of = part.as_of
        try:
            if isinstance(part, Text):
                return answer_from_text(investigation, part.kind)
            return self._without_a_company(part) or self._with_figures(part)
        except UnsettledError as unsettled:
            return unsettled.finding

    def _without_a_company(self, part: Part) -> Finding | None:
        """Every company has the glossary's figures, so the question must say whose."""
        sources = self.investigation.sources
        is_generic = all(need.item for need in part.needs) or isinstance(part, Ranking)
        if sources.question.mentions or not sources.has_statements or len(sources.companies) < 2:
            return None
        if sources.unknown_names:
            gap = f"The library has no documents of {listed(sources.unknown_names)}."
            return declined(gap, reason=NO_SOURCE, settled=True)
        return which_one(sources.companies, self._documents) if is_generic else None

    def _with_figures(self, part: Figures | Claim | Ranking) -> Finding:
        investigation, sources = self.investigation, self.investigation.sources
        likely = [sources.documents[name].card for name, fit in sources.fits.items() if fit > 0.9]
        if len(part.needs) > 1:
            investigation.router.escalate(f"It needs {len(part.needs)} figures.")
        elif sources.question.mentions and any(card.amends and card.kind in REPORTS for card in likely):
            investigation.router.escalate("An amended report may supersede the first source.")
        finding = answer_with_figures(investigation, part, self._cited(part))
        is_look_up = isinstance(part, Figures) and part.is_look_up
        is_at_home = sources.has_statements and all(need.item for need in part.needs)
        is_unnamed = not sources.question.mentions and len(sources.companies) > 1
        if finding.outcome != "insufficient" or finding.settled or is_at_home or is_unnamed or self._follows:
            return finding
        # Prose cannot do arithmetic, but it may state a figure in words, or the verdict itself.
        if isinstance(part, Claim) or (is_look_up and not sources.are_reports):
            from_text = answer_from_text(investigation, "fact" if is_look_up else "yes", wants_number=is_look_up)
            if is_look_up and from_text.unit == "%" and Matcher(part.needs[0], self._run.glossary).wants_an_amount:
                return finding
            return from_text if from_text.outcome != "insufficient" or from_text.settled else finding
        return finding

    def _cited(self, part: Part) -> dict[str, Citation]:
        """The cells that phrases are already known to mean."""
        choice = self._run.request.choice
        if choice and choice.cell and choice.cell.document in self.investigation.sources.documents:
            self.investigation.reread(Read("Read the row that was picked.", choice.cell.document, (choice.cell.page,)))
            return {choice.phrase: choice.cell}
        rows = self._thread.rows
        return {need.phrase: rows[need.phrase] for need in part.needs if need.phrase in rows}
