"""Show the model the rows that exist, and let it say which of them a need is. It never copies a number."""

import re
from collections.abc import Collection, Sequence
from string import ascii_lowercase

from pincite.answering.evidence.cells import Figure
from pincite.answering.evidence.labels import ASIDE, LIGHT, label_terms, undated
from pincite.answering.figures.match import is_of_the_parent
from pincite.answering.loop.investigation import STATEMENT_NAMES, Investigation
from pincite.answering.plan.formula import Need
from pincite.answering.plan.grammar import one_of
from pincite.answering.plan.labels import core
from pincite.answering.result.numbers import printed
from pincite.domain.text import shorten, squeeze
from pincite.readers.tables.context import POINTS_AT_A_TABLE, units_note
from pincite.retrieval.terms import terms

_TITLE, _SUBJECT, _LABEL, _BEFORE = 55, 100, 90, 100
_RANK, _PLAINLY, _DECISIVE, _CLOSE = 0.25, 1.5, 0.5, 1.0
HANDLES = ascii_lowercase.replace("n", "")


def described(figure: Figure, wanted: str = "") -> str:
    """Where it stands, without its period. Prose that is only above it is left out, unless it speaks of `wanted`."""
    if not figure.in_table:
        before, _, after = figure.row.partition("[…]")
        before = f"{figure.parents[0][:_TITLE]} … {before}" if figure.parents and len(before) < 30 else before
        return squeeze(f"{_ending(before, _BEFORE)} [{printed(figure)}] {after}")
    column = undated(figure.column) if label_terms(figure.row) else figure.column
    title = figure.title if not figure.parents or len(label_terms(figure.row)) < 2 else ""
    title = re.sub(r"\( ?\)", "", title.replace(units_note(title) or "\0", ""))
    if figure.statement:
        owner = "Parent company " if is_of_the_parent(figure) else ""
        title = f"{owner}{STATEMENT_NAMES[figure.statement]}".capitalize()
    else:
        title = _subject(title, wanted)
    steps = [title * bool(label_terms(title)), *(parent[:_TITLE] for parent in figure.parents[-2:])]
    steps += [figure.row[:_LABEL] or "Total", column[:_TITLE]]
    return " > ".join(step.strip(" :") for step in steps if step.strip(" :-"))


def _subject(title: str, wanted: str) -> str:
    """A sentence names its subject beside the words that point at the table, and a stack of captions last."""
    if len(title) > _TITLE and (pointer := POINTS_AT_A_TABLE.search(title)) and len(pointer[0]) > 3:
        before, after = (squeeze(ASIDE.sub(" ", side)) for side in (title[: pointer.start()], title[pointer.end() :]))
        is_after = len(terms(after)) > 2 and ("following" in pointer[0].lower() or len(terms(before)) <= 2)
        return shorten(after if is_after else before, _SUBJECT).removesuffix(" …")
    is_a_sentence = len(title) > _TITLE and re.search(r"\w\w ?\.(?: |$)", title[-_TITLE:])
    return "" if is_a_sentence and not core(wanted) & core(title) else _ending(title, _TITLE)


def named(figure: Figure) -> str:
    """For the user, who may not have the right to see a sentence quoted."""
    return described(figure) if figure.in_table else f"{printed(figure)} in the text"


def _ending(text: str, length: int) -> str:
    text = squeeze(text)
    return text if len(text) <= length else text[-length:].partition(" ")[2]


def pick_row(
    investigation: Investigation,
    need: Need,
    figures: Sequence[Figure],
    close: Collection[Figure],
    judged: list[tuple[float, Figure]],
    *,
    are_tied: bool,
) -> Figure | None:
    """The figures come likeliest first, so one that is plainly right ends the reading, unless they are tied.

    Those in `close` nearly matched by their words, and need less of the model's assent. `judged` gathers the margins
    of every round for this need.
    """
    investigation.run.move("read", "model", f"Choose which of {len(figures)} rows, if any, is {need}.", counts=False)
    wanted = need if any(f.in_table and not label_terms(f.row) for f in figures) else need.phrase
    least, margins = investigation.run.profile.row_margin, []
    for place, figure in enumerate(figures):
        margin = investigation.model.margin("row", f"Wanted: {wanted}\nFound: {described(figure, need.phrase)}")
        margin += _CLOSE * (figure in close and not are_tied)
        margins.append((margin - _RANK * place * (not are_tied), figure))
        if not are_tied and (
            margin > least + _PLAINLY or (place and max(m for m, _ in margins) < -_PLAINLY - place / 2)
        ):
            break
    (best, figure), *others = sorted(margins, key=lambda pair: -pair[0])
    if are_tied:
        return figure if best > 0 and best - others[0][0] > _DECISIVE else None
    # To a model that takes each row of a list for the need, none of them is it.
    judged += margins
    siblings = (m for m, f in judged if f != figure and (f.table, f.position[2]) == (figure.table, figure.position[2]))
    return figure if best > least and not any(m > max(least, best - _DECISIVE - _RANK) for m in siblings) else None


def combine_rows(investigation: Investigation, need: Need, figures: Sequence[Figure]) -> list[tuple[str, Figure]]:
    """Rows of one table, each with its sign, that together are the need. Each must bear a part of its name."""
    own = label_terms(need.phrase) - LIGHT
    parts = [f for f in figures if f.in_table and f.table == figures[0].table and label_terms(f.row) & own]
    # A row that bears less of the name than another does, and nothing more, is something else.
    borne = {f: label_terms(f.row) & own for f in parts}
    parts = [f for f in parts if not any(borne[f] < other for other in borne.values())]
    if len(parts) < 2 or need.every_period or not own <= frozenset().union(*(label_terms(f.row) for f in parts)):
        return []
    handles = dict(zip(HANDLES, parts, strict=False))
    user = "\n".join([f"Wanted: {need.phrase}", *(f"{handle}: {described(f)}" for handle, f in handles.items())])
    signs = one_of([" + ", *[" - "] * all(f.number >= 0 for f in parts)])  # A deduction may be printed with its sign.
    grammar = f'root ::= "none" | row ({signs} row){{1,3}}\nrow ::= {one_of(handles)}'
    signed = re.findall(r"([+-]) (\w)\b", f"+ {investigation.model.write('rows', user, 10, grammar)}")
    chosen = {handles[handle]: sign for sign, handle in signed if handle in handles}
    return [(sign, figure) for figure, sign in chosen.items()] if len(chosen) == len(signed) > 1 else []
