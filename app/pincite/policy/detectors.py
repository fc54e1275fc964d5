"""Finds emails, phone numbers, account numbers and national ids.

A number counts if its check digits hold, if its shape leaves no doubt, or if the words before it say what it is.
Readers turn a line break into a space, so every pattern allows a space where a value may have wrapped.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module

Span = tuple[int, int]
Detector = Callable[[str], Iterator[Span]]

_START, _END = r"(?<![0-9A-Za-z])(?<!\d[.,])", r"(?![0-9A-Za-z]|[.,]\d)"
_LABEL_END = r"(?:[\s:#.|=()-]|\b(?:numbers?|no|nr|num|is|was|of|ending|in|with|at|on|us|me)\b|号码?|为|是){0,12}+"
_NOT_AN_IDENTIFIER = re.compile(r"(?:(?:19|20)\d\d[\s/-]*)+|(?:19|20)\d\d-\d\d-\d\d|\d+\.\d\d")


def _labelled(labels: str, value: str, fewest_digits: int) -> Detector:
    pattern = re.compile(rf"(?i:(?<![a-z])(?:{labels})(?![a-z]){_LABEL_END})({value}){_END}")

    def find(text: str) -> Iterator[Span]:
        for found in pattern.finditer(text):
            if len(_digits(found[1])) >= fewest_digits and not _NOT_AN_IDENTIFIER.fullmatch(found[1]):
                yield found.span(1)

    return find


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text)


def _spans(pattern: re.Pattern[str], text: str) -> Iterator[Span]:
    return (found.span() for found in pattern.finditer(text))


@cache
def _validator(module: str) -> Callable[[str], bool]:
    is_valid = import_module(f"stdnum.{module}").is_valid

    def check(number: str) -> bool:
        try:
            return bool(is_valid(number))
        except (LookupError, ValueError, ArithmeticError):
            # As for a place that its tables lack, which it looks up only once the check digits hold.
            return True

    return check


def _windows(run: re.Match[str], shortest: int, longest: int) -> Iterator[tuple[Span, list[str]]]:
    """Each stretch of whole groups of a fitting length, since a value may stand right beside other numbers."""
    groups = list(re.finditer(r"[0-9A-Za-z]+", run[0]))
    for place, first in enumerate(groups):
        taken: list[str] = []
        length = 0
        for last in groups[place : place + longest]:
            taken.append(last[0])
            length += len(last[0])
            if length > longest:
                break
            if length >= shortest:
                yield (run.start() + first.start(), run.start() + last.end()), taken


_MAILBOX = re.compile(r"(?<![\w.%+'-])(?:[\w.%+'-]++(?<=[._-]) (?=[a-z0-9]))?[\w.%+'-]++ ?$")
_DOMAIN = re.compile(
    r"@(?: ?(?:[\w-]{1,63}(?:(?<=-) [\w-]{1,63})?(?: ?\.|\. (?=[a-z]{2,3}\b))){1,8}[^\W\d_]{2,24}"
    r"(?:\. (?:com|org|net|uk|au|nz|jp|cn)\b)?|[\w-]{1,63} [a-z0-9-]{1,63}(?:\.[a-z]{2,24}){1,4}|[^\W\d][\w-]+)"
)


def emails(text: str) -> Iterator[Span]:
    for domain in _DOMAIN.finditer(text):
        if mailbox := _MAILBOX.search(lead := text[max(0, domain.start() - 100) : domain.start()]):
            # After a plain word and a full stop, a space is far more often the end of a sentence than a wrap.
            sentence = re.match(r"(?:\w+\. )+(?=\w+[._]\w)", mailbox[0])
            yield domain.start() - len(lead) + mailbox.start() + (sentence.end() if sentence else 0), domain.end()


_EXTENSION = r"(?:,? ?(?i:x|ext\.?) ?\d{1,6})?"
_DIALLED = r"\(?\+?\(?\d(?:[ ()./-]{0,3}\d){5,16}"
_NORTH_AMERICAN = re.compile(
    rf"{_START}(?:\+?1[ .-]{{0,2}})?(?:\(\d{{3}}\)[ -]{{0,2}}\d{{3}}[ .-]{{0,2}}"
    rf"|\d{{3}}[ ./-]{{1,3}}\d{{3}}[ .-]{{1,3}})"
    rf"\d{{4}}{_EXTENSION}(?!\d)|{_START}555- ?\d{{4}}{_END}|\b1-8\d\d-[A-Z0-9-]{{7,9}}\b"
)
_PHONE_RUN = re.compile(rf"{_START}(?:\(?\+ ?)?\(?\d(?:[ ()./-]{{0,3}}\d){{7,}}")
_TRUNK_REGIONS = ("GB", "DE", "FR", "NL", "CH", "IT", "IE", "AU", "IN", "JP", "CN", "ZA")
_DATE = re.compile(r"\d\d[./-]\d\d[./-](?:19|20)?\d\d(?![.-]?\d)")
_labelled_phones = _labelled(
    r"tel|(?:tele)?phone|telefon|téléphone|mobile|cell|fax|facsimile|call|dial|电话|手机|传真", _DIALLED + _EXTENSION, 7
)


def phones(text: str) -> Iterator[Span]:
    yield from _spans(_NORTH_AMERICAN, text)
    yield from _labelled_phones(text)
    for run in _PHONE_RUN.finditer(text):
        for (start, end), groups in _windows(run, 8, 17):
            lead = re.search(r"\(?(?:\+ ?\(?)?$", text[max(run.start(), start - 4) : start])
            start -= len(lead[0]) if lead else 0
            inside_a_decimal = re.fullmatch(r"\d\.", text[max(start - 2, 0) : start])
            if not inside_a_decimal and not _DATE.match(text, start) and _is_phone(text[start:end], groups):
                yield start, end


def _is_phone(written: str, groups: list[str]) -> bool:
    import phonenumbers

    digits = "".join(groups)
    check: Callable[[phonenumbers.PhoneNumber], bool] = phonenumbers.is_valid_number
    regions: tuple[str, ...]
    if "+" in written or (re.match("00[1-9]", digits) and len(digits) > 10):
        regions, check = ("GB",), phonenumbers.is_possible_number
    elif re.match("0[1-9]", groups[0]) and 10 <= len(digits) <= 12:
        regions, check = _TRUNK_REGIONS, phonenumbers.is_possible_number
    elif len(digits) in (10, 11) and (len(groups) == 1 or "-" in written or len(groups[-1]) == 4):
        regions = ("US", "CN") if len(groups) <= 4 and "." not in written and len(groups[0]) != 4 else ()
    else:
        return False
    try:
        return any(check(phonenumbers.parse(written, region)) for region in regions)
    except phonenumbers.NumberParseException:
        return False


_DIGIT_RUN = re.compile(rf"{_START}\d(?:[ -]{{0,3}}\d){{8,}}")
_IBAN_RUN = re.compile(r"(?<![0-9A-Za-z])(?=([A-Za-z]{2} ?\d\d(?:[ -]{0,2}[0-9A-Za-z]){11,32}))")
_IBAN_SHAPE = re.compile(r"\b[A-Z]{2}\d\d [A-Z0-9]{4}(?: \d{4}){2,6}(?: \d{1,3}\b)?")
_CARD_SHAPE = re.compile(
    rf"{_START}(?:[3-6]\d{{3}}(?:- ?\d{{4}}){{3}}|[3-6]\d{{3}}(?: \d{{4}}){{3}}"
    rf"|(?:[*Xx•]{{4}}[ -]?){{1,3}}\d{{4}}){_END}"
)
_labelled_accounts = _labelled(
    r"accounts?|acct|a/c|iban|routing|aba|sort code|bsb|card|visa|mastercard|amex|konto(?:nummer)?|账号|帐号|账户|卡号",
    r"(?:[A-Z]{1,4}-?)?\d(?:[ /-]{0,2}\d){3,33}",
    4,
)
_BIC = re.compile(r"\b(?:SWIFT|Swift|BIC)(?i: code)?[\s:|]+([A-Z]{6}[A-Z0-9]{2}(?:[A-Z0-9]{3})?)\b")


def accounts(text: str) -> Iterator[Span]:
    yield from _labelled_accounts(text)
    yield from _spans(_CARD_SHAPE, text)
    yield from _spans(_IBAN_SHAPE, text)
    yield from (found.span(1) for found in _BIC.finditer(text))
    for run in _DIGIT_RUN.finditer(text):
        for span, groups in _windows(run, 13, 19):
            number = "".join(groups)
            grouped_like_a_card = sum(len(group) < 4 for group in groups) <= 2
            if grouped_like_a_card and re.match("[3-6]|2[2-7]", number) and _validator("luhn")(number):
                yield span
    for run in _IBAN_RUN.finditer(text):
        for group in re.finditer(r"[0-9A-Za-z]+", run[1]):
            if group.end() >= 15 and _validator("iban")(run[1][: group.end()]):
                yield run.start(), run.start() + group.end()


_ID_SHAPE = re.compile(
    rf"{_START}(?:\d{{3}} ?- ?\d\d ?- ?\d{{4}}|[*Xx]{{3}}-[*Xx]{{2}}-\d{{4}}|[A-Z]{{2}}(?: ?\d\d){{3}} ?[A-D]){_END}"
)
_CHECKED_IDS = [
    (module, re.compile(f"{_START}(?:{shape}){_END}"))
    for module, shape in (
        ("us.ssn", r"\d{3} \d\d \d{4}"),
        ("ca.sin", r"\d{3}- ?\d{3}- ?\d{3}|(?<!\d )\d{3} \d{3} \d{3}(?! \d)"),
        ("gb.nhs", r"\d{3} \d{3} \d{4}"),
        ("cn.ric", r"\d(?: ?\d){16} ?[\dXx]"),
        ("in_.aadhaar", r"(?<!\d )[2-9]\d{3} ?\d{4} ?\d{4}(?! \d{4})"),
        ("in_.pan", r"[A-Z]{5}\d{4}[A-Z]"),
        ("fr.nir", r"[12](?: ?\d\d){2} ?\d[\dAB](?: ?\d{3}){2} ?\d\d"),
        ("de.idnr", r"\d\d(?: ?\d{3}){3}"),
        ("es.dni", r"\d{8}-?[A-Z]"),
        ("es.nie", r"[XYZ]-?\d{7}-?[A-Z]"),
        ("it.codicefiscale", r"[A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z]"),
        ("br.cpf", r"\d{3}\.\d{3}\.\d{3}- ?\d\d"),
        ("se.personnummer", r"(?:\d\d)?\d{6}[-+] ?\d{4}"),
        ("ch.ssn", r"756\.\d{4}\.\d{4}\.\d\d"),
        ("za.idnr", r"\d{13}"),
    )
]
_labelled_ids = _labelled(
    r"ssn|ss#|social (?:security|insurance)|national (?:insurance|id(?:entity|entification)?)|nino|passport|id card"
    r"|identity card|tax(?:payer)? id(?:entification)?|i?tin|sin|bsn|nhs|aadhaar|driver'?s licen[cs]e|身份证|护照",
    r"[A-Z]{0,3} ?\d(?:[ .-]{0,2}\d){5,19}(?: ?[A-Z])?",
    6,
)


def national_ids(text: str) -> Iterator[Span]:
    yield from _labelled_ids(text)
    yield from _spans(_ID_SHAPE, text)
    for module, shape in _CHECKED_IDS:
        for found in shape.finditer(text):
            if not _NOT_AN_IDENTIFIER.fullmatch(found[0]) and _validator(module)(found[0].replace(" ", "")):
                yield found.span()
