"""Who is calling. Every call is one traced run through the gate."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pincite.domain.system import Account
from pincite.domain.text import require_short
from pincite.gate.task import Task
from pincite.service.workspace import Workspace

if TYPE_CHECKING:
    from pincite.answering.limits import Resources


def ignore(*_: object) -> None:
    """The default for a callback."""


@dataclass(frozen=True)
class Session:
    workspace: Workspace
    account: Account
    acting_as: str | None = None
    for_agent: bool = False
    """Results go to another program, so they need the `mcp` right."""

    @contextmanager
    def task(self, command: str, scope: Sequence[str] = (), question: str = "") -> Iterator[Task]:
        if command != "terms":  # A list of terms is as long as the job.
            require_short(question)
        command = f"mcp {command}" if self.for_agent else command
        gate = self.workspace.gate
        with gate.task(self.account, command, acting_as=self.acting_as, scope=scope, question=question) as task:
            if self.for_agent:
                task.hand_to_agent()
            yield task

    def resources(self) -> "Resources":
        from pincite.answering.limits import Resources
        from pincite.inference.calibration import calibration_for
        from pincite.review.cells import trained_verdict
        from pincite.review.grid import review_each
        from pincite.tieout.tying import tied_figures

        workspace = self.workspace
        return Resources(
            workspace.settings,
            workspace.glossary,
            workspace.chat,
            workspace.embedder,
            workspace.seconds_queued,
            review_each,
            calibration_for(workspace.settings.models, workspace.home),
            tied_figures,
            trained_verdict,
        )
