"""docs/compatibility.md agrees with the tables that the code uses."""

import runpy

from harness import BUILD, ROOT, TOOLS, execute, output_of

GENERATOR = runpy.run_path(ROOT / "scripts/compatibility.py")


def test_the_page_is_current():
    current = GENERATOR["PAGE"].read_text() == GENERATOR["current_page"]()
    assert current, "run scripts/compatibility.py"


def test_the_page_lists_every_call_that_the_library_exports():
    exported = output_of(
        execute(TOOLS / "llvm-nm", "-Dj", "--defined-only", BUILD / "lib64/libcudart.so.lockstep.1")
    )
    page = GENERATOR["PAGE"].read_text()
    calls = [name[4:].removesuffix("_ptsz") for name in exported.split() if name.startswith("cuda")]
    assert len(calls) > 300
    assert [call for call in calls if f"`{call}`" not in page] == []
