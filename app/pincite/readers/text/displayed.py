"""Put into a web page's text what a browser shows by other means: list numbers, marks, symbols and form values."""

import re
from contextlib import suppress

from cssselect import SelectorError, parse
from lxml.html import HtmlElement

from pincite.readers.equations import linear
from pincite.readers.footnotes import joined_runs
from pincite.readers.notices import STRUCK_TEXT
from pincite.readers.office.word_numbering import formatted
from pincite.readers.symbols import TICKED, UNTICKED, in_font

HIDING = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden|opacity\s*:\s*0(?![.\d])", re.I)
_VISIBILITY = re.compile(r"(?<![\w-])(display|visibility)\s*:[^;]*", re.I)
_STRUCK = re.compile(r"text-decoration(?:-line)?\s*:[^;]*line-through|text-line-through\s*:\s*(?:single|double)", re.I)
_RAISED = re.compile(r"vertical-align\s*:\s*super|position\s*:\s*relative;.*(?<![\w-])top\s*:\s*-", re.I)
_FONT = re.compile(r"font-family\s*:([^;]*)", re.I)
_LIST_STYLE = re.compile(r"list-style(?:-type)?\s*:[^;]*?((?:lower|upper)-(?:alpha|latin|roman)|decimal|none)", re.I)
_LIST_TYPES = {"a": "lower-alpha", "A": "upper-alpha", "i": "lower-roman", "I": "upper-roman"}
_NOT_ALWAYS_APPLIED = re.compile(r"/\*.*?\*/|<!--|-->|@[^{};]*(?:;|\{(?:[^{}]|\{[^{}]*\})*\})", re.S)


def apply_style_sheets(root: HtmlElement) -> None:
    """Only the rules that change what the text says. Word and Excel export struck text as a class."""
    sheets = _NOT_ALWAYS_APPLIED.sub("", " ".join(sheet.text or "" for sheet in root.iter("style")))
    _apply_hiding(root, sheets)
    for rule in reversed(sheets.split("}")):
        selector, _, style = rule.partition("{")
        if kept := [found[0] for pattern in (_STRUCK, _RAISED, _LIST_STYLE) if (found := pattern.search(style))]:
            with suppress(SelectorError):
                for element in root.cssselect(selector.strip()):
                    element.set("style", ";".join([element.get("style", ""), *kept]))


def _apply_hiding(root: HtmlElement, sheets: str) -> None:
    """The most specific rule wins, then the last. Some pages hide all of themselves until a script has run."""
    rules = [rule.partition("{") for rule in sheets.split("}")]
    if not any(HIDING.search(style) for _, _, style in rules):
        return
    winners: dict[tuple[HtmlElement, str], str] = {}
    ranked = []
    for selectors, _, style in rules:
        with suppress(SelectorError):
            if declared := list(_VISIBILITY.finditer(style)):
                ranked += [(each, declared) for each in parse(selectors.strip()) if not each.pseudo_element]
    for selector, declared in sorted(ranked, key=lambda rule: rule[0].specificity()):
        with suppress(SelectorError):
            for element in root.cssselect(selector.canonical()):
                winners |= {(element, found[1].lower()): found[0] for found in declared}
    for (element, name), declaration in winners.items():
        own = element.get("style", "")
        if HIDING.search(declaration) and element.tag not in ("html", "body") and name not in own.lower():
            element.set("style", f"{own};{declaration}")


def spell_out(root: HtmlElement) -> set[str]:
    """Returns notices."""
    notices = set()
    for ordered in root.iter("ol"):
        _number(ordered)
    for element in list(root.iterdescendants()):
        style = element.get("style", "")
        if element.tag in ("s", "strike", "del") or _STRUCK.search(style):
            notices |= {STRUCK_TEXT} if element.text_content().strip() else set()
            _show(element, "")  # It stays, since a cell must keep its place.
        elif element.tag in ("input", "select"):
            _show(element, f" {_value(element)} ")
        elif element.tag == "math":
            _show(element, linear(element))
        elif element.text and (font := found[1] if (found := _FONT.search(style)) else element.get("face")):
            element.text = in_font(element.text, font)
    for element in list(root.iterdescendants()):
        if element.tag == "sup" or (element.tag in ("span", "font", "a") and _RAISED.search(element.get("style", ""))):
            _show(element, _raised(element))
    return notices


def _show(element: HtmlElement, text: str) -> None:
    del element[:]
    element.text = text


def _raised(element: HtmlElement) -> str:
    previous, parent = element.getprevious(), element.getparent()
    before = (previous.tail if previous is not None else parent.text if parent is not None else "") or ""
    after = (element.tail or "")[:1]
    text = joined_runs([(before, False), (element.text_content(), True), (after, False)])
    return text.removeprefix(before).removesuffix(after)


def _value(control: HtmlElement) -> str:
    if control.tag == "select":
        options = list(control.iter("option"))
        chosen = [option for option in options if "selected" in option.attrib]
        return ", ".join(o.text_content() for o in chosen or options[: "multiple" not in control.attrib])
    kind = control.get("type", "").lower()
    if kind in ("checkbox", "radio"):
        return TICKED if "checked" in control.attrib else UNTICKED
    return "" if kind in ("hidden", "password", "submit", "reset", "button", "image") else control.get("value", "")


def _integer(text: str | None, default: int) -> int:
    return int(text) if text and re.fullmatch(r"-?\d{1,9}", text.strip()) else default


def _list_style(element: HtmlElement) -> str | None:
    found = _LIST_STYLE.search(element.get("style", ""))
    return found[1].lower() if found else _LIST_TYPES.get(element.get("type", ""))


def _number(ordered: HtmlElement) -> None:
    items = ordered.findall("li")
    step = -1 if "reversed" in ordered.attrib else 1
    number = _integer(ordered.get("start"), len(items) if step < 0 else 1) - step
    for item in items:
        number = _integer(item.get("value"), number + step)
        case, _, letters = (_list_style(item) or _list_style(ordered) or "decimal").partition("-")
        if label := formatted(number, case + ("Roman" if letters == "roman" else "Letter" if letters else "")):
            opens_with_a_paragraph = len(item) and item[0].tag in ("p", "div") and not (item.text or "").strip()
            holder = item[0] if opens_with_a_paragraph else item
            holder.text = f"{label}. {holder.text or ''}"
