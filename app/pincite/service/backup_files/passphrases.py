"""The age v1 format (c2sp.org/age) with a passphrase, as a stream.

pyrage streams to public keys, but with a passphrase it holds the whole file in memory twice, which a firm's backup
does not allow. The tests hold this module against pyrage in both directions.
"""

import hmac
import os
import re
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterator
from itertools import count
from typing import IO

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

from pincite.domain.errors import StoreError

VERSION_LINE = b"age-encryption.org/v1\n"
WORK_FACTOR = 18
_MOST_WORK = 22
_CHUNK, _TAG = 64 * 1024, 16
_BASE64 = rb"[A-Za-z0-9+/]"
_HEADER = re.compile(rb"(.*\n-> scrypt (%s{22}) ([1-9]\d?)\n(%s{43})\n---) (%s{43})\n" % ((_BASE64,) * 3))
DAMAGED = "The encrypted backup is damaged or cut short. Nothing was restored."


class Sealer:
    def __init__(self, write: Callable[[bytes], object], passphrase: str) -> None:
        file_key, salt, nonce = (os.urandom(16) for _ in range(3))
        wrapped = _wrapping(passphrase, salt, WORK_FACTOR).encrypt(bytes(12), file_key, None)
        header = b"%s-> scrypt %s %d\n%s\n---" % (VERSION_LINE, _encoded(salt), WORK_FACTOR, _encoded(wrapped))
        write(b"%s %s\n%s" % (header, _encoded(_mac(file_key, header)), nonce))
        self._write, self._cipher = write, ChaCha20Poly1305(_derived(file_key, nonce, b"payload"))
        self._numbers, self._held = count(), bytearray()

    def write(self, data: bytes) -> None:
        self._held += data
        while len(self._held) > _CHUNK:  # A full chunk waits too, since it may be the last.
            self._seal(is_last=False)

    def finish(self) -> None:
        self._seal(is_last=True)

    def _seal(self, *, is_last: bool) -> None:
        self._write(self._cipher.encrypt(_nonce(next(self._numbers), is_last), bytes(self._held[:_CHUNK]), None))
        del self._held[:_CHUNK]


def unsealed(file: IO[bytes], passphrase: str) -> Iterator[bytes]:
    """The passphrase is checked at once, and each piece before it is given."""
    header = _HEADER.fullmatch(b"".join(file.readline(100) for _ in range(4)))
    if not header or int(header[3]) > _MOST_WORK:
        raise StoreError(DAMAGED)
    try:
        wrapping = _wrapping(passphrase, _decoded(header[2]), int(header[3]))
        file_key = wrapping.decrypt(bytes(12), _decoded(header[4]), None)
    except InvalidTag:
        raise StoreError("The passphrase does not open this backup. Nothing was restored.") from None
    if not hmac.compare_digest(_encoded(_mac(file_key, header[1])), header[5]):
        raise StoreError(DAMAGED)
    return _chunks(file, ChaCha20Poly1305(_derived(file_key, file.read(16), b"payload")))


def _chunks(file: IO[bytes], cipher: ChaCha20Poly1305) -> Iterator[bytes]:
    chunk = file.read(_CHUNK + _TAG)
    for number in count():
        following = file.read(_CHUNK + _TAG)
        try:
            yield cipher.decrypt(_nonce(number, not following), chunk, None)
        except InvalidTag:
            raise StoreError(DAMAGED) from None
        if not (chunk := following):
            return


def _wrapping(passphrase: str, salt: bytes, work_factor: int) -> ChaCha20Poly1305:
    scrypt = Scrypt(b"age-encryption.org/v1/scrypt" + salt, length=32, n=2**work_factor, r=8, p=1)
    return ChaCha20Poly1305(scrypt.derive(passphrase.encode()))


def _derived(file_key: bytes, salt: bytes, purpose: bytes) -> bytes:
    return HKDF(SHA256(), 32, salt, purpose).derive(file_key)


def _mac(file_key: bytes, header: bytes) -> bytes:
    return hmac.digest(_derived(file_key, b"", b"header"), header, "sha256")


def _nonce(number: int, is_last: bool) -> bytes:
    return number.to_bytes(11, "big") + bytes([is_last])


def _encoded(data: bytes) -> bytes:
    return b64encode(data).rstrip(b"=")


def _decoded(text: bytes) -> bytes:
    return b64decode(text + b"==")
