"""Textual reads a `str` as markup and passes control characters on. Whatever we did not write goes through here."""

from rich.text import Text
from textual.content import Content
from textual.dom import DOMNode
from textual.notifications import SeverityLevel

from pincite.domain.text import scrub, squeeze

MUTED = "$foreground 65%"
MARKED = "bold $mark-text on $mark"
BANDED = "on $mark 22%"


def literal(text: str, style: str = "") -> Content:
    """As long as `scrub(text)`, so that offsets into that hold."""
    return Content.styled(scrub(text).replace("\t", " "), style) if style else Content(scrub(text).replace("\t", " "))


def one_line(text: str, style: str = "") -> Content:
    return literal(squeeze(scrub(text)), style)


def lines(*parts: Content | None) -> Content:
    return Content("\n").join(part for part in parts if part)


def cell(text: str, style: str = "") -> Text:
    """For a `DataTable`, which takes Rich's text."""
    return Text(squeeze(scrub(text)), style, no_wrap=True, overflow="ellipsis")


def tell(node: DOMNode, message: str, severity: SeverityLevel = "information") -> None:
    node.app.notify(scrub(message), severity=severity, markup=False, timeout=5 if severity == "information" else 10)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def file_name(document: str) -> str:
    return document.rpartition("/")[2]
