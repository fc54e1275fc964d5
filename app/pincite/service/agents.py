"""The calls behind `pincite mcp`. What they return goes to another program, so they need the `mcp` right."""

from collections.abc import Callable
from typing import Any

from pincite.service.session import Session


class Agents(Session):
    def admit_agent(self) -> None:
        """Raises `DeniedError` now if every tool would. Each call is checked again."""
        with self._task("mcp") as task:
            task.hand_to_agent()

    def call_tool(self, tool: str, arguments: dict[str, Any], *, should_stop: Callable[[], bool] = bool) -> str:
        """One of `agents_tools.TOOLS`. Returns the JSON that the command of that name prints."""
        from pincite.service.agents_tools import AgentSession

        session = AgentSession(self.workspace, account=self._account, acting_as=self._acting_as)
        return session.run_tool(tool, arguments, should_stop)
