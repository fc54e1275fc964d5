"""The trace for people to read. Names and text come from outside, so none of it may act as markup or a formula."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape
from itertools import chain, groupby

from pincite.domain.audit import Record, Verification
from pincite.domain.text import scrub
from pincite.trace.lines import encode

Shown = tuple[Record, Mapping[str, object] | str]
"""A record with its text, or with a word on why the text is absent."""

COLUMNS = ("Record", "Time (UTC)", "Run", "User", "Acting as", "Event", "Tool", "Outcome", "Documents", "Facts", "Text")
_LONGEST_CELL = 32_000
_HEAD = """<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Pincite audit trail</title>
<style>
body { font: 14px/1.4 system-ui, sans-serif; margin: 2em; color: #1a1a1a }
table { border-collapse: collapse; width: 100% }
th, td { border-bottom: 1px solid #ccc; padding: .3em .6em; text-align: left; vertical-align: top }
th { position: sticky; top: 0; background: #eee }
td { white-space: pre-wrap }
td:nth-last-child(-n+3) { overflow-wrap: anywhere; min-width: 12em }
.start td { border-top: 2px solid #777 }
.denied, .problem { background: #fde8e8 }
</style></head><body>
<h1>Pincite audit trail</h1>
"""


def csv_report(records: Iterable[Shown]) -> Iterator[str]:
    # Without the mark, Excel reads UTF-8 as the local code page.
    yield "\ufeff"
    for row in chain([COLUMNS], map(_cells, records)):
        line = io.StringIO()
        csv.writer(line, quoting=csv.QUOTE_ALL).writerow(map(_for_spreadsheet, row))
        yield line.getvalue()


def html_report(records: Iterable[Shown], verification: Verification) -> Iterator[str]:
    yield _HEAD
    if verification.problem:
        yield f'<p class="problem"><b>The trace does not verify.</b> {escape(verification.problem.message)}</p>\n'
    else:
        yield f"<p>All {verification.records:,} records verified when this report was made.</p>\n"
    for warning in verification.warnings:
        yield f"<p>Warning: {escape(warning.message)}</p>\n"
    yield f"<p>SHA-256 of the public key: <code>{verification.key}</code></p>\n"
    yield f"<table><thead><tr>{''.join(f'<th>{name}</th>' for name in COLUMNS)}</tr></thead><tbody>\n"
    for shown in records:
        cells = _cells(shown)
        denied = cells[COLUMNS.index("Outcome")] in ("denied", "deny")
        style = ' class="denied"' if denied else ' class="start"' if shown[0].event == "start" else ""
        yield f"<tr{style}>{''.join(f'<td>{escape(cell)}</td>' for cell in cells)}</tr>\n"
    yield "</tbody></table></body></html>\n"


def _cells(shown: Shown) -> list[str]:
    record, text = shown
    facts = dict(record.facts)
    tool = facts.pop("tool", "") or facts.pop("command", "")
    outcome = facts.pop("outcome", "") or facts.pop("decision", "")
    documents = (f"{name} (p. {_ranges(pages)})" if pages else name for name, pages in record.pages.items())
    who = record.user, record.acting_as or ""
    what = record.event, str(tool), str(outcome), "\n".join(documents), _listing(facts)
    words = f"({text})" if isinstance(text, str) else _listing(text)
    cells = (str(record.seq), f"{record.time:%Y-%m-%d %H:%M:%S}", record.run, *who, *what, words)
    return [scrub(cell) for cell in cells]


def _listing(values: Mapping[str, object]) -> str:
    return "\n".join(f"{key}: {it if isinstance(it, str) else encode(it).decode()}" for key, it in values.items())


def _ranges(pages: Sequence[int]) -> str:
    runs = ([page for _, page in run] for _, run in groupby(enumerate(pages), lambda pair: pair[1] - pair[0]))
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def _for_spreadsheet(cell: str) -> str:
    if len(cell) > _LONGEST_CELL:
        cell = cell[:_LONGEST_CELL] + " … (cut to fit a cell; the HTML report has it all)"
    return f"'{cell}" if cell.lstrip().startswith(tuple("=+-@＝＋－＠")) or cell.startswith(("\t", "\n")) else cell
