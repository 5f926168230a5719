"""Device pointers in calls of Open MPI."""

import os
import re
import shutil
from pathlib import Path

import pytest
from harness import BUILD, LOCKSTEP, ROOT, execute, lockstep, needs, output_of, write

pytestmark = needs((BUILD / "lib64/liblockstep_mpi.a").exists(), "Open MPI")

HERE = Path(__file__).parent
ON_THIS_HOST = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_mpi_yield_when_idle": "1",
}

MISTAKES = """
#include <mpi.h>
#include <stdio.h>
#include <string>
__global__ void fill(int* a) { a[threadIdx.x] = 1; }
int main(int count, char** words) {
  MPI_Init(&count, &words);
  const std::string mistake = words[1];
  int host[64] = {}, *device, threads, devices;
  MPI_Bcast(host, 1, MPI_INT, 0, MPI_COMM_WORLD);
  setenv("LOCKSTEP_DEVICES", "3", 1);  // The call above must not have started the device.
  cudaMalloc(&device, 32 * sizeof(int));
  fill<<<1, 32>>>(device);
  if (mistake != "early") cudaDeviceSynchronize();
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  MPI_Win window;
  const int result = mistake == "window"
      ? MPI_Win_create(device, 8, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window)
      : MPI_Allreduce(device, host, mistake == "long" ? 64 : 32, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  cudaGetDeviceCount(&devices);
  cudaDeviceGetAttribute(&threads, cudaDevAttrMultiProcessorCount, 0);
  printf("refused=%d sum=%d devices=%d threads=%d\\n", result == MPI_ERR_BUFFER, host[31], devices,
         threads);
  cudaFree(device);
  MPI_Finalize();
}
"""


def mpirun(ranks, *command, env=None):
    flags = ["-n", ranks, "--oversubscribe", "--bind-to", "none"]
    return execute("mpirun", *flags, *command, env=ON_THIS_HOST | (env or {}))


def build(source, folder, *flags):
    output_of(lockstep("cc", source, *flags, "-o", folder / "program"))
    return folder / "program"


@pytest.fixture(scope="module")
def mistakes(tmp_path_factory):
    """Linked with -lmpi instead of by the wrapper."""
    folder = tmp_path_factory.mktemp("mpi")
    headers = ["-I" + name for name in output_of(execute("mpicxx", "--showme:incdirs")).split()]
    return build(write(folder, MISTAKES), folder, *headers, "-DOMPI_SKIP_MPICXX", "-lmpi")


def test_every_kind_of_call_treats_device_memory_like_host_memory(tmp_path):
    program = build(HERE / "mpi_calls.cu", tmp_path, "-ccbin", "mpicxx", "--check")
    done = mpirun(3, program, env={"LOCKSTEP_CHECK_STRICT": "1"})
    assert output_of(done) == "0 failures\n"
    assert "error:" not in done.stderr


def test_ranks_divide_the_cores_and_choose_their_devices_late(mistakes):
    alone = output_of(mpirun(1, mistakes, "none"))
    cores = int(alone.split("threads=")[1])
    assert 1 <= cores <= len(os.sched_getaffinity(0))
    line = f"refused=0 sum=2 devices=3 threads={max(cores // 2, 1)}\n"
    assert output_of(mpirun(2, mistakes, "none")) == 2 * line


@pytest.mark.parametrize(
    ("mistake", "message"),
    [("long", "the count may be too large"), ("window", "one-sided calls cannot use device")],
)
def test_a_buffer_that_cannot_be_used_is_explained(mistakes, mistake, message):
    done = mpirun(1, mistakes, mistake)
    assert output_of(done).startswith("refused=1")
    assert message in done.stderr


def test_a_program_that_someone_else_has_linked_can_preload_the_layer(tmp_path):
    part = build(write(tmp_path, MISTAKES), tmp_path, "-c", "-ccbin", "mpicxx")
    output_of(execute("mpicxx", part, f"-L{BUILD}/lib64", "-lcudart", "-o", tmp_path / "plain"))
    assert "host code accessed" in mpirun(1, tmp_path / "plain", "none").stderr
    preload = ["-x", f"LD_PRELOAD={BUILD}/lib64/clients/liblockstep_mpi.so"]
    assert output_of(mpirun(2, *preload, tmp_path / "plain", "none")).count("refused=0 sum=2") == 2


def test_the_checker_sees_a_send_that_does_not_wait_for_its_kernel(mistakes):
    done = mpirun(1, LOCKSTEP, "check", mistakes, "--", "early")
    assert done.returncode == 1
    assert "stream-race" in done.stderr and "fill" in done.stderr


def on_two_hosts(*command):
    unshare = ["unshare", "--map-root-user", "--net", "--uts"]
    if (trial := execute(*unshare, "true")).returncode != 0:
        pytest.skip(f"network namespaces cannot be made here: {trial.stderr}")
    done = execute(*unshare, HERE / "two_hosts.sh", *command, env=ON_THIS_HOST)
    if done.returncode == 77:
        pytest.skip(f"two namespaces cannot be wired together here: {done.stderr}")
    *lines, traffic = output_of(done).splitlines()
    return lines, int(re.match(r"\d+", traffic)[0])


@needs(shutil.which("ip"), "iproute2")
def test_halos_cross_between_two_hosts(tmp_path):
    program = build(ROOT / "examples/mpi/halo-exchange.cu", tmp_path, "-ccbin", "mpicxx")
    lines, traffic = on_two_hosts("sh", "-c", f'hostname && exec "{program}"')
    assert sorted(lines) == ["2 x 2 tiles, 20 steps: largest error 0", *2 * ["east"], *2 * ["west"]]
    halo_bytes = 2 * 20 * 48 * 8
    assert traffic > halo_bytes


def build_nccl(folder):
    return build(HERE / "nccl_processes.cu", folder, "-std=c++20", "-ccbin", "mpicxx", "-lnccl")


def test_nccl_on_one_host_stays_on_loopback_and_finds_a_deadlock(tmp_path):
    program = build_nccl(tmp_path)
    done = mpirun(3, program, env={"NCCL_SOCKET_IFNAME": "^lo"})
    assert output_of(done) == "listens beyond this host: 0\nthe sum of 3 ranks\n"
    assert "the ranks are deadlocked: rank" in mpirun(3, program, "send first").stderr


@needs(shutil.which("ip"), "iproute2")
def test_nccl_reduces_between_two_hosts(tmp_path):
    lines, traffic = on_two_hosts(build_nccl(tmp_path))
    assert lines == ["listens beyond this host: 1", "the sum of 4 ranks"]
    assert traffic > 4 << 20
