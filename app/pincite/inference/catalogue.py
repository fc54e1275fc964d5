"""The models that Pincite knows how to fetch."""

import hashlib
from functools import cache
from importlib.resources import files
from typing import Literal

import msgspec

from pincite.inference.trained import provenance

Kind = Literal["chat", "embedder", "encoder"]
# Raise this when the same sources would give a different result, so that old results are made again.
_CONVERTER_VERSION = 1


class SourceFile(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    path: str
    size: int
    sha256: str


class Entry(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One model; catalogue.toml explains the fields."""

    kind: Kind
    description: str
    licence: str
    repository: str
    revision: str
    files: tuple[SourceFile, ...]
    context_tokens: int
    default: bool = False
    quantization: str = ""
    pre_tokenizer: str = ""
    dimensions: int = 0
    profile: str = "small"
    adapter: str = ""
    text_first: bool = False

    @property
    def download_size(self) -> int:
        return sum(file.size for file in self.files)

    @property
    def recipe(self) -> str:
        """Identifies the sources and their conversion."""
        adapter = [provenance(self.adapter).sha256] if self.adapter else []
        inputs = (_CONVERTER_VERSION, self.files, self.quantization, self.pre_tokenizer, *adapter)
        return hashlib.sha256(msgspec.json.encode(inputs)).hexdigest()[:16]


OWN_EMBEDDER = "minilm-l6"
"""The one whose vectors the trained models were fitted to, whichever the settings name for search."""


def encoders() -> list[str]:
    """The tuned models that every answer needs."""
    return [name for name, entry in read_catalogue().items() if entry.kind == "encoder"]


def needed_models() -> list[str]:
    """Those that no setting replaces."""
    return [OWN_EMBEDDER, *encoders()]


@cache
def read_catalogue() -> dict[str, Entry]:
    return msgspec.toml.decode(
        files("pincite.inference").joinpath("catalogue.toml").read_bytes(), type=dict[str, Entry]
    )
