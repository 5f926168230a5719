"""`cuda ...` and `info cuda ...`, spelled as in cuda-gdb."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import groupby

import gdb

from lockstep_cuda.focus import Tracker, describe, is_at_rest
from lockstep_cuda.language import tr
from lockstep_cuda.session import WARP_SIZE, Index, Session, Status, Thread, frames, stopped_kernel

COORDINATE = re.compile(
    r"\s*(block|thread|warp|lane)\s*\(?\s*(\d{1,9}(?:\s*,\s*\d{1,9}){0,2})\s*\)?"
)


def kernel() -> Session:
    if (session := stopped_kernel()) is None:
        raise gdb.GdbError(tr("The program has not stopped in a kernel."))
    return session


def parse(text: str) -> dict[str, Index]:
    if COORDINATE.sub("", text).strip():
        raise gdb.GdbError(tr("Say which, as in: cuda block 1,0,0 thread 5,0,0"))
    return {word: Index(*map(int, part.split(","))) for word, part in COORDINATE.findall(text)}


def require_within(index: Index, size: Index) -> None:
    if not index.is_within(size):
        raise gdb.GdbError(
            tr("There is no {0} in this launch, where the size is {1}.", index, size)
        )


def absence_of(thread: Thread) -> str:
    return tr("has not started") if thread.status == Status.NEW else tr("has ended")


def thread_by_lane(session: Session, wanted: dict[str, Index]) -> Index:
    warp, lane = divmod(session.current.number, WARP_SIZE)
    warp, lane = wanted.get("warp", Index(warp)).x, wanted.get("lane", Index(lane)).x
    found = session.threads(warp * WARP_SIZE + lane, 1) if lane < WARP_SIZE else []
    if not found:
        raise gdb.GdbError(tr("This block has no lane {0} in warp {1}.", lane, warp))
    return found[0].index


def switch(tracker: Tracker, text: str) -> None:
    wanted = parse(text)
    if "warp" in wanted or "lane" in wanted:
        wanted["thread"] = thread_by_lane(kernel(), wanted)
    block, thread = wanted.get("block"), wanted.get("thread")
    if (session := stopped_kernel()) is None:
        tracker.choose(block, thread)
        return
    require_within(block or session.block, session.grid_size)
    require_within(thread or session.current.index, session.block_size)
    if block in (None, session.block):
        switch_in_block(tracker, session, thread or session.current.index)
        tracker.choose(block, thread)
    elif block is not None:
        tracker.choose(block, thread)
        run_to_block(tracker, session, block, thread or session.current.index)


def switch_in_block(tracker: Tracker, session: Session, index: Index) -> None:
    [thread] = session.threads(index.number_in(session.block_size), 1)
    if not thread.has_frames:
        raise gdb.GdbError(tr("Thread {0} {1}.", index, absence_of(thread)))
    if thread.number != session.current.number:
        if not tracker.is_at_fault and not is_at_rest():
            raise gdb.GdbError(tr("This thread is in the middle of a line. Type `next` first."))
        session.switch_to(thread)
    tracker.take_focus(session)
    tracker.announce(session)
    gdb.execute("frame")


def run_to_block(tracker: Tracker, session: Session, block: Index, thread: Index) -> None:
    """Blocks run one after another, so only this one has threads to look at."""
    is_later = block.number_in(session.grid_size) > session.block.number_in(session.grid_size)
    if tracker.is_at_fault or not is_later:
        print(
            tr(
                "Block {0} is not running. Breakpoints will stop for it in the next launch or run.",
                block,
            )
        )
        return
    print(tr("Running until block {0} comes to this line.", block))
    session.aim("focus", block, thread)
    line = gdb.newest_frame().find_sal()
    place = f"*{gdb.newest_frame().pc()}" if is_at_rest() else f"{line.line}"
    goal = gdb.Breakpoint(place, internal=True)
    goal.silent = True
    try:
        gdb.execute("continue")
    finally:
        goal.delete()
    if stopped_kernel() is not None:
        gdb.execute("frame")


def print_across_warp(expression: str) -> None:
    session = kernel()
    own = session.current.number
    function, depth = (
        gdb.selected_frame().name(),
        len(frames()) - frames().index(gdb.selected_frame()),
    )
    gdb.parse_and_eval(f"sizeof({expression})")
    with session.returning():
        for thread in session.warp():
            value = f"<{absence_of(thread)}>"
            if thread.has_frames:
                session.switch_to(thread)
                value = evaluate(expression, function, depth)
            mark = "*" if thread.number == own else " "
            label = tr("lane {0}, thread {1}", f"{thread.number % WARP_SIZE:2}", thread.index)
            print(f"{mark} {label}: {value}")


def evaluate(expression: str, function: str | None, depth: int) -> str:
    """In the current thread's frame that is `depth` from the outside, if it is of `function`."""
    stack = frames()
    if len(stack) >= depth and stack[-depth].name() == function:
        stack[-depth].select()
        try:
            return str(gdb.parse_and_eval(expression))
        except gdb.error as error:
            if "in current context" not in str(error):
                return f"<{error}>"
    return f"<{tr('is at {0}', place_of(gdb.newest_frame().pc()))}>"


def place_of(pc: int) -> str:
    line = gdb.find_pc_line(pc)
    return f"{line.symtab.filename}:{line.line}" if line.symtab is not None else hex(pc)


def list_threads(session: Session, threads: list[Thread], singly: bool = False) -> None:
    """Neighbours in the same state share a row."""
    own = session.current.number

    def state_of(thread: Thread) -> str:
        if not thread.has_frames:
            return absence_of(thread)
        place = place_of(gdb.newest_frame().pc() if thread.number == own else thread.pc)
        return (
            tr("waits at {0}", place) if thread.status == Status.WAITING else tr("is at {0}", place)
        )

    print(tr("Block {0}:", session.block))
    for (state, _), row in groupby(threads, lambda t: (state_of(t), singly and t.number)):
        group = list(row)
        mark = "*" if group[0].number <= own <= group[-1].number else " "
        ends = dict.fromkeys([str(group[0].index), str(group[-1].index)])
        print(f"{mark} {' - '.join(ends)}  {state}")


def show_launch(_: str) -> None:
    session = kernel()
    print(f"* {frames()[-1].name()}<<<{session.grid_size}, {session.block_size}>>>")
    print(describe(session))


def add(name: str, text: str, action: Callable[[str], None], prefix: bool = False) -> None:
    class Command(gdb.Command):  # type: ignore[misc]
        __doc__ = text

        def invoke(self, argument: str, from_tty: bool) -> None:
            self.dont_repeat()
            try:
                action(argument)
            except gdb.error as error:
                raise gdb.GdbError(str(error)) from None

    completion = gdb.COMPLETE_EXPRESSION if name == "cuda print" else gdb.COMPLETE_COMMAND
    Command(name, gdb.COMMAND_RUNNING, completion, prefix)


def register(tracker: Tracker) -> None:
    def coordinate(word: str) -> Callable[[str], None]:
        def act(text: str) -> None:
            if re.search(r"\d", text):
                switch(tracker, f"{word} {text}")
            else:
                print(describe(kernel()))

        return act

    def usage(_: str) -> None:
        raise gdb.GdbError(tr("`help cuda` and `help info cuda` list the commands."))

    def show_block(_: str) -> None:
        list_threads(kernel(), kernel().threads())

    def show_warp(_: str) -> None:
        list_threads(kernel(), kernel().warp(), singly=True)

    add("cuda", tr("Choose a CUDA thread, or look across its warp."), usage, prefix=True)
    add(
        "cuda block",
        tr("Show or choose the block: cuda block X,Y,Z [thread X,Y,Z]"),
        coordinate("block"),
    )
    add("cuda thread", tr("Show or choose the thread: cuda thread X,Y,Z"), coordinate("thread"))
    add("cuda warp", tr("Choose a warp of this block: cuda warp N [lane N]"), coordinate("warp"))
    add("cuda lane", tr("Choose a lane of this warp: cuda lane N"), coordinate("lane"))
    add("cuda kernel", tr("Show the launch that is running."), show_launch)
    add("cuda print", tr("Show an expression for each lane of the warp."), print_across_warp)
    add("info cuda", tr("Show the state of the running kernel."), usage, prefix=True)
    add("info cuda kernels", tr("Show the launch that is running."), show_launch)
    add("info cuda blocks", tr("Show the launch that is running."), show_launch)
    add("info cuda threads", tr("Show where the threads of this block are."), show_block)
    add("info cuda warps", tr("Show where the threads of this block are."), show_block)
    add("info cuda lanes", tr("Show where the lanes of this warp are."), show_warp)
