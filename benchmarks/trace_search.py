"""Times the trace on a synthetic year of signed records, and the policy on a large library.

python benchmarks/trace_search.py [RECORDS] [--verify]
"""

import random
import sys
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

from pincite.domain.audit import Record, TextSeal, TraceQuery
from pincite.domain.system import Account
from pincite.policy.policy import Policy
from pincite.trace.erasure import erase
from pincite.trace.lines import FORMAT, NO_PREVIOUS, TextLine, digest, encode, signed_line
from pincite.trace.log import Trace
from pincite.trace.search import search
from pincite.trace.verification import verify

DOCUMENTS = [f"matters/client{number % 500}/contract{number}.pdf" for number in range(5000)]
NEW_YEAR = datetime(2026, 1, 1, tzinfo=UTC)
EVENTS = ("start", "decision", "release", "decision", "release", "end")
PER_SEGMENT = 150_000


def timed(label, work):
    wall, cpu = time.perf_counter(), time.process_time()
    result = work()
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    found = f"{len(result):,} results" if isinstance(result, list) else ""
    print(f"{label:44} {wall:8.3f} s wall {cpu:8.3f} s CPU  {found}", flush=True)


def fill(trace, count):
    """Writes the real format directly, because a million synced appends would take most of an hour."""
    chance = random.Random(1)
    words = ["".join(chance.choices("etaoinshrdlucmfw", k=chance.randint(3, 9))) for _ in range(5000)]
    passages = [" ".join(chance.choices(words, k=85)) for _ in range(2000)]
    trace.public_key()
    previous = NO_PREVIOUS
    for segment in range(1, count + 1, PER_SEGMENT):
        with trace.files.chain_path(segment).open("wb") as chain, trace.files.text_path(segment).open("wb") as texts:
            for seq in range(segment, min(segment + PER_SEGMENT, count + 1)):
                run, step = divmod(seq - 1, len(EVENTS))
                event, seal = EVENTS[step], None
                if event != "decision":
                    passage = "Liquidated Damages" if seq == 3 else chance.choice(passages)
                    line = encode(TextLine(seq, chance.randbytes(16).hex(), {"passage": passage})) + b"\n"
                    seal = TextSeal(digest(line), segment, texts.tell(), len(line))
                    texts.write(line)
                record = Record(
                    v=FORMAT,
                    seq=seq,
                    time=NEW_YEAR + timedelta(days=365 * seq / count),
                    run=digest(b"%d" % run)[:16],
                    event=event,
                    user=f"user{run % 40}",
                    facts={"tool": "read", "decision": "denied" if chance.random() < 0.01 else "allowed"},
                    pages={chance.choice(DOCUMENTS): (chance.randint(1, 9),)} if 0 < step < 5 else {},
                    text=seal,
                    prev=previous,
                )
                line = signed_line(record, trace.writer.key, "record")
                chain.write(line)
                previous = digest(line)


def time_trace(home, count):
    trace = Trace(home / "trace")
    fill(trace, count)
    timed(f"index {count:,} records from nothing", lambda: trace.runs(1))
    march = {"since": datetime(2026, 3, 1, tzinfo=UTC), "until": datetime(2026, 4, 1, tzinfo=UTC)}
    queries = {
        "who saw page 5 of a contract in March": TraceQuery(document=DOCUMENTS[7], page=5, **march),
        "every denial in the last week": TraceQuery(outcome="denied", since=NEW_YEAR + timedelta(days=358)),
        "one user in March": TraceQuery(user="user7", **march),
        "a tool that was never used": TraceQuery(tool="grep"),
        "a phrase that occurs once": TraceQuery(text="liquidated damages"),
    }
    for label, query in queries.items():
        timed(label, lambda query=query: search(Trace(home / "trace"), query, lambda pages: True))
    timed("the last 20 runs", lambda: trace.runs(20))
    timed("100 appends with text", lambda: [trace.append("r", "x", user="u", text={"a": "b"}) for _ in range(100)])
    timed("erase one document's runs", lambda: erase(trace, DOCUMENTS[7], run="purge", user="u"))
    if "--verify" in sys.argv:
        timed("verify", lambda: print(verify(trace)))


def time_policy(home):
    chance = random.Random(1)
    lines = ["g, alice, legal"]
    for number in range(1000):
        resource = chance.choice([f"matters/client{number % 500}/**", f"**/contract{number}*.pdf#{number % 9 + 1}-12"])
        action = chance.choice(["*", "read", "quote", "search", "see:amount"])
        lines.append(f"p, legal, {resource}, {action}, {chance.choice(['allow', 'allow', 'deny'])}")
    (home / "policy.csv").write_text("\n".join(lines))
    policy = Policy(home)

    def visible():
        rights = policy.rights(Account("alice"))
        return [document for document in DOCUMENTS if rights.on(document).visible]

    timed("1,000 rules on 5,000 documents, cold", visible)
    timed("1,000 rules on 5,000 documents, warm", visible)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        time_policy(Path(folder))
        time_trace(Path(folder), next((int(word) for word in sys.argv[1:] if word.isdigit()), 1_000_000))
