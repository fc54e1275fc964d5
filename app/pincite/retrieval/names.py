"""Recognise a company in a question by its name, short form, initials or ticker."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from pincite.domain.documents import Card
from pincite.domain.library import Document
from pincite.retrieval.terms import STOPWORDS

_TOKEN = re.compile(r"[^\W_]+|&")
LEGAL_FORMS = frozenset(
    """inc incorporated corp corporation co company com ltd limited llc llp lp plc gmbh ag sa nv bv se pty l p
    c s a""".split()
)
# Words that start too many names, or too many sentences, to stand for one company.
_COMMON = frozenset(
    """advanced american bank best british business capital cash china consolidated credit data digital energy
    federal financial first foot fund general global group health home income international investment
    joint market national net new north operating pacific product sales service services software south
    standard state technical technology total trust union united universal western world""".split()
)
_NOT_INITIALS = frozenset(
    """us usa uk eu fy ceo cfo eps roa roe ar ap fx ppe dpo dso dio ccc fcf it hr ip sec gaap usd rd ma pl da
    sga""".split()
)
_TICKER_WORDS = frozenset(
    "cost cash debt fees gain loan loss paid pay rate rent sale tax term well work now see key low".split()
)
_CHINESE_FORM = re.compile(r"(?:集团)?(?:股份)?有限(?:责任)?公司$")
FULL, SHORT, ABBREVIATION = 3, 2, 1


class Mention(NamedTuple):
    start: int
    end: int
    name: str
    """The party's name on its latest document."""
    documents: tuple[Document, ...]


def _core(name: str) -> list[str]:
    tokens = [token for token in _TOKEN.findall(re.sub(r"['’]", "", name).lower()) if token != "the"]
    while len(tokens) > 1 and (tokens[-1] in LEGAL_FORMS or tokens[-1] == "&"):
        tokens.pop()
    return tokens


def _joined(tokens: Iterable[str]) -> str:
    return "".join(token for token in tokens if token not in ("&", "and"))


def party_key(name: str) -> str:
    return _joined(_core(name))


@lru_cache(maxsize=20_000)
def _forms(name: str) -> dict[str, int]:
    tokens = _core(name)
    named = [token for token in tokens if token not in ("&", "and", "of")]
    forms: dict[str, int] = {}
    if len(named) > 1:
        forms["".join(token[0] for token in named)] = ABBREVIATION
        forms["".join("n" if token == "&" else token[0] for token in tokens)] = ABBREVIATION
        forms |= {named[0][:a] + named[1][:b]: ABBREVIATION for a in (2, 3) for b in (2, 3)}
    for count in range(1, len(tokens)):
        if tokens[count - 1] not in ("&", "of") and (count > 1 or tokens[0] not in _COMMON):
            forms[_joined(tokens[:count])] = SHORT
    whole = _joined(tokens)
    if whole.endswith("co") and len(tokens) == 1 and len(whole) > 6:
        forms[whole[:-2]] = SHORT
    forms[whole] = FULL
    return forms


def _card_forms(card: Card) -> Iterable[tuple[str, int, str]]:
    for party in card.parties:
        yield from ((form, strength, party) for form, strength in _forms(party).items())
    for alias in card.aliases:
        alike = next((party for party in card.parties if party[:1].lower() == alias[:1].lower()), None)
        is_ticker = alias.isupper() and len(alias) <= 5
        if owner := alike or (card.parties[0] if is_ticker and card.parties else alias if is_ticker else None):
            yield party_key(alias), ABBREVIATION if is_ticker else SHORT, owner


class Directory:
    """The parties of some documents, by every form of their names."""

    def __init__(self, documents: Iterable[Document]) -> None:
        self._documents = sorted(documents, key=lambda d: d.card.fiscal_year or 0, reverse=True)
        self._forms: dict[str, list[tuple[int, str, Document]]] = defaultdict(list)
        for document in self._documents:
            for form, strength, party in _card_forms(document.card):
                self._forms[form].append((strength, party, document))

    def mentions(self, question: str) -> list[Mention]:
        tokens = list(re.finditer(r"[^\W_]+(?:['’]s\b|(?<=s)['’])?|&", question))
        found: list[tuple[Mention, bool]] = []
        index = 0
        while index < len(tokens):
            for end in range(min(len(tokens), index + 6), index, -1):
                if mention := self._match(question, tokens, index, end):
                    found.append((mention, not question[mention.start : mention.end].islower()))
                    index = end - 1
                    break
            index += 1
        # "Acme's sales target" is not about a company called Target.
        capitalised = [mention for mention, has_capital in found if has_capital]
        exact = (capitalised or [mention for mention, _ in found]) + self._unspaced_mentions(question)
        return exact or self._misspelt(tokens)

    def _misspelt(self, tokens: list[re.Match[str]]) -> list[Mention]:
        """A long name with an inner vowel dropped, or two letters swapped. Any other slip may be another company."""
        for token in tokens:
            written = re.sub(r"['’]s?$", "", token[0].lower())
            slips = [form for form in self._forms if form[:2] == written[:2] and _is_slip(written, form)]
            if len(slips) == 1 and (entries := [entry for entry in self._forms[slips[0]] if entry[0] >= SHORT]):
                return [Mention(*token.span(), entries[0][1], self._with_renamed([entry[2] for entry in entries]))]
        return []

    def _match(self, question: str, tokens: list[re.Match[str]], first: int, end: int) -> Mention | None:
        start, stop = tokens[first].start(), tokens[end - 1].end()
        written = question[start:stop]
        lowered = [token[0].lower() for token in tokens[first:end]]
        if {lowered[0], lowered[-1]} & {"&", "and"} or STOPWORDS.issuperset(lowered):
            return None
        bare, possessive = re.sub(r"['’]s?$", "", _joined(lowered)), re.sub(r"['’]", "", _joined(lowered))
        form = next((form for form in (bare, possessive, possessive.removesuffix("s")) if form in self._forms), None)
        if form is None:
            return None
        strength = max(entry[0] for entry in self._forms[form])
        following = tokens[end][0] if end < len(tokens) and question[stop : tokens[end].start()] == " " else ""
        following = "" if following and question.startswith("&", tokens[end].end()) else following  # As in "R&D".
        # People who type no capitals start with the ticker. One such as COST or ALL is a word first.
        is_ticker = (
            first == 0
            and form not in _COMMON | _TICKER_WORDS
            and any(form.upper() in e[2].card.aliases for e in self._forms[form])
        )
        spelt = re.sub(r"['’]s?$", "", written)
        if strength == ABBREVIATION and not _is_abbreviation(spelt, form, is_ticker=is_ticker):
            return None
        if strength == SHORT and (len(form) < 3 or _runs_on(written, following)):
            return None
        entries = [entry for entry in self._forms[form] if entry[0] >= min(strength, SHORT)]
        if suffix := re.match(rf"(?:[ ,.]+(?:{_SUFFIXES})\b\.?)+(?:['’]s)?", question[stop:], re.I):
            stop += suffix.end()
        return Mention(start, stop, entries[0][1], self._with_renamed([entry[2] for entry in entries]))

    def _unspaced_mentions(self, question: str) -> list[Mention]:
        if question.isascii():
            return []
        names = {form: _CHINESE_FORM.sub("", form) for form in self._forms if _CHINESE_FORM.search(form)}
        return [
            Mention(at, at + len(short), self._forms[form][0][1], tuple(entry[2] for entry in self._forms[form]))
            for form, short in names.items()
            if len(short) > 1 and (at := question.find(short)) >= 0
        ]

    def _with_renamed(self, named: list[Document]) -> tuple[Document, ...]:
        """A company's filings under an earlier name share its registration or ticker."""
        names = {document.name for document in named}
        identities = {identity for document in named for identity in _identities(document.card)}
        return tuple(d for d in self._documents if d.name in names or identities & _identities(d.card))


_SUFFIXES = "inc|incorporated|corp|corporation|co|company|com|ltd|limited|llc|plc|gmbh"


def _identities(card: Card) -> set[str]:
    return set() if card.kind == "contract" else {card.registration, *card.aliases} - {""}


def entities(documents: Iterable[Document]) -> list[list[Document]]:
    """Documents grouped by the company that reports in them. A contract, or a document of nobody, stands alone."""
    groups: list[tuple[set[str], list[Document]]] = []
    for document in documents:
        card = document.card
        keys = _identities(card) | {party_key(party) for party in card.parties if card.kind != "contract"}
        group = next((group for group in groups if group[0] & keys), None)
        if group is None:
            groups.append((keys, [document]))
        else:
            group[0].update(keys)
            group[1].append(document)
    return [members for _, members in groups]


def _is_abbreviation(written: str, form: str, *, is_ticker: bool) -> bool:
    if form in _NOT_INITIALS or len(form) < 2 or " " in written.replace(" & ", "&"):
        return False
    if written.isupper() or (written[0].isupper() and written[-1].isupper()):
        return True
    # In lower case it must be something that could not be an ordinary word.
    is_unsayable = not re.search("[aeiouy]", form[1:]) or form.endswith("x")
    return len(form) >= 3 and (is_unsayable or is_ticker)


def _is_slip(written: str, form: str) -> bool:
    inner = range(2, len(form) - 1)
    dropped = (form[:at] + form[at + 1 :] for at in inner if form[at] in "aeiou")
    swapped = (form[:at] + form[at + 1] + form[at] + form[at + 2 :] for at in inner)
    return len(form) >= 6 and written != form and written in (*dropped, *swapped)


def _runs_on(written: str, following: str) -> bool:
    """ "Acme Motors" is not a short form of "Acme Mills"."""
    is_word = following.isalpha() and following.istitle() and following.lower() not in LEGAL_FORMS | _COMMON
    return is_word and not re.search(r"['’]s?$", written) and following.lower() not in _DOCUMENT_WORDS


_DOCUMENT_WORDS = frozenset(
    ["agreement", "contract", "lease", "annual", "report", "form", "supply", "license", "licence", "master", "revenue"]
)
