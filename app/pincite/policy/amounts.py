"""Finds sums of money, in running text and in tables."""

import re
from collections.abc import Iterator, Sequence

from pincite.domain.dates import MONTH
from pincite.domain.documents import Cell
from pincite.domain.numbers import CURRENCY_CODES, SIGN

_CODES = "|".join((*CURRENCY_CODES, r"Rs\.?", "人民币"))
_BEFORE = rf"(?:{SIGN}|(?<![A-Za-z])(?:{_CODES}))"
_NAMES = (
    r"(?i:(?:US |U\.S\. |United States |Swiss )?"
    r"(?:dollars?|euros?|pounds?|sterling|francs?|yen|yuan|rupees?|cents?|pence))"
)
_AFTER = rf"(?:(?:{_NAMES}|{_CODES})(?![A-Za-z])|[$€£¥¢](?! ?\(?\d)|[美欧港日]?元)"
_NUMBER = r"(?:\d++(?:[.,']\d++|[, ] ?\d{3}(?!\d)|(?<=,\d{3}) ,\d{3})*+|\.\d++)"
_LARGE = r"(?:(?i:thousand|[mb]illion|trillion|lakh|crore)s?\b|[百千]?[万亿])"
_SCALE = rf"(?: ?(?:{_LARGE}|(?i:mm?|mn|bn?|k)\b))?"
_RANGE = rf"(?:(?:-| to ){_NUMBER}(?!\d| ?%){_SCALE})?"
_NUMBER_WORD = (
    r"(?i:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|[mb]illion|half)\b"
)
_MONEY_WORDS = (
    r"salary|salaries|wages?|pay|bonus(?:es)?|compensation|fees?|prices?|costs?|rents?|amounts?|balances?|payments?"
    r"|revenues?|sales|income|profits?|expenses?|expenditures?|budget|premiums?|earnings|cash|debt|assets|liabilities"
)
_NOT_MONEY = (
    r"(?! ?(?:%|(?i:percent|per cent|shares|employees|people|customers|stores|units|square|hours?|(?:business )?days?"
    r"|weeks?|months?|years?|miles|tons|tonnes)\b))"
)
_MONEY_LABELS = (
    rf"{_MONEY_WORDS}|(?:sub-?)?totals?|sums?|due|paid|payable|owed|owing|outstanding|net|gross|vat|gst|tax(?:es)?"
    r"|charges?|deposits?|discounts?|refunds?|credits?|debits?|interest|shipping|freight|commission|damages|penalty"
    r"|rate|value|betrag|summe|gesamt|netto|brutto|montant|importe|totaal|totale"
)
_LABEL_OF_NO_MONEY = r"no|nr|number|id|code|ref|reference|date|by|on|terms?|period|year|pages?|items?|account|reg"
_LABEL_WORD = rf"(?!(?:{_LABEL_OF_NO_MONEY})\b)(?:[^\W\d]{{1,12}}\.?|\([^()]{{1,20}}\)|\d\d?%)"
_NOT_A_DATE = rf"(?![-/:]\d| ?(?:st|nd|rd|th)\b| (?i:{MONTH})\b|\.\d)(?!(?<=\.\d\d\.\d\d))(?!(?<=\.\d\d\.\d{{4}}))"
_NUMBER_START = r"(?<![\dA-Za-z.,])"
_AMOUNTS = [
    re.compile(pattern)
    for pattern in (
        rf"({_BEFORE}[ |]{{0,3}}(?:\( ?{_NUMBER} ?\)|-?{_NUMBER}){_SCALE}{_RANGE})",
        rf"{_NUMBER_START}({_NUMBER}{_SCALE} ?{_AFTER})",
        rf"{_NUMBER_START}({_NUMBER} ?{_LARGE}){_NOT_MONEY}",
        rf"{_NUMBER_START}(\d{{1,3}}(?:,\d{{2,3}}(?=,))*,\d{{3}}(?:\.\d++)?+)(?!,?\d){_NOT_MONEY}(?! {_LARGE})",
        rf"\b({_NUMBER_WORD}(?:[ ,-]{{1,2}}(?:{_NUMBER_WORD}|(?i:and|a|no/100)\b|\d\d/100)){{0,24}} {_AFTER})",
        r"([零〇一二两三四五六七八九十壹贰叁肆伍陆柒捌玖拾][零〇一二两三四五六七八九十百千万亿壹贰叁肆伍陆柒捌玖拾佰仟]{1,30}[美欧港日]?[元圆])",
        rf"\b(?i:{_MONEY_WORDS})(?:[ :=|]|\b(?:of|is|was|were|are|be|will|shall)\b){{1,8}}+"
        rf"(?!(?:19|20)\d\d\b)((?=\d\d\d|\d+\.\d\d){_NUMBER}{_SCALE}){_NOT_MONEY}",
        # After a label and a colon, as in "Amount due: 95", any figure is money. Without the colon, one with cents is.
        rf"\b(?i:(?:{_MONEY_LABELS})\b(?: {_LABEL_WORD}){{0,4}})"
        rf"(?: ?[:=] ?|[ .|]{{1,80}}+(?=[(-]?\d+[.,]\d\d\b))([(-]?{_NUMBER}\)?{_SCALE}){_NOT_A_DATE}{_NOT_MONEY}",
        r"(?:金额|合计|总计|小计|价格|单价)[: ]{0,3}" rf"({_NUMBER})",
        # Clauses and times of day stop short of a hundred.
        rf"{_NUMBER_START}(?<!§ )(?<!§)(?<![Ss]ection )(?<!Rule )"
        rf"((?:\d{{1,3}}(?:[.' ]\d{{3}}){{1,5}}|\d{{3,}}+)[.,]\d\d)(?![.,(-]?\w){_NOT_MONEY}",
    )
]
_SPEAKS_OF_MONEY = re.compile(rf"{_BEFORE}(?![A-Za-z])|\b(?:{_NAMES}|(?i:{_MONEY_WORDS}))\b|元|金额")
_MEASURES = re.compile(r"(?i)qty\.?|quantity|hours|days|headcount|employees|.*(?:%|percent(?:age)?)\)?")
_NUMBERS = re.compile(
    r"(?i)(?:fiscal )?year|month|quarter|week|pages?|notes?|(?:\w+ )?date"
    r"|(?:.*[\W_])?(?:no|nr|number|id|code|ref|reference|zip|phone|tel)\.?|.*#"
)
_CLAUSES = re.compile(r"(?i)clause|section|article|paragraph")
_DATE = re.compile(
    r"\b(?:\d{4}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2(?:\d\d){1,2})(?![.,]?\d)(?:[ T]\d\d?(?::\d\d)+)?"
)
_FIGURE = re.compile(r"[-−–+(\s~≈]*[.,]?\d[\d\s.,'’]*(?:[eE][-+]?\d+)?[-−–)*\s]*(?i:cr|dr|[shkm]|mn|bn)?\.?")
_DIGITS = re.compile(r"\d(?:[\d.,'’ ]*\d)?(?![\d.,]*\s?%)")
_WITH_CENTS = re.compile(r"(?<![\d.,])\d(?:[\d.,'’]*\d)?[.,]\d\d(?![.,]?\d|\s?%)")
_YEAR = re.compile(r"(?:19|20)\d\d")

Spans = list[tuple[int, int]]


def amounts(text: str) -> Iterator[tuple[int, int]]:
    return (found.span(1) for pattern in _AMOUNTS for found in pattern.finditer(text))


def is_figure(text: str) -> bool:
    return bool(_FIGURE.fullmatch(text)) and not _DATE.fullmatch(text)


def in_header(text: str) -> Spans:
    """A table without a header may have its first row taken for one."""
    is_amount = is_figure(text) and len(text) > 2 and not all(map(_YEAR.fullmatch, text.split()))
    return [(0, len(text))] if is_amount else []


def in_column(heading: str, cells: Sequence[Cell], *, are_labels: bool = False) -> list[Spans]:
    """What may be money in each cell. No list of headings is complete, so a figure is unless it clearly is not."""
    heading, texts = heading.strip(), [cell.text for cell in cells]
    # A dash is a figure too, since it says that the amount is zero.
    figures = [(c.number is not None or is_figure(c.text)) and not _DATE.fullmatch(c.text) for c in cells]
    filled = [text for text in texts if text]
    is_numeric = sum(figures) > len(filled) / 2
    says_what = heading and not _SPEAKS_OF_MONEY.search(heading)
    lists_years = (
        are_labels and not heading and all(_YEAR.fullmatch(t) for t, f in zip(texts, figures, strict=True) if f)
    )
    if says_what and (_MEASURES.fullmatch(heading) or _CLAUSES.fullmatch(heading)):
        return [[(0, len(cell.text))] if cell.unit not in ("", "%") else [] for cell in cells]
    only_with_cents = lists_years or (says_what and _NUMBERS.fullmatch(heading))

    def spans(cell: Cell, is_whole: bool) -> Spans:
        if cell.unit == "%":
            return []
        if is_whole and not only_with_cents:
            return [(0, len(cell.text))]
        # Among figures, "300 net" or "approx. 40" is one as well. Among words, only what has cents.
        pattern = _DIGITS if is_numeric and not only_with_cents else _WITH_CENTS
        undated = _DATE.sub(lambda date: "_" * len(date[0]), cell.text)
        return [found.span() for found in pattern.finditer(undated)]

    return [spans(cell, is_whole) for cell, is_whole in zip(cells, figures, strict=True)]
