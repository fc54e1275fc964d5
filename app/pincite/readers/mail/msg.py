"""Open an Outlook MSG file, which keeps each property in a stream of its own."""

import struct
from email.message import EmailMessage
from pathlib import Path
from typing import Any

import olefile

from pincite.domain.errors import UnreadableFileError
from pincite.readers.mail.outlook import ATTACHED_DATA, BINARY, Properties, as_email, named_properties

_TABLE = "__properties_version1.0"
_NAMES = "__nameid_version1.0/__substg1.0_00030102"


class _Storage(Properties):
    def __init__(self, file: Any, prefix: str, header_size: int, encoding: str = "") -> None:
        self._file, self._prefix = file, prefix
        table = self._stream(_TABLE)[header_size:]
        entries = struct.iter_unpack("<HHIQ", table[: len(table) // 16 * 16])
        super().__init__({key: value for _, key, _, value in entries}, encoding)

    def data(self, key: int, kind: int = BINARY) -> bytes:
        return self._stream(f"__substg1.0_{key:04X}{kind:04X}")

    def recipients(self) -> list[Properties]:
        return self._children("recip")

    def attachments(self) -> list[Properties]:
        return self._children("attach")

    def names(self) -> dict[int, int]:
        return named_properties(bytes(self._file.openstream(_NAMES).read())) if self._file.exists(_NAMES) else {}

    def attached_message(self) -> Properties | None:
        inner = f"{self._prefix}__substg1.0_{ATTACHED_DATA:04X}000D/"
        return _Storage(self._file, inner, 24, self.encoding) if self._file.exists(inner + _TABLE) else None

    def _stream(self, name: str) -> bytes:
        path = self._prefix + name
        return bytes(self._file.openstream(path).read()) if self._file.exists(path) else b""

    def _children(self, kind: str) -> list[Properties]:
        depth, start = self._prefix.count("/"), f"{self._prefix}__{kind}"
        paths = ("/".join(path) for path in self._file.listdir(streams=False, storages=True) if len(path) == depth + 1)
        return [_Storage(self._file, f"{path}/", 8, self.encoding) for path in paths if path.startswith(start)]


def open_msg(path: Path) -> EmailMessage:
    try:
        with olefile.OleFileIO(str(path)) as file:
            if not file.exists(_TABLE):
                raise UnreadableFileError("it is not an Outlook message, whatever its name says")
            return as_email(_Storage(file, "", 32))
    except OSError as error:
        raise UnreadableFileError("it is damaged, or not an Outlook message") from error
