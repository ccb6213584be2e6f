"""Says how to install an optional part that is missing."""

import importlib.util

from yatzy_env.errors import YatzyError

_MODULES = {
    "plots": ("matplotlib",),
    "train": (
        "torch",
        "stable_baselines3",
        "sb3_contrib",
        "pytorch_optimizer",
        "tensorboard",
        "onnx",
        "onnxscript",
    ),
    "serve": (
        "fastapi",
        "uvicorn",
        "sqlalchemy",
        "alembic",
        "prometheus_client",
        "fastapi_swagger",
    ),
    "postgres": ("psycopg",),
    "cluster": ("ray", "optuna"),
}


def require(extra: str, other_cure: str = "") -> None:
    missing = [name for name in _MODULES[extra] if importlib.util.find_spec(name) is None]
    if missing:
        raise YatzyError(
            f"this needs the '{extra}' extra ({missing[0]} is missing): "
            f'in the project\'s folder, run pip install ".[{extra}]" {other_cure}'.strip()
        )
