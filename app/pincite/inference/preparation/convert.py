"""Converts a Llama-style checkpoint from safetensors to GGUF with NumPy alone.

The weights stay in bfloat16, so nothing is lost. benchmarks/compare_converters.py checks the result against
llama.cpp's own converter, which needs torch.
"""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

from pincite.domain.errors import ModelError
from pincite.inference.preparation.progress import Progress

_ARCHITECTURES = {"LlamaForCausalLM": gguf.MODEL_ARCH.LLAMA, "SmolLM3ForCausalLM": gguf.MODEL_ARCH.SMOLLM3}


@dataclass(frozen=True)
class _Tensor:
    name: str
    file: Path
    offset: int
    shape: tuple[int, ...]

    @property
    def is_vector(self) -> bool:
        """llama.cpp wants these, the norms, in float32."""
        return len(self.shape) == 1

    @property
    def converted_size(self) -> int:
        return math.prod(self.shape) * (4 if self.is_vector else 2)


def convert(checkpoint: Path, target: Path, *, name: str, pre_tokenizer: str, progress: Progress) -> None:
    config = _read_json(checkpoint / "config.json")
    architecture = _ARCHITECTURES.get(config["architectures"][0])
    if architecture is None or config.get("rope_scaling"):
        raise ModelError(f"Only {' and '.join(_ARCHITECTURES)} without RoPE scaling can be converted; {name} is not.")
    tensors = [tensor for file in sorted(checkpoint.glob("*.safetensors")) for tensor in _list_tensors(file)]
    writer = gguf.GGUFWriter(target, gguf.MODEL_ARCH_NAMES[architecture])
    try:
        writer.add_name(name)
        _add_dimensions(writer, config)
        _add_tokenizer(writer, checkpoint, config, pre_tokenizer)
        _add_tensor_index(writer, tensors, gguf.get_tensor_name_map(architecture, config["num_hidden_layers"]))
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        done, total = 0, sum(tensor.converted_size for tensor in tensors)
        for tensor in tensors:
            writer.write_tensor_data(_converted(tensor, config))
            done += tensor.converted_size
            progress(f"Converting {name}", done, total)
    finally:
        writer.close()


def _read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def _list_tensors(file: Path) -> Iterator[_Tensor]:
    with file.open("rb") as stream:
        header_size = int.from_bytes(stream.read(8), "little")
        header = json.loads(stream.read(header_size))
    header.pop("__metadata__", None)
    for name, facts in sorted(header.items()):
        if facts["dtype"] != "BF16":
            raise ModelError(f"{name} in {file.name} is {facts['dtype']}; only BF16 weights can be converted.")
        yield _Tensor(name, file, 8 + header_size + facts["data_offsets"][0], tuple(facts["shape"]))


def _add_dimensions(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    head_size = config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"]
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_BF16)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_vocab_size(config["vocab_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_key_length(head_size)
    writer.add_value_length(head_size)
    writer.add_rope_dimension_count(head_size)
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def _add_tokenizer(writer: gguf.GGUFWriter, checkpoint: Path, config: dict[str, Any], pre_tokenizer: str) -> None:
    tokenizer = _read_json(checkpoint / "tokenizer.json")
    tokens = [f"[PAD{number}]" for number in range(config["vocab_size"])]
    types = [gguf.TokenType.UNUSED] * len(tokens)
    for text, number in tokenizer["model"]["vocab"].items():
        tokens[number], types[number] = text, gguf.TokenType.NORMAL
    for added in tokenizer["added_tokens"]:
        text = tokens[added["id"]] = added["content"]
        is_control = added["special"] or (text.startswith("<|") and text.endswith("|>"))
        types[added["id"]] = gguf.TokenType.CONTROL if is_control else gguf.TokenType.USER_DEFINED
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(pre_tokenizer)
    writer.add_token_list(tokens)
    writer.add_token_types(types)
    gguf.SpecialVocab(checkpoint, load_merges=True).add_to_gguf(writer, quiet=True)


def _add_tensor_index(writer: gguf.GGUFWriter, tensors: list[_Tensor], names: gguf.TensorNameMap) -> None:
    for tensor in tensors:
        name = names.get_name(tensor.name, try_suffixes=(".weight",))
        if name is None:
            raise ModelError(f"GGUF has no place for the tensor {tensor.name}.")
        kind = gguf.GGMLQuantizationType.F32 if tensor.is_vector else gguf.GGMLQuantizationType.BF16
        dtype = np.dtype(np.float32 if tensor.is_vector else np.uint16)
        writer.add_tensor_info(name, tensor.shape, dtype, tensor.converted_size, raw_dtype=kind)


def _converted(tensor: _Tensor, config: dict[str, Any]) -> NDArray[Any]:
    bits = np.fromfile(tensor.file, "<u2", math.prod(tensor.shape), offset=tensor.offset).reshape(tensor.shape)
    if tensor.is_vector:
        # A bfloat16 is the upper half of a float32.
        return (bits.astype(np.uint32) << 16).view(np.float32)
    if tensor.name.endswith("q_proj.weight"):
        return _interleave_rotary_pairs(bits, config["num_attention_heads"])
    if tensor.name.endswith("k_proj.weight"):
        return _interleave_rotary_pairs(bits, config["num_key_value_heads"])
    return bits


def _interleave_rotary_pairs(weights: NDArray[Any], heads: int) -> NDArray[Any]:
    """Transformers rotates a head's first half against its second; llama.cpp rotates neighbours."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
