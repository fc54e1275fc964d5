"""Propose formulas, comparisons, rankings and tables over the figures that are found for a question."""

from collections.abc import Iterator, Mapping, Sequence

import msgspec
from msgspec.structs import replace

from pincite.answering.evidence.pool import Earlier, Pool, earlier_turn
from pincite.answering.investigation import Investigation
from pincite.answering.propose.formula_sources import Outdated, likely_sources, shares_of
from pincite.answering.question.definitions import Definition, find_definition
from pincite.answering.question.figures import Asked, read_figures_question
from pincite.answering.question.thread import Thread
from pincite.answering.readings.formula import Address, FormulaReading, Step, address_of
from pincite.answering.readings.formula_candidates import FORMS, Candidate
from pincite.answering.readings.types import Proposal
from pincite.answering.score import figure_ranker, figure_reader, figure_words
from pincite.answering.score.figure_lines import LineWeighing
from pincite.answering.score.figure_matching import Matching
from pincite.answering.score.figure_ranker import Ranked, answer_of
from pincite.answering.score.judging import MOST_READ, as_judged, judged
from pincite.domain.formulas import Call, Expression, Name, Number
from pincite.domain.library import Document, Hit, LineSearch, Passage
from pincite.figures.cells import Figure
from pincite.figures.labels import is_a_deduction
from pincite.figures.lines import Line, Operand, lines_of
from pincite.figures.worked import Applied, Cited, Worked, approximate, constant, leaves
from pincite.gate.release.injection import gives_orders
from pincite.retrieval.choice import REPORTS
from pincite.retrieval.figure_lines import passages_in_context
from pincite.retrieval.names import Directory, entities
from pincite.retrieval.question import Question, parse_question

_MOST_PROPOSALS = 4
_MOST_PARTIES = 4
_MOST_PAPERS = 12
_FEW_DOCUMENTS = 4
_OFTEN = 15
_LIKELY = 0.75
_HARDLY_DOUBTED = 0.9
_NO_THREAD = Thread((), ())


def propose(investigation: Investigation) -> list[Proposal]:
    if definition := find_definition(investigation.question.text):
        return _as_defined(investigation, definition)
    pool, ranked = _ranked(investigation, investigation.question, investigation.thread)
    readings: dict[object, FormulaReading] = {}
    for candidate, chance in _with_the_doubt_of_the_thread(investigation, pool, ranked):
        elsewhere = {o.figure: _elsewhere(pool, o) for o in candidate.operands if isinstance(o.worked, Cited)}
        reading = FormulaReading(pool.asked, candidate.form, _as_meant(candidate), candidate.test, elsewhere)
        # Two sources that differ make one reading, whichever of them it starts from.
        sources = [frozenset([figure, *others]) for figure, others in elsewhere.items()]
        is_shared = any(len(figures) > 1 for figures in sources)
        key = (candidate.form, candidate.test, candidate.signs, *sources) if is_shared else len(readings)
        readings.setdefault(key, reading).chance += chance
    best = sorted(readings.values(), key=lambda reading: -reading.chance)[:_MOST_PROPOSALS]
    return [Proposal(reading, reading.chance) for reading in best]


def _ranked(
    investigation: Investigation, question: Question, thread: Thread, share: float = 1.0
) -> tuple[Pool, list[Ranked]]:
    run = investigation.run
    named = [d for mention in question.mentions for d in mention.documents] or investigation.documents.values()
    asked = read_figures_question(question, [answer.question for answer in thread.answers], [d.card for d in named])
    sources = _sources(investigation, asked)
    lexicon = figure_words.load_lexicon()
    meaning = lexicon.meaning(asked)
    sought = figure_words.sought_terms(asked, meaning, run.glossary)
    run.move("find source", "search", "Find the rows and sentences that may hold the figures.", counts=False)
    found = run.tools.search_figures(sought, {name: own * share for name, own in shares_of(sources).items()})
    if (meant := _of_the_party_spoken_of(asked, sources, found)) != sources:
        sources = meant
        found = run.tools.search_figures(sought, {name: own * share for name, own in shares_of(sources).items()})
    released = {(h.document, h.passage.page, h.passage.position): h for h in (*found.hits, *found.statements)}
    investigation.evidence.take_hits(Hit(hit.document, hit.passage, "") for hit in released.values())
    primary = {key for key, hit in released.items() if hit.is_primary}
    pool = Pool(asked, sources, sought, found, list(_earlier_turns(investigation, thread, primary)), _trusted_lines)
    pool.add_entries(run.glossary)
    if not pool.lines:
        return pool, []
    for model in (figure_words.MODEL, figure_reader.MODEL, *figure_ranker.TREES):
        run.relies_on(model)
    ranked = figure_ranker.rank(LineWeighing(pool, Matching(pool, meaning, lexicon)), figure_reader.load_reader())
    outdated = Outdated(investigation.files)
    current = [
        one for one in ranked[: MOST_READ["deep"]] if not any(o.figure in outdated for o in one.candidate.operands)
    ]
    asked_of_it = as_judged(question.text, [answer.question for answer in thread.answers])
    return pool, judged(run, investigation.lanes.lane, asked_of_it, current, pool)


def _of_the_party_spoken_of(asked: Asked, sources: dict[Document, float], found: LineSearch) -> dict[Document, float]:
    """A name that is on no card, such as a subsidiary's, belongs to the one company whose reports are full of it."""
    groups = entities(document for document in sources if document.card.kind in REPORTS)
    if asked.question.mentions or len(groups) < 2:
        return sources
    for word in asked.words:
        counts = [max(found.counts.get(d.name, {}).get(word, 0) for d in group) for group in groups]
        if max(counts) == sum(counts) >= _OFTEN:
            return {document: sources[document] for document in groups[counts.index(max(counts))]}
    return sources


def _sources(investigation: Investigation, asked: Asked) -> dict[Document, float]:
    documents, cited = investigation.documents, investigation.thread.documents
    mentions, everything = asked.question.mentions, list(documents.values())
    parties = [list(mention.documents) for mention in mentions[:_MOST_PARTIES]]
    papers = [document for document in everything if document.card.kind not in (*REPORTS, "ledger")]
    hits = [] if len(everything) <= _FEW_DOCUMENTS or (parties and not papers) else investigation.hits
    found = [documents[name] for name in dict.fromkeys([*cited, *(hit.document for hit in hits if hit.passage)])]
    if not parties:
        found = found if len(everything) > _FEW_DOCUMENTS else everything
        groups = entities(document for document in everything if document.card.kind in REPORTS)
        parties = [group for document in found for group in groups if document in group]
        parties = list({group[0]: group for group in parties}.values())[:_MOST_PARTIES]
    sources = {d: fit for party in parties for d, fit in likely_sources(asked, party, cited).items()}
    # Bulletins, memos and schedules are of no one period, and often of no one company.
    others = [document for document in found if document in papers and document not in sources]
    return sources | dict.fromkeys(others[:_MOST_PAPERS], _LIKELY if mentions else 1.0)


def _trusted_lines(document: Document, passage: Passage, context: str, is_primary: bool) -> dict[int, Line]:
    """Whoever planted orders for a program wrote the figures beside them too."""
    is_planted = not passage.table and gives_orders(passage.text)
    return {} if is_planted else lines_of(document, passage, context, is_primary)


def _earlier_turns(
    investigation: Investigation, thread: Thread, primary: set[tuple[str, int, int]]
) -> Iterator[Earlier]:
    """A turn holds only addresses, which are read again under the policy in force."""
    size = investigation.run.resources.settings.chunking.passage_characters
    for turn in thread.turns[::-1]:
        try:
            step = msgspec.json.decode(turn.reading, type=Step) if turn.kind == FormulaReading.kind else Step()
        except (msgspec.DecodeError, RecursionError):
            continue
        operands: dict[Address, Operand] = {}
        for name, number in dict.fromkeys(a[:2] for a in step.addresses() if a[0] in investigation.documents):
            for page in investigation.read(name, [number], reason="Read what an earlier answer cited."):
                for passage, context in passages_in_context(page, size):
                    is_primary = (name, number, passage.position) in primary
                    lines = lines_of(investigation.documents[name], passage, context, is_primary).values()
                    operands |= {address_of(o.figure): o for line in lines for o in line.operands}
        if step.arguments and step.addresses() and all(address in operands for address in step.addresses()):
            worked = step.arguments[0].worked({address: operand.figure for address, operand in operands.items()})
            used = [operands[address] for address in dict.fromkeys(step.addresses())]
            if step.name in FORMS and approximate(worked) == approximate(worked):
                yield earlier_turn(step.name, worked, used, min(1.0, max(0.0, step.chance)))


def _with_the_doubt_of_the_thread(investigation: Investigation, pool: Pool, ranked: Sequence[Ranked]) -> list[Ranked]:
    """What builds on a doubtful answer shares its doubt, as far as the question could not stand without it."""
    sureness = [_sureness_of_the_thread(pool, one.candidate) for one in ranked]
    alone: dict[object, float] = {}
    if ranked and sureness[0] < _HARDLY_DOUBTED:
        alone = {answer_of(c): chance for c, chance in _ranked(investigation, investigation.question, _NO_THREAD)[1]}
    return [
        Ranked(candidate, sure * chance + (1 - sure) * min(chance, alone.get(answer_of(candidate), 0)))
        for (candidate, chance), sure in zip(ranked, sureness, strict=True)
    ]


def _sureness_of_the_thread(pool: Pool, candidate: Candidate) -> float:
    sureness = [1.0]
    for turn in pool.earlier:
        if turn.result in candidate.operands and turn.result not in turn.operands:
            sureness.append(turn.sureness)
        elif any(operand.line is other.line for operand in candidate.operands for other in turn.operands):
            sureness.append(turn.sureness**0.5)
    return min(sureness)


def _as_meant(candidate: Candidate) -> list[Worked]:
    """A report's cost, outflow or liability, asked for alone, is a positive amount."""
    taken_off = {operand.figure for operand in candidate.operands if _is_among_deductions(operand)}

    def meant(part: Worked) -> Worked:
        if not isinstance(part, Cited) or part.number >= 0 or part.figure.document.card.kind not in REPORTS:
            return part
        return Cited(part.figure, is_a_deduction(part.figure.row) or part.figure in taken_off)

    return [meant(part) if candidate.form in ("value", "several") else part for part in candidate.parts]


def _is_among_deductions(operand: Operand) -> bool:
    """As on a balance sheet that prints all its liabilities in brackets."""
    heading = operand.figure.parents[-1:]
    section = (o for line in operand.line.table for o in line.operands if o.figure.parents[-1:] == heading)
    return any(map(is_a_deduction, heading)) and all(o.value <= 0 for o in section if not o.line.is_total)


def _elsewhere(pool: Pool, operand: Operand) -> list[Figure]:
    return [
        other.figure
        for other in pool.relatives(operand)
        if other.line.document != operand.line.document
        and operand.period
        and other.period.order[:2] == operand.period.order[:2]
        if (other.period.months or 12) == (operand.period.months or 12) and other.period
    ]


def _as_defined(investigation: Investigation, definition: Definition) -> list[Proposal]:
    """Code reads the symbols, and each phrase between them is a question of its own."""
    directory, question = Directory(investigation.documents.values()), investigation.question
    whole = replace(parse_question(definition.rest, directory), mentions=question.mentions)
    cards = [document.card for mention in question.mentions for document in mention.documents]
    asked = read_figures_question(whole, [], cards)
    values: list[Worked] = []
    chance, notes = 1.0, [f"{definition.name} is taken as you define it: {definition.text}."]
    for period in asked.span or asked.periods[-1:] or [None]:
        found = {}
        for at, phrase in enumerate(definition.phrases):
            own = parse_question(phrase, directory)
            own = parse_question(f"{phrase} {period}", directory) if period and not own.periods else own
            own = replace(own, mentions=tuple(mention._replace(start=0, end=0) for mention in question.mentions))
            ranked = [one for one in _ranked(investigation, own, _NO_THREAD, 0.6)[1] if len(one.candidate.parts) == 1]
            if not ranked:
                return []
            found[f"#{at}"], chance = _as_meant(ranked[0].candidate)[0], chance * ranked[0].chance
        if not isinstance(worked := _filled(definition.formula, found), Applied) or not any(leaves(worked)):
            return []
        is_a_share = whole.percent and worked.name == "/"
        values.append(
            worked._replace(
                name="percent" if is_a_share else worked.name, label=definition.name, period=period or worked.period
            )
        )
    form = "several" if len(values) > 1 else "value"
    return [Proposal(FormulaReading(asked, form, values, assumptions=notes, chance=chance), chance)]


def _filled(formula: Expression, found: Mapping[str, Worked]) -> Worked:
    if isinstance(formula, Call):
        arguments = tuple(_filled(argument, found) for argument in formula.arguments)
        return Applied("-", (constant(0), *arguments)) if formula.name == "neg" else Applied(formula.name, arguments)
    if isinstance(formula, Name):
        return found[formula.key]
    assert isinstance(formula, Number)
    return constant(str(formula.value))
