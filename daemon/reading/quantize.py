"""A network with its large matrix products in 8-bit integers, which a CPU does much faster."""

import numpy as np
import onnx
from onnx import helper, numpy_helper

from scanward.daemon.pages.ink import Pixels

# Smaller layers cost little time, and rounding them costs accuracy.
_LEAST_WEIGHTS = 60_000
# Seven bits, since without VNNI a sum of two 8-bit products can overflow.
_LARGEST_WEIGHT = 63


def quantized(path: str) -> bytes:
    model = onnx.load(path)
    graph = model.graph
    weights = {each.name: numpy_helper.to_array(each) for each in graph.initializer}
    nodes = []
    for node in graph.node:
        matrix = weights.get(node.input[1]) if node.op_type in ("Conv", "MatMul") else None
        if matrix is None or matrix.size < _LEAST_WEIGHTS:
            nodes.append(node)
        elif node.op_type == "MatMul":
            nodes.append(_product(graph, node.input[0], matrix, node.output[0]))
        elif matrix.shape[2:] == (1, 1) and _is_plain(node):
            before, after = f"{node.output[0]}.before", f"{node.output[0]}.after"
            nodes += [
                helper.make_node("Transpose", node.input[:1], [before], perm=[0, 2, 3, 1]),
                _product(graph, before, matrix[:, :, 0, 0].T, after),
                helper.make_node("Transpose", [after], node.output, perm=[0, 3, 1, 2]),
            ]
        else:
            nodes.append(node)
    used = {name for node in nodes for name in node.input}
    kept = [each for each in graph.initializer if each.name in used]
    model.graph.CopyFrom(helper.make_graph(nodes, graph.name, graph.input, graph.output, kept))
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))
    return bytes(model.SerializeToString())


def _is_plain(convolution: onnx.NodeProto) -> bool:
    """Without a bias, groups, strides or padding, a 1 x 1 convolution is a matrix product."""
    given = {each.name: helper.get_attribute_value(each) for each in convolution.attribute}
    is_dense = given.get("group", 1) == 1 and set(given.get("strides", [1])) == {1}
    return len(convolution.input) == 2 and is_dense and not any(given.get("pads", []))


def _product(graph: onnx.GraphProto, source: str, matrix: Pixels, target: str) -> onnx.NodeProto:
    scales = (np.maximum(np.abs(matrix).max(axis=0), 1e-12) / _LARGEST_WEIGHT).astype(np.float32)
    constants = {f"{target}.weights": np.round(matrix / scales).astype(np.int8), f"{target}.scales": scales}
    graph.initializer.extend(numpy_helper.from_array(value, name) for name, value in constants.items())
    return helper.make_node("DynamicQuantizeMatMul", [source, *constants], [target], domain="com.microsoft")
