"""Who is calling. Every call is one traced run through the gate."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

from pincite.domain.system import Account, current_account
from pincite.gate.task import Task
from pincite.service.workspace import Workspace

if TYPE_CHECKING:
    from pincite.answering.run import Resources


class Session:
    def __init__(
        self, workspace: Workspace | None = None, *, account: Account | None = None, acting_as: str | None = None
    ) -> None:
        self.workspace = workspace or Workspace()
        self._account = account or current_account()
        self._acting_as = acting_as

    def _task(self, command: str, scope: Sequence[str] = (), question: str = "") -> AbstractContextManager[Task]:
        return self.workspace.gate.task(
            self._account, command, acting_as=self._acting_as, scope=scope, question=question
        )

    def _resources(self) -> "Resources":
        from pincite.answering.run import Resources

        workspace = self.workspace
        return Resources(
            workspace.settings, workspace.glossary, workspace.chat, workspace.embedder, workspace.seconds_queued
        )
