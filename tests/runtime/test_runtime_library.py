"""The runtime's headers and libraries, as plain C and C++ compilers see them."""

import pytest
from harness import BUILD, TOOLS, execute, output_of, write

LIBRARIES = BUILD / "lib64"
STRICT = ["-Wall", "-Wextra", "-Werror", f"-I{BUILD / 'include'}"]
STATIC = ["-lcudart_static", "-lrt", "-lpthread", "-ldl"]
SHARED = ["-lcudart", f"-Wl,-rpath,{LIBRARIES}"]

ROUND_TRIP = r"""
#include <cuda_runtime.h>
#include <nvtx3/nvToolsExtCudaRt.h>
#include <stdio.h>
int main(void) {
  float4 in = make_float4(1, 2, 3, 4), out;
  void* device;
  nvtxRangePush("round trip");
  cudaMalloc(&device, sizeof in);
  cudaMemcpy(device, &in, sizeof in, cudaMemcpyHostToDevice);
  cudaMemcpy(&out, device, sizeof in, cudaMemcpyDeviceToHost);
  nvtxRangePop();
  printf("%g %s\n", out.z, cudaGetErrorString(cudaSetDevice(7)));
  return 0;
}
"""


def build(folder, compiler, text, libraries=STATIC):
    source, program = write(folder, text, "program.c"), folder / "program"
    command = [*compiler.split(), *STRICT, source, f"-L{LIBRARIES}", *libraries, "-o", program]
    return execute(*command), program


@pytest.mark.parametrize(
    ("compiler", "libraries"),
    [
        ("gcc -std=c99", STATIC),
        ("gcc", SHARED),
        ("g++ -std=c++11", STATIC),
        (f"{TOOLS}/clang -fuse-ld=lld", STATIC),
    ],
)
def test_a_host_compiler_builds_a_program_with_no_other_library(tmp_path, compiler, libraries):
    built, program = build(tmp_path, compiler, ROUND_TRIP, libraries)
    output_of(built)
    assert output_of(execute(program)) == "3 invalid device ordinal\n"


def test_the_static_library_exports_only_the_api():
    listing = execute(TOOLS / "llvm-nm", "-gj", "--defined-only", LIBRARIES / "libcudart_static.a")
    names = [name for name in output_of(listing).split() if not name.endswith(":")]
    assert "cudaMalloc" in names
    assert [name for name in names if not name.startswith(("cuda", "__cuda", "__lockstep"))] == []


def test_an_unsupported_call_is_named_at_compile_time(tmp_path):
    text = "#include <cuda_runtime.h>\nint main() { return cudaGraphicsMapResources(0, 0, 0); }"
    built, _ = build(tmp_path, "g++", text)
    assert built.returncode != 0
    assert "cudaGraphicsMapResources" in built.stderr
    assert "Lockstep does not support graphics interop" in built.stderr


def test_without_a_device_every_call_says_so(tmp_path):
    text = r"""
    #include <cuda_runtime.h>
    #include <stdio.h>
    int main(void) {
      int count = 5, version = 0;
      void* memory;
      puts(cudaGetErrorName(cudaGetDeviceCount(&count)));
      puts(cudaGetErrorName(cudaMalloc(&memory, 4)));
      puts(cudaGetErrorName(cudaRuntimeGetVersion(&version)));
      printf("%d %d\n", count, version);
    }"""
    built, program = build(tmp_path, "gcc", text)
    output_of(built)
    printed = output_of(execute(program, env={"CUDA_VISIBLE_DEVICES": "-1"})).split()
    assert printed == ["cudaErrorNoDevice", "cudaErrorNoDevice", "cudaSuccess", "0", "13000"]


def test_device_code_of_a_later_format_is_refused_with_the_reason(tmp_path):
    text = r"""
    #include <cuda_runtime.h>
    #include <stdio.h>
    void** __cudaRegisterFatBinary(void*);
    void __cudaRegisterVar(void**, void*, char*, const char*, int, size_t, int, int);
    struct { int magic, version; const char* code; } image = {0, 1, "// lockstep-image 10\n"};
    int variable;
    int main(void) {
      size_t bytes;
      __cudaRegisterVar(__cudaRegisterFatBinary(&image), &variable, 0, "variable", 0, 4, 0, 0);
      for (int i = 0; i < 2; i++) puts(cudaGetErrorName(cudaGetSymbolSize(&bytes, &variable)));
    }"""
    built, program = build(tmp_path, "gcc", text)
    output_of(built)
    done = execute(program)
    assert output_of(done) == "cudaErrorInvalidKernelImage\n" * 2
    assert done.stderr.count("built by a newer Lockstep") == 1
