"""`policy` and `hold`."""

from __future__ import annotations

import argparse
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from pincite.cli.options import command, connect, positive, some_text
from pincite.domain.errors import UsageError

if TYPE_CHECKING:
    from pincite.cli.options import Commands
    from pincite.domain.rights import DocumentRights, PolicyChange, RightsChange


def register(commands: Commands) -> None:
    policy = commands.add_parser("policy", help="check, explain and change who may do what")
    actions = policy.add_subparsers(metavar="ACTION", required=True)
    command(actions, "check", "read the policy strictly, and warn of lines that do nothing", _check)

    explain = command(actions, "explain", "give the rule that decides a request", _explain)
    explain.add_argument("user", type=some_text, metavar="USER")
    explain.add_argument("action", type=some_text, metavar="ACTION")
    explain.add_argument("document", nargs="?", type=some_text, metavar="DOCUMENT", help="NAME or NAME#PAGE")
    explain.add_argument("--page", type=positive, metavar="N")

    command(actions, "who", "list who can see a document", _who).add_argument("document", metavar="DOCUMENT")

    for name, summary, run in (("grant", "add a rule or a role", _grant), ("revoke", "take a line out", _revoke)):
        edit = command(actions, name, summary, run)
        edit.add_argument("who", metavar="WHO")
        edit.add_argument("action", nargs="?", metavar="ACTION")
        edit.add_argument("documents", nargs="?", metavar="DOCUMENTS", help="a name or a glob, with #PAGES if need be")
        edit.add_argument("--deny", action="store_true", help="the rule is a deny")
        edit.add_argument("--role", metavar="ROLE", help="a role, in place of ACTION and DOCUMENTS")

    release = command(actions, "release", "lift from a copy the denies that follow its content", _release)
    release.add_argument("documents", nargs="+", metavar="DOCUMENT", help="a name, a folder or a glob")
    command(actions, "recover", "let the data folder's owner back in after the policy is emptied or lost", _recover)

    hold = commands.add_parser("hold", help="keep documents from being removed or replaced")
    actions = hold.add_subparsers(metavar="ACTION", required=True)
    command(actions, "list", "list the documents under legal hold", _holds)
    place = command(actions, "place", "put documents under legal hold", _place)
    place.add_argument("--reason", type=some_text, required=True, metavar="TEXT")
    for parser in (place, command(actions, "lift", "end a legal hold", _lift)):
        parser.add_argument("documents", nargs="+", metavar="DOCUMENT", help="a name, a folder or a glob")


def _check(args: argparse.Namespace) -> int:
    from pincite.cli.output import show, show_json

    report = connect(args).check_policy()
    if args.json:
        show_json(report)
        return 0
    for warning in report.warnings:
        show(f"Warning{f', line {warning.line}' if warning.line else ''}: {warning.message}")
    show(f"The policy is valid. Lines in force: {report.lines}. Warnings: {len(report.warnings)}.")
    return 0


def _explain(args: argparse.Namespace) -> int:
    from pincite.cli.output import show, show_json

    document, page = args.document, args.page
    if paged := re.fullmatch(r"(.+)#([0-9]{1,9})", document or ""):
        document, page = paged[1], int(paged[2])
    explanation = connect(args).explain(args.user, args.action, document, page)
    if args.json:
        show_json(explanation)
        return 0
    show(f"{'allow' if explanation.allowed else 'deny'}: {explanation.reason}")
    if len(explanation.via) > 1:
        show(f"Through: {' > '.join(explanation.via)}")
    return 0


def _who(args: argparse.Namespace) -> int:
    from pincite.cli.output import columns, show, show_json

    name, viewers = connect(args).viewers(args.document)
    if args.json:
        show_json([{"document": name, "name": v.name, "kind": v.kind, "rights": _zones(v.rights)} for v in viewers])
        return 0
    rows = [
        (viewer.name, viewer.kind, zone["pages"], " ".join(zone["actions"]) or "nothing", " ".join(zone["hidden"]))
        for viewer in viewers
        for zone in _zones(viewer.rights)
    ]
    show(columns([("Name", "Kind", "Pages", "May", "Hidden"), *rows]) if rows else f"Nobody can see {name}.")
    return 0


def _zones(rights: DocumentRights) -> list[dict[str, str | list[str]]]:
    ends = [*(str(zone.first_page - 1) for zone in rights.zones[1:]), ""]
    return [
        {
            "pages": "all" if len(ends) == 1 else end if end == str(zone.first_page) else f"{zone.first_page}-{end}",
            "actions": sorted(zone.actions),
            "hidden": sorted(zone.hidden),
        }
        for zone, end in zip(rights.zones, ends, strict=True)
    ]


def _fields(args: argparse.Namespace) -> list[str]:
    if args.role and not (args.action or args.deny):
        return ["g", args.who, args.role]
    if args.documents and not args.role:
        return ["p", args.who, args.documents, args.action, "deny" if args.deny else "allow"]
    raise UsageError("Give either WHO ACTION DOCUMENTS [--deny], or WHO --role ROLE.")


def _grant(args: argparse.Namespace) -> int:
    return _show_change(connect(args).grant(_fields(args)), args.json)


def _revoke(args: argparse.Namespace) -> int:
    return _show_change(connect(args).revoke(_fields(args)), args.json)


def _show_change(change: PolicyChange | None, as_json: bool) -> int:
    from pincite.cli.output import note, show, show_json

    added, removed = (change.added, change.removed) if change else ((), ())
    effects, notices = (change.effects, change.notices) if change else ((), ())
    if as_json:
        show_json({"added": added, "removed": removed, "effects": effects, "notices": notices})
    elif change:
        show("\n".join([*(f"Added: {line}" for line in added), *(f"Removed: {line}" for line in removed)]))
        show(_effects(effects))
    else:
        show("It is there already.")
    for notice in notices:
        note(f"Warning: {notice}")
    return 0


def _effects(effects: Sequence[RightsChange]) -> str:
    whom: dict[str, list[str]] = {}
    for each in effects:
        where = (
            f"{each.documents:,} document{'s' * (each.documents != 1)}, {each.pages:,} page{'s' * (each.pages != 1)}"
        )
        what = f"{'Opened' if each.change == 'gains' else 'Closed'} {where} ({', '.join(each.actions)})"
        whom.setdefault(what, []).append("everyone else" if each.name == "*" else each.name)
    lines = [f"{what} for {', '.join(names)}." for what, names in whom.items()]
    return "\n".join(lines) or "It changes 0 documents and 0 pages: nobody gains or loses a right on one."


def _release(args: argparse.Namespace) -> int:
    from pincite.cli.output import show, show_json

    release = connect(args).release_copies(args.documents)
    lines = [*(f"Released: {name}" for name in release.documents), _effects(release.effects)]
    show_json({"released": release.documents, "effects": release.effects}) if args.json else show("\n".join(lines))
    return 0


def _recover(args: argparse.Namespace) -> int:
    from pincite.cli.output import show, show_json

    added = change.added if (change := connect(args).recover_policy()) else ()
    text = "\n".join(f"Added: {line}" for line in added) or "The policy is in force and you are an administrator."
    show_json({"added": added}) if args.json else show(text)
    return 0


def _holds(args: argparse.Namespace) -> int:
    from pincite.cli.output import columns, show, show_json

    holds = connect(args).holds()
    rows = [
        (
            hold.document,
            f"{hold.since.astimezone():%Y-%m-%d}",
            hold.user,
            f"{hold.reason} (a copy of {hold.copy_of})" if hold.copy_of else hold.reason,
            hold.scope,
        )
        for hold in holds
    ]
    table = (
        columns([("Document", "Since", "By", "Reason", "Folder or glob"), *rows])
        if rows
        else "No document is under legal hold."
    )
    show_json(holds) if args.json else show(table)
    return 0


def _place(args: argparse.Namespace) -> int:
    from pincite.cli.output import show, show_json

    names = connect(args).place_hold(args.documents, args.reason)
    show_json({"held": names}) if args.json else show(f"{len(names)} under legal hold.")
    return 0


def _lift(args: argparse.Namespace) -> int:
    from pincite.cli.output import show, show_json

    names = connect(args).lift_hold(args.documents)
    show_json({"lifted": names}) if args.json else show(f"{len(names)} no longer under legal hold.")
    return 0
