"""What the gate adds to a warm search of 5,000 three-page documents under 1,000 rules that all bind the user.

python benchmarks/gate_cost.py
"""

import random
import statistics
import tempfile
import time
from hashlib import sha256
from pathlib import Path

from msgspec import json

from pincite.domain.documents import Block, Card, Page
from pincite.domain.library import Contents, Document, EncodedPage, Reading
from pincite.domain.system import Account
from pincite.gate.access import Access
from pincite.gate.tools.search import Search
from pincite.service.api import Pincite
from pincite.service.workspace import Workspace
from pincite.store.library import Library

CHANCE = random.Random(1)
WORDS = ["".join(CHANCE.choices("etaoinshrdlucmfw", k=CHANCE.randint(4, 9))) for _ in range(5000)]
NAMES = [f"matters/client{number % 500}/contract{number}.pdf" for number in range(5000)]
QUERIES = [" ".join(CHANCE.sample(WORDS, 3)) for _ in range(15)]
ALICE = Account("alice")
OPEN = ["p, alice, **, *, allow"]
RULES = [f"p, alice, matters/client{number}/**, *, allow" for number in range(500)]
RULES += [f"p, alice, {name}, *, deny" for name in NAMES[:200]]
RULES += [f"p, alice, {name}#2, read, deny" for name in NAMES[200:400]]
RULES += [f"p, alice, {name}, see:account, deny" for name in NAMES[400:500]]


def fill(home):
    readings = []
    for number, name in enumerate(NAMES):
        (source := home / f"source{number}").write_bytes(name.encode())
        pages = [Page(n, tuple(Block(" ".join(CHANCE.choices(WORDS, k=80))) for _ in range(4))) for n in (1, 2, 3)]
        card = Card(f"Agreement {number}", "contract", (f"{WORDS[number % 500].title()}co Ltd",))
        document = Document(name, 3, card, sha256(name.encode()).hexdigest(), f"{number:016x}")
        encoded = tuple(EncodedPage(page.number, json.encode(page), page.text) for page in pages)
        readings.append(Reading(document, bytes(source), Contents(), encoded))
    library = Library(home)
    library.put(readings, [])
    library.tidy()


def timed(search, query):
    wall, cpu = time.perf_counter(), time.process_time()
    assert search(query)
    return time.perf_counter() - wall, time.process_time() - cpu


def report(label, search):
    first = [timed(search, query) for query in QUERIES]
    wall, cpu = (1000 * statistics.median(each) for each in zip(*(timed(search, q) for q in QUERIES), strict=True))
    new = 1000 * statistics.median(cpu for _, cpu in first[1:])
    print(f"{label:44} repeated: {wall:5.0f} ms wall {cpu:5.0f} ms CPU; new query: {new:5.0f} ms CPU;", end=" ")
    print(f"very first: {first[0][1]:.1f} s CPU", flush=True)


def main():
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        workspace = Workspace(home, embedder=lambda: None)
        fill(home)
        (home / "policy.csv").write_text("\n".join(OPEN))
        with workspace.gate.task(ALICE, "benchmark") as task:
            view = Access.of(task).view()
            report(
                "The search itself: one rule, no records",
                lambda q: Search(Access.of(task), view, q, None).hits(10, 1, ()),
            )
        for label, rules in (
            ("Through the gate, 1,000 rules", RULES),
            ("The same, every class hidden everywhere", [*RULES, "p, alice, **, see:*, deny"]),
        ):
            (home / "policy.csv").write_text("\n".join(rules))
            report(label, Pincite(Workspace(home, embedder=lambda: None), account=ALICE).search)


if __name__ == "__main__":
    main()
