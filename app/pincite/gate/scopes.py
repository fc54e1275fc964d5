"""Which names a document, a folder or a glob means."""

from collections.abc import Sequence
from fnmatch import fnmatchcase


def in_scope(name: str, scope: Sequence[str]) -> bool:
    """A scope entry is a document, a folder, or a glob over the whole name or the file name."""
    file_name = name.rpartition("/")[2]
    return not scope or any(
        entry in (name, file_name)
        or name.startswith(entry.rstrip("/") + "/")
        or fnmatchcase(name, entry)
        or fnmatchcase(name, entry.replace("/**/", "/"))
        or fnmatchcase(file_name, entry)
        for entry in scope
    )
