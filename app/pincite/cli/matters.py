"""`amendments`, `link`, `compare`, `timeline` and `dates`."""

from __future__ import annotations

import argparse
from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from pincite.cli.options import command, connect, some_text

if TYPE_CHECKING:
    from pincite.cli.options import Commands
    from pincite.domain.answers import Citation
    from pincite.domain.matter import AmendedContract, Amendment, Difference, KeyDate, Suggestion


def register(commands: Commands) -> None:
    amendments = command(commands, "amendments", "show how a contract has been amended", _amendments)
    amendments.add_argument("document", type=some_text, metavar="DOCUMENT")
    amendments.add_argument("--as-of", type=_day, metavar="DATE", help="such as 2024-03-31; default: today")
    amendments.add_argument("--text", action="store_true", help="print the whole text in force instead")
    amendments.add_argument("--out", type=Path, metavar="FILE.docx", help="also save the conformed copy")
    ruling = amendments.add_mutually_exclusive_group()
    ruling.add_argument("--accept", metavar="ID", help="confirm a change, or apply one that was held back")
    ruling.add_argument("--reject", metavar="ID", help="leave the clause as it was")
    ruling.add_argument("--correct", nargs=2, metavar=("ID", "TEXT"), help="say how the whole clause reads after it")
    ruling.add_argument("--suggest", action="store_true", help="have the chat model read what could not be applied")
    amendments.add_argument("--clause", default="", help="with --correct: the clause or term, if it is another")

    link = command(commands, "link", "say which agreement an amendment or side letter belongs to", _link)
    link.add_argument("amendment", type=some_text, metavar="AMENDMENT")
    target = link.add_mutually_exclusive_group(required=True)
    target.add_argument("agreement", nargs="?", type=some_text, metavar="AGREEMENT")
    target.add_argument("--none", action="store_true", help="it amends nothing")

    compare = command(commands, "compare", "compare two versions, clause by clause", _compare)
    compare.add_argument("old", type=some_text, metavar="OLD")
    compare.add_argument("new", type=some_text, metavar="NEW")
    compare.add_argument("--out", type=Path, metavar="FILE.docx", help="also save a redline with tracked changes")

    timeline = command(commands, "timeline", "list messages and dated events in order", _timeline, scoped=True)
    timeline.add_argument("--about", type=some_text, default=None, metavar="TEXT", help="only entries with these words")
    timeline.add_argument("--out", type=Path, metavar="FILE", help="also save it as .xlsx, .docx or .csv")

    dates = command(commands, "dates", "list renewals, notice dates and what falls due next", _dates, scoped=True)
    dates.add_argument("--out", type=Path, metavar="FILE", help="also save them as .ics, .xlsx or .csv")


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a date such as 2024-03-31") from None


def _amendments(args: argparse.Namespace) -> int:
    from pincite.cli.output import refused, show, show_json
    from pincite.domain.errors import UsageError
    from pincite.domain.library import Denial
    from pincite.service.exports.conformed import FORMATS, export_conformed
    from pincite.service.exports.grids import check_destination

    if args.out:
        check_destination(args.out, FORMATS)
    if args.clause and not args.correct:
        raise UsageError("--clause goes with --correct.")
    pincite = connect(args)
    if args.correct:
        pincite.decide_change(args.document, args.correct[0], "corrected", clause=args.clause, text=args.correct[1])
    elif args.accept or args.reject:
        pincite.decide_change(args.document, args.accept or args.reject, "accepted" if args.accept else "rejected")
    contract = pincite.amendments(args.document, args.as_of)
    if isinstance(contract, Denial):
        return refused(contract, args.json)
    if args.suggest:
        found = pincite.suggest_changes(args.document)
        text = "\n\n".join(_suggestion_text(contract, one) for one in found) or "The chat model has no suggestion."
        show_json(found) if args.json else show(text)
    elif args.json:
        show_json(contract)
    elif args.text:
        show("\n\n".join(contract.text))
    else:
        by = f"is amended by {'; '.join(contract.amended_by)}" if contract.amended_by else "has no known amendment"
        annexes = [f"{name} is made under it." for name in contract.annexes]
        show("\n\n".join([f"{contract.document} {by}.", *annexes, *map(_amendment_text, contract.changes)]))
    if args.out:
        export_conformed(pincite, contract, args.out)
    return _finish(contract.warnings, args.out)


def _amendment_text(one: Amendment) -> str:
    from pincite.service.display.changes import amendment_heading, amendment_words

    lines = [
        f"{amendment_heading(one)}  [{one.id}]",
        one.reason,
        _marked(*amendment_words(one)),
        _sources(one.citations),
    ]
    return "\n  ".join(filter(None, lines))


def _suggestion_text(contract: AmendedContract, one: Suggestion) -> str:
    from pincite.system import host

    change = next(change for change in contract.changes if change.id == one.change)
    words = [contract.document, "--correct", one.change, one.new, *(["--clause", one.clause] if one.clause else [])]
    lines = [
        f"{change.words}  [{change.id}]",
        f"The chat model reads it as: {_marked(one.old, one.new)}",
        f"If that is right, run: pincite amendments {' '.join(map(host.quote, words))}",
    ]
    return "\n  ".join(lines)


def _link(args: argparse.Namespace) -> int:
    from pincite.cli.output import show, show_json
    from pincite.service.display.links import link

    amendment, agreement = link(connect(args), args.amendment, args.agreement)
    show_json({"amendment": amendment, "agreement": agreement}) if args.json else show(
        f"{amendment} amends {agreement or 'nothing'}."
    )
    return 0


def _compare(args: argparse.Namespace) -> int:
    from pincite.cli.output import refused, show, show_json
    from pincite.domain.library import Denial
    from pincite.service.display.changes import first_things
    from pincite.service.exports.grids import check_destination
    from pincite.service.exports.redlines import FORMATS, export_redline

    if args.out:
        check_destination(args.out, FORMATS)
    pincite = connect(args)
    comparison = pincite.compare(args.old, args.new)
    if isinstance(comparison, Denial):
        return refused(comparison, args.json)
    text = "\n\n".join(map(_difference_text, comparison.differences)) or "No change but of numbering or layout."
    if first := first_things(comparison.differences):
        text = "\n  ".join(["What matters:", *first]) + f"\n\n{text}"
    show_json(comparison.differences) if args.json else show(text)
    if args.out:
        notes = export_redline(pincite, comparison, args.out)
        return _finish([*comparison.warnings, *notes], args.out)
    return _finish(comparison.warnings)


def _difference_text(one: Difference) -> str:
    return f"{one.clause}: {one.change}\n  {_marked(one.old or '', one.new or '')}"


def _marked(old: str, new: str) -> str:
    """As `git diff --word-diff` marks them."""
    from pincite.matter.alignment import word_changes

    forms = {"same": "{}", "removed": "[-{}-]", "added": "{{+{}+}}"}
    return "".join(forms[how].format(words) for how, words in word_changes(old, new)).replace("\n", "\n  ")


def _timeline(args: argparse.Namespace) -> int:
    from pincite.cli.output import show, show_json
    from pincite.service.exports.grids import check_destination
    from pincite.service.exports.timelines import FORMATS, export_timeline

    if args.out:
        check_destination(args.out, FORMATS)
    pincite = connect(args)
    timeline = pincite.timeline(args.scope, about=args.about or "")
    parts = (
        f"{e.when}  {e.who}{e.to and f' to {e.to}'}\n  {e.what}\n  {_sources(e.citations)}" for e in timeline.entries
    )
    show_json(timeline.entries) if args.json else show("\n\n".join(parts) or "No message or dated event was found.")
    if args.out and timeline.entries:
        export_timeline(pincite, timeline, args.out)
    return _finish(timeline.warnings, args.out if timeline.entries else None)


def _dates(args: argparse.Namespace) -> int:
    from pincite.cli.output import show, show_json
    from pincite.service.display.dates import standing
    from pincite.service.exports.calendars import FORMATS, export_dates
    from pincite.service.exports.grids import check_destination

    if args.out:
        check_destination(args.out, FORMATS)
    pincite = connect(args)
    found = pincite.key_dates(args.scope)
    register = [f"{entry.document}\n    {standing(entry, date.today())}" for entry in found.register]
    parts = ["\n  ".join(["What falls due next:", *register]), *map(_key_date_text, found.dates)]
    is_found = bool(found.dates) or any(entry.citations for entry in found.register)
    show_json(found.dates) if args.json else show("\n\n".join(parts) if is_found else "No key date was found.")
    if args.out and is_found:
        export_dates(pincite, found, args.out)
    return _finish(found.warnings, args.out if is_found else None)


def _key_date_text(one: KeyDate) -> str:
    doubt = one.doubt and f"To be checked: {one.doubt}"
    return "\n  ".join(filter(None, [f"{one.date}  {one.what}", doubt, one.working, _sources(one.citations)]))


def _sources(citations: Iterable[Citation]) -> str:
    from pincite.service.display.outcomes import place

    return "; ".join(dict.fromkeys(map(place, citations)))


def _finish(warnings: Iterable[str], saved: Path | None = None) -> int:
    from pincite.cli.output import note

    for line in [*warnings, *[f"Saved {saved}"] * bool(saved)]:
        note(line)
    return 0
