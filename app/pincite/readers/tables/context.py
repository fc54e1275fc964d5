"""What a table takes from the text around it: title, scale, kind of statement, and the header it continues."""

import re
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache
from itertools import compress, pairwise

from msgspec.structs import replace

from pincite.domain.documents import Block, Page, Statement, Table
from pincite.domain.numbers import MONEY, WHOLE_UNITS, currency_named, scale_named
from pincite.domain.text import sentences, shorten
from pincite.readers.tables.statement_kinds import is_caption, kind_by_rows, kind_by_title

ASSUMED_WHOLE_UNITS = f"{WHOLE_UNITS}, as no scale is stated"
POINTS_AT_A_TABLE = re.compile(
    r"(?:\bthe )?(?:\bfollowing (?:table|chart|graph|schedule|is|are|\w+s(?= the ))|\b(?:table|chart|graph) below)\b"
    r"|\b(?:as follows|the following)\b(?![^$€£]*[$€£] ?\d)|: ?\.?$",
    re.I,
)

_UNITS = re.compile(
    rf"""(?:(?:\b(?:dollars|amounts|euros|rupees)|{MONEY})\ +)?(?:(?:and\ )?shares\ )?
    (?:\b(?<![\d.]\ )(?:in\ +(?:(?:{MONEY})\ ?)?)?(?:thousands|millions|billions|lakhs|lacs|crores)\b
    (?!\ of\ (?!(?:\w+\ ){{0,2}}(?:dollars|francs|rupees)|U\.?S|euro|pound|share|yen|reais|(?-i:[A-Z]{{3}})\b))
    |(?:(?<=\()|\bin\ (?:(?:{MONEY})\ ?)?)(?:thousand|million|billion|lakh|crore)\b
    |(?:{MONEY})\ ?['’‘]?(?:[mb]illion|thousand|lakh|crore|cr|m[mn]?|mio|bn|k|000s?)\b
    |\b000['’]?s\b|(?<![\d\w])['’‘]000\b
    |(?<![\d.]\ )(?<!\d)\b(?-i:[kTM](?:€|EUR|USD|CHF|SEK)|(?:Mio|Mrd|Tsd)\b|en\ milli(?:ers|ons|ards))
    |单位[:：]\ ?(?:人民币)?[千万百亿]*元)[^)|:]{{0,90}}""",
    re.I | re.VERBOSE,
)
_SCALE_WORD = re.compile(r"illi[oea]|housand|000|[$€£¥₹]|[A-Z]{3}|[Ll]a[kc]|rore|Rs|Mio|Mrd|Tsd|单位")
_NOT_SCALED = re.compile(
    rf"(?:^|\(|\b(?:amounts|figures|expressed|stated|presented) (?:are )?)(?:in )?(?:whole |actual )?"
    rf"(?:(?:[A-Z][\w.]+ ){{0,2}}(?:dollars|euros?|pounds(?: sterling)?|rupees)|{MONEY})"
    r"(?:\)|\.?$|, (?:except|unless))",
    re.I,
)
_BARE_CURRENCY = re.compile(rf"(?:^|[ (])(?:{MONEY})\)?$")
_NOTE_COLUMN = re.compile(r"(?:\S+ )?notes?(?: no\.?| ref\.?)?|anhang|附注", re.I)
_NOTE_NUMBER = re.compile(r"$|\d\d?(?!\d)")
_STATEMENTS: set[Statement] = {"income", "balance", "cash_flow"}
_UNSCALED_FROM = 100_000
_FOOTER = re.compile(r"(?:see|the) (?:the )?(?:accompanying )?notes", re.I)
_PRESENTED_IN = re.compile(r"(?:presented|expressed|stated|reported) in (?:\w+ of )?((?:[A-Z][\w.]+ ){1,2}[Dd]ollars)")
_STANDING_NOTE = re.compile(r"notes to|unless otherwise|tabular|except per", re.I)


@lru_cache(maxsize=4096)
def units_note(text: str) -> str:
    found = _UNITS.search(text) if _SCALE_WORD.search(text) else None
    return found[0].strip(" .,") if found else ""


def own_dollar(pages: Sequence[Page]) -> str:
    """The dollar that accounts say they are presented in, unless that is the American one."""
    texts = (block.text for page in pages for block in page.blocks if "ollars" in block.text)
    named = Counter(currency_named(found[1]) for text in texts for found in _PRESENTED_IN.finditer(text))
    return next((code for code, _ in named.most_common(1) if code != "USD"), "")


def with_context(pages: Sequence[Page]) -> list[Page]:
    described = []
    previous: Table | None = None
    since_previous: list[Block] = []
    standing_units = ""
    for page in pages:
        blocks = list(page.blocks)
        page_units = ""
        carried = len(since_previous)
        for index, block in enumerate(blocks):
            if block.table:
                # A statement with a title on its own page takes nothing from the signatures under the one before.
                own = [near.text for near in since_previous[carried:]]
                if carried and any(map(is_caption, [*own, *map(" ".join, pairwise(own))])):
                    since_previous = since_previous[carried:]
                carried = 0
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
    missing = _STATEMENTS - {table.statement for page in described for table in page.tables}
    described = [_recognise_untitled(page, missing) for page in described] if missing else described
    if any(table.statement and table.units for page in described for table in page.tables):
        return described
    return [_in_whole_units(page) for page in described]


def _in_whole_units(page: Page) -> Page:
    """Small firms print statements to the dollar and do not say so. Their figures are then long."""
    if not any(table.statement and table.currency for table in page.tables):
        return page
    blocks = list(page.blocks)
    for index, block in enumerate(blocks if scale_named(page.text) is None else ()):
        if (table := block.table) and table.statement and table.currency:
            sizes = [abs(cell.number) for row in table.rows for cell in row.cells if cell.number]
            if max(sizes, default=0) >= _UNSCALED_FROM:
                blocks[index] = replace(block, table=replace(table, units=ASSUMED_WHOLE_UNITS))
    return replace(page, blocks=tuple(blocks))


def _recognise_untitled(page: Page, kinds: set[Statement]) -> Page:
    blocks = list(page.blocks)
    for index, block in enumerate(blocks):
        if block.table and not block.table.statement and (kind := kind_by_rows(block.table, kinds)):
            blocks[index] = replace(block, table=replace(block.table, statement=kind))
    return replace(page, blocks=tuple(blocks))


def _without_note_numbers(table: Table) -> Table:
    """A column of references to the notes holds no figures."""
    first, *others = table.columns or ("",)
    cells = [row.cells[0].text for row in table.rows if row.cells]
    is_unheaded = (
        not first and len(others) > 1 and all(others) and not all(cells) and all(map(_NOTE_NUMBER.match, cells))
    )
    if not is_unheaded and not _NOTE_COLUMN.fullmatch(first):
        return table
    if any(row.cells and (row.cells[0].unit or abs(row.cells[0].number or Decimal(0)) >= 100) for row in table.rows):
        return table
    rows = (replace(r, cells=(replace(r.cells[0], number=None), *r.cells[1:])) if r.cells else r for r in table.rows)
    return replace(table, rows=tuple(rows))


def _unscaled_note(places: Sequence[str], columns: Sequence[str]) -> str:
    """ "(in dollars)" over the table, or a bare "£" over each column."""
    said = next((found[0] for text in places if len(text) < 130 and (found := _NOT_SCALED.search(text))), "")
    if not said and columns and all(_BARE_CURRENCY.search(column) for column in columns):
        said = columns[0]
    return f"{WHOLE_UNITS} of {currency}" if (currency := currency_named(said)) else ""


def _describe(table: Table, above: list[Block], previous: Table | None, default_units: str) -> Table:
    table, captions = _without_note_numbers(table), _captions(above)
    title = table.title or " ".join(captions)
    headings = [row.label for row in table.rows[:2] if not row.cells]
    places = [table.corner, *headings, *reversed(captions), *(b.text[-300:] for b in reversed(above[-2:]))]
    units = table.units or next(filter(None, map(units_note, places)), "")
    has_figures = (
        any(r.cells and r.cells[i].number is not None for r in table.rows) for i in range(len(table.columns))
    )
    columns = list(compress(table.columns, has_figures))
    notes = [units_note(column) for column in columns]
    if not units and (len(set(notes)) == 1 or (len(set(notes) - {""}) == 1 and "(" in "".join(columns))):
        units = max(notes)
    if not units and not any(notes):
        units = _unscaled_note([table.corner, *headings, *captions], () if default_units else columns)
    table = replace(table, title=shorten(title, 300), units=units)
    table = replace(table, statement=kind_by_title(table, captions))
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
    return replace(
        table, units=units, currency=named if named and table.currency in ("", "USD", "CNY/JPY") else table.currency
    )


def _captions(above: list[Block]) -> list[str]:
    """The short lines over a table, or else the sentence of the paragraph above that introduces it."""
    captions: list[str] = []
    for block in reversed(above):
        if len(block.text) > 130 or (block.text.endswith(".") and block.kind != "heading" and len(block.text) > 60):
            own = sentences(block.text)
            return captions or [sentence for sentence in own if POINTS_AT_A_TABLE.search(sentence)][-1:] or own[-1:]
        captions.insert(0, block.text)
    return captions


def _continues(table: Table, previous: Table, between: list[Block]) -> bool:
    if len(table.columns) != len(previous.columns):
        return False
    if any(table.columns):
        said_so = any("continued" in block.text.lower() for block in between if len(block.text) < 130)
        return table.columns == previous.columns and (not between or (said_so and not table.statement))
    return len(between) <= 3 and all(len(block.text) < 200 and not block.text.endswith(".") for block in between)
