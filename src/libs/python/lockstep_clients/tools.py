"""Tells the checker what only Python knows: the script's lines, and arrays' names and shapes."""

from __future__ import annotations

import atexit
import functools
import os
import sys
import sysconfig
from collections.abc import Callable, Iterator
from ctypes import CFUNCTYPE, c_char_p, c_int, c_uint64, c_void_p, py_object
from types import FrameType, ModuleType
from typing import Any

from .native import IS_CHECK, bindings

MOST_LINES = 3
NOT_THE_USERS = (os.path.dirname(__file__), sysconfig.get_path("stdlib"), "<frozen")


@functools.cache
def in_tool(name: str, result: Any, *parameters: Any) -> Callable[..., Any]:
    """One of the functions that src/abi/scripts.h lists."""
    bindings.lockstepFindInTool.restype = c_void_p
    address = bindings.lockstepFindInTool(name.encode())
    return CFUNCTYPE(result, *parameters)(address) if address else lambda *_: None


def users_frames() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe()
    while frame is not None:
        file = frame.f_code.co_filename
        if not file.startswith(NOT_THE_USERS) and "-packages/" not in file:
            yield frame
        frame = frame.f_back


def describe_array(array: Any, name: str = "") -> None:
    classes = {kind.__module__.split(".")[0] for kind in type(array).__mro__}
    if "torch" in classes and getattr(array, "is_cuda", False) is True:
        address = array.data_ptr()
    elif "cupy" in classes and hasattr(array, "nbytes"):
        address = array.data.ptr
    elif "numba" in classes and hasattr(array, "device_ctypes_pointer"):
        address = array.device_ctypes_pointer.value or 0
    else:
        return
    describe = in_tool("describeArray", None, c_uint64, c_uint64, c_char_p, c_char_p)
    describe(address, array.nbytes, name.encode(), str(tuple(array.shape)).encode())


def tell_place(is_launch: int) -> None:
    frames = [frame for frame, _ in zip(users_frames(), range(MOST_LINES))]
    for frame in frames:
        file = os.fsencode(frame.f_code.co_filename)
        in_tool("addScriptLine", None, c_char_p, c_int)(file, frame.f_lineno or 0)
    for frame in reversed(frames if is_launch else []):
        for name, value in list(frame.f_locals.items()):
            describe_array(value, name)


@functools.cache
def follow_script() -> None:
    if IS_CHECK:
        bindings.lockstepListenToCalls(py_object(tell_place))
        atexit.register(bindings.lockstepListenToCalls, None)


def expose_cupy_arrays(cupy: ModuleType) -> None:
    """The checker sees the bounds of allocations, not of the pieces that CuPy's pool hands out."""
    if IS_CHECK:
        cupy.cuda.set_allocator(None)
