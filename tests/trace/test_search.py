from datetime import UTC, datetime

import pytest

from pincite.domain.audit import TraceQuery
from pincite.trace import search as searching

LONG_AGO = datetime(2001, 1, 1, tzinfo=UTC)


@pytest.fixture(params=["few records", "many records"], autouse=True)
def either_way_of_finding_text(request, monkeypatch):
    if request.param == "many records":
        monkeypatch.setattr(searching, "_FEW", 0)


def found(trace, may_read=lambda pages: True, **conditions):
    return [record.seq for record in searching.search(trace, TraceQuery(**conditions), may_read)]


def test_each_condition(trace):
    assert found(trace, user="Bob") == found(trace, user="root") == [6, 5, 4]
    assert found(trace, document="lease.pdf", page=5, since=LONG_AGO) == found(trace, document="legal/**") == [2]
    assert found(trace, document="lease.pdf", page=1) == found(trace, document="ease.pdf") == []
    assert found(trace, outcome="denied") == [6, 5]
    assert found(trace, tool="grep") == [5, 4]
    assert found(trace, event="end", limit=1) == [6]
    assert found(trace, until=LONG_AGO) == found(trace, user="' OR 1 --") == []


def test_text_is_found_whatever_its_case_and_spacing(trace):
    assert found(trace, text="NINETY days") == [3, 2]
    assert found(trace, text="øRSTED") == found(trace, text="合同") == found(trace, text='"notice"') == [2]
    assert found(trace, text="pay.pdf") == [5]
    assert found(trace, text="ninety", user="bob") == found(trace, text="salt") == []


def test_withheld_text_cannot_be_confirmed_even_in_a_record_that_names_no_document(trace):
    def not_the_lease(pages):
        return "legal/lease.pdf" not in pages

    assert found(trace, not_the_lease, text="ninety") == []
    assert found(trace, not_the_lease, text="bonus") == [4]
