"""cuSOLVER, cuSPARSE, cuDNN and NCCL, through the real tools.

Each .expected file is what nvcc's build of its program printed on an H200, with CUDA 13.0,
cuDNN 9.14 and NCCL 2.28. With an argument, those programs leave out their wrong calls.
"""

import json
import re
from pathlib import Path

import pytest
from harness import ROOT, execute, lockstep, output_of, write

HERE = Path(__file__).parent
LIBRARIES = ["-lcusolver", "-lcusparse", "-lcudnn", "-lnccl"]
FAULTS = re.findall(
    r'(?s)\n  if \(mistake == "(\w+)"\).*?// ([a-z-]+)(?=\n)', (HERE / "faults.cu").read_text()
)


def build(folder, name, *flags):
    output_of(
        lockstep(
            "cc", "-std=c++20", "-w", *flags, HERE / f"{name}.cu", *LIBRARIES, "-o", folder / name
        )
    )
    return folder / name


@pytest.mark.parametrize("name", sorted(path.stem for path in HERE.glob("*.expected")))
def test_calls_give_what_they_give_on_a_gpu_and_the_checker_is_silent(name, tmp_path):
    program = build(tmp_path, name)
    assert output_of(execute(program)) == (HERE / f"{name}.expected").read_text()
    assert "0 errors" in lockstep("check", program, "--", "right").stderr


def test_large_random_calls_agree_with_other_ways(tmp_path):
    program = build(tmp_path, "agreement", "-O2")
    for threads in ("1", "5"):
        done = execute(program, env={"LOCKSTEP_THREADS": threads})
        assert output_of(done) == "20 convolutions, 20 products, 3 systems\n"


@pytest.fixture(scope="module")
def faults(tmp_path_factory):
    return build(tmp_path_factory.mktemp("faults"), "faults", "--check")


@pytest.mark.xdist_group("library-faults")
@pytest.mark.parametrize(("mistake", "kind"), FAULTS)
def test_each_fault_is_found_at_its_call(faults, tmp_path, mistake, kind):
    done = lockstep("check", "--json", tmp_path / "found.json", faults, "--", mistake)
    finding = json.loads((tmp_path / "found.json").read_text())["findings"][0]
    lines = (HERE / "faults.cu").read_text().splitlines()[finding["line"] - 2 : finding["line"]]
    assert finding["kind"] == kind and f'"{mistake}"' in "".join(lines), done.stderr


def test_ranks_in_one_thread_work_together_or_say_why_not(tmp_path):
    program, env = build(tmp_path, "ranks", "-O2"), {"LOCKSTEP_DEVICES": "3"}
    for more in (
        {"LOCKSTEP_THREADS": "1"},
        {"LOCKSTEP_THREADS": "4"},
        {"LOCKSTEP_SIMULATE": "h100"},
    ):
        assert output_of(execute(program, env=env | more)) == "0 wrong; 18 at 1 9 at 0 18 at 0"
    reasons = {
        "count": r"\(count 4, ncclInt32, ncclSum\), but rank 2 calls ncclAllReduce\(count 5",
        "absent": "for rank 2, which never makes the matching call",
        "left": "for rank 2, which has left",
        "ring": r"deadlocked: (rank \d waits in ncclSend\(.*?\) for rank \d; ){3}",
    }
    for mistake, reason in reasons.items():
        done = execute(program, mistake, env=env)
        assert done.stdout == "fault: 1\n" and re.search(reason, done.stderr), done.stderr
    assert "LOCKSTEP_DEVICES sets their number" in execute(program, "count").stderr


def test_two_processes_learn_what_one_does():
    def losses(name):
        printed = output_of(lockstep("run", ROOT / "examples/training" / name, *LIBRARIES))
        return [float(line.split()[-1]) for line in printed.splitlines()]

    alone = losses("alone.cu")
    assert alone[0] > 1 and alone[-1] < 0.05
    assert losses("together.cu") == pytest.approx(alone, abs=0.002)


@pytest.mark.parametrize("name", ["program.cu", "program.c"])
def test_a_missing_call_is_named(tmp_path, name):
    text = "#include <cudnn.h>\nint main() { return cudnnBackendFinalize(0); }"
    done = lockstep("cc", write(tmp_path, text, name), "-lcudnn", "-o", tmp_path / "program")
    assert done.returncode != 0 and "cudnnBackendFinalize" in done.stderr
    assert name == "program.c" or "Lockstep's cuDNN has no" in done.stderr
