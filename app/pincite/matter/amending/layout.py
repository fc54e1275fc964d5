"""Tell an amendment's own sentences from the new text that they set out, by its numbering and its quotation marks."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from pincite.domain.answers import Citation
from pincite.domain.documents import Block, Page
from pincite.domain.text import squeeze
from pincite.matter.amending.quotations import QUOTE, Quotations, closing_of, double_quoted, opens_quotation
from pincite.matter.amending.vocabulary import (
    AMENDING_PAPER,
    IS,
    NEW_LABEL,
    OLD_LABEL,
    SIGNATURE,
    VERB,
    WAS,
    is_formality,
    is_instruction,
    is_label,
    is_order,
)
from pincite.matter.structure import (
    ANNEX,
    CLAUSE,
    SUB,
    Address,
    address_of,
    body_blocks,
    comes_next,
    is_cut,
    references,
)

_NUMBER = re.compile(
    rf"(?:{CLAUSE} (?:\d+(?:\.\d+)*|[IVX]+)[.:](?= [A-Z]|$)|\d\d?(?:\.\d+)*[.)]?(?= [^a-z]|$)|\d\d?[.)]"
    r"|\d\d?(?:\.\d+)+(?= [a-z])(?! (?:is|are|shall|will|of|and|or|to|per\w*|times)\b)"
    r"|(?:FIRST|SECOND|THIRD|FOURTH|FIFTH|SIXTH)[:.]"
    r"|\(?(?:[a-zA-Z]|[ivx]{2,4}|\d\d?)\)|(?:[a-zA-Z]|[ivx]{2,4}|[IVX]{2,4})\.|[•▪·])(?: |$)"
)
_RUNS_ON = re.compile(
    rf"(?<= )(?P<before_a_clause>\d\d?\. (?={CLAUSE}s? \d))|(?:(?<=[.:;”\"] )|(?<=; and ))(?:\d\d?\.|[A-H]\.) (?=[A-Z])"
    rf"|(?:(?<=[.:;”\"] )|(?<=; and ))\([a-z]\) (?=(?:In |The \w+ \w+ of )?{CLAUSE} \d[^:;]{{0,80}} {IS} {VERB})"
)
_ROMAN = "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx".split()
_SETS_OUT_OLD = re.compile(rf"(?i)(?:{WAS}|\b(?:delet|strik|remov|replac)\w+ the following|\bfrom)(?:(?!{VERB}).)*$")
_GOES_ON = re.compile(
    rf"(?i)(?:and,? )?(?:(?:it|they|this|which) )?(?:{IS} {VERB}|(?:shall|will|now|should)(?: now)? reads?|to read"
    r"|(?:replac|substitut|insert)\w*(?: (?:it|them|with|by|in|there\w+|the following)\b|:)|(?:with"
    r"|to)(?: the following)?:)"
)
_PIVOT = re.compile(rf"(?<=[.,;] )(?={_GOES_ON.pattern.removeprefix('(?i)')}[^.:]{{0,60}}:)", re.I)
_AWAITS_TEXT = re.compile(r"(?i)\b(?:follow(?:s|ing)?|below|read(?! as (?:an?|if|though) | and ))\b[^⟦]*$")
_OPENS = re.compile(r"(?i)\bnow,? therefore|\bagree[sd]? as follows|^(?:agreed terms|operative provisions)")
_OLD, _NEW = re.compile(OLD_LABEL, re.I), re.compile(NEW_LABEL, re.I)
_NAMES_CLAUSES = re.compile(rf"(?i)(?:{CLAUSE}|provision|ref\w*)s?\b")
_LONGEST_OLD_TEXT = 6
_LONGEST_TITLE = 3
_ATTACHED = re.compile(rf"(?:(?i:amended|revised|new|restated|and) )*({ANNEX}(?: [\"“]?[\w.-]{{1,6}}\b|$))(?![^.]*\.$)")


class Item(NamedTuple):
    text: str
    block: Block
    citations: tuple[Citation, ...]
    place: tuple[int, int]
    opens_a_row: bool = False

    @property
    def number(self) -> str:
        found = None if self.block.table else _NUMBER.match(self.text)
        return found[0].strip() if found else ""

    @property
    def words(self) -> str:
        return self.text.removeprefix(self.number).strip()


class Unit(NamedTuple):
    """A paragraph of the amendment's own, with any text that it sets out as one more quotation."""

    masked: str
    item: Item
    citations: tuple[Citation, ...]
    outline: tuple[str, ...]
    """The amendment's own numbers that it stands under."""
    is_heading: bool = False
    """A caption, or the words that open a list of changes."""


class Layout:
    def __init__(self, name: str, pages: Sequence[Page]) -> None:
        self.quotations = Quotations()
        self.items = list(_items(name, pages))
        self.attachments: dict[Address, list[Item]] = {}
        self._waiting = deque(self._operative())
        self._outline: list[str] = []
        self.units = list(self._units())

    def _masked(self, item: Item) -> str:
        return self.quotations.masked(item.words)

    def _operative(self) -> list[Item]:
        """Without the preamble and recitals, where they are marked off, and without the attachments."""
        orders = [at for at, item in enumerate(self.items) if is_instruction(self._masked(item))]
        opening = (
            at for at, item in enumerate(self.items[: orders[0] + 1 if orders else None]) if _OPENS.search(item.text)
        )
        start = next(opening, 0)
        signed = next(
            (at for at, i in enumerate(self.items) if at > max([start, *orders[:1]]) and SIGNATURE.match(i.text)), None
        )
        while signed and signed - 1 > start and _names_a_signatory(self.items[signed - 1]):
            signed -= 1
        kept, attached = self.items[start:signed], None
        for at, item in enumerate(self.items[signed:] if signed else [], signed or 0):
            if (heading := _ATTACHED.match(item.text)) and not is_order(item.text[heading.start(1) :]):
                attached = self.attachments.setdefault((re.sub('["“]', "", heading[1].lower()),), [])
            elif at in orders and any(references(item.text)):
                if attached and len(attached) <= _LONGEST_TITLE:
                    attached.clear()
                attached = None  # A schedule of amendments.
            is_signature = SIGNATURE.match(item.text) or item.block.table or _names_a_signatory(item)
            if attached is not None:
                attached.append(item)
            elif any(signed and signed < order <= at for order in orders):
                kept.append(item)
            elif not is_signature and item.text.endswith((".", ":", ";")):
                kept += [item._replace(text="Signed by"), item]  # No text that was set out runs past the signatures.
        self.attachments = {address: items for address, items in self.attachments.items() if len(items) > 1}
        return kept

    def _units(self) -> Iterator[Unit]:
        while self._waiting:
            item = self._waiting.popleft()
            self._enter(item.number)
            if SIGNATURE.match(item.text) and not is_instruction(self._masked(item)):
                continue
            if pair := self._labelled_pair(item):
                yield pair
                continue
            masked, cited = item.text if item.block.table else self._masked(item), list(item.citations)
            is_heading = not item.block.table and is_label(masked) and not is_order(masked)
            while not item.block.table and (cut := self._where_text_starts(masked)) is not None:
                lead, rest = masked[:cut].rstrip(), self.quotations.unmasked(masked[cut:].strip())
                if self._opens_a_list(lead, rest):
                    is_heading = not rest
                    break
                is_old = bool(_SETS_OUT_OLD.search(lead))
                blocks, after = self._text(item._replace(text=rest), lead, cited, is_old=is_old)
                masked = f"{lead} {self.quotations.set_out(blocks)}" if blocks else lead
                if not after and blocks and self._waiting and _GOES_ON.match(self._waiting[0].text):
                    following = self._waiting.popleft()
                    after, cited = following.text, [*cited, *following.citations]
                if not after:
                    break
                masked = f"{masked}, {self.quotations.masked(after)}"
            yield Unit(masked, item, tuple(dict.fromkeys(cited)), tuple(self._outline), is_heading)

    def _labelled_pair(self, item: Item) -> Unit | None:
        """Such as "From: X" and then "To: Y"."""
        run = [item, *islice(self._waiting, _LONGEST_OLD_TEXT)]
        old = _OLD.match(item.words)
        new_at = next((at for at, later in enumerate(run) if at and _NEW.match(later.text)), 0)
        if not old or not new_at or not (new := _NEW.match(run[new_at].text)):
            return None
        cited = [citation for own in run[: new_at + 1] for citation in own.citations]
        was = _blocks([item._replace(text=item.words[old.end() :].strip(' "“”')), *run[1:new_at]])
        for _ in range(new_at):
            self._waiting.popleft()
        now, _ = self._text(run[new_at]._replace(text=run[new_at].text[new.end() :].strip()), "", cited, is_old=False)
        masked = f"{old[0]} {self.quotations.set_out(was)}, {new[0]} {self.quotations.set_out(now)}"
        return Unit(masked, item, tuple(dict.fromkeys(cited)), tuple(self._outline))

    def _where_text_starts(self, masked: str) -> int | None:
        """After the colon of an order, or at a quotation mark that this paragraph does not close."""
        done = max((f.end() for f in re.finditer(QUOTE, masked) if self.quotations[f[1]].is_set_out), default=0)
        unclosed = next((start for start, end in double_quoted(masked) if end is None), None)
        for found in re.finditer(r":-?(?= |⟦|[\"“]|$)|[—–]$|$", masked[: unclosed or None]):
            lead = (self.quotations.sentences(masked[: found.end()]) or [""])[-1]
            is_lead = is_order(lead) or re.search(WAS, lead) or (done and _GOES_ON.search(masked, done))
            is_bare_verb = re.fullmatch(rf"(?i){VERB}:", lead) and re.match(
                rf" (?:{CLAUSE}|{ANNEX}) .*(?:[Ff]ollow|entire|:)", masked[found.end() :]
            )
            if found.end() <= done or not is_lead or is_formality(lead) or is_bare_verb:
                continue
            inline = re.match(rf" ?{QUOTE}", masked[found.end() :])
            if inline and opens_quotation(self.quotations.unmasked(masked[found.end() :].strip())):
                is_last = inline.end() + found.end() >= len(masked.rstrip(".;"))
                if not (is_last and self._waiting and opens_quotation(self._waiting[0].text)):
                    continue
            is_quoted_next = bool(self._waiting) and opens_quotation(self._waiting[0].text)
            awaits = _AWAITS_TEXT.search(lead) and (
                is_quoted_next or not re.search(r"⟧\W*$|following (?:the|\w+ of)", lead)
            )
            if found[0] or unclosed or awaits:
                return found.end()
        return None

    def _opens_a_list(self, lead: str, rest: str) -> bool:
        """After "is amended as follows:" come either the new words or a list of changes."""
        following = [rest] if rest else [item.text for item in list(self._waiting)[:3]]
        if not following or opens_quotation(following[0]):
            return not following
        texts = [
            self.quotations.masked(_NUMBER.sub("", text, 1) if _NUMBER.match(text) else text) for text in following
        ]
        first = next((text for text in texts if not (is_label(text) and not is_order(text))), "")
        if self._is_about_the_text(first) or (_OLD.match(first) and any(map(_NEW.match, following))):
            return True
        last_sentence = self.quotations.sentences(lead)[-1]
        is_general = not re.search(
            r"(?i)\b(?:add(?:s|ed|ing|ition)?\b|insert|includ|read|replac|restat|substitut|definition)", last_sentence
        )
        return is_general and not any(references(lead))

    def _is_about_the_text(self, masked: str) -> bool:
        """An order to change a clause, which the clauses themselves do not give."""
        opening = re.split(r":(?= |$)", masked)
        for sentence in self.quotations.sentences(":".join(opening[:2]) if len(opening[0]) < 60 else opening[0] + ":")[
            :3
        ]:
            has_place = any(references(sentence)) or re.search(
                rf"(?i)⟦|\bdefinitions?\b|\bfollowing (?:new |additional )?(?:is|shall|{CLAUSE}|sentence"
                rf"|provision|language)|\b{CLAUSE}s? {SUB}"
                r"|\b(?:first|second|third|last|final) (?:sentence|paragraph)|\bis hereby\b|^by \w+ing\b",
                sentence,
            )
            is_permissive = re.search(
                r"(?i)\b(?:may|can|not|only|if|unless|any such|time to time)\b.*\b(?:be|by)\b", sentence
            )
            if has_place and is_instruction(sentence) and not (is_permissive and "hereby" not in sentence):
                return True
        return False

    def _text(self, first: Item, lead: str, cited: list[Citation], *, is_old: bool) -> tuple[list[Block], str]:
        """The text that an order sets out, and what remains of the paragraph in which it ends."""
        if first.text:
            self._waiting.appendleft(first)
        taken: list[Item] = []
        is_quoted = bool(self._waiting) and opens_quotation(self._waiting[0].text)
        targets = [address for address, _ in references(lead)]
        after = ""
        while self._waiting:
            item = self._waiting[0]
            if taken and self._ends_text(item, taken, targets, is_quoted=is_quoted):
                break
            self._waiting.popleft()
            cited += item.citations
            end = closing_of(item.text) if is_quoted else None
            if is_old and not is_quoted and (pivot := _PIVOT.search(item.text)):
                taken.append(item._replace(text=item.text[: pivot.start()].strip()))
                return _blocks(taken), item.text[pivot.start() :]
            opening = int(is_quoted and opens_quotation(item.text))
            taken.append(item._replace(text=item.text[opening : end - 1 if end else None].strip()))
            if end:
                after = re.sub(r"^[.;,]*(?: and$)?", "", item.text[end:]).strip()
                if after or not (self._waiting and opens_quotation(self._waiting[0].text)):
                    break
        if after and not _GOES_ON.match(after):
            self._waiting.appendleft(item._replace(text=after))
            after = ""
        return _blocks(taken), after

    def _ends_text(self, item: Item, taken: Sequence[Item], targets: Sequence[Address], *, is_quoted: bool) -> bool:
        masked = self._masked(item)
        is_inner = bool(item.number) and any(_follows(item.number, earlier.number) for earlier in taken)
        is_outer = bool(item.number) and any(_follows(item.number, own) for own in self._outline)
        # An item of the new text may itself say that some clause ceases to apply.
        is_text = opens_quotation(item.text) or (is_inner and not is_outer and not re.search(rf"(?i)\b{VERB}", masked))
        if SIGNATURE.match(item.text) or (not is_text and self._is_about_the_text(masked)):
            return True
        if is_quoted and self._closes_ahead():
            return False
        is_own = re.search(
            rf"(?i)\b{AMENDING_PAPER}\b|\b(?:all|any) other\b|\bas (?:\w+ )?(?:amended|modified)", masked
        )
        if (is_own and is_formality(masked)) or _GOES_ON.match(item.text):
            return True
        if item.opens_a_row or (_OLD.match(item.words) and any(_NEW.match(i.text) for i in islice(self._waiting, 3))):
            return True
        if is_label(masked) and re.match(r"(?i)amendments? (?:to|of)\b", masked):
            return True
        if not item.number:
            return is_label(masked) and self._heads_an_order()
        address = address_of(item.number.split()[-1]) if re.search(r"\d", item.number) and item.number[0] != "(" else ()
        is_named = any(address[: len(target)] == target for target in targets if address) and not is_formality(masked)
        return is_outer and (self._heads_an_order() or not (is_named or is_inner) or is_formality(masked))

    def _heads_an_order(self) -> bool:
        first, *rest = (self._masked(item) for item in list(self._waiting)[:2])
        return (
            len(first) < 90
            and any(self._is_about_the_text(r) or _OLD.match(r) for r in rest)
            and any(references(first))
        )

    def _closes_ahead(self) -> bool:
        """Typists leave out the closing mark, so it counts only if it comes before the next order."""
        for item in self._waiting:
            if SIGNATURE.match(item.text) or self._is_about_the_text(self._masked(item)):
                return False
            if closing_of(item.text):
                return True
        return False

    def _enter(self, number: str) -> None:
        if number:
            sibling = next(
                (at for at in reversed(range(len(self._outline))) if _follows(number, self._outline[at])), None
            )
            alike = (at for at, own in enumerate(self._outline) if _style(own) == _style(number))
            self._outline[next(alike, len(self._outline)) if sibling is None else sibling :] = [number]


def _names_a_signatory(item: Item) -> bool:
    is_name = item.text.isupper() or (item.block.kind == "heading" and not item.text.endswith("."))
    return len(item.text) < 90 and is_name and not (item.number or item.block.table)


def _style(number: str) -> str:
    return re.sub("[A-Z]+", "A", re.sub("[a-z]+", "a", re.sub(r"[ivx]+(?=\W)", "#", re.sub(r"\d+", "1", number))))


def _follows(number: str, earlier: str) -> bool:
    if not earlier or earlier in "•▪·":
        return bool(earlier) and number == earlier
    new, old = (text.split()[-1].strip("().:") for text in (number, earlier))
    if (number[0] == "(") != (earlier[0] == "("):
        return False
    if new[:1].isdigit():
        return comes_next(address_of(new), address_of(old)) and new.count(".") <= old.count(".")
    is_next_letter = len(new) == len(old) == 1 and ord(new) == ord(old) + 1
    is_next_numeral = {new.lower(), old.lower()} <= set(_ROMAN) and _ROMAN.index(new.lower()) == _ROMAN.index(
        old.lower()
    ) + 1
    return is_next_letter or (is_next_numeral and new.isupper() == old.isupper())


def _blocks(items: Sequence[Item]) -> list[Block]:
    kept = (item for item in items if item.text)
    return [item.block if item.block.table else Block(item.text, item.block.kind) for item in kept]


def _by_row(item: Item) -> Iterator[Item]:
    """A table of changes is read as paragraphs: each row's clause as a heading, and then its other cells."""
    header, *rows = item.block.table.grid() if item.block.table else [[""]]
    has_header = _NAMES_CLAUSES.match(header[0]) and not any(references(header[0]))
    rows = rows if has_header else [header, *rows]
    labels = [f"{h}: " if has_header and (_OLD.match(f"{h}:") or _NEW.match(f"{h}:")) else "" for h in header]
    clauses = [f"Section {row[0]}" if has_header and row[0][:1].isdigit() else row[0] for row in rows]
    has_orders = any(is_order(Quotations().masked(cell)) for row in rows for cell in row[1:])
    if not (any(any(references(clause)) for clause in clauses) and (has_orders or sum(map(bool, labels)) > 1)):
        yield item
        return
    for clause, row in zip(clauses, rows, strict=True):
        heading = re.sub(rf"(?i) (?:{VERB})?:?$", "", clause.rstrip(":"))
        cells = [heading, *(f"{label}{cell}" for label, cell in zip(labels[1:], row[1:], strict=False) if cell)]
        yield from (
            item._replace(text=text, block=Block(text), opens_a_row=not at) for at, text in enumerate(cells) if text
        )


def _items(name: str, pages: Sequence[Page]) -> Iterator[Item]:
    """A paragraph that a page break has cut is joined, and numbered paragraphs that were run together are parted."""
    joined: list[Item] = []
    for page, position, block in body_blocks(pages):
        cited = Citation(name, page.number, block.text, box=block.box)
        item = Item(block.text if block.table else squeeze(block.text), block, (cited,), (page.number, position))
        last = joined[-1] if joined else None
        is_prose = last and not (block.table or last.block.table)
        is_rest = last and last.citations[-1].page != page.number and not item.number and is_cut(last.text, item.text)
        is_broken = last and re.search(r"[a-z,]$", last.text) and item.text[0].islower() and not item.number
        if last and is_prose and (is_rest or (is_broken and len(last.text) > 60) or (last.number and not last.words)):
            joined[-1] = last._replace(text=f"{last.text} {item.text}", citations=(*last.citations, cited))
        else:
            joined.append(item)
    numbers = ["0.", "@."]
    for item in (own for whole in joined for own in _by_row(whole)):
        numbers.append(item.number)
        start = 0
        quoted = [range(begin, end) for begin, end in double_quoted(item.text) if begin is not None and end]
        for found in () if item.block.table else _RUNS_ON.finditer(item.text):
            is_next = found[0][0] == "(" or any(_follows(found[0].strip(), earlier) for earlier in numbers[-6:])
            lead = rf"(?:{CLAUSE}s?|\b(?:and|or|to|of)) $" if found["before_a_clause"] else rf"{CLAUSE} [\d.]* $"
            is_cited = re.search(lead, item.text[: found.start()]) and not item.text[: found.start()].endswith("; and ")
            if is_next and not is_cited and not any(found.start() in span for span in quoted):
                yield item._replace(text=item.text[start : found.start()].strip())
                start = found.start()
                numbers.append(found[0].strip())
        yield item._replace(text=item.text[start:])
