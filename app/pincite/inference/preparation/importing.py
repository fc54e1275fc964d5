"""Installs a GGUF chat model that the user already has."""

import hashlib
import re
import tempfile
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from pincite.domain.errors import ModelError, UsageError
from pincite.inference import installed
from pincite.inference.catalogue import read_catalogue
from pincite.inference.chat import ChatModel, Prompt
from pincite.inference.llama import require_llama_cpp
from pincite.inference.llama_chat import LlamaChat
from pincite.inference.preparation.progress import Progress, ignore_progress
from pincite.inference.preparation.staging import exclusive, require_space, staged
from pincite.system import host

_LEAST_CONTEXT_TOKENS = 4096
_CONTEXT_TOKENS_TO_LEAD = 16_384
_NAME = re.compile(r"[a-z0-9][a-z0-9._-]{0,99}")
_SHARD = re.compile(r"-\d{5}-of-(?!00001)\d{5}$")


def import_model(
    file: Path,
    models: Path,
    *,
    name: str | None = None,
    context_tokens: int | None = None,
    progress: Progress = ignore_progress,
    self_test: Callable[[ChatModel], installed.Calibration] | None = None,
) -> str:
    """Copy the model in, replacing an imported one of the same name, and return that name."""
    name = _checked_name(name or re.sub(r"[^a-z0-9._-]+", "-", file.stem.lower()).strip("-._"))
    try:
        _check_format(file)
        manifest = _describe(file, context_tokens)
        with exclusive(models / name, progress), staged(models / name) as folder:
            manifest.files[installed.CHAT_WEIGHTS] = _copy(file, folder / installed.CHAT_WEIGHTS, progress)
            progress("Trying the model", 0, 0)
            calibration = _try_out(name, folder, manifest, self_test)
            if calibration and calibration.profile == "small" and context_tokens is None:
                manifest = replace(manifest, context_tokens=min(manifest.context_tokens, _LEAST_CONTEXT_TOKENS))
            installed.write_manifest(folder, replace(manifest, calibration=calibration))
    except OSError as error:
        raise ModelError(f"Cannot import {file}: {error}") from error
    return name


def _checked_name(name: str) -> str:
    if not _NAME.fullmatch(name) or name.endswith((".toml", ".md")):
        raise UsageError(f"{name!r} cannot name a model. Give --name in lower-case letters, digits, '.', '_' and '-'.")
    if name in read_catalogue():
        raise UsageError(f"{name!r} is the name of a model in the catalogue. Give another with --name.")
    return name


def _check_format(file: Path) -> None:
    if not file.is_file():
        raise ModelError(f"{file} is not a file." if file.exists() else f"{file} does not exist.")
    with file.open("rb") as stream:
        if stream.read(4) != b"GGUF":
            raise ModelError(f"{file} is not a GGUF file.")
    if _SHARD.search(file.stem):
        raise ModelError(f"{file} is one part of a split model. Join the parts with `llama-gguf-split --merge`.")


def _describe(file: Path, wanted: int | None) -> installed.Manifest:
    require_llama_cpp()
    from pincite.inference.llama.prompting import PromptEncoder
    from pincite.inference.llama.vocabulary import Vocabulary

    vocabulary = Vocabulary(file)
    trained = vocabulary.metadata(f"{vocabulary.metadata('general.architecture')}.context_length")
    longest = int(trained) if trained.isdecimal() else wanted or _CONTEXT_TOKENS_TO_LEAD
    context_tokens = min(_CONTEXT_TOKENS_TO_LEAD, longest) if wanted is None else wanted
    if not 0 < context_tokens <= longest:
        raise UsageError(f"--context-tokens must be from 1 to the model's own limit of {longest:,}.")
    # Fail on a bad template now, not after copying gigabytes.
    PromptEncoder(vocabulary, context_tokens)
    return installed.Manifest(
        kind="chat",
        description=_printable(vocabulary.metadata("general.name") or file.name),
        licence=_printable(vocabulary.metadata("general.license") or "unknown"),
        files={},
        context_tokens=context_tokens,
    )


def _printable(text: str) -> str:
    return "".join(filter(str.isprintable, text))


def _copy(source: Path, target: Path, progress: Progress) -> installed.FileRecord:
    total, done, digest = source.stat().st_size, 0, hashlib.sha256()
    require_space(target.parent, total)
    with source.open("rb") as reader, target.open("wb") as writer:
        while chunk := reader.read(1 << 22):
            digest.update(chunk)
            done += writer.write(chunk)
            progress("Copying", done, total)
    return installed.FileRecord(done, digest.hexdigest())


def _try_out(
    name: str,
    folder: Path,
    manifest: installed.Manifest,
    self_test: Callable[[ChatModel], installed.Calibration] | None,
) -> installed.Calibration | None:
    with tempfile.TemporaryDirectory() as cache:
        # Whether the file is sound does not depend on the card's memory. Whether the model can lead in time does.
        layers = None if self_test else 0
        model = LlamaChat(name, folder, manifest, threads=host.physical_cores(), gpu_layers=layers, cache=Path(cache))
        model.generate(Prompt("Be brief.", (), "Hello"), max_tokens=1)
        return self_test(model) if self_test else None
