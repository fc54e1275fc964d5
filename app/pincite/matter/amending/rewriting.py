"""Work out what an instruction does to the paragraphs of an agreement. It must fit in exactly one way."""

import re
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from pincite.domain.documents import Block, Page
from pincite.domain.text import sentences, squeeze
from pincite.matter.alignment import likeness
from pincite.matter.amending.instruction import Instruction
from pincite.matter.amending.locating import MisfitError, check_place, find_clause, narrowed, place_of
from pincite.matter.structure import Address, Paragraph, label, named, split_paragraphs, with_items

_ALIKE = dict.fromkeys("'’‘", "['’‘]") | dict.fromkeys('"“”', '["“”]') | dict.fromkeys("-–—", "[-–—]") | {" ": r"\s*"}
_RESEMBLES = 0.55
_SAME_BUT_FOR_SLIPS = 0.85
_SHORTEST_SENTENCE = 5
_ELLIPSIS = re.compile(r"\. ?\. ?\.|…")


class Splice(NamedTuple):
    place: range
    after: list[Paragraph]


class _Span(NamedTuple):
    start: int
    end: int


class Rewriter:
    def __init__(self, paragraphs: Sequence[Paragraph], next_position: Callable[[], int]) -> None:
        self._paragraphs, self._next_position = paragraphs, next_position

    def splices(self, one: Instruction) -> list[Splice]:
        """In the order of the text."""
        place = place_of(one, self._paragraphs)
        if one.action in ("unclear", "value", "qualify", "own term") or not self._paragraphs:
            raise MisfitError("It describes the change without giving the words.")
        if any(_ELLIPSIS.search(block.text) for block in one.body if not block.table) and one.action != "words":
            raise MisfitError("It leaves out some of the words.")
        check_place(one, place, self._paragraphs)
        one = self._with_caption_read(one, place)
        if one.action == "renumber":
            return self._renumbered(one, place)
        if one.action == "add":
            return self._added(one, place)
        if one.action in ("restate", "revise") and not one.part:
            return self._restated(one, place)
        if one.action == "words" and not (one.target or one.term or place):
            place = range(len(self._paragraphs))
        if not place:
            raise MisfitError("The clause that it names was not found.")
        if one.part and one.part.unit in ("paragraph", "table", "introduction", "recital"):
            place = place if one.part.unit == "recital" else narrowed(place, one.part, self._paragraphs)
            one = one._replace(part=None)
        if one.action == "words":
            return self._with_words_replaced(one, place)
        new = "\n".join(block.text for block in one.body)
        if one.part:
            span = self._span_of(place, one)
            at = {"append": _Span(span.end, span.end), "prepend": _Span(span.start, span.start)}.get(one.action, span)
            new = new.rstrip(".") if one.part.unit == "heading" else new
            if one.action == "append" and (new[:1].islower() or new[:1] in ",;"):
                at = _Span(span.end - 1, span.end - 1)  # Words that carry a sentence on go before its stop.
            return [self._spliced(place, at, f" {squeeze(new)} ")]
        if one.action == "delete":
            return [Splice(place, [])]
        if one.action == "prepend":
            start = self._sentence_spans(place)[0].start
            return [self._spliced(place, _Span(start, start), f" {squeeze(new)} ")]
        return self._appended(one, place) if one.action == "append" else [self._replaced(place, one.body)]

    def _with_caption_read(self, one: Instruction, place: range) -> Instruction:
        """In 'Section 6. "Law" is replaced by …', the old words are the clause's heading, and stand for all of it."""
        caption = self._paragraphs[place.start].caption.casefold() if place else ""
        if one.action != "words" or one.part or not caption or one.old.strip(" .").casefold() != caption:
            return one
        if len(one.new.split()) > _SHORTEST_SENTENCE:
            return one._replace(action="restate")
        if not one.new:
            raise MisfitError("It is not clear whether it deletes the clause or its heading.")
        return one

    def _renumbered(self, one: Instruction, place: range) -> list[Splice]:
        if not (one.becomes and place) or find_clause(self._paragraphs, one.becomes):
            raise MisfitError("It renumbers clauses, and they keep their numbers here.")
        was = self._paragraphs[place.start].address
        old, new = (address[-1] if address[-1][0] == "(" else label(address) for address in (was, one.becomes))

        def moved(p: Paragraph) -> Paragraph:
            marker = p.marker.replace(old, new, 1) if old[0] != "(" or p.address == was else p.marker
            text = marker + p.text.removeprefix(p.marker)
            return p._replace(text=text, marker=marker, address=one.becomes + p.address[len(was) :])

        return [Splice(place, [moved(self._paragraphs[at]) for at in place])]

    def fresh(self, blocks: Sequence[Block], beside: int, under: Address | None = None) -> list[Paragraph]:
        near = self._paragraphs[beside]
        under = near.address if under is None else under
        paragraphs = split_paragraphs(near.document, [Page(near.page, tuple(blocks))], under)
        # A heading or an unnumbered line in the new text is still part of the clause.
        placed = (p if p.address else p._replace(address=under) for p in paragraphs)
        return [p._replace(position=self._next_position()) for p in placed]

    def _restated(self, one: Instruction, place: range) -> list[Splice]:
        """New text that has numbers or defined terms of its own says by them what it replaces."""
        new = self.fresh(
            one.body, place.start if place else 0, self._paragraphs[place.start].address if place else one.target
        )
        if not new:
            raise MisfitError("Its new text was not found.")
        is_list = sum(bool(self._paragraphs[at].term) for at in place) > 1
        is_whole = one.action == "restate" and re.search(r"(?i)entirety", one.text.partition(":")[0])
        if new[0].term and not new[0].marker and (not place or (is_list and not (is_whole and len(new) > 3))):
            return self._defined(new, place)
        own = self._paragraphs[place.start].address[: len(one.target) or None] if place else one.target
        if new[0].marker and (one.action == "revise" or not place or (new[0].address != own and not is_whole)):
            groups = _numbered_groups(new)
            if one.action == "revise" and own in groups:
                groups = {own: groups[own]}
            places = {address: find_clause(self._paragraphs, address) for address in groups}
            is_added = place and one.action == "revise" and own not in groups
            if (is_added or any(places.values())) and all(address[: len(own)] == own for address in groups):
                gaps = {address: self._place_for(address, place) for address in groups}
                splices = (Splice(places[a] or range(gaps[a], gaps[a]), groups[a]) for a in groups)
                return sorted(splices, key=lambda splice: (splice.place.start, splice.place.stop))
        if place and one.action == "restate":
            return [self._replaced(place, one.body)]
        return [self._most_alike(one, place)]

    def _replaced(self, place: range, body: Sequence[Block]) -> Splice:
        first = self._paragraphs[place.start]
        after = self.fresh(body, place.start)
        if after and after[0].address == first.address and after[0].marker:
            return Splice(place, after)
        is_heading = first.marker and (
            not first.words or first.words.rstrip(".:") == first.heading or " " in first.address[-1]
        )
        is_heading = is_heading or (first.block.kind == "heading" and len(place) > 1)
        repeats_caption = first.heading and body[0].text.casefold().startswith(first.heading.casefold())
        if is_heading and not repeats_caption:
            return Splice(place, [first, *after])
        if not first.marker or not after or body[0].table:
            return Splice(place, after)
        has_own_caption = after[0].heading and (len(after) > 1 or after[0].heading != after[0].words.rstrip("."))
        has_caption = first.heading and first.heading != first.words.rstrip(".") and not (has_own_caption or first.term)
        opening = f"{first.marker} {first.heading}." if has_caption else first.marker
        if after[0].marker:
            return Splice(place, [*self.fresh([Block(opening)], place.start), *after])
        return Splice(place, self.fresh([Block(f"{opening} {body[0].text}"), *body[1:]], place.start))

    def _most_alike(self, one: Instruction, place: range) -> Splice:
        """The clause, paragraph or sentence that the new words are plainly a rewording of."""
        new = " ".join(block.text for block in one.body)
        within = place or range(len(self._paragraphs))
        if one.term and place and not self.fresh(one.body, place.start)[0].term:
            raise MisfitError("It does not say how much of the definition it replaces.")
        wholes = {range(at, at + 1) for at in within} | {place}
        scores: list[tuple[float, range, _Span | None]] = [(likeness(self._text(w), new), w, None) for w in wholes if w]
        if place and len(one.body) == 1:
            text = self._text(place)
            scores += [(likeness(text[slice(*span)], new) - 0.01, place, span) for span in self._sentence_spans(place)]
        score, best, span = max(scores, key=lambda scored: (scored[0], -scored[1].start))
        if score < _RESEMBLES:
            raise MisfitError(
                "It does not say which words it replaces." if place else "The clause that it names was not found."
            )
        if one.target and not place and (other := self._paragraphs[best.start]).marker[:1].isdigit():
            raise MisfitError(f"The clause that it names was not found. Its words are like {named(other.address)}.")
        return self._spliced(best, span, new) if span else self._replaced(best, one.body)

    def _defined(self, new: list[Paragraph], place: range) -> list[Splice]:
        """Each definition replaces the one of its term, or joins the list in alphabetical order."""
        listed = [at for at in place or range(len(self._paragraphs)) if self._paragraphs[at].term]
        starts = [at for at, paragraph in enumerate(new) if paragraph.term]
        splices = []
        for start, end in zip(starts, [*starts[1:], None], strict=True):
            term = new[start].term.casefold()
            if same := [at for at in listed if self._paragraphs[at].term.casefold() == term]:
                splices.append(
                    self._replaced(with_items(self._paragraphs, same[0]), [Block(p.text) for p in new[start:end]])
                )
                continue
            if not listed:
                raise MisfitError("No list of definitions was found.")
            is_numbered = self._paragraphs[listed[0]].marker
            later = (at for at in listed if self._paragraphs[at].term.casefold() > term and not is_numbered)
            at = next(later, with_items(self._paragraphs, listed[-1]).stop)
            address = self._paragraphs[listed[0]].address[: -1 if is_numbered else None]
            splices.append(Splice(range(at, at), [p._replace(address=address) for p in new[start:end]]))
        return sorted(splices, key=lambda splice: (splice.place.start, splice.place.stop))

    def _added(self, one: Instruction, anchor: range) -> list[Splice]:
        paragraphs, body = self._paragraphs, list(one.body)
        under = paragraphs[anchor.stop - 1].address if anchor and not one.is_new_number else one.target
        new = self.fresh(body, anchor.start if anchor else 0, under)
        if not new:
            raise MisfitError("Its new text was not found.")
        if new[0].term and not (new[0].marker or one.is_new_number) and any(p.term for p in paragraphs):
            return self._defined(new, anchor if any(paragraphs[at].term for at in anchor) else range(0))
        is_numbered = one.is_new_number or (one.target and not anchor)
        address = one.target if is_numbered and " " in one.target[-1] else new[0].address if new[0].marker else ()
        address = address or (one.target if is_numbered else ())
        if address and address[0][0] == "(":
            raise MisfitError("It does not say to which clause it adds.")
        if address and find_clause(paragraphs, address):
            if not one.renumbers:
                raise MisfitError(f"The agreement has a clause {label(address)} already.")
            at = find_clause(paragraphs, address).start
        else:
            at = self._place_for(address, anchor)
        if address and not new[0].marker and not body[0].table and " " not in address[-1]:
            number = address[-1] if address[-1][0] == "(" else label(address[" " in address[0] :])
            body[0] = Block(f"{number}{'.' if number.isdigit() else ''} {body[0].text}")
        under = address or (paragraphs[anchor.start].address if anchor else ())
        return [Splice(range(at, at), self.fresh(body, max(0, at - 1), under))]

    def _place_for(self, address: Address, anchor: range) -> int:
        paragraphs = self._paragraphs
        if address and " " in address[-1]:
            return len(paragraphs)
        before = re.sub(r"(?<=\d)[A-Z]$", "", address[-1]) if address else ""
        if before.isdigit() and before == address[-1]:
            before = f"{int(before) - 1:0{len(before)}}"
        sibling = find_clause(paragraphs, (*address[:-1], before)) if before.isdigit() else range(0)
        if found := sibling or (find_clause(paragraphs, address[:-1]) if len(address) > 1 else range(0)) or anchor:
            return found.stop
        numbered = [at for at, p in enumerate(paragraphs) if p.address[:1] and p.address[0][0].isdigit()]
        return numbered[-1] + 1 if numbered else len(paragraphs)

    def _appended(self, one: Instruction, place: range) -> list[Splice]:
        last, first = self._paragraphs[place[-1]], self._paragraphs[place.start]
        new = self.fresh(one.body, place[-1])
        if new and new[0].marker:
            return self._added(one, place)
        is_inline = last.address == first.address and not (
            last.block.table or one.body[0].table or last.block.kind == "heading"
        )
        if not is_inline and not one.body[0].text[:1].islower():
            return [Splice(range(place.stop, place.stop), self.fresh(one.body, place[-1], first.address))]
        words = one.body[0].text
        # Words that carry the sentence on go before its stop.
        text = last.text.rstrip(".") if words[:1].islower() or words[:1] in ",;(" else last.text
        text = text + words if words[:1] in ",;" else f"{text} {words}"
        text += "." if last.text.endswith(".") and re.search(r"\w\)?$", text) else ""
        return [Splice(place[-1:], [last._replace(text=text), *self.fresh(one.body[1:], place[-1], first.address)])]

    def _with_words_replaced(self, one: Instruction, place: range) -> list[Splice]:
        text = self._text(place)
        is_counted = one.part and one.part.unit in ("occurrence", "end")
        within = self._span_of(place, one) if one.part and not is_counted else _Span(0, len(text))
        hits = _occurrences(one.old, text, within)
        if one.may_be_reversed and (others := _occurrences(one.new, text, within)):
            if hits:
                raise MisfitError("It is not clear which of its words are the old ones.")
            hits, one = others, one._replace(old=one.new, new=one.old)
        if one.part and one.part.unit == "occurrence":
            hits = [hits[turn] for turn in one.part.of(len(hits))]
        elif is_counted and hits and not text[hits[-1].end :].strip(" .;,"):
            hits = hits[-1:]
        if not hits and len(one.old.split()) > _SHORTEST_SENTENCE and len(place) < len(self._paragraphs):
            if (
                likeness(self._text(place).removeprefix(self._paragraphs[place.start].marker), one.old)
                >= _SAME_BUT_FOR_SLIPS
            ):
                return [self._replaced(place, one.body) if one.body else Splice(place, [])]
            spans = self._sentence_spans(place)
            runs = (_Span(first.start, last.end) for at, first in enumerate(spans) for last in spans[at : at + 4])
            best = max(runs, key=lambda span: likeness(text[slice(*span)], one.old), default=_Span(0, 0))
            hits = [best] if likeness(text[slice(*best)], one.old) >= _SAME_BUT_FOR_SLIPS else []
        if not hits:
            raise MisfitError("The words that it replaces were not found.")
        if len(hits) > 1 and ((one.part and is_counted) or not one.everywhere):
            raise MisfitError("The words that it replaces stand in more than one place.")
        if len(hits) == 1:
            is_whole = len(one.body) > 1 and len(text) - (hits[0].end - hits[0].start) < 60
            return [self._replaced(place, one.body) if is_whole else self._spliced(place, hits[0], one.new)]
        if one.part:
            pieces = [text[before.end : after.start] for before, after in pairwise(hits)]
            return [self._spliced(place, _Span(hits[0].start, hits[-1].end), one.new.join(["", *pieces, ""]))]
        splices = []
        for at in place:
            rewritten = own = self._paragraphs[at].text
            for hit in reversed(_occurrences(one.old, own, _Span(0, len(own)))):
                rewritten = rewritten[: hit.start] + one.new + rewritten[hit.end :]
            if rewritten != own:
                splices.append(Splice(range(at, at + 1), [_reworded(self._paragraphs[at], rewritten)]))
        return splices

    def _text(self, place: range) -> str:
        return " ".join(self._paragraphs[at].text for at in place)

    def _spliced(self, place: range, span: _Span, new: str) -> Splice:
        """The paragraphs that the span runs over become one."""
        starts = list(accumulate((len(self._paragraphs[at].text) + 1 for at in place), initial=0))
        first = max(at for at, start in enumerate(starts[:-1]) if start <= span.start)
        last = max(at for at, start in enumerate(starts[:-1]) if start < span.end or at <= first)
        text = self._text(place)
        rewritten = text[starts[first] : span.start] + new + text[span.end : starts[last + 1] - 1]
        return Splice(
            place[first : last + 1], [_reworded(self._paragraphs[place[first]], rewritten)] if rewritten.strip() else []
        )

    def _sentence_spans(self, place: range) -> list[_Span]:
        """A number or a caption is no sentence, and a list is part of the sentence that opens it."""
        text, first = self._text(place), self._paragraphs[place.start]
        start = len(first.marker)
        if first.heading and not first.term and (len(place) > 1 or first.heading != first.words.rstrip(".")):
            start = text.index(first.heading, start) + len(first.heading)
        start += len(text[start:]) - len(text[start:].lstrip(" .:"))
        spans = []
        for sentence in sentences(text[start:], 100_000):
            start = text.index(sentence, start)
            spans.append(_Span(start, start + len(sentence)))
            start += len(sentence)
        return spans or [_Span(len(text), len(text))]

    def _span_of(self, place: range, one: Instruction) -> _Span:
        assert one.part
        spans, first = self._sentence_spans(place), self._paragraphs[place.start]
        if one.part.unit == "heading":
            if not first.heading:
                raise MisfitError("The clause has no heading.")
            return _Span(start := first.text.index(first.heading), start + len(first.heading))
        if one.part.words:
            whole = self._text(place)
            if len(hits := _occurrences(one.part.words, whole, _Span(0, len(whole)))) != 1:
                raise MisfitError("The words by which it finds the place do not stand there exactly once.")
            holding = next((span for span in spans if span.end >= hits[0].end), spans[-1])
            return _Span(hits[0].end, len(whole.rstrip("."))) if one.part.unit == "rest" else holding
        if not (chosen := one.part.of(len(spans))):
            raise MisfitError("The clause has no such sentence.")
        span = _Span(spans[chosen[0]].start, spans[chosen[-1]].end)
        new, text = " ".join(block.text for block in one.body), self._text(place)
        if one.action in ("restate", "revise") and len(chosen) == 1:
            # An abbreviation can upset the count, and then another sentence is plainly the one reworded.
            scores = [likeness(text[slice(*other)], new) for other in spans]
            if max(scores) >= _RESEMBLES > scores[chosen[0]] + 0.2:
                raise MisfitError("Its new words resemble another sentence than the one that it names.")
        return span


def _numbered_groups(new: list[Paragraph]) -> dict[Address, list[Paragraph]]:
    groups: dict[Address, list[Paragraph]] = {}
    for paragraph in new:
        last = next(reversed(groups), None)
        is_inside = last is not None and (not paragraph.marker or paragraph.address[: len(last)] == last)
        groups.setdefault(last if is_inside and last else paragraph.address, []).append(paragraph)
    return groups


def _occurrences(words: str, text: str, within: _Span) -> list[_Span]:
    """Exactly if they are there, and else whatever their capitals and their last stop."""
    for wanted, flags in ((words.strip(), re.NOFLAG), (words.strip(), re.I), (words.strip(" .;,"), re.I)):
        spelt = "".join(_ALIKE.get(character) or re.escape(character) for character in wanted)
        start, end = (r"(?<!\w)" if wanted[:1].isalnum() else ""), (r"(?!\w|[,.]\d)" if wanted[-1:].isalnum() else "")
        if wanted and (hits := list(re.compile(start + spelt + end, flags).finditer(text, *within))):
            return [_Span(*hit.span()) for hit in hits]
    return []


def _reworded(paragraph: Paragraph, text: str) -> Paragraph:
    if paragraph.block.table:
        return paragraph._replace(
            text=text.strip(), block=Block(text.strip())
        )  # Its cells would still hold the old words.
    text = re.sub(r"(?<!\.)\.\.(?!\.)", ".", re.sub(r" +(?=[ ,.;])", "", text)).strip()
    return paragraph._replace(text=re.sub(rf"^({re.escape(paragraph.marker)}) \1 ", r"\1 ", text))
