"""The checker and the profiler name and quote the user's code as it was written."""

import json

import pytest
from harness import lockstep, output_of

# These bytes would be guessed to be Big5.
HEADER = """__device__ inline void put(int* out, int i) {
  int 窗口[4] = {};
  /* 許功蓋 */ 窗口[i] = 1;
  out[i * 32] = 窗口[0];
}
"""
MAIN = """#include "include/vector_math.h"
static __global__ void spread(int* out) { put(out, threadIdx.x); }
int main() { int* out; cudaMalloc(&out, 1024); spread<<<1, 5>>>(out); cudaDeviceSynchronize(); }
"""
UTF8 = {"LC_ALL": "C.UTF-8"}


@pytest.fixture
def arguments(tmp_path):
    folder = tmp_path / "我的 作业"
    (folder / "include").mkdir(parents=True)
    (folder / "include/vector_math.h").write_bytes(HEADER.replace("\n", "\r\n").encode("gbk"))
    (folder / "题.cu").write_bytes(MAIN.encode("utf-16"))
    return "--source-encoding=GBK", "-rdc=true", "我的 作业/题.cu"


def test_a_finding_quotes_the_users_header(tmp_path, arguments):
    text = lockstep("check", *arguments, cwd=tmp_path, env=UTF8).stderr
    assert "我的 作业/include/vector_math.h:3: error: out-of-bounds" in text
    assert "of kernel spread writes element 4 of the local variable '窗口'" in text
    assert "  3 |   /* 許功蓋 */ 窗口[i] = 1;\n    | " + " " * 23 + "^\n" in text


def test_the_page_quotes_the_users_header(tmp_path, arguments):
    outputs = "--html", "page.html", "--json", "report.json"
    output_of(lockstep("profile", *outputs, *arguments, cwd=tmp_path))
    assert "/* 許功蓋 */ 窗口[i] = 1;\\n" in (tmp_path / "page.html").read_text()
    [kernel] = json.loads((tmp_path / "report.json").read_text())["kernels"]
    assert kernel["name"] == "spread"
