"""Training documents, read by the product's own readers, and the questions that were written about them."""

import gzip
import hashlib
import json
import random
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from pincite.answering.evidence.clauses import Clause, split_clauses
from pincite.answering.question.roles import roles_in
from pincite.answering.score.words import WordIndex
from pincite.domain.documents import Page
from pincite.domain.text import squeeze
from pincite.matter.structure import split_paragraphs
from pincite.readers.formats import format_of, read_as
from pincite.readers.options import Options
from pincite.readers.text.plain import read_plain

QUESTIONS = Path(__file__).with_name("questions")
_SET_ASIDE = 50
_HELD_OUT_ONE_IN = 7
_SHINGLE = 4
_PLAIN_DATE = re.compile(r"\d\d?/\d\d?/\d{2,4}")


def records(path: Path) -> Iterator[dict[str, Any]]:
    with gzip.open(path, "rt") if path.suffix == ".gz" else path.open() as lines:
        yield from map(json.loads, lines)


def is_held_out(name: str) -> bool:
    """No encoder is trained on such a document, so that confidence can be measured on it."""
    return zlib.crc32(name.encode()) % _HELD_OUT_ONE_IN == 0


def contracts(data: Path, *, set_aside: bool = False) -> list[dict[str, Any]]:
    """Fifty whose expiry is a plain date are kept from all training, for measuring dates and parties."""
    everything = list(records(data / "training/contracts.jsonl.gz"))
    dated = sorted(
        contract["contract"]
        for contract in everything
        for label in contract["labels"]
        if label["category"] == "Expiration Date" and _PLAIN_DATE.fullmatch(label["answer"] or "")
    )
    aside = set(random.Random(24).sample(dated, _SET_ASIDE))
    return [contract for contract in everything if (contract["contract"] in aside) == set_aside]


def plain_words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


def fingerprint(words: Sequence[str]) -> str:
    """Stands for some words of a document that may not be committed."""
    return hashlib.sha256(" ".join(words).encode()).hexdigest()[:10]


class Paper:
    def __init__(self, name: str, pages: Sequence[Page]) -> None:
        paragraphs = split_paragraphs(name, pages)
        self.name, self.clauses, self.roles = name, split_clauses(paragraphs), roles_in(paragraphs)

    @cached_property
    def index(self) -> WordIndex:
        return WordIndex(self.clauses)

    @cached_property
    def _shingles(self) -> list[set[tuple[str, ...]]]:
        return [_shingles(clause.words) for clause in self.clauses]

    def holding(self, quotation: str) -> list[int]:
        """The clauses that hold much of a quotation, or that are mostly in it. The one that holds most is first."""
        if not (wanted := _shingles(quotation)):
            return [at for at, clause in enumerate(self.clauses) if span_in(clause, quotation)][:1]
        shared = [len(wanted & own) for own in self._shingles]
        found = (at for at, own in enumerate(self._shingles) if shared[at] > 0.45 * min(len(wanted), len(own)))
        return sorted(found, key=lambda at: -shared[at])


def span_in(clause: Clause | str, answer: str) -> tuple[int, int] | None:
    """The first and last word of an answer in the text that a model reads, after any caption that repeats it."""
    text = clause if isinstance(clause, str) else clause.text
    start = 0 if isinstance(clause, str) else len(text.split()) - len(clause.words.split())
    owned = [(at, part) for at, word in enumerate(text.split()) for part in plain_words(word) if at >= start]
    parts, wanted = [part for _, part in owned], plain_words(answer)
    places = (at for at in range(len(parts)) if wanted and parts[at : at + len(wanted)] == wanted)
    return next(((owned[at][0], owned[at + len(wanted) - 1][0]) for at in places), None)


def as_saved(text: str) -> str:
    """The public contracts pad their words with spaces, which would pass for columns."""
    return "\n".join(map(squeeze, text.splitlines()))


def text_paper(name: str, text: str, work: Path) -> Paper:
    return Paper(name, text_pages(text, work))


def text_pages(text: str, work: Path) -> tuple[Page, ...]:
    return _cached(work, text, lambda: read_plain(as_saved(text)).pages)


def file_paper(path: Path, work: Path) -> Paper:
    return Paper(path.name, _cached(work, path.name, lambda: read_as(format_of(path), path, Options()).pages))


def _cached(work: Path, key: str, read: Callable[[], tuple[Page, ...]]) -> tuple[Page, ...]:
    path = work / "pages" / f"{fingerprint([key])}.json"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(msgspec.json.encode(read()))
    return msgspec.json.decode(path.read_bytes(), type=tuple[Page, ...])


def _shingles(text: str) -> set[tuple[str, ...]]:
    words = plain_words(text)
    return {tuple(words[at : at + _SHINGLE]) for at in range(len(words) - _SHINGLE + 1)}
