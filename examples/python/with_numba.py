"""Sums an array with a kernel written in Python.

pip install "numba-cuda[cu12]"
lockstep run -- python with_numba.py
"""

from typing import Any

import numpy as np
from numba import cuda, int64

BLOCK = 128


def add_up(values: Any, total: Any) -> None:
    sums = cuda.shared.array(BLOCK, int64)
    thread = cuda.threadIdx.x
    sums[thread] = 0
    for index in range(cuda.grid(1), values.size, cuda.gridsize(1)):
        sums[thread] += values[index]
    half = BLOCK // 2
    while half > 0:
        cuda.syncthreads()
        if thread < half:
            sums[thread] += sums[thread + half]
        half //= 2
    if thread == 0:
        cuda.atomic.add(total, 0, sums[0])


# With line information, `lockstep check` and `lockstep profile` name the lines of this file.
kernel = cuda.jit(add_up, lineinfo=True)
total = cuda.to_device(np.zeros(1, np.int64))
kernel[128, BLOCK](cuda.to_device(np.arange(100_000)), total)
print("the sum is", total.copy_to_host()[0])
