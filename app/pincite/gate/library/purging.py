"""Erases from the disk what has been unlisted for a purge. Every step is safe to repeat."""

from collections.abc import Collection
from pathlib import Path

from pincite.domain.errors import PinciteError, StoreError, TraceError
from pincite.gate.access import Access
from pincite.gate.copies import compared
from pincite.gate.library.set_aside import earlier_homes, purge_files
from pincite.policy.targets import containers_of
from pincite.store.catalogue import Catalogue
from pincite.store.holdings import Holdings, Named, Purge
from pincite.system.files import write_atomically
from pincite.trace.erasure import erase
from pincite.trace.log import Trace


def purges_of(names: Collection[str], holdings: Holdings, also_named: Collection[Named] = ()) -> list[Purge]:
    """One for each content that a name has had."""
    kept = {sha256 for name, sha256 in holdings.current if name not in names}
    contents = holdings.contents_of(names) | {named for named in also_named if named[0] in names}
    unread = set(names) - {name for name, _ in contents}
    return [
        *(Purge(name, sha256, sha256 not in kept) for name, sha256 in sorted(contents)),
        *(Purge(name, "", everywhere=False) for name in sorted(unread)),
    ]


def remaining_copies(purges: Collection[Purge], holdings: Holdings) -> list[str]:
    """The documents that have purged content, and the emails and archives that it was removed from."""
    contents = {purge.sha256 for purge in purges}
    copies = {name for name, sha256 in holdings.current if sha256 in contents}
    former = (name for name, sha256 in holdings.former_names if sha256 in contents and name not in holdings.documents)
    return sorted(copies | {outer for name in former for outer in containers_of(name) if outer in holdings.documents})


def text_copies(catalogue: Catalogue, names: Collection[str]) -> list[str]:
    """The other documents that have these ones' text, in another format or among other papers."""
    holdings = compared(catalogue, lambda _, name: name in names)
    own = {digest for edition, digest in holdings.texts.items() if edition.name in names}
    alike = own | {
        other for each in own for other, kind in holdings.likenesses.get(each, {}).items() if kind != "excerpt"
    }
    return [n for n, d in holdings.documents.items() if n not in names and holdings.digests.get(d.id) in alike]


def finish_purges(access: Access) -> None:
    """Call with the library locked against changes."""
    vault = access.vault
    purges = vault.library.catalogue.holdings().unfinished_purges
    names, contents = sorted({purge.name for purge in purges}), {p.sha256 for p in purges if p.everywhere}
    acting_as = access.acting_as.name if access.acting_as else None
    try:
        for folder in (vault.home, *earlier_homes(vault.home)):
            trace = vault.trace if folder == vault.home else Trace(folder / "trace")
            try:
                erase(trace, *names, contents=contents, run=access.id, user=access.caller.name, acting_as=acting_as)
                runs = {run for record in trace.records(access.id) for run in record.facts.get("runs", ())}
                _erase_cases(folder, runs)
            except TraceError:
                if folder == vault.home:
                    raise
                _erase_all_text(folder, trace)
        purge_files(vault.home, purges)
        vault.library.shed_deleted()
        vault.library.catalogue.finish_purges()
    except (PinciteError, OSError) as error:
        cause = f"{error.strerror}." if isinstance(error, OSError) else error
        raise StoreError(
            f"A purge is unfinished: its documents are unlisted, but their text is still on disk. {cause} "
            "Once that is mended, the next command finishes it."
        ) from error


def _erase_all_text(folder: Path, trace: Trace) -> None:
    """Of a trace that was set aside and is damaged, so that nothing says which runs the text belongs to."""
    for path in (*map(trace.files.text_path, trace.files.text_segments()), *folder.glob("*.jsonl")):
        path.unlink()


def _erase_cases(home: Path, runs: Collection[str]) -> None:
    """An answer that was marked wrong is saved as a case named after its run, with words from the document."""
    for draft in home.glob(".*.jsonl.*.tmp"):
        draft.unlink()
    for path in home.glob("*.jsonl"):
        lines = path.read_bytes().splitlines(keepends=True)
        kept = [line for line in lines if not any(f'"{run}"'.encode() in line for run in runs)]
        if kept != lines:
            write_atomically(path, b"".join(kept))
