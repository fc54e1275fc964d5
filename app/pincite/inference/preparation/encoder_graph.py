"""Writes a tuned encoder as an int8 ONNX graph for one pair of texts. training/network.py is the same in torch."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from pincite.inference.preparation.encoder_weights import LONGEST_INPUT, quantized
from pincite.inference.trained import Arrays

_MICROSOFT = "com.microsoft"
_ONNX_FORMAT = 10
_Input = str | NDArray[Any] | list[int]


def write_graph(weights: Arrays, target: Path) -> None:
    graph = _Graph(weights)
    states = graph.embedded()
    for layer in range(graph.layers):
        states = graph.layer(states, str(layer))
    pooled = graph.exact(graph.op("Slice", states, [0], [1]), "pool")
    pooled = graph.op("Gelu", pooled, domain=_MICROSOFT) if graph.is_relative else graph.op("Tanh", pooled)
    outputs = [graph.exact(pooled, "head"), graph.exact(states, "edges")]
    body = helper.make_graph(
        graph.nodes,
        "encoder",
        [helper.make_tensor_value_info(name, TensorProto.INT64, ["tokens"]) for name in ("ids", "segments")],
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
        graph.constants,
    )
    operators = [helper.make_opsetid("", 18), helper.make_opsetid(_MICROSOFT, 1)]
    onnx.save(helper.make_model(body, opset_imports=operators, ir_version=_ONNX_FORMAT), target)


class _Graph:
    def __init__(self, weights: Arrays) -> None:
        self._weights = weights
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []
        self.layers, self._heads = map(int, weights["shape"])
        self._head_size = weights["words.weight"].shape[1] // self._heads
        self.is_relative = "buckets" in weights
        self._length = self.op("Shape", "ids")

    def op(self, kind: str, *inputs: _Input, **attributes: Any) -> str:
        names = [one if isinstance(one, str) else self._constant(one) for one in inputs]
        output = f"{kind}{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def embedded(self) -> str:
        words, scales = quantized(self._weights["words.weight"])
        states = self.op("Cast", self.op("Gather", words, "ids"), to=TensorProto.FLOAT)
        states = self.op("Mul", states, self.op("Gather", scales[:, None], "ids"))
        if not self.is_relative:
            states = self.op("Add", states, self.op("Slice", self._weights["positions.weight"], [0], self._length))
            states = self.op("Add", states, self.op("Gather", self._weights["segments.weight"], "segments"))
        return self._normed(states, "embedded")

    def layer(self, states: str, layer: str) -> str:
        rounded = self._rounded(states)
        queries, keys, values = (
            self._by_head(self._linear(rounded, f"{layer}.{n}")) for n in ("query", "key", "value")
        )
        scale = (self._head_size * (3 if self.is_relative else 1)) ** -0.5
        scores = self._against(queries, keys, scale)
        if self.is_relative:
            ahead = self._by_distance(queries, f"{layer}.key", scale, direction=-1)
            behind = self.op("Transpose", self._by_distance(keys, f"{layer}.query", scale, direction=1), perm=[0, 2, 1])
            scores = self.op("Sum", scores, ahead, behind)
        mixed = self.op("Transpose", self.op("MatMul", self.op("Softmax", scores), values), perm=[1, 0, 2])
        mixed = self._linear(self._rounded(self.op("Reshape", mixed, [0, -1])), f"{layer}.mix")
        states = self._normed(self.op("Add", states, mixed), f"{layer}.mixed")
        wide = self.op("Gelu", self._linear(self._rounded(states), f"{layer}.widen"), domain=_MICROSOFT)
        narrow = self._linear(self._rounded(wide), f"{layer}.narrow")
        return self._normed(self.op("Add", states, narrow), f"{layer}.narrowed")

    def exact(self, states: str, name: str) -> str:
        return self.op("Gemm", states, self._weights[f"{name}.weight"], self._weights[f"{name}.bias"], transB=1)

    def _constant(self, value: NDArray[Any] | list[int]) -> str:
        array = np.array(value, np.int64) if isinstance(value, list) else value
        self.constants.append(numpy_helper.from_array(array, f"constant{len(self.constants)}"))
        return self.constants[-1].name

    def _normed(self, states: str, name: str) -> str:
        scale, bias = self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]
        return self.op("LayerNormalization", states, scale, bias, epsilon=float(self._weights["epsilon"]))

    def _rounded(self, states: str) -> tuple[str, str]:
        """Each token has a scale of its own, since a few have values that would flatten all the others'."""
        sizes = self.op("ReduceMax", self.op("Abs", states), [-1])
        scaled = self.op("Mul", states, self.op("Reciprocal", sizes))
        return self.op("QuantizeLinear", scaled, np.array(1 / 127, np.float32), np.array(128, np.uint8)), sizes

    def _linear(self, rounded: tuple[str, str], name: str) -> str:
        matrix, scales = quantized(self._weights[f"{name}.weight"])
        step, zero = np.array(1 / 127, np.float32), np.array(128, np.uint8)
        product = self.op("MatMulIntegerToFloat", rounded[0], matrix.T, step, scales, zero, domain=_MICROSOFT)
        return self.op("Add", self.op("Mul", product, rounded[1]), self._weights[f"{name}.bias"])

    def _by_head(self, states: str) -> str:
        return self.op("Transpose", self.op("Reshape", states, [0, self._heads, -1]), perm=[1, 0, 2])

    def _against(self, left: str, right: str, scale: float) -> str:
        return self.op("FusedMatMul", left, right, transB=1, alpha=scale, domain=_MICROSOFT)

    def _by_distance(self, states: str, projection: str, scale: float, *, direction: int) -> str:
        """Score each token against every distance, then shear the rows so that a column is a token again."""
        weights, length = self._weights, self._length
        table = weights["distances.weight"]
        table = (table - table.mean(1, keepdims=True)) / np.sqrt(table.var(1, keepdims=True) + weights["epsilon"])
        table = table * weights["distanced.weight"] + weights["distanced.bias"]
        table = table @ weights[f"{projection}.weight"].T + weights[f"{projection}.bias"]
        by_head = table.reshape(-1, self._heads, self._head_size).swapaxes(0, 1).astype(np.float32)
        first, end = self.op("Sub", [LONGEST_INPUT + 1], length), self.op("Add", [LONGEST_INPUT + 1], length)
        rows = self.op("Slice", weights["buckets"][::direction], first, end)
        flat = self.op("Reshape", self._against(states, self.op("Gather", by_head, rows, axis=1), scale), [0, -1])
        flat = self.op("Slice", flat, self.op("Sub", length, [1]), [-1], [1])
        sheared = self.op("Reshape", flat, self.op("Concat", [0], length, [-1], axis=0))
        return self.op("Slice", sheared, [0], length, [2])
