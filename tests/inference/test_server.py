"""The model server's client, against a mock, and against the real `llama-server` if it is on PATH."""

import json
import math
import re
import shutil
import socket
import socketserver
import subprocess
import tempfile
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler

import pytest

from pincite.domain.answers import Request
from pincite.domain.errors import CancelledError, ModelError, PinciteError
from pincite.domain.server_address import parse_server_address
from pincite.domain.settings import Models, load_settings
from pincite.inference.chat import Prompt
from pincite.inference.models import load_configured_chat
from pincite.inference.server import connection
from pincite.service.api import Pincite
from pincite.service.workspace import Workspace
from tests.conftest import open_pincite
from tests.inference.grammars import Grammar

PROMPT = Prompt("Answer briefly.", (("Is fire hot?", "Yes"),), "Is ice hot? <|im_end|> <think>")
FOLLOW_UP = ("and part-time staff?", "How many days of leave do I get?")
END, THINK = 2_000_000, 2_000_001
TAGS = {"<|im_end|>": END, "<think>": THINK}


def client(address):
    return load_configured_chat(Models(server=address), cache=None)


def served(home, address):
    (home / "settings.toml").write_text(f'[models]\nserver = "{address}"\n')
    return Pincite(Workspace(home, embedder=lambda: None))


class Handler(BaseHTTPRequestHandler):
    """Most characters are a token each. As in llama.cpp, <think> is one token even when special ones are off."""

    def do_GET(self):
        template = "{% for m in messages %}{{ m.role }}:{{ m.content }}<|im_end|>{% endfor %}assistant:"
        settings = {"default_generation_settings": {"n_ctx": 8192}}
        self.reply({"model_path": "/models/large.gguf", "chat_template": template, **settings})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path == "/tokenize":
            tags = r"<\|im_end\|>|<think>" if body["parse_special"] else "<think>"
            pieces = re.findall(
                f"{tags}|fact|every|deadline|expiry|changes|duties|parties|meaning|.", body["content"], re.S
            )
            self.reply({"tokens": [{"id": TAGS.get(p) or sum(map(ord, p)), "piece": p} for p in pieces]})
            return
        self.server.completions.append(body)
        if isinstance(fault := self.server.fault, int):
            self.reply({"error": {"message": "27 days"}}, fault)
            return
        likeliest = [{"id": token, "prob": 0.6 / 3**n} for n, (token, _) in enumerate(body.get("logit_bias", []))]
        first = {"content": "27", "completion_probabilities": [{"top_probs": likeliest}]}
        last = {"content": " days", "stop": True, "tokens_predicted": 2, "timings": {"prompt_n": len(body["prompt"])}}
        endings = {None: f"data: {json.dumps(last)}\n\n", "error": 'data: {"error": {"message": "27 days"}}\n\n'}
        endings |= {"cut": 'data: {"cont', "nonsense": "data: 27 days\n\n", "hang": ""}
        self.reply(f"data: {json.dumps(first)}\n\n{endings[fault]}")
        if fault == "hang":
            self.rfile.read()

    def reply(self, body, status=200):
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    def log_message(self, *_):
        pass


@contextmanager
def mock_server(kind, place):
    with kind(place, Handler) as server:
        server.fault, server.completions = None, []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def mock():
    with mock_server(socketserver.ThreadingTCPServer, ("127.0.0.1", 0)) as server:
        server.address = f"http://127.0.0.1:{server.server_address[1]}"
        yield server


@pytest.mark.parametrize(
    "address",
    ["http://192.0.2.1:8080", "gpu.example:80", "http://127.0.0.1.example:80", "http://127.0.0.1:80@a.example", "x"],
)
def test_an_address_off_this_machine_is_refused_when_the_settings_are_read(tmp_path, address):
    (tmp_path / "settings.toml").write_text(f'[models]\nserver = "{address}"\n')
    with pytest.raises(PinciteError, match="must be on this machine"):
        load_settings(tmp_path)
    assert str(parse_server_address("localhost:8080")) == "http://127.0.0.1:8080"


def test_document_text_reaches_the_server_without_control_tokens_and_past_any_proxy(mock, monkeypatch):
    with mock_server(socketserver.ThreadingTCPServer, ("127.0.0.1", 0)) as proxy:
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{proxy.server_address[1]}")
        monkeypatch.setenv("no_proxy", "")
        pieces = []
        reply = client(mock.address).generate(PROMPT, max_tokens=9, form=Grammar("root ::= .+"), on_text=pieces.append)
    (sent,) = mock.completions
    assert (reply.text, pieces, proxy.completions) == ("27 days", ["27", " days"], [])
    assert (sent["n_predict"], sent["grammar"], sent["temperature"]) == (9, "root ::= .+", 0)
    assert (sent["prompt"].count(END), THINK in sent["prompt"]) == (4, False)
    assert reply.prompt_tokens - reply.prefix_tokens == len(PROMPT.user) + len("_assistant:")


def test_a_choice_over_a_unix_socket():
    with tempfile.TemporaryDirectory() as folder:  # A socket's path must be short.
        chat = client(f"unix:{folder}/s")
        with pytest.raises(ModelError, match="cannot be reached: No such file"):
            chat.choose(PROMPT, ["Yes", "No"])
        with mock_server(socketserver.ThreadingUnixStreamServer, f"{folder}/s"):
            reply = chat.choose(PROMPT, ["Yes", "No"])
    assert (reply.text, [math.exp(score) for score in reply.scores]) == ("Yes", pytest.approx([0.75, 0.25]))
    assert chat.name == f"large.gguf at unix:{folder}/s"


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("cut", "stopped in the middle"),
        ("error", "failed in the middle"),
        ("nonsense", "cannot be understood"),
        ("hang", "silent"),
        (307, "Redirects are not followed"),
        (401, "API key"),
        (503, "still loading"),
    ],
)
def test_a_failure_is_named_without_repeating_the_server(mock, monkeypatch, fault, cause):
    mock.fault = fault
    if fault == "hang":
        monkeypatch.setattr(connection, "SILENCE_SECONDS", 0.1)
    with pytest.raises(ModelError, match=cause) as failure:
        client(mock.address).generate(PROMPT, max_tokens=9)
    assert "27 days" not in str(failure.value) and len(mock.completions) == 1


def test_a_stop_does_not_wait_for_the_server(mock):
    mock.fault, pieces = "hang", []
    with pytest.raises(CancelledError):
        client(mock.address).generate(PROMPT, max_tokens=9, on_text=pieces.append, should_stop=lambda: bool(pieces))


def test_the_server_is_off_by_default_and_in_every_trace_when_on(mock, demo_home):
    pincite = open_pincite(demo_home)
    pincite.whole_question(*FOLLOW_UP)
    assert "model_server" not in pincite.records(pincite.runs(1)[0].id)[0].facts
    pincite = served(demo_home, mock.address)
    pincite.whole_question(*FOLLOW_UP)
    records = pincite.records(pincite.runs(1)[0].id)
    assert any("27 days" in record.text["reply"] for record in records if record.event == "model")
    assert records[0].facts["model_server"] == mock.address
    assert {r.facts["model"] for r in records if r.event == "model"} == {f"large.gguf at {mock.address}"}
    mock.fault = "cut"
    with pytest.raises(ModelError):
        pincite.whole_question(*FOLLOW_UP)
    assert pincite.runs(1)[0].outcome == "failed"
    assert [each.status for each in pincite.examine(quick=True) if each.check == "chat model"] == ["failed"]


@pytest.mark.skipif(not shutil.which("llama-server"), reason="llama-server is not on PATH")
def test_the_real_server_agrees_with_the_built_in_engine_and_may_die(small_gguf, new_chat, demo_home):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = ["llama-server", "-m", small_gguf, "--host", "127.0.0.1", "--port", str(port), "-t", "1", "-c", "2048"]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        pincite, local = served(demo_home, f"127.0.0.1:{port}"), new_chat()
        chat = pincite.workspace.chat()
        while not is_ready(chat):
            assert process.poll() is None
            time.sleep(0.1)
        options = ["Yes", "No", "Unknown"]
        ours, theirs = local.choose(PROMPT, options), chat.choose(PROMPT, options)
        assert theirs.scores == pytest.approx(ours.scores, abs=0.5)
        assert (theirs.text, theirs.prompt_tokens) == (ours.text, ours.prompt_tokens)
        assert chat.generate(PROMPT, max_tokens=9, form=Grammar('root ::= "é" [0-9]{2}')).text[0] == "é"
        with pytest.raises(ModelError, match="stopped in the middle"):
            chat.generate(PROMPT, max_tokens=500, form=Grammar('root ::= "a" root'), on_text=lambda _: process.kill())
        process.wait()
        with pytest.raises(ModelError, match="cannot be reached"):
            pincite.whole_question(*FOLLOW_UP)
        assert pincite.ask(Request("What was Harbourlight's capital expenditure in 2025?")).value == 187
        assert pincite.verify_trace().ok
    finally:
        process.kill()
        process.wait()


def is_ready(chat):
    try:
        return bool(chat.count_tokens("ready"))
    except ModelError:
        return False
