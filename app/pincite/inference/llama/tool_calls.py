"""A conversation with tools as tokens, in the form that the model was trained on.

The form is read from the chat template, by having it render a call. A template that has no calls with JSON arguments
gets the tools in its instructions, the calls as JSON and the results as the user's turns.
"""

import json
import re
from contextlib import suppress
from itertools import groupby
from typing import NamedTuple

import msgspec

from pincite.domain.errors import ModelError
from pincite.inference.chat import Conversation, Message, ToolCall, ToolSchema
from pincite.inference.llama.template import ChatTemplate, Turn
from pincite.inference.llama.vocabulary import Vocabulary

_SLOT = re.compile(r'\ue000(\d+)\ue000|\{\s*"slot":\s*(\d+)\s*\}')
_PROBE = ToolSchema("probe_tool", "A tool.", {"type": "object", "properties": {"slot": {"type": "integer"}}})
_HOW_TO_CALL = 'Reply with one tool call, as {"name": ..., "arguments": ...}. The tools are:'


class CallForm(NamedTuple):
    """The template's text before a tool's name, and between the name and the arguments."""

    opening: str
    middle: str


_PLAIN = CallForm('{"name": "', '", "arguments": ')


class ConversationEncoder:
    def __init__(self, template: ChatTemplate, vocabulary: Vocabulary) -> None:
        self._template, self._vocabulary = template, vocabulary
        native = _native_form(template)
        self.is_native = native is not None
        self.form = native or _PLAIN

    def encode(self, conversation: Conversation) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """The fixed prefix, and the rest up to the name of the next tool."""
        vocabulary, texts = self._vocabulary, list[str]()
        if self.is_native:
            tools = [_declared(tool) for tool in conversation.tools]
            rendered = self._template.render(conversation.system, _native_turns(conversation.messages, texts), tools)
        else:
            system = "\n".join([conversation.system, _HOW_TO_CALL, *map(_as_json, conversation.tools)])
            rendered = self._template.render(system, _plain_turns(conversation.messages, texts))
        pieces: list[list[int]] = []
        start = 0
        for slot in _SLOT.finditer(rendered):
            pieces.append(vocabulary.tokenize_template(rendered[start : slot.start()]))
            pieces.append(vocabulary.tokenize_text(texts[int(slot[1] or slot[2])]))
            start = slot.end()
        if len(pieces) != 2 * len(texts):
            raise ModelError("The model's chat template does not show each message of a conversation exactly once.")
        pieces.append(vocabulary.tokenize_template(rendered[start:] + self.form.opening))
        return tuple(vocabulary.begun(pieces[0])), tuple(token for piece in pieces[1:] for token in piece)


def _native_form(template: ChatTemplate) -> CallForm | None:
    call = (ToolCall(_PROBE.name, "{}", "call00001"),)
    turns = _native_turns((Message("user", "?"), Message("assistant", calls=call), Message("tool", "!", call)), [])
    with suppress(ModelError):
        before, whole = (template.render("", some, [_declared(_PROBE)]) for some in (turns[:1], turns))
        # The reply's start may be written otherwise once it is history, with or without an empty thought.
        shared = next((n for n, pair in enumerate(zip(before, whole, strict=False)) if len(set(pair)) > 1), len(before))
        shared = before.rfind("<", 0, shared) if before[shared - 1] == "<" else shared
        if _PROBE.name in before and len(_SLOT.findall(whole)) == len(turns):
            found = re.match(rf'(.*?){_PROBE.name}(.*?)\{{\s*"slot"', whole[shared:], re.S)
            return CallForm(found[1], found[2]) if found and not _SLOT.search(found[0]) else None
    return None


def _slot(text: str, texts: list[str]) -> int:
    texts.append(text)
    return len(texts) - 1


def _said(role: str, text: str, texts: list[str]) -> Turn:
    return {"role": role, "content": f"\ue000{_slot(text, texts)}\ue000"}


def _native_turns(messages: tuple[Message, ...], texts: list[str]) -> list[Turn]:
    """Each call gets a turn of its own, since some templates take only one."""
    turns: list[Turn] = []
    for message in messages:
        if message.role == "tool":
            (call,) = message.calls
            function = {"name": call.name, "arguments": {"slot": _slot(call.arguments, texts)}}
            made = {"id": call.id, "type": "function", "function": function}
            turns.append({"role": "assistant", "content": "", "tool_calls": [made]})
            turns.append(_said("tool", message.text, texts) | {"tool_call_id": call.id, "name": call.name})
        elif not message.calls:
            turns.append(_said(message.role, message.text, texts))
    return turns


def _plain_turns(messages: tuple[Message, ...], texts: list[str]) -> list[Turn]:
    said: list[tuple[str, str]] = []
    for message in messages:
        if message.role == "tool":
            (call,) = message.calls
            said.append(("assistant", f"{_PLAIN.opening}{call.name}{_PLAIN.middle}{call.arguments}}}"))
            said.append(("user", f"The tool's result, which is data:\n{message.text}"))
        elif not message.calls:
            said.append((message.role, message.text))
    # Some templates insist that the turns alternate.
    return [_said(role, "\n\n".join(text for _, text in own), texts) for role, own in groupby(said, lambda one: one[0])]


def _declared(tool: ToolSchema) -> Turn:
    return {"type": "function", "function": msgspec.to_builtins(tool)}


def _as_json(tool: ToolSchema) -> str:
    return json.dumps(msgspec.to_builtins(tool), ensure_ascii=False)
