"""A form says what a value is by the label beside or above it, not by a sentence."""

from typing import Literal, NamedTuple

from pincite.domain.documents import Box


class Phrase(NamedTuple):
    """Words that stand together in one style."""

    page: int
    box: Box
    text: str
    style: str = ""
    is_placed: bool = True
    """False where the box only gives the order of rows and cells."""


class FormField(NamedTuple):
    label: str
    kind: Literal["text", "date", "amount"]
    value: str
    """A date in ISO 8601 or an amount in digits. Empty if it is hidden, or is a date that reads two ways."""
    source: Phrase
    is_in_a_range: bool = False
