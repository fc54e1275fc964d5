"""Writes a model's weights and manifest into the package."""

import hashlib

import msgspec
import numpy as np

from pincite.inference.trained import WEIGHTS, Arrays, Provenance, load_trained, provenance


def save(name: str, arrays: Arrays, manifest: Provenance) -> None:
    path = WEIGHTS / f"{name}.npz"
    np.savez_compressed(path, allow_pickle=False, **arrays)
    vouching = msgspec.structs.replace(manifest, sha256=hashlib.sha256(path.read_bytes()).hexdigest())
    path.with_suffix(".json").write_bytes(msgspec.json.format(msgspec.json.encode(vouching)) + b"\n")
    provenance.cache_clear()
    load_trained.cache_clear()
