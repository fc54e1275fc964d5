"""Numbers as accountants print them."""

import re
from decimal import ROUND_HALF_UP, Decimal

from pincite.domain.documents import Box, Cell

CURRENCY_SIGNS = {"$": "USD", "US$": "USD", "A$": "AUD", "C$": "CAD", "HK$": "HKD", "S$": "SGD", "NZ$": "NZD"}
CURRENCY_SIGNS |= {"€": "EUR", "£": "GBP", "¥": "CNY/JPY", "₹": "INR"}
CURRENCY_CODES = ("USD", "EUR", "GBP", "CHF", "JPY", "CNY", "RMB", "AUD", "CAD", "HKD", "SGD", "INR", "SEK", "NOK")
SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
DASHES = "-‐‑‒–—―−"

SIGN = r"(?:US|A|C|HK|S|NZ)?\$|[€£¥₹]"
DIGITS = r"\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?|\.\d+"
_CELL = re.compile(
    rf"""(?P<before>[{DASHES}(+]?)\s*(?P<sign>{SIGN})?\s*(?P<inner>[{DASHES}(+]?)\s*
    (?P<digits>{DIGITS})\s*(?P<percent>%?)\s*(?P<close>\)?)\s*(?P<percent_after>%?)
    (?:\s*(?P<suffix>(?:thousand|[mb]illion|bn|m|x|bps|pts?|cents|years?|days?)\b))?
    (?:\s*(?:\(\w{{1,2}}\)|[*†‡¹²³⁴⁵]+),?)*""",
    re.VERBOSE,
)
_NIL = re.compile(rf"(?P<sign>{SIGN})?\s*(?:[{DASHES}]{{1,3}}|[Nn]il)\s*(?P<percent>%?)")
_LOCAL_CURRENCY = rf"{SIGN}|￥|{'|'.join(CURRENCY_CODES)}"
_LOCAL_CELL = re.compile(
    rf"""(?P<before>[{DASHES}(（+]?)\s*(?P<sign>{_LOCAL_CURRENCY})?\s*(?P<inner>[{DASHES}(（+]?)\s*
    (?P<digits>[.,]?\d(?:[\d.,'’\s]*\d)?(?:[Ee][-+]\d{{1,2}})?)(?:[.,][-–](?!\d))?
    \s*(?P<scale>万亿|千万|百万|[万萬亿億千])?\s*(?P<unit>[%％元]|{_LOCAL_CURRENCY})?
    \s*(?P<after>[{DASHES})）]?)\s*(?P<last_unit>%|{_LOCAL_CURRENCY})?""",
    re.VERBOSE,
)
_WRITTEN_WITH = {
    mark: re.compile(
        rf"(?:\d*|[1-9]\d{{0,2}}(?P<group>[{other}'’\s])\d{{3}}(?:(?P=group)\d{{3}})*|[1-9]\d?(?:,\d\d)+,\d{{3}}(?!,))"
        rf"(?:[{mark}]\d+)?(?:[Ee][-+]\d+)?"
    )
    for mark, other in (".,", ",.")
}
# What is a number wherever it stands. "1 234" and "12-" are numbers only where a cell's edges are known.
_PLAINLY_LOCAL = re.compile(r"\d,\d\d(?!\d)|\d\.\d{3}[.,]\d|\d['’]\d{3}|\d\.\d\d-$|\d ?(?:[万萬亿億元€％]|[千百]万)")
_FULL_WIDTH = str.maketrans("０１２３４５６７８９．，－＋", "0123456789.,-+")
_CHINESE_SCALES = {"千": 10**3, "万": 10**4, "萬": 10**4, "百万": 10**6, "千万": 10**7, "亿": 10**8, "億": 10**8}
_CHINESE_SCALES["万亿"] = 10**12
_UNIT_NAMES = CURRENCY_SIGNS | {"％": "%", "元": "CNY", "￥": "CNY", "RMB": "CNY"}
_SUFFIX_SCALES = SCALES | {"m": 10**6, "bn": 10**9}
_SCALE_NOTES = (
    (10**9, re.compile(r"billions?\b|[$€£] ?bn\b|十亿", re.I)),
    (10**8, re.compile(r"亿元")),
    (10**6, re.compile(r"millions?\b|[$€£] ?(?:m|mm|mn)\b|\b(?:USD|EUR|GBP) ?m\b|百万", re.I)),
    (10**4, re.compile(r"万元")),
    (10**3, re.compile(r"thousands?\b|['’$€£] ?000s?\b|\b000['’]?s\b|[$€£]k\b|千元", re.I)),
)
_CURRENCY = re.compile(rf"{SIGN}|\b(?:{'|'.join(CURRENCY_CODES)})\b|(?i:\b(?:euros?|dollars|pounds sterling)\b)")
_CURRENCY_WORDS = {"eur": "EUR", "dol": "USD", "pou": "GBP", "rmb": "CNY"}


def parse_cell(text: str, box: Box | None = None) -> Cell:
    """Type a cell: (1,577) is negative, a dash is zero, and a footnote mark is not a digit."""
    if found := _CELL.fullmatch(text):
        opened = "(" in (found["before"], found["inner"])
        if opened or not found["close"]:
            number = Decimal(found["digits"].replace(",", ""))
            if (found["before"] + found["inner"]).strip("+"):
                number = -number
            percent = found["percent"] or found["percent_after"]
            return Cell(text, number, percent or CURRENCY_SIGNS.get(found["sign"], ""), box)
    elif found := _NIL.fullmatch(text):
        return Cell(text, Decimal(0), found["percent"] or CURRENCY_SIGNS.get(found["sign"], ""), box)
    elif len(text) < 30 and _PLAINLY_LOCAL.search(text) and (marks := decimal_marks(text)):
        return parse_local_cell(text, marks[0], box)
    return Cell(text, box=box)


def _local_parts(text: str) -> re.Match[str] | None:
    return _LOCAL_CELL.fullmatch(text.translate(_FULL_WIDTH)) if len(text) < 50 else None


def decimal_marks(text: str) -> str:
    """The decimal marks with which a cell is a number: "." or ",", both as ".,", or neither."""
    found = _local_parts(text)
    return "".join(mark for mark in ".," if _WRITTEN_WITH[mark].fullmatch(found["digits"])) if found else ""


def parse_local_cell(text: str, decimal_mark: str, box: Box | None = None) -> Cell:
    """Type a cell written with this decimal mark, such as 1.234,56 or 1 234 or 12- or 3.5万."""
    found = _local_parts(text)
    if not found:
        return parse_cell(text, box) if decimal_mark == "." or not re.search(r"\d[.,]\d", text) else Cell(text, box=box)
    opening = (found["before"] + found["inner"]).strip("+")
    is_closed_only = found["after"] in (")", "）") and not set(opening) & {"(", "（"}
    if is_closed_only or not _WRITTEN_WITH[decimal_mark].fullmatch(found["digits"]):
        return Cell(text, box=box)
    number = Decimal(re.sub(rf"[^\dEe+{decimal_mark}-]", "", found["digits"]).replace(",", "."))
    unit = found["unit"] or found["last_unit"] or found["sign"] or ""
    return Cell(text, -number if opening or found["after"] else number, _UNIT_NAMES.get(unit, unit), box)


def own_scale(cell_text: str) -> int | None:
    """The scale that a cell spells out itself, as in "$4.2 million"."""
    found = _CELL.fullmatch(cell_text)
    if not found and (local := _local_parts(cell_text)):
        return _CHINESE_SCALES.get(local["scale"])
    return _SUFFIX_SCALES.get(found["suffix"]) if found else None


def scale_named(text: str) -> int | None:
    """The first scale that a note or header names."""
    named = [(found.start(), scale) for scale, pattern in _SCALE_NOTES if (found := pattern.search(text))]
    return min(named)[1] if named else None


def currency_named(text: str) -> str:
    found = _CURRENCY.search(text)
    if not found:
        return ""
    return CURRENCY_SIGNS.get(found[0]) or _CURRENCY_WORDS.get(found[0][:3].lower(), found[0])


def numbers_in(text: str) -> set[Decimal]:
    """Every magnitude written in digits, for checking a claim against its source."""
    return {Decimal(digits.replace(",", "")) for digits in re.findall(DIGITS, text)}


def rounded(number: Decimal, places: int) -> Decimal:
    # Adding zero turns a negative zero into a plain one.
    return number.quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP) + 0


def plain(number: Decimal) -> str:
    """With thousands separators and no trailing zeros."""
    return f"{number.normalize():,f}"
