"""How much freedom each model gets."""

from functools import cache
from importlib.resources import files

import msgspec

from pincite.domain.errors import PinciteError
from pincite.domain.settings import Models
from pincite.inference.catalogue import read_catalogue
from pincite.inference.installed import Calibration


class Profile(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """profiles.toml explains the fields."""

    candidates: int
    moves: int
    sections: int
    row_margin: float
    verdict_margin: float
    support_margin: float
    calls_tools: bool


@cache
def _profiles() -> dict[str, Profile]:
    text = files("pincite.inference").joinpath("profiles.toml").read_bytes()
    return msgspec.toml.decode(text, type=dict[str, Profile])


def profile_for(models: Models, calibration: Calibration | None = None) -> Profile:
    """A self-test can only raise the margins: it is too short to show that a lower one is safe."""
    entry = None if models.server else read_catalogue().get(models.chat)
    name = models.profile or (entry.profile if entry else calibration.profile if calibration else "small")
    if name not in _profiles():
        raise PinciteError(f"settings.toml: models.profile is {name!r}, but must be {' or '.join(_profiles())}.")
    profile = _profiles()[name]
    if calibration is None:
        return profile
    return msgspec.structs.replace(
        profile,
        row_margin=max(profile.row_margin, calibration.row_margin),
        verdict_margin=max(profile.verdict_margin, calibration.support_margin),
        support_margin=max(profile.support_margin, calibration.support_margin),
    )
