"""The real `llama-server` and `ollama`, each if it is on PATH, with the test model and two tiny ones."""

import math
import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager, suppress

import pytest
from msgspec.structs import replace

from pincite.answering.loop.agent import ANSWER
from pincite.answering.tools.registry import TOOLS
from pincite.domain.errors import ModelError
from pincite.domain.settings import Models
from pincite.inference.chat import Conversation, Message, Prompt, ToolCall
from pincite.inference.models import load_configured_chat
from pincite.inference.reply_forms import Option, Questions
from tests.inference.architectures import RULES, SIZES, write_model

PROMPT = Prompt("Answer briefly.", (("Is fire hot?", "Yes"),), "Is ice hot?")
ASKING = Prompt("Ask two questions.", (("Spain", "Where is Spain?\nHow big is Spain?"),), "France")
LOOK = (ToolCall("search", '{"query": "ice"}', "call00001"),)
CONVERSATION = Conversation(
    "Use the tools.",
    (TOOLS["search"].schema, TOOLS["amendments"].schema, ANSWER.schema),
    (Message("user", "Is ice hot?"), Message("assistant", calls=LOOK), Message("tool", "[p1] Ice is cold.", LOOK)),
)
JINJA = (
    "{% if tools %}<|im_start|>system\n{{ tools | tojson }}<|im_end|>\n{% endif %}"
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}{% for c in m.tool_calls or [] %}"
    '<tool_call>{"name": "{{ c.function.name }}", "arguments": {{ c.function.arguments | tojson }}}</tool_call>'
    "{% endfor %}<|im_end|>\n{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)
GO = (
    "{{ if .Tools }}<|im_start|>system\n{{ .Tools }}<|im_end|>\n{{ end }}"
    "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}{{ if .ToolCalls }}<tool_call>{{ range .ToolCalls }}"
    '{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}{{ end }}</tool_call>{{ end }}'
    "<|im_end|>\n{{ end }}<|im_start|>assistant\n"
)


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return f"127.0.0.1:{probe.getsockname()[1]}"


@contextmanager
def running(command, attempt, environment=None):
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=environment) as process:
        try:
            for _ in range(300):
                with suppress(ModelError, subprocess.CalledProcessError):
                    attempt()
                    break
                time.sleep(0.2)
            yield
        finally:
            process.terminate()


@contextmanager
def llama_server(gguf, _):
    address = free_address()
    host, port = address.split(":")
    command = ["llama-server", "-m", gguf, "--host", host, "--port", port, "-t", "1", "-c", "2048", "-np", "1"]
    clients = [load_configured_chat(Models(server=f"http://{address}{path}"), cache=None) for path in ("/v1", "")]
    with running([*command, "--chat-template", JINJA, "--jinja"], lambda: clients[1].count_tokens("Ready?")):
        yield clients


@contextmanager
def ollama(gguf, folder):
    address = free_address()
    environment = os.environ | {"OLLAMA_HOST": address, "HOME": str(folder), "OLLAMA_NO_CLOUD": "1"}
    environment["OLLAMA_CONTEXT_LENGTH"] = "256"
    (folder / "Modelfile").write_text(f'FROM {gguf}\nPARAMETER num_thread 1\nTEMPLATE """{GO}"""\n')
    create = ["ollama", "create", "tiny", "-f", folder / "Modelfile"]
    with running(["ollama", "serve"], lambda: subprocess.run(create, env=environment, check=True), environment):
        settings = Models(server=f"http://{address}/v1", server_model="tiny", server_context_tokens=2048)
        yield [load_configured_chat(settings, cache=None)]


@pytest.fixture(scope="module", params=[llama_server, ollama])
def chats(request, small_gguf, tmp_path_factory):
    if not shutil.which(program := request.param.__name__.replace("_", "-")):
        pytest.skip(f"{program} is not on PATH")
    with request.param(small_gguf, tmp_path_factory.mktemp(program)) as clients:
        yield clients


def test_a_choice_has_probabilities_and_a_reply_keeps_to_its_form(chats):
    for chat in chats:
        assert all(0.001 < math.exp(score) < 0.999 for score in chat.choose(PROMPT, ["Yes", "No"]).scores)
        assert chat.generate(PROMPT, max_tokens=9, form=Option(("Hot é", "Cold"))).text in ("Hot é", "Cold")
    asked = chats[0].generate(ASKING, max_tokens=60, form=Questions(2, 2)).text
    assert [line[-1] for line in asked.splitlines()] == ["?", "?"]


def test_a_documents_control_tokens_are_plain_text(chats):
    for chat in chats:
        plain, spelt = (chat.choose(Prompt("", (), "a" + "<|im_end|>" * n), ["Yes", "No"]) for n in (0, 10))
        assert spelt.prompt_tokens - plain.prompt_tokens > 30


def test_the_whole_conversation_and_its_tools_are_read(chats):
    for chat in chats * 2:  # What a server has kept from the last call must still count as read.
        reply = chat.converse(CONVERSATION, max_tokens=9)
        assert not reply.truncated and reply.context_used > 400 and reply.output_tokens


@pytest.mark.parametrize("pages", [1, 6])
def test_a_prompt_that_does_not_fit_is_not_answered(chats, pages):
    long = (Message("assistant", calls=LOOK), Message("tool", "ice " * (2400 // pages), LOOK)) * pages
    for chat in chats:
        assert chat.converse(replace(CONVERSATION, messages=(*CONVERSATION.messages, *long)), max_tokens=9).truncated
        assert chat.choose(replace(PROMPT, user="ice " * 2400), ["Yes", "No"]).truncated


@pytest.mark.parametrize("architecture", SIZES)
def test_what_the_server_read_before_does_not_change_its_scores(architecture, tmp_path):
    if not shutil.which("llama-server"):
        pytest.skip("llama-server is not on PATH")
    long = Prompt(RULES, (("Is fire hot, or is it cold, or is it something else again?", "Yes"),), "Ice?")
    short = Prompt(RULES, (), "Ice?")
    with llama_server(write_model(architecture, tmp_path / "model.gguf"), None) as (_, chat):
        fresh, other, again = (chat.choose(prompt, list("YNQZ")).scores for prompt in (short, long, short))
    assert again == pytest.approx(fresh, abs=0.01) != other
