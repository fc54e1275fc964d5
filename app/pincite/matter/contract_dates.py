"""When a contract was made and when it takes effect. Both stand in set places and set words, so no model is needed."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from pincite.matter.values import dates_in

Role = Literal["made", "effective"]

_MADE = re.compile(r"\b(?:made|entered into|executed|signed)\b", re.I)
_DATED = re.compile(r"\b(?:dated?|as of|effective|this)\b[^.;]{0,25}$", re.I)
_ANOTHER_DOCUMENT = re.compile(
    r"\b(?:whereas|certain|pursuant to|previously|original|prior|amends?|supersedes?|parties to)\b", re.I
)
_SIGNED = re.compile(
    r"\bdated? ?:|/s/|\bwitness whereof|\b(?:executed|signed) (?:this|on|as of)|\bname\b.*\bdate\b", re.I
)
_NAMED_EFFECTIVE = re.compile(r"[^.;()]{0,30}\((?:[^()]{0,40})(?:effective|commencement|start) date", re.I)
_TAKES_EFFECT = re.compile(
    r"(?:(?:effective|commencement|start) date\W{0,3}(?:[\w ]{0,40}?(?:is|shall (?:be|mean)|means|:))?"
    r"|\b(?:agreement|contract|amendment|lease|term|hereof|it|this \w+)\b[^.;]{0,120}?"
    r"\b(?:effective|effect|force|commenc\w+|begin\w*|start\w*))"
    r"(?: (?:as of|on|from|at|with effect|and after|this|the))*\W{0,3}$",
    re.I,
)
_ON_LAST_SIGNATURE = re.compile(
    r"\beffective\b[^.;]{0,80}\b(?:last|later|latest)\b[^.;]{0,40}\b(?:sign(?:s|ed|ature)|execut)", re.I
)
_NAMES_ANOTHER_DAY = re.compile(
    r"\b(?:completion|delivery|closing|expir\w+|termination|maturity|due|end|launch|payment) date\b[^.;]{0,25}$", re.I
)
_PREAMBLE_CHARACTERS = 5000


class Dated(NamedTuple):
    position: int
    """Of the sentence that gives it."""
    value: str | None
    note: str = ""


class _Mention(NamedTuple):
    position: int
    text: str
    page: int
    value: str | None
    before: str
    after: str
    in_preamble: bool


def find_date(clauses: Sequence[tuple[str, int]], role: Role) -> Dated | None:
    """`clauses` are the sentences, each with its page."""
    mentions, read = [], 0
    for position, (clause, page) in enumerate(clauses):
        text = " ".join(clause.split())
        if not text.startswith("Source:"):
            mentions += [
                _Mention(position, text, page, v.text, text[: v.start], text[v.end :], read < _PREAMBLE_CHARACTERS)
                for v in dates_in(text)
            ]
        read += len(text)
    mentions = [mention for mention in mentions if not _NAMES_ANOTHER_DAY.search(mention.before)]
    if role == "effective":
        own = (m for m in mentions if not _ANOTHER_DOCUMENT.search(m.before[-200:]))
        if stated := next((m for m in own if _NAMED_EFFECTIVE.match(m.after) or _TAKES_EFFECT.search(m.before)), None):
            return Dated(stated.position, stated.value)
        if any(_ON_LAST_SIGNATURE.search(clause) for clause, _ in clauses) and (signed := _last_signature(mentions)):
            return Dated(signed.position, signed.value, "It takes effect by its last signature, which bears this date.")
    made = _made(mentions)
    note = "It names no other effective date, so this is the day on which it was made." * (role == "effective")
    return made and Dated(made.position, made.value, note)


def _made(mentions: list[_Mention]) -> _Mention | None:
    preamble = [m for m in mentions if m.in_preamble and not _ANOTHER_DOCUMENT.search(m.before[-160:])]
    stated = [m for m in preamble if _MADE.search(m.before[-110:])] or [
        m for m in preamble if _DATED.search(m.before) or not m.before
    ]
    return next(iter(stated), None) or _last_signature(mentions)


def _is_place_and_date(mention: _Mention) -> bool:
    """Continental contracts are signed under a line such as "Lyon, 3 May 2020"."""
    return bool(re.fullmatch(r"[A-Z][\w-]+(?: [A-Z][\w-]+)?, (?:the )?", mention.before)) and not mention.after.strip(
        ". "
    )


def _last_signature(mentions: list[_Mention]) -> _Mention | None:
    signatures = [
        m
        for m in mentions
        if not m.in_preamble
        and (_SIGNED.search(m.text) or _is_place_and_date(m))
        and not _ANOTHER_DOCUMENT.search(m.before)
    ]
    signatures = [m for m in signatures if m.page == signatures[0].page]
    return max(signatures, key=lambda mention: mention.value or "", default=None)
