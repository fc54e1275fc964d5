"""When a contract takes effect. Each date in it is weighed by the words round it."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

from pincite.domain.dates import MONTH, dates_in, day_comes_first, parse_date
from pincite.matter.wording import log_odds, plain_words, runs, threshold

_SAYS_EFFECTIVE = re.compile(r"(?i)\beffect|\bcommenc|\bbegin|\bstart|\bforce\b|\bfrom\b|\bterm\b")
_SIGNED = re.compile(r"(?i)/s/|\bwitness whereof|\b(?:by|name|title|signature) ?:")
_NAMED_AFTER = re.compile(r"(?i)[^.;()]{0,12}\([^()]{0,30}[\"“ ]effective date")
_NAMED_BEFORE = re.compile(
    r"(?i)\beffective date\W{0,2}(?: of this \w+)?(?: (?:is|shall be|(?:shall )?means?)|:)(?: the)? $"
)
_ON_LAST_SIGNATURE = re.compile(
    r"(?i)\beffective\b[^.;]{0,80}\b(?:last|later|latest)\b[^.;]{0,50}\b(?:sign|execut)"
    r"|\b(?:last|later|latest)\b[^.;]{0,50}\b(?:sign|execut)[^.;]{0,60}\beffective date"
)
_ON_SIGNATURE = re.compile(r"(?i)\beffective (?:on|upon|as of) the date (?:of|on which)[^.;]{0,40}\b(?:sign|accept)")
_BLANK_DATE = re.compile(
    rf"(?i)(?:_{{2,}}|\[[^\]\w]{{0,9}}\]|\bday of(?= ?,)|\b(?:this|the) day of {MONTH})"
    r"[ ,]*(?:day of\b|(?:19|20)\d[\d_])"
    rf"|\b(?:as of|dated) (?:the )?(?:{MONTH} ?)?(?:_|\[[^\]\w]|, ?\d{{4}})"
)
_OPENING = 30
_MADE = {f"after {word}" for word in ("dated", "made", "entered")}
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


Weighed = Sequence[tuple[float, Mention]]


def effective_date(texts: Sequence[str], weighed: Weighed, *, as_made: bool = False) -> Dated | None:
    """`texts` are the contract's sentences. `as_made` asks for the date that it bears, if that is another."""
    likely = [pair for pair in weighed if pair[0] >= threshold("date")]
    if not likely:
        return None
    if as_made and (made := next((one for _, one in likely if not _MADE.isdisjoint(one.features)), None)):
        return Dated(made.position, made.day)
    likelihood, best = max(likely, key=lambda pair: pair[0])
    for _, one in likely:
        if _DEFINES in one.features:
            # A form among the exhibits may define an Effective Date of its own.
            return Dated(one.position, one.day, is_sure=one.position < len(texts) / 2)
    if any(map(_ON_LAST_SIGNATURE.search, texts)) and "signed" in best.features:
        beside = (
            one for _, one in likely if "signed" in one.features and abs(one.position - best.position) < 4 * _NEAR
        )
        last = max((one for one in beside if one.day), key=lambda one: one.day or date.min, default=best)
        return Dated(last.position, last.day, "It takes effect by its last signature, which bears this date.")
    is_implied = not _SAYS_EFFECTIVE.search(texts[best.position])
    note = "It names no other effective date, so this is the day on which it was made." if is_implied else ""
    has_rival = any(one.day != best.day and own >= threshold("sure date") for own, one in likely)
    awaits_signature = "signed" not in best.features and any(map(_ON_SIGNATURE.search, texts))
    return Dated(
        best.position, best.day, note, likelihood >= threshold("sure date") and not (has_rival or awaits_signature)
    )


def signs_of_another_start(texts: Sequence[str], weighed: Weighed, chosen: Dated) -> dict[str, float]:
    """How likely it is that the contract takes effect on another day than the chosen one, or on none that it gives."""
    own = max(chance for chance, one in weighed if one.day == chosen.day or one.position == chosen.position)
    is_signed = any("signed" in one.features for _, one in weighed if one.position == chosen.position)
    return {
        "doubt of the start": log_odds(1) - log_odds(own),
        "a rival start": max((chance for chance, one in weighed if one.day != chosen.day), default=0),
        "a date is left blank": float(any(map(_BLANK_DATE.search, texts[:_OPENING]))),
        "awaits a signature": float(not is_signed and _awaits_signature(texts)),
        "the start is not sure": float(not chosen.is_sure),
    }


def _awaits_signature(texts: Sequence[str]) -> bool:
    return any(_ON_LAST_SIGNATURE.search(text) or _ON_SIGNATURE.search(text) for text in texts if "ffective" in text)


def order_of_dates(texts: Sequence[str]) -> bool | None:
    """Whether the day comes first, if some date in figures shows it."""
    return day_comes_first(text[found.start : found.end] for text in texts if "/" in text for found in dates_in(text))


def mentions_in(texts: Sequence[str]) -> Iterator[Mention]:
    found = [(position, one) for position, text in enumerate(texts) for one in dates_in(text)]
    day_first, read = order_of_dates(texts), [0]
    for text in texts:
        read.append(read[-1] + len(text))
    earlier: list[date | None] = []
    on_signature = _awaits_signature(texts)
    written = {one.day for _, one in found if one.day}
    for position, (start, end, day) in found:
        text = texts[position]
        lead = " ".join(texts[max(0, position - 1) : position]) if start < 20 else ""
        before, after = plain_words(f"{lead} {text[:start]}"[-300:]), plain_words(text[end : end + 120])
        # Of two readings, the one that the contract also writes out in words is meant.
        readings = {parse_date(text[start:end], order) for order in (True, False)} & written
        day = day or parse_date(text[start:end], day_first) or (readings.pop() if len(readings) == 1 else None)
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
        if on_signature:
            features |= {f"takes effect on signature, {'signed' if is_signed else 'elsewhere'}"}
        earlier.append(day)
        yield Mention(position, day, features)
