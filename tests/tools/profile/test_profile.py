"""`lockstep profile`: its counts, its advice, and the forms in which it shows them."""

import csv
import functools
import json
import re
import shutil
from pathlib import Path

import pytest
from harness import IS_CI, ROOT, execute, lockstep, output_of, write

HERE = Path(__file__).parent
TWINS = HERE / "twins.cu"
COUNTED = HERE / "counted.cu"


class Profile:
    def __init__(self, folder, *arguments, status=0):
        self.json, self.html, self.trace = (
            folder / name for name in ("r.json", "r.html", "t.json")
        )
        outputs = ("--json", self.json, f"--html={self.html}", "--trace", self.trace)
        done = lockstep("profile", *outputs, *arguments)
        assert done.returncode == status, done.stderr
        self.summary = done.stderr
        self.report = json.loads(self.json.read_text())
        self.kernels = {kernel["name"]: kernel for kernel in self.report["kernels"]}


def line_of(source, text):
    lines = source.read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


@pytest.fixture(scope="module")
def twins(tmp_path_factory):
    return Profile(tmp_path_factory.mktemp("twins"), TWINS)


@pytest.fixture(scope="module")
def counted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("counted")
    return Profile(folder, "--gpu", "t4", COUNTED, "--", "100000", status=3)


# docs/profiling.md says why nvcc's build of these differs from ours.
COMPILED_DIFFERENTLY = {
    "kernels": {"loop_to_n", "ragged_loop", "two_arms", "same_target"},
    "textbook": {"mixed_sizes", "transposed_product"},
    "shapes": {
        *("either_source_by_if", "either_target", "either_index", "four_ways", "edges_and_middle"),
        *("fixed_stride_sum", "lane_stride_copy", "triangle", "read_twice"),
    },
    "tiles": {"attraction", "attraction_of_points", "register_tiles"},
    "units": {"shared_floats_in_one", "local_unrolled", "local_counts"},
}


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    @functools.cache
    def kernels_of(name):
        return Profile(
            tmp_path_factory.mktemp(name), "-arch=sm_80", HERE / f"recorded/{name}.cu"
        ).kernels

    return kernels_of


@pytest.mark.parametrize("name", COMPILED_DIFFERENTLY)
def test_counts_equal_nsight_computes(recorded, name):
    kernels = recorded(name)
    differing = set()
    for row in csv.DictReader((HERE / f"recorded/{name}.tsv").open(), delimiter="\t"):
        kernel = kernels[row.pop("name")]
        if any(abs(kernel[key] - float(value)) > 0.01 for key, value in row.items()):
            differing.add(kernel["name"])
    assert differing <= COMPILED_DIFFERENTLY[name]


@pytest.mark.parametrize(
    ("kernel", "counts"),
    [
        ("constant_fixed", {"constant_load_requests": 2, "constant_load_steps": 2}),
        ("constant_together", {"constant_load_requests": 2, "constant_load_steps": 2}),
        ("constant_in_fours", {"constant_load_requests": 2, "constant_load_steps": 16}),
        ("constant_far_apart", {"constant_load_steps": 64}),
        ("few_fetches", {"texture_requests": 1, "texels": 5}),
        ("surface_rows", {"surface_load_requests": 2, "surface_store_requests": 2, "texels": 128}),
        ("async_into_one_bank", {"async_copy_wavefronts": 16, "shared_bank_conflicts": 14}),
        ("matrices_in_one_bank", {"shared_load_requests": 2, "shared_bank_conflicts": 56}),
        ("tall_tiles", {"matrix_operations": 2 * 2 * 32 * 8 * 16}),
        ("adds_to_one_integer", {"atomic_collisions": 62, "atomic_sectors": 2}),
    ],
)
def test_the_other_units_are_counted(recorded, kernel, counts):
    assert {key: recorded("units")[kernel][key] for key in counts} == counts


ADVICE = {
    "strided-access": "strided",
    "partial-warp": "hundred",
    "bank-conflict": "transpose<0>",
    "divergent-branch": "branching<1>",
    "small-grid": "spread<1>",
    "local-array": "table<true>",
    "register-spill": "hoard<120>",
    "repeated-reads": "allPairs",
    "scattered-constant": "lookUp<1>",
    "unchanged-copy": "",
    "copy-in-loop": "",
}


def test_each_mistake_earns_its_advice_and_no_fixed_twin_gets_any(twins):
    given = [(each["kind"], each["kernel"], each["line"]) for each in twins.report["advice"]]
    earned = [(kind, kernel, line_of(TWINS, f"// {kind}")) for kind, kernel in ADVICE.items()]
    earned.append(("strided-access", "narrow", line_of(TWINS, "// short rows")))
    assert sorted(given) == sorted(earned)


def test_advice_is_ranked_and_has_evidence(twins):
    gains = [each["gain"] for each in twins.report["advice"]]
    assert gains == sorted(gains, reverse=True)
    evidence = {each["kernel"] or each["kind"]: each["evidence"] for each in twins.report["advice"]}
    assert "32 sectors where 4 would do: neighbouring lanes are 32 bytes" in evidence["strided"]
    assert "16 sectors where 4 would do: the warp spans several short rows" in evidence["narrow"]
    assert "32 wavefronts where 1 would do" in evidence["transpose<0>"]
    assert "reads 32 addresses of constant memory" in evidence["lookUp<1>"]
    assert "runs 10 times and moves 40 KiB" in evidence["copy-in-loop"]


SLOW = HERE / "slow.cu"


def test_advice_on_time_is_ranked_by_what_it_saves_and_spares_the_fixed_twins(tmp_path):
    advice = Profile(tmp_path, SLOW).report["advice"]
    marks = re.findall(r"// ([a-z]+-[a-z]+)$", SLOW.read_text(), re.MULTILINE)
    assert sorted((each["kind"], each["line"]) for each in advice) == sorted(
        (kind, line_of(SLOW, f"// {kind}")) for kind in marks
    )
    saved = [each["saved_microseconds"] for each in advice]
    assert saved == sorted(saved, reverse=True) and saved[-1] > 0


def test_each_shape_of_launch_has_its_time_and_its_limit(tmp_path):
    source = """__global__ void clear(float* a, int n) {
          for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
            a[i] += 1;
        }
        int main() {
          float* a;
          cudaMalloc(&a, 64 << 20);
          clear<<<1, 32>>>(a, 1 << 16);
          clear<<<8192, 256>>>(a, 16 << 20);
        }"""
    profile = Profile(tmp_path, write(tmp_path, source))
    assert re.search(r"clear +latency +1 x 32 +1 +\d{3}\.?\d? us", profile.summary)
    assert re.search(r"clear +memory +8,192 x 256 +1 +\d{2}\.?\d? us", profile.summary)


def test_the_trace_shows_a_copy_beside_a_kernel(tmp_path):
    trace = Profile(tmp_path, ROOT / "examples/tour/timed_copies.cu").trace
    events = [each for each in json.loads(trace.read_text())["traceEvents"] if each["ph"] == "X"]
    kernels = [each for each in events if each["name"] == "work"]
    copies = [each for each in events if each["name"].startswith("copy")]
    overlapped = [
        any(max(a["ts"], b["ts"]) + 1 < min(a["ts"] + a["dur"], b["ts"] + b["dur"]) for b in copies)
        for a in kernels
    ]
    assert overlapped[8:] == [False] * 8 + [True] * 7 + [False]


def test_the_summary_fits_one_screen(twins):
    lines = twins.summary.splitlines()
    assert len(lines) <= 40 and max(map(len, lines)) <= 100, twins.summary
    assert "1. twins.cu:" in twins.summary


def test_atomics_operations_and_branches_are_counted_on_their_lines(counted):
    (line,) = counted.kernels["collide"]["lines"]
    assert line["line"] == line_of(COUNTED, "atomicAdd")
    assert (line["atomic_requests"], line["atomic_collisions"]) == (2, 48)
    kernel = counted.kernels["arithmetic"]
    assert (kernel["fp32_operations"], kernel["fp64_operations"]) == (80, 64)
    assert (kernel["branches"], kernel["divergent_branches"]) == (2, 1)
    assert kernel["global_load_bytes"] == 40 * 4 + 64 * 8
    assert (kernel["theoretical_occupancy_percent"], kernel["occupancy_limit"]) == (100, "warps")


def test_a_generic_address_counts_for_the_memory_that_it_reaches(counted):
    kernel = counted.kernels["generic"]
    assert (kernel["global_load_sectors"], kernel["shared_load_wavefronts"]) == (4, 2)


def test_the_timeline_has_streams_bytes_and_lines_and_predicted_times(counted):
    timeline = counted.report["timeline"]
    calls = [timeline["calls"][event[0]] for event in timeline["events"][:4]]
    assert [(call["action"], call["stream"], call["bytes"]) for call in calls] == [
        ("fill", 0, 1024),
        ("launch", 1, 0),
        ("copy_to_host", 1, 256),
        ("wait", 1, 0),
    ]
    assert calls[1]["callers"][0]["line"] == line_of(COUNTED, "collide<<<")
    assert timeline["measured_on"] == "" and all(
        1 < event[3] < 20 for event in timeline["events"][:3]
    )
    assert counted.kernels["idle"]["launches"] == 100000

    trace = json.loads(counted.trace.read_text())["traceEvents"]
    assert sum(event["ph"] == "X" for event in trace) == len(timeline["events"]) == 100006
    assert "predicted" in trace[0]["args"]["name"]


def rendered(page):
    """The page after its script has run, without the data and the script."""
    if shutil.which("chromium") is None and not IS_CI:
        pytest.skip("Chromium is not installed")
    flags = ("--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking")
    done = execute(
        "chromium", *flags, f"--user-data-dir={page.parent}/c", "--dump-dom", page.as_uri()
    )
    return output_of(done).partition('<script type="application/json"')[0]


def test_the_page_keeps_source_as_text_and_stays_small(counted):
    assert counted.html.stat().st_size < 1_000_000
    text = rendered(counted.html)
    assert "<title>Profile of counted.cu</title>" in text
    assert "// &lt;/script&gt;&lt;script&gt;" in text
    assert "the first of 100,006" in text and 'class="roof"' in text


def test_compare_shows_what_an_edit_changed(tmp_path):
    source = """__global__ void copy(float* a) { a[threadIdx.x] = a[4096 + threadIdx.x * STEP]; }
        int main() { float* a; cudaMalloc(&a, 1 << 16); copy<<<1, 64>>>(a); }"""
    program = write(tmp_path, source)
    before = Profile(tmp_path, "-DSTEP=8", program).json.rename(tmp_path / "before.json")
    after = Profile(tmp_path, "-DSTEP=1", program).json
    text = " ".join(output_of(lockstep("profile", "--compare", before, after)).split())
    assert "global_load_sectors 64 -> 8 -87.5%" in text
    assert re.search(r"predicted_microseconds [\d.]+ -> [\d.]+ -", text)
    settings = {"LOCKSTEP_LANG": "zh", "LC_ALL": "C.UTF-8"}
    assert (
        "全局内存读取扇区数" in lockstep("profile", "--compare", before, after, env=settings).stdout
    )
    assert "advice gone: strided-access at program.cu:1" in text
    assert output_of(lockstep("profile", "--compare", after, after)) == "Nothing changed.\n"


def test_compare_reads_a_report_of_the_first_release(tmp_path):
    """That report lacks the counts of atomic sectors, which is no change."""
    source = """__global__ void add(int* a) { atomicAdd(a + threadIdx.x, a[64 + threadIdx.x]); }
        int main() { int* a; cudaMalloc(&a, 512); add<<<1, 32>>>(a); }"""
    now = Profile(tmp_path, write(tmp_path, source))
    assert now.kernels["add"]["atomic_sectors"] == 4
    text = output_of(lockstep("profile", "--compare", HERE / "first_release.json", now.json))
    assert "_sectors" not in text and "kernel gone" not in text


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("{", "parse error"),
        ("[" * 100000 + "]" * 100000, "did not write it"),
        ('{"format": "lockstep-profile", "version": 2}', "version 2, which needs a later Lockstep"),
        ('{"format": "lockstep-profile", "version": 1, "kernels": [1]}', "lacks an object"),
    ],
    ids=["cut short", "deep", "later", "misshapen"],
)
def test_compare_refuses_what_is_no_report(tmp_path, text, complaint):
    file = write(tmp_path, text, "bad.json")
    done = lockstep("profile", "--compare", file, file)
    assert done.returncode == 1 and "bad.json" in done.stderr and complaint in done.stderr


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--gpu", "v100", "program.cu"], "choose from h100, h200, a100, t4, rtx4090"),
        (["--json", "program.cu"], "'program.cu' is a source file"),
        (["--html", "absent/page.html", "program.cu"], "not a file in an existing folder"),
        (["program.cu", "--json"], "--json needs a value"),
        ([], "no program to profile"),
    ],
)
def test_bad_arguments_are_refused_before_the_run(tmp_path, arguments, complaint):
    program = write(tmp_path, "int main() {}")
    done = lockstep("profile", *arguments, cwd=tmp_path)
    assert done.returncode == 1 and complaint in done.stderr
    assert program.read_text() == "int main() {}"
