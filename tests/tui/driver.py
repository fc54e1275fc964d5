"""A user at the keyboard, who sees only what is on the screen."""

import asyncio
import os
import time
from contextlib import asynccontextmanager
from pathlib import Path

from pincite.tui.app import PinciteApp

SMALL, WIDE = (80, 24), (140, 36)
PATIENCE = 60
SNAPSHOTS = Path(__file__).with_name("snapshots")


class User:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    def strips(self):
        return self.app.screen._compositor.render_strips()

    @property
    def screen(self):
        return "\n".join(strip.text.rstrip() for strip in self.strips()) + "\n"

    def styled(self, text):
        """The style of each piece of the screen that holds `text`."""
        return [segment.style for strip in self.strips() for segment in strip if text in segment.text]

    @property
    def highlighted(self):
        marked = (s.text for strip in self.strips() for s in strip if s.style and s.style.bgcolor and _is_mark(s.style))
        return " ".join(" ".join(marked).split())

    async def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline and not self.app._exit, f"Still on the screen:\n{self.screen}"
            await asyncio.sleep(0.02)

    async def sees(self, *texts):
        await self.until(lambda: all(text in self.screen for text in texts))

    async def is_told(self, text):
        await self.until(lambda: any(text in note.message for note in self.app._notifications))

    async def press(self, *keys):
        await self.pilot.press(*keys)

    async def enter(self, text):
        """Replace what the focused box holds, and press Enter."""
        await self.until(lambda: hasattr(self.app.focused, "placeholder"))
        self.app.focused.value = text
        await self.pilot.pause()
        await self.press("enter")

    async def ask(self, question):
        """Returns the answer."""
        conversation = self.app.ask.conversation
        before = conversation.turn
        await self.enter(question)
        await self.until(lambda: conversation.turn is not before and conversation.turn.answer)
        await self.pilot.pause()
        return conversation.turn.answer

    async def click(self, text):
        await self.sees(text)
        y, line = next((y, line) for y, line in enumerate(self.screen.splitlines()) if text in line)
        await self.pilot.click(offset=(line.index(text) + 1, y))

    async def matches(self, name):
        """PINCITE_UPDATE_SNAPSHOTS=1 records the screen instead."""
        path = SNAPSHOTS / f"{name}.txt"
        if os.environ.get("PINCITE_UPDATE_SNAPSHOTS"):
            await self.pilot.pause(1)
            path.write_text(self.screen, encoding="utf-8")
        try:
            await self.until(lambda: self.screen == path.read_text(encoding="utf-8"))
        finally:
            assert self.screen == path.read_text(encoding="utf-8")


def _is_mark(style):
    return style.bgcolor.get_truecolor().hex == "#f5d547"


@asynccontextmanager
async def workspace(pincite, size=SMALL, **options):
    app = PinciteApp(pincite if callable(pincite) else lambda: pincite, **options)
    try:
        async with app.run_test(size=size) as pilot:
            user = User(pilot)
            await user.until(lambda: "Pincite" in user.screen and "Opening the library" not in user.screen)
            yield user
    finally:
        app.session.close()
