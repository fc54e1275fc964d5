"""The clauses, definitions and documents that a sentence of an amendment names."""

import re
from typing import NamedTuple

from pincite.matter.amending.quotations import QUOTE, Quotations
from pincite.matter.amending.vocabulary import AMENDING_PAPER, IS
from pincite.matter.structure import ANNEX, CLAUSE, SUB, Address, address_of, references

_DEFINITION = re.compile(
    rf"(?i:definitions? (?:of|for) (?:the (?:defined )?term |the )?)(?:{QUOTE}|((?:[A-Z][\w-]* ?)+))"
    rf"|(?i:the (?:defined )?term) {QUOTE}(?=,? (?:in|as|(?:is|shall be) (?:hereby )?amended|shall (?:\w+ )?mean))"
    rf"|(?i:the) {QUOTE} definition"
)
_MORE_TERMS = re.compile(rf"(?:,? (?:and |or )?{QUOTE})+")
_RANGE = re.compile(rf"({CLAUSE}s )((?:\d+\.)*)(\d{{1,3}}) ?(?:to|through|[-–]) ?\2(\d{{1,3}})\b")
_ANNEXES = re.compile(rf"({ANNEX})[sS] ([A-Z\d][\d.-]*(?:(?:,|,? and) [A-Z\d][\d.-]*)+)\b")
_QUOTED_ANNEX = re.compile(rf"({ANNEX}) {QUOTE}")
_CAPTION = re.compile(
    rf"(?<=[\dA-Z)]) \((?P<plain>[A-Z][A-Za-z]{{2}}[^()⟦]*)\)|(?<=[\dA-Z)]) \(⟦(?P<bracketed>\d+)⟧\)"
    rf"|,? \(?(?:entitled|titled|captioned|headed|under the (?:heading|caption)),? ⟦(?P<titled>\d+)⟧\)?,?"
    rf"|(?<=[Tt]he) (?:⟦(?P<before>\d+)⟧|(?P<capitals>[A-Z][\w-]+(?: (?:[A-Z][\w-]+|and|of))*))(?= (?:section"
    rf"|clause|paragraph)\b(?! \(?\d))"
    rf"|\((?:[a-z ,]*){QUOTE}\)"
)
# In "In Section 5, 'X' is replaced", the quotation is no caption.
_APPOSED = re.compile(
    rf"(?<![Ii]n )(?<!of )(?<!from )\b((?:{CLAUSE}|{ANNEX}) [\w.()]+?(?: of the(?: [A-Z]\w+)+(?=,))?)"
    rf"(?<!\.),?(?: [-–—])? {QUOTE},?(?= (?:of|to) the| which| as follows"
    rf"| {IS}| shall)"
)
_ITEM = re.compile(rf"\b(?:{CLAUSE}|(?i:item))s? (?P<items>{SUB}(?:{SUB})*(?:(?:, |,? and ){SUB})*)")
_BARE_NUMBER = re.compile(r"^(?=\d+\.\d+\S* )")
_NAME = r"(?:[A-Z][\w&-]* )*(?:Amendment(?: (?:No\. ?|#)?\d+)?|[A-Z][\w&-]+)"
_DOCUMENT = re.compile(rf"\b(?:of|to|in) (?:the |that certain |(?=Amendment))(?!{CLAUSE}|{ANNEX})({_NAME})")
_OWN = re.compile(rf"(?i),? (?:of|to) this (?:\w+ )?{AMENDING_PAPER}| (?:below|above)\b")
_ATTACHED = re.compile(rf"(?i),? (?:\w+ )?(?:attached|annexed|hereto)\b|,? (?:of|to) this (?:\w+ )?{AMENDING_PAPER}")


class Places(NamedTuple):
    targets: tuple[Address, ...] = ()
    term: str = ""
    caption: str = ""
    new: tuple[Address, ...] = ()
    """The numbers of the clauses that are added."""
    attached: tuple[Address, ...] = ()
    """The amendment's own attachments."""
    document: str = ""
    more_terms: tuple[str, ...] = ()
    parent: Address = ()
    """The clause whose items are the targets."""


def places_in(masked: str, quotations: Quotations, context: Places) -> tuple[Places, str]:
    """And the sentence without its captions. What it does not name is taken from the `context`."""
    masked = _QUOTED_ANNEX.sub(lambda found: f"{found[1]} {quotations[found[2]].words.strip('.,')}", masked)
    masked = _ANNEXES.sub(lambda found: re.sub(r"(?<![\w-])(?!and\b)(?=\w)", f"{found[1]} ", found[2]), masked)
    term = caption = ""
    more: tuple[str, ...] = ()
    if defined := _DEFINITION.search(masked):
        term = defined[2] or quotations[defined[1] or defined[3] or defined[4]].words
        others = _MORE_TERMS.match(masked, defined.end()) if re.match("(?i)definitions", defined[0]) else None
        more = tuple(quotations[number].words.strip(" ,.") for number in re.findall(QUOTE, others[0] if others else ""))
        masked = f"{masked[: defined.start()]}definition {masked[(others or defined).end() :].lstrip()}"
    masked = _APPOSED.sub(r"\1 entitled ⟦\2⟧", masked)
    for found in _CAPTION.finditer(masked):
        number = found["bracketed"] or found["titled"] or found["before"]
        caption = caption or found["plain"] or found["capitals"] or (quotations[number].words if number else "")
    masked = _RANGE.sub(_spelt_out, _CAPTION.sub("", _BARE_NUMBER.sub("Section ", masked)))
    targets, new, attached = list[Address](), list[Address](), list[Address]()
    for address, found in references(masked):
        before, after = masked[: found.start()], masked[found.end() :]
        if found["annex"] and (_ATTACHED.match(after) or re.search(r"(?i)\b(?:attached|hereto)(?: as)? $", before)):
            attached.append(address)
        elif re.search(
            r"(?i)\b(?:new|as(?: an?)?|following|additional|add(?:ing)?|insert(?:ing)?) $", before
        ) and not re.search(r"(?i)(?<!the )following $", before):
            new.append(address)
        elif not (_OWN.match(after) or before.lower().endswith("this ") or _is_aside(before)):
            targets.append(address)
    targets = _nested(list(dict.fromkeys(targets)), context, masked)
    parent, has_items = targets[0] if targets else context.parent or next(iter(context.targets), ()), False
    for found in _ITEM.finditer(masked):
        items = [(*parent, *address_of(item)) for item in re.split(r", (?!and)|,? and ", found["items"])]
        if re.search(r"(?i)\b(?:new|as|following|add(?:ing)?) $", masked[: found.start()]):
            new += items
        elif parent and not has_items:
            targets, has_items = items, True
    if annex := next((target for target in [*targets, *context.targets] if len(target) == 1 and " " in target[0]), ()):
        new = [address if " " in address[0] else annex + address for address in new]
    is_placed = bool(targets or term or caption)
    document = found[1] if (found := _DOCUMENT.search(masked)) else context.document  # type: ignore[assignment]
    places = Places(tuple(targets), term.strip(" ,."), caption.strip(" ,."), tuple(new), tuple(attached), document)
    places = places._replace(more_terms=more, parent=parent if has_items else ())
    if not is_placed:
        places = context._replace(new=places.new, attached=places.attached, document=document)
    return places, masked


def _is_aside(before: str) -> bool:
    """A clause that is only mentioned, as in "to allow for the fees under Section 4"."""
    return bool(
        re.search(r"(?i)\b(?:pursuant to|accordance with|permitted by|required by|subject to|regard to) $", before)
    )


def _nested(targets: list[Address], context: Places, masked: str) -> list[Address]:
    """ "Section 2 of Article IV" and "Exhibit A, Section 2" each name one clause."""
    if len(targets) == 2:
        inner, outer = sorted(targets, key=lambda a: (" " in a[0], -len(a)))
        if inner[: len(outer)] == outer:
            return [inner]
        if " " in outer[0] and " " not in inner[0] and not re.search(rf"\band (?:{ANNEX}|{CLAUSE})", masked):
            return [outer + inner]
        if article := re.search(r"(?i:of article) (\w+)|(?i:article) (\w+),? (?i:section|paragraph)", masked):
            outer = address_of(article[1] or article[2])
            return [outer + target for target in targets if target != outer]
    annex = context.targets[0][:1] if context.targets and " " in context.targets[0][0] else ()
    is_in_annex = annex and not _DOCUMENT.search(masked)
    return [annex + target if is_in_annex and " " not in target[0] else target for target in targets]


def _spelt_out(found: re.Match[str]) -> str:
    first, last = found[3], found[4]
    return found[1] + ", ".join(f"{found[2]}{n:0{len(first)}}" for n in range(int(first), int(last) + 1)) or found[0]
