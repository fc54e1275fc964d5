"""`reconcile`."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from pincite.cli.options import command, connect, some_text
from pincite.domain.errors import UsageError

if TYPE_CHECKING:
    from pincite.cli.options import Commands
    from pincite.domain.books import Mark, Pairing, Reconciliation

_ITEMS_SHOWN = 25
_LONGEST_NAME = 36


def register(commands: Commands) -> None:
    match = command(commands, "reconcile", "match two lists, or a list and a folder of invoices", _reconcile)
    for side in ("left", "right"):
        match.add_argument(side, type=some_text, metavar=side.upper(), help="a document, DOCUMENT#SHEET or a glob")
    match.add_argument("--all", action="store_true", help="print every item, matched ones too")
    match.add_argument("--out", type=Path, metavar="FILE", help="also save it as .xlsx or .csv")
    key = match.add_argument_group("how to match")
    for name in ("reference", "name", "amount", "date"):
        unused = "" if name == "amount" else ", or none"
        key.add_argument(f"--{name}", type=_pair, metavar="LEFT=RIGHT", help=f"the columns of the {name}{unused}")
    key.add_argument("--days", type=_days, default=5, metavar="N", help="how far apart dates may be (default: 5)")
    key.add_argument("--signs", choices=("same", "opposite"), help="whether the two sides sign amounts alike")
    key.add_argument(
        "--opening",
        type=_balances,
        default=(None, None),
        metavar="LEFT=RIGHT",
        help="opening balances; one may be empty",
    )
    earlier = key.add_mutually_exclusive_group()
    earlier.add_argument(
        "--after", nargs=2, type=some_text, metavar=("LEFT", "RIGHT"), help="bring forward that one's open items"
    )
    earlier.add_argument("--afresh", dest="after", action="store_const", const=("", ""), help="bring nothing forward")
    decisions = match.add_argument_group("decisions, which are kept")
    one = decisions.add_mutually_exclusive_group()
    for name, meaning in (
        ("match", "match these rows with one another"),
        ("unmatch", "undo these rows' matches, and keep them open"),
        ("reset", "forget what was decided about these rows"),
        ("note", "put the comment on these rows"),
    ):
        one.add_argument(f"--{name}", nargs="+", type=some_text, metavar="ID", help=meaning)
    one.add_argument("--accept", nargs="*", type=some_text, metavar="ID", help="accept these suggestions, or all")
    one.add_argument("--sign", choices=("preparer", "reviewer"), help="sign it off as it stands")
    one.add_argument("--reopen", action="store_true", help="withdraw the sign-offs, so that it can be changed")
    decisions.add_argument("--comment", metavar="TEXT", help="the reason, kept with the decision")


def _pair(text: str) -> tuple[str, str]:
    left, _, right = some_text(text).partition("=")
    return ("", "") if text == "none" else (left.strip(), (right or left).strip())


def _days(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of days")
    return int(text)


def _balances(text: str) -> tuple[float | None, ...]:
    from pincite.domain.numbers import parse_cell

    left, has_both, right = (part.strip() for part in text.partition("="))
    parts = left, right if has_both else left
    numbers = [parse_cell(part).number for part in parts]
    if any(part and number is None for part, number in zip(parts, numbers, strict=True)):
        raise argparse.ArgumentTypeError(f"{text!r} is not two balances, such as 1200.50=1350")
    return tuple(None if number is None else float(number) for number in numbers)


def _mark(args: argparse.Namespace) -> Mark | None:
    from pincite.domain.books import Mark

    comment = (args.comment or "").encode(errors="replace").decode()
    if args.note and args.comment is None:
        raise UsageError("--note needs --comment TEXT. An empty one removes the note.")
    for action in ("match", "unmatch", "reset", "note", "accept"):
        if (ids := getattr(args, action)) is not None:
            return Mark(action, tuple(ids), comment)
    if args.sign or args.reopen:
        return Mark("reopen" if args.reopen else "prepare" if args.sign == "preparer" else "review", (), comment)
    if comment:
        raise UsageError("--comment goes with a decision, such as --note ID or --sign preparer.")
    return None


def _reconcile(args: argparse.Namespace) -> int:
    from pincite.cli.output import note, show, show_json
    from pincite.domain.books import MatchKey
    from pincite.service.display import reconciliations as words
    from pincite.service.exports.grids import check_destination
    from pincite.service.exports.reconciliations import export_reconciliation

    if args.out:
        check_destination(args.out)
    signs, after = args.signs and args.signs == "opposite", args.after and tuple(args.after)
    key = MatchKey(args.reference, args.amount, args.date, args.days, signs, args.name, args.opening, after)
    mark, pincite = _mark(args), connect(args)
    if mark:
        result = pincite.mark_reconciliation(args.left, args.right, mark, key)
    else:
        result = pincite.reconcile(args.left, args.right, key)
    show_json(result.pairings) if args.json else show(_text(result, shows_all=args.all))
    advice = ["Confirm suggestions with --accept, or undo one with --unmatch ID."] if result.suggestions else []
    for line in (*words.basis(result), *words.warnings(result), *advice, *map(words.signed, result.sign_offs)):
        note(line) if args.json else show(line)
    if args.out:
        export_reconciliation(pincite, result, args.out)
        note(f"Saved {args.out}")
    return 0


def _text(result: Reconciliation, *, shows_all: bool) -> str:
    from pincite.cli.output import columns
    from pincite.service.display import reconciliations as words
    from pincite.service.display.books import figure

    by_status: dict[str, list[Pairing]] = {}
    for one in result.pairings:
        by_status.setdefault(words.status_name(one), []).append(one)
    parts = [
        _section(status, own, len(own) if shows_all else _ITEMS_SHOWN)
        for status, own in by_status.items()
        if shows_all or status != "Matched"
    ]
    sides = [(line.label, figure(line.left), figure(line.right)) for line in words.balances(result)]
    proof = [(line.label, figure(line.left), "") for line in words.proof(result)]
    summary = columns([(result.unit, "Left", "Right"), *sides, ("", "", ""), *proof], right_from=1)
    return "\n\n".join([*parts, f"Left: {result.left.name}\nRight: {result.right.name}", summary, words.counts(result)])


def _section(status: str, pairings: list[Pairing], most: int) -> str:
    from pincite.cli.output import columns
    from pincite.domain.text import shorten, squeeze
    from pincite.service.display import reconciliations as words
    from pincite.service.display.books import figure

    rows, notes = [("Id", "Date", "Item", "Left", "Right")], [""]
    for at, one in enumerate(pairings[:most]):
        for side, item in enumerate((one.left, one.right)):
            if item:
                amounts = ("", figure(item.amount)) if side else (figure(item.amount), "")
                rows.append(
                    (item.id, str(item.date or ""), shorten(squeeze(words.item_name(item)), _LONGEST_NAME), *amounts)
                )
                notes.append("")
        is_last = not one.group or all(other.group != one.group for other in pairings[at + 1 : min(at + 2, most)])
        notes[-1] = " ".join(filter(None, [words.remark(one) if is_last else "", one.comment]))
    table = columns(rows, right_from=3).split("\n")
    lines = [f"{line}\n  {said}" if said else line for line, said in zip(table, notes, strict=True)]
    more = [f"… and {len(pairings) - most:,} more: see --all or --out"] if len(pairings) > most else []
    return "\n".join([status, *lines, *more])
