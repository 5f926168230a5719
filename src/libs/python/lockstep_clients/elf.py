"""What a shared library asks of the dynamic loader."""

from __future__ import annotations

import mmap
import struct
from pathlib import Path

DYNAMIC, SYMBOLS, NEEDED = 6, 11, 1


def needs_of(library: Path) -> tuple[set[str], set[str]]:
    """The names of other libraries, and of the symbols that it lacks."""
    with library.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as data:
        table, count = struct.unpack_from("<40xQ12xH", data)
        headers = [struct.unpack_from("<4xI16xQQI", data, table + 64 * i) for i in range(count)]
        sections = {kind: rest for kind, *rest in headers}
        strings = headers[sections[SYMBOLS][2]][1]

        def text(offset: int) -> str:
            return data[strings + offset : data.find(b"\0", strings + offset)].decode()

        start, size, _ = sections[DYNAMIC]
        entries = struct.iter_unpack("<QQ", data[start : start + size])
        start, size, _ = sections[SYMBOLS]
        symbols = struct.iter_unpack("<I2xH16x", data[start : start + size])
        return (
            {text(value) for tag, value in entries if tag == NEEDED},
            {text(name) for name, section in symbols if section == 0},
        )
