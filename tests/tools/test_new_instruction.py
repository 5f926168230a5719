"""The example of CONTRIBUTING.md: the tools see an instruction that none of them names."""

import json

from harness import lockstep, output_of, write

SOURCE = r"""#include <cstdio>
__global__ void __cluster_dims__(1) pass(int* out, unsigned first) {
  __shared__ unsigned long long counter;
  __shared__ long long tile[32];
  const unsigned to = __cvta_generic_to_shared(tile + first + threadIdx.x);
  const unsigned barrier = __cvta_generic_to_shared(&counter);
  if (threadIdx.x == 0) asm volatile("mbarrier.init.shared.b64 [%0], 32;" :: "r"(barrier));
  __syncthreads();
  asm volatile("st.async.shared::cluster.mbarrier::complete_tx::bytes.b64 [%0], %1, [%2];"
               :: "r"(to), "l"(2ll * threadIdx.x), "r"(barrier) : "memory");
  asm volatile("{ .reg .pred p; mbarrier.arrive.expect_tx.shared.b64 _, [%0], 8;"
               "again: mbarrier.try_wait.parity.shared.b64 p, [%0], 0; @!p bra again; }"
               :: "r"(barrier) : "memory");
  if (threadIdx.x == 0) *out = tile[27];
}
int main(int argc, char**) {
  int* out;
  cudaMallocManaged(&out, 4);
  pass<<<1, 32>>>(out, argc - 1);
  if (cudaDeviceSynchronize() == cudaSuccess) printf("%d\n", *out);
  cudaFree(out);
}"""


def report_of(folder, tool, *arguments):
    path = folder / "report.json"
    done = lockstep(tool, "--json", path, "-arch=sm_90", write(folder, SOURCE), "--", *arguments)
    return done, json.loads(path.read_text())


def test_the_checker_follows_a_counted_store(tmp_path):
    done, report = report_of(tmp_path, "check")
    assert (output_of(done), report["findings"]) == ("54\n", [])
    _, report = report_of(tmp_path, "check", "shifted")
    assert [(each["kind"], each["line"]) for each in report["findings"]] == [("out-of-bounds", 9)]


def test_the_profiler_counts_a_counted_store(tmp_path):
    [kernel] = report_of(tmp_path, "profile")[1]["kernels"]
    assert (kernel["shared_store_requests"], kernel["shared_store_wavefronts"]) == (1, 2)
