"""Questions that a document answers by its structure: what it is about, or what the company does."""

import re

from pincite.answering.inquiry import Inquiry
from pincite.answering.snippets import Snippet, split_passage
from pincite.retrieval.choice import REPORTS
from pincite.retrieval.glossary import Topic
from pincite.retrieval.ranking import FILLER, Query
from pincite.retrieval.terms import stems

_ABOUT_THE_DOCUMENT = FILLER | frozenset(
    stems(
        """8 8k k agenda agreement announce contract cover dated document filed filing form
        gist point subject summarise summarize summary topic""".split()
    )
)
_SUBSTANTIAL = 150
_OPENING_PASSAGES = 2


def read_opening(inquiry: Inquiry, query: Query) -> list[Snippet]:
    """Read the start of the section that the question is about, and return it if the question is about the whole."""
    name = next(iter(inquiry.sources.fits))
    document = inquiry.sources.documents[name]
    is_clear = len(inquiry.sources.fits) == 1 or bool(inquiry.question.mentions)
    target = next((c.entry.section for c in query.concepts if isinstance(c.entry, Topic) and c.entry.section), "")
    if not is_clear:
        return []
    if target and document.card.kind in REPORTS:
        location = inquiry.navigate(name, target, f"A report opens {target} with this.")
        page, title = (location.page, location.title) if location else (0, "")
    elif all(_ABOUT_THE_DOCUMENT.issuperset(concept.own) for concept in query.concepts):
        overview = inquiry.open(name, f"See what {name} is about.")
        items = (
            [entry for entry in overview.contents.outline if re.match(r"Item \d", entry.title, re.I)]
            if overview
            else []
        )
        page, title = (items[0].page, items[0].title) if items else (1, "")
    else:
        return []
    if not page:
        return []
    inquiry.read(name, range(page, min(page + 1, document.pages) + 1), f"Read the start of {title or name}.")
    passages = sorted(
        (key, p) for key, p in inquiry.desk.passages.items() if key[0] == name and key[1] in (page, page + 1)
    )
    start = next((index for index, (_, passage) in enumerate(passages) if title[:25] in passage.text), 0)
    opening = [key for key, passage in passages[start:] if len(passage.text) > _SUBSTANTIAL and not passage.table]
    inquiry.section_openings.update(opening[:_OPENING_PASSAGES])
    return split_passage(document, inquiry.desk.passages[opening[0]]) if opening and not target else []
