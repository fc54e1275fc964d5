"""Join lines into paragraphs, and tell headings by their shape."""

import re
from itertools import pairwise
from statistics import median_low

from pincite.domain.documents import Block, Box
from pincite.readers.layout.hyphens import BREAK
from pincite.readers.layout.lines import Line, box_around

_BULLET = re.compile(r"[•●▪◦·■§\uf0b7☒☐]")
_NUMBERED = re.compile(r"(?:\d+(?:\.\d+)*\.?|\([a-z]{1,4}\)|(?i:section|article|item|note) [\dIVX]+[\w.]*) +[A-Z\"“]")
_SMALL_WORDS = frozenset(["and", "the", "for", "from", "with", "per", "not", "are", "that", "about", "over", "into"])
_CHINESE_HEADING = re.compile(r"(?:第[一二三四五六七八九十百\d]+[章节条]|[一二三四五六七八九十]+、)[^。；]{0,30}")
# "pre- and post-closing" has a hyphen that joins nothing.
_BROKEN_WORD = re.compile(r"-(?<=[^\W\d_]-)\n(?!(?:and|or|to|und|oder)\b)(?=[a-zà-ÿ]|(?<=[A-Z]-\n)[A-Z]{2})")
_BROKEN_COMPOUND = re.compile(r"-(?<=\w-)\n(?!(?:and|or|to|und|oder)\b)(?=\w)")
_UNSPACED = re.compile(r"(?<=[\u3000-\u9fff\uff00-\uffef])\n(?=[\u3000-\u9fff\uff00-\uffef])")


def is_heading(text: str) -> bool:
    if len(text) > 120 or text.endswith((",", ";")) or _BULLET.match(text):
        return False
    if _CHINESE_HEADING.fullmatch(text):
        return True
    words = [word for word in re.findall(r"[A-Za-z][A-Za-z'’-]{2,}", text) if word not in _SMALL_WORDS]
    if not words or (text.endswith(".") and not _NUMBERED.match(text) and not text.isupper()):
        return False
    return sum(word[0].isupper() for word in words) >= 0.75 * len(words) and text.count("$") == 0


def join_lines(lines: list[str]) -> str:
    text = "\n".join(lines)
    if "-\n" in text:
        text = _BROKEN_COMPOUND.sub("-", _BROKEN_WORD.sub(BREAK, text))
    return (text if text.isascii() else _UNSPACED.sub("", text)).replace("\n", " ")


def text_block(text: str, box: Box | None = None) -> Block:
    return Block(text, "heading" if is_heading(text) else "paragraph", box)


def build_paragraphs(lines: list[Line], right_margin: float) -> list[Block]:
    if not lines:
        return []
    # Double-spaced contracts leave more room inside a paragraph than filings leave between two.
    wrapped = [below.top - above.top for above, below in pairwise(lines) if below.segments[0].text[0].islower()]
    leading = median_low(wrapped) if wrapped else 0.0
    groups = [[lines[0]]]
    for above, below in pairwise(lines):
        if _continues(above, below, leading, right_margin):
            groups[-1].append(below)
        else:
            groups.append([below])
    return [text_block(join_lines([line.text for line in group]), box_around(group)) for group in groups]


def _continues(above: Line, below: Line, leading: float, right_margin: float) -> bool:
    step, start, end = below.top - above.top, below.segments[0].text, above.segments[-1].text[-1]
    if start[0].islower() and end not in ".:;":
        return step < 3.2 * above.height
    if step > max(1.25 * leading, 1.45 * above.height) or _BULLET.match(start):
        return False
    if end in ".:;" and _NUMBERED.match(below.text):
        return False
    first_word = below.segments[0].words[0]
    room = right_margin - above.right - (first_word[2] - first_word[0])
    return room < 0.12 * (right_margin - above.left)
