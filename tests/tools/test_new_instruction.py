"""The example of CONTRIBUTING.md: the tools see an instruction that none of them names."""

import json

from harness import lockstep, output_of, write

SOURCE = r"""#include <cstdio>
__global__ void flush(int* out, unsigned bytes) {
  __shared__ alignas(16) int tile[32];
  tile[threadIdx.x] = threadIdx.x;
  asm volatile("fence.proxy.async;" ::: "memory");
  __syncthreads();
  if (threadIdx.x != 0) return;
  const unsigned from = __cvta_generic_to_shared(tile);
  asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;"
               :: "l"(out), "r"(from), "r"(bytes) : "memory");
  asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::: "memory");
}
int main(int argc, char**) {
  int* out;
  cudaMallocManaged(&out, argc == 1 ? 128 : 112);
  flush<<<1, 32>>>(out, 128);
  if (cudaDeviceSynchronize() == cudaSuccess) printf("%d %d\n", out[1], out[27]);
  cudaFree(out);
}"""


def report_of(folder, tool, *arguments):
    path = folder / "report.json"
    done = lockstep(tool, "--json", path, "-arch=sm_90", write(folder, SOURCE), "--", *arguments)
    return done, json.loads(path.read_text())


def test_the_checker_follows_a_bulk_copy(tmp_path):
    done, report = report_of(tmp_path, "check")
    assert (output_of(done), report["findings"]) == ("1 27\n", [])
    _, report = report_of(tmp_path, "check", "short")
    assert [(each["kind"], each["line"]) for each in report["findings"]] == [("out-of-bounds", 9)]


def test_the_profiler_counts_a_bulk_copy(tmp_path):
    [kernel] = report_of(tmp_path, "profile")[1]["kernels"]
    assert (kernel["global_store_bytes"], kernel["shared_load_requests"]) == (128, 8)
