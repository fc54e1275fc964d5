"""Learns what a question's words stand for in labels, and which of them name the thing asked for."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from pincite.answering.question.figures import surroundings
from pincite.answering.score.figure_words import RARE, Weights, keys_of
from pincite.figures.labels import LIGHT
from pincite.figures.lines import Operand
from pincite.inference.catalogue import OWN_EMBEDDER
from pincite.inference.installed import ONNX_TOKENIZER
from pincite.inference.models import load_embedder, models_folder
from pincite.inference.trained import Arrays
from pincite.retrieval.figure_lines import line_terms
from training.figures.examples import WRITTEN, Example
from training.figures.linear import fit_classes, packed, sparse
from training.figures.wordings import concepts

_ROUNDS = 6
_LEAST_WEIGHT = 0.1
_LINKED = 0.25
_LEAST_LIKENESS = 0.62
_MOST_KIN = 5
_LONGEST_PRECEDENT = 6
_MOST_LABELS = 5


class _Pair(NamedTuple):
    words: Sequence[str]
    label: frozenset[str]
    weight: float
    fold: int = -1


def kindred(texts: Iterable[str], questions: Iterable[str]) -> np.ndarray:
    """For each word that the embedder or a question knows, the terms of `texts` that mean nearly the same."""
    counts = Counter(word for text in texts for word in re.findall("[a-z]{3,}", text.lower()))
    known = re.findall(r'"([a-z]{3,})": ?\d', (models_folder() / OWN_EMBEDDER / ONNX_TOKENIZER).read_text("utf-8"))
    targets = _by_term(word for word, count in counts.most_common() if count > 3)
    sources = _by_term([*targets.values(), *re.findall("[a-z]{3,}", " ".join(questions).lower()), *known])
    vectors = load_embedder(OWN_EMBEDDER, threads=1).embed(list(sources.values()))
    lines, terms = [], list(targets)
    for term, likeness in zip(sources, vectors @ vectors[: len(targets)].T, strict=True):
        near = sorted(np.flatnonzero(likeness > _LEAST_LIKENESS), key=lambda at: -likeness[at])
        if kin := {terms[at]: min(1.0, 3 * (likeness[at] - 0.52)) for at in near[:_MOST_KIN] if terms[at] != term}:
            lines.append(_entry(term, kin))
    return packed(lines)


def _by_term(words: Iterable[str]) -> dict[str, str]:
    found: dict[str, str] = {}
    for word in words:
        for term in line_terms(word):
            found.setdefault(term, word)
    return found


def lexicons(examples: Sequence[Example], kin: np.ndarray, folds: Sequence[int | None]) -> Iterator[Arrays]:
    """One without each of the folds."""
    taught = [example for example in examples if example.gold and _stands_alone(example)]
    pairs = [_Pair(e.asked.words, _label(*e.operands[:3]), 1.0, e.fold) for e in taught if e.source != "wordings"]
    for concept in concepts():
        pairs += [_Pair(words, own, 2 / len(concept.labels)) for words in concept.phrases for own in concept.labels]
    *by_fold, links = _links([pair for pair in pairs if len(pair.words) < 16], [*folds, None])
    needs = _needs([example for example in examples if example.gold], links, folds)
    for fold, own_links, own_needs in zip(folds, by_fold, needs, strict=True):
        own = [example for example in taught if example.fold != fold]
        yield {
            "kin": kin,
            "links": packed(_entry(key, terms) for key, terms in own_links.items()),
            "needs": packed(f"{name}\t{weight:.2f}" for name, weight in own_needs.items()),
            "musts": packed(f"{term}\t{weight:.2f}" for term, weight in _musts(own, links).items()),
            "precedents": packed(_precedents(own, own_needs)),
        }


def _stands_alone(example: Example) -> bool:
    before = {operand.line.terms for earlier in example.earlier for operand in earlier.operands}
    return not any(operand.line.terms in before for operand in example.operands)


def _label(*operands: Operand) -> frozenset[str]:
    def own(operand: Operand) -> frozenset[str]:
        line = operand.line
        heading = line.parents or (line.title if len(line.title) < 7 else frozenset())
        return operand.near | (line.terms if line.name else frozenset()) | (heading if line.terms <= LIGHT else set())

    return frozenset(term for operand in operands for term in own(operand) if term[0].isalpha())


def _links(pairs: Sequence[_Pair], folds: Sequence[int | None]) -> Iterator[dict[str, Weights]]:
    """Each term of a label that the question lacks is put down to a word that the label lacks, as in IBM's model 1."""
    keys, links = dict[str, int](), dict[tuple[int, str], int]()
    seen, choices = list[tuple[int, int]](), list[tuple[int, int, int]]()
    wanted = 0
    for at, pair in enumerate(pairs):
        own = [key for key in ["", *keys_of(pair.words)] if not key or not pair.label.issuperset(key.split())]
        codes = [keys.setdefault(key, len(keys)) for key in own]
        seen += [(at, code) for code in codes]
        for term in sorted(pair.label.difference(pair.words)):
            choices += [(at, wanted, links.setdefault((code, term), len(links))) for code in codes]
            wanted += 1
    (seen_in, seen_key), (chosen_in, choice, link) = np.array(seen).T, np.array(choices).T
    names, key_of = list(keys), np.array([code for code, _ in links])
    for fold in folds:
        counted = np.array([pair.weight * (pair.fold != fold) for pair in pairs])
        times = np.bincount(seen_key, counted[seen_in])
        # A pair of words that was seen once says no more than its words do.
        weights = np.array([" " not in name or count > 1.5 for name, count in zip(names, times, strict=True)])[key_of]
        for _ in range(_ROUNDS):
            shares = weights[link] / (np.bincount(choice, weights[link]) + 1e-9)[choice]
            weights = np.bincount(link, shares * counted[chosen_in]) / (times[key_of] + 0.8)
        found: dict[str, Weights] = defaultdict(dict)
        for (code, term), weight in zip(links, weights.tolist(), strict=True):
            if weight >= _LEAST_WEIGHT and names[code]:
                found[names[code]][term] = min(1.0, 1.5 * weight)
        yield dict(found)


def _linked(words: Sequence[str], links: Mapping[str, Weights]) -> set[tuple[str, str]]:
    strong = ((key, term) for key in keys_of(words) for term, weight in links.get(key, {}).items() if weight > _LINKED)
    return {(word, term) for key, term in strong for word in key.split()} | {(word, word) for word in words}


def _needs(examples: Sequence[Example], links: Mapping[str, Weights], folds: Sequence[int | None]) -> Iterator[Weights]:
    companies = Counter(word for word, _ in {(word, e.group) for e in examples for word in e.asked.words})
    rows, labels, own_folds = [], [], []
    for example in examples:
        had: set[str] = set()
        for o in example.operands:
            had |= o.line.words | o.line.parents | o.near | (o.line.around if o.line.entry else set())
            had |= set() if o.figure.statement else o.line.title
        needed = {word for word, term in _linked(example.asked.words, links) if term in had}
        for word, around in surroundings(example.asked.turns[0]):
            rows.append([f"word {word}" if companies[word] > 2 else RARE, *around])
            labels.append([int(word in needed)])
            own_folds.append(example.fold)
    counts = Counter(name for row in rows for name in row)
    names = sorted(name for name, count in counts.items() if count > 4 or name.startswith("word "))
    table = sparse(rows, names)
    for fold in folds:
        weights = fit_classes(table, np.array(labels), [2], np.flatnonzero(np.array(own_folds) != fold))
        yield dict(zip(names, (weights[:, 1] - weights[:, 0]).tolist(), strict=True))


def _musts(examples: Sequence[Example], links: Mapping[str, Weights]) -> Weights:
    """Only a word of the question's own counts in full, or a label's usual tail would seem to be asked for."""
    seen, asked = Counter[str](), defaultdict[str, float](float)
    for example in (example for example in examples if example.source in WRITTEN):
        words = example.asked.words
        meant = {term for _, term in _linked(words, links)}
        for term in {term for o in example.operands[:2] if o.line.name for term in o.line.words | o.near}:
            seen[term] += 1
            asked[term] += 1 if term in words else 0.7 * (term in meant)
    usual = sum(asked[term] for term in seen if seen[term] < 4) / sum(count for count in seen.values() if count < 4)
    return {term: (asked[term] + 4 * usual) / (seen[term] + 4) for term in sorted(seen) if seen[term] > 3} | {
        RARE: usual
    }


def _precedents(examples: Sequence[Example], needs: Weights) -> list[str]:
    found: dict[str, Counter[str]] = defaultdict(Counter)
    for example in examples:
        lines = {operand.line for operand in example.operands}
        if example.source in WRITTEN and len(lines) == 1 and lines.pop().name:
            odds = (
                (word, needs.get(f"word {word}", needs[RARE]) + sum(needs.get(name, 0) for name in around))
                for word, around in surroundings(example.asked.turns[0])
            )
            words, label = sorted({word for word, own in odds if own > -1}), _label(example.operands[0])
            if 0 < len(words) <= _LONGEST_PRECEDENT and label:
                found[" ".join(words)][" ".join(sorted(label))] += 1
    labels = {words: [label for label, _ in own.most_common(_MOST_LABELS)] for words, own in found.items()}
    written: dict[str, list[str]] = defaultdict(list)
    for concept in concepts():
        for phrase in concept.phrases:
            written[" ".join(sorted(set(phrase)))] += [" ".join(sorted(label)) for label in concept.labels]
    return [f"{words}\t{','.join(dict.fromkeys(own))}" for words, own in sorted((labels | written).items())]


def _entry(key: str, terms: Mapping[str, float]) -> str:
    return f"{key}\t{','.join(f'{term} {weight:.2f}' for term, weight in terms.items())}"
