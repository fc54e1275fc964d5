"""Give each reference and quotation in a step of an order its role.

A quotation is the old words, the new words or a landmark, according to the verb or preposition that governs it.
Whatever is left without a role makes the step `unclear`, and it is then never applied.
"""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from pincite.domain.documents import Block
from pincite.matter.amending.instruction import Action, Instruction, Part
from pincite.matter.amending.leftovers import HYPOTHETICAL, LIMITED, leftovers, without_asides
from pincite.matter.amending.parts import part_in, with_marks_quoted
from pincite.matter.amending.places import Places, places_in
from pincite.matter.amending.quotations import QUOTE, Quotation, Quotations
from pincite.matter.amending.steps import IN_ITS_PLACE, steps, without_renumbering
from pincite.matter.amending.vocabulary import (
    AMEND,
    IS,
    LAPSES,
    NEW_LABEL,
    OLD_LABEL,
    PUT,
    READ,
    REMOVE,
    REPLACE,
    VERB,
    WAS,
)
from pincite.matter.structure import CLAUSE, SUB, address_of, references

Role = Literal["old", "new", "after", "before"]

_GOVERNORS: tuple[tuple[Role, str], ...] = (
    ("old", WAS),
    (
        "old",
        r"in (?:place|lieu) of|instead of|(?:substituted|in substitution) for(?! it\b| them\b| that \w+ the)|from"
        rf"|{REMOVE}"
        rf"|references?(?: in [^⟦]{{1,40}}?)? (?:to|of)",
    ),
    ("old", r"(?:replac|chang)(?:e|es|ing)|(?<=^)for|(?<=, )for|(?<=⟧ )for"),
    ("after", r"after|between|(?<!the )following"),
    ("before", r"before|preceding|prior to"),
    (
        "new",
        rf"{PUT}|{READ}|substitut\w+|(?:replaced|superseded|restated)|(?:be|as|become|with|by) (?:an? )?references? to"
        rf"|to (?:mean|refer to)|marked",
    ),
    ("new", r"with|(?:changed|amended|revised|increased|reduced|extended|corrected) to|(?<=⟧ )(?:by|to)|set at"),
)
_GOVERNOR = re.compile("|".join(rf"\b({pattern})\b" for _, pattern in _GOVERNORS), re.I)
_AS_SUBJECT = re.compile(
    rf"(?i)(?:(?! and \w+ \w)[^⟦])*?(?:\b{IS} |(?<=⟧) )(?:(?P<new>{PUT}|substituted(?! (?:by|with)))|{REMOVE}|{REPLACE}"
    rf"|{AMEND}|increased|reduced|extended)"
    r"|[^⟦]*?\b(?:shall|will|now) (?:now )?(?:read|mean|refer)"
)
_LABELLED = re.compile(rf"(?i){OLD_LABEL} {QUOTE},? {NEW_LABEL} {QUOTE}")
_PLACEHOLDER = re.compile(r"(?i)\W*(?:reserved|not used|(?:intentionally )?(?:left )?(?:blank|omitted|deleted))\W*")
_NEW_NUMBER = re.compile(
    rf"(?i)\b(?:as|to(?: be(?:come)?)?) (?:new )?(?:{CLAUSE} )?(\d+(?:\.\d+)*(?:{SUB})*|{SUB})\W*$"
)
_RUNS_FROM_WORDS = re.compile(
    r"(?i)\b(?:words|text|language|passage|everything) (?:from|beginning|starting|commencing|between|up to)\b"
)
_SHORTEST_CLAUSE = 6
_LIMITED = "It makes the change only in some cases."
_EVERYWHERE = re.compile(r"(?i)\b(?:all|each|every|any|both|wherever|whenever|throughout|references)\b")


class _Quoted(NamedTuple):
    role: Role | None
    quotation: Quotation


def read_order(masked: str, quotations: Quotations, blank: Instruction, context: Places) -> Iterator[Instruction]:
    """`blank` has all that the steps share."""
    if labelled := _LABELLED.match(masked):
        yield _labelled(quotations[labelled[1]], quotations[labelled[2]], blank, context)
        return
    rest, renumbering = without_renumbering(with_marks_quoted(without_asides(masked), quotations))
    blank = blank._replace(is_ordered=True, renumbers=bool(renumbering))
    if HYPOTHETICAL.search(rest):
        blank = blank._replace(doubt=blank.doubt or "It may only speak of a change, without making it.")
    changes, earlier = list[Instruction](), context
    for step in steps(rest) if re.search(rf"(?i)\b(?:{VERB}|{LAPSES})", rest) or not renumbering else ():
        places, step = places_in(step, quotations, earlier)
        changes += _read_step(step, quotations, blank._replace(document=places.document), places)
        earlier = places._replace(new=())
    if renumbering:
        whole = places_in(rest, quotations, context)[0]
        renumbered = _renumbered(renumbering, blank, places_in(renumbering, quotations, whole)[0])
        # Its number must be free before a new clause takes it, and another's before it can take that.
        is_first = renumbered.becomes and any(one.action == "add" for one in changes)
        changes.insert(0 if is_first else len(changes), renumbered)
    yield from changes


def _labelled(old: Quotation, new: Quotation, blank: Instruction, places: Places) -> Instruction:
    target = next(iter(places.targets), ())
    one = blank._replace(target=target, term=places.term, caption=places.caption, body=new.blocks)
    return one._replace(action="words", old=old.words, new=new.words)


def _renumbered(words: str, blank: Instruction, places: Places) -> Instruction:
    """Only "X is renumbered as Y" says what to do. "The rest are renumbered accordingly" does not."""
    one = blank._replace(action="renumber", target=next(iter([*places.targets, *places.new]), ()))
    number = _NEW_NUMBER.search(words)
    named = len([*references(words), *re.findall(rf"(?i){CLAUSE} {SUB}", words)])
    if (
        not number
        or not one.target
        or named > 2
        or re.search(r"(?i)s [\d(]|remaining|subsequent", words[: number.start()].replace("as ", ""))
    ):
        return one
    becomes = address_of(number[1])
    return one._replace(becomes=one.target[:-1] + becomes if number[1][0] == "(" else becomes)


def _roles(step: str, quotations: Quotations) -> list[_Quoted]:
    found: list[_Quoted] = []
    start = 0
    for quote in re.finditer(QUOTE, step):
        governors = [
            one for one in _GOVERNOR.finditer(step, start, quote.start()) if _governs(one, step, quote.start())
        ]
        role = _GOVERNORS[(governors[-1].lastindex or 1) - 1][0] if governors else None
        if (
            governors
            and governors[-1].lastindex == 1
            and re.search(r"(?i)\bnew\b", step[start : governors[-1].start()])
        ):
            role = "new"  # "A new sentence, which reads X"
        if not found and re.search(r"(?i)\bfollowing\b[^⟦]*\b(?:replaces|shall replace)\b", step[: quote.start()]):
            role = "new"
        subject = _AS_SUBJECT.match(step, quote.end())
        is_put = subject and subject["new"] and [one.role for one in found] == ["old"]
        if subject and (role is None or is_put or (role == "new" and not subject["new"] and found == [])):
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
    part, step = part_in(step, quotations)
    quoted = _roles(step, quotations)
    one = blank._replace(target=next(iter(places.targets), ()), term=places.term, caption=places.caption, part=part)
    each = [one._replace(target=target, caption="") for target in places.targets] if len(places.targets) > 1 else [one]
    each = [one._replace(term=term) for term in (places.term, *places.more_terms)] if places.more_terms else each
    roles = [quote.role for quote in quoted]
    removes = re.search(rf"(?i)\b(?:{REMOVE}|{LAPSES})", step)
    puts = re.search(rf"(?i)\b(?:{PUT}|{REPLACE}|(?<!which ){READ}|marked\b)", step)
    replaces = removes or re.search(
        rf"(?i)\b(?:{REPLACE}|{READ}|{AMEND} (?:to|from) (?:the \w+ )?⟦|in (?:place|lieu)|instead|refer|mean|from)",
        step,
    )
    meaning = re.search(r"\b(?:to|shall|will|now|hereafter|henceforth|instead) means? (.+)", step) if one.term else None
    if meaning and len(each) == 1 and not (part or "old" in roles[1:]):
        words = quotations.unmasked(meaning[1]).lstrip(": ")
        words = quoted[0].quotation.words if re.fullmatch(rf"{QUOTE}\W*", meaning[1]) else words
        yield one._replace(action="restate", body=(Block(f"“{one.term}” means {words.rstrip('.')}."),))
    elif "old" in roles and "new" in roles and re.search(rf"(?i)\b{PUT}", step) and not replaces:
        yield from each  # It only adds, so what looks like the old words is something else.
    elif roles in ([None], ["new"]) and not (roles == [None] and removes and not puts):
        quotation = quoted[0].quotation
        yield from _with_new_text(step, [own._replace(body=quotation.blocks) for own in each], places, quotation)
    elif removes and _RUNS_FROM_WORDS.search(step):
        yield from each
    elif not roles and removes and not puts:
        is_whole = (
            not any(leftovers(step))
            and not LIMITED.search(step)
            and (any(one.target) or one.term or one.caption or part)
        )
        yield from (own._replace(action="delete" if is_whole else "value") for own in each)
    elif not roles:
        yield from (own._replace(action="value" if len(each) == 1 else "unclear") for own in each)
    elif (pairs := _pairs(quoted, is_removal=bool(removes and not puts))) and (len(pairs) == 1 or len(each) == 1):
        everywhere = bool(_EVERYWHERE.search(step)) or len(each) > 1
        body = next((quote.quotation.blocks for quote in quoted if quote.role == "new" and len(pairs) == 1), ())
        part = part or (Part("end") if "old" in roles and re.search(r"(?i)\bat the end\b", step) else None)
        doubt = one.doubt or (_LIMITED if LIMITED.search(step) else "")
        for own in each:
            own = own._replace(action="words", everywhere=everywhere, body=body, part=part, doubt=doubt)
            yield from (own._replace(old=old, new=new) for old, new in pairs)
    else:
        yield from (swap(step, quotations, own) or own for own in each)


def swap(masked: str, quotations: Quotations, one: Instruction) -> Instruction | None:
    """Of two quotations with nothing but drafting round them, the one that is in the clause gives way to the other."""
    quoted = [quotations[number].words.rstrip(".,;") for number in re.findall(QUOTE, masked)]
    if len(quoted) != 2 or any(leftovers(masked)) or HYPOTHETICAL.search(masked):
        return None
    if re.search(rf"(?i)\b(?:{PUT}|{REMOVE})", masked) and not re.search(rf"(?i)\b{REPLACE}|{IN_ITS_PLACE}", masked):
        return None
    everywhere = bool(_EVERYWHERE.search(masked)) or not one.target
    return one._replace(action="words", old=quoted[0], new=quoted[1], everywhere=everywhere, may_be_reversed=True)


def _pairs(quoted: list[_Quoted], *, is_removal: bool) -> list[tuple[str, str]]:
    """The words to find and what to put for them. Empty unless every quotation is accounted for."""
    if is_removal and "old" in (quote.role for quote in quoted) and all(q.role in ("old", None) for q in quoted):
        return [(quote.quotation.words.rstrip(",") or ",", "") for quote in quoted]
    if [quote.role for quote in quoted] in (["new", "after", None], ["new", "after", "new"], ["after", None, "new"]):
        quoted = [quote for at, quote in enumerate(quoted) if not at or quoted[at - 1].role != "after"]  # "Between"
    if len(quoted) == 3 and {quote.role for quote in quoted} in ({"old", "new", "after"}, {"old", "new", "before"}):
        quoted = [quote for quote in quoted if quote.role in ("old", "new")]
    pairs = []
    for first, second in zip(quoted[::2], quoted[1::2], strict=False):
        words = {first.role: first.quotation.words, second.role: second.quotation.words}
        role = next((role for role in words if role != "new"), None)
        if role is None or "new" not in words:
            return []
        # American drafting puts the sentence's own stop inside the closing quotation mark.
        old, new = words[role].rstrip(",") or ",", words["new"]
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


def _with_new_text(step: str, each: list[Instruction], places: Places, quotation: Quotation) -> Iterator[Instruction]:
    one = each[0]._replace(doubt=each[0].doubt or (_LIMITED if LIMITED.search(step) else ""))
    adds = re.search(rf"(?i)\b{PUT}", step)
    replaces = re.search(rf"(?i)\b(?:{REMOVE}|{REPLACE})|{IN_ITS_PLACE}", step)
    subject, rest = leftovers(step)
    is_whole = not subject and (not rest or re.search(r"(?i)\bentirety|\bin full\b|restated", step))
    if (adds or places.new) and not replaces:
        added = _added(step, one, places)
        yield from (added._replace(target=own.target) for own in each) if added.action != "add" else [added]
    elif places.more_terms:
        yield one._replace(action="restate", term="")
    elif not is_whole or not (replaces or re.search(rf"(?i)\b{READ}|\bentirety\b", step) or one.part):
        is_text = quotation.is_set_out or len(quotation.words.split()) >= _SHORTEST_CLAUSE or one.term
        yield one._replace(action="revise" if is_text and re.search(rf"(?i)\b{VERB}", step) else "unclear")
    else:
        action: Action = "restate" if len(each) == 1 or _PLACEHOLDER.fullmatch(quotation.words) else "revise"
        yield from (one._replace(action=action, target=own.target) for own in each)


def _added(step: str, one: Instruction, places: Places) -> Instruction:
    if one.part and re.search(r"(?i)\b(?:as (?:the|a)|new) (?:new )?spot", step):
        # It is to become the second sentence, or the last.
        is_last = one.part.first < 0
        part = None if is_last or not one.part.first else one.part._replace(first=one.part.first - 1)
        return one._replace(action="append" if is_last or part else "prepend", part=part)
    if re.search(r"(?i)\b(?:beginning|start) (?:of|there)|\bat the (?:beginning|start)", step):
        return one._replace(action="prepend")
    if one.part and re.search(r"(?i)\b(?:before|prior to|preceding)\b", step):
        return one._replace(action="prepend")
    if places.new:
        return one._replace(action="add", target=places.new[0], is_new_number=True, part=None)
    is_sentence = re.search(r"(?i)\b(?:sentences?|words?|phrase|language|proviso|text)\b", step)
    if one.part or is_sentence or re.search(r"(?i)\bend (?:of|there)|\bthe end\b", step):
        is_paragraph = re.search(r"(?i)\b(?:new|following|additional) (?:sub-?)?(?:section|clause|paragraph)", step)
        return one._replace(action="add" if is_paragraph else "append")
    return one._replace(action="add")
