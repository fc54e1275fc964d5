"""The verbs of amending, and the formalities that change nothing."""

import re

from pincite.matter.structure import ANNEX, CLAUSE, references
from pincite.matter.values import amounts_in, durations_in

IS = (
    r"(?:is|are|were|shall(?: \w+)? be|will be|should be|be)(?:,? (?:hereby|herewith|further|also|each|both|now"
    r"|intentionally"
    r"|completely|entirely|wholly|accordingly|deemed(?: to (?:be|have been))?|and (?:it|they|the same)?"
    r" ?(?:hereby )?(?:is|are)),?)*"
)
REMOVE = (
    r"(?:(?:delet|strik|remov|eliminat)(?:e|es|ed|ing|ion)|struck|stricken|omit(?:s|ted|ting)?|withdrawn|cancell?(?:ed|ing)"
    r"|rescinded|revoked|repealed)\b"
)
PUT = (
    r"(?:(?:insert|add|append)(?:s|ed|ing|ion)?|addition(?= of)|supplemented|comple(?:men)?ted(?= (?:by|with|as))"
    r"|(?:(?<=to )|(?<=now ))includes?"
    r"|incorporated|(?<=is )put|(?<=be )(?:put|included)|(?<=is )included|appl(?:y|ies)(?= instead| in (?:its"
    r"|their) ))\b"
)
REPLACE = r"(?:(?:replac|substitut|supersed|superced|restat|chang)(?:e|es|ed|ing|ion)|rewritten|reworded|redrafted)\b"
READ = (
    r"(?:read(?:s|ing)?\b|(?:(?<=to )|(?<=now )|(?<=it )|(?<=shall ))(?:states?|provides?|says?)"
    r"(?= as follows|:| ⟦| in its| the following))"
)
AMEND = r"(?:amend(?:s|ed|ing)?|var(?:y|ied)|modif(?:y|ied|ying)|revis(?:e|ed|ing)|corrected|updated)\b"
WAS = r"\b(?:previously|formerly|currently|presently|originally|which|that)(?: now)? (?:reads?|state[sd]|provide[sd])"
LAPSES = r"(?:(?:ceases?|no longer) (?:to )?(?:appl|have effect)|no (?:further )?(?:force|effect)|null and void)"
RENUMBER = r"re-?(?:number|letter|designat)\w*"
OLD_LABEL = r"(?:(?:old|current|existing|original|previous|former|present)(?: \w+){0,2}|from|was|before)\s?:"
NEW_LABEL = r"(?:(?:new|revised|amended|replacement|updated|changed?)(?: \w+){0,2}|to|now|is|after)\s?:"
_MOVED = rf"(?:increased|reduced|decreased|extended|shortened|renewed|{RENUMBER})\b"
VERB = rf"(?:{REMOVE}|{PUT}|{REPLACE}|{READ}|{AMEND})"
_ORDERS = re.compile(
    rf"\b{IS} (?:{VERB}|{_MOVED})|\b(?:shall|will|should|now)(?: now| instead| hereafter"
    rf"| henceforth)? (?:reads?\b|states?(?= as follows|:))"
    rf"|^{OLD_LABEL} ⟦|(?:^|[:–—-] ){REMOVE}(?: in (?:its )?(?:entirety|full))?\.?$|^new {CLAUSE} \S+:"
    # Whatever its verb, a clause that is the subject of a sentence which sets out words is being changed.
    rf"|^{CLAUSE} \d(?:(?!\b(?:shall|will|is)\b)[^,⟦])* {IS} \w+ed\b[^,⟦]*\bfollow(?:s|ing)\b[^,⟦]*:"
    r"|\b(?:hereafter|henceforth|now|instead) means?\b"
    r"|\bfollow\w+\b.{0,50}\b(?:replaces?|supersedes?)\b|\b(?:replaces?|supersedes?)\b.*\b(?:follow\w+|entirety)\b"
    rf"|\b(?:hereby|agrees? to|agreed to|now)(?: further)? {VERB}|\b{LAPSES}|\b(?:amended|changed|revised) to read\b"
    r"|⟧.*\b(?:deemed|construed|read|treated) (?:to be|to refer|to mean|as)\b.*⟦"
    rf"|(?:^|[:,.;–—-] |[)⟧\d] |\band )(?:please |by )?(?!read|incorporated|chang[ei][sdn]|amend[se]|add(?:s"
    rf"|ition)){VERB}(?! of\b)"
    r"(?= ?[:—–]|.*(?:⟦|\bfollow|\bentire|\b(?:section|clause|paragraph|article|exhibit|schedule)))",
    re.I,
)
_HAS_OBJECT = re.compile(
    rf"⟦|\bfollow(?:ing|s)\b|\bbelow\b|\bdefinitions?\b|\b(?:{CLAUSE}|{ANNEX}|sentence|recital|preamble)s?\b"
    rf"|\b(?:agreement|contract|lease) {IS} (?:{AMEND}|{_MOVED})|\bhereby\b|^by ",
    re.I,
)
AMENDING_PAPER = r"(?:amendment|addendum|variation|modification|supplement|rider|side letter|deed|letter)"
_FORMALITY = re.compile(
    r"(?i)\bcounterparts?\b|^whereas\b|\b(?:wish|desire)(?:e?s)? to\b|\bcapitali[sz]ed\b|^now,? therefore"
    r"|\b(?:same|respective) meanings?\b|\bin witness\b|\bhave (?:caused|executed|signed) this\b"
    r"|\b(?:remains?|continues?)\b[^.]{0,60}\b(?:full force|unchanged|unmodified|unaffected|unaltered"
    r"|the same|in effect"
    r"|without (?:modification|change)|valid and binding)|\bratif(?:y|ied|ies)\b"
    rf"|\b(?:conflict|inconsisten)\w*\b.*\b{AMENDING_PAPER}\b.*\b(?:prevail|control|govern|precedence)"
    rf"|\bthis (?:\w+ ){{0,2}}{AMENDING_PAPER}\b.{{0,90}}?\b(?:(?:is|be) (?:made|governed|dated|entered|effective)"
    r"|entire agreement|becomes? effective|takes? effect|enters? into force|between\b)"
    rf"|^this is the\b.*\b{AMENDING_PAPER}|\bthis agreement is (?:made|dated|entered)|\bagree to the terms\b"
    rf"|\bnothing else changes|\bno other (?:changes|terms)"
)
_SAVES_THE_REST = re.compile(r"(?i)^(?:except|save|other than) as\b|^(?:all|any) other\b|^in all other")
_SAYS_SOMETHING = re.compile(r"[$£€%]|\b(?:shall|will|must|may|is|are)\b \w")
SIGNATURE = re.compile(
    r"(?i)in witness|(?:executed|signed) (?:as a deed|by|for)|(?:by|name|title|signature) ?[:_/]|.{0,60}/s/"
    r"|(?:agreed|accepted|acknowledged)(?: and \w+)?(?: to| by)?:|yours (?:faithfully|sincerely)|very truly|sincerely"
)


def is_order(masked: str) -> bool:
    """It has a verb of amending. "Faulty goods shall be replaced" has one too."""
    return bool(_ORDERS.search(masked))


def is_instruction(masked: str) -> bool:
    """It orders a change to the text of something."""
    return is_order(masked) and bool(_HAS_OBJECT.search(masked)) and not is_formality(masked)


def is_formality(masked: str) -> bool:
    changes_a_clause = is_order(masked) and (any(references(masked)) or masked.rstrip().endswith(":") or "⟦" in masked)
    # "The fee is $5, and the other prices remain unchanged."
    gives_a_value = amounts_in(masked) or durations_in(masked)
    if (changes_a_clause or gives_a_value) and not re.match(r"(?i)whereas|now,? therefore", masked):
        return False
    return bool(_FORMALITY.search(masked) or (_SAVES_THE_REST.match(masked) and len(masked) < 300))


def is_label(text: str) -> bool:
    return len(text) < 90 and not text.endswith((".", ";", ":", "⟧")) and not _SAYS_SOMETHING.search(text)
