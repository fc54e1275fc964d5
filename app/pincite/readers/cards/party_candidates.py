"""Every run of words in a contract's opening that could be a party's name, and what is to be seen round it."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from pincite.readers.cards.parties import SUFFIX, companies

_EARLY = 3500
_LONGEST_PREAMBLE = 1500
_MOST_WORDS = 10
_BRACKETED = r"\((?!(?i:the) )[A-Z][\w.]*(?: [A-Z]\w+)?\)"
_TOKEN = re.compile(
    rf"(?:Dr|Mrs?|Ms)\.|(?:[A-Z]\.)+(?!\w)|(?:{_BRACKETED} ){{0,2}}{_BRACKETED}(?= [A-Z])"
    r"|[^\W_][\w&'’]*(?:[./@-]\w+)*|\n|[^\s_]"
)
_LEGAL_FORM = re.compile(rf"(?:{SUFFIX})\.?")
_LINKS = frozenset("& and of de du for van von".split())
_FUNCTION_WORDS = frozenset(
    """a an the this that by between among amongst is are as at in on to with from or into whereas made dated
    agreement""".split()
)
_INTRODUCES = frozenset("between among amongst parties".split())
_ENDS_THE_PREAMBLE = frozenset("whereas recitals witnesseth background therefore".split())
_DOTTED = re.compile(r"(?i)inc|ltd|corp|co|.*\.\w")
_SIGNATURE = re.compile(r"(?i)/s/|\bby ?:|\bon behalf of\b|\bsigned (?:by|for)\b")


class Candidate(NamedTuple):
    name: str
    start: int
    end: int
    features: set[str]


def letters_of(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.lower())


def signature_blocks(text: str) -> str:
    return " ".join(text[max(0, found.start() - 120) : found.end() + 80] for found in _SIGNATURE.finditer(text))


def _shape(word: str) -> str:
    if word == "\n":
        return "LINE"
    if word in '"“”‘’':
        return "QUOTE"
    if _LEGAL_FORM.fullmatch(word):
        return "FORM"
    if word.lower() in _LINKS or word.lower() in _FUNCTION_WORDS:
        return word.lower()
    if word[0].isdigit() and not any(map(str.isupper, word)):
        return "0"
    if word != word.lower() or word.endswith((".com", ".net", ".org")):
        return "Name"
    return "word" if word[0].isalpha() else word


def size_of(number: int) -> int:
    return max(0, number).bit_length()


class Opening:
    def __init__(self, text: str, signatures: str) -> None:
        self._text, self._letters, self._signed = text, letters_of(text), letters_of(signatures)
        self._tokens = list(_TOKEN.finditer(text))
        self._shapes = [_shape(token[0]) for token in self._tokens]
        self._words = [
            shape if shape in ("LINE", "QUOTE", "0") else token[0].lower()
            for token, shape in zip(self._tokens, self._shapes, strict=True)
        ]
        self._ordinary = Counter(token[0] for token in self._tokens if token[0].islower())
        self._introductions = [at for at, word in enumerate(self._words) if word in _INTRODUCES]
        self._recitals = next((at for at, word in enumerate(self._words) if word in _ENDS_THE_PREAMBLE), len(text))

    def candidates(self) -> Iterator[Candidate]:
        seen: Counter[str] = Counter()
        for first, last in self._spans():
            start, end = self._tokens[first].start(), self._tokens[last].end()
            end += self._text[end : end + 1] == "." and bool(_DOTTED.fullmatch(self._words[last]))
            name = self._text[start:end]
            features = {f"seen {min(seen[letters_of(name)], 2)}", *self._place(first), *self._round(first, last)}
            features |= self._own(name, first, last)
            # A name with a legal form needs less of an introduction than one without.
            kind = "company" if "is a company" in features else "word" if first == last else "words"
            features |= {f"{kind}: {one}" for one in features if not one.startswith(("near", "has ", "the list"))}
            seen[letters_of(name)] += 1
            yield Candidate(name, start, end, features)

    def _spans(self) -> Iterator[tuple[int, int]]:
        shapes = [*self._shapes, "LINE", "LINE"]
        for first, token in enumerate(self._tokens):
            since = bisect_left(self._introductions, first)
            introduced = self._tokens[self._introductions[since - 1]] if since else None
            is_introduced = (
                introduced and introduced[0] != "parties" and token.start() - introduced.end() < _LONGEST_PREAMBLE
            )
            is_in_reach = token.start() < _EARLY or (is_introduced and first < self._recitals)
            # "551 Wren LLC" and "At Home Inc." open with what could be a number or a word of the sentence.
            is_capital_or_digit = token[0].isdigit() or (token[0].istitle() and token[0] != "The")
            may_open = shapes[first] == "Name" or (
                shapes[first - 1] in ("and", "between") and is_capital_or_digit and shapes[first + 1] == "Name"
            )
            if not (is_in_reach and may_open) or token[0][0] in '("“' or shapes[first - 1] == "Name":
                continue
            for last in range(first, min(first + _MOST_WORDS, len(self._tokens))):
                is_in_name = shapes[last] in ("Name", "FORM") or (shapes[last] == "0" and shapes[last + 1] != "0")
                following = next((shape for shape in shapes[last + 1 : last + 4] if shape not in ",."), "")
                is_joint = shapes[last] in _LINKS or (shapes[last] in ",." and following == "FORM")
                if not (is_in_name or is_joint or last == first):
                    break
                is_whole = shapes[last] == "FORM" or (shapes[last] == "Name" and shapes[last + 1] != "Name")
                if is_whole and following != "FORM":
                    yield first, last

    def _own(self, name: str, first: int, last: int) -> set[str]:
        words, shapes = self._words[first : last + 1], self._shapes[first : last + 1]
        stem = letters_of(" ".join(word for word, shape in zip(words, shapes, strict=True) if shape != "FORM"))
        ordinary = sum(word in self._ordinary for word in words) / len(words)
        coined = next((at + 1 for at in range(last + 1, min(last + 60, len(self._words) - 1)) if self._coins(at)), 0)
        return {
            f"length {min(len(words), 7)}",
            f"shape {' '.join(shape for at, shape in enumerate(shapes) if shapes[at - 1 : at] != [shape])}",
            f"ends in {words[-1]}",
            f"opens with {words[0]}",
            *(f"has {word}" for word in words),
            *(["is a company"] if shapes[-1] == "FORM" and companies(name) else []),
            *(["goes on past a legal form"] if "FORM" in shapes[:-1] and shapes[-1] != "FORM" else []),
            *(["capitals"] if name.isupper() else []),
            *(["is cut short"] if self._shapes[last + 1 : last + 2] == ["Name"] else []),
            f"ordinary words {round(2 * ordinary)}",
            f"repeated {min(size_of(self._letters.count(stem)), 4)}",
            f"signs {stem in self._signed if self._signed else None}",
            f"coins after {size_of(coined - last) if coined else None}",
            *(["coins its own word"] if coined and self._words[coined] in words else []),
            *([f"coins {self._words[coined]}"] if coined else []),
        }

    def _coins(self, at: int) -> bool:
        return self._shapes[at] in ("QUOTE", "(") and self._shapes[at + 1] in ("Name", "FORM")

    def _place(self, first: int) -> Iterator[str]:
        yield f"depth {size_of(self._tokens[first].start() // 100)}"
        yield f"in the recitals {first > self._recitals}"
        before = self._shapes[max(0, first - 25) : first]
        if next((shape for shape in reversed(before) if shape in "()"), "") == "(":
            yield "in brackets"
        if not (turn := bisect_left(self._introductions, first)):
            yield f"before any list {bool(self._introductions)}"
            return
        at = self._introductions[turn - 1]
        yield f"list {min(turn, 3)}"
        yield f"into the list {size_of(first - at)}"
        yield f"lines into the list {size_of(self._shapes[at:first].count('LINE'))}"
        yield f"ands into the list {min(self._shapes[at:first].count('and'), 3)}"
        yield from (f"the list follows {word}" for word in self._words[max(0, at - 12) : at + 1])

    def _round(self, first: int, last: int) -> Iterator[str]:
        # The stop of "Inc." tells nothing.
        last += self._shapes[last : last + 2] == ["FORM", "."]
        if first and self._words[first - 1] == "the":
            first -= 1
            yield "has an article"
        for tokens in (self._words, self._shapes):
            for size in (1, 2, 3):
                yield f"after {' '.join(tokens[max(0, first - size) : first])}"
                yield f"before {' '.join(tokens[last + 1 : last + 1 + size])}"
        yield f"between {self._shapes[first - 1 : first]} {self._shapes[last + 1 : last + 2]}"
        yield from (f"near after {word}" for word in self._words[max(0, first - 6) : first])
        yield from (f"near before {word}" for word in self._words[last + 1 : last + 9])
