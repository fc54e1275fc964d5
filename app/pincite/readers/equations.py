"""Write an equation on one line, from Office Math or MathML. Its bare text would make 13 of one third."""

import re

from lxml.etree import _Element as Element

_ONE_TERM = re.compile(r"[\w.,%]*|\([^()]*\)")
_LAYOUTS = {"mfrac": "{0}/{1}", "msup": "{0}^{1}", "msub": "{0}_{1}", "msubsup": "{0}_{1}^{2}", "mroot": "{0}^(1/{1})"}
_LAYOUTS |= {"munder": "{0}_{1}", "mover": "{0}^{1}", "munderover": "{0}_{1}^{2}"}
_BEFORE = {"sup": "^", "sub": "_", "den": "/", "lim": "_", "num": ""}
_UNSEEN = ("Pr", "del", "moveFrom", "annotation", "annotation-xml")


def linear(element: Element) -> str:
    name = _name(element)
    if name.endswith(_UNSEEN):
        return ""
    parts = [(_name(child), linear(child)) for child in element]
    terms = [text for kind, text in parts if kind == "e"]
    inner = ("" if len(element) else element.text or "") + _joined(parts)
    match name:
        case _ if name in _BEFORE:
            return _BEFORE[name] + _grouped(inner) if inner else ""
        case _ if name in _LAYOUTS:
            return _LAYOUTS[name].format(*(_grouped(text) for _, text in parts), "", "", "")
        case "d":
            between = _option(element, "sepChr", "|")
            return _option(element, "begChr", "(") + between.join(terms) + _option(element, "endChr", ")")
        case "rad" | "msqrt":
            degree, under = dict(parts).get("deg"), _grouped("".join(terms) or inner)
            return f"{under}^(1/{degree})" if degree else f"√{under}"
        case "nary":
            limits = "".join(text for kind, text in parts if kind != "e")
            return f"{_option(element, 'chr', '∫')}{limits} {''.join(terms)}"
        case "eqArr" | "m" | "mr" | "mtable" | "mtr":
            return ("; " if name in ("eqArr", "m", "mtable") else ", ").join(text for _, text in parts if text)
    return inner


def _joined(parts: list[tuple[str, str]]) -> str:
    """Beside a digit or letter, a fraction or a power needs a space to show where it ends."""
    text, was_built = "", False
    for kind, part in (part for part in parts if part[1].strip() or part[0] in ("t", "r")):
        is_built = kind in ("f", "sSup", "sSub", "sSubSup", "rad", "msqrt", "fName", *_LAYOUTS)
        text += " " * ((is_built or was_built) and text[-1:].isalnum() and part[:1].isalnum()) + part
        was_built = is_built
    return text


def _name(element: Element) -> str:
    return re.split("[}:]", str(element.tag))[-1]


def _grouped(text: str) -> str:
    return text.strip() if _ONE_TERM.fullmatch(text.strip()) else f"({text.strip()})"


def _option(element: Element, name: str, default: str) -> str:
    found = element.find(f"{{*}}{_name(element)}Pr/{{*}}{name}")
    return default if found is None else "".join(map(str, [*found.values(), *found.itertext()]))
