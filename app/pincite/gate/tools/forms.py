"""The labelled values of a form. Positions come from the kept file; no word passes that `read` would not show."""

from collections import Counter
from collections.abc import Sequence

from pincite.domain.documents import Page
from pincite.domain.forms import FormField
from pincite.domain.library import Denial
from pincite.domain.rights import REDACTED
from pincite.domain.text import scrub
from pincite.gate.access import Access
from pincite.gate.task import Task
from pincite.gate.tools.images import survives
from pincite.readers.layout.labels import labelled_values, stored_phrases

_FIRST_PAGES, _LAST_PAGES = 8, 2


def form_fields(task: Task, name: str) -> list[FormField] | Denial:
    from pincite.readers.pdf.phrases import Shown, placed_phrases

    access = Access.of(task)
    view = access.view()
    document = access.find("read", name, view)
    readable = access.readable(document, "read", view.rights)
    access.decided("form", view.rights, bool(readable), [document.name])
    if not readable:
        return Denial("read", document.name)
    numbers = sorted({*readable[:_FIRST_PAGES], *readable[-_LAST_PAGES:]})
    pages = [page for _, page in access.fetch({document: numbers}, view.rights)]
    stored = access.vault.library.catalogue.pages({document.id: numbers})

    def shown(page: Page) -> Shown:
        return lambda lines: _as_shown(lines, stored.get((document.id, page.number), page).text, page.text)

    printed = [(page.number, shown(page)) for page in pages if not page.ocr and document.name.lower().endswith(".pdf")]
    phrases = placed_phrases(access.vault.library.originals.path(document.sha256), printed) if printed else []
    placed = {phrase.page for phrase in phrases}
    phrases += [phrase for page in pages if page.number not in placed for phrase in stored_phrases(page)]
    fields = labelled_values(phrases)
    text = {"fields": [[field.source.page, field.label, field.source.text] for field in fields]}
    access.release("form", view.rights, {document.name: numbers}, text, sha256={document.name: document.sha256})
    return fields


def _as_shown(lines: Sequence[Sequence[str]], stored: str, shown: str) -> list[str]:
    """The file also holds what its reader left out as hidden or struck, so a word must be stored as often."""
    is_safe = survives(stored, shown) if stored != shown else bool
    cleaned = ([scrub(word) for word in line] for line in lines)
    words = [word * is_read for line in cleaned for is_read in [all(w in stored for w in line)] for word in line]
    verdicts = {
        word: "" if not word or stored.count(word) < count else word if is_safe(word) else REDACTED
        for word, count in Counter(words).items()
    }
    return [verdicts[word] for word in words]
