"""Propose ledger queries. Code lists the options for each part, trained models choose, and no chat model is used."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from math import exp, log
from typing import Any, NamedTuple

import msgspec
import numpy as np
from msgspec.structs import replace

from pincite.answering.evidence.ledgers import Book, Filter
from pincite.answering.investigation import Investigation
from pincite.answering.propose.query_filters import filters_for
from pincite.answering.propose.query_parts import PARTS, passing, report_from, rows_of_sides
from pincite.answering.propose.query_shapes import Shaping
from pincite.answering.question.ledger_terms import Terms
from pincite.answering.readings.ledger import LedgerReading
from pincite.answering.readings.types import Proposal
from pincite.answering.score.ledger_choices import FILTERS, READINGS, SOURCES, WORDS, Ranker, load_ranker
from pincite.answering.score.ledger_features import Facts, Sense, filter_facts, sense_of, source_facts
from pincite.answering.score.ledger_readings import reading_facts, unmet
from pincite.books.query_words import spans_of
from pincite.books.report_wording import FEW_ROWS
from pincite.books.year_ends import year_end_of
from pincite.domain.days import Days
from pincite.domain.ledgers import Report
from pincite.domain.library import Denial
from pincite.gate.tools.ledger import Ledgers
from pincite.gate.tools.ledger_finding import may_hold_a_ledger
from pincite.inference.encoder import softmax
from pincite.retrieval.ledger_words import INSIDE_A_WORD

_LONGEST = 80
_MOST_LEDGERS = 2
_MOST_FILTERS = 10
_SELECTIONS = 6
_SHAPES = 5
_READINGS = 10
_OFFERED = 3
_MOST_LOOKUPS = 2
_UNLIKELY = 0.02
_FAR_BEHIND = 5.0


class Candidate(NamedTuple):
    book: Book
    filters: tuple[Filter, ...]
    chosen: tuple[Any, ...]
    report: Report
    likelihood: float
    """The logarithm of the product of its parts' chances."""
    facts: Facts


def propose(investigation: Investigation) -> list[Proposal]:
    terms, run = Terms(investigation.asked), investigation.run
    if not 0 < len(terms.words) <= _LONGEST or not any(map(may_hold_a_ledger, investigation.documents.values())):
        return []
    run.move("find source", "ledger", "Find the ledgers that the question may be about.", counts=False)
    gate, ranker, earlier = Ledgers(run.task), load_ranker(), _earlier(investigation)
    with run.uncharged():
        matches = gate.find(terms.text, investigation.documents, [report.query.document for report in earlier])
    firm, documents = run.resources.settings.firm, investigation.documents.values()
    matches = [replace(match, in_name=_surely_named(ranker, terms, match.in_name)) for match in matches]
    books = [Book(terms, match, year_end_of(match.ledger, firm, documents), earlier) for match in matches]
    for name in (WORDS, SOURCES, FILTERS, READINGS):
        run.relies_on(name)
    if denied := _denied(investigation, ranker, books):
        return [denied]
    filters_of = cache(partial(with_rows, gate))
    found = ranked(ranker, candidates(ranker, books, filters_of))
    lookups = _lookups(ranker, books, filters_of, found)
    is_lookup = {id(one) for one, _ in lookups}
    offered = [*(pair for pair in found[:_OFFERED] if id(pair[0]) not in is_lookup), *lookups]
    proposals = (Proposal(_reading(one, answers_a_lookup=id(one) in is_lookup), chance) for one, chance in offered)
    return sorted(proposals, key=lambda proposal: -proposal.chance)


def _surely_named(ranker: Ranker, terms: Terms, in_name: Sequence[float]) -> tuple[float, ...]:
    """A common word means itself, and is not short for a longer one in a file's name. A month may be."""
    dated = {at for places, _ in terms.periods for at in places}
    return tuple(
        0.0 if likeness <= INSIDE_A_WORD and at not in dated and ranker.network.knows(terms.stems[at]) else likeness
        for at, likeness in enumerate(in_name)
    )


def _denied(investigation: Investigation, ranker: Ranker, books: Sequence[Book]) -> Proposal | None:
    """If the likeliest ledger is partly closed, any query of it is denied, and there is nothing to choose."""
    if not any(one.document == book.ledger.document for book in books for one in book.match.closed):
        return None
    sense = sense_of(ranker.network, books[0].terms)
    chances = ranker.forests[SOURCES].chances(source_facts(ranker.network, books, sense))
    book = books[int(chances.argmax())]
    if all(one.document != book.ledger.document for one in book.match.closed):
        return None
    return Proposal(LedgerReading(book.match, Report(book.ledger.query("rows", (0,)))), float(chances.max()))


def _earlier(investigation: Investigation) -> list[Report]:
    reports = []
    for turn in reversed(investigation.thread.turns):
        try:
            reports.append(msgspec.json.decode(turn.reading if turn.kind == LedgerReading.kind else "", type=Report))
        except msgspec.DecodeError:
            break
    return reports


def _reading(one: Candidate, *, answers_a_lookup: bool) -> LedgerReading:
    is_financial = any(own.facts.get("fiscal") for own in one.filters) or any(
        group.step in ("quarter", "year") for group in one.report.query.groups
    )
    is_counted_back = any(own.facts.get("from end") for own in one.filters)
    year_end = one.book.year_end if is_financial else None
    return LedgerReading(one.book.match, one.report, year_end, is_counted_back, answers_a_lookup)


def _lookups(
    ranker: Ranker,
    books: Sequence[Book],
    filters_of: Callable[[Book], list[Filter]],
    found: Sequence[tuple[Candidate, float]],
) -> list[tuple[Candidate, float]]:
    """The best reading with each filter that another list gives, which a person could not easily write as a query."""
    if not (places := [at for at, book in enumerate(books) if any(one.looked_up for one in book.match.mentions)]):
        return []
    sense = sense_of(ranker.network, books[0].terms)
    sources = _sources(ranker, books, sense)
    place = max(places, key=lambda at: sources[at]["source"])
    book, filters = books[place], filters_of(books[place])
    best: dict[int, tuple[Candidate, float]] = {}
    likely = _likely_filters(ranker, book, filters, sense)
    # Most of those that the network rules out are negations.
    wanted = [pair for pair in likely if pair[0].is_looked_up] or [(one, 0.0) for one in filters if one.is_looked_up][
        :1
    ]
    for one, chance in wanted[:_MOST_LOOKUPS]:
        own = [pair for pair in found if any(one is other for other in pair[0].filters)]
        if not own:
            forced = [(one, 1.0), *(pair for pair in likely if pair[0] is not one)]
            made = _of_one_ledger(ranker, book, filters, forced, sense, sources[place])
            # The last trees never saw a reading that the search passed over, so it is not to be answered outright.
            own = [
                (each, min(chance, _UNLIKELY) * exp(each.likelihood))
                for each in sorted(made, key=lambda each: -each.likelihood)
            ]
        best |= {id(pair[0]): pair for pair in own[:1]}
    return list(best.values())


def with_rows(gate: Ledgers, book: Book) -> list[Filter]:
    """Its possible filters, each with the rows that pass it. Of those that come to the same, the first is kept."""
    filters = filters_for(book)
    conditions = tuple(dict.fromkeys([*(one.condition for one in filters), *book.sides]))
    found = gate.matching(replace(book.ledger.query("rows", (0,)), conditions=conditions))
    if isinstance(found, Denial):
        book.rows = dict.fromkeys(conditions, 0)
        return []
    book.ordinary, book.rows = found[0], dict(zip(conditions, found[1:], strict=True))
    kept: dict[object, Filter] = {}
    for one in filters:
        one.rows = book.rows[one.condition]
    for one in (one for one in filters if not _means_its_file(book, one, filters)):
        is_idle = one.rows & book.ordinary == book.ordinary and one.kind not in ("period", "carried", "number")
        is_whole_column = one.kind == "value" and "negated" in one.facts and not one.rows & book.ordinary
        if not (is_idle or is_whole_column):
            is_plain = one.kind == "value" or (one.kind == "period" and not one.facts.get("open"))
            first = kept.setdefault(
                (one.words, one.rows) if is_plain and one.rows else (one.words, one.condition, one.tags), one
            )
            if one.kind == "value" and one.condition.column != first.condition.column:
                first.facts["in more columns"] = 1
    return list(kept.values())


def _means_its_file(book: Book, one: Filter, filters: Sequence[Filter]) -> bool:
    """The return for June is its file, though a few of its rows are dated May, unless that column is named."""
    column = book.ledger.columns[one.condition.column]
    if (one.kind, column.role, one.condition.test) != ("period", "date", "between"):
        return False
    days = spans_of(one.condition)[0]
    files = [
        other.rows for other in filters if "file" in other.facts and other.rows & one.rows and other.words == one.words
    ]
    is_named = any(Days(own.first, own.last) == days for own in book.ledger.sources[:1] if own.first and own.last)
    whole = files[0] if files else book.ordinary if is_named and not book.ledger.sources[1:] else 0
    is_most = 3 * (one.rows & whole).bit_count() > whole.bit_count() or bool(whole and not one.rows)
    is_by_date = book.header_shares[one.condition.column] == 1 and one.rows & book.ordinary != whole & book.ordinary
    return is_most and not is_by_date and bool(files or whole & ~one.rows)


def candidates(ranker: Ranker, books: Sequence[Book], filters_of: Callable[[Book], list[Filter]]) -> list[Candidate]:
    """The likeliest readings, by the product of their parts' chances."""
    if not books:
        return []
    sense = sense_of(ranker.network, books[0].terms)
    sources = zip(books, _sources(ranker, books, sense), strict=True)
    found: list[Candidate] = []
    for book, source in sorted(sources, key=lambda pair: -pair[1]["source alone"])[:_MOST_LEDGERS]:
        if exp(source["source"]) > 4 * _UNLIKELY or not found:
            filters = filters_of(book)
            found += _of_one_ledger(ranker, book, filters, _likely_filters(ranker, book, filters, sense), sense, source)
    found = sorted(found, key=lambda one: -one.likelihood)[:_READINGS]
    whole = log(sum(exp(one.likelihood) for one in found)) if found else 0.0
    for place, one in enumerate(found):
        rival = found[1 if not place else 0].likelihood if len(found) > 1 else one.likelihood - 9
        one.facts.update({"among all": one.likelihood - whole}, likelihood=one.likelihood, lead=one.likelihood - rival)
    return found


def _sources(ranker: Ranker, books: Sequence[Book], sense: Sense) -> list[Facts]:
    """What a reading is told of each ledger, with the logarithm of its share of their chances as `source`."""
    told = source_facts(ranker.network, books, sense)
    chances = ranker.forests[SOURCES].chances(told)
    return [
        {f"source {name}": value for name, value in facts.items()}
        | {"source": log(chance / chances.sum()), "source alone": chance}
        for facts, chance in zip(told, chances, strict=True)
    ]


def _likely_filters(ranker: Ranker, book: Book, filters: Sequence[Filter], sense: Sense) -> list[tuple[Filter, float]]:
    """Those that their words do not rule out, the likeliest first."""
    told = filter_facts(ranker.network, book, filters, sense)
    chances = ranker.forests[FILTERS].chances([facts for _, facts in told]).tolist() if told else []
    return sorted(zip((one for one, _ in told), chances, strict=True), key=lambda pair: -pair[1])


def _of_one_ledger(
    ranker: Ranker,
    book: Book,
    filters: Sequence[Filter],
    likely: Sequence[tuple[Filter, float]],
    sense: Sense,
    source: Facts,
) -> list[Candidate]:
    likely = [(one, min(float(chance), 0.999)) for one, chance in likely[:_MOST_FILTERS] if chance > _UNLIKELY]
    found: dict[object, Candidate] = {}
    for selection, selected in _selections(likely):
        own = tuple(likely[at][0] for at in selection)
        shaping, words, rows = Shaping(book, own), {at for one in own for at in one.words}, passing(book, own)
        # A name may be given twice, and a period in two ways. The second filter then changes nothing.
        idle = [one for one in filters if one.tags[0] in ("is", "in", "range") and rows and one.rows & rows == rows]
        said = words | {at for one in idle for at in one.words}
        unused = [
            chance
            for at, (one, chance) in enumerate(likely)
            if at not in selection and said.isdisjoint(one.words) and not (rows and one.rows & rows == rows)
        ]
        facts = source | {
            "filters": selected,
            "weakest filter": min((likely[at][1] for at in selection), default=1),
            "unused filter": max(unused, default=0),
            "filter count": len(own),
        }
        for chosen, parts in _shapes(ranker, shaping):
            report, sides = report_from(book, own, chosen), rows_of_sides(book, own, chosen)
            likelihood, key = source["source"] + selected + sum(parts), _outcome(book, report, sides)
            best = found.get(key)
            together = log(exp(likelihood) + exp(best.likelihood)) if best else likelihood
            if best is None or likelihood > best.facts["its own"]:
                whole = reading_facts(book, own, said, chosen, report, sides, sense)
                whole |= unmet(sense.wants, book, report, chosen[1].sides) | dict(zip(PARTS, parts, strict=True))
                best = Candidate(book, own, chosen, report, likelihood, facts | whole | {"its own": likelihood})
            found[key] = best._replace(likelihood=together)
    return list(found.values())


def _outcome(book: Book, report: Report, sides: Sequence[int]) -> object:
    """The same for readings that come to the same answer, so that they do not split its chance between them."""
    query, column = report.query, book.ledger.columns[report.query.columns[0]]
    if not all(sides):
        return report
    if query.operation == "distinct" and column.distinct == column.filled == book.ledger.rows:
        query = replace(query, operation="count", columns=(book.ledger.amount or 0,))
    if query.operation == "sum" and query.order and not query.groups[1:] and not report.against:
        by = book.ledger.columns[query.groups[0].column]
        query = replace(query, operation="rows", groups=()) if by.distinct == by.filled and by.kind == "text" else query
    is_plain = not (query.order or query.bound)
    if is_plain and not query.groups:
        # The sum of a few rows is given with the rows, and a difference with both its sides.
        if query.operation == "rows" and sides[0].bit_count() <= (FEW_ROWS if book.is_dated else 1):
            query = replace(query, operation="sum")
        if report.comparison == "difference" and not report.verdict:
            sides = sorted(sides)
        if column.kind == "number" and not (report.verdict or query.added):
            query = replace(query, columns=tuple(sorted(query.columns)))
    shape = replace(query, conditions=(), is_negated=query.is_negated and not is_plain)
    return shape, report.against and report.against.columns, report.comparison, report.summary, tuple(sides)


def _selections(likely: Sequence[tuple[Filter, float]]) -> list[tuple[tuple[int, ...], float]]:
    """Sets of filters that share no word. A filter whose words another has taken is no longer a choice."""
    beam: list[tuple[tuple[int, ...], float]] = [((), 0.0)]
    for at, (one, chance) in enumerate(likely):
        grown = []
        for selection, score in beam:
            taken = [likely[other][0] for other in selection]
            if any(
                set(one.words) & set(other.words)
                or (one.rows and one.rows == other.rows and not (one.words and other.words))
                for other in taken
            ):
                grown.append((selection, score))
                continue
            # Leaving out the better of two rivals has been paid for, so the other is the likelier for it.
            passed = sum(theirs for other, theirs in likely[:at] if set(one.words) & set(other.words))
            own = min(chance / max(1 - passed, chance, 0.15), 0.999) if passed else chance
            grown += [(selection, score + log(1 - own)), ((*selection, at), score + log(own))]
        beam = sorted(grown, key=lambda pair: -pair[1])[: 2 * _SELECTIONS]
    return [pair for pair in beam[:_SELECTIONS] if pair[1] > beam[0][1] - _FAR_BEHIND]


def _shapes(ranker: Ranker, shaping: Shaping) -> list[tuple[tuple[Any, ...], tuple[float, ...]]]:
    beam: list[tuple[tuple[Any, ...], tuple[float, ...]]] = [((), ())]
    for part in PARTS:
        grown = []
        for chosen, scores in beam:
            options, own = shaping.options(part, chosen), dict[Any, float]()
            chances = softmax(np.array(ranker.network.scores(options))).tolist() if options[1:] else [1.0]
            for option, chance in zip(options, chances, strict=False):
                own[option.value] = own.get(option.value, 0) + chance
            grown += [((*chosen, value), (*scores, log(chance))) for value, chance in own.items() if chance > 1e-4]
        beam = sorted(grown, key=lambda pair: -sum(pair[1]))[:_SHAPES]
        beam = [pair for pair in beam if sum(pair[1]) > sum(beam[0][1]) - _FAR_BEHIND]
    return beam


def ranked(ranker: Ranker, found: Sequence[Candidate]) -> list[tuple[Candidate, float]]:
    """What their chances leave over is the chance that none of them is meant."""
    chances = ranker.forests[READINGS].chances([one.facts for one in found]).tolist() if found else []
    return sorted(((one, float(chance)) for one, chance in zip(found, chances, strict=True)), key=lambda pair: -pair[1])
