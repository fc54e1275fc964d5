"""Takes a catalogue entry from the publisher's files to an installed model."""

import os
import shutil
from pathlib import Path

import platformdirs

from pincite.domain.errors import ModelError
from pincite.inference import installed
from pincite.inference.catalogue import Entry
from pincite.inference.llama import require_llama_cpp
from pincite.inference.preparation.download import download, matches
from pincite.inference.preparation.progress import Progress, ignore_progress
from pincite.inference.preparation.quantize import quantize
from pincite.inference.preparation.staging import exclusive, link_or_copy, require_space, staged
from pincite.inference.trained import load_trained

# The converted copy is as large as the download, and the quantized one at most 0.6 of it.
_WORKING_SPACE_FACTOR = 1.6


def cache_folder() -> Path:
    chosen = os.environ.get("PINCITE_CACHE")
    return Path(chosen).expanduser().absolute() if chosen else platformdirs.user_cache_path("pincite")


def fetch(name: str, entry: Entry, models: Path, progress: Progress = ignore_progress) -> bool:
    """Install or repair a model. Return False if it was there already, and sound."""
    recipe = entry.recipe
    target, prepared = models / name, cache_folder() / "models" / f"{name}-{recipe}"
    if _is_sound(target, recipe):
        return False
    try:
        with exclusive(target, progress), exclusive(prepared, progress):
            if not _is_sound(prepared, recipe):
                _prepare(name, entry, prepared, progress)
            with staged(target) as folder:
                for file in prepared.iterdir():
                    link_or_copy(file, folder / file.name)
    except OSError as error:
        raise ModelError(f"Cannot prepare {name}: {error}") from error
    return True


def download_ahead(name: str, entry: Entry, models: Path, progress: Progress = ignore_progress) -> None:
    """The part of `fetch` that needs the network and not llama.cpp."""
    recipe = entry.recipe
    prepared = cache_folder() / "models" / f"{name}-{recipe}"
    try:
        with exclusive(prepared, progress):
            if not _is_sound(models / name, recipe) and not _is_sound(prepared, recipe):
                _gather(entry, cache_folder() / "downloads" / prepared.name, progress)
    except OSError as error:
        raise ModelError(f"Cannot download {name}: {error}") from error


def _is_sound(folder: Path, recipe: str) -> bool:
    try:
        return installed.read_manifest(folder, verify=True).recipe == recipe
    except ModelError:
        return False


def _prepare(name: str, entry: Entry, prepared: Path, progress: Progress) -> None:
    if entry.kind == "chat":
        require_llama_cpp()  # It does the quantizing, so say that it is missing before gigabytes are downloaded.
    sources = cache_folder() / "downloads" / prepared.name
    with staged(prepared) as folder:
        _gather(entry, sources, progress)
        if entry.kind == "chat":
            _build_chat(name, entry, sources, folder, progress)
        elif entry.kind == "encoder":
            _build_encoder(entry, sources, folder, progress)
        else:
            weights = next(file.path for file in entry.files if file.path.endswith(".onnx"))
            shutil.copyfile(sources / weights, folder / installed.ONNX_WEIGHTS)
            shutil.copyfile(sources / "tokenizer.json", folder / installed.ONNX_TOKENIZER)
        manifest = installed.Manifest(
            kind=entry.kind,
            description=entry.description,
            licence=entry.licence,
            files=installed.record_files(folder),
            context_tokens=entry.context_tokens,
            dimensions=entry.dimensions,
            recipe=entry.recipe,
        )
        installed.write_manifest(folder, manifest)
    # The result is cached, and the sources are three times its size.
    shutil.rmtree(sources)


def _gather(entry: Entry, sources: Path, progress: Progress) -> None:
    sources.mkdir(parents=True, exist_ok=True)
    snapshot = _hub_cache() / f"models--{entry.repository.replace('/', '--')}" / "snapshots" / entry.revision
    borrowed = [file for file in entry.files if matches(snapshot / file.path, file)]
    for file in borrowed:
        link = sources / file.path
        link.parent.mkdir(parents=True, exist_ok=True)
        link.unlink(missing_ok=True)
        try:
            link.symlink_to((snapshot / file.path).resolve())
        except OSError:  # On Windows that takes a privilege.
            link_or_copy(snapshot / file.path, link)
    present = sum(path.stat().st_size for path in sources.rglob("*") if path.is_file())
    require_space(sources, int(entry.download_size * (1 + _WORKING_SPACE_FACTOR)) - present)
    for file in entry.files:
        if file not in borrowed:
            download(entry, file, sources / file.path, progress)


def _hub_cache() -> Path:
    """Where Hugging Face's own client keeps its downloads."""
    home = os.environ.get("HF_HOME") or Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "huggingface")
    return Path(os.environ.get("HF_HUB_CACHE") or Path(home, "hub")).expanduser()


def _build_chat(name: str, entry: Entry, sources: Path, folder: Path, progress: Progress) -> None:
    # The gguf package is slow to import, and most runs find the model prepared.
    from pincite.inference.preparation.convert import convert

    unquantized = folder / "bf16.gguf"
    convert(sources, unquantized, name=name, pre_tokenizer=entry.pre_tokenizer, progress=progress)
    quantize(unquantized, folder / installed.CHAT_WEIGHTS, entry.quantization, progress)
    unquantized.unlink()


def _build_encoder(entry: Entry, sources: Path, folder: Path, progress: Progress) -> None:
    from pincite.inference.preparation.encoder_graph import write_graph
    from pincite.inference.preparation.encoder_weights import read_checkpoint, with_adapter

    progress("Merging the adapter", 0, 0)
    adapter = load_trained(entry.adapter).arrays
    write_graph(with_adapter(read_checkpoint(sources), adapter), folder / installed.ONNX_WEIGHTS)
    shutil.copyfile(sources / "tokenizer.json", folder / installed.ONNX_TOKENIZER)
