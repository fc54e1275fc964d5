"""What each figure of a text is said to be: of what, for when, and whether it is a level or a change."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from msgspec.structs import replace

from pincite.domain.answers import Citation
from pincite.domain.basis import bases_named
from pincite.domain.dates import MONTH_NAMES
from pincite.domain.documents import Page
from pincite.domain.library import Document
from pincite.domain.periods import Period, parse_period
from pincite.domain.text import sentences, squeeze
from pincite.figures.labels import undated
from pincite.retrieval.periods import periods_in
from pincite.retrieval.terms import terms
from pincite.tieout.draft_figures import Stated, in_sentence, in_table


def _any(words: str) -> str:
    return rf"\b(?:{'|'.join(word.replace('_', ' ') for word in words.split())})\b"


_UP = _any("rose risen grew grown increased? improved climbed jumped up higher above ahead over growth rise more")
_DOWN = _any(
    "fell fallen declined? decreased? dropped reduced down lower below behind under fall drop reduction less short"
)
_VERB = re.compile(
    _any(
        """was were is are has have had stood stands came comes totall?ed totals amounted amounts amount(?=_to)
        reached remained
        rose risen grew grown increased improved climbed jumped fell fallen declined decreased dropped reduced widened
        doubled tripled halved narrowed closed ended finished held holds made earned generated reported recorded posted
        delivered achieved produced incurred spent billed charged owed owes employed employs carried raised giving
        leaving including shows showed accounted_for represented"""
    )
    + r"|(?<=\bwe )\w+|\b(?:paid|received|invoiced|cost)\b(?= (?:\W*$|us\b|a total))",
    re.I,
)
# A comma within a list, as in "property, plant and equipment", ends no clause. Nor does "with" before a name.
_BREAK = re.compile(
    r"[;()—–]|,(?! [a-z]+ and [a-z]+) | - |: (?=\w)|"
    + _any("while whilst but because whereas with(?!_(?-i:[A-Z][a-z])) of_which so_that against compared versus vs"),
    re.I,
)
_APPOSITION = re.compile(rf",[^,;]+,(?= +(?:{_VERB.pattern}))", re.I)
_FILLER = re.compile(
    _any(
        """we it its our the (?<!&)an? this that they their group company firm business
        some about around approximately roughly
        nearly almost just only over more than further record also overall again sharply slightly strongly significantly
        still now then which period month quarter full[-_]year year[-_]end (?<!for_the_)year(?:['’]s)? last prior
        previous earlier (?<=year_)before end close ended
        same comparable unchanged flat stable steady worth turn well(?=_down|_up) meanwhile however result"""
    ),
    re.I,
)
_JOINING = _any("and or of in into on at for to from by as during")
_EDGES = re.compile(rf"^(?:\W|{_JOINING})+|(?:\W|{_JOINING})+$", re.I)
_MOVES_BY = re.compile(
    rf"(?:{_UP}|{_DOWN})(?<!over)(?<!under)(?: \w+ly)?(?: of| was)?\W*$|\bby\W*$|variance (?:of|was)\W*$", re.I
)
_IS_A_MOVE = re.compile(rf"^ ?(?:{_UP}|{_DOWN}|adverse|favou?rable)(?! (?:the|a) (?:year|month|period))", re.I)
_MOVE_WORDS = re.compile(rf"{_UP}|{_DOWN}|\b(?:variance|adverse|favou?rable)\b", re.I)
_WAS_BEFORE = re.compile(r"\b(?:from|against|compared (?:with|to)|versus|vs\.?)\W*$", re.I)
_COMPARES = re.compile(
    r"\d.*\b(?:against|compared|versus|vs|than)\b[^,;]*$"
    r"|\bfrom \S*\d\S*(?: \w+){0,2} $|\b(?:on|than|than in) $"
)
_TO_DATE = re.compile(r"\byear[- ]to[- ]date\b|\bYTD\b", re.I)
_EARLIER = re.compile(r"\b(?:last|prior|previous) year|\byear (?:earlier|before|ago)", re.I)
_BASIS = re.compile(r"\b(?:budget(?:ed)?|forecast|plan(?:ned)?|actuals?)\b", re.I)
_MONTH_ALONE = re.compile(rf"\b(?:(\d\d?)(?:st|nd|rd|th)? )?({'|'.join(MONTH_NAMES)})\b(?:['’]s)?")
_AT_LEAST = re.compile(r"\b(?:over|more than|above|at least|in excess of) $", re.I)
_AT_MOST = re.compile(r"\b(?:under|less than|below|nearly|almost) $", re.I)
_HEADS_A_CHANGE = re.compile(r"\b(?:change|var(?:iance)?|movement|difference|growth|increase|decrease)\b", re.I)
_OTHER_PARTY = re.compile(r"\b(?:with|by|to|from|paid) (?:the )?$", re.I)
_CONTEXT = 2000

Plan = Literal["", "budget", "forecast"]


class Claim(NamedTuple):
    stated: Stated
    subject: str
    period: Period
    basis: Plan = ""
    against: Literal["", "earlier", "budget", "forecast"] = ""
    """It is the change from that, as an amount or a percentage."""
    direction: int = 0
    """1 if it is said to be a rise, and -1 a fall."""
    bound: int = 0
    """1 if the true figure is said to be a little over it, and -1 under."""
    before: str = ""
    """The text up to it, which may say whose figure it is."""
    words: str = ""
    """Its own clause without the figure and the period, if that is where its subject is."""

    def __str__(self) -> str:
        what = f"{self.basis} {self.subject}".strip() if self.subject else ""
        if what and self.against:
            what = f"change in {what}" if self.against == "earlier" else f"{what} against {self.against}"
        return f"{what}, {self.period}" if what and self.period else what


def earlier(period: Period) -> Period:
    return replace(period, year=period.year - 1) if period.year else period


class Claims:
    """Reads a text from its start, since a sentence takes its period and often its subject from those before it."""

    def __init__(self, document: Document, period: Period) -> None:
        self._document, self._period = document, period
        self._subject, self._before = "", ""
        self._names = re.compile("|".join(map(_name_pattern, document.card.parties[:1])) or "(?!)", re.I)

    def of_page(self, page: Page, *, with_tables: bool = True) -> Iterator[Claim]:
        for index, block in enumerate(page.blocks):
            if block.table and with_tables:
                yield from map(self._of_cell, in_table(self._document, page.number, index, block))
            elif not block.table and block.kind != "margin":
                for sentence in sentences(block.text):
                    yield from self._of_sentence(Citation(self._document.name, page.number, sentence, box=block.box))
                    self._before = f"{self._before} {sentence}"[-_CONTEXT:]

    def _of_cell(self, stated: Stated) -> Claim:
        cell = stated.cell
        assert cell
        period = self._completed(cell.period) if cell.period else self._period
        row = undated(cell.row) if parse_period(cell.row) else cell.row
        parents = cell.parents[-1:] if set(terms(row)) <= {"total"} else ()
        is_a_change = bool(_HEADS_A_CHANGE.search(cell.column)) or len(bases_named(cell.column)) > 1
        basis = _planned(f"{cell.column} {cell.row}")
        column = "" if is_a_change else undated(cell.column)
        subject = squeeze(_BASIS.sub(" ", " ".join([column, row, *parents])))
        claim = Claim(stated, subject, period, before=self._before)
        if is_a_change:
            return claim._replace(against=basis or ("budget" if "var" in cell.column.lower() else "earlier"))
        return claim._replace(basis=basis)

    def _completed(self, period: Period) -> Period:
        return period if period.year else replace(period, year=self._period.year)

    def _of_sentence(self, at: Citation) -> Iterator[Claim]:
        text, figures = at.quote or "", list(in_sentence(at))
        periods = _periods(text)
        own_names = [m.span() for m in self._names.finditer(text) if not _OTHER_PARTY.search(text[: m.start()])]
        plain = _blanked(text, [*((start, end) for start, end, _ in periods), *own_names])
        main = next((one for start, _, one in periods if not _is_aside(text, start)), None)
        if main:
            self._period = self._completed(main)
        start = 0
        for stated, following in zip(figures, [*figures[1:], None], strict=False):
            end = _tail_end(plain, stated.end, following.start if following else None)
            own = [one for first, _, one in periods if start <= first < end]
            near = [one for first, _, one in periods if stated.end <= first < end] or own[-1:]
            yield self._claim(
                stated, plain[start : stated.start], plain[stated.end : end], near, _is_aside(text, stated.start)
            )
            start = end

    def _claim(self, stated: Stated, lead: str, tail: str, periods: Sequence[Period], is_aside: bool) -> Claim:
        last = _BREAK.split(lead)[-1]
        is_a_move = bool(_MOVES_BY.search(lead) or _IS_A_MOVE.match(tail))
        basis = _planned(f"{last} {tail}")
        was_before = not is_a_move and not basis and bool(_EARLIER.search(f"{last} {tail}") or _WAS_BEFORE.search(lead))
        period = self._completed(periods[0]) if periods else earlier(self._period) if was_before else self._period
        if is_a_move and periods and period.order < self._period.order:
            period = self._period  # "Up 11% on 2023" is a change in 2024.
        elif not (is_aside or was_before or is_a_move):
            self._period = period
        subject = _subject(
            _TO_DATE.sub(" ", lead), _TO_DATE.sub(" ", tail), is_a_move=is_a_move, is_counted=not stated.unit
        )
        subject += " YTD" if subject and _TO_DATE.search(f"{lead} {tail}") else ""
        words = _EDGES.sub("", squeeze(f"{last} {tail}")) if subject and subject.split()[0] in f"{last} {tail}" else ""
        subject = subject or self._subject
        self._subject = self._subject if is_aside else subject
        before = f"{self._before} {(stated.at.quote or '')[: stated.start]}"
        claim = Claim(stated, subject, period, before=before, words=words)
        if is_a_move:
            said = f"{last} {tail}" if _MOVE_WORDS.search(f"{last} {tail}") else lead
            direction = bool(re.search(_UP, said, re.I)) - bool(re.search(_DOWN, said, re.I))
            return claim._replace(against=basis or "earlier", direction=direction)
        return claim._replace(basis=basis, bound=bool(_AT_LEAST.search(lead)) - bool(_AT_MOST.search(lead)))


def _planned(words: str) -> Plan:
    named = bases_named(words)
    return "budget" if "budget" in named else "forecast" if "forecast" in named else ""


def _name_pattern(name: str) -> str:
    """A firm's name, or its first words."""
    first, *others = map(re.escape, name.rstrip(".").split() or ["\0"])
    return rf"\b{first}{''.join(f'(?: {word})?' for word in others)}\b(?:['’]s)?"


def _periods(text: str) -> list[tuple[int, int, Period]]:
    found = [(start, end, period) for start, end, period in periods_in(text) if period]
    for alone in _MONTH_ALONE.finditer(text):
        if not any(start < alone.end() and alone.start() < end for start, end, _ in found) and (
            alone.start() or alone[2] != "May"
        ):
            found.append((*alone.span(), replace(parse_period(alone[2]), day=int(alone[1]) if alone[1] else None)))
    found.sort(key=lambda one: one[0])
    # "The year ended 31 December 2024" is twelve months, and not a day.
    lengths = [re.search(r"\byear (?:end(?:ed|ing)|to) $", text[:start], re.I) for start, _, _ in found]
    return [
        (year.start(), end, replace(period, months=12)) if year else (start, end, period)
        for year, (start, end, period) in zip(lengths, found, strict=True)
    ]


def _blanked(text: str, spans: Sequence[tuple[int, int]]) -> str:
    for start, end in spans:
        text = f"{text[:start]}{' ' * (end - start)}{text[end:]}"
    return text


def _is_aside(text: str, at: int) -> bool:
    """In brackets, or after a word that compares."""
    return text.rfind("(", 0, at) > text.rfind(")", 0, at) or bool(_COMPARES.search(text[:at].rpartition(")")[2]))


def _tail_end(text: str, start: int, following: int | None) -> int:
    """Where the words after a figure stop being its own."""
    rest = text[start:following]
    # "Of which £5m was cash" names it after the verb.
    verb = None if re.search(r"\bof which \S+(?: \w+)?$", text[:start]) else _VERB.search(rest)
    ends = [found.start() for found in (_BREAK.search(rest), verb) if found]
    if following is not None:
        ends += [found.start() for found in re.finditer(r"\band\b|\b(?:to|from|or)\W*$", rest)]
    return start + min(ends, default=len(rest))


def _subject(lead: str, tail: str, *, is_a_move: bool, is_counted: bool) -> str:
    def content(words: str) -> str:
        words = _BASIS.sub(" ", _FILLER.sub(" ", _MOVE_WORDS.sub(" ", words) if is_a_move else words))
        words = _EDGES.sub("", squeeze(re.sub(r"\b(?:up|down)\W+(?=(?:from|on)\W*$)", "", words)))
        return words if terms(words) else ""

    if re.search(r"\ban? $", lead, re.I) and not is_a_move and (noun := content(tail)) and tail.split()[0] in noun:
        return noun  # "A £5m tax credit".
    subject = ""
    for clause in reversed(_BREAK.split(_APPOSITION.sub("", lead))):
        *before, after = _VERB.split(clause)
        # "We made a profit of" names the figure after its verb, and "the profit was" before it.
        is_named_last = not before or re.search(r"\b(?:of|at)\W*$|:\s*$", after)
        named = [after] if is_named_last else []
        named += [part.rpartition(" and ")[2] if at else part for at, part in reversed(list(enumerate(before)))]
        if subject := next(filter(None, map(content, [*named, after])), ""):
            break
    is_continued = is_counted or re.match(r" (?:on|to|from|for|of|in|into|with|per)\b", tail)
    more = content(_VERB.sub(" ", tail)) if not subject or (is_continued and not is_a_move) else ""
    return f"{subject} {more}".strip()
