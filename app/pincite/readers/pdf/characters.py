"""The characters of a PDF page, one by one. Listing them is slow, so most pages are read from their words alone."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import pymupdf

from pincite.domain.documents import Box
from pincite.readers.footnotes import raised
from pincite.readers.layout.direction import RIGHT_TO_LEFT, logical_word
from pincite.readers.layout.lines import Word
from pincite.readers.symbols import in_font, is_symbol_font

# The font Symbol has these too, and a PDF with a sound character map gives them as themselves.
_TRUE_IN_SYMBOL = frozenset("×÷¬®©µ")
_NEVER_IN_SYMBOL = re.compile(r"[A-Za-z]{3}")


class Style(NamedTuple):
    font: str
    size: float
    colour: int
    alpha: int


class Character(NamedTuple):
    text: str
    box: Box
    baseline: float
    style: Style


class TextLine(NamedTuple):
    direction: tuple[float, float]
    characters: list[Character]


def text_lines(text: pymupdf.TextPage) -> Iterator[TextLine]:
    for line in (line for block in text.extractRAWDICT()["blocks"] for line in block.get("lines", ())):
        characters = []
        for span in line["spans"]:
            style = Style(span["font"], span["size"], span["color"], span["alpha"])
            characters += [Character(c["c"], c["bbox"], c["origin"][1], style) for c in span["chars"]]
        if characters:
            yield TextLine(line["dir"], characters)


def words_of(characters: Sequence[Character], *, is_level: bool) -> Iterator[Word]:
    styles = {character.style for character in characters}
    if any(is_symbol_font(style.font) for style in styles):
        characters = _with_symbols(characters)
    is_right_to_left = is_level and bool(RIGHT_TO_LEFT.search("".join([character.text for character in characters])))
    if is_right_to_left:
        characters = _as_printed(characters)
    elif is_level and len({character.baseline for character in characters}) > 1:
        characters = _with_marks(characters)
    for is_space, group in groupby(characters, lambda character: character.text.isspace()):
        if not is_space:
            letters, boxes, _, _ = zip(*group, strict=True)
            left, top, right, bottom = zip(*boxes, strict=True)
            text = logical_word(letters) if is_right_to_left else "".join(letters)
            yield min(left), min(top), max(right), max(bottom), text


def _with_symbols(characters: Sequence[Character]) -> list[Character]:
    shown = []
    for font, group in groupby(characters, lambda character: character.style.font):
        run = list(group)
        text = "".join(character.text for character in run)
        translated = text if _NEVER_IN_SYMBOL.search(text) else in_font(text, font)
        shown += [
            character
            if letter == character.text or character.text in _TRUE_IN_SYMBOL
            else character._replace(text=letter)
            for character, letter in zip(run, translated, strict=True)
        ]
    return shown


def _with_marks(characters: Sequence[Character]) -> list[Character]:
    """A mark that ends a cell takes no room, so that its figure stays in line with those above it."""
    runs = [list(run) for _, run in groupby(characters, lambda c: (round(c.baseline), round(c.style.size)))]
    marked: list[Character] = []
    for run, following in pairwise([*runs, []]):
        base = next((character for character in reversed(marked) if not character.text.isspace()), None)
        if base and _is_raised(run[0], base):
            text = "".join(character.text for character in run)
            if following and following[0].text in "/⁄":
                marked.append(base._replace(text=" "))
            elif (mark := raised(text, "".join(character.text for character in marked[-20:]))) != text:
                while marked[-1] is not base:
                    marked.pop()
                ends_cell = base.text in "0123456789%)" and all(c.text.isspace() for c in following)
                box = base.box if ends_cell else (base.box[0], base.box[1], run[-1].box[2], base.box[3])
                marked += [base._replace(text=letter, box=box) for letter in mark.lstrip()]
                continue
        marked += run
    return marked


def _is_raised(character: Character, base: Character) -> bool:
    lift = (base.baseline - character.baseline) / max(base.style.size, 1)
    return lift > (0.12 if character.style.size < 0.9 * base.style.size else 0.28)


def _as_printed(characters: Sequence[Character]) -> list[Character]:
    """From left to right, whatever order the file gives. Vowel points and ligatures stay with their letters."""
    letters: list[Character] = []
    for character in characters:
        is_part = character.box[2] - character.box[0] < 0.01 or unicodedata.combining(character.text)
        if is_part and letters and not letters[-1].text.isspace():
            letters[-1] = letters[-1]._replace(text=letters[-1].text + character.text.strip())
        elif not character.text.isspace() or not is_part:
            letters.append(character)
    printed: list[Character] = []
    for letter in sorted((c for c in letters if not c.text.isspace()), key=lambda c: c.box[0] + c.box[2]):
        if printed and letter.box[0] - printed[-1].box[2] > 0.15 * letter.style.size:
            printed.append(letter._replace(text=" "))
        printed.append(letter)
    return printed
