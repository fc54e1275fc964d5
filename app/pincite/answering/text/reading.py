"""The model reads a few sentences and words an answer. What it writes stands only if they bear it out."""

import re
from collections.abc import Sequence
from decimal import Decimal

from pincite.answering.loop.investigation import Investigation
from pincite.answering.result.finding import Sentence
from pincite.answering.text.clauses import Provision
from pincite.domain.dates import MONTH
from pincite.domain.numbers import numbers_in
from pincite.domain.text import NUMBER_WORDS, scrub, sentences, squeeze
from pincite.retrieval.choice import REPORTS
from pincite.retrieval.terms import terms

# A stop ends the reply unless it is plainly inside a number or a short form, so the model cannot run on.
ONE_SENTENCE = r"""root ::= ([^\n.<\[] | [0-9] "." [0-9] | [A-Z] "." [A-Z] | short ". " [a-z0-9(] | ".com")+ "."
short ::= [A-Z] "." [A-Z] | "Inc" | "Ltd" | "Corp" | "Co" | "No"
"""
_NAME = re.compile(rf"(?<=[^.:“\"] )[A-Z][\w&]+|\b(?=[A-Z])(?i:{MONTH})")
_MOST_SOURCES, _LEAST_SHARED, _SURE_IN_A_REPORT = 3, 0.5, 1.0


class Reading:
    """Some sentences, put to the model once and then asked about."""

    def __init__(self, investigation: Investigation, provisions: Sequence[Provision], question: str) -> None:
        self._investigation, self._model = investigation, investigation.model
        self.provisions, self._question = provisions, question
        self._text = put_to_model(provisions)
        self.asked = with_question(self._text, question)

    def margin(self, prompt: str) -> float:
        return self._model.margin(prompt, self.asked)

    def holds_the_answer(self) -> bool:
        """A report has many passages that are near any subject, so there the model must be surer."""
        is_a_report = any(provision.sentence.document.card.kind in REPORTS for provision in self.provisions)
        return self.margin("states") >= _SURE_IN_A_REPORT * is_a_report

    def write(self, prompt: str, max_tokens: int, start: str = "") -> str:
        text = squeeze(scrub(self._model.write(prompt, self.asked, max_tokens, ONE_SENTENCE, start)))
        # One that ran out of room ends at its last comma. The quotation has the rest.
        return text if text.endswith(".") or ", " not in text else f"{text.rpartition(', ')[0]} …."

    def sources(self, text: str) -> list[Provision]:
        """The fewest sentences that hold the words of `text`, the most telling first."""
        missing, chosen = set(terms(text)) | set(map(str, numbers_in(text))), list[Provision]()
        while len(chosen) < _MOST_SOURCES:
            best = max(self.provisions, key=lambda provision: len(missing & _content(provision)))
            shared = missing & _content(best)
            if len(shared) < (2 if chosen else 1) and not any(term[0].isdigit() for term in shared):
                break
            chosen.append(best)
            missing -= shared
        return chosen

    def checked(self, text: str) -> Sentence | None:
        """With its citations, if its numbers, dates and names are in them and a second reading finds it supported."""
        sources = self.sources(text)
        if not sources or not text.endswith(".") or len(sentences(text)) > 1 or not self._is_grounded(text, sources):
            return None
        margin = self._model.margin("supported", f"{self._text}\nStatement: {text}")
        if margin <= self._investigation.run.profile.support_margin:
            return None
        marks = (source.sentence.citation() for source in sources)
        # The check has just found these in the cited sentences, their captions or their lead-ins.
        return Sentence((f"{text} ", *marks), frozenset(numbers_in(text)), is_extract=True)

    def _is_grounded(self, text: str, sources: Sequence[Provision]) -> bool:
        cited = " ".join(source.for_model for source in sources)
        parties = " ".join(party for source in sources for party in source.sentence.document.card.parties)
        years = {Decimal(period.year) for period in self._investigation.question.periods if period.year}
        stated = _quantities(cited) | years
        known = set(terms(f"{cited} {parties} {self._question}"))
        names = {term for name in _NAME.findall(text) for term in terms(name)}
        own = set(terms(text)) - set(terms(self._question))
        shared = len(own & set(terms(cited))) + len(numbers_in(text) & stated)
        asked = _quantities(self._question)
        is_new = bool(own) and shared >= _LEAST_SHARED * min(len(own), 6)
        return _quantities(text) <= stated | asked and names <= known and is_new


def put_to_model(provisions: Sequence[Provision]) -> str:
    lines = [_after(before, one) for before, one in zip([None, *provisions], provisions, strict=False)]
    return f"Text{_source(provisions)}:\n" + "\n".join(lines) + "\n"


def with_question(text: str, question: str) -> str:
    return f"{text}\nQuestion: {question}" if question else text


def _source(provisions: Sequence[Provision]) -> str:
    """A report says "we", so without this the model finds that it does not speak of the company asked about."""
    card, *others = {
        provision.sentence.document.name: provision.sentence.document.card for provision in provisions
    }.values()
    if card.kind not in REPORTS or not card.parties:
        return ""
    return f" from {card.parties[0].title()}'s {card.kind}" + f" for {card.fiscal_year}" * bool(
        card.fiscal_year and not others
    )


def _after(before: Provision | None, provision: Provision) -> str:
    """A caption, or the words that a sentence continues, is given once."""
    if before and before.caption == provision.caption:
        is_given = before.opening == provision.opening or before.sentence in (provision.sentence, provision.lead_in)
        provision = provision._replace(caption="", opening=provision.opening * (not is_given))
    return provision.for_model


def _quantities(text: str) -> set[Decimal]:
    """In digits or in words. "One" is too often a pronoun to count."""
    spelt = re.findall(r"(?:(\w+ty)-)?(\w+)", text.lower())
    named = [(tens, unit) for tens, unit in spelt if unit in NUMBER_WORDS and (tens or unit != "one")]
    return numbers_in(text) | {Decimal(NUMBER_WORDS.get(tens, 0) + NUMBER_WORDS[unit]) for tens, unit in named}


def _content(provision: Provision) -> set[str]:
    return set(terms(provision.text)) | set(map(str, numbers_in(provision.words)))
