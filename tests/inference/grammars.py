from typing import NamedTuple


class Grammar(NamedTuple):
    """A form of reply that only llama.cpp takes, with which a test can make a model write anything."""

    grammar: str
