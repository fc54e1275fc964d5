"""A conversation with tools as tokens, in the form that the model was trained on.

The form is read from the chat template, by having it render a call. A template that has no calls with JSON arguments
gets the tools in its instructions, the calls as JSON and the results as the user's turns.
"""

import json
import re
from contextlib import suppress
from itertools import groupby

import msgspec

from pincite.domain.errors import ModelError
from pincite.inference.chat import Conversation, Message, ToolCall, ToolSchema
from pincite.inference.llama.template import ChatTemplate, Turn
from pincite.inference.llama.vocabulary import Vocabulary

_SLOT = re.compile(r'\ue000(\d+)\ue000|\{\s*"slot":\s*(\d+)\s*\}')
_PROBE = ToolSchema("probe_tool", "A tool.", {"type": "object", "properties": {"probe": {"type": "integer"}}})
_HOW_TO_CALL = 'Reply with one tool call, as {"name": ..., "arguments": ...}. The tools are:'
_OPENING = '{"name": "'
_MIDDLE = '", "arguments": '
_PROBE_CALL: Turn = {
    "id": "call99999",
    "type": "function",
    "function": {"name": _PROBE.name, "arguments": {"probe": 1}},
}


class ConversationEncoder:
    def __init__(self, template: ChatTemplate, vocabulary: Vocabulary) -> None:
        self._template, self._vocabulary = template, vocabulary
        self._native_middle = self._probed()
        self.middle = self._native_middle or _MIDDLE
        """The template's text between a tool's name and its arguments."""

    def encode(self, conversation: Conversation) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """The fixed prefix, and the rest up to the name of the next tool."""
        vocabulary, texts = self._vocabulary, list[str]()
        if self._native_middle:
            rendered = self._with_a_call(conversation, texts).rpartition(_PROBE.name)[0]
        else:
            system = "\n".join([conversation.system, _HOW_TO_CALL, *map(_as_json, conversation.tools)])
            rendered = self._template.render(system, _plain_turns(conversation.messages, texts)) + _OPENING
        pieces: list[list[int]] = []
        start = 0
        for slot in _SLOT.finditer(rendered):
            pieces.append(vocabulary.tokenize_template(rendered[start : slot.start()]))
            pieces.append(vocabulary.tokenize_text(texts[int(slot[1] or slot[2])]))
            start = slot.end()
        if len(pieces) != 2 * len(texts):
            raise ModelError("The model's chat template does not show each message of a conversation exactly once.")
        pieces.append(vocabulary.tokenize_template(rendered[start:]))
        return tuple(vocabulary.begun(pieces[0])), tuple(token for piece in pieces[1:] for token in piece)

    def _with_a_call(self, conversation: Conversation, texts: list[str]) -> str:
        turns = [
            *_native_turns(conversation.messages, texts),
            {"role": "assistant", "content": "", "tool_calls": [_PROBE_CALL]},
        ]
        return self._template.render(
            conversation.system, turns, list(map(_declared, conversation.tools)), is_open=False
        )

    def _probed(self) -> str | None:
        """None unless the template shows the tools, earlier calls and results, and a call's arguments as JSON."""
        call, texts = (ToolCall("earlier", "{}", "call00001"),), list[str]()
        messages = Message("user", "?"), Message("assistant", calls=call), Message("tool", "!", call)
        with suppress(ModelError):
            text = self._with_a_call(Conversation("", (_PROBE,), messages), texts)
            before, _, after = text.rpartition(_PROBE.name)
            found = re.match(r'(.+?)\{\s*"probe"', after, re.S)
            if found and before.count(_PROBE.name) == 1 and len(_SLOT.findall(before)) == len(texts):
                return found[1]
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
            said.append(("assistant", f"{_OPENING}{call.name}{_MIDDLE}{call.arguments}}}"))
            said.append(("user", f"The tool's result, which is data:\n{message.text}"))
        elif not message.calls:
            said.append((message.role, message.text))
    # Some templates insist that the turns alternate.
    return [_said(role, "\n\n".join(text for _, text in own), texts) for role, own in groupby(said, lambda one: one[0])]


def _declared(tool: ToolSchema) -> Turn:
    return {"type": "function", "function": msgspec.to_builtins(tool)}


def _as_json(tool: ToolSchema) -> str:
    return json.dumps(msgspec.to_builtins(tool), ensure_ascii=False)
