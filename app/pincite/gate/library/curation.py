"""Changes to the library: add, embed, remove."""

import shutil
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from msgspec import ValidationError, convert, to_builtins
from msgspec.structs import replace

from pincite.domain.documents import Card
from pincite.domain.errors import DeniedError, UnreadableFileError, UsageError
from pincite.domain.library import Document, Failure, Progress, Reading
from pincite.gate.access import Access
from pincite.gate.library import notices
from pincite.gate.library.holds import held_among, with_held_content
from pincite.gate.library.long_ledgers import keep_long_ledgers
from pincite.gate.library.purging import finish_purges, purges_of, remaining_copies, text_copies
from pincite.gate.library.set_aside import named_before_restores
from pincite.gate.library.upkeep import SCRATCH, changing
from pincite.gate.release import cards
from pincite.gate.scopes import in_scope
from pincite.gate.task import Task
from pincite.gate.vault import vector_fingerprint
from pincite.inference.embedder import Embedder, RememberingEmbedder
from pincite.inference.installed import sha256_of
from pincite.policy.targets import containers_of
from pincite.retrieval.passages import embedding_text, split_page
from pincite.store.holdings import Purge, Ruled
from pincite.system import host

_PASSAGES_PER_CALL = 64


class Curator:
    def __init__(self, task: Task, *, purged_too: bool = False) -> None:
        """`purged_too` lets content that was purged be added again."""
        self._access = Access.of(task)
        self._library = self._access.vault.library
        self._purged_too = purged_too
        self.left_out: set[str] = set()
        """The names offered to `put` whose content was purged."""

    @contextmanager
    def changing(self, on_wait: Callable[[], None] | None = None) -> Iterator[None]:
        if self._purged_too:
            self._access.require("admin", reason="Purged files cannot be added again")
        with changing(self._access.vault, self._access.caller, on_wait):
            yield

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A private folder for use while `changing`. If this run is killed, the next one empties it."""
        folder = self._access.vault.home / SCRATCH
        host.make_private_folder(folder)
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def permitted(self, action: str, names: Sequence[str]) -> set[str]:
        """The names on which the user has `action`. One decision is recorded for each answer."""
        rights = self._access.rights()
        allowed = {name for name in names if rights.allows(action, name)}
        if action == "remove" and allowed:
            allowed -= held_among(allowed, self._access.standing().holdings)
        for verdict, group in ((True, allowed), (False, set(names) - allowed)):
            if group:
                self._access.decided(action, rights, verdict, sorted(group))
        return allowed

    def bind(self, collection: str, folder: Path) -> None:
        """Tie a collection to its folder, so that two folders never share names or rules by accident."""
        bound = self._library.catalogue.collections().get(collection)
        if bound is None:
            self._library.catalogue.bind(collection, str(folder))
        elif Path(bound) != folder:
            raise UsageError(
                f"The collection {collection!r} belongs to another folder. Give {folder} a name with --collection NAME."
            )

    def folders(self) -> dict[str, Path]:
        """The folder of each collection, for naming files. Not to be shown."""
        return {name: Path(folder) for name, folder in self._library.catalogue.collections().items()}

    def collections(self) -> dict[str, Path]:
        """The folder of each collection that the user may add to."""
        rights, catalogue = self._access.rights(), self._library.catalogue
        self._access.decided("collections", rights, True)
        names = [*catalogue.documents(), *(failure.document for failure in catalogue.failures())]
        permitted = {name.partition("/")[0] for name in names if rights.allows("add", name)}
        folders = {name: folder for name, folder in sorted(self.folders().items()) if name in permitted}
        self._access.release("collections", rights, {}, count=len(folders))
        return folders

    def correct_card(self, name: str, card: Card) -> None:
        try:
            card = convert(to_builtins(card), Card)
        except (TypeError, ValidationError) as error:
            raise UsageError(f"That is not a valid card: {error}.") from None
        if not card.kind.strip() or card.quarter not in (None, 1, 2, 3, 4) or not 0 < (card.fiscal_year or 1) < 10_000:
            raise UsageError("A card needs a kind. Its quarter is 1 to 4, and its year has at most four digits.")
        view = self._access.view()
        shown = self._access.find("correct card", name, view)
        self._access.require("add", shown.name, reason="A card cannot be corrected")
        stored = view.listing[shown.name]
        card = cards.corrected(stored.card, shown.card, card)
        text = {"before": to_builtins(shown.card)}
        text["after"] = to_builtins(
            cards.as_shown(replace(stored, card=card), view.rights.on(shown.name), self._access.vault.redactor).card
        )
        pages = {shown.name: cards.readable_sources(stored, view.rights.on(shown.name))}
        self._access.release("correct card", view.rights, pages, text)
        self._access.record("change", {"tool": "correct card"}, pages={shown.name: ()})
        self._library.catalogue.correct(stored, card)

    def stored(self, prefix: str) -> dict[str, tuple[str, int] | None]:
        """The hash and reader version of each name under `prefix` that the user may add to; None if it failed."""
        rights, catalogue = self._access.rights(), self._library.catalogue
        known: dict[str, tuple[str, int] | None] = {failure.document: None for failure in catalogue.failures()}
        known |= {name: (d.sha256, d.reader_version) for name, d in catalogue.documents().items()}
        return {name: state for name, state in known.items() if name.startswith(prefix) and rights.allows("add", name)}

    def read_before(self, version: int) -> dict[str, Document]:
        """What an earlier reader stored, among the documents that the user may add."""
        rights, documents = self._access.rights(), self._library.catalogue.documents()
        return {name: d for name, d in documents.items() if d.reader_version < version and rights.allows("add", name)}

    def was_removed(self, names: Collection[str]) -> set[str]:
        holdings = self._library.catalogue.holdings()
        return {name for name, _ in holdings.former_names if name in names and name not in holdings.documents}

    def is_all_ocr(self, document: Document) -> bool:
        pages = (self._library.catalogue.pages({document.id: [n]}) for n in range(1, document.pages + 1))
        return all(page.ocr for found in pages for page in found.values())

    def lend_original(self, document: Document, copy: Path) -> None:
        """Copy the kept file into the scratch folder, for a reader."""
        self._access.require("add", document.name)
        try:
            shutil.copyfile(self._library.originals.path(document.sha256), copy)
        except FileNotFoundError:
            raise UnreadableFileError("its kept original is missing") from None
        if sha256_of(copy) != document.sha256:
            raise UnreadableFileError("its kept original has been altered")

    def allow_cluster(self) -> None:
        self._access.require("admin", reason="Files cannot be sent to a cluster")

    def release_to_cluster(self, scheduler: str, name: str, sha256: str) -> None:
        """Call this before the file leaves. The rights may have changed since the run began."""
        rights = self._access.rights()
        if not rights.allows("admin"):
            self.allow_cluster()
        if not rights.allows("add", name):
            self._access.require("add", name)
        facts = {"tool": "cluster", "scheduler": scheduler, "sha256": {name: sha256}}
        self._access.record("release", facts, pages={name: ()})

    def put(self, readings: Sequence[Reading], failures: Sequence[Failure]) -> list[Failure]:
        """Store a batch, and return every failure in it."""
        names = [reading.document.name for reading in readings] + [failure.document for failure in failures]
        rights = self._access.rights()
        for name in names:
            if not rights.allows("add", name):
                self._access.require("add", name)
        refused = self._held_from_change(readings, failures)
        skipped = refused.keys() | self._leave_out_purged(readings)
        readings = [reading for reading in readings if reading.document.name not in skipped]
        failures = [failure for failure in failures if failure.document not in refused]
        names = [name for name in names if name not in skipped]
        hashes = {reading.document.name: reading.document.sha256 for reading in readings}
        self._access.record("change", {"tool": "add", "sha256": hashes}, pages=dict.fromkeys(names, ()))
        failed = self._library.put(
            [cards.with_card_sources(reading) for reading in readings], failures, self._ruled(names)
        )
        keep_long_ledgers(self._library.catalogue, readings)
        return [*failed, *refused.values()]

    def _leave_out_purged(self, readings: Sequence[Reading]) -> set[str]:
        purges = () if self._purged_too else self._library.catalogue.holdings().purges
        barred = {("" if purge.everywhere else purge.name, purge.sha256) for purge in purges}
        documents = (reading.document for reading in readings)
        names = {d.name for d in documents if not barred.isdisjoint([("", d.sha256), (d.name, d.sha256)])}
        self.left_out |= names
        return names

    def _held_from_change(self, readings: Sequence[Reading], failures: Sequence[Failure]) -> dict[str, Failure]:
        holdings = self._access.standing().holdings
        stored = holdings.documents
        offered = {r.document.name: (r.source.decode(errors="replace"), r.document.sha256) for r in readings}
        offered |= {failure.document: (failure.path, "") for failure in failures}
        changed = [name for name, (_, sha256) in offered.items() if name in stored and stored[name].sha256 != sha256]
        if held := sorted(held_among(changed, holdings) if changed else ()):
            self._access.decided("add", self._access.rights(), False, held)
        reason = "it is under legal hold, so the library keeps the version it has"
        return {name: Failure(offered[name][0], reason, name) for name in held}

    def resolve(self, pattern: str, *, removed_too: bool = False) -> list[str]:
        """The documents and failed files that a name, folder or glob means, among those the user may know of."""
        rights, names = self._access.rights(), self._names()
        if removed_too:
            names |= self._once_added()
        known = sorted(name for name in names if rights.on(name).visible or rights.allows("remove", name))
        if pattern in known:
            return [name for name in known if name == pattern or name.startswith(pattern + "/")]
        names_of = self._access.vault.names_of
        if not (matching := [name for name in known if any(in_scope(n, [pattern]) for n in names_of(name, rights))]):
            self._access.decided("remove", rights, False, [pattern])
        return matching

    def remove(self, names: Sequence[str], moved: Mapping[str, str] | None = None) -> None:
        """Attachments and archive members go with their parents. `moved` gives the new names of any that have one."""
        self._unlist(self._doomed(names, self._names()), "remove", moved=moved)

    def purge(self, names: Sequence[str]) -> list[str]:
        """Remove, and erase the text from the disk. Returns notices of the copies that keep it."""
        access, stored = self._access, self._names()
        for name in names:
            if kept := [outer for outer in containers_of(name) if outer in stored and outer not in names]:
                raise UsageError(f"The kept original of {kept[0]} holds {name} too. Purge that instead.")
        doomed = self._doomed(names, stored | self._once_added())
        holdings = access.standing().holdings
        if held := with_held_content(doomed, holdings):
            access.decided("remove", access.rights(), False, sorted(held))
            raise DeniedError(
                f"{_asked_for(min(held), names)} had content that is under legal hold, so nothing was purged."
            )
        purges = purges_of(set(doomed), holdings, named_before_restores(access.vault.home))
        alike = text_copies(self._library.catalogue, set(doomed))
        self._unlist(doomed, "purge", purges)
        finish_purges(access)
        remaining = remaining_copies(purges, self._library.catalogue.holdings())
        return notices.of_remaining([*remaining, *alike], access.rights())

    def _names(self) -> set[str]:
        catalogue = self._library.catalogue
        return {*catalogue.documents(), *(failure.document for failure in catalogue.failures())}

    def _once_added(self) -> set[str]:
        vault = self._access.vault
        return vault.trace.documents(tool="add") | {name for name, _ in named_before_restores(vault.home)}

    def _doomed(self, names: Sequence[str], among: Collection[str]) -> list[str]:
        inside = tuple(f"{name}/" for name in names)
        doomed = sorted({*names, *(name for name in among if name.startswith(inside))})
        if refused := sorted(set(doomed) - self.permitted("remove", doomed)):
            if self._access.rights().allows("remove", refused[0]):
                raise DeniedError(f"{_asked_for(refused[0], names)} is under legal hold, so nothing was removed.")
            raise DeniedError(
                f"This is not allowed: it needs the `remove` right on all of {_asked_for(refused[0], names)}."
            )
        return doomed

    def _unlist(
        self, names: Sequence[str], tool: str, purges: Sequence[Purge] = (), moved: Mapping[str, str] | None = None
    ) -> None:
        self._access.record("change", {"tool": tool}, pages=dict.fromkeys(names, ()))
        self._library.catalogue.remove(names, self._ruled(names), purges, moved)

    def _ruled(self, names: Sequence[str]) -> Ruled:
        standing = self._access.standing()
        denied = set(filter(standing.following.singles_out, names))
        closed = {name: standing.following.closed_pages(name) for name in names if name in standing.holdings.documents}
        return Ruled(denied, {name: pages for name, pages in closed.items() if pages or name in denied})

    def notices(self, names: Collection[str]) -> list[str]:
        """What the user must know of these documents' content, after adding them."""
        return notices.of_added(names, self.left_out, self._access.standing(), self._access.rights())

    def tidy(self) -> None:
        self._library.tidy()

    def keeps_vectors(self) -> bool:
        """They cost twenty times as much as the text and have measured no gain, so a library must opt in."""
        chosen = self._access.vault.settings.adding.vectors
        return any(d.vectors for d in self._library.catalogue.documents().values()) if chosen is None else chosen

    def embed(self, embedder: Embedder, names: Collection[str]) -> Iterator[Progress]:
        """Give vectors to those of `names` that lack them, committing each document so that a later run resumes."""
        size = self._access.vault.settings.chunking.passage_characters
        fingerprint = vector_fingerprint(embedder.fingerprint, size)
        documents, present = self._library.catalogue.documents(), self._library.index.embedded_documents(fingerprint)
        wanted = [documents[name] for name in sorted(names) if name in documents]
        pending = [d for d in wanted if d.vectors != fingerprint or d.id not in present]
        total, done = sum(document.pages for document in pending), 0
        if pending:
            self._access.record("change", {"tool": "embed"}, pages={document.name: () for document in pending})
        # Reports repeat their text from year to year, and contracts share clauses.
        embedder = RememberingEmbedder(embedder)
        for document in pending:
            for page in self._embed_document(document, embedder, fingerprint, size):
                yield Progress("embedding", done + page, total, document.name)
            done += document.pages
        if pending:
            self.tidy()  # Each document's vectors are a file of their own until then, which slows every search.

    def _embed_document(self, document: Document, embedder: Embedder, fingerprint: str, size: int) -> Iterator[int]:
        import numpy

        passages = [
            passage for page in self._library.catalogue.all_pages(document) for passage in split_page(page, size)
        ]
        batches = []
        for start in range(0, len(passages), _PASSAGES_PER_CALL):
            batch = passages[start : start + _PASSAGES_PER_CALL]
            batches.append(embedder.embed([embedding_text(passage) for passage in batch]))
            yield batch[-1].page
        if batches:
            places = [(passage.page, passage.position) for passage in passages]
            self._library.index.add_vectors(fingerprint, document.id, places, numpy.concatenate(batches))
        self._library.catalogue.set_vectors([document.id], fingerprint)


def _asked_for(name: str, asked: Sequence[str]) -> str:
    """A refusal names what was asked for: the attachment that causes it may be invisible."""
    return next(outer for outer in sorted(asked) if f"{name}/".startswith(f"{outer}/"))
