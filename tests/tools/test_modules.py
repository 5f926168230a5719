"""The CPU device loads a tool only when it is asked for."""

import re

import pytest
from harness import ROOT, execute, lockstep, output_of, write

HELLO = ROOT / "examples/tour/hello.cu"


@pytest.mark.parametrize("command", ["run", "check", "profile"])
def test_a_command_loads_only_its_own_tool(command):
    done = lockstep(command, HELLO, env={"LD_DEBUG": "files"})
    loaded = set(re.findall(r"liblockstep-(check|profile|debug)\.so", done.stderr))
    assert (done.returncode, loaded) == (0, {command} - {"run"})


def test_an_unknown_tool_is_named():
    done = lockstep("run", HELLO, env={"LOCKSTEP_OBSERVER": "guess"})
    assert done.stdout == "" and "there is no observer called 'guess'" in done.stderr


def test_checked_code_that_comes_too_late_says_so(tmp_path):
    late = write(tmp_path, "__global__ void nothing() {}", "late.cu")
    output_of(
        lockstep("cc", "--check", "-shared", "-Xcompiler=-fPIC", late, "-o", tmp_path / "late.so")
    )
    main = """#include <dlfcn.h>
        int main() { cudaFree(nullptr); return dlopen("./late.so", RTLD_NOW) ? 0 : 2; }"""
    output_of(lockstep("cc", write(tmp_path, main), "-o", tmp_path / "main"))
    done = execute(tmp_path / "main", cwd=tmp_path)
    assert done.returncode == 1 and "loaded after CUDA has started" in done.stderr
