"""The Python API: one user's calls, made in this process. Each is one traced run through the gate."""

from typing import ParamSpec, TypeVar

from pincite.domain.system import Account, Site
from pincite.service.protocol import Client, Job
from pincite.service.session import Session
from pincite.service.workspace import Workspace
from pincite.system import host

__all__ = ["Pincite", "Site"]

P = ParamSpec("P")
R = TypeVar("R")


class Pincite(Client):
    """The `Client` for a process that can open the data folder."""

    is_remote = False

    def __init__(
        self, workspace: Workspace | None = None, *, account: Account | None = None, acting_as: str | None = None
    ) -> None:
        self.workspace = workspace or Workspace()
        self._account = account or host.current_account()
        self._acting_as = acting_as

    @property
    def site(self) -> Site:
        from pincite.service import readiness

        return readiness.site(self.workspace)

    def _run(self, job: Job[P, R], /, *positional: P.args, **named: P.kwargs) -> R:
        return job(Session(self.workspace, self._account, self._acting_as), *positional, **named)
