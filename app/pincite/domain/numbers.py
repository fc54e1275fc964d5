"""Numbers as accountants print them."""

import re
from decimal import ROUND_HALF_UP, Decimal

from pincite.domain.documents import Box, Cell

CURRENCY_SIGNS = {"$": "USD", "US$": "USD", "A$": "AUD", "C$": "CAD", "HK$": "HKD", "S$": "SGD", "NZ$": "NZD"}
CURRENCY_SIGNS |= {"€": "EUR", "£": "GBP", "¥": "CNY/JPY", "₹": "INR", "₩": "KRW", "₪": "ILS", "₽": "RUB", "₺": "TRY"}
CURRENCY_SIGNS |= {"AU$": "AUD", "CA$": "CAD", "CDN$": "CAD", "SG$": "SGD", "R$": "BRL", "MX$": "MXN", "NT$": "TWD"}
CURRENCY_SIGNS |= {"CN¥": "CNY", "JP¥": "JPY", "₦": "NGN", "₱": "PHP", "฿": "THB", "₫": "VND", "₴": "UAH"}
CURRENCY_CODES = (
    *"USD EUR GBP CHF JPY CNY RMB AUD CAD HKD SGD INR SEK NOK".split(),
    *"NZD DKK PLN ZAR BRL MXN KRW AED SAR ILS TWD CZK HUF THB MYR IDR NGN".split(),
)
SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
DASHES = "-‐‑‒–—―−"

SIGN = r"(?:(?<![A-Z])(?:US|AU?|CA?|CDN|HK|SG?|NZ|R|MX|NT))?\$|(?:CN|JP)?¥|[€£₹₩₪₽₺₦₱฿₫₴]"
DIGITS = r"\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?|\.\d+"
_SUFFIX_SCALES = SCALES | {"k": 10**3, "m": 10**6, "mn": 10**6, "mm": 10**6, "b": 10**9, "bn": 10**9, "tn": 10**12}
_SUFFIX_SCALES |= dict.fromkeys(["lakh", "lakhs", "lacs"], 10**5) | dict.fromkeys(["crore", "crores"], 10**7)
_MARKS = r"(?:\s*(?:\(\w{1,3}\)|[*†‡⁰¹²³⁴-⁹ᵃᵇᶜᵈ]+),?)"
_CELL = re.compile(
    rf"""(?P<before>[{DASHES}(+]?)\s*(?P<sign>{SIGN})?\s*(?P<inner>[{DASHES}(+]?)\s*
    (?P<digits>{DIGITS})\s*(?P<percent>%?)\s*(?P<close>\)?)\s*(?P<percent_after>%?)
    (?:\s*(?P<suffix>(?:thousand|[mb]illion|lakhs?|lacs|crores?|[bmt]n|[mk]|x|p|bps|pts?|cents|years?|days?
    |(?(sign)(?:[KMB]|MM|B[Nn]|mm)|(?:(?<=\.\d)|(?<=\.\d\d))[KMB]))\b)\)?)?{_MARKS}*""",
    re.VERBOSE,
)
_MARKED = re.compile(rf"(.*?[\d%)€]){_MARKS}+")
_THOUSANDS_HEADER = re.compile(rf"\(?(?:{SIGN}|[A-Z]{{3}}) ?['’]?000\)?")
_NIL = re.compile(rf"(?P<sign>{SIGN})?\s*(?:[{DASHES}]{{1,3}}|[Nn]il)\s*(?P<percent>%?)")
_LOCAL_CURRENCY = rf"{SIGN}|￥|Rs\.?|zł|Kč|kr\.?|{'|'.join(CURRENCY_CODES)}"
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
_PLAINLY_LOCAL = re.compile(
    r"\d,\d\d(?!\d)|\d\.\d{3}[.,]\d|\d['’]\d{3}|\d\.\d\d-$|^Rs\.? ?\d"
    r"|^[A-Z]{3} ?\d+[,.]\d|\d ?(?:[万萬亿億元€％]|[千百]万)"
)
_FULL_WIDTH = str.maketrans("０１２３４５６７８９．，－＋", "0123456789.,-+")
_CHINESE_SCALES = {"千": 10**3, "万": 10**4, "萬": 10**4, "百万": 10**6, "千万": 10**7, "亿": 10**8, "億": 10**8}
_CHINESE_SCALES["万亿"] = 10**12
_UNIT_NAMES = CURRENCY_SIGNS | {"％": "%", "元": "CNY", "￥": "CNY", "RMB": "CNY"}
_UNIT_NAMES |= {"Rs": "INR", "Rs.": "INR", "zł": "PLN", "Kč": "CZK", "kr.": "kr"}
MONEY = rf"{SIGN}|\b(?-i:{'|'.join(CURRENCY_CODES)}|Rs\.?)"
"""A currency's sign or code, as it stands before a scale."""
WHOLE_UNITS = "in whole units"
"""What `Table.units` starts with when the figures are not scaled."""
_SCALE_NOTES = (
    (10**9, re.compile(rf"billions?\b|(?:{MONEY}) ?['’]?bn?\b|\bMrd\b|\bmilliard|十亿", re.I)),
    (10**8, re.compile(r"亿元")),
    (10**7, re.compile(rf"\bcrores?\b|(?:{MONEY}) ?(?:in )?cr\b", re.I)),
    (
        10**6,
        re.compile(rf"million(?:s|en)?\b|(?:{MONEY}) ?['’]?m[mn]?\b|\bMio\b|\bM(?:€|EUR|USD|SEK)|百万", re.I),
    ),
    (10**5, re.compile(r"\bla(?:kh|c)s?\b", re.I)),
    (10**4, re.compile(r"万元")),
    (
        10**3,
        re.compile(
            rf"thousands?\b|(?:['’‘]|{MONEY}) ?000s?\b|\b000['’]?s\b|\(000\)|(?:{MONEY}) ?k\b"
            r"|\b[kT](?:€|EUR|USD|CHF|SEK)|\bTsd\b|\bmilliers\b|千元",
            re.I,
        ),
    ),
    (1, re.compile(WHOLE_UNITS)),
)
_CURRENCY_WORDS = {
    "euro": "EUR",
    "dollars": "USD",
    "sterling": "GBP",
    "of pounds": "GBP",
    "rupees": "INR",
    "yen": "JPY",
}
_CURRENCY_WORDS |= {"canadian dollars": "CAD", "australian dollars": "AUD", "singapore dollars": "SGD", "euros": "EUR"}
_CURRENCY_WORDS |= {"hong kong dollars": "HKD", "new zealand dollars": "NZD", "swiss francs": "CHF", "reais": "BRL"}
_CURRENCY = re.compile(
    rf"{SIGN}|\b[kTM]?(?P<code>{'|'.join(CURRENCY_CODES)}|Rs)(?:\b|(?=m\b|bn\b|000))"
    rf"|(?i:\b(?:{'|'.join(_CURRENCY_WORDS)})\b)"
)


def parse_cell(text: str, box: Box | None = None) -> Cell:
    """Type a cell: (1,577) is negative, a dash is zero, and a footnote mark is not a digit."""
    if text.endswith(("000", "000)")) and _THOUSANDS_HEADER.fullmatch(text):
        return Cell(text, box=box)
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
    if len(text) >= 50 or (text.endswith(("000", "000)")) and _THOUSANDS_HEADER.fullmatch(text)):
        return None
    text = text.translate(_FULL_WIDTH)
    return _LOCAL_CELL.fullmatch(text) or ((bare := _MARKED.fullmatch(text)) and _LOCAL_CELL.fullmatch(bare[1]))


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
    return _SUFFIX_SCALES.get((found["suffix"] or "").lower()) if found else None


def scale_named(text: str) -> int | None:
    """The first scale that a note or header names."""
    named = [(found.start(), scale) for scale, pattern in _SCALE_NOTES if (found := pattern.search(text))]
    return min(named)[1] if named else None


def currency_named(text: str) -> str:
    found = _CURRENCY.search(text)
    if not found:
        return ""
    name = found["code"] or found[0]
    return _UNIT_NAMES.get(name) or _CURRENCY_WORDS.get(name.lower(), name)


def numbers_in(text: str) -> set[Decimal]:
    """Every magnitude written in digits, for checking a claim against its source."""
    return {Decimal(digits.replace(",", "")) for digits in re.findall(DIGITS, text)}


def rounded(number: Decimal, places: int) -> Decimal:
    # Adding zero turns a negative zero into a plain one.
    return number.quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP) + 0


def plain(number: Decimal) -> str:
    """With thousands separators and no trailing zeros."""
    return f"{number.normalize():,f}"
