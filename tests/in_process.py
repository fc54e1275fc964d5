"""Reads files in the tests' own process. Starting the reading processes would take most of each `add`."""

import tempfile
from contextlib import contextmanager
from unittest.mock import patch

from pincite.ingest.worker import read_request


class InProcessPool:
    def __init__(self):
        self._waiting = []
        self.submit = self._waiting.append

    def responses(self):
        while self._waiting:
            request = self._waiting.pop()
            yield request, read_request(request, bool)


@contextmanager
def reading_pool(scratch, make=None):
    with patch.object(tempfile, "tempdir", str(scratch)):
        yield InProcessPool()
