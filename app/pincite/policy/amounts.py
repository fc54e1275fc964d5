"""Finds sums of money, in running text and in tables."""

import re
from collections.abc import Iterator

from pincite.domain.documents import Cell, Table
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
    )
]
_SPEAKS_OF_MONEY = re.compile(rf"{_BEFORE}(?![A-Za-z])|\b(?:{_NAMES}|(?i:{_MONEY_WORDS}))\b|元|金额")
_COUNTING_HEADER = re.compile(r"(?i)(?:fiscal )?year|date|page|notes?|no\.?|qty|quantity|days|headcount|employees")


def amounts(text: str) -> Iterator[tuple[int, int]]:
    return (found.span(1) for pattern in _AMOUNTS for found in pattern.finditer(text))


def holds_money(table: Table) -> bool:
    return bool(
        table.currency
        or table.units
        or table.statement
        or _SPEAKS_OF_MONEY.search(f"{table.title}\n{table.as_text()}")
        or any(cell.unit not in ("", "%") for row in table.rows for cell in row.cells)
    )


def is_bare_amount(cell: Cell, column: str) -> bool:
    """Whether a cell of a money table is taken for money. A dash is, since it says that the amount is zero."""
    if cell.unit == "%" or _COUNTING_HEADER.fullmatch(column.strip()):
        return False
    return cell.number is not None or re.fullmatch(r"[-−(\s]*\d[\d\s.,']*[-)*\s]*(?:CR|DR)?", cell.text) is not None
