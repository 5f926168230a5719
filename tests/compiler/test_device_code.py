"""Which device code a program gets: for each architecture, each file and each limit of a GPU."""

import pytest
from harness import execute, lockstep, output_of, write

TELL_ARCHITECTURE = r"""
#include <stdio.h>
__global__ void tell() {
#ifdef __CUDA_ARCH__
  printf("%d\n", __CUDA_ARCH__);
#endif
}
int main() { tell<<<1, 1>>>(); return cudaDeviceSynchronize(); }"""
BOTH = ["-gencode=arch=compute_75,code=sm_75", "-gencode=arch=compute_86,code=sm_86"]


@pytest.mark.parametrize(
    ("flags", "targets"),
    [(BOTH, [75, 86]), ([*BOTH, "-rdc=true"], [75, 86]), (["-arch=all-major"], [75, 80, 90])],
)
def test_a_program_holds_each_architecture_and_runs_the_newest(tmp_path, flags, targets):
    program = tmp_path / "program"
    output_of(lockstep("cc", *flags, write(tmp_path, TELL_ARCHITECTURE), "-o", program))
    assert all(f".target sm_{target}".encode() in program.read_bytes() for target in targets)
    assert output_of(execute(program)) == f"{targets[-1]}0\n"


def test_each_file_runs_its_own_copy_of_a_template_kernel(tmp_path):
    kernel = """
    #include <stdio.h>
    static __device__ int mine = MINE;
    template <class T> __global__ void show() { printf("%d ", mine); }"""
    write(tmp_path, kernel, "kernel.h")
    other = '#define MINE 2\n#include "kernel.h"\nvoid other() { show<int><<<1, 1>>>(); }'
    main = """#define MINE 1\n#include "kernel.h"\nvoid other();
    int main() { show<int><<<1, 1>>>(); other(); return cudaDeviceSynchronize(); }"""
    done = lockstep("run", write(tmp_path, main), write(tmp_path, other, "other.cu"))
    assert output_of(done) == "1 2 "


@pytest.mark.parametrize(
    ("instruction", "first"),
    [
        ("cp.async.wait_all;", 80),
        ("redux.sync.add.s32 %0, %0, -1;", 80),
        ("min.xorsign.abs.f16x2 %0, %0, %0;", 86),
        ("add.rn.bf16x2 %0, %0, %0;", 90),
    ],
)
def test_an_instruction_needs_its_architecture(tmp_path, instruction, first):
    source = write(tmp_path, f'__global__ void k(int* p) {{\nasm("{instruction}" : "+r"(*p)); }}')
    refused = lockstep("cc", "-c", source, cwd=tmp_path)
    assert refused.returncode == 1
    assert "program.cu:2: the instruction" in refused.stderr
    assert f"pass -arch=sm_{first}" in refused.stderr
    output_of(lockstep("cc", f"-arch=sm_{first}", "-c", source, cwd=tmp_path))


@pytest.mark.parametrize("flags", [["-maxrregcount=72"], ["-Xptxas", "-v,--maxrregcount=72"]])
def test_limits_on_registers_reach_the_ptx(tmp_path, flags):
    source = """
    template <int N> __global__ void __maxnreg__(N) own() {}
    template __global__ void own<40>();
    __global__ void __launch_bounds__(64) bounded() {}
    __global__ void plain() {}"""
    ptx = output_of(lockstep("cc", *flags, "-ptx", write(tmp_path, source), "-o", "/dev/stdout"))
    limits = [line.split()[1] for line in ptx.splitlines() if line.startswith(".maxnreg")]
    assert sorted(limits) == ["40", "72"]


@pytest.mark.parametrize(("size", "version"), [(4352, "8.0"), (4356, "8.1"), (32768, None)])
def test_large_parameters_raise_the_version_up_to_a_gpus_limit(tmp_path, size, version):
    source = write(tmp_path, f"struct S {{ char a[{size}]; }}; __global__ void k(S) {{}}")
    done = lockstep("cc", "-c", source, cwd=tmp_path)
    if version is None:
        assert done.returncode == 1
        assert "parameters of kernel k(S) may take at most 32764 bytes" in done.stderr
    else:
        assert f".version {version}".encode() in (tmp_path / "program.o").read_bytes()


def test_a_source_may_have_a_line_break_in_its_name(tmp_path):
    assert output_of(lockstep("run", write(tmp_path, TELL_ARCHITECTURE, "a\nb.cu"))) == "750\n"
