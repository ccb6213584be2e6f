"""Keeps the traced graphs of our own policies in the cache, without their weights.

torch takes seconds to trace a graph, which depends only on a policy's shape.
"""

import functools
import hashlib
import itertools
from collections.abc import Callable
from importlib import metadata
from pathlib import Path

import numpy as np
import onnx
from torch import nn

import yatzy_env
from yatzy_agents.exact.cache import cached
from yatzy_agents.graphs.reading import Tables

_PLAIN_LAYERS = (nn.Linear, nn.SiLU, nn.Sequential)
_WEIGHTS = ("_parameters", "_buffers", "_modules", "_non_persistent_buffers_set", "training")


def with_weights(graph: Tables, trace: Callable[[], onnx.ModelProto]) -> onnx.ModelProto:
    """What `trace` gives. A graph with any part of a user's is traced every time."""
    parts = dict(graph.named_modules())
    if not all(type(part) in _PLAIN_LAYERS or _is_ours(part) for part in parts.values()):
        return trace()
    weights = dict(itertools.chain(graph.named_parameters(), graph.named_buffers()))
    shape = [(name, list(each.shape), each.dtype) for name, each in weights.items()]
    settings = [
        (name, type(part), {key: each for key, each in vars(part).items() if key not in _WEIGHTS})
        for name, part in parts.items()
    ]
    key = hashlib.sha256(repr((_made_by(), shape, settings)).encode()).hexdigest()[:24]

    def emptied() -> np.ndarray:
        model = trace()
        for part in model.graph.initializer:
            if part.name in weights:
                part.ClearField("raw_data")
        return np.frombuffer(model.SerializeToString(), np.uint8)

    model = onnx.load_from_string(cached(f"graph-{key}", emptied, graph.rules).tobytes())
    for part in model.graph.initializer:
        if part.name in weights:
            part.raw_data = onnx.numpy_helper.from_array(
                weights[part.name].numpy(force=True)
            ).raw_data
    return model


def _is_ours(part: nn.Module) -> bool:
    return type(part).__module__.startswith("yatzy_agents.graphs.")


@functools.cache
def _made_by() -> tuple[str, ...]:
    """The exporter's versions, and a hash of all our code."""
    digest = hashlib.sha256()
    for package in (Path(yatzy_env.__file__).parent, Path(__file__).parents[1]):
        for path in sorted(package.rglob("*.py")):
            digest.update(path.read_bytes())
    return digest.hexdigest(), *map(metadata.version, ("torch", "onnx", "onnxscript"))
