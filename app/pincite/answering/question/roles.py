"""People ask about a party by its name, and a contract speaks of it by its role."""

import re
from collections.abc import Sequence

from pincite.domain.text import unaccented
from pincite.matter.structure import Paragraph
from pincite.retrieval.names import LEGAL_FORMS
from pincite.retrieval.terms import STOPWORDS

_PREAMBLE = 4000
_MOST_WORDS = 60
_LONGEST_DESCRIPTION = 320
_COINED = re.compile(r"\([^()]{0,60}?[\"“‘]([A-Z][^\"”’]{1,30}?)[,.]?[\"”’][^()]{0,80}\)|\((?:the )?([A-Z]\w+)\)")
_NAME = re.compile(r"[A-Z][\w.&'’-]*(?:,? (?:(?:of|and|&) )?[A-Z][\w.&'’-]*)*")
_DESCRIBED = re.compile(r",? \(?(?:an?|A|having|with|whose|located|residing|of|incorporated|registered) ")
_ACTS = re.compile(r"([A-Z][\w-]+) (?:shall|may|will|must|agrees|hereby)\b")
_WORD = re.compile(r"[^\W\d_]{3,}")
_NO_PARTY = ("Agreement", "Date", "Term", "Party", "Parties", "Amendment", "Contract")


def roles_in(paragraphs: Sequence[Paragraph]) -> dict[str, str]:
    """The role of each word of a party's name, from where the preamble coins it."""
    everything = " ".join(paragraph.text for paragraph in paragraphs)
    preamble, ordinary = everything[:_PREAMBLE], {word for word in _WORD.findall(everything) if word.islower()}
    acting = {word.lower() for word in _ACTS.findall(everything)}
    roles: dict[str, str] = {}
    start = 0
    for coined in _COINED.finditer(preamble):
        role = (coined[1] or coined[2]).removeprefix("The ")
        described = preamble[start : coined.start()].rpartition("etween")[2][-_LONGEST_DESCRIPTION:]
        start, names = coined.end(), list(_NAME.finditer(described))
        if names and role.split()[-1].lower() in acting and not role.title().endswith(_NO_PARTY):
            introduced = (one for one in names if " " in one[0] and _DESCRIBED.match(described, one.end()))
            name = next(introduced, next((one for one in names if " " in one[0]), names[-1]))
            for word in _WORD.findall(unaccented(name[0].lower())):
                if word not in ordinary and word not in STOPWORDS and word not in LEGAL_FORMS:
                    roles.setdefault(word, role)
    return roles


def as_read(question: str, roles: dict[str, str], earlier: str = "") -> str:
    """What the encoders are given: each party's role after its name, and then the question before."""
    told = {role for role in roles.values() if role.lower() in question.lower()}
    # The encoders read only so much, and a question comes after its background.
    words = question.split()[-_MOST_WORDS:]
    for at, word in reversed(list(enumerate(words))):
        role = next((roles[name] for name in _WORD.findall(unaccented(word.lower())) if name in roles), None)
        if role and role not in told:
            told.add(role)
            words[at] = f"{word} ({role})"
    return " ".join([*words, f"[Earlier: {earlier}]"] if earlier else words)
