"""What a kernel may reach of another device's memory, and of the host's."""

from pathlib import Path

import pytest
from harness import lockstep, output_of

PROGRAM = Path(__file__).parent / "peers.cu"


def run(way):
    return lockstep("run", PROGRAM, "--", way, env={"LOCKSTEP_DEVICES": "2"})


@pytest.mark.parametrize("way", ["own", "enabled", "granted-pool", "registered"])
def test_reaches_what_it_may_and_shares_managed_variables(way):
    assert output_of(run(way)) == "cudaSuccess 11\n"


@pytest.mark.parametrize(
    ("way", "cause"),
    [
        ("never", "another device's memory"),
        ("disabled", "another device's memory"),
        ("pool", "another device's memory"),
        ("between", "which is host memory"),
    ],
)
def test_faults_on_the_rest(way, cause):
    done = run(way)
    assert output_of(done) == "cudaErrorIllegalAddress 10\n"
    assert cause in done.stderr


def test_a_program_that_wants_a_second_device_learns_how_to_get_one():
    done = lockstep("run", PROGRAM, "--", "own")
    assert done.stderr.count("LOCKSTEP_DEVICES=2") == 1
