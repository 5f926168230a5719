"""The installed tools: a tree that has been moved, and the ways in which builds find it."""

import os
import re
import textwrap

import pytest
from harness import BUILD, ROOT, execute, output_of, write

EXAMPLE = ROOT / "examples/tour/hello.cu"
GREETING = "".join(f"hello from thread {thread}\n" for thread in range(4))
C_PROGRAM = """
#include <cuda_runtime_api.h>
int main(void) { void* memory; return cudaMalloc(&memory, 4); }
"""


def install(prefix, **options):
    return execute("cmake", "--install", BUILD, "--prefix", prefix, **options)


@pytest.fixture(scope="module")
def toolkit(tmp_path_factory):
    first = tmp_path_factory.mktemp("first") / "lockstep"
    output_of(install(first))
    return first.rename(tmp_path_factory.mktemp("second") / "my 工具")


def run_without_checkout(*command, env=None, **options):
    """Fails if any process loads a file of the checkout or the build folder."""
    done = execute(*command, env={"LD_DEBUG": "files", **(env or {})}, **options)
    assert done.returncode == 0, re.sub(r"(?m)^ +\d+:.*\n", "", done.stdout + done.stderr)
    # The tests' own tools, such as gdb, lie in the checkout too.
    folders = f"({re.escape(str(ROOT))}|{re.escape(str(BUILD))})"
    assert not re.search(f"file={folders}/(?!(build/)?tools/)", done.stderr)
    return done.stdout


def test_no_link_or_search_path_leads_out_of_the_tree(toolkit):
    for file in toolkit.rglob("*"):
        assert file.resolve(strict=file.name != "cccl").is_relative_to(toolkit), file
    binaries = [
        file for part in ("bin", "lib64", "libexec") for file in (toolkit / part).rglob("*")
    ]
    paths = re.findall(r"R(?:UN)?PATH.*", execute("readelf", "--dynamic", *binaries).stdout)
    assert not [path for path in paths if str(ROOT) in path or str(BUILD) in path]


def test_the_moved_tools_work(toolkit, tmp_path):
    tool = toolkit / "bin/lockstep"
    options = {"env": {"LOCKSTEP_CACHE": str(tmp_path)}, "cwd": tmp_path}
    example = toolkit / "share/doc/lockstep/examples/tour/hello.cu"
    for command in (["run"], ["check"], ["profile", "--html", "report.html"]):
        assert run_without_checkout(tool, *command, example, **options) == GREETING
    assert "Lockstep 可以正常工作" in run_without_checkout(tool, "doctor", "--lang=zh", **options)
    assert (toolkit / "include/cccl/thrust").is_dir() == (BUILD / "cccl").is_dir()
    assert (toolkit / "share/man/man1/lockstep-run.1").is_file()
    assert (toolkit / "share/bash-completion/completions/lockstep").is_file()


def test_the_moved_tools_help_a_newcomer(toolkit, tmp_path):
    tool = toolkit / "bin/lockstep"
    source = tmp_path / "第一 题.CU"
    text = "// 你好\r\n" + EXAMPLE.read_text()
    source.write_bytes(text.replace("__global__ ", "").encode("gbk"))
    assert "请在它的返回类型前" in execute(tool, "run", "--lang", "zh", source).stderr

    source.write_bytes(text.encode("gbk"))
    commands = "break hello\nrun\nprint threadIdx.x\n"
    shown = run_without_checkout(tool, "debug", "--thread", "3", source, input=commands)
    assert "$1 = 3" in shown
    assert "of at most 3 GiB" in run_without_checkout(tool, "cache")
    assert run_without_checkout(tool, "complete", "--", "doc").startswith("doctor")


@pytest.mark.parametrize("flags", [[], ["-cudart", "shared"]])
def test_a_program_finds_the_tree_that_built_it(toolkit, tmp_path, flags):
    output_of(execute(toolkit / "bin/nvcc", EXAMPLE, *flags, "-o", tmp_path / "hello"))
    assert run_without_checkout(tmp_path / "hello") == GREETING


def test_a_program_that_gcc_built_finds_the_tree_and_follows_it_on_the_path(toolkit, tmp_path):
    for folder in ("include", "lib64"):
        (tmp_path / folder).symlink_to(toolkit / folder)
    source = write(tmp_path, C_PROGRAM, "program.c")
    flags = [f"-I{tmp_path}/include", f"-L{tmp_path}/lib64", "-lcudart"]
    output_of(execute("gcc", source, *flags, "-o", tmp_path / "program"))
    run_without_checkout(tmp_path / "program")

    (tmp_path / "lib64").unlink()
    (tmp_path / "lockstep").symlink_to(toolkit / "bin/lockstep")
    run_without_checkout(tmp_path / "program", env={"PATH": f"/usr/bin::{tmp_path}"})


def test_the_example_workflow_runs_a_projects_tests_and_finds_its_race(toolkit, tmp_path):
    workflow = (ROOT / "packaging/github-workflow.yml").read_text()
    steps = re.findall(r"- name: Test.*\n +run: \|\n((?: {10}.*\n)+)", workflow)
    plain, checked = (["bash", "-ec", textwrap.dedent(step)] for step in steps)
    project = """
        cmake_minimum_required(VERSION 3.25)
        project(Sum CUDA)
        enable_testing()
        add_executable(sum sum.cu)
        add_test(NAME sum COMMAND sum)"""
    write(tmp_path, project, "CMakeLists.txt")
    racy = (ROOT / "examples/tour/memory.cu").read_text().replace("__syncthreads();", "")
    write(tmp_path, racy, "sum.cu")
    # CMake cannot read a toolkit's layout if its path has a space.
    plain_name = toolkit.rename(tmp_path / "toolkit")
    try:
        options = {"cwd": tmp_path, "env": {"PATH": f"{plain_name}/bin:{os.environ['PATH']}"}}
        assert "100% tests passed" in output_of(execute(*plain, **options))
        run_without_checkout(tmp_path / "build/sum")
        done = execute(*checked, **options)
    finally:
        plain_name.rename(toolkit)
    assert done.returncode != 0
    assert "error: race" in done.stdout


def test_leaves_another_toolkit_and_the_systems_folders_alone(tmp_path):
    theirs = write(tmp_path, "NVIDIA's", "bin/nvcc")
    assert "is not Lockstep's" in " ".join(install(tmp_path).stderr.split())
    assert "a folder of its own" in install("/usr/local", env={"DESTDIR": str(tmp_path)}).stderr
    assert [file for file in tmp_path.rglob("*") if file.is_file()] == [theirs]
    assert theirs.read_text() == "NVIDIA's"


def test_a_program_does_not_name_the_folder_where_the_toolkit_was_built(toolkit, tmp_path):
    libraries = ["-Xcompiler", "-fopenmp", "-lcuda", "-lcublas", "-lnvrtc"]
    whole = ["-Xlinker", "--no-gc-sections"]
    source = write(tmp_path, EXAMPLE.read_text())
    output_of(
        execute(toolkit / "bin/nvcc", source, *libraries, *whole, "-o", "hello", cwd=tmp_path)
    )
    linked = [tmp_path / "hello", *toolkit.glob("lib64/*.a"), *toolkit.glob("lib64/*.bc")]
    assert [file for file in linked if bytes(ROOT) in file.read_bytes()] == []


def test_env_quotes_the_toolkits_folder(toolkit, tmp_path):
    script = 'eval "$("$0" env)" && command -v nvcc && echo "$CUDA_HOME" && echo "$CUDA_PATH"'
    shown = output_of(execute("sh", "-c", script, toolkit / "bin/lockstep"))
    assert shown.splitlines() == [f"{toolkit}/bin/nvcc", str(toolkit), str(toolkit)]


def test_a_makefile_finds_the_toolkit_through_its_link(toolkit, tmp_path):
    cuda = tmp_path / "cuda"
    for _ in range(2):
        assert "is a link to" in output_of(execute(toolkit / "bin/lockstep", "link-cuda", cuda))
    flags = [f"-I{cuda}/include", f"-L{cuda}/lib64", "-lcudart"]
    output_of(execute(cuda / "bin/nvcc", EXAMPLE, *flags, "-o", tmp_path / "hello"))
    assert run_without_checkout(tmp_path / "hello") == GREETING


def test_the_link_replaces_nothing(toolkit, tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "dangling").symlink_to("nowhere")
    for name in ("empty", "dangling"):
        done = execute(toolkit / "bin/lockstep", "link-cuda", tmp_path / name)
        assert (done.returncode, "exists already" in done.stderr) == (1, True)
    assert list((tmp_path / "empty").iterdir()) == []
    assert os.readlink(tmp_path / "dangling") == "nowhere"


def test_the_workflows_pass_actionlint():
    workflows = [*ROOT.glob(".github/workflows/*.yml"), ROOT / "packaging/github-workflow.yml"]
    assert len(workflows) == 2
    output_of(execute("actionlint", *workflows))
