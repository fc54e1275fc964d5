"""BERT and DeBERTa with low-rank adapters, in torch. `preparation/encoder_graph.py` is the same in ONNX."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

# A processor that must emulate bfloat16 takes many times as long over it.
PRECISION = (
    torch.bfloat16 if torch.cuda.is_available() or torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32
)
_DROPOUT = 0.1
# Where a base that was trained on entailment keeps the classes of a verdict.
_ENTAILMENT_ROWS = {"no": 0, "yes": 1, "silent": 2}


def read_base(folder: Path) -> dict[str, Tensor]:
    arrays = {name: array for path in folder.glob("base-*.npz") for name, array in np.load(path).items()}
    for name in [name for name in arrays if name.endswith(".scales")]:
        matrix = name.removesuffix(".scales")
        arrays[matrix] = arrays[matrix] * arrays.pop(name)[:, None]
    return {name: torch.tensor(array) for name, array in arrays.items()}


class Network(nn.Module):
    def __init__(self, base: Mapping[str, Tensor], heads: Mapping[str, Sequence[str]], rank: int) -> None:
        super().__init__()
        self._base = {n: t.to(PRECISION) if n[0].isdigit() and t.ndim == 2 else t for n, t in base.items()}
        self._layers, self._heads = base["shape"].tolist()
        self._epsilon = float(base["epsilon"])
        self._is_relative = "buckets" in base
        own = _heads(base, [name for names in heads.values() for name in names])
        for name, array in base.items():
            if array.ndim == 1 and array.is_floating_point() and not name.startswith("classifier"):
                own[name] = array.clone()
            elif array.ndim == 2 and (name[0].isdigit() or name == "pool.weight"):
                layer, (outputs, inputs) = name.removesuffix(".weight"), array.shape
                own[f"{layer}.down"] = torch.randn(rank, inputs) * inputs**-0.5
                own[f"{layer}.up"] = torch.zeros(outputs, rank)
        self.tuned = {name: nn.Parameter(array.to(base["shape"].device)) for name, array in own.items()}
        for name, tensor in self.tuned.items():
            tensor.requires_grad_(name.partition(".")[0] not in ("embedded", "distanced"))
        self._registered = nn.ParameterList(self.tuned.values())

    def forward(self, ids: Tensor, segments: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        base = self._base
        states = base["words.weight"][ids]
        if not self._is_relative:
            states = states + base["positions.weight"][: ids.shape[1]] + base["segments.weight"][segments]
        states = self._dropped(self._normed(states, "embedded"))
        padding = torch.where(mask, 0.0, -1e4)[:, None, None, :]
        for layer in map(str, range(self._layers)):
            states = self._normed(states + self._dropped(self._attended(states, padding, layer)), f"{layer}.mixed")
            wide = functional.gelu(self._linear(states, f"{layer}.widen"))
            narrow = self._linear(wide, f"{layer}.narrow")
            states = self._normed(states + self._dropped(narrow), f"{layer}.narrowed")
        pooled = self._linear(states[:, 0], "pool")
        pooled = functional.gelu(pooled) if self._is_relative else pooled.tanh()
        with torch.autocast(ids.device.type, enabled=False):
            logits = functional.linear(pooled.float(), self.tuned["head.weight"], self.tuned["head.bias"])
            return logits, functional.linear(states.float(), self.tuned["edges.weight"], self.tuned["edges.bias"])

    def _attended(self, states: Tensor, padding: Tensor, layer: str) -> Tensor:
        states = states.to(PRECISION)
        queries, keys, values = (self._by_head(self._linear(states, f"{layer}.{n}")) for n in ("query", "key", "value"))
        scale, bias = (queries.shape[-1] * (3 if self._is_relative else 1)) ** -0.5, padding.to(queries.dtype)
        if self._is_relative:
            length, buckets = states.shape[1], self._base["buckets"]
            near = slice(len(buckets) // 2 + 1 - length, len(buckets) // 2 + 1 + length)
            table = self._normed(self._base["distances.weight"], "distanced").detach()
            ahead = self._by_distance(queries, self._linear(table[buckets.flip(0)[near]], f"{layer}.key") * scale)
            behind = self._by_distance(keys, self._linear(table[buckets[near]], f"{layer}.query") * scale)
            bias = bias + ahead + behind.transpose(-1, -2)
        if states.is_cuda:
            mixed = functional.scaled_dot_product_attention(queries, keys, values, bias, scale=scale)
        else:
            mixed = ((queries * scale) @ keys.transpose(-1, -2) + bias).softmax(-1) @ values
        return self._linear(mixed.transpose(1, 2).flatten(2), f"{layer}.mix")

    def _by_distance(self, states: Tensor, table: Tensor) -> Tensor:
        length = states.shape[2]
        flat = (states @ self._by_head(table[None]).transpose(-1, -2)).flatten(2)
        return flat[..., length - 1 : -1].unflatten(2, (length, -1))[..., :length]

    def _by_head(self, states: Tensor) -> Tensor:
        return states.unflatten(2, (self._heads, -1)).transpose(1, 2)

    def _linear(self, states: Tensor, name: str) -> Tensor:
        tuned = self.tuned
        adapted = functional.linear(functional.linear(states, tuned[f"{name}.down"]), tuned[f"{name}.up"])
        return functional.linear(states, self._base[f"{name}.weight"], tuned[f"{name}.bias"]) + adapted

    def _normed(self, states: Tensor, name: str) -> Tensor:
        scale, bias = self.tuned[f"{name}.weight"], self.tuned[f"{name}.bias"]
        return functional.layer_norm(states, scale.shape, scale, bias, self._epsilon)

    def _dropped(self, states: Tensor) -> Tensor:
        # Drawing the random numbers would take a fifth of a processor's time.
        return functional.dropout(states, _DROPOUT, self.training and states.is_cuda)


def _heads(base: Mapping[str, Tensor], classes: Sequence[str]) -> dict[str, Tensor]:
    """The first row scores relevance. The base's own classifier is kept wherever it means the same."""
    known = base["classifier.weight"].cpu()
    head = torch.randn(1 + len(classes), known.shape[1]) * 0.01
    if len(known) == 1:
        head[0] = known[0]
    else:
        for row, name in enumerate(classes, 1):
            if name in _ENTAILMENT_ROWS:
                head[row] = known[_ENTAILMENT_ROWS[name]]
    return {
        "head.weight": head,
        "head.bias": torch.zeros(len(head)),
        "edges.weight": torch.randn(2, known.shape[1]) * 0.01,
        "edges.bias": torch.zeros(2),
    }
