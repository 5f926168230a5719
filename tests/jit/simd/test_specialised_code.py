"""Code that is made for a launch's arguments, or replaced while it runs, computes the same."""

import re
from pathlib import Path

from harness import execute, lockstep, output_of, write

EXPLAIN = {"LOCKSTEP_EXPLAIN": "1"}
SLOW_FETCH = "serves one thread at a time"


def build(folder, source):
    program = folder / "program"
    output_of(lockstep("cc", source, "-o", program))
    return program


def test_vector_fetches_give_the_samplers_bits(tmp_path):
    program = build(tmp_path, Path(__file__).with_name("fetches.cu"))
    vector = execute(program, env=EXPLAIN)
    sampler = execute(program, env={**EXPLAIN, "LOCKSTEP_DISABLE": "plain-fetches"})
    assert SLOW_FETCH in sampler.stderr and SLOW_FETCH not in vector.stderr
    assert output_of(vector) == output_of(sampler)
    assert len(set(vector.stdout.split())) > 64


def test_a_row_length_may_change_from_launch_to_launch(tmp_path):
    source = r"""#include <cstdio>
    __managed__ int table[64 * 100], sums[64];
    __global__ void rows(int pitch) { sums[threadIdx.x] = table[threadIdx.x * pitch + 1]; }
    int main() {
      for (int i = 0; i < 64 * 100; i++) table[i] = i;
      for (int launch = 0; launch < 200; launch++) {
        rows<<<1, 64>>>((launch + 7) % 100);
        cudaDeviceSynchronize();
        printf("%d\n", sums[63]);
      }
    }"""
    done = execute(build(tmp_path, write(tmp_path, source)), env=EXPLAIN)
    assert output_of(done).split() == [str(63 * ((i + 7) % 100) + 1) for i in range(200)]
    assert done.stderr.count("vector schedule") == 2


# It launches until its standard error, a file, holds the text in argv[2].
WAITING_MAIN = r"""
#include <cstdio>
#include <fstream>
#include <sstream>
#include <string>
bool hasSaid(const char* path, const char* text) {
  std::stringstream all;
  all << std::ifstream(path).rdbuf();
  return all.str().find(text) != std::string::npos;
}
int main(int, char** argv) {
  unsigned *to, expected[256];
  cudaMallocManaged(&to, 4 * 256 * 64);
  for (unsigned i = 0; i < 256; i++) expected[i] = compute(i);
  do {
    work<<<64, 256>>>(to);
    cudaDeviceSynchronize();
    for (int i = 0; i < 256 * 64; i++) if (to[i] != expected[i % 256]) return 1;
  } while (!hasSaid(argv[1], argv[2]));
}"""


def run_until(program, text, **settings):
    log = program.with_name("log")
    env = {**EXPLAIN, "LOCKSTEP_CACHE": str(program.with_name("cache")), **settings}
    output_of(
        execute("sh", "-c", 'exec "$0" "$1" "$2" 2>"$1"', program, log, text, env=env, timeout=60)
    )
    return log.read_text()


def waiting_program(folder, body):
    source = f"""__host__ __device__ unsigned compute(unsigned x) {{ {body} return x; }}
    __global__ void work(unsigned* to) {{
      to[blockIdx.x * 256 + threadIdx.x] = compute(threadIdx.x);
    }}"""
    return build(folder, write(folder, source + WAITING_MAIN))


def test_a_hot_kernel_tries_other_lanes_and_the_next_run_goes_on_from_there(tmp_path):
    program = waiting_program(tmp_path, "for (int k = 0; k < 500; k++) x = x * x + k;")
    first = run_until(program, "a lane count of 4 ")
    second = run_until(program, "a lane count of 1 ")
    assert "lane count of 1 " not in first and "lane count of 4 " not in second


def test_a_long_kernel_starts_on_quick_code_and_later_runs_get_good_code(tmp_path):
    steps = "".join(f"x = (x ^ x >> {k % 13 + 3}) * {2 * k + 3} + {k};" for k in range(8000))
    program = waiting_program(tmp_path, steps)
    quick = "not optimised until it has run for a while"
    log = run_until(program, "\nlockstep: work", LOCKSTEP_DISABLE="trials")
    assert log.count(quick) == 1
    assert quick not in run_until(program, "schedule", LOCKSTEP_DISABLE="trials")


def test_an_edit_recompiles_one_kernel_and_the_others_know_their_new_lines(tmp_path):
    source = """
    __global__ void first(int* to) { *to = 1; }
    __global__ void second(int* to) { to[1 << 30] = 2; }
    int main() {
      int* to;
      cudaMalloc(&to, 4);
      first<<<1, 1>>>(to);
      second<<<1, 1>>>(to);
      cudaDeviceSynchronize();
    }"""
    kernels = tmp_path / "cache/kernels"
    outcomes = []
    for text in (source, source.replace("*to = 1;", "\n\n*to = 5;")):
        program = build(tmp_path, write(tmp_path, text))
        done = execute(program, env={"LOCKSTEP_CACHE": str(kernels.parent)})
        line = re.search(r"program\.cu:(\d+): ", done.stderr)[1]
        outcomes.append((int(line), len(list(kernels.iterdir()))))
    assert outcomes == [(3, 2), (5, 3)]
