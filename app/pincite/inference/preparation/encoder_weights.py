"""A BERT or DeBERTa checkpoint under one set of names, for training and for building the graph."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from pincite.inference.trained import Arrays

LONGEST_INPUT = 512
# Larger weights overflow the integer sums of processors that lack VNNI.
_LARGEST_WEIGHT = 63
_RENAMED = {
    "deberta.": "",
    "bert.": "",
    "encoder.layer.": "",
    "_proj": "",
    "attention.self.": "",
    "attention.output.dense": "mix",
    "attention.output.LayerNorm": "mixed",
    "intermediate.dense": "widen",
    "output.dense": "narrow",
    "output.LayerNorm": "narrowed",
    "embeddings.LayerNorm": "embedded",
    "embeddings.word_embeddings": "words",
    "embeddings.position_embeddings": "positions",
    "embeddings.token_type_embeddings": "segments",
    "encoder.rel_embeddings": "distances",
    "encoder.LayerNorm": "distanced",
    "pooler.dense": "pool",
}


def read_checkpoint(folder: Path) -> Arrays:
    """With `shape` (layers and attention heads), `epsilon` and, for DeBERTa, each distance's row in `buckets`."""
    config = json.loads((folder / "config.json").read_bytes())
    weights: Arrays = {}
    for name, array in load_file(folder / "model.safetensors").items():
        for old, new in _RENAMED.items():
            name = name.replace(old, new)
        if array.dtype.kind == "f":
            weights[name] = array.astype(np.float32, copy=False)
    weights["shape"] = np.array([config["num_hidden_layers"], config["num_attention_heads"]])
    weights["epsilon"] = np.array(config["layer_norm_eps"])
    if "distances.weight" in weights:
        weights["buckets"] = _buckets(config["position_buckets"])
    return weights


def with_adapter(base: Arrays, adapter: Arrays) -> Arrays:
    """A pair `X.up` and `X.down` is added to `X.weight`. Anything else replaces the base's own."""
    merged = base | {name: array.astype(np.float32) for name, array in adapter.items()}
    for layer in (name.removesuffix(".up") for name in adapter if name.endswith(".up")):
        merged[f"{layer}.weight"] = base[f"{layer}.weight"] + merged.pop(f"{layer}.up") @ merged.pop(f"{layer}.down")
    return merged


def quantized(matrix: NDArray[Any]) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Small integers, and the scale of each row."""
    scales = np.maximum(np.abs(matrix).max(axis=1), 1e-8).astype(np.float32) / _LARGEST_WEIGHT
    return np.rint(matrix / scales[:, None]).astype(np.int8), scales


def _buckets(count: int) -> NDArray[np.int64]:
    """From a distance of -LONGEST_INPUT upwards. Near ones have a row each, and far ones share."""
    distances, near = np.arange(-LONGEST_INPUT, LONGEST_INPUT + 1), count // 2
    size = np.maximum(np.abs(distances), near)
    far = np.ceil(np.log(size / near) / np.log((LONGEST_INPUT - 1) / near) * (near - 1)) + near
    signed = np.where(size == near, distances, far * np.sign(distances))
    return np.asarray(np.clip(signed + count, 0, 2 * count - 1), np.int64)
