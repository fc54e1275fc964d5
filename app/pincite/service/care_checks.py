"""`doctor`'s checks of the machine. They open no document, so they also run when the gate is closed."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pincite.domain.care import Diagnosis
from pincite.domain.errors import ModelError, PinciteError, PolicyError, TraceError
from pincite.domain.settings import Models, load_settings
from pincite.inference.calibration import forget_calibration, keep_calibration
from pincite.inference.catalogue import OWN_EMBEDDER, Kind, needed_models, read_catalogue
from pincite.inference.chat import ChatModel, Prompt
from pincite.inference.llama import kernel_name
from pincite.inference.models import load_configured_chat, model_status
from pincite.inference.trained import load_trained, trained_names
from pincite.readers.cards.preamble import party_model
from pincite.retrieval.glossary import Glossary
from pincite.system import host

_GB = 10**9
_MEMORY_NEEDED = 4 * _GB
_LEAST_DISK = _GB // 20
_BEHIND_THE_GATE = ("store", "originals", "index", "vectors", "policy", "trace")


def examine_machine(home: Path, *, quick: bool) -> Iterator[Diagnosis]:
    try:
        models = load_settings(home).models
        Glossary(home / "glossary.toml")
        yield Diagnosis("settings", "ok", "They are valid.")
    except (PinciteError, OSError) as error:
        models = Models()
        remedy = "Correct the file, or move it aside for the defaults. The checks below assume those."
        yield Diagnosis("settings", "failed", str(error), remedy)
    yield (cpu := _cpu())
    if cpu.status == "failed":  # Loading llama.cpp would end the process.
        yield Diagnosis("chat model", "skipped", "It cannot run on this processor.")
    else:
        yield _chat(models, home, quick)
    yield _model("search model", models.embedder, "embedder", quick)
    yield _trained(quick)
    yield _disk(home)
    yield _folder(home)


def examine_unopened(home: Path, error: Exception, *, quick: bool) -> list[Diagnosis]:
    """For when `error` kept Pincite from starting at all."""
    found = [*examine_machine(home, quick=quick), *closed_gate(error)]
    if all(each.message != str(error) for each in found):
        found.insert(0, Diagnosis("start", "failed", str(error), "Mend that and any failure below."))
    return found


def closed_gate(error: Exception) -> list[Diagnosis]:
    """What can be said about the library when no call gets through."""
    skipped = [Diagnosis(check, "skipped", "Mend the failures, then run this again.") for check in _BEHIND_THE_GATE]
    if isinstance(error, PolicyError):
        remedy = "Correct policy.csv in an editor. If it is empty, missing or locks you out: pincite policy recover"
        cause = Diagnosis("policy", "failed", str(error), remedy)
    elif isinstance(error, TraceError):
        cause = Diagnosis("trace", "failed", str(error), "Check the disk, the folder's rights and the signing key.")
    else:
        return skipped
    return [cause if each.check == cause.check else each for each in skipped]


def _cpu() -> Diagnosis:
    if missing := host.missing_cpu_features():
        remedy = "Use a newer machine. In a virtual one, pass the host's processor features through."
        return Diagnosis("cpu", "failed", f"The processor lacks {', '.join(missing)}, which the model needs.", remedy)
    memory = host.memory_bytes()
    message = f"Cores: {host.available_cores()}. Memory: {memory / _GB:.1f} GB."
    if memory < _MEMORY_NEEDED:
        return Diagnosis("cpu", "warning", message, f"The default model needs {_MEMORY_NEEDED // _GB} GB. Add memory.")
    return Diagnosis("cpu", "ok", message)


def _trained(quick: bool) -> Diagnosis:
    check = "trained models"
    try:
        count = len([*map(load_trained, trained_names()), party_model()])
    except ModelError as error:
        return Diagnosis(check, "failed", str(error), "Install Pincite again.")
    statuses = (_model(check, name, read_catalogue()[name].kind, quick) for name in needed_models())
    sound = Diagnosis(check, "ok", f"All {count} are installed{'' if quick else ' and match their checksums'}.")
    return next((status for status in statuses if status.status != "ok"), sound)


def _model(check: str, name: str, kind: Kind, quick: bool) -> Diagnosis:
    model = model_status(name, verify=not quick)
    remedy = "Run `pincite models import FILE`, or name a model from `pincite models list` in settings.toml."
    if name in read_catalogue():
        remedy = f"Run `pincite models fetch {name}`. With no network, install the bundle again."
    if model.status != "installed":
        message = f"{name} is {model.status}{f': {model.problem}' if model.problem else ''}."
        is_optional = kind == "embedder" and model.status == "missing" and name != OWN_EMBEDDER
        return Diagnosis(check, "warning" if is_optional else "failed", message, remedy)
    if model.kind != kind:
        return Diagnosis(check, "failed", f"{name} is not a {check}.", f"Correct `{kind}` in settings.toml.")
    message = f"{name} is installed{'' if quick else ' and matches its checksums'}."
    if kind == "chat":
        try:
            message += f" It runs on the {kernel_name()} kernel."
        except ModelError as error:
            return Diagnosis(check, "failed", str(error), "Install Pincite again.")
    return Diagnosis(check, "ok", message)


def _chat(models: Models, home: Path, quick: bool) -> Diagnosis:
    """A catalogue's model needs no self-test: its checksums are known, and its profile was measured."""
    if not models.server:
        files = _model("chat model", models.chat, "chat", quick)
        if quick or files.status != "ok" or models.chat in read_catalogue():
            return files
    try:
        chat = load_configured_chat(models, cache=home / "prefixes")
        chat.choose(Prompt("Answer Yes or No.", (), "Ready?"), ["Yes", "No"])
    except ModelError as error:
        remedy = "Mend the server, or take `server` out of settings.toml to use the installed model."
        return Diagnosis("chat model", "failed", str(error), remedy if models.server else "Import it again.")
    message = f"{chat.name} answers.{' Document text is sent to it.' * bool(models.server)}"
    return Diagnosis("chat model", "ok", message) if quick else _calibrated(chat, models, home, message)


def _calibrated(chat: ChatModel, models: Models, home: Path, message: str) -> Diagnosis:
    from pincite.service.self_test import self_test

    try:
        calibration = self_test(chat)
        keep_calibration(models, home, calibration)
    except ModelError as error:
        with suppress(OSError):
            forget_calibration(home)
        return Diagnosis("chat model", "failed", str(error), "Name another model in settings.toml.")
    except OSError as error:
        return Diagnosis("chat model", "warning", f"The self-test cannot be kept: {error}", "Check the data folder.")
    if calibration.has_odds or not models.speaks_openai:
        return Diagnosis("chat model", "ok", f"{message} {calibration}")
    message += f" {calibration} It shows no doubt, so a doubtful Yes or No counts as much as a sure one."
    return Diagnosis("chat model", "warning", message, "Use a server that returns `logprobs`.")


def _disk(home: Path) -> Diagnosis:
    free = shutil.disk_usage(next(folder for folder in (home, *home.parents) if os.path.exists(folder))).free
    # A backup and a purge each copy the database.
    database = home / "library.duckdb"
    wanted = _GB + (database.stat().st_size if os.path.exists(database) else 0)
    message = f"{free / _GB:,.1f} GB are free."
    if free >= wanted:
        return Diagnosis("disk", "ok", message)
    remedy = f"Keep {wanted / _GB:.1f} GB free. On a full disk the trace cannot be written, so nothing is answered."
    return Diagnosis("disk", "warning" if free >= _LEAST_DISK else "failed", message, remedy)


def _folder(home: Path) -> Diagnosis:
    closing = host.command_to_close(home)
    if not os.path.isdir(home):
        remedy = "Set PINCITE_HOME to a folder that this account may create or use."
        return Diagnosis("folder", "failed", f"{home} is not a folder that can be reached.", remedy)
    if not _is_usable(home):
        remedy = f"If it is shared, start its service. Otherwise run Pincite as its owner, after: {closing}"
        return Diagnosis("folder", "failed", f"{home} is closed to this account.", remedy)
    if barred := next((path for path in _paths(home) if not _is_usable(path)), None):
        return Diagnosis("folder", "failed", f"This account cannot read and write {barred}.", host.advice_to_own(home))
    if admitted := host.others_admitted(home):
        message = f"Other accounts can enter {home} ({admitted}), and the policy does not bind them there."
        return Diagnosis("folder", "warning", message, f"Run: {closing}")
    return Diagnosis("folder", "ok", f"{home} is private to one account.")


def _paths(home: Path) -> Iterator[Path]:
    for folder, folders, files in os.walk(home):
        folders[:] = [name for name in folders if name not in ("models", "lost+found")]
        yield from (Path(folder, name) for name in (*folders, *files))


def _is_usable(path: Path) -> bool:
    """Pincite never writes a site's own TOML files. A file that has gone meanwhile was another process's draft."""
    needed = os.R_OK if path.suffix == ".toml" else os.R_OK | os.W_OK
    return os.access(path, needed | (os.X_OK if os.path.isdir(path) else 0)) or not os.path.exists(path)
