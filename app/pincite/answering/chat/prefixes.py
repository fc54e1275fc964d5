"""The prompts, one file each in `prompts/`. Their examples are invented.

`system` and `examples` are the fixed prefix. `request` follows the user's text.
"""

from functools import cache
from importlib.resources import files

import msgspec

from pincite.inference.chat import Prompt

_FOLDER = files(__package__).joinpath("prompts")


class _File(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    system: str = ""
    examples: tuple[tuple[str, str], ...] = ()
    request: str = ""


@cache
def _read(name: str) -> _File:
    return msgspec.toml.decode(_FOLDER.joinpath(f"{name}.toml").read_bytes(), type=_File)


def prompt(name: str, user: str = "") -> Prompt:
    file = _read(name)
    return Prompt(file.system, file.examples, "\n".join(filter(None, [user, file.request])), name)


@cache
def agent_instructions() -> str:
    """Only a capable model reads these, so their state does not come with the default one."""
    return _FOLDER.joinpath("agent.md").read_text(encoding="utf-8").strip()


def all_prompts() -> list[Prompt]:
    """One for each different prefix."""
    prompts = (
        prompt(name.removesuffix(".toml"))
        for name in sorted(file.name for file in _FOLDER.iterdir())
        if name.endswith(".toml")
    )
    return list({(one.system, one.examples): one for one in prompts}.values())
