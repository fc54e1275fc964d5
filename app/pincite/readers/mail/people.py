"""The people in an email's header, as mail programs really write them."""

import re
from typing import NamedTuple

_ADDRESS = re.compile(r"<?(?:mailto:)?([^\s<>,;:\"'()\[\]]+@[^\s<>,;\"'()\[\]]+)(?:<mailto:[^>]*>)? ?>?")
_SEPARATOR = re.compile(r'"[^"]*"|(;|(?<=>) ?,|,(?= ?[^\s,<]+@))|@[^\s,;<>]+(,)')
_ON_BEHALF = re.compile(r"(?i)\s+on behalf of\s+")
_SURNAME_FIRST = re.compile(r"((?:[a-z]{1,3} ){0,2}[^\s,]+), ([^\s,()]+(?: [A-Z]\.?)?)( \(.*\))?")
_NO_FORENAME = re.compile(r"(?i)(?:inc|ltd|llc|llp|plc|corp|jr|sr|esq|ph\.?d|cpa|md|ii+)\.?")


class Person(NamedTuple):
    name: str
    address: str = ""

    @property
    def firm(self) -> str:
        labels = self.address.partition("@")[2].split(".")[:-1]
        return next((label for label in labels[::-1] if label not in ("co", "com", "org", "ac", "gov")), "").title()

    def __str__(self) -> str:
        return f"{self.name} ({self.firm})" if self.firm and self.name != self.address else self.name


def people_in(header: str) -> list[Person]:
    """A comma parts two people only after an address, or between two full names. "Okoro, Tom" is Tom Okoro."""
    header = re.sub(r"\[mailto:(.*?)\]", r"<\1>", header)
    parted = _SEPARATOR.sub(lambda found: f"{found[0][:-1]}\n" if found[1] or found[2] else found[0], header)
    people: list[Person] = []
    for entry in parted.splitlines():
        names = entry.split(", ")
        are_several = '"' not in entry and len(names) > 1 and all(" " in _ADDRESS.sub("", n).strip() for n in names)
        people += map(
            _person,
            names
            if are_several and not _ON_BEHALF.search(entry) and not _SURNAME_FIRST.match(entry.strip())
            else [entry],
        )
    return [person for person in people if person.name]


def _person(entry: str) -> Person:
    agent, *principals = _ON_BEHALF.split(entry, maxsplit=1)
    if principals:
        first, second = _person(agent), _person(principals[0])
        return Person(f"{first.name} on behalf of {second.name}", second.address or first.address)
    addresses = _ADDRESS.findall(entry)
    name = re.sub(r"<.*?>", "", _ADDRESS.sub("", entry)).strip(" \"',").removeprefix("(")
    name = name.removesuffix(")") if "(" not in name else name
    if (turned := _SURNAME_FIRST.fullmatch(name)) and not _NO_FORENAME.fullmatch(turned[2]):
        name = f"{turned[2]} {turned[1]}{turned[3] or ''}"
    address = addresses[-1] if addresses else ""
    return Person(name or address, address)
