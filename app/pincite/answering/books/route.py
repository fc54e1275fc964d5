"""Send a question to the firm's ledgers or budgets, if one of them is a likely source. Other questions pay nothing."""

from collections.abc import Sequence
from contextlib import suppress

from pincite.answering.books.agreeing import Agreement, beside_the_invoice, invoice_named
from pincite.answering.books.budgets import BudgetQuestion
from pincite.answering.books.ledgers import LedgerQuestion, own_terms
from pincite.answering.books.looking_up import Concluder
from pincite.answering.books.offer import main_date
from pincite.answering.loop.investigation import Investigation
from pincite.answering.plan.types import Figures, Part, PlanError
from pincite.answering.result.finding import Finding, UnsettledError
from pincite.answering.result.stopping import declined
from pincite.domain.basis import bases_named
from pincite.domain.documents import Table
from pincite.domain.errors import ModelMissingError
from pincite.domain.library import Document, Hit
from pincite.readers.formats import is_spreadsheet
from pincite.retrieval.choice import REPORTS
from pincite.retrieval.ledgers import is_ledger
from pincite.retrieval.terms import terms

_KINDS = ("rows", "budget", "match", "tieout", "words")
_PLAINLY, _TORN = 0.7, 0.3
_MOST_LEDGERS, _MOST_BUDGETS, _LONG = 12, 3, 200


class Books:
    def __init__(
        self, investigation: Investigation, question: str, hits: Sequence[Hit], conclude: Concluder | None
    ) -> None:
        """`conclude` is None for a question that is itself a step of a comparison."""
        self._conclude = conclude
        self._investigation, self._question, self._hits = investigation, question, hits
        self._documents = investigation.sources.documents
        self._tables = [(hit.document, hit.passage.table) for hit in hits if hit.passage and hit.passage.table]
        self._ledgers = LedgerQuestion(investigation, question, self._ledger_files())
        self._refusal: Finding | None = None
        self._spare: Finding | None = None
        self._is_put_off = False
        """The question was taken for one about text, so a query is tried only if the text has no answer."""
        self.understood = ""

    def answer(self) -> Finding | None:
        """None leaves the question to the other lanes."""
        budgets = self._budget_files()
        if not budgets and not self._is_ledger_likely():
            return None
        try:
            return self._by_kind(budgets)
        except ModelMissingError:
            return None  # Some questions need no model, and the others will say that it is missing.
        except UnsettledError as unsettled:
            return unsettled.finding

    def vetted(self, finding: Finding, part: Part | None) -> Finding:
        """The other lanes see a few pages of a ledger, which must not pass for all of it."""
        if finding.outcome == "insufficient" and not finding.settled and (queried := self._queried_after_all()):
            return queried
        if finding.query or self._spare:
            return self._spare if self._spare and finding.outcome == "insufficient" else finding
        is_look_up = isinstance(part, Figures) and part.is_look_up
        spans = [
            ledger
            for ledger in self._ledgers.ledgers
            for cited in finding.citations
            if cited.document == ledger.document and ledger.pages[0] <= cited.page <= ledger.pages[1]
        ]
        if finding.outcome == "insufficient" and self._refusal:
            finding.gaps[:0] = self._refusal.gaps
        elif finding.outcome in ("answered", "conflict") and spans:
            if self._refusal and any(ledger.rows > _LONG or not is_look_up for ledger in spans):
                return self._refusal
            # One row can be looked up in a long list of accounts, but one entry of many is no total.
            long = [
                ledger
                for ledger in spans
                if ledger.rows > _LONG or (ledger.pages[0] < ledger.pages[1] and main_date(ledger))
            ]
            if long and (not is_look_up or main_date(long[0])):
                gap = f"I could not put the question as a query of all the rows of {long[0].name}."
                return self._queried_after_all() or _not_understood(gap)
        return finding

    def _queried_after_all(self) -> Finding | None:
        with suppress(PlanError, UnsettledError):
            if self._is_put_off and (queried := self._ledgers.answer()) and queried.outcome == "answered":
                self.understood = self._ledgers.understood
                return queried
        return None

    def _by_kind(self, budgets: Sequence[str]) -> Finding | None:
        self._investigation.run.move("plan", "model", "Work out whether the books can answer it.", counts=False)
        chances = self._investigation.model.choose("books", self._question, _KINDS)
        # A query can still come to nothing, so in doubt one is tried.
        kind = next(kind for kind, chance in chances.items() if kind != "words" or chance > _PLAINLY)
        if kind in ("match", "tieout") and self._conclude:
            agreement = Agreement(self._investigation, self._question, self._conclude)
            finding = agreement.of_two_records() if kind == "match" else agreement.of_a_draft()
            self.understood = agreement.understood
            if finding:
                return finding
        if kind == "words":
            self._is_put_off = self._is_ledger_likely()
            return None
        questions: list[BudgetQuestion | LedgerQuestion] = [self._ledgers] * self._is_ledger_likely()
        budget = BudgetQuestion(self._investigation, self._question, budgets)
        if budget.is_timely and (kind == "budget" or self._is_an_actual(budget, budgets)):
            is_first = kind == "budget" or len(budget.covered) > len(self._ledgers.covered)
            is_torn = chances["rows"] > _TORN * chances["budget"] and kind == "budget"
            questions = [budget, *questions * is_torn] if is_first else [*questions, budget]
        for question in questions:
            try:
                finding = question.answer()
                if finding and question is self._ledgers and self._ledgers.is_a_look_up:
                    self._spare = finding  # The other lanes know more about the units and periods of such a table.
                elif finding:
                    return self._as_invoiced(finding)
            except PlanError as fault:
                what = self._ledgers.best.name if self._ledgers.best and question is self._ledgers else budgets[0]
                self._refusal = self._refusal or _not_understood(f"My query of {what} {fault}.")
            finally:
                self.understood = question.understood
        # The other lanes would only find some of the same rows.
        best = self._ledgers.best
        is_alone = best and best.rows > _LONG and all(hit.document == best.document for hit in self._hits[:5])
        return self._refusal if is_alone else None

    def _is_an_actual(self, budget: BudgetQuestion, names: Sequence[str]) -> bool:
        """Signed accounts come before a workbook's actuals."""
        question = self._investigation.question
        years = {period.year for period in question.periods if not period.month and not period.quarter}
        reports = [d for mention in question.mentions for d in mention.documents if d.card.kind in REPORTS]
        is_reported = any(report.card.fiscal_year in years or not budget.has_period for report in reports)
        return budget.names_a_line() and (not is_reported or len(self._documents) == len(names))

    def _as_invoiced(self, finding: Finding) -> Finding:
        """Asked for an amount on one invoice, the invoice itself comes before its entry in a ledger."""
        asked, query = set(terms(self._question)), finding.query
        invoice = invoice_named(self._investigation, self._question)
        if not invoice or not query or finding.value is None or not self._ledgers.is_about_one_row:
            return finding
        names_the_ledger = asked & own_terms(self._documents[query.document]) - own_terms(invoice)
        return beside_the_invoice(self._investigation, finding, invoice, leads=not names_the_ledger)

    def _is_ledger_likely(self) -> bool:
        if (best := self._ledgers.best) is None:
            return False
        others = [d for hit in self._hits[:3] if (d := self._documents[hit.document]).card.kind not in REPORTS]
        is_first = not others or others[0].name == best.document
        return (
            is_first
            or bool(self._ledgers.covered - own_terms(self._documents[best.document]))
            or best.document in {d.name for d in others}
        )

    def _files(self, kinds: Sequence[str], found: Sequence[str]) -> list[str]:
        """Those that the search found, then others, unless the question is about a company that they are not of."""
        mentions = self._investigation.question.mentions
        reporting = [m for m in mentions if any(document.card.kind in REPORTS for document in m.documents)]

        def may_be_meant(document: Document) -> bool:
            is_one = document.card.kind in kinds or ("ledger" in kinds and is_spreadsheet(document.name))
            return is_one and all(document in mention.documents for mention in reporting)

        asked = set(terms(self._question))
        others = sorted(filter(may_be_meant, self._documents.values()), key=lambda d: -len(asked & own_terms(d)))
        names = [name for name in found if self._documents[name].card.kind not in REPORTS]
        return list(dict.fromkeys([*names, *(document.name for document in others)]))

    def _ledger_files(self) -> list[str]:
        names = dict.fromkeys(name for name, _ in self._tables if self._documents[name].card.kind not in REPORTS)
        found = [name for name in names if any(own == name and is_ledger(table) for own, table in self._tables)]
        return self._files(("ledger", "statement"), found)[:_MOST_LEDGERS]

    def _budget_files(self) -> list[str]:
        found = [name for name, table in self._tables if _has_a_basis(table)]
        return self._files(("budget",), found)[:_MOST_BUDGETS]


def _has_a_basis(table: Table) -> bool:
    labels = [*table.columns, *[table.title] * bool(table.lines)]
    named = {basis for label in labels for basis in bases_named(label)}
    return bool(named if table.lines else named - {"actual"}) and not is_ledger(table)


def _not_understood(gap: str) -> Finding:
    return declined(gap, reason="The question was not understood.", settled=True)
