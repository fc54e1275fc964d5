"""Read an email's headers and body, and hand over its attachments."""

import email
import email.policy
import mimetypes
from collections.abc import Iterator
from email.message import EmailMessage, MIMEPart
from pathlib import Path

from pincite.domain.documents import Block, Content, Page
from pincite.domain.errors import UnreadableFileError
from pincite.domain.text import scrub, squeeze
from pincite.readers.text.plain import decode, read_plain

_HEADERS = ("Subject", "From", "To", "Cc", "Bcc", "Date")
_SIGNATURES = frozenset(["pkcs7-signature", "x-pkcs7-signature", "pgp-signature"])
_SEALED = frozenset(["pkcs7-mime", "x-pkcs7-mime", "encrypted"])
_LARGEST_LOGO = 100_000


def _open(path: Path) -> EmailMessage:
    if path.suffix.lower() == ".msg":
        from pincite.readers.mail.outlook import outlook_message

        return outlook_message(path)
    message = email.message_from_bytes(path.read_bytes().removeprefix(b"\xef\xbb\xbf"), policy=email.policy.default)
    if not any(name in message for name in (*_HEADERS, "Content-Type")):
        raise UnreadableFileError("it is not an email, whatever its name says")
    if message.get_content_subtype() in _SEALED:
        raise UnreadableFileError("it is sealed with S/MIME or PGP; save a decrypted copy")
    return message


def read_mail(path: Path) -> Content:
    message = _open(path)
    blocks = [Block(f"{name}: {text}") for name in _HEADERS if (text := _line(", ".join(message.get_all(name, []))))]
    if names := [_file_name(part) for part in _parts(message) if _role(part) == "attachment"]:
        blocks.append(Block(f"Attachments: {', '.join(names)}"))
    notices: list[str] = []
    for part in _parts(message):
        if _role(part) == "body" and (text := _text(part)).strip():
            body = _html(text) if part.get_content_subtype() == "html" else read_plain(text)
            blocks += [block for page in body.pages for block in page.blocks]
            notices += body.notices
        elif _role(part) == "logo":
            notices.append("Small pictures in its body are not read.")
    return Content((Page(1, tuple(blocks)),), notices=tuple(dict.fromkeys(notices)))


def attachments(path: Path) -> Iterator[tuple[str, bytes]]:
    for part in _parts(_open(path)):
        if _role(part) == "attachment":
            inner = _forwarded(part)
            yield _file_name(part), _bytes(part) if inner is None else _serialised(inner)


def _serialised(message: MIMEPart) -> bytes:
    """With fixed boundaries, so that the same message always has the same hash."""
    for number, part in enumerate(message.walk()):
        if part.get_content_maintype() == "multipart" and not part.get_boundary():
            part.set_boundary(f"=_part_{number}_=")
    return message.as_bytes()


def _html(text: str) -> Content:
    from pincite.readers.text.markup import read_html

    return read_html(f"<div>{text}</div>" if "<body" not in text.lower() else text)


def _line(text: str) -> str:
    return squeeze(scrub(text.encode(errors="surrogateescape").decode(errors="replace")))


def _parts(part: MIMEPart) -> Iterator[MIMEPart]:
    if part.get_content_maintype() != "multipart":
        yield part
        return
    children = list(part.iter_parts())
    if part.get_content_subtype() == "alternative":
        # The last is the richest, and keeps its tables.
        shown = [c for c in children if c.get_content_type() in ("text/plain", "text/html") or c.is_multipart()]
        children = shown[-1:] or children
    for child in children:
        yield from _parts(child)


def _role(part: MIMEPart) -> str:
    if part.get_content_subtype() in _SIGNATURES:
        return "signature"
    if part.is_attachment():
        return "attachment"
    if part.get_content_type() in ("text/plain", "text/html") and not part.get_filename():
        return "body"
    return "logo" if part.get_content_maintype() == "image" and len(_bytes(part)) < _LARGEST_LOGO else "attachment"


def _forwarded(part: MIMEPart) -> MIMEPart | None:
    inner = part.get_payload(0) if part.get_content_type() == "message/rfc822" and part.is_multipart() else None
    return inner if isinstance(inner, MIMEPart) else None


def _file_name(part: MIMEPart) -> str:
    name = _line(part.get_filename() or "")
    if (inner := _forwarded(part)) is not None:
        return (name.removesuffix(".eml") or _line(inner.get("Subject", ""))[:80] or "message").replace(
            "/", "-"
        ) + ".eml"
    name = name.replace("\\", "/").rpartition("/")[2] or "attachment"
    return name if "." in name else name + (mimetypes.guess_extension(part.get_content_type()) or "")


def _bytes(part: MIMEPart) -> bytes:
    data = part.get_payload(decode=True)
    return data if isinstance(data, bytes) else b""


def _text(part: MIMEPart) -> str:
    charset = part.get_content_charset() or "utf-8"
    # Mail programs name the older standard and send its Windows superset.
    charset = {"gb2312": "gb18030", "iso-8859-1": "cp1252"}.get(charset, charset)
    try:
        return _bytes(part).decode(charset)
    except (LookupError, UnicodeDecodeError):
        return decode(_bytes(part))
