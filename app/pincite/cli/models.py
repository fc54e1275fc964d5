"""`pincite models`. Imports are inside the functions so that `pincite --help` stays fast."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path


def register(commands: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    models = commands.add_parser("models", help="list, fetch or import models")
    actions = models.add_subparsers(dest="models_action", metavar="ACTION", required=True)

    listing = actions.add_parser("list", help="show the known models and which are installed")
    listing.add_argument("--verify", action="store_true", help="also check the checksums of installed models")
    listing.set_defaults(run=_list)

    fetching = actions.add_parser("fetch", help="download and prepare models; the only use of the network")
    fetching.add_argument("names", nargs="*", metavar="NAME", help="default: the chat model, embedder and encoders")
    fetching.add_argument("--download-only", action="store_true", help="leave the preparing for a later fetch")
    fetching.set_defaults(run=_fetch)

    importing = actions.add_parser("import", help="install a GGUF chat model from a file")
    importing.add_argument("file", type=Path, metavar="FILE")
    importing.add_argument("--name", help="default: the file's name")
    importing.add_argument("--context-tokens", type=int, metavar="N", help="the longest prompt and reply together")
    importing.add_argument("--skip-self-test", action="store_true", help="accept it without seeing that it can answer")
    importing.set_defaults(run=_import)

    for action in (listing, fetching, importing):
        action.add_argument("--json", action="store_true", help="print JSON")


def _list(args: argparse.Namespace) -> int:
    from pincite.inference.models import list_models, models_folder

    models = list_models(verify=args.verify)
    if args.json:
        _print_json(models)
    else:
        width = max(len(model.name) for model in models)
        print(f"Models in {models_folder()}")
        for model in models:
            size = f"{model.size / 1e6:,.0f} MB" + (" to fetch" if model.status == "missing" else "")
            note = model.problem or f"{model.description} ({model.licence})"
            print(f"  {model.name:{width}}  {model.status:9}  {size:>17}  {note}")
    return int(args.verify and any(model.status == "damaged" for model in models))


def _fetch(args: argparse.Namespace) -> int:
    from pincite.domain.errors import UsageError
    from pincite.inference.catalogue import read_catalogue
    from pincite.inference.models import model_status, models_folder
    from pincite.inference.preparation.fetch import download_ahead, fetch

    catalogue = read_catalogue()
    names = args.names or [name for name, entry in catalogue.items() if entry.default]
    if unknown := [name for name in names if name not in catalogue]:
        raise UsageError(
            f"The catalogue has no model {unknown[0]!r}. Choose from {', '.join(catalogue)}, "
            "or use `pincite models import FILE`."
        )
    # Smallest first, so that search works while the chat model is still on its way.
    for name in sorted(set(names), key=lambda name: catalogue[name].download_size):
        with _progress() as progress:
            if args.download_only:
                download_ahead(name, catalogue[name], models_folder(), progress)
                continue
            changed = fetch(name, catalogue[name], models_folder(), progress)
        if not args.json:
            print(f"{name} is {'now' if changed else 'already'} installed in {models_folder() / name}", flush=True)
        if catalogue[name].kind == "chat" and catalogue[name].default:
            _read_prefixes(name)
    if args.json:
        _print_json([model_status(name) for name in names])
    return 0


def _read_prefixes(name: str) -> None:
    """Otherwise the first questions in each data folder would wait for this."""
    from pincite.answering.chat.prefixes import all_prompts
    from pincite.inference.chat import Preparable
    from pincite.inference.installed import SHARED_PREFIXES
    from pincite.inference.models import load_chat, models_folder

    folder = models_folder() / name / SHARED_PREFIXES
    chat = load_chat(name, cache=folder)
    sizes = {prompt: len(repr(prompt)) for prompt in all_prompts()}
    assert isinstance(chat, Preparable)
    last_used = {file: file.stat().st_mtime_ns for file in folder.glob("*.prefix")}
    with _progress() as progress:
        done = 0
        for prompt, size in sizes.items():
            chat.prepare(prompt, partial(progress, "Reading the prompts", done, sum(sizes.values())), bool)
            done += size
    # Reading a state touches its file. The rest are of an earlier release's prompts, and may take a gigabyte.
    for file, before in last_used.items():
        with suppress(OSError):
            if file.stat().st_mtime_ns == before:
                file.unlink()


def _import(args: argparse.Namespace) -> int:
    from pincite.inference.installed import read_manifest
    from pincite.inference.models import model_status, models_folder
    from pincite.inference.preparation.importing import import_model
    from pincite.service.self_test import self_test

    with _progress() as progress:
        name = import_model(
            args.file,
            models_folder(),
            name=args.name,
            context_tokens=args.context_tokens,
            progress=progress,
            self_test=None if args.skip_self_test else self_test,
        )
    if args.json:
        _print_json(model_status(name))
    else:
        print(f"{name} is now installed in {models_folder() / name}. To use it, name it in settings.toml.")
        if calibration := read_manifest(models_folder() / name).calibration:
            print(calibration)
    return 0


def _print_json(value: object) -> None:
    import msgspec

    print(msgspec.json.format(msgspec.json.encode(value)).decode())


@contextmanager
def _progress() -> Iterator[Callable[[str, int, int], None]]:
    """Show a bar for each step on a terminal, and a line for each quarter of a step in a log."""
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    name = progress.TextColumn("{task.description}", markup=False)
    columns = (name, progress.BarColumn(), progress.DownloadColumn(), progress.TimeRemainingColumn())
    bars = progress.Progress(*columns, console=console, transient=True)
    tasks: dict[str, progress.TaskID] = {}
    logged: set[tuple[str, int]] = set()

    def draw(step: str, done: int, total: int) -> None:
        if step not in tasks:
            tasks[step] = bars.add_task(step, total=total or None, completed=done)
        bars.update(tasks[step], completed=done)

    def log(step: str, done: int, total: int) -> None:
        quarter = (step, 4 * done // max(total, 1))
        if quarter not in logged:
            logged.add(quarter)
            print(f"{step}: {done / total:.0%}" if total else step, file=sys.stderr, flush=True)

    if console.is_terminal:
        with bars:
            yield draw
    else:
        yield log
