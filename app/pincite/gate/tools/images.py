"""Page images, which show no more than the page's text would."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import PurePosixPath

from pincite.domain.documents import Box, Page
from pincite.domain.errors import NotFoundError, UnreadableFileError
from pincite.domain.library import Denial, Document
from pincite.domain.rights import REDACTED
from pincite.gate.access import Access
from pincite.gate.task import Task
from pincite.policy.policy import Rights

_WORD = re.compile(r"\w(?:\S*\w)?")


def page_image(
    task: Task,
    name: str,
    number: int,
    highlight: Sequence[Box],
    quote: str | None,
    *,
    headers: Sequence[Box] | None = None,
) -> bytes | Denial:
    """With `headers`, only the marked lines are drawn, under the tops of these tables."""
    access = Access.of(task)
    view = access.view()
    document = access.find("page image", name, view)
    readable = access.readable(document, "read", view.rights)
    if readable and not 1 <= number <= document.pages:
        raise NotFoundError(f"{document.name} has pages 1 to {document.pages}; there is no page {number}.")
    access.decided("page image", view.rights, number in readable, [document.name], {"page": number})
    if number not in readable:
        return Denial("read", document.name, number if readable else None)
    try:
        image = _draw(access, document, number, view.rights, highlight, quote, headers)
    except UnreadableFileError as error:
        raise UnreadableFileError(f"{document.name} has no page image: {error}.") from error
    if image is None:
        access.decided("page image", view.rights, False, [document.name], {"page": number})
        return Denial("see the image of", document.name, number)
    access.release("page image", view.rights, {document.name: [number]}, sha256={document.name: document.sha256})
    return image


def _draw(
    access: Access,
    document: Document,
    number: int,
    rights: Rights,
    highlight: Sequence[Box],
    quote: str | None,
    headers: Sequence[Box] | None,
) -> bytes | None:
    from pincite.readers.pdf import page_images

    vault, mask = access.vault, None
    if hidden := rights.on(document.name).hidden_classes(number):
        stored = vault.library.catalogue.pages({document.id: [number]}).get((document.id, number), Page(number))
        shown = next((page for _, page in access.fetch({document: [number]}, rights)), Page(number))
        mask = page_images.Mask(survives(stored.text, shown.text), vault.redactor.cell_boxes(stored, hidden))
    original = vault.library.originals.path(document.sha256)
    suffix = PurePosixPath(document.name).suffix.lower()
    return page_images.page_image(
        original, suffix, number, highlight=highlight, quote=quote, mask=mask, headers=headers
    )


def survives(stored: str, shown: str) -> Callable[[str], bool]:
    """A word is drawn only if the redacted text holds it, as often as the stored text does."""
    shown = shown.replace(REDACTED, " ")
    kept = Counter(_WORD.findall(shown))
    lost = Counter(_WORD.findall(stored)) - kept

    def is_safe(word: str) -> bool:
        # The reader may have joined the halves of a hyphenated word.
        return word not in lost and (word in kept or (word in shown and not any(word in other for other in lost)))

    return lambda text: all(map(is_safe, _WORD.findall(text)))
