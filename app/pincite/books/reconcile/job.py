"""Reconcile two lists. Each row is used once, so the differences add up to the whole."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import zip_longest
from typing import get_args

from msgspec import json
from msgspec.structs import replace

from pincite.books.lists import Listing, as_number
from pincite.books.reconcile import batches, differences, pairs
from pincite.books.reconcile.balances import balances_of
from pincite.books.reconcile.board import Board, Match
from pincite.books.reconcile.carrying import Brought, brought_forward, open_parts
from pincite.books.reconcile.keys import proposed
from pincite.books.reconcile.marks import Marks, groups_for, played, sign_offs
from pincite.books.reconcile.sides import LEFT, RIGHT, Row, rows_of, side_named, total_of
from pincite.domain.books import UNUSED, Mark, MatchKey, MatchStatus, Pairing, Reconciliation, Side, Subtotal
from pincite.domain.errors import UsageError
from pincite.gate.task import Task
from pincite.gate.tools import Tools
from pincite.gate.tools.reconciliations import Decisions, Tables

_ORDER = ("differs", "left_only", "right_only", "matched")


class Reconciling:
    def __init__(self, task: Task, left: str, right: str, given: MatchKey) -> None:
        """Each side is a document, DOCUMENT#SHEET, a folder or a glob. What `given` leaves open is proposed."""
        self._task, documents = task, Tools(task).documents()
        self._sides = sides = side_named(task, left, documents), side_named(task, right, documents)
        tables = [({(s.document, s.position) for s in side.ledger.sources}, {*side.documents}) for side in sides]
        if tables[LEFT] == tables[RIGHT]:
            raise UsageError(f"Both sides are {sides[LEFT].name}. Name two lists.")
        self._tables = [Tables(side.documents, side.ledger.sheet.strip("'")) for side in sides]
        self._decisions = Decisions(task)
        self._history = self._decisions.about(*self._tables)
        self._key = key = self._key_for(given)
        assert key.amount
        self._measures = [side.measures[name] for side, name in zip(sides, key.amount, strict=True)]
        units = [side.unit(measure) for side, measure in zip(sides, self._measures, strict=True)]
        if all(units) and units[LEFT] != units[RIGHT]:
            raise UsageError(
                f"{sides[0].name} is in {units[0]} and {sides[1].name} in {units[1]}, and no rate is given."
            )
        self._unit = units[LEFT] or units[RIGHT]
        self._rows = [rows_of(side, key, at) for at, side in enumerate(sides)]
        self._brought = brought_forward(task, self._tables, self._rows, key, documents)

    def _key_for(self, given: MatchKey) -> MatchKey:
        """A reviewer sees it as its preparer did, unless the columns have since changed."""
        if given == MatchKey() and self._history:
            try:
                return proposed(*self._sides, self._history[-1].key)
            except UsageError:
                pass
        return proposed(*self._sides, given)

    def result(self) -> Reconciliation:
        left, right = ([*self._brought.rows[at], *self._rows[at]] for at in (LEFT, RIGHT))
        by_id = {row.item.id: row for row in (*left, *right)}
        marks = played(self._history, by_id)
        marks.comments = self._brought.comments | marks.comments
        board = Board(left, right, self._key, [self._holds_names(at) for at in (LEFT, RIGHT)])
        _apply(board, marks, by_id)
        _match(board)
        found = _pairings(board, marks, by_id)
        pairings = tuple(sorted(found, key=lambda one: (_ORDER.index(one.status), not one.suggested)))
        sums = dict.fromkeys(get_args(MatchStatus), (0, Decimal(0)))
        for one in pairings:
            count, total = sums[one.status]
            sums[one.status] = count + 1, total + Decimal(str(one.difference)) if one.difference else total
        sides = self._side(LEFT, self._brought), self._side(RIGHT, self._brought)
        states = sorted((i.id, p.status, p.suggested, p.comment) for p in pairings for i in (p.left, p.right) if i)
        digest = hashlib.sha256(json.encode([states, [(s.total, s.opening) for s in sides]])).hexdigest()
        return Reconciliation(
            self._key,
            *sides,
            pairings,
            tuple(Subtotal(status, count, as_number(total)) for status, (count, total) in sums.items()),
            as_number(total_of(left) - total_of(right)),
            self._unit,
            self._task.id,
            self._brought.source,
            sign_offs(self._history, digest),
            digest,
        )

    def mark(self, mark: Mark) -> Reconciliation:
        """Record a person's decision, and give the reconciliation as it then stands."""
        before = self.result()
        groups = groups_for(mark, before, self._decisions.user, self._history)
        parts = open_parts(before, self._tables, self._brought) if mark.action == "prepare" else ()
        self._history.append(self._decisions.add(self._tables, mark, groups, before, parts))
        return self.result() if groups else replace(before, sign_offs=sign_offs(self._history, before.digest))

    def _holds_names(self, at: int) -> bool:
        name = (self._key.name or UNUSED)[at]
        return any(column.name == name and column.role == "party" for column in self._sides[at].columns)

    def _side(self, at: int, brought: Brought) -> Side:
        listing: Listing = self._sides[at]
        rows, left_out, doubts = self._rows[at], list(listing.left_out), list(listing.ledger.doubts)
        if blank := len(listing.entries) - len(rows):
            left_out.append(f"Rows of {listing.name} with no amount: {blank:,}.")
        sign, total = -1 if at == RIGHT and self._key.opposite_signs else 1, total_of(rows)
        opening, printed = (
            None if b is None else sign * b for b in balances_of(self._task, listing, self._measures[at])
        )
        if (given := self._key.opening[at]) is not None:
            opening = Decimal(str(given))
        elif opening is None:
            opening = brought.closing[at] if printed is None else printed - total
        if opening is not None and printed is not None and printed != opening + total:
            doubts.append(
                f"It prints a closing balance of {printed:,.2f}, but its rows lead to {opening + total:,.2f}."
            )
        if opening is not None and brought.closing[at] not in (None, opening):
            doubts.append(f"It opens at {opening:,.2f}, but the last period closed at {brought.closing[at]:,.2f}.")
        days = [row.item.date for row in rows if row.item.date]
        return Side(
            *(listing.name, listing.documents, len(rows), as_number(total)),
            *(tuple(listing.named("text")), tuple(listing.measures), tuple(listing.named("date")), tuple(left_out)),
            opening=None if opening is None else as_number(opening),
            closing=None if opening is None else as_number(opening + total),
            brought_forward=as_number(total_of(brought.rows[at])),
            period=(min(days), max(days)) if days else None,
            doubts=tuple(f"{listing.name}: {doubt}" for doubt in doubts),
        )


def _apply(board: Board, marks: Marks, by_id: Mapping[str, Row]) -> None:
    board.set_aside(by_id[id_] for id_ in marks.apart)
    for ids, user in marks.matches.items():
        board.take([by_id[id_] for id_ in ids], "person", f"Matched by {user}.")


def _match(board: Board) -> None:
    """The surest evidence first."""
    pairs.by_reference(board)
    batches.by_reference(board)
    batches.by_day(board, guesses=False)
    pairs.by_name(board)
    batches.by_name(board, searches=False)
    differences.by_reference(board)
    pairs.by_amount(board)
    batches.by_name(board, searches=True)
    differences.by_name(board)
    batches.by_day(board, guesses=True)
    differences.by_digits(board)


def _pairings(board: Board, marks: Marks, by_id: Mapping[str, Row]) -> Iterator[Pairing]:
    places = {row: at for at, row in enumerate(by_id.values())}
    for number, match in enumerate(sorted(board.matches, key=lambda m: places[(m.left or m.right)[0]]), 1):
        yield from _of_a_match(match, number, marks.comments)
    open_rows = sorted(
        [*board.open[LEFT], *board.open[RIGHT], *map(by_id.__getitem__, marks.apart)], key=places.__getitem__
    )
    remarks = {row: said for row, *said in differences.remarks(board, list(places), open_rows)}
    for row in open_rows:
        item, (cause, note) = row.item, remarks.get(row, ("", ""))
        if item.id in marks.apart:
            note = f"Unmatched by {marks.apart[item.id]}."
        one = Pairing("left_only", item, None, (row.citation,), item.amount, note, cause=cause)  # type: ignore[arg-type]
        if row.side == RIGHT:
            one = replace(one, status="right_only", left=None, right=item, difference=-item.amount)
        yield replace(one, comment=marks.comments[item.id]) if item.id in marks.comments else one


def _of_a_match(match: Match, number: int, comments: Mapping[str, str]) -> Iterator[Pairing]:
    """A batch has a line for each of its parts, and the first of them has the whole."""
    left, right = total_of(match.left), total_of(match.right)
    cause = differences.cause_of(left, right) if left != right else ""
    note = f"{differences.explained(cause, left - right)} {match.note}".strip() if left != right else match.note
    is_a_pair = len(match.left) == len(match.right) == 1
    for a, b in zip_longest(match.left, match.right):
        rows: Sequence[Row] = [row for row in (a, b) if row]
        yield Pairing(
            "matched" if left == right else "differs",
            a.item if a else None,
            b.item if b else None,
            tuple([row.citation for row in rows]),
            0 if is_a_pair and left == right else as_number((a.amount if a else Decimal(0)) - (b.amount if b else 0)),
            note,
            match.suggested,
            match.basis,
            cause,
            0 if is_a_pair else number,
            " ".join(filter(None, (comments.get(row.item.id) for row in rows))) if comments else "",
        )
