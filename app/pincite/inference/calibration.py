"""What a self-test found out about a model, and where that is kept."""

from contextlib import suppress
from pathlib import Path

import msgspec

from pincite.domain.errors import ModelError
from pincite.domain.settings import Models
from pincite.inference.installed import Calibration, read_manifest
from pincite.inference.models import models_folder
from pincite.system.files import write_atomically

_FILE = "calibration.json"


def calibration_for(models: Models, home: Path) -> Calibration | None:
    """`doctor`'s, or else that of the import."""
    with suppress(OSError, ModelError, msgspec.DecodeError, UnicodeDecodeError):
        subject, found = msgspec.json.decode((home / _FILE).read_bytes(), type=tuple[str, Calibration])
        if subject == _subject(models):
            return found
    with suppress(ModelError):
        return None if models.server else read_manifest(models_folder() / models.chat).calibration
    return None


def keep_calibration(models: Models, home: Path, calibration: Calibration) -> None:
    write_atomically(home / _FILE, msgspec.json.encode((_subject(models), calibration)))


def forget_calibration(home: Path) -> None:
    (home / _FILE).unlink(missing_ok=True)


def _subject(models: Models) -> str:
    if models.server:
        return f"{models.server} {'openai' if models.speaks_openai else 'llama.cpp'} {models.server_model}"
    return read_manifest(models_folder() / models.chat).sha256
