"""The nodes and blocks of an Outlook mailbox, after section 2.2 of Microsoft's [MS-PST].

Each is looked up in the file's own indexes when it is wanted, so a mailbox of any size opens at once.
"""

import struct
import zlib
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from typing import BinaryIO, NamedTuple

from pincite.readers import limits

# The specification's two tables for scrambling blocks, from its section 5.
_SCRAMBLED = bytes.fromhex(
    "41361362a8216ebbf416cc047f64e85d1ef2cb2a74c55e35d295479e962d9a884c7d843fdbac31b6485ff6c4d8398be7233b388e"
    "c8c1df25b120a546604e9cfbaad35651457c550007c92b9d859b09a08fadb30f63ab894bd7a7155a716642bf264a6b98faea7753"
    "b270052cfd593a867ece06eb827857c78d43afb41cd45bcde2e9274fc3087280cfb0eff5286dbe304d3492d50e3c2232e5e4f99f"
    "c2d10a8112e1ee918376e397e6618a1779a4b7dc907a5c8c02a6ca69de501a1193b9528758fced1d37491b6ae0293399bd6cd994"
    "f340546ff0c673b8d63e6518441fdd6710f10c19ecae03a1147ba90bfff8a3c0a201f72ebc2468750dfeba2fb5d0da3d"
)
_MIRRORED = bytes.fromhex(
    "14530f56b3c87a9ceb65481716159f02cc547c83000d0c0ba262a876dbd9edc7c5a4dcac8574d6d0a79bae9a967166c36399b8dd"
    "73928e847da55ed15d93b1575150808952944f4e0a6bbc8d7f6e47464140440111cb033ff7f4e1a98f3c3af9fbf0193082092ec9"
    "9da08649ee6f4d6dc42d813425871b88aafc06a11238fd4c4272641337246a757743ffe6b44b365ce4d8353d45b92cecb7312b29"
    "0768a30e697b189e2139be281a5b78f523ca2ab0af3efe048ce7e5983295d3f64ae8a6eae9f3d52f7020f21f0567ad5510cecde3"
    "273bdabad7c226d4911dd21c2233f8faf15aefcf90b68bb5bdc0bf08971e6ce261e0c6c159abbb58de5fdf60797eb28a"
)
_PLAIN = bytes.maketrans(_SCRAMBLED, bytes(range(256)))
_PERMUTED, _CYCLIC = 1, 2
_PAGES_KEPT = 4096


class DamagedError(ValueError):
    """Some part of the mailbox is not where, or not what, the rest says."""


class _Layout(NamedTuple):
    word: str
    """The `struct` code of an id or an offset."""
    roots_at: int
    scrambling_at: int
    page_size: int
    counts_at: int
    counts: str
    """A page's number of entries, their size, and its level."""


_ANSI = _Layout("I", 184, 461, 512, 496, "<BxBB")
_UNICODE = _Layout("Q", 216, 513, 512, 488, "<BxBB")
_LARGE_PAGES = _Layout("Q", 216, 513, 4096, 4056, "<HxxBB")
_LAYOUTS = {14: _ANSI, 15: _ANSI, 21: _UNICODE, 23: _UNICODE, 36: _LARGE_PAGES, 37: _LARGE_PAGES}


class Node(NamedTuple):
    id: int
    data: int
    inner: int
    """The block that lists the nodes inside it."""
    parent: int = 0

    @property
    def kind(self) -> int:
        return self.id & 0x1F


class _Page(NamedTuple):
    level: int
    keys: list[int]
    entries: list[bytes]


class Nodes:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        header = self._read(0, 512) + file.read(2)
        if header[:4] != b"!BDN" or not (layout := _LAYOUTS.get(header[10])):
            raise DamagedError
        self._layout, self._word = layout, layout.word
        self.has_large_pages = layout is _LARGE_PAGES
        self._scrambling = header[layout.scrambling_at]
        _, self._node_root, _, self._block_root = struct.unpack_from(f"<4{layout.word}", header, layout.roots_at)
        self._page = lru_cache(_PAGES_KEPT)(self._read_page)
        self._page(self._node_root)
        self._page(self._block_root)

    def node(self, number: int) -> Node | None:
        return self._node(entry) if (entry := self._entry(self._node_root, number)) else None

    def from_on(self, start: int) -> Iterator[Node | int]:
        """In the order of their ids. A part of the index that is damaged gives only its first id."""
        waiting = [(0, self._node_root, 256)]
        while waiting:
            key, offset, above = waiting.pop()
            try:
                page = self._below(offset, above)
            except DamagedError:
                yield max(key, start)
                continue
            if page.level:
                own = list(zip(page.keys, page.entries, strict=True))[max(0, bisect_right(page.keys, start) - 1) :]
                waiting += [(key, self._offset(entry), page.level) for key, entry in reversed(own)]
            else:
                yield from (node for node in map(self._node, page.entries) if node.id >= start)

    def inside(self, node: Node) -> dict[int, Node]:
        def listed(number: int, above: int) -> Iterator[Node]:
            block = self._block(number)
            kind, level, count = struct.unpack_from("<BBH", block)
            if kind != 2 or level >= above:
                raise DamagedError
            form = struct.Struct(f"<{2 if level else 3}{self._word}")
            entries = block[struct.calcsize(self._word) :][: count * form.size]
            for own, *blocks in form.iter_unpack(entries):
                yield from listed(blocks[0], level) if level else [Node(own & 0xFFFFFFFF, *blocks)]

        return {inner.id: inner for inner in listed(node.inner, 2)} if node.inner else {}

    def blocks(self, node: Node) -> list[bytes]:
        def parts(number: int, above: int) -> Iterator[bytes]:
            block = self._block(number)
            if not number & 2:
                yield block
                return
            kind, level, count = struct.unpack_from("<BBH", block)
            if kind != 1 or level >= above:
                raise DamagedError
            for inner in struct.unpack_from(f"<{count}{self._word}", block, 8):
                yield from parts(inner, level)

        found, size = [], 0
        for part in parts(node.data, 3) if node.data else ():
            limits.require(size := size + len(part), limits.FILE_BYTES, "bytes, or more")
            found.append(part)
        return found

    def _block(self, number: int) -> bytes:
        number &= ~1
        if not (entry := self._entry(self._block_root, number)):
            raise DamagedError
        _, offset, size, full_size = struct.unpack_from(f"<2{self._word}HH", entry)
        data = self._read(offset, size)
        if self.has_large_pages and full_size != size:
            try:
                data = zlib.decompressobj().decompress(data, max(full_size, 1))
            except zlib.error as error:
                raise DamagedError from error
        if number & 2:
            return data
        if self._scrambling == _CYCLIC:
            return _uncycled(data, number)
        return data.translate(_PLAIN) if self._scrambling == _PERMUTED else data

    def _entry(self, root: int, key: int) -> bytes | None:
        page = self._page(root)
        while at := bisect_right(page.keys, key):
            if not page.level:
                return page.entries[at - 1] if page.keys[at - 1] == key else None
            page = self._below(self._offset(page.entries[at - 1]), page.level)
        return None

    def _below(self, offset: int, level: int) -> _Page:
        """Levels only go down, so no index can lead round in a circle."""
        if (page := self._page(offset)).level >= level:
            raise DamagedError
        return page

    def _read_page(self, offset: int) -> _Page:
        layout = self._layout
        page = self._read(offset, layout.page_size)
        count, size, level = struct.unpack_from(layout.counts, page, layout.counts_at)
        width = struct.calcsize(self._word)
        kind = page[layout.counts_at + {_ANSI: 4, _UNICODE: 8, _LARGE_PAGES: 16}[layout]]
        if kind not in (0x80, 0x81) or size < 3 * width or count * size > layout.counts_at:
            raise DamagedError
        entries = [page[at : at + size] for at in range(0, count * size, size)]
        # A node's id has four bytes, and what pads it to eight may be anything.
        return _Page(level, [int.from_bytes(e[: 4 if kind == 0x81 else width], "little") for e in entries], entries)

    def _offset(self, entry: bytes) -> int:
        return int(struct.unpack_from(f"<3{self._word}", entry)[2])

    def _node(self, entry: bytes) -> Node:
        number, data, inner, parent = struct.unpack_from(f"<3{self._word}I", entry)
        return Node(number & 0xFFFFFFFF, data, inner, parent)

    def _read(self, offset: int, size: int) -> bytes:
        if offset > limits.MAILBOX_BYTES:
            raise DamagedError
        self._file.seek(offset)
        if len(data := self._file.read(size)) < size:
            raise DamagedError
        return data


def _uncycled(data: bytes, number: int) -> bytes:
    """What Outlook calls high encryption."""
    import numpy as np

    keys = np.arange(len(data)) + ((number ^ number >> 16) & 0xFFFF)
    low, high = (keys & 0xFF).astype(np.uint8), (keys >> 8 & 0xFF).astype(np.uint8)
    scrambled, mirrored, plain, values = (np.frombuffer(own, np.uint8) for own in (_SCRAMBLED, _MIRRORED, _PLAIN, data))
    return bytes((plain[mirrored[scrambled[values + low] + high] - high] - low).tobytes())
