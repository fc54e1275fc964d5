import errno
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from pincite.domain.errors import NotFoundError, TraceError, UsageError
from pincite.trace import writer
from pincite.trace.log import Trace
from pincite.trace.verification import verify

ENDLESS_WRITER = """
import itertools, pathlib, sys
from pincite.trace.log import Trace
trace = Trace(pathlib.Path(sys.argv[1]))
for number in itertools.count():
    trace.append(sys.argv[2], "step", user="u", facts={"n": number}, text={"t": "x" * 9000})
    print(number, flush=True)
"""


def test_runs_are_listed_newest_first(trace):
    bob, alice = trace.runs(5)
    assert (bob.id, bob.acting_as, bob.command, bob.outcome) == ("aa22", "bob", "grep", "denied")
    assert alice.pages == {"legal/lease.pdf": (5, 15)}
    assert trace.text_of(alice.first) == {"question": "Notice period?"}
    trace.append("bb", "start", user="cy")
    assert [(run.id, run.outcome) for run in trace.runs(1)] == [("bb", None)]


def test_a_run_is_found_by_a_unique_prefix(trace):
    assert [record.seq for record in trace.records("aa2")] == [4, 5, 6]
    with pytest.raises(UsageError, match="Several runs"):
        trace.records("aa")
    with pytest.raises(NotFoundError):
        trace.records("zz")


def test_the_chain_holds_no_text_and_equal_texts_hash_apart(trace, chain):
    trace.append("aa22", "again", user="u", text={"question": "bonus"})
    assert b"bonus" not in chain.read_bytes()
    assert len({record.text.sha256 for record in trace.records("aa22") if record.text}) == 2
    assert all(path.stat().st_mode & 0o077 == 0 for path in trace.files.folder.iterdir())


def test_odd_values_are_recorded_or_refused_whole(trace):
    trace.append("odd", "start", user="u", pages={"a/\udcff.pdf": range(1, 3)}, text={"q": "\udcff\n\u2028"})
    with pytest.raises(TraceError, match="malformed"):
        trace.append("odd", "end", user="u", facts={"x": object()})
    assert [record.pages for record in trace.records("odd")] == [{"a/\\udcff.pdf": (1, 2)}]
    assert verify(trace).ok


def test_threads_share_one_chain_across_segments(tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "SEGMENT_BYTES", 3000)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: Trace(tmp_path).append("run", "step", user="u", text={"n": n}), range(30)))
    trace = Trace(tmp_path)
    assert len(trace.files.segments()) > 2
    assert sorted(trace.text_of(record)["n"] for record in trace.records("run")) == list(range(30))
    assert verify(trace).ok


def test_killed_writers_lose_nothing_that_they_were_promised(tmp_path):
    command = [sys.executable, "-c", ENDLESS_WRITER, tmp_path]
    writers = {name: subprocess.Popen([*command, name], stdout=subprocess.PIPE) for name in ("one", "two")}
    promised = {}
    try:
        for name, process in writers.items():
            promised[name] = [int(process.stdout.readline()) for _ in range(10)]
    finally:
        for process in writers.values():
            process.kill()
    trace = Trace(tmp_path)
    for name, process in writers.items():
        promised[name] += map(int, process.communicate()[0].split())
        assert set(promised[name]) <= {record.facts["n"] for record in trace.records(name)}
    trace.append("after", "start", user="u")
    assert verify(trace).ok


@pytest.mark.parametrize("text", [{}, {"question": "x"}])
def test_a_full_disk_refuses_the_record_and_leaves_no_part_of_it(trace, chain, monkeypatch, text):
    def half_then_full(descriptor, data, offset):
        os.pwrite(descriptor, data[: len(data) // 2], offset)
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    before = chain.read_bytes()
    with monkeypatch.context() as patch, pytest.raises(TraceError, match="No space left"):
        patch.setattr(writer, "write_at", half_then_full)
        trace.append("cc", "start", user="u", text=text)
    assert chain.read_bytes() == before
    trace.append("cc", "start", user="u", text=text)
    assert (verify(trace).ok, verify(trace).warnings) == (True, ())


def test_a_lost_key_is_not_replaced_silently(trace):
    (trace.files.folder / "signing-key.pem").unlink()
    with pytest.raises(TraceError, match="signing key"):
        Trace(trace.files.folder).append("cc", "start", user="u")
    assert verify(Trace(trace.files.folder)).ok


def test_a_damaged_index_is_rebuilt(trace):
    before = trace.runs(5)
    (index,) = trace.files.folder.glob("*.sqlite")
    index.write_bytes(b"not a database" * 100)
    assert trace.runs(5) == before
