"""Small controls that several screens use."""

from collections.abc import Iterable, Sequence

from rich.text import Text
from textual.content import Content
from textual.dom import DOMNode
from textual.geometry import Size
from textual.widget import Widget
from textual.widgets import DataTable, Static
from textual.widgets.data_table import RowKey


class Link(Static):
    """What the mouse clicks for an action that also has a key, so it takes no focus."""

    def __init__(self, label: str, action: str, owner: DOMNode, *, key: str = "", id: str | None = None) -> None:
        hint = Content.styled(f"{key} ", "bold $text-accent") if key else Content()
        super().__init__(hint + label, id=id)
        self._action, self._owner = action, owner

    async def on_click(self) -> None:
        await self.app.run_action(self._action, self._owner)


def hung(lead: Content, text: Content, width: int) -> list[Content]:
    """`text` wrapped beside `lead`, not under it."""
    wrapped = text.wrap(max(width - lead.cell_length, 8))
    return [(Content(" " * lead.cell_length) if n else lead) + line.rstrip() for n, line in enumerate(wrapped)]


class Hanging(Widget):
    def __init__(self, entries: Sequence[tuple[Content, Content]] = (), *, classes: str = "") -> None:
        super().__init__(classes=classes)
        self._entries = entries

    def show(self, entries: Sequence[tuple[Content, Content]]) -> None:
        self._entries = entries
        self.refresh(layout=True)

    def _set(self, width: int) -> list[Content]:
        return [line for lead, text in self._entries for line in hung(lead, text, width)]

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._set(width))

    def render(self) -> Content:
        return Content("\n").join(self._set(self.size.width))


class UnmeasuredTable(DataTable[Text]):
    """For columns of set widths and rows of one line. Textual would measure every cell, on the screen or not."""

    def _update_dimensions(self, new_rows: Iterable[RowKey]) -> None:
        super()._update_dimensions(())


class FittedTable(UnmeasuredTable):
    """Rows that never scroll sideways. A column of width 0 shares what the others leave."""

    def __init__(self, columns: dict[str, int], *, dropped_first: Sequence[str] = ()) -> None:
        super().__init__(cursor_type="row", cursor_foreground_priority="renderable")
        self._titles = columns
        self._dropped_first = dropped_first
        self._cells: Sequence[Sequence[Text]] = ()
        self._fitted_to = 0

    def fill(self, rows: Sequence[Sequence[Text]], cursor: int = 0) -> None:
        self._cells, self._fitted_to = rows, self.size.width
        titles = dict(self._titles)
        for title in self._dropped_first:
            if self._share(titles) < 20:
                del titles[title]
        self.clear(columns=True)
        for title, width in titles.items():
            self.add_column(title, width=width or max(self._share(titles), 8))
        self.add_rows([text for title, text in zip(self._titles, row, strict=True) if title in titles] for row in rows)
        self.move_cursor(row=cursor)

    def _share(self, titles: dict[str, int]) -> int:
        widths = list(titles.values())
        return (self.size.width - 1 - sum(widths) - 2 * len(widths)) // widths.count(0)

    def on_resize(self) -> None:
        if self.size.width not in (0, self._fitted_to):
            self.fill(self._cells, self.cursor_row)
