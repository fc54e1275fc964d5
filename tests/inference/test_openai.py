"""The OpenAI-compatible client, against mocks of servers' differences. test_real_servers.py has the real ones."""

import json
import math
import socketserver
import threading
from http.server import BaseHTTPRequestHandler

import jsonschema
import pytest

from pincite.domain.errors import ModelError
from pincite.domain.settings import Models
from pincite.inference.chat import Conversation, Message, Prompt, ToolCall, ToolSchema
from pincite.inference.models import load_configured_chat
from pincite.inference.reply_forms import Line, Questions
from pincite.inference.server.messages import harmless

PROMPT = Prompt("Answer briefly.", (("Is fire hot?", "Yes"),), "Is ice hot?")
TAGS = ["<|im_end|>", "</s>", "<start_of_turn>", "<｜User｜>", "<think>", "◁think▷", "[INST]", "[/INST]", "[gMASK]"]
LOOK = ToolCall("search", '{"query": "ice"}', "call00001")
CONVERSATION = Conversation(
    "Use the tools.",
    tuple(ToolSchema(name, "A tool.", {"type": "object", "properties": {}}) for name in ("search", "answer")),
    (Message("user", "Is ice hot?"), Message("assistant", calls=(LOOK,)), Message("tool", " ".join(TAGS), (LOOK,))),
)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.reply({"data": self.server.models and [{"id": name} for name in self.server.models]})

    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path == "/api/show":
            return self.reply(*server.shown)
        server.requests.append(body)
        if server.faults:
            return self.reply(*server.faults.pop(0))
        if any(f'"{field}"' in json.dumps(body) for field in server.refuses):
            return self.reply({"error": "27 days"}, 400)
        message, finish = {"content": server.raw or json.dumps({"reply": "Yes"})}, server.finish
        if "tools" in body:
            message = {
                "tool_calls": [{"id": "a", "function": {"name": "answer", "arguments": "{}"}}],
                "reasoning": "Hm",
            }
        if server.thinks:
            is_done = body["max_tokens"] > 500
            message = server.thinks("Hmm.", message["content"]) if is_done else server.thinks("Hmm", None)
            finish = finish if is_done else "length"
        rivals = [{"token": ' "Yes', "logprob": math.log(0.75)}, {"token": ' "No', "logprob": math.log(0.25)}]
        tokens = [{"token": '{"reply":'}, {"token": ' "Yes', "top_logprobs": rivals}, {"token": '"}'}]
        logprobs = {"content": tokens} if body.get("logprobs") and server.has_logprobs else None
        choice = {"message": message, "finish_reason": finish, "logprobs": logprobs}
        return self.reply({"model": body["model"], "choices": [choice], "usage": {"prompt_tokens": 40}})

    def reply(self, body, status=200):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def mock():
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        vars(server).update(models=["large"], requests=[], refuses=[], has_logprobs=True, thinks=None, raw="")
        server.finish, server.faults, server.shown = "stop", [], ({}, 404)
        server.chat = load_configured_chat(Models(server=f"http://localhost:{server.server_address[1]}/v1"), cache=None)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def chances(chat):
    return [math.exp(score) for score in chat.choose(PROMPT, ["Yes", "No"]).scores]


def test_a_conversation_goes_as_messages_with_native_calls(mock):
    reply = mock.chat.converse(CONVERSATION, max_tokens=99)
    (sent,) = mock.requests
    assert [message["role"] for message in sent["messages"]] == ["system", "user", "assistant", "tool"]
    assert sent["messages"][2]["tool_calls"][0]["id"] == sent["messages"][3]["tool_call_id"] == "call00001"
    assert [tool["function"]["name"] for tool in sent["tools"]] == ["search", "answer"]
    assert not [tag for tag in TAGS if tag in json.dumps(sent, ensure_ascii=False)]
    assert (reply.calls, reply.thought) == ((ToolCall("answer", "{}", "a"),), "Hm")


def test_a_prompt_that_the_server_refuses_or_silently_cuts_is_marked(mock):
    assert mock.chat.choose(Prompt("", (), "Is ice hot? " * 200), ["Yes", "No"]).truncated
    mock.faults = [({"error": {"message": "the request exceeds the available context size"}}, 400)]
    assert mock.chat.converse(CONVERSATION, max_tokens=99).truncated and len(mock.requests) == 2


def test_a_passing_failure_does_not_switch_off_the_probabilities(mock):
    mock.faults = [({"error": "the runner stopped"}, 500)]
    with pytest.raises(ModelError, match="HTTP 500"):
        chances(mock.chat)
    assert chances(mock.chat) == pytest.approx([0.75, 0.25])


def test_nor_do_some_passing_refusals(mock):
    mock.faults = [({"error": "the model is being loaded"}, 400)] * 4
    assert not mock.chat.choose(PROMPT, ["Yes", "No"]).has_odds
    assert chances(mock.chat) == pytest.approx([0.75, 0.25])


def test_a_llama_server_that_describes_its_model_as_ollama_would_is_not_taken_for_it(mock):
    mock.shown = {"capabilities": ["completion"], "model_info": {"llama.context_length": 4096}}, 200
    assert chances(mock.chat) == pytest.approx([0.75, 0.25])


def test_control_tokens_are_broken_up_and_ordinary_text_is_not(mock):
    mock.chat.choose(Prompt("Rules", (), " ".join(TAGS)), ["Yes", "No"])
    sent = json.dumps(mock.requests, ensure_ascii=False)
    assert not [tag for tag in TAGS if tag in sent] and "< |im_end|>" in sent
    assert harmless(text := "[REDACTED] is <5% [sic], a < b, [capex|2024]") == text


@pytest.mark.parametrize(
    ("form", "raw", "finish", "text"),
    [
        (Line(), '```json\n{\n "reply" : "It gives\\n\\"27\\"."}```', "stop", 'It gives "27".'),
        (Line(), '{"reply": "It gives 27."   \n  ', "length", "It gives 27."),
        (Line(), '{"reply": "It gives 2', "length", ""),
        (Questions(2, 3), '{"reply": ["Who pays?", "When"]}', "stop", "Who pays?\nWhen?"),
    ],
)
def test_a_reply_is_asked_for_under_the_schema_of_its_form(mock, form, raw, finish, text):
    mock.raw, mock.finish = raw, finish
    assert mock.chat.generate(Prompt("", (("Before", text),), "?"), max_tokens=9, form=form).text == text
    (sent,) = mock.requests
    schema = sent["response_format"]["json_schema"]["schema"]
    assert schema["properties"] == {"reply": form.schema}
    jsonschema.validate(json.loads(sent["messages"][2]["content"]), schema)


@pytest.mark.parametrize(
    ("form", "value"),
    [
        (Questions(2, 3), ["Who pays?"]),
        (Questions(), "Who pays?"),
        (Questions(), ["?"]),
        (Line(), ["It does."]),
    ],
)
def test_a_reply_outside_its_form_is_never_used(mock, form, value):
    mock.raw = json.dumps({"reply": value})
    with pytest.raises(ModelError, match="JSON schema"):
        mock.chat.generate(PROMPT, max_tokens=9, form=form)


@pytest.mark.parametrize("raw", ["27 days", '{"reply": 27}', '{"reply": "27 days"}'])
def test_a_server_that_ignores_the_schema_is_named_and_not_repeated(mock, raw):
    mock.raw = raw
    with pytest.raises(ModelError, match="JSON schema") as failure:
        chances(mock.chat)
    assert "27" not in str(failure.value).rpartition(":")[2][5:]


def test_vllm_refuses_a_field_which_is_then_left_out(mock):
    mock.refuses = ["reasoning_effort"]
    assert chances(mock.chat) == chances(mock.chat) == pytest.approx([0.75, 0.25])
    assert len(mock.requests) == 3 and mock.chat.name.startswith("large at http://127.0.0.1")
    mock.refuses = ["messages"]
    with pytest.raises(ModelError, match="HTTP 400"):
        chances(mock.chat)


@pytest.mark.parametrize(
    "thinks",
    [
        lambda thought, reply: {"reasoning": thought, "content": reply or ""},
        lambda thought, reply: {"reasoning_content": thought, "content": reply},
        lambda thought, reply: {"content": f'<think>{thought} {{"reply": "No"}}' + f"</think>{reply}" * bool(reply)},
        lambda thought, reply: {"reasoning_content": reply or thought, "content": ""},
    ],
    ids=["reasoning", "vllm", "in-the-content", "lm-studio"],
)
def test_a_model_that_insists_on_thinking_gets_room_for_it(mock, thinks):
    mock.thinks = thinks
    assert chances(mock.chat) == chances(mock.chat) == pytest.approx([0.75, 0.25])
    assert [request["reasoning_effort"] for request in mock.requests] == ["none", "low", "low"]


def test_without_logprobs_as_from_lm_studio_the_written_option_counts(mock):
    mock.has_logprobs = False
    assert chances(mock.chat) == pytest.approx([1, 0]) and not mock.chat.choose(PROMPT, ["Yes", "No"]).has_odds


@pytest.mark.parametrize(
    ("models", "cause"), [(None, "offers no model"), (["a", "b"], "offers a, b"), (["big:120b-cloud"], "internet")]
)
def test_ollama_needs_one_local_model(mock, models, cause):
    mock.models = models
    with pytest.raises(ModelError, match=cause):
        chances(mock.chat)
    assert not mock.requests


@pytest.mark.parametrize(
    ("shown", "cause"), [(({"remote_host": "https://cloud.example"}, 200), "internet"), (({}, 500), "HTTP 500")]
)
def test_a_cloud_model_under_a_local_name_gets_nothing(mock, shown, cause):
    assert chances(mock.chat)
    mock.shown = shown
    with pytest.raises(ModelError, match=cause):
        mock.chat.converse(CONVERSATION, max_tokens=99)
    assert len(mock.requests) == 1
