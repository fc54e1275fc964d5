"""Tell which primary financial statement a table is, by its title or else by its rows."""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import pairwise

from pincite.domain.documents import Statement, Table

# Matched without spaces, because letter-spaced titles break into odd words.
_TITLES: tuple[tuple[Statement, re.Pattern[str]], ...] = (
    ("cash_flow", re.compile(r"statements?of(?:consolidated|group)?cashflows?|cashflows?statements?|现金流量表")),
    ("balance", re.compile(r"balancesheets?|statements?of(?:consolidated)?financial(?:position|condition)|资产负债表")),
    (
        "income",
        re.compile(
            r"statements?of(?:consolidated)?(?:\(?loss\)?)?(?:income|operations|earnings|profitorloss|loss)"
            r"|(?<!comprehensive)incomestatements?|profitandloss|consolidatedresultsofoperations$|利润表"
            r"|incomeandexpenditure(?:account|statement)|statementoffinancialactivities"
        ),
    ),
)
_COMPREHENSIVE = re.compile(
    r"statements?of(?:consolidated|total)?comprehensive\(?(?:income|loss|profit)|comprehensiveincomestatement"
)
# A group's accounts hold its parent's own statements. America's "parent company only" schedules are notes.
_NOT_PRIMARY = re.compile(
    r"(?<!ofthe)parent(?!(?:company)?(?:balancesheet|statements?of|cashflow|income))"
    r"|consolidating|guarantor|obligor|supplemental|selected|summar|offbalance|analysis|location|classifi"
    r"|proforma|components|reconcil|impact|effect|following|details|note\d|sheets?data|(?:operations|income)data"
    r"|notestothe\w{0,20}(?:cashflow|balancesheet)|balancesheet(?:events|date)"
)
_TELLING_ROW = {
    "income": re.compile(
        r"^net (?:\(loss\)\W*)?(?:income|earnings|loss|profit)|^\(?profit|net (?:income|earn)|^\(?(?:operating|loss)"
        r"|^\(?(?:surplus|deficit)|利润",
        re.M,
    ),
    "balance": re.compile(
        r"^total (?:current )?(?:assets|liabilities)|^net \(?(?:assets|liabilities)|shareholders.? funds|资产", re.M
    ),
    "cash_flow": re.compile(r"operating activities|from operations|financing activities|现金流量", re.M),
}
_TELLING_ROWS: tuple[tuple[Statement, tuple[str, ...]], ...] = (
    ("cash_flow", ("operating activities|by operations", "investing activities", "financing activities")),
    ("balance", ("total assets", r"total liabilities.* and .*(?:equity|deficit)|total equity and liabilities")),
    ("balance", ("current assets", r"(?m)^net \(?(?:assets|liabilities)", "share capital")),
    ("income", (r"\A[^\n]*(?:revenue|sales)", "before .*tax", r"net (?:\S+ )?(?:income|earnings|loss)", "diluted")),
    (
        "income",
        (r"\A(?:continuing.*\n)?(?:revenue|turnover)", "before .*tax", "for the (?:financial )?year", "diluted"),
    ),
)
_FULL_STATEMENT_ROWS = 14
_TRADING_ROW = re.compile(
    r"(?!net (?:inc|earn))(?:\S+ ){0,2}(?:revenue|turnover|sales|income$|admin|operating|fees?$)", re.I
)
_RESULT_ROW = re.compile(
    r"(?:net |group |operating )?\(?(?:profit|loss|return|income|surplus|deficit)\b"
    r".*(?:before (?:income )?tax|for the (?:financial )?(?:year|period))",
    re.I,
)


def is_caption(text: str) -> bool:
    """A statement's title, which is often centred over the columns like a header."""
    return len(text) < 110 and _names_a_statement(text) and len(text.split()) <= 16 and "(in " not in text.lower()


def kind_by_title(table: Table, captions: Sequence[str]) -> Statement:
    titles = [*(caption for caption in captions if len(caption) < 130), table.corner]
    if not any(map(_names_a_statement, titles)):  # A title may wrap.
        titles = [f"{above} {below}" for above, below in pairwise(titles) if "statement" in above.lower()]
    named = [index for index, title in enumerate(titles) if _names_a_statement(title)]
    if not named or _NOT_PRIMARY.search(re.sub(r"\W", "", " ".join(titles[max(0, named[-1] - 1) :]).lower())):
        return ""
    if not (kind := _titled(titles[named[-1]])):
        return "income" if _starts_with_trading(table) else ""
    is_long = len(table.rows) > 11
    return kind if is_long or (len(table.rows) >= 5 and _TELLING_ROW[kind].search(_labels(table))) else ""


def kind_by_rows(table: Table, wanted: Collection[Statement]) -> Statement:
    """A statement whose title is a picture, or worded unusually, still has its rows."""
    labels = _labels(table) if len(table.rows) >= _FULL_STATEMENT_ROWS else ""
    fitting = (kind for kind, rows in _TELLING_ROWS if kind in wanted and all(re.search(row, labels) for row in rows))
    return next(fitting, "")


def _starts_with_trading(table: Table) -> bool:
    """Outside America the statement of comprehensive income is often the only income statement."""
    result = next((index for index, row in enumerate(table.rows) if _RESULT_ROW.match(row.label)), 0)
    is_before_tax = result > 0 and "before" in table.rows[result].label.lower()
    return is_before_tax or any(_TRADING_ROW.match(row.label) for row in table.rows[:result])


def _labels(table: Table) -> str:
    return "\n".join(row.label for row in table.rows).lower()


def _letters(title: str) -> str:
    return re.sub(r"[^\w()]", "", title.lower())


def _titled(title: str) -> Statement:
    letters = _letters(title)
    return next((kind for kind, pattern in _TITLES if pattern.search(letters)), "")


@lru_cache(maxsize=1024)
def _names_a_statement(title: str) -> bool:
    return bool(_titled(title) or _COMPREHENSIVE.search(_letters(title)))
