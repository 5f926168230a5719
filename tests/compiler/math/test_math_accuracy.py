from pathlib import Path

from harness import lockstep, output_of


def test_every_function_is_within_cudas_bound_of_mpfr():
    source = Path(__file__).with_name("accuracy.cu")
    done = lockstep("run", "--extended-lambda", source, "-lmpfr", "--", 400)
    assert "| `erfinv(x)` |" in output_of(done)
