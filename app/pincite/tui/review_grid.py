"""Documents by questions. The documents' names stay in view as the columns scroll."""

from collections.abc import Iterable, Sequence

from textual.coordinate import Coordinate

from pincite.domain.reviews import Column, ReviewCell
from pincite.tui import review_text
from pincite.tui.controls import UnmeasuredTable
from pincite.tui.literal import cell, file_name

_NAME_WIDTH, _HEADER_WIDTH = 26, 28
_WIDTHS = {"text": 22, "date": 12, "duration": 12, "amount": 20, "yes_no": 10}


class ReviewGrid(UnmeasuredTable):
    def __init__(self) -> None:
        super().__init__(fixed_columns=1, cursor_foreground_priority="renderable")
        self.cells: dict[tuple[str, str], ReviewCell] = {}
        self._documents: list[str] = []
        self._checklist: Sequence[Column] = ()
        self._last_doubt: ReviewCell | None = None

    @property
    def total(self) -> int:
        return len(self._documents) * len(self._checklist)

    def show(self, documents: Sequence[str], checklist: Sequence[Column], cells: Iterable[ReviewCell]) -> None:
        before, (x, y) = self.place, self.scroll_offset
        self._documents, self._checklist = list(documents), checklist
        self.cells = {(done.document, done.column): done for done in cells}
        self.clear(columns=True)
        longest = max(len(file_name(name)) for name in (*documents, "Document"))
        self.add_column("Document", width=min(longest, _NAME_WIDTH))
        for column in checklist:
            title = cell(column.name.replace("_", " "))
            self.add_column(title, width=max(_WIDTHS[column.type], min(title.cell_len, _HEADER_WIDTH)), key=column.name)
        for name in documents:
            answers = (review_text.in_grid(column, self.cells.get((name, column.name))) for column in checklist)
            self.add_row(cell(file_name(name)), *answers, key=name)
        if before and before[0] in documents and before[1] in checklist:
            self.scroll_to(x, y, animate=False)
            self.move_cursor(row=documents.index(before[0]), column=checklist.index(before[1]) + 1)
        else:
            self.move_cursor(row=0, column=1)

    def put(self, done: ReviewCell) -> None:
        column = next((column for column in self._checklist if column.name == done.column), None)
        if column and done.document in self.rows and self.cells.get((done.document, done.column)) != done:
            self.cells[done.document, done.column] = done
            self.update_cell(done.document, done.column, review_text.in_grid(column, done))

    def validate_cursor_coordinate(self, value: Coordinate) -> Coordinate:
        """A name is not a cell, so the cursor keeps off the first column."""
        row, column = super().validate_cursor_coordinate(value)
        return Coordinate(row, max(column, 1))

    @property
    def place(self) -> tuple[str, Column] | None:
        row, column = self.cursor_coordinate
        is_inside = row < len(self._documents) and 0 < column <= len(self._checklist)
        return (self._documents[row], self._checklist[column - 1]) if is_inside else None

    @property
    def current(self) -> ReviewCell | None:
        return self.cells.get((self.place[0], self.place[1].name)) if self.place else None

    def go_to_next_doubt(self) -> bool:
        """The unsure cells come first, in the order in which they would teach the most."""
        from pincite.review.learning import most_instructive

        columns = {column.name: at for at, column in enumerate(self._checklist, 1)}
        rows = {name: at for at, name in enumerate(self._documents)}
        places = ((name, column) for name in rows for column in columns)
        waiting = [self.cells[place] for place in places if review_text.needs_a_person(self.cells.get(place))]
        if not (order := list(dict.fromkeys([*most_instructive(waiting), *waiting]))):
            return False
        is_on_its_way = self._last_doubt == self.current and self.current in order
        self._last_doubt = order[(order.index(self.current) + 1) % len(order) if self.current and is_on_its_way else 0]
        self.move_cursor(row=rows[self._last_doubt.document], column=columns[self._last_doubt.column])
        return True
