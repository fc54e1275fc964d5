"""Whether a plan's phrases account for the words of its question that say which figure is meant."""

import re
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from pincite.answering.evidence.labels import LIGHT
from pincite.answering.plan import validate
from pincite.answering.plan.labels import core
from pincite.answering.plan.model import Author, only_asks
from pincite.answering.plan.question import Linked
from pincite.answering.plan.types import ItemsLeftOutError, LabelLeftOutError, PlanError
from pincite.answering.plan.vocabulary import Vocabulary, look_up
from pincite.retrieval.glossary import Glossary
from pincite.retrieval.terms import terms

_MOST_IGNORED = 3


class Coverage:
    def __init__(
        self,
        author: Author,
        glossary: Glossary,
        vocabulary: Vocabulary,
        linked: Linked,
        earlier: set[str],
        spelt: Sequence[str],
        is_a_label: Callable[[str], bool],
    ) -> None:
        """`earlier` has the thread's phrases, and `spelt` the labels that the question spells out."""
        self._author, self._glossary, self._vocabulary, self._linked = author, glossary, vocabulary, linked
        self._earlier, self._spelt, self._is_a_label = earlier, spelt, is_a_label
        self._warned_of: list[str] = []
        self.is_a_bound = False
        """The plan holds a figure against a number, which is the model's guess at any claim that has one."""

    def begin(self) -> None:
        self._warned_of = []

    def check(self, phrases: list[str]) -> None:
        earlier = self._earlier
        said = set(terms(" ".join([self._linked.question.text, *earlier])))
        for phrase in phrases:
            own = terms(phrase)
            invented = [
                own[start] for start, _, entry in self._glossary.scan(own) if not entry and own[start] not in LIGHT
            ]
            if invented and not any(validate.is_among(term, said) for term in own):
                raise PlanError(f"is not in the question: {phrase}")
        words = validate.left_out(self._linked, [*phrases, *earlier], self._glossary)
        names = validate.names_left_out(self._linked, [*phrases, *earlier], self._glossary)
        # A second plan stands if it took up a word of each run, since the others may have been misjudged.
        if self._warned_of:
            unused = set(terms(" ".join([*words, *names])))
            if dropped := [run for run in self._warned_of if core(run) and core(run) <= unused]:
                raise PlanError(f"leaves out: {dropped[0]}")
            return
        if self.is_a_bound and (ignored := self.ignored(phrases)):
            self._warned_of = [ignored]
            raise PlanError(f"leaves out: {ignored}")
        if any(self._glossary.judgement_in(phrase) for phrase in phrases) and not names:
            return
        if listed := self._listed_beside(phrases, words):
            self._warned_of = listed
            raise ItemsLeftOutError(listed)
        # Other words still count when a row is matched, but a known phrase leads straight to its row.
        text = self._linked.question.text.lower()
        bare = (phrase if phrase in earlier else self._vocabulary.party_of(phrase)[1] for phrase in phrases)
        known = [phrase for phrase in bare if phrase in earlier or look_up(phrase, self._glossary)]
        qualifiers = [word for word in words if any(f"{word.lower()} {phrase}" in text for phrase in known)]
        labels = self._labels_dropped(words, [word for word in [*names, *qualifiers] if self._is_a_label(word)])
        is_exposed = names or set(known) - earlier
        # A name outside the asking sentence is more often the asker's own affair.
        has_names = any(name in words for name in names)
        words = list(dict.fromkeys([*names, *words]))
        if labels or (is_exposed and self._author.narrows(self._linked, phrases, words, has_names=has_names)):
            missed = labels or names or words
            self._warned_of = labels or [" ".join(missed)]
            raise LabelLeftOutError(labels) if labels else PlanError(f"leaves out: {' '.join(missed)}")

    def ignored(self, phrases: list[str]) -> str:
        """The words that a plan leaves out, if they are many and it has put none of its own in their place."""
        asking = replace(self._linked.question, topic=self._linked.question.topic.partition("?")[0])
        words = validate.left_out(replace(self._linked, question=asking), phrases, self._glossary)
        telling = [word for word in words if not all(map(only_asks, terms(word)))]
        is_verbatim = set(terms(asking.text)).issuperset(terms(" ".join(phrases)))
        return " ".join(telling) if is_verbatim and len(telling) > _MOST_IGNORED else ""

    def _listed_beside(self, phrases: list[str], left_out: list[str]) -> list[str]:
        """The other items of a list whose first is a figure of the plan, if one of them is a figure too."""
        items = [item.strip() for item in re.split(r"[,:;]| and ", self._linked.question.topic.partition("?")[0])]
        unused, planned = set(terms(" ".join(left_out))), {terms(phrase) for phrase in phrases}
        first = next((place for place, item in enumerate(items) if terms(item) in planned), len(items))
        others = [item for item in items[first + 1 :] if unused.intersection(terms(item))]
        figures = [item for item in others if look_up(item, self._glossary)]
        return [item for item in others if item in figures or unused.issuperset(terms(item))] if figures else []

    def _labels_dropped(self, left_out: list[str], single: list[str]) -> list[str]:
        """Whole labels of several words, and the `single` words that are in none of those."""
        unused = set(terms(" ".join([*left_out, *single])))
        runs = [run for run in self._spelt if len(own := core(run)) > 1 and own <= unused]
        runs = [run for run in runs if not any(map(only_asks, core(run))) and not look_up(run, self._glossary)]
        others = " ".join(word for word in dict.fromkeys(single) if not any(core(word) <= core(run) for run in runs))
        labels, text = [*runs, *filter(None, [others])], self._linked.question.topic.lower()
        labels.sort(key=lambda label: text.find(label.lower()))
        return labels
