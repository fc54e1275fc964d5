"""Turn an Outlook message, from an MSG file or a mailbox, into an ordinary email message."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.message import EmailMessage
from email.utils import format_datetime

from pincite.domain.text import scrub, squeeze
from pincite.readers import limits
from pincite.readers.mail.parts import POLICY
from pincite.readers.text.decoding import decode
from pincite.readers.text.markup import decode_html

# Property numbers, from Microsoft's [MS-OXPROPS].
_CLASS, _SUBJECT, _BODY, _RTF_BODY, _HTML_BODY = 0x001A, 0x0037, 0x1000, 0x1009, 0x1013
_SENDER_NAME, _SENDER_ADDRESS, _SENDER_SMTP = 0x0C1A, 0x0C1F, 0x5D01
_SENT, _DELIVERED, _CODE_PAGE, _HTML_CODE_PAGE = 0x0039, 0x0E06, 0x3FFD, 0x3FDE
_RECIPIENT_KIND, _NAME, _ADDRESS, _SMTP = 0x0C15, 0x3001, 0x3003, 0x39FE
_SHORT_FILE_NAME, _FILE_NAME, _CONTENT_ID = 0x3704, 0x3707, 0x3712
_DISPLAYED = {"To": 0x0E04, "Cc": 0x0E03, "Bcc": 0x0E02}
ATTACHED_DATA = 0x3701
WIDE, NARROW, BINARY = 0x001F, 0x001E, 0x0102
_WRAPS_HTML = re.compile(rb"\\fromhtml1")


class Properties(ABC):
    """Those of a message, a recipient or an attachment."""

    def __init__(self, numbers: dict[int, int], encoding: str) -> None:
        """`encoding` is that of the message which this belongs to."""
        self.numbers = numbers
        self.encoding = self.code_page(_CODE_PAGE) or encoding

    @abstractmethod
    def data(self, key: int, kind: int = BINARY) -> bytes: ...

    @abstractmethod
    def recipients(self) -> "Sequence[Properties]": ...

    @abstractmethod
    def attachments(self) -> "Sequence[Properties]": ...

    def attached_message(self) -> "Properties | None":
        return None

    def code_page(self, key: int) -> str:
        return f"cp{number}" if (number := self.numbers.get(key, 0) & 0xFFFF) else ""

    def text(self, *keys: int) -> str:
        for key in keys:
            if wide := self.data(key, WIDE):
                return wide.decode("utf-16-le", "replace").rstrip("\0")
            if narrow := self.data(key, NARROW).rstrip(b"\0"):
                return decode(narrow, self.encoding)
        return ""

    def line(self, *keys: int) -> str:
        return squeeze(scrub(self.text(*keys)))


def as_email(source: Properties, depth: int = 0) -> EmailMessage:
    limits.require(depth, limits.NESTING, "levels of nesting")
    message = EmailMessage(POLICY)
    for header, value in _headers(source).items():
        if value:
            message[header] = value
    attachments = source.attachments()
    if "smime" in source.line(_CLASS).lower() and len(attachments) == 1:
        # The whole signed message, its body included, is stored as one attachment.
        message.set_content(attachments[0].data(ATTACHED_DATA), "application", "pkcs7-mime")
        return message
    html = _set_body(message, source)
    for attachment in attachments:
        name = attachment.line(_FILE_NAME, _SHORT_FILE_NAME, _NAME) or "attachment"
        if inner := attachment.attached_message():
            message.add_attachment(as_email(inner, depth + 1))
        else:
            is_shown = (identifier := attachment.line(_CONTENT_ID)) and f"cid:{identifier}" in html
            kind_of_data, disposition = ("image", "inline") if is_shown else ("application", "attachment")
            message.add_attachment(
                attachment.data(ATTACHED_DATA), kind_of_data, "octet-stream", filename=name, disposition=disposition
            )
    return message


def _headers(source: Properties) -> dict[str, str]:
    headers = {"From": _person(source.line(_SENDER_NAME), source.line(_SENDER_SMTP, _SENDER_ADDRESS))}
    recipients = source.recipients()
    for kind, (header, key) in enumerate(_DISPLAYED.items(), 1):
        chosen = (r for r in recipients if r.numbers.get(_RECIPIENT_KIND, 1) & 0xF == kind)
        people = ", ".join(_person(r.line(_NAME), r.line(_SMTP, _ADDRESS)) for r in chosen)
        headers[header] = people or source.line(key)
    if 0 < (ticks := source.numbers.get(_SENT) or source.numbers.get(_DELIVERED, 0)) < 2**61:
        headers["Date"] = format_datetime(datetime(1601, 1, 1, tzinfo=UTC) + timedelta(microseconds=ticks // 10))
    # In a mailbox, two characters before the subject give the length of its "RE: ".
    subject = re.sub(r"(?s)^\x01.", "", source.text(_SUBJECT))
    return headers | {"Subject": squeeze(scrub(subject))}


def _person(name: str, address: str) -> str:
    shown = f'"{name}"' if "," in name and '"' not in name else name
    return shown if "@" not in address else address if name in ("", address) else f"{shown} <{address}>"


def _set_body(message: EmailMessage, source: Properties) -> str:
    """The richest form, which keeps tables and struck text. Returns the HTML, if that is the form."""
    stored = source.data(_HTML_BODY).rstrip(b"\0")
    html = source.text(_HTML_BODY) or (decode_html(stored, source.code_page(_HTML_CODE_PAGE)) if stored else "")
    rtf = b"" if html else _rtf(source)
    if _WRAPS_HTML.search(rtf[:200]):
        html = _unwrapped(rtf)
    if html:
        message.set_content(html, subtype="html")
    elif rtf and (b"\\from" not in rtf[:200] or not source.text(_BODY)):
        message.set_content(rtf, "text", "rtf")
    else:
        message.set_content(source.text(_BODY))
    return html


def _rtf(source: Properties) -> bytes:
    from compressed_rtf import decompress

    if not (compressed := source.data(_RTF_BODY)):
        return b""
    try:
        return bytes(decompress(compressed))
    except Exception:  # The library raises no narrower kind.
        if source.text(_BODY):
            return b""
        raise


def _unwrapped(rtf: bytes) -> str:
    from RTFDE.deencapsulate import DeEncapsulator

    with suppress(Exception):  # It has many kinds of its own. The body is then read as text, without its tables.
        unwrapper = DeEncapsulator(rtf)
        unwrapper.deencapsulate()
        return str(unwrapper.html.decode())
    return ""
