"""Two faulty kernels. The tests find the lines by their comments."""

import cupy
from numba import cuda, float32


@cuda.jit(lineinfo=True)
def rotate(values):
    tile = cuda.shared.array(64, float32)
    tile[cuda.threadIdx.x] = cuda.threadIdx.x  # race
    values[cuda.threadIdx.x] = tile[(cuda.threadIdx.x + 32) % 64]  # race


rotate[1, 64](cuda.device_array(64, "float32"))
cuda.synchronize()

overrun = cupy.RawKernel(
    """extern "C" __global__ void overrun(float* values) {
         values[threadIdx.x] = 1;
       }""",
    "overrun",
)
overrun((1,), (11,), (cupy.empty(10, "float32"),))
cupy.cuda.Device().synchronize()
