"""A question about a ledger's rows: choose the tables, have the query written, check it, and run it."""

import re
from collections.abc import Sequence
from datetime import date

from msgspec.structs import replace

from pincite.answering.books.accounts import with_one_account
from pincite.answering.books.cash import as_cash
from pincite.answering.books.days import Days, Span, UnclearDateError
from pincite.answering.books.ledger_wording import LedgerWording, described
from pincite.answering.books.offer import Offer, blanked, main_date, periods_for
from pincite.answering.books.reading import Asked, Reader
from pincite.answering.books.word_check import WordCheck
from pincite.answering.loop.investigation import Investigation
from pincite.answering.plan.types import PlanError
from pincite.answering.result.finding import Finding, UnsettledError
from pincite.answering.result.stopping import Standing, declined, ended
from pincite.domain.answers import Choice
from pincite.domain.ledgers import Join, Ledger
from pincite.domain.library import Denial, Document
from pincite.domain.text import listed
from pincite.gate.tools.ledger import Ledgers
from pincite.retrieval.names import Mention
from pincite.retrieval.question import unit_spans
from pincite.retrieval.terms import terms

_LONGEST_QUERY, _ENTRIES = 90, 100
_LEAD = re.compile(r"\b[a-z]+ (?:than |to |the )?\W?$")


def own_terms(document: Document, *more: str) -> set[str]:
    """The words that a question can name a document by."""
    card, stem = document.card, document.name.rpartition("/")[2].rpartition(".")[0]
    return set(terms(" ".join([stem.replace("_", " "), card.title, card.kind, *card.parties, *more])))


class LedgerQuestion:
    def __init__(self, investigation: Investigation, question: str, names: Sequence[str]) -> None:
        self._investigation, self._question = investigation, question
        self._gate, self._documents = Ledgers(investigation.run.task), investigation.sources.documents
        ledgers = [ledger for name in names for ledger in self._gate.describe(name, question)]
        self._covered = {ledger: self._covers(ledger) for ledger in ledgers if self._may_hold(ledger)}
        self._ranked = sorted(self._covered, key=lambda ledger: (-self._fit(ledger), -ledger.rows))
        self.ledgers = ledgers
        self.understood = ""
        self.is_about_one_row = self.is_a_look_up = False

    @property
    def best(self) -> Ledger | None:
        return next(iter(self._ranked), None)

    @property
    def covered(self) -> set[str]:
        """The question's terms that the best ledger has."""
        return self._covered[self._ranked[0]] if self._ranked else set()

    def answer(self) -> Finding | None:
        """None if the model sees no query in it. Raises `PlanError` if it writes none that stands."""
        run = self._investigation.run
        try:
            offer = Offer(self._question, *self._shown(), self._today(self._ranked[0]))
        except UnclearDateError as error:
            return declined(str(error), reason="The question was not understood.", settled=True)
        run.move("plan", "model", f"Write a query of {offer.ledgers[0].name}.", counts=False)
        if (asked := self._write(offer)) is None:
            return None
        self._require_one(asked.ledgers[0])
        self.understood = described(asked)
        run.move("read", "ledger", self.understood)
        tally = self._gate.tally(asked.query, _ENTRIES)
        if isinstance(tally, Denial):
            finding = ended(Standing(1, closed_source=True), "A query needs every row.")
            finding.gaps, finding.settled = [str(tally)], True
            return finding
        self.is_about_one_row = tally.rows == 1 and asked.query.operation in ("sum", "rows") and not asked.claim
        kinds = [column.kind for column in asked.columns]
        self.is_a_look_up = self.is_about_one_row and kinds == ["text", "number"] and asked.ledgers[0].rows <= _ENTRIES
        return LedgerWording(self._investigation, offer, asked, tally).finding(self._gate)

    def _today(self, ledger: Ledger) -> date:
        """The date that the ledger is made up to."""
        dated, stated = main_date(ledger), self._documents[ledger.document].card.period_end
        if dated and dated.last and not (stated and 0 <= (stated - dated.last).days <= 31):
            return dated.last
        return stated or date.today()

    def _spans(self, ledger: Ledger) -> list[Span]:
        try:
            return periods_for(self._question, ledger, self._today(ledger))
        except UnclearDateError:
            return []

    def _periods(self, ledger: Ledger) -> list[Days]:
        return [span.days for span in self._spans(ledger)]

    def _is_of(self, ledger: Ledger, days: Days) -> bool:
        """Whether the whole table is of that period, as a trial balance is of its date."""
        card = self._documents[ledger.document].card
        if dated := main_date(ledger):
            return bool(dated.first and dated.last and days.first <= dated.first and dated.last <= days.last)
        is_its_year = len(days.months) == 12 and card.fiscal_year == days.last.year
        return days.meets(card.period_end, card.period_end) if card.period_end else is_its_year

    def _may_hold(self, ledger: Ledger) -> bool:
        """Not if the question is about another company, or another time, and names nothing in it."""
        named = [one for column in ledger.columns for one in column.named]
        said = set(terms(" ".join([ledger.title, *(one.shown for one in named)])))
        parties = self._documents[ledger.document].card.parties

        def is_unowned(mention: Mention) -> bool:
            """A ledger that names no owner is the firm's own."""
            return not parties and mention.name.startswith(self._investigation.run.resources.settings.firm.name or "\0")

        for mention in self._investigation.question.mentions:
            is_its_own = any(document.name == ledger.document for document in mention.documents)
            if not is_its_own and said.isdisjoint(terms(mention.name)[:1]) and not is_unowned(mention):
                return False
        periods = self._periods(ledger)
        is_timely = any(self._is_of(ledger, d) or d.meets(c.first, c.last) for d in periods for c in ledger.columns)
        is_dated = main_date(ledger) or self._documents[ledger.document].card.period_end
        return (
            is_timely or not periods or not is_dated or bool(main_date(ledger) and (named or len(self._documents) == 1))
        )

    def _covers(self, ledger: Ledger) -> set[str]:
        values = (self._question[one.start : one.end] for column in ledger.columns for one in column.named)
        own = own_terms(self._documents[ledger.document], ledger.title, *(c.name for c in ledger.columns), *values)
        # A date in a title says nothing of what a table lists.
        return own & set(terms(blanked(self._question, [span[:2] for span in self._spans(ledger)])))

    def _fit(self, ledger: Ledger) -> float:
        dated = main_date(ledger)
        is_timely = any(
            d.meets(dated.first, dated.last) if dated else self._is_of(ledger, d) for d in self._periods(ledger)
        )
        return len(self._covered[ledger]) + 0.5 * is_timely

    def _shown(self) -> tuple[list[Ledger], dict[Ledger, Join]]:
        """The best, with one that it is joined to or that fits as well. Each costs the model seconds to read."""
        best = self._ranked[0]
        others = [ledger for ledger in self._ranked[1:6] if _headers(ledger) != _headers(best)]
        for other in others:
            adds_words = self._covered[other] - self._covered[best]
            if join := self._gate.join(best, other):
                if adds_words:
                    return [best, other], {best: join}
            elif other.rows > best.rows and (join := self._gate.join(other, best)):
                return [other, best], {other: join}
            elif self._fit(other) == self._fit(best) or (adds_words and self._fit(other) > self._fit(best) - 1):
                return [best, other], {}
        # An account's name in a trial balance is often only the question's word for the ledger behind it.
        dated = [other for other in others if main_date(other) and not main_date(best)]
        is_exact = any(one.is_whole for column in best.columns for one in column.named)
        return [best, *([] if is_exact else sorted(dated, key=lambda other: -other.rows)[:1])], {}

    def _require_one(self, ledger: Ledger) -> None:
        twins = [o for o in self._ranked if _headers(o) == _headers(ledger) and self._fit(o) >= self._fit(ledger)]
        if len(twins) > 1:
            gap = f"The rows could be those of {listed([twin.name for twin in twins[:5]], 'or')}. Name one."
            finding = declined(gap, reason="The question is ambiguous.", settled=True)
            names = list(dict.fromkeys(twin.document for twin in twins))
            finding.choices = [Choice(name, (name,)) for name in names if len(names) > 1]
            raise UnsettledError(finding)

    def _write(self, offer: Offer) -> Asked | None:
        model = self._investigation.model
        check = WordCheck(model, "ledger", offer.asked)
        written = model.write("ledger", offer.text, _LONGEST_QUERY, offer.grammar)
        if written.lower() == "none":
            return None
        try:
            return self._checked(offer, written, check)
        except PlanError as fault:
            again = model.write("ledger", f"{offer.text}\nNot {written}, which {fault}", _LONGEST_QUERY, offer.grammar)
            if again.lower() == "none" or again == written:
                raise
            return self._checked(offer, again, check)

    def _checked(self, offer: Offer, written: str, check: WordCheck) -> Asked:
        model = self._investigation.model
        asked = as_cash(with_one_account(Reader(offer, written).read(), self._question, model), offer, model)
        asked = self._from_the_right_end(asked)
        values = [amount[:2] for amount in offer.amounts if amount.value in asked.numbers]
        values += [s[:2] for s in offer.spans if s.days in asked.periods or self._is_of(asked.ledgers[0], s.days)]
        used = [(named.start, named.end) for named in asked.named] + unit_spans(self._question) + values
        # The word before a number or a date says how it is compared, which the query's sign does too.
        leads = (_LEAD.search(self._question[:start]) for start, _ in values if re.search("[<>]| from ", written))
        used += [lead.span() for lead in leads if lead]
        rest = blanked(self._question, used)
        if dropped := [str(span.days) for span in offer.spans if rest[span.start : span.end].strip()]:
            raise PlanError(f"leaves out: {dropped[0]}")
        known = set(terms(" ".join([*(field.name for field in asked.fields), *(one.shown for one in asked.named)])))
        for ledger in asked.ledgers:
            known |= own_terms(self._documents[ledger.document], ledger.title)
        whole = (one for column in asked.columns for one in column.named if one.is_whole)
        names = [word for one in whole for word in rest[one.start : one.end].split()]
        # A value must be used even if it is also a word that questions are asked with.
        words = [*check.left_out(written, rest, known), *(w for w in names if not known.issuperset(terms(w)))]
        check.require(written, list(dict.fromkeys(words)), names)
        return asked

    def _from_the_right_end(self, asked: Asked) -> Asked:
        """The model writes `top` for either end of a ranking, and tells them apart when asked only that."""
        query = asked.query
        if query.order != "top" or (not query.groups and asked.columns[query.columns[0]].kind == "date"):
            return asked
        end = next(iter(self._investigation.model.choose("extreme", self._question, ("high", "low"))))
        return asked._replace(query=replace(query, order="bottom"), form="bottom") if end == "low" else asked


def _headers(ledger: Ledger) -> list[str]:
    return [column.name for column in ledger.columns]
