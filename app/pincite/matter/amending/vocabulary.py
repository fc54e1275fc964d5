"""The verbs of amending, and the formalities that change nothing."""

import re

from pincite.matter.structure import ANNEX, CLAUSE, references

IS = r"(?:is|are|shall(?: \w+)? be|will be|be)(?:,? (?:hereby|herewith|further|also|each|deemed(?: to be)?|now),?)*"
REMOVE = (
    r"(?:(?:delet|strik|remov|eliminat)(?:e|es|ed|ing|ion)|struck|stricken|omit(?:ted|ting)?|cancell?(?:ed|ing)"
    r"|rescinded|revoked|repealed)\b"
)
PUT = (
    r"(?:(?:insert|add|append)(?:s|ed|ing|ion)?|addition(?= of)|supplemented|(?:(?<=to )|(?<=now ))includes?"
    r"|incorporated)\b"
)
REPLACE = r"(?:(?:replac|substitut|supersed|superced|restat|chang)(?:e|es|ed|ing|ion)|rewritten)\b"
READ = r"(?:reads?\b|(?:(?<=to )|(?<=now ))(?:states?|provides?)(?= as follows|:| ⟦| in its))"
AMEND = r"(?:amend(?:s|ed|ing)?|var(?:y|ied)|modif(?:y|ied|ying)|revis(?:e|ed|ing)|corrected|updated)\b"
WAS = r"\b(?:previously|formerly|currently|presently|originally|which|that)(?: now)? (?:reads?|state[sd]|provide[sd])"
LAPSES = r"(?:(?:ceases?|no longer) (?:to )?(?:appl|have effect)|no (?:further )?(?:force|effect)|null and void)"
_MOVED = r"(?:increased|reduced|decreased|extended|shortened|renumbered|redesignated|renewed)\b"
VERB = rf"(?:{REMOVE}|{PUT}|{REPLACE}|{READ}|{AMEND})"
_ORDERS = re.compile(
    rf"\b{IS} (?:{VERB}|{_MOVED})|\b(?:shall|will|should|now)(?: now| instead| hereafter"
    rf"| henceforth)? (?:reads?\b|states?(?= as follows|:))"
    rf"|\b(?:hereby|agrees? to|agreed to|now)(?: further)? {VERB}|\b{LAPSES}|\b(?:amended|changed|revised) to read\b"
    r"|⟧.*\b(?:deemed|construed|read|treated) (?:to be|to refer|to mean|as)\b.*⟦"
    rf"|(?:^|[:,.;–—-] |[)⟧\d] |\band )(?:please |by )?(?!read|incorporated|chang[ei][sdn]|amend[se]|add(?:s"
    rf"|ition)){VERB}(?! of\b)"
    r"(?=:|.*(?:⟦|\bfollow|\bentire|\b(?:section|clause|paragraph|article|exhibit|schedule)))",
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
    if changes_a_clause and not re.match(r"(?i)whereas", masked):
        return False
    return bool(_FORMALITY.search(masked) or (_SAVES_THE_REST.match(masked) and len(masked) < 300))


def is_label(text: str) -> bool:
    return len(text) < 90 and not text.endswith((".", ";", ":", "⟧")) and not re.search(r"[$£€%]", text)
