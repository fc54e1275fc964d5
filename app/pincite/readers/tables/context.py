"""What a table takes from the text around it: title, scale, kind of statement, and the header it continues."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from pincite.domain.documents import Block, Page, Statement, Table
from pincite.domain.numbers import currency_named
from pincite.domain.text import sentences, shorten

_UNITS = re.compile(
    r"""(?:(?:\b(?:dollars|amounts|euros|USD|EUR|GBP)|[$€£])\ +)?(?:(?:and\ )?shares\ )?
    (?:\b(?<![\d.]\ )(?:in\ +(?:[$€£]\ ?|USD\ |EUR\ )?)?(?:thousands|millions|billions)\b
    (?!\ of\ (?!dollars|U\.?S|euro|pound|share|(?-i:[A-Z]{3})\b))
    |(?<=\()(?:in\ )?(?:thousand|million|billion)\b
    |(?:(?:US|[ACS]|HK)?[$€£]|USD|EUR|GBP)\ ?(?:[mb]illion|m|bn|['’]?000)\b|\b000['’]?s\b
    |单位[:：]\ ?(?:人民币)?[千万百亿]*元)[^)|:]{0,90}""",
    re.I | re.VERBOSE,
)
_SCALE_WORD = re.compile(r"illion|housand|000|(?:[$€£]|USD|EUR|GBP) ?(?:m|bn)\b|单位", re.I)
_FOOTER = re.compile(r"(?:see|the) (?:the )?(?:accompanying )?notes", re.I)
_STANDING_NOTE = re.compile(r"notes to|unless otherwise|tabular|except per", re.I)
# Matched without spaces, because letter-spaced titles break into odd words.
_STATEMENT_TITLES: tuple[tuple[Statement, re.Pattern[str]], ...] = (
    ("cash_flow", re.compile(r"statements?of(?:consolidated)?cashflows?|cashflows?statements?|现金流量表")),
    ("balance", re.compile(r"balancesheets?|statements?of(?:consolidated)?financial(?:position|condition)|资产负债表")),
    (
        "income",
        re.compile(
            r"statements?of(?:consolidated)?(?:\(?loss\)?)?(?:income|operations|earnings|profitorloss|loss)"
            r"|(?<!comprehensive)incomestatements?|profitandloss|consolidatedresultsofoperations$|利润表"
        ),
    ),
)
_NOT_PRIMARY = re.compile(
    r"parent|consolidating|guarantor|obligor|supplemental|selected|summar|offbalance|analysis|location|classifi"
    r"|proforma|components|reconcil|impact|effect|following|details|note\d|sheets?data|(?:operations|income)data"
)
_STATEMENT_ROWS = {
    "income": re.compile(
        r"^net (?:\(loss\)\W*)?(?:income|earnings|loss|profit)|^profit|net (?:income|earn)|利润", re.M
    ),
    "balance": re.compile(r"^total (?:current )?(?:assets|liabilities)|^net assets|资产", re.M),
    "cash_flow": re.compile(r"operating activities|from operations|financing activities|现金流量", re.M),
}
_UNTITLED: dict[Statement, tuple[str, ...]] = {
    "cash_flow": ("operating activities|by operations", "investing activities", "financing activities"),
    "balance": ("total assets", r"total liabilities.* and .*(?:equity|deficit)"),
    "income": (r"\A[^\n]*(?:revenue|sales)", "before .*tax", r"net (?:\S+ )?(?:income|earnings|loss)", "diluted"),
}
_FULL_STATEMENT_ROWS = 14


def is_caption(text: str) -> bool:
    """A statement's title, which is often centred over the columns like a header."""
    return len(text) < 110 and bool(_titled_statement(text)) and len(text.split()) <= 12 and "(in " not in text.lower()


def _titled_statement(title: str) -> Statement:
    letters = re.sub(r"[^\w()]", "", title.lower())
    return next((kind for kind, pattern in _STATEMENT_TITLES if pattern.search(letters)), "")


def units_note(text: str) -> str:
    found = _UNITS.search(text) if _SCALE_WORD.search(text) else None
    return found[0].strip(" .,") if found else ""


def with_context(pages: Sequence[Page]) -> list[Page]:
    described = []
    previous: Table | None = None
    since_previous: list[Block] = []
    standing_units = ""
    for page in pages:
        blocks = list(page.blocks)
        page_units = ""
        for index, block in enumerate(blocks):
            if block.table:
                table = _describe(block.table, since_previous[-5:], previous, page_units or standing_units)
                text = block.text if table.columns == block.table.columns else table.as_text()
                blocks[index] = replace(block, table=table, text=text)
                previous, since_previous = table, []
                continue
            if len(block.text) < 200 and (note := units_note(block.text)):
                page_units = note
                nearby = " ".join(near.text for near in blocks[max(0, index - 3) : index + 1] if len(near.text) < 200)
                standing_units = note if _STANDING_NOTE.search(nearby) else standing_units
            if block.kind != "margin" and not _FOOTER.match(block.text):
                since_previous.append(block)
        # Only a heading left at the foot of a page introduces what is on the next.
        if since_previous and since_previous[-1].text.endswith("."):
            previous, since_previous = None, []
        described.append(replace(page, blocks=tuple(blocks)))
    missing = set(_UNTITLED) - {table.statement for page in described for table in page.tables}
    return [_recognise_untitled(page, missing) for page in described] if missing else described


def _recognise_untitled(page: Page, kinds: set[Statement]) -> Page:
    """A statement whose title is a picture, or worded unusually, still has its rows."""
    blocks = list(page.blocks)
    for index, block in enumerate(blocks):
        if block.table and not block.table.statement and len(block.table.rows) >= _FULL_STATEMENT_ROWS:
            labels = "\n".join(row.label for row in block.table.rows).lower()
            if kind := next(
                (k for k in _UNTITLED if k in kinds and all(re.search(r, labels) for r in _UNTITLED[k])), None
            ):
                blocks[index] = replace(block, table=replace(block.table, statement=kind))
    return replace(page, blocks=tuple(blocks))


def _describe(table: Table, above: list[Block], previous: Table | None, default_units: str) -> Table:
    captions = _captions(above)
    title = table.title or " ".join(captions)
    headings = [row.label for row in table.rows[:2] if not row.cells]
    places = [table.corner, *headings, *reversed(captions), *(b.text[-300:] for b in reversed(above[-2:]))]
    units = table.units or next(filter(None, map(units_note, places)), "")
    notes = [units_note(column) for column in table.columns]
    if not units and (len(set(notes)) == 1 or (len(set(notes) - {""}) == 1 and "(" in "".join(table.columns))):
        units = max(notes)
    table = replace(table, title=shorten(title, 300), units=units)
    table = replace(table, statement=_statement(table, captions))
    if previous and _continues(table, previous, above):
        table = replace(
            table,
            columns=table.columns if any(table.columns) else previous.columns,
            title=previous.title,
            units=units or previous.units,
            currency=table.currency or previous.currency,
            statement=table.statement or previous.statement,
        )
    units = table.units or (default_units if table.currency or table.statement else "")
    named = currency_named(f"{units} {table.corner} {' '.join(table.columns)}")
    return replace(table, units=units, currency=named if named and table.currency in ("", "USD") else table.currency)


def _captions(above: list[Block]) -> list[str]:
    """The short lines over a table, or else the sentence that introduces it."""
    captions: list[str] = []
    for block in reversed(above):
        if len(block.text) > 130 or (block.text.endswith(".") and block.kind != "heading" and len(block.text) > 60):
            return captions or sentences(block.text)[-1:]
        captions.insert(0, block.text)
    return captions


def _statement(table: Table, captions: list[str]) -> Statement:
    titles = [*(caption for caption in captions if len(caption) < 130), table.corner]
    named = [index for index, title in enumerate(titles) if _titled_statement(title)]
    if not named or _NOT_PRIMARY.search(re.sub(r"\W", "", " ".join(titles[max(0, named[-1] - 1) :]).lower())):
        return ""
    kind = _titled_statement(titles[named[-1]])
    labels = "\n".join(row.label for row in table.rows).lower()
    return kind if len(table.rows) >= 5 and (len(table.rows) > 11 or _STATEMENT_ROWS[kind].search(labels)) else ""


def _continues(table: Table, previous: Table, between: list[Block]) -> bool:
    if len(table.columns) != len(previous.columns):
        return False
    if any(table.columns):
        said_so = any("continued" in block.text.lower() for block in between if len(block.text) < 130)
        return table.columns == previous.columns and (not between or (said_so and not table.statement))
    return len(between) <= 3 and all(len(block.text) < 200 and not block.text.endswith(".") for block in between)
