"""Find the files under the paths given, and name them. Only `survey` touches the disk: it runs as the caller."""

import os
import unicodedata
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePath
from typing import NamedTuple

from msgspec import Struct

from pincite.domain.errors import UsageError
from pincite.domain.library import Failure
from pincite.domain.text import scrub
from pincite.ingest.worker import printable
from pincite.readers.containers import is_litter
from pincite.system import host


class Listing(Struct, frozen=True):
    """What the caller found at one path given to `add`. The paths are pure, since they may be another account's."""

    path: PurePath
    is_folder: bool
    files: list[PurePath]
    failures: list[Failure]
    out_of_reach: list[PurePath]
    """Folders that cannot be listed and links that lead nowhere. What they held may only be unplugged."""


class AddOrder(Struct, frozen=True):
    listings: list[Listing]
    collection: str | None = None
    text_only: bool = False
    password: str | None = None
    force_ocr: bool = False
    reread: bool = False
    scheduler: str | None = None


class Source(NamedTuple):
    """A listing under the names that the library gives it."""

    collection: str
    root: PurePath
    """The folder that the collection is bound to."""
    prefix: str
    files: dict[str, PurePath]
    failures: list[Failure]
    out_of_reach: set[str]


def shown(path: PurePath | str) -> str:
    return printable(os.fsencode(path))


def survey(given: Path) -> Listing:
    path = host.long_path(given.expanduser().absolute())
    is_folder = os.path.isdir(path)
    path = Path(os.path.realpath(path if is_folder else path.parent), *([] if is_folder else [path.name]))
    path = host.plain_path(path)
    listing = Listing(path, is_folder, [], [], [])
    try:
        host.long_path(path).stat()
    except OSError as error:
        closed = isinstance(error, PermissionError)
        reason = f"it cannot be opened: {error.strerror}" if closed else "there is no such file or folder"
        return Listing(Path(os.path.normpath(path)), False, [], [Failure(shown(given), reason)], [])
    for file in _walk(host.long_path(path), listing) if is_folder else [path]:
        if os.path.isfile(host.long_path(file)):
            listing.files.append(file)
        else:
            listing.failures.append(Failure(shown(file), "it is a broken link or not a regular file"))
            listing.out_of_reach.append(file)
    return listing


def named(listing: Listing, collection: str | None, bound: Mapping[str, PurePath]) -> Source:
    root = listing.path if listing.is_folder else listing.path.parent
    _require_plain(listing, root)
    name = collection if collection is not None else root.name or "root"
    if not name.strip() or name in (".", "..") or (collection and any(mark in name for mark in "/\\*#,")):
        raise UsageError(f"{name!r} cannot name a collection: it must not be empty or hold / \\ * # or a comma.")
    if name in bound and root.is_relative_to(bound[name]):
        root = bound[name]
    out_of_reach = {_name_of(name, root, path) for path in listing.out_of_reach}
    source = Source(name, root, _name_of(name, root, listing.path), {}, list(listing.failures), out_of_reach)
    for file in listing.files:
        if (first := source.files.setdefault(_name_of(name, root, file), file)) != file:
            reason = f"its name cannot be told from that of {shown(first)}"
            source.failures.append(Failure(shown(file), reason))
    return source


def _require_plain(listing: Listing, root: PurePath) -> None:
    """A client of the service makes its own listing, and a name such as open/../closed would dodge the policy."""
    if root in listing.files:
        raise UsageError(f"{shown(root)!r} cannot be both a folder and a file.")
    for path in (listing.path, *listing.files, *listing.out_of_reach):
        is_plain = path.is_absolute() and ".." not in path.parts and "\0" not in str(path)
        if not is_plain or not path.is_relative_to(listing.path):
            raise UsageError(f"{shown(path)!r} is not a plain path inside {shown(listing.path)!r}.")


def _name_of(collection: str, root: PurePath, path: PurePath) -> str:
    name = "/".join([collection, *path.relative_to(root).parts])
    return unicodedata.normalize("NFC", scrub(os.fsencode(name).decode(errors="replace")).replace("\n", " "))


def _walk(folder: Path, listing: Listing) -> Iterator[Path]:
    def report(error: OSError) -> None:
        closed = host.plain_path(Path(error.filename))
        listing.failures.append(Failure(shown(closed), f"the folder cannot be listed: {error.strerror}"))
        listing.out_of_reach.append(closed)

    visited, real_paths = {folder}, {folder: folder}
    for parent, folders, files in os.walk(folder, onerror=report, followlinks=True):
        # A link back into the tree would add its files twice, or never end.
        kept = []
        for name in sorted(name for name in folders if not is_litter(name)):
            is_link = host.is_link(child := Path(parent, name))
            target = real_paths[child] = child.resolve() if is_link else real_paths[child.parent] / name
            loops = is_link and (target.is_relative_to(folder) or folder.is_relative_to(target))
            if not loops and target not in visited:
                visited.add(target)
                kept.append(name)
        folders[:] = kept
        yield from (host.plain_path(Path(parent, name)) for name in sorted(files) if not is_litter(name))
