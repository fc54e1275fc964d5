"""How Windows spells paths and names. Only text is handled here, so it is tested on every system."""

import re
from pathlib import PureWindowsPath

_LONG, _LONG_SHARE = "\\\\?\\", "\\\\?\\UNC\\"
_FORBIDDEN = re.compile(r'[\x00-\x1f<>:"/\\|?*]|[. ]\Z')


def file_name(wanted: str) -> str:
    name = _FORBIDDEN.sub("_", wanted)
    return f"_{name}" if PureWindowsPath(name).is_reserved() else name


def long_spelling(path: str) -> str:
    """Of a normalised, absolute path. Without it a path ends at 260 characters, unless an administrator says so."""
    if path.startswith((_LONG, "\\\\.\\")):
        return path
    return _LONG_SHARE + path[2:] if path.startswith("\\\\") else _LONG + path


def plain_spelling(path: str) -> str:
    if path.startswith(_LONG_SHARE):
        return "\\\\" + path.removeprefix(_LONG_SHARE)
    # A volume that has no drive letter has no other spelling.
    return path.removeprefix(_LONG) if path[len(_LONG) + 1 :].startswith(":") else path
