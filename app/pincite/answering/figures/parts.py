"""Whether figures are parts of one whole, going by the table's own arithmetic."""

from collections.abc import Sequence

from pincite.answering.evidence.cells import Figure


def are_parts(figures: Sequence[Figure], table: Sequence[Figure]) -> bool:
    """They stand in one run of rows that the next row adds up."""
    first = figures[0]
    column = [other for other in table if other.position[2] == first.position[2] and other.kind == "amount"]
    if len(set(figures)) < len(figures) or not all(figure in column for figure in figures):
        return False
    places = sorted(map(column.index, figures))
    return any(
        sum(part.number for part in column[start:end]) == column[end].number
        and not any(sum(part.number for part in column[start:at]) == column[at].number for at in places[1:])
        for start in range(places[0] + 1)
        for end in range(places[-1] + 1, len(column))
    )


def is_a_step(figure: Figure, table: Sequence[Figure], years: Sequence[int | None]) -> bool:
    """It is one of the movements that lead from one year's figure, at the top of its column, to another's."""
    column = [other for other in table if other.position[2] == figure.position[2]]
    if figure not in column[1:-1] or [column[0].period.year, column[-1].period.year] != list(years):
        return False
    return sum(part.number for part in column[:-1]) == column[-1].number
