"""When an amendment was made, and when each of its changes takes effect."""

import re
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from pincite.domain.dates import dates_in, day_comes_first, parse_date
from pincite.domain.text import sentences
from pincite.matter.amending.vocabulary import AMENDING_PAPER, SIGNATURE

_FROM = re.compile(
    r"\b(?i:with effect (?:on and from|from|on)|effective(?! date)(?: as of| on| from| upon)?"
    r"|(?:commencing|beginning|starting)(?: on)?"
    r"|on and (?:from|after)|from and after|as (?:of|from)|takes? effect (?:on|from))(?: and including)?,? |^From "
)
_NAMED_DAY = re.compile(
    r"(?:the )?((?:[A-Z]\w+ (?:No\. \d+ )?)+Date)\b|today|immediately"
    r"|the (?:date|day)(?: and year)? (?:hereof|of this \w+(?: [A-Z]\w+)?|(?:first|last|set|written|above)[a-z ]*)"
    r"|(?:the )?(?:date of )?(?:the |its )?(?:last |full )?(?:signature|signing|execution)\b[^,.]*"
)
_ITSELF = re.compile(rf"(?i)\b(?:this|these|the) (?:\w+ ){{0,2}}(?:{AMENDING_PAPER}|amendments|variations|changes)\b")
_ANOTHER = re.compile(r"(?i)\bwhereas\b|\bas (?:previously )?amended\b|\bthat certain\b")
_DATES_A_PAPER = re.compile(
    r"(?i)\b(?:dated|entered into|made|executed|agreement|contract|lease) (?:and )?(?:effective )?$"
)
_MADE_ON = re.compile(r"(?i)\bthis\b[^.]*\bis (?:made|entered into|dated|effective)[a-z ]{0,30}$")
_OPENING = 2500


class Timing(NamedTuple):
    day: date | None
    awaits_event: bool = False


def day_made(texts: Sequence[str], agreement_made: date | None) -> date | None:
    """The first date in an amendment is often the agreement's, and the next may be an earlier amendment's."""

    order = day_comes_first(text[found.start : found.end] for text in texts for found in dates_in(text))

    def days(text: str) -> list[date]:
        read = []
        for start, end, day in dates_in(text):
            # Of two readings the later is taken, so that nothing is applied too early.
            readings = (parse_date(text[start:end], first) for first in (True, False) if order in (None, first))
            read.append(day or max(filter(None, readings), default=date.min))
        return [day for day in read if day > (agreement_made or date.min)]

    opening = [sentence for sentence in sentences("\n".join(texts)[:_OPENING], 2000) if not _ANOTHER.match(sentence)]
    own = (
        s[found.start() :] for s in opening if (found := re.search(rf"(?i)\bthis (?:\w+ ){{0,3}}{AMENDING_PAPER}", s))
    )
    stated = [day for text in own for day in days(_ANOTHER.split(text)[0])]
    alone = [day for text in texts[:12] if len(text) < 60 for day in days(text)]
    signing = next((at for at, text in enumerate(texts) if at > 2 and SIGNATURE.match(text)), len(texts))
    signed = [day for text in texts[max(0, signing - 1) : signing + 16] if len(text) < 400 for day in days(text)]
    preamble = [
        day for text in opening if re.search(r"(?i)\b(?:made|entered into|dated|agree)\b", text) for day in days(text)
    ]
    is_same_day = any(
        found.day == agreement_made and _MADE_ON.search(text[: found.start])
        for text in opening
        for found in dates_in(text)
    )
    later = [*stated, *alone, *sorted(signed, reverse=True), *sorted(preamble, reverse=True)]
    return next(iter(later), agreement_made if is_same_day else None)


class Days:
    def __init__(self, text: str, made: date | None) -> None:
        self._text, self._made = text, made
        self.general = Timing(made)
        for sentence in sentences(text, 2000):
            for found in _FROM.finditer(sentence):
                before = sentence[: found.start()][-90:]
                is_own = _ITSELF.search(before) and not re.search(
                    r"(?i)\b(?:agreement|contract|lease)\b[^()]{0,25}$", before
                )
                if is_own and (day := self._day(sentence[found.end() :])[0]):
                    self.general = Timing(day)
                    return

    def of(self, text: str) -> tuple[Timing | None, str]:
        """Its own timing if it has one, and the text without that."""
        for found in _FROM.finditer(text):
            if _DATES_A_PAPER.search(text[: found.start()]):
                continue
            day, length = self._day(text[found.end() :])
            if length:
                rest = f"{text[: found.start()].rstrip(', ')} {text[found.end() + length :].lstrip(', ')}"
                is_event = (
                    day is None and "Date" in text[found.end() :][:length] and not self._is_own_day(text[found.end() :])
                )
                return Timing(day or self.general.day, is_event), rest.strip()
            if found[0].lower().startswith(("with effect", "effective ")):
                return Timing(None, awaits_event=True), text
        return None, text

    def _is_own_day(self, text: str) -> bool:
        """An Effective Date that the amendment does not define is its own."""
        name = _NAMED_DAY.match(text)
        return bool(name and name[1] and "Effective" in name[1] and not self._coined(name[1]))

    def _coined(self, name: str) -> re.Match[str] | None:
        name = re.escape(name)
        return re.search(
            rf"(.{{0,45}})\((?:the )?[\"“‘]?{name}[\"”’]?\)|{name}[\"”’]?(?::| (?:shall )?means?| is)(.{{0,45}})",
            self._text,
        )

    def _day(self, text: str) -> tuple[date | None, int]:
        if (stated := dates_in(text[:45])) and stated[0].start <= len("this "):
            return stated[0].day or self._made, stated[0].end
        if not (name := _NAMED_DAY.match(text)):
            return None, 0
        if not name[1]:
            return self._made, name.end()
        if not (coined := self._coined(name[1])):
            return None, name.end()
        if days := [found.day for found in dates_in(coined[1] or coined[2] or "") if found.day]:
            return days[-1 if coined[1] else 0], name.end()
        is_today = re.search(r"(?i)date (?:hereof|of this|first|last|of (?:the )?last)|signature|below", coined[0])
        return self._made if is_today else None, name.end()
