import pytest

from pincite.domain.audit import Erasure, TraceQuery
from pincite.domain.errors import TraceError
from pincite.trace import erasure
from pincite.trace.search import search
from pincite.trace.verification import verify


def purge(trace):
    return erasure.erase(trace, "legal/lease.pdf", run="purge", user="root")


def on_disk(trace):
    return b"".join(path.read_bytes() for path in trace.files.folder.iterdir()).lower()


def test_every_text_of_the_run_leaves_the_disk_and_the_chain_verifies(trace):
    assert search(trace, TraceQuery(text="ninety"), lambda pages: True)
    assert purge(trace) == Erasure(runs=1, records=3)
    assert b"ninety" not in on_disk(trace)
    assert b"notice" not in on_disk(trace)
    assert [trace.text_of(record) for record in trace.records("aa11")] == [None] * 3
    assert trace.text_of(trace.records("aa22")[0]) == {"question": "bonus"}
    assert (verify(trace).ok, verify(trace).erased) == (True, 3)


def test_text_whose_record_was_never_written_goes_too(trace):
    with trace.files.text_path(1).open("ab") as file:
        file.write(b'{"seq":7,"salt":"00","text":{"passage":"Ninety da')
    trace.append("later", "start", user="u", text={"question": "kept"})
    purge(trace)
    assert b"ninety" not in on_disk(trace)
    assert trace.text_of(trace.records("later")[0]) == {"question": "kept"}


def test_an_interrupted_purge_still_verifies_and_can_be_repeated(trace, monkeypatch):
    def fail(descriptor, data, offset):
        raise OSError("interrupted")

    with monkeypatch.context() as patch, pytest.raises(TraceError):
        patch.setattr(erasure, "write_at", fail)
        purge(trace)
    assert verify(trace).ok
    purge(trace)
    assert b"ninety" not in on_disk(trace)
    assert verify(trace).ok
