"""Decides for which threads breakpoints stop.

The user's *choice* may leave the block or the thread open. The first thread of the choice that
meets a breakpoint takes the *focus*, and keeps it until the launch ends.
"""

from __future__ import annotations

import re
from pathlib import Path

import gdb

from lockstep_cuda.language import tr
from lockstep_cuda.session import Index, Session, frames, stopped_kernel

WATCHPOINTS = (
    gdb.BP_WATCHPOINT,
    gdb.BP_HARDWARE_WATCHPOINT,
    gdb.BP_READ_WATCHPOINT,
    gdb.BP_ACCESS_WATCHPOINT,
)


class Tracker:
    def __init__(self) -> None:
        self.block: Index | None = None
        self.thread: Index | None = None
        self.is_at_fault = False
        self._announced = ""
        self._hits: dict[int, int] = {}
        self._was_in_step = 0
        gdb.events.inferior_call.connect(self._calling)
        gdb.events.new_objfile.connect(self._loaded)
        gdb.events.stop.connect(self._stopped)
        gdb.events.exited.connect(self._exited)
        gdb.events.breakpoint_created.connect(warn_if_blind)
        gdb.events.breakpoint_created.connect(self._breakpoint_changed)
        gdb.events.breakpoint_modified.connect(self._breakpoint_changed)
        gdb.events.breakpoint_deleted.connect(lambda gone: publish_breakpoints(without=gone))

    def choose(self, block: Index | None, thread: Index | None) -> None:
        self.block, self.thread = block or self.block, thread or self.thread
        if (session := Session.find()) is not None:
            session.aim("choice", self.block, self.thread)

    def take_focus(self, session: Session) -> None:
        session.aim("focus", session.block, session.current.index)

    def announce(self, session: Session) -> None:
        text = tr("[Switching focus to {0}]", describe(session))
        if text != self._announced:
            print(text)
        self._announced = text

    def _loaded(self, event: gdb.NewObjFileEvent) -> None:
        if (event.new_objfile.filename or "").startswith("<in-memory"):  # A compiled kernel.
            self.choose(None, None)
            publish_breakpoints()

    def _calling(self, event: gdb.InferiorCallPreEvent | gdb.InferiorCallPostEvent) -> None:
        """A call from `print` must not pause, or the block's other threads would move on."""
        if (session := Session.find()) is None:
            return
        if isinstance(event, gdb.InferiorCallPreEvent):
            self._was_in_step = session.exchange_in_step(0)
        else:
            session.exchange_in_step(self._was_in_step)

    def _exited(self, _: gdb.ExitedEvent) -> None:
        self._announced = ""

    def _breakpoint_changed(self, changed: gdb.Breakpoint) -> None:
        # A hit that is ignored, or that only prints, takes the focus too.
        is_hit = changed.hit_count > self._hits.get(changed.number, 0)
        self._hits[changed.number] = changed.hit_count
        session = Session.find()
        if is_hit and session and session.runs_block and session.holds(gdb.newest_frame().pc()):
            self.take_focus(session)
        publish_breakpoints()

    def _stopped(self, event: gdb.StopEvent) -> None:
        signal = event.stop_signal if isinstance(event, gdb.SignalEvent) else None
        self.is_at_fault = signal not in (None, "SIGINT")
        session = Session.find()
        if session is None or not session.runs_block:
            self._announced = ""
        elif signal == "SIGINT" and not (stopped_kernel() and is_at_rest()):
            session.interrupt()
            gdb.execute("continue")
        elif stopped_kernel():
            self.take_focus(session)
            self.announce(session)


def publish_breakpoints(without: gdb.Breakpoint | None = None) -> None:
    """Tells the program of those that may stop threads outside the focus."""
    if (session := Session.find()) is None:
        return
    points = [point for point in gdb.breakpoints() if point.enabled and point is not without]
    session.note_watchpoints(any(point.type in WATCHPOINTS for point in points))
    # A condition such as `i == 37` is a way to look for a thread.
    searching = [point for point in points if point.condition and point.hit_count == 0]
    # Only gdb 13 and later give Python a breakpoint's locations.
    tables = [gdb.execute(f"info breakpoints {p.number}", to_string=True) for p in searching]
    places = [int(place, 16) for place in re.findall(r" [yn-] +(0x\w+) in ", "".join(tables))]
    session.open_places(sorted(places, reverse=True))


def warn_if_blind(point: gdb.Breakpoint) -> None:
    """See device_view.h."""
    if point.type in WATCHPOINTS and "ospke" not in Path("/proc/cpuinfo").read_text().split():
        print(tr("This processor has no protection keys, so watchpoints miss device memory."))


def describe(session: Session) -> str:
    kernel = frames()[-1].name()
    return tr(
        "CUDA kernel {0}, block {1}, thread {2}", kernel, session.block, session.current.index
    )


def is_at_rest() -> bool:
    """Whether the thread is where it pauses, and so can be put aside. See code/native.cpp."""
    frame = gdb.newest_frame()
    return str(frame.architecture().disassemble(frame.pc())[0]["asm"]).strip() == "nop"
