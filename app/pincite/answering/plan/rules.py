"""Plans that need no model, because companies, periods, units and exact names account for every word."""

import re
from collections.abc import Callable

from pincite.answering.plan.question import Linked
from pincite.retrieval.names import Directory
from pincite.retrieval.question import unit_spans, without
from pincite.retrieval.terms import STOPWORDS, words

# What joins names and periods without saying anything of its own.
JOINTS = frozenset(
    "what whats s was were is are the in for of at as on by during end year fiscal and from to through".split()
)
_INSIDE_NAMES = frozenset("and of for from in to on by the at s".split())
_RANGE = re.compile(r" ?(?:-|–|to|through) ?")
_SEPARATOR = re.compile(r"[,;:]| and | & ")


def bare_phrase(linked: Linked) -> tuple[str, str] | None:
    """What is left of a one-sentence question besides its companies, periods, units and joints; and its periods."""
    text = linked.shown.strip(" ?.")
    text = text if " and " in text else re.sub(r"(?i)^how much (?:is|are|was|were) ", "", text)
    if "?" in text or re.search(r"\w\w\. [A-Z]", text):
        return None
    directory = Directory(document for mention in linked.question.mentions for document in mention.documents)
    spelt = "|".join(map(re.escape, sorted(linked.periods, key=len, reverse=True)))
    periods = list(re.finditer(spelt, text)) if spelt else []
    is_range = len(periods) == 2 and _RANGE.fullmatch(text[periods[0].end() : periods[1].start()])
    spans = [*(m[:2] for m in directory.mentions(text)), *(p.span() for p in periods), *unit_spans(text)]
    phrase = _trimmed(re.sub(r"\( ?\)", "", without(text, spans)))
    return (phrase, (" to " if is_range else ", ").join(period[0] for period in periods)) if phrase else None


def exact_names(linked: Linked, is_name: Callable[[str], bool]) -> str | None:
    """The formula for a question that is nothing but a list of names."""
    if (bare := bare_phrase(linked)) is None or (names := _names(bare[0], is_name)) is None:
        return None
    return "; ".join(f"[{name}|{bare[1]}]" for name in names)


def _trimmed(phrase: str) -> str:
    parts = phrase.split()
    kept = [index for index, part in enumerate(parts) if not JOINTS.issuperset(words(part))]
    return " ".join(parts[kept[0] : kept[-1] + 1]).strip(" ,:;") if kept else ""


def _names(phrase: str, is_name: Callable[[str], bool]) -> list[str] | None:
    """A name may hold a comma or an "and" itself, so the longest is tried first."""
    cuts = [*(found.span() for found in _SEPARATOR.finditer(phrase)), (len(phrase), len(phrase))][-12:]
    for end, after in reversed(cuts):
        name, rest = _trimmed(phrase[:end]), _trimmed(phrase[after:])
        # A name is matched without its small words, but "why" or "above" is no part of one.
        is_plain = not re.search(r"[\[\]|;#]", name) and not set(words(name)) & STOPWORDS - _INSIDE_NAMES
        if is_plain and is_name(name):
            others = _names(rest, is_name) if rest else []
            if others is not None:
                return [name, *others]
    return None
