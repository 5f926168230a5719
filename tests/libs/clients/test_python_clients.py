"""cuda-bindings, Numba and CuPy, as they come from PyPI."""

import json
import sys
from pathlib import Path

from harness import BUILD, ROOT, lockstep, needs, output_of, write

HERE = Path(__file__).parent
PYTHON = BUILD / "python-clients/bin/python"
needs_clients = needs(
    (BUILD / "python-clients/requirements.txt").exists(),
    "scripts/install-python-clients",
)


def python(command, *arguments, flags=()):
    env = {"CUPY_CACHE_DIR": str(BUILD / "test-cache/cupy"), "CUPY_CACHE_IN_MEMORY": "1"}
    return lockstep(command, *flags, "--", PYTHON, *arguments, env=env)


@needs_clients
def test_each_client_runs_its_kernels():
    done = python("run", HERE / "python_kernels.py", ROOT / "examples/python")
    assert output_of(done).splitlines() == [
        "the last element is 1999.0",
        "the first row starts with [  0.  64. 128.]",
        "the sum is 4999950000",
        "[0.  0.5 1.  1.5]",
    ]
    assert "Lockstep does not support cudaGraphicsUnregisterResource" in done.stderr


@needs_clients
def test_cupys_solvers_and_sparse_matrices_agree_with_numpy_and_scipy():
    assert output_of(python("run", HERE / "cupy_algebra.py")) == "all agree\n"


@needs_clients
def test_the_checker_finds_races_and_overruns_at_their_lines(tmp_path):
    script = HERE / "python_mistakes.py"
    done = python("check", script, flags=["--json", tmp_path / "report.json"])
    assert done.returncode == 1
    findings = {
        f["kind"]: f for f in json.loads((tmp_path / "report.json").read_text())["findings"]
    }
    assert findings.keys() == {"race", "out-of-bounds"}, done.stderr
    assert script.read_text().splitlines()[findings["race"]["line"] - 1].endswith("# race")
    assert findings["out-of-bounds"]["line"] == 2
    assert "values[threadIdx.x] = 1;" in done.stderr


@needs_clients
def test_the_profiler_sees_kernels_and_copies():
    done = python("profile", ROOT / "examples/python/with_cuda_bindings.py")
    assert output_of(done) == "the last element is 1999.0\n"
    assert "axpy<float>" in done.stderr and "copy to the device" in done.stderr


def test_a_command_keeps_its_own_sitecustomize_and_its_status(tmp_path):
    write(tmp_path, "print('theirs')", "sitecustomize.py")
    code = "import ctypes; exit(ctypes.CDLL('libcuda.so.1').cuGetExportTable(0, 0) == 801 and 7)"
    done = lockstep("run", "--", sys.executable, "-c", code, env={"PYTHONPATH": str(tmp_path)})
    assert (done.returncode, done.stdout) == (7, "theirs\n")
    assert "contains NVIDIA's own CUDA runtime" in done.stderr


@needs_clients
def test_a_launch_that_cannot_run_reaches_its_caller():
    script = "import cupy; print(cupy.random.default_rng(3).random(4).get())"
    done = lockstep("run", "--", PYTHON, "-c", script)
    assert (done.returncode, done.stdout) == (1, "")
    assert "contains NVIDIA's own CUDA runtime" in done.stderr


def test_a_missing_command_is_named():
    done = lockstep("run", "--", "no-such-python")
    assert done.returncode == 1
    assert "there is no command 'no-such-python' on the PATH" in done.stderr
