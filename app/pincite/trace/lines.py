"""The bytes of one line of the trace. Hashes and signatures cover bytes as written, so no canonical JSON is needed."""

import re
from collections.abc import Mapping
from hashlib import sha256
from typing import Any

import msgspec
from msgspec import Struct

from pincite.domain.audit import Count, Record
from pincite.trace.keys import PublicKey, Purpose, SigningKey

FORMAT = 1
NO_PREVIOUS = "0" * 64
RECOVERED = "trace.recovered"
ERASED = "trace.erased"

_SIGNATURE = re.compile(rb',"sig":"([0-9a-f]{128})"\}\n')
_SIGNATURE_SIZE = len(b',"sig":""}\n') + 128
_RECORD = msgspec.json.Decoder(Record)


class Link(Struct, frozen=True):
    """A place in the chain: a record's number and the hash of its line."""

    seq: Count = 0
    sha256: str = NO_PREVIOUS


class TextLine(Struct, frozen=True):
    seq: int
    salt: str
    text: dict[str, Any]


def digest(line: bytes) -> str:
    return sha256(line).hexdigest()


def encode(value: object) -> bytes:
    try:
        return msgspec.json.encode(value)
    except UnicodeEncodeError:
        # A file name or an argument that is not valid Unicode must still be recorded.
        return msgspec.json.encode(_escaped(msgspec.to_builtins(value)))


def _escaped(value: object) -> object:
    if isinstance(value, str):
        return value.encode(errors="backslashreplace").decode()
    if isinstance(value, Mapping):
        return {_escaped(key): _escaped(item) for key, item in value.items()}
    return [_escaped(item) for item in value] if isinstance(value, list | tuple) else value


def signed_line(value: Struct, key: SigningKey, purpose: Purpose) -> bytes:
    body = encode(value)
    return b'%s,"sig":"%s"}\n' % (body[:-1], key.sign(purpose, body).hex().encode())


def is_signed(line: bytes, key: PublicKey, purpose: Purpose) -> bool:
    found = _SIGNATURE.fullmatch(line[-_SIGNATURE_SIZE:])
    return found is not None and key.signed(purpose, line[:-_SIGNATURE_SIZE] + b"}", bytes.fromhex(found[1].decode()))


def is_torn(line: bytes) -> bool:
    """A write that stopped short. A line that reaches the end of its signature is whole, even without its newline."""
    return not line.endswith(b"\n") and not re.search(rb'"sig": ?"[^"]*"\}', line)


def parse_record(line: bytes) -> Record | None:
    try:
        return _RECORD.decode(line)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return None
