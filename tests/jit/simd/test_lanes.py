"""Running lanes together changes neither a result nor a fault."""

from functools import reduce
from pathlib import Path

import pytest
from harness import execute, lockstep, output_of, write

TURNS = reduce(lambda total, thread: total * 3 % 1000003 + thread, range(63, -1, -1), 0)
CASES = [
    ("readsBeforeStart 64 8", "cudaErrorIllegalAddress 0 0 0 0"),
    ("readsBeforeStart 3 8", "cudaErrorIllegalAddress 0 0 0 0"),
    ("dividesWhereItCan 5 -2048", "cudaSuccess 0 0 0 0"),  # A slight underrun passes.
    ("skipsFirstLane 64 0", "cudaSuccess 1 2 3 4"),
    ("copiesQuads 0 0", "cudaSuccess 1 2 3 4"),
    ("copiesQuads 0 1", "cudaErrorMisalignedAddress 0 0 0 0"),
    ("loadsRows 24 0", "cudaSuccess 24 72 120 168"),
    ("loadsRows 20 0", "cudaErrorMisalignedAddress 0 0 0 0"),
    ("readsFieldsUnderMask 1 0", "cudaSuccess 0 1 0 1"),
    ("alignsItsLocals 1 0", "cudaSuccess 2 2 2 2"),
    ("dividesWhereItCan 5 0", "cudaSuccess -5 0 5 -5"),
    ("shufflesAcrossBranch 0 0", "cudaSuccess -2 0 -6 2"),
    ("sharesItsEnding 4 0", "cudaSuccess 5 5 5 5"),
    ("sharesItsEnding 3 0", "cudaSuccess -6 -6 -6 0"),
    ("leavesOnFlag 0 0", "cudaSuccess 0 0 0 0"),
    ("sumsWithoutBarriers 0 0", "cudaSuccess 2016 0 0 0"),
    ("handsOverBetweenWarps 0 0", "cudaSuccess 32 33 34 35"),
    ("takesTurns 0 0", f"cudaSuccess {TURNS} 0 0 0"),
    ("wrapsAround 2 0", "cudaSuccess 4 5 6 7"),
]


@pytest.fixture(scope="module")
def executable(tmp_path_factory):
    path = tmp_path_factory.mktemp("lanes") / "lanes"
    output_of(lockstep("cc", Path(__file__).with_name("lanes.cu"), "-o", path))
    return path


@pytest.mark.parametrize(("arguments", "expected"), CASES)
@pytest.mark.parametrize(("schedule", "lanes"), [("auto", ""), ("auto", "8"), ("general", "")])
def test_prints_what_a_gpu_prints(executable, arguments, expected, schedule, lanes):
    env = {"LOCKSTEP_SCHEDULE": schedule, "LOCKSTEP_LANES": lanes, "LOCKSTEP_THREADS": "1"}
    assert output_of(execute(executable, *arguments.split(), env=env)) == expected


def test_very_deep_branches_get_unoptimised_code_that_is_still_right(tmp_path):
    levels = range(310)
    down = (f"if (visits[{k}][t]++ + t * 50 == {k}) goto up{k};" for k in levels)
    up = (f"up{k}: visits[{k}][7 - t] += 2;" for k in reversed(levels))
    source = f"""#include <cstdio>
    __managed__ int visits[{len(levels)}][8];
    __global__ void descend() {{
      const int t = threadIdx.x;
      {"".join(down)}
      {"".join(up)}
    }}
    int main() {{
      descend<<<1, 4>>>();
      cudaDeviceSynchronize();
      for (int i = 0; i < 8; i++) printf("%d", visits[100][i]);
    }}"""
    done = lockstep("run", "--explain", write(tmp_path, source), env={"LOCKSTEP_LANES": "4"})
    assert output_of(done) == "00112200"
    assert "not optimised: branches are nested more than 300 deep" in done.stderr


@pytest.mark.parametrize(
    ("name", "value", "complaint"),
    [
        ("LANES", "12", "must be a power of two"),
        ("LANES", "128", "from 1 to 64"),
        ("SCHEDULE", "fast", "must be 'auto' or 'general'"),
        ("CPU", "mmx", "must be 'sse4', 'avx2' or 'avx512'"),
        ("DISABLE", "bundles,luck", "names 'luck'"),
    ],
)
def test_meaningless_setting_is_refused(executable, name, value, complaint):
    done = execute(executable, "copiesQuads", 0, 0, env={f"LOCKSTEP_{name}": value})
    assert complaint in done.stderr
    assert "cudaSuccess" not in done.stdout
