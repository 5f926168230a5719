"""Projects of several files, built with nothing changed but the PATH."""

import shutil
from pathlib import Path

import pytest
from harness import BUILD, ON_PATH, execute, output_of, write

NVCC = BUILD / "bin/nvcc"

SOURCES = {
    "shared.cuh": """
        extern __device__ int factor;
        extern __managed__ int calls;
        __device__ int scale(int x);
        template <class T> __device__ __noinline__ T next(T x) { return x + 1; }
        extern "C" int fromC(void);
        int fromCpp();
        """,
    "scale.cu": """
        #include "shared.cuh"
        __device__ int factor = 6;
        __managed__ int calls;
        static __device__ int offset = 100;
        __device__ int scale(int x) { ++calls; return next(x) * factor + offset++; }
        """,
    "main.cu": r"""
        #include <stdio.h>
        #include "shared.cuh"
        static __device__ int offset;
        __device__ int* factorAddress = &factor;
        static __global__ void k() { printf("%d ", scale(next(5)) + offset + *factorAddress); }
        int main() {
          const int thousand = 1000;
          cudaMemcpyToSymbol(offset, &thousand, sizeof thousand);
          k<<<1, 1>>>();
          cudaDeviceSynchronize();
          printf("%d %d %d\n", calls, fromC(), fromCpp());
        }
        """,
    "plain.c": """
        #include <cuda_runtime.h>
        int fromC(void) { int class = 0; cudaGetDeviceCount(&class); return class; }
        """,
    "host.cpp": "#include <cuda_runtime.h>\nint fromCpp() { return dim3(2, 3).y; }",
    "alone.cu": r"""
        #include <stdio.h>
        __global__ void hello() { printf("sm_%d\n", __CUDA_ARCH_LIST__ / 10); }
        extern "C" void greet() { hello<<<1, 1>>>(); cudaDeviceSynchronize(); }
        """,
    "greet.c": "void greet(void);\nint main(void) { greet(); return 0; }",
}
EXPECTED = "1148 1 1 3\n"


@pytest.fixture
def project(tmp_path):
    for name, text in SOURCES.items():
        write(tmp_path, text, name)
    return lambda *command: output_of(execute(*command, cwd=tmp_path, env=ON_PATH))


def test_make_with_separate_compilation_and_a_static_library(project, tmp_path):
    rules = [
        "app: main.o link.o libparts.a",
        "\tg++ main.o link.o -L. -lparts -L$(TOOLKIT)/lib64 -lcudart -o $@",
        "again: main.o link.o libparts.a",
        "\tnvcc main.o link.o -L. -lparts -o $@",
        "link.o: main.o libparts.a",
        "\tnvcc -dlink main.o -L. -lparts -o $@",
        "libparts.a: scale.o plain.c host.cpp",
        "\tnvcc -lib $^ -o $@",
        "%.o: %.cu",
        "\tnvcc -dc -MMD -MP $<",
        "-include *.d",
    ]
    write(tmp_path, "\n".join(rules) + "\n", "Makefile")
    project("make", f"TOOLKIT={BUILD}", "app", "again")
    assert project("./app") == project("./again") == EXPECTED
    project("make", "--question", "main.o")
    stale = execute("make", "--question", "--what-if=shared.cuh", "main.o", cwd=tmp_path)
    assert stale.returncode == 1


def test_cmake_finds_this_toolkit_in_all_three_ways(project, tmp_path):
    script = """
        cmake_minimum_required(VERSION 3.25)
        project(Sample LANGUAGES C CXX CUDA)
        find_package(CUDAToolkit 12 REQUIRED)
        find_package(CUDA REQUIRED)
        message(STATUS "found ${CUDAToolkit_BIN_DIR} and ${CUDA_TOOLKIT_ROOT_DIR}")

        add_library(parts STATIC scale.cu plain.c host.cpp)
        target_link_libraries(parts CUDA::cudart_static)
        add_executable(app main.cu)
        target_link_libraries(app parts)
        set_target_properties(parts app PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
        add_subdirectory(old)
        """
    write(tmp_path, script, "CMakeLists.txt")
    write(tmp_path, "cuda_add_executable(greet ../alone.cu ../greet.c)", "old/CMakeLists.txt")
    assert f"found {BUILD}/bin and {BUILD}\n" in project("cmake", "-B", "out", "-G", "Ninja")
    project("ninja", "-C", "out", "-j1")
    assert project("out/app") == EXPECTED
    assert project("out/old/greet") == "sm_75\n"


def test_a_shared_library_serves_a_c_program(project, tmp_path):
    write(tmp_path, "-gencode arch=compute_80,code=sm_80 -Xcompiler '-fPIC -Wall'", "flags")
    project(NVCC, "--options-file", "flags", "-shared", "alone.cu", "-o", "libalone.so")
    project("gcc", "greet.c", "-L.", "-lalone", "-Wl,-rpath,$ORIGIN")
    assert project("./a.out") == "sm_80\n"


def test_gcc_alone_can_use_the_runtime(project, tmp_path):
    write(tmp_path, "int fromC(void);\nint main(void) { return fromC() - 1; }", "count.c")
    project("gcc", "count.c", "plain.c", f"-I{BUILD}/include", f"-L{BUILD}/lib64", "-lcudart")
    assert project("./a.out") == ""


def test_meson_finds_this_toolkit(project, tmp_path):
    write(
        tmp_path,
        """project('greet', 'c', 'cuda')
        executable('greet', 'greet.c', 'alone.cu', dependencies: dependency('cuda'))""",
        "meson.build",
    )
    project("env", f"CUDA_PATH={BUILD}", "meson", "setup", "out")
    project("ninja", "-C", "out")
    assert project("out/greet") == "sm_75\n"


def test_takes_the_flags_of_gcc_and_measures_coverage(project, tmp_path):
    flags = "--coverage,-fno-tree-vrp,-mtune=native,-fipa-pta"
    project(NVCC, "-Xcompiler", flags, "-c", "greet.c", "alone.cu")
    project(NVCC, "-Xcompiler", flags, "greet.o", "alone.o", "-o", "greet")
    assert project("./greet") == "sm_75\n"
    assert list(tmp_path.glob("*.gcda"))


def test_the_output_of_cuda_is_a_source_for_the_host(project):
    project(NVCC, "-cuda", "alone.cu", "-o", "alone.cpp")
    project("g++", "-c", "alone.cpp")
    project(NVCC, "greet.c", "alone.o")
    assert project("./a.out") == "sm_75\n"


def test_the_device_link_names_what_is_missing_or_doubled(project, tmp_path):
    shutil.copy(tmp_path / "scale.cu", tmp_path / "twin.cu")
    project(NVCC, "-dc", "main.cu", "scale.cu", "twin.cu")
    missing = execute(NVCC, "-dlink", "main.o", cwd=tmp_path).stderr
    assert "device code uses 'scale(int)', but no file that is linked defines it" in missing
    doubled = execute(NVCC, "-dlink", "scale.o", "twin.o", cwd=tmp_path).stderr
    assert "is defined in the device code of both scale.o and twin.o" in doubled


def test_openmp_runs_host_threads(project, tmp_path):
    source = """
        #include <omp.h>
        #include <stdio.h>
        int main() {
          int sum = 0;
        #pragma omp parallel num_threads(3) reduction(+ : sum)
          sum += omp_get_thread_num();
          printf("%d", sum);
        }"""
    assert project(NVCC, "-Xcompiler", "-fopenmp", write(tmp_path, source), "-lgomp", "-run") == "3"


def test_uses_nothing_of_nvidias_sdk_even_when_told_where_it_is(project, tmp_path):
    decoy = tmp_path / "sdk"
    for name in ["include/crt/host_config.h", "include/cuda_runtime.h", "include/cuda.h"]:
        write(decoy, "#error this is the SDK's header", name)
    for name in ["lib64/libculibos.a", "lib64/libcudart_static.a", "lib64/libcuda.so"]:
        write(decoy, "no library", name)
    write(tmp_path, "#include <cuda.h>\n#include <cuda_fp16.h>\n" + SOURCES["alone.cu"], "all.cu")
    flags = [f"-I{root}/include" for root in (decoy, "/usr/local/cuda")]
    flags += [f"-L{root}/lib64" for root in (decoy, "/usr/local/cuda")]

    headers = project(NVCC, "-M", "all.cu", *flags).split()
    linked = project(NVCC, "all.cu", "greet.c", *flags, "-lcudart", "-lcuda", "-Xlinker", "--trace")
    used = {Path(word.split("(")[0]) for word in headers + linked.split() if word.startswith("/")}
    ours = (BUILD.resolve(), (BUILD / "include").resolve())
    foreign = {path for path in used if not any(map(path.resolve().is_relative_to, ours))}
    assert len(used - foreign) > 10
    assert [path for path in foreign if path.name.startswith(("cuda", "libcu", "libnv"))] == []
    assert [path for path in foreign if "cuda" in path.parts or "sdk" in path.parts] == []
    assert "libcu" not in project("ldd", "a.out")
    assert project("./a.out") == "sm_75\n"
