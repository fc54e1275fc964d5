import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from pincite.inference.catalogue import Entry, SourceFile
from pincite.inference.models import load_chat, models_folder
from pincite.inference.preparation import download

# Read before any test changes the environment.
REAL_MODELS = models_folder()


@pytest.fixture
def real_models(monkeypatch):
    monkeypatch.setenv("PINCITE_MODELS", str(REAL_MODELS))
    return REAL_MODELS


@pytest.fixture
def empty_models(tmp_path, monkeypatch):
    monkeypatch.setenv("PINCITE_MODELS", str(tmp_path / "models"))
    monkeypatch.setenv("PINCITE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    return tmp_path / "models"


@pytest.fixture(scope="session")
def small_gguf():
    return REAL_MODELS / "smollm2-135m" / "model.gguf"


@pytest.fixture
def new_chat(real_models, tmp_path):
    """Each call is like a new process that shares the cache folder. One thread stays fast on a busy machine."""
    return lambda: load_chat("smollm2-135m", threads=1, cache=tmp_path / "states")


@pytest.fixture(scope="module")
def chat(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PINCITE_MODELS", str(REAL_MODELS))
        return load_chat("smollm2-135m", threads=1, cache=tmp_path_factory.mktemp("states"))


class Hub(ThreadingHTTPServer):
    """Serves `files` like a model hub. Each item of `faults` spoils one response."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), HubHandler)
        self.files, self.faults, self.requests = {}, [], []
        self.honours_ranges = True

    def publish(self, files, **fields):
        self.files = dict(files)
        pins = tuple(SourceFile(path, len(data), hashlib.sha256(data).hexdigest()) for path, data in files.items())
        fields = {"kind": "embedder", "dimensions": 4, "context_tokens": 256} | fields
        return Entry(description="A model", licence="MIT", repository="firm/model", revision="r1", files=pins, **fields)


class HubHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        path = self.path.removeprefix("/firm/model/resolve/r1/")
        start = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").rstrip("-"))
        hub.requests.append((path, start))
        hub.headers = self.headers
        fault = hub.faults.pop(0) if hub.faults else None
        if path not in hub.files or isinstance(fault, int):
            self.send_error(fault or 404)
            return
        partial = start and hub.honours_ranges
        body = hub.files[path][start if partial else 0 :]
        self.send_response(206 if partial else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if fault == "cut" else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(empty_models, monkeypatch):
    with Hub() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(download, "RETRY_PAUSES", (0, 0))
        monkeypatch.setattr("huggingface_hub.constants.DOWNLOAD_CHUNK_SIZE", 1000)
        monkeypatch.setattr("huggingface_hub.file_download.time", SimpleNamespace(sleep=lambda _: None))
        yield server
        server.shutdown()


@pytest.fixture(scope="session")
def tiny_checkpoint():
    """The files of a one-layer Llama with random weights and a vocabulary of single bytes."""
    import numpy as np
    from gguf.vocab import bytes_to_unicode

    vocabulary = {text: number for number, text in bytes_to_unicode().items()} | {"ab": 256}
    added = [{"id": 257, "content": "<|im_end|>", "special": True}, {"id": 258, "content": "<think>", "special": False}]
    shapes = {"model.embed_tokens": (260, 64), "model.norm": (64,)} | {
        f"model.layers.0.{name}": shape
        for name, shape in {
            "input_layernorm": (64,),
            "post_attention_layernorm": (64,),
            "self_attn.q_proj": (64, 64),
            "self_attn.k_proj": (32, 64),
            "self_attn.v_proj": (32, 64),
            "self_attn.o_proj": (64, 64),
            "mlp.gate_proj": (96, 64),
            "mlp.up_proj": (96, 64),
            "mlp.down_proj": (64, 96),
        }.items()
    }
    random, header, data = np.random.default_rng(0), {}, b""
    for name, shape in shapes.items():
        bits = (random.standard_normal(shape, dtype=np.float32).view(np.uint32) >> 16).astype("<u2").tobytes()
        header[f"{name}.weight"] = {"dtype": "BF16", "shape": shape, "data_offsets": [len(data), len(data) + len(bits)]}
        data += bits
    index = json.dumps(header).encode()
    documents = {
        "config.json": {
            "architectures": ["LlamaForCausalLM"],
            "vocab_size": 260,
            "hidden_size": 64,
            "intermediate_size": 96,
            "num_hidden_layers": 1,
            "num_attention_heads": 2,
            "num_key_value_heads": 1,
            "max_position_embeddings": 256,
            "rope_theta": 10000.0,
            "rms_norm_eps": 1e-5,
            "bos_token_id": 257,
        },
        "tokenizer.json": {"model": {"vocab": vocabulary, "merges": ["a b"]}, "added_tokens": added},
        "tokenizer_config.json": {
            "eos_token": "<|im_end|>",
            "chat_template": "{% for m in messages %}{{ m.role }}: {{ m.content }}<|im_end|>{% endfor %}assistant:",
        },
    }
    files = {name: json.dumps(document).encode() for name, document in documents.items()}
    return files | {"model.safetensors": len(index).to_bytes(8, "little") + index + data}


@pytest.fixture
def tiny_gguf(tiny_checkpoint, tmp_path):
    """Converts the tiny checkpoint, with any files replaced by `changes`."""
    from pincite.inference.preparation.convert import convert

    def build(changes=None):
        folder = tmp_path / "checkpoint"
        folder.mkdir(exist_ok=True)
        for name, data in (tiny_checkpoint | (changes or {})).items():
            (folder / name).write_bytes(data)
        convert(folder, tmp_path / "My Tiny.gguf", name="tiny", pre_tokenizer="smollm", progress=lambda *_: None)
        return tmp_path / "My Tiny.gguf"

    return build
