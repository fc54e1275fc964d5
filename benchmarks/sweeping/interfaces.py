"""One driver for each interface. Each opens the library in PINCITE_HOME, and yields a way to do a feature."""

import asyncio
import os
import shlex
import subprocess
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from pathlib import Path
from typing import NamedTuple

from mcp import ClientSession, StdioServerParameters, stdio_client

from pincite import Client, Denial, Pincite
from pincite.sharing.client import open_pincite
from pincite.tui.app import PinciteApp
from sweeping.features import Feature

Driver = Callable[[Feature], Awaitable[None]]
PINCITE = [sys.executable, "-m", "pincite"]


def _calling(client: Client) -> Driver:
    async def drive(feature: Feature) -> None:
        assert not isinstance(feature.call(client), Denial), feature.name

    return drive


@asynccontextmanager
async def python() -> AsyncIterator[Driver]:
    yield _calling(Pincite())


@asynccontextmanager
async def command() -> AsyncIterator[Driver]:
    async def drive(feature: Feature) -> None:
        Path("backup.tar").unlink(missing_ok=True)
        done = subprocess.run([*PINCITE, *shlex.split(feature.command)], capture_output=True, text=True)
        # A status also tells of findings, such as a figure that differs, so a failure is known by its message.
        assert not ("pincite:" in done.stderr or "Traceback" in done.stderr or done.returncode == 2), done.stderr

    yield drive


@asynccontextmanager
async def service() -> AsyncIterator[Driver]:
    with subprocess.Popen([*PINCITE, "serve"], stderr=subprocess.PIPE) as server:
        try:
            said = server.stderr.readline()
            client = open_pincite()
            assert client.is_remote, said
            yield _calling(client)
        finally:
            server.terminate()


@asynccontextmanager
async def mcp() -> AsyncIterator[Driver]:
    server = StdioServerParameters(command=PINCITE[0], args=[*PINCITE[1:], "mcp"], env=dict(os.environ))
    async with stdio_client(server) as streams, ClientSession(*streams) as session:

        async def drive(feature: Feature) -> None:
            result = await session.call_tool(*feature.tool)
            assert not result.is_error, result.content

        await session.initialize()
        yield drive


@asynccontextmanager
async def workspace() -> AsyncIterator[Driver]:
    app = PinciteApp(Pincite)

    async def settle() -> None:
        while True:
            await pilot.pause(0.05)
            if not (running := [thread for thread in app.session._threads if thread.is_alive()]):
                return
            await asyncio.to_thread(running[0].join)

    async def drive(feature: Feature) -> None:
        for step in feature.keys.split("|"):
            if step.startswith("?"):
                await settle()
                screen = "\n".join(line.text for line in app.screen._compositor.render_strips())
                assert step[1:] in screen, f"{feature.name}:\n{screen}"
                continue
            if step.startswith("="):
                app.focused.value, step = step[1:], "enter"
                await settle()
            await pilot.press(step)
            await settle()

    async with app.run_test(size=(120, 40)) as pilot:
        await settle()
        yield drive
    app.session.close()


class Interface(NamedTuple):
    opened: Callable[[], AbstractAsyncContextManager[Driver]]
    offers: Callable[[Feature], object] = bool
    needs_warming: bool = True
    """A command starts cold anyway, and the workspace warms itself."""


INTERFACES = {
    "python": Interface(python),
    "command": Interface(command, needs_warming=False),
    "service": Interface(service),
    "mcp": Interface(mcp, lambda feature: feature.tool),
    "workspace": Interface(workspace, lambda feature: feature.keys, needs_warming=False),
}
