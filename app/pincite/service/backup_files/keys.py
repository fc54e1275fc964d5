"""The age format with public keys. pyrage wants to run the loop itself, so it gets a thread and a pipe."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from types import SimpleNamespace
from typing import IO, Any

import pyrage

from pincite.domain.errors import StoreError, UsageError
from pincite.service.backup_files.passphrases import DAMAGED

_PIECE = 1 << 18


def new_key() -> tuple[str, str]:
    """A key file's text, as age-keygen writes it, and its public key."""
    identity = pyrage.x25519.Identity.generate()
    return f"# public key: {identity.to_public()}\n{identity}\n", str(identity.to_public())


def recipients_in(text: str) -> list[Any]:
    try:
        found = [
            (pyrage.ssh if line.startswith("ssh-") else pyrage.x25519).Recipient.from_str(line) for line in _lines(text)
        ]
    except pyrage.RecipientError:
        found = []
    if not found:  # It is not quoted: it may be the secret key, given by mistake.
        raise UsageError("A recipient must be a public key that starts with age1 or ssh-, or a file of them.")
    return found


def identities_in(text: str) -> list[Any]:
    try:
        if "PRIVATE KEY-----" in text:
            return [pyrage.ssh.Identity.from_buffer(text.encode())]
        found = [pyrage.x25519.Identity.from_str(line) for line in _lines(text)]
    except pyrage.IdentityError:
        found = []
    if not found:
        raise UsageError("An identity file must hold a line AGE-SECRET-KEY-…, or an SSH key that has no passphrase.")
    return found


def _lines(text: str) -> list[str]:
    return [line for line in map(str.strip, text.splitlines()) if line and not line.startswith("#")]


@contextmanager
def sealing(file: IO[bytes], recipients: list[Any]) -> Iterator[Callable[[bytes], None]]:
    failures: list[OSError] = []

    def write(data: bytes) -> int:
        """pyrage would lose the cause, such as a full disk."""
        if not failures:
            try:
                file.write(data)
            except OSError as error:
                failures.append(error)
        return len(data)

    def seal() -> None:
        with outlet:
            pyrage.encrypt_io(outlet, SimpleNamespace(write=write, flush=lambda: None), recipients)

    def send(data: bytes) -> None:
        if failures:
            raise failures[0]
        inlet.write(data)

    outlet, inlet = _pipe()
    with ThreadPoolExecutor(1) as thread:
        sealed = thread.submit(seal)
        with inlet:
            yield send
        sealed.result()
    if failures:
        raise failures[0]


def unsealed(file: IO[bytes], identities: list[Any]) -> Iterator[bytes]:
    def unseal() -> None:
        with suppress(BrokenPipeError), inlet:  # The reader may have refused the backup.
            pyrage.decrypt_io(file, inlet, identities)

    outlet, inlet = _pipe()
    with ThreadPoolExecutor(1) as thread, outlet:
        opened = thread.submit(unseal)
        yield from iter(lambda: outlet.read(_PIECE), b"")
        try:
            opened.result()
        except (pyrage.DecryptError, OSError) as error:
            is_foreign = "No matching keys" in str(error)
            raise StoreError(
                "The key does not open this backup. Nothing was restored." if is_foreign else DAMAGED
            ) from error


def _pipe() -> tuple[IO[bytes], IO[bytes]]:
    reading, writing = os.pipe()
    return open(reading, "rb"), open(writing, "wb")
