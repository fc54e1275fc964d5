"""Listing, searching and reading."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from pincite.domain.documents import Box, Page
from pincite.domain.library import Denial, Document, Failure, Hit, Location, Match, Overview
from pincite.gate.tools import Tools, images
from pincite.service.session import Session

T = TypeVar("T")


def _use(
    session: Session, command: str, tool: Callable[[Tools], T], scope: Sequence[str] = (), question: str = ""
) -> T:
    with session.task(command, scope, question) as task:
        result = tool(Tools(task))
        task.end("denied" if isinstance(result, Denial) else "done")
        return result


def documents(session: Session, scope: Sequence[str] = ()) -> list[Document]:
    return _use(session, "list", Tools.documents, scope)


def unreadable_files(session: Session, scope: Sequence[str] = ()) -> list[Failure]:
    return _use(session, "list", Tools.unreadable_files, scope)


def search(
    session: Session, query: str, *, scope: Sequence[str] = (), limit: int = 10, seen: Sequence[tuple[str, int]] = ()
) -> list[Hit]:
    return _use(session, "search", lambda tools: tools.search(query, limit=limit, seen=set(seen)), scope, query)


def open(session: Session, document: str) -> Overview | Denial:
    return _use(session, "open", lambda tools: tools.open(document))


def navigate(session: Session, document: str, target: str, position: int = 0) -> Location | Denial:
    return _use(session, "navigate", lambda tools: tools.navigate(document, target, position))


def read(
    session: Session, document: str, page: int | None = None, *, section: str | None = None
) -> tuple[str, list[Page]] | Denial:
    """The document's full name, and one page, one section or all."""

    def read(tools: Tools) -> tuple[str, list[Page]] | Denial:
        if section is not None:
            found = tools.section(document, section)
            return found if isinstance(found, Denial) else (found.location.document, found.pages)
        pages = tools.read(document, None if page is None else [page])
        return pages if isinstance(pages, Denial) else (tools.full_name(document), pages)

    return _use(session, "read", read)


def grep(
    session: Session,
    pattern: str,
    document: str | None = None,
    *,
    scope: Sequence[str] = (),
    regex: bool | None = None,
    context: int = 80,
) -> list[Match] | Denial:
    return _use(
        session, "grep", lambda tools: tools.grep(pattern, document, regex=regex, context=context), scope, pattern
    )


def page_image(
    session: Session, document: str, page: int, highlight: Sequence[Box] = (), quote: str | None = None
) -> bytes | Denial:
    """A PNG of the kept original, redacted like the text. Raises `UnreadableFileError` if it has no images."""
    with session.task("page image") as task:
        image = images.page_image(task, document, page, highlight, quote)
        task.end("denied" if isinstance(image, Denial) else "done")
        return image
