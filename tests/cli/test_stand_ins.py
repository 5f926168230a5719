"""The commands that course notes name: nvprof, nsys, ncu, nvidia-smi, cuobjdump and ptxas -v."""

import csv
import json
import lzma
import re

import pytest
from harness import BUILD, ROOT, execute, output_of, write

SOURCE = """#include <cstdio>
template <int kStride>
__global__ void gather(float* a) {
  __shared__ float kept[64 * kStride];
  kept[threadIdx.x * kStride] = a[threadIdx.x * kStride];
  __syncthreads();
  a[4096 + threadIdx.x] = kept[(63 - threadIdx.x) * kStride];
}
int main(int count, char** words) {
  static float host[8192];
  float* a;
  cudaMalloc(&a, sizeof host);
  cudaMemcpy(a, host, sizeof host, cudaMemcpyHostToDevice);
  gather<1><<<4, 64>>>(a);
  gather<8><<<4, 64>>>(a);
  gather<8><<<1, 64>>>(a);
  cudaDeviceSynchronize();
  return count > 1 ? atoi(words[1]) : 0;
}"""
SECTORS = "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    output_of(execute(BUILD / "bin/nvcc", write(folder, SOURCE), "-o", folder / "p"))
    return folder


@pytest.fixture
def tool(folder, tmp_path):
    def run(line, **env):
        name, *words = line.split()
        return execute(BUILD / "bin" / name, *words, cwd=folder, env={"PATH": tmp_path, **env})

    return run


def test_nvprof_sums_up_and_passes_the_status_on(tool):
    done = tool("nvprof ./p 3")
    assert done.returncode == 3 and "times are predicted for the H100" in done.stderr
    assert re.search(r"% +[\d.]+us +2( +[\d.]+us){3} +gather<8>\n", done.stderr)
    assert re.search(r"% +[\d.]+us +1 .* \[CUDA memcpy HtoD\]\n", done.stderr)
    trace = tool("nvprof --print-gpu-trace p").stderr.splitlines()[-4:]
    assert [line.split()[-1] for line in trace] == ["HtoD]", "gather<1>", "gather<8>", "gather<8>"]


def test_nvprof_gives_the_least_and_the_most_of_a_metric(tool):
    text = tool("nvprof --kernels gather<8> --metrics gld_transactions,gld_efficiency ./p").stderr
    assert "2 gld_transactions sector counted 64 256 160 " in " ".join(text.split())
    assert re.search(r"gld_efficiency +% +counted( +12\.50){3}", text) and "gather<1>" not in text


def test_nsys_prints_statistics_and_overwrites_only_on_request(tool, folder):
    text = output_of(tool("nsys profile --stats=true -o report ./p"))
    assert re.search(r"0\.033 +1( +0\.033){4} +\[CUDA memcpy HtoD\]", text)
    assert "gather<8>" in text and json.loads((folder / "report.json").read_text())["traceEvents"]
    assert "exists already" in tool("nsys profile -o report ./p").stderr
    output_of(tool("nsys profile -o report --force-overwrite true ./p"))


def test_ncu_gives_each_launch_its_metrics(tool):
    conflicts = "l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_ld.sum"
    text = output_of(tool(f"ncu --csv --metrics {SECTORS},{conflicts} ./p"))
    values = [int(row["Metric Value"]) for row in csv.DictReader(text.splitlines())]
    assert values == [32, 0, 256, 56, 64, 14]
    text = output_of(tool(f"ncu -k regex:ga.*8 -s 1 -c 1 --metrics {SECTORS} ./p"))
    assert re.findall(r"counted +(\d+)", text) == ["64"]


def test_ncu_has_sections_and_every_listed_metric(tool):
    flags = "--section SpeedOfLight --section MemoryWorkloadAnalysis"
    text = output_of(tool(f"ncu -c 1 {flags} ./p", LOCKSTEP_SIMULATE="t4"))
    assert "gather<1> (4, 1, 1)x(64, 1, 1), T4" in text and "Occupancy" not in text
    assert re.search(r"Duration +us +predicted +\d", text) and "L2 Hit Rate" in text
    listed = re.findall(r"(?m)^  (\w\S+)", output_of(tool("ncu --query-metrics")))
    text = output_of(tool(f"ncu -c 1 --csv --metrics {','.join(listed)} ./p"))
    values = [float(row["Metric Value"]) for row in csv.DictReader(text.splitlines())]
    assert len(values) == len(listed) > 40 and all(0 <= value < 1e6 for value in values)


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("ncu --metrics smsp__warp_issue_stalled.pct ./p", "'smsp__warp_issue_stalled.pct'"),
        ("ncu --section WarpStateStats ./p", "'WarpStateStats'"),
        ("ncu -o report ./p", "the flag -o"),
        ("ncu -c many ./p", "'many'"),
        ("ncu -k regex:( ./p", "'('"),
        ("ncu ./absent", "absent"),
        ("nvprof --events warps_launched ./p", "the flag --events"),
        ("nvprof --log-file program.cu ./p", "is a source file"),
        ("nvprof", "name the program"),
        ("nsys stats report.nsys-rep", "`nsys stats`"),
        ("nvidia-smi --query-gpu=fan.speed", "'fan.speed'"),
        ("nvidia-smi topo -m", "topo"),
        ("cuobjdump -sass p", "-sass is not supported"),
        ("cuobjdump -ptx program.cu", "holds no device code"),
    ],
)
def test_what_is_lacking_is_refused_by_name(tool, line, named):
    done = tool(line)
    assert done.returncode == 1 and named in done.stderr and done.stdout == ""


def test_nvidia_smi_shows_the_device(tool):
    assert "0 Lockstep CPU" in " ".join(output_of(tool("nvidia-smi")).split())
    query = "nvidia-smi --query-gpu=name,compute_cap,memory.total --format=csv,noheader,nounits"
    answer = output_of(tool(query, LOCKSTEP_SIMULATE="h200"))
    assert answer == "H200 (simulated by Lockstep), 9.0, 143155\n"


def test_nvidias_own_nvidia_smi_still_answers(tool, tmp_path):
    write(tmp_path, '#!/bin/sh\necho "theirs $*"', "nvidia-smi").chmod(0o755)
    assert output_of(tool("nvidia-smi -q -l", PATH=f"{BUILD}/bin:{tmp_path}")) == "theirs -q -l\n"


@pytest.mark.parametrize("flags", ["", "-c", "-dc", "-fatbin"])
def test_cuobjdump_finds_the_ptx_of_each_architecture(tool, tmp_path, flags):
    both = "-gencode arch=compute_75,code=sm_75 -gencode arch=compute_90,code=sm_90"
    output_of(tool(f"nvcc {flags} {both} program.cu -o {tmp_path}/built"))
    text = output_of(tool(f"cuobjdump -ptx {tmp_path}/built"))
    assert re.findall(r"\.target (\w+)", text) == ["sm_90", "sm_75"]
    assert ".entry _Z6gatherILi8EEvPf" in text


@pytest.mark.parametrize("name", ["object.o", "plain", "checked"])
def test_cuobjdump_reads_what_the_first_release_built(tool, tmp_path, name):
    stored = tmp_path / name
    stored.write_bytes(lzma.decompress((ROOT / f"tests/released/{name}.xz").read_bytes()))
    assert ".entry" in output_of(tool(f"cuobjdump -ptx {stored}"))


@pytest.mark.parametrize("flags", ["-Xptxas -v", "--ptxas-options=-O3,-v", "--resource-usage"])
def test_the_assemblers_numbers_are_shown(tool, flags):
    text = tool(f"nvcc {flags} -c program.cu").stderr
    assert re.findall(r"Used \d+ registers, (\d+) bytes smem", text) == ["256", "2048"]
    assert text.startswith("ptxas info") and "estimates" in text


def test_g_and_G_give_cuda_gdb_the_variables(folder):
    output_of(execute(BUILD / "bin/nvcc", "-g", "-G", "program.cu", "-o", "g", cwd=folder))
    commands = ["-ex", "break program.cu:6", "-ex", "run", "-ex", "print a == 0"]
    done = execute(BUILD / "bin/cuda-gdb", "-batch", *commands, "./g", cwd=folder)
    assert done.stdout.endswith("= false\n")
