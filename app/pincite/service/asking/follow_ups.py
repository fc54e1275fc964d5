"""Turn "and in 2017?" or "what about Acme?" into a whole question, by code, from the one before it."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from pincite.domain.library import Document
from pincite.domain.text import listed, squeeze
from pincite.retrieval.glossary import Glossary
from pincite.retrieval.names import Directory
from pincite.retrieval.question import periods_in, without

Span = tuple[int, int]

_OPENER = re.compile(r"(?:(?:ok(?:ay)?|and|but|now|also|(?:what|how) about|(?:the )?same (?:for|in))\b,? *)+", re.I)
_ASKS = re.compile(
    r"(?:what|which|who|how|why|when|where|is|are|was|were|do|does|did|has|have|had|can|may|must)\b", re.I
)
_FILLER = re.compile(r"\b(?:in|for|of|at|as|on|the|during|and|instead|then|its|their)\b|[?.,!]", re.I)
_POSSESSIVE = re.compile(r"['’]s?$")
_PRONOUN = re.compile(r"\b(?:its|their)\b", re.I)
# In "May the supplier assign its rights?" the pronoun has its owner already.
_ABOUT_IT = re.compile(
    r"(?:how (?:much|many|large|big)|\w+) (?:(?:is|are|was|were|did|has|have) )?(?:its|their)\b", re.I
)
_EARLIER = re.compile(r"\b(?:(?:previous|prior|preceding) year|(?:a )?year (?:before|earlier)(?: that)?)\b", re.I)
_LATER = re.compile(r"\b(?:(?:next|following) year|(?:a )?year (?:after|later)(?: that)?)\b", re.I)
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)|(?<=FY)\d\d(?!\d)", re.I)
_NAME = re.compile(r"(?:[A-Z\d][\w&.'’-]* ?)+")


class _Parts:
    """The companies and periods of a question, as written."""

    def __init__(self, text: str, directory: Directory) -> None:
        self.text = text
        self.company_spans = sorted(
            (m.start, m.start + len(_POSSESSIVE.sub("", text[m.start : m.end]))) for m in directory.mentions(text)
        )
        self.period_spans = [(period.start, period.end) for period in periods_in(text)]
        self.companies = [text[start:end] for start, end in self.company_spans]
        self.periods = [text[start:end] for start, end in self.period_spans]
        self.rest = re.sub(r"(?:^| )['’]s?(?=\W|$)", "", without(text, self.company_spans + self.period_spans))


def whole_question(text: str, previous: str | None, documents: Iterable[Document], glossary: Glossary) -> str:
    """`text` itself, unless it leans on `previous`."""
    text = squeeze(text)
    if not previous:
        return text
    directory = Directory(documents)
    opener = _OPENER.match(text)
    before, now = _Parts(squeeze(previous), directory), _Parts(text[opener.end() if opener else 0 :], directory)
    if _ASKS.match(now.text):
        leans = opener or (_ABOUT_IT.match(text) and before.companies and not now.companies)
        return _completed(now, before) if leans else text
    periods, rest = now.periods, now.rest
    if before.periods and (relative := _EARLIER.search(rest) or _LATER.search(rest)):
        step = -1 if relative.re is _EARLIER else 1
        periods = [_YEAR.sub(lambda year: f"{int(year[0]) + step:02}", period) for period in before.periods]
        rest = without(rest, [relative.span()])
    topic, companies = _trimmed(rest), now.companies
    if opener and before.companies and not companies and _NAME.fullmatch(topic) and not glossary.named(topic):
        # A company that the library lacks must be declined, not answered for the previous one.
        topic, companies = "", [topic]
    if not topic:
        return _substituted(before, companies, periods) if companies or periods else text
    if not opener:
        return text
    companies, periods = companies or before.companies, periods or before.periods
    when = f" in {listed(periods)}" if periods else ""
    if periods or glossary.named(topic):
        owner = f"{listed(companies)}'s " if companies else ""
        return f"What {'was' if periods else 'is'} {owner}{topic}{when}?"
    return f"What is said about {topic} for {listed(companies)}?" if companies else text


def _trimmed(text: str) -> str:
    """Without the small words at either end."""
    words = re.sub(r"[?!]|[.,]$", " ", text).split()
    kept = [index for index, word in enumerate(words) if _FILLER.sub("", word)]
    return " ".join(words[kept[0] : kept[-1] + 1]) if kept else ""


def _completed(now: _Parts, before: _Parts) -> str:
    text = now.text[0].upper() + now.text[1:]
    if before.companies and not now.companies:
        text, named = _PRONOUN.subn(lambda _: f"{listed(before.companies)}'s", text, count=1)
        text = text if named else _extended(text, f"for {listed(before.companies)}")
    return _extended(text, f"in {listed(before.periods)}") if before.periods and not now.periods else text


def _substituted(before: _Parts, companies: list[str], periods: list[str]) -> str:
    if len(periods) == 1 < len(before.periods) and _YEAR.fullmatch(periods[0]):
        periods = _moved_to(int(periods[0]), before.periods) or periods
    elif len(periods) == 1 == len(before.periods) and _YEAR.search(before.periods[0]):
        if _YEAR.fullmatch(periods[0]):
            periods = [_YEAR.sub(periods[0], before.periods[0])]
        elif not re.search(r"\d\d", periods[0]):
            periods = [f"{periods[0]} {_YEAR.findall(before.periods[0])[-1]}"]
    text = before.text
    edits = _edits(before.company_spans, companies) + _edits(before.period_spans, periods)
    for (start, end), new in sorted(edits, reverse=True):
        text = text[:start] + new + text[end:]
    if companies and not before.companies:
        text = _extended(text, f"for {listed(companies)}")
    return _extended(text, f"in {listed(periods)}") if periods and not before.periods else text


def _moved_to(year: int, periods: list[str]) -> list[str]:
    """A comparison keeps its length: "from 2018 to 2019", then "and 2017?", is from 2016 to 2017."""
    years = [int(found) for period in periods for found in _YEAR.findall(period) if len(found) == 4]
    if len(years) != len(periods):
        return []
    return [_YEAR.sub(str(old + year - max(years)), period) for old, period in zip(years, periods, strict=True)]


def _edits(spans: Sequence[Span], new: list[str]) -> list[tuple[Span, str]]:
    if not spans or not new:
        return []
    if len(spans) == len(new):
        return list(zip(spans, new, strict=True))
    joined_by_a_word = all(b[0] - a[1] <= len("'s and ") for a, b in pairwise(spans))
    if joined_by_a_word:
        return [((spans[0][0], spans[-1][1]), listed(new))]
    return [(span, listed(new)) for span in spans]


def _extended(question: str, phrase: str) -> str:
    asked, mark, instructions = question.partition("?")
    return f"{asked.rstrip(' .')} {phrase}{mark or '?'}{instructions}"
