"""Work out who and what a document is about. The file name is only a last resort for the title."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import date

from pincite.domain.dates import DATE, MONTH, YEAR, find_date
from pincite.domain.documents import Block, Card, Page
from pincite.domain.periods import ORDINAL, ORDINALS, Period, fiscal_year_ending, parse_period
from pincite.domain.text import shorten
from pincite.readers.cards.books import books_card
from pincite.readers.cards.letters import (
    amending_parties,
    amendment_title,
    amends_by_its_words,
    email_card,
    subject_line,
    variation_card,
)
from pincite.readers.cards.parties import (
    audited_company,
    issuer,
    most_named,
    registrant,
    reporting_company,
    tickers,
)
from pincite.readers.cards.preamble import contract_parties, front_matter, signatures_in

_FORMS = {"10-K": "annual report", "20-F": "annual report", "40-F": "annual report", "10-Q": "quarterly report"}
_FORMS |= {"8-K": "current report", "6-K": "current report"}
_FORM = re.compile(r"(?:^|(?-i:\b(?=FORM)))FORM ?(10 ?[-–‑] ?[KQ]|[86] ?[-–‑] ?K|[24]0-F)(/A)?\b", re.I | re.M)
_COVER_PERIOD = re.compile(rf"(?:year|period) ended:?[\s|]*({DATE})", re.I)
_REPORT_DATE = re.compile(rf"date of report[^\n]{{0,70}}?\s*({DATE})|({DATE})\)?\s*\(?date of report", re.I)
_PERIOD_ENDED = re.compile(rf"\bend(?:ed|ing) (?:on )?({DATE})", re.I)
_EMPLOYER_ID = re.compile(r"\b\d\d-\d{7}\b")
_RESULTS = re.compile(r"\b(?:reports?|announces?|delivers|posts)\b[^.]{0,120}\b(?:results|earnings)\b", re.I)
_QUARTER = re.compile(rf"\b({ORDINAL})[ -]quarter|\bQ([1-4])\b", re.I)
_WHOLE_YEAR = re.compile(rf"full[ -]year|fiscal (?:year )?{YEAR} results|year[ -]end", re.I)
_CONTRACT = re.compile(r"\b(?:agreement|contract|lease|deed|addendum|amendment|indenture)\b|合同|协议", re.I)
_CONTRACT_NAME = re.compile(r"covenant|terms|licen[cs]e|guarant|undertaking|order|letter|note|disclosure", re.I)
_AMENDS = re.compile(r"\b(?:amendment|addendum|amended and restated|restated|restatement|corrected)\b|补充协议", re.I)
_ANNUAL = re.compile(
    r"annual report|annual (?:accounts|financial)|(?:report (?:and|&)|statutory) (?:accounts|financial)|年度报告", re.I
)
_KINDS = (
    ("annual report", _ANNUAL),
    ("quarterly report", re.compile(r"quarterly report|interim report|half[ -]year(?:ly)? report|季度报告", re.I)),
    ("contract", _CONTRACT),
    ("handbook", re.compile(r"\b(?:handbook|manual|policy|guidelines)\b|手册", re.I)),
)
_NOT_A_TITLE = re.compile(
    r"exhibit|ex-|page|source:|confidential(?!ity|\W+(?:&|and|disclosure|information) )|execution|table of"
    r"|draft|\W*\d|[\[(•\uf0b7]"
    r"|[\W_]*$|[\W_]{4}|(?:article|section|clause|part|appendix|annex|schedule|attachment) \W?[\dIVXA-Z]{1,4}\W*$"
    r"|(?:recitals?|witnesseth|background|whereas|now,? therefore|preamble|definitions|between|in consideration)\b"
    rf"|{DATE}$|(?:to|from|dear)\b[: ]",
    re.I,
)
_OWN_NAME = re.compile(
    r"\b(?i:this) ((?:[A-Z][\w-]*,? (?:and |& |of )?){1,7}(?:Agreement|AGREEMENT|Contract|Lease|LEASE))\b"
)


def make_card(pages: Sequence[Page], file_stem: str) -> Card:
    return books_card(_any_card(pages, file_stem), pages, file_stem)


def _any_card(pages: Sequence[Page], file_stem: str) -> Card:
    for page in pages[:30]:
        text = page.text
        if (form := _FORM.search(text)) and "registrant" in text.lower():
            return _filing_card(pages, page, form)
    blocks = [block for page in pages[:3] for block in page.blocks]
    opening = "\n".join(block.text for block in blocks)[:6000]
    if card := email_card(blocks, file_stem) or variation_card(blocks, opening):
        return card
    # A cover is often a slogan over a picture. Audited statements make an annual report whatever it says.
    has_statements = any(table.statement for page in pages for table in page.tables)
    if has_statements and not _is_other_kind(blocks) and (company := audited_company(pages)):
        return _annual_card(pages, opening, company)
    if _RESULTS.search(opening[:1200].replace("\n", " ")) and not _CONTRACT.search(opening[:300]):
        return _release_card(pages, opening)
    named = _title(blocks)
    amending = amendment_title(blocks)
    if not amending and amends_by_its_words(pages, opening):
        amending = subject_line(blocks) or (
            named if _CONTRACT.search(named) or _CONTRACT_NAME.search(named) else file_stem
        )
    if amending and re.search(r"(?i)\b(?:agreement|contract|lease|licen[cs]e)\b", opening):
        parties, aliases = amending_parties(front_matter(pages))
        return Card(amending, "contract", parties, aliases, period_end=find_date(opening), amends=True)
    title = named or file_stem
    kind = next((kind for kind, pattern in _KINDS if pattern.search(title)), "document")
    if kind == "document" and re.search(r"\bthis (?:\w+ ){0,4}agreement\b", opening, re.I):
        kind = "contract"
    if kind == "annual report" or (kind == "document" and has_statements and _ANNUAL.search(opening[:300])):
        return _annual_card(pages, opening, audited_company(pages) or reporting_company(pages, issuer(opening)))
    amends = bool(_AMENDS.search(title))
    if kind == "contract":
        parties, aliases = contract_parties(front_matter(pages), signatures_in(pages))
        is_sentence = title.endswith((".", ":", ";")) and sum(word.islower() for word in title.split()) > 3
        if (is_sentence or not _CONTRACT.search(named)) and (own_name := _OWN_NAME.search(opening[:2500])):
            title = own_name[1]
        elif is_sentence or not any(pattern.search(title) for pattern in (_CONTRACT, _CONTRACT_NAME)):
            title = file_stem
        return Card(title, kind, parties, aliases, period_end=find_date(opening), amends=amends)
    end = _reported_period(opening) or find_date(opening[:600])
    titled = _cover_period(blocks)
    year = titled.year or _year_of(end)
    company = issuer(opening)
    if kind == "quarterly report":
        title = _with_company(title, company)
    return Card(title, kind, (company,) if company else (), tickers(pages[:3]), "", end, year, titled.quarter, amends)


def _is_other_kind(blocks: list[Block]) -> bool:
    """A contract or an interim report may have audited statements bound in."""
    title = _title(blocks)
    return next((kind for kind, pattern in _KINDS if pattern.search(title)), "") in ("contract", "quarterly report")


def _annual_card(pages: Sequence[Page], opening: str, company: str) -> Card:
    blocks = [block for page in pages[:3] for block in page.blocks]
    end = _statement_end(pages) or _reported_period(opening) or find_date(opening[:600])
    titled = _cover_period(blocks)
    year = _statement_year(pages, end) or titled.year or _year_of(end)
    named = _title(blocks)
    title = named if _ANNUAL.search(named) else f"Annual Report {year or ''}".strip()
    parties, amends = (company,) if company else (), bool(_AMENDS.search(named))
    return Card(
        _with_company(title, company), "annual report", parties, tickers(pages[:3]), "", end, year, None, amends
    )


def _cover_period(blocks: list[Block]) -> Period:
    return parse_period(" ".join(block.text for block in blocks[:4] if len(block.text) < 120))


def _with_company(title: str, company: str) -> str:
    """The title may hold the end of the name, whose start is a logo."""
    if company.lower() in title.lower():
        return title
    return f"{company} {re.sub(r'(?i)^.* (?:plc|limited|ltd) ', '', title)}"


def _filing_card(pages: Sequence[Page], cover: Page, form: re.Match[str]) -> Card:
    name = re.sub(r" ?[-–‑] ?", "-", form[1].upper())
    kind, text = _FORMS[name], cover.text
    dated = (_REPORT_DATE if kind == "current report" else _COVER_PERIOD).search(text)
    end = find_date(dated[0]) if dated else find_date(text)
    year, quarter = _year_of(end), None
    if kind == "annual report":
        year = _statement_year(pages, end) or year
    elif kind == "quarterly report" and end:
        year, quarter = _fiscal_quarter(pages, end)
    company = registrant(cover) or most_named(pages[cover.number - 1 : cover.number + 6])
    employer = _EMPLOYER_ID.search(text)
    return Card(
        title=f"{company} Form {name}{form[2] or ''}".strip(),
        kind=kind,
        parties=(company,) if company else (),
        aliases=tickers(pages[cover.number - 1 : cover.number + 60]),
        registration=employer[0] if employer else "",
        period_end=end,
        fiscal_year=year,
        quarter=quarter,
        amends=bool(form[2]),
    )


def _release_card(pages: Sequence[Page], opening: str) -> Card:
    flat = opening.replace("\n", " ")
    results = _RESULTS.search(flat)
    headline = flat[max(0, results.start() - 60) : results.end()] if results else flat[:120]
    end = max(filter(None, [_reported_period(flat), _latest_column_date(pages)]), default=None)
    named = _QUARTER.search(headline)
    quarter = int(named[2] or ORDINALS[named[1].lower()]) if named else 4 if _WHOLE_YEAR.search(headline) else None
    stated = re.search(YEAR, results[0] if results else "")
    year = int(stated[0]) if stated else _year_of(end)
    if end and year and not -1 <= end.year - year <= 1:
        end = None
    company = issuer(opening)
    title = f"{company} {results[0]}".strip() if results else headline
    parties = (company,) if company else ()
    return Card(shorten(title, 140), "earnings release", parties, tickers(pages[:20]), "", end, year, quarter)


def _year_of(end: date | None) -> int | None:
    return fiscal_year_ending(end) if end else None


def _title(blocks: list[Block]) -> str:
    texts = (block.text for block in blocks[:14] if not block.table and 3 < len(block.text) < 140)
    short = [text for text in texts if not _NOT_A_TITLE.match(text)]
    headings = {block.text for block in blocks[:14] if block.kind != "paragraph"}
    named = (text for text in short if text in headings and any(pattern.search(text) for _, pattern in _KINDS))
    return re.sub(r"(?i)(?:[ _]+|(?: by and)? between)$", "", next(named, short[0] if short else ""))


def _reported_period(text: str) -> date | None:
    dates = [found for match in _PERIOD_ENDED.finditer(text) if (found := find_date(match[1]))]
    return dates[0] if dates else None


def _statement_columns(pages: Sequence[Page], statement: str) -> tuple[str, ...]:
    tables = (table for page in pages for table in page.tables if table.statement == statement)
    return next((table.columns for table in tables if any(parse_period(c).year for c in table.columns)), ())


def _latest_column_date(pages: Sequence[Page]) -> date | None:
    columns = (column for page in pages for table in page.tables if table.statement for column in table.columns)
    return max(filter(None, map(find_date, columns)), default=None)


def _statement_end(pages: Sequence[Page]) -> date | None:
    """The latest date over the first of the statements that has one."""
    for table in (table for page in pages for table in page.tables if table.statement):
        if dates := list(filter(None, map(find_date, (*table.columns, table.title[-60:], table.corner)))):
            return max(dates)
    return None


def _statement_year(pages: Sequence[Page], end: date | None) -> int | None:
    """Some retailers call the year that ends in January by the year before. Their columns say so."""
    columns = _statement_columns(pages, "income")
    if any(re.search(MONTH, column, re.I) for column in columns):
        return _year_of(end)
    year = max(filter(None, (parse_period(column).year for column in columns)), default=None)
    return year if year and (end is None or 0 <= end.year - year <= 1) else None


def _fiscal_quarter(pages: Sequence[Page], end: date) -> tuple[int, int]:
    """The balance sheet compares with the last year end, which places the quarter in its fiscal year."""
    dates = filter(None, map(find_date, _statement_columns(pages, "balance")))
    if year_end := next((day for day in dates if 45 < (end - day).days < 320), None):
        return fiscal_year_ending(year_end) + 1, round((end - year_end).days / 91.3)
    lengths = Counter(parse_period(column).months for column in _statement_columns(pages, "cash_flow"))
    months = next((months for months in lengths if months in (3, 6, 9)), None)
    quarter = months // 3 if months else min(3, max(1, round((end.timetuple().tm_yday) / 91.3)))
    return end.year + (end.month + 3 * (4 - quarter) > 13), quarter
