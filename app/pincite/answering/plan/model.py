"""The model reads the question: its kind first, from logits, then a formula under a grammar."""

import re
from collections.abc import Callable, Collection, Sequence
from functools import cache
from typing import TypeVar

from msgspec.structs import replace

from pincite.answering.chat.calls import Model
from pincite.answering.chat.prefixes import prompt
from pincite.answering.plan.formula import Expression, needs_of
from pincite.answering.plan.grammar import FUNCTIONS, plan_grammar
from pincite.answering.plan.labels import PHRASE
from pincite.answering.plan.question import Linked
from pincite.answering.plan.types import KINDS, PlanError
from pincite.answering.plan.written import write_formula
from pincite.domain.periods import Period
from pincite.retrieval.terms import terms

T = TypeVar("T")
_LONGEST_PLAN, _NARROWS, _MAY_RANK, _MAY_BE_TEXT = 120, 0.8, 0.04, 0.08
_SURE, _LIKELY, _YES_IN_A_THREAD = 0.85, 0.6, 0.3
_TORN, _TORN_BY_KIND = 0.15, {"fact": 0.3, "rank": 0.1}
"""The model is sure of a question for a figure, and leans that way for any other that names a company and a year."""


class Author:
    def __init__(self, model: Model) -> None:
        self._model = model
        self.may_rank = False
        """The last question was taken for a figure, but could be a ranking."""
        self.rival = ""
        """The kind that it could be instead."""

    def kind(self, linked: Linked, previous: str = "") -> str:
        chances = self._model.choose("kind", _after(previous, linked.asking), KINDS)
        kind = next(iter(chances))
        self.may_rank = kind == "figure" and chances["rank"] > _MAY_RANK
        rival = next(other for other in chances if other not in ("figure", "two"))
        self.rival = (
            rival
            if kind == "figure" and rival not in ("rank", "yes") and chances[rival] > _MAY_BE_TEXT * chances["figure"]
            else ""
        )
        is_torn = chances[rival] > _TORN_BY_KIND.get(rival, _TORN) * chances["figure"] and "?" in linked.shown
        if kind == "figure" and is_torn and (not previous or (rival == "yes" and chances["yes"] > _YES_IN_A_THREAD)):
            self.rival = "figure" if rival == "yes" else ""
            return rival
        # The earlier question is easily counted as the first of two.
        return self.kind(linked) if previous and kind == "two" else kind

    def whole_question(self, text: str, previous: str) -> str:
        return (
            self._model.write("whole_question", _after(previous, text), 20 + (len(previous) + len(text)) // 3) or text
        )

    def split(self, text: str) -> list[str]:
        grammar = 'root ::= line "\\n" line ("\\n" line)?\nline ::= [^\\n<]+'
        return self._model.write("split", text, 20 + len(text) // 2, grammar).splitlines()

    def narrows(self, linked: Linked, phrases: Sequence[str], words: Sequence[str], *, has_names: bool) -> bool:
        """Whether words that a plan left out say which figure is meant."""
        if not (telling := [word for word in words if not _frame().issuperset(terms(word))]):
            return False
        return self._narrowing(linked, phrases, telling) > (0 if has_names else _NARROWS)

    def asks_for_a_fall(self, linked: Linked) -> bool:
        """The size of a fall has no minus sign."""
        return self._model.choose("direction", linked.asking, ("down", "up", "either"))["down"] > _SURE

    def asks_for_an_amount(self, linked: Linked) -> bool:
        """The model writes growth for any movement upwards."""
        return self._model.choose("measure", linked.asking, ("amount", "rate"))["amount"] > _LIKELY

    def means_one_figure(self, linked: Linked, first: str, second: str) -> bool:
        """The model's first thought about two things in one question is to subtract them."""
        chances = self._model.choose("subtracts", f"{linked.asking}\n{first}; {second}", ("difference", "within"))
        return chances["within"] > _SURE

    def changes_nothing(self, linked: Linked, phrase: str, word: str) -> bool:
        return self._narrowing(linked, [phrase], [word]) < -2 * _NARROWS

    def _narrowing(self, linked: Linked, phrases: Sequence[str], words: Sequence[str]) -> float:
        user = f"{linked.shown}\nLooked up: {', '.join(dict.fromkeys(phrases))}\nLeft out: {', '.join(words)}"
        return self._model.margin("narrows", user)

    def about(self, label: str, linked: Linked, periods: Collection[str]) -> str:
        """A formula over one label. The model is shown only its first word, so that it cannot take it apart."""
        words = label.split()
        shown = re.sub(r"\W+".join(map(re.escape, words)), lambda _: words[0], linked.shown, flags=re.I)
        written = self._model.write(
            "figure", shown, _LONGEST_PLAN, plan_grammar("figure", linked, periods, 0, words[:1])
        )
        return re.sub(PHRASE, lambda _: label, written)

    def plan(
        self,
        form: str,
        linked: Linked,
        periods: dict[str, Period],
        results: Sequence[Expression],
        accept: Callable[[str], T],
        names: Collection[str],
    ) -> T:
        """`accept` reads and validates what was written. A plan that fails is written once more, with the reason.

        Without the glossary's `names`, it can only use the question's words.
        """
        spellings = {period: spelling for spelling, period in reversed(periods.items())}
        history = [
            f"#{number} = {write_formula(result, lambda p: spellings.get(p, str(p)), results[: number - 1])}"
            for number, result in enumerate(results, 1)
        ]
        name = "follow_up" if results else form.split()[0]
        user = "\n".join([*history, linked.shown if form == "figure" or linked.numbers else linked.asking])
        said = " ".join([linked.shown, *(need.phrase for result in results for need in needs_of(result))])
        wording = sorted({*re.findall(r"[^\s\[\]()|;#,?\"“”]+", said.lower()), *names, "total"})
        bound = plan_grammar(form, linked, periods, len(results), wording)
        # Free to name figures as it likes, the model takes names from the examples for those of a thread.
        first = bound if results or not names else plan_grammar(form, linked, periods)
        written = self._model.write(name, user, _LONGEST_PLAN, first)
        try:
            return accept(written)
        except PlanError as fault:
            # Told that a plan lacks something, the model's first thought is to subtract it.
            subtracts = " - " in written and form == "figure"
            bound = plan_grammar(form, linked, periods, len(results), wording, subtracts=subtracts)
            return accept(self._model.write(name, f"{user}\nNot {written}, which {fault}", _LONGEST_PLAN, bound))


def period_choices(linked: Linked, inherited: Sequence[Period]) -> dict[str, Period]:
    """The question's periods and the thread's, and in a thread the year before each."""
    choices = {str(period.year if period.day else period): period for period in inherited if period} | linked.periods
    for first, last in linked.ranges:
        choices |= {
            str(y): replace(choices[first], year=y) for y in range(int(first) + 1, int(last)) if str(y) not in choices
        }
    for spelling, period in list(choices.items()):
        if period.year and inherited:
            before = re.sub(rf"\b{period.year}\b", str(period.year - 1), spelling)
            choices.setdefault(before, replace(period, year=period.year - 1))
    return choices


def only_asks(term: str) -> bool:
    return term in _frame()


def _after(previous: str, text: str) -> str:
    return f"Earlier: {previous}\n{text}" if previous else text


@cache
def _frame() -> frozenset[str]:
    """Words that the prompts' own examples always leave out of a plan, which saves asking about them."""
    examples = [pair for name in ("follow_up", "claim", "rank") for pair in prompt(name).examples]
    kept = {term for _, plan in examples for phrase in re.findall(r"\[([^|\]]+)", plan) for term in terms(phrase)}
    asked = {term for question, _ in examples for word in question.split() if word.islower() for term in terms(word)}
    return frozenset(asked - kept | set(terms(" ".join(FUNCTIONS))))
