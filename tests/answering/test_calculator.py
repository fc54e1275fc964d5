from datetime import date
from decimal import Decimal

import pytest

from pincite.domain.errors import UsageError
from pincite.figures.calculator import calculate


@pytest.mark.parametrize(
    ("formula", "result"),
    [
        ("0.1 + 0.2", Decimal("0.3")),
        ("2 + 3 * 4 - -1", 15),
        ("-2 ^ 2", -4),
        ("$1,577 * 10%", Decimal("157.7")),
        ("growth(80, 100)", 25),
        ("percent(1, 8)", Decimal("12.5")),
        ("avg(1, 2, 6) + sum(1, 2)", 6),
        ("round(cagr(100, 121, 2), 2)", 10),
        ("round(2.345, 2)", Decimal("2.35")),
        ("3 * 3 >= 9", True),
        ("2024-03-01 - 2024-02-01", 29),
        ("2024-03-01 + 90", date(2024, 5, 30)),
        ("add_months(2024-01-31, 1)", date(2024, 2, 29)),
    ],
)
def test_result(formula, result):
    assert calculate(formula) == result


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("1 / 0", "divides by zero"),
        ("1 +", "the end where a number"),
        ("(1", "where '\\)'"),
        ("__import__('os')", "where a number"),
        ("exec(1)", "no function 'exec'"),
        ("growth(1)", "wrong number"),
        ("9 ^ 9 ^ 9", "no result|too large"),
        ("2024-02-30 + 1", "not a date"),
        ("(" * 100 + "1" + ")" * 100, "nested"),
    ],
)
def test_refusal_names_the_cause(formula, cause):
    with pytest.raises(UsageError, match=cause):
        calculate(formula)
