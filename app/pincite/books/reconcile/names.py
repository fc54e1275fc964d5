"""Whether two rows are of one party, though a bank cuts names short and wraps them in words of its own."""

import re
import unicodedata
from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from enum import IntEnum
from itertools import pairwise
from string import digits
from typing import NamedTuple

from pincite.domain.dates import MONTH_NAMES
from pincite.domain.rights import REDACTED
from pincite.retrieval.names import LEGAL_FORMS

_FORMS = frozenset(form for form in LEGAL_FORMS if len(form) > 1)
# How money moved, and what for. A row with only such words names nobody.
_OF_NOBODY = frozenset(
    """the and of for to from at by on in out via re no our your mr mrs ms dr cr
    payment payments pmt pymt pay paid receipt receipts received refund transfer transfers tfr trf xfer deposit
    withdrawal credit debit direct standing order dd ddr so sto bgc giro bacs bac chaps ach sepa swift wire eft faster
    fp fps fpo fpi bp card pos purchase visa atm cash cheque cheques chq check counter online automated electronic
    bank banking bill inv invoice invoices ref reference run batch bulk items multiple various sundry misc remittance
    outgoing incoming inward outward supplier suppliers vendor customer customers lodgement takings
    charge charges fee fees interest rent wages salary salaries payroll vat tax paye expenses
    zahlung uberweisung lastschrift gutschrift rechnung virement prelevement""".split()
) | {form for month in MONTH_NAMES for form in (month.lower(), month[:3].lower())}
_TOKEN = re.compile(r"[^\W_]+")
_WORD = re.compile(r"[^\W\d]+|[^\W\d]{4,}\d\d?|[a-z]\d[a-z]?|\d[a-z]")
"""Some names have digits, as 3M and G4S do."""
_JOINED = re.compile(r"['’]|(?<=\b\w)\.(?=\w\b)|[\u0300-\u036f]")
_SHORTEST_START = 3
_SHORTEST_CUT_NAME = 6
_FEWEST_TO_TELL = 8
_BOILERPLATE = 0.3


class Likeness(IntEnum):
    DIFFERENT = -1
    UNKNOWN = 0
    PARTLY = 1
    AGREES = 2
    """One is the other cut short, or with more words."""
    SAME = 3


class Name(NamedTuple):
    words: tuple[str, ...]
    letters: str
    """The words, run together."""
    numbers: tuple[str, ...] = ()
    is_a_company: bool = False
    last: str = ""
    """The word before its legal form, where it is known to end."""

    def blocks(self) -> set[str]:
        """Keys of which two names that agree are likely to share one."""
        starts = (word[:4] for word in self.words[:4])
        return {"".join([*sorted(self.words), *self.numbers]), self.letters[:10], *starts}


NAMELESS = Name((), "")


def name_in(text: str, ignored: Collection[str] = ()) -> Name:
    plain = text.replace(REDACTED, " ").casefold()
    tokens = _TOKEN.findall(_JOINED.sub("", plain if plain.isascii() else unicodedata.normalize("NFKD", plain)))
    words = [token for token in tokens if _WORD.fullmatch(token) and token not in ignored]
    words = [word for at, word in enumerate(words) if not at or word not in _FORMS]
    own = [word for word in words if word.rstrip(digits) not in _OF_NOBODY]
    numbers = tuple(token for token in tokens if token.isdecimal())
    is_a_company = not _FORMS.isdisjoint(tokens[1:])
    # "BP plc" and "Direct Online Ltd" have no other name.
    own = own or (words if is_a_company else [])
    before_a_form = (word for word, after in pairwise(tokens) if after in _FORMS and word in own)
    return Name(tuple(own), "".join(own), numbers, is_a_company, next(before_a_form, "")) if own else NAMELESS


def resemblance(a: Name, b: Name) -> Likeness:
    """By their words alone."""
    if not (a.words and b.words):
        return Likeness.UNKNOWN
    if a.letters == b.letters:
        return Likeness.SAME
    short, long = (a, b) if len(a.letters) < len(b.letters) else (b, a)
    if len(short.letters) >= _SHORTEST_CUT_NAME and long.letters.startswith(short.letters):
        return Likeness.AGREES
    for one, other in ((short, long), (long, short)):
        found = [any(_stands_for(word, theirs) for theirs in other.words) for word in one.words]
        # The last word may be cut anywhere.
        found[-1] = found[-1] or (len(found) > 1 and any(word.startswith(one.words[-1]) for word in other.words))
        if any(is_found and len(word) > 2 for word, is_found in zip(one.words, found, strict=True)):
            initials = {word[0] for word in other.words if word not in one.words}
            found = [is_found or word in initials for word, is_found in zip(one.words, found, strict=True)]
        if all(found) and (len(found) > 1 or _stands_for(one.words[0], other.words[0])):
            return Likeness.AGREES
        if all(found):
            return Likeness.PARTLY
    shares_a_start = any(
        len(one.words[0]) > 1 and any(_stands_for(one.words[0], word) for word in other.words)
        for one, other in ((a, b), (b, a))
    )
    return Likeness.PARTLY if shares_a_start or _are_initials(short, long) else Likeness.DIFFERENT


def _stands_for(a: str, b: str) -> bool:
    """The same word, cut short, without its vowels, or with one slip."""
    if a[0] != b[0] or a == b:
        return a == b
    short, long = (a, b) if len(a) < len(b) else (b, a)
    if len(short) < _SHORTEST_START:
        return False
    if long.startswith(short):
        return True
    if len(short) > _SHORTEST_CUT_NAME and len(long) - len(short) < 2:
        at = next(at for at, (x, y) in enumerate(zip(short, long, strict=False)) if x != y)
        if long[at + 1 :] == short[at + (len(short) == len(long)) :]:
            return True
    rest = iter(long)
    return not set(short[1:]) & set("aeiou") and all(letter in rest for letter in short)


def _are_initials(short: Name, long: Name) -> bool:
    initials = "".join(word if len(word) < 3 else word[0] for word in long.words)
    return len(initials) > 1 and any(len(word) > 1 and initials.startswith(word) for word in short.words[:2])


class Parties:
    """The names on the two sides. What else is there tells "Acme" from "Acme Freight"."""

    def __init__(self, texts: Sequence[Iterable[str]], are_names: Sequence[bool]) -> None:
        """`are_names` says for each side whether its column holds a name and nothing else."""
        self._are_names = are_names
        self.names = [{text: name_in(text) for text in set(side)} for side in texts]
        distinct = [{name.words for name in side.values()} for side in self.names]
        counts = [Counter(word for words in side for word in set(words)) for side in distinct]
        for side in (0, 1):
            least = max(_FEWEST_TO_TELL, _BOILERPLATE * len(distinct[side]))
            if own := {word for word, count in counts[side].items() if count > least and word not in counts[1 - side]}:
                self.names[side] = {text: name_in(text, own) for text in self.names[side]}
        self._known = [{name.letters: name for name in side.values() if name.words} for side in self.names]
        self._sorted = [sorted(side) for side in self._known]
        self.are_comparable = True
        """Whether the two columns name a party alike, so that names with nothing in common are different parties."""

    def identity(self, side: int, name: Name) -> object:
        """Among other words, a number is sooner a reference than a part of the name."""
        return name if self._are_names[side] else name.words

    def is_known(self, side: int, name: Name) -> bool:
        """Whether the other side has this very name."""
        return name.letters in self._known[1 - side]

    def fits_several(self, side: int, name: Name) -> bool:
        """Whether it is cut so short that different parties on the other side start with it."""
        others, known = self._sorted[1 - side], self._known[1 - side]
        first, end = bisect_left(others, name.letters), bisect_left(others, name.letters + "\U0010ffff")
        if end - first < 2 or name.letters in known:
            return False
        return resemblance(known[others[first]], known[others[end - 1]]) < Likeness.AGREES

    def likeness(self, left: Name, right: Name) -> Likeness:
        found = resemblance(left, right)
        if found == Likeness.UNKNOWN:
            return found
        if found > Likeness.UNKNOWN and any(self._are_names) and _numbers_clash(left.numbers, right.numbers):
            return Likeness.DIFFERENT if all(self._are_names) else Likeness.PARTLY
        if found == Likeness.SAME:
            return found
        known = self.is_known(0, left), self.is_known(1, right)
        if found == Likeness.AGREES:
            # "Acme Freight" is not "Acme", if the side that has "Acme" has "Acme Freight" too.
            is_another = known[len(right.letters) > len(left.letters)] or _end_apart(left, right)
            return Likeness.PARTLY if is_another else found
        are_companies = left.is_a_company and right.is_a_company
        if found == Likeness.PARTLY:
            is_another = all(known) or (any(self._are_names) and (are_companies or _part_ways(left, right)))
            return Likeness.DIFFERENT if is_another and (all(self._are_names) or any(known)) else found
        return found if self.are_comparable or are_companies or all(known) else Likeness.UNKNOWN


def _end_apart(a: Name, b: Name) -> bool:
    """A name that runs to its "Ltd" is whole, so "Smith Ltd" is neither "Smithson Ltd" nor "Smith Cars Ltd"."""
    if not (a.last and b.last) or a.last == b.last:
        return False
    return min(len(a.words), len(b.words)) == 1 or not _stands_for(a.last, b.last)


def _part_ways(a: Name, b: Name) -> bool:
    """They start alike and go on differently, as two universities do."""
    return a.words[0] == b.words[0] and len(a.words) > 1 < len(b.words)


def _numbers_clash(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    """As "Unit 12" and "Unit 14" do."""
    return bool(ours) and set(ours).isdisjoint(theirs) and any(abs(len(a) - len(b)) < 2 for a in ours for b in theirs)
