"""The text of a shape, a table cell or a comment on a slide."""

import re
from collections.abc import Iterator

from pincite.domain.text import scrub, squeeze
from pincite.readers.equations import linear
from pincite.readers.footnotes import joined_runs
from pincite.readers.office.packages import Element
from pincite.readers.office.word_numbering import formatted
from pincite.readers.symbols import in_font

_STYLES = {"alphaLc": "lowerLetter", "alphaUc": "upperLetter", "romanLc": "lowerRoman", "romanUc": "upperRoman"}
_PUNCTUATION = {"ParenBoth": "({})", "ParenR": "{})", "Plain": "{}"}
_PRIVATE = re.compile("[\uf020-\uf0ff]")


def is_struck(run: Element) -> bool:
    return any(look.get("strike", "noStrike") != "noStrike" for look in run.iterfind("{*}rPr"))


def paragraphs(holder: Element) -> Iterator[str]:
    counts: dict[int, tuple[tuple[str, int], int]] = {}
    """For each level of a list, its scheme and start, and how many items it has had."""
    for paragraph in holder.iter("{*}p"):
        text = squeeze(scrub(joined_runs(_runs(paragraph))))
        if not text and paragraph.find("{*}r") is None:
            continue
        level = next((int(look.get("lvl", "0")) for look in paragraph.iterfind("{*}pPr")), 0)
        before = counts.get(level)
        counts = {above: count for above, count in counts.items() if above < level}
        if (numbering := paragraph.find("{*}pPr/{*}buAutoNum")) is not None:
            scheme, start = kind = numbering.get("type", ""), int(numbering.get("startAt", "1"))
            counts[level] = kind, before[1] + 1 if before and before[0] == kind else 0
            shape = next((shape for ending, shape in _PUNCTUATION.items() if scheme.endswith(ending)), "{}.")
            label = shape.format(formatted(start + counts[level][1], _STYLES.get(scheme[:7], "decimal")))
            text = text and f"{label} {text}"
        if text:
            yield text


def _runs(paragraph: Element) -> Iterator[tuple[str, bool]]:
    for child in paragraph:
        if (equation := child.find(".//{*}oMath")) is not None:
            yield linear(equation), False
        elif str(child.tag).endswith("}br"):
            yield " ", False
        elif (text := child.findtext("{*}t")) and not is_struck(child):
            lift = next((look.get("baseline", "0") for look in child.iterfind("{*}rPr")), "0")
            latin, symbols = _font(child, "latin"), _font(child, "sym")
            text = "".join(in_font(letter, symbols or latin if _PRIVATE.match(letter) else latin) for letter in text)
            yield text, float(lift.rstrip("%")) > 0


def _font(run: Element, script: str) -> str:
    return next((font.get("typeface", "") for font in run.iterfind(f"{{*}}rPr/{{*}}{script}")), "")
