"""An answer's table as lines of text, with a small chart beside each trend."""

from collections.abc import Sequence

from pincite.domain.answers import AnswerTable

_BARS = "▁▂▃▄▅▆▇█"
_FEWEST_POINTS = 3


def table_cells(table: AnswerTable) -> list[list[str]]:
    """The header, then the rows."""
    return [list(table.columns), *([_cell(value) for value in row] for row in table.rows)]


def charts(table: AnswerTable) -> list[str]:
    """One for each row, or none if the table is no trend."""
    is_long = table.is_trend and len(table.columns) > _FEWEST_POINTS
    return [_bars(row[1:]) for row in table.rows] if is_long else []


def _cell(value: str | float | None) -> str:
    return "not found" if value is None else value if isinstance(value, str) else f"{value:,}"


def _bars(values: Sequence[str | float | None]) -> str:
    """From zero, so that a small change looks small."""
    numbers = [value for value in values if isinstance(value, int | float)]
    low, high = min([0, *numbers]), max([0, *numbers])
    steps = (len(_BARS) - 1) / ((high - low) or 1)
    return "".join(_BARS[round((v - low) * steps)] * 2 if isinstance(v, int | float) else "  " for v in values)
