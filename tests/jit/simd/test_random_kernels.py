"""However they are compiled, generated kernels print what thread-by-thread execution does."""

import re

import pytest
from harness import ROOT, execute, lockstep, output_of, write
from random_kernels import generate

COUNT = 8
OPTIMISATIONS = re.findall(r'X\(\w+, "([\w-]+)"\)', (ROOT / "src/jit/simd/settings.h").read_text())
SETTINGS = [
    *(f"LANES={lanes}" for lanes in (1, 4, 8, 16, 32, 64)),
    *(
        "SCHEDULE=auto",
        "SCHEDULE=general",
        "SCHEDULE=general LANES=4",
        "CPU=sse4",
        "CPU=avx2",
        "CPU=avx512",
    ),
    *(f"DISABLE={name}" for name in ["all", *OPTIMISATIONS]),
]


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    folder = tmp_path_factory.mktemp("random")
    source, expected = generate(seed=0, count=COUNT)
    output_of(lockstep("cc", write(folder, source), "-o", folder / "program"))
    return folder / "program", expected


@pytest.mark.parametrize("setting", SETTINGS)
def test_matches_plain_execution(program, setting):
    executable, expected = program
    done = execute(executable, env=dict(f"LOCKSTEP_{one}".split("=") for one in setting.split()))
    if "this machine cannot run" in done.stderr:
        pytest.skip(f"this CPU cannot run {setting}")
    assert output_of(done) == expected
