"""Take the messages out of an Outlook mailbox, PST or OST."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pypff

from pincite.domain.errors import UnreadableFileError
from pincite.readers.mail.mailboxes import message_name
from pincite.readers.mail.outlook import ATTACHED_DATA, BINARY, Properties, as_email
from pincite.readers.mail.parts import serialised

_NUMBERS = (0x0002, 0x0003, 0x0014, 0x0040)
_METHOD, _BY_VALUE = 0x3705, 1
_DAMAGED = "it is damaged in the mailbox"
_OUT_OF_REACH = "a message or object attached inside a mailbox is not read; save its message as MSG"


class _Record(Properties):
    def __init__(self, records: Any, encoding: str = "", item: Any = None) -> None:
        self._item = item
        self._entries = {(entry.entry_type, entry.value_type): entry for entry in records.entries}
        numeric = ((key, entry.data) for (key, kind), entry in self._entries.items() if kind in _NUMBERS)
        super().__init__({key: int.from_bytes(data or b"", "little") for key, data in numeric}, encoding)

    def data(self, key: int, kind: int = BINARY) -> bytes:
        if (key, kind) == (ATTACHED_DATA, BINARY):
            return bytes(self._item.read_buffer(size)) if (size := self._item.size) else b""
        return bytes(entry.data or b"") if (entry := self._entries.get((key, kind))) else b""

    def recipients(self) -> list[Properties]:
        listed = self._item.recipients
        return [_Record(records, self.encoding) for records in listed.record_sets] if listed else []

    def attachments(self) -> list[Properties]:
        """Only files: libpff's Python binding cannot open an attached message."""
        records = (_Record(item.get_record_set(0), self.encoding, item) for item in self._item.attachments)
        return [record for record in records if record.numbers.get(_METHOD, _BY_VALUE) == _BY_VALUE]


def pst_messages(path: Path) -> Iterator[tuple[str, bytes | UnreadableFileError]]:
    """Each under the folders that it is in. One that cannot be read costs only itself."""
    with path.open("rb") as file:
        mailbox = pypff.file()
        try:
            mailbox.open_file_object(file)
            root = mailbox.root_folder
        except OSError as error:
            raise UnreadableFileError("it is cut short, damaged or not an Outlook mailbox") from error
        yield from _folder(root, "")


def _folder(folder: Any, prefix: str) -> Iterator[tuple[str, bytes | UnreadableFileError]]:
    try:
        messages, folders = folder.number_of_sub_messages, list(folder.sub_folders)
        names = [(inner.name or "folder").replace("/", "-") for inner in folders]
    except OSError:
        yield f"{prefix}contents", UnreadableFileError(_DAMAGED)
        return
    for index in range(messages):
        try:
            item = folder.get_sub_message(index)
            record = _Record(item.get_record_set(0), item=item)
            message = as_email(record)
            name, left_out = prefix + message_name(message), item.number_of_attachments - len(record.attachments())
            yield name, serialised(message)
        except (OSError, ValueError, UnreadableFileError):
            yield f"{prefix}message {index + 1}", UnreadableFileError(_DAMAGED)
        else:
            yield from [(f"{name} attached item", UnreadableFileError(_OUT_OF_REACH))] * bool(left_out)
    for inner, name in zip(folders, names, strict=True):
        yield from _folder(inner, f"{prefix}{name}/")
