"""What a message inside a mailbox or an email is called. A name is never redacted, so it must not quote the subject."""

import re
from email.parser import BytesHeaderParser
from hashlib import sha256

from pincite.readers.mail.parts import POLICY, header

_TELLING_LETTERS = 20


def without_subject(name: str, data: bytes) -> str:
    """If the name repeats the message's subject, its date and a mark made from its Message-ID stand in.

    Not its number, which would pass to the next message, with the policy's rules, when one is deleted.
    """
    folders, slash, own = name.rpartition("/")
    if not own.lower().endswith(".eml"):
        return name
    message = BytesHeaderParser(policy=POLICY).parsebytes(data)
    if not (subject := _letters(header(message, "Subject")[:80])[:_TELLING_LETTERS]) or subject not in _letters(own):
        return name
    written = {key.lower(): "".join(str(value).split()) for key, value in message.raw_items()}
    identity = written.get("message-id") or f"{written.get('from')} {written.get('date')}"
    mark = sha256(identity.encode(errors="replace")).hexdigest()[:6]
    sent = getattr(message["Date"], "datetime", None)
    return f"{folders}{slash}{f'{sent:%Y-%m-%d %H%M}' if sent else 'message'} {mark}.eml"


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())
