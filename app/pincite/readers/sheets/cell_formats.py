"""Show a spreadsheet's stored value as its format asks."""

import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache

from pincite.domain.dates import MONTH_NAMES
from pincite.domain.documents import Cell
from pincite.domain.numbers import SCALES, own_scale, scale_named
from pincite.domain.text import scrub, squeeze
from pincite.readers.sheets.number_formats import section_for

_DAY_NAMES = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()
_SCALE_WORDS = {size: word for word, size in SCALES.items()}
_SHORT_SCALES = {"b": 10**9, "mil": 10**6, "mio": 10**6, "mio.": 10**6}
_LITERALS = re.compile(r'"[^"]*"|\\.|_.|\*.|\[[^\]]*\]')
_MASK = re.compile(r"[0#]+(?:(?:\\?[-)]|\\?[ ](?=0))[\\ ]*[0#]+)+")
_DATE_PART = re.compile(r'"[^"]*"|\\.|\[[^\]]*\]|AM/PM|y+|m+|d+|h+|s+|\.0+|.', re.I)
# These two follow the reader's own regional settings, so the file does not say how they look.
_REGIONAL = {"mm-dd-yy": "yyyy-mm-dd", "m/d/yy": "yyyy-mm-dd", "m/d/yy h:mm": "yyyy-mm-dd hh:mm"}


def shown(value: object, code: str) -> Cell:
    """As displayed, except that a number keeps every stored digit and has no separators. Text is typed later."""
    if isinstance(value, bool):
        return Cell(str(value).upper())
    if isinstance(value, int | float):
        return _number(Decimal(f"{value:.15g}"), code)
    if isinstance(value, timedelta):
        return Cell(_elapsed(value, code))
    if isinstance(value, time):
        return Cell(_moment(datetime.combine(date(1900, 1, 1), value), code))
    if isinstance(value, date):
        return Cell(_moment(value if isinstance(value, datetime) else datetime.combine(value, time()), code))
    return Cell(squeeze(scrub(str(value))))


@lru_cache(maxsize=512)
def day_is_first(code: str) -> bool | None:
    """The order in a date format that shows day, month and year in digits."""
    found = re.match(r"(dd?|mm?)\W+(?:dd?|mm?)\W+y", _LITERALS.sub("/", _REGIONAL.get(code, code)).lower().strip("/"))
    return found[1][0] == "d" if found else None


def is_masked(code: str) -> bool:
    """Such a format hides its cell's value."""
    return code in (";;", ";;;")


def format_scale(value: object, code: str) -> str:
    """The word for the scale that a format's commas apply, unless the format spells it out itself."""
    if not isinstance(value, int | float):
        return ""
    section, _ = section_for(Decimal(value), code)
    return "" if section.after.strip() else _SCALE_WORDS.get(section.divisor, "")


def _number(number: Decimal, code: str) -> Cell:
    if not number.is_finite():
        return Cell("#NUM!")
    section, place = section_for(number, code)
    pattern, before, after = section[:3]
    if not pattern:
        # A word in place of the number, such as "Yes". A dash for zero says no more than 0 does.
        return Cell(before) if any(map(str.isalpha, before)) and number else Cell(f"{number:f}", number)
    if place == 0 and number > 0 and section.shows_minus:
        number = -number  # Credits are stored one way and shown the other.
    elif place == 1 and not section.shows_minus and section_for(-number, code)[0].shows_minus:
        number = -number
    if section.is_percentage and abs(number) < 10**9:
        places = min(len(re.sub(r"[^0#]", "", pattern.partition(".")[2])), 12)
        percent = (number * 100).quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP)
        return Cell(f"{before}{percent:f}%{after}", percent, "%")
    if section.divisor > 1:
        number = Decimal(f"{(number / section.divisor).normalize():f}")
        named = scale_named(after) or own_scale(f"$1{after.strip()}") or _SHORT_SCALES.get(after.strip().lower())
        after = f" {_SCALE_WORDS[named]}" if named in _SCALE_WORDS else after
    if _MASK.fullmatch(pattern) and number >= 0 and number == number.to_integral_value():
        return Cell(squeeze(f"{before}{_masked(int(number), pattern)}{after}"))
    is_padded = re.fullmatch("00+", pattern) and number == number.to_integral_value()
    digits = f"{number:f}".zfill(len(pattern) if is_padded else 0)
    return Cell(squeeze(f"{before}{digits}{after}"), number, "%" if after.strip() == "%" else section.currency)


def _masked(number: int, pattern: str) -> str:
    """A sort code or a telephone number, which is no quantity."""
    digits, shown = list(str(number)), []
    for mark in reversed(pattern.replace("\\", "")):
        if mark in "0#":
            shown.append(digits.pop() if digits else "0" if mark == "0" else "")
        else:
            shown.append(mark)
    return "".join([*digits, *reversed(shown)])


def _elapsed(duration: timedelta, code: str) -> str:
    """Seconds are left out only where the format has none and none are stored."""
    sign, total = "-" if duration < timedelta() else "", abs(round(duration.total_seconds()))
    minutes, seconds = divmod(total, 60)
    if re.search(r"(?i)\[m+\]:s", code):
        return f"{sign}{minutes}:{seconds:02}"
    has_seconds = seconds or not re.search(r"(?i)\[h+\]:mm(?!:s)", code)
    return f"{sign}{minutes // 60}:{minutes % 60:02}" + (f":{seconds:02}" if has_seconds else "")


def _moment(moment: datetime, code: str) -> str:
    code = _REGIONAL.get(code, code).partition(";")[0]
    if not re.search("[ymdhs]", _LITERALS.sub("", code), re.I):
        code = "yyyy-mm-dd" if moment.time() == time() else "yyyy-mm-dd hh:mm:ss"
    parts = _DATE_PART.findall(code)
    fields = [(index, part[0].lower()) for index, part in enumerate(parts) if part[0].lower() in "ymdhs"]
    minutes = {
        index
        for place, (index, letter) in enumerate(fields)
        if letter == "m"
        and ((place and fields[place - 1][1] == "h") or "s" in dict(fields[place + 1 : place + 2]).values())
    }
    hour = (moment.hour % 12 or 12) if "am/pm" in code.lower() else moment.hour
    return squeeze(scrub("".join(_part(part, moment, hour, index in minutes) for index, part in enumerate(parts))))


def _part(part: str, moment: datetime, hour: int, is_minute: bool) -> str:
    letter, size = part[0].lower(), len(part)
    if part.upper() == "AM/PM":
        return "AM" if moment.hour < 12 else "PM"
    if letter == "y":
        return str(moment.year) if size > 2 else f"{moment.year % 100:02}"
    if letter in "md" and size > 2:
        name = MONTH_NAMES[moment.month - 1] if letter == "m" else _DAY_NAMES[moment.weekday()]
        return name[:3] if size == 3 else name
    if letter in "mdhs":
        values = {"m": moment.minute if is_minute else moment.month, "d": moment.day, "h": hour, "s": moment.second}
        return str(values[letter]).zfill(min(size, 2))
    return "" if letter in "[@" or part.startswith(".0") else part.strip('"').removeprefix("\\")
