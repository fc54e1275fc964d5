"""Find where a question names the values of a ledger's column: in full, without a legal form, or in part."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from difflib import get_close_matches
from functools import lru_cache

from pincite.domain.dates import MONTH, YEAR
from pincite.domain.ledgers import Named
from pincite.retrieval.terms import STOPWORDS

_WORD = re.compile(r"[\u3400-\u9fff]|[^\W_\u3400-\u9fff]+")
_LEGAL_FORM = re.compile(r"(?: (?:ltd|limited|inc|llc|llp|plc|gmbh|ag|kg|sa|bv|pty|corp|corporation|co))+$")
_PERIOD = re.compile(rf"{MONTH}|{YEAR}")
_LONGEST, _ALIKE = 12, 5


@lru_cache(maxsize=32768)
def folded(text: str) -> str:
    """Lower-case words without accents, with one space between them."""
    plain = text if text.isascii() else re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    return " ".join(_WORD.findall(plain.casefold()))


def name_key(value: str) -> str:
    return _LEGAL_FORM.sub("", folded(value))


def named_in(question: str, values: Collection[str], headers: Collection[str]) -> list[Named]:
    """The longest naming wins. `headers` are words that ask for a column sooner than they name a part of a value."""
    found = list(_WORD.finditer(question))
    vocabulary = {word for value in values for word in folded(value).split()}
    said = [_corrected(folded(word[0]), vocabulary, headers) for word in found]
    free, named = [word in vocabulary for word in said], []
    for start, end in _spans(len(said)):
        if not all(free[start:end]):
            continue
        phrase, written = " ".join(said[start:end]), question[found[start].start() : found[end - 1].end()]
        holders = sorted(value for value in values if f" {phrase} " in f" {folded(value)} ")
        whole = [v for v in holders if folded(v) == phrase] or [v for v in holders if name_key(v) == phrase]
        if STOPWORDS.issuperset(said[start:end]):
            whole = [value for value in whole if value == written and start]
        if not whole and not (holders and _may_be_a_part(said[start:end], headers)):
            continue
        chosen = whole or (holders if len(set(map(folded, holders))) == 1 else [])
        is_as_written = folded(written) == phrase
        shown = chosen[0] if len(set(map(folded, chosen))) == 1 else written if is_as_written else phrase
        alike = _alike(chosen, values)
        few = tuple(holders) if not chosen and len(holders) <= _ALIKE else ()
        named.append(Named(found[start].start(), found[end - 1].end(), shown, tuple(chosen), bool(whole), alike, few))
        free[start:end] = [False] * (end - start)
    return sorted(named, key=lambda one: one.start)


def _spans(count: int) -> Iterator[tuple[int, int]]:
    for length in range(min(count, _LONGEST), 0, -1):
        yield from ((start, start + length) for start in range(count - length + 1))


def _corrected(word: str, vocabulary: Collection[str], headers: Collection[str]) -> str:
    """A plural or a slip of the keys stands for the word that the column has."""
    if word in vocabulary or word in STOPWORDS or not word.isalpha():
        return word
    if len(word) > 3 and (other := word[:-1] if word.endswith("s") else word + "s") in vocabulary:
        return word if other.endswith("s") and word in headers else other
    # The same first and last letters keep "unpaid" from "paid", and "accrued" from "accrual".
    near = [one for one in vocabulary if len(word) > 5 and (one[:2], one[-1]) == (word[:2], word[-1])]
    return next(iter(get_close_matches(word, near, 1, 0.85)), word)


def _may_be_a_part(words: Sequence[str], headers: Collection[str]) -> bool:
    telling = [w for w in words if w.removesuffix("s") not in headers and not _PERIOD.fullmatch(w)]
    is_trimmed = words[0] not in STOPWORDS and words[-1] not in STOPWORDS
    return (
        is_trimmed and len("".join(telling)) > 2 + all(map(str.isdigit, telling)) and name_key(f"x {words[0]}") != "x"
    )


def _alike(chosen: Sequence[str], values: Collection[str]) -> tuple[str, ...]:
    """References differ by a digit and are no more alike for that."""
    keys = {name_key(value) for value in chosen if not any(map(str.isdigit, value))}
    others = {value: name_key(value) for value in values if keys and value not in chosen}
    near = {one for key in keys for one in get_close_matches(key, list(others.values()), _ALIKE, 0.86)}
    alike = (v for v, own in others.items() if own in near or any(f" {key} " in f" {own} " for key in keys))
    return tuple(sorted(alike))[:_ALIKE]
