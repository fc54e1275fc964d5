"""The page as printed, in terminals that speak Sixel or Kitty's graphics protocol."""

import io
import logging
import sys
from typing import ClassVar

from textual.app import App, ComposeResult, SuspendNotSupported
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Footer


def terminal_draws(app: App[object]) -> bool:
    """The library asks the terminal as it is imported, and needs the terminal to itself to hear the reply."""
    if "textual_image.widget" not in sys.modules:
        logging.getLogger("textual_image").addHandler(logging.NullHandler())
        try:
            with app.suspend():
                import textual_image.widget  # noqa: F401
        except SuspendNotSupported:
            return False
    from textual_image import renderable

    return renderable.Image in (renderable.SixelImage, renderable.TGPImage)


class PageImage(ModalScreen[bool]):
    """Dismissed with whether to save it."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "dismiss(False)", "Back"),
        Binding("z", "zoom", "Zoom"),
        Binding("s,ctrl+s", "dismiss(True)", "Save"),
    ]

    def __init__(self, png: bytes) -> None:
        super().__init__()
        self._png = png

    def compose(self) -> ComposeResult:
        from textual_image.widget import Image

        with VerticalScroll():
            yield Image(io.BytesIO(self._png), id="picture")
        yield Footer(show_command_palette=False)

    def action_zoom(self) -> None:
        self.toggle_class("-zoomed")
