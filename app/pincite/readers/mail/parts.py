"""The parts of an email: which is its body and which are attachments, inside any signature."""

import email
import email.policy
import mimetypes
import re
from collections.abc import Iterator
from email.headerregistry import HeaderRegistry
from email.message import EmailMessage, MIMEPart
from typing import Literal

from pincite.domain.errors import UnreadableFileError
from pincite.domain.text import scrub, squeeze

_SIGNATURES = frozenset(["pkcs7-signature", "x-pkcs7-signature", "pgp-signature"])
_WRAPPED = frozenset(["pkcs7-mime", "x-pkcs7-mime"])
_BODIES = ("text/plain", "text/html", "text/rtf")
MEETING = ("When", "Where")
"""An appointment has these headers, after "X-Meeting-"."""
_LARGEST_LOGO = 100_000
_SEALED = "it is sealed with S/MIME or PGP; save a decrypted copy"


def _policy() -> "email.policy.EmailPolicy[EmailMessage]":
    """Addresses are kept as written. Parsing them drops all after a semicolon, which Outlook puts between them."""
    registry = HeaderRegistry()
    registry.registry |= dict.fromkeys(["from", "to", "cc", "bcc", "sender"], registry.default_class)
    return email.policy.default.clone(header_factory=registry)


POLICY = _policy()


def parse(data: bytes) -> EmailMessage:
    return email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf"), policy=POLICY)


def serialised(message: MIMEPart) -> bytes:
    """With fixed boundaries, so that the same message always has the same hash."""
    for number, part in enumerate(message.walk()):
        if part.get_content_maintype() == "multipart" and not part.get_boundary():
            part.set_boundary(f"=_part_{number}_=")
    return message.as_bytes()


def header(message: MIMEPart, name: str) -> str:
    """A name's quotation marks stay only where it holds a separator."""
    text = _line(", ".join(message.get_all(name, [])))
    return text if name == "Subject" else re.sub(r'"([^",;]*)"(?= ?<)', r"\1", text)


def leaves(part: MIMEPart, *, is_whole: bool = True) -> Iterator[MIMEPart]:
    """`is_whole` says that the part is all of the message."""
    if is_whole and part.get_content_subtype() == "encrypted":
        raise UnreadableFileError(_SEALED)
    if is_whole and part.get_content_subtype() in _WRAPPED:
        yield from leaves(parse(_signed_content(payload(part))))
    elif part.get_content_maintype() != "multipart":
        yield part
    else:
        children = list(part.iter_parts())
        if part.get_content_subtype() == "alternative":
            # The last is the richest, and keeps its tables.
            children = [c for c in children if c.get_content_type() in _BODIES or c.is_multipart()][-1:] or children
        for child in children:
            yield from leaves(child, is_whole=False)


def _signed_content(data: bytes) -> bytes:
    """The signature is not checked."""
    if not data.startswith(b"\x30"):
        return data  # Outlook keeps a message that was signed in the clear as it came.
    from asn1crypto.cms import ContentInfo

    try:
        wrapper = ContentInfo.load(data)
        if wrapper["content_type"].native != "signed_data":
            raise UnreadableFileError(_SEALED)
        return bytes(wrapper["content"]["encap_content_info"]["content"].native)
    except (ValueError, TypeError) as error:
        raise UnreadableFileError("its S/MIME wrapping is damaged") from error


def role(part: MIMEPart) -> Literal["signature", "attachment", "body", "logo"]:
    if part.get_content_subtype() in _SIGNATURES:
        return "signature"
    if part.is_attachment():
        return "attachment"
    if part.get_content_type() in _BODIES and not part.get_filename():
        return "body"
    return "logo" if part.get_content_maintype() == "image" and len(payload(part)) < _LARGEST_LOGO else "attachment"


def forwarded(part: MIMEPart) -> MIMEPart | None:
    inner = part.get_payload(0) if part.get_content_type() == "message/rfc822" and part.is_multipart() else None
    return inner if isinstance(inner, MIMEPart) else None


def file_name(part: MIMEPart) -> str:
    name = _line(part.get_filename() or "")
    if (inner := forwarded(part)) is not None:
        return (name.removesuffix(".eml") or header(inner, "Subject")[:80] or "message").replace("/", "-") + ".eml"
    name = name.replace("\\", "/").rpartition("/")[2] or "attachment"
    return name if "." in name else name + (mimetypes.guess_extension(part.get_content_type()) or "")


def payload(part: MIMEPart) -> bytes:
    data = part.get_payload(decode=True)
    return data if isinstance(data, bytes) else b""


def _line(text: str) -> str:
    return squeeze(scrub(text.encode(errors="surrogateescape").decode(errors="replace")))
