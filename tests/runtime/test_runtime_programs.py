"""The runtime's behaviour that depends on flags or the environment, or that nvcc 13 lacks."""

from pathlib import Path

import pytest
from harness import lockstep, output_of, write


def run(name, *flags, **environment):
    return lockstep("run", *flags, Path(__file__).parent / f"{name}.cu", env=environment)


@pytest.mark.parametrize(("visible", "count"), [("0,1,2,3", 4), ("3,1", 2), ("2,0,9,1", 2)])
def test_several_devices_are_separate_but_can_be_peers(visible, count):
    done = run("several_devices", LOCKSTEP_DEVICES="4", CUDA_VISIBLE_DEVICES=visible)
    assert output_of(done) == f"{count} devices\n"


def test_the_per_thread_default_stream_serves_launches_and_calls():
    assert output_of(run("default_stream", "--default-stream", "per-thread")) == "copied 1\n"


def test_a_blocking_launch_reports_its_own_fault():
    done = run("blocking_launch", CUDA_LAUNCH_BLOCKING="1")
    assert output_of(done) == "cudaErrorLaunchFailure\n"


def test_the_runtime_follows_contexts_of_the_driver_api():
    assert output_of(run("with_driver_api", "-lcuda")) == "111\n"


def test_random_box_copies_agree_with_plain_loops():
    assert output_of(run("random_boxes")) == "500 copies\n"


def test_removed_apis_work_with_a_warning(tmp_path):
    program = tmp_path / "old"
    built = lockstep("cc", Path(__file__).parent / "removed_apis.cu", "-o", program)
    output_of(built)
    for advice in ["cudaDeviceSynchronize", "cudaDevAttrClockRate", "texture objects"]:
        assert built.stderr.count(f"nvcc 13 rejects this; use {advice}") == 1
    assert output_of(lockstep("run", program)) == "2 0.50 8\n5\n"


def test_texture_is_free_for_programs_to_use_as_a_name(tmp_path):
    source = write(tmp_path, "struct texture { int id; };\nint main() { return texture{0}.id; }")
    done = lockstep("run", source)
    assert (done.returncode, done.stderr) == (0, "")
