"""Limits end a program with an outcome of their own, and reports say how each run ended."""

import json
import xml.etree.ElementTree as xml

import pytest
from harness import lockstep, output_of, write

SUBMISSION = """
#include <cstdio>
#include <cstring>
#include <string>
#include <unistd.h>
__global__ void racy(int* data) { *data = threadIdx.x; }  // lockstep: ignore race
__global__ void endless(int* data) { for (;;) atomicAdd(data, 1); }
int main(int, char** words) {
  const std::string way = words[1];
  int* data;
  cudaMallocManaged(&data, 4);
  *data = 0;
  for (int i = 0; i < 3; ++i) racy<<<1, 2>>>(data);
  if (way == "time") endless<<<1, 1>>>(data);
  cudaDeviceSynchronize();
  while (way == "memory") printf("%p\\n", memset(malloc(16 << 20), 1, 16 << 20)), usleep(10000);
  while (way == "output") puts("again and again");
  if (way == "child" && fork() == 0) for (;;) pause();
  const int result = *data;
  cudaFree(data);
  return way == "fail" ? 3 : result > 1;
}
"""

LIMITS = ["--time-limit", "60", "--memory-limit", "1G", "--output-limit", "1M"]


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("grading")
    source = write(folder, SUBMISSION, "a <&> b.cu")
    for verb, flags in (("run", []), ("check", ["--check"])):
        output_of(lockstep("cc", *flags, source, "-o", folder / verb))
    return folder


def graded(programs, folder, verb, way, *options):
    report, junit = folder / "report.json", folder / "junit.xml"
    done = lockstep(verb, "--json", report, "--junit", junit, *options, programs / verb, "--", way)
    return done, json.loads(report.read_text()), xml.parse(junit).getroot()[0]


@pytest.mark.parametrize("verb", ["run", "check"])
@pytest.mark.parametrize(("way", "amount"), [("time", "1"), ("memory", "400M"), ("output", "10K")])
def test_each_limit_has_its_outcome(programs, tmp_path, verb, way, amount):
    done, report, suite = graded(programs, tmp_path, verb, way, f"--{way}-limit", amount)
    assert (done.returncode, report["outcome"]) == (124, f"{way}-limit")
    assert suite.find("testcase/error").get("type") == f"{way}-limit"
    assert f"--{way}-limit" in done.stderr
    assert len(done.stdout) <= 10240


@pytest.mark.parametrize(("way", "status"), [("end", 0), ("child", 0), ("fail", 3)])
def test_a_run_within_its_limits_keeps_its_status(programs, tmp_path, way, status):
    done, report, suite = graded(programs, tmp_path, "run", way, *LIMITS)
    assert (done.returncode, report) == (status, {"outcome": "complete", "status": status})
    assert suite.get("errors") == str(int(status != 0))


def test_a_comment_cannot_hide_a_race_from_the_teacher(programs, tmp_path):
    done, report, suite = graded(programs, tmp_path, "check", "end")
    assert (done.returncode, report["findings"], report["launches"]) == (0, [], 3)
    done, report, suite = graded(programs, tmp_path, "check", "end", "--no-suppressions")
    assert (done.returncode, suite.get("failures")) == (1, "1")
    assert suite.findall("testcase")[1].get("name").endswith("a <&> b.cu:6")


def test_findings_from_before_the_time_limit_are_kept(programs, tmp_path):
    options = ["--no-suppressions", "--time-limit", "3"]
    _, report, _ = graded(programs, tmp_path, "check", "time", *options)
    assert [finding["kind"] for finding in report["findings"]] == ["race"]


def test_a_failed_build_is_not_run(tmp_path):
    junit = tmp_path / "junit.xml"
    assert lockstep("run", "--junit", junit, write(tmp_path, "int main() { typo; }")).returncode
    assert xml.parse(junit).find(".//error").get("type") == "not-run"


def test_a_bad_amount_is_named():
    assert "not '2 hours'" in lockstep("run", "--time-limit", "2 hours", "a.cu").stderr
