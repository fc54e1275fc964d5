"""The clauses, drafts, amendments and days that a question names."""

import re
from calendar import day_name, month_abbr, month_name, monthrange
from collections.abc import Sequence
from datetime import date

from pincite.domain.library import Document
from pincite.matter.links import version_in
from pincite.matter.values import dates_in
from pincite.retrieval.question import Question
from pincite.retrieval.terms import terms

_NUMBERED = re.compile(
    r"\b(?i:section|clause|article|paragraph|note|schedule|exhibit|annex|appendix|item)"
    r" (?:\d+[A-Za-z]?(?:\.\w+)*|[IVX]+|[A-Z])\b(?:\(\w{1,4}\))*"
)
_PROPER_NAME = re.compile(r"(?<=[^.?!:] )[A-Z][a-z]{2,}\w*|\b[A-Z][a-z]{2,}\w*(?=['’]s)")
_CALENDAR = {name.lower() for names in (month_name, month_abbr, day_name) for name in names}
_BARE_NUMBER = re.compile(r"(?<![\d$£€.])\d\d?\.\d\d?(?:\(\w{1,4}\))*(?![\d%])")


def proper_names(question: str) -> list[str]:
    """Words with a capital that the start of a sentence does not explain."""
    return [name for name in _PROPER_NAME.findall(question) if name.lower() not in _CALENDAR]


def named_clause(question: str) -> str | None:
    found = _NUMBERED.search(question) or _BARE_NUMBER.search(question)
    return found[0] if found else None


def named_drafts(question: str, drafts: Sequence[Document]) -> list[Document]:
    asked = set(version_in(question))
    return [draft for draft in drafts if asked & set(version_in(draft.name.rpartition("/")[2]))]


def named_amendments(question: str, agreement: Document, amendments: Sequence[Document]) -> list[Document]:
    """Those that the question calls by what sets their titles apart, such as "Second Amendment"."""
    asked, common = set(terms(question)), set(terms(agreement.card.title))
    titles = {d: set(terms(d.card.title.partition(":")[0])) - common - {"no"} for d in amendments}
    return [amendment for amendment, own in titles.items() if len(own) > 1 and own <= asked]


def days_stated(text: str) -> list[date]:
    return list(dict.fromkeys(date.fromisoformat(value.text) for value in dates_in(text) if value.text))


def last_day_named(question: Question) -> date | None:
    ends = (period.order for period in question.periods if period.year)
    return max((date(y, month, min(day or 31, monthrange(y, month)[1])) for y, month, day in ends), default=None)
