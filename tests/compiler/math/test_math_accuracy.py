import sys
from pathlib import Path

from harness import lockstep, output_of


def test_every_function_is_within_cudas_bound_of_mpfr():
    source = Path(__file__).with_name("accuracy.cu")
    # The MPFR beside our Python, since an older one lacks some functions.
    mpfr = [
        f"-I{sys.prefix}/include",
        f"{sys.prefix}/lib/libmpfr.so",
        f"-Xlinker=-rpath={sys.prefix}/lib",
    ]
    done = lockstep("run", "--extended-lambda", source, *mpfr, "--", 400)
    assert "| `erfinv(x)` |" in output_of(done)
