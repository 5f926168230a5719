"""The commands of a notebook: %%cuda and %lockstep."""

from __future__ import annotations

import codecs
import contextlib
import html
import locale
import os
import shlex
import signal
import subprocess
import tempfile
from pathlib import Path

from IPython.display import display

from . import toolkit

VERBS = {"--check": "check", "--profile": "profile"}
# It lasts as long as the kernel, so a cell that runs again unchanged comes from the cache.
scratch = tempfile.TemporaryDirectory(prefix="lockstep-cells-")


class Failed(Exception):
    """Stops "run all". The command has already said why, so a traceback would only hide that."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


def run(*arguments: object) -> int:
    """Shows the command's output as it comes."""
    process = subprocess.Popen(
        [toolkit() / "bin/lockstep", *map(str, arguments)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    )
    assert process.stdout is not None
    decoder = codecs.getincrementaldecoder(locale.getpreferredencoding())("replace")
    with process:
        try:
            while piece := os.read(process.stdout.fileno(), 1 << 16):
                print(decoder.decode(piece).replace(scratch.name + "/", ""), end="", flush=True)
        except BaseException:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            raise
    return process.returncode


def require_success(status: int) -> None:
    if status != 0:
        raise Failed(f"exit status {status if status > 0 else 128 - status}")


def lockstep(line: str) -> None:
    """Runs any command of Lockstep: %lockstep doctor"""
    require_success(run(*shlex.split(line)))


def cuda(line: str, cell: str) -> None:
    """Builds and runs the cell: %%cuda [--check | --profile] [flags] [-- program arguments]

    The flags are those of `lockstep run`, `lockstep check` or `lockstep profile`.
    """
    words = shlex.split(line)
    end = words.index("--") if "--" in words else len(words)
    flags, tail = words[:end], words[end:]
    verb = "run"
    if chosen := [flag for flag in flags if flag in VERBS]:
        if len(chosen) > 1:
            raise Failed("%%cuda [--check | --profile] [flags] [-- program arguments]")
        flags.remove(chosen[0])
        verb = VERBS[chosen[0]]

    source, page = Path(scratch.name, "cell.cu"), Path(scratch.name, "cell.html")
    text = ("\n" + cell).encode()  # The notebook counts %%cuda as line 1.
    if not source.exists() or source.read_bytes() != text:
        source.write_bytes(text)
    page.unlink(missing_ok=True)
    if verb == "profile" and not any(flag.startswith("--html") for flag in flags):
        flags += ["--html", str(page)]
    status = run(verb, "-I.", source, *flags, *tail)
    if page.exists():
        # In a frame of its own, the page can neither restyle the notebook nor reach into it.
        frame = '<iframe sandbox="allow-scripts" width="100%" height="640" srcdoc="{}"></iframe>'
        shown = {"text/html": frame.format(html.escape(page.read_text("utf-8")))}
        display(shown, raw=True)  # type: ignore[no-untyped-call]
    require_success(status)
