"""gdb runs this first, under `lockstep debug` and cuda-gdb."""

import sys
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).parent))

import gdb  # noqa: E402
from lockstep_cuda import commands, focus, printers  # noqa: E402

gdb.execute("set breakpoint pending on")
gdb.execute("set print thread-events off")
gdb.execute("set debuginfod enabled off")
commands.register(focus.Tracker())
printers.register()
