"""Everything the model is asked. Each call is short, constrained, counted and traced."""

import json
import math
import tomllib
from collections.abc import Callable, Sequence
from functools import cache
from importlib.resources import files

from pincite.answering.formula import Expression, parse_formula
from pincite.answering.run import Run
from pincite.domain.errors import CancelledError, UsageError
from pincite.inference.chat import ChatModel, Prompt, Reply

_LETTERS = "ABCDEFGH"
_ONE_LINE = r"root ::= [^\n<]+"
_FORMULA = r"""
root ::= "NONE" | sum
sum ::= atom ((" + " | " - " | " * " | " / ") atom){0,5}
atom ::= term | [0-9]{1,3} | "(" sum ")" | ("avg" | "sum" | "growth" | "percent") "(" sum (", " sum){1,4} ")"
term ::= "[" [^\[\]|\n]{2,70} "|" [A-Za-z0-9 ,]{0,18} "]"
"""
_CHARACTERS_PER_TOKEN = 4


@cache
def _prefix(name: str) -> tuple[str, tuple[tuple[str, str], ...]]:
    entry = tomllib.loads(files(__package__).joinpath("prompts.toml").read_text(encoding="utf-8"))[name]
    return entry["system"], tuple((asked, replied) for asked, replied in entry["examples"])


class Model:
    def __init__(self, run: Run) -> None:
        self._run = run

    @property
    def evidence_characters(self) -> int:
        run = self._run
        return int(run.resources.chat().evidence_tokens * run.limits.evidence_share * _CHARACTERS_PER_TOKEN * 1.15)

    def extract(self, question: str, evidence: Sequence[str]) -> str | None:
        text = self._generate("extract", _about(evidence, question), 40, _ONE_LINE)
        return None if not text or text.upper().startswith("NONE") else text

    def screen(self, question: str, passage: str) -> float:
        """The log-odds that a passage states the answer. A small model leans to No, so zero is already a good sign."""
        return self._log_odds("screen", f"Question: {question}\nPassage: {passage}")

    def weigh_clause(self, question: str, clause: str) -> float:
        """The log-odds that a clause makes the answer Yes."""
        user = f'Clause: "{clause}"\n\nAccording to this clause: {question} Answer Yes or No.'
        return self._log_odds("weigh_clause", user)

    def screen_clause(self, question: str, clause: str) -> float:
        """The log-odds that a clause states the value asked for."""
        return self._log_odds("read_clause", f"Clause: {clause}\n\n{question} Is that stated?")

    def quote_clause(self, question: str, clause: str, choices: Sequence[str] = ()) -> str:
        """The words that give the value: one of `choices`, if there are any."""
        grammar = "root ::= " + " | ".join(json.dumps(choice, ensure_ascii=False) for choice in choices)
        user = f"Clause: {clause}\n\n{question} Quote it."
        return self._generate("read_clause", user, 40, grammar if choices else _ONE_LINE)

    def draft_clause(self, question: str) -> str:
        return self._generate("draft_clause", question, 45, _ONE_LINE)

    def _log_odds(self, name: str, user: str) -> float:
        chances = self._choose(name, user, ["Yes", "No"])
        return math.log(max(chances["Yes"], 1e-9) / max(chances["No"], 1e-9))

    def judge(self, question: str, evidence: Sequence[str]) -> dict[str, float]:
        return self._choose("judge", _about(evidence, question), ["Yes", "No", "Unknown"])

    def pick(self, prompt: str, heading: str, options: Sequence[str], *, or_none: bool = True) -> list[float]:
        """The probability of each option. What is missing from 1 is the model's "none of these"."""
        letters = list(_LETTERS[: len(options)])
        lines = [f"{letter}. {option}" for letter, option in zip(letters, options, strict=True)]
        chances = self._choose(prompt, "\n".join([heading, *lines]), letters + ["N"] * or_none)
        return [chances[letter] for letter in letters]

    def plan(self, question: str) -> Expression | None:
        text = self._generate("plan", question, 70, _FORMULA)
        try:
            return None if text == "NONE" else parse_formula(text)
        except UsageError:
            return None

    def rewrite(self, question: str) -> str:
        return self._generate("rewrite", question, 14, _ONE_LINE)

    def _generate(self, name: str, user: str, max_tokens: int, grammar: str) -> str:
        def generate(chat: ChatModel, prompt: Prompt) -> Reply:
            return chat.generate(prompt, max_tokens=max_tokens, grammar=grammar, should_stop=self._must_stop)

        return self._call(name, user, generate).text.strip()

    def _choose(self, name: str, user: str, options: list[str]) -> dict[str, float]:
        reply = self._call(name, user, lambda chat, prompt: chat.choose(prompt, options, should_stop=self._must_stop))
        return {option: math.exp(score) for option, score in zip(options, reply.scores, strict=True)}

    def _must_stop(self) -> bool:
        return self._run.should_stop() or self._run.seconds_left <= 0

    def _call(self, name: str, user: str, ask: Callable[[ChatModel, Prompt], Reply]) -> Reply:
        run = self._run
        run.check(len(user) // _CHARACTERS_PER_TOKEN)
        chat = run.resources.chat()
        try:
            reply = ask(chat, Prompt(*_prefix(name), user))
        except CancelledError:
            run.task.record("model", {"prompt": name, "model": chat.name, "interrupted": True}, text={"user": user})
            run.check()  # Tells running out of time from being cancelled.
            raise
        run.prompt_tokens += reply.prompt_tokens
        run.prefix_tokens += reply.prefix_tokens
        run.output_tokens += reply.output_tokens
        facts = {"prompt": name, "model": chat.name, "model_sha256": chat.sha256, "seconds": round(reply.seconds, 2)}
        counts = {"prompt_tokens": reply.prompt_tokens, "output_tokens": reply.output_tokens}
        run.task.record("model", facts | counts, text={"user": user, "reply": reply.text, "scores": list(reply.scores)})
        return reply


def _about(evidence: Sequence[str], question: str) -> str:
    return "Text: " + "\n".join(evidence) + f"\nQuestion: {question}"
