"""Readings that are jobs on the firm's books: reconciling two lists, agreeing a balance, and tying out a draft."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from decimal import Decimal

from pincite.answering.investigation import Investigation
from pincite.answering.readings.types import Reading
from pincite.answering.result.finding import Finding, stated
from pincite.answering.result.numbers import money
from pincite.answering.result.stopping import Standing, answered, declined, ended
from pincite.books.lists import Listing, listing_of
from pincite.books.reconcile.balances import balances_of
from pincite.books.reconcile.job import Reconciling
from pincite.domain.answers import AnswerTable, Citation
from pincite.domain.books import Item, MatchKey, Pairing, Reconciliation
from pincite.domain.errors import DeniedError, UsageError
from pincite.domain.library import Document
from pincite.domain.numbers import rounded
from pincite.gate.task import RightsWithdrawnError
from pincite.retrieval.terms import terms

_ITEMS_LISTED = 10
_FIGURES_LISTED = 30
_TIE_ORDER = ("differs", "not_found", "agrees")


@dataclass(frozen=True)
class TwoLists(Reading):
    kind = "reconcile"
    left: Document
    right: Document

    def describe(self) -> str:
        return f"Whether {self.left.name} agrees with {self.right.name}"

    def closest(self, investigation: Investigation) -> list[Citation]:
        return [Citation(self.left.name, 1), Citation(self.right.name, 1)]

    def run(self, investigation: Investigation) -> Finding:
        run = investigation.run
        run.move("read", "ledger", f"Match {self.left.name} with {self.right.name}.", counts=False)
        try:
            with run.uncharged():
                finding = self._compared(investigation)
        except RightsWithdrawnError:
            raise
        except DeniedError as denial:
            finding = ended(Standing(1, closed_source=True))
            finding.gaps = [str(denial)]
        except UsageError as cause:
            finding = declined(str(cause), reason="The records could not be compared.", settled=True)
        investigation.keep_cited(finding.citations)
        return finding

    def _compared(self, investigation: Investigation) -> Finding:
        result = Reconciling(investigation.run.task, self.left.name, self.right.name, MatchKey()).result()
        finding = _one_invoice(result) if self.left.card.kind == "invoice" else _two_lists(result)
        finding.assumptions += [
            *result.left.left_out,
            *result.right.left_out,
            *result.left.doubts,
            *result.right.doubts,
        ]
        finding.assumptions.append(f"They are matched by {result.key}. `pincite reconcile` lists every item.")
        return finding


def _one_invoice(result: Reconciliation) -> Finding:
    references = {one.right.reference for one in result.pairings if one.left and one.right}
    own = [one for one in result.pairings if one.left or (one.right and one.right.reference in references - {""})]
    finding = answered()
    finding.verdict = None if any(one.suggested for one in own) else all(one.status == "matched" for one in own)
    finding.sentences = [stated(_worded(one, result), *_unquoted(one.citations)) for one in own[:_ITEMS_LISTED]]
    return finding


def _two_lists(result: Reconciliation) -> Finding:
    finding, left, right = answered(), result.left, result.right
    open_items = [one for one in result.pairings if one.status != "matched" or one.suggested]
    counts = ", ".join(f"{one.items:,} {one.status.replace('_', ' ')}" for one in result.subtotals)
    totals = [
        f"{side.name} comes to {_money(side.total + side.brought_forward, result.unit)}" for side in (left, right)
    ]
    is_matched = all(one.status == "matched" for one in result.pairings)
    finding.verdict = None if is_matched and open_items else is_matched
    finding.value, finding.unit = Decimal(str(result.difference)), result.unit or None
    finding.sentences = [
        stated(f"{totals[0]} and {totals[1]}, a difference of {_money(result.difference, result.unit)}: {counts}."),
        *(stated(_worded(one, result), *_unquoted(one.citations)) for one in open_items[:_ITEMS_LISTED]),
    ]
    finding.background = _unquoted(result.pairings[0].citations) if result.pairings and not open_items else []
    return finding


def _worded(pairing: Pairing, result: Reconciliation) -> str:
    def one(item: Item) -> str:
        return f"{item.reference or item.name or 'A row'} is {_money(item.amount, result.unit)} in {item.document}"

    items = [one(item) for item in (pairing.left, pairing.right) if item]
    alone = " only" if pairing.status in ("left_only", "right_only") else ""
    return f"{' against '.join(items)}{alone}. {pairing.note}".strip() + " "


def _unquoted(citations: Sequence[Citation]) -> list[Citation]:
    """An entry may be put together from several printed lines, so it is cited by its place."""
    return [Citation(one.document, one.page, box=one.box, place=one.place) for one in citations]


def _money(number: float | Decimal, unit: str) -> str:
    return money(rounded(Decimal(str(number)), 2), 1, unit)


@dataclass(frozen=True)
class OneBalance(TwoLists):
    """`left` is a list of balances, and `right` runs to one of them, as a bank statement does."""

    def _compared(self, investigation: Investigation) -> Finding:
        task = investigation.run.task
        accounts, entries = (listing_of(task, [document.name]) for document in (self.left, self.right))
        closing = balances_of(task, entries, entries.main_measure()).closing
        if closing is None:
            raise UsageError(f"{entries.name} has no closing balance to hold against {accounts.name}.")
        ends = [document.card.period_end for document in (self.left, self.right)]
        if all(ends) and ends[0] != ends[1]:
            raise UsageError(f"{accounts.name} is of {ends[0]}, but {entries.name} ends on {ends[1]}.")
        at, name = _account_meant(accounts, f"{investigation.asked} {self.right.card.title}")
        balance = accounts.amounts(accounts.main_measure())[at] or Decimal(0)
        units = {side.unit(side.main_measure()) for side in (accounts, entries)} - {""}
        if len(units) > 1:
            raise UsageError(f"The two are in {' and '.join(sorted(units))}, and no rate is given.")
        # Two records of one balance often see it from opposite sides.
        finding, unit, gap = answered(), next(iter(units), ""), abs(abs(balance) - abs(closing))
        finding.verdict, finding.value, finding.unit = not gap, gap, unit or None
        days = entries.days(entries.ledger.with_role("date"))
        last = entries.entries[0 if days[0] and days[-1] and days[0] > days[-1] else -1]
        ours, theirs = _unquoted([accounts.citation(accounts.entries[at]), entries.citation(last)])
        finding.sentences = [
            stated(f"{name} is {_money(balance, unit)} in {accounts.name} ", ours, "."),
            stated(f"{entries.name} closes at {_money(closing, unit)} ", theirs, "."),
            stated(f"They differ by {_money(gap, unit)}." if gap else "They are the same."),
        ]
        if balance * closing < 0:
            finding.assumptions.append("Their signs are opposite, and only their sizes are compared.")
        return finding


def _account_meant(accounts: Listing, words: str) -> tuple[int, str]:
    texts = [" ".join(entry.cells[at] for at in accounts.named("text").values()) for entry in accounts.entries]
    shared = [len(set(terms(text)) & set(terms(words))) for text in texts]
    best = [at for at, count in enumerate(shared) if count == max(shared)]
    if not max(shared) or best[1:]:
        among = f" It could be {' or '.join(texts[at] for at in best[:4])}." if max(shared) else ""
        raise UsageError(f"Name the account of {accounts.name} that is meant.{among}")
    return best[0], texts[best[0]]


@dataclass(frozen=True)
class DraftFigures(Reading):
    kind = "tieout"
    draft: Document

    def describe(self) -> str:
        return f"A tie-out of the figures in {self.draft.name}"

    def closest(self, investigation: Investigation) -> list[Citation]:
        return [Citation(self.draft.name, 1)]

    def run(self, investigation: Investigation) -> Finding:
        run, name, figures = investigation.run, self.draft.name, []
        pages = investigation.read(name, reason="Read the draft.")
        assert run.resources.tie_out
        checked = run.resources.tie_out(run, self.draft, pages, list(investigation.documents.values()))
        # The lane's limit is for one question. A limit that the user has set still holds.
        while True:
            with nullcontext() if run.request.max_seconds else run.uncharged():
                figure = next(checked, None)
            if figure is None:
                break
            figures.append(figure)
            run.move("read", "tieout", f"Checked figure {len(figures)}.", counts=False)
        if not any(figure.citations for figure in figures):
            gap = f"I found a source for none of the {len(figures)} figures in {name}."
            return declined(gap, reason="The records could not be compared.", settled=True)
        differ, unfound, agree = (sum(one.status == status for one in figures) for status in _TIE_ORDER)
        rest = f"; {unfound} were not found" if unfound else ""
        finding = answered()
        finding.sentences = [
            stated(f"Of {len(figures)} figures in {name}, {agree} agree with their sources and {differ} differ{rest}.")
        ]
        for one in sorted(figures, key=lambda one: _TIE_ORDER.index(one.status))[:_FIGURES_LISTED]:
            verdict = {"agrees": "agrees", "differs": f"differs: the source has {one.source_text}"}.get(one.status)
            what = f"{one.read_as[0].upper()}{one.read_as[1:]}: " if one.read_as else ""
            finding.sentences.append(stated(f"{what}{one.figure} {verdict or 'was not found'}. ", *one.citations[:1]))
        rows = tuple((one.read_as, one.figure, one.source_text, one.status.replace("_", " ")) for one in figures)
        finding.table = AnswerTable(("Figure", "Draft", "Source", "Result"), rows)
        investigation.keep_cited(finding.citations)
        return finding
