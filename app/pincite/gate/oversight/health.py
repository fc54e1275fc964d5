"""`doctor`'s look at what is behind the gate. It reports counts and names, and never text."""

import shutil
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime

import msgspec

from pincite.domain.care import AcceptedLoss, Diagnosis
from pincite.domain.errors import ModelError, StoreError, StoreLostError, UsageError
from pincite.domain.library import Document, Progress
from pincite.gate.access import Access
from pincite.gate.library.curation import Curator
from pincite.gate.library.set_aside import LOST
from pincite.gate.library.upkeep import changing
from pincite.gate.losses import losses_of, require_no_loss
from pincite.gate.oversight.administration import Administrator
from pincite.gate.task import Task
from pincite.gate.vault import vector_fingerprint
from pincite.inference.embedder import Embedder
from pincite.inference.installed import sha256_of
from pincite.readers.files import READER_VERSION
from pincite.store.index import Index
from pincite.trace.changes import ACCEPT_LOSS, changes_in
from pincite.trace.verification import verify

_NAMED = 3
_REBUILD = "Run `pincite doctor --rebuild-index`."
_RESTORE = "Restore the last backup into a new data folder, or add the documents to one."
_RESTORE_LOST = (
    "Run `pincite restore FILE` with PINCITE_HOME set to a new folder. Keep this one: it has the later trace."
)


class Health:
    def __init__(self, task: Task) -> None:
        access = Access.of(task)
        self._access, self._vault, self._home = access, access.vault, access.vault.home
        self._library = access.vault.library

    def examine(self, *, quick: bool) -> list[Diagnosis]:
        self._access.overseeing("doctor")
        self._access.release("doctor", self._access.home_rights(), {})
        try:
            documents = list(self._access.standing().holdings.documents.values())
            require_no_loss(self._library.catalogue, self._vault.trace)
            library = [*self._store(documents, quick), self._keywords(documents), self._vectors(documents)]
            library.append(self._policy())
        except StoreError as error:
            remedy = _RESTORE_LOST if isinstance(error, StoreLostError) else "" if "Upgrade" in str(error) else _RESTORE
            library = [Diagnosis("store", "failed", str(error), remedy)]
            library += [Diagnosis(check, "skipped", "It needs the store.") for check in ("index", "vectors", "policy")]
        return [*library, *self._trace(quick)]

    def rebuild_index(
        self, text_only: bool, on_progress: Callable[[Progress], None], on_wait: Callable[[], None]
    ) -> int:
        """Vectors take far longer to make than keywords, so sound ones are kept."""
        self._access.require("admin", reason="The index cannot be rebuilt")
        library, folder = self._library, self._home / "index"
        with changing(self._vault, self._access.caller, on_wait):
            documents = library.catalogue.documents()
            self._access.record("change", {"tool": "rebuild index"})
            on_progress(Progress("indexing", 0, len(documents)))
            library.index = Index(folder)
            try:
                library.index.create_text()
                library.tidy()
                is_sound = self._vectors(list(documents.values())).status != "failed"
            except StoreError:
                is_sound = False
            if not is_sound:
                shutil.rmtree(folder)
                library.index = Index(folder)
                library.tidy()
            on_progress(Progress("indexing", len(documents), len(documents)))
            if not text_only and (embedder := self._vault.embedder()):
                for progress in Curator(self._access).embed(embedder, documents):
                    on_progress(msgspec.structs.replace(progress, current=""))  # A deny may hide the name.
        return len(documents)

    def accept_loss(self) -> AcceptedLoss:
        """Go on with the store as it is found. The kept files that it does not account for are set aside."""
        access, catalogue = self._access, self._library.catalogue
        access.require("admin", reason="A loss cannot be accepted")
        with self._library.changing():
            try:
                require_no_loss(catalogue, self._vault.trace)
            except StoreLostError:
                pass
            else:
                raise UsageError("The library's database is whole, so there is no loss to accept.")
            access.record("change", {"tool": "set aside"})
            kept = self._home / f"{LOST}{datetime.now(UTC):%Y%m%d}"
            # First of all: once the store is trusted again, the next change sweeps what it does not know.
            count = self._library.originals.set_aside(catalogue.contents_as_found(), kept)
            catalogue.accept_as_found()
            losses = losses_of(catalogue, changes_in(self._vault.trace))
            facts = {"tool": ACCEPT_LOSS, "holds": len(losses.holds), "kept": kept.name if count else None}
            access.record("change", facts, pages=dict.fromkeys(sorted(set[str]().union(*losses)), ()))
            rights = access.rights()
            self._library.tidy()
        documents, holds, returned = (tuple(sorted(n for n in names if rights.on(n).actions)) for names in losses)
        return AcceptedLoss(documents, holds, returned, str(kept) if count else "")

    def _store(self, documents: list[Document], quick: bool) -> Iterator[Diagnosis]:
        pages = sum(document.pages for document in documents)
        if not quick and (unreadable := self._among(self._damaged(documents))):
            remedy = "Remove and add them again, or restore the last backup into a new data folder."
            yield Diagnosis("store", "failed", f"Stored pages are damaged in {unreadable}.", remedy)
        else:
            yield Diagnosis("store", "ok", f"Documents: {len(documents):,}. Pages: {pages:,}.")
        if lost := self._among(d for d in documents if not self._has_original(d, quick)):
            remedy = "Page images need it. Remove and add them again, or copy originals/ from a backup."
            yield Diagnosis("originals", "failed", f"The kept file is missing or altered for {lost}.", remedy)
        else:
            yield Diagnosis("originals", "ok", "Every file is there." if quick else "Every file matches its checksum.")
        if older := self._among(d for d in documents if d.reader_version < READER_VERSION):
            message = f"An earlier version, which misread more, read {older}."
            yield Diagnosis("reading", "warning", message, "Run `pincite add --reread`. Reviews and holds are kept.")
        if purges := self._library.catalogue.holdings().unfinished_purges:
            message = f"A purge is unfinished, so text is still on disk. Documents: {len({p.name for p in purges}):,}."
            remedy = (
                "Unless it is still running, free as much disk as the database takes. The next command finishes it."
            )
            yield Diagnosis("purge", "failed", message, remedy)

    def _damaged(self, documents: list[Document]) -> Iterator[Document]:
        catalogue = self._library.catalogue
        ids = catalogue.with_damaged_contents()
        return (d for d in catalogue.in_turn(documents) if d.id in ids or not self._has_pages(d))

    def _has_pages(self, document: Document) -> bool:
        try:
            return bool(self._library.catalogue.all_pages(document)) or not document.pages
        except msgspec.DecodeError:
            return False

    def _has_original(self, document: Document, quick: bool) -> bool:
        path = self._library.originals.path(document.sha256)
        try:
            return path.is_file() and (quick or sha256_of(path) == document.sha256)
        except OSError:
            return False

    def _keywords(self, documents: list[Document]) -> Diagnosis:
        index = Index(self._home / "index")  # A new handle, which has nothing cached that would hide damage.
        if not documents:
            return Diagnosis("index", "ok", "There is nothing to index yet.")
        if not index.has_text():
            message = "The keyword index is missing or of another version, so the next search must wait for it."
            return Diagnosis("index", "warning", message, _REBUILD)
        try:
            indexed = index.indexed_documents()
            index.score_text("the total", dict.fromkeys(indexed), 1)
        except StoreError:
            return Diagnosis("index", "failed", "The keyword index is damaged.", _REBUILD)
        if missing := self._among(d for d in documents if d.pages and d.id not in indexed):
            return Diagnosis("index", "failed", f"The keyword index lacks {missing}, so search misses them.", _REBUILD)
        if indexed - {document.id for document in documents}:
            message = "The keyword index has words of documents that are gone or still being added. None is shown."
            return Diagnosis("index", "warning", message, _REBUILD)
        return Diagnosis("index", "ok", "The keyword index matches the store.")

    def _vectors(self, documents: list[Document]) -> Diagnosis:
        try:
            if not documents or (embedder := self._vault.embedder()) is None:
                return Diagnosis("vectors", "skipped", "They need documents and the search model.")
            if not any(document.vectors for document in documents) and not Curator(self._access).keeps_vectors():
                return Diagnosis("vectors", "skipped", "This library keeps none: search goes by keywords.")
            return self._vectors_of(embedder, documents)
        except ModelError as error:
            return Diagnosis("vectors", "warning", str(error), "Mend the search model, then run this again.")
        except StoreError:
            return Diagnosis("vectors", "failed", "The vector index is damaged.", _REBUILD)

    def _vectors_of(self, embedder: Embedder, documents: list[Document]) -> Diagnosis:
        index = Index(self._home / "index")
        fingerprint = vector_fingerprint(embedder.fingerprint, self._vault.settings.chunking.passage_characters)
        present = index.embedded_documents(fingerprint)
        index.search_vectors(fingerprint, embedder.embed(["total"])[0], dict.fromkeys(present), 1)

        def lacks_vectors(document: Document) -> bool:
            if document.vectors != fingerprint:
                return True
            return document.id not in present and any(p.text for p in self._library.catalogue.all_pages(document))

        if pending := self._among(filter(lacks_vectors, documents)):
            return Diagnosis("vectors", "warning", f"Search goes by keywords alone in {pending}.", _REBUILD)
        return Diagnosis("vectors", "ok", "Every document has its vectors.")

    def _policy(self) -> Diagnosis:
        report = Administrator(self._access).check()
        if not report.warnings:
            return Diagnosis("policy", "ok", "Every line is clear and has an effect.")
        first, others = report.warnings[0], len(report.warnings) - 1
        message = f"Line {first.line}: " * bool(first.line) + first.message + f" And {others} more." * bool(others)
        remedy = f"`pincite policy check` lists the warnings. Edit {self._vault.policy.path}."
        return Diagnosis("policy", "warning", message, remedy)

    def _trace(self, quick: bool) -> Iterator[Diagnosis]:
        if quick:
            yield Diagnosis("trace", "ok", "It takes records. Its signatures were not checked.")
            return
        result = verify(self._vault.trace)
        if result.problem:
            remedy = (
                f"Tell the auditor, and compare it with a checkpoint or a backup. To begin a new trace, move "
                f"{self._vault.trace.files.folder} aside and keep it as evidence."
            )
            yield Diagnosis("trace", "failed", result.problem.message, remedy)
        elif result.warnings:
            remedy = "The chain is sound. `pincite trace verify` lists these; note their causes for the auditor."
            yield Diagnosis("trace", "warning", result.warnings[-1].message, remedy)
        else:
            yield Diagnosis("trace", "ok", f"All {result.records:,} records verify.")

    def _among(self, documents: Iterable[Document]) -> str:
        """A count, with the first names that the user may know. A document removed meanwhile is no finding."""
        found = list(documents)
        current, rights = {d.id for d in self._library.catalogue.documents().values()}, self._access.rights()
        names = [document.name for document in found if document.id in current]
        known = [name for name in names if rights.on(name).actions][:_NAMED]
        listed = f" ({', '.join(known)}{', …' * (len(known) < len(names))})" if known else ""
        return f"{len(names):,} document{'s' * (len(names) > 1)}{listed}" if names else ""
