"""The site's settings, read from settings.toml. An unknown key is an error, and a retired one is ignored."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from pincite.domain.dates import MONTHS
from pincite.domain.errors import PinciteError
from pincite.domain.holidays import public_holidays
from pincite.domain.server_address import parse_server_address
from pincite.domain.text import saved_text

Count = Annotated[int, Meta(ge=1)]
Share = Annotated[float, Meta(ge=0, le=1)]

_RETIRED = {
    "models": {"server_evidence_tokens"},
    "fast": {"evidence_share", "least_coverage"},
    "deep": {"evidence_share", "least_coverage"},
}
_FORMER_LIMITS = {
    "fast": {"max_steps": 3, "max_seconds": 90, "max_tokens": 1500},
    "deep": {"max_steps": 30, "max_seconds": 240, "max_tokens": 4000},
}


class _Section(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    pass


class Models(_Section, frozen=True):
    chat: str = "smollm3-3b"
    embedder: str = "minilm-l6"
    threads: Annotated[int, Meta(ge=0)] = 0
    gpu_layers: int | None = None
    server: str = ""
    """A model server on this machine that answers in place of `chat`. Empty means none."""
    server_protocol: Literal["auto", "llama.cpp", "openai"] = "auto"
    server_model: str = ""
    """Which of an OpenAI-compatible server's models answers. Empty means its only one."""
    server_context_tokens: Annotated[int, Meta(ge=2048)] = 32_768
    """The context of an OpenAI-compatible server's model. Ollama is asked for this much."""
    profile: str = ""
    """How much freedom the model gets. Empty means the choice of the catalogue or the self-test, or `small`."""

    def __post_init__(self) -> None:
        if self.server:
            parse_server_address(self.server)

    @property
    def speaks_openai(self) -> bool:
        if self.server_protocol == "auto":
            return bool(self.server_model) or self.server.rstrip("/").endswith("/v1")
        return self.server_protocol == "openai"


class Firm(_Section, frozen=True):
    name: str = ""
    """Whom "we" and "our" mean in a question."""
    year_end: str = ""
    """The month with which its financial year ends, such as "March". Empty leaves it to its annual reports."""
    country: str = ""
    """Whose public holidays are no business days, such as "FR", "US-NY" or "GB-ENG"."""

    def __post_init__(self) -> None:
        public_holidays(self.country)
        if self.year_end and not self.year_end_month:
            raise ValueError('`year_end` must name a month, such as "March" or "31 March"')

    @property
    def year_end_month(self) -> int:
        return next((number for number, month in enumerate(MONTHS, 1) if month in self.year_end.lower()), 0)


class Watch(_Section, frozen=True):
    folder: str
    owner: str = ""
    """Whose rights in the policy apply. Empty means the account that runs Pincite."""
    collection: str | None = None

    def __post_init__(self) -> None:
        if "\0" in self.folder or not Path(self.folder).is_absolute():
            raise ValueError("`folder` must be a full path")


class Adding(_Section, frozen=True):
    vectors: bool | None = None
    """Whether `add` stores vectors. Left out, it does if the library has some."""
    watch: tuple[Watch, ...] = ()
    watch_seconds: Annotated[float, Meta(ge=0.1, le=86_400)] = 60


class Cluster(_Section, frozen=True):
    """Files in PEM for `add --scheduler`, which is off without them."""

    authority: str = ""
    certificate: str = ""
    key: str = ""


class Chunking(_Section, frozen=True):
    passage_characters: Annotated[int, Meta(ge=200, le=4000)] = 700


class Ranking(_Section, frozen=True):
    candidate_pages: Count = 40
    vector_weight: Share = 0.3


class Routing(_Section, frozen=True):
    escalate: bool = True
    least_seconds_to_investigate: Annotated[float, Meta(ge=0)] = 10


class Lane(_Section, frozen=True):
    """A limit of 0 is left to the model's profile."""

    max_steps: Annotated[int, Meta(ge=0)] = 0
    max_seconds: Annotated[float, Meta(ge=0)] = 0
    max_tokens: Annotated[int, Meta(ge=0)] = 0


class Settings(_Section, frozen=True):
    models: Models = Models()
    firm: Firm = Firm()
    adding: Adding = Adding()
    cluster: Cluster = Cluster()
    chunking: Chunking = Chunking()
    ranking: Ranking = Ranking()
    routing: Routing = Routing()
    fast: Lane = Lane()
    deep: Lane = Lane()
    sensitive: dict[str, str] = {}
    """The site's own classes of sensitive text, as RE2 patterns by name."""


def read_toml(path: Path) -> dict[str, Any]:
    """A file as Notepad may have saved it."""
    try:
        return tomllib.loads(saved_text(path.read_bytes()))
    except (OSError, UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise PinciteError(f"{path} cannot be read: {error}") from error


def _migrated(written: dict[str, Any]) -> dict[str, Any]:
    """A section with a retired key was copied from 0.1.0's defaults, so a limit that still has its value then was
    never chosen. Kept, it would leave a capable model no room to investigate.
    """
    for name, retired in _RETIRED.items():
        if isinstance(section := written.get(name), dict) and retired & section.keys():
            former = _FORMER_LIMITS.get(name, {})
            written[name] = {
                key: value for key, value in section.items() if key not in retired and former.get(key) != value
            }
    return written


def load_settings(home: Path) -> Settings:
    path = home / "settings.toml"
    if not path.exists():
        return Settings()
    merged = msgspec.to_builtins(Settings())
    for key, value in _migrated(read_toml(path)).items():
        merged[key] = merged[key] | value if key in merged and isinstance(value, dict) else value
    try:
        return msgspec.convert(merged, Settings)
    except msgspec.ValidationError as error:
        raise PinciteError(f"{path}: {error}") from error
