"""The words of an order that are no part of drafting. With any of those, it may not mean the whole of its clause.

"Section 4 is deleted" has none. "The discount in Section 4 is deleted" and "Section 4 is deleted for Ohio" have.
"""

import re

from pincite.matter.amending.quotations import QUOTE
from pincite.matter.amending.vocabulary import AMENDING_PAPER, VERB
from pincite.matter.structure import ANNEX, CLAUSE, SUB, references

_PLACE = "⟨⟩"
_NAME = r"[A-Z][\w&'’/-]*(?:[ ,;]+(?:(?:and|of|&|on|to|for) )?[A-Z][\w&'’/-]*)*"
_LEAD_IN = re.compile(
    r"(?i)^[^⟨⟦]*?\b(?:agree[sd]?|agreement)(?: \w+){0,2}? (?:that|to)\b|^[^⟨⟦]*?(?=\bhereby (?:amend|delete"
    r"|replace)s?\b)"
)
_ASIDE = re.compile(
    r"(?i)^(?:(?:and )?(?:in consideration|pursuant|in accordance|accordingly|further|in addition|additionally|also"
    r"|for (?:the avoidance|clarity|good)|as a (?:result|consequence)|consequently|therefore|in order|to reflect"
    r"|notwithstanding anything)\b[^,⟦]*, )+"
    r"|, to wit\b|, as (?:\w+ly |heretofore )?(?:amended|modified|restated|added|revised|varied)\b[^,⟦]*(?:, \d{4})?,"
    r"|, which (?:\w+ly )?(?:provides|states|requires|sets|deals|relates|concerns|governs)\b[^,⟦:]*,(?= (?:is|are"
    r"|shall))"
)
_BRACKETED = re.compile(r"(?<= )\((?![^()]*re-?(?:number|letter))[a-z][^()⟦]{6,}\)")
_ACCOUNTED_FOR = re.compile(
    rf"(?<={_PLACE})(?: of the {_NAME})?(?:, (?:regarding|concerning|relating to|dealing with)[^,⟦]*,"
    rf"|[ ,.:–—-]+{_NAME})"
    rf"|(?i:\b(?:of|to|in|from|under) (?:the|that certain|this|said|our)) (?:[a-z]+ )?{_NAME}(?: No\. ?\d+)?"
    rf"|{_NAME} (?:Agreement|Contract|Lease)\b|(?:the|Agreement) dated [^,]*\d(?:, \d{{4}})?"
    rf"|(?i:(?:words?|phrase|text|term|figure|amount|date|number|sentences?|language|statement|legend)[,:]? ?){QUOTE}"
    r"|(?i:\b(?:following|new|amended|revised|replacement|below)(?: (?:new|revised|amended|\w+ \(\d+\)|two"
    r"|three))? \w+)"
    r"|(?i:\bfor (?=(?:the \w+ )?[⟨⟦]|it\b|them\b|all purposes)|\bpages? \d+|\b(?:an? integral|a) part of)"
    rf"|{QUOTE}|{SUB}"
)
_DRAFTING = re.compile(
    rf"(?i){VERB}|{CLAUSE}s?|{ANNEX}s?|{AMENDING_PAPER}|the[rn]e\w+|here\w+|\w*ly|\d+"
    r"|a|an|the|this|that|these|such|said|same|it|its|they|them|their|each|both|all|any|which|there|we|please|parties"
    r"|is|are|be|been|was|were|has|have|shall|will|should|now|further|also|deemed|and|or|of|in|into|to|from|by|with|as"
    r"|at|on|so|no|set|forth|out|below|above|follows?|following|next|new|old|existing|current|present|original|prior"
    r"|text|wording|language|provisions?|terms|contents?|whole|full|entire|entirety|entireties|lieu|place|stead|instead"
    r"|agreement|contract|lease|definitions?|defined|term|force|effect|null|void|ceases?|apply|applies|longer|longer"
    r"|marked|reading|states?|provides?|says|inclusive|including|subsections|attached|appears?|appearing|contained"
    r"|found|shown|revised|way|manner|take|if|construed|made|put|thus|s|terminated|date|where|used|disregarded|though|spot"
)
LIMITED = re.compile(
    r"(?i)\b(?:except|excluding|other than|save|with (?:respect|regard) to|in (?:respect|relation) (?:of|to)"
    r"|(?<!so )as to"
    r"|as regards|as it (?:relates|applies|pertains)|to the extent|insofar|in part|part(?:ial)?ly"
    r"|for (?:the )?purposes? of)\b"
)
HYPOTHETICAL = re.compile(
    rf"(?i)\b(?:may|might|could|would|not|never|nothing|neither|negotiat\w+|propos\w+|intends?|consider)\b[^⟦:;]*\b{VERB}"
)


def without_asides(masked: str) -> str:
    """Without its reasons, and its reminders of how a clause came to be as it is."""
    masked = _BRACKETED.sub(lambda aside: aside[0] if LIMITED.search(aside[0]) else "", masked)
    return _ASIDE.sub("", masked).lstrip()


def leftovers(step: str) -> tuple[list[str], list[str]]:
    """Those before the first clause that it names, and those after it."""
    for start, end in sorted({found.span() for _, found in references(step)}, reverse=True):
        step = f"{step[:start]}{_PLACE}{step[end:]}"
    before, _, after = _ACCOUNTED_FOR.sub(" ", _LEAD_IN.sub("", step)).partition(_PLACE)
    first, second = (
        [w for w in re.findall(r"[^\W_]+", side) if not _DRAFTING.fullmatch(w)] for side in (before, after)
    )
    return first, second
