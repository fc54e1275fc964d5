"""An instruction that gives a new value and does not quote the old one."""

import re
from collections.abc import Sequence

from pincite.matter.amending.instruction import Instruction
from pincite.matter.amending.leftovers import LIMITED
from pincite.matter.amending.locating import find_clause
from pincite.matter.duration import ENDS
from pincite.matter.structure import Paragraph, defined_terms, definition_of
from pincite.matter.values import READERS, Value

_SETS = re.compile(
    r"\b(?:is|are|be|to|until|through|with|inserting|substituting|by(?<=replaced by))(?: now)?(?: the sum of)? $"
)
_NAMES_THE_OLD = re.compile(
    r"(?i)\b(?:from|reference(?: in .{1,40})? to|(?:delet|replac|chang|strik)ing|(?:amount|sum|date|period"
    r"|figure)(?: of)?) $"
)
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
    text = " ".join(paragraphs[index].text for index in place)
    for reader in READERS.values():
        if pair := _old_and_new(one.text, reader(one.text), text, reader(text)):
            return one._replace(action="words", old=pair[0], new=pair[1], body=(), part=None)
    # A term that is only mentioned, as in "the Tenant is to paint", is not being changed.
    is_valued = any(reader(one.text) and reader(text) for reader in READERS.values())
    if is_change or one.is_ordered or (is_valued and one.term):
        return one._replace(action="unclear")
    return one._replace(action="qualify", term="")


def _old_and_new(instruction: str, stated: list[Value], clause: str, own: list[Value]) -> tuple[str, str] | None:
    """The instruction gives the new value last, and may give the old one before it."""
    if not 0 < len(stated) <= 2 or not _SETS.search(instruction[: stated[-1].start]) or LIMITED.search(instruction):
        return None
    *was, new = stated
    if was and not _NAMES_THE_OLD.search(instruction[: was[0].start]):
        return None
    old = [value for value in own if not was or value.text == was[0].text]
    if len(old) > 1 and not was and re.search(r"(?i)\bextend", instruction):
        old = [value for value in old if ENDS.search(clause[: value.start])]
    if len(old) != 1 or not _adds_nothing(instruction, new, clause):
        return None
    return _spelling(clause, old[0]), _spelling(instruction, new)


def _spelling(text: str, value: Value) -> str:
    return text[value.start : value.end]


def _adds_nothing(instruction: str, value: Value, clause: str) -> bool:
    """What follows the new value must be in the clause already, or a month's rent could become a year's."""

    def words(text: str) -> set[str]:
        return {_SAME_WORDS.get(word, word) for word in re.findall(r"[a-z]+", text.lower())}

    is_spelt_out = re.search(r"(?i)(?:dollars|pounds|euros|percent|per cent) \(", clause)
    return words(instruction[value.end :]) <= words(clause) | {"a"} and not is_spelt_out
