"""`trace`."""

from __future__ import annotations

import argparse
import re
import sys
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from pincite.cli.options import command, connect, positive, secret_in, some_text
from pincite.domain.errors import UsageError

if TYPE_CHECKING:
    from pincite.cli.options import Commands
    from pincite.domain.audit import TraceQuery, Verification
    from pincite.domain.history import RunSummary, ShownRecord

_HASHES = ("policy", "sha256", "model_sha256", "before_sha256", "after_sha256")
_DOCUMENTS_SHOWN = 3

_CHECKPOINTS = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:\Z|{[^\n]*"sig":)')


def register(commands: Commands) -> None:
    actions = commands.add_parser("trace", help="read the audit trail").add_subparsers(metavar="ACTION", required=True)
    listing = command(actions, "list", "list the latest runs", _list)
    listing.add_argument("--limit", type=positive, default=20, metavar="N")
    command(actions, "show", "show each record of a run", _show).add_argument("id", metavar="ID")

    search = command(actions, "search", "find records, newest first", _search)
    search.add_argument("text", nargs="?", type=some_text, metavar="TEXT", help="a phrase, or part of a name")
    search.add_argument("--limit", type=positive, default=1000, metavar="N")
    _add_conditions(search)

    verify = command(actions, "verify", "check the trace, or an exported pack", _verify)
    verify.add_argument("pack", nargs="?", type=Path, metavar="PACK", help="needs no data folder")
    verify.add_argument("--key", type=Path, metavar="PEM", help="a copy of the public key that you trust")
    verify.add_argument("--checkpoint", type=Path, action="append", default=[], metavar="FILE", help="may be repeated")

    checkpoint = command(actions, "checkpoint", "sign the trace's present end, to keep elsewhere", _checkpoint)
    checkpoint.add_argument("file", nargs="?", type=Path, metavar="FILE", help="add it to FILE; default: print it")
    command(actions, "key", "print the public key", _key)

    export = command(actions, "export", "write a signed pack, or a report if FILE ends in .html or .csv", _export)
    export.add_argument("file", type=Path, metavar="FILE")
    export.add_argument("--yes", action="store_true", help="do not ask, even at a terminal")
    export.add_argument("--force", action="store_true", help="replace a file that Pincite did not write")
    export.add_argument("--text", type=some_text, metavar="TEXT", help="a phrase, or part of a name")
    _add_conditions(export)

    recheck = command(actions, "recheck", "reopen an answer's citations and redo its arithmetic", _recheck)
    recheck.add_argument("id", metavar="ID")


def _add_conditions(parser: argparse.ArgumentParser) -> None:
    when = "2026, 2026-03, 2026-03-04, 2026-03-04T09:30, today, or 7d for seven days ago"
    parser.add_argument("--user", type=some_text, metavar="NAME")
    parser.add_argument("--document", type=some_text, metavar="NAME", help="a name, its ending, or a glob")
    parser.add_argument("--page", type=positive, metavar="N", help="records that released this page")
    parser.add_argument("--since", type=_period, metavar="WHEN", help=when)
    parser.add_argument("--until", type=_period, metavar="WHEN", help="up to the end of WHEN")
    parser.add_argument("--during", type=_period, metavar="WHEN", help="both at once")
    parser.add_argument("--tool", type=some_text, metavar="NAME", help="such as read, ask or 'policy grant'")
    parser.add_argument("--outcome", type=some_text, metavar="WORD", help="such as denied, answered or failed")
    parser.add_argument("--event", type=some_text, metavar="WORD", help="such as decision, release or policy")


def _period(text: str) -> tuple[datetime, datetime]:
    """Its start and end, in local time unless it names a zone."""
    text = str(date.today()) if text == "today" else text
    try:
        if ago := re.fullmatch(r"([0-9]{1,5})d", text):
            start = end = datetime.now() - timedelta(int(ago[1]))
        elif re.fullmatch(r"[0-9]{4}", text):
            start, end = datetime(int(text), 1, 1), datetime(int(text) + 1, 1, 1)
        elif re.fullmatch(r"[0-9]{4}-[0-9]{2}", text):
            start = datetime.fromisoformat(f"{text}-01")
            end = (start + timedelta(31)).replace(day=1)
        elif len(text) <= len("2026-03-04"):
            start = datetime.combine(date.fromisoformat(text), time())
            end = start + timedelta(1)
        else:
            start = end = datetime.fromisoformat(text)
        return start.astimezone(), end.astimezone()
    except (ValueError, OverflowError):
        raise argparse.ArgumentTypeError(f"{text!r} is not a date such as 2026-03-04, 2026-03, today or 7d") from None


def _query(args: argparse.Namespace, limit: int | None) -> TraceQuery:
    from pincite.domain.audit import TraceQuery

    since, until = args.since or args.during, args.until or args.during
    given = {name: getattr(args, name) for name in ("user", "document", "page", "tool", "outcome", "event", "text")}
    return TraceQuery(**given, since=since and since[0], until=until and until[1], limit=limit)


def _who(entry: RunSummary | ShownRecord) -> str:
    return entry.user + (f" as {entry.acting_as}" if entry.acting_as else "")


def _list(args: argparse.Namespace) -> int:
    from pincite.cli.output import columns, show, show_json
    from pincite.domain.text import shorten, squeeze

    runs = connect(args).runs(args.limit)
    rows = [
        (
            run.id,
            f"{run.started.astimezone():%Y-%m-%d %H:%M:%S}",
            _who(run),
            run.command,
            run.outcome or "unfinished",
            shorten(squeeze(run.question or ""), 60),
        )
        for run in runs
    ]
    header = ("Run", "Started", "User", "Command", "Outcome", "Question")
    show_json(runs) if args.json else show(columns([header, *rows]))
    return 0


def _show(args: argparse.Namespace) -> int:
    from pincite.cli.output import show, show_json
    from pincite.domain.text import shorten, squeeze

    records = connect(args).records(args.id)
    if args.json:
        show_json(records)
        return 0
    for record in records[:1]:
        show(f"Run {record.run} by {_who(record)}, {record.time.astimezone():%Y-%m-%d}")
    for record in records:
        facts = " ".join(f"{key}={value}" for key, value in record.facts.items() if value != [] and key not in _HASHES)
        show(f"{record.time.astimezone():%H:%M:%S} {record.event:<8} {facts}")
        text = record.text
        lines = ["(text withheld or erased)"] if text is None else [f"{k}: {v}" for k, v in text.items() if v]
        for line in [*_places(record), *lines]:
            show(" " * 18 + shorten(squeeze(line), 200))
    return 0


def _places(record: ShownRecord) -> list[str]:
    return [f"{name} p. {', '.join(map(str, pages))}" if pages else name for name, pages in record.pages.items()]


def _search(args: argparse.Namespace) -> int:
    from pincite.cli.output import columns, note, show, show_json

    records = connect(args).search_trace(_query(args, args.limit))
    if args.json:
        show_json(records)
    elif records:
        show(columns([("Time", "Run", "User", "Event", "Tool", "Outcome", "About"), *map(_row, records)]))
    else:
        note("No record matches.")
    if len(records) == args.limit:
        note(f"These are the newest {args.limit:,}. Raise --limit for more.")
    return 0


def _row(record: ShownRecord) -> tuple[object, ...]:
    from pincite.domain.text import shorten, squeeze

    fact, places = record.facts.get, _places(record)
    about = [*(f"+ {line}" for line in fact("added", ())), *(f"- {line}" for line in fact("removed", ())), *places]
    about += [str(question)] if (question := (record.text or {}).get("question")) else []
    more = f" and {len(about) - _DOCUMENTS_SHOWN} more" if len(about) > _DOCUMENTS_SHOWN else ""
    summary = "; ".join(shorten(squeeze(part), 100) for part in about[:_DOCUMENTS_SHOWN]) + more
    what = (
        record.event,
        fact("tool") or fact("command", ""),
        fact("outcome") or fact("decision", "scanned" if "scanned" in record.facts else ""),
    )
    return f"{record.time.astimezone():%Y-%m-%d %H:%M:%S}", record.run, _who(record), *what, summary


def _verify(args: argparse.Namespace) -> int:
    from pincite.service.audit import verify_pack

    key = secret_in(args.key).encode() if args.key else None
    checkpoints = [path.read_bytes() for path in args.checkpoint]
    result = verify_pack(args.pack, key, checkpoints) if args.pack else connect(args).verify_trace(checkpoints, key)
    return _show_verification(result, args.json)


def _show_verification(result: Verification, as_json: bool, **more: str) -> int:
    from msgspec import to_builtins

    from pincite.cli.output import show, show_json

    if as_json:
        show_json({"ok": result.ok, **more, **to_builtins(result)})
        return int(not result.ok)
    for warning in result.warnings:
        show(f"Warning: {warning.message}")
    erased = f" The text of {result.erased:,} was erased by a recorded purge." if result.erased else ""
    show(f"FAILED. {result.problem.message}" if result.problem else f"All {result.records:,} records verify.{erased}")
    show(f"SHA-256 of the public key: {result.key}")
    return int(not result.ok)


def _checkpoint(args: argparse.Namespace) -> int:
    from pincite.cli.output import show

    if args.file and args.file.is_file() and not _CHECKPOINTS.match(args.file.read_bytes()):
        raise UsageError(f"{args.file} is not a UTF-8 file of checkpoints, so it was left alone. Choose another name.")
    line = connect(args).checkpoint()
    if args.file:
        with args.file.open("ab") as file:
            file.write(line)
    show(f"Added a checkpoint to {args.file}." if args.file and not args.json else line.decode().strip())
    return 0


def _key(args: argparse.Namespace) -> int:
    from pincite.cli.output import show, show_json

    pem = connect(args).public_key().decode()
    show_json({"public_key": pem}) if args.json else show(pem.strip())
    return 0


def _export(args: argparse.Namespace) -> int:
    from pincite.cli.output import note, show
    from pincite.domain.audit import TraceQuery
    from pincite.system.outputs import allow_replacing

    if args.file.is_dir():
        raise UsageError(f"{args.file} is a folder. Name the file to write, such as audit.zip.")
    # A script has given its consent by naming the file. At a terminal there is a person to ask.
    if sys.stdin.isatty() and sys.stdout.isatty() and not args.yes:
        note(f"Export the audit trail to {args.file}{', replacing that file' if args.file.exists() else ''}? [y/N]")
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            return 1
        args.force = True
    if args.force:
        allow_replacing(args.file)
    query = _query(args, None)
    result = connect(args).export_trace(args.file, None if query == TraceQuery(limit=None) else query)
    if not args.json:
        show(f"Wrote {args.file}.")
    return _show_verification(result, args.json, file=some_text(str(args.file)))


def _recheck(args: argparse.Namespace) -> int:
    from pincite.cli.output import show, show_json

    result = connect(args).recheck(args.id)
    lines = [f"{'holds' if check.holds else 'FAILS'}  {check.subject}: {check.detail}" for check in result.checks]
    changes = result.changes or ["The documents cited, the policy and the model are as they were."]
    show_json(result) if args.json else show("\n".join([*lines, *changes]))
    return int(not result.holds)
