"""Take the messages out of an Outlook mailbox, PST or OST, one at a time and from any place in it."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import pypff

from pincite.domain.errors import UnreadableFileError
from pincite.readers.mail.mailboxes import message_name
from pincite.readers.mail.outlook import ATTACHED_DATA, BINARY, Properties, as_email, named_properties
from pincite.readers.mail.parts import serialised

_NUMBERS = (0x0002, 0x0003, 0x0014, 0x0040)
_METHOD, _BY_VALUE = 0x3705, 1
_NAME_ENTRIES = 0x0003
_DAMAGED = "it is damaged in the mailbox"
_OUT_OF_REACH = "a message or object attached inside a mailbox is not read; save its message as MSG"


class Held(NamedTuple):
    position: int
    """How many messages come before it, or before the one that it belongs to."""
    name: str
    data: bytes | UnreadableFileError


class _Record(Properties):
    def __init__(
        self, records: Any, encoding: str = "", item: Any = None, names: Mapping[int, int] | None = None
    ) -> None:
        self._item, self._names = item, names or {}
        self._entries = {(entry.entry_type, entry.value_type): entry for entry in records.entries}
        numeric = ((key, entry.data) for (key, kind), entry in self._entries.items() if kind in _NUMBERS)
        super().__init__({key: int.from_bytes(data or b"", "little") for key, data in numeric}, encoding)

    def data(self, key: int, kind: int = BINARY) -> bytes:
        if (key, kind) == (ATTACHED_DATA, BINARY):
            return bytes(self._item.read_buffer(size)) if (size := self._item.size) else b""
        return bytes(entry.data or b"") if (entry := self._entries.get((key, kind))) else b""

    def recipients(self) -> list[Properties]:
        listed = self._item.recipients if isinstance(self._item, pypff.message) else None
        return [_Record(records, self.encoding) for records in listed.record_sets] if listed else []

    def attachments(self) -> list[Properties]:
        """Only files: libpff's Python binding cannot open an attached message."""
        items = self._item.attachments if self.attached else ()
        records = (_Record(item.get_record_set(0), self.encoding, item) for item in items)
        return [record for record in records if record.numbers.get(_METHOD, _BY_VALUE) == _BY_VALUE]

    @property
    def attached(self) -> int:
        """libpff gives a bare item for a class of message that it does not know."""
        return int(self._item.number_of_attachments) if isinstance(self._item, pypff.message) else 0

    def names(self) -> dict[int, int]:
        return dict(self._names)


def pst_messages(path: Path, start: int = 0) -> Iterator[Held]:
    """Each under the folders that it is in, from position `start` on. One that cannot be read costs only itself."""
    with path.open("rb") as file:
        mailbox = pypff.file()
        try:
            mailbox.open_file_object(file)
            root, table = mailbox.root_folder, mailbox.name_to_id_map
            names = named_properties(_Record(table.get_record_set(0)).data(_NAME_ENTRIES)) if table else {}
        except OSError as error:
            raise UnreadableFileError("it is cut short, damaged or not an Outlook mailbox") from error
        position = 0
        for prefix, folder, count in _folders(root, ""):
            for index in range(max(0, start - position), count):
                read = (
                    _message(folder, index, prefix, names)
                    if folder
                    else [(f"{prefix}contents", UnreadableFileError(_DAMAGED))]
                )
                yield from (Held(position + index, name, data) for name, data in read)
            position += count


def _folders(folder: Any, prefix: str) -> Iterator[tuple[str, Any, int]]:
    """Each with its number of messages. A damaged one is None, and counts as one."""
    try:
        count, folders = folder.number_of_sub_messages, list(folder.sub_folders)
        names = [(inner.name or "folder").replace("/", "-") for inner in folders]
    except OSError:
        yield prefix, None, 1
        return
    yield prefix, folder, count
    for inner, name in zip(folders, names, strict=True):
        yield from _folders(inner, f"{prefix}{name}/")


def _message(
    folder: Any, index: int, prefix: str, names: Mapping[int, int]
) -> list[tuple[str, bytes | UnreadableFileError]]:
    try:
        item = folder.get_sub_message(index)
        record = _Record(item.get_record_set(0), item=item, names=names)
        if record.is_bookkeeping():
            return []
        message = as_email(record)
        name = prefix + message_name(message)
        read: list[tuple[str, bytes | UnreadableFileError]] = [(name, serialised(message))]
        if record.attached > len(record.attachments()):
            read.append((f"{name} attached item", UnreadableFileError(_OUT_OF_REACH)))
    except (OSError, ValueError, LookupError, UnreadableFileError):
        return [(f"{prefix}message {index + 1}", UnreadableFileError(_DAMAGED))]
    return read
