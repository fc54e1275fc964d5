"""Take an email apart: its own new words, and each earlier message that it quotes, with sender and date."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from email.utils import getaddresses
from typing import NamedTuple

from pincite.domain.answers import Citation
from pincite.domain.documents import Page
from pincite.domain.library import Document
from pincite.domain.text import squeeze
from pincite.matter.values import dates_in

_FIELDS = "From|Sent|Date|To|Cc|Bcc|Subject|Attachments|Importance"
_HEADER = re.compile(rf"\*?({_FIELDS}):\*? *(.*)")
_NEXT_HEADER = re.compile(rf" (?:> )*(?=\*?(?:{_FIELDS}):\*? )")
_DIVIDER = re.compile(r"(?i)-{2,} ?(?:original|forwarded) message ?-{2,}|begin forwarded message:|_{10,}")
_WROTE = re.compile(r"\bOn (?=[^.!?]{0,24}\d)(?:(?!\. [A-Z][a-z]+ [a-z]).){6,160}? wrote:")
_TIME = re.compile(r"\b(\d\d?):(\d\d)(?::\d\d)?(?:\s?([AaPp])\.?[Mm]\b\.?)?")
_PREFIXES = re.compile(r"(?i)^(?:(?:re|fwd?|aw|tr) ?: *|\[\w+\] *)+")
_GREETING = re.compile(
    r"(?:(?i:hi|hello|dear|good \w+)\b[^,.!?]{0,30}|[A-Z][\w.'’-]*(?: (?:and )?[A-Z][\w'’-]*){0,2})[,:]$"
)
_FAREWELL = re.compile(
    r"(?i)(?:(?:kind|best|warm) (?:regards|wishes)|regards|yours \w+|sincerely|best|cheers|(?:many )?thanks)(?:,|$)"
    r"|-- ?$|sent from my |this (?:e-?mail|message) (?:and any|is confidential|may contain|is intended)"
)


class Person(NamedTuple):
    name: str
    address: str = ""

    @property
    def firm(self) -> str:
        labels = self.address.partition("@")[2].split(".")[:-1]
        return next((label for label in labels[::-1] if label not in ("co", "com", "org", "ac", "gov")), "").title()

    def __str__(self) -> str:
        return f"{self.name} ({self.firm})" if self.firm and self.name != self.address else self.name


class Line(NamedTuple):
    text: str
    citation: Citation


@dataclass(eq=False)
class Message:
    document: str
    is_quoted: bool
    fields: dict[str, str] = field(default_factory=dict)
    headers: list[Citation] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)

    @property
    def sender(self) -> Person:
        return next(iter(_people(self.fields.get("From", ""))), Person("an unnamed sender"))

    @property
    def recipients(self) -> list[Person]:
        return [*_people(self.fields.get("To", "")), *_people(self.fields.get("Cc", ""))]

    @property
    def day(self) -> date | None:
        written = next((value.text for value in dates_in(self.fields.get("Date", ""))), None)
        return date.fromisoformat(written) if written else None

    @property
    def order(self) -> tuple[date, int]:
        """Within a day, by universal time where the zone is given."""
        written = self.fields.get("Date", "")
        if not (time := _TIME.search(written)):
            return self.day or date.min, 0
        hour = int(time[1]) % 12 + 12 * (time[3].lower() == "p") if time[3] else int(time[1])
        zone = re.search(r" ([+-])(\d\d)(\d\d)\b", written)
        ahead = int(f"{zone[1]}1") * (60 * int(zone[2]) + int(zone[3])) if zone else 0
        return self.day or date.min, 60 * hour + int(time[2]) - ahead

    @property
    def thread(self) -> str:
        return _PREFIXES.sub("", self.fields.get("Subject", ""))

    @property
    def body(self) -> list[Line]:
        """Without the greeting and the signature."""
        names = {self.sender.name, self.sender.name.partition(" ")[0]}
        lines = self.lines[1:] if self.lines and _GREETING.match(self.lines[0].text) else self.lines
        ends = (i for i, line in enumerate(lines) if i and (line.text in names or _is_farewell(line.text)))
        end = next(ends, len(lines))
        return [*lines[:end], *(line for line in lines[end:] if re.match(r"P\.?S\b", line.text))]

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.body)


def is_email(document: Document) -> bool:
    return document.card.kind == "email" or document.name.lower().endswith((".eml", ".msg"))


def split_messages(name: str, pages: Sequence[Page]) -> list[Message]:
    """The email's own message first."""
    lines = list(_lines(name, pages))
    messages = [Message(name, is_quoted=False)]
    owners = {0: messages[0]}

    def begin(depth: int) -> Message:
        for deeper in [level for level in owners if level > depth]:
            del owners[deeper]
        owners[depth] = Message(name, is_quoted=True)
        messages.append(owners[depth])
        return owners[depth]

    for index, (depth, line) in enumerate(lines):
        owner, header, following = owners.get(depth), _HEADER.fullmatch(line.text), lines[index + 1 : index + 2]
        if _DIVIDER.fullmatch(line.text):
            begin(depth)
        elif _WROTE.fullmatch(line.text):
            # Replies may stand between quoted lines, so the outer message keeps its own depth.
            quoted = begin(max([depth, *(level for level, _ in following)]))
            quoted.fields |= _attribution(line.text)
            quoted.headers.append(line.citation)
        elif header and (
            (owner and not owner.lines) or (header[1] == "From" and any(_HEADER.match(n.text) for _, n in following))
        ):
            key = header[1].replace("Sent", "Date")
            owner = owner if owner and not owner.lines and key not in owner.fields else begin(depth)
            owner.fields[key] = header[2]
            owner.headers += [line.citation] * (key in ("From", "Date"))
        else:
            (owner or begin(depth)).lines.append(line)
    for message in messages[1:]:
        message.fields.setdefault("Subject", messages[0].fields.get("Subject", ""))
    return [message for message in messages if message.lines or not message.is_quoted]


def distinct(messages: Iterable[Message]) -> list[Message]:
    """Each passage once, earliest first. A quotation stays only if its message is not there itself."""
    kept: list[Message] = []
    said: dict[str, list[str]] = {}
    for message in sorted(messages, key=lambda one: (one.is_quoted, -len(one.text))):
        words = " ".join(["", *re.findall(r"\w+", message.text.casefold()), ""])
        key = f"{message.day}" if message.is_quoted else f"{message.sender.name} {message.order}"
        # A quotation may be dated in another time zone, or not at all, but a short "Agreed" may be said twice.
        earlier = said.get("" if message.is_quoted and (len(words) > 40 or not message.day) else key, [])
        if not any(words in other for other in earlier):
            kept.append(message)
            for known in {"", key, f"{message.day}"}:
                said.setdefault(known, []).append(words)
    return sorted(kept, key=lambda one: one.order)


def _is_farewell(text: str) -> bool:
    return bool(_FAREWELL.match(text)) and (
        (len(text.split()) < 8 and not text.endswith(".")) or text.lower().startswith("this ")
    )


def _lines(name: str, pages: Sequence[Page]) -> Iterator[tuple[int, Line]]:
    for page in pages:
        for block in page.blocks:
            for raw in [block.text] if block.table else block.text.splitlines():
                depth = raw[: len(raw) - len(raw.lstrip("> "))].count(">")
                for piece in _pieces(raw.strip("> ") if raw.endswith(" >") else raw.lstrip("> ")):
                    depth = max(depth, piece[: len(piece) - len(piece.lstrip("> "))].count(">"))
                    text = squeeze(re.sub(r"(?:^| )(?:> ?)+(?= |$)|^> ?", " ", piece) if depth else piece)
                    if text:
                        yield depth, Line(text, Citation(name, page.number, piece.lstrip("> "), box=block.box))


def _pieces(text: str) -> list[str]:
    """A reader may have run a divider or the headers into one paragraph."""
    if found := _DIVIDER.search(text) or _WROTE.search(text):
        return [*filter(None, [text[: found.start()].strip(), found[0]]), *_pieces(text[found.end() :].strip())]
    return _NEXT_HEADER.split(text) if text.lstrip("*").startswith(("From:", "Sent:")) else [text] * bool(text)


def _attribution(text: str) -> dict[str, str]:
    """Of "On Tue, 4 Mar 2025 at 09:15, Ann Lee <ann@firm.example> wrote:"."""
    text = text.removesuffix(" wrote:")
    end = max([len("On "), *(value.end for value in dates_in(text)), *(time.end() for time in _TIME.finditer(text))])
    return {"Date": text[:end], "From": text[end:].strip(", ")}


def _people(header: str) -> list[Person]:
    header = re.sub(r"\[mailto:(.*?)\]", r"<\1>", header)
    if "@" not in header:
        return [Person(name.strip()) for name in re.sub(r"<.*?>", "", header).split(";") if name.strip()]
    pairs = getaddresses([header.replace(";", ",")])
    return [Person(name or address, address) for name, address in pairs if name or address]
