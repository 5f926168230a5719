"""A CUDA tensor as a CPU tensor on the same bytes."""

from __future__ import annotations

import ctypes
from typing import Any

import torch

from .native import bindings, tr

CPU = torch.device("cpu")
CAPTURE_UNSUPPORTED = 900
FIRST_ADDRESS, ALL_BYTES = 4096, 1 << 56

offset = ctypes.c_uint64()
offset_address = ctypes.addressof(offset)
await_stream = bindings.lockstepAwaitStream
await_stream.argtypes = [ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p]
current_stream = torch._C._cuda_getCurrentRawStream


class AllMemory(dict[Any, Any]):
    """For each type, one tensor over all addresses. A view of it is quick to make, and PyTorch
    still sees when two of them overlap."""

    storage = torch._C._construct_storage_from_data_pointer(FIRST_ADDRESS, CPU, ALL_BYTES)

    def __missing__(self, kind: Any) -> Any:
        with torch.inference_mode():
            self[kind] = torch.empty(0, dtype=kind, device=CPU).set_(self.storage, 0, (1,), (1,))
        return self[kind]


all_memory = AllMemory()


def await_turn(device: int, name: str) -> None:
    """Returns when the current stream has done its work."""
    status = await_stream(device, current_stream(device), offset_address)
    if status == CAPTURE_UNSUPPORTED:
        raise RuntimeError(
            tr("on Lockstep, a CUDA graph can hold your own kernels, but not PyTorch's {0}", name)
        )
    if status != 0:
        with torch.cuda.device(device):
            if await_stream(device, current_stream(device), offset_address) != 0:
                torch.cuda.synchronize()  # It raises the device's error.


def on_host(tensor: Any) -> Any:
    kind = tensor.dtype
    address = tensor.data_ptr()
    first = (address + offset.value) % (1 << 64) - FIRST_ADDRESS if address else 0
    view = all_memory[kind].as_strided(tensor.shape, tensor.stride(), first // kind.itemsize)
    if kind.is_complex and tensor.is_conj():
        view = view.conj()
    return view._neg_view() if tensor.is_neg() else view
