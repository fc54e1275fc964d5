import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from pincite.cli.models import register
from pincite.domain.errors import ModelError, ModelMissingError, UsageError
from pincite.inference import catalogue
from pincite.inference.chat import Prompt
from pincite.inference.models import load_chat, load_embedder, models_folder
from tests.inference.grammars import Grammar


@pytest.fixture
def command(capsys):
    def run(*arguments, status=0):
        parser = argparse.ArgumentParser()
        register(parser.add_subparsers())
        args = parser.parse_args(["models", *map(str, arguments)])
        assert args.run(args) == status
        output = capsys.readouterr().out
        return json.loads(output) if "--json" in arguments else output

    return run


def test_a_checkout_keeps_its_models_beside_the_source(monkeypatch):
    monkeypatch.delenv("PINCITE_MODELS", raising=False)
    assert models_folder() == Path(__file__).resolve().parents[2] / "models"


def test_a_missing_model_says_what_to_run(empty_models, tmp_path):
    with pytest.raises(ModelMissingError, match="pincite models fetch smollm3-3b"):
        load_chat("smollm3-3b", cache=tmp_path)
    with pytest.raises(ModelMissingError, match="pincite models fetch minilm-l6"):
        load_embedder("minilm-l6")
    with pytest.raises(ModelMissingError, match="pincite models import"):
        load_chat("another", cache=tmp_path)


def test_a_model_of_the_wrong_kind_is_refused(real_models, tmp_path):
    with pytest.raises(ModelError, match="is an embedder, not a chat model"):
        load_chat("minilm-l6", cache=tmp_path)


def test_naming_models_loads_no_native_library(real_models, tmp_path):
    script = """
import sys, pathlib, pincite.cli.main
assert not {"rich", "numpy", "msgspec"} & sys.modules.keys()
from pincite.inference.models import load_chat, load_embedder
assert load_chat("smollm2-135m", cache=pathlib.Path()).sha256 and load_embedder("minilm-l6").fingerprint
assert not {"llama_cpp", "onnxruntime", "urllib.request"} & sys.modules.keys()
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == 0


def test_the_list_shows_what_is_missing(empty_models, command):
    defaults = {model["name"]: model["status"] for model in command("list", "--json") if model["default"]}
    assert defaults == dict.fromkeys(["smollm3-3b", "minilm-l6", "clause-finder", "clause-reader"], "missing")
    assert "MB to fetch" in command("list")


def test_fetch_installs_the_defaults(hub, command, monkeypatch):
    files = {"model.onnx": b"weights", "tokenizer.json": b"{}"}
    entries = {"usual": hub.publish(files, default=True), "other": hub.publish(files)}
    monkeypatch.setattr(catalogue, "read_catalogue", lambda: entries)
    assert [(model["name"], model["status"]) for model in command("fetch", "--json")] == [("usual", "installed")]
    assert "already installed" in command("fetch", "usual")
    with pytest.raises(UsageError, match="Choose from usual, other"):
        command("fetch", "typo")


def test_an_imported_model_runs_within_its_own_context(empty_models, tiny_gguf, command, tmp_path):
    file = tiny_gguf()
    assert command("import", file, "--context-tokens", 100, "--json", "--skip-self-test")["name"] == "my-tiny"
    file.unlink()
    model = load_chat("my-tiny", threads=1, cache=tmp_path / "states")
    reply = model.generate(Prompt("Rules", (), "x" * 1000), max_tokens=1000, form=Grammar('root ::= "y"{500}'))
    assert model.context_tokens == 100
    assert reply.truncated
    assert 94 < reply.prompt_tokens + reply.output_tokens <= 100


def test_the_context_is_no_longer_than_the_models_own(empty_models, tiny_gguf, command, tmp_path):
    command("import", tiny_gguf(), "--skip-self-test")
    assert load_chat("my-tiny", cache=tmp_path).context_tokens == 256


def test_a_model_that_cannot_answer_is_not_imported(empty_models, tiny_gguf, tiny_checkpoint, command):
    roomy = json.loads(tiny_checkpoint["config.json"]) | {"max_position_embeddings": 4096}
    with pytest.raises(ModelError, match="fails the self-test"):
        command("import", tiny_gguf({"config.json": json.dumps(roomy).encode()}))
    assert not list(empty_models.glob("*/*"))


def test_damage_is_found(empty_models, tiny_gguf, command, tmp_path):
    command("import", tiny_gguf(), "--name", "mine", "--skip-self-test")
    weights = empty_models / "mine/model.gguf"
    weights.write_bytes(weights.read_bytes()[::-1])
    assert "checksum" in command("list", "--verify", status=1)
    with pytest.raises(ModelError, match="cannot read"):
        load_chat("mine", cache=tmp_path).count_tokens("Hi")
    os.truncate(weights, 100)
    with pytest.raises(ModelError, match=r"damaged: model\.gguf has 100 bytes"):
        load_chat("mine", cache=tmp_path)


@pytest.mark.parametrize(("size", "cause"), [(0, "not a GGUF"), (200, "cannot read"), (-5000, "llama.cpp cannot")])
def test_a_cut_file_is_not_imported(empty_models, tiny_gguf, command, size, cause):
    file = tiny_gguf()
    file.write_bytes(file.read_bytes()[:size])
    with pytest.raises(ModelError, match=cause):
        command("import", file)
    assert not list(empty_models.glob("*/*"))


def test_a_model_without_a_chat_template_is_not_imported(empty_models, tiny_gguf, command):
    with pytest.raises(ModelError, match="no chat template"):
        command("import", tiny_gguf({"tokenizer_config.json": b"{}"}))


@pytest.mark.parametrize("flags", [("--name", "../up"), ("--name", "smollm3-3b"), ("--context-tokens", 0)])
def test_bad_flags_are_refused(empty_models, tiny_gguf, command, flags):
    with pytest.raises(UsageError, match=flags[0]):
        command("import", tiny_gguf(), *flags)
