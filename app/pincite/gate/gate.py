"""Opens the data folder and begins tasks. Nothing here returns document content."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from pincite.domain.errors import CancelledError, DeniedError, PinciteError, PolicyError, StoreError
from pincite.domain.settings import Settings
from pincite.domain.system import Account
from pincite.gate.access import Access
from pincite.gate.library.restoring import is_restoring
from pincite.gate.library.upkeep import Upkeep
from pincite.gate.task import Task
from pincite.gate.vault import Vault
from pincite.inference.embedder import Embedder
from pincite.policy.policy import Policy
from pincite.policy.redaction import Redactor
from pincite.policy.review import account_for
from pincite.retrieval.glossary import Glossary
from pincite.store.library import Library
from pincite.system import host
from pincite.system.files import file_lock
from pincite.trace.log import Trace

_POLICY_CLOSED = "The policy has a fault, so nothing is allowed. `pincite doctor` shows it to the data folder's owner."
_WORKED_OUT = ("ask", "review", "review decision", "tieout", "reconcile")


def prepare_home(home: Path, owner: Account) -> None:
    """Only a home that was never used gets a policy: a deleted one must not hand `admin` to the next caller."""
    try:
        host.make_private_folder(home)
        _close(home)
        if not (home / "policy.csv").exists():
            with file_lock(home / "home.lock"):
                if not any((home / name).exists() for name in ("policy.csv", "trace", "library.duckdb")):
                    Policy.create(home, owner.name)
    except OSError as error:
        advice = " If it is shared, its service was not found." * isinstance(error, PermissionError)
        raise StoreError(f"The data folder {home} cannot be used: {error.strerror}.{advice}") from error


def _close(home: Path) -> None:
    """The policy does not bind an account that can enter the folder."""
    if admitted := host.others_admitted(home):
        try:
            host.close_folder(home)
        except OSError as error:
            raise StoreError(
                f"The data folder {home} is open to other accounts ({admitted}) and cannot be closed: "
                f"{error.strerror}. Set PINCITE_HOME to a new folder of your own, or to share one, use its service."
            ) from error


@contextmanager
def _policy_unquoted(caller: Account) -> Iterator[None]:
    """A faulty line may name a document, so it is quoted only to the account that can open the file anyway."""
    try:
        yield
    except PolicyError:
        if caller.name == host.current_account().name:
            raise
        raise PolicyError(_POLICY_CLOSED) from None


class Gate:
    def __init__(
        self, home: Path, settings: Settings, glossary: Glossary, embedder: Callable[[], Embedder | None]
    ) -> None:
        self._vault = Vault(
            home,
            Library(home),
            Policy(home, settings.sensitive),
            Trace(home / "trace"),
            Redactor(settings.sensitive),
            settings,
            glossary,
            embedder,
        )
        self._upkeep = Upkeep(self._vault)

    @contextmanager
    def task(
        self,
        account: Account,
        command: str,
        *,
        acting_as: str | None = None,
        scope: Sequence[str] = (),
        question: str = "",
    ) -> Iterator[Task]:
        """One traced run. Its user and scope are fixed here, where no tool argument can reach them."""
        self._upkeep.catch_up(account)
        task = Access(self._vault, account, account_for(acting_as) if acting_as else None, tuple(scope))
        task.reads_for_code = command in _WORKED_OUT
        server = self._vault.settings.models.server
        facts = {"command": command, "scope": list(scope), **({"model_server": server} if server else {})}
        task.record("start", facts, text={"question": question} if question else {})
        try:
            with _policy_unquoted(account):
                if acting_as:
                    task.require("admin", reason="--as is for administrators", as_caller=True)
                yield task
        except (KeyboardInterrupt, CancelledError, GeneratorExit):
            self._end_early(task, "cancelled")
            raise
        except Exception as error:
            cause = str(error) if isinstance(error, PinciteError) else type(error).__name__
            self._end_early(task, "denied" if isinstance(error, DeniedError) else "failed", {"error": cause})
            raise
        task.end("done")

    def _end_early(self, task: Task, outcome: str, text: Mapping[str, str] | None = None) -> None:
        if not is_restoring(self._vault.home):  # There is no whole trace to write to until that is finished.
            task.end(outcome, text=text)
