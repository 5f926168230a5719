"""Shows an operator to the checker, the profiler or the simulated clock, as a library call."""

from __future__ import annotations

import ctypes
import math
import os
from typing import Any

import torch

from .native import bindings
from .tools import in_tool
from .torch_memory import current_stream

HAS_TOOL = any(os.environ.get(name) for name in ("LOCKSTEP_OBSERVER", "LOCKSTEP_SIMULATE"))
# In the order of abi::Work::Precision.
PRECISIONS = {torch.float64: 1, torch.float16: 3, torch.bfloat16: 3, torch.int8: 4}
# Moving unwritten data is no fault, and these may leave some elements alone.
NEED_NO_VALUES = (
    "copy",
    "cat",
    "index",
    "_index",
    "gather",
    "where",
    "masked",
    "tril",
    "triu",
    "flip",
    "roll",
    "embedding",
    "scatter",
    "take",
    "put",
)


class Operand(ctypes.Structure):
    _fields_ = [
        *((name, ctypes.c_uint64) for name in ("at", "row", "rows", "pitch", "read", "written")),
        ("name", ctypes.c_char_p),
    ]


def hold_clock(holds: bool) -> None:
    in_tool("holdClock", None, ctypes.c_bool)(holds)


def operands_of(tensor: Any, name: str, is_read: bool, is_written: bool) -> list[Operand]:
    """Rows of bytes, for each index of the further axes if those are few."""
    size = tensor.element_size()
    axes = sorted(
        (step * size, n) for n, step in zip(tensor.shape, tensor.stride()) if n > 1 and step
    )
    merged = [(1, size)]
    for step, count in axes:
        inner_step, inner_count = merged[-1]
        if step % inner_step == 0 and step <= inner_step * inner_count:
            merged[-1] = (inner_step, inner_count + (count - 1) * step // inner_step)
        else:
            merged.append((step, count))
    (_, row), (pitch, rows), *further = merged if len(merged) > 1 else [*merged, (0, 1)]
    starts = [tensor.data_ptr()]
    if math.prod(count for _, count in further) > 4096:
        row, rows, is_read = 1 + sum(step * (count - 1) for step, count in merged), 1, False
        further = []
    for step, count in further:
        starts = [start + i * step for start in starts for i in range(count)]
    return [Operand(at, row, rows, pitch, is_read, is_written, name.encode()) for at in starts]


def operations_of(name: str, tensors: dict[str, Any], result: Any) -> float:
    if name.endswith("mm"):
        return float(
            2 * result.numel() * [t for key, t in tensors.items() if key != "out"][-1].shape[-2]
        )
    if name == "convolution":
        return float(2 * result.numel() * math.prod(tensors["weight"].shape[1:]))
    return 0


def announce(name: str, device: int, uses: list[tuple[Any, str, bool, bool]]) -> None:
    """Each use is a tensor, its argument's name, and whether it is read and written."""
    reads = not name.startswith(NEED_NO_VALUES)
    uses = [use for use in uses if use[0].numel()]
    operands = [
        operand
        for tensor, argument, is_read, is_written in uses
        for operand in operands_of(tensor, argument, is_read and reads, is_written)
    ]
    if not operands:
        return
    inputs = {argument: tensor for tensor, argument, is_read, _ in uses if is_read}
    with torch.cuda.device(device):
        bindings.lockstepAnnounceOperator(
            f"aten::{name}".encode(),
            ctypes.c_void_p(current_stream(device)),
            (Operand * len(operands))(*operands),
            len(operands),
            ctypes.c_double(operations_of(name, inputs, uses[-1][0]) if len(inputs) > 1 else 0),
            PRECISIONS.get(uses[-1][0].dtype, 0),
        )
