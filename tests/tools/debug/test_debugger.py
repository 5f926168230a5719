"""Sessions of the real gdb on tour.cu, with its commands on standard input."""

import json
import platform
import re
from pathlib import Path

import pytest
from harness import BUILD, TOOLS, execute, lockstep, output_of, write

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="the debugger needs x86-64")

TOUR = Path(__file__).with_name("tour.cu")
EDITORS = BUILD / "share/lockstep/editors"
LINES = {
    match[1]: number
    for number, text in enumerate(TOUR.read_text().splitlines(), 1)
    if (match := re.search(r"  // (\w+)$", text))
}


@pytest.fixture(scope="module")
def tour(tmp_path_factory):
    program = tmp_path_factory.mktemp("debug") / "tour"
    output_of(lockstep("cc", "--debuggable", TOUR, "-o", program))
    return program


def numbered(text):
    return re.sub(r"<(\w+)>", lambda match: str(LINES.get(match[1], match[0])), text)


def converse(steps, *arguments, **options):
    """Each step is a command, or a command and a part of its answer. <word> is a line's number."""
    steps = [(step, "") if isinstance(step, str) else step for step in steps]
    steps = [[numbered(text) for text in step] for step in steps]
    script = "".join(f"echo \\n@@\\n\n{command}\n" for command, *_ in steps)
    done = execute(
        "sh",
        "-c",
        'exec "$@" 2>&1',
        "sh",
        BUILD / "bin/lockstep",
        "debug",
        *arguments,
        input=script,
        **options,
    )
    answers = output_of(done).split("\n@@\n")[1:]
    assert len(answers) == len(steps), done.stdout
    for (command, *parts), answer in zip(steps, answers, strict=True):
        assert all(part in answer for part in parts), f"{command}: {answer}\n{done.stdout}"
    assert "Python Exception" not in done.stdout
    return answers


def test_ordinary_commands_work_in_the_chosen_thread(tour):
    converse(
        [
            ("break blur", "line <start>"),
            ("break <scaling>", "line <scaling>"),
            ("run", "blur (in=0x", "n=256", "tour.cu:<start>", "block (1,0,0), thread (5,0,0)"),
            ("print threadIdx", "{x = 5, y = 0, z = 0}"),
            ("print blockIdx.x * blockDim.x + gridDim.x", "= 68"),
            ("next", "<load>\t"),
            ("print in[i]@3", "{69, 70, 71}"),
            ("next", "<barrier>\t"),
            ("next", "<after>\t"),
            ("print tile[WIDTH - 1]", "= 127"),
            ("next", "<shuffle>\t"),
            ("next", "<call>\t"),
            ("info locals", "i = 69", "right = 70", "other = 69", "tile = {64, 65,"),
            ("step", "summarise (row=0x", "count=4"),
            ("print row[2]", "= 66"),
            ("continue", "scale (value=64, which=0)"),
            ("continue", "scale (value=65, which=1)"),
            ("backtrace", "#0  scale", "tour.cu:<adding>", "#2  ", "tour.cu:<call>"),
            ("print weights", "{0.5, 1.5, 2.5, 3.5}"),
            ("print launches", "= 41"),
            ("finish", "Value returned is $", "= 97.5"),
            "delete",
            ("finish", "{count = 4, mean = 132.25}"),
            "tbreak <store>",
            ("continue", "<store>\t"),
            ("print scale(2, 3)", "= 7"),
            "set var other = 0.75",
            "break <copy>",
            ("continue", "main (count=1"),
            ("print out[69]", "= 133"),
            ("print launches", "= 41"),
            ("continue", "exited normally"),
        ],
        "--block=1",
        "--thread",
        "5,0,0",
        tour,
    )


def test_the_focus_moves_between_threads_and_blocks(tour):
    converse(
        [
            ("cuda print i", "not stopped in a kernel"),
            "break <shuffle>",
            ("run", "block (0,0,0), thread (0,0,0)"),
            ("cuda print right", "* lane  0, thread (0,0,0): 1", "lane 31, thread (31,0,0): 32"),
            ("cuda thread 40", "thread (40,0,0)", "<shuffle>\t"),
            ("next", "<call>\t"),
            ("print other", "= 42"),
            ("cuda warp 0 lane 3", "thread (3,0,0)", "<call>\t"),
            ("print other", "= 3"),
            ("info cuda threads", "* (0,0,0) - (63,0,0)  is at ", "tour.cu:<call>"),
            ("cuda thread 64", "There is no (64,0,0)"),
            ("cuda thread 1 x", "Say which"),
            "delete",
            ("cuda block (2,0,0) thread (1,0,0)", "block (2,0,0), thread (1,0,0)", "<call>\t"),
            ("print i", "= 129"),
            "cuda block 0",
            "break fill",
            "break <filled>",
            ("continue", "grid::fill<int> (out=0x"),
            ("cuda thread 2,1", "thread (2,1,0)"),
            ("continue", "<filled>\t"),
            ("print pair", "{count = 7, mean = 0.25}"),
            ("print row", "{0, 1, 2, 10, 11, 12}"),
            ("print rows", "{{0, 1, 2}, {10, 11, 12}}"),
            ("print pair.total()", "= 1.75"),
            ("info cuda threads", "* (0,0,0) - (2,1,0)  is at ", "tour.cu:<filled>"),
            ("print step", "= 1.75"),
            ("print own", "{2, 1, 0}"),
            ("print *mine", "= 12"),
            ("continue", "6.25 1209.25 cudaSuccess"),
        ],
        tour,
    )


def test_without_a_choice_a_breakpoint_finds_its_thread(tour):
    converse(
        [
            ("break <adding> if k == WIDTH && threadIdx.x == launches", "line <adding>"),
            ("break <store> if absent", 'No symbol "absent"'),
            ("break <store> if i == 200", "line <store>"),
            "disable 1",
            "break <rare>",
            ("run", "block (1,0,0), thread (13,0,0)"),
            ("cuda print i", "lane 12, thread (12,0,0): 76"),
            ("continue", "block (3,0,0), thread (8,0,0)"),
            "delete",
            "cuda thread 99",
            "break <adding>",
            "ignore 4 2",
            ("run", "block (0,0,0), thread (0,0,0)"),
            ("print k", "= 2"),
        ],
        tour,
    )


def test_a_watchpoint_stops_in_the_thread_that_writes(tour):
    steps = [
        "break <load>",
        "run",
        "watch tile[40]",
        ("continue", "New value = 40", "blur (in=0x", "block (0,0,0), thread (40,0,0)"),
        "delete",
    ]
    if "ospke" in Path("/proc/cpuinfo").read_text().split():
        steps += ["watch -l out[200]", ("continue", "block (3,0,0), thread (8,0,0)"), "delete"]
    converse([*steps, ("continue", "6.25 1209.25 cudaSuccess")], tour)


def test_a_fault_stops_in_its_thread_and_line(tour):
    converse(
        [
            ("run f", "past the end of an allocation", "SIGSEGV", "<fault>\t", "thread (35,0,0)"),
            ("backtrace", "index=268435456", "tour.cu:<putting>"),
            ("up", "<putting>\t"),
            ("cuda print i", "lane  4, thread (36,0,0): 100"),
            ("continue", "cudaErrorIllegalAddress"),
            ("run a", "Assertion `", "SIGABRT", "<assertion>\t"),
            ("print i", "= 70"),
            ("run m", "SIGBUS", "<misaligned>\t", "thread (3,0,0)"),
            ("run r", "overflowed its stack", "thread (2,0,0)"),
            ("backtrace -1", "tour.cu:<recursion>"),
            ("run h", "SIGSEGV", "<host>\t"),
        ],
        "--thread=1",
        tour,
    )


def test_ctrl_c_stops_an_endless_kernel(tour):
    press = "Timer(0.2, os.kill, (gdb.selected_inferior().pid, signal.SIGINT)).start()"
    converse(
        [
            "tbreak <endless>",
            "run e",
            f"python import os, signal; from threading import Timer; {press}",
            ("continue", "SIGINT", "broken (out=0x"),
            ("print how", "= 101 'e'"),
        ],
        tour,
    )


def test_warp_level_code_gives_the_results_of_a_plain_run():
    source = TOUR.with_name("cooperation.cu")
    steps = [
        "tbreak backwards",
        ("run", "CUDA kernel backwards,"),
        ("continue", "ok: 9 of 9", "exited normally"),
    ]
    converse(steps, "-rdc=true", source)
    assert output_of(lockstep("run", "-rdc=true", source)) == "ok: 9 of 9\n"


def test_sources_as_saved_show_their_text_and_lines(tmp_path):
    folder = tmp_path / "我的 作业"
    folder.mkdir()
    header = "// 加一\r__device__ int 加(int x) {\r\u3000return x + 1;  // 返回\r}"
    (folder / "头 文件.h").write_bytes(header.encode("gbk"))
    main = '#include "头 文件.h"\r\n__global__ void k(int n) {\r\n  n = 加(n);  // 调用\r\n}\r\n'
    (folder / "题.CU").write_bytes((main + "int main() { k<<<1, 1>>>(4); }").encode("utf-16"))
    steps = [
        "break k",
        ("run", "3\t  n = 加(n);  // 调用"),
        ("step", "(x=4)", "头 文件.h:3", "return x + 1;  // 返回"),
    ]
    converse(
        steps,
        "--source-encoding=GBK",
        "我的 作业/题.CU",
        "-o",
        "built",
        cwd=tmp_path,
        env={"LC_ALL": "C.UTF-8"},
    )
    converse(steps, "--source-encoding=GBK", "../built", cwd=folder, env={"LC_ALL": "C.UTF-8"})


@pytest.mark.parametrize("value", ["", "x", "1,2,3,4", "-1"])
def test_a_bad_index_is_refused(value):
    done = lockstep("debug", "--thread", value, TOUR)
    assert done.returncode == 1
    assert f"--thread takes an index such as 5 or 5,1,0, not '{value}'" in done.stderr


def test_vs_code_s_configuration_stops_in_a_kernel(tour):
    [configuration] = json.loads((EDITORS / "launch.json").read_text())["configurations"]
    [task] = json.loads((EDITORS / "tasks.json").read_text())["tasks"]
    assert configuration["preLaunchTask"] == task["label"] and "--debuggable" in task["args"]
    debugger = configuration["miDebuggerPath"].replace("/opt/lockstep", str(BUILD))
    commands = [
        configuration["setupCommands"][0]["text"],
        f"-file-exec-and-symbols {tour}",
        f"-break-insert -f tour.cu:{LINES['after']}",
        "-exec-run",
        "-data-evaluate-expression tile[7]",
    ]
    done = execute(debugger, "--interpreter=mi", input="\n".join(commands) + "\n")
    assert re.search(rf'\*stopped.*func="blur".*line="{LINES["after"]}"', done.stdout)
    assert '^done,value="7"' in done.stdout


def test_clangd_understands_cuda_files(tmp_path):
    settings = (EDITORS / "clangd.yaml").read_text().replace("/opt/lockstep", str(BUILD))
    write(tmp_path, settings, ".clangd")
    source = write(tmp_path, TOUR.read_text() + "__global__ void k() { threadIdx.w; }\n")
    done = execute(TOOLS / "clangd", f"--check={source}", "--check-locations=false")
    assert "no member named 'w'" in done.stderr
    assert "All checks completed, 1 errors" in done.stderr
