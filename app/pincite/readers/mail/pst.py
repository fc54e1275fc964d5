"""Take the messages out of an Outlook mailbox, PST or OST, one at a time and from any place in it.

Properties and tables are as in section 2.3 of Microsoft's [MS-PST].
"""

import struct
from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from pincite.domain.errors import UnreadableFileError
from pincite.readers.mail.mailboxes import message_name
from pincite.readers.mail.outlook import ATTACHED_DATA, BINARY, Properties, as_email, named_properties
from pincite.readers.mail.parts import serialised
from pincite.readers.mail.pst_nodes import DamagedError, Node, Nodes

_NAME_MAP, _ROOT_FOLDER, _RECIPIENTS = 0x61, 0x122, 0x692
_MESSAGE, _ATTACHMENT = 0x04, 0x05
_SHORT_NUMBERS, _LONG_NUMBERS, _OBJECT = (0x0002, 0x0003), (0x0014, 0x0040), 0x000D
_NAME_ENTRIES, _FOLDER_NAME = 0x0003, 0x3001
_METHOD, _BY_VALUE, _EMBEDDED = 0x3705, 1, 5
_DEEPEST_FOLDER = 100
_BROKEN = (ValueError, LookupError, struct.error)
_DAMAGED = "it is damaged in the mailbox"
_OUT_OF_REACH = "it is a link or an embedded object, which is not read"


class Held(NamedTuple):
    position: int
    """The id of its message. Ids rise through the mailbox."""
    name: str
    data: bytes | UnreadableFileError


class _Heap:
    """The values of one node: the short ones in its own blocks, and the long ones in nodes inside it."""

    def __init__(self, nodes: Nodes, node: Node) -> None:
        self.nodes, self._node, self._blocks = nodes, node, nodes.blocks(node)
        _, signature, _, root = struct.unpack_from("<HBBI", self._blocks[0])
        if signature != 0xEC:
            raise DamagedError
        self._root = self.value(root)

    @cached_property
    def inner(self) -> dict[int, Node]:
        return self.nodes.inside(self._node)

    def value(self, place: int) -> bytes:
        return b"".join(self._parts(place))

    def properties(self) -> dict[tuple[int, int], int]:
        """By number and type, each a short number or the place of its value."""
        *_, levels, root = struct.unpack_from("<4BI", self._root)
        places = [root]
        for _ in range(levels):
            below = (place for own in places for _, place in struct.iter_unpack("<HI", self.value(own)))
            places = list(dict.fromkeys(below))
        records = (record for own in places for record in struct.iter_unpack("<HHI", self.value(own)))
        return {(key, kind): value for key, kind, value in records}

    def rows(self) -> Iterator[dict[tuple[int, int], int]]:
        """Of a table, in the form of `properties`."""
        count, present_at, size, place = struct.unpack_from("<xB4xHH4xI", self._root)
        columns = list(struct.iter_unpack("<HHHBB", self._root[22 : 22 + 8 * count]))
        for block in self._parts(place):
            for row in (block[at : at + size] for at in range(0, len(block) - size + 1, size)):
                yield {
                    (key, kind): int.from_bytes(row[at : at + width], "little")
                    for kind, key, at, width, bit in columns
                    if width <= 4 and row[present_at + bit // 8] & 0x80 >> bit % 8
                }

    def _parts(self, place: int) -> list[bytes]:
        if not place:
            return []
        if place & 0x1F:
            return self.nodes.blocks(self.inner[place])
        number, index = divmod(place >> 5, 1 << (14 if self.nodes.has_large_pages else 11))
        block = self._blocks[number]
        start, end = struct.unpack_from("<HH", block, int.from_bytes(block[:2], "little") + 2 + 2 * index)
        return [block[start:end]]


class _Record(Properties):
    def __init__(
        self,
        heap: _Heap,
        encoding: str = "",
        names: Mapping[int, int] | None = None,
        row: dict[tuple[int, int], int] | None = None,
    ) -> None:
        self._heap, self._names = heap, names or {}
        self._places = heap.properties() if row is None else row
        numbers = {key: value for (key, kind), value in self._places.items() if kind in _SHORT_NUMBERS}
        long_ones = ((key, kind) for key, kind in self._places if kind in _LONG_NUMBERS)
        super().__init__(
            numbers | {key: int.from_bytes(self.data(key, kind), "little") for key, kind in long_ones}, encoding
        )

    def data(self, key: int, kind: int = BINARY) -> bytes:
        return self._heap.value(self._places.get((key, kind), 0))

    def recipients(self) -> list[Properties]:
        node = self._heap.inner.get(_RECIPIENTS)
        table = _Heap(self._heap.nodes, node) if node and node.data else None
        return [_Record(table, self.encoding, row=row) for row in table.rows()] if table else []

    @cached_property
    def attached(self) -> "list[_Record]":
        own = (node for _, node in sorted(self._heap.inner.items()) if node.kind == _ATTACHMENT)
        return [_Record(_Heap(self._heap.nodes, node), self.encoding, self._names) for node in own]

    def attachments(self) -> list[Properties]:
        return [one for one in self.attached if one.numbers.get(_METHOD, _BY_VALUE) in (_BY_VALUE, _EMBEDDED)]

    def attached_message(self) -> Properties | None:
        if self.numbers.get(_METHOD) != _EMBEDDED:
            return None
        node = self._heap.inner[int.from_bytes(self.data(ATTACHED_DATA, _OBJECT)[:4], "little")]
        return _Record(_Heap(self._heap.nodes, node), self.encoding, self._names)

    def names(self) -> dict[int, int]:
        return dict(self._names)


def pst_messages(path: Path, start: int = 0) -> Iterator[Held]:
    """Each under the folders that it is in, from position `start` on. One that cannot be read costs only itself."""
    with path.open("rb") as file:
        try:
            nodes = Nodes(file)
            table = nodes.node(_NAME_MAP)
            names = named_properties(_Record(_Heap(nodes, table)).data(_NAME_ENTRIES)) if table else {}
        except _BROKEN as error:
            raise UnreadableFileError("it is cut short, damaged or not an Outlook mailbox") from error
        folders = cache(lambda number: _folders(nodes, number))
        for node in nodes.from_on(start):
            if isinstance(node, int):
                yield Held(node, f"messages from {node >> 5}", UnreadableFileError(_DAMAGED))
            elif node.kind == _MESSAGE:
                yield from _message(nodes, node, folders(node.parent), names)


def _folders(nodes: Nodes, number: int) -> str:
    """The path of a folder. The messages of one that is damaged are still read."""
    path = ""
    for _ in range(_DEEPEST_FOLDER):
        if number == _ROOT_FOLDER:
            return path
        try:
            if not (folder := nodes.node(number)):
                break
            name = _Record(_Heap(nodes, folder)).text(_FOLDER_NAME) or "folder"
        except _BROKEN:
            break
        path, number = f"{name.replace('/', '-')}/{path}", folder.parent
    return f"Lost items/{path}"


def _message(nodes: Nodes, node: Node, prefix: str, names: Mapping[int, int]) -> list[Held]:
    try:
        record = _Record(_Heap(nodes, node), names=names)
        if record.is_bookkeeping():
            return []
        message = as_email(record)
        name = prefix + message_name(message)
        read = [Held(node.id, name, serialised(message))]
        if len(record.attached) > len(record.attachments()):
            read.append(Held(node.id, f"{name} attached item", UnreadableFileError(_OUT_OF_REACH)))
    except (*_BROKEN, UnreadableFileError) as error:
        reason = error if isinstance(error, UnreadableFileError) else UnreadableFileError(_DAMAGED)
        return [Held(node.id, f"{prefix}message {node.id >> 5}", reason)]
    return read
