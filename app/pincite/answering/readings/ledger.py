"""A query of a ledger as a reading. It is run over every row."""

from dataclasses import dataclass

from msgspec import json
from msgspec.structs import replace

from pincite.answering.investigation import Investigation
from pincite.answering.readings.types import Reading
from pincite.answering.result.finding import Finding, stated
from pincite.answering.result.stopping import Standing, answered, declined, ended
from pincite.books.query import cited
from pincite.books.query_words import report_words, spans_of
from pincite.books.report_wording import Worded, in_sentences
from pincite.books.reports import IncalculableError, Worked, notes_on
from pincite.books.year_ends import YearEnd
from pincite.domain.answers import Citation
from pincite.domain.days import Days
from pincite.domain.errors import DeniedError
from pincite.domain.ledgers import LedgerQuery, Match, Report
from pincite.domain.text import listed
from pincite.gate.tools.ledger import Ledgers

_MOST_NAMED = 5


@dataclass(frozen=True)
class LedgerReading(Reading):
    kind = "ledger"
    match: Match
    report: Report
    year_end: YearEnd | None = None
    """Given where it decides a period."""
    is_counted_back: bool = False
    """A period is counted from the ledger's last day."""
    answers_a_lookup: bool = False
    """It is the best reading with one of the filters that come from another list."""

    @property
    def is_always_offered(self) -> bool:
        return self.answers_a_lookup

    def describe(self) -> str:
        return report_words(self.match.ledger, self.report)

    def remembered(self) -> str:
        return json.encode(self.report).decode()

    def run(self, investigation: Investigation) -> Finding:
        investigation.run.move("read", "ledger", "Run the query over every row.", counts=investigation.is_deep)
        gate, ledger = Ledgers(investigation.run.task), self.match.ledger
        try:
            self._require_every_file(investigation)
            worded = in_sentences(gate, ledger, self.report, investigation.question.scale)
            finding = _finding(worded, investigation)
            finding.assumptions = self._assumptions(worded.worked)
        except DeniedError as denial:
            finding = ended(Standing(1, closed_source=True))
            finding.gaps = [str(denial)]
        except IncalculableError as cause:
            finding = declined(str(cause), reason="The rows give no result.", settled=True)
        return finding

    def _require_every_file(self, investigation: Investigation) -> None:
        """A total of only the months that the user may read would pass for the whole."""
        ledger, queries = self.match.ledger, [one for one in (self.report.query, self.report.against) if one]

        def may_need(query: LedgerQuery, days: Days) -> bool:
            dated = [c for c in query.conditions if c.test == "between" and ledger.columns[c.column].role == "date"]
            is_by_file = any(c.test == "is" and ledger.columns[c.column].role == "file" for c in query.conditions)
            return not is_by_file and all(any(span.meets(days) for span in spans_of(one)) for one in dated)

        needed = [
            one.document
            for one in self.match.closed
            if not (one.first and one.last) or any(may_need(query, Days(one.first, one.last)) for query in queries)
        ]
        if denials := investigation.run.tools.restrictions(needed) if needed else []:
            raise DeniedError(str(denials[0]))

    def _assumptions(self, worked: Worked) -> list[str]:
        ledger = self.match.ledger
        notes = notes_on(ledger, worked, self.year_end)
        for condition in worked.query.conditions:
            own = [one for one in self.match.mentions if one.column == condition.column and not one.is_part]
            said = next((one for one in own if one.values == condition.operands), None)
            widest = (one for one in own if said and one.words == said.words and one.rank < 0 and not one.looked_up)
            others = [f"“{value}”" for one in widest for value in one.values if value not in condition.operands]
            if said and said.looked_up:
                notes.append(f"The values of {ledger.columns[said.column].name} are those whose {said.looked_up}.")
            elif others and condition.test == "is":
                notes.append(f"“{condition.operands[0]}” is not taken to include {listed(others[:_MOST_NAMED], 'or')}.")
        if self.is_counted_back and (last := ledger.columns[ledger.with_role("date", "period") or 0].last):
            notes.append(f"Dates are counted from {Days(last, last)}, where the ledger ends.")
        return notes


def _finding(worded: Worded, investigation: Investigation) -> Finding:
    rows = [*map(cited, worded.worked.tally.entries[:_MOST_NAMED])]
    pages: dict[str, set[int]] = {}
    for one in (*rows, *(piece for sentence in worded.sentences for piece in sentence if isinstance(piece, Citation))):
        pages.setdefault(one.document, set()).add(one.page)
    for name, numbers in pages.items():
        investigation.evidence.take_pages(name, investigation.run.tools.read(name, sorted(numbers)))

    def held(citation: Citation) -> Citation:
        """An entry that was printed on two lines is cited without a quotation."""
        return citation if investigation.evidence.holding(citation) else replace(citation, quote=None)

    finding = answered()
    finding.sentences = [stated(*(held(p) if isinstance(p, Citation) else p for p in one)) for one in worded.sentences]
    finding.value, finding.unit, finding.verdict = worded.value, worded.unit, worded.verdict
    finding.table, finding.query = worded.table, worded.worked.query
    if not any(citation.quote for citation in finding.citations):
        finding.background = [*map(held, rows)]
    return finding
