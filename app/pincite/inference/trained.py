"""The weights that `make train` made. They come with the package, each with a manifest that vouches for it."""

import hashlib
import io
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from pincite.domain.errors import DamagedWeightsError

WEIGHTS = Path(__file__).with_name("weights")
Arrays = dict[str, NDArray[Any]]


class Provenance(msgspec.Struct, frozen=True, omit_defaults=True):
    """A trained model's manifest."""

    description: str
    recipe: str
    data: tuple[str, ...]
    """What it was trained on, each with its licence."""
    scores: dict[str, float] = {}
    """Measured on documents that it was not trained on."""
    thresholds: dict[str, float] = {}
    names: dict[str, tuple[str, ...]] = {}
    """What its inputs and outputs are called, in order."""
    sha256: str = ""


class Trained(NamedTuple):
    name: str
    manifest: Provenance
    arrays: Arrays


@cache
def provenance(name: str) -> Provenance:
    try:
        return msgspec.json.decode((WEIGHTS / f"{name}.json").read_bytes(), type=Provenance)
    except (OSError, msgspec.DecodeError) as error:
        raise DamagedWeightsError.of(name, str(error)) from error


@cache
def load_trained(name: str) -> Trained:
    manifest = provenance(name)
    try:
        data = (WEIGHTS / f"{name}.npz").read_bytes()
    except OSError as error:
        raise DamagedWeightsError.of(name, str(error)) from error
    if hashlib.sha256(data).hexdigest() != manifest.sha256:
        raise DamagedWeightsError.of(name)
    return Trained(name, manifest, dict(np.load(io.BytesIO(data), allow_pickle=False)))


def trained_names() -> list[str]:
    return sorted(path.stem for path in WEIGHTS.glob("*.json"))
