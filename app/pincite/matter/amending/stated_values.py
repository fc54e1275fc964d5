"""An instruction that gives a new value and does not quote the old one."""

import re
from collections.abc import Sequence

from pincite.matter.amending.instruction import Instruction
from pincite.matter.amending.rewriting import find_clause
from pincite.matter.structure import Paragraph, defined_terms, definition_of
from pincite.matter.values import READERS, Value

_SETS = re.compile(r"\b(?:is|are|be|to|until|through|with|by(?<=replaced by))(?: now)?(?: the sum of)? $")
_SAME_WORDS = {"per": "a", "each": "a", "annum": "year", "annually": "year", "monthly": "month"}


def as_words(one: Instruction, paragraphs: Sequence[Paragraph]) -> Instruction:
    """ "The Rent is increased to £90,000" replaces the one amount in the clause that sets the Rent."""
    opening = re.split(r"\b(?:is|are|shall|will)\b", one.text)[0]
    subjects = (
        t for t in defined_terms(paragraphs) if re.search(rf"(?:^|, |^[Tt]he |, the ){re.escape(t)}\b", opening)
    )
    term = one.term or next(subjects, "")
    place, defining = find_clause(paragraphs, one.target), definition_of(paragraphs, term) if term else range(0)
    if defining and (not place or defining.start in place):
        place = defining
        one = one._replace(term=term)
    has_verb = re.search(r"\b(?:is|are|be) (?:hereby |further )*\w+ed\b", one.text)
    is_change = has_verb and (place or one.target or re.search(r"\b(?:[Tt]erm|Agreement|hereby)\b", one.text))
    unclear = one._replace(action="unclear" if is_change else "qualify")
    text = " ".join(paragraphs[index].text for index in place)
    for reader in READERS.values():
        stated = [v for v in reader(one.text) if v.start >= len(opening)]
        was = [v.text for v in stated if one.text[: v.start].endswith("from ")]
        new = [v for v in stated if _SETS.search(one.text[: v.start])]
        old = [v for v in reader(text) if not was or v.text in was]
        if len(new) == 1 and len(old) == 1 and len(stated) == 1 + len(was) and _adds_nothing(one.text, new[0], text):
            return one._replace(action="words", old=_spelling(text, old[0]), new=_spelling(one.text, new[0]), body=())
    # A term that is only mentioned, as in "the Tenant is to paint", is not being changed.
    is_valued = any(reader(one.text) and reader(text) for reader in READERS.values())
    return (
        unclear._replace(action="unclear")
        if is_valued and one.term
        else unclear
        if is_change
        else unclear._replace(term="")
    )


def _spelling(text: str, value: Value) -> str:
    return text[value.start : value.end]


def _adds_nothing(instruction: str, value: Value, clause: str) -> bool:
    """What follows the new value must be in the clause already, or a month's rent could become a year's."""

    def words(text: str) -> set[str]:
        return {_SAME_WORDS.get(word, word) for word in re.findall(r"[a-z]+", text.lower())}

    is_spelt_out = re.search(r"(?i)(?:dollars|pounds|euros|percent|per cent) \(", clause)
    return words(instruction[value.end :]) <= words(clause) | {"a"} and not is_spelt_out
