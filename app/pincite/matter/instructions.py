"""Read what an amendment or side letter tells the reader to do, in British or American drafting.

An instruction that is only partly understood comes out as `unclear`, and is then never applied.
"""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from typing import Literal, NamedTuple

from pincite.domain.answers import Citation
from pincite.domain.documents import Block, Page
from pincite.domain.text import sentences, squeeze
from pincite.matter.structure import ANNEX, CLAUSE, Address, is_cut, is_furniture, references
from pincite.matter.values import dates_in

Action = Literal["words", "restate", "append", "add", "delete", "value", "qualify", "unclear"]

_QUOTED = re.compile(r"“[^“”]*(?:“[^“”]*”[^“”]*)*”|\"[^\"]*\"|‘[^‘]*’(?![a-z])|(?<![\w'])'[^ ].*?'(?=[ ,.;]|$)'?")
_OWN_NUMBER = re.compile(rf"(?:{CLAUSE} \d+(?:\.\d+)*\. (?=[A-Z])|\d+(?:\.\d+)*[.)]? |\(?[a-zA-Z]\) |[a-zA-Z]\. )")
_IS = r"(?:is|are|shall(?: \w+)? be|will be|be)(?: hereby| further| deemed(?: to be)?| now)*"
_Q, _GAP = r"⟦(\d+)⟧", r"[^⟦]*?"
_REMOVE = r"(?:delet|strik|struck|remov|omit)\w*"
_PUT = r"(?:insert|add|substitut|replac)\w*"
_WORD_EDITS = [
    (re.compile(pattern, re.I), order)
    for pattern, order in (
        (rf"{_Q}{_GAP}(?:substituted for|in (?:place|lieu) of|instead of){_GAP}{_Q}", "new old"),
        (rf"substitut\w+{_GAP}{_Q} for {_GAP}{_Q}", "new old"),
        (rf"{_REMOVE}{_GAP}{_Q}{_GAP}{_PUT}{_GAP}{_Q}", "old new"),
        (rf"{_Q}{_GAP}{_REMOVE} and {_GAP}{_Q}{_GAP}{_PUT}", "old new"),
        (
            rf"{_Q}{_GAP}(?:(?:replaced|substituted) (?:by|with)|(?:changed|amended) to|references? to){_GAP}{_Q}",
            "old new",
        ),
        (rf"(?:replac\w+|chang\w+|\bfrom){_GAP}{_Q}{_GAP}\b(?:with|by|to)\b{_GAP}{_Q}", "old new"),
        (rf"\bfor {_GAP}{_Q}{_GAP}substitut\w+{_GAP}{_Q}", "old new"),
        (rf"{_PUT}{_GAP}{_Q}{_GAP}\b(?:after|following) {_GAP}{_Q}", "new after"),
        (rf"{_Q}{_GAP}{_PUT}{_GAP}\b(?:after|following) {_GAP}{_Q}", "new after"),
        (rf"\bafter {_GAP}{_Q}{_GAP}{_PUT}{_GAP}{_Q}", "after new"),
        (rf"{_REMOVE} (?:the (?:\w+ ){{1,2}})?{_Q}", "old"),
        (rf"{_Q}{_GAP}{_IS} {_REMOVE}", "old"),
    )
]
_CHANGES = re.compile(
    rf"\b{_IS} (?:amended|varied|modified|revised|replaced|restated|superseded|substituted|deleted|struck|stricken"
    r"|omitted|removed|added|inserted|changed|increased|reduced|decreased|extended|shortened|renumbered)\b"
    r"|\b(?:shall|will|to) (?:now |instead )?read\b|\b(?:delete|insert|substitute|replace|strike)\b"
    r"|\b(?:ceases?|no longer) (?:to )?(?:appl|have effect)|\bno further (?:force|effect)",
    re.I,
)
_RESTATES = re.compile(r"\b(?:replac|restat|substitut|supersed)\w+|\bread\b|\bin (?:its|their) (?:place|entirety)|lieu")
_ADDS = re.compile(r"\b(?:add(?:ed|ing|ition)?|insert(?:ed|ing|ion)?)\b", re.I)
_DELETES = re.compile(
    rf"\b{_REMOVE}|\b(?:ceases?|no longer) (?:to )?(?:appl|have effect)|no further (?:force|effect)", re.I
)
_PART = re.compile(
    r"\b(?:sentence|words?|phrase|line|proviso|table|row|item|bullet|reference|(?:first|second|third|last"
    r"|final) paragraph)s?\b"
)
_SENTENCE = re.compile(r"\b(first|second|third|last|final) sentence")
_CONDITION = re.compile(
    r"\b(?:if|unless|until|provided that|subject to|conditional|so long as|during|only|for the period)\b", re.I
)
_BOILERPLATE = re.compile(
    r"(?i)\b(?:except|save) as\b|\ball other\b|\bfull force\b|\bcounterparts?\b|\bwhereas\b|\bwish(?:es)? to\b"
    r"|\bdesires? to\b|\bcapitali[sz]ed\b|\bthis (?:\w+ ){1,3}(?:is (?:made|governed|dated|entered)|shall be governed)"
)
_DEFINITION = re.compile(
    rf"definitions? of (?:the term |the )?(?:{_Q}|((?:[A-Z][\w-]* ?)+))"
    rf"|the (?:defined )?term {_Q}(?= (?:in|is amended))"
)
_RANGE = re.compile(rf"({CLAUSE}s )((?:\d+\.)*)(\d{{1,3}}) (?:to|through) \2(\d{{1,3}})\b")
_CAPTION = re.compile(
    rf"(?<=[\d)]) \([A-Z][a-z]{{2}}[^()⟦]*\)|(?<=[\d)]) \({_Q}\)|,? (?:entitled|titled|captioned|headed) {_Q},?"
    rf"|\((?:the|this) {_Q}\)"
)
_FROM = re.compile(
    r"\b(?i:with effect (?:on and from|from|on)|effective(?: as of| on| from)?|(?:commencing|beginning"
    r"|starting)(?: on)?"
    r"|on and (?:from|after)|from and after|as (?:of|from)|takes? effect (?:on|from))(?: and including)? |^From "
)
_NAMED_DAY = re.compile(
    r"(?:the )?((?:[A-Z]\w+ )+Date)\b|the date (?:hereof|of this \w+(?: [A-Z]\w+)?)|today|immediately"
)
_ITSELF = re.compile(
    r"(?i)\b(?:this|these|the) (?:\w+ ){0,2}(?:amendments?|variations?|addendum|deed|letter|changes)\b"
)
_SENTENCES = {"first": 0, "second": 1, "third": 2, "last": -1, "final": -1}


class Instruction(NamedTuple):
    action: Action
    citations: tuple[Citation, ...]
    text: str
    """Without its number and its date."""
    effective: date | None
    target: Address = ()
    term: str = ""
    old: str = ""
    new: str = ""
    sentence: int | None = None
    everywhere: bool = False
    body: tuple[Block, ...] = ()
    is_new_number: bool = False
    """The target is the number that an added clause is to have, not the clause that it follows."""


class _Item(NamedTuple):
    text: str
    block: Block
    citations: tuple[Citation, ...]


def read_instructions(name: str, pages: Sequence[Page], made: date | None) -> list[Instruction]:
    items = _items(name, pages)
    days = _Days(" ".join(item.text for item in items), made)
    found: list[Instruction] = []
    index = 0
    context: Address = ()
    while index < len(items):
        item, index = items[index], index + 1
        own = number[0] if (number := _OWN_NUMBER.match(item.text)) else ""
        context = () if own[:1].isdigit() else context
        head, colon, body = _at_colon(item.text.removeprefix(own))
        takes_text = colon and (_CHANGES.search(head) or _ADDS.search(head)) and not _BOILERPLATE.search(head)
        if takes_text and _opens_instructions(body or " ".join(i.text for i in items[index : index + 1])):
            context = next((address for address, _ in references(head)), ())
            days.general = days.of(head)[0]
            parts = re.split(r"(?:^|; (?:and )?)\([a-z]+\) ", body)
            found += (one for part in parts if part for one in _read(part, item.citations, days, context))
        elif takes_text:
            first = [item._replace(text=body)] if body else []
            count = _length_of_text([*first, *items[index:]], own, has_begun=bool(body)) - len(first)
            following, index = items[index : index + count], index + count
            citations = (*item.citations, *(citation for one in following for citation in one.citations))
            *before, last = _sentences(head)
            found += (one for text in before if _CHANGES.search(text) for one in _read(text, item.citations, days, ()))
            found += _read(last, citations, days, context, _unquoted([*first, *following]))
        elif colon and not body and days.of(head)[1] != head:
            days.general = days.of(head)[0]
        elif not item.block.table:
            for text in _sentences(item.text.removeprefix(own)):
                found += _read(text, item.citations, days, context)
        else:
            rows = (row for row in item.text.splitlines() if any(references(row)))
            found += (Instruction("unclear", item.citations, r, days.general, next(references(r))[0]) for r in rows)
    return found


def is_formal(text: str) -> bool:
    """The title, preamble, boilerplate or signatures, which name the contract and give none of its terms."""
    is_label = len(text) < 90 and not text.endswith((".", ";", ":")) and not re.search(r"[$£€%]", text)
    return is_label or bool(re.match(r"(?i)signed|executed|in witness", text) or _BOILERPLATE.search(text))


def _items(name: str, pages: Sequence[Page]) -> list[_Item]:
    items: list[_Item] = []
    for page in pages:
        for index, block in enumerate(block for block in page.blocks if not is_furniture(block)):
            cited = Citation(name, page.number, block.text, box=block.box)
            text = block.text if block.table else squeeze(block.text)
            if items and not index and not _OWN_NUMBER.match(text) and is_cut(items[-1].text, text):
                items[-1] = _Item(f"{items[-1].text} {text}", items[-1].block, (*items[-1].citations, cited))
            else:
                items.append(_Item(text, block, (cited,)))
    return items


def _masked(text: str) -> tuple[str, list[str]]:
    """With each quotation replaced by its number, so that quoted words are not taken for the instruction's."""
    quoted: list[str] = []

    def mask(found: re.Match[str]) -> str:
        quoted.append(found[0])
        return f"⟦{len(quoted) - 1}⟧"

    return _QUOTED.sub(mask, re.sub("[⟦⟧]", "", text)), quoted


def _unmasked(text: str, quoted: Sequence[str]) -> str:
    return re.sub(_Q, lambda found: quoted[int(found[1])], text)


def _at_colon(text: str) -> tuple[str, str, str]:
    masked, quoted = _masked(text)
    head, *rest = re.split(r":-?(?= |$)", masked, maxsplit=1)
    return _unmasked(head, quoted), ":" * len(rest), _unmasked("".join(rest), quoted).strip()


def _sentences(text: str) -> list[str]:
    masked, quoted = _masked(text)
    return [_unmasked(sentence, quoted) for sentence in sentences(masked, 100_000)] or [""]


def _opens_instructions(text: str) -> bool:
    """After "is amended as follows:" come either the new words or a list of changes."""
    masked = _masked(_OWN_NUMBER.sub("", text, 1))[0]
    has_object = "⟦" in masked or any(references(masked))
    is_order = (
        _CHANGES.search(masked) or re.match(r"(?i)by \w+ing\b", masked) or re.search(r"\bAmendments? (?:to|of)", masked)
    )
    return bool(is_order and has_object and text[:1] not in '"“‘')


def _length_of_text(items: Sequence[_Item], own: str, *, has_begun: bool) -> int:
    """How many paragraphs the new words take: up to the closing quotation mark, or else the next instruction."""
    is_quoted = bool(items) and items[0].text[:1] in '"“' and not re.match(r"[\"“][^\"“”]{1,50}[\"”] \w", items[0].text)
    for count, item in enumerate(items):
        masked = _masked(item.text)[0]
        is_next = (found := _OWN_NUMBER.match(item.text)) and _follows(found[0], own)
        # Where the instructions are numbered, an unnumbered sentence about amending is one of the new words.
        is_order = (found or not own) and _CHANGES.search(masked) and any(references(masked))
        is_other = is_order or re.match(r"(?i)signed|in witness|except as (?:\w+ )?amended|all other", masked)
        if count and (is_next or (is_other and not is_quoted)):
            return count
        if is_quoted and re.search(r"[\"”][.;]?(?: and)?$", item.text):
            return count + 1
        if has_begun and not is_quoted and not count and item.text.endswith("."):
            return 1
    return len(items)


def _follows(number: str, own: str) -> bool:
    new, old = ([int(part) for part in re.findall(r"\d+", text)] for text in (number, own))
    if old:
        return any(
            new[: depth + 1] == [*old[:depth], old[depth] + 1] and len(new) <= len(old) for depth in range(len(old))
        )
    return len(number) == len(own) and sum(map(ord, number)) == sum(map(ord, own)) + 1


def _unquoted(items: Sequence[_Item]) -> tuple[Block, ...]:
    texts = [item.text for item in items]
    if texts and texts[0][:1] in '"“‘' and not re.match(r"[\"“][^\"“”]{1,50}[\"”] \w", texts[0]):
        texts[0] = texts[0][1:]
        texts[-1] = re.sub(r"[\"”’][.;]?(?: and)?$", "", texts[-1])
    return tuple(item.block if item.block.table else Block(text) for item, text in zip(items, texts, strict=True))


class _Days:
    """When changes take effect: each on its own date, or else on the amendment's."""

    def __init__(self, text: str, made: date | None) -> None:
        self._text, self._made = text, made
        self.general = made
        for sentence in sentences(text, 2000):
            if (found := _FROM.search(sentence)) and _ITSELF.search(sentence[: found.start()][-90:]):
                self.general = self._day(sentence[found.end() :])[0] or made
                break

    def of(self, text: str) -> tuple[date | None, str]:
        """The date, and the text without it. None if it hangs on an event."""
        for found in _FROM.finditer(text):
            day, length = self._day(text[found.end() :])
            if length:
                rest = f"{text[: found.start()].rstrip(', ')} {text[found.end() + length :].lstrip(', ')}"
                return day, rest.strip()
            if found[0].lower().startswith(("with effect", "effective ")) and not text[found.end() :].startswith(
                "Date"
            ):
                return None, text
        return self.general, text

    def _day(self, text: str) -> tuple[date | None, int]:
        if (stated := dates_in(text[:40])) and stated[0].start <= len("the "):
            return (date.fromisoformat(stated[0].text) if stated[0].text else None), stated[0].end
        if not (name := _NAMED_DAY.match(text)):
            return None, 0
        if not name[1]:
            return self._made, name.end()
        coined = re.search(
            rf"(.{{0,45}})\((?:the )?[\"“‘]?{name[1]}[\"”’]?\)|{name[1]}[\"”’]?(?::| means| is)(.{{0,45}})", self._text
        )
        if not coined:
            return None, name.end()
        days = [value.text for value in dates_in(coined[1] or coined[2] or "") if value.text]
        is_today = re.search(r"date (?:hereof|of this|first|last)", coined[0])
        return date.fromisoformat(
            days[-1 if coined[1] else 0]
        ) if days else self._made if is_today else None, name.end()


def _read(
    text: str, citations: tuple[Citation, ...], days: _Days, context: Address, body: tuple[Block, ...] = ()
) -> Iterator[Instruction]:
    masked, quoted = _masked(text)
    effective, masked = days.of(masked)
    inner = [words[1:-1] for words in quoted]
    term = ""
    if defined := _DEFINITION.search(masked):
        term = defined[2].strip() if defined[2] else inner[int(defined[1] or defined[3])]
        masked = masked.replace(defined[0], "definition ")
    masked = _RANGE.sub(_spelt_out, _CAPTION.sub("", masked))
    own = [
        a
        for a, found in references(masked)
        if not re.match(r" (?:of|to) this\b| (?:hereto|below|above)", masked[found.end() :])
    ]
    targets = list(dict.fromkeys(own)) or [context]
    one = Instruction("unclear", citations, _unmasked(masked, quoted), effective, targets[0], term)
    is_change = bool(body or _CHANGES.search(masked) or (context and re.match(r"(?i)by \w+ing\b", masked)))
    if _BOILERPLATE.search(masked) and not (is_change and own):
        return
    if not is_change:
        if not masked.endswith((".", ";")) or re.fullmatch(
            rf"(?:\w+ ){{1,2}}(?:{CLAUSE}|{ANNEX}) \S+(?: \(.*\))?\.", masked
        ):
            return  # A caption.
        is_stated = re.search(rf"\b{_IS}\b", masked) and not re.match(r"(?i)despite|notwithstanding", masked)
        yield from (one._replace(action="value" if is_stated else "qualify", target=target) for target in targets)
    elif _CONDITION.search(masked):
        yield from (one._replace(target=target) for target in targets)
    elif edits := _word_edits(masked, inner, body):
        everywhere = bool(re.search(r"(?i)\b(?:all|each|every|wherever|throughout|references)\b", masked))
        is_clear = len(edits) == 1 or len(targets) == 1
        for target in targets:
            edited = one._replace(action="words" if is_clear else "unclear", target=target, everywhere=everywhere)
            yield from (edited._replace(old=old, new=new) for old, new in edits)
    else:
        left = [Block(inner[int(number)]) for number in re.findall(_Q, masked)]
        yield from _whole(one._replace(body=body or tuple(left[:1])), masked, targets, len(left) + bool(body))


def _spelt_out(found: re.Match[str]) -> str:
    first, last = found[3], found[4]
    return found[1] + ", ".join(f"{found[2]}{n:0{len(first)}}" for n in range(int(first), int(last) + 1))


def _word_edits(masked: str, inner: list[str], body: tuple[Block, ...]) -> list[tuple[str, str]]:
    """Empty unless every quotation is accounted for."""
    if body:
        masked, inner = f"{masked} ⟦{len(inner)}⟧", [*inner, " ".join(block.text for block in body)]
    edits = []
    for pattern, order in _WORD_EDITS[: -2 if body else None]:
        while found := pattern.search(masked):
            words = dict(zip(order.split(), (inner[int(number)] for number in found.groups()), strict=True))
            old = words.get("old") or words.get("after", "")
            # American drafting puts the sentence's own stop inside the closing quotation mark.
            old, new = old.rstrip(","), words.get("new", "")
            new = new if old.endswith((".", ";")) else new.rstrip(".,;")
            edits.append((old, f"{old}{' ' * (new[:1] not in ',;')}{new}" if "after" in words else new))
            masked = masked.replace(found[0], " ", 1)
    return [] if "⟦" in masked else edits


def _whole(one: Instruction, masked: str, targets: list[Address], texts: int) -> Iterator[Instruction]:
    """Instructions about a clause, a definition or a sentence as a whole."""
    sentence = _SENTENCE.search(masked)
    one = one._replace(sentence=_SENTENCES[sentence[1]] if sentence else None)
    is_part = bool(_PART.search(masked.replace(sentence[0], "") if sentence else masked))
    adds, restates = _ADDS.search(masked), _RESTATES.search(masked) or _DELETES.search(masked)
    is_new = re.search(r"\bnew\b", masked) and adds and not _DELETES.search(masked)
    if texts > 1 or "renumber" in masked:
        yield from (one._replace(target=target) for target in targets)
    elif one.body and restates and not is_new:
        is_clear = len(targets) == 1 and not is_part
        yield from (one._replace(action="restate" if is_clear else "unclear", target=target) for target in targets)
    elif one.body and adds:
        is_appended = re.search(r"\bend (?:of|thereof)", masked) and not is_new
        fresh = next(
            (a for a, found in references(masked) if re.search(r"\b(?:new|as) $", masked[: found.start()])), None
        )
        if sentence:
            yield one
        else:
            yield one._replace(
                action="append" if is_appended else "add", target=fresh or one.target, is_new_number=bool(fresh)
            )
    elif (
        not one.body
        and _DELETES.search(masked)
        and not (_RESTATES.search(re.sub(r"in \w+ entirety", "", masked)) or adds)
    ):
        yield from (one._replace(action="unclear" if is_part else "delete", target=target) for target in targets)
    elif one.body:
        yield one
    else:
        yield from (one._replace(action="value" if len(targets) == 1 else "unclear", target=t) for t in targets)
