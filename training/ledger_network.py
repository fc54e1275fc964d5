"""Fit the network of `answering/score/ledger_network.py` to the choices that make up the examples' queries."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np
import torch
from scipy.sparse import csr_matrix
from torch import Tensor
from torch.nn import functional

from pincite.answering.score.ledger_network import LAYERS, places_of
from pincite.inference.catalogue import OWN_EMBEDDER
from pincite.inference.installed import ONNX_TOKENIZER
from pincite.inference.models import load_embedder, models_folder
from pincite.inference.trained import Arrays
from pincite.retrieval.terms import stems
from training.figures.linear import packed
from training.ledger_examples import Choice

_COMMON_WORDS = 8000
_MEANING = 64
_STEPS_A_UNIT = 8
"""Meanings are stored as whole numbers."""
_WIDTH = 80
_WIDE = 200
_BATCH = 48
_EPOCHS = 8
_RATE = 0.005
_DECAY = 0.4
_DROPOUT = 0.1
_UNKNOWN = 0.2
"""How often a word is hidden, so that its meaning or the words around it must tell what it is."""
_WORTH = (0.3, 1.0, 2.0)
"""Of a word's use, of a yes or no, and of a choice among several. The first are many, and roughly labelled."""
_FORGOTTEN = 0.1
"""How often any other feature is."""
_FEWEST_OWNERS = 4


def meanings_of(texts: Iterable[str]) -> Arrays:
    """The embedder's vectors of common words and of those in `texts`, cut to their main directions. The last is nil."""
    known = re.findall(r'"([a-z]{2,})": ?\d', (models_folder() / OWN_EMBEDDER / ONNX_TOKENIZER).read_text("utf-8"))
    counts = Counter(re.findall("[a-z]{2,}", " ".join(texts).lower()))
    own = sorted(counts.keys() & known, key=lambda word: (-counts[word], word))
    words = [*own, *known[:_COMMON_WORDS]]
    by_stem = dict(reversed([*zip(stems(words), words, strict=True)]))
    vectors = load_embedder(OWN_EMBEDDER, threads=1).embed([*by_stem.values()])
    vectors -= vectors.mean(axis=0)
    main = vectors @ np.linalg.eigh(vectors.T @ vectors)[1][:, -_MEANING:]
    whole = np.rint(np.vstack([main / main.std() * _STEPS_A_UNIT, np.zeros(_MEANING)]))
    return {"stems": packed(by_stem), "vectors": whole.astype(np.int8)}


class _Lesson(NamedTuple):
    """One example, or several end to end. A bag is a run of features, as long as its size says."""

    word_bags: Any
    word_sizes: Any
    stems: Any
    lengths: Any
    option_bags: Any
    option_sizes: Any
    ends: Any
    right: Any
    choices: Any
    kinds: Any


class Lessons:
    def __init__(self, meanings: Arrays) -> None:
        self._meanings, self._stems = meanings, places_of(meanings["stems"])
        self._names: dict[str, int] = {}
        self._every: list[tuple[str, _Lesson]] = []

    def add(self, owner: str, choices: Sequence[Choice]) -> None:
        options, names = [option for own, _ in choices for option in own], self._names
        sentences = {id(one.sentence): one.sentence for one in options}
        starts = dict(zip(sentences, np.cumsum([0, *map(len, sentences.values())]).tolist(), strict=False))
        words = [*chain(*sentences.values())]
        parts = (
            [names.setdefault(name, len(names)) for word in words for name in word],
            [*map(len, words)],
            [self._stems.get(word[0], -1) for word in words],
            [*map(len, sentences.values())],
            [names.setdefault(name, len(names)) for one in options for name in one.tags],
            [len(one.tags) for one in options],
            [[starts[id(one.sentence)] + at for at in one.ends] for one in options],
            [mark for _, marks in choices for mark in marks],
            [len(own) for own, _ in choices],
            [0 if own[0].tags[0].startswith("use ") else 1 if len(own) == 1 else 2 for own, _ in choices],
        )
        self._every += [(owner, _Lesson(*(np.array(part, np.int32) for part in parts)))] if options else []

    def _shared(self, owners: Iterable[str]) -> Any:
        """A feature that few organisations' questions have teaches nothing of the next."""
        held = defaultdict(lambda: np.zeros(len(self._names), bool))
        for owner, one in self._every:
            held[owner][one.word_bags] = held[owner][one.option_bags] = True
        return sum(held[owner] for owner in owners) >= _FEWEST_OWNERS

    def fit(self, owners: set[str], seed: int) -> Arrays:
        torch.manual_seed(seed)
        torch.set_num_threads(1)
        torch.set_flush_denormal(True)
        taught, chance = [one for owner, one in self._every if owner in owners], np.random.default_rng(seed)
        is_kept = self._shared(owners)
        own, places = _untrained(int(is_kept.sum())), np.where(is_kept, np.cumsum(is_kept) - 1, -1)
        vectors = torch.tensor(self._meanings["vectors"] / _STEPS_A_UNIT, dtype=torch.float32)
        optimizer = torch.optim.AdamW(own.values(), _RATE, (0.9, 0.98), weight_decay=_DECAY, fused=True)
        rounds = (np.array_split(chance.permutation(len(taught)), len(taught) // _BATCH) for _ in range(_EPOCHS))
        for step, batch in enumerate(batches := [*chain(*rounds)]):
            optimizer.param_groups[0]["lr"] = _RATE * min((step + 1) / 50, 1 - step / len(batches))
            optimizer.zero_grad()
            _loss(own, vectors, _joined([taught[at] for at in batch]), places, chance).backward()
            torch.nn.utils.clip_grad_norm_(own.values(), 100)
            optimizer.step()
        arrays = {name: tensor.detach().numpy() for name, tensor in own.items()}
        features = np.zeros((len(self._names), _WIDTH), np.float32)
        features[is_kept] = arrays["features"]
        return arrays | {"features": features, "meaning": arrays["meaning"] / _STEPS_A_UNIT}

    def together(self, fitted: Sequence[Arrays]) -> Arrays:
        """As they are stored, with each feature's weights rounded to six bits."""
        arrays = {name: np.stack([one[name] for one in fitted]) for name in fitted[0]}
        is_kept = arrays["features"].any(axis=(0, 2))
        features = arrays["features"][:, is_kept]
        scales = abs(features).max(axis=2, keepdims=True) / 31
        return {name: array.astype(np.float16) for name, array in arrays.items()} | self._meanings | {
            "names": packed(name for name, at in self._names.items() if is_kept[at]),
            "features": np.rint(features / np.maximum(scales, 1e-9)).astype(np.int8),
            "scales": scales.astype(np.float16),
        }  # fmt: skip


def _loss(own: dict[str, Tensor], vectors: Tensor, batch: _Lesson, places: Any, chance: np.random.Generator) -> Tensor:
    count, opening = len(batch.stems), np.cumsum(batch.lengths) - batch.lengths
    sentence = np.repeat(np.arange(len(opening)), batch.lengths)
    is_inner = np.arange(count) != opening[sentence]
    hidden, names = np.where(is_inner, chance.random(count), 1), places[batch.word_bags]
    starts, is_hidden = np.cumsum(batch.word_sizes) - batch.word_sizes, hidden < _UNKNOWN
    names[starts[is_hidden]] = names[starts[is_inner & (is_hidden | np.roll(is_hidden, 1))] + 1] = -1
    names = np.concatenate([names, places[batch.option_bags]])
    names[chance.random(len(names), np.float32) < _FORGOTTEN] = -1
    bags = _Bags.apply(own["features"], names, np.concatenate([batch.word_sizes, batch.option_sizes]))
    states, offered = bags.split([count, len(batch.right)])
    states = states + vectors[np.where(hidden < _UNKNOWN / 3, -1, batch.stems)] @ own["meaning"]
    inner = torch.tensor(is_inner, dtype=torch.float32)[:, None]
    states = states + _rows(states, opening[sentence]) * inner
    for layer in range(LAYERS):
        kept = states * torch.from_numpy(
            (chance.random(states.shape, np.float32) > _DROPOUT) / np.float32(1 - _DROPOUT)
        )
        near = torch.cat([kept.roll(1, 0) * inner, kept, (kept * inner).roll(-1, 0)], 1)
        far = _pooled(states, batch.lengths) @ own[f"far {layer}"] + own[f"bias {layer}"]
        states = states + torch.addmm(_rows(far, sentence), near, own[f"near {layer}"]).relu()
    whole = functional.dropout(_pooled(states @ own["wide"], batch.lengths), _DROPOUT) @ own["whole"]
    # Many options share their words.
    ends, of_option = np.unique(batch.ends[:, 0] * count + batch.ends[:, 1], return_inverse=True)
    first, last = np.divmod(ends, count)
    asked = _rows(states, first) @ own["first"] + _rows(states, last) @ own["last"] + _rows(whole, sentence[first])
    product, total = (_rows(half.contiguous(), of_option) for half in asked.chunk(2, 1))
    suited = _best_suited(states @ own["key"], batch.lengths, offered, sentence[batch.ends[:, 0]])
    scores = (product * offered).sum(1) + (total + offered).relu() @ own["score"] + suited
    odds = scores.double().clamp(-300, 300).exp()
    choice, right = torch.tensor(np.repeat(np.arange(len(batch.choices)), batch.choices)), torch.tensor(batch.right)
    every, meant, marked = (
        odds.new_zeros(len(batch.choices)).index_add(0, choice, one) for one in (odds, odds * right, right.double())
    )
    # A single option is chosen against nothing.
    return ((every + torch.tensor(batch.choices == 1)) / (meant + (marked == 0))).log() @ torch.tensor(
        np.array(_WORTH)[batch.kinds]
    )


def _best_suited(keys: Tensor, lengths: Any, offered: Tensor, sentences: Any) -> Tensor:
    """How well each option goes with the word of its sentence that suits it best. Only that word has a gradient."""
    words, options, best = keys.detach().numpy(), offered.detach().numpy(), np.zeros(len(sentences), np.int64)
    ends, cuts = np.cumsum(lengths), [0, *(np.flatnonzero(np.diff(sentences)) + 1), len(sentences)]
    for first, last in pairwise(cuts):
        end = ends[sentences[first]]
        start = end - lengths[sentences[first]]
        best[first:last] = start + (options[first:last] @ words[start:end].T).argmax(axis=1)
    return (_rows(keys, best) * offered).sum(1)


class _Bags(torch.autograd.Function):
    """The sum of each bag's features, as a sparse product, whose gradient is much faster than torch's own."""

    @staticmethod
    def forward(context: Any, table: Tensor, names: Any, sizes: Any) -> Tensor:
        ends = np.concatenate([[0], np.cumsum(names >= 0)])[np.concatenate([[0], np.cumsum(sizes)])]
        context.bags = csr_matrix((np.ones(ends[-1], np.float32), names[names >= 0], ends), (len(sizes), len(table)))
        return torch.from_numpy(context.bags @ table.detach().numpy())

    @staticmethod
    def backward(context: Any, *slopes: Tensor) -> Any:
        return torch.from_numpy(context.bags.T @ slopes[0].numpy()), None, None


def _untrained(features: int) -> dict[str, Tensor]:
    shapes = {"meaning": (_MEANING, _WIDTH), "score": (_WIDTH,), "wide": (_WIDTH, _WIDE), "whole": (_WIDE, 2 * _WIDTH)}
    shapes |= dict.fromkeys(("first", "last"), (_WIDTH, 2 * _WIDTH)) | {"key": (_WIDTH, _WIDTH)}
    for layer in range(LAYERS):
        shapes |= {f"near {layer}": (3 * _WIDTH, _WIDTH), f"far {layer}": (_WIDTH, _WIDTH)}
    own = {name: torch.randn(shape) * 0.3 / shape[0] ** 0.5 for name, shape in shapes.items()}
    own |= {f"bias {layer}": torch.zeros(1, _WIDTH) for layer in range(LAYERS)}
    own["features"] = torch.randn(features, _WIDTH) * 0.03
    return {name: one.requires_grad_() for name, one in own.items()}


def _joined(lessons: Sequence[_Lesson]) -> _Lesson:
    starts = np.cumsum([0, *(len(one.stems) for one in lessons)])
    moved = (one._replace(ends=one.ends + start) for one, start in zip(lessons, starts, strict=False))
    return _Lesson(*map(np.concatenate, zip(*moved, strict=True)))


def _rows(table: Tensor, places: Any) -> Tensor:
    return table.index_select(0, torch.tensor(places))


def _pooled(states: Tensor, lengths: Any) -> Tensor:
    starts = torch.tensor(np.cumsum(lengths) - lengths)
    return functional.embedding_bag(torch.arange(len(states)), states, starts, mode="max")
