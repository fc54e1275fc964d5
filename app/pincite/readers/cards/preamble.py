"""The parties to a contract: those whom its preamble introduces, not every company that it mentions."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pincite.readers.cards.parties import NAME_WORD, SUFFIX, companies

_MOST_PARTIES = 4
_LONGEST_PREAMBLE = 2200
_EARLY = 3500
_LONGEST_BARE_DESCRIPTION = 60
_BETWEEN = re.compile(
    r"(?i)\b(?:between|among(?:st)?)\b[:\s_-]*(?:the following(?: \w+){0,2}:\s*)?|^parties:?\n"
    r"|(?<=\bentered into )by (?!and\b)|(?<=\bmade )by (?!and\b)"
    r"|(?-i:PARTIES):? (?=\(1\))",
    re.M,
)
_IS_MADE = re.compile(
    r"(?i)\b(?:made|entered|dated|effective|executed|agreement|contract|lease|deed|addendum|amendment)\b|^\W*$"
)
_RECITALS = re.compile(
    r"(?i)\b(?:whereas|recitals?|w ?i ?t ?n ?e ?s ?s ?e ?t ?h|now,? therefore|table of contents)\b|\nbackground"
)
_MARK = r"[\s,●•]*(?:\(?(?:\d|[a-dA-D]|i{1,3}|iv)[.)]\s+|(?:Party [A-D]|\w+ Name): )?(?:the )?"
_WORD = rf"(?!AND\b|This\b|Dated\b)(?:(?:Dr|Mrs?|Ms)\.|\w+\.(?:com|net|org)\b|{NAME_WORD})"
_LINK = (
    rf"(?:&|of|de|du|for|\d{{4}}(?= [A-Z])|(?<!tion )(?<!Inc )(?<!LLC )(?<!Ltd )(?<!ted )and(?= \S+ (?:{SUFFIX})\b))"
)
_NAME = re.compile(
    rf"{_MARK}(?P<name>(?:\d{{4,}} )?{_WORD}(?: (?:{_LINK} )?{_WORD}){{0,8}}(?:,? (?:{SUFFIX})\b(?!-)\.?){{0,2}})"
)
_JOINT = re.compile(r"(?:\b(?:and|AND|And)\b:?|&(?=\n)|(?<=\)),|;|\n|(?<= )(?=\([2-4]\) ))[\s,-]*")
_DESCRIBED = re.compile(
    r"(?i),?\s+\(?(?:an?|having|whose|with (?:its|an?|offices?|principal)|located|residing|incorporated|organi[sz]ed"
    r"|hereinafter|formerly|registered|company (?:number|no))\b"
)
_COINS = re.compile(r"[\"“‘'*]([A-Z][\w&. -]{0,30}?)[,.]?[\"”’']|\((?:the )?([A-Z][\w-]+)\)|(?i:hereinafter|hereafter)")
_IN_PASSING = re.compile(
    r"(?i)(?:\b(?:of|to|from|including|formerly|as|at|in|an?|subsidiary,)(?: the)?|c/o|[df]/[bk]/a|source:|by:"
    r"|(?-i:\b[A-Z][a-z]+s) and)\s+$"
)
_LABELLED = re.compile(
    r"(?:Party [A-D]|\b(?:Buyer|Seller|Licens(?:or|ee)|Customer|Client|Supplier|To|From))[^:\n]{0,14}:\s+$"
)
_NO_NAME = re.compile(
    r"(?i)(?:the )?(?:compan(?:y|ies)|corporation|part(?:y|ies)|each|both|this|whereas|source|exhibit|in|on"
    r"|as|for|dated?"
    r"|confidential|hereinafter|hereafter|execution|effective|article|section|page|address|attn|attention|tel|if|an?|its"
    r"|with|introduction|director|holder)\b"
)
_ROLES = re.compile(
    r"(?:company|agreement|party|parties|customer|client|supplier|vendor|buyer|seller|distributor|licens(?:ee|or)"
    r"|consultant|contractor|agent|bank|fund|trust|landlord|tenant|lender|borrower|provider|owner|sponsor|.* date"
    r"|.*amendment|.* agreement)",
    re.I,
)


class _Party(NamedTuple):
    name: str
    description: str


def contract_parties(opening: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The parties, and the short forms that the preamble gives them."""
    lists = [parties for parties in _lists(opening) if parties]
    # A cover names the parties too, but only the preamble coins their short forms.
    whole = sorted(
        (parties for parties in lists if len(parties) > 1), key=lambda p: not _COINS.search(p[0].description)
    )
    alone = [
        party for parties in lists[:1] for party in parties if companies(party.name) or _COINS.search(party.description)
    ]
    parties = whole[0] if whole else [*alone, *_introduced(opening[:_EARLY])]
    named = {re.sub(r"\W", "", party.name.lower()): party for party in reversed(parties)}
    chosen = sorted(named.values(), key=parties.index)[:_MOST_PARTIES]
    coined = (found[1] for party in chosen if (found := _COINS.search(party.description)) and found[1])
    return tuple(party.name for party in chosen), tuple(dict.fromkeys(s for s in coined if not _ROLES.fullmatch(s)))


def _lists(opening: str) -> Iterator[list[_Party]]:
    """What follows each "between" that comes before the recitals."""
    recitals = next(
        (found.start() for found in _RECITALS.finditer(opening) if found[0].lower() == "whereas"), len(opening)
    )
    for between in _BETWEEN.finditer(opening, 0, recitals):
        sentence = re.split(r"[a-z]{3}\. (?=[A-Z])", opening[max(0, between.start() - 300) : between.start()])[-1]
        is_another = re.search(r"(?i)\b(?:that certain|pursuant to|means|prior|previously)\b", sentence)
        # Past the opening, only a sentence about this very contract is its preamble.
        is_late = between.start() > _EARLY and not re.search(r"(?i)\bthis\b|^\W*$|\n\W*$|\bdated\b", sentence[-200:])
        if not is_late and ((_IS_MADE.search(sentence) and not is_another) or between[0][0].isupper()):
            text = opening[between.end() : between.end() + _LONGEST_PREAMBLE]
            yield _listed(re.split(r"\s\d\.\d ", _RECITALS.split(text)[0])[0])


def _listed(text: str) -> list[_Party]:
    first = _NAME.match(text)
    names = [first] if first and _is_a_name(first["name"]) else []
    is_last = False
    for joint in _JOINT.finditer(text):
        after = names[-1].end() if names else 0
        passed = text[after : joint.start()]
        name = _NAME.match(text, joint.end()) if joint.start() >= after else None
        if is_last and re.search(r"(?:\)|[a-z]{3})\.\s|\n", passed + joint[0]):
            break
        if not name or passed.count("(") > passed.count(")") or not _is_a_name(name["name"]):
            continue
        is_and = joint[0].lower().startswith(("and", "&"))
        is_company = bool(companies(name["name"]))
        is_described = _DESCRIBED.match(text, name.end()) or re.match(r",? ?\([^()]{0,40}[\"“]", text[name.end() :])
        # "And" also stands inside an address, or the name of a law.
        is_closed = (
            not passed.strip(" ,.\n") or _COINS.search(passed) or passed.rstrip(" ").endswith((",", "\n", ";", ")"))
        )
        is_plain = is_and and len(name["name"].split()) == 1 and not (is_company or is_described)
        if is_plain and not re.match(r",? ?\(", text[name.end() :]):
            continue
        # "The Securities and Exchange Commission", and "listed in New York and the Hong Kong Exchange Limited".
        is_inside_a_phrase = is_and and re.search(r"[A-Za-z] $", passed) and len(passed) > _LONGEST_BARE_DESCRIPTION
        if is_inside_a_phrase and (not is_company or name[0].startswith("the ")):
            continue
        if (is_company and (is_and or (is_closed and is_described))) or (
            is_closed and names and (is_described or (is_and and _COINS.search(text, name.end(), name.end() + 250)))
        ):
            names.append(name)
            is_last = is_and
    ends = [*(name.start() for name in names[1:]), len(text)]
    return [_Party(_trimmed(name["name"]), text[name.end() : end]) for name, end in zip(names, ends, strict=False)]


def _introduced(opening: str) -> Iterator[_Party]:
    """In a letter or a form: the companies that are described, given a short form, or labelled as a party."""
    for name, end in companies(opening):
        before, after = opening[: max(0, end - len(name))][-40:], opening[end : end + 300]
        is_introduced = bool(
            _DESCRIBED.match(after) or re.match(r",? ?\([^()]{0,40}[\"“]", after) or _LABELLED.search(before)
        )
        is_letterhead = end < 300 and before[-1:] in "\n" and after[:1] == "\n"
        is_introduced = is_introduced or before.endswith(("(1) ", "(2) "))
        if _is_a_name(name) and (is_introduced or is_letterhead) and not _IN_PASSING.search(before):
            yield _Party(name, after)


def _trimmed(name: str) -> str:
    """A title may run on after the name of a company."""
    found = companies(name)
    return (
        name[: found[0][1]]
        if len(found) == 1 and len(name[found[0][1] :].split()) > 1 and not name[found[0][1] :].startswith(" of ")
        else name
    )


def _is_a_name(name: str) -> bool:
    return (
        len(name) > 2
        and not name.endswith((", Company", " By"))
        and " between " not in name.lower()
        and not _NO_NAME.match(name)
        and not _ROLES.fullmatch(name)
        and bool(companies(name) or not re.search(rf"\b(?:{SUFFIX})\.?$", name))
    )
