"""The part of a clause that a step is about, such as its last sentence, its table or its heading."""

import re

from pincite.matter.amending.instruction import Part, PartUnit
from pincite.matter.amending.quotations import QUOTE, Quotations

_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth".split()
_COUNTS = {"two": 2, "three": 3, "four": 4, "five": 5}
_ORDINAL = (
    rf"(?:{'|'.join(_ORDINALS)}|\d\d?(?:st|nd|rd|th)|last|final|penultimate|(?:second|next)[ -]to[ -]last|opening)"
)
_COUNTED = re.compile(
    rf"(?i)\b(?P<first>{_ORDINAL})(?: \(\w+\))?(?: and (?P<second>{_ORDINAL})"
    rf"| (?P<count>{'|'.join(_COUNTS)})(?: \(\d\))?)? (?:full )?(?P<unit>sentence|paragraph)s?\b"
)
_RECITAL = re.compile(
    rf"(?i)\b(?P<first>{_ORDINAL}) (?:recital|whereas(?: clause| paragraph)?)|\brecital \(?(?P<letter>[a-h])\b\)?"
)
_OCCURRENCE = re.compile(
    rf"(?i)\b(?P<first>{_ORDINAL}) (?:occurrence of|instance of|use of|(?=reference to))"
    rf"|\bthe (?P<again>{_ORDINAL}) (?:time|place) (?:that )?it (?:appears|occurs)"
)
_HOLDING = re.compile(
    r"(?i)\bthe (?P<unit>sentence|paragraph)(?P<where> (?:in|of) [^⟦]{1,60}?)?,? (?:(?:which|that) )?"
    rf"(?:(?:begin|start|commenc)\w*(?: with)?|contain\w+)(?: the (?:words?|phrase))?:? {QUOTE}"
)
_REST = re.compile(
    rf"(?i)\b(?:everything|all (?:of )?(?:the )?(?:text|words|language)) (?:after|following)(?: the \w+)? {QUOTE}"
)
_NAMED = re.compile(
    r"(?i)\bthe (?:\w+ )?(?:(?P<table>table|chart|grid)|heading|title|caption)(?= (?:of|in|to|set|contained|appearing"
    r"|at the end|there\w+|and|with|is|shall)\b)"
)
_INTRODUCTION = re.compile(r"(?i)\bthe (?:introductory|lead-in|opening) (?:clause|language|words|phrase|paragraph)\b")
_MARKS = {"period": ".", "full stop": ".", "semicolon": ";", "semi-colon": ";", "comma": ","}
_MARK = re.compile(
    r"(?i)(?P<verb>\b(?:delet|replac|strik|remov|insert|substitut|chang)\w*|\bwith) (?:the|a) (?:final )?"
    rf"(?P<mark>{'|'.join(_MARKS)})\b(?! (?:of|from|for|ending|beginning)\b)"
)


def with_marks_quoted(masked: str, quotations: Quotations) -> str:
    """ "Deleting the period" deletes a "."."""
    return _MARK.sub(lambda found: f"{found['verb']} {quotations.mark(_MARKS[found['mark'].lower()])}", masked)


def part_in(step: str, quotations: Quotations) -> tuple[Part | None, str]:
    """And the step, with "spot" for it. Of "the first sentence of the second paragraph", nothing is taken."""
    if found := _HOLDING.search(step):
        part = Part(_unit(found), words=quotations[found[3]].words.rstrip(" .,…"))
        return part, step.replace(found[0], f"the spot{found['where'] or ''}")
    if found := _REST.search(step):
        return Part("rest", words=quotations[found[1]].words.rstrip(".,")), step.replace(found[0], "the spot")
    if found := _RECITAL.search(step):
        first = _position(found["first"]) if found["first"] else ord(found["letter"].lower()) - ord("a")
        return Part("recital", first), step.replace(found[0], "spot")
    if found := _OCCURRENCE.search(step):
        return Part("occurrence", _position(found["first"] or found["again"])), step.replace(found[0], "")
    counted = list(_COUNTED.finditer(step))
    if len({one[0].lower() for one in counted}) == 1:
        return _counted(counted[0], step)
    if not counted and (found := _NAMED.search(step)):
        return Part("table" if found["table"] else "heading"), step.replace(found[0], "the spot")
    if not counted and (found := _INTRODUCTION.search(step)):
        return Part("introduction"), step.replace(found[0], "the spot")
    return None, step


def _counted(found: re.Match[str], step: str) -> tuple[Part | None, str]:
    first, count = _position(found["first"]), _COUNTS.get((found["count"] or "").lower(), 1)
    if found["second"]:
        if _position(found["second"]) != first + 1:
            return None, step
        count = 2
    return Part(_unit(found), -count if first == -1 else first, count), _COUNTED.sub("spot", step)


def _unit(found: re.Match[str]) -> PartUnit:
    return "sentence" if found["unit"].lower() == "sentence" else "paragraph"


def _position(ordinal: str) -> int:
    ordinal = ordinal.lower()
    if ordinal in _ORDINALS:
        return _ORDINALS.index(ordinal)
    if ordinal[0].isdigit():
        return int(ordinal[:-2]) - 1
    return {"last": -1, "final": -1, "opening": 0}.get(ordinal, -2)
