"""Builds random kernels and compares each with the host, in the portable and the tuned form.

Usage: compare_kernels.py LOCKSTEP FIRST_SEED COUNT
The source of a batch that differs is written to the current folder.
"""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from random_sources import program

BATCH = 50


def differences(lockstep: str, seeds: range) -> str:
    """What went wrong in this batch; empty if nothing did."""
    with tempfile.TemporaryDirectory() as folder:
        source, executable = Path(folder, "kernels.cu"), Path(folder, "kernels")
        source.write_text(program(seeds))
        build = [
            lockstep,
            "cc",
            "-w",
            f"-I{Path(__file__).parent}",
            str(source),
            "-o",
            str(executable),
        ]
        built = subprocess.run(build, capture_output=True, text=True, check=False)
        if built.returncode != 0 or built.stderr:
            return f"the build: {built.stderr[:2000]}"
        problems = ""
        for tuning in ("off", "on"):
            settings = os.environ | {"LOCKSTEP_TUNING": tuning, "LOCKSTEP_CACHE": folder}
            run = subprocess.run(
                [executable], capture_output=True, text=True, env=settings, check=False
            )
            if (run.returncode, run.stdout, run.stderr) != (0, "0 differ\n", ""):
                problems += (
                    f"tuning {tuning}, status {run.returncode}: {run.stdout}{run.stderr[:2000]}"
                )
        return problems


def main() -> int:
    lockstep, first, count = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
    end = first + count
    batches = [range(start, min(start + BATCH, end)) for start in range(first, end, BATCH)]
    failed = 0
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for seeds, problems in zip(
            batches, pool.map(lambda s: differences(lockstep, s), batches), strict=True
        ):
            if problems:
                failed += 1
                Path(f"kernels-{seeds.start}.cu").write_text(program(seeds))
            print(f"{seeds.start} to {seeds.stop - 1}: {problems or 'the same'}", flush=True)
    print(f"{count} kernels in {len(batches)} batches, of which {failed} differ")
    return int(failed != 0)


if __name__ == "__main__":
    sys.exit(main())
