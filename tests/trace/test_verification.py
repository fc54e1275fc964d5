import json
from datetime import timedelta
from hashlib import sha256

import pytest
from cryptography.hazmat.primitives.serialization import load_pem_public_key

from pincite.domain.errors import TraceError
from pincite.trace import writer
from pincite.trace.log import Trace
from pincite.trace.verification import checkpoint, verify

DAMAGE = {
    "an edit": (lambda lines: [line.replace(b"[5,15]", b"[6,15]") for line in lines], "changed", 2),
    "an edit of the last": (lambda lines: [*lines[:5], lines[5].replace(b"denied", b"budget").strip()], "changed", 6),
    "garbage": (lambda lines: [*lines[:2], b"\xff{\n", *lines[3:]], "changed", 3),
    "a removal": (lambda lines: lines[:2] + lines[3:], "removed", 3),
    "a removal of the first": (lambda lines: lines[1:], "removed", 1),
    "a copy": (lambda lines: [*lines[:3], lines[0], *lines[3:]], "inserted", 4),
    "a forgery": (lambda lines: [*lines[:3], lines[3].replace(b"bob", b"eve"), *lines[3:]], "inserted", 4),
    "a forgery at the end": (lambda lines: [*lines, lines[5].replace(b'"seq":6', b'"seq":7')], "inserted", 7),
    "a swap": (lambda lines: [lines[0], lines[2], lines[1], *lines[3:]], "reordered", 2),
    "a cut": (lambda lines: lines[:4], "cut_off", 5),
}


def problem_of(verification):
    return verification.problem and (verification.problem.kind, verification.problem.seq)


@pytest.mark.parametrize("damage", DAMAGE)
def test_the_first_damaged_record_is_named_and_later_records_do_not_hide_it(trace, chain, damage):
    change, kind, seq = DAMAGE[damage]
    chain.write_bytes(b"".join(change(chain.read_bytes().splitlines(keepends=True))))
    assert problem_of(verify(trace)) == (kind, seq)
    trace.append("later", "start", user="u")
    assert verify(trace).problem.seq == seq


def test_the_format_can_be_checked_as_documented(trace, chain):
    key, previous = load_pem_public_key(trace.public_key()), "0" * 64
    for seq, line in enumerate(chain.read_bytes().splitlines(keepends=True), 1):
        record = json.loads(line)
        key.verify(bytes.fromhex(record["sig"]), b"pincite-record\n" + line[:-139] + b"}")
        assert (record["v"], record["seq"], record["prev"]) == (1, seq, previous)
        previous = sha256(line).hexdigest()
    assert seq == 6


@pytest.mark.parametrize("length", [1, 90, -3])
def test_a_torn_record_is_a_warning_and_is_mended_by_the_next_writer(trace, chain, length):
    chain.write_bytes(chain.read_bytes() + chain.read_bytes().splitlines()[1][:length])
    for _ in range(2):
        found = verify(trace)
        assert (found.ok, [(each.kind, each.seq) for each in found.warnings]) == (True, [("torn", 7)])
        trace.append("later", "start", user="u")
    assert [json.loads(line)["seq"] for line in chain.read_bytes().splitlines()] == list(range(1, 10))


def test_a_record_that_lacks_only_its_newline_is_kept(trace, chain):
    chain.write_bytes(chain.read_bytes().strip())
    trace.append("later", "start", user="u")
    assert (verify(trace).records, verify(trace).warnings) == (7, ())


def test_only_a_checkpoint_shows_a_careful_cut(trace, chain):
    kept = b"\xef\xbb\xbf" + checkpoint(trace).replace(b"\n", b"\r\n")
    assert verify(trace, [kept]).ok
    chain.write_bytes(b"".join(chain.read_bytes().splitlines(keepends=True)[:5]))
    trace.files.head_path.unlink()
    assert verify(trace).ok
    assert problem_of(verify(trace, [kept])) == ("cut_off", 6)
    trace.append("later", "start", user="u")
    assert problem_of(verify(trace, [kept])) == ("rewritten", 6)


def test_another_key_or_a_bad_checkpoint_is_noticed(trace, tmp_path):
    other = Trace(tmp_path / "other")
    assert problem_of(verify(trace, public_key=other.public_key())) == ("changed", 1)
    assert problem_of(verify(trace, [checkpoint(other)])) == ("rewritten", None)
    with pytest.raises(TraceError, match="not a trace checkpoint"):
        verify(trace, [b""])


def test_changed_text_is_noticed(trace):
    path = trace.files.text_path(1)
    path.write_bytes(path.read_bytes().replace(b"Ninety days.", b"Thirty days."))
    assert problem_of(verify(trace)) == ("text", 3)
    with pytest.raises(TraceError, match="record 3"):
        trace.text_of(trace.records("aa11")[2])
    path.unlink()
    assert problem_of(verify(trace)) == ("text", 1)


def test_a_clock_that_ran_backwards_is_a_warning(trace, monkeypatch):
    earlier = writer.now() - timedelta(hours=1)
    monkeypatch.setattr(writer, "now", lambda: earlier)
    trace.append("later", "start", user="u")
    found = verify(trace)
    assert (found.ok, [(each.kind, each.seq) for each in found.warnings]) == (True, [("clock", 7)])
