"""Each program here prints what it printed on a Hopper GPU, built by nvcc 13.0 at -arch=sm_90.

The programs are model-written. A first line `// link: FLAGS` names libraries to link.
"""

from pathlib import Path

import pytest
from harness import lockstep, output_of

CASES = sorted(Path(__file__).parent.glob("*.cu"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
@pytest.mark.parametrize("schedule", ["auto", "general"])
def test_prints_what_a_gpu_prints(case, schedule):
    first = case.read_text().splitlines()[0]
    libraries = first.removeprefix("// link:").split() if first.startswith("// link:") else []
    done = lockstep("run", "-arch=sm_90", case, *libraries, env={"LOCKSTEP_SCHEDULE": schedule})
    assert output_of(done) == case.with_suffix(".expected").read_text()
