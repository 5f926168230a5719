"""Runs one of PyTorch's CUDA operators with its CPU kernel, in the order of the stream."""

from __future__ import annotations

import functools
import threading
from typing import Any

import torch

from .native import tr
from .torch_memory import CPU, await_turn, on_host
from .torch_tools import HAS_TOOL, announce, hold_clock

Tensor = torch.Tensor
frames = torch._C._dynamo.eval_frame
Keys, Key = torch._C.DispatchKeySet, torch._C.DispatchKey
ABOVE_KERNELS = Keys(Key.AutocastCPU) | Keys(Key.AutogradFunctionality) | Keys(Key.ADInplaceOrView)

NARROW = {
    torch.float16: torch.float32,
    torch.bfloat16: torch.float32,
    torch.complex32: torch.complex64,
}
# Tensor cores add in single precision, and the CPU is quicker with it too.
PRODUCTS = {
    "addbmm",
    "addmm",
    "addmv",
    "baddbmm",
    "bmm",
    "dot",
    "mm",
    "convolution",
    "_convolution",
    "convolution_backward",
}
TAKE_CPU_TENSORS = (
    "index",
    "_index_put",
    "_unsafe_index",
    "_ctc_loss",
    "_foreach",
    "_fused_",
    "_assert_async",
)
OVERWRITE = {
    "bernoulli_",
    "cauchy_",
    "copy_",
    "exponential_",
    "fill_",
    "geometric_",
    "log_normal_",
    "normal_",
    "random_",
    "uniform_",
    "zero_",
    "_foreach_zero_",
}

# CPU kernels of operators that only CUDA has, or that differ there. torch_special.py adds them.
kernels: dict[str, Any] = {}
random_lock = threading.RLock()


def hide_from_compiler(function: Any) -> Any:
    """torch.compile would otherwise trace a kernel as if it were the user's code."""
    skip = frames._FrameAction.SKIP
    frames.set_code_exec_strategy(function.__code__, frames._FrameExecStrategy(skip, skip))
    return function


class Parameter:
    def __init__(self, schema: Any, operator: str, is_first: bool) -> None:
        self.name = schema.name
        self.is_tensor = str(schema.type) == "Tensor"
        self.is_written = schema.alias_info is not None and schema.alias_info.is_write
        self.is_read = not (schema.is_out or (is_first and operator in OVERWRITE))
        # The CPU's kernel may resize it, and so works on a copy.
        self.is_copied = self.is_written and not is_first and self.is_tensor or schema.is_out


class Operator:
    def __init__(self, full_name: str) -> None:
        self.full_name = full_name
        self.name, _, self.overload = full_name.removeprefix("aten::").partition(".")
        self.takes_numbers = torch._C._should_allow_numbers_as_tensors(self.name)
        self.original = torch._C._dispatch_get_computed_kernel_for_dispatch_key(full_name, Key.CUDA)

    @functools.cached_property
    def op(self) -> Any:
        return getattr(getattr(torch.ops.aten, self.name), self.overload or "default")

    @functools.cached_property
    def parameters(self) -> dict[str, Parameter]:
        schemas = self.op._schema.arguments
        return {it.name: Parameter(it, self.name, i == 0) for i, it in enumerate(schemas)}

    @functools.cached_property
    def is_random(self) -> bool:
        return torch.Tag.nondeterministic_seeded in self.op.tags and "attention" not in self.name

    @functools.cached_property
    def kernel(self) -> Any:
        if self.name in kernels:
            return kernels[self.name]
        if torch._C._dispatch_has_computed_kernel_for_dispatch_key(self.full_name, "CPU"):
            return self.op._op
        from torch._decomp import decomposition_table

        if self.op not in decomposition_table:
            raise NotImplementedError(tr("Lockstep does not support {0}", self.full_name))
        return decomposition_table[self.op]

    @hide_from_compiler
    def __call__(self, keys: Any, *arguments: Any, **options: Any) -> Any:
        with torch._C.DisableTorchFunction(), torch._C._ExcludeDispatchKeyGuard(ABOVE_KERNELS):
            if not HAS_TOOL:
                return Call(self).run(keys, arguments, options)
            hold_clock(True)
            try:
                return Call(self).run(keys, arguments, options)
            finally:
                hold_clock(False)


class Call:
    def __init__(self, operator: Operator) -> None:
        self.operator = operator
        self.device = -1
        self.is_mixed = self.has_number = False
        self.generator: Any = None
        self.uses: list[tuple[Any, Parameter, Any]] = []  # A tensor, and what the CPU gets for it.

    def visit(self, device: int) -> None:
        if self.device < 0:
            self.device = device
            await_turn(device, self.operator.full_name)
        self.is_mixed |= device != self.device

    def to_host(self, value: Any, parameter: Parameter) -> Any:
        if isinstance(value, Tensor):
            if not value.is_cuda:
                self.is_mixed |= value.dim() > 0 or parameter.is_written
                return value
            self.visit(value.get_device())
            view = on_host(value)
            if parameter.is_copied:
                view = view.clone() if parameter.is_read else torch.empty_like(view)
            self.uses.append((value, parameter, view))
            return view
        kind = type(value)
        if kind is list or kind is tuple:
            return [self.to_host(item, parameter) for item in value]
        if kind is torch.device and value.type == "cuda":
            torch.cuda._lazy_init()
            self.visit(torch.cuda.current_device() if value.index is None else value.index)
            return CPU
        if kind is torch.Generator:
            self.generator = value
            return None
        # A number that PyTorch has wrapped as a tensor comes to Python unwrapped.
        self.has_number |= parameter.is_tensor and value is not None
        return value

    def to_device(self, result: Any, outputs: list[Any]) -> Any:
        if isinstance(result, Tensor):
            for tensor, parameter, view in self.uses:
                if parameter.is_written and view is result:
                    return tensor
            if result.layout is not torch.strided:
                raise NotImplementedError(tr("Lockstep does not support {0}", result.layout))
            tensor = torch.empty_like(result, device=self.device)
            on_host(tensor).copy_(result)
            outputs.append(tensor)
            return tensor
        if isinstance(result, (list, tuple)):
            return type(result)(self.to_device(item, outputs) for item in result)
        return result

    def run(self, keys: Any, arguments: Any, options: dict[str, Any]) -> Any:
        operator, parameters = self.operator, self.operator.parameters
        given = list(map(self.to_host, arguments, parameters.values()))
        named = {name: self.to_host(value, parameters[name]) for name, value in options.items()}
        if self.fails_on_a_gpu():  # PyTorch's own kernel has the right words for it.
            return operator.original.call_boxed(keys, *arguments, **options)
        result = (self.compute_at_random if operator.is_random else self.compute)(given, named)

        for tensor, parameter, view in self.uses:
            if parameter.is_copied:
                on_host(tensor if tensor.shape == view.shape else tensor.resize_(view.shape)).copy_(
                    view
                )
        outputs: list[Any] = []
        result = self.to_device(result, outputs)
        if HAS_TOOL:
            uses = [(tensor, it.name, it.is_read, it.is_written) for tensor, it, _ in self.uses]
            announce(
                operator.name, self.device, uses + [(it, "result", False, True) for it in outputs]
            )
        return result

    def fails_on_a_gpu(self) -> bool:
        name = self.operator.name
        if name in PRODUCTS and not (
            self.uses[0][2].is_floating_point() or self.uses[0][2].is_complex()
        ):
            return "convolution" not in name and all(view.numel() for _, _, view in self.uses[:2])
        if self.generator is not None and self.generator.device.type != "cuda":
            return True
        return self.is_mixed and not name.startswith(TAKE_CPU_TENSORS)

    def compute(self, given: list[Any], named: dict[str, Any]) -> Any:
        operator = self.operator
        kernel = operator.kernel
        if self.has_number and kernel is operator.op._op and not operator.takes_numbers:
            kernel = operator.op.overloadpacket
        if operator.name in PRODUCTS and self.uses[0][2].dtype in NARROW:
            return self.compute_wider(kernel, given, named)
        try:
            return kernel(*given, **named)
        except RuntimeError as error:
            is_narrow = any(view.dtype in NARROW for _, _, view in self.uses)
            if not is_narrow or not any(
                word in str(error) for word in ("not implemented for", "support")
            ):
                raise
        return self.compute_wider(kernel, given, named)

    def compute_wider(self, kernel: Any, given: list[Any], named: dict[str, Any]) -> Any:
        narrow = next(view.dtype for _, _, view in self.uses if view.dtype in NARROW)
        wide = {
            id(view): view.to(NARROW[narrow]) for _, _, view in self.uses if view.dtype == narrow
        }

        def widen(value: Any) -> Any:
            return (
                list(map(widen, value)) if isinstance(value, list) else wide.get(id(value), value)
            )

        written = {id(widen(view)): view for _, it, view in self.uses if it.is_written}
        kinds = {torch.float32: narrow.to_real(), torch.complex64: torch.complex32}

        def narrowed(value: Any) -> Any:
            if isinstance(value, (list, tuple)):
                return type(value)(map(narrowed, value))
            if not isinstance(value, Tensor):
                return value
            return (
                written[id(value)]
                if id(value) in written
                else value.to(kinds.get(value.dtype, value.dtype))
            )

        result = kernel(*widen(given), **{name: widen(value) for name, value in named.items()})
        for view in written.values():
            (view if view.shape == widen(view).shape else view.resize_(widen(view).shape)).copy_(
                widen(view)
            )
        return narrowed(result)

    def compute_at_random(self, given: list[Any], named: dict[str, Any]) -> Any:
        """The device's generator decides the numbers, and the CPU's stays as it was."""
        generator = self.generator or torch.cuda.default_generators[self.device]
        with random_lock:
            position, state = generator.get_offset(), torch.default_generator.get_state()
            generator.set_offset(position + 4)
            torch.default_generator.manual_seed(
                hash((generator.initial_seed(), position)) % (1 << 32)
            )
            try:
                return self.compute(given, named)
            finally:
                torch.default_generator.set_state(state)
