"""One page, scrolled to its highlight."""

from collections.abc import Mapping

from textual.app import ComposeResult
from textual.containers import ScrollableContainer
from textual.content import Content
from textual.widgets import Static

from pincite.domain.documents import Page
from pincite.service.highlights import Highlights
from pincite.tui.literal import MUTED
from pincite.tui.typesetting import Setting, set_page


class PageView(ScrollableContainer):
    def __init__(self) -> None:
        super().__init__()
        self._shown: tuple[Page, Highlights] | None = None
        self._notes: Mapping[int, str] = {}
        self._sheet = Static(id="sheet")
        self._pinned = Static(id="pinned")
        self._setting = Setting()
        self._width = 0

    def compose(self) -> ComposeResult:
        yield self._sheet
        yield self._pinned

    def on_mount(self) -> None:
        self.watch(self, "scroll_x", self._pin_header, init=False)
        self.watch(self, "scroll_y", self._pin_header, init=False)

    def _pin_header(self) -> None:
        """A figure means little once its column's year has scrolled away."""
        x, y = self.scroll_offset
        header = next((lines for span, lines in self._setting.headers if y in span), [])
        self._pinned.display = bool(header)
        self._pinned.update(Content("\n").join(_from_column(line, x) for line in header))

    def show(self, page: Page, highlights: Highlights, notes: Mapping[int, str]) -> None:
        self._shown, self._notes = (page, highlights), notes
        self._set()

    def say(self, message: Content) -> None:
        self._shown, self._setting = None, Setting()
        self._pin_header()
        self._sheet.styles.width = "100%"
        self._sheet.update(message)

    def on_resize(self) -> None:
        if self._room != self._width:
            self._set()

    @property
    def _room(self) -> int:
        """Less the scrollbar and a space before it."""
        return self.size.width - 2

    def _set(self) -> None:
        self._width = self._room
        if not self._shown or self._width <= 0:
            return
        setting = self._setting = set_page(*self._shown, self._width, self._notes)
        lines = setting.lines or [Content.styled("This page has no text.", MUTED)]
        self._sheet.styles.width = max(self._width, *(line.cell_length for line in lines))
        self._sheet.update(Content("\n").join(lines))
        self.call_after_refresh(self._reveal, setting)

    def _reveal(self, setting: Setting) -> None:
        x = y = 0
        if mark := setting.mark:
            width, height = self.scrollable_content_region.size
            x = max(mark.right - width, 0)
            if mark.y >= height - 4:
                with_header = mark.y - setting.context < height - 2
                y = max(setting.context - 4, mark.y - height + 3) if with_header else mark.y - height // 2
        self.scroll_to(x, y, animate=False, immediate=True)
        self._pin_header()


def _from_column(line: Content, column: int) -> Content:
    hidden = line.truncate(column).plain.rstrip() if column else ""
    return line[len(hidden) + column - Content(hidden).cell_length :]
