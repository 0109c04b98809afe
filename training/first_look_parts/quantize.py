"""A network with its large matrix products in 8-bit integers, which a CPU does much faster."""

from collections import defaultdict

import numpy as np
import onnx
from onnx import helper, numpy_helper

from scanward.daemon.ocr.quick.ink import Pixels

# Smaller layers cost little time, and rounding them costs accuracy.
_LEAST_WEIGHTS = 60_000
# Seven bits, since without VNNI a sum of two 8-bit products can overflow.
_LARGEST_WEIGHT = 63


def quantize(model: onnx.ModelProto) -> None:
    """Turn a network into its 8-bit version."""
    graph = model.graph
    weights = {each.name: numpy_helper.to_array(each) for each in graph.initializer}
    users = defaultdict(list)
    for node in graph.node:
        for name in node.input:
            users[name].append(node)
    nodes, absorbed = [], set()
    for node in graph.node:
        if node.output[0] in absorbed:
            continue
        matrix = weights.get(node.input[1]) if node.op_type in ("Conv", "MatMul") else None
        if matrix is None or matrix.size < _LEAST_WEIGHTS or (node.op_type == "Conv" and not _is_plain(node, matrix)):
            nodes.append(node)
            continue
        bias, target = _bias_after(node, users[node.output[0]], weights)
        absorbed.add(target)
        if node.op_type == "MatMul":
            nodes.append(_product(graph, node.input[0], matrix, bias, target))
        else:
            before, after = f"{target}.before", f"{target}.after"
            nodes += [
                helper.make_node("Transpose", node.input[:1], [before], perm=[0, 2, 3, 1]),
                _product(graph, before, matrix[:, :, 0, 0].T, bias, after),
                helper.make_node("Transpose", [after], [target], perm=[0, 3, 1, 2]),
            ]
    used = {name for node in nodes for name in node.input}
    kept = [each for each in graph.initializer if each.name in used]
    model.graph.CopyFrom(helper.make_graph(nodes, graph.name, graph.input, graph.output, kept))
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))


def _is_plain(convolution: onnx.NodeProto, kernel: Pixels) -> bool:
    """Without a bias, groups, strides or padding, a 1 x 1 convolution is a matrix product."""
    given = {each.name: helper.get_attribute_value(each) for each in convolution.attribute}
    is_dense = given.get("group", 1) == 1 and set(given.get("strides", [1])) == {1}
    return kernel.shape[2:] == (1, 1) and len(convolution.input) == 2 and is_dense and not any(given.get("pads", []))


def _bias_after(node: onnx.NodeProto, users: list[onnx.NodeProto], weights: dict[str, Pixels]) -> tuple[Pixels, str]:
    """What is added to each channel next, which the product can add at no cost, and the name of the sum."""
    shape = weights[node.input[1]].shape
    channels = shape[0] if node.op_type == "Conv" else shape[1]
    bias = weights.get(users[0].input[1]) if [user.op_type for user in users] == ["Add"] else None
    if bias is None or bias.size != channels:
        return np.zeros(channels, np.float32), node.output[0]
    return bias.ravel(), users[0].output[0]


def _product(graph: onnx.GraphProto, source: str, matrix: Pixels, bias: Pixels, target: str) -> onnx.NodeProto:
    scales = (np.maximum(np.abs(matrix).max(axis=0), 1e-12) / _LARGEST_WEIGHT).astype(np.float32)
    rounded = np.round(matrix / scales).astype(np.int8)
    constants = {f"{target}.weights": rounded, f"{target}.scales": scales, f"{target}.bias": bias}
    graph.initializer.extend(numpy_helper.from_array(value, name) for name, value in constants.items())
    *factors, addend = constants
    return helper.make_node("DynamicQuantizeMatMul", [source, *factors, "", addend], [target], domain="com.microsoft")
