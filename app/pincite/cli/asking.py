"""`ask` and `demo`."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from pincite.cli.options import check_snips, command, connect, offer_snips, positive, seconds, some_text
from pincite.domain.errors import UsageError

if TYPE_CHECKING:
    from pincite.cli.options import Commands
    from pincite.domain.answers import Answer, Event
    from pincite.service.protocol import Client


def register(commands: Commands) -> None:
    ask = command(commands, "ask", "answer a question, with citations", _ask, scoped=True)
    what = ask.add_mutually_exclusive_group(required=True)
    what.add_argument("question", nargs="?", type=some_text, metavar="QUESTION")
    what.add_argument(
        "--batch",
        type=Path,
        metavar="FILE",
        help='JSON Lines of {"question", "in", "thread"}; prints one answer a line',
    )
    ask.add_argument("--lane", choices=("auto", "fast", "deep"), default="auto")
    ask.add_argument("--max-steps", type=positive, metavar="N")
    ask.add_argument("--max-seconds", type=seconds, metavar="S")
    ask.add_argument("--memo", type=Path, metavar="FILE", help="also save the answers as one .docx or .md memo")
    offer_snips(ask)
    ask.add_argument("--author", type=some_text, metavar="NAME", help="for the memo; default: your account")
    ask.add_argument("--matter", type=some_text, metavar="NAME", help="for the memo; default: the folder cited")
    ask.add_argument("--rows", type=Path, metavar="FILE", help="save the ledger rows behind the answer: .xlsx or .csv")

    command(commands, "demo", "add the bundle's fictional library, and ask it a question", _demo)


def _demo(args: argparse.Namespace) -> int:
    from pincite.cli.output import note, show, show_json
    from pincite.domain.answers import EXIT_STATUS, Request
    from pincite.service import demo
    from pincite.system import host

    folder, pincite = demo.place_files(), connect(args)
    note(f"Adding the fictional documents in {folder}.")
    for failure in pincite.add([folder]).failed:
        note(f"{failure.path}: {failure.reason}.")
    note(f'pincite ask "{demo.QUESTION}"')
    answer = pincite.ask(Request(demo.QUESTION, scope=(demo.COLLECTION,)))
    show_json(answer) if args.json else show(_answer_text(answer))
    note(f"To take them out again: pincite remove {host.quote(demo.COLLECTION)}")
    return EXIT_STATUS[answer.outcome]


def _ask(args: argparse.Namespace) -> int:
    from msgspec.structs import replace

    from pincite.cli.output import show, show_json, stop_on_interrupt
    from pincite.domain.answers import EXIT_STATUS, REVIEW_NEEDED, Request
    from pincite.service.asking.batches import read_batch
    from pincite.service.exports import answers as exports
    from pincite.service.exports.grids import check_destination

    if args.rows:
        _check_rows(args)
    request = Request(args.question or "", args.lane, tuple(args.scope), args.max_steps, args.max_seconds)
    is_attended = sys.stdin.isatty() and not (args.json or args.batch)
    request = replace(request, may_review=not is_attended)
    requests = read_batch(args.batch, request) if args.batch else [(request, None)]
    check_snips(args, args.memo)
    if args.memo:
        check_destination(args.memo, exports.MEMOS)
    pincite, answers = connect(args), []
    as_json = args.json or args.batch
    status = 0
    with stop_on_interrupt() as should_stop:
        threads: dict[object, tuple[Answer, ...]] = {}
        for request, thread in requests:
            request = replace(request, earlier=threads.get(thread, ()))
            answer = pincite.ask(request, on_event=_ignore if as_json else _show_event, should_stop=should_stop)
            if answer.stop_reason == REVIEW_NEEDED and _agrees(answer.gaps[0]):
                answer = pincite.ask(replace(request, may_review=True), on_event=_show_event, should_stop=should_stop)
            if thread is not None:
                threads[thread] = (*request.earlier, answer)
            show_json(answer) if as_json else show(_answer_text(answer))
            status = EXIT_STATUS[answer.outcome]
            if answer.outcome == "cancelled":
                return status
            if args.rows and answer.outcome == "answered":
                _save_rows(pincite, answer, args.rows)
            answers.append(answer)
    if args.memo and answers:
        author, matter = args.author or exports.own_name(), args.matter or exports.matter_of(answers)
        exports.save_memo(pincite, answers, args.memo, author=author, matter=matter, snips=args.snips)
    return 0 if args.batch else status


def _agrees(question: str) -> bool:
    from pincite.cli.output import note

    note(f"{question} [y/N]")
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def _check_rows(args: argparse.Namespace) -> None:
    from pincite.service.exports.grids import check_destination

    if args.batch:
        raise UsageError("--rows saves the rows of one answer, so it cannot go with --batch.")
    check_destination(args.rows)


def _save_rows(pincite: Client, answer: Answer, path: Path) -> None:
    from pincite.cli.output import note
    from pincite.service.exports.queries import export_rows

    export_rows(pincite, answer, path)
    note(f"Saved {path}")


def _ignore(_event: Event) -> None:
    pass


def _show_event(event: Event) -> None:
    from pincite.cli.output import note
    from pincite.domain.answers import EvidenceFound, Routed
    from pincite.domain.text import shorten, squeeze

    if isinstance(event, EvidenceFound):
        for hit in event.hits[:1]:
            where = f"{hit.document}, page {hit.page}" if hit.page else hit.document
            note(f"Best evidence: {where}: {shorten(squeeze(hit.excerpt), 260)}")
    elif isinstance(event, Routed):
        if event.lane == "deep":
            note(f"Investigating. {event.reason}")
    elif event.usage.steps > 1 or event.tool == "model":
        note(f"  {event.tool:<9} {event.reason}")


def _answer_text(answer: Answer) -> str:
    from pincite.cli.output import columns
    from pincite.domain.tables import charts, table_cells
    from pincite.domain.text import shorten, squeeze
    from pincite.service.display.outcomes import place, sureness

    lines = ["", answer.answer, ""]
    if table := answer.table:
        bars = ["", *(charts(table) or [""] * len(table.rows))]
        lines += [columns([[*row, bar] for row, bar in zip(table_cells(table), bars, strict=True)], right_from=1), ""]
    if answer.understood_as and not answer.understood_as.endswith(answer.question):
        lines.append(f"Understood as: {answer.understood_as}")
    if answer.confidence is not None:
        lines.append(f"Confidence: {sureness(answer.confidence)}")
    if answer.calculation:
        lines += [f"Formula: {answer.calculation.formula}", f"       = {answer.calculation.expression}"]
    lines += [f"Assumption: {assumption}" for assumption in answer.assumptions]
    lines += [f"Missing: {gap}" for gap in answer.gaps if gap not in answer.answer]
    if answer.citations and answer.outcome not in ("answered", "conflict"):
        lines.append("Closest evidence:")
    for mark, citation in enumerate(answer.citations, 1):
        where = f"[{mark}] {place(citation)}"
        if not citation.cell and citation.quote and squeeze(citation.quote) not in answer.answer:
            quote = squeeze(citation.quote)
            where += f": “{shorten(quote, 200) if answer.outcome == 'answered' else quote}”"
        lines.append(where)
    stopped = "" if answer.outcome == "answered" else f"{answer.stop_reason} "
    return "\n".join(
        [*lines, f"{stopped}{answer.lane.capitalize()} lane, {answer.usage.seconds:.1f} s, trace {answer.trace}"]
    )
