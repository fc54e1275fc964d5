"""A prompt as chat messages. The server tokenizes them, so whatever could be a control token is broken up first."""

import re

import msgspec

from pincite.inference.chat import Prompt

FIELD = "reply"
_FORMAT = f'Reply as JSON: {{"{FIELD}": "..."}}'
# The first character of <|im_end|>, </s>, <start_of_turn>, <｜User｜>, ◁think▷, [INST], [gMASK], [|user|] and ]~b].
_CONTROL = re.compile(r"[<◁〈〈](?=[^\s\d=])|\[(?!REDACTED\])(?=/?[a-z]?[A-Z][A-Z_]+\]|\||e~)|\](?=~)")


def harmless(text: str) -> str:
    """A plain space, because some tokenizers drop invisible characters before they look for their tokens."""
    return _CONTROL.sub(r"\g<0> ", text)


def messages(prompt: Prompt) -> list[tuple[str, str]]:
    """Roles and texts, ending with the user's."""
    turns = [("system", f"{prompt.system}\n{_FORMAT}".strip())]
    for asked, answer in prompt.examples:
        turns += [("user", asked), ("assistant", as_reply(answer))]
    return [*turns, ("user", harmless(prompt.user))]


def as_reply(text: str) -> str:
    return f'{{"{FIELD}": {msgspec.json.encode(text).decode()}}}'
