"""Generated kernels race exactly when a comparison of every pair of their accesses says so.

The patterns are those that the checker treats a warp at a time: neighbours, rows, strides and one
address for all, in elements of several sizes.
"""

import itertools
import json
import random
from pathlib import Path
from typing import NamedTuple

from harness import lockstep, write

BLOCKS, THREADS, BYTES = 2, 64, 1024
TYPES = {2: "short", 4: "int", 8: "long long"}
INDICES = ["t", "(t + 1) % 64", "t ^ 1", "t ^ 32", "t % 16", "t / 16", "63 - t", "0", "t / 32 * 32"]


class Access(NamedTuple):
    writes: bool
    size: int
    index: str
    threads: range
    before: str  # What precedes it.


def random_kernel(chance):
    size = chance.choice(list(TYPES))
    steps = [Access(True, size, "t", range(THREADS), "")]
    for _ in range(3):
        writes = chance.random() < 0.4
        steps.append(
            Access(
                writes,
                size if writes or chance.random() < 0.8 else chance.choice(list(TYPES)),
                chance.choice(["t", "t ^ 1", "t ^ 32", "63 - t"] if writes else INDICES),
                chance.choice([range(THREADS), range(THREADS), range(32, 64), range(40, 41)]),
                chance.choice(["", "__syncwarp();", "__syncthreads();", "__syncthreads();"]),
            )
        )
    # Global memory, in which the blocks' parts may overlap, or shared memory.
    return chance.choice([None, None, BYTES // 2, BYTES // 2, 60 * 8]), steps


def races(block_bytes, steps):
    by_byte = {}
    for (number, step), block in itertools.product(enumerate(steps), range(BLOCKS)):
        for thread in step.threads:
            index = eval(step.index.replace("/", "//"), {"t": thread})
            start = block * (block_bytes or BYTES) + index * step.size
            for byte in range(start, start + step.size):
                by_byte.setdefault(byte, []).append((number, block, thread, step.writes))

    def is_ordered(first, second):
        between = {step.before for step in steps[first[0] + 1 : second[0] + 1]}
        return first[1] == second[1] and (
            first[2] == second[2]
            or "__syncthreads();" in between
            or ("__syncwarp();" in between and first[2] // 32 == second[2] // 32)
        )

    return any(
        (first[3] or second[3]) and not is_ordered(first, second)
        for accesses in by_byte.values()
        for first, second in itertools.combinations(accesses, 2)
    )


def source_of(name, block_bytes, steps):
    body = f"__shared__ long long s[{BYTES // 8}]; const int t = threadIdx.x; long long sum = 0;"
    base = f"(char*)data + blockIdx.x * {block_bytes}" if block_bytes else "s"
    for number, step in enumerate(steps):
        element = f"(({TYPES[step.size]}*)({base}))[{step.index}]"
        value = f"1 + t + {THREADS} * (blockIdx.x + {BLOCKS * number})"
        body += f"{step.before} if (t >= {step.threads.start} && t < {step.threads.stop})"
        body += f" {element} = {value};" if step.writes else f" sum += {element};"
    return f"KERNEL({name}, {BLOCKS}, {THREADS}) {{ {body} if (sum < 0) data[0] = 0; }}\n"


def test_races_are_those_of_a_pairwise_comparison(tmp_path):
    chance = random.Random(1)
    kernels = {f"k{number}": random_kernel(chance) for number in range(32)}
    text = "".join(source_of(name, *kernel) for name, kernel in kernels.items())
    source = write(tmp_path, '#include "cases.h"\n' + text)
    report = tmp_path / "report.json"
    flags = ["--json", report, "--only", "race", "-I", Path(__file__).parent]
    done = lockstep("check", *flags, source, "--", *kernels)

    expected = {line for line, kernel in enumerate(kernels.values(), 2) if races(*kernel)}
    assert 8 <= len(expected) <= 24
    found = {finding["line"] for finding in json.loads(report.read_text())["findings"]}
    assert found == expected, done.stderr
