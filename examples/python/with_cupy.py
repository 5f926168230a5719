"""Transposes a CuPy array with a RawKernel.

pip install "cupy-cuda12x>=14.3"
lockstep run -- python with_cupy.py
"""

import cupy
import numpy as np

transpose = cupy.RawKernel(
    """
    extern "C" __global__ void transpose(const float* in, float* out, int n) {
      __shared__ float tile[16][17];
      int x = threadIdx.x, y = threadIdx.y;
      tile[y][x] = in[(blockIdx.y * 16 + y) * n + blockIdx.x * 16 + x];
      __syncthreads();
      out[(blockIdx.x * 16 + y) * n + blockIdx.y * 16 + x] = tile[x][y];
    }
    """,
    "transpose",
)

N = 64
matrix = cupy.arange(N * N, dtype=cupy.float32).reshape(N, N)
result = cupy.empty_like(matrix)
transpose((N // 16, N // 16), (16, 16), (matrix, result, np.int32(N)))

assert np.array_equal(result.get(), matrix.get().T)
print("the first row starts with", result[0, :3].get())
