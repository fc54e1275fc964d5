"""`doctor`, `backup` and `restore`."""

from __future__ import annotations

import argparse
import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from pincite.cli.options import command, connect, first_line, secret_in
from pincite.domain.errors import PinciteError, UsageError

if TYPE_CHECKING:
    from pincite.cli.options import Commands
    from pincite.domain.care import Backup, Diagnosis


def register(commands: Commands) -> None:
    doctor = command(commands, "doctor", "check the installation, and say how to mend it", _doctor)
    doctor.add_argument("--quick", action="store_true", help="leave out checksums, stored pages and signatures")
    doctor.add_argument("--rebuild-index", action="store_true", help="first make the index again from the store")
    doctor.add_argument("--text-only", action="store_true", help="with --rebuild-index: leave the vectors for later")
    doctor.add_argument(
        "--accept-loss", action="store_true", help="with no backup: go on with a missing or older database"
    )

    backup = command(commands, "backup", "write the whole data folder to one file, even while it is in use", _backup)
    backup.add_argument("file", type=Path, metavar="FILE", help="a new file, or an earlier backup to replace")
    secret = backup.add_mutually_exclusive_group(required=True)
    secret.add_argument("--passphrase-file", type=Path, metavar="F", help="encrypt it with the first line of F")
    secret.add_argument(
        "--recipient",
        dest="recipients",
        action="append",
        default=[],
        metavar="KEY",
        help="encrypt it to an age or SSH public key, or a file of them; may be repeated",
    )
    secret.add_argument("--unencrypted", action="store_true", help="leave every document and the signing key readable")

    restore = command(commands, "restore", "fill a data folder that holds no documents from a backup", _restore)
    restore.add_argument("file", type=Path, metavar="FILE")
    restore.add_argument("--passphrase-file", type=Path, metavar="F", help="a file whose first line opens the backup")
    restore.add_argument("--identity", type=Path, metavar="F", help="the file with the secret key that opens it")

    keygen = commands.add_parser("keygen", help="make an age key for encrypted backups, and print its public half")
    keygen.add_argument("file", type=Path, metavar="FILE", help="a new file for the secret key")
    keygen.add_argument("--json", action="store_true", help="print only JSON")
    keygen.set_defaults(run=_keygen)


def _doctor(args: argparse.Namespace) -> int:
    from pincite.cli.output import columns, show, show_json

    if args.text_only and not args.rebuild_index:
        raise UsageError("--text-only goes with --rebuild-index.")
    if args.accept_loss:
        _accept_loss(args)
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


def _accept_loss(args: argparse.Namespace) -> None:
    from pincite.cli.output import note

    loss = connect(args).accept_loss()
    kinds = {"Lost": loss.documents, "No longer under legal hold": loss.holds, "Back, though removed": loss.returned}
    for what, names in kinds.items():
        for name in names:
            note(f"{what}: {name}")
    if loss.kept:
        note(f"The originals of lost documents are in {loss.kept}, named by hash.")


def _examine(args: argparse.Namespace) -> list[Diagnosis]:
    try:
        pincite = connect(args)
    except (PinciteError, OSError) as error:
        from pincite.service.care_checks import examine_unopened
        from pincite.system.files import data_home

        return examine_unopened(data_home(), error, quick=args.quick)
    return pincite.examine(quick=args.quick)


def _backup(args: argparse.Namespace) -> int:
    from pincite.cli.output import show, show_json
    from pincite.service.backup_files.files import writing

    path: Path = args.file
    recipients = [secret_in(Path(each)) if os.path.isfile(each) else each for each in args.recipients]
    with _stopping_cleanly(), writing(path, _passphrase(args), recipients) as write:
        backup = connect(args).backup(write, on_wait=_waiting)
    is_encrypted, size = bool(args.passphrase_file or recipients), path.stat().st_size
    if args.json:
        show_json(_facts(backup) | {"file": str(path), "bytes": size, "encrypted": is_encrypted})
    else:
        show(f"Backed up {_contents(backup)} to {path} ({size / 1e6:,.1f} MB{', encrypted' * is_encrypted}).")
    return 0


@contextmanager
def _stopping_cleanly() -> Iterator[None]:
    """A timeout or a shutdown then ends the command as Ctrl-C does, and leaves no part of the file behind."""
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


def _passphrase(args: argparse.Namespace) -> str:
    if not args.passphrase_file:
        return ""
    if not (passphrase := first_line(args.passphrase_file)).strip():
        raise UsageError(f"The first line of {args.passphrase_file} is empty, so it is no passphrase.")
    return passphrase


def _keygen(args: argparse.Namespace) -> int:
    from pincite.cli.output import note, show, show_json
    from pincite.service.backup_files.keys import new_key
    from pincite.system import host

    text, public_key = new_key()
    with open(args.file, "xb", opener=host.open_private) as file:
        file.write(text.encode())
    show_json({"file": str(args.file), "public_key": public_key}) if args.json else show(public_key)
    note(f"Give that to `backup --recipient`. Only {args.file} can open such a backup: keep it off this machine.")
    return 0


def _restore(args: argparse.Namespace) -> int:
    from pincite.cli.output import note, show, show_json
    from pincite.service.backup_files.files import reading

    with reading(args.file, _passphrase(args), secret_in(args.identity) if args.identity else "") as read:
        restored = connect(args).restore(read, on_wait=_waiting)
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
