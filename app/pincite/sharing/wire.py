"""What passes over the socket. A connection carries one call: the client's `Call`, any callbacks, then its end.

A message is JSON after a four-byte length. The client asks the work to stop by closing its side for writing, so
stopping and vanishing look the same to the service.
"""

import json
import socket
from pathlib import PurePath
from types import UnionType
from typing import Any, TypeVar, Union, get_args, get_origin

import msgspec
from msgspec import Struct

from pincite.domain import errors
from pincite.domain.errors import PinciteError

M = TypeVar("M")
_LENGTH_BYTES = 4


class Call(Struct, tag=True, forbid_unknown_fields=True):
    """It names no caller: the kernel does."""

    version: str
    method: str
    arguments: dict[str, Any]
    acting_as: str | None = None


class Callback(Struct, tag=True):
    name: str
    arguments: list[Any]


class Result(Struct, tag=True):
    """Of the call, or of a callback."""

    value: Any


class Failed(Struct, tag=True):
    kind: str
    message: str

    @classmethod
    def of(cls, error: PinciteError) -> "Failed":
        kind = next(kind for kind in type(error).__mro__ if kind.__module__ == errors.__name__)
        return cls(kind.__name__, str(error))

    def error(self) -> PinciteError:
        known = {name: kind for name, kind in vars(errors).items() if isinstance(kind, type)}
        error: PinciteError = known.get(self.kind, PinciteError)(self.message)
        return error


class GarbledError(PinciteError):
    """The other side does not keep to the protocol."""


def send(connection: socket.socket, message: Struct) -> None:
    # The standard library's JSON, because it alone keeps a file name that is not valid text.
    data = json.dumps(msgspec.to_builtins(message, enc_hook=_path_as_text), separators=(",", ":")).encode()
    connection.sendall(len(data).to_bytes(_LENGTH_BYTES, "big") + data)


def receive(connection: socket.socket, kind: type[M] | UnionType, most_bytes: int = 2**32) -> M:
    """Raises `EOFError` if the other side has closed."""
    size = int.from_bytes(_exactly(connection, _LENGTH_BYTES), "big")
    if size > most_bytes:
        raise GarbledError(f"A message of {size:,} bytes is over the service's limit of {most_bytes:,}.")
    try:
        message: M = msgspec.convert(json.loads(_exactly(connection, size)), kind)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise GarbledError(f"That is not a message of Pincite's: {error}.") from error
    return message


def pack(value: object, kind: Any) -> object:
    """Our structs carry no tag, so a member of a union goes with its position in it."""
    if not (members := _struct_union(kind)):
        return value
    return next([index, value] for index, one in enumerate(members) if isinstance(value, get_origin(one) or one))


def unpack(value: object, kind: Any) -> Any:
    try:
        if members := _struct_union(kind):
            index, value = msgspec.convert(value, tuple[int, Any])
            kind = members[index]
        return msgspec.convert(value, kind, dec_hook=_text_as_path)
    except (ValueError, IndexError, msgspec.ValidationError) as error:
        raise GarbledError(f"A value in the message is not valid: {error}.") from error


def _struct_union(kind: Any) -> tuple[Any, ...]:
    members = get_args(kind) if get_origin(kind) in (Union, UnionType) else ()
    return members if any(isinstance(one, msgspec.StructMeta) for one in members) else ()


def _path_as_text(value: object) -> str:
    if not isinstance(value, PurePath):
        raise TypeError(f"A {type(value).__name__} cannot be sent.")
    return str(value)


def _text_as_path(kind: type, value: Any) -> PurePath:
    if not issubclass(kind, PurePath):
        raise NotImplementedError
    return kind(value)


def _exactly(connection: socket.socket, size: int) -> bytearray:
    data = bytearray()
    while len(data) < size:
        if not (part := connection.recv(min(size - len(data), 1024**2))):
            raise EOFError
        data += part
    return data
