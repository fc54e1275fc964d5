"""Prepares the tuning of a cross-encoder, and stores what comes of it.

`pack` writes a folder that `python -m training.tuning FOLDER` trains from, with torch and numpy alone, on a GPU if
there is one. `store` then puts the adapter into the package.
"""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from huggingface_hub import hf_hub_download

from pincite.inference.catalogue import read_catalogue
from pincite.inference.pairs import LONGEST_QUESTION, LONGEST_TEXT, WordTokenizer
from pincite.inference.preparation.encoder_weights import quantized, read_checkpoint
from pincite.inference.trained import Provenance
from training.saving import save


class Pair(NamedTuple):
    text: str
    relevant: bool | None = None
    """None leaves it out of the ranking. A group with no relevant text teaches "none of these"."""
    classes: Mapping[str, str] = {}
    """The right class for some of the heads."""
    span: tuple[int, int] | None = None
    """The first and last word of the answer."""


class Group(NamedTuple):
    question: str
    pairs: Sequence[Pair]
    fold: int = 0
    """A run that holds this fold out scores the group rather than train on it."""


def pack(model: str, groups: Sequence[Group], heads: Mapping[str, Sequence[str]], folder: Path) -> None:
    """`model` is the encoder's name in the catalogue, which pins its base."""
    entry = read_catalogue()[model]
    files = [hf_hub_download(entry.repository, file.path, revision=entry.revision) for file in entry.files]
    checkpoint = Path(files[0]).parent
    tokenizer = WordTokenizer(checkpoint / "tokenizer.json")
    texts: dict[tuple[str, int], int] = {}
    rows = []
    groups = [group for group in groups if group.pairs]
    for number, group in enumerate(groups):
        asked = texts.setdefault((group.question, LONGEST_QUESTION), len(texts))
        for pair in group.pairs:
            read = texts.setdefault((pair.text, LONGEST_TEXT), len(texts))
            classes = [names.index(pair.classes[h]) if h in pair.classes else -1 for h, names in heads.items()]
            relevant = -1 if pair.relevant is None else int(pair.relevant)
            rows.append([number, asked, read, relevant, *_edges(pair, tokenizer), *classes])
    tokens = [tokenizer.tokens(text, limit) for text, limit in texts]
    flat = np.array([tokenizer.opening, tokenizer.separator, *(token for text in tokens for token in text)])
    used, renumbered = np.unique(flat, return_inverse=True)
    folder.mkdir(parents=True, exist_ok=True)
    np.savez_compressed(
        folder / "pairs.npz",
        tokens=renumbered.astype(np.int32),
        ends=np.cumsum([2, *map(len, tokens)]),
        pairs=np.array(rows, np.int32),
        text_first=entry.text_first,
        folds=np.array([group.fold for group in groups], np.int16),
    )
    (folder / "heads.json").write_text(json.dumps(heads))
    _pack_base(checkpoint, used, folder)


def _pack_base(checkpoint: Path, used: np.ndarray, folder: Path) -> None:
    """Rounded as it will be shipped, and with only the words that occur."""
    weights = read_checkpoint(checkpoint)
    weights["words.weight"] = weights["words.weight"][used]
    parts: dict[str, dict[str, np.ndarray]] = {}
    for name, array in weights.items():
        layer = name.partition(".")[0]
        part = parts.setdefault(layer if layer.isdigit() else "rest", {})
        if array.ndim == 2 and (layer.isdigit() or layer == "words"):
            part[name], part[f"{name}.scales"] = quantized(array)
        else:
            part[name] = array
    for name, part in parts.items():
        if name == "rest" or not (folder / f"base-{name}.npz").exists():
            np.savez_compressed(folder / f"base-{name}.npz", allow_pickle=False, **part)


def _edges(pair: Pair, tokenizer: WordTokenizer) -> tuple[int, int]:
    if pair.span is None:
        return -1, -1
    inside = [at for at, word in enumerate(tokenizer.owners(pair.text)) if pair.span[0] <= word <= pair.span[1]]
    return (inside[0], inside[-1]) if inside else (-1, -1)


def store(model: str, folder: Path, adapter: Path, manifest: Provenance) -> None:
    heads = {head: tuple(names) for head, names in json.loads((folder / "heads.json").read_text()).items()}
    save(read_catalogue()[model].adapter, dict(np.load(adapter)), msgspec.structs.replace(manifest, names=heads))
