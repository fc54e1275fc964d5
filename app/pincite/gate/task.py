"""One user's run, as the layers above the gate see it. It gives no way to a document: the tools do."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, TypeVar

from pincite.domain.errors import DeniedError

T = TypeVar("T")


class RightsWithdrawnError(DeniedError):
    """The policy has closed something that the run already holds, so the run must not go on."""


class Task(ABC):
    id: str
    scope: tuple[str, ...]

    @abstractmethod
    def record(
        self,
        event: str,
        facts: Mapping[str, Any] | None = None,
        *,
        pages: Mapping[str, Sequence[int]] | None = None,
        text: Mapping[str, Any] | None = None,
    ) -> None:
        """Whatever may quote a document goes in `text`, never in `facts`.

        Raises `RightsWithdrawnError` rather than record a next step that would use text which is now closed.
        """

    @abstractmethod
    def end(
        self, outcome: str, facts: Mapping[str, Any] | None = None, *, text: Mapping[str, Any] | None = None
    ) -> None:
        """Only the first call counts."""

    @abstractmethod
    def require(self, action: str, document: str | None = None, *, reason: str = "", as_caller: bool = False) -> None:
        """Decide and record an administrative action, and raise if it is refused."""

    @abstractmethod
    def scanning(self) -> AbstractContextManager[None]:
        """For code that goes through many pages. The trace only counts them, so pass what it finds through `shown`."""

    @abstractmethod
    def shown(self, tool: str, result: T) -> T:
        """Record what a person gets of a scan: this result, and the pages that it cites."""

    @abstractmethod
    def hand_to_agent(self) -> None:
        """From here on the run's text goes to another program, so it sees only pages that also have `mcp`."""
