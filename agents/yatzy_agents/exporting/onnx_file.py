"""Writes a graph as one self-contained ONNX file."""

import contextlib
import io
import logging
import warnings
from collections.abc import Iterator, Mapping
from typing import Any

import onnx
import torch
import torch.fx.config

from yatzy_agents.exporting.traced_graphs import with_weights
from yatzy_agents.graphs.reading import Tables
from yatzy_agents.players.robot_file import POLICY, named_weights
from yatzy_env import Games
from yatzy_env.errors import YatzyError

OPSET = 18
IR_VERSION = 8  # the newest that onnxruntime 1.16 loads


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    """The exporter reports on torch's internals and on packages that no graph here uses."""
    before = logging.root.manager.disable
    had_no_traces = getattr(torch.fx.config, "do_not_emit_stack_traces", False)
    logging.disable(logging.WARNING)
    torch.fx.config.do_not_emit_stack_traces = True  # they take time, and the file keeps none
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
        torch.fx.config.do_not_emit_stack_traces = had_no_traces


def _simplify(model: Any) -> None:
    """Works out what is constant, but for the named weights and tables. The exporter's own
    optimizer would merge and rename those, and a runtime does the rest of its work as it loads."""
    from onnxscript import optimizer

    named = set(model.graph.initializers.values())
    optimizer.inline(model)
    optimizer.fold_constants(
        model,
        onnx_shape_inference=True,
        should_fold=lambda node: None if named.isdisjoint(node.inputs) else False,
    )
    optimizer.remove_unused_nodes(model)


def to_onnx(graph: Tables) -> onnx.ModelProto:
    """The graph gives its outputs by name. Its weights and tables keep their names."""
    return with_weights(graph, lambda: _traced(graph))


def _traced(graph: Tables) -> onnx.ModelProto:
    example = torch.tensor(Games(3, seats=2, rules=graph.rules).rows())
    with _quietly(), torch.no_grad():
        outputs = graph.eval()(example)
        program: Any = torch.onnx.export(
            graph,
            (example,),
            input_names=["position"],
            output_names=list(outputs),
            # torch 2.9 traces as if n were never 1. The file takes one row all the same.
            dynamic_shapes=({0: torch.export.Dim("n", min=2)},),
            opset_version=OPSET,
            external_data=False,
            optimize=False,
            verbose=False,
        )
        _simplify(program.model)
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
    held, found = named_weights(onnx.load_from_string(data).graph, data), {}
    # In an earlier file, the matrix of a user's layer with no bias has only its shape to go by.
    numbered = [part.T for name, part in held.items() if not name.startswith(POLICY)]
    for name, wanted in like.items():
        fitting = [part for part in numbered if part.ndim == 2 and part.shape == wanted.shape]
        if POLICY + name in held or len(fitting) == 1:
            found[name] = torch.tensor(held[POLICY + name] if POLICY + name in held else fitting[0])
    return found
