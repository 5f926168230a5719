"""What is done for speed on a GPU changes nothing that a program sees.

LOCKSTEP_TUNING=on runs it all over the CPU device. The expected outputs are an H100's, which prints
the same with tuning on and off.
"""

import re
from pathlib import Path

import pytest
from harness import execute, lockstep, output_of, write
from tunable_kernels import generate

HERE = Path(__file__).parent
ON = {"LOCKSTEP_TUNING": "on"}


def build(folder, source, *flags):
    program = folder / "program"
    done = lockstep("cc", "-O2", "-arch=sm_90", "-keep", source, "-o", program, *flags, cwd=folder)
    assert (done.returncode, done.stderr) == (0, "")
    return program, (folder / f"{source.stem}.tuned.ptx").read_text()


def body_of(kernel, ptx):
    return re.search(rf"\.entry {re.escape(kernel)}\(.*?\n}}", ptx, re.S)[0]


@pytest.fixture(scope="module")
def kernels(tmp_path_factory):
    return build(tmp_path_factory.mktemp("kernels"), HERE / "kernels.cu")


@pytest.fixture(scope="module")
def calls(tmp_path_factory):
    program = tmp_path_factory.mktemp("calls") / "program"
    output_of(lockstep("cc", "-O2", HERE / "copies.cu", "-o", program))
    return program


def test_tuned_kernels_compute_what_a_gpu_computes(kernels):
    done = execute(kernels[0], env={**ON, "LOCKSTEP_EXPLAIN": "1", "LOCKSTEP_THREADS": "1"})
    assert output_of(done) == (HERE / "kernels.expected").read_text()
    launched = set(re.findall(r"(\w+)\$merged", done.stderr))
    assert launched == set(re.findall(r"^merged_\w+", done.stdout, re.M))


def test_the_cpu_device_gets_the_portable_code(kernels):
    done = execute(kernels[0], env={"LOCKSTEP_EXPLAIN": "1"})
    assert output_of(done) == (HERE / "kernels.expected").read_text()
    assert "$merged" not in done.stderr


def test_blocks_share_barriers_and_a_common_tile(kernels):
    plain, merged = (body_of(f"merged_common_tile{end}", kernels[1]) for end in ("", "$merged"))
    # The merged form also holds the original's code, for the grid's last blocks.
    assert merged.count("bar.sync") <= 2 * plain.count("bar.sync")
    assert len(set(re.findall(r"3own\$twin\w*", kernels[1].replace("_$_", "")))) == 3
    assert "6common$twin" not in kernels[1]


def test_a_stencil_shares_addresses(kernels):
    stencil = body_of("merged_stencil", kernels[1])
    assert len(set(re.findall(r"ld\.global\S*\s+%r\d+, \[(%rd\d+)", stencil))) <= 2 * 3


def test_a_sum_stays_in_a_register_unless_the_loop_reads_it(tmp_path):
    source = r"""
    #include <cstdio>
    __global__ void sum(int* to, const int* from, int step, int n) {
      for (int k = 0; k < n; ++k) *to += from[k * step] ^ k;
    }
    __global__ void pair(int* to, int* other, const int* from, int n) {
      for (int k = 0; k < n; ++k) *to += from[k], *other -= *to;
    }
    int main() {
      int* a;
      cudaMallocManaged(&a, 4 * 256);
      for (int i = 0; i < 256; ++i) a[i] = i % 7;
      for (int to = 0; to < 256; ++to) {
        for (int step : {-2, 0, 1, 3}) sum<<<1, 1>>>(a + to, a + 100, step, 3 + to % 40);
        pair<<<1, 1>>>(a + to, a + to / 2 * 2, a + 100, 30);
        cudaDeviceSynchronize();
        printf("%d\n", a[to]);
        for (int i = 0; i < 256; ++i) a[i] %= 16;
      }
    }"""
    program, ptx = build(tmp_path, write(tmp_path, source.replace("int*", "unsigned*")))
    blocks = re.split(r"\$L__BB\w+:", body_of("_Z3sumPjPKjii", ptx))
    unrolled = [block for block in blocks if block.count("ld.global") >= 2]
    assert {"st.global" in block for block in unrolled} == {False, True}
    assert output_of(execute(program, env=ON)) == output_of(execute(program))


def test_a_threads_small_array_stays_in_registers(tmp_path):
    source = """__global__ void mix(double* data) {
      double own[32];
      for (int i = 0; i < 32; ++i) own[i] = data[i * 64 + threadIdx.x];
      for (int i = 0; i < 32; ++i) own[i] = sin(own[i * 5 % 32]) + own[31 - i];
      for (int i = 0; i < 32; ++i) data[i * 64 + threadIdx.x] = own[i];
    }
    int main() {}"""
    _, ptx = build(tmp_path, write(tmp_path, source))
    assert ".local" not in ptx + (tmp_path / "program.ptx").read_text()
    without = lockstep(
        "cc", "-keep", "program.cu", cwd=tmp_path, env={"LOCKSTEP_UNTUNE": "small-arrays"}
    )
    assert output_of(without) == "" and ".local" in (tmp_path / "program.tuned.ptx").read_text()


def test_only_a_root_that_cannot_be_subnormal_is_simplified(kernels):
    roots = re.findall(r"rsqrt\S+", body_of("merged_softened_root", kernels[1]))
    assert sorted(roots) == ["rsqrt.approx.f32", "rsqrt.approx.ftz.f32"]


def test_tuned_calls_behave_as_the_drivers_own(calls):
    done = execute(calls, env={**ON, "LOCKSTEP_DEVICES": "2"})
    assert output_of(done) == (HERE / "copies.expected").read_text()
    assert "tuned: 1" in done.stderr


def test_one_switch_turns_it_off(calls):
    done = execute(calls, env={"LOCKSTEP_TUNING": "off"})
    assert output_of(done) == (HERE / "copies.expected").read_text()
    assert "tuned: 0" in done.stderr


def test_a_bad_switch_is_named(calls):
    assert "must be 'on' or 'off'" in execute(calls, env={"LOCKSTEP_TUNING": "1"}).stderr


def test_relocatable_code_is_tuned_across_files(tmp_path):
    shared = """
    #include <cstdio>
    template <int K> __global__ void fill(int* to) { to[blockIdx.x * 32 + threadIdx.x] = K; }
    """
    other = "void other(int* to) { fill<7><<<999, 32>>>(to); }"
    main = """void other(int*);
    int main() {
      int* to;
      cudaMallocManaged(&to, 1000 * 32 * 4);
      fill<7><<<1, 32>>>(to + 999 * 32);
      other(to);
      cudaDeviceSynchronize();
      for (int i = 1; i < 1000 * 32; i++) to[0] += to[i];
      printf("%d", to[0]);
    }"""
    sources = write(tmp_path, shared + other, "a.cu"), write(tmp_path, shared + main, "b.cu")
    done = lockstep("run", "--explain", "-rdc=true", *sources, env={**ON, "LOCKSTEP_THREADS": "1"})
    assert output_of(done) == "224000"
    assert "$merged" in done.stderr


def test_generated_kernels_compute_the_same_when_tuned(tmp_path):
    program, _ = build(tmp_path, write(tmp_path, generate(first=24, count=24)))
    tuned = execute(program, env={**ON, "LOCKSTEP_EXPLAIN": "1", "LOCKSTEP_THREADS": "1"})
    assert output_of(tuned) == output_of(execute(program))
    assert len(set(re.findall(r"\w+\$merged", tuned.stderr))) >= 8


def test_a_wide_store_survives_beside_its_scalar_tail(tmp_path):
    source = """__global__ void tail(const float* in, float* out, int n) {
      const int i = (blockIdx.x * 256 + threadIdx.x) * 4;
      const float x[4] = {in[0] * i, in[1] * i, in[2] * i, in[3] * i};
      if (i + 4 <= n) *(float4*)&out[i] = make_float4(x[0], x[1], x[2], x[3]);
      else for (int j = 0; j < 4; j++) if (i + j < n) out[i + j] = x[j];
    }
    int main() {}"""
    _, ptx = build(tmp_path, write(tmp_path, source))
    assert "st.global.v4" in ptx and "st.global.v2" not in ptx


def test_shared_memory_keeps_the_alignment_that_it_asks_for(tmp_path):
    source = """__global__ void flip(int* data) {
      extern __shared__ __align__(ALIGNMENT) int tile[];
      tile[threadIdx.x] = data[blockIdx.x * 64 + threadIdx.x];
      __syncthreads();
      data[blockIdx.x * 64 + threadIdx.x] = *(int*)((size_t)&tile[threadIdx.x] ^ (ALIGNMENT - 4));
    }"""
    for alignment, merges in ((128, True), (256, False)):
        _, ptx = build(tmp_path, write(tmp_path, source), "-c", f"-DALIGNMENT={alignment}")
        assert ("$merged" in ptx) == merges
