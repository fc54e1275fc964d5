"""The sentence that best states each of the terms which a lawyer looks for first."""

import re

from pincite.matter.files import Contract
from pincite.matter.key_dates import Sentence, sentences_in_force

# A topic's caption, then the words that its operative sentence has.
_TOPICS = {
    topic: (re.compile(caption, re.I), re.compile(words, re.I))
    for topic, caption, words in (
        ("Parties", "parties", r"\b(?:between|among)\b.*\band\b"),
        (
            "Subject",
            "grant|services|supply|scope|purpose|appointment",
            r"\b(?:grants?|lets|leases|appoints|engages)\b"
            r"|\b(?:shall|will|agrees to) (?:provide|supply|sell|deliver|perform|lend)\b",
        ),
        (
            "Term",
            r"^term\b|duration",
            r"\bterm[\"”]? (?:of this \w+ )?(?:is|means|shall|will)"
            r"|\b(?:agreement|lease) (?:shall |will )?(?:commence|last|continue|remain|run|become)",
        ),
        (
            "Renewal",
            "renew",
            r"automatically.{0,30}(?:renew|extend)|renew\w*.{0,30}automatically|(?:right|option) to (?:renew|extend)",
        ),
        ("Payment", "pay|fee|price|rent|charges|compensation", r"\b(?:shall|will|must|agrees to) pay\b"),
        (
            "Exclusivity",
            "exclusiv|compet",
            r"(?<!non-)(?<!non )\bexclusive(?:ly)?\b(?! (?:of|jurisdiction|remed|venue|property|owner))"
            r"|all (?:of )?its requirements|not compete",
        ),
        ("Termination", "terminat|break", r"\b(?:may|right to) (?:\w+ )?(?:terminate|end|cancel)\b"),
        (
            "Liability",
            "liabilit",
            r"liability\b.{0,120}\b(?:limited to|exceed)|\b(?:not be|no event.{0,60}|neither.{0,40}) liable",
        ),
        ("Indemnity", "indemn", r"\b(?:shall|will|agrees to) (?:\w+,? ){0,3}indemnif"),
        ("Assignment", "assign|dealings|transfer", r"\b(?:not|may|neither|no)\b.{0,60}\bassign(?:ed)?\b"),
        ("Law", "law", r"(?:governed|construed)\b.{0,80}\blaws?\b|\blaws? of\b.{0,60}\bgovern"),
    )
}
_PREAMBLE = 12


def key_terms(contract: Contract) -> dict[str, Sentence | None]:
    sentences, found = sentences_in_force(contract), dict[str, Sentence | None]()
    for topic, (caption, words) in _TOPICS.items():
        searched = sentences[:_PREAMBLE] if topic == "Parties" else sentences
        stating = [one for one in searched if words.search(one.paragraph.text) and len(one.paragraph.words) > 30]
        best = next((one for one in stating if caption.search(one.caption)), next(iter(stating), None))
        found[topic] = best
    return found
