"""`doctor`, `backup` and `restore`."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from pincite.cli.options import command, connect
from pincite.domain.errors import PinciteError, UsageError

if TYPE_CHECKING:
    from pincite.cli.options import Commands
    from pincite.domain.care import Backup, Diagnosis

_PIECE = 1 << 18


def register(commands: Commands) -> None:
    doctor = command(commands, "doctor", "check the installation, and say how to mend it", _doctor)
    doctor.add_argument("--quick", action="store_true", help="leave out checksums, stored pages and signatures")
    doctor.add_argument("--rebuild-index", action="store_true", help="first make the index again from the store")
    doctor.add_argument("--text-only", action="store_true", help="with --rebuild-index: leave the vectors for later")

    backup = command(commands, "backup", "write the whole data folder to one file, even while it is in use", _backup)
    backup.add_argument("file", type=Path, metavar="FILE", help="a new file, or an earlier backup to replace")

    restore = command(commands, "restore", "fill a data folder that holds no documents from a backup", _restore)
    restore.add_argument("file", type=Path, metavar="FILE")


def _doctor(args: argparse.Namespace) -> int:
    from pincite.cli.output import columns, show, show_json

    if args.text_only and not args.rebuild_index:
        raise UsageError("--text-only goes with --rebuild-index.")
    if args.rebuild_index:
        from pincite.cli.progress import progress_bar

        with progress_bar() as update:
            connect(args).rebuild_index(text_only=args.text_only, on_progress=update, on_wait=_waiting)
    found = _examine(args)
    is_sound = all(each.status != "failed" for each in found)
    if args.json:
        show_json({"ok": is_sound, "checks": found})
    else:
        rows = []
        for each in found:
            rows.append((each.status.upper() if each.remedy else each.status, each.check, each.message))
            rows += [("", "", f"To mend: {each.remedy}")] * bool(each.remedy)
        show(columns(rows))
    return int(not is_sound)


def _examine(args: argparse.Namespace) -> list[Diagnosis]:
    try:
        pincite = connect(args)
    except (PinciteError, OSError) as error:
        from pincite.domain.system import data_home
        from pincite.service.care_checks import examine_unopened

        return examine_unopened(data_home(), error, quick=args.quick)
    return pincite.examine(quick=args.quick)


def _backup(args: argparse.Namespace) -> int:
    from pincite.cli.output import show, show_json
    from pincite.domain.system import replacing

    path: Path = args.file
    _check_destination(path)
    with replacing(path) as file:

        def write(piece: bytes) -> None:
            file.write(piece)

        backup = connect(args).backup(write, on_wait=_waiting)
    if args.json:
        show_json(_facts(backup) | {"file": str(path), "bytes": path.stat().st_size})
    else:
        show(f"Backed up {_contents(backup)} to {path} ({path.stat().st_size / 1e6:,.1f} MB).")
        show("It holds every document and the trace's signing key, unencrypted. Keep it as safe as the data folder.")
    return 0


def _check_destination(path: Path) -> None:
    import gzip
    import zlib

    from pincite.domain.care import BACKUP_DESCRIPTION
    from pincite.domain.system import data_home

    if path.resolve().is_relative_to(data_home().resolve()):
        raise UsageError(f"{path} is inside the data folder, and would be lost with it. Choose another place.")
    if not path.resolve().parent.is_dir():
        raise UsageError(f"The folder {path.parent} does not exist.")
    if path.exists() and not path.is_file():
        raise UsageError(f"{path} is not a file. Name one, such as pincite-backup.tar.gz.")
    if path.exists() and path.stat().st_size:
        try:
            with gzip.open(path) as earlier:
                is_backup = BACKUP_DESCRIPTION.encode() in earlier.read(512)
        except (gzip.BadGzipFile, zlib.error, EOFError):
            is_backup = False
        if not is_backup:
            raise UsageError(f"{path} exists and is not a backup, so it was left alone. Choose another name.")


def _restore(args: argparse.Namespace) -> int:
    from pincite.cli.output import note, show, show_json

    with args.file.open("rb") as file:
        restored = connect(args).restore(lambda: file.read(_PIECE), on_wait=_waiting)
    backup = restored.backup
    if args.json:
        show_json(_facts(backup) | {"kept": restored.kept, "warnings": restored.warnings})
    else:
        show(f"Restored {_contents(backup)} as of {backup.created.astimezone():%Y-%m-%d %H:%M}.")
        show(f"What was here before is in {restored.kept}.")
        show("Restart any Pincite that is running, so that it reads the restored settings.")
    for warning in restored.warnings:
        note(f"Warning: {warning}")
    return 0


def _facts(backup: Backup) -> dict[str, object]:
    from msgspec.structs import asdict

    return asdict(backup)


def _contents(backup: Backup) -> str:
    return f"{backup.documents:,} document{'s' * (backup.documents != 1)} and {backup.records:,} trace records"


def _waiting() -> None:
    from pincite.cli.output import note

    note("Waiting for another change to the library to finish…")
