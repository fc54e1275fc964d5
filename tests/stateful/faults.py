"""Makes the nth write of an operation fail, wherever it is made: to a file, to DuckDB or to LanceDB."""

import errno
import os
import shutil
import sys
from collections import Counter
from contextlib import contextmanager

from pincite.store.database import Database
from pincite.store.index import Index
from pincite.trace import verification

MODES = ("once", "full disk", "kill")


class Killed(BaseException):
    """Nothing that runs after it can write, as if the process were gone."""


class Faults:
    def __init__(self, monkeypatch):
        self.struck = Counter()
        """How often each place in the product was made to fail."""
        self.writes, self._at, self._mode = 0, None, None
        for owner, names in (
            (os, ("replace", "rename", "mkdir")),
            (shutil, ("copyfile",)),
            (Database, ("_connect",)),
            (Index, ("create_text", "mark_text_ready", "add_text", "tidy", "shed_deleted")),
        ):
            for name in names:
                monkeypatch.setattr(owner, name, self._guarded(getattr(owner, name)))
        for name in ("unlink", "rmdir", "ftruncate"):
            monkeypatch.setattr(os, name, self._guarded(getattr(os, name), needs_room=False))
        monkeypatch.setattr(os, "fsync", self._guarded(lambda _: None))  # The machine itself stays up.
        pwrite, writing = os.pwrite, Database.writing

        def torn_write(descriptor, data, offset):
            if self._at is not None and self.writes + 1 == self._at and b'"sig":' in data:
                pwrite(descriptor, data[: len(data) // 2], offset)
            self._write()
            return pwrite(descriptor, data, offset)

        @contextmanager
        def failing_to_commit(database, **options):
            with writing(database, **options) as connection:
                yield connection
                self._write()

        signed, is_signed = {}, verification.is_signed

        def checked_once(line, key, kind):
            """The whole trace is verified after every step, and its signatures would take a fifth of the time."""
            if (line, key.pem, kind) not in signed:
                signed[line, key.pem, kind] = is_signed(line, key, kind)
            return signed[line, key.pem, kind]

        monkeypatch.setattr(verification, "is_signed", checked_once)
        monkeypatch.setattr(os, "pwrite", torn_write)
        monkeypatch.setattr(Database, "writing", failing_to_commit)

    @contextmanager
    def at(self, write, mode):
        """Writes count from 1. Afterwards `writes` says how many were tried."""
        self.writes, self._at, self._mode = 0, write, mode
        try:
            yield
        finally:
            self._at = None

    def _guarded(self, function, needs_room=True):
        def guarded(*positional, **named):
            is_no_write = function.__name__ == "mkdir" and os.path.isdir(positional[0])
            if not is_no_write:
                self._write(needs_room)
            return function(*positional, **named)

        return guarded

    def _write(self, needs_room=True):
        if self._at is None:
            return
        self.writes += 1
        if self.writes == self._at:
            self.struck[_place()] += 1
        elif self.writes < self._at or self._mode == "once" or (self._mode == "full disk" and not needs_room):
            return
        raise Killed if self._mode == "kill" else OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def _place():
    frame = sys._getframe()
    while frame and not (
        frame.f_globals["__name__"].startswith("pincite.") and "system" not in frame.f_globals["__name__"]
    ):
        frame = frame.f_back
    return f"{frame.f_globals['__name__']}:{frame.f_lineno}" if frame else "outside"
