"""Work out the automatic numbers that Word displays before paragraphs. The file stores only the rules."""

import re
from collections.abc import Iterator

from pincite.readers.office.packages import Element

_ROMAN = tuple(
    zip((1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1), "m cm d cd c xc l xl x ix v iv i".split(), strict=True)
)
_CHINESE = "〇一二三四五六七八九"
_WORDS = """Zero One Two Three Four Five Six Seven Eight Nine Ten Eleven Twelve Thirteen Fourteen Fifteen Sixteen
    Seventeen Eighteen Nineteen Twenty""".split()
_ORDINALS = "Zeroth First Second Third Fourth Fifth Sixth Seventh Eighth Ninth Tenth Eleventh Twelfth".split()


def attribute(element: Element | None, name: str = "val") -> str | None:
    """Whatever the namespace, which differs between transitional and strict files."""
    if element is None:
        return None
    return next((value for key, value in element.items() if key.rpartition("}")[2] == name), None)


def setting(element: Element | None, path: str) -> str | None:
    return None if element is None else attribute(element.find("/".join("{*}" + step for step in path.split("/"))))


def is_on(element: Element | None, name: str) -> bool | None:
    switch = None if element is None else element.find("{*}" + name)
    return None if switch is None else attribute(switch) not in ("0", "false", "off")


class Styles:
    def __init__(self, root: Element | None) -> None:
        self._styles = {attribute(s, "styleId"): s for s in ([] if root is None else root.iterfind("{*}style"))}

    def chain(self, name: str | None) -> Iterator[Element]:
        """A style and those it is based on."""
        seen = set()
        while name and name not in seen and name in self._styles:
            seen.add(name)
            yield self._styles[name]
            name = setting(self._styles[name], "basedOn")

    def inherited(self, paragraph: Element, path: str) -> str | None:
        holders = [paragraph, *self.chain(setting(paragraph, "pPr/pStyle"))]
        return next((value for holder in holders if (value := setting(holder, path)) is not None), None)


class Numbering:
    def __init__(self, root: Element | None, styles: Styles) -> None:
        parts = [] if root is None else list(root)
        self._styles = styles
        self._lists = {attribute(part, "numId"): part for part in parts if str(part.tag).endswith("}num")}
        self._definitions = {attribute(p, "abstractNumId"): p for p in parts if str(p.tag).endswith("}abstractNum")}
        self._counters: dict[Element, dict[int, int]] = {}
        self._restarted: set[tuple[Element, int]] = set()

    def label(self, paragraph: Element) -> str:
        """The paragraph's number. Call it once for each paragraph, in order."""
        instance = self._lists.get(self._styles.inherited(paragraph, "pPr/numPr/numId"))
        definition = self._definition(instance)
        if instance is None or definition is None:
            return ""
        overrides = {int(attribute(o, "ilvl") or 0): o for o in instance.iterfind("{*}lvlOverride")}
        levels = {int(attribute(level, "ilvl") or 0): level for level in definition.iterfind("{*}lvl")}
        levels |= {depth: level for depth, o in overrides.items() if (level := o.find("{*}lvl")) is not None}
        depth = self._depth(paragraph, levels)
        if depth not in levels:
            return ""
        # Lists that share a definition count on from each other, unless one says where it starts.
        counters = self._counters.setdefault(definition, {})
        starts = {
            d: int(setting(overrides.get(d), "startOverride") or setting(levels[d], "start") or 0) for d in levels
        }
        for above in (d for d in levels if d <= depth):
            if setting(overrides.get(above), "startOverride") and (instance, above) not in self._restarted:
                self._restarted.add((instance, above))
                counters.pop(above, None)
            counters[above] = counters[above] + (above == depth) if above in counters else starts[above]
        for below in [d for d in counters if d > depth]:
            if depth < int(setting(levels.get(below), "lvlRestart") or below):
                del counters[below]
        if setting(levels[depth], "numFmt") == "bullet":
            return "•"

        def number(found: re.Match[str]) -> str:
            level = int(found[1]) - 1
            style = setting(levels.get(level), "numFmt") or "decimal"
            is_legal = is_on(levels[depth], "isLgl") and style != "decimalZero"
            return formatted(counters.get(level, starts.get(level, 1)), "decimal" if is_legal else style)

        return re.sub(r"%(\d)", number, setting(levels[depth], "lvlText") or "")

    def _definition(self, instance: Element | None) -> Element | None:
        definition = self._definitions.get(setting(instance, "abstractNumId"))
        if link := setting(definition, "numStyleLink"):
            return next((d for d in self._definitions.values() if setting(d, "styleLink") == link), definition)
        return definition

    def _depth(self, paragraph: Element, levels: dict[int, Element]) -> int:
        if (own := setting(paragraph, "pPr/numPr/ilvl")) is not None:
            return int(own)
        linked = {setting(level, "pStyle"): depth for depth, level in levels.items()}
        for style in self._styles.chain(setting(paragraph, "pPr/pStyle")):
            if (name := attribute(style, "styleId")) in linked:
                return linked[name]
            if (stated := setting(style, "pPr/numPr/ilvl")) is not None:
                return int(stated)
        return 0


def formatted(number: int, style: str) -> str:
    if style == "none":
        return ""
    if not 0 < number < 4000:
        return str(number)
    if style.endswith("Letter"):
        text = chr(97 + (number - 1) % 26) * ((number - 1) // 26 + 1)
    elif style.endswith("Roman"):
        text = ""
        for size, letters in _ROMAN:
            count, number = divmod(number, size)
            text += letters * count
    elif style.startswith(("chinese", "japanese", "taiwanese")) and number < 100:
        tens, ones = divmod(number, 10)
        text = _CHINESE[tens] * (tens > 1) + "十" * (tens > 0) + _CHINESE[ones] * (ones > 0)
    elif style == "ordinal":
        text = str(number) + ("th" if 10 < number % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th"))
    else:
        words = {"cardinalText": _WORDS, "ordinalText": _ORDINALS}.get(style, [])
        text = words[number] if number < len(words) else str(number).zfill(2 if style == "decimalZero" else 1)
    return text.upper() if style.startswith("upper") else text
