"""When a contract takes effect. Each date in it is weighed by the words round it."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

from pincite.domain.dates import dates_in, day_comes_first, parse_date
from pincite.matter.wording import chance, plain_words, runs, threshold

_SAYS_EFFECTIVE = re.compile(r"(?i)\beffect|\bcommenc|\bbegin|\bstart|\bforce\b|\bfrom\b|\bterm\b")
_SIGNED = re.compile(r"(?i)/s/|\bwitness whereof|\b(?:by|name|title|signature) ?:")
_NAMED_AFTER = re.compile(r"(?i)[^.;()]{0,12}\([^()]{0,30}[\"“ ]effective date")
_NAMED_BEFORE = re.compile(
    r"(?i)\beffective date\W{0,2}(?: of this \w+)?(?: (?:is|shall be|(?:shall )?means?)|:)(?: the)? $"
)
_ON_LAST_SIGNATURE = re.compile(r"(?i)\beffective\b[^.;]{0,80}\b(?:last|later|latest)\b[^.;]{0,50}\b(?:sign|execut)")
_DEFINES = "is the Effective Date"
_NEAR = 3
_CONTEXT = 14


class Dated(NamedTuple):
    position: int
    """Of the sentence that gives it."""
    day: date | None
    note: str = ""
    is_sure: bool = True


class Mention(NamedTuple):
    position: int
    day: date | None
    features: set[str]


def effective_date(texts: Sequence[str]) -> Dated | None:
    """`texts` are the contract's sentences."""
    weighed = [(chance("effective", mention.features), mention) for mention in mentions_in(texts)]
    likely = [pair for pair in weighed if pair[0] >= threshold("date")]
    if not likely:
        return None
    likelihood, best = max(likely, key=lambda pair: pair[0])
    if defining := next((one for _, one in likely if _DEFINES in one.features), None):
        return Dated(defining.position, defining.day)
    if any(map(_ON_LAST_SIGNATURE.search, texts)) and "signed" in best.features:
        beside = (
            one for _, one in weighed if "signed" in one.features and abs(one.position - best.position) < 4 * _NEAR
        )
        last = max((one for one in beside if one.day), key=lambda one: one.day or date.min, default=best)
        return Dated(
            last.position,
            last.day,
            "It takes effect by its last signature, which bears this date.",
        )
    is_implied = not _SAYS_EFFECTIVE.search(texts[best.position])
    note = "It names no other effective date, so this is the day on which it was made." if is_implied else ""
    return Dated(best.position, best.day, note, likelihood >= threshold("sure date"))


def order_of_dates(texts: Sequence[str]) -> bool | None:
    """Whether the day comes first, if some date in figures shows it."""
    return day_comes_first(text[found.start : found.end] for text in texts if "/" in text for found in dates_in(text))


def mentions_in(texts: Sequence[str]) -> Iterator[Mention]:
    found = [(position, one) for position, text in enumerate(texts) for one in dates_in(text)]
    day_first, read = order_of_dates(texts), [0]
    for text in texts:
        read.append(read[-1] + len(text))
    earlier: list[date | None] = []
    for position, (start, end, day) in found:
        text = texts[position]
        lead = " ".join(texts[max(0, position - 1) : position]) if start < 20 else ""
        before, after = plain_words(f"{lead} {text[:start]}"[-300:]), plain_words(text[end : end + 120])
        day = day or parse_date(text[start:end], day_first)
        is_signed = any(map(_SIGNED.search, texts[max(0, position - _NEAR) : position + _NEAR]))
        features = {
            f"depth {min((read[position] + start).bit_length(), 15)}",
            f"turn {min(len(set(earlier)), 4)}",
            *(["repeated"] if day in earlier else []),
            *(
                [_DEFINES]
                if _NAMED_AFTER.match(text, end) or _NAMED_BEFORE.search(text[max(0, start - 60) : start])
                else []
            ),
            *(["signed"] if is_signed else []),
            *(["alone"] if len(text) < end - start + 12 else []),
            *(f"just after {' '.join(before[-size:])}" for size in (1, 2, 3)),
            *runs(before[-_CONTEXT:], "after "),
            *runs(after[:6], "before "),
            *(f"far after {word}" for word in before[-3 * _CONTEXT : -_CONTEXT]),
        }
        earlier.append(day)
        yield Mention(position, day, features)
