"""The models that Pincite knows how to fetch."""

from functools import cache
from importlib.resources import files
from typing import Literal

import msgspec

Kind = Literal["chat", "embedder"]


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
    evidence_tokens: int = 0
    dimensions: int = 0
    profile: str = "small"

    @property
    def download_size(self) -> int:
        return sum(file.size for file in self.files)


@cache
def read_catalogue() -> dict[str, Entry]:
    return msgspec.toml.decode(
        files("pincite.inference").joinpath("catalogue.toml").read_bytes(), type=dict[str, Entry]
    )
