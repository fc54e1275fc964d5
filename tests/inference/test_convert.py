import json

import gguf
import numpy as np
import pytest

from pincite.domain.errors import ModelError
from pincite.inference.llama.vocabulary import Vocabulary


def source_bits(safetensors, name):
    size = int.from_bytes(safetensors[:8], "little")
    facts = json.loads(safetensors[8 : 8 + size])[name]
    start, end = facts["data_offsets"]
    return np.frombuffer(safetensors[8 + size :][start:end], "<u2").reshape(facts["shape"])


def test_weights_are_kept_exactly_with_rotary_halves_interleaved(tiny_gguf, tiny_checkpoint):
    tensors = {tensor.name: tensor.data for tensor in gguf.GGUFReader(tiny_gguf()).tensors}
    source = tiny_checkpoint["model.safetensors"]
    values = source_bits(source, "model.layers.0.self_attn.v_proj.weight")
    keys = source_bits(source, "model.layers.0.self_attn.k_proj.weight")
    assert tensors["blk.0.attn_v.weight"].tobytes() == values.tobytes()
    assert tensors["blk.0.attn_k.weight"][:4].tobytes() == keys[[0, 16, 1, 17]].tobytes()
    assert np.array_equal(tensors["output_norm.weight"].view("<u2")[1::2], source_bits(source, "model.norm.weight"))


def test_special_tokens_count_in_the_template_but_not_in_text(tiny_gguf):
    vocabulary = Vocabulary(tiny_gguf())
    assert vocabulary.tokenize_template("ab<|im_end|><think>") == [256, 257, 258]
    assert vocabulary.tokenize_text("ab<|im_end|><think>") == [256, *b"<|im_end|><think>"]


def test_an_unknown_architecture_is_refused(tiny_gguf):
    with pytest.raises(ModelError, match="Only LlamaForCausalLM"):
        tiny_gguf({"config.json": b'{"architectures": ["MambaForCausalLM"]}'})


def test_other_number_formats_are_refused(tiny_gguf, tiny_checkpoint):
    with pytest.raises(ModelError, match="only BF16"):
        tiny_gguf({"model.safetensors": tiny_checkpoint["model.safetensors"].replace(b'"BF16"', b'"F16" ')})
