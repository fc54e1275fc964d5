"""What a killed or failed run left half done is finished by the next."""

import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pincite.domain.errors import CancelledError, PinciteError
from pincite.domain.system import Account
from pincite.gate.access import Access
from pincite.gate.library.message_names import rename_messages
from pincite.gate.library.purging import finish_purges
from pincite.gate.library.restoring import UNPACKED, finish_restore, is_restoring
from pincite.gate.losses import require_no_loss
from pincite.gate.vault import Vault
from pincite.store.holdings import Holdings

SCRATCH = ".scratch"
_SECONDS_BETWEEN_TRIES = 60


@contextmanager
def changing(vault: Vault, caller: Account, on_wait: Callable[[], None] | None = None) -> Iterator[None]:
    """One change to the library at a time, and only to a library that is whole. Questions go on meanwhile."""
    with vault.library.changing(on_wait):
        finish_restore(vault)
        for folder in _leftovers(vault.home):
            shutil.rmtree(folder, ignore_errors=True)  # A reader that outlived its run may still be writing.
        vault.standing(caller)
        require_no_loss(vault.library.catalogue, vault.trace)
        if vault.library.catalogue.holdings().unfinished_purges:
            _finish_earlier_purges(vault, caller)
        if vault.library.catalogue.holdings().pending:
            rename_messages(vault, caller)
        yield


class Upkeep:
    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._next_try = 0.0

    def catch_up(self, caller: Account) -> None:
        vault = self._vault
        if is_restoring(vault.home):
            with vault.library.changing():
                finish_restore(vault)
        # A question need not fail with this. The run that needs the store reports the cause, and so does `doctor`.
        with suppress(PinciteError, OSError):
            is_due = _leftovers(vault.home) or _has_work_left(vault.standing(caller).holdings)
            if is_due and time.monotonic() >= self._next_try:
                self._try(caller)

    def _try(self, caller: Account) -> None:
        try:
            with changing(self._vault, caller, _leave_it_to_them):
                pass
        except CancelledError:
            pass
        except (PinciteError, OSError):
            # On a full disk, every question would otherwise wait for a copy of the database that cannot fit.
            self._next_try = time.monotonic() + _SECONDS_BETWEEN_TRIES


def _has_work_left(holdings: Holdings) -> bool:
    return bool(holdings.unfinished_purges or holdings.pending)


def _leave_it_to_them() -> None:
    raise CancelledError("Another run is changing the library.")


def _leftovers(home: Path) -> list[Path]:
    """These hold documents' text, and are in use only under the lock."""
    return [home / name for name in (SCRATCH, UNPACKED) if (home / name).exists()]


def _finish_earlier_purges(vault: Vault, noticed_by: Account) -> None:
    """In a run of its own: it names documents that the account at hand may not know of."""
    run = Access(vault, noticed_by, None, ())
    run.record("start", {"command": "finish purge", "scope": []})
    try:
        finish_purges(run)
    except PinciteError:
        run.end("failed")
        raise
    run.end("done")
