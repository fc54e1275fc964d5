"""The labels of rows and columns that a question spells out. A plan may neither shorten one nor drop it."""

import re
from collections.abc import Callable, Collection, Sequence

from pincite.answering.evidence.labels import LIGHT, label_terms
from pincite.retrieval.terms import terms

PHRASE = r"(?<=\[)[^|\]]+"
_LONGEST = 14


def core(words: str) -> frozenset[str]:
    return label_terms(words) - LIGHT


def labels_in(text: str, labels: Collection[frozenset[str]]) -> list[str]:
    """The longest runs of its words that are one of the labels."""
    words, found, start = re.findall(r"[^\s\[\]()|;#,?\"“”]+", text.lower()), [], 0
    while start < len(words):
        runs = (words[start:end] for end in range(min(len(words), start + _LONGEST), start, -1))
        run = next((r for r in runs if core(r[0]) and core(r[-1]) and core(" ".join(r)) in labels), [])
        found += [" ".join(run)] * bool(run)
        start += len(run) or 1
    return found


def split_label(written: str, spelt: Sequence[str], rows: Collection[frozenset[str]]) -> str | None:
    """A label that the plan takes for several figures, as "wages, rent and rates" may be."""
    phrases = set(map(core, re.findall(PHRASE, written)))
    if len(phrases) < 2 or not all(phrases) or all(phrase in rows for phrase in phrases):
        return None
    return next((label for label in spelt if " and " in label and all(p < core(label) for p in phrases)), None)


def with_whole_labels(written: str, text: str, spelt: Sequence[str], only_asks: Callable[[str], bool]) -> str:
    """ "Deferred rent" for "rent", unless the other words belong to another figure or to the asking."""
    phrases = set(re.findall(PHRASE, written))

    def whole(phrase: str) -> str:
        own = core(phrase)
        for label in (label for label in spelt if own and own < core(label)):
            added, outside = core(label) - own, set(terms(text.lower().replace(label, " ", 1)))
            is_anothers = any(added & core(other) - outside for other in phrases - {phrase})
            if not is_anothers and not any(map(only_asks, added)) and not own <= outside:
                return f"total {label}" if phrase.startswith("total ") else label
        return phrase

    return re.sub(PHRASE, lambda found: whole(found[0]), written)
