"""What the characters of symbol fonts show. Their codes are those of ordinary letters, or private ones."""

import re
from functools import lru_cache

TICKED, UNTICKED = "☒", "☐"

_PRIVATE = 0xF000
_SYMBOL = dict(
    enumerate(" !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼", 0x20)
)
_SYMBOL |= enumerate("ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…|—↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑", 0xA1)
_WINGDINGS = dict.fromkeys([0x6F, 0x70, 0x71, 0x72, 0xA8], UNTICKED) | dict.fromkeys([0x78, 0xFD, 0xFE], TICKED)
_WINGDINGS |= {0xFB: "✗", 0xFC: "✓", 0xA1: "○", 0xA4: "◉", 0xDF: "←", 0xE0: "→", 0xE1: "↑", 0xE2: "↓", 0xE8: "→"}
_WINGDINGS_2 = dict.fromkeys([0x2A, 0x30, 0x35, 0xA3], UNTICKED) | dict.fromkeys(range(0x51, 0x55), TICKED)
_WINGDINGS_2 |= {0x4F: "✗", 0x50: "✓"}
_WINGDINGS_3 = {0x70: "▲", 0x71: "▼", 0x21: "←", 0x22: "→", 0x23: "↑", 0x24: "↓"}
_DINGBATS = dict.fromkeys(range(0x6F, 0x73), UNTICKED) | {0x33: "✓", 0x34: "✓"} | dict.fromkeys(range(0x35, 0x39), "✗")
_FONTS = {"symbol": _SYMBOL, "wingdings": _WINGDINGS, "wingdings2": _WINGDINGS_2, "wingdings3": _WINGDINGS_3}
_FONTS |= {"zapfdingbats": _DINGBATS, "dingbats": _DINGBATS, "webdings": {0x61: "✓", 0x63: UNTICKED, 0x72: "✗"}}
_DECORATION = re.compile(r"^\w{6}\+|^itc|regular|identity.*|mt\b|std\b|itc\b|[\W_]")


@lru_cache(maxsize=256)
def _codes(font: str) -> dict[int, str] | None:
    return _FONTS.get(_DECORATION.sub("", font.lower().partition(",")[0]))


def is_symbol_font(font: str) -> bool:
    return _codes(font) is not None


def in_font(text: str, font: str) -> str:
    """The text as this font shows it. Ornaments that mean nothing in particular are bullets."""
    codes = _codes(font)
    if codes is None:
        return text
    places = (ord(letter) - _PRIVATE if _PRIVATE <= ord(letter) < _PRIVATE + 256 else ord(letter) for letter in text)
    return "".join(
        letter if place > 255 or letter.isspace() else codes.get(place, " " if place == 0x20 else "•")
        for letter, place in zip(text, places, strict=True)
    )
