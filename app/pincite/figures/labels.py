"""The words of a row's or a column's label, without its period and its scale."""

import re
from functools import lru_cache

from pincite.domain.dates import MONTH, YEAR
from pincite.readers.tables.context import units_note
from pincite.retrieval.figure_lines import line_terms
from pincite.retrieval.terms import stems, terms

_PERIOD_WORDS = re.compile(
    rf"\b(?:\d\d?/\d\d?/\d+|{MONTH}(?: \d\d?\b)?|\d\d? (?={MONTH})|(?:FY|F) ?\d+|{YEAR}|Q[1-4]"
    r"|(?:\w+|\d+)[ -](?:months|weeks)"
    r"|(?:first|second|third|fourth)(?: quarter|$)|ended|ending|fiscal|years?|unaudited|restated|revised|notes? \d+)\b",
    re.I,
)
_DEDUCTION = re.compile(
    r"\b(?:costs?|expenses?|expenditures?|purchases?|repurchases?|paid|payments?|repayments?|dividends?|charges?|fees?"
    r"|acquisitions?|additions?|depreciation|amorti[sz]ation|impairments?|allowances?|provisions?|payables?|creditors"
    r"|liabilit\w+|borrowings|tax|taxes|taxation|less|exercised|forfeited|lapsed|vested|written|write)\b"
)
_EITHER_WAY = re.compile(
    r"\b(?:income(?! tax)|profit|loss|losses|gains?|earnings|benefit|credit|changes?|increase|decrease|net cash)\b"
)
_PARENT = re.compile(r"(?<!the )\b(?:company|parent)\b(?!['’])|\bto the (?:parent )?company financial|\bparent e", re.I)
_GROUP = re.compile(r"\b(?:group|consolidated)\b", re.I)
ASIDE = re.compile(r"\([^()]*\)|\[…\]")
# Words that labels of every kind carry, and that say little about which row one is.
LIGHT = frozenset(
    stems("amount value balance number period year annual total consolidated company segment net expense cost".split())
)


@lru_cache(maxsize=16384)
def plain_label(label: str) -> str:
    """The form that the glossary's patterns are written against."""
    while ASIDE.search(label):
        label = ASIDE.sub(" ", label)
    label = re.sub(r"['’]", "", label.lower().replace("&", " and "))
    return " ".join(re.sub(r"[\W_]+", " ", label).split())


@lru_cache(maxsize=16384)
def label_terms(label: str) -> frozenset[str]:
    note = units_note(label)
    return frozenset(line_terms(_PERIOD_WORDS.sub(" ", label.replace(note, " ") if note else label)))


@lru_cache(maxsize=16384)
def is_a_deduction(label: str) -> bool:
    """If it is printed negative, that is because it is taken off, and people speak of it as a positive amount."""
    return bool(_DEDUCTION.search(label.lower())) and not _EITHER_WAY.search(label.lower())


@lru_cache(maxsize=16384)
def entity_of(*labels: str) -> int:
    """1 for the parent company alone, -1 for the group, 0 if none of the labels says. The nearest comes first."""
    return next(filter(None, (bool(_PARENT.search(label)) - bool(_GROUP.search(label)) for label in labels)), 0)


@lru_cache(maxsize=16384)
def undated(label: str) -> str:
    """For showing a header without its period and scale, if anything else is left."""
    rest = _PERIOD_WORDS.sub(" ", label.replace(units_note(label) or "\0", " "))
    parts = [part.strip("(),") for part in rest.split()]
    kept = [index for index, part in enumerate(parts) if terms(part)]
    return " ".join(parts[kept[0] : kept[-1] + 1]) if kept else ""
