"""What would fail on a GPU fails on the CPU device, with the line and the likely cause."""

import re
import signal
from pathlib import Path

import pytest
from harness import execute, lockstep, output_of

SOURCE = Path(__file__).with_name("faults.cu")

# The mistake, the error, the comment on the guilty line, and words of the message.
FAULTS = [
    ("stack", "IllegalAddress", "store", "which is host memory"),
    ("heap", "IllegalAddress", "count", "which is host memory"),
    ("null", "IllegalAddress", "store", "a null pointer"),
    (
        "overrun",
        "IllegalAddress",
        "store",
        "4194304 bytes past the end of an allocation of 8388608",
    ),
    ("freed", "IllegalAddress", "store", "that has been freed"),
    ("wild", "IllegalAddress", "store", "is a pointer uninitialised"),
    ("shared", "IllegalAddress", "tile", "byte 4194304 of shared memory, but has only 128 bytes"),
    ("misaligned", "MisalignedAddress", "widen", "misaligned address"),
    ("trap", "LaunchFailure", "stop", "executed a trap"),
    ("string", "IllegalAddress", "say", "which is host memory"),
    ("free", "IllegalAddress", "discard", "no kernel got from malloc"),
    ("texture", "IllegalAddress", "fetch", "never created or has been destroyed"),
    ("recursion", "IllegalAddress", None, "raise cudaLimitStackSize"),
    ("assert", "Assert", None, "thread: [3,0,0] Assertion `threadIdx.x < limit` failed."),
    ("deadlock", "LaunchFailure", None, "nothing that could change it is running"),
    ("barrier", "LaunchFailure", None, "a grid-wide barrier in too large a grid"),
]


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("faults") / "faults"
    output_of(lockstep("cc", SOURCE, "-o", path))
    return path


def line_marked(comment):
    lines = SOURCE.read_text().splitlines()
    return 1 + next(i for i, line in enumerate(lines) if line.endswith(f"// {comment}"))


@pytest.mark.parametrize(
    ("mistake", "error", "comment", "words"), FAULTS, ids=[f[0] for f in FAULTS]
)
def test_a_fault_is_reported_on_one_line(program, mistake, error, comment, words):
    done = execute(program, mistake)
    assert output_of(done) == f"cudaSuccess cudaError{error}\n"
    (message,) = done.stderr.splitlines()
    assert words in message
    assert comment is None or f"faults.cu:{line_marked(comment)}: " in message


def test_the_general_schedule_names_the_line_too(program):
    done = execute(program, "stack", env={"LOCKSTEP_SCHEDULE": "general"})
    assert f"faults.cu:{line_marked('store')}: block (0, 0, 0) of kernel store(" in done.stderr


def test_division_by_zero_is_no_fault(program):
    assert output_of(execute(program, "division")) == "cudaSuccess cudaSuccess\n"


def test_a_refused_launch_says_why(program):
    done = execute(program, "block")
    assert output_of(done) == "cudaErrorInvalidValue cudaSuccess\n"
    assert "its block is (2048, 1, 1), but may have 1 to 1024 threads" in done.stderr


@pytest.mark.parametrize(
    ("mistake", "pattern"),
    [
        ("direction", "the destination of a copy must be device memory, but 0x.* is host memory"),
        ("order", "the source of a copy must be device memory, but 0x.* is host memory"),
        ("size", "the destination of a memset needs 400 bytes, but its allocation ends after 396"),
        ("nowhere", "the destination of a copy is 0x0, which is a null pointer"),
        ("free-host", "tried to free 0x.*, which is in host memory"),
        ("free-middle", "which is 8 bytes past the start of its allocation"),
        ("free-variable", "a variable is never freed"),
        ("free-twice", "inside an allocation of 400 bytes that has been freed"),
    ],
)
def test_a_refused_copy_fill_or_free_says_why_once(program, mistake, pattern):
    done = execute(program, mistake)
    assert output_of(done) == "cudaErrorInvalidValue cudaSuccess\n"
    (message,) = done.stderr.splitlines()
    assert re.search(pattern, message)


def test_host_code_that_reads_device_memory_crashes_with_the_reason(program):
    done = execute(program, "host")
    assert done.returncode == -signal.SIGSEGV
    assert "host code accessed" in done.stderr and "cudaMemcpy" in done.stderr


def test_an_ordinary_crash_is_left_alone(program):
    done = execute(program, "crash")
    assert (done.returncode, done.stderr) == (-signal.SIGSEGV, "")


def test_output_that_nobody_waited_for_is_lost_with_the_reason(program):
    done = execute(program, "unwaited")
    assert output_of(done) == ""
    assert "call cudaDeviceSynchronize()" in done.stderr


def test_a_program_may_end_while_kernels_run(program):
    done = execute(program, "running")
    assert (done.returncode, done.stderr) == (3, "")
