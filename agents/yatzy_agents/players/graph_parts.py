"""Reads the tables and weights back from a robot's file."""

from typing import NamedTuple

import numpy as np


class GraphParts(NamedTuple):
    named: dict[str, np.ndarray]  # by their names in the policy
    #: The exporter turns some layers' matrices over and drops their names. These are those, as
    #: [inputs, outputs], in the order of their use.
    turned: list[np.ndarray]


def graph_parts(data: bytes) -> GraphParts:
    import onnx

    graph = onnx.load_from_string(data).graph
    held = {part.name: onnx.numpy_helper.to_array(part) for part in graph.initializer}
    used = dict.fromkeys(node.input[1] for node in graph.node if node.op_type == "MatMul")
    return GraphParts(
        {name.removeprefix("policy."): held[name] for name in held if name.startswith("policy.")},
        [held[name] for name in used if name in held and not name.startswith("policy.")],
    )
