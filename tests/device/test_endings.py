"""Limits, signals, exit and fork end a program cleanly, and the caches are their user's alone."""

import os
import pty
import re
import resource
import signal
import stat
import subprocess
from pathlib import Path

import pytest
from harness import ENVIRONMENT, LOCKSTEP, execute, lockstep, output_of, write


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("endings") / "endings"
    output_of(lockstep("cc", Path(__file__).with_name("endings.cu"), "-o", path))
    return path


def test_endless_recursion_is_an_error_of_the_launch(program):
    done = execute(program, "recursion")
    assert output_of(done) == "cudaErrorIllegalAddress\n"
    assert "raise cudaLimitStackSize" in done.stderr


def test_asking_for_too_much_memory_fails_and_harms_nothing(program):
    done = execute(program, "memory")
    lines = output_of(done).splitlines()
    assert lines == ["cudaErrorMemoryAllocation"] * 15 + ["cudaSuccess", "1 1", "cudaSuccess"]
    # Once for device memory, and once for pinned and managed memory.
    for message in (messages := done.stderr.splitlines()):
        asked, free, total = map(int, re.findall(r"\d+", message))
        assert free <= total < asked and "takes its memory from this machine" in message
    assert len(messages) == 2


def test_a_limit_on_files_does_not_limit_memory(program):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    done = execute(program, "files", preexec_fn=limit)
    assert output_of(done) == "42\ncudaErrorMemoryAllocation\ncudaSuccess\n"
    assert "raise `ulimit -f`" in done.stderr


def interrupted(*command, **variables):
    """Does what Ctrl-C does, once the kernel runs. Gives the exit status and the messages."""
    with subprocess.Popen(
        command,
        env={**os.environ, **ENVIRONMENT, **variables},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            assert process.stdout.readline() == "running\n"
            os.killpg(process.pid, signal.SIGINT)
            messages = process.communicate(timeout=120)[1]
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
        return process.returncode, messages


@pytest.mark.parametrize("threads", ["1", "3"])
@pytest.mark.parametrize(("way", "status"), [("interrupt", -signal.SIGINT), ("handler", 4)])
def test_ctrl_c_ends_an_endless_kernel(program, way, status, threads):
    assert interrupted(program, way, LOCKSTEP_THREADS=threads) == (status, "")


def test_ctrl_c_ends_a_check_with_its_findings(program):
    status, messages = interrupted(LOCKSTEP, "check", program, "--", "interrupt")
    assert status == 1 and "the rest of it is not checked" in messages
    assert "kernel endless uses a value that was never written" in messages


def test_ctrl_c_ends_a_profile_and_leaves_no_files(program, tmp_path):
    command = (LOCKSTEP, "profile", program, "--", "interrupt")
    status, messages = interrupted(*command, TMPDIR=str(tmp_path))
    assert "Profile of" in messages
    assert status == 128 + signal.SIGINT and "a signal ended the program" in messages
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("threads", ["1", "3"])
@pytest.mark.parametrize(
    "way", ["exit", "exit-queued", "exit-compiling", "exit-in-callback", "exit-beside-waiter"]
)
def test_exit_does_not_wait_for_work_in_flight(program, way, threads):
    done = execute(program, way, env={"LOCKSTEP_THREADS": threads}, timeout=120)
    assert (done.returncode, done.stderr) == (3, "")


def test_a_child_may_use_the_device_if_it_was_forked_first(program):
    assert output_of(execute(program, "fork-first")).split("\n") == [
        *("cudaSuccess", "cudaSuccess", "child 5", "cudaSuccess", "")
    ]


def test_a_child_forked_later_is_refused_as_on_a_gpu(program):
    done = execute(program, "fork", timeout=120)
    assert output_of(done) == "cudaErrorInitializationError\n" * 2 + "child 5\ncudaSuccess\n"
    (message,) = done.stderr.splitlines()
    assert "was forked after its parent had used CUDA" in message


def test_a_child_that_leaves_the_device_alone_ends_quietly(program):
    done = execute(program, "fork-quietly", timeout=120)
    assert (output_of(done), done.stderr) == ("child 5\ncudaSuccess\n", "")


def test_both_caches_are_private_whatever_the_umask(program, tmp_path):
    """Without a home they lie in the folder for temporary files, which others share."""
    tmp_path.chmod(0o1777)
    homeless = {"LOCKSTEP_CACHE": "", "XDG_CACHE_HOME": "", "HOME": "", "TMPDIR": str(tmp_path)}
    source = write(tmp_path, "int main() {}", "plain.c")
    output_of(lockstep("run", source, env=homeless, umask=0))
    output_of(execute(program, "fork-first", env=homeless, umask=0))
    cache = tmp_path / f"lockstep-{os.getuid()}"
    for folder in (cache, cache / "kernels", cache / "builds-1"):
        assert stat.S_IMODE(folder.stat().st_mode) == 0o700 and list(folder.iterdir())


@pytest.mark.parametrize("flaw", ["open root", "open folders", "foreign root", "foreign folders"])
def test_a_cache_that_others_control_is_left_alone(program, tmp_path, flaw):
    cache = tmp_path / "cache"
    folders = [cache / "kernels", cache / "builds-1"]
    for folder in folders:
        folder.mkdir(parents=True, mode=0o700)
    for folder in [cache] if "root" in flaw else folders:
        if "open" in flaw:
            folder.chmod(0o777)
        elif os.geteuid() == 0:
            os.chown(folder, 12345, 12345)
        else:
            pytest.skip("only root can give a folder away")
    env = {"LOCKSTEP_CACHE": str(cache)}
    output_of(lockstep("run", write(tmp_path, "int main() {}", "plain.c"), env=env))
    output_of(execute(program, "fork-first", env=env))
    assert not [entry for folder in folders for entry in folder.iterdir()]


def test_a_kernel_beyond_a_limit_is_refused_at_its_launch(tmp_path):
    branches = "".join(f"@p bra l{i};" for i in range(2001))
    labels = "".join(f"l{i}: trap;" for i in range(2001))
    source = f"""#include <cstdio>
        __global__ void deep() {{ asm volatile("{{ .reg .pred p; {branches} {labels} }}"); }}
        int main() {{ deep<<<1, 1>>>(); puts(cudaGetErrorName(cudaGetLastError())); }}"""
    done = lockstep("run", write(tmp_path, source))
    assert output_of(done) == "cudaErrorInvalidPtx\n"
    assert "branches and loops are nested more than 2000 deep" in done.stderr


def test_a_long_kernel_shows_its_progress_on_a_terminal(tmp_path):
    source = """__global__ void spin(volatile int* flag) { 
          while (blockIdx.x == 2 && *flag != clock64()) {}
        }
        int main() {
          int* flag;
          cudaMallocManaged(&flag, 8);
          *flag = -1;
          spin<<<3, 1>>>(flag);
          cudaDeviceSynchronize();
        }"""
    program = tmp_path / "spin"
    output_of(lockstep("cc", write(tmp_path, source), "-o", program))
    ours, theirs = pty.openpty()
    with subprocess.Popen(program, stderr=theirs, env={**os.environ, **ENVIRONMENT}) as process:
        os.close(theirs)
        with os.fdopen(ours) as terminal:
            line = terminal.readline()
        process.kill()
    assert line == "lockstep: kernel spin(int volatile*) has run for 4 s; blocks done: 2 of 3\n"
