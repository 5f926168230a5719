"""gdb runs this first, under `lockstep debug` and cuda-gdb."""

import contextlib
import sys
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).parent))

import gdb  # noqa: E402
from lockstep_cuda import commands, focus, printers  # noqa: E402

gdb.execute("set breakpoint pending on")
gdb.execute("set print thread-events off")
with contextlib.suppress(gdb.error):  # gdb 12 brought this setting.
    gdb.execute("set debuginfod enabled off")
# A call from `print` that crashes leaves the thread where it was. gdb 15 renamed the setting.
try:
    gdb.execute("set unwind-on-signal on")
except gdb.error:
    gdb.execute("set unwindonsignal on")
commands.register(focus.Tracker())
printers.register()
