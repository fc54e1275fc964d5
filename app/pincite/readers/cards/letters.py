"""The cards of emails, and of letters and deeds that change a contract."""

import re
from collections.abc import Sequence
from itertools import takewhile

from pincite.domain.dates import find_date
from pincite.domain.documents import Block, Card, Page
from pincite.readers.cards.parties import companies
from pincite.readers.cards.preamble import contract_parties
from pincite.readers.mail.people import people_in

_HEADER = re.compile(r"(Subject|From|To|Cc|Bcc|Date): (.*)")
_VARIES = re.compile(
    r"(?i)^(?:re: |subject: )?(?:\w+ )?(?:side letter|(?:deed|letter|agreement) of (?:variation|amendment)"
    r"|(?:variation|supplemental|modification) (?:agreement|deed|letter)"
    r"|(?:contract|lease) (?:variation|modification))\b"
)
_NUMBERED = r"(?:(?:no\.?|number|n°|#) ?)?(?:\d{1,3}|[IVX]+|[A-Z]|one|two|three|four|five|six|seven|eight|nine|ten)\b"
_WHICH = r"(?:[a-z-]+(?:st|nd|rd|th)|\d+(?:st|nd|rd|th))"
_AMENDMENT_TITLE = re.compile(
    rf"(?i)(?:re: |subject: )?(?:(?:{_WHICH} )?(?:amendment|addendum|modification)s?(?: {_NUMBERED})?,? (?:to|of)\b.*"
    rf"|{_WHICH} (?:amendment|addendum)\b.*|(?:amendment|addendum) ?{_NUMBERED}.*|amend(?:ment|ing) agreement\b.*"
    rf"|(?:{_WHICH} )?(?:rider|supplement)(?: {_NUMBERED})?,? to\b.*\b(?:agreement|contract|lease|licen[cs]e)"
    r"|(?:19|20)\d\d amendment\b.*"
    rf"|.*\b(?:agreement|contract|lease|licen[cs]e)\W+(?:{_WHICH} )?(?:amendment|addendum)(?: ?{_NUMBERED})?"
    r"|(?-i:AMENDMENT|ADDENDUM))"
)
_NAMES_ITSELF = re.compile(
    r"\b(?:This|THIS)(?: is the)? ((?:[A-Z][\w-]* |(?i:first|second|third) ){0,5}?"
    r"(?i:amendment|addendum|agreement|contract|lease)\b[^(,;\n]{0,80}?)(?= ?[(,;]| is\b| dated| made| by\b)"
)
_AMENDS_SOMETHING = re.compile(
    r"(?i)\b(?:this (?:\w+ ){0,3}(?:amendment|addendum)|whereas|(?:is|are|hereby|to) (?:hereby )?(?:amend"
    r"|delet|replac))"
)
_THE_CONTRACT = (
    r"(?:the|their|our|said|that certain) (?:(?!this )[\w-]+ ){0,5}?(?:agreement|contract|lease|licen[cs]e"
    r"|(?-i:[A-Z]{3,4}))\b"
)
_CHANGES_ANOTHER = re.compile(
    rf"(?i)\b(?:section|clause|article|paragraph|exhibit|schedule) [\w.()-]+ (?:of|to) {_THE_CONTRACT}[^.;]{{0,60}}"
    r"\b(?:is|are|shall be) (?:hereby )?(?:amended|deleted|replaced|varied|modified|revised)\b"
    rf"|\b{_THE_CONTRACT} (?:is|shall be) (?:hereby )?(?:amended|varied|modified|extended) (?:as follows|by|to|until)"
    rf"|\b(?:agree(?:ment)?|wish|desire) to (?:further )?(?:amend|vary|modify|extend(?: the term of)?) {_THE_CONTRACT}"
)
_AGREES = re.compile(
    r"(?i)\b(?:parties|we)(?: \w+){0,2} agree\b|\bnow,? therefore|\bwhereas\b|\bagreed and accepted"
    r"|\baccepted and agreed"
    r"|\bthis (?:\w+ ){1,4}(?:confirms|amends|modifies|is made|is entered|dated)\b"
)
_SUBJECT_LINE = re.compile(r"(?i)(?:re|subject): *(.{5,120})")
_LONGEST_UNTITLED = 25_000
_OPENING = 1500
_LETTERHEAD = 10
_STRAY_BLOCKS = 40
_LONGEST_TITLE = 160


def email_card(blocks: Sequence[Block], file_stem: str) -> Card | None:
    """Its people are not its parties, or a question that names a firm would pass the email over."""
    headers: dict[str, str] = {}
    for block in blocks:
        if not (found := _HEADER.fullmatch(block.text)) or found[1] in headers:
            break
        headers[found[1]] = found[2]
    if "@" not in headers.get("From", ""):
        return None
    named = (person for name in ("From", "To", "Cc", "Bcc") for person in people_in(headers.get(name, "")))
    people = tuple(dict.fromkeys(name for person in named for name in person.name.split(" on behalf of ")))
    day = find_date(headers.get("Date", ""))
    return Card(headers.get("Subject", file_stem), "email", period_end=day, people=people)


def is_amendment_title(text: str) -> bool:
    is_sentence = text.endswith((".", ":", ";")) and sum(word.islower() for word in text.split()) > 3
    return (
        len(text) < _LONGEST_TITLE and not is_sentence and bool(_AMENDMENT_TITLE.fullmatch(text) or _VARIES.match(text))
    )


def amendment_title(blocks: Sequence[Block]) -> str:
    """It may stand below a filing's labels, or the last lines of another paper. An agreement names itself first."""
    for at, block in enumerate(blocks[:_STRAY_BLOCKS]):
        # An agreement's table of contents may have a line such as "Amendment of Terms".
        following = " ".join(later.text for later in blocks[at + 1 : at + _LETTERHEAD])
        is_title = not block.table and is_amendment_title(block.text)
        if is_title and (at < 3 or (_AMENDS_SOMETHING.search(following) and not _opens_an_agreement(following))):
            rest = (later.text for later in blocks[at + 1 : at + 4])
            ends = takewhile(
                lambda text: len(text) < 80 and re.search(r"(?i)^to\b|(?:agreement|contract|lease)$", text), rest
            )
            return " ".join([block.text, *ends])
        if own := _NAMES_ITSELF.search(block.text[:600]):
            return own[1] if re.search(r"(?i)\b(?:amendment|addendum)\b", own[1]) else ""
    return ""


def _opens_an_agreement(text: str) -> bool:
    own = re.search(
        r"\b(?:This|THIS) (?:(?:[A-Z][\w-]*|and) )+(?:Agreement|AGREEMENT)\b[^.]{0,60}\bis (?:made|entered)", text
    )
    return bool(own) and not re.search(r"(?i)\b(?:amend|addend|vary|modif)", text[own.start() if own else 0 :][:1000])


def amends_by_its_words(pages: Sequence[Page], opening: str) -> bool:
    """Whatever its title, a short paper in which parties agree to change another contract is an amendment."""
    is_short = sum(len(page.text) for page in pages[:40]) < _LONGEST_UNTITLED
    is_whole = re.search(r"(?i)\brestated\b|\b(?:minutes|memorandum|memo)\b", opening[:400])
    return bool(is_short and not is_whole and _AGREES.search(opening) and _CHANGES_ANOTHER.search(opening))


def subject_line(blocks: Sequence[Block]) -> str:
    return next((f"Letter: {found[1]}" for b in blocks[:_LETTERHEAD] if (found := _SUBJECT_LINE.fullmatch(b.text))), "")


def amending_parties(front_matter: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """An amendment need not introduce its parties again, and may only mention them."""
    parties, aliases = contract_parties(front_matter)
    mentioned = {re.sub(r"\W", "", name.lower()): name for name, _ in reversed(companies(front_matter[:_OPENING]))}
    return (parties if len(parties) >= min(2, len(mentioned)) else tuple(reversed(mentioned.values()))[:2]), aliases


def variation_card(blocks: Sequence[Block], opening: str) -> Card | None:
    """A side letter names itself below its letterhead, and its parties in that."""
    texts = [block.text for block in blocks[:_LETTERHEAD]]
    title = next((text for text in texts if len(text) < 140 and _VARIES.match(text) and not text.endswith(".")), None)
    if title is None:
        return None
    return Card(title, "contract", amending_parties(opening)[0], period_end=find_date("\n".join(texts)), amends=True)
