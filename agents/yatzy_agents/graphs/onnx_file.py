"""Writes a graph as one self-contained ONNX file."""

import contextlib
import logging
import warnings
from collections.abc import Iterator
from typing import Any

import onnx
import torch

from yatzy_agents.graphs.levels import RobotGraph
from yatzy_agents.players.robots import BLANK_CHECKSUM, with_checksum
from yatzy_env import Games

OPSET = 18
IR_VERSION = 8  # the newest that onnxruntime 1.16 loads
_OUTPUTS = ("action", "preferences", "levels", "win_chance")


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    """The exporter reports on torch's internals and on packages that no graph here uses."""
    before = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    finally:
        logging.disable(before)


def to_onnx(graph: RobotGraph) -> onnx.ModelProto:
    example = torch.tensor(Games(3, seats=2, rules=graph.rules).rows())
    with _quietly(), torch.no_grad():
        program: Any = torch.onnx.export(
            graph.eval(),
            (example,),
            input_names=["position"],
            output_names=list(_OUTPUTS[: len(graph(example))]),
            dynamic_shapes=({0: torch.export.Dim("n")},),
            opset_version=OPSET,
            external_data=False,
            verbose=False,
        )
    model = program.model_proto
    model.ir_version = IR_VERSION
    body = model.graph
    # These hold stack traces, with the paths of the machine that exported.
    for part in (body, *body.node, *body.input, *body.output, *body.initializer, *body.value_info):
        part.ClearField("metadata_props")
        part.ClearField("doc_string")
    return model


def with_metadata(model: onnx.ModelProto, metadata: dict[str, str]) -> bytes:
    onnx.helper.set_model_props(model, metadata | {"checksum": BLANK_CHECKSUM})
    return with_checksum(model.SerializeToString())
