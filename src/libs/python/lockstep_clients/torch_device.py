"""Gives PyTorch's `cuda` device its operators.

The wheel has only machine code for them. So each gets a kernel that runs the CPU's on the device's
memory: see torch_operators.py. Allocators, streams, events and autograd stay PyTorch's own.
"""

from __future__ import annotations

import warnings
from typing import Any

import torch

from . import torch_special
from .native import IS_CHECK
from .tools import describe_array
from .torch_operators import Operator, hide_from_compiler

# These launch no kernel. Neither do views.
NATIVE = {
    "_efficientzerotensor",
    "_local_scalar_dense",
    "_pin_memory",
    "empty",
    "empty_strided",
    "is_pinned",
    "is_set_to",
    "record_stream",
    "resize_",
    "set_",
    "view",
    "as_strided",
    "_reshape_alias",
    "unfold",
    "view_as_real",
    "view_as_complex",
}
# These choose a kernel by themselves, and not through the dispatcher.
CHOOSERS = ["aten::convolution", "aten::_convolution", "aten::convolution_backward"]


def naming_its_result(name: str) -> Any:
    allocate = torch.library.get_kernel(name, "CUDA")

    def kernel(keys: Any, *arguments: Any, **options: Any) -> Any:
        describe_array(tensor := allocate.call_boxed(keys, *arguments, **options))
        return tensor

    return hide_from_compiler(kernel)


def adapt(_: Any) -> None:
    if torch.version.cuda is None:
        return
    # Registrations last as long as this does.
    library = torch._lockstep_library = torch.library.Library("aten", "IMPL")

    def replace(name: str, kernel: Any, key: str = "CUDA", with_keys: bool = True) -> None:
        library.m.impl(name.removeprefix("aten::"), key, kernel, with_keys)

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Of overriding.
        for name in torch._C._dispatch_get_registrations_for_dispatch_key("CUDA") + CHOOSERS:
            if name.startswith("aten::") and name[6:].partition(".")[0] not in NATIVE:
                replace(name, Operator(name))
        replace("aten::copy_", torch_special.Copy("aten::copy_"))
        for name, composite in torch_special.COMPOSITES.items():
            for key in ("AutogradCUDA", "CUDA"):
                replace(name, hide_from_compiler(composite), key, with_keys=False)
        for name in ("aten::empty.memory_format", "aten::empty_strided") if IS_CHECK else ():
            replace(name, naming_its_result(name))

    # Composite operators then take their plain ways.
    torch.backends.cudnn.is_available = lambda: False
    torch.backends.cudnn.version = lambda: None
    torch._C._set_cudnn_enabled(False)
    for kind in ("flash", "mem_efficient", "cudnn"):
        getattr(torch.backends.cuda, f"enable_{kind}_sdp")(False)
