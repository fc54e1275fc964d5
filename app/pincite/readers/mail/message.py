"""Read an email's headers and body, and hand over its attachments."""

from collections.abc import Iterator
from email.message import EmailMessage, MIMEPart
from pathlib import Path

from pincite.domain.documents import Block, Content, Page
from pincite.domain.errors import UnreadableFileError
from pincite.readers.mail.names import without_subject
from pincite.readers.mail.parts import file_name, forwarded, header, leaves, parse, payload, role, serialised
from pincite.readers.text.decoding import decode
from pincite.readers.text.plain import read_plain

_HEADERS = ("Subject", "From", "To", "Cc", "Bcc", "Date")


def _open(path: Path) -> EmailMessage:
    if path.suffix.lower() == ".msg":
        from pincite.readers.mail.msg import open_msg

        return open_msg(path)
    message = parse(path.read_bytes())
    if not any(name in message for name in (*_HEADERS, "Content-Type")):
        raise UnreadableFileError("it is not an email, whatever its name says")
    return message


def read_mail(path: Path) -> Content:
    message = _open(path)
    parts = list(leaves(message))
    blocks = [Block(f"{name}: {text}") for name in _HEADERS if (text := header(message, name))]
    if names := [_listed_name(part) for part in parts if role(part) == "attachment"]:
        blocks.append(Block(f"Attachments: {', '.join(names)}"))
    notices: list[str] = []
    for part in parts:
        if role(part) == "body" and payload(part).strip():
            body = _body(part)
            blocks += [block for page in body.pages for block in page.blocks]
            notices += body.notices
        elif role(part) == "logo":
            notices.append("Small pictures in its body are not read.")
    return Content((Page(1, tuple(blocks)),), notices=tuple(dict.fromkeys(notices)))


def attachments(path: Path) -> Iterator[tuple[str, bytes]]:
    for part in leaves(_open(path)):
        if role(part) == "attachment":
            inner = forwarded(part)
            yield file_name(part), payload(part) if inner is None else serialised(inner)


def _listed_name(part: MIMEPart) -> str:
    """An attached message may be closed to whoever reads this one, and its subject with it."""
    inner = forwarded(part)
    return file_name(part) if inner is None else without_subject(file_name(part), serialised(inner))


def _body(part: MIMEPart) -> Content:
    data, charset = payload(part), part.get_content_charset("")
    if part.get_content_subtype() == "html":
        from pincite.readers.text.markup import decode_html, read_html

        text = decode_html(data, charset)
        return read_html(f"<div>{text}</div>" if "<body" not in text.lower() else text)
    if part.get_content_subtype() == "rtf":
        from pincite.readers.office.rtf import read_rtf

        return read_rtf(data)
    return read_plain(decode(data, charset))
