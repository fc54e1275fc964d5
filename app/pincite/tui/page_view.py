"""One page, scrolled to its highlight."""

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
        self._sheet = Static(id="sheet")
        self._width = 0

    def compose(self) -> ComposeResult:
        yield self._sheet

    def show(self, page: Page, highlights: Highlights) -> None:
        self._shown = page, highlights
        self._set()

    def say(self, message: Content) -> None:
        self._shown = None
        self._sheet.styles.width = "100%"
        self._sheet.update(message)

    def on_resize(self) -> None:
        if self.scrollable_content_region.width != self._width:
            self._set()

    def _set(self) -> None:
        self._width = self.scrollable_content_region.width
        if not self._shown or self._width <= 0:
            return
        setting = set_page(*self._shown, self._width)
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
