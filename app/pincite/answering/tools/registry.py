"""Every tool. One that is listed here can be called by a capable model, over MCP and with `pincite tool`."""

from pincite.answering.tools.figures import calculate, figures
from pincite.answering.tools.ledgers import query
from pincite.answering.tools.matter import amendments, compare, dates, timeline
from pincite.answering.tools.reading import grep, list_, navigate, open_, read, search
from pincite.answering.tools.tool import Result, Tool

_FUNCTIONS = (
    search,
    open_,
    navigate,
    read,
    grep,
    calculate,
    list_,
    figures,
    query,
    amendments,
    dates,
    compare,
    timeline,
)
TOOLS: dict[str, Tool[Result]] = {tool.name: tool for tool in (Tool[Result](function) for function in _FUNCTIONS)}
