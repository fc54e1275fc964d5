"""Find the files under the paths given, and name them."""

import os
import unicodedata
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from pincite.domain.errors import UsageError
from pincite.domain.library import Failure
from pincite.domain.text import scrub
from pincite.ingest.worker import printable
from pincite.readers.containers import is_litter


class Source(NamedTuple):
    """One path given to `add`."""

    collection: str
    root: Path
    """The folder that the collection is bound to."""
    path: Path
    files: dict[str, Path]
    failures: list[Failure]
    out_of_reach: set[str]
    """Folders that cannot be listed and links that lead nowhere. What they held may only be unplugged."""

    @property
    def prefix(self) -> str:
        return name_of(self.collection, self.root, self.path)


def name_of(collection: str, root: Path, path: Path) -> str:
    name = "/".join([collection, *path.relative_to(root).parts])
    return unicodedata.normalize("NFC", scrub(os.fsencode(name).decode(errors="replace")).replace("\n", " "))


def discover(given: Path, collection: str | None, bound: Mapping[str, Path]) -> Source:
    path = given.expanduser().absolute()
    path = path.resolve() if path.is_dir() else path.parent.resolve() / path.name
    root = path if path.is_dir() else path.parent
    name = collection if collection is not None else root.name or "root"
    if not name.strip() or name in (".", "..") or (collection and any(mark in name for mark in "/\\*#,")):
        raise UsageError(f"{name!r} cannot name a collection: it must not be empty or hold / \\ * # or a comma.")
    if name in bound and root.is_relative_to(bound[name]):
        root = bound[name]
    source = Source(name, root, path, {}, [], set())
    if not path.exists():
        source.failures.append(Failure(str(given), "there is no such file or folder"))
        return source
    for file in _walk(source) if path.is_dir() else [path]:
        document = name_of(name, root, file)
        if document in source.files:
            source.failures.append(
                Failure(printable(file), f"its name cannot be told from that of {source.files[document]}")
            )
        elif not file.is_file():
            source.failures.append(Failure(printable(file), "it is a broken link or not a regular file"))
            source.out_of_reach.add(document)
        else:
            source.files[document] = file
    return source


def _walk(source: Source) -> Iterator[Path]:
    def report(error: OSError) -> None:
        source.failures.append(Failure(printable(error.filename), f"the folder cannot be listed: {error.strerror}"))
        source.out_of_reach.add(name_of(source.collection, source.root, Path(error.filename)))

    folder = source.path
    visited = {folder}
    for parent, folders, files in os.walk(folder, onerror=report, followlinks=True):
        # A link back into the tree would add its files twice, or never end.
        kept = []
        for name in sorted(name for name in folders if not is_litter(name)):
            child = Path(parent, name)
            target = child.resolve()
            loops = child.is_symlink() and (target.is_relative_to(folder) or folder.is_relative_to(target))
            if not loops and target not in visited:
                visited.add(target)
                kept.append(name)
        folders[:] = kept
        yield from (Path(parent, name) for name in sorted(files) if not is_litter(name))
