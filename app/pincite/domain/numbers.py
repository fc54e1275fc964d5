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
    return Cell(text, box=box)


def own_scale(cell_text: str) -> int | None:
    """The scale that a cell spells out itself, as in "$4.2 million"."""
    found = _CELL.fullmatch(cell_text)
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
