"""Reads the prompt prefixes ahead. Otherwise a newcomer's first question would wait for them."""

from collections.abc import Sequence
from pathlib import Path

from pincite.inference.chat import Prompt
from pincite.inference.installed import CHAT_WEIGHTS, SHARED_PREFIXES, read_manifest
from pincite.inference.llama.engine import EngineOptions
from pincite.inference.llama.session import Session
from pincite.inference.preparation.fetch import cache_folder
from pincite.system import host


def write_prefixes(model: Path, context_tokens: int, prompts: Sequence[Prompt]) -> None:
    """`model` is the model's folder in the bundle. The states are cached for the next build."""
    sha256 = read_manifest(model).sha256
    # The bundle's kernels keep the model's memory in one of two formats.
    for bfloat_memory in (False, True):
        options = EngineOptions(context_tokens, host.physical_cores(), gpu_layers=0, bfloat_memory=bfloat_memory)
        session = Session(model / CHAT_WEIGHTS, sha256, options, cache_folder() / "prefixes")
        for prompt in prompts:
            session.export_prefix(prompt, model / SHARED_PREFIXES)
