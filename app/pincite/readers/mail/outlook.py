"""Turn an Outlook message, from an MSG file or a mailbox, into an ordinary email message."""

import re
import struct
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
_AUTHOR_NAME, _AUTHOR_ADDRESS, _AUTHOR_SMTP = 0x0042, 0x0065, 0x5D02
_LOCALE, _STARTS, _ENDS = 0x3FF1, 0x0060, 0x0061
_NAMED_STARTS, _NAMED_ENDS, _NAMED_PLACE = 0x820D, 0x820E, 0x8208
_FIRST_NAMED = 0x8000
# The ANSI code page that goes with each Internet code page, and with each language.
_BY_INTERNET_PAGE = {
    932: (50220, 50221, 50222, 51932), 936: (52936, 54936), 949: (51949, 50225), 950: (), 874: (), 1250: (28592,),
    1251: (20866, 21866, 28595), 1253: (28597,), 1254: (28599,), 1255: (28598, 38598), 1256: (28596,), 1257: (28594,),
}  # fmt: skip
_BY_LANGUAGE = {
    932: (0x11,), 936: (0x04,), 949: (0x12,), 874: (0x1E,), 1250: (0x05, 0x0E, 0x15, 0x18, 0x1A, 0x1B, 0x1C, 0x24),
    1251: (0x02, 0x19, 0x22, 0x23, 0x2F), 1253: (0x08,), 1254: (0x1F,), 1255: (0x0D,), 1256: (0x01, 0x20, 0x29),
    1257: (0x25, 0x26, 0x27), 1258: (0x2A,),
}  # fmt: skip
_TRADITIONAL_CHINESE = (0x0404, 0x0C04, 0x1404)
ATTACHED_DATA = 0x3701
WIDE, NARROW, BINARY = 0x001F, 0x001E, 0x0102
_WRAPS_HTML = re.compile(rb"\\fromhtml1")


class Properties(ABC):
    """Those of a message, a recipient or an attachment."""

    def __init__(self, numbers: dict[int, int], encoding: str) -> None:
        """`encoding` is that of the message which this belongs to."""
        self.numbers = numbers
        self.encoding = self.code_page(_CODE_PAGE) or _ansi_page(numbers) or encoding

    @abstractmethod
    def data(self, key: int, kind: int = BINARY) -> bytes: ...

    @abstractmethod
    def recipients(self) -> "Sequence[Properties]": ...

    @abstractmethod
    def attachments(self) -> "Sequence[Properties]": ...

    def attached_message(self) -> "Properties | None":
        return None

    def names(self) -> dict[int, int]:
        """The number that this file gives to each named property."""
        return {}

    def is_bookkeeping(self) -> bool:
        """Outlook's own items, such as the one that holds free and busy times."""
        return self.line(_CLASS).lower().startswith(("ipm.microsoft.", "ipm.configuration", "ipc.", "ipm.rule"))

    def moment(self, *keys: int) -> datetime | None:
        ticks = next((self.numbers[key] for key in keys if 0 < self.numbers.get(key, 0) < 2**61), 0)
        return datetime(1601, 1, 1, tzinfo=UTC) + timedelta(microseconds=ticks // 10) if ticks else None

    def code_page(self, key: int) -> str:
        return f"cp{number}" if (number := self.numbers.get(key, 0) & 0xFFFF) else ""

    def text(self, *keys: int) -> str:
        for key in keys:
            if wide := self.data(key, WIDE):
                return re.sub(r"(?s)^\x01.", "", wide.decode("utf-16-le", "replace").rstrip("\0"))
            # In a mailbox, two characters before the subject give the length of its "RE: ".
            if narrow := re.sub(rb"(?s)^\x01.", b"", self.data(key, NARROW).rstrip(b"\0")):
                return decode(narrow, self.encoding)
        return ""

    def line(self, *keys: int) -> str:
        return squeeze(scrub(self.text(*keys)))


def named_properties(entries: bytes) -> dict[int, int]:
    """From the table that an MSG file and a mailbox both keep. Properties named by a string are left out."""
    rows = struct.iter_unpack("<IHH", entries[: len(entries) // 8 * 8])
    return {name: _FIRST_NAMED + index for name, kind, index in rows if not kind & 1}


def _ansi_page(numbers: dict[int, int]) -> str:
    """A message without a code page of its own still tells its language."""
    internet, locale = numbers.get(_HTML_CODE_PAGE, 0) & 0xFFFF, numbers.get(_LOCALE, 0) & 0xFFFF
    pages = [page for page, others in _BY_INTERNET_PAGE.items() if internet in (page, *others)]
    pages += [950] if locale in _TRADITIONAL_CHINESE else []
    pages += [page for page, languages in _BY_LANGUAGE.items() if locale & 0x3FF in languages]
    pages += [1252] if internet in (1252, 28591, 28605) else []
    return f"cp{pages[0]}" if pages else ""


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
    sender, author = source.line(_SENDER_NAME), source.line(_AUTHOR_NAME)
    headers = {"From": _person(sender, source.line(_SENDER_SMTP, _SENDER_ADDRESS))}
    if author and author != sender:
        headers = {"From": _person(author, source.line(_AUTHOR_SMTP, _AUTHOR_ADDRESS)), "Sender": headers["From"]}
    recipients = source.recipients()
    for kind, (header, key) in enumerate(_DISPLAYED.items(), 1):
        chosen = (r for r in recipients if r.numbers.get(_RECIPIENT_KIND, 1) & 0xF == kind)
        people = ", ".join(_person(r.line(_NAME), r.line(_SMTP, _ADDRESS)) for r in chosen)
        headers[header] = people or source.line(key)
    if sent := source.moment(_SENT, _DELIVERED):
        headers["Date"] = format_datetime(sent)
    headers["Subject"] = source.line(_SUBJECT)
    if source.line(_CLASS).lower().startswith(("ipm.appointment", "ipm.schedule.meeting")):
        names = source.names()
        times = source.moment(names.get(_NAMED_STARTS, 0), _STARTS), source.moment(names.get(_NAMED_ENDS, 0), _ENDS)
        when = " to ".join(f"{moment:%Y-%m-%d %H:%M}" for moment in times if moment)
        headers["X-Meeting-When"] = when and f"{when} UTC"
        headers["X-Meeting-Where"] = source.line(names.get(_NAMED_PLACE, 0))
    return headers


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
