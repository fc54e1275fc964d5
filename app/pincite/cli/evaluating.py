"""`eval`, and `case`, which makes a case from a traced question."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from pincite.cli.options import command, connect
from pincite.domain.errors import UsageError

if TYPE_CHECKING:
    from pincite.cli.options import Commands
    from pincite.evaluation.report import Report, Summary

_HEADER = (
    "Tag",
    "Lane",
    "Cases",
    "Right",
    "Wrong",
    "Evidence",
    "Refused",
    "p50 s",
    "p95 s",
    "Steps",
    "Tokens in",
    "Out",
    "Over limit",
    "Leaks",
)


def register(commands: Commands) -> None:
    evaluate = command(commands, "eval", "score the answers to a file of cases", _evaluate)
    evaluate.add_argument("cases", type=Path, metavar="CASES.jsonl")
    evaluate.add_argument(
        "--lane",
        action="append",
        choices=("auto", "fast", "deep", "search-only"),
        help="repeat it to run lanes side by side",
    )
    evaluate.add_argument("--tag", action="append", help="only cases with this tag")
    evaluate.add_argument("--out", type=Path, metavar="FILE", help="keep the results here, and resume from them")
    evaluate.add_argument("--compare", type=Path, metavar="FILE", help="show what changed since the run kept in FILE")
    evaluate.add_argument(
        "--reply-cache", type=Path, metavar="FILE", help="reuse model replies while tuning; times mean nothing then"
    )

    case = command(commands, "case", "turn a traced question into an evaluation case", _case)
    case.add_argument("trace", metavar="ID")
    case.add_argument("cases", type=Path, metavar="CASES.jsonl", help="the file to append to")
    case.add_argument("--value", type=float, help="the right figure")
    case.add_argument("--tolerance", type=float, default=0.0)
    case.add_argument("--matches", action="append", default=[], metavar="PATTERN", help="what the right answer says")
    case.add_argument("--outcome", choices=("answered", "insufficient", "conflict", "denied"), default="answered")
    case.add_argument("--tag", default="reported")


def _evaluate(args: argparse.Namespace) -> int:
    from pincite.cli.output import note, show, show_json, stop_on_interrupt
    from pincite.evaluation.cases import read_cases
    from pincite.evaluation.report import make_report
    from pincite.evaluation.running import read_results
    from pincite.service.api import Pincite
    from pincite.service.workspace import Workspace

    cases = [case for case in read_cases(args.cases) if not args.tag or case.tag in args.tag]
    if not cases:
        raise UsageError(f"No case in {args.cases} has the tag {' or '.join(args.tag)}.")
    earlier = read_results(args.compare) if args.compare else []
    lanes = list(dict.fromkeys(args.lane or ["auto"]))
    # The cache holds replies outside the gate, so it is only for someone who can open the data folder.
    pincite = (
        Pincite(Workspace(reply_cache=args.reply_cache), acting_as=args.acting_as)
        if args.reply_cache
        else connect(args)
    )
    results = []
    with stop_on_interrupt() as should_stop:
        for scored in pincite.evaluate(cases, lanes, args.out, should_stop):
            results.append(scored)
            note(f"{len(results)}/{len(cases) * len(lanes)} {scored.id} {scored.lane}: {scored.verdict}")
    report = make_report(results, earlier)
    show_json(report) if args.json else show(_report_text(report, compared=bool(args.compare)))
    return 0


def _row(s: Summary) -> tuple[object, ...]:
    evidence = "" if s.evidence_coverage is None else f"{s.evidence_coverage:.0%}"
    refused = f"{s.refused}/{s.should_refuse}" if s.should_refuse else ""
    costs = (
        f"{s.p50_seconds:.1f}",
        f"{s.p95_seconds:.1f}",
        f"{s.median_steps:g}",
        f"{s.median_prompt_tokens:g}",
        f"{s.median_output_tokens:g}",
    )
    return (
        s.tag,
        s.lane,
        s.cases,
        f"{s.right} ({s.accuracy:.0%})",
        s.wrong,
        evidence,
        refused,
        *costs,
        s.over_limit,
        s.unauthorised,
    )


def _report_text(report: Report, *, compared: bool) -> str:
    from pincite.cli.output import columns

    parts = [columns([_HEADER, *map(_row, report.summaries)], right_from=2)]
    failures = sorted(
        (s.cause, s.verdict, s.id, s.lane, f"trace {s.answer.trace}") for s in report.cases if s.verdict != "right"
    )
    if failures:
        parts.append("Failures by cause\n" + columns(failures))
    if over := [scored.id for scored in report.cases if scored.over_limit]:
        parts.append("Over their limits: " + ", ".join(over))
    if compared:
        changes = columns([(change.id, change.lane, f"{change.before} -> {change.after}") for change in report.changes])
        parts.append("Changed since the earlier run\n" + (changes or "Nothing."))
    return "\n\n".join(parts)


def _case(args: argparse.Namespace) -> int:
    from pincite.cli.output import show, show_json
    from pincite.evaluation.cases import Expectation, append_case, case_from_run

    if args.outcome == "answered" and args.value is None and not args.matches:
        raise UsageError("Say what the right answer is, with --value, --matches or --outcome.")
    expect = Expectation(args.outcome, args.value, args.tolerance, tuple(args.matches))
    case = case_from_run(connect(args).records(args.trace), expect, args.tag)
    append_case(args.cases, case)
    show_json(case) if args.json else show(f"Added case {case.id} to {args.cases}.")
    return 0
