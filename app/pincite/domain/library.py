"""Documents as the library knows them, and what the tools return about them."""

from typing import Literal

from msgspec import Struct

from pincite.domain.documents import Box, Card, OutlineEntry, Statement, Table

MAILBOXES = (".mbox", ".mbx", ".pst", ".ost")
MAIL = (".eml", ".msg", *MAILBOXES)
PACKAGES = (".zip", *MAILBOXES)
"""Files with no text of their own."""
CONTAINERS = (".zip", *MAIL)
"""Files that exist to hold others."""
HOLDERS = (*CONTAINERS, ".pdf", ".docx", ".docm", ".dotx", ".xlsx", ".xlsm", ".xltx", ".pptx", ".pptm")
"""Every file that documents may come out of. They inherit its rules."""

Likeness = Literal["copy", "bundle", "excerpt"]
"""What a text is to another: the same saved again, all of it among much else, or a part of it."""


class Document(Struct, frozen=True, cache_hash=True):
    name: str
    pages: int
    card: Card
    sha256: str
    id: str = ""
    """New for each version of the file, so that nothing keyed by it can go stale."""
    reader_version: int = 0
    vectors: str = ""
    """The fingerprint of the embedder that has covered it, or "" while its vectors are pending."""
    notices: tuple[str, ...] = ()
    title_page: int = 1
    card_pages: tuple[int, ...] = ()
    """Where the card's title, and its other words, were read."""
    card_checked: bool = False
    """A person or the model has been over the card."""
    period_pages: tuple[int, ...] = ()
    """The first pages that give the card's date or year. Empty if none is known."""


class TableEntry(Struct, frozen=True, omit_defaults=True):
    page: int
    title: str
    rows: int
    statement: Statement = ""


class Contents(Struct, frozen=True, omit_defaults=True):
    outline: tuple[OutlineEntry, ...] = ()
    tables: tuple[TableEntry, ...] = ()


class EncodedPage(Struct, frozen=True):
    number: int
    json: bytes
    terms: str


class Reading(Struct, frozen=True):
    """A file that a worker has read, ready to store without decoding it again."""

    document: Document
    source: bytes
    """The file's path, which need not be valid text."""
    contents: Contents
    pages: tuple[EncodedPage, ...]
    subject_name: str = ""
    """For a message in a mailbox or an email, a second file name that rules and holds may use."""


class Failure(Struct, frozen=True):
    path: str
    reason: str
    document: str = ""


class Passage(Struct, frozen=True):
    """Some paragraphs of one page, or one table."""

    page: int
    position: int
    text: str
    heading: str = ""
    table: Table | None = None
    box: Box | None = None
    gives_orders: bool = False
    """Its text addresses a model or a terminal. It is evidence like any other, and is never obeyed."""
    block: int = 0
    """A table's place among the page's blocks."""


class Hit(Struct, frozen=True):
    document: str
    passage: Passage | None
    """None where the user may know of the document but not read it."""
    excerpt: str

    @property
    def page(self) -> int | None:
        return self.passage.page if self.passage else None

    @property
    def gives_orders(self) -> bool:
        return bool(self.passage and self.passage.gives_orders)


class LineHit(Struct, frozen=True):
    """A row of a table, or a sentence that states a figure."""

    document: str
    passage: Passage
    index: int
    """The row's place in the table, or the sentence's in the passage."""
    context: str
    """The headings that the passage stands under."""
    score: float
    is_primary: bool = False
    """It is in one of the primary financial statements."""


class LineSearch(Struct, frozen=True):
    hits: tuple[LineHit, ...]
    statements: tuple[LineHit, ...]
    """The first row of each primary statement."""
    counts: dict[str, dict[str, int]]
    """For each document, how many of its lines have each term sought."""
    spellings: dict[str, tuple[str, ...]] = {}
    """For a term that the documents hardly have, theirs that are spelt almost alike."""


class Overview(Struct, frozen=True):
    document: Document
    contents: Contents


class Location(Struct, frozen=True):
    document: str
    page: int
    last_page: int
    title: str = ""
    label: str = ""
    text: str = ""
    """The page, or the section from its heading to the next one."""


class Match(Struct, frozen=True):
    document: str
    page: int
    text: str


class Denial(Struct, frozen=True):
    """The gate's refusal about a document that the user is allowed to know of."""

    action: str
    document: str
    page: int | None = None

    def __str__(self) -> str:
        where = f"page {self.page} of {self.document}" if self.page else self.document
        return f"The policy does not let you {self.action} {where}."


class Progress(Struct, frozen=True):
    stage: Literal["reading", "indexing", "embedding"]
    done: int
    total: int
    current: str = ""


class AddReport(Struct, frozen=True):
    added: int
    unchanged: int
    pages: int
    failed: tuple[Failure, ...]
    removed: int = 0
    notices: tuple[str, ...] = ()
