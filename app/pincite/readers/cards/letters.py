"""The cards of emails, and of letters and deeds that change a contract."""

import re
from collections.abc import Sequence
from email.utils import getaddresses

from pincite.domain.dates import find_date
from pincite.domain.documents import Block, Card
from pincite.readers.cards.parties import contract_parties

_HEADER = re.compile(r"(Subject|From|To|Cc|Bcc|Date): (.*)")
_VARIES = re.compile(
    r"(?i)^(?:re: |subject: )?(?:\w+ )?(?:side letter|(?:deed|letter|agreement) of (?:variation|amendment)"
    r"|(?:variation|supplemental|modification) (?:agreement|deed|letter)"
    r"|(?:contract|lease) (?:variation|modification))\b"
)
_COMPANY = re.compile(r"(?:[A-Z][\w&'’-]*,? ){1,5}(?:Limited|Ltd|LLP|LLC|L\.P\.|plc|PLC|Inc|Corporation|Corp|GmbH)\b")
_LETTERHEAD = 10


def email_card(blocks: Sequence[Block], file_stem: str) -> Card | None:
    """Its people are not its parties, or a question that names a firm would pass the email over."""
    headers: dict[str, str] = {}
    for block in blocks:
        if not (found := _HEADER.fullmatch(block.text)) or found[1] in headers:
            break
        headers[found[1]] = found[2]
    if "@" not in headers.get("From", ""):
        return None
    pairs = getaddresses([headers[name] for name in ("From", "To", "Cc", "Bcc") if name in headers])
    people = tuple(dict.fromkeys(filter(None, (name or address for name, address in pairs))))
    day = find_date(headers.get("Date", ""))
    return Card(headers.get("Subject", file_stem), "email", period_end=day, people=people)


def variation_card(blocks: Sequence[Block], opening: str) -> Card | None:
    """A side letter names itself below its letterhead, and its parties in that."""
    texts = [block.text for block in blocks[:_LETTERHEAD]]
    title = next((text for text in texts if len(text) < 140 and _VARIES.match(text) and not text.endswith(".")), None)
    if title is None:
        return None
    parties = contract_parties(opening)[0]
    named = tuple(dict.fromkeys(company for text in texts for company in _COMPANY.findall(text)))[:2]
    return Card(
        title, "contract", parties if len(parties) > 1 else named, period_end=find_date("\n".join(texts)), amends=True
    )
