"""Finds installed models and loads them by name."""

import os
from functools import cache
from pathlib import Path
from typing import Literal

import msgspec
import platformdirs

from pincite.domain.errors import ModelError, ModelMissingError
from pincite.domain.server_address import parse_server_address
from pincite.domain.settings import Models
from pincite.inference.catalogue import Kind, read_catalogue
from pincite.inference.chat import ChatModel
from pincite.inference.embedder import Embedder, OnnxEmbedder
from pincite.inference.encoder import Encoder
from pincite.inference.installed import MANIFEST, Manifest, read_manifest
from pincite.inference.llama import require_llama_cpp
from pincite.inference.llama_chat import LlamaChat
from pincite.system import host

_KIND_NAMES = {"chat": "a chat model", "embedder": "an embedder", "encoder": "a tuned encoder"}


class ModelStatus(msgspec.Struct, frozen=True):
    """`size` is the size on disk, or that of the download for a model that is missing."""

    name: str
    kind: Kind | None
    status: Literal["installed", "missing", "damaged"]
    default: bool = False
    description: str = ""
    licence: str = ""
    size: int = 0
    sha256: str | None = None
    problem: str | None = None


def models_folder() -> Path:
    if chosen := os.environ.get("PINCITE_MODELS"):
        return Path(chosen).expanduser().absolute()
    source_root = Path(__file__).resolve().parents[2]
    if source_root.name == "app" and (source_root.parent / "pyproject.toml").is_file():
        return source_root.parent / "models"
    return platformdirs.user_data_path("pincite", appauthor=False) / "models"


def load_chat(name: str, *, threads: int = 0, gpu_layers: int | None = None, cache: Path) -> ChatModel:
    """Return at once; the weights load on first use. `cache` is the folder for the states of fixed prefixes."""
    folder, manifest = _find(name, "chat")
    return LlamaChat(
        name, folder, manifest, threads=threads or host.physical_cores(), gpu_layers=gpu_layers, cache=cache
    )


def load_configured_chat(models: Models, *, cache: Path) -> ChatModel:
    """The site's model server if it has named one, else its installed model. Neither stands in for the other."""
    if not models.server:
        return load_chat(models.chat, threads=models.threads, gpu_layers=models.gpu_layers, cache=cache)
    address = parse_server_address(models.server)
    if models.speaks_openai:
        from pincite.inference.server.openai_chat import OpenAIChat

        return OpenAIChat(address, models.server_model, models.server_context_tokens)
    require_llama_cpp()
    from pincite.inference.server.chat import ServerChat

    return ServerChat(address)


def load_embedder(name: str, *, threads: int = 0) -> Embedder:
    """Return at once; the weights load on first use."""
    folder, manifest = _find(name, "embedder")
    return OnnxEmbedder(name, folder, manifest, threads=threads or host.physical_cores())


def load_encoder(name: str, *, threads: int = 0) -> Encoder:
    """Return at once; the weights load on first use, once for the process."""
    return _encoder_in(models_folder(), name, threads)


@cache
def _encoder_in(_folder: Path, name: str, threads: int) -> Encoder:
    return Encoder(name, _find(name, "encoder")[0], threads=threads or host.physical_cores())


def list_models(*, verify: bool = False) -> list[ModelStatus]:
    """Describe the catalogue's models, then the imported ones. `verify` also checks every checksum."""
    imported = sorted(path.parent.name for path in models_folder().glob(f"[!.]*/{MANIFEST}"))
    return [model_status(name, verify=verify) for name in dict.fromkeys([*read_catalogue(), *imported])]


def model_status(name: str, *, verify: bool = False) -> ModelStatus:
    status = ModelStatus(name, None, "missing")
    if entry := read_catalogue().get(name):
        status = ModelStatus(
            name, entry.kind, "missing", entry.default, entry.description, entry.licence, entry.download_size
        )
    folder = models_folder() / name
    if not os.path.isdir(folder):
        return status
    try:
        found = _sound_manifest(name, verify=verify)
    except ModelError as error:
        return msgspec.structs.replace(status, status="damaged", problem=str(error))
    return ModelStatus(
        name, found.kind, "installed", status.default, found.description, found.licence, found.size, found.sha256
    )


def _sound_manifest(name: str, *, verify: bool = False) -> Manifest:
    manifest, entry = read_manifest(models_folder() / name, verify=verify), read_catalogue().get(name)
    if entry and entry.adapter and manifest.recipe != entry.recipe:
        raise ModelError("it was prepared by another release of Pincite")
    return manifest


def _find(name: str, kind: Kind) -> tuple[Path, Manifest]:
    folder = models_folder() / name
    entry = read_catalogue().get(name)
    remedy = f"`pincite models fetch {name}` or the bundle's install.sh" if entry else "`pincite models import FILE`"
    if not name or not os.path.isdir(folder):
        others = "" if entry else ", or choose one from `pincite models list`"
        raise ModelMissingError(f"The model {name!r} is not installed in {models_folder()}. Run {remedy}{others}.")
    try:
        manifest = _sound_manifest(name)
    except ModelError as error:
        raise ModelError(f"The model {name!r} is damaged: {error}. Run {remedy}.") from error
    if manifest.kind != kind:
        raise ModelError(f"The model {name!r} is {_KIND_NAMES[manifest.kind]}, not {_KIND_NAMES[kind]}.")
    if entry and manifest.recipe:
        # A newer catalogue's context applies without fetching again.
        manifest = msgspec.structs.replace(manifest, context_tokens=entry.context_tokens)
    return folder, manifest
