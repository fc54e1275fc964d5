"""Finds records. Conditions go to the index; text is scanned where it lies, so that there is no copy to erase."""

import re
import sqlite3
import sys
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from functools import cache
from heapq import merge
from itertools import groupby, islice

from pincite.domain.audit import MayRead, Record, TraceQuery
from pincite.domain.errors import TraceError, UsageError
from pincite.trace.files import TraceFiles, failing_as
from pincite.trace.index import microseconds, term
from pincite.trace.lines import encode
from pincite.trace.log import CANNOT_READ, Trace, pages_of

_FEW = 5000
_BLOCK = 1 << 20
_TEXT_LINE = re.compile(rb'\{"seq":([0-9]{1,18}),')


def search(
    trace: Trace, query: TraceQuery, may_read: MayRead, keep: Callable[[Record], bool] | None = None
) -> list[Record]:
    """Newest first. Text that `may_read` withholds matches nothing, so a search cannot confirm it."""
    if query.limit is not None and query.limit < 0:
        raise UsageError("The limit cannot be negative.")
    if query.page is not None and query.page < 1:
        raise UsageError("Pages count from 1.")
    with failing_as(CANNOT_READ), trace.index.opened() as database:
        where, values = _conditions(database, query)
        if phrase := _plain(query.text or ""):
            found = _with_phrase(trace, database, where, values, phrase, may_read)
        else:
            found = trace.index.records(database, f"WHERE {where} ORDER BY id DESC", *values)
        return list(islice(filter(keep, found), query.limit and min(query.limit, sys.maxsize)))


def _conditions(database: sqlite3.Connection, query: TraceQuery) -> tuple[str, list[object]]:
    wanted = {
        "? IN (user, acting_as)": query.user and _valid(query.user).lower(),
        "time >= ?": query.since and microseconds(query.since),
        "time < ?": query.until and microseconds(query.until),
        "event = ?": query.event and _valid(query.event),
        "tool = ?": query.tool and term(_valid(query.tool)),
        "? IN (outcome, decision)": query.outcome and term(_valid(query.outcome)),
    }
    given = {clause: value for clause, value in wanted.items() if value is not None}
    clauses = ["1", *given]
    if query.document is not None:
        named = [number for number, name in _documents(database) if _is_named(name, _valid(query.document))]
        clauses.append(_concerning(named, query.page))
    elif query.page is not None:
        clauses.append(_concerning(None, query.page))
    return " AND ".join(clauses), list(given.values())


def _documents(database: sqlite3.Connection) -> list[tuple[int, str]]:
    return database.execute("SELECT id, name FROM documents").fetchall()


def _is_named(name: str, pattern: str) -> bool:
    name, pattern = name.casefold(), pattern.casefold()
    return f"/{name}".endswith(f"/{pattern}") or fnmatchcase(name, pattern.replace("[", "[[]"))


def _concerning(documents: list[int] | None, page: int | None) -> str:
    among = "1" if documents is None else f"document IN ({','.join(map(str, documents))})"
    on_page = "1" if page is None else f"instr(pages, ',{page:d},')"
    return f"id IN (SELECT record FROM concerns WHERE {among} AND {on_page})"


def _with_phrase(
    trace: Trace, database: sqlite3.Connection, where: str, values: list[object], phrase: str, may_read: MayRead
) -> Iterator[Record]:
    def select(clauses: str, *more: object) -> Iterator[Record]:
        return trace.index.records(database, f"WHERE {where} {clauses} ORDER BY id DESC", *values, *more)

    @cache
    def is_readable(run: str) -> bool:
        return may_read(pages_of(trace.index.records(database, "WHERE run = ?", run)))

    def holds_phrase(record: Record) -> bool:
        try:
            return any(phrase in _plain(text) for text in strings_in(trace.text_of(record))) and is_readable(record.run)
        except TraceError:
            return False

    counting = f"SELECT count(*) FROM (SELECT 1 FROM records WHERE {where} LIMIT {_FEW})"
    if database.execute(counting, values).fetchone()[0] < _FEW:
        candidates = select("")
    else:
        batches = _batches(_candidate_numbers(trace.files, phrase))
        candidates = (record for batch in batches for record in select(f"AND seq IN ({','.join(map(str, batch))})"))
    named = [number for number, name in _documents(database) if phrase in _plain(name)]
    by_name = select(f"AND {_concerning(named, None)}") if named else iter(())
    both = merge(filter(holds_phrase, candidates), by_name, key=lambda record: -record.seq)
    return (record for record, _ in groupby(both))


def _batches(numbers: Iterator[int]) -> Iterator[list[int]]:
    while batch := list(islice(numbers, 2000)):
        yield batch


def _candidate_numbers(files: TraceFiles, phrase: str) -> Iterator[int]:
    """Newest first, the records whose stored text has every word of the phrase."""
    # Lowering bytes is many times quicker than lowering text, and enough unless a letter beyond ASCII has a case.
    bytes_will_do = all(letter.isascii() or letter == letter.upper() for letter in phrase)
    words = sorted((encode(word)[1:-1] for word in phrase.split()), key=len, reverse=True)
    for segment in reversed(files.text_segments()):
        numbers = set()
        with files.text_path(segment).open("rb") as file:
            while block := file.read(_BLOCK) + file.readline():
                block = block.lower() if bytes_will_do else block.decode(errors="replace").lower().encode()
                rarest = min(words, key=lambda word: block.count(word, 0, _BLOCK // 64))
                end = 0
                while (hit := block.find(rarest, end)) >= 0:
                    start, end = block.rfind(b"\n", 0, hit) + 1, block.find(b"\n", hit) + 1 or len(block)
                    line = block[start:end]
                    if all(word in line for word in words) and (numbered := _TEXT_LINE.match(line)):
                        numbers.add(int(numbered[1]))
        yield from sorted(numbers, reverse=True)


def _valid(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()


def _plain(text: str) -> str:
    return " ".join(_valid(text).lower().split())


def strings_in(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings_in(item)
    elif value is not None:
        yield str(value)
