"""Tell a ledger from a statement, say what its headers mean, and tell which tables are parts of one ledger."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from pincite.domain.basis import bases_named
from pincite.domain.dates import MONTH
from pincite.domain.days import days_named, periods_in, without_periods
from pincite.domain.documents import Table
from pincite.domain.ledgers import Kind, Ledger, LedgerColumn, Role
from pincite.domain.numbers import MONEY
from pincite.domain.periods import parse_period

DAY = re.compile(
    rf"\d\d?[-/.]\d\d?[-/.]\d\d|\d{{4}}-\d\d-\d\d|\d\d?(?:st|nd|rd|th)?[ -]?{MONTH}|{MONTH} \d\d?\b|\d\d?/\d\d?$"
    r"|\d\d\.\d\d\.$|(?:19|20)\d\d[01]\d[0-3]\d$",
    re.I,
)
"""How a cell starts that is a day."""
_LONGEST_HEADER = 30
_MOST_GAINED = 3
_FEWEST_PRINTED, _FEWEST_UNDATED = 5, 12


def header_of(printed: str) -> str:
    """A letterhead that stands right above a printed table is read into its headers. Theirs are the last words."""
    own = re.split(r"\S*\d\S* |: ", printed)[-1] if len(printed) > _LONGEST_HEADER else printed
    return own or printed


def is_ledger(table: Table) -> bool:
    """Its rows are things of one kind, where a statement's each mean something else."""
    if table.is_entries:
        return True
    headers = [header_of(header) for header in (table.corner, *table.columns)]
    rows = [[row.label, *(cell.text for cell in row.cells)] for row in table.rows if row.cells]
    if table.statement or not rows or not any(table.columns) or sum(bool(parse_period(h)) for h in headers[1:]) > 1:
        return False
    has_dates = any(2 * sum(bool(DAY.match(text)) for text in column) > len(rows) for column in zip(*rows, strict=True))
    cells = zip(*(row.cells for row in table.rows if row.cells), strict=True)
    texts = 1 + sum(2 * sum(bool(c.text) and c.number is None for c in column) > len(rows) for column in cells)
    if not table.lines:
        is_register = len(rows) >= _FEWEST_UNDATED and texts > 2 and all(headers)
        return is_register or (has_dates and len(rows) >= _FEWEST_PRINTED and texts > 1)
    has_sections = len(rows) < len(table.rows)
    is_budget = sum(bool(bases_named(header)) for header in headers[1:]) > 1
    is_one_period = any(parse_period(header).year for header in headers[1:])
    return has_dates or texts > 1 or not (has_sections or is_budget or is_one_period)


_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
# The first that fits wins. ERP exports often keep their German headers or their field names.
_ROLES: dict[Kind, dict[Role, str]] = {
    "date": {
        "due": r"due|fällig\w*|maturity",
        "settled": r"paid|settled|settlement|payment|cleared|clearing|bezahlt",
        "entered": r"entered|entry|input|keyed|created|erfass\w*|cpudt",
    },
    "number": {
        "quantity": r"qty|quantity|units|hours|^\D*days|^\D*months|count"
        r"|headcount|fte|rate|price|unit (?:cost|value)|menge|order$|level|nb|%",
        "debit": r"debits?|dr|(?:paid|money|cash|amount) out|^out$|outflows?|withdrawals?|withdrawn|soll|débit|借方",
        "credit": r"credits?|cr|(?:paid|money|cash|amount) in$|^in$|inflows?|deposits?|haben|crédit|贷方",
        "tax": r"^(?:\w+ )?(?:vat|tax|gst|hst|mwst|ust|tva|iva)(?: amount| \d+)?$|税",
    },
    "text": {
        "currency": r"currency|ccy|cur|curr|währung|waers|币种",
        "status": r"status|state|billed|approval",
        "user": r"user|by|usnam|preparer|approver|benutzer",
        "reference": r"^(?!.*(?:account|acct|gl|supplier|vendor|customer|vat)).*(?:\bid|\bno|\bnr|num|number|ref"
        r"|reference|identifier|#|belnr)$|^(?:invoice|voucher|document|journal|che(?:que|ck)|beleg\w*|bill)$",
        "category": r"type|category|class|group|purpose|object|nominal|function|programme|program",
        "party": r"suppliers?|vendors?|payee|customers?|clients?|merchant|recipient|beneficiary|counterparty|contact"
        r"|payer|employee|claimant|creditor|debtor|lieferant|kunde|^name$",
        "account": r"account|acct|gl|konto|hkont|^full name$|line",
        "department": r"department|dept|directorate|division|agency|area|cent(?:re|er)|service|entity|unit|bureau",
        "description": r"descriptions?|details?|narrative|narration|memo|particulars|text|verwendungszweck|notes?",
    },
}
_ROLE_PATTERNS = {
    kind: {role: re.compile(rf"(?<!\w)(?:{words})(?!\w)") for role, words in roles.items()}
    for kind, roles in _ROLES.items()
}


def header_words(header: str) -> str:
    """The same for PaymentDate, payment_date and "Payment date (UTC)", but for the last word."""
    return " ".join(re.findall(r"[^\W_]+|[%#]", _CAMEL.sub(" ", header).lower()))


def role_named(header: str, kind: Kind) -> Role:
    words = header_words(re.sub(rf"\(?(?:{MONEY})\)?", "", header))
    return next((role for role, pattern in _ROLE_PATTERNS.get(kind, {}).items() if pattern.search(words)), "")


def stem_of(name: str) -> str:
    """What the names of one ledger's files share: their folder's and their own words, without periods or numbers."""
    words = header_words(without_periods(name.rpartition(".")[0] or name)).split()
    return " ".join(word for word in words if not word.isdigit() and word not in ("copy", "final"))


def aligned(ledger: Ledger, other: Ledger) -> list[int] | None:
    """Where each column of `ledger` is in `other`, if they have the same columns but for their order or spelling."""
    own, theirs = ([header_words(column.name) for column in one.columns] for one in (ledger, other))
    if len(own) != len(theirs) or ledger.is_by_period != other.is_by_period:
        return None
    is_reordered = sorted(own) == sorted(theirs) and len(set(own)) == len(own)
    places = [theirs.index(name) for name in own] if is_reordered else list(range(len(own)))
    pairs = [(column, other.columns[place]) for column, place in zip(ledger.columns, places, strict=True)]
    renamed = [(a, b) for a, b in pairs if header_words(a.name) != header_words(b.name)]
    if 2 * len(renamed) > len(own) or any(_differ(a, b) for a, b in pairs):
        return None
    # Another name for a figure is another figure, unless each is its ledger's only one.
    figures = sum(column.kind == "number" for column in ledger.columns)
    is_other_figure = any(a.kind == "number" and (figures > 1 or _basis(a) != _basis(b)) for a, b in renamed)
    return None if is_other_figure or any(header_words(a.name) in theirs for a, _ in renamed) else places


def widened(ledgers: Sequence[Ledger]) -> list[Ledger]:
    """A monthly return may gain a few columns of text. Each file is given those that it lacks, left blank."""
    widest = max(ledgers, key=lambda one: len(one.columns)).columns

    def widen(ledger: Ledger) -> Ledger:
        own, count = {header_words(column.name) for column in ledger.columns}, len(widest) - len(ledger.columns)
        more = [column for column in widest if header_words(column.name) not in own]
        more = more if len(more) == count else [*widest[len(ledger.columns) :]]
        if count > _MOST_GAINED or ledger.with_role("date") is None or any(one.kind != "text" for one in more):
            return ledger
        blank = (LedgerColumn(one.name, "text", role=one.role, is_derived=one.is_derived) for one in more)
        doubts = (f"there is no column {one.name}." for one in more if not one.is_derived)
        return replace(ledger, columns=(*ledger.columns, *blank), doubts=(*ledger.doubts, *doubts))

    return [*map(widen, ledgers)]


def fit_together(ledgers: Sequence[Ledger]) -> bool:
    first, *others = widened(ledgers)
    return all(aligned(first, other) for other in others)


def _basis(column: LedgerColumn) -> object:
    return bases_named(column.name), days_named(column.name)


def _differ(one: LedgerColumn, other: LedgerColumn) -> bool:
    kinds = {"number" if column.kind == "balance" else column.kind for column in (one, other) if column.filled}
    return len(kinds) > 1 or (one.filled > 0 < other.filled and (one.scale, one.grain) != (other.scale, other.grain))


def are_one(ledger: Ledger, other: Ledger) -> bool:
    """Whether two tables with the same columns are parts of one ledger, and not two firms' or two accounts'."""
    if ledger.document == other.document:
        sheets = [one.sheet.strip("'") for one in (ledger, other)]
        return all(periods_in(sheet) or bases_named(sheet) for sheet in sheets) or len(set(map(stem_of, sheets))) == 1
    # Two lists of balances, or two with no dates at all, are sooner versions of one another than parts.
    is_dated = ledger.with_role("date", "period") is not None
    periods = [days_named(one.document.rpartition("/")[2]) for one in (ledger, other)]
    if not is_dated and (ledger.holds_balances or None in periods or periods[0] == periods[1]):
        return False
    numbers = [re.findall(r"\d{4,}", without_periods(one.document)) for one in (ledger, other)]
    if stem_of(ledger.document) == stem_of(other.document):
        is_stamped = all(len(number) in (6, 8) and number[:2] in ("19", "20") for own in numbers for number in own)
        return numbers[0] == numbers[1] or is_stamped
    paths = [f" {header_words(one.document)} " for one in (ledger, other)]
    opening = {header_words(one.document.rpartition("/")[2]).partition(" ")[0] for one in (ledger, other)}
    own, theirs = (
        {header_words(c.name): header_words(c.commonest[0]) for c in one.columns if c.distinct == 1 and c.commonest}
        for one in (ledger, other)
    )
    owners = {*own.values()} & {*theirs.values()}
    is_named = any(all(f" {owner} " in path for path in paths) for owner in owners)
    # "Barnet spend" and "Barnet payments" are both the London Borough of Barnet's.
    is_shortened = len(opening) == 1 and any(opening <= set(owner.split()) for owner in owners)
    is_agreed = all(own[header] == theirs[header] for header in own.keys() & theirs.keys())
    is_apart = periods[0] and periods[1] and not periods[0].meets(periods[1])
    return bool(is_apart) and (is_named or (is_shortened and is_agreed))
