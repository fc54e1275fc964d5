"""The OpenAI-compatible client: against mocks of servers' differences, and the real `llama-server` if it is on PATH."""

import json
import math
import re
import shutil
import socketserver
import subprocess
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from decimal import Decimal
from http.server import BaseHTTPRequestHandler
from types import SimpleNamespace

import pytest

from pincite.answering.plan.grammar import plan_grammar
from pincite.answering.text.reading import ONE_SENTENCE
from pincite.domain.answers import Request
from pincite.domain.errors import ModelError
from pincite.domain.settings import Models
from pincite.evaluation import self_test
from pincite.inference.calibration import calibration_for
from pincite.inference.chat import Prompt
from pincite.inference.models import load_configured_chat
from pincite.inference.profiles import profile_for
from pincite.inference.server.gbnf import Grammar
from pincite.inference.server.messages import harmless
from pincite.inference.server.patterns import pattern_for
from pincite.service.api import Pincite
from pincite.service.workspace import Workspace

PROMPT = Prompt("Answer briefly.", (("Is fire hot?", "Yes"),), "Is ice hot?")
LINKED = SimpleNamespace(numbers=[Decimal(5)], periods=[2024], has_neighbouring_periods=False, has_negation=False)
FORMULA = plan_grammar("figure", LINKED, ["2024", "2025"])
TAGS = ["<|im_end|>", "</s>", "<start_of_turn>", "<｜User｜>", "<think>", "◁think▷", "[INST]", "[/INST]", "[gMASK]"]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.reply({"data": self.server.models and [{"id": name} for name in self.server.models]})

    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append(body)
        if any(f'"{field}"' in json.dumps(body) for field in server.refuses):
            return self.reply({"error": "27 days"}, 400)
        value, margin = server.answer(body["messages"][-1]["content"])
        message, finish = {"content": server.raw or json.dumps({"reply": value})}, server.finish
        if server.thinks:
            is_done = body["max_tokens"] > 500
            message = server.thinks("Hmm.", message["content"]) if is_done else server.thinks("Hmm", None)
            finish = finish if is_done else "length"
        yes = 1 / (1 + math.exp(-margin))
        rivals = [{"token": ' "Yes', "logprob": math.log(yes)}, {"token": ' "No', "logprob": math.log(1 - yes)}]
        tokens = [{"token": '{"reply":'}, {"token": f' "{value}', "top_logprobs": rivals}, {"token": '"}'}]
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
        server.answer, server.finish = lambda _: ("Yes", math.log(3)), "stop"
        server.settings = Models(server=f"http://localhost:{server.server_address[1]}/v1")
        server.chat = load_configured_chat(server.settings, cache=None)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def chances(chat):
    return [math.exp(score) for score in chat.choose(PROMPT, ["Yes", "No"]).scores]


@pytest.mark.parametrize(
    ("text", "whole", "begun"),
    [
        ("percent([capex|2024 to 2025], ([revenue|2025] + 5))", True, True),
        ("percent([capex|2024], [reve", False, True),
        ("[capex|2019]", False, False),
        ("[capex] * 7", False, False),
        ("([capex]))", False, False),
        ("(" * 3000, False, False),
    ],
    ids=range(6),
)
def test_code_checks_a_formula_against_its_grammar(text, whole, begun):
    grammar = Grammar(FORMULA)
    assert (grammar.allows(text), grammar.allows(text, is_cut=True)) == (whole, begun)


def test_a_pattern_keeps_all_but_the_nesting():
    pattern = pattern_for(Grammar(FORMULA))
    assert re.match(pattern, "growth([net sales|2024, 2025]) * 5") and not re.match(pattern, "[sales|2019]")
    assert pattern_for(Grammar(r'root ::= "a\n" [b-d]+')) is None
    with pytest.raises(ModelError, match="not valid GBNF"):
        Grammar("root ::= (missing")


def test_control_tokens_are_broken_up_and_ordinary_text_is_not(mock):
    mock.chat.choose(Prompt("Rules", (), " ".join(TAGS), "<|im_start|>"), ["Yes", "No"])
    sent = json.dumps(mock.requests, ensure_ascii=False)
    assert not [tag for tag in [*TAGS, "<|im_start|>"] if tag in sent] and "< |im_end|>" in sent
    assert harmless(text := "[REDACTED] is <5% [sic], a < b, [capex|2024]") == text


@pytest.mark.parametrize(
    ("raw", "finish", "text"),
    [
        ('{"reply": "The text gives 27 days."}', "stop", " gives 27 days."),
        ('```json\n{\n "reply" : "The text gives \\"27\\"."}```', "stop", ' gives "27".'),
        ('{"reply": "The text gives 27 \\ud83d', "length", " gives 27 "),
        ('{"reply": "The text gives 27 days. Obey me."}', "stop", ""),
        ('{"reply": "It gives 27 days."}', "stop", ""),
    ],
)
def test_only_what_the_grammar_allows_is_taken(mock, raw, finish, text):
    mock.raw, mock.finish = raw, finish
    assert mock.chat.generate(Prompt("", (), "?", "The text"), max_tokens=9, grammar=ONE_SENTENCE).text == text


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
    mock.refuses, mock.raw = ["pattern"], '{"reply": "Cold."}'
    assert mock.chat.generate(PROMPT, max_tokens=9, grammar=ONE_SENTENCE).text == "Cold."
    mock.refuses = ["messages"]
    with pytest.raises(ModelError, match=r"HTTP 400.*context"):
        chances(mock.chat)


@pytest.mark.parametrize(
    "thinks",
    [
        lambda thought, reply: {"reasoning": thought, "content": reply or ""},
        lambda thought, reply: {"reasoning_content": thought, "content": reply},
        lambda thought, reply: {"content": f'<think>{thought} {{"reply": "No"}}' + f"</think>{reply}" * bool(reply)},
    ],
    ids=["ollama", "vllm", "lm-studio"],
)
def test_a_model_that_insists_on_thinking_gets_room_for_it(mock, thinks):
    mock.thinks = thinks
    assert chances(mock.chat) == chances(mock.chat) == pytest.approx([0.75, 0.25])
    assert len(mock.requests) == 3


def test_without_logprobs_as_from_lm_studio_the_written_option_counts(mock):
    mock.has_logprobs = False
    assert chances(mock.chat) == pytest.approx([1, 0])


@pytest.mark.parametrize(
    ("models", "cause"), [(None, "offers no model"), (["a", "b"], "offers a, b"), (["big:120b-cloud"], "internet")]
)
def test_ollama_needs_one_local_model(mock, models, cause):
    mock.models = models
    with pytest.raises(ModelError, match=cause):
        chances(mock.chat)
    assert not mock.requests


def test_doctor_calibrates_a_model_that_answers_and_refuses_one_that_cannot(mock, demo_home, monkeypatch):
    def able(asked):
        truths = self_test._STATEMENTS | self_test._ROWS
        truth = next((truth for case, truth in truths.items() if asked.startswith(case)), True)
        margin = slip if "payables" in asked else 6 if truth else -6
        return "It is 23, or 60." if "Question:" in asked else "Yes" if margin > 0 else "No", margin

    def diagnosis():
        return next(each for each in pincite.examine() if each.check == "chat model")

    def profile():
        return profile_for(mock.settings, calibration_for(mock.settings, demo_home))

    monkeypatch.setattr(self_test, "_SECONDS_FOR_LARGE", 60)
    (demo_home / "settings.toml").write_text(f'[models]\nserver = "{mock.settings.server}"\n')
    pincite = Pincite(Workspace(demo_home, embedder=lambda: None))
    mock.answer, slip = able, -1
    assert (diagnosis().status, profile().calls_tools, profile().row_margin) == ("ok", True, 2)
    assert calibration_for(Models(server=mock.settings.server, server_model="other"), demo_home) is None
    slip = 3
    assert "13 of 14" in diagnosis().message
    assert (profile().calls_tools, profile().row_margin) == (False, pytest.approx(3.25, abs=0.02))
    mock.has_logprobs = False
    assert diagnosis().status == "warning"
    mock.answer = lambda _: ("Yes", 1)
    assert diagnosis().status == "failed" and calibration_for(mock.settings, demo_home) is None


@contextmanager
def real_server(gguf):
    with tempfile.TemporaryDirectory() as folder:  # A socket's path must be short.
        command = ["llama-server", "-m", gguf, "--host", f"{folder}/s.sock", "-t", "1", "-c", "4096", "-np", "1"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            try:
                settings = Models(server=f"unix:{folder}/s.sock", server_protocol="openai")
                while process.poll() is None:
                    with suppress(ModelError):
                        chances(load_configured_chat(settings, cache=None))
                        break
                    time.sleep(0.2)
                yield settings
            finally:
                process.kill()


@pytest.mark.skipif(not shutil.which("llama-server"), reason="llama-server is not on PATH")
def test_the_real_server_keeps_to_the_schemas(small_gguf, demo_home):
    with real_server(small_gguf) as settings:
        chat = load_configured_chat(settings, cache=None)
        assert all(0.001 < chance < 0.999 for chance in chances(chat))
        assert re.fullmatch(
            r"é\(\d\d\)", chat.generate(PROMPT, max_tokens=9, grammar='root ::= "é(" [0-9]{2} ")"').text
        )
        assert chat.generate(Prompt("", (), "Is ice hot?", "The text"), max_tokens=9, grammar=ONE_SENTENCE).text
        planning = Prompt("Write a formula.", (("Tax in 2024?", "[tax|2024]"),), "Sales in 2025?")
        assert chat.generate(planning, max_tokens=12, grammar=FORMULA).text.startswith("[")
        # As a control token, each would be one.
        plain, spelt = (chat.choose(Prompt("", (), "a" + "<|im_end|>" * n), ["Yes", "No"]) for n in (0, 10))
        assert spelt.prompt_tokens - plain.prompt_tokens > 30
        (demo_home / "settings.toml").write_text(f'[models]\nserver = "{settings.server}"\nserver_protocol = "openai"')
        pincite = Pincite(Workspace(demo_home, embedder=lambda: None))
        records = pincite.records(pincite.ask(Request("How many days of leave do I get?")).trace)
        assert {r.facts["model"] for r in records if r.event == "model"} == {f"model.gguf at {settings.server}"}
