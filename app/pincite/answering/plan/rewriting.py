"""Put right the names in a written plan, from the question's own words and the labels that were retrieved."""

import re
from collections.abc import Collection

from pincite.answering.plan.labels import PHRASE, labels_in, split_label, with_whole_labels
from pincite.answering.plan.model import Author, only_asks
from pincite.answering.plan.question import PERCENT, Linked
from pincite.answering.plan.vocabulary import Vocabulary, look_up
from pincite.domain.dates import YEAR
from pincite.retrieval.glossary import Glossary
from pincite.retrieval.question import unit_spans, without
from pincite.retrieval.terms import terms

_DATED = re.compile(rf"(?: (?:as of|at|in|for))? (?P<year>{YEAR})\b")
_LED_BY_A_YEAR = re.compile(rf"\[({YEAR}) ([^|\]]+)\]")


class Rewriter:
    def __init__(
        self,
        author: Author,
        glossary: Glossary,
        linked: Linked,
        vocabulary: Vocabulary,
        rows: Collection[frozenset[str]],
    ) -> None:
        self._author, self._glossary, self._linked, self._vocabulary = author, glossary, linked, vocabulary
        self._rows = rows
        self.spelt = labels_in(linked.question.topic.partition("?")[0], rows)

    def rewritten(self, written: str, form: str, periods: Collection[str], *, follows: bool) -> str:
        written = re.sub(PHRASE, lambda found: without(found[0], unit_spans(found[0])) or found[0], written)
        written = _with_years_as_periods(written, periods)
        if not follows:
            written = re.sub(PHRASE, lambda found: self._as_asked(found[0]), written)
        if form == "figure" and not follows:
            written = self._if_subtracted(written)
            if label := split_label(written, self.spelt, self._rows):
                written = self._author.about(label, self._linked, periods)
        may_be_an_amount = re.fullmatch(r"growth\([^()]*\)", written) and not PERCENT.search(self._linked.shown)
        if may_be_an_amount and self._author.asks_for_an_amount(self._linked):
            written = written.replace("growth", "change", 1)
        may_be_a_fall = re.fullmatch(r"change\([^()]*\)", written) and "change" not in self._linked.asking.lower()
        if may_be_a_fall and self._author.asks_for_a_fall(self._linked):
            written = written.replace("change", "drop", 1)
        return with_whole_labels(written, self._linked.question.topic, self.spelt, only_asks)

    def with_labels(self, written: str, form: str, labels: list[str]) -> str:
        """For a plan that left them out."""
        is_a_list = " and ".join(labels).lower() in self._linked.question.topic.lower()
        if is_a_list and form == "figure" and re.fullmatch(r"\[[^\]]*\]", written):
            return "; ".join(self._narrowed(written, label) for label in labels)
        return self._narrowed(written, " ".join(labels))

    def with_items(self, written: str, items: list[str]) -> str:
        """The list's other figures, each for the same periods as the plan's last."""
        last = written.rpartition("; ")[2]
        if not re.fullmatch(r"\[[^\]]*\]", last):
            return written
        return "; ".join([written, *(f"[{item}{re.sub(PHRASE, '', last)[1:]}" for item in items)])

    def _if_subtracted(self, written: str) -> str:
        found = re.fullmatch(r"\[([^|\]]+)([^\]]*)\] - \[([^|\]]+)\2\]", written)
        if not found or self._vocabulary.unused_definitions or len(self._linked.question.mentions) > 1:
            return written
        first, when, second = self._vocabulary.party_of(found[1])[1], found[2], self._vocabulary.party_of(found[3])[1]
        return f"[{first} {second}{when}]" if self._author.means_one_figure(self._linked, first, second) else written

    def _as_asked(self, phrase: str) -> str:
        """Without a year that the model made up, or words that it added to a name which the glossary knows."""
        said = set(terms(self._linked.question.text))
        phrase = _DATED.sub(lambda found: found[0] * (found["year"][2:] in self._linked.question.text), phrase)
        own = " ".join(word for word in phrase.split() if said.issuperset(terms(word)))
        is_a_name = len(own.split()) > 1 and look_up(own, self._glossary) and not look_up(phrase, self._glossary)
        return own if is_a_name else phrase

    def _narrowed(self, written: str, words: str) -> str:
        """Put a label before the figures that it must belong to, if there is no doubt which those are."""
        parts = [set(re.findall(PHRASE, part)) for part in written.split("; ")]
        phrases = set().union(*parts)
        if any(len(part) > 1 for part in parts):
            bare = {phrase for phrase in phrases if look_up(phrase, self._glossary)}
            phrases = bare if len(bare) == 1 else set()
        return re.sub(PHRASE, lambda found: f"{words} {found[0]}" if found[0] in phrases else found[0], written)


def _with_years_as_periods(written: str, periods: Collection[str]) -> str:
    """[2015 rent] - [2014 rent] is one figure in two years."""
    found = _LED_BY_A_YEAR.findall(written)
    is_one_thing = len(found) > 1 and len({name for _, name in found}) == 1
    is_dated = all(year in periods for year, _ in found)
    return _LED_BY_A_YEAR.sub(r"[\2|\1]", written) if is_one_thing and is_dated else written
