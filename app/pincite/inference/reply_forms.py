"""The forms that a short reply may be held to: by a grammar on llama.cpp, and by a JSON schema on other servers."""

import json
from typing import Any, Protocol

import msgspec

from pincite.domain.text import scrub, squeeze


class ReplyForm(Protocol):
    @property
    def grammar(self) -> str:
        """In GBNF, of the reply as plain text."""

    @property
    def schema(self) -> dict[str, Any]:
        """Of the reply as a JSON value."""

    def value_of(self, text: str) -> object:
        """An example's reply as a JSON value."""

    def text_of(self, value: object) -> str:
        """Raises `ValueError` if the value does not have this form, since no server is trusted to see to that."""


class Line(msgspec.Struct, frozen=True):
    @property
    def grammar(self) -> str:
        return r"root ::= [^\n<]+"

    @property
    def schema(self) -> dict[str, Any]:
        return {"type": "string"}

    def value_of(self, text: str) -> object:
        return text

    def text_of(self, value: object) -> str:
        return squeeze(scrub(msgspec.convert(value, str)))


class Questions(msgspec.Struct, frozen=True):
    """As text, each is on a line of its own."""

    least: int = 1
    most: int = 1

    @property
    def grammar(self) -> str:
        others = rf' ("\n" line){{{self.least - 1},{self.most - 1}}}' if self.most > 1 else ""
        return f"root ::= line{others}\n" + r'line ::= [^\n<?]+ "?"'

    @property
    def schema(self) -> dict[str, Any]:
        return {"type": "array", "items": {"type": "string"}, "minItems": self.least, "maxItems": self.most}

    def value_of(self, text: str) -> object:
        return text.splitlines()

    def text_of(self, value: object) -> str:
        questions = [Line().text_of(one).rstrip("?.") for one in msgspec.convert(value, list[str])]
        if not all(questions) or not self.least <= len(questions) <= self.most:
            raise ValueError("too few questions, or too many")
        return "\n".join(f"{question}?" for question in questions)


class Option(msgspec.Struct, frozen=True):
    options: tuple[str, ...]

    @property
    def grammar(self) -> str:
        return f"root ::= {' | '.join(json.dumps(option, ensure_ascii=False) for option in self.options)}"

    @property
    def schema(self) -> dict[str, Any]:
        return {"type": "string", "enum": list(self.options)}

    def value_of(self, text: str) -> object:
        return text

    def text_of(self, value: object) -> str:
        if (text := msgspec.convert(value, str).strip()) not in self.options:
            raise ValueError("none of the options")
        return text
