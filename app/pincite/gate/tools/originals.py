"""A kept Word file, whole. No redaction reaches inside one, so it goes only to those who may see all of it."""

from hashlib import sha256

from pincite.domain.errors import StoreError
from pincite.gate.access import Access
from pincite.gate.task import Task

_ACTIONS = ("read", "quote", "export")


def word_original(task: Task, name: str) -> bytes | None:
    access = Access.of(task)
    view = access.view()
    document = access.find("original", name, view)
    library = access.vault.library
    # The files embedded in it are documents too, with rules of their own.
    parts = [document.name, *(own for own in library.catalogue.documents() if own.startswith(f"{document.name}/"))]
    rights = [view.rights.on(part) for part in parts]
    is_open = all(not one.hidden_classes() and all(map(one.allows_everywhere, _ACTIONS)) for one in rights)
    access.decided("original", view.rights, is_open, [document.name])
    if not is_open or not document.name.lower().endswith(".docx"):
        return None
    path = library.originals.path(document.sha256)
    if not path.exists() or sha256(data := path.read_bytes()).hexdigest() != document.sha256:
        raise StoreError(f"The kept original of {document.name} is missing or altered. Add the file again.")
    pages = {document.name: list(range(1, document.pages + 1))}
    access.release("original", view.rights, pages, sha256={document.name: document.sha256})
    return data
