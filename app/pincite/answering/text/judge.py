"""Yes or No from text. The model first says what the text provides, because it judges far better after that."""

import math
import re
from collections.abc import Sequence

from pincite.answering.loop.investigation import Investigation
from pincite.answering.result.finding import Finding
from pincite.answering.result.stopping import answered
from pincite.answering.text.clauses import Provision
from pincite.answering.text.reading import Reading
from pincite.retrieval.choice import REPORTS

_OPENING, _CONCLUSION = "The text", " So the answer is"
_FRAME = re.compile(r"^The text \w+ that |,? (?:so|thus|therefore|hence),? the answer .*(?=\.$)|, (?:Yes|No)(?=\.$)")
_QUALIFIES = re.compile(
    r"^(?:however|but|notwithstanding|except|unless|provided|this does not|the foregoing|nothing in this)\b", re.I
)
_SILENCE = re.compile(
    r"^The text(?: provided)? (?:does not|doesn't|provides no|makes no|is silent)"
    r"|\b(?:does not|doesn't) (?:\w+ly )?(?:mention|specify|state|address|indicate|provide (?:an? |any )?specific)\b"
)
_OFF_TOPIC, _PLAINLY_ON_TOPIC = -2.0, 0.5
_AS_LIKELY, _LEANS, _SECONDED = 0.9, 0.4, 0.5
_UNSUPPORTED = 1.0
"""How much surer a verdict must be if its reason failed the checks."""


def judge(
    investigation: Investigation, reading: Reading, everything: Sequence[Provision], likeness: float = 0.0
) -> Finding | None:
    """`everything` holds the sentences around those read, in order. `likeness` is the nearest one's to the question."""
    said = reading.write("judge", 50, _OPENING)
    # The model takes silence for No. That holds only if every likely paper was read whole and is about the matter.
    is_silent, documents = bool(_SILENCE.search(said)), {p.sentence.document for p in reading.provisions}
    likely = (name for name, fit in investigation.sources.fits.items() if fit >= _AS_LIKELY)
    is_all_read = investigation.has_read_all([*likely, *(document.name for document in documents)])
    if is_silent and (not is_all_read or any(document.card.kind in REPORTS for document in documents)):
        return None
    chances = investigation.model.choose("judge", reading.asked, [" Yes", " No"], start=said + _CONCLUSION)
    margin = math.log(max(chances[" Yes"], 1e-9) / max(chances[" No"], 1e-9))
    least = investigation.run.profile.verdict_margin
    if abs(margin) < _LEANS * least:
        return None
    if is_silent and likeness < _PLAINLY_ON_TOPIC and reading.margin("on_topic") < _OFF_TOPIC:
        return None
    finding = answered()
    finding.verdict = margin > 0
    words = _FRAME.sub("", said)
    if is_silent:
        finding.assumptions.append("This rests on what the nearest clauses do not say. Read them before relying on it.")
    else:
        finding.sentences = list(filter(None, [reading.checked(words[:1].upper() + words[1:])]))
        least += _UNSUPPORTED * (not finding.sentences)
    # A narrow verdict stands only if the model, asked again without its own reason before it, says the same.
    if abs(margin) < least and abs(margin) + math.copysign(1, margin) * reading.margin("verdict") < least + _SECONDED:
        return None
    decisive = reading.sources(words)[:2] or reading.provisions[:1]
    quoted = [*decisive, *(beside for rule in decisive for beside in qualifications(rule, everything))]
    finding.quotations = list(dict.fromkeys(c for provision in quoted for c in reversed(provision.citations())))
    return finding


def qualifications(rule: Provision, everything: Sequence[Provision]) -> list[Provision]:
    """The exceptions and conditions that directly follow a rule."""
    following = everything[everything.index(rule) + 1 :][:2] if rule in everything else []
    return [p for p in following if _QUALIFIES.match(p.words) and p.sentence.document == rule.sentence.document]
