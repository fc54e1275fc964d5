"""The folders in which `doctor --accept-loss` and `restore` keep what they replace. A purge reaches them too."""

import shutil
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from pincite.domain.errors import TraceError
from pincite.store.catalogue import Catalogue
from pincite.store.holdings import Named, Purge, Ruled
from pincite.trace.changes import changes_in
from pincite.trace.log import Trace

LOST = "lost-"
BEFORE_RESTORE = "before-restore-"


def earlier_homes(home: Path) -> list[Path]:
    """Each has the trace, the settings and what was left of the library before a restore."""
    return sorted(folder for folder in home.glob(f"{BEFORE_RESTORE}*") if folder.is_dir())


def named_before_restores(home: Path) -> set[Named]:
    """A document that was added after the backup was made is known only there."""
    found: set[Named] = set()
    for folder in earlier_homes(home):
        with suppress(TraceError):  # A purge erases all the text of a trace that cannot be read.
            found |= changes_in(Trace(folder / "trace")).names
    return found


def purge_files(home: Path, purges: Collection[Purge]) -> None:
    """All but the traces and the saved cases, which are erased like the data folder's own."""
    contents = {purge.sha256 for purge in purges if purge.sha256}
    for folder in (*home.glob(f"{LOST}*"), *(earlier / "originals" for earlier in earlier_homes(home))):
        for sha256 in contents if folder.is_dir() else ():
            (folder / sha256).unlink(missing_ok=True)
    for folder in earlier_homes(home):
        if (folder / "index").exists():  # It can be made again, and would have to be.
            shutil.rmtree(folder / "index")
        if (folder / "library.duckdb").exists():
            catalogue = Catalogue(folder)
            catalogue.remove([purge.name for purge in purges], Ruled(), [p._replace(finished=True) for p in purges])
            catalogue.shed_deleted()
        else:
            (folder / "library.duckdb.wal").unlink(missing_ok=True)
