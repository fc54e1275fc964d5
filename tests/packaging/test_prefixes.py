import shutil

from bundle.prefixes import write_prefixes

from pincite.inference.catalogue import read_catalogue
from pincite.inference.chat import Prompt
from pincite.inference.models import load_chat
from pincite.inference.preparation.staging import link_or_copy
from tests.inference.conftest import REAL_MODELS

MODEL = "smollm2-135m"
CAPITAL = Prompt("Name the capital.", (("Capital of Spain?", "Madrid"),), "Capital of France?")


def test_neither_kind_of_kernel_reads_a_prefix_that_came_in_the_bundle(tmp_path, monkeypatch):
    def built_for(instructions):
        monkeypatch.setattr("llama_cpp.llama_print_system_info", lambda: instructions)

    monkeypatch.setenv("PINCITE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PINCITE_MODELS", str(tmp_path / "models"))
    (model := tmp_path / "models" / MODEL).mkdir(parents=True)
    for file in ("manifest.json", "model.gguf"):
        link_or_copy(REAL_MODELS / MODEL / file, model / file)
    built_for(b"AVX512_BF16 = 1")
    context_tokens = read_catalogue()[MODEL].context_tokens
    write_prefixes(model, context_tokens, [CAPITAL, Prompt("A prompt that the next release drops.", (), "")])
    shutil.rmtree(model / "prefixes")
    write_prefixes(model, context_tokens, [CAPITAL])
    assert len(list((model / "prefixes").iterdir())) == 2

    for instructions in (b"AVX2 = 1", b"AVX512_BF16 = 1"):
        built_for(instructions)
        reply = load_chat(MODEL, threads=1, cache=tmp_path / "own").choose(CAPITAL, ["Rome", "Paris"])
        assert (reply.text, reply.prefix_tokens) == ("Paris", 0)
