"""Write a small but true Outlook mailbox, after Microsoft's [MS-PST]. No free program does."""

import struct
import zlib
from itertools import accumulate

from pincite.readers.mail.pst_nodes import _MIRRORED, _SCRAMBLED

_ROOT = 0x122
_BLOCK = 8176


def _crc(data):
    return zlib.crc32(data, 0xFFFFFFFF) ^ 0xFFFFFFFF


def _signature(offset, block):
    mixed = (offset ^ block) & 0xFFFFFFFF
    return (mixed >> 16 ^ mixed) & 0xFFFF


def _heap(kind, items):
    """Item n, counted from 1, is known as n << 5. The first is the heap's root."""
    ends = list(accumulate(map(len, items), initial=12))
    body = b"".join(items) + bytes(ends[-1] % 2)
    page_map = struct.pack(f"<HH{len(ends)}H", len(items), 0, *ends)
    return struct.pack("<HBBII", 12 + len(body), 0xEC, kind, 0x20, 0) + body + page_map


def _cycled(data, number):
    """Section 5.2 of the specification, byte by byte."""
    key, result = (number ^ number >> 16) & 0xFFFF, bytearray()
    for byte in data:
        low, high = key & 0xFF, key >> 8 & 0xFF
        byte = _MIRRORED[(_SCRAMBLED[(byte + low) & 0xFF] + high) & 0xFF]
        result.append((_SCRAMBLED.index((byte - high) & 0xFF) - low) & 0xFF)
        key += 1
    return bytes(result)


class Mailbox:
    def __init__(self, path, hole=0, *, is_ansi=False, scrambling=0):
        """`hole` bytes are left empty before its contents."""
        self._file = path.open("wb")
        self._file.seek(0x4800 + hole // 512 * 512)
        self._blocks, self._nodes, self._count = [], [], 0x100
        self._is_ansi, self._scrambling, self._word = is_ansi, scrambling, "I" if is_ansi else "Q"

    def write(self, folders, names=()):
        """`folders` maps a name to messages. A message maps property numbers to values, and bytes are ANSI text.

        Under "attached" it may have attachments, each of which may have a "message".
        """
        self._node(0x21, 0, self._properties({0x3001: "Mail"}))
        entries = b"".join(struct.pack("<IHH", name, 6, index) for index, name in enumerate(names))
        self._node(
            0x61, 0, self._properties({1: 251, 2: bytearray(16), 3: bytearray(entries or bytes(8)), 4: bytearray(4)})
        )
        self._node(_ROOT, _ROOT, self._properties({0x3001: "Root"}))
        self._node(_ROOT + 11, 0, self._table([self._folder(name, messages) for name, messages in folders.items()]))
        self._node(_ROOT + 12, 0, self._table([]))
        forms = ("<IIII", "<IIHH") if self._is_ansi else ("<QQQI4x", "<QQHH4x")
        nodes, blocks = self._tree(sorted(self._nodes), forms[0], 0x81), self._tree(self._blocks, forms[1], 0x80)
        header = bytearray(564)
        struct.pack_into("<4sI2sHHBB", header, 0, b"!BDN", 0, b"SM", 14 if self._is_ansi else 23, 19, 1, 1)
        root = ("<I12x4IB", 168) if self._is_ansi else ("<Q24x4QB", 184)
        struct.pack_into(root[0], header, root[1], self._file.tell(), *nodes, *blocks, 2)
        struct.pack_into("BB", header, 460 if self._is_ansi else 512, 0x80, self._scrambling)
        struct.pack_into("<I", header, 4, _crc(header[8:479]))
        struct.pack_into("<I", header, 524, _crc(header[8:524]))
        self._file.seek(0)
        self._file.write(header)
        self._file.close()

    def _folder(self, name, messages):
        own, held = self._number(0x02), []
        self._node(own, _ROOT, self._properties({0x3001: name}))
        for message in messages:
            held.append(self._number(0x04))
            self._node(held[-1], own, self._properties({0x001A: "IPM.Note", **message}))
        self._node(own + 11, 0, self._table([]))
        self._node(own + 12, 0, self._table(held))
        return own

    def _number(self, kind):
        self._count += 1
        return self._count << 5 | kind

    def _node(self, number, parent, blocks):
        self._nodes.append((number, *blocks, parent))

    def _properties(self, values):
        """The block of its heap, and that of its inner nodes."""
        records, items, inner = b"", [], {}
        if attached := values.pop("attached", ()):
            inner = {self._number(0x05): self._properties(dict(one)) for one in attached}
            inner[0x671] = self._table(list(inner))
        if message := values.pop("message", None):
            inner[number := self._number(0x04)] = self._properties(dict(message))
            values |= {0x3701: (number, 0), 0x3705: 5}
        for key, value in sorted(values.items()):
            if isinstance(value, int) and value < 2**32:
                records += struct.pack("<HHI", key, 0x0003, value)
                continue
            kind = {str: 0x001F, bytes: 0x001E, bytearray: 0x0102, int: 0x0040, tuple: 0x000D}[type(value)]
            data = value.encode("utf-16-le") if kind == 0x1F else struct.pack("<Q", value) if kind == 0x40 else value
            if len(data) > 1000:
                inner[place := self._number(0x1F)] = self._data(data), 0
            else:
                items.append(struct.pack("<II", *data) if kind == 0x0D else bytes(data))
                place = (len(items) + 2) << 5
            records += struct.pack("<HHI", key, kind, place)
        listed = b"".join(struct.pack(f"<3{self._word}", key, *blocks) for key, blocks in sorted(inner.items()))
        head = struct.pack("<BBH" if self._is_ansi else "<BBH4x", 2, 0, len(inner))
        heap = _heap(0xBC, [struct.pack("<4BI", 0xB5, 2, 6, 0, 0x40), records, *items])
        return self._block(heap), self._block(head + listed, 2) if inner else 0

    def _table(self, numbers):
        """Of up to 400 rows, each with only its node's number."""
        places = (0x60, 0x80) if numbers else (0, 0)
        head = struct.pack("<BB4HIIIHHHBB", 0x7C, 1, 4, 4, 4, 5, 0x40, places[1], 0, 3, 0x67F2, 0, 4, 0)
        form = "<IH" if self._is_ansi else "<II"
        index = b"".join(struct.pack(form, number, row) for row, number in enumerate(numbers))
        rows = b"".join(struct.pack("<IB", number, 0x80) for number in numbers)
        tree = struct.pack("<4BI", 0xB5, 4, struct.calcsize(form) - 4, 0, places[0])
        return self._block(_heap(0x7C, [head, tree, *filter(None, [index, rows])])), 0

    def _data(self, data):
        parts = [self._block(data[at : at + _BLOCK]) for at in range(0, len(data), _BLOCK)]
        return self._block(struct.pack(f"<BBHI{len(parts)}{self._word}", 1, 1, len(parts), len(data), *parts), 2)

    def _block(self, data, internal=0):
        number, offset = 4 * (len(self._blocks) + 1) | internal, self._file.tell()
        if self._scrambling and not internal:
            data = data.translate(_SCRAMBLED) if self._scrambling == 1 else _cycled(data, number)
        trailer = struct.pack("<HH", len(data), _signature(offset, number)) + self._check(data, number)
        self._file.write(data + bytes(-(len(data) + len(trailer)) % 64) + trailer)
        self._blocks.append((number, offset, len(data), 2))
        return number

    def _check(self, data, number):
        return struct.pack("<II", number, _crc(data)) if self._is_ansi else struct.pack("<IQ", _crc(data), number)

    def _tree(self, entries, form, kind, level=0):
        size, room, above = struct.calcsize(form), 496 if self._is_ansi else 488, []
        for start in range(0, len(entries), room // size):
            own = entries[start : start + room // size]
            self._file.write(bytes(-self._file.tell() % 512))
            number, offset = self._number(0), self._file.tell()
            page = b"".join(struct.pack(form, *entry) for entry in own).ljust(room, b"\0")
            page += struct.pack("4B" if self._is_ansi else "4B4x", len(own), room // size, size, level)
            trailer = struct.pack("<BBH", kind, kind, _signature(offset, number)) + self._check(page, number)
            self._file.write(page + trailer)
            above.append((own[0][0], number, offset))
        return above[0][1:] if len(above) == 1 else self._tree(above, f"<3{self._word}", kind, level + 1)
