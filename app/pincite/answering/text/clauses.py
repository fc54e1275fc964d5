"""Cut a contract into its sentences, each with the caption and the lead-in that it is read under."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pincite.answering.text.snippets import Snippet, split_passage
from pincite.domain.answers import Citation
from pincite.domain.documents import Page
from pincite.domain.library import Document, Passage
from pincite.domain.text import sentences, shorten, squeeze
from pincite.readers.layout.paragraphs import is_heading

_LONGEST_SENTENCE, _LONGEST_READ, _LONGEST_LEAD_IN, _LONGEST_CAPTION = 1600, 520, 170, 70
_SHORTEST, _LONGEST_QUOTED = 35, 1200
_NUMBER = re.compile(
    r"(?:(?i:section|article|clause) )?(?:\d\d?(?:\.\d+)*\.?|\(?(?:[a-zA-Z]|[ivxIVX]+|\d+)[.)]|[•●▪·-]) +"
)
_INTRODUCES = re.compile(r"(?::|:-|[—–]|\b(?:if|not|to|that|shall|will|may))$")
_ITEM_GOES_ON = re.compile(r"(?:[;,]|\b(?:or|and))$")


class Provision(NamedTuple):
    sentence: Snippet
    words: str
    """The sentence without its number, or a part of one that is too long to read whole."""
    caption: str = ""
    opening: str = ""
    """The words that an item of a list, or a later part of a sentence, continues."""
    lead_in: Snippet | None = None

    @property
    def text(self) -> str:
        return f"{self.opening} {self.words}".strip()

    @property
    def for_model(self) -> str:
        # Capitals cost twice the tokens and are understood less well.
        caption, text = (part.capitalize() if _shouts(part) else part for part in (self.caption, self.text))
        return f"{caption}. {text}" if caption else text

    def in_paragraph(self) -> "Provision":
        """The exceptions to a term stand in the sentences around it."""
        sentence, paragraph = self.sentence, self.sentence.passage
        if paragraph.table:
            return self
        if len(paragraph.text) > _LONGEST_QUOTED:
            return self._replace(sentence=sentence.extended(_LONGEST_QUOTED))
        return self._replace(sentence=sentence._replace(text=paragraph.text))

    def citations(self) -> tuple[Citation, ...]:
        return tuple(snippet.citation() for snippet in (self.sentence, self.lead_in) if snippet)


class _Captions:
    """A caption holds until a clause is numbered outside it."""

    def __init__(self) -> None:
        self.current = ""
        self._numbered: dict[tuple[str, ...], str] = {}
        self._number: tuple[str, ...] = ()

    def enter(self, number: str, *, follows_caption: bool) -> None:
        if not (parts := tuple(re.findall(r"\d+", number))) or ")" in number:
            return
        self._number = parts
        if follows_caption:
            self._numbered[parts[:1]] = self._numbered.get(parts[:1], self.current)
        else:
            above = (self._numbered.get(parts[:depth]) for depth in range(len(parts) - 1, 0, -1))
            self.current = next(filter(None, above), "")

    def name(self, caption: str, *, is_numbered: bool) -> None:
        self.current = caption
        if is_numbered:
            self._numbered[self._number] = caption


def split_provisions(document: Document, pages: Sequence[Page]) -> list[Provision]:
    provisions: list[Provision] = []
    captions, follows_caption = _Captions(), False
    lead_in: Snippet | None = None
    unfinished: Snippet | None = None
    list_style, previous = None, ""
    for sentence, opens_paragraph in _sentences(document, pages):
        text = squeeze(re.sub(r"[-_=.]{5,}", " ", sentence.for_model))
        number = found[0] if (found := _NUMBER.match(text)) else ""
        words = text.removeprefix(number)
        if not re.search(r"[^\W\d]{2}", words):
            continue
        captions.enter(number, follows_caption=follows_caption)
        if opens_paragraph and lead_in:
            list_style = _style(number) if list_style is None else list_style
            is_item = number and _style(number) == list_style
            if not (is_item or _ITEM_GOES_ON.search(previous) or _INTRODUCES.search(previous)):
                lead_in = None
        is_a_line = bool(number) and not lead_in and not unfinished and sentence.text == sentence.passage.text
        follows_caption = _is_caption(words) or (is_a_line and _is_caption_in_lower_case(words))
        if follows_caption:
            captions.name(words.rstrip(".:"), is_numbered=bool(number))
            continue
        # A page break cuts a sentence in two.
        continued = unfinished if unfinished and not number else lead_in if opens_paragraph else None
        if len(words) >= _SHORTEST or continued or (words.endswith(".") and len(words.split()) >= 5):
            provisions += _parts(Provision(sentence, words, captions.current), continued)
        previous = text
        unfinished = sentence if len(text) > _LONGEST_CAPTION and re.search(r"[^\W\d],?$", text) else None
        if _INTRODUCES.search(text) and sentence.passage.text.endswith(sentence.text):
            lead_in, list_style = sentence, None
    return provisions


def _is_caption(words: str) -> bool:
    if re.search(r"[\"”’] means ", words):
        return False
    return len(words) <= _LONGEST_CAPTION and is_heading(words.rstrip(".:")) and not _ITEM_GOES_ON.search(words)


def _is_caption_in_lower_case(words: str) -> bool:
    """British papers give a capital to the first word alone."""
    return len(words) < _SHORTEST and words[0].isupper() and words[-1].isalpha() and not _ITEM_GOES_ON.search(words)


def _sentences(document: Document, pages: Sequence[Page]) -> Iterator[tuple[Snippet, bool]]:
    for page in pages:
        for position, block in enumerate(page.blocks):
            passage = Passage(page.number, position, block.text, "", block.table, block.box)
            if block.table:
                yield from ((row, True) for row in split_passage(document, passage))
            elif block.kind != "margin":
                for index, text in enumerate(sentences(block.text, _LONGEST_SENTENCE)):
                    yield Snippet(document, passage, text), index == 0


def _parts(whole: Provision, lead_in: Snippet | None) -> Iterator[Provision]:
    first, *rest = sentences(whole.words, _LONGEST_READ) or [""]
    opening = _ending(squeeze(lead_in.text)) if lead_in else ""
    yield whole._replace(words=first, opening=opening, lead_in=lead_in)
    for part in rest:
        if len(part) >= _SHORTEST:
            yield whole._replace(words=part, opening=shorten(first, _LONGEST_LEAD_IN), lead_in=lead_in)


def _ending(text: str) -> str:
    return text if len(text) <= _LONGEST_LEAD_IN else "… " + text[-_LONGEST_LEAD_IN:].partition(" ")[2]


def _style(number: str) -> str:
    """(a) and (b) are items of one list; 4.2 is not."""
    return re.sub(r"[A-Z]+", "A", re.sub(r"[a-z]+", "a", re.sub(r"\d+", "1", number))).strip()


def _shouts(text: str) -> bool:
    return sum(map(str.isupper, text)) > sum(map(str.islower, text))
