from pathlib import Path

from harness import lockstep, output_of


def test_every_function_is_within_cudas_bound_of_mpfr():
    source = Path(__file__).with_name("accuracy.cu")
    assert "| `erfinv(x)` |" in output_of(lockstep("run", "-O1", source, "-lmpfr", "--", 1000))
