"""Read an email's headers and body, and hand over its attachments."""

from collections.abc import Iterator
from email.message import EmailMessage, MIMEPart
from itertools import groupby
from pathlib import Path

from pincite.domain.documents import Block, Content, Page
from pincite.domain.errors import UnreadableFileError
from pincite.readers.mail.names import without_subject
from pincite.readers.mail.parts import MEETING, file_name, forwarded, header, leaves, parse, payload, role, serialised
from pincite.readers.mail.people import people_in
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
    fields = {name: header(message, name) for name in _HEADERS} | {"From": _sender(message)}
    blocks = [Block(f"{name}: {text}") for name, text in fields.items() if text]
    if names := [_listed_name(part) for part in parts if role(part) == "attachment"]:
        blocks.append(Block(f"Attachments: {', '.join(names)}"))
    blocks += [Block(f"{name}: {text}") for name in MEETING if (text := header(message, f"X-Meeting-{name}"))]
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
        return read_html(f"<div>{text}</div>" if "<body" not in text.lower() else text, is_mail=True)
    if part.get_content_subtype() == "rtf":
        from pincite.readers.office.rtf import read_rtf

        return read_rtf(data)
    return read_plain(_parted(decode(data, charset)))


def _parted(text: str) -> str:
    """With an empty line wherever a quotation starts or ends, so that a reply is not run into what it answers."""
    by_depth = groupby(text.split("\n"), lambda line: line[: len(line) - len(line.lstrip("> "))].count(">"))
    return "\n\n".join("\n".join(lines) for _, lines in by_depth)


def _sender(message: EmailMessage) -> str:
    """An assistant who sends for someone is named too, but a mailing list is not."""
    author, agent = header(message, "From"), header(message, "Sender")
    names = [{person.name for person in people_in(text) if person.name != person.address} for text in (author, agent)]
    is_assistant = names[1] and names[0] != names[1] and "List-Id" not in message
    return f"{agent} on behalf of {author}" if author and is_assistant else author
