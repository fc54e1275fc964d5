"""Renders a model's own chat template around the text that it must never see: a user's, or a document's."""

import json
from collections.abc import Sequence
from datetime import date
from typing import Any, NoReturn

import jinja2
import jinja2.ext
import jinja2.nodes
import jinja2.parser
import jinja2.sandbox

from pincite.domain.errors import ModelError

Turn = dict[str, Any]

# The user's text never goes through the template, where it could trip switches such as "/think".
_USER_SLOT = "\ue000user\ue000"
# SmolLM3's template leaves out its preamble of dates and headings when the system message holds this.
_BARE_SYSTEM_SWITCH = "/system_override"
# A template that insists on a date gets a fixed one, or saved states would expire at midnight.
_FIXED_DATE = date(2025, 1, 1)


class _GenerationTag(jinja2.ext.Extension):
    """Transformers marks the assistant's text with {% generation %}, which matters only in training."""

    tags = {"generation"}  # noqa: RUF012

    def parse(self, parser: jinja2.parser.Parser) -> list[jinja2.nodes.Node]:
        parser.stream.skip()
        return parser.parse_statements(("name:endgeneration",), drop_needle=True)


class ChatTemplate:
    def __init__(self, source: str, *, bos: str = "", eos: str = "") -> None:
        if not source:
            raise ModelError("The model has no chat template. Use its chat or instruct version.")
        environment = jinja2.sandbox.ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=[_GenerationTag, jinja2.ext.loopcontrols]
        )
        environment.filters["tojson"] = lambda value, **options: json.dumps(value, **{"ensure_ascii": False} | options)
        environment.globals.update(
            bos_token=bos, eos_token=eos, raise_exception=_refuse, strftime_now=_FIXED_DATE.strftime
        )
        try:
            self._template = environment.from_string(source)
        except jinja2.TemplateError as error:
            raise ModelError(f"The model's chat template is not valid: {error}") from error
        self._system_suffix = _BARE_SYSTEM_SWITCH if _BARE_SYSTEM_SWITCH in source else ""
        self._has_system_role = self._shows_system_message()

    def frame(self, system: str, examples: tuple[tuple[str, str], ...]) -> tuple[str, str]:
        """Return the text before the user's words, and the text from there to the start of the reply."""
        turns = [
            (role, text) for example in examples for role, text in zip(("user", "assistant"), example, strict=True)
        ]
        messages = [{"role": role, "content": text} for role, text in [*turns, ("user", _USER_SLOT)]]
        parts = self.render(system, messages).split(_USER_SLOT)
        if len(parts) != 2:
            raise ModelError("The model's chat template does not show the user's message exactly once.")
        before, after = parts
        if after.endswith("<|start|>assistant"):
            # gpt-oss names a channel before it says anything.
            after += "<|channel|>final<|message|>"
        return before, after

    def render(self, system: str, messages: Sequence[Turn], tools: Sequence[Turn] = (), *, is_open: bool = True) -> str:
        """With `is_open`, the text ends where the assistant's next turn starts."""
        if self._has_system_role:
            messages = [{"role": "system", "content": system + self._system_suffix}, *messages]
        elif system:
            messages = [{"role": "user", "content": f"{system}\n\n{messages[0]['content']}"}, *messages[1:]]
        text = self._render(messages, tools, is_open)
        # Some templates open a thought whatever `enable_thinking` says.
        return text.rstrip() + "\n\n</think>\n\n" if text.rstrip().endswith("<think>") else text

    def _shows_system_message(self) -> bool:
        try:
            messages = [{"role": "system", "content": _USER_SLOT}, {"role": "user", "content": "Hello"}]
            return _USER_SLOT in self._render(messages, (), True)
        except ModelError:
            return False

    def _render(self, messages: Sequence[Turn], tools: Sequence[Turn], is_open: bool) -> str:
        offered = {"tools": tools} if tools else {}
        try:
            return self._template.render(
                messages=messages, add_generation_prompt=is_open, enable_thinking=False, thinking=False, **offered
            )
        except Exception as error:  # A template is a program, and can raise anything.
            raise ModelError(f"The model's chat template failed: {error}") from error


def _refuse(message: str) -> NoReturn:
    raise jinja2.TemplateError(message)
