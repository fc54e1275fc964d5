"""HTTP to the one address given. `http.client` knows no proxies, follows no redirects and is handed no name."""

import re
import socket
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPException, HTTPResponse
from typing import Any, TypeVar

import msgspec

from pincite.domain.errors import CancelledError, ModelError
from pincite.domain.server_address import ServerAddress
from pincite.system import host

T = TypeVar("T")

SILENCE_SECONDS = 300.0
"""A large model may read for minutes before its first word. A question's own time limit usually comes sooner."""
BRIEF_SECONDS = 20.0
_POLL_SECONDS = 0.05
_LONGEST_REPLY = 1 << 25
_LONGEST_ERROR = 4096
_TOO_LONG = re.compile(rb"context[ _](?:size|length|window)|maximum model length", re.I)
_ADVICE = {
    400: "It refused the prompt or its grammar; its log says why.",
    401: "Pincite sends no API key. Start it without one, on a Unix socket that only Pincite's account can open.",
    404: 'Unless it is `llama-server` with one model, put `server_protocol = "openai"` in settings.toml.',
    503: "It is still loading its model. Try again shortly.",
}


class StatusError(ModelError):
    """The server answered, but not with HTTP 200."""

    status = 0
    is_too_long = False
    """It says that the prompt does not fit the model's context."""


class NotUnderstoodError(ModelError):
    """The server's reply does not have the form expected."""


class _Socket(socket.socket):
    """Waits in short steps, so that the caller can stop. Closing it makes the server drop the work."""

    should_stop: Callable[[], bool]
    patience: float

    def recv_into(self, *arguments: Any, **options: Any) -> int:
        self.settimeout(_POLL_SECONDS)
        deadline = time.monotonic() + self.patience
        while not self.should_stop():
            try:
                return super().recv_into(*arguments, **options)
            except TimeoutError:
                if time.monotonic() > deadline:
                    raise
        raise CancelledError("Stopped.")


class Connection:
    """Errors never repeat what the server said, which may quote the prompt."""

    def __init__(
        self, address: ServerAddress, should_stop: Callable[[], bool] | None, advice: Mapping[int, str] = _ADVICE
    ) -> None:
        self._address, self._should_stop, self._advice = address, should_stop or bool, {**_ADVICE, **advice}

    def fetch(self, path: str, body: object, reply: type[T], *, is_slow: bool = False) -> T:
        with self._response(path, body, SILENCE_SECONDS if is_slow else BRIEF_SECONDS) as response:
            return msgspec.json.decode(response.read(_LONGEST_REPLY), type=reply)

    @contextmanager
    def stream(self, path: str, body: object, event: type[T]) -> Iterator[Iterator[T]]:
        with self._response(path, body, SILENCE_SECONDS) as response:
            lines = iter(lambda: response.readline(_LONGEST_REPLY), b"")
            whole = (line for line in lines if line.startswith(b"data:") and line.endswith(b"\n"))
            yield (msgspec.json.decode(line[5:], type=event) for line in whole)

    def failure(self, what: str) -> ModelError:
        return ModelError(f"The model server at {self._address} {what}")

    @contextmanager
    def _response(self, path: str, body: object, patience: float) -> Iterator[HTTPResponse]:
        if self._should_stop():
            raise CancelledError("Stopped.")
        with closing(HTTPConnection("localhost")) as http:
            http.auto_open = 0
            http.sock = self._connect(patience)
            try:
                data = None if body is None else msgspec.json.encode(body)
                http.request("POST" if data else "GET", path, data, {"Content-Type": "application/json"})
                with http.getresponse() as response:
                    if response.status != 200:
                        raise self._unsuccessful(response)
                    yield response
            except TimeoutError as error:
                raise self.failure(f"has been silent for {patience:g} s. Restart it.") from error
            except (OSError, HTTPException) as error:
                raise self.broke_off() from error
            except (msgspec.DecodeError, UnicodeDecodeError):
                failure = self.failure(f"gave a reply that cannot be understood. {self._advice[404]}")
                raise NotUnderstoodError(str(failure)) from None

    def _unsuccessful(self, response: HTTPResponse) -> ModelError:
        status = response.status
        advice = "Redirects are not followed." if 300 <= status < 400 else "Its log says why."
        error = StatusError(str(self.failure(f"answered HTTP {status}. {self._advice.get(status, advice)}")))
        error.status, error.is_too_long = status, bool(_TOO_LONG.search(response.read(_LONGEST_ERROR)))
        return error

    def broke_off(self) -> ModelError:
        return self.failure("stopped in the middle of a reply, so nothing of it was used. Check it, and ask again.")

    def _connect(self, patience: float) -> _Socket:
        address = self._address
        if address.path and not host.has_unix_sockets:
            raise self.failure(f"is on a Unix socket, which cannot be used on {host.name}. Give it a loopback port.")
        family = socket.AF_UNIX if address.path else socket.AF_INET6 if ":" in address.host else socket.AF_INET
        sock = None
        try:
            sock = _Socket(family)
            sock.should_stop, sock.patience = self._should_stop, patience
            sock.settimeout(BRIEF_SECONDS)
            sock.connect(address.path or (address.host, address.port))
        except OSError as error:
            if sock:
                sock.close()
            raise self.failure(
                f"cannot be reached: {error.strerror or error}. Start it, or take `server` out of settings.toml."
            ) from error
        return sock
