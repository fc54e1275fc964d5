"""A form of RapidOCR's recogniser that does under half the work: it takes lower pictures, and multiplies integers."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

_RUNTIME = "com.microsoft"
_LARGEST_WEIGHT = 63
"""Seven bits, since eight can overflow on a processor without VNNI."""
_PIXELS_A_ROW = 16


def write_quick_model(source: Path, target: Path, line_height: int) -> None:
    """This relies on the order of the nodes, which is fixed because RapidOCR's version is."""
    model = onnx.load(source)
    graph, nodes = model.graph, list(model.graph.node)
    steps = [node for node in nodes if node.op_type != "Identity"]
    # Most of the work is in blocks of Conv and Add, a GELU spelt as Div, Erf, Add, Mul and Mul, then Conv and Add.
    for place in (place for place, node in enumerate(steps) if node.op_type == "Erf"):
        widen, widen_bias, *_, narrow, narrow_bias = steps[place - 3 : place + 6]
        name = narrow_bias.output[0]
        nodes[nodes.index(widen) : nodes.index(narrow_bias) + 1] = [
            helper.make_node("Transpose", widen.input[:1], [f"{name}.pixels"], perm=[0, 2, 3, 1]),
            _product(graph, f"{name}.pixels", f"{name}.wide", widen, widen_bias),
            helper.make_node("Gelu", [f"{name}.wide"], [f"{name}.gelu"], domain=_RUNTIME),
            _product(graph, f"{name}.gelu", f"{name}.narrow", narrow, narrow_bias),
            helper.make_node("Transpose", [f"{name}.narrow"], [name], perm=[0, 3, 1, 2]),
        ]
    letters, letters_bias, _softmax = steps[-3:]
    nodes[nodes.index(letters) : nodes.index(letters_bias) + 1] = [
        _product(graph, letters.input[0], letters_bias.output[0], letters, letters_bias)
    ]
    # Only the pooling of all the rows into one depends on the picture's height.
    (pooling,) = (node for node in nodes if node.op_type == "AveragePool")
    for attribute in pooling.attribute:
        if attribute.name in ("kernel_shape", "strides"):
            attribute.ints[0] = line_height // _PIXELS_A_ROW
    graph.input[0].type.tensor_type.shape.dim[2].dim_value = line_height
    used = {name for node in nodes for name in node.input}
    weights = [tensor for tensor in graph.initializer if tensor.name in used]
    graph.CopyFrom(helper.make_graph(nodes, graph.name, graph.input, graph.output, weights))
    model.opset_import.append(helper.make_opsetid(_RUNTIME, 1))
    onnx.save(model, target)


def _product(
    graph: onnx.GraphProto, source: str, result: str, multiply: onnx.NodeProto, add: onnx.NodeProto
) -> onnx.NodeProto:
    """One node in place of a MatMul, or a 1x1 Conv, and the Add of its bias."""
    matrix = _weights_of(graph, multiply)
    if multiply.op_type == "Conv":
        matrix = matrix[:, :, 0, 0].T
    scales = np.maximum(np.abs(matrix).max(axis=0), 1e-12) / _LARGEST_WEIGHT
    arrays = {
        f"{result}.weights": np.round(matrix / scales).astype(np.int8),
        f"{result}.scales": scales,
        f"{result}.zeros": np.zeros(len(scales), np.int8),
        f"{result}.bias": _weights_of(graph, add).ravel(),
    }
    graph.initializer.extend(numpy_helper.from_array(array, name) for name, array in arrays.items())
    return helper.make_node("DynamicQuantizeMatMul", [source, *arrays], [result], domain=_RUNTIME)


def _weights_of(graph: onnx.GraphProto, node: onnx.NodeProto) -> NDArray[Any]:
    return numpy_helper.to_array(next(tensor for tensor in graph.initializer if tensor.name == node.input[1]))
