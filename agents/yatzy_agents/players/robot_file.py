"""The format of a robot's file: its metadata, its checksum and its named weights."""

import hashlib
import json
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from yatzy_env.errors import YatzyError
from yatzy_env.files import check_version, parse_json
from yatzy_env.rules import DEFAULT, Rules
from yatzy_env.rules.rule_set import RULES_NAME

if TYPE_CHECKING:
    from onnx import GraphProto, ModelProto

FORMAT, VERSION = "yatzy-robot", 1
MAX_ROBOT_BYTES = 256 * 2**20
POLICY = "policy."  # begins the names of a policy's weights and tables
BEST_PLAY = ("action", "preferences")  # the outputs that need no ladder
EXPORT_AGAIN = "export it again"
_BLANK_CHECKSUM = "checksum" * 8  # as long as a real one


def to_bytes(model: "ModelProto", metadata: dict[str, str]) -> bytes:
    """The file. Its checksum is the SHA-256 of the same bytes with a blank one."""
    import onnx

    onnx.helper.set_model_props(model, metadata | {"checksum": _BLANK_CHECKSUM})
    data = model.SerializeToString()
    return data.replace(_BLANK_CHECKSUM.encode(), hashlib.sha256(data).hexdigest().encode())


def _is_whole(data: bytes, checksum: str) -> bool:
    place, view = data.rfind(checksum.encode()), memoryview(data)
    digest = hashlib.sha256(view[:place])
    digest.update(_BLANK_CHECKSUM.encode() + view[place + len(checksum) :])
    return digest.hexdigest() == checksum


def parse(data: bytes, path: Path) -> tuple["ModelProto", dict[str, str]]:
    """A robot's model and metadata. A damaged or foreign file is refused."""
    import onnx

    try:
        model = onnx.load_from_string(data)
    except Exception:  # protobuf's own errors, and Python's on text that is not UTF-8
        model = onnx.ModelProto()
    if not model.HasField("graph"):
        if data.startswith(b"PK"):
            raise YatzyError(
                f"{path} is a saved model, not a robot: load it in Python, and pass it to "
                "yatzy_agents.from_sb3, or a torch module to from_torch"
            )
        raise YatzyError(f"{path} is cut off or is not an ONNX file: {EXPORT_AGAIN}")
    metadata = {_text(entry.key): _text(entry.value) for entry in model.metadata_props}
    if metadata.get("format") != FORMAT:
        raise YatzyError(f"{path} is an ONNX file, but no robot for these rules: {EXPORT_AGAIN}")
    check_version(metadata, FORMAT, VERSION, path)
    if (checksum := metadata.get("checksum")) and not _is_whole(data, checksum):
        raise YatzyError(
            f"{path} is damaged: restore it from a copy, or {EXPORT_AGAIN}. "
            "If you edited it, remove its checksum from the metadata"
        )
    return model, metadata


def with_best_play_alone(data: bytes) -> bytes:
    """The model without what only its weaker levels need."""
    import onnx.utils

    model = onnx.load_from_string(data)
    if any(attribute.HasField("g") for node in model.graph.node for attribute in node.attribute):
        return data  # onnx would miss what an inner graph reads
    return (
        onnx.utils.Extractor(model).extract_model(["position"], list(BEST_PLAY)).SerializeToString()
    )


def _text(value: str | bytes) -> str:
    """protobuf gives bytes for text that damage has left no longer UTF-8."""
    return value if isinstance(value, str) else value.decode(errors="replace")


def rules_as_metadata(rules: Rules) -> str:
    stored = RULES_NAME if rules == DEFAULT else rules.stored()
    return stored if isinstance(stored, str) else json.dumps(stored)


def rules_of(metadata: dict[str, str], path: Path) -> Rules:
    stored = metadata.get("rules", "")
    try:
        return Rules.from_stored(parse_json(stored, "they") if "{" in stored else stored)
    except YatzyError as error:
        raise YatzyError(f"{path} is no robot for these rules: {error}") from None


def named_weights(graph: "GraphProto", data: bytes) -> dict[str, np.ndarray]:
    """The weights and tables of the graph that was parsed from `data`, by name.

    They are read-only views of `data` where their alignment allows, so that it is held only once.
    """
    from onnx.helper import tensor_dtype_to_np_dtype

    weights, place = {}, 0
    for part in graph.initializer:
        if raw := part.raw_data:
            place = data.index(raw, place)
            view = memoryview(data)[place : place + len(raw)]
            array = np.frombuffer(view, tensor_dtype_to_np_dtype(part.data_type))
            weights[part.name] = np.require(array, requirements="A").reshape(part.dims)
            weights[part.name].flags.writeable = False
    for number, name in _names_of_numbered(graph).items():
        if number in weights and not number.startswith(POLICY):
            weights[name] = weights.pop(number).T
    return weights


def _names_of_numbered(graph: "GraphProto") -> dict[str, str]:
    """Migrates earlier files, which hold some layers' matrices transposed, under a number.

    The bias that is added to a matrix's product still names its layer. `from_waiter` has no bias,
    and its product is added to the result of `from_mover`.
    """
    matrices = {node.output[0]: node.input[1] for node in graph.node if node.op_type == "MatMul"}
    names, from_mover = {}, None
    for node in graph.node:
        first, second = node.input if node.op_type == "Add" else ("", "")
        if first in matrices and second.endswith(".bias"):
            names[matrices[first]] = second.removesuffix("bias") + "weight"
            from_mover = node.output[0] if second == f"{POLICY}from_mover.bias" else from_mover
        elif first == from_mover and second in matrices:
            names[matrices[second]] = f"{POLICY}from_waiter.weight"
    return names
