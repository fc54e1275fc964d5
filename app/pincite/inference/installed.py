"""An installed model is a folder of files with a manifest that vouches for them."""

import hashlib
from pathlib import Path
from typing import Literal

import msgspec

from pincite.domain.errors import ModelError
from pincite.inference.catalogue import Kind

MANIFEST = "manifest.json"
SHARED_PREFIXES = "prefixes"
"""Beside a model's weights: the prompt prefixes that were read ahead, for every data folder."""
CHAT_WEIGHTS = "model.gguf"
ONNX_WEIGHTS = "model.onnx"
ONNX_TOKENIZER = "tokenizer.json"


class FileRecord(msgspec.Struct, frozen=True):
    size: int
    sha256: str


class Calibration(msgspec.Struct, frozen=True):
    """What a self-test found."""

    right: int
    asked: int
    has_odds: bool
    shortfall: str = "It has not been tried with tools: run `pincite doctor`."
    """Why it cannot lead an investigation. Empty if it can."""

    @property
    def profile(self) -> Literal["small", "large"]:
        return "small" if self.shortfall else "large"

    def __str__(self) -> str:
        lead = self.shortfall or "It led every investigation to the right answer."
        return (
            f"It got {self.right} of {self.asked} right in the self-test. {lead} That suits the {self.profile} profile."
        )


class Manifest(msgspec.Struct, frozen=True):
    """`recipe` identifies the sources and conversion of a fetched model, and is empty for an imported one."""

    kind: Kind
    description: str
    licence: str
    files: dict[str, FileRecord]
    context_tokens: int
    dimensions: int = 0
    recipe: str = ""
    calibration: Calibration | None = None

    @property
    def size(self) -> int:
        return sum(record.size for record in self.files.values())

    @property
    def sha256(self) -> str:
        return self.files[CHAT_WEIGHTS if self.kind == "chat" else ONNX_WEIGHTS].sha256


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def record_files(folder: Path) -> dict[str, FileRecord]:
    return {path.name: FileRecord(path.stat().st_size, sha256_of(path)) for path in sorted(folder.iterdir())}


def write_manifest(folder: Path, manifest: Manifest) -> None:
    (folder / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")


def read_manifest(folder: Path, *, verify: bool = False) -> Manifest:
    """Check the files' sizes, and with `verify` their checksums, which takes seconds. Errors name the damage."""
    try:
        manifest = msgspec.json.decode((folder / MANIFEST).read_bytes(), type=Manifest)
        needed = {CHAT_WEIGHTS} if manifest.kind == "chat" else {ONNX_WEIGHTS, ONNX_TOKENIZER}
        if manifest.files.keys() != needed:
            raise ModelError(f"{MANIFEST} should list {' and '.join(sorted(needed))}")
        for name, record in manifest.files.items():
            size = (folder / name).stat().st_size
            if size != record.size:
                raise ModelError(f"{name} has {size:,} bytes instead of {record.size:,}")
            if verify and sha256_of(folder / name) != record.sha256:
                raise ModelError(f"{name} does not match its checksum")
    except OSError as error:
        raise ModelError(f"{error.filename} cannot be read: {error.strerror}") from error
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise ModelError(f"{MANIFEST} is not valid: {error}") from error
    return manifest
