"""A question about a budget: one line on one basis, its variance, or the lines that are over or under."""

import re
from collections.abc import Sequence
from datetime import date

from pincite.answering.books.budget_cells import budget_cells, own_year, span_of
from pincite.answering.books.budget_sums import BudgetSums, Months, basis_terms
from pincite.answering.books.budget_wording import BudgetWording
from pincite.answering.books.days import Span, UnclearDateError, month_end, respelt, spans_in
from pincite.answering.books.ledgers import own_terms
from pincite.answering.books.offer import amounts_in, blanked
from pincite.answering.books.word_check import WordCheck
from pincite.answering.evidence.labels import LIGHT
from pincite.answering.loop.investigation import Investigation
from pincite.answering.loop.moves import Read
from pincite.answering.plan.grammar import one_of
from pincite.answering.plan.types import KINDS, PlanError
from pincite.answering.result.finding import Finding
from pincite.answering.result.stopping import answered
from pincite.domain.basis import bases_named
from pincite.domain.text import listed, squeeze
from pincite.retrieval.question import unit_spans
from pincite.retrieval.terms import terms

_MOST_PAGES, _MOST_LINES = 40, 24
_BASES = ("actual", "budget", "forecast")
_WRITTEN = re.compile(
    r"(?P<form>actual|budget|forecast|variance|check over|check under) \[(?P<line>.+)\]"
    r"|(?P<way>over|under|all|worst) (?P<among>costs|income|lines)(?: by (?P<limit>[\d.]+)(?P<percent>%)?)?"
)


class BudgetQuestion:
    def __init__(self, investigation: Investigation, question: str, names: Sequence[str]) -> None:
        self._investigation, self._question = investigation, question
        self._documents = [investigation.sources.documents[name] for name in names]
        for document in self._documents:
            pages = tuple(range(1, min(document.pages, _MOST_PAGES) + 1))
            investigation.reread(Read(f"Read the budget in {document.name}.", document.name, pages))
        figures = (
            [figure for figure in investigation.evidence.figures if figure.document.name in names] if names else []
        )
        self._cells = budget_cells(figures)
        actual = [month for cell in self._cells if cell.basis == "actual" for month in cell.months]
        latest = max(actual or [month for cell in self._cells for month in cell.months], default=date.today())
        try:
            self._spans = spans_in(question, span_of([latest]).last)
        except UnclearDateError:
            self._cells, self._spans = [], []
        self._lines = {squeeze(re.sub(r'[\[\]"\\]', " ", cell.line)): cell.line for cell in self._cells}
        self._finding = answered()
        self._wording = BudgetWording(BudgetSums(self._cells, question), investigation.question.scale, self._finding)

    @property
    def understood(self) -> str:
        return self._wording.understood

    @property
    def is_timely(self) -> bool:
        held = {month for cell in self._cells for month in cell.months}
        if any(not span.is_to_date and span.days.last != month_end(span.days.last) for span in self._spans):
            return False
        return bool(self._cells) and (not held or all(held & set(span.days.months) for span in self._spans))

    @property
    def has_period(self) -> bool:
        return bool(self._spans)

    @property
    def covered(self) -> set[str]:
        """The question's terms that the budget has."""
        asked = set(terms(self._question))
        lines = [self._said(line) for line in self._lines]
        own = {term for document in self._documents for term in own_terms(document)}
        return {term for term in asked & own.union(*lines, basis_terms(self._question)) if not term.isdigit()}

    def names_a_line(self) -> bool:
        return any(map(self._said, self._lines))

    def answer(self) -> Finding | None:
        """None if the model sees no such question in it. Raises `PlanError` if it writes nothing that stands."""
        investigation, asked = self._investigation, respelt(self._question, self._spans)
        investigation.run.move("plan", "model", "Work out which line of the budget is meant.", counts=False)
        lines = sorted(self._lines, key=lambda line: not self._said(line))[:_MOST_LINES]
        lines = [line for line in self._lines if line in lines]
        rest = blanked(self._question, [*(span[:2] for span in self._spans), *unit_spans(self._question)])
        amounts = {f"{one.value:f}": one for one in amounts_in(rest)}
        limit = f'(" by " {one_of(amounts)} "%"?)?' * bool(amounts)
        # A question that names the budget cannot be after the actual figure alone.
        forms = [basis for basis in _BASES if not self._bases_named() - {basis}]
        grammar = (
            f'root ::= "none" | {one_of([*forms, "variance", "check over", "check under"])} " [" {one_of(lines)} "]"'
            f' | ("over" | "under" | "all" | "worst") (" costs" | " income" | " lines") {limit}'
        )
        model, user = investigation.model, f"Lines: {'; '.join(lines)}\n{asked}"
        plan = _WRITTEN.fullmatch(model.write("budget", user, 30, grammar))
        is_a_variance = plan and plan["line"] and plan["form"] not in _BASES
        kind = next(iter(model.choose("kind", asked, KINDS))) if is_a_variance else ""
        if kind == "why":
            return None  # The cells give a variance's size, and never its cause.
        if plan and plan["form"] == "variance" and kind == "yes":
            checks = one_of(f"check {way} [{plan['line']}]" for way in ("over", "under"))
            plan = _WRITTEN.fullmatch(model.write("budget", user, 30, f"root ::= {checks}"))
        if not plan or (plan["line"] and plan["line"] not in lines) or (plan["limit"] or "0") not in (*amounts, "0"):
            return None
        self._check(plan, blanked(rest, [amounts[plan["limit"]][:2]] if plan["limit"] in amounts else []), asked)
        investigation.run.move("answer", "calculate", "Work out the result from the budget's cells.", counts=False)
        for months in self._periods():
            if not plan["line"]:
                self._wording.variances(plan, months)
            elif plan["form"] in _BASES:
                self._wording.value(self._lines[plan["line"]], bases_named(plan["form"])[0], months)
            else:
                self._wording.variance(self._lines[plan["line"]], plan["form"], months)
        if len(self._periods()) > 1:
            self._finding.value = self._finding.unit = self._finding.working = self._finding.verdict = None
        return self._finding

    def _said(self, line: str) -> set[str]:
        """The question's terms that name the line, in its own words or the glossary's."""
        asked, own = terms(self._question), terms(line)
        if (core := set(own) - LIGHT or set(own)) and core <= set(asked):
            return set(own) & set(asked)
        scan = self._investigation.run.glossary.scan
        entries = [entry for start, end, entry in scan(own) if entry and end - start == len(own)]
        return {term for start, end, entry in scan(asked) if entry in entries for term in asked[start:end]}

    def _bases_named(self) -> set[str]:
        return {basis for word in self._question.split() for basis in bases_named(word.strip("?.,"))}

    def _check(self, plan: re.Match[str], rest: str, asked: str) -> None:
        if plan["form"] in _BASES and (others := self._bases_named() - {plan["form"]}):
            raise PlanError(f"leaves out: {listed(sorted(others))}")
        line, model = plan["line"] or "", self._investigation.model
        known = basis_terms(self._question).union(*map(own_terms, self._documents), terms(line), self._said(line))
        known |= {term for cell in self._cells if cell.line == line for term in terms(cell.figure.title)}
        known |= {term for cell in self._cells if not line for term in terms(" ".join(cell.figure.parents))}
        check = WordCheck(model, "budget", asked)
        words = check.left_out(plan[0], rest, known)
        if line and not self._said(line):
            telling = set(terms(" ".join([*words, line])))
            wanted = " ".join(word for word in self._question.split() if telling & set(terms(word))).strip("?.,")
            if not wanted or model.margin("row", f"Wanted: {wanted}\nFound: Budget > {line}") <= 0:
                raise PlanError(f"finds no line for “{wanted}”" if wanted else "finds no line that is named")
            self._finding.assumptions.append(f"“{wanted}” is read as “{line}”.")
            words = [word for word in words if not word.islower()]
        said = self._said(line)
        others = {term for other in self._lines if line for term in self._said(other) - said - known}
        check.require(plan[0], words, [word for word in words if others & set(terms(word))])

    def _periods(self) -> list[Months | None]:
        """None is the year so far."""
        spans, year = self._spans, own_year(self._cells)
        to_date = [span for span in spans if span.is_to_date]
        if not spans or (to_date and all(len(s.days.months) == 12 for s in spans if s not in to_date)):
            return [None]
        if to_date and (others := [span for span in spans if span not in to_date]):
            start = year[0] if year else to_date[0].days.first
            return [span_of([start, others[0].days.last]).months]
        if len(spans) == 2 and re.fullmatch(r" ?(?:to|through|-|–) ?", self._question[spans[0].end : spans[1].start]):
            return [span_of([spans[0].days.first, spans[1].days.last]).months]
        return [self._in_own_year(span, year) for span in spans]

    def _in_own_year(self, span: Span, year: Months) -> Months:
        """A budget from April to March has its own year and quarters."""
        months, written = span.days.months, self._question[span.start : span.end].upper()
        if not year or year[0].month == 1 or (len(months) < 12 and not re.search(r"[QH]\d|QUARTER|HALF", written)):
            return months
        if not span.is_assumed and months[0].year != year[-1].year:
            return months  # Its own year is named by its end, so another can only be the calendar's.
        own = tuple(year[month.month - 1] for month in months)
        note = f"{written} is read as {span_of(own)}, by the budget's own year."
        self._finding.assumptions += [note] * (note not in self._finding.assumptions)
        return own
