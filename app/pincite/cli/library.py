"""`add`, `list` and `remove`."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from pincite.cli.options import command, connect, first_line
from pincite.domain.errors import UsageError

if TYPE_CHECKING:
    from pincite.cli.options import Commands


def register(commands: Commands) -> None:
    add = command(commands, "add", "add files or folders to the library", _add)
    add.add_argument("paths", nargs="*", type=Path, metavar="PATH")
    add.add_argument("--collection", metavar="NAME", help="default: the folder's name")
    add.add_argument("--text-only", action="store_true", help="store no vectors, even if the library keeps them")
    add.add_argument("--ocr", action="store_true", help="read the files again, recognising the text of every PDF page")
    add.add_argument("--reread", action="store_true", help="read again what an earlier version read")
    add.add_argument("--purged-too", action="store_true", help="also add files that were purged (administrators only)")
    add.add_argument(
        "--scheduler", metavar="ADDRESS", help="read on a Dask cluster, at tls://HOST:PORT (administrators only)"
    )
    add.add_argument("--password-file", type=Path, metavar="F", help="a file whose first line opens locked files")

    listing = command(commands, "list", "list the documents", _list, scoped=True)
    listing.add_argument("--failed", action="store_true", help="list the files that could not be read instead")

    remove = command(commands, "remove", "remove documents from the library", _remove)
    remove.add_argument("documents", nargs="+", metavar="DOCUMENT", help="a name, a folder or a glob")
    remove.add_argument("--yes", action="store_true", help="do not ask")
    remove.add_argument("--purge", action="store_true", help="also erase the text from the disk and from the trace")


def _waiting() -> None:
    print("Waiting for another add or remove to finish…", file=sys.stderr, flush=True)


def _add(args: argparse.Namespace, typed_password: str | None = None) -> int:
    from contextlib import nullcontext
    from getpass import getpass

    from pincite.cli.output import note, show, show_json
    from pincite.domain.errors import UsageError

    if not args.paths and not args.reread:
        raise UsageError("Name a file or folder to add, or give --reread.")
    password = first_line(args.password_file) if args.password_file else typed_password
    if sys.stderr.isatty():
        from pincite.cli.progress import progress_bar
    with progress_bar() if sys.stderr.isatty() else nullcontext(lambda _: None) as on_progress:
        report = connect(args).add(
            args.paths,
            collection=args.collection,
            text_only=args.text_only,
            password=password,
            force_ocr=args.ocr,
            reread=args.reread,
            purged_too=args.purged_too,
            scheduler=args.scheduler,
            on_progress=on_progress,
            on_wait=_waiting,
        )
    if args.json:
        show_json(report)
    else:
        added = f"{report.added} added ({report.pages:,} pages)"
        removed = f", {report.removed} removed because their files are gone" if report.removed else ""
        show(f"{added}, {report.unchanged} unchanged, {len(report.failed)} failed{removed}.")
        for line in [*report.notices, *(f"{failure.path}: {failure.reason}." for failure in report.failed)]:
            note(line)
        is_locked = any(failure.reason.startswith(("it needs a password", "the password")) for failure in report.failed)
        can_ask = sys.stdin.isatty() and not args.password_file
        if is_locked and can_ask and (typed := getpass("Password for the locked files (Enter to skip): ")):
            return _add(args, typed)
    return 1 if report.failed else 0


def _list(args: argparse.Namespace) -> int:
    from pincite.cli.output import columns, note, show, show_json
    from pincite.domain.text import shorten

    pincite = connect(args)
    if args.failed:
        failures = [
            {"document": failure.document, "reason": failure.reason} for failure in pincite.unreadable_files(args.scope)
        ]
        show_json(failures) if args.json else show(
            columns([list(f.values()) for f in failures]) or "No file has failed."
        )
        return 0
    documents = pincite.documents(args.scope)
    if args.json:
        show_json(
            [{"document": d.name, "pages": d.pages, "card": d.card, "vectors": bool(d.vectors)} for d in documents]
        )
    elif documents:
        rows = [
            (
                d.name,
                d.pages,
                d.card.kind,
                shorten("; ".join(d.card.parties or d.card.people), 40),
                d.card.period_end or d.card.fiscal_year or "",
            )
            for d in documents
        ]
        show(columns([("Document", "Pages", "Kind", "Parties", "Date"), *rows]))
    else:
        from pincite.service import demo

        note(f"No documents. Add some with `pincite add FOLDER`{', or try `pincite demo`' * demo.is_available()}.")
    return 0


def _remove(args: argparse.Namespace) -> int:
    from pincite.cli.output import note, show, show_json

    def confirm(names: list[str]) -> bool:
        if args.yes:
            return True
        if not sys.stdin.isatty():
            raise UsageError("Removing needs a person's confirmation. Pass --yes to give it in a script.")
        what = "this document" if len(names) == 1 else f"these {len(names)} documents"
        note("\n".join([*names, f"{'Erase for good' if args.purge else 'Remove'} {what}? [y/N]"]))
        return sys.stdin.readline().strip().lower() in ("y", "yes")

    removed = connect(args).remove(args.documents, confirm=confirm, on_wait=_waiting, purge=args.purge, on_notice=note)
    show_json({"removed": removed}) if args.json else show(f"{len(removed)} {'purged' if args.purge else 'removed'}.")
    return 0 if removed else 1
