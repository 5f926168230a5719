"""Each optimisation leaves its mark on the generated code, and loses it when switched off."""

from pathlib import Path

import pytest
from harness import execute, lockstep, output_of

SOURCE = Path(__file__).with_name("shapes.cu")


@pytest.fixture(scope="module")
def compile_kernel(tmp_path_factory):
    executable = tmp_path_factory.mktemp("shapes") / "shapes"
    output_of(lockstep("cc", SOURCE, "-o", executable))

    def report(kernel, **settings):
        settings = {"DUMP": "clean", "EXPLAIN": "1", **settings}
        done = execute(executable, kernel, env={f"LOCKSTEP_{k}": v for k, v in settings.items()})
        output_of(done)
        return done.stderr

    return report


def line_of(comment):
    lines = SOURCE.read_text().splitlines()
    return f"shapes.cu:{next(n for n, text in enumerate(lines, 1) if comment in text)}"


@pytest.mark.parametrize("kernel", ["add", "multiply", "rowsFromX", "tiles", "fields", "ownArray"])
def test_regular_accesses_need_no_gather(compile_kernel, kernel):
    report = compile_kernel(kernel)
    assert "vector schedule" in report
    assert " x float>" in report
    assert "gather at" not in report and "scatter at" not in report


def test_vector_addition_has_no_gather_even_under_a_mask(compile_kernel):
    assert "masked.gather" not in compile_kernel("add")


def test_bounds_check_leaves_the_usual_case_unmasked(compile_kernel):
    assert "store <" in compile_kernel("add")
    assert "store <" not in compile_kernel("add", DISABLE="all-lanes-copies", CPU="avx2")


def test_bounds_check_is_decided_on_scalars(compile_kernel):
    assert "icmp slt i32" in compile_kernel("add")
    assert "icmp slt i32" not in compile_kernel("add", DISABLE="scalar-conditions")


@pytest.mark.parametrize(
    ("kernel", "optimisation"),
    [
        ("tiles", "split-inductions"),
        ("tiles", "recompute"),
        ("clamped", "guess-shapes"),
        ("neighbours", "guess-shapes"),
    ],
)
def test_optimisation_avoids_a_gather(compile_kernel, kernel, optimisation):
    assert "gather at" not in compile_kernel(kernel, LANES="16")
    assert "gather at" in compile_kernel(kernel, LANES="16", DISABLE=optimisation)


def test_fields_of_a_float4_are_loaded_together(compile_kernel):
    assert compile_kernel("fields", LANES="8").count("load <4 x float>") == 8
    assert "load <4 x float>" not in compile_kernel(
        "fields", LANES="8", DISABLE="bundles", CPU="avx2"
    )


def test_local_arrays_of_neighbouring_lanes_are_interleaved(compile_kernel):
    assert "store float" not in compile_kernel("ownArray", LANES="8")
    assert "store float" in compile_kernel("ownArray", LANES="8", DISABLE="interleave-locals")


def test_lanes_add_to_one_counter_with_one_atomic(compile_kernel):
    assert "vector.reduce.add" in compile_kernel("counter")
    assert "vector.reduce.add" not in compile_kernel("counter", DISABLE="merge-atomics")


def test_loop_of_gathers_runs_on_one_lane(compile_kernel):
    assert ": 1 lane" in compile_kernel("sparse")


def test_a_row_length_that_is_an_argument_becomes_a_constant(compile_kernel):
    report = compile_kernel("ownRow")
    assert "made for a row length of 16" in report and "gather at" not in report


def test_rows_that_share_a_set_of_the_cache_get_few_lanes(compile_kernel):
    report = compile_kernel("farRows")
    assert f"few lanes: at {line_of('far apart')}" in report
    assert any(f": {lanes} lane" in report for lanes in (1, 4, 8))


def test_explanation_names_the_line_of_a_gather(compile_kernel):
    assert f"gather at {line_of('the gather')}" in compile_kernel("lookUp", LANES="8")


def test_explanation_names_the_line_that_waits(compile_kernel):
    report = compile_kernel("lock")
    assert "general schedule" in report
    assert f"waits for another thread at {line_of('the wait')}" in report


@pytest.mark.parametrize("kernel", ["retry", "leavesEarly"])
def test_keeps_the_vector_schedule(compile_kernel, kernel):
    assert "vector schedule" in compile_kernel(kernel)


def test_dump_shows_every_pass_with_its_time(compile_kernel):
    report = compile_kernel("add", DUMP="all")
    for name in ["lower", "simplify", "regions", "vectorise", "clean", "assembly", "object"]:
        assert f"; add: {name}, " in report
    assert "@lockstep.ThreadIndex" in report
