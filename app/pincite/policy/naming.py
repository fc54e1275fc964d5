"""Turns what an administrator typed into a target that names what they meant."""

import re
from collections.abc import Collection, Iterator

from pincite.domain.errors import UsageError
from pincite.policy.targets import GlobSet, containers_of, fold, looks_like_a_file, parse_target

_PAGES = re.compile(r"(.*?)\s*(#[\s\d,;–—-]+)")
_MOST_NAMED = 5


def matches_any(text: str, effect: str, documents: Collection[str]) -> bool:
    try:
        globs = GlobSet([(parse_target(text).glob, effect)])
    except ValueError:
        return False
    return any(globs.matching(name) for document in documents for name in (document, *containers_of(document)))


def meanings(text: str, effect: str, documents: Collection[str]) -> list[str]:
    """The targets that `text` may stand for among these documents: itself, a whole name, or the end of one."""
    text = text.strip()
    paged = _PAGES.fullmatch(text)
    as_named = list(_named(text, documents, whole=True))
    if matches_any(text, effect, documents):
        # Only a page mark can make a target that matches mean something else as well.
        return [text, *as_named] if paged else [text]
    if as_named:
        return as_named
    name, pages = paged.groups() if paged else (text, "")
    stem = re.sub(r"/(?:\*\*)?$", "", name)
    found = [*_named(text, documents)] if paged else []
    found += [target + pages for target in _named(stem, documents, whole=True)] or [
        target + pages for target in _named(stem, documents)
    ]
    if not found and re.search(r"[*?]", name) and matches_any(f"**/{text}", effect, documents):
        return [f"**/{text}"]
    return found


def resolved(text: str, effect: str, documents: Collection[str]) -> str:
    """A target that matches nothing is let through only if a document added later could match it."""
    found = meanings(text, effect, documents)
    if len(found) > 1:
        listed = " or ".join(f"'{each}'" for each in found[:_MOST_NAMED])
        advice = "Give the full name; for a folder, end it with /**."
        raise UsageError(f"'{text}' could be {listed}, so the policy was not changed. {advice}")
    if found:
        return found[0]
    try:
        target = parse_target(text.strip())
    except ValueError:
        return text  # The policy's own error says what is wrong with it.
    is_file = looks_like_a_file(target.glob)
    is_short = is_file and "/" not in target.glob and "**" not in target.glob
    if is_short or (target.pages and not is_file and not target.glob.endswith("*")):
        raise UsageError(
            f"There is no document or folder named '{text}', so the policy was not changed. "
            "For one that is still to be added, write COLLECTION/PATH, and end a folder with /**."
        )
    return text


def _named(text: str, documents: Collection[str], *, whole: bool = False) -> Iterator[str]:
    """A target for each document or folder that has this name, or whose name ends in it."""
    wanted, found = f"/{fold(text)}/", set()
    for document in documents:
        folded, parts = f"/{fold(document)}/", document.split("/")
        if (start := folded.find(wanted)) == 0 or (start > 0 and not whole):
            depth = folded.count("/", 0, start + len(wanted)) - 1
            found.add("/".join(parts[:depth]))
    for name in sorted(found):
        # A sign that a target cannot hold as it is becomes a wildcard for one character.
        plain = re.sub(r"[\\*{}]" if name.count("[") == name.count("]") else r"[\\*{}\[\]]", "?", name)
        yield plain if name in documents else f"{plain}/**"
