"""Cut an order into its steps. "Deleting X and inserting Y instead" is one, and "... and adding Y at the end" two."""

import re
from itertools import pairwise

from pincite.matter.amending.vocabulary import AMEND, IS, LAPSES, PUT, READ, REMOVE, RENUMBER, REPLACE

IN_ITS_PLACE = r"\bin (?:its|their) (?:place|stead)|\b(?:lieu|place) thereof|\btherefore?\b|\binstead\b"
_JOINT = re.compile(r"(?:[;,] (?:and |then )?| and )(?:\(\w{1,4}\) )?|(?<=[:y] )\(\w{1,4}\) ")
_ACTS = re.compile(rf"(?i)\b(?:{REMOVE}|{PUT}|{REPLACE}|{READ}|{LAPSES})")
_OWN_PLACE = re.compile(r"(?i)\b(?:end|beginning|after|before|new (?:sub-?)?(?:section|clause|paragraph))\b")
_HAS_ITS_OWN_OBJECT = re.compile(rf"(?i)^(?:by )?(?:{REMOVE}|replacing|changing)[^⟦]*⟦\d+⟧[^⟦]*(?:⟦|\bend\b)")
_RENUMBERING = re.compile(
    rf"(?i)(?:^|[,;]? and |[,;] (?:with )?|(?<=\bby )|\()(?:(?!\b{IS} (?:{AMEND}|{REMOVE}|{PUT}))(?! and )[^,;:⟦])*?"
    rf"\b{RENUMBER}(?:(?! and (?:by |\(\w+\) )?(?:{PUT}|{REMOVE}|a new|the following))[^,;:⟦])*"
)


def without_renumbering(masked: str) -> tuple[str, str]:
    """The rest of an order, and its words about the numbers of clauses."""
    found = _RENUMBERING.search(masked)
    return (masked.replace(found[0], ""), found[0]) if found else (masked, "")


def steps(masked: str) -> list[str]:
    cuts = [0, *(found.end() for found in _JOINT.finditer(masked)), len(masked)]
    found: list[str] = []
    pending = ""
    for start, end in pairwise(cuts):
        pending += masked[start:end]
        if found and not _ACTS.search(pending) and not re.search(rf"(?i)\b{IS} {AMEND}", pending):
            continue
        if found and _ACTS.search(found[-1]) and _is_another_step(found[-1], pending):
            # The quotations before the verb may still be the last step's: "replacing A with B and C with D, and ...".
            own = masked[start:end] if "⟦" in pending.removesuffix(masked[start:end]) else pending
            found[-1:] = [found[-1] + pending.removesuffix(own), own]
        else:
            found[-1:] = ["".join(found[-1:]) + pending]
        pending = ""
    # The number of the next step is no clause.
    return [re.sub(r"(?:[,;]| and) \(\w{1,4}\) $", "", step) for step in [*found[:-1], found[-1] + pending]]


def _is_another_step(earlier: str, later: str) -> bool:
    if re.search(rf"(?i)\b{LAPSES}", later) and "⟦" not in later:
        return False
    has_new_words = "⟦" in earlier and re.search(rf"(?i)\b(?:{PUT}|{REPLACE}|(?:to|now|shall) {READ})", earlier)
    puts = re.search(rf"(?i)\b(?:{PUT}|{REPLACE}|{READ})", later)
    if re.match(r"(?i)(?:which|that|to) ", later) and "new " in earlier.lower():
        return False
    if "⟦" in earlier and _HAS_ITS_OWN_OBJECT.match(later):
        return True
    if not has_new_words and puts and (re.search(IN_ITS_PLACE, later, re.I) or not _OWN_PLACE.search(later)):
        has_own_subject = re.match(
            rf"(?i)(?:in )?(?:section|clause|article|paragraph) \S+ .*\b{IS} (?:{AMEND}|{REMOVE})", later
        )
        return bool(has_own_subject)
    return bool(has_new_words or re.search(rf"(?i)\b{REMOVE}", earlier))
