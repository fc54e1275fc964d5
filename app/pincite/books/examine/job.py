"""Choose the tests that suit a document, and run them."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from pincite.books.examine import entries, numbers
from pincite.books.examine.accounts import casting
from pincite.books.examine.entries import Outcome
from pincite.books.examine.postings import NotTestableError, Postings
from pincite.books.lists import Listing, listing_of
from pincite.books.tables import matching
from pincite.domain.errors import DeniedError, UsageError
from pincite.domain.examinations import TESTS, AuditTest, DigitCount, Examination, Flagged, Tested, Thresholds
from pincite.domain.ledgers import Condition, Entry
from pincite.domain.library import Denial, Document
from pincite.domain.rights import REDACTED
from pincite.gate.task import Task
from pincite.gate.tools import Tools
from pincite.gate.tools.ledger import Ledgers
from pincite.readers.formats import is_spreadsheet
from pincite.retrieval.choice import REPORTS

_OF_ENTRIES: dict[AuditTest, Callable[[Postings, Thresholds], Outcome]] = {
    "duplicates": entries.duplicates,
    "weekend": entries.weekend,
    "round": entries.round_sums,
    "late": entries.late,
    "unbalanced": entries.unbalanced,
}


class Examining:
    def __init__(self, task: Task, wanted: str, limits: Thresholds) -> None:
        if limits.round_to < 1 or limits.late_days < 0:
            raise UsageError("A round sum is at least 1, and the days allowed cannot be negative.")
        self._task, self._tools, self._wanted, self._limits = task, Tools(task), wanted, limits
        self._documents, _ = matching(wanted, self._tools.documents())
        self._postings: Postings | None = None
        self._digits: list[DigitCount] = []
        self._notes: list[str] = []

    def run(self, chosen: Sequence[str]) -> Examination:
        if unknown := [name for name in chosen if name not in TESTS]:
            raise UsageError(f"{unknown[0]} is no test. They are: {', '.join(TESTS)}.")
        findings, tested = list[Flagged](), []
        for test in [test for test in TESTS if test in chosen] or self._suitable():
            try:
                how, own = self._outcome(test)
                tested.append(Tested(test, how, len(own)))
                findings += own
            except NotTestableError as cause:
                tested.append(Tested(test, str(cause), None))
        name = self._postings.listing.name if self._postings else self._documents[0].name
        if all(one.findings is None for one in tested):
            raise UsageError(f"{name} cannot be tested so. {' '.join(dict.fromkeys(one.how for one in tested))}")
        names = tuple(document.name for document in self._documents)
        return Examination(
            name, names, tuple(findings), tuple(tested), tuple(self._digits), tuple(self._notes), self._task.id
        )

    def _suitable(self) -> Sequence[AuditTest]:
        """A list of dated entries gets a ledger's tests, and anything else is cast."""
        first = self._documents[0]
        may_be_a_ledger = first.card.kind not in REPORTS and (
            is_spreadsheet(first.name) or first.card.kind in ("ledger", "statement")
        )
        tables = (
            [one for one in Ledgers(self._task).describe(first.name) if one.amount is not None]
            if may_be_a_ledger
            else []
        )
        if any(table.with_role("date", "reference") is not None for table in tables):
            return [test for test in TESTS if test != "casting"]
        has_sides = any(
            table.with_role("debit") is not None and table.with_role("credit") is not None for table in tables
        )
        return ["unbalanced", "casting"] if has_sides else ["casting"]

    def _outcome(self, test: AuditTest) -> Outcome:
        if test == "casting":
            outcomes = [self._cast(document) for document in self._documents]
            return " ".join(how for how, _ in outcomes), [one for _, own in outcomes for one in own]
        if self._postings is None:
            listing = listing_of(self._task, [self._wanted], self._wanted)
            self._notes += [*listing.left_out, *listing.ledger.doubts, *_unread(listing)]
            self._postings = Postings(listing)
        if test == "gaps":
            return numbers.gaps(self._postings, self._void(self._postings.listing))
        if test == "benford":
            outcome, self._digits = numbers.benford(self._postings)
            return outcome
        return _OF_ENTRIES[test](self._postings, self._limits)

    def _void(self, listing: Listing) -> Sequence[Entry]:
        """Void rows are given only to a query that asks for their status."""
        ledger = listing.ledger
        if not ledger.void or (status := ledger.with_role("status")) is None:
            return ()
        condition = Condition(status, "is", ledger.columns[status].commonest)
        rows = Ledgers(self._task).rows(replace(ledger.query("rows", (0,)), conditions=(condition,)))
        return () if isinstance(rows, Denial) else rows.entries

    def _cast(self, document: Document) -> Outcome:
        pages = self._tools.read(document.name)
        if isinstance(pages, Denial):
            raise DeniedError(str(pages))
        if len(pages) < document.pages:
            self._notes.append(f"Pages of {document.name} that you may not read are not cast.")
        if any(REDACTED in table.as_text() for page in pages for table in page.tables):
            self._notes.append(f"Tables of {document.name} in which the policy hides figures from you are not cast.")
        if any(page.ocr for page in pages):
            self._notes.append(f"Pages of {document.name} were read by OCR, so a fault may be a misreading.")
        how, findings = casting(document.name, pages, is_whole=len(pages) == document.pages)
        return how, [self._quotable(one) for one in findings]

    def _quotable(self, one: Flagged) -> Flagged:
        citations = (c if self._tools.may_quote(c.document, c.page) else replace(c, quote=None) for c in one.citations)
        return replace(one, citations=tuple(citations))


def _unread(listing: Listing) -> list[str]:
    """A test that passed over hidden amounts would look clean. Other unreadable cells are counted and named."""
    notes, amount = [], listing.main_measure()[0]
    for at in (amount, *listing.named("date").values()):
        odd = [entry for entry in listing.entries if not entry.values[at] and entry.cells[at].strip("-")]
        if at == amount and any(REDACTED in entry.cells[at] for entry in odd):
            raise DeniedError(f"The policy hides amounts of {listing.name} from you, and the tests need them all.")
        if odd:
            where = odd[0].place or f"page {odd[0].page}"
            notes.append(
                f"Cells of {listing.columns[at].name} that cannot be read: {len(odd):,}, the first at {where}."
            )
    return notes
