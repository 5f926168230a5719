"""The program's Session: its running block, and the registers of that block's threads."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum
from typing import NamedTuple

import gdb

WARP_SIZE = 32
ANY = 0xFFFFFFFF


class Index(NamedTuple):
    x: int
    y: int = 0
    z: int = 0

    def __str__(self) -> str:
        return f"({self.x},{self.y},{self.z})"

    def is_within(self, size: Index) -> bool:
        return all(part < limit for part, limit in zip(self, size))

    def number_in(self, size: Index) -> int:
        return (self.z * size.y + self.y) * size.x + self.x

    @property
    def volume(self) -> int:
        return self.x * self.y * self.z


class Status(IntEnum):
    NEW = 0
    RUNNING = 1
    WAITING = 2
    ENDED = 3


def _index(value: gdb.Value) -> Index:
    return Index(*(int(value[axis]) for axis in "xyz"))


def _write(target: gdb.Value, layout: str, *numbers: int) -> None:
    gdb.selected_inferior().write_memory(int(target.address), struct.pack(layout, *numbers))


class Thread:
    def __init__(self, record: gdb.Value) -> None:
        record.fetch_lazy()
        self.record = record
        self.index = _index(record["index"])
        self.number = int(record["number"])
        self.status = Status(int(record["status"]))
        self.pc = int(record["registers"]["rip"])

    @property
    def has_frames(self) -> bool:
        return self.status in (Status.RUNNING, Status.WAITING)


class Session:
    def __init__(self, symbol: gdb.Symbol) -> None:
        self._symbol = symbol

    @classmethod
    def find(cls) -> Session | None:
        """There is none until the first kernel has been compiled."""
        symbol = gdb.lookup_global_symbol("__lockstep_session")
        return cls(symbol) if symbol is not None and gdb.selected_inferior().pid != 0 else None

    def _field(self, name: str) -> gdb.Value:
        return self._symbol.value()[name]

    @property
    def runs_block(self) -> bool:
        return int(self._field("current")) != 0

    def holds(self, pc: int) -> bool:
        """Whether the address is in the running kernel."""
        offset = pc - int(self._field("codeBegin"))
        return self.runs_block and 0 <= offset < int(self._field("codeBytes"))

    @property
    def current(self) -> Thread:
        return Thread(self._field("current").dereference())

    @property
    def block(self) -> Index:
        return _index(self._field("blockIndex"))

    @property
    def block_size(self) -> Index:
        return _index(self._field("blockSize"))

    @property
    def grid_size(self) -> Index:
        return _index(self._field("gridSize"))

    def threads(self, first: int = 0, count: int = ANY) -> list[Thread]:
        records = self._field("threads")
        end = min(first + count, self.block_size.volume)
        return [Thread(records[number]) for number in range(first, end)]

    def warp(self) -> list[Thread]:
        return self.threads(self.current.number // WARP_SIZE * WARP_SIZE, WARP_SIZE)

    def aim(self, field: str, block: Index | None, thread: Index | None) -> None:
        """Sets the "choice" or the "focus". None stands for any."""
        _write(self._field(field), "6I", *(block or Index(ANY)), *(thread or Index(ANY)))

    def open_places(self, addresses: list[int]) -> None:
        places = self._field("openPlaces")
        count = places.type.range()[1] + 1
        _write(places, f"{count}Q", *(addresses + [0] * count)[:count])

    def note_watchpoints(self, are_set: bool) -> None:
        _write(self._field("hasWatchpoints"), "I", are_set)

    def exchange_in_step(self, in_step: int) -> int:
        """Sets whether threads pause before each line, and returns the old setting."""
        before = int(self._field("inStep"))
        _write(self._field("inStep"), "I", in_step)
        return before

    def interrupt(self) -> None:
        """Makes a thread of the running block stop as soon as the program goes on."""
        self.exchange_in_step(1)
        _write(self._field("interrupted"), "I", 1)

    def switch_to(self, thread: Thread) -> None:
        """Swaps the stopped thread's registers for another's. Nothing runs."""
        frame = gdb.newest_frame()
        saved = self._field("current")["registers"]
        names = [field.name or "" for field in saved.type.fields()]
        _write(saved, f"{len(names)}q", *(int(frame.read_register(name)) for name in names))
        wanted = thread.record.address["registers"]
        frame.select()
        assignments = ", ".join(f"${name} = {int(wanted[name])}" for name in names)
        gdb.parse_and_eval(assignments)
        _write(self._field("current"), "Q", int(thread.record.address))
        gdb.invalidate_cached_frames()

    @contextmanager
    def returning(self) -> Iterator[None]:
        """Afterwards the same thread and frame are selected."""
        thread, level = self.current, frames().index(gdb.selected_frame())
        try:
            yield
        finally:
            self.switch_to(thread)
            frames()[level].select()


def frames() -> list[gdb.Frame]:
    """The innermost first."""
    found = [gdb.newest_frame()]
    while (older := found[-1].older()) is not None:
        found.append(older)
    return found


def stopped_kernel() -> Session | None:
    """The session, if gdb's selected thread has stopped in a kernel."""
    session = Session.find()
    thread = gdb.selected_thread()
    if session is None or thread is None or not thread.is_stopped():
        return None
    return session if session.holds(gdb.newest_frame().pc()) else None
