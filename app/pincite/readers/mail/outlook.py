"""Turn an Outlook MSG file into an ordinary email message."""

import struct
from datetime import UTC, datetime, timedelta
from email.message import EmailMessage
from email.utils import format_datetime
from pathlib import Path
from typing import Any

import olefile

from pincite.domain.errors import UnreadableFileError
from pincite.domain.text import scrub, squeeze
from pincite.readers import limits
from pincite.readers.text.plain import decode

# Property numbers, from Microsoft's [MS-OXPROPS].
_SUBJECT, _BODY, _RTF_BODY, _HTML_BODY = 0x0037, 0x1000, 0x1009, 0x1013
_SENDER_NAME, _SENDER_ADDRESS, _SENDER_SMTP = 0x0C1A, 0x0C1F, 0x5D01
_SENT, _DELIVERED, _CODE_PAGE = 0x0039, 0x0E06, 0x3FFD
_RECIPIENT_KIND, _NAME, _ADDRESS, _SMTP = 0x0C15, 0x3001, 0x3003, 0x39FE
_DATA, _SHORT_FILE_NAME, _FILE_NAME, _CONTENT_ID = 0x3701, 0x3704, 0x3707, 0x3712
_DISPLAYED = {"To": 0x0E04, "Cc": 0x0E03, "Bcc": 0x0E02}


class _Storage:
    """One folder of properties: the message, a recipient or an attachment."""

    def __init__(self, file: Any, prefix: str, header_size: int, encoding: str = "") -> None:
        self.file, self.prefix = file, prefix
        table = self._stream("__properties_version1.0")[header_size:]
        self.numbers = {key: value for _, key, _, value in struct.iter_unpack("<HHIQ", table[: len(table) // 16 * 16])}
        code_page = self.numbers.get(_CODE_PAGE, 0) & 0xFFFF
        self.encoding = f"cp{code_page}" if code_page else encoding

    def _stream(self, name: str) -> bytes:
        return bytes(self.file.openstream(self.prefix + name).read()) if self.file.exists(self.prefix + name) else b""

    def data(self, key: int, kind: str = "0102") -> bytes:
        return self._stream(f"__substg1.0_{key:04X}{kind}")

    def text(self, *keys: int) -> str:
        for key in keys:
            if wide := self.data(key, "001F"):
                return wide.decode("utf-16-le", "replace").rstrip("\0")
            if narrow := self.data(key, "001E").rstrip(b"\0"):
                try:
                    return narrow.decode(self.encoding)
                except (LookupError, UnicodeDecodeError):
                    return decode(narrow)
        return ""

    def line(self, *keys: int) -> str:
        return squeeze(scrub(self.text(*keys)))

    def children(self, kind: str) -> "list[_Storage]":
        depth = self.prefix.count("/")
        paths = ("/".join(path) for path in self.file.listdir(streams=False, storages=True) if len(path) == depth + 1)
        return [_Storage(self.file, f"{p}/", 8, self.encoding) for p in paths if p.startswith(f"{self.prefix}__{kind}")]


def outlook_message(path: Path) -> EmailMessage:
    try:
        with olefile.OleFileIO(str(path)) as file:
            if not file.exists("__properties_version1.0"):
                raise UnreadableFileError("it is not an Outlook message, whatever its name says")
            return _message(_Storage(file, "", 32), 0)
    except OSError as error:
        raise UnreadableFileError("it is damaged, or not an Outlook message") from error


def _person(name: str, address: str) -> str:
    name = name.replace('"', "").replace("\\", "")
    return (
        f'"{name}" <{address}>' if "@" in address and name else address if "@" in address else f'"{name}"' * bool(name)
    )


def _message(source: _Storage, depth: int) -> EmailMessage:
    limits.require(depth, limits.NESTING, "levels of nesting")
    headers = {"From": _person(source.line(_SENDER_NAME), source.line(_SENDER_SMTP, _SENDER_ADDRESS))}
    recipients = source.children("recip")
    for kind, (header, key) in enumerate(_DISPLAYED.items(), 1):
        chosen = (r for r in recipients if r.numbers.get(_RECIPIENT_KIND, 1) & 0xF == kind)
        people = ", ".join(_person(r.line(_NAME), r.line(_SMTP, _ADDRESS)) for r in chosen)
        headers[header] = people or _person(source.line(key), "")
    if 0 < (ticks := source.numbers.get(_SENT) or source.numbers.get(_DELIVERED, 0)) < 2**61:
        headers["Date"] = format_datetime(datetime(1601, 1, 1, tzinfo=UTC) + timedelta(microseconds=ticks // 10))
    message = EmailMessage()
    for header, value in (headers | {"Subject": source.line(_SUBJECT)}).items():
        if value:
            message[header] = value
    if html := source.text(_HTML_BODY) or (source.data(_HTML_BODY) and decode(source.data(_HTML_BODY).rstrip(b"\0"))):
        message.set_content(html, subtype="html")
    else:
        message.set_content(source.text(_BODY) or _rtf_text(source.data(_RTF_BODY)))
    for attachment in source.children("attach"):
        name = attachment.line(_FILE_NAME, _SHORT_FILE_NAME, _NAME) or "attachment"
        inner = f"{attachment.prefix}__substg1.0_{_DATA:04X}000D/"
        if source.file.exists(inner + "__properties_version1.0"):
            message.add_attachment(_message(_Storage(source.file, inner, 24, source.encoding), depth + 1))
        else:
            is_shown = (identifier := attachment.line(_CONTENT_ID)) and f"cid:{identifier}" in (html or "")
            kind_of_data, disposition = ("image", "inline") if is_shown else ("application", "attachment")
            message.add_attachment(
                attachment.data(_DATA), kind_of_data, "octet-stream", filename=name, disposition=disposition
            )
    return message


def _rtf_text(compressed: bytes) -> str:
    from compressed_rtf import decompress

    from pincite.readers.office.rtf import read_rtf

    pages = read_rtf(decompress(compressed)).pages if compressed else ()
    return "\n\n".join(block.text for page in pages for block in page.blocks)
