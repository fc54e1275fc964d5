"""What a spreadsheet's number format does to a value: its scale, its currency and the words around it."""

import operator
import re
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from pincite.domain.numbers import currency_named

_TOKEN = re.compile(r'"[^"]*"|\\.|_.|\*.|\[[^\]]*\]|General|[Ee][-+]|.', re.S)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)\s*(-?[\d.]+(?:[Ee][-+]?\d+)?)\]")
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}
_COMPARISONS["<>"] = operator.ne
_LOCAL_SIGN = re.compile(r"\[\$([^\]-]*)(?:-([^\]]*))?\]")
# The signs that several countries share, by Windows locale number or by language tag.
_DOLLARS = {"1009 C0C EN-CA FR-CA": "CAD", "C09 EN-AU": "AUD", "1409 481 EN-NZ": "NZD", "4809 1004 EN-SG ZH-SG": "SGD"}
_DOLLARS |= {"80A ES-MX": "MXN", "2C0A ES-AR": "ARS", "340A ES-CL": "CLP", "240A ES-CO": "COP", "C04 3C09 ZH-HK": "HKD"}
_CROWNS = {"41D SV-SE": "SEK", "414 814 NB-NO NN-NO": "NOK", "406 DA-DK": "DKK", "40F IS-IS": "ISK"}
_SHARED_SIGNS = {"$": _DOLLARS, "kr": _CROWNS, "kr.": _CROWNS, "R": {"1C09 436 EN-ZA": "ZAR"}}
_SHARED_SIGNS["¥"] = _SHARED_SIGNS["￥"] = {"411 JA-JP": "JPY", "804 ZH-CN": "CNY"}
_OTHER_SIGNS = {
    "zł": "PLN",
    "Kč": "CZK",
    "Ft": "HUF",
    "Fr.": "CHF",
    "kr": "kr",
    "kr.": "kr",
    "RM": "MYR",
    "￥": "CNY/JPY",
}


class Section(NamedTuple):
    pattern: str
    """Its digit placeholders, points and commas."""
    before: str = ""
    after: str = ""
    """The words on each side of the number, without its currency or its sign."""
    currency: str = ""
    divisor: int = 1
    is_percentage: bool = False
    shows_minus: bool = False


def section_for(number: Decimal, code: str) -> tuple[Section, int]:
    """The part of a format that applies to this number, and its place among the parts."""
    sections = _sections(code)
    if any(condition for condition, _ in sections):
        holds = (not test or _COMPARISONS[test[0]](number, test[1]) for test, _ in sections)
        place = next((place for place, held in enumerate(holds) if held), 0)
        return sections[place][1], -1
    place = 1 if number < 0 and len(sections) > 1 else 2 if not number and len(sections) > 2 else 0
    return sections[place][1], place


@lru_cache(maxsize=512)
def _sections(code: str) -> list[tuple[tuple[str, Decimal] | None, Section]]:
    parts: list[list[str]] = [[]]
    for token in _TOKEN.findall(code or "General"):
        parts.append([]) if token == ";" else parts[-1].append(token)
    conditions = (next(filter(None, map(_CONDITION.fullmatch, part)), None) for part in parts)
    return [
        (test and (test[1], Decimal(test[2])), _section(part))
        for test, part in zip(conditions, parts[:3], strict=False)
    ]


def _section(tokens: list[str]) -> Section:
    digits = [place for place, token in enumerate(tokens) if token in ("0", "#", "?", "General", "@")]
    if not digits:
        return Section("", _words(tokens).strip())
    first, end = digits[0], digits[-1] + 1
    while end < len(tokens) and tokens[end] in ",.":
        end += 1
    inner = ("-" if token == '"-"' else token for token in tokens[first:end])
    pattern = "".join(token for token in inner if token[0] not in '"[_*')
    commas = sum(map(len, re.findall(r"(?<=[0#?.]),+(?![0#?,])", pattern)))
    before, after = _words(tokens[:first]), _words(tokens[end:])
    currency = next((_local_currency(found) for found in map(_LOCAL_SIGN.fullmatch, tokens) if found and found[1]), "")
    shows_minus = bool(set(before) & set("-−(")) or after.strip() == "-"
    before, after = before.strip(" -−+("), after.rstrip(" -").removesuffix(")" * ("(" in before)).rstrip()
    for words in (before, after.strip()):
        if named := _OTHER_SIGNS.get(words) or (len(words) < 5 and "000" not in words and currency_named(words)):
            currency = currency or named
            is_only_a_sign = words in _OTHER_SIGNS or not re.search(r"^[kMT](?=€|[A-Z]{3})|(?:m|k|bn)$", words)
            before, after = ("" if is_only_a_sign and side.strip() == words else side for side in (before, after))
    currency = currency or currency_named(f"{before} {after}")
    return Section(pattern, before, after, currency, 1000**commas, "%" in tokens, shows_minus)


def _words(tokens: list[str]) -> str:
    shown = (
        token[1:-1] if token[0] == '"' else token.removeprefix("\\") for token in tokens if token[0] not in "[_*%."
    )
    return "".join(shown)


def _local_currency(found: re.Match[str]) -> str:
    sign, locale = found[1].strip(), (found[2] or "").upper()
    locale = f"{int(locale, 16) & 0xFFFF:X}" if re.fullmatch(r"[\dA-F]+", locale) else locale
    by_locale = (currency for names, currency in _SHARED_SIGNS.get(sign, {}).items() if locale in names.split())
    is_known = currency_named(sign) and (len(sign) == 1 or currency_named(sign) != "USD" or sign.startswith("US"))
    return next(by_locale, "") or _OTHER_SIGNS.get(sign) or (currency_named(sign) if is_known else sign)
