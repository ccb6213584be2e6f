"""Writes a graph as one self-contained ONNX file."""

import contextlib
import io
import logging
import warnings
from collections.abc import Iterator, Mapping
from typing import Any

import onnx
import torch

from yatzy_agents.graphs.reading import Tables
from yatzy_agents.players.graph_parts import graph_parts
from yatzy_agents.players.robots import BLANK_CHECKSUM, with_checksum
from yatzy_env import Games
from yatzy_env.errors import YatzyError

OPSET = 18
IR_VERSION = 8  # the newest that onnxruntime 1.16 loads
_OUTPUTS = ("action", "preferences", "levels", "win_chance")


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    """The exporter reports on torch's internals and on packages that no graph here uses."""
    before = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(), contextlib.redirect_stderr(io.StringIO()):
            warnings.simplefilter("ignore")
            yield
    except torch.onnx.OnnxExporterError as error:
        cause = str(error.__cause__ or error).strip().partition("\n")[0][:200]
        raise YatzyError(
            f"torch cannot export this network to ONNX ({cause}): keep its forward to tensor "
            "operations, with no `if` on a tensor's values, no .item() and no NumPy"
        ) from error
    finally:
        logging.disable(before)


def to_onnx(graph: Tables) -> onnx.ModelProto:
    """The graph gives its outputs by name, or else the first of `_OUTPUTS` in order."""
    example = torch.tensor(Games(3, seats=2, rules=graph.rules).rows())
    with _quietly(), torch.no_grad():
        outputs = graph.eval()(example)
        program: Any = torch.onnx.export(
            graph,
            (example,),
            input_names=["position"],
            output_names=list(outputs if isinstance(outputs, dict) else _OUTPUTS[: len(outputs)]),
            dynamic_shapes=({0: torch.export.Dim("n")},),
            opset_version=OPSET,
            external_data=False,
            verbose=False,
        )
    model = program.model_proto
    model.ir_version = IR_VERSION
    body = model.graph
    if body.input[0].type.tensor_type.shape.dim[0].dim_value:
        raise YatzyError(
            "torch exported this network for one size of batch only: in its forward, write "
            "x.shape[0] in place of len(x), and put no int() around it"
        )
    # These hold stack traces, with the paths of the machine that exported.
    for part in (body, *body.node, *body.input, *body.output, *body.initializer, *body.value_info):
        part.ClearField("metadata_props")
        part.ClearField("doc_string")
    return model


def weights_in(data: bytes, like: Mapping[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    """Those of a policy's weights that a robot's file still holds, by the names of `like`."""
    (named, turned), found = graph_parts(data), {}
    for name, wanted in like.items():
        if name in named:
            found[name] = torch.tensor(named[name])
        elif wanted.dim() == 2 and turned:
            fits = [part.T.shape == wanted.shape for part in turned]  # they are in order of use
            found[name] = torch.tensor(turned.pop(fits.index(True) if any(fits) else 0).T)
    return found


def with_metadata(model: onnx.ModelProto, metadata: dict[str, str]) -> bytes:
    onnx.helper.set_model_props(model, metadata | {"checksum": BLANK_CHECKSUM})
    return with_checksum(model.SerializeToString())
