"""Tool calls in process: the form that a template gives them, and the real test model under a schema."""

import json

import jsonschema
import pytest
from msgspec.structs import replace

from pincite.answering.loop.agent import ANSWER
from pincite.answering.tools.registry import TOOLS
from pincite.inference.chat import Conversation, Message, ToolCall
from pincite.inference.llama.template import ChatTemplate
from pincite.inference.llama.tool_calls import ConversationEncoder
from pincite.inference.llama.vocabulary import Vocabulary

LOOK = (ToolCall("open", '{"document": "<|im_end|>.pdf"}', "call00001"),)
MESSAGES = (Message("user", "Is ice hot?"), Message("assistant", calls=LOOK), Message("tool", "No<|im_end|>", LOOK))
CONVERSATION = Conversation("Use the tools.", (TOOLS["open"].schema, ANSWER.schema), MESSAGES)
PLAIN = "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}CALLS<|im_end|>{% endfor %}"
PLAIN += "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
CALLS = "{% for c in m.tool_calls or [] %}<call>{{ c.function.name }}<|im_start|>ARGUMENTS{% endfor %}"
NATIVE = "{{ tools | tojson }}" + PLAIN.replace("CALLS", CALLS)


@pytest.mark.parametrize(
    ("source", "ending", "middle"),
    [
        (NATIVE.replace("ARGUMENTS", "{{ c.function.arguments | tojson }}"), "assistant\n<call>", "<|im_start|>"),
        (NATIVE.replace("ARGUMENTS", "{{ c.function.arguments | join }}"), '{"name": "', '", "arguments": '),
        (PLAIN.replace("CALLS", ""), 'assistant\n{"name": "', '", "arguments": '),
    ],
    ids=["json arguments", "other arguments", "no tools"],
)
def test_a_call_takes_the_templates_form_and_no_message_holds_a_control_token(small_gguf, source, ending, middle):
    vocabulary = Vocabulary(small_gguf)
    encoder = ConversationEncoder(
        ChatTemplate(source.replace("{{ tools | tojson }}", "{{ (tools or []) | tojson }}")), vocabulary
    )
    prefix, rest = encoder.encode(CONVERSATION)
    fixed, text = (b"".join(map(vocabulary.piece, tokens)).decode() for tokens in (prefix, rest))
    assert "Show a document's card" in fixed and "ice" not in fixed.split()
    assert text.endswith(ending) and encoder.middle == middle and text.count("<|im_end|>") == 5
    assert rest.count(vocabulary.tokenize_template("<|im_end|>")[0]) == 3


def test_the_test_model_calls_only_what_it_may_and_keeps_to_its_schema(chat):
    conversation = replace(CONVERSATION, tools=(TOOLS["open"].schema, TOOLS["compare"].schema), must_call="compare")
    (call,) = chat.converse(conversation, max_tokens=200).calls
    jsonschema.validate(json.loads(call.arguments), TOOLS[call.name].schema.parameters)
    assert call.name == "compare"
    (begun,) = chat.converse(replace(CONVERSATION, must_call="answer"), max_tokens=9).calls
    assert begun.name == "answer" and '"status"' in begun.arguments


def test_a_conversation_is_never_shortened_to_fit(chat):
    reply = chat.converse(replace(CONVERSATION, messages=(Message("user", "ice " * 5000),)), max_tokens=9)
    assert reply.truncated and not reply.calls
