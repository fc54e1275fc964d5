"""A capable model's claims, and what code can verify of each: its quotations, cells, formulas and numbers."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from pincite.answering.evidence.handles import CELL, Extract, Handles, Operand
from pincite.answering.investigation import Investigation
from pincite.answering.result.finding import Term, Working
from pincite.answering.result.numbers import unit_name
from pincite.answering.result.support import Amount, amounts_given, amounts_said, located
from pincite.domain.answers import Citation
from pincite.domain.dates import MONTH, dates_in, month_number
from pincite.domain.errors import UsageError
from pincite.domain.ledgers import LedgerQuery
from pincite.domain.library import Denial
from pincite.domain.numbers import currency_named, numbers_in, plain
from pincite.domain.periods import years_in
from pincite.domain.text import listed, scrub
from pincite.figures.calculator import calculate
from pincite.gate.release.injection import gives_orders
from pincite.matter import reports

_CONSTANTS = frozenset(map(Decimal, [*range(13), "0.5", 24, 52, 100, 360, 365, 366, 10**3, 10**4, 10**6, 10**9]))
_LONGEST_UNQUOTED = 12
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_NO_AMOUNT = re.compile(r"\b(?:Q[1-4]|H[12]|\d\d?-[KQF])\b|(?m:^ *\(?\d\d?[.)] )|(?<= )\(\d\)(?= )")
_REFERENCE = re.compile(r"(?i)\b(?:clause|section|article|paragraph|note|item|schedule|exhibit)s? (\d+(?:\.\d+)*)")
_PERCENTAGE = re.compile(r"(?i)percent|growth|cagr|\* *100\b(?![,.]\d)|\b100 *\*")
_HANDLES = re.compile(r" ?[\[(](?:[pr]\d+[a-z]{0,2}(?:, ?)?)+[\])]")
_ADDRESS = re.compile(r"(?:https?://|www\.|[\w.+-]+@)[\w./@%?=&-]*\w")
_IN_QUOTES = re.compile(r'"([^"]*)"')
_STRAIGHT = str.maketrans("“”", '""')


class Source(Struct, frozen=True):
    handle: Annotated[str, Meta(description="A passage such as p7, a row such as r12, or a cell such as r12b")]
    quote: Annotated[str, Meta(description="For a passage: its decisive words, copied exactly")] = ""


class Claim(Struct, frozen=True):
    text: Annotated[str, Meta(max_length=4000, description="One or two plain sentences, without handles")]
    sources: tuple[Source, ...] = ()
    formulas: Annotated[
        tuple[str, ...], Meta(description="One for each number or date that you worked out, such as r12a / r14a")
    ] = ()
    kind: Literal["fact", "judgement", "draft"] = "fact"


@dataclass
class Verified:
    claim: Claim
    text: str
    citations: list[Citation] = field(default_factory=list)
    quotations: list[Citation] = field(default_factory=list)
    amounts: set[Amount] = field(default_factory=set)
    """What its sources and formulas give."""
    workings: list[Working] = field(default_factory=list)
    results: dict[Amount, int] = field(default_factory=dict)
    """The place of the working that gives each."""
    query: LedgerQuery | None = None
    notes: list[str] = field(default_factory=list)
    support: str = ""
    """The text of its sources."""


class Verifier:
    """Each check raises `UsageError`, with a message for the model."""

    def __init__(self, investigation: Investigation, handles: Handles) -> None:
        self._investigation, self._handles, self._files = investigation, handles, investigation.files
        questions = [*(answer.question for answer in investigation.thread.answers), investigation.asked]
        self._questions = " ".join(questions)
        self._asked = f"{self._questions} {date.today()}"

    def verified(self, claim: Claim, established: Iterable[Verified] = ()) -> Verified:
        """A judgement or a draft may use the numbers of the facts `established`."""
        found = Verified(claim, self.own_words(claim.text))
        named = [Source(cell[0]) for formula in claim.formulas for cell in CELL.finditer(formula)]
        if claim.kind == "fact" and not claim.sources and not named:
            raise UsageError("A fact needs a source.")
        for source in dict.fromkeys([*claim.sources, *named]):
            self._take(source, found)
        facts = [] if claim.kind == "fact" else list(established)
        given = amounts_given(self._questions).union(*(fact.amounts for fact in facts))
        found.support = " ".join([found.support, *(fact.support for fact in facts)])
        given.add(Amount(Decimal(len(claim.sources)), 1))  # It may count what it cites.
        for formula in claim.formulas:
            self._work_out(formula, found, given)
        self._check_numbers(found, given)
        self._check_cells(found, [*claim.sources, *named])
        self._check_months(found)
        self._check_in_force(found)
        quoted = (words for words in _IN_QUOTES.findall(found.text) if claim.kind == "fact" and len(words.split()) > 3)
        for words in (*quoted, *_ADDRESS.findall(found.text)):
            if not located(words, f"{found.support} {self._asked}"):
                raise UsageError(f'"{words}" is not in its sources.')
        return found

    def own_words(self, text: str) -> str:
        """Text of the model's that may be shown: it passes on no orders, and quotes nothing that the user may not."""
        text = _HANDLES.sub("", scrub(text)).translate(_STRAIGHT).strip()
        if not text or gives_orders(text):
            raise UsageError("It is empty, or repeats orders that were found in a document.")
        runs = _runs(text)
        copied = (one for one in self._handles.extracts.values() if runs and not runs.isdisjoint(_runs(one.text)))
        places = {(citation.document, citation.page) for one in copied for citation in one.citations}
        if not all(self._investigation.run.tools.may_quote(*place) for place in sorted(places)):
            raise UsageError("It copies text that this user may not quote. Say it in your own words.")
        return text

    def remark(self, text: str) -> str:
        """It has no source, so it may name only numbers that the model has seen."""
        seen = " ".join(
            [
                self._asked,
                *self._investigation.documents,
                *(f"{one.context} {one.text}" for one in self._handles.extracts.values()),
            ]
        )
        if numbers_in(text := self.own_words(text)) - numbers_in(seen) - set(map(Decimal, years_in(text))):
            raise UsageError("It has a number with no source.")
        return text

    def _take(self, source: Source, found: Verified) -> None:
        handle = source.handle.strip("[] ")
        extract, cell = self._handles.extract(handle), self._handles.cell(handle)
        citations = self._citations(extract, source)
        citations = [cell.citation] if cell and not extract.query else citations
        found.citations += [citation for citation in citations if citation not in found.citations]
        found.quotations += [] if extract.cells else citations
        found.query, found.notes = found.query or extract.query, [*found.notes, *extract.notes]
        if not all(map(self._investigation.evidence.holding, citations)):
            raise UsageError(f"{handle} cannot be cited.")
        texts = [extract.text, *(other for other in extract.cells if isinstance(other, str))]
        text = _without_orders([*texts, *(c.quote or "" for c in citations if not extract.cells)])
        operands = [cell] if cell else [other for other in extract.cells if isinstance(other, Operand)]
        found.amounts |= amounts_given(text) | {Amount(abs(operand.number), operand.scale) for operand in operands}
        cards = (self._investigation.documents[citation.document] for citation in citations)
        about = (f"{d.name} {d.card.title} {d.card.parties} {d.card.fiscal_year} {d.card.period_end}" for d in cards)
        years = (str(year) for operand in operands for year in operand.years)
        found.support = " ".join(
            [
                found.support,
                text,
                _without_orders([extract.context]),
                *about,
                *years,
                *(f"page {c.page}" for c in citations),
            ]
        )

    def _citations(self, extract: Extract, source: Source) -> list[Citation]:
        """In the page's own words, which is how the last check looks for them."""
        pages = {citation: self._page_text(citation) for citation in extract.citations}
        whole = [
            replace(c, quote=c.quote if (c.quote or "") in text else located(c.quote or "", text))
            for c, text in pages.items()
        ]
        is_whole = (
            extract.is_worked and located(source.quote, extract.text)
            if source.quote
            else not gives_orders(extract.text)
        )
        if extract.cells or is_whole:
            return whole
        if not source.quote:
            raise UsageError(f"Give the decisive words of {source.handle} as its `quote`.")
        for citation, text in pages.items():
            words = located(source.quote, extract.text)
            if quote := words if words and words in text else located(source.quote, text):
                if gives_orders(quote):
                    raise UsageError(f"The words quoted from {source.handle} give orders, and support nothing.")
                return [replace(citation, quote=quote)]
        raise UsageError(f"The words quoted are not in {source.handle} or on its page. Copy them exactly.")

    def _page_text(self, citation: Citation) -> str:
        evidence, place = self._investigation.evidence, (citation.document, citation.page)
        if place not in evidence.pages_read:
            evidence.take_pages(citation.document, self._investigation.run.tools.read(place[0], [place[1]]))
        return evidence.pages_read[place].text if place in evidence.pages_read else ""

    def _work_out(self, formula: str, found: Verified, given: set[Amount]) -> None:
        expression, written = self._handles.filled_in(formula), CELL.sub(" ", formula)
        cells = {cell[0]: operand for cell in CELL.finditer(formula) if (operand := self._handles.cell(cell[0]))}
        literals = numbers_in(_ISO_DATE.sub(" ", written))
        known = found.amounts | given
        sourced = {n for n in literals if any(Amount(form).follows_from(one) for form in (n, n * 100) for one in known)}
        has_operand = cells or sourced or _ISO_DATE.search(written)
        if invented := literals - sourced - (_CONSTANTS if has_operand else frozenset()):
            raise UsageError(f"{plain(min(invented))} in `{formula}` is not in this claim's sources or the question.")
        days = {str(one.day) for one in dates_in(f"{found.support} {self._asked}")}
        if unknown := set(_ISO_DATE.findall(written)) - days:
            raise UsageError(f"The date {min(unknown)} in `{formula}` is not in this claim's sources or the question.")
        _require_alike(formula, list(cells.values()), literals)
        result = calculate(expression)
        if result is False:
            raise UsageError(f"`{formula}` is false: {expression}.")
        if isinstance(result, date):
            found.support += f" {result}"
            said = [one.day for one in dates_in(found.text)]
            if said and formula == found.claim.formulas[-1] and result not in said:
                raise UsageError(f"`{formula}` gives {result}, which the text does not say.")
        elif isinstance(result, Decimal):
            found.results |= dict.fromkeys(_forms_of(result, formula, list(cells.values())), len(found.workings))
            found.amounts.update(found.results)
            terms = (Term(c.name, c.number, unit_name(c.scale or 1, c.currency), c.citation) for c in cells.values())
            words = CELL.sub(lambda cell: f"[{cells[cell[0]].name}]", formula)
            found.workings.append(Working(words, expression, result, tuple(terms)))

    def _check_numbers(self, found: Verified, given: set[Amount]) -> None:
        cited = {citation.document for citation in found.citations}
        near = (one for one in self._handles.extracts.values() if not cited or one.citations[0].document in cited)
        seen = set(re.findall(r"\d+(?:\.\d+)*", " ".join(f"{one.context} {one.text}" for one in near)))
        text = _REFERENCE.sub(lambda place: " " if place[1] in seen else place[0], _NO_AMOUNT.sub(" ", found.text))
        known, today = found.amounts | given, date.today() if found.claim.kind == "draft" else date.today().year
        named = {amount.number for amount in amounts_given(f"{found.support} {today}")} - {
            amount.number for amount in known
        }
        unsupported = [
            str(said)
            for said in dict.fromkeys(amounts_said(text))
            if said.number not in named and not any(map(said.follows_from, known))
        ]
        if unsupported:
            results = "".join(f" {one.expression} = {one.result:,.12g}." for one in found.workings)
            raise UsageError(
                f"{listed(unsupported)}: not in this claim's sources at that scale, and no formula gives it.{results}"
            )

    def _check_cells(self, found: Verified, sources: Sequence[Source]) -> None:
        """A claim that rests on cells alone keeps their currency and their year. A bare $ may be anyone's."""
        cells = [self._handles.cell(source.handle.strip("[] ")) for source in sources]
        currencies, named = {cell.currency if cell else "" for cell in cells}, currency_named(found.text)
        is_a_dollar = all(one.endswith("D") for one in (*currencies, named))
        if named and cells and "" not in currencies and named not in currencies and not is_a_dollar:
            raise UsageError(f"Its cells are in {listed(sorted(currencies))}, not {named}.")
        if cells and all(cell and cell.years for cell in cells):
            years = {year for cell in cells if cell for year in cell.years}
            if (said := set(years_in(found.text))) and said.isdisjoint(years):
                raise UsageError(f"Its cells are for {listed(sorted(map(str, years)))}, which the text does not say.")

    def _check_months(self, found: Verified) -> None:
        """A date's day and year are checked as numbers."""
        known = f"{found.support} {self._asked}"
        months = {one.day.month for one in dates_in(known) if one.day} | set(
            map(month_number, re.findall(rf"(?i)\b{MONTH}", known))
        )
        if unknown := [one.day for one in dates_in(found.text) if one.day and one.day.month not in months]:
            raise UsageError(f"The date {unknown[0]} is not in this claim's sources, and no formula gives it.")

    def _check_in_force(self, found: Verified) -> None:
        """Words that an amendment has changed may be cited only together with it."""
        cited = {citation.document for citation in found.citations}
        for name in sorted(name for name in cited if self._files.links(self._investigation.documents[name])):
            contract = reports.amendments(self._files, name, None)
            quotes = [c.quote for c in found.quotations if c.document == name and c.quote]
            for change in () if isinstance(contract, Denial) else contract.changes:
                by, old = change.citations[0].document, change.old
                is_quoted = old and any(located(quote, old) or located(old, quote) for quote in quotes)
                if change.status == "applied" and is_quoted and by not in cited:
                    raise UsageError(f"Its quotation was changed by {by}. See `amendments`, and cite the change too.")


def _without_orders(texts: Iterable[str]) -> str:
    return " ".join(line for text in texts for line in text.splitlines() if not gives_orders(line))


def _forms_of(result: Decimal, formula: str, cells: Sequence[Operand]) -> list[Amount]:
    """A sum keeps the scale of its cells, and a ratio may be said as a percentage."""
    if _PERCENTAGE.search(formula):
        return [Amount(abs(result), 1, True)]
    if "/" in formula:
        return [Amount(abs(result), None, True), Amount(abs(result) * 100, 1, True)]
    scales = {cell.scale for cell in cells}
    is_a_sum = len(scales) == 1 and not re.search(r"[*^\d]", CELL.sub("", formula))
    return [Amount(abs(result), scales.pop() if is_a_sum else None, True)]


def _require_alike(formula: str, cells: Sequence[Operand], literals: set[Decimal]) -> None:
    if len(currencies := {cell.currency for cell in cells} - {""}) > 1 and not literals - _CONSTANTS:
        raise UsageError(f"`{formula}` mixes {listed(sorted(currencies))} with no rate of exchange.")
    scales = {cell.scale for cell in cells if cell.scale and cell.is_amount}
    if len(scales) > 1 and not any(number >= 1000 for number in literals):
        names = listed([unit_name(scale, "") or "units" for scale in sorted(scales)])
        raise UsageError(f"`{formula}` mixes {names}. A cell stands for its number as printed: multiply or divide it.")


def _runs(text: str) -> set[tuple[str, ...]]:
    """Each run of words that is long enough to be a quotation."""
    words = re.findall(r"\w+", text.lower())
    return {tuple(words[start : start + _LONGEST_UNQUOTED + 1]) for start in range(len(words) - _LONGEST_UNQUOTED)}
