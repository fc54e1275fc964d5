"""Put a document's ledgers together from its pages, step by step."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from itertools import pairwise

from pincite.domain.days import plainly_in
from pincite.domain.documents import Page
from pincite.domain.ledgers import Ledger
from pincite.domain.library import Document
from pincite.gate.tools.ledger_balances import BALANCE, find_balance
from pincite.gate.tools.ledger_derived import add_sections, add_signed, split_by_side
from pincite.gate.tools.ledger_draft import Draft
from pincite.gate.tools.ledger_rows import Gathered, as_entries, as_statement, gathered, sections
from pincite.gate.tools.ledger_typing import date_months, drafted, find_tax, main_amount, mark_texts, take_cells
from pincite.readers.formats import is_spreadsheet
from pincite.retrieval.ledgers import header_of, header_words
from pincite.store.ledger_cells import ORDINARY, LedgerCells, Origin, as_table, with_counts

VERSION = 4
"""Raise this when cells would come out differently, so that stored ones are not used."""

Layouts = Mapping[str, Mapping[int, str]]
"""The roles that people have set, by layout and column."""

_LONG = 8
_OF_BALANCES = re.compile(r"balance sheet|trial balance|\bag(?:e?ing|ed)\b|\bas (?:of|at)\b|financial position", re.I)
_YEAR_ENDS = re.compile(r"\b(?:year|12 months|twelve months) (?:end(?:ed|ing)?|to)\b", re.I)
_VOID = frozenset("reverted declined failed void voided cancelled canceled denied deleted storniert abgelehnt".split())
_FEW = 8


def is_long(document: Document) -> bool:
    """Long enough that putting it together for each question would be felt."""
    return document.pages > _LONG and is_spreadsheet(document.name)


def ledgers_in(pages: Iterable[Page], reader_version: int, layouts: Layouts) -> list[LedgerCells]:
    """They are not yet named: a document's name can change while its cells are kept."""
    tables = [table for one in gathered(pages, reader_version) if (table := _Table(one, layouts)).lines]
    covers = [one for one, below in pairwise(tables) if one.is_cover_of(below)]
    return [table.cells(position, is_cover=table in covers) for position, table in enumerate(tables)]


class _Table:
    def __init__(self, table: Gathered, layouts: Layouts) -> None:
        self._head = head = table.head
        printed = (head.corner, *head.columns)
        headers = [header if head.lines or head.is_entries else header_of(header) for header in printed]
        above = (text.removesuffix(header) for text, header in zip(printed, headers, strict=True))
        self._title = " ".join(" ".join([head.title or table.context[:300], *above]).split())
        self._context = f"{table.context}\n{self._title}"
        self._layout = hashlib.sha256("\n".join(map(header_words, headers)).encode()).hexdigest()[:24]
        entries = [line.cells for line in table.lines if line.cells and not line.is_total]
        self._draft = draft = drafted(headers, entries, layouts.get(self._layout, {}))
        self._holds_balances = draft.day is None and (
            head.statement == "balance" or bool(_OF_BALANCES.search(self._title))
        )
        figures = draft.of_kind("number")
        if draft.day is None or not figures:
            is_of_names = draft.columns[0].role == "party"
            lines = table.lines if is_of_names else as_statement(table.lines, figures, self._holds_balances)
        else:
            amounts = [at for at in figures if not BALANCE.search(headers[at])] or figures
            lines = as_entries(table.lines, draft.day, amounts, [*draft.of_kind("text"), draft.day])
        rows = [line for line in lines if line.cells]
        # A statement's totals are kept, to be given when they are asked for by name.
        kept = [at for at, line in enumerate(rows) if not line.is_total or draft.day is None]
        self._totals = sum(line.is_total for line in rows)
        self._sections = [under[at] for at in kept] if (under := sections(lines)) else []
        self.lines = [rows[at] for at in kept]

    def is_cover_of(self, below: "_Table") -> bool:
        """A few labels with values of unlike kinds, such as who prepared the list of entries under them, and when."""
        is_brief = len(self._draft.columns) == 2 and len(self.lines) < _FEW
        is_above = self._head.sheet == below._head.sheet and below._draft.day is not None
        return is_brief and is_above and not self._lists_like_things(below)

    def _lists_like_things(self, below: "_Table") -> bool:
        """Its rows are dated or numbered, or each gives a figure, or it names what the entries below name."""
        labels, values = self._draft.columns
        has_only_figures = all(line.cells[1].number is not None for line in self.lines if line.cells[1].text)
        if labels.kind != "text" or (values.kind == "number" and (labels.role or has_only_figures)):
            return True
        names = {line.cells[0].text for line in self.lines} - {""}
        named = ({line.cells[at].text for line in below.lines} & names for at in below._draft.of_kind("text"))
        return any(2 * len(own) > len(names) for own in named)

    def cells(self, position: int, *, is_cover: bool) -> LedgerCells:
        head, draft, data = self._head, self._draft, self._draft.data
        data["page"], data["line"] = [line.page for line in self.lines], [line.number for line in self.lines]
        label = next((at for at in draft.of_kind("text") if any(line.cells[at].text for line in self.lines)), 0)
        data["aside"] = [label if line.is_total else ORDINARY for line in self.lines]
        for at, cells in enumerate(zip(*(line.cells for line in self.lines), strict=True)):
            take_cells(draft, at, cells, head, self._context)
        quoted = tuple(range(len(draft.columns)))
        date_months(draft)
        mark_texts(draft)
        void = _set_void_aside(draft)
        add_sections(draft, self._sections)
        find_tax(draft)
        split_by_side(draft)
        find_balance(draft)
        amount = add_signed(draft) or main_amount(draft)
        if draft.with_role("party") is None and draft.day is None and not draft.columns[label].role:
            draft.set(label, role="account")
        data["n"] = [*range(len(data["page"]))]
        table = as_table(data, draft.columns)
        year_end = _YEAR_ENDS.search(self._title)
        ledger = Ledger(
            "",
            position,
            head.sheet,
            self._title,
            tuple(draft.columns),
            data["aside"].count(ORDINARY),
            (self.lines[0].page, self.lines[-1].page),
            self._totals,
            amount=None if amount is None else amount[0],
            void=void,
            holds_balances=self._holds_balances,
            year_end=next((p.month for p in plainly_in(self._title[year_end.end() :])), 0) if year_end else 0,
            layout=self._layout,
            given=tuple(sorted(draft.given.items())),
            doubts=tuple(draft.doubts),
            is_cover=is_cover,
        )
        origin = Origin("", head.sheet, head.letters, quoted, head.letters[:1] + head.letters[-1:])
        return LedgerCells(with_counts(ledger, table), (origin,), table)


def _set_void_aside(draft: Draft) -> int:
    aside, count = draft.data["aside"], 0
    for at in (at for at, column in enumerate(draft.columns) if column.role == "status"):
        void = {text for text in set(draft.data[f"t{at}"]) if text.lower() in _VOID}
        for row in (row for row, text in enumerate(draft.data[f"t{at}"]) if text in void) if void else ():
            aside[row], count = at, count + (aside[row] == ORDINARY)
    return count
