"""Puts the chosen models into the bundle."""

from pathlib import Path

from bundle.commands import BuildError
from bundle.components import Component
from bundle.prefixes import write_prefixes
from pincite.answering.chat.prefixes import all_prompts
from pincite.inference.catalogue import needed_models, read_catalogue
from pincite.inference.installed import MANIFEST, read_manifest
from pincite.inference.models import model_status, models_folder
from pincite.inference.preparation.fetch import fetch
from pincite.inference.preparation.staging import link_or_copy


def choose_models(names: list[str]) -> list[str]:
    catalogue = read_catalogue()
    for name in names:
        if name not in catalogue and model_status(name).status == "missing":
            raise BuildError(f"There is no model named {name!r}. `pincite models list` shows the names.")
    defaults = [name for name, entry in catalogue.items() if entry.default]
    return list(dict.fromkeys([*(names or defaults), *needed_models()]))


def write_model(name: str, folder: Path) -> Component:
    entry = read_catalogue().get(name)
    if entry:
        fetch(name, entry, models_folder())
    source, target = models_folder() / name, folder / name
    # Fetching has checked the checksums of a catalogue model.
    manifest = read_manifest(source, verify=not entry)
    target.mkdir(parents=True)
    for file in (MANIFEST, *manifest.files):
        link_or_copy(source / file, target / file)
    if entry and entry.kind == "chat" and entry.default:
        print("Reading its prompts, which takes a few minutes the first time.", flush=True)
        write_prefixes(target, entry.context_tokens, all_prompts())
    if entry:
        source_name, version, package = "huggingface", entry.revision, entry.repository
    else:
        source_name, version, package = "generic", manifest.sha256[:12], name
    purl = f"pkg:{source_name}/{package}@{version}"
    return Component(source_name, name, version, purl, manifest.licence, manifest.sha256, kind="machine-learning-model")
