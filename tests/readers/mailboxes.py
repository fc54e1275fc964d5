"""Write a small but true Outlook mailbox, after Microsoft's [MS-PST]. No free program does."""

import struct
import zlib
from itertools import accumulate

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


class Mailbox:
    def __init__(self, path):
        self._file = path.open("wb")
        self._file.write(bytes(0x4800))
        self._blocks, self._nodes, self._count = [], [], 0x100

    def write(self, folders, names=()):
        """`folders` maps a name to messages. A message maps property numbers to values, and bytes are ANSI text."""
        self._node(0x21, 0, self._properties({0x3001: "Mail"}))
        entries = b"".join(struct.pack("<IHH", name, 6, index) for index, name in enumerate(names))
        self._node(
            0x61, 0, self._properties({1: 251, 2: bytearray(16), 3: bytearray(entries or bytes(8)), 4: bytearray(4)})
        )
        self._node(_ROOT, _ROOT, self._properties({0x3001: "Root"}))
        self._node(_ROOT + 11, 0, self._table([self._folder(name, messages) for name, messages in folders.items()]))
        self._node(_ROOT + 12, 0, self._table([]))
        nodes, blocks = self._tree(sorted(self._nodes), "<QQQII", 0x81), self._tree(self._blocks, "<QQHHI", 0x80)
        header = bytearray(564)
        struct.pack_into("<4sI2sHHBB", header, 0, b"!BDN", 0, b"SM", 23, 19, 1, 1)
        struct.pack_into("<Q24x4QB", header, 184, self._file.tell(), *nodes, *blocks, 2)
        header[512] = 0x80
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

    def _node(self, number, parent, content):
        heap, long_values = content
        inner = [struct.pack("<QQQ", key, self._data(data), 0) for key, data in long_values.items()]
        listing = self._block(struct.pack("<BBHI", 2, 0, len(inner), 0) + b"".join(inner), 2) if inner else 0
        self._nodes.append((number, self._block(heap), listing, parent, 0))

    def _properties(self, values):
        records, items, long_values = b"", [], {}
        for key, value in sorted(values.items()):
            if isinstance(value, int) and value < 2**32:
                records += struct.pack("<HHI", key, 0x0003, value)
                continue
            kind = {str: 0x001F, bytes: 0x001E, bytearray: 0x0102, int: 0x0040}[type(value)]
            data = value.encode("utf-16-le") if kind == 0x1F else struct.pack("<Q", value) if kind == 0x40 else value
            if len(data) > 1000:
                long_values[place := (len(long_values) + 1) << 5 | 0x1F] = data
            else:
                items.append(bytes(data))
                place = (len(items) + 2) << 5
            records += struct.pack("<HHI", key, kind, place)
        return _heap(0xBC, [struct.pack("<4BI", 0xB5, 2, 6, 0, 0x40), records, *items]), long_values

    def _table(self, numbers):
        """Of up to 400 rows, each with only its node's number."""
        places = (0x60, 0x80) if numbers else (0, 0)
        head = struct.pack("<BB4HIII", 0x7C, 1, 4, 4, 4, 5, 0x40, places[1], 0) + struct.pack(
            "<HHHBB", 3, 0x67F2, 0, 4, 0
        )
        index = b"".join(struct.pack("<II", number, row) for row, number in enumerate(numbers))
        rows = b"".join(struct.pack("<IB", number, 0x80) for number in numbers)
        return _heap(0x7C, [head, struct.pack("<4BI", 0xB5, 4, 4, 0, places[0]), *filter(None, [index, rows])]), {}

    def _data(self, data):
        parts = [self._block(data[at : at + _BLOCK]) for at in range(0, len(data), _BLOCK)]
        return self._block(struct.pack(f"<BBHI{len(parts)}Q", 1, 1, len(parts), len(data), *parts), 2)

    def _block(self, data, internal=0):
        number, offset = 4 * (len(self._blocks) + 1) | internal, self._file.tell()
        trailer = struct.pack("<HHIQ", len(data), _signature(offset, number), _crc(data), number)
        self._file.write(data + bytes(-(len(data) + 16) % 64) + trailer)
        self._blocks.append((number, offset, len(data), 2, 0))
        return number

    def _tree(self, entries, form, kind, level=0):
        size, above = struct.calcsize(form), []
        for start in range(0, len(entries), 488 // size):
            own = entries[start : start + 488 // size]
            self._file.write(bytes(-self._file.tell() % 512))
            number, offset = self._number(0), self._file.tell()
            page = b"".join(struct.pack(form, *entry) for entry in own).ljust(488, b"\0")
            page += struct.pack("<4BI", len(own), 488 // size, size, level, 0)
            self._file.write(page + struct.pack("<BBHIQ", kind, kind, _signature(offset, number), _crc(page), number))
            above.append((own[0][0], number, offset))
        return above[0][1:] if len(above) == 1 else self._tree(above, "<QQQ", kind, level + 1)
