"""The CPU device's scheduling, settings and kernel cache, through whole programs."""

import resource
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from harness import execute, lockstep, output_of

HERE = Path(__file__).parent
GRID = f"{1001 * 1002 // 2} cudaSuccess\n"


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("scheduling") / "scheduling"
    output_of(lockstep("cc", HERE / "scheduling.cu", "-o", path))
    return path


@pytest.mark.parametrize("threads", ["1", "2", "7"])
@pytest.mark.parametrize(
    ("use", "printed"),
    [
        ("grid", 1001 * 1002 // 2),
        ("relay", 300 * 301 // 2),
        ("copy", 0x01010101),
        ("heap", 16),
        ("rounding", 0x3EAAAAAB),
        ("idle", "asleep 500500"),
    ],
)
def test_any_number_of_threads_gives_the_same(program, use, printed, threads):
    done = execute(program, use, env={"LOCKSTEP_THREADS": threads})
    assert output_of(done) == f"{printed} cudaSuccess\n"


@pytest.mark.parametrize("threads", ["1", "3"])
def test_kernels_launch_kernels(threads):
    done = lockstep("run", "-rdc=true", HERE / "children.cu", env={"LOCKSTEP_THREADS": threads})
    assert output_of(done) == f"{6**4 + 1} 246912 cudaErrorInvalidConfiguration cudaSuccess\n"


def test_a_million_queued_launches_stay_in_bounded_memory(program):
    assert output_of(execute(program, "queue")) == "bounded 1000000 cudaSuccess\n"


def test_a_dropped_variant_comes_back(program):
    done = execute(program, "shapes", env={"LOCKSTEP_EXPLAIN": "1"})
    assert output_of(done) == "71 cudaSuccess\n"
    assert done.stderr.count(" in blocks of ") == 71


def test_launches_can_block(program):
    done = execute(program, "blocking", env={"CUDA_LAUNCH_BLOCKING": "1"})
    assert output_of(done) == "500500 500500 cudaSuccess\n"


@pytest.mark.parametrize(
    ("visible", "printed"),
    [
        (None, "16 cudaSuccess"),
        ("3,1", "4 cudaSuccess"),
        ("2,9,0", "2 cudaSuccess"),
        ("", "1 cudaErrorNoDevice"),
    ],
)
def test_several_devices_copy_to_each_other(program, visible, printed):
    env = {"LOCKSTEP_DEVICES": "4"} | ({} if visible is None else {"CUDA_VISIBLE_DEVICES": visible})
    assert output_of(execute(program, "devices", env=env)) == printed + "\n"


@pytest.mark.parametrize("variable", ["LOCKSTEP_THREADS", "LOCKSTEP_DEVICES"])
def test_a_bad_setting_is_named(program, variable):
    done = execute(program, "devices", env={variable: "0"})
    assert output_of(done) == "1 cudaErrorInitializationError\n"
    assert f"{variable} is '0', but must be a whole number from 1" in done.stderr


def test_it_runs_in_a_small_address_space(program):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (8 << 30, 8 << 30))

    assert output_of(execute(program, "grid", preexec_fn=limit)) == GRID


def test_concurrent_programs_share_one_entry_and_repair_it(program, tmp_path):
    def run(_=None):
        return output_of(execute(program, "grid", env={"LOCKSTEP_CACHE": str(tmp_path)}))

    with ThreadPoolExecutor() as pool:
        assert set(pool.map(run, range(4))) == {GRID}
    (entry,) = (tmp_path / "kernels").iterdir()
    intact, inode = entry.read_bytes(), entry.stat().st_ino
    assert (run(), entry.stat().st_ino) == (GRID, inode)
    entry.write_bytes(intact[: len(intact) // 2])
    assert (run(), len(entry.read_bytes())) == (GRID, len(intact))


def test_a_cache_that_cannot_be_written_only_costs_time(program):
    done = execute(program, "grid", env={"LOCKSTEP_CACHE": str(program / "beneath-a-file")})
    assert (output_of(done), done.stderr) == (GRID, "")
