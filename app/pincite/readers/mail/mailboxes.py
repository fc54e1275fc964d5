"""Take the messages out of an mbox file."""

import mailbox
import re
from collections.abc import Iterator
from contextlib import closing
from email.message import EmailMessage
from email.parser import BytesHeaderParser
from pathlib import Path

from pincite.domain.errors import UnreadableFileError
from pincite.readers.mail.parts import POLICY, header

_ESCAPED_FROM = re.compile(rb"^>(>*From )", re.M)


def message_name(message: EmailMessage) -> str:
    """Rules and holds may use it. It is never shown: see `names.without_subject`."""
    sent = getattr(message["Date"], "datetime", None)
    subject = re.sub(r"[/\\]", "-", header(message, "Subject"))[:80].strip(". ") or "message"
    return f"{sent:%Y-%m-%d %H%M} {subject}.eml" if sent else f"{subject}.eml"


def mbox_messages(path: Path) -> Iterator[tuple[str, bytes]]:
    with path.open("rb") as file:
        if not file.read(1024).lstrip().startswith(b"From "):
            raise UnreadableFileError("it is not an mbox mailbox, whatever its name says")
    with closing(mailbox.mbox(path, create=False)) as box:
        for key in box.iterkeys():
            data = _ESCAPED_FROM.sub(rb"\1", box.get_bytes(key))
            yield message_name(BytesHeaderParser(policy=POLICY).parsebytes(data)), data
