"""Take an email apart: its own new words, and each earlier message that it quotes, with sender and date."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta, timezone
from functools import cached_property
from typing import NamedTuple

from pincite.domain.answers import Citation
from pincite.domain.dates import MONTH_NAMES, parse_date
from pincite.domain.documents import Page
from pincite.domain.library import Document
from pincite.domain.text import squeeze
from pincite.matter.values import amounts_in, dates_in
from pincite.readers.mail.people import Person, people_in

# As Outlook words them in English, German, French, Spanish, Italian and Dutch.
_HEADER_WORDS = {
    "From": "From|Von|De|Da|Van",
    "Date": "Sent|Date|Gesendet|Datum|Envoyé|Enviado(?: el)?|Fecha|Inviato|Verzonden",
    "To": "To|An|À|Para|A|Aan",
    "Cc": "Cc|CC",
    "Bcc": "Bcc",
    "Subject": "Subject|Betreff|Objet|Asunto|Oggetto|Onderwerp",
    "Attachments": "Attachments",
    "Importance": "Importance",
}
_FIELDS = "|".join(_HEADER_WORDS.values())
_HEADER = re.compile(rf"\*?({_FIELDS})(?: (?=: ))?:\*? *(.*)")
_NEXT_HEADER = re.compile(rf" (?:> )*(?=\*?(?:{_FIELDS}) ?:\*? )")
_OPENS_HEADERS = re.compile(rf"\*?(?:{_HEADER_WORDS['From']}|Sent) ?:")
_DIVIDER = re.compile(
    r"(?i)-{2,} ?(?:(?:original|forwarded) message|ursprüngliche nachricht|message d.origine|mensaje original) ?-{2,}"
    r"|begin forwarded message:|_{10,}"
)
_WROTE = re.compile(
    r"\bOn (?=[^.!?]{0,24}\d)(?:(?!\. [A-Z][a-z]+ [a-z]).){6,160}? wrote:"
    r"|^(?:Am|Op|Le|El|Il) (?=.{0,24}\d).{6,140}?(?: (?:schrieb|schreef) .{2,80}?| a écrit ?| escribió| ha scritto):"
)
_SAID = re.compile(r" (?:wrote|schrieb|schreef|a écrit|escribió|ha scritto)\b")
_ANSWERS_INSIDE = re.compile(
    r"(?i)\b(?:comments?|answers?|responses?|replies|notes)\b[^.]{0,40}\b(?:in-?line|below|in (?:red|blue|green"
    r"|bold|caps))"
)
_IN_A_TABLE = -1
_TIME = re.compile(r"\b(\d\d?):(\d\d)(?::\d\d)?(?:\s?([AaPp])\.?[Mm]\b\.?)?")
_PREFIXES = re.compile(r"(?i)^(?:(?:re|fwd?|aw|wg|tr|rv) ?: *|\[\w+\] *)+")
_GREETING = re.compile(
    r"(?:(?i:hi|hello|dear|good \w+)\b[^,.!?]{0,30}|[A-Z][\w.'’-]*(?: (?:and )?[A-Z][\w'’-]*){0,2})[,:]$"
)
_FAREWELL = re.compile(
    r"(?:(?i:(?:kind|best|warm) (?:regards|wishes)|regards|yours \w+|sincerely|best|cheers|(?:many )?thanks|thank you)"
    r"(?i: and regards| again)?[,.!]?(?: [A-Z][\w.'’-]*){0,4}|-- ?)$|(?i:sent from my .{0,30}$)"
)
_DISCLAIMER = re.compile(
    r"(?i)(?:[\w ]{0,30}: )?(?:this|the (?:information|contents?) (?:\w+ ){1,2}this) (?:e-?mail|message"
    r"|communication)\b"
    r".{0,80}\b(?:confidential|privileged|intended (?:only|solely))"
)
_CONTACT = re.compile(
    r"(?i)@|www\.|https?:|\b(?:tel|fax|mobile|phone|direct|registered (?:in|office|number))\b|^\W*[tmfe]: "
)
_ZONE = re.compile(r"(?:(?<=\d )|(?<=[AP]M )|(?<=GMT)|(?<=UTC))([+-])(\d\d?):?(\d\d)?\b|\b([A-Z]{1,3}T|UTC)\b(?![+-])")
_ZONE_AFTER = re.compile(r" Uhr\b| (?:[+-]\d{4}|(?:GMT|UTC)(?:[+-][\d:]+)?|[A-Z]{1,3}T(?=,))")
_HOURS_AHEAD = {"GMT": 0, "UT": 0, "UTC": 0, "BST": 1, "CET": 1, "CEST": 2, "JST": 9, "HKT": 8, "SGT": 8, "AEST": 10}
_HOURS_AHEAD |= {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_SOON = timedelta(21)
_FOREIGN_MONTHS = (
    "jan|ene|gen", "f[eé][bv]", "m[aä]a?r|mrt", "a[pvb]r", "ma[iy]|mei|mag", "jun|juin|giu", "jul|juil|lug",
    "aug|ao[uû]|ago", "se[pt]", "o[ck]t|ott", "nov", "d[eé][cz]|dic",
)  # fmt: skip
_FOREIGN_DATE = re.compile(r"\b(\d\d?)\.? (?:de )?([^\W\d]{3,10})\.? (?:de )?(\d{4})\b")


def _in_english(found: re.Match[str]) -> str:
    months = (
        name for name, start in zip(MONTH_NAMES, _FOREIGN_MONTHS, strict=True) if re.match(start, found[2].lower())
    )
    return f"{found[1]} {next(months, found[2])} {found[3]}"


class Line(NamedTuple):
    text: str
    citation: Citation


@dataclass(eq=False)
class Message:
    """What is worked out from its fields and lines is kept, so once it has been split off only `rewrite` changes it."""

    document: str
    is_quoted: bool
    fields: dict[str, str] = field(default_factory=dict)
    headers: list[Citation] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    quoted_by: "Message | None" = None
    has_answers_found: bool = False
    """Whatever it says inside its quotation has been told from the quoted words."""

    @property
    def may_hold_answers(self) -> bool:
        """The reply that quotes it says that it has answered inside it, and those answers were not found."""
        reply = self.quoted_by
        return bool(reply and not reply.has_answers_found and _ANSWERS_INSIDE.search(reply.text))

    @cached_property
    def sender(self) -> Person:
        return next(iter(people_in(self.fields.get("From", ""))), Person("an unnamed sender"))

    @cached_property
    def recipients(self) -> list[Person]:
        return [*people_in(self.fields.get("To", "")), *people_in(self.fields.get("Cc", ""))]

    @cached_property
    def day(self) -> date | None:
        text = _FOREIGN_DATE.sub(_in_english, self.fields.get("Date", ""))
        if not (found := dates_in(text)):
            return None
        if found[0].text:
            return date.fromisoformat(found[0].text)
        # 03/04/2025 is the reading that is not after the message which quotes it, or the one just before it.
        readings = {parse_date(text[found[0].start : found[0].end], order) for order in (True, False)}
        latest = self.quoted_by.day if self.quoted_by else None
        possible = [day for day in readings if day and latest and day <= latest + timedelta(1)]
        recent = [day for day in possible if latest and latest - day <= _SOON]
        return possible[0] if len(possible) == 1 else recent[0] if len(recent) == 1 else None

    @cached_property
    def zone(self) -> timezone | None:
        """A mail program dates what it quotes by its own user's clock."""
        found = _ZONE.search(self.fields.get("Date", ""))
        if found and found[1] and int(found[2]) < 15:
            return timezone(int(f"{found[1]}1") * timedelta(hours=int(found[2]), minutes=int(found[3] or 0)))
        if found and found[4] in _HOURS_AHEAD:
            return timezone(timedelta(hours=_HOURS_AHEAD[found[4]]))
        return self.quoted_by.zone if self.quoted_by else None

    @cached_property
    def sent(self) -> datetime | None:
        clock = _TIME.search(self.fields.get("Date", ""))
        if not (self.day and clock and int(clock[1]) < 24 and int(clock[2]) < 60):
            return None
        hour = int(clock[1]) % 12 + (12 if clock[3].lower() == "p" else 0) if clock[3] else int(clock[1])
        return datetime.combine(self.day, time(hour, int(clock[2])), self.zone)

    @cached_property
    def order(self) -> datetime:
        """In universal time, as far as that is known."""
        sent = self.sent or datetime.combine(self.day or date.min, time())
        return sent.astimezone(UTC) if sent.tzinfo else sent.replace(tzinfo=UTC)

    @cached_property
    def thread(self) -> str:
        return _PREFIXES.sub("", self.fields.get("Subject", ""))

    @cached_property
    def body(self) -> list[Line]:
        """Without the greeting and the signature."""
        names = {self.sender.name, self.sender.name.partition(" ")[0]}
        lines = self.lines[1:] if self.lines and _GREETING.match(self.lines[0].text) else self.lines
        ends = (i for i, line in enumerate(lines) if i and (line.text in names or _FAREWELL.match(line.text)))
        small_print = next((i for i, line in enumerate(lines) if i and _DISCLAIMER.match(line.text)), len(lines))
        end = min(next(ends, len(lines)), small_print)
        return [*lines[:end], *(line for line in lines[end + 1 : small_print] if _says_something(line.text))]

    @cached_property
    def text(self) -> str:
        return " ".join(line.text for line in self.body)

    def rewrite(self, lines: list[Line]) -> None:
        self.lines = lines
        for derived in ("body", "text"):
            vars(self).pop(derived, None)


def is_email(document: Document) -> bool:
    return document.card.kind == "email" or document.name.lower().endswith((".eml", ".msg"))


def split_messages(name: str, pages: Sequence[Page]) -> list[Message]:
    """The email's own message first."""
    lines = _with_tables_placed(list(_lines(name, pages)))
    messages = [Message(name, is_quoted=False)]
    owners = {0: messages[0]}

    def begin(depth: int) -> Message:
        for deeper in [level for level in owners if level > depth]:
            del owners[deeper]
        owners[depth] = Message(name, is_quoted=True, quoted_by=messages[0])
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
            (owner and not owner.lines and (len(header[1]) > 1 or _field(header[1]) not in owner.fields))
            or (_field(header[1]) == "From" and any(_HEADER.match(n.text) for _, n in following))
        ):
            key = _field(header[1])
            owner = owner if owner and not owner.lines and key not in owner.fields else begin(depth)
            owner.fields[key] = header[2]
            if key in ("From", "Date"):
                owner.headers.append(line.citation)
        else:
            (owner or begin(depth)).lines.append(line)
            messages[0].has_answers_found |= owner is messages[0] and len(messages) > 1
    for message in messages[1:]:
        message.fields.setdefault("Subject", messages[0].fields.get("Subject", ""))
    if len(messages) > 1:
        _take_back(messages[0], messages[1], _signed_lines(messages[0].sender, messages[1].lines))
    return [message for message in messages if message.lines or not message.is_quoted]


def _field(word: str) -> str:
    return next(name for name, words in _HEADER_WORDS.items() if re.fullmatch(words, word))


def _signed_lines(writer: Person, lines: Sequence[Line]) -> list[Line]:
    """Someone who answers inside a quotation often tags each answer, as in "[AL] No"."""
    names = re.findall(r"[^\W\d]+", writer.name)
    if len(names) < 2 or writer.name == writer.address:
        return []
    tag = "|".join(map(re.escape, [writer.name, names[0], names[0][0] + names[-1][0]]))
    return [line for line in lines if re.match(rf"\[(?:{tag})[\]:]|(?:{tag})(?: ?>|: | reply| response)", line.text)]


def _take_back(reply: Message, quoted: Message, lines: Sequence[Line]) -> None:
    """Before the reply's farewell, or they would pass for its signature."""
    if lines:
        quoted.rewrite([line for line in quoted.lines if line not in lines])
        at = reply.lines.index(reply.body[-1]) + 1 if reply.body else len(reply.lines)
        reply.rewrite([*reply.lines[:at], *lines, *reply.lines[at:]])
        reply.has_answers_found = True


def _words(text: str) -> str:
    return " ".join(["", *re.findall(r"\w+", text.casefold()), ""])


def _restore_quotations(messages: Sequence[Message]) -> None:
    """What a quotation has and its original lacks was typed into it by whoever replied."""
    originals: dict[tuple[str, str, int], list[Message]] = {}
    for message in (message for message in messages if not message.is_quoted):
        for day in range(message.order.toordinal() - 1, message.order.toordinal() + 2):
            originals.setdefault((message.sender.name, message.thread, day), []).append(message)
    seen = set()
    for quoted in messages:
        # Only the first quotation: a deeper one may have been changed by anyone on its way.
        if not (reply := quoted.quoted_by) or reply in seen:
            continue
        seen.add(reply)
        near = (
            one
            for one in originals.get((quoted.sender.name, quoted.thread, quoted.order.toordinal()), ())
            if one is not reply and abs(one.order - quoted.order) <= timedelta(1)
        )
        whole = _words(" ".join(line.text for line in quoted.lines))
        for original in near:
            if original.body and all(_words(line.text) in whole for line in original.body):
                own = _words(" ".join(line.text for line in original.lines))
                kept = [at for at, line in enumerate(quoted.body) if _words(line.text) in own] or [0]
                # A mail server adds its notices above and below.
                inside = quoted.body[kept[0] : None if quoted.may_hold_answers else kept[-1]]
                _take_back(reply, quoted, [line for line in inside if _words(line.text) not in own])
                reply.has_answers_found = True
                break


class _Passages:
    """Texts as `_words` gives them. A passage is sought only in those that have its rarest word."""

    def __init__(self) -> None:
        self._texts: set[str] = set()
        self._unindexed: list[str] = []
        self._by_word: dict[str, list[str]] = {}

    def add(self, text: str) -> None:
        self._texts.add(text)
        self._unindexed.append(text)

    def __contains__(self, passage: str) -> bool:
        if passage in self._texts:
            return True
        while self._unindexed:
            for word in set((text := self._unindexed.pop()).split()):
                self._by_word.setdefault(word, []).append(text)
        holders = min((self._by_word.get(word, ()) for word in passage.split()), key=len, default=self._texts)
        return any(passage in text for text in holders)


def distinct(messages: Iterable[Message]) -> list[Message]:
    """Each passage once, earliest first. A quotation stays only if its message is not there itself."""
    _restore_quotations(messages := list(messages))
    kept: list[Message] = []
    said: defaultdict[str, _Passages] = defaultdict(_Passages)
    for message in sorted(messages, key=lambda one: (one.is_quoted, -len(one.text))):
        words = _words(message.text)
        key = f"{message.day}" if message.is_quoted else f"{message.sender.name} {message.order}"
        # A quotation may be dated in another time zone, or not at all, but a short "Agreed" may be said twice.
        if words not in said["" if message.is_quoted and (len(words) > 40 or not message.day) else key]:
            kept.append(message)
            for known in {"", key, f"{message.day}"}:
                said[known].add(words)
    return sorted(kept, key=lambda one: one.order)


def _says_something(text: str) -> bool:
    """Below a farewell, as against a name, a title or an address."""
    words = re.findall(r"[^\W\d]{2,}", text)
    in_small_letters = sum(word.islower() and word not in ("of", "and", "for", "the") for word in words)
    is_sentence = text.endswith((".", "?", "!")) and in_small_letters > 0
    is_prose = in_small_letters >= max(1, len(words) / 2) and (is_sentence or not _CONTACT.search(text))
    is_said = (
        is_prose or amounts_in(text) or " | " in text or re.match(r"P\.?S\b|(?i:agreed|accepted|yes|no)\W*$", text)
    )
    return bool(is_said) and not _FAREWELL.match(text)


def _with_tables_placed(lines: list[tuple[int, Line]]) -> list[tuple[int, Line]]:
    """A table has no marks of quotation, so it is quoted as deeply as the lines round it."""
    for index, (depth, line) in enumerate(lines):
        if depth == _IN_A_TABLE:
            around = [
                own
                for own, _ in (*lines[max(0, index - 1) : index], *lines[index + 1 : index + 2])
                if own != _IN_A_TABLE
            ]
            lines[index] = min(around, default=0), line
    return lines


def _lines(name: str, pages: Sequence[Page]) -> Iterator[tuple[int, Line]]:
    for page in pages:
        for block in page.blocks:
            if block.table and not block.text.startswith(">") and not _HEADER.match(block.text):
                yield _IN_A_TABLE, Line(squeeze(block.text), Citation(name, page.number, block.text, box=block.box))
                continue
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
    return _NEXT_HEADER.split(text) if _OPENS_HEADERS.match(text) else list(filter(None, [text]))


def _attribution(text: str) -> dict[str, str]:
    """Of "On Tue, 4 Mar 2025 at 09:15, Ann Lee <ann@firm.example> wrote:"."""
    text = _SAID.sub("", text).rstrip(": ")
    dated = [*(value.end for value in dates_in(text)), *(time.end() for time in _TIME.finditer(text))]
    end = max([len("On "), *dated])
    # A zone may follow the time, as in "at 09:15:00 AM EST, Ann Lee".
    end += zone.end() if (zone := _ZONE_AFTER.match(text[end:])) else 0
    return {"Date": text[:end], "From": text[end:].strip(", ")}
