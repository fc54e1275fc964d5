import pytest
from msgspec.structs import replace

from pincite.evaluation.cases import meets
from pincite.service.asking.feedback import expectation
from tests.tui.answers import QUOTED


@pytest.mark.parametrize(
    ("right_answer", "good", "bad"),
    [
        ("11.9%", {"value": 11.89}, {"value": 11.8}),
        ("No", {"answer": "No, it may not."}, {"answer": "Yes, from November, but not before."}),
        ("forty-five (45)", {"answer": "In forty-five (45) days."}, {"answer": "In thirty (30) days."}),
        (None, {"outcome": "insufficient"}, {"outcome": "answered"}),
    ],
)
def test_the_case_tells_the_right_answer_from_a_wrong_one(right_answer, good, bad):
    assert meets(replace(QUOTED, **good), expectation(right_answer))
    assert not meets(replace(QUOTED, **bad), expectation(right_answer))
