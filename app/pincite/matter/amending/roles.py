"""Cut an order into its steps, and give each reference and quotation in a step its role.

A quotation is the old words, the new words or a landmark, according to the verb or preposition that governs it.
Whatever is left without a role makes the step `unclear`, and it is then never applied.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from pincite.matter.amending.instruction import Instruction, Part
from pincite.matter.amending.places import Places, places_in
from pincite.matter.amending.quotations import QUOTE, Quotation, Quotations
from pincite.matter.amending.vocabulary import AMEND, IS, LAPSES, PUT, READ, REMOVE, REPLACE, VERB, WAS

Role = Literal["old", "new", "after", "before"]

_JOINT = re.compile(r"(?:[;,] (?:and |then )?| and )(?:\(\w{1,4}\) )?|(?<=[:y] )\(\w{1,4}\) ")
_ACTS = re.compile(rf"(?i)\b(?:{REMOVE}|{PUT}|{REPLACE}|{READ}|{LAPSES})")
_IN_ITS_PLACE = re.compile(
    r"(?i)\bin (?:its|their) (?:place|stead)|\b(?:lieu|place) thereof|\btherefore?\b|\binstead\b"
)
_OWN_PLACE = re.compile(r"(?i)\b(?:end|beginning|after|before|new (?:sub-?)?(?:section|clause|paragraph))\b")
_GOVERNORS: tuple[tuple[Role, str], ...] = (
    ("old", WAS),
    (
        "old",
        rf"in (?:place|lieu) of|instead of|(?:substituted|in substitution) for|from|{REMOVE}"
        rf"|references?(?: in [^⟦]{{1,40}}?)? (?:to|of)",
    ),
    ("old", r"(?:replac|chang)(?:e|es|ing)|(?<=^)for|(?<=, )for|(?<=⟧ )for"),
    ("after", r"after|(?<!the )following"),
    ("before", r"before|preceding|prior to"),
    (
        "new",
        rf"{PUT}|{READ}|substitut\w+|(?:replaced|superseded|restated)|(?:be|as|become) (?:an? )?references? to"
        rf"|to (?:mean|refer to)",
    ),
    ("new", r"with|(?:changed|amended|revised|increased|reduced|extended|corrected) to|(?<=⟧ )(?:by|to)|set at"),
)
_GOVERNOR = re.compile("|".join(rf"\b({pattern})\b" for _, pattern in _GOVERNORS), re.I)
_AS_SUBJECT = re.compile(
    rf"(?i)(?:(?! and \w+ \w)[^⟦])*?\b{IS} (?:(?P<new>{PUT}|substituted(?! (?:by|with)))|{REMOVE}|{REPLACE}"
    rf"|{AMEND}|increased|reduced|extended)"
    r"|[^⟦]*?\b(?:shall|will|now) (?:now )?(?:read|mean|refer)"
)
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth".split()
_COUNTS = {"two": 2, "three": 3, "four": 4, "five": 5}
_ORDINAL = (
    rf"(?:{'|'.join(_ORDINALS)}|\d\d?(?:st|nd|rd|th)|last|final|penultimate|(?:second|next)[ -]to[ -]last|opening)"
)
_PART = re.compile(
    rf"(?i)\b(?P<first>{_ORDINAL})(?: \(\w+\))?(?: and (?P<second>{_ORDINAL})"
    rf"| (?P<count>{'|'.join(_COUNTS)})(?: \(\d\))?)?"
    r" (?:full )?(?P<unit>sentence|paragraph)s?\b"
)
_SOME_PART = re.compile(
    r"(?i)\b(?:the|that|a|any|all|each) (?!following|new)(?:\w+ )?(?:sentence|words?|phrase|line|proviso|table|row|item"
    r"|bullet|reference|portion|part|chart|address|amount|date|heading|title)s?\b|\b(?:to the extent|insofar"
    r"|in part|as (?:needed|necessary)|accordingly)\b"
)
_EVERYWHERE = re.compile(r"(?i)\b(?:all|each|every|any|both|wherever|whenever|throughout|references)\b")
_RENUMBERS = re.compile(r"(?i)\bre-?(?:number|letter|designat)")


class _Quoted(NamedTuple):
    role: Role | None
    quotation: Quotation


def read_order(masked: str, quotations: Quotations, blank: Instruction, context: Places) -> Iterator[Instruction]:
    """`blank` has all that the steps share."""
    if _RENUMBERS.search(masked):
        blank = blank._replace(doubt=blank.doubt or "It renumbers clauses.")
    earlier = context
    for step in _steps(masked):
        places, step = places_in(step, quotations, earlier)
        yield from _read_step(step, quotations, blank._replace(document=places.document), places)
        earlier = places._replace(new=())


def _steps(masked: str) -> list[str]:
    """ "Deleting X and inserting Y in its place" is one step. "Deleting X and adding Y at the end" is two."""
    cuts = [0, *(found.end() for found in _JOINT.finditer(masked)), len(masked)]
    steps: list[str] = []
    pending = ""
    for start, end in pairwise(cuts):
        pending += masked[start:end]
        if steps and not _ACTS.search(pending) and not re.search(rf"(?i)\b{IS} {AMEND}", pending):
            continue
        if steps and _ACTS.search(steps[-1]) and _is_another_step(steps[-1], pending):
            # The quotations before the verb may still be the last step's: "replacing A with B and C with D, and ...".
            own = masked[start:end] if "⟦" in pending.removesuffix(masked[start:end]) else pending
            steps[-1:] = [steps[-1] + pending.removesuffix(own), own]
        else:
            steps[-1:] = ["".join(steps[-1:]) + pending]
        pending = ""
    return [*steps[:-1], steps[-1] + pending]


def _is_another_step(earlier: str, later: str) -> bool:
    if re.search(rf"(?i)\b{LAPSES}", later) and "⟦" not in later:
        return False
    has_new_words = "⟦" in earlier and re.search(rf"(?i)\b(?:{PUT}|{REPLACE}|(?:to|now|shall) {READ})", earlier)
    puts = re.search(rf"(?i)\b(?:{PUT}|{REPLACE}|{READ})", later)
    if not has_new_words and puts and (_IN_ITS_PLACE.search(later) or not _OWN_PLACE.search(later)):
        has_own_subject = re.match(
            rf"(?i)(?:in )?(?:section|clause|article|paragraph) \S+ .*\b{IS} (?:{AMEND}|{REMOVE})", later
        )
        return bool(has_own_subject)
    return bool(has_new_words or re.search(rf"(?i)\b{REMOVE}", earlier))


def _roles(step: str, quotations: Quotations) -> list[_Quoted]:
    found: list[_Quoted] = []
    start = 0
    for quote in re.finditer(QUOTE, step):
        governors = [
            one for one in _GOVERNOR.finditer(step, start, quote.start()) if _governs(one, step, quote.start())
        ]
        role = _GOVERNORS[(governors[-1].lastindex or 1) - 1][0] if governors else None
        subject = _AS_SUBJECT.match(step, quote.end())
        if subject and (role is None or (role == "new" and not subject["new"] and found == [])):
            role = "new" if subject["new"] else "old"
        if role is None and len(found) > 1 and found[-1].role == "new":
            role = found[-2].role  # "A with B and C with D"
        elif (
            role == "old"
            and found
            and found[-1].role == "old"
            and re.search(rf"(?i){REPLACE}|{AMEND}", step[start : quote.start()])
        ):
            role = "new" if re.search(r"(?i)references? to [^⟦]*$", step[start : quote.start()]) else role
        elif (
            role == "new"
            and found
            and found[-1].role == "new"
            and re.fullmatch(r"(?i),? (?:with|by) [^⟦]*", step[start : quote.start()])
        ):
            found[-1] = found[-1]._replace(role="old")  # "substituting A with B"
        found.append(_Quoted(role, quotations[quote[1]]))
        start = quote.end()
    return found


def _governs(governor: re.Match[str], step: str, quote_at: int) -> bool:
    """In "adding after Section 4 the following: X", the landmark is the section."""
    between = step[governor.end() : quote_at]
    is_landmark = _GOVERNORS[(governor.lastindex or 1) - 1][0] in ("after", "before") or governor[0].lower() == "from"
    return not (
        is_landmark and (len(between.split()) > 5 or re.search(r"(?i)following|follows|[:\d]|sentence", between))
    )


def _read_step(step: str, quotations: Quotations, blank: Instruction, places: Places) -> Iterator[Instruction]:
    quoted = _roles(step, quotations)
    part, bare = _part_in(step)
    targets = places.targets or ((),)
    one = blank._replace(target=targets[0], term=places.term, caption=places.caption, part=part)
    each = [one._replace(target=target) for target in targets]
    roles = [quote.role for quote in quoted]
    removes = re.search(rf"(?i)\b(?:{REMOVE}|{LAPSES})", step)
    puts = re.search(rf"(?i)\b(?:{PUT}|{REPLACE}|(?<!which ){READ})", step)
    replaces = removes or re.search(
        rf"(?i)\b(?:{REPLACE}|{READ}|{AMEND} (?:to|from) (?:the \w+ )?⟦|in (?:place|lieu)|instead|refer|mean|from)",
        step,
    )
    if "old" in roles and "new" in roles and re.search(rf"(?i)\b{PUT}", step) and not replaces:
        yield from each  # It only adds, so what looks like the old words is something else.
    elif roles in ([None], ["new"]) and not (roles == [None] and removes and not puts):
        yield from _with_new_text(bare, one._replace(body=quoted[0].quotation.blocks), places, quoted[0].quotation)
    elif not roles and removes and not puts:
        is_clear = not _SOME_PART.search(bare) and (one.target or one.term or one.caption)
        yield from (each_one._replace(action="delete" if is_clear else "unclear") for each_one in each)
    elif not roles:
        yield from (each_one._replace(action="value" if len(each) == 1 else "unclear") for each_one in each)
    elif (pairs := _pairs(quoted, is_removal=bool(removes and not puts))) and (len(pairs) == 1 or len(each) == 1):
        everywhere = bool(_EVERYWHERE.search(step))
        body = next((quote.quotation.blocks for quote in quoted if quote.role == "new" and len(pairs) == 1), ())
        for each_one in each:
            for old, new in pairs:
                yield each_one._replace(action="words", old=old, new=new, everywhere=everywhere, body=body)
    else:
        yield from each


def _pairs(quoted: list[_Quoted], *, is_removal: bool) -> list[tuple[str, str]]:
    """The words to find and what to put for them. Empty unless every quotation is accounted for."""
    if is_removal and "old" in (quote.role for quote in quoted) and all(q.role in ("old", None) for q in quoted):
        return [(quote.quotation.words.rstrip(","), "") for quote in quoted]
    if len(quoted) == 3 and {quote.role for quote in quoted} in ({"old", "new", "after"}, {"old", "new", "before"}):
        quoted = [quote for quote in quoted if quote.role in ("old", "new")]
    pairs = []
    for first, second in zip(quoted[::2], quoted[1::2], strict=False):
        words = {first.role: first.quotation.words, second.role: second.quotation.words}
        role = next((role for role in words if role != "new"), None)
        if role is None or "new" not in words:
            return []
        # American drafting puts the sentence's own stop inside the closing quotation mark.
        old, new = words[role].rstrip(","), words["new"]
        is_sentence = len(new.split()) > 5 and new[0].isupper() and role != "old"
        new = new if old.endswith((".", ";")) or is_sentence or len(new) == 1 else new.rstrip(".,;")
        if role == "after":
            old = old if is_sentence else old.rstrip(".")
            new = old + new if new.startswith((",", ";")) else f"{old} {new}"
        elif role == "before":
            old = old.rstrip(".")
            new = f"{new} {old}"
        pairs.append((old, new))
    return pairs if len(quoted) == 2 * len(pairs) else []


def _with_new_text(step: str, one: Instruction, places: Places, quotation: Quotation) -> Iterator[Instruction]:
    adds = re.search(rf"(?i)\b{PUT}", step)
    replaces = re.search(rf"(?i)\b(?:{REMOVE}|{REPLACE})|{_IN_ITS_PLACE.pattern.removeprefix('(?i)')}", step)
    if (adds or places.new) and not replaces:
        is_sentence = re.search(r"(?i)\b(?:sentences?|words?|phrase|language|proviso|text)\b", step)
        if re.search(r"(?i)\b(?:beginning|start) (?:of|there)|\bas the first sentence", step):
            yield one._replace(action="prepend", part=None if "as the" in step else one.part)
        elif one.part and re.search(r"(?i)\b(?:before|prior to|preceding)\b", step):
            yield one._replace(action="prepend")
        elif places.new:
            yield one._replace(action="add", target=places.new[0], is_new_number=True, part=None)
        elif one.part or is_sentence or re.search(r"(?i)\bend (?:of|there)|\bthe end\b", step):
            is_paragraph = re.search(r"(?i)\b(?:new|following|additional) (?:sub-?)?(?:section|clause|paragraph)", step)
            yield one._replace(action="add" if is_paragraph else "append")
        else:
            yield one._replace(action="add")
    elif _SOME_PART.search(step) or not (replaces or re.search(rf"(?i)\b{READ}|\bentirety\b", step)):
        is_text = quotation.is_set_out or len(quotation.words.split()) > 5 or one.term
        yield one._replace(action="revise" if is_text and re.search(rf"(?i)\b{VERB}", step) else "unclear")
    elif len(places.targets) > 1:
        yield from (one._replace(action="revise", target=target) for target in places.targets)
    else:
        yield one._replace(action="restate")


def _part_in(step: str) -> tuple[Part | None, str]:
    """And the step without it. Of "the first sentence of the second paragraph", nothing is taken."""
    found = list(_PART.finditer(step))
    if len({one[0].lower() for one in found}) != 1:
        return None, f"{step} the part" if found else step
    first, count = _position(found[0]["first"]), _COUNTS.get((found[0]["count"] or "").lower(), 1)
    if found[0]["second"]:
        if _position(found[0]["second"]) != first + 1:
            return None, f"{step} the part"
        count = 2
    unit: Literal["sentence", "paragraph"] = "sentence" if found[0]["unit"].lower() == "sentence" else "paragraph"
    return Part(unit, -count if first == -1 else first, count), _PART.sub("place", step).replace(
        "as the place", "as the first sentence" if first == 0 else "at the end"
    )


def _position(ordinal: str) -> int:
    ordinal = ordinal.lower()
    if ordinal in _ORDINALS:
        return _ORDINALS.index(ordinal)
    if ordinal[0].isdigit():
        return int(ordinal[:-2]) - 1
    return {"last": -1, "final": -1, "opening": 0}.get(ordinal, -2)
