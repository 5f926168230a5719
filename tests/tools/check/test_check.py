"""`lockstep check` finds each kind of fault on its line, and is silent on correct programs."""

import functools
import json
import random
import re
from pathlib import Path

import pytest
from harness import BUILD, execute, lockstep, output_of, write

HERE = Path(__file__).parent
CASE = re.compile(r"^(?:CASE|KERNEL|PAIR)\((\w+)")
WARNINGS = ("leak", "lost-result", "aliasing", "arithmetic", "fill-value")


def faults():
    for source in sorted(HERE.glob("faulty*.cu")):
        lines = source.read_text().splitlines()
        names = [start[1] for line in lines if (start := CASE.match(line))]
        marks = [
            (kind[1], number)
            for number, line in enumerate(lines, 1)
            if (kind := re.search(r"  // ([a-z-]+)$", line))
        ]
        endings = [name for name in names if name.startswith("then_")]
        for name, mark in zip(names[: len(names) - len(endings)], marks, strict=True):
            yield pytest.param(source.stem, name, *mark, id=name)


def built(factory, source, *flags):
    program = factory.mktemp("check") / "program"
    output_of(lockstep("cc", "-w", *flags, source, "-o", program))
    return program


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    @functools.cache
    def checked_build(name):
        flags = [
            "-arch=compute_90a" if name.endswith("_hopper") else "-arch=sm_80",
            *(["-rdc=true"] if name.endswith("_host") else []),
        ]
        flags += ["-lcublas", "-lcurand"] if name.endswith("_values") else []
        return built(tmp_path_factory, HERE / f"{name}.cu", "--check", *flags)

    return checked_build


@pytest.fixture(scope="module")
def faulty(programs):
    return programs("faulty")


def check(folder, program, *cases, options=()):
    report = folder / "report.json"
    done = lockstep("check", "--json", report, *options, program, "--", *cases)
    return done, json.loads(report.read_text())["findings"]


def lines_of(findings, kind):
    chosen = [finding for finding in findings if finding["kind"] == kind]
    return {place["line"] for finding in chosen for place in [finding, *finding["related"]]}


@pytest.mark.parametrize(("program", "case", "kind", "line"), list(faults()))
def test_a_fault_is_found_on_its_line(programs, tmp_path, program, case, kind, line):
    done, findings = check(tmp_path, programs(program), case)
    assert line in lines_of(findings, kind), done.stderr
    assert done.returncode == (0 if kind in WARNINGS else 1)


@pytest.mark.parametrize("program", sorted(source.stem for source in HERE.glob("correct*.cu")))
def test_correct_programs_have_no_finding(programs, tmp_path, program):
    cases = re.findall(CASE.pattern, (HERE / f"{program}.cu").read_text(), re.MULTILINE)
    done, findings = check(tmp_path, programs(program), *cases)
    assert (done.returncode, findings) == (0, []), done.stderr


def test_a_finding_teaches(faulty):
    text = execute(faulty, "missing_guard").stderr
    for part in (
        "error: out-of-bounds: thread 96 of block 1 of kernel missing_guard_kernel writes",
        "element 256 of a device allocation, which has 256 elements of 4 bytes",
        "| ",
        "^",
        "the allocation of 1024 bytes was made here",
        "`if (i < n)`",
    ):
        assert part in text
    assert "\033" not in text


@pytest.mark.parametrize(
    ("case", "words"),
    [
        ("wait_for_the_wrong_phase", "a bulk copy to there may not have ended"),
        ("refilled_under_a_product", "a wgmma may still be reading it"),
        ("sums_used_before_the_wait", "uses the sums of a wgmma that may still be running"),
        (
            "too_many_bytes_expected",
            "phase 0 of an mbarrier expects 2048 bytes, but its copies bring 1024",
        ),
        ("one_copy_not_counted", "expects 512 bytes, but its copies bring 1024, so it ends before"),
        (
            "an_arrival_is_missing",
            "byte 1032 of 'stage', whose phase of parity 0 still expects 1 arrivals",
        ),
        ("no_proxy_fence_before_a_product", "put fence.proxy.async after the stores"),
    ],
)
def test_a_finding_in_a_pipeline_names_its_cause(programs, case, words):
    assert words in execute(programs("faulty_hopper"), case).stderr


def test_an_unwritten_result_names_the_launch_that_left_it(programs):
    text = execute(programs("faulty_values"), "grid_rounded_down").stderr
    assert "number<<<100 / 32, 32>>>" in text


def test_many_threads_with_one_bug_give_one_finding(faulty, tmp_path):
    _, findings = check(tmp_path, faulty, "heap_leak")
    assert [(finding["severity"], finding["count"]) for finding in findings] == [("warning", 4)]


@pytest.mark.parametrize("ending", ["then_abort", "then_exit"])
def test_the_report_survives_any_ending(faulty, tmp_path, ending):
    done, findings = check(tmp_path, faulty, "different_values", ending)
    assert (done.returncode, [finding["kind"] for finding in findings]) == (1, ["race"])
    assert ("signal 6 ends the program" in done.stderr) == (ending == "then_abort")


def test_warnings_fail_only_when_strict(faulty, tmp_path):
    assert check(tmp_path, faulty, "heap_leak", "then_exit")[0].returncode == 7
    assert check(tmp_path, faulty, "heap_leak", options=["--strict"])[0].returncode == 1


def test_kinds_can_be_chosen_and_suppressed(faulty, tmp_path):
    listed = write(tmp_path, "# intended\nrace faulty.cu\n", "suppressions")
    for options in (["--only", "barrier"], ["--ignore=race"], ["--suppressions", listed]):
        done, findings = check(tmp_path, faulty, "different_values", options=options)
        assert (done.returncode, findings) == (0, [])
    assert "'races' is no kind of finding" in lockstep("check", "--only", "races", faulty).stderr


def test_sarif_names_the_rule_and_the_line(faulty, tmp_path):
    sarif = tmp_path / "report.sarif"
    _, [finding] = check(tmp_path, faulty, "different_values", options=["--sarif", sarif])
    [result] = json.loads(sarif.read_text())["runs"][0]["results"]
    assert (result["ruleId"], result["level"]) == ("race", "error")
    assert result["locations"][0]["physicalLocation"]["region"]["startLine"] == finding["line"]


def test_nvidias_commands_check_an_ordinary_executable(tmp_path_factory):
    program = built(tmp_path_factory, HERE / "faulty.cu")
    done = execute(BUILD / "bin/cuda-memcheck", program, "missing_guard")
    assert done.returncode == 0
    assert "out-of-bounds" in done.stderr
    assert "not built with --check" in done.stderr
    flags = ["--tool", "racecheck", "--error-exitcode=3"]
    assert (
        execute(BUILD / "bin/compute-sanitizer", *flags, program, "different_values").returncode
        == 3
    )


def generated_kernel(name, seed, omitted):
    """Rounds in which threads pass values along. Each barrier and the guard are needed."""
    chance = random.Random(seed)
    threads = chance.choice([48, 64, 96])
    barriers = iter(range(1, 99))

    def barrier():
        return "" if next(barriers) == omitted else "__syncthreads();"

    body = (
        f"__shared__ int s[{threads}]; int t = threadIdx.x, i = blockIdx.x * {threads} + t, v = i;"
    )
    for _ in range(2):
        other = f"(t + {chance.randrange(1, threads)}) % {threads}"
        body += f"s[t] = v; {barrier()} v = 3 * s[{other}] + 1; {barrier()}"
    guard = "" if omitted == 0 else "if (i < 256)"
    body += f"s[t] = v; {guard} data[i] = s[t];"
    return f"KERNEL({name}, {256 // threads + 1}, {threads}) {{ {body} }}\n"


def test_a_removed_barrier_or_guard_is_found(tmp_path):
    variants = {
        f"k{seed}_{omitted}": (seed, omitted) for seed in range(2) for omitted in (None, *range(5))
    }
    text = "".join(generated_kernel(name, *variant) for name, variant in variants.items())
    source = write(tmp_path, '#include "cases.h"\n' + text)
    expected = [
        (line, "race" if omitted else "out-of-bounds")
        for line, (_, omitted) in enumerate(variants.values(), 2)
        if omitted is not None
    ]
    # A kernel that overruns its array stops the device, so each runs alone.
    found = set()
    for name in variants:
        _, findings = check(tmp_path, source, name, options=["-I", HERE])
        found |= {(finding["line"], finding["kind"]) for finding in findings}
    assert {entry for entry in found if entry[1] != "uninitialized"} == set(expected)
