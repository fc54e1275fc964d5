"""A dark and a light theme, and the user's choice between sessions."""

import contextlib
import os
from pathlib import Path

import platformdirs
from textual.theme import Theme

MARK_COLOURS = {"mark": "#f5d547", "mark-text": "#1a1a1a"}
DARK = Theme(
    "pincite-dark",
    primary="#5b9bd5",
    secondary="#a58bd6",
    accent="#e0b04c",
    success="#62b886",
    warning="#e0a04c",
    error="#e06c75",
    foreground="#dde1e7",
    background="#15181e",
    surface="#1d2129",
    panel="#272d38",
    variables={"block-cursor-background": "#2f4d6e", "block-cursor-text-style": "none"},
)
LIGHT = Theme(
    "pincite-light",
    primary="#1f5fa6",
    secondary="#6b46b0",
    accent="#9a5b00",
    success="#1e7a48",
    warning="#a35f00",
    error="#b3261e",
    foreground="#1f242c",
    background="#f4f2ed",
    surface="#ffffff",
    panel="#e2dfd7",
    dark=False,
    variables={
        "block-cursor-background": "#c9def5",
        "block-cursor-foreground": "#1f242c",
        "block-cursor-text-style": "none",
    },
)


def _file() -> Path:
    return platformdirs.user_config_path("pincite") / "theme"


def remembered() -> str:
    """The last theme chosen, or else one that suits the terminal's background."""
    try:
        return _file().read_text(encoding="utf-8").strip()
    except (OSError, UnicodeDecodeError):
        return LIGHT.name if os.environ.get("COLORFGBG", "").rpartition(";")[2] in ("7", "15") else DARK.name


def remember(name: str) -> None:
    with contextlib.suppress(OSError):
        if name != remembered():
            _file().parent.mkdir(parents=True, exist_ok=True)
            _file().write_text(name + "\n", encoding="utf-8")
