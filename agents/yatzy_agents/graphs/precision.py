"""Products of matrices in bfloat16, on the processors that have instructions for it."""

import contextlib
from collections.abc import Iterator
from typing import Any

import torch

_PROCESSOR: dict[str, Any] = getattr(
    torch.cpu, "get_capabilities", dict
)()  # older torch cannot say
_IS_QUICK = bool(_PROCESSOR.get("avx512_bf16") or _PROCESSOR.get("amx_bf16"))


def in_bfloat16(is_wanted: bool) -> torch.autocast:
    """Within it, layers on the CPU take and give bfloat16. Their weights stay float32."""
    return torch.autocast("cpu", torch.bfloat16, enabled=is_wanted and _IS_QUICK)


@contextlib.contextmanager
def rounded_products(is_wanted: bool) -> Iterator[None]:
    """Within it, a product on the CPU rounds its factors to bfloat16, and still gives float32."""
    matmul: Any = torch.backends.mkldnn.matmul  # type: ignore[attr-defined]
    before = matmul.fp32_precision
    matmul.fp32_precision = "bf16" if is_wanted and _IS_QUICK else before
    try:
        yield
    finally:
        matmul.fp32_precision = before
