import sys
from pathlib import Path

import pytest
from harness import lockstep, output_of


@pytest.mark.parametrize("tuning", ["off", "on"])
def test_every_function_is_within_cudas_bound_of_mpfr(tuning):
    source = Path(__file__).with_name("accuracy.cu")
    # The MPFR beside our Python, since an older one lacks some functions.
    mpfr = [
        f"-I{sys.prefix}/include",
        f"{sys.prefix}/lib/libmpfr.so",
        f"-Xlinker=-rpath={sys.prefix}/lib",
    ]
    done = lockstep(
        "run", "--extended-lambda", source, *mpfr, "--", 400, env={"LOCKSTEP_TUNING": tuning}
    )
    assert "| `erfinv(x)` |" in output_of(done)


@pytest.mark.parametrize("architecture", ["sm_75", "sm_90"])
def test_lanes_within_a_word_follow_their_formulas(architecture):
    source = Path(__file__).with_name("simd_in_word.cu")
    assert output_of(lockstep("run", f"-arch={architecture}", source)) == "done\n"
