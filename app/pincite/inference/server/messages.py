"""A prompt as chat messages. The server tokenizes them, so whatever could be a control token is broken up first."""

import json
import re
from typing import Any

import msgspec

from pincite.inference.chat import Conversation, Message, Prompt, ToolCall
from pincite.inference.reply_forms import ReplyForm

Fields = dict[str, Any]

FIELD = "reply"
_FORMAT = f'Reply as JSON: {{"{FIELD}": ...}}'
# The first character of <|im_end|>, </s>, <start_of_turn>, <｜User｜>, ◁think▷, [INST], [gMASK], [|user|] and ]~b].
_CONTROL = re.compile(r"[<◁〈〈](?=[^\s\d=])|\[(?!REDACTED\])(?=/?[a-z]?[A-Z][A-Z_]+\]|\||e~)|\](?=~)")


def harmless(text: str) -> str:
    """A plain space, because some tokenizers drop invisible characters before they look for their tokens."""
    return _CONTROL.sub(r"\g<0> ", text)


def prompt_fields(prompt: Prompt, form: ReplyForm) -> Fields:
    turns = [("system", f"{prompt.system}\n{_FORMAT}".strip())]
    for asked, answer in prompt.examples:
        turns += [("user", asked), ("assistant", json.dumps({FIELD: form.value_of(answer)}, ensure_ascii=False))]
    return {"messages": [{"role": role, "content": text} for role, text in [*turns, ("user", harmless(prompt.user))]]}


def conversation_fields(conversation: Conversation) -> Fields:
    system = {"role": "system", "content": conversation.system}
    tools = [{"type": "function", "function": msgspec.to_builtins(tool)} for tool in conversation.callable]
    return {"messages": [system, *map(_sent, conversation.messages)], "tools": tools}


def _sent(message: Message) -> Fields:
    fields: Fields = {"role": message.role, "content": harmless(message.text)}
    if message.role == "tool":
        return fields | {"tool_call_id": message.calls[0].id, "name": harmless(message.calls[0].name)}
    if message.calls:
        fields["tool_calls"] = [
            {"id": call.id, "type": "function", "function": _function(call)} for call in message.calls
        ]
    return fields | ({"reasoning_content": harmless(message.thought)} if message.thought else {})


def _function(call: ToolCall) -> Fields:
    """Servers refuse a whole conversation for one earlier call that is not a JSON object."""
    try:
        arguments = msgspec.json.encode(msgspec.json.decode(call.arguments, type=dict)).decode()
    except msgspec.DecodeError:
        arguments = "{}"
    return {"name": harmless(call.name), "arguments": harmless(arguments)}
