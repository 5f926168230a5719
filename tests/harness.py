"""Runs the real tools of the build folder for the tests."""

import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("LOCKSTEP_BUILD", ROOT / "build"))
TOOLS = ROOT / "build/tools/build/bin"
LOCKSTEP = BUILD / "bin/lockstep"
# For every program that a test builds, as scripts/test-threads needs.
BUILD_FLAGS = os.environ.get("LOCKSTEP_TEST_FLAGS", "").split()
# As `lockstep env` sets them.
ON_PATH = {"PATH": f"{BUILD}/bin:{os.environ['PATH']}", "CUDAToolkit_ROOT": str(BUILD)}
IS_CI = "CI" in os.environ
ENVIRONMENT = {
    "LOCKSTEP_CACHE": str(BUILD / "test-cache"),
    "LOCKSTEP_DEVICE": "cpu",
    "LOCKSTEP_LANG": "en",
}


def needs(is_there, what):
    """Skips a test for want of a dependency. CI has installed them all, so there it fails."""
    return pytest.mark.skipif(not is_there and not IS_CI, reason=f"it needs {what}")


def execute(*command, env=None, **options):
    """Runs any command with the tests' environment, and captures its output as text."""
    options = {"timeout": 300, "errors": "replace", **options}
    return subprocess.run(
        [str(word) for word in command],
        env={**os.environ, **ENVIRONMENT, **(env or {})},
        capture_output=True,
        text=True,
        **options,
    )


def lockstep(*arguments, **options):
    if arguments[:1] in (("run",), ("cc",)) and any(Path(str(a)).suffix for a in arguments):
        arguments = (arguments[0], *BUILD_FLAGS, *arguments[1:])
    return execute(LOCKSTEP, *arguments, **options)


def output_of(done):
    """The standard output of a command that must have succeeded."""
    assert done.returncode == 0, f"status {done.returncode}\n{done.stdout[-3000:]}{done.stderr}"
    return done.stdout


def write(folder, text, name="program.cu"):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path
