"""Tiny sliding-window and recurrent models with random weights."""

import gguf
import numpy as np
from gguf.vocab import bytes_to_unicode

WIDTH, TOKENS = 64, 258
LAYERS = 6
"""Every sixth layer of Gemma 3 sees the whole context, and llama-server needs one that does."""
ATTENTION = {f"attn_{name}": (WIDTH, WIDTH) for name in ("q", "k", "v", "output")}
ATTENTION |= {f"ffn_{name}": (WIDTH, WIDTH) for name in ("gate", "up", "down")}
ATTENTION |= {f"{name}_norm": (WIDTH,) for name in ("attn", "post_attention", "ffn", "post_ffw")}
ATTENTION |= {"attn_q_norm": (32,), "attn_k_norm": (32,)}
RECURRENT = {"attn_norm": (WIDTH,), "ssm_in": (256, WIDTH), "ssm_conv1d": (128, 4), "ssm_conv1d.bias": (128,)}
RECURRENT |= {"ssm_x": (36, 128), "ssm_dt": (128, 4), "ssm_dt.bias": (128,), "ssm_out": (WIDTH, 128)}
RECURRENT |= {"ssm_a": (128, 16), "ssm_d": (128,)}
SIZES = {
    "gemma3": {"feed_forward_length": WIDTH, "attention.head_count": 2, "attention.sliding_window": 16},
    "mamba": {"ssm.conv_kernel": 4, "ssm.inner_size": 128, "ssm.state_size": 16, "ssm.time_step_rank": 4},
}
RULES = "Say whether the text supports the statement, and think of every exception. " * 2


def write_model(architecture, path):
    random = np.random.default_rng(0)
    writer = gguf.GGUFWriter(path, architecture)
    for key, value in (
        SIZES[architecture] | {"context_length": 1024, "embedding_length": WIDTH, "block_count": LAYERS}
    ).items():
        writer.add_uint32(f"{architecture}.{key}", value)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list([*bytes_to_unicode().values(), "ab", "<|im_end|>"])
    writer.add_token_types([gguf.TokenType.NORMAL] * (TOKENS - 1) + [gguf.TokenType.CONTROL])
    writer.add_token_merges(["a b"])
    writer.add_eos_token_id(TOKENS - 1)
    writer.add_chat_template("{% for m in messages %}{{ m.role }}: {{ m.content }}<|im_end|>{% endfor %}assistant:")
    layer = ATTENTION if architecture == "gemma3" else RECURRENT
    shapes = {f"blk.{n}.{name}": shape for n in range(LAYERS) for name, shape in layer.items()}
    for name, shape in (shapes | {"token_embd": (TOKENS, WIDTH), "output_norm": (WIDTH,)}).items():
        values = np.ones(shape) if name.endswith("norm") else random.standard_normal(shape) / 8
        suffix = "" if name.endswith(("bias", "ssm_a", "ssm_d")) else ".weight"
        writer.add_tensor(name + suffix, (-abs(values) if name.endswith("ssm_a") else values).astype(np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path
