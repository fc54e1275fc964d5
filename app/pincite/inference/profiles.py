"""How much freedom each model gets."""

from functools import cache
from importlib.resources import files

import msgspec
from msgspec.structs import replace

from pincite.domain.errors import PinciteError
from pincite.domain.settings import Lane, Models, Settings
from pincite.inference.catalogue import read_catalogue
from pincite.inference.installed import Calibration


class Profile(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """profiles.toml explains the fields."""

    calls_tools: bool
    fast: Lane
    deep: Lane

    def completing(self, settings: Settings) -> Settings:
        """The settings, with this profile's limits wherever they give none."""
        return replace(settings, fast=completed(settings.fast, self.fast), deep=completed(settings.deep, self.deep))


def completed(chosen: Lane, usual: Lane) -> Lane:
    return replace(
        chosen,
        max_steps=chosen.max_steps or usual.max_steps,
        max_seconds=chosen.max_seconds or usual.max_seconds,
        max_tokens=chosen.max_tokens or usual.max_tokens,
    )


@cache
def _profiles() -> dict[str, Profile]:
    text = files("pincite.inference").joinpath("profiles.toml").read_bytes()
    return msgspec.toml.decode(text, type=dict[str, Profile])


def profile_for(models: Models, calibration: Calibration | None = None) -> Profile:
    entry = None if models.server else read_catalogue().get(models.chat)
    name = models.profile or (entry.profile if entry else calibration.profile if calibration else "small")
    if name not in _profiles():
        raise PinciteError(f"settings.toml: models.profile is {name!r}, but must be {' or '.join(_profiles())}.")
    return _profiles()[name]
