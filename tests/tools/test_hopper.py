"""What docs/hopper.md says: of its pipeline, of the flags, and of copies that a GPU refuses."""

import json

import pytest
from harness import ROOT, execute, lockstep, output_of, write

PIPELINE = (ROOT / "examples/pipeline.cu").read_text()
RELEASE = "      ptx::mbarrier_arrive(&empty[stage]);\n"
READ = "      sum += ring[stage][threadIdx.x];\n"
FIXED = PIPELINE.replace(RELEASE + READ, READ + RELEASE)
PAGE = " ".join((ROOT / "docs/hopper.md").read_text().split())


def test_the_pages_finding_is_real_and_its_fix_cures_it(tmp_path):
    done = lockstep("check", "-arch=sm_90", "examples/pipeline.cu", cwd=ROOT)
    assert done.returncode == 1
    assert done.stderr.strip().splitlines()[0] in PAGE
    fixed = lockstep("check", "--strict", "-arch=sm_90", write(tmp_path, FIXED))
    assert output_of(fixed) == "1 + 2 + ... + 8 = 36\n"


def test_a_plain_run_names_the_barrier_that_lacks_bytes(tmp_path):
    source = FIXED.replace("&full[stage], sizeof ring[0]);", "&full[stage], sizeof ring);")
    done = lockstep("run", "-arch=sm_90", write(tmp_path, source))
    assert done.returncode == 1
    assert done.stderr.removeprefix("lockstep: ").split(";")[0] in PAGE


def test_a_missing_wait_gives_a_wrong_result(tmp_path):
    source = FIXED.replace("kTiles = 8", "kTiles = 2").replace("await(full[stage], round);", "")
    assert output_of(lockstep("run", "-arch=sm_90", write(tmp_path, source))).split()[-1] != "3"


def test_the_profile_counts_the_bytes_of_bulk_copies(tmp_path):
    report = tmp_path / "report.json"
    output_of(lockstep("profile", "--json", report, "-arch=sm_90", write(tmp_path, FIXED)))
    [kernel] = json.loads(report.read_text())["kernels"]
    assert (kernel["global_load_requests"], kernel["global_load_bytes"]) == (8, 8 * 128)


@pytest.mark.parametrize(
    ("flag", "is_guarded", "builds"),
    [
        ("-arch=sm_90", False, False),
        ("-arch=sm_90a", False, False),
        ("-arch=sm_90a", True, True),
        ("-gencode=arch=compute_90a,code=sm_90a", False, True),
    ],
)
def test_wgmma_needs_its_own_architecture(tmp_path, flag, is_guarded, builds):
    body = 'asm volatile("wgmma.fence.sync.aligned;");'
    if is_guarded:
        body = f"#ifdef __CUDA_ARCH_FEAT_SM90_ALL\n{body}\n#endif"
    source = write(tmp_path, f"__global__ void k() {{\n{body}\n}}")
    done = lockstep("cc", "-c", flag, source, "-o", tmp_path / "k.o")
    assert (done.returncode == 0, "compute_90a" in done.stderr) == (builds, not builds)


COPIER = r"""#include <cuda.h>
#include <cstdio>
__device__ void copy(const CUtensorMap* map, int offset, int x, int arrivals) {
  __shared__ alignas(128) char tile[512];
  __shared__ unsigned long long counter;
  const unsigned to = __cvta_generic_to_shared(tile), barrier = __cvta_generic_to_shared(&counter);
  asm volatile("mbarrier.init.shared.b64 [%0], 1; mbarrier.expect_tx.shared.b64 [%0], 64;"
    "mbarrier.arrive.shared.b64 _, [%0], %4; { .reg .pred p;"
    "cp.async.bulk.tensor.1d.shared::cluster.global.mbarrier::complete_tx::bytes"
    "[%1], [%2, {%3}], [%0]; again: mbarrier.try_wait.parity.shared.b64 p, [%0], 0;"
    "@!p bra again; }" :: "r"(barrier), "r"(to + offset), "l"(map), "r"(x), "r"(arrivals));
}
__global__ void constant(const __grid_constant__ CUtensorMap map, int offset, int x, int arrivals) {
  copy(&map, offset, x, arrivals);
}
__global__ void local(CUtensorMap map) { copy(&map, 0, 0, 1); }
int main(int, char** argv) {
  const char fault = argv[1][0];
  void* data;
  cudaMalloc(&data, 256);
  CUtensorMap map = {};
  const cuuint64_t size = 256, none = 0;
  const cuuint32_t box = 64, step = 1;
  if (fault != 'u')
    cuTensorMapEncodeTiled(&map, {}, 1, data, &size, &none, &box, &step, {}, {}, {}, {});
  if (fault == 'l') local<<<1, 1>>>(map);
  else constant<<<1, 1>>>(map, fault == 't' ? 16 : 0, fault == 'c' ? 8 : 0, fault == 'a' ? 2 : 1);
  printf("%s", cudaGetErrorName(cudaDeviceSynchronize()));
}"""


@pytest.fixture(scope="module")
def copier(tmp_path_factory):
    folder = tmp_path_factory.mktemp("copier")
    output_of(
        lockstep("cc", "-arch=sm_90", write(folder, COPIER), "-lcuda", "-o", folder / "copier")
    )
    return folder / "copier"


@pytest.mark.parametrize(
    ("fault", "error", "reason"),
    [
        ("none", "cudaSuccess", ""),
        ("tile", "cudaErrorMisalignedAddress", "not aligned to 128 bytes"),
        ("coordinate", "cudaErrorIllegalInstruction", "no multiple of 16 bytes"),
        ("unencoded", "cudaErrorIllegalInstruction", "was not encoded"),
        ("local", "cudaErrorIllegalAddress", "__grid_constant__"),
        ("arrivals", "cudaErrorLaunchFailure", "more often than its phase expects"),
    ],
)
def test_a_bad_copy_gives_the_error_of_an_h100_and_the_reason(copier, fault, error, reason):
    done = execute(copier, fault)
    assert (done.stdout, reason in done.stderr) == (error, True)
