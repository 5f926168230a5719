"""PyTorch and Triton, as they come from PyPI, without NVIDIA's packages."""

import json
import re
from pathlib import Path

import pytest
from harness import BUILD, ROOT, lockstep, needs, output_of, write

HERE = Path(__file__).parent
CLIENTS = BUILD / "python-clients"
EXAMPLE = ROOT / "examples/pytorch"
PYTEST = ["-m", "pytest", "-c", "/dev/null", "-p", "no:cacheprovider", "-rA"]

pytestmark = [
    needs((CLIENTS / "requirements.txt").exists(), "scripts/install-python-clients"),
    pytest.mark.xdist_group("pytorch"),
]


def python(folder, command, *arguments, flags=(), **variables):
    for name in ("TORCH_EXTENSIONS_DIR", "TRITON_CACHE_DIR", "TORCHINDUCTOR_CACHE_DIR"):
        variables[name] = str(folder / name)
    variables["PATH"] = f"{CLIENTS}/bin:/usr/bin:/bin"
    return lockstep(
        command, *flags, "--", "python", *arguments, env=variables, cwd=folder, timeout=900
    )


def line_of(file, words):
    return next(n for n, line in enumerate(file.read_text().splitlines(), 1) if words in line)


def test_features_of_the_device(tmp_path):
    done = python(tmp_path, "run", *PYTEST, HERE / "torch_features.py", LOCKSTEP_DEVICES="2")
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_fifth_of_pytorchs_operators_agree_with_the_cpu(tmp_path):
    *failures, total = output_of(python(tmp_path, "run", HERE / "torch_sweep.py", 5)).splitlines()
    assert [line for line in failures if "torch.sparse" not in line] == []
    assert int(total.split()[0]) > 120


def test_the_transformer_trains_and_its_overrun_is_explained(tmp_path):
    script, report = EXAMPLE / "transformer.py", tmp_path / "report.json"
    assert "as on the CPU" in output_of(python(tmp_path, "run", script))
    done = python(tmp_path, "check", script, "--overrun", flags=["--json", report])
    [finding] = json.loads(report.read_text())["findings"]
    assert (done.returncode, finding["line"]) == (1, line_of(EXAMPLE / "swish.cu", "y[i] ="))
    assert "the array 'x' of shape (3, 9, 48)" in finding["message"]
    places = [(Path(note["file"]).name, note["line"]) for note in finding["related"]]
    assert ("transformer.py", line_of(script, "swish.forward")) in places


def test_the_plugin_fails_the_tests_that_have_findings(tmp_path):
    script = HERE / "torch_mistakes.py"
    done = python(tmp_path, "check", *PYTEST, script)
    verdicts = re.findall(r"(?m)^(PASSED|FAILED) \S*::test_(right|wrong)", done.stdout)
    assert sorted(verdicts) == [("FAILED", "wrong")] * 3 + [("PASSED", "right")] * 2, done.stdout
    for part in (
        f"{script.name}:{line_of(script, '# kernel')}: error: out-of-bounds",
        f"{script.name}:{line_of(script, '# launch')}: note: the kernel was launched here",
        "of shape (100,)",
        "error: uninitialized: aten::sum",
        "error: stream-race",
    ):
        assert part in done.stdout


OPERATOR = """#include <ATen/cuda/CUDAContext.h>
#include <torch/library.h>
at::Tensor scaled(const at::Tensor& x, double factor) {
  at::Tensor y = x.clone();
  const float alpha = factor;
  const cublasHandle_t handle = at::cuda::getCurrentCUDABlasHandle();
  TORCH_CUDABLAS_CHECK(cublasSscal(handle, y.numel(), &alpha, y.data_ptr<float>(), 1));
  return y;
}
TORCH_LIBRARY(mine, library) { library.def("scaled(Tensor x, float factor) -> Tensor"); }
TORCH_LIBRARY_IMPL(mine, CUDA, library) { library.impl("scaled", scaled); }
"""
SETUP = """from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension
extension = CUDAExtension("mine", ["mine.cu"], libraries=["cublas"])
setup(name="mine", ext_modules=[extension], cmdclass={"build_ext": BuildExtension})
"""
USE = """import glob, torch
torch.ops.load_library(*glob.glob("mine*.so"))
print(torch.ops.mine.scaled(torch.ones(2, device="cuda"), 3).tolist())
"""


def test_an_operator_from_setup_py_calls_cublas(tmp_path):
    write(tmp_path, OPERATOR, "mine.cu")
    output_of(python(tmp_path, "run", write(tmp_path, SETUP, "setup.py"), "build_ext", "-i"))
    assert output_of(python(tmp_path, "run", "-c", USE)) == "[3.0, 3.0]\n"


def test_a_release_for_another_cuda_is_named(tmp_path):
    write(tmp_path, "", "torch/__init__.py")
    (tmp_path / "torch/lib").mkdir()
    source, library = write(tmp_path, "", "empty.c"), tmp_path / "torch/lib/libtorch_cuda.so"
    old = ["-shared", "-Xlinker=-soname,libcudart.so.12", "-o", tmp_path / "old.so"]
    output_of(lockstep("cc", source, *old))
    output_of(
        lockstep("cc", source, "-shared", f"-Xlinker=--no-as-needed,{old[-1]}", "-o", library)
    )
    assert (
        "but this one needs libcudart.so.12" in python(tmp_path, "run", "-c", "import torch").stderr
    )


def test_tinygrad(tmp_path):
    script = "from tinygrad import Tensor; print((Tensor([1.0, 2]) @ Tensor([3.0, 4])).item())"
    assert output_of(python(tmp_path, "run", "-c", script, DEV="CUDA", CACHELEVEL="0")) == "11.0\n"


def test_cupy_uses_our_libraries(tmp_path):
    script = """import cupy, numpy
a = numpy.arange(24.0).reshape(2, 3, 4)
d = cupy.asarray(a)
assert numpy.allclose(cupy.einsum("bij,bkj->bik", d, d).get(), a @ a.mT)
assert numpy.allclose(cupy.fft.rfft(d).get(), numpy.fft.rfft(a))
print(round(float(cupy.random.rand(9000).mean()), 1))"""
    assert output_of(python(tmp_path, "run", "-c", script, CUPY_CACHE_IN_MEMORY="1")) == "0.5\n"
