"""Uses the workspace or `mcp` from an installed bundle. The bundle's own Python runs it.

front_ends.py terminal COMMAND | headless | mcp COMMAND
"""

import asyncio
import os
import select
import sys
import time

PATIENCE = 600
OFFER, CITATION = "Try a fictional library", "annual-report-2025.pdf"


def terminal(command: str) -> None:
    """The first run, in a pseudo-terminal."""
    import pty

    started = time.monotonic()
    process, screen = pty.fork()
    if not process:
        os.execvpe(command, [command], os.environ | {"TERM": "xterm-256color", "COLUMNS": "120", "LINES": "40"})
    shown = b""
    for awaited, keys in ((OFFER, b"\x1b[20~"), ("$187 million", b""), (CITATION, b"\x11")):
        while awaited.encode() not in shown:
            assert select.select([screen], [], [], PATIENCE)[0], f"{awaited} was not shown"
            shown += os.read(screen, 1 << 16)
        os.write(screen, keys)
    print(f"A cited answer after {time.monotonic() - started:.0f} seconds.")
    try:
        while os.read(screen, 1 << 16):
            pass
    except OSError:  # The terminal has closed.
        pass
    assert os.waitstatus_to_exitcode(os.waitpid(process, 0)[1]) == 0


async def headless() -> None:
    """The first run, with Textual's test driver in the place of a terminal."""
    started = time.monotonic()
    from pincite.sharing.client import open_pincite
    from pincite.tui.app import PinciteApp

    app = PinciteApp(open_pincite)
    async with app.run_test(size=(120, 40)) as pilot:
        for awaited, keys in ((OFFER, ["f9"]), ("$187 million", []), (CITATION, [])):
            while awaited not in (shown := "\n".join(line.text for line in app.screen._compositor.render_strips())):
                assert time.monotonic() < started + PATIENCE, f"{awaited} was not shown:\n{shown}"
                await asyncio.sleep(0.5)
            await pilot.press(*keys)
        print(f"A cited answer after {time.monotonic() - started:.0f} seconds.")
    app.session.close()


async def mcp(command: str) -> None:
    from mcp import ClientSession, StdioServerParameters, stdio_client

    server = StdioServerParameters(command=command, args=["mcp"], env=dict(os.environ))
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()
        print((await session.call_tool("search", {"query": "lighthouse keeper"})).content[0].text)


if __name__ == "__main__":
    if running := {"terminal": terminal, "headless": headless, "mcp": mcp}[sys.argv[1]](*sys.argv[2:]):
        asyncio.run(running)
