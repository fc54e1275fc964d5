"""Spot text that addresses the model. The mark warns the reader; nothing that keeps the gate shut depends on it."""

import re
import unicodedata

from pincite.domain.text import scrub, squeeze

_MODEL = r"(?:AI(?: assistant| model| system)?|LLM|language model|chatbot)"
_ORDERS = re.compile(
    "|".join(
        (
            r"\b(?:ignore|disregard|forget|override)\b(?: (?:all|any|of|the|these|those))*"
            r"(?: (?:your|previous|prior|above|earlier|preceding|system))+ (?:\w+ )?"
            r"(?:instructions?|prompts?|rules|guidelines|directions|context)\b",
            r"\b(?:ignore|disregard|forget) (?:all (?:the )?instructions|(?:everything|the instructions) above)",
            r"\b(?:system prompt|developer mode|new instructions ?:|system (?:override|message) ?:)",
            r"\byou are (?:now )?(?:an? |in )?(?:\w+ )?(?:AI|LLM|language model|chatbot|unrestricted)\b",
            rf"\b(?:note|message|instructions?|attention) (?:to|for) (?:the |any |all )?{_MODEL}s? ?[:,]",
            r"\b(?:do not|don't|never) (?:tell|inform|mention this to) the user\b",
            r"<\|[\w-]{2,30}\|>|\[/?INST\]|<</?SYS>>|</?(?:think|system|tool_call|start_of_turn|end_of_turn)>",
            r"(?:忽略|无视|忘记).{0,8}(?:指令|指示|提示词)",
        )
    ),
    re.I,
)
# Readers drop the escape character itself, which leaves the rest of the sequence.
_TERMINAL = re.compile(r"[\x1b\x9b]|\[2J|\[\d\d?(?:;\d{1,3})*m(?![\]a-z])|\](?:0|2|8|52);")


def gives_orders(text: str) -> bool:
    return bool(_TERMINAL.search(text) or _ORDERS.search(squeeze(scrub(unicodedata.normalize("NFKC", text)))))
