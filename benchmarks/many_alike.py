"""Many attachments of one name, and a search among many partly closed documents.

python benchmarks/many_alike.py
"""

import random
import statistics
import tempfile
import time
from email.message import EmailMessage
from hashlib import sha256
from pathlib import Path

from msgspec import json

from pincite.domain.documents import Block, Card, Page
from pincite.domain.library import Contents, Document, EncodedPage, Reading
from pincite.domain.system import Account
from pincite.readers.containers import unpack
from pincite.service.api import Pincite
from pincite.service.workspace import Workspace
from pincite.store.library import Library

CHANCE = random.Random(1)
WORDS = ["".join(CHANCE.choices("etaoinshrdlucmfw", k=CHANCE.randint(4, 9))) for _ in range(5000)]


def seconds(work):
    start = time.process_time()
    assert work()
    return time.process_time() - start


def unpacking(folder, count):
    message = EmailMessage()
    message.set_content("Scans attached.")
    for number in range(count):
        message.add_attachment(b"%d" % number, maintype="text", subtype="plain", filename="scan.txt")
    (folder / "mail.eml").write_bytes(bytes(message))
    return seconds(lambda: list(unpack(folder / "mail.eml", folder, None, 10**9)))


def searching(folder, count):
    workspace, readings = Workspace(folder / "home", embedder=lambda: None), []
    for number in range(count):
        (source := folder / str(number)).write_bytes(content := b"%d" % number)
        pages = [Page(n, (Block(" ".join(CHANCE.choices(WORDS, k=40))),)) for n in range(1, CHANCE.randint(4, 9))]
        document = Document(f"firm/{number}.pdf", len(pages), Card(), sha256(content).hexdigest(), f"{number:016x}")
        encoded = tuple(EncodedPage(page.number, json.encode(page), page.text) for page in pages)
        readings.append(Reading(document, bytes(source), Contents(), encoded))
    library = Library(workspace.home)
    library.put(readings, [])
    library.tidy()
    (workspace.home / "policy.csv").write_text("p, alice, **, *, allow\np, alice, **#2, read, deny\n")
    search = Pincite(workspace, account=Account("alice")).search
    return statistics.median(seconds(lambda: search(" ".join(CHANCE.sample(WORDS, 3)))) for _ in range(5))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for count in (250, 1000):
            print(f"Unpacking {count:,} attachments of one name: {unpacking(Path(scratch), count):.2f} s of CPU")
        print(f"A search among 8,000 documents with page 2 closed: {searching(Path(scratch), 8000):.2f} s of CPU")
