"""Shows the 16-bit floating-point types as numbers, not as their bits."""

from __future__ import annotations

import struct
from collections.abc import Callable

import gdb

DECODERS: dict[str, Callable[[int], float]] = {
    "__half": lambda bits: struct.unpack("e", struct.pack("H", bits))[0],
    "__nv_bfloat16": lambda bits: struct.unpack("f", struct.pack("I", bits << 16))[0],
}


class Number:
    def __init__(self, value: float) -> None:
        self._value = value

    def to_string(self) -> str:
        return f"{self._value:.5g}"


def printer_for(value: gdb.Value) -> Number | None:
    decode = DECODERS.get(value.type.strip_typedefs().tag or "")
    if decode is None or value.is_optimized_out:
        return None
    return Number(decode(int(value["__x"])))


def register() -> None:
    gdb.pretty_printers.append(printer_for)
