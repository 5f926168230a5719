"""Uses every client in one process, since importing them takes most of the time."""

import math
import runpy
import sys
import warnings
from pathlib import Path

import cupy
import numpy as np
from cuda.bindings import runtime
from numba import cuda

warnings.filterwarnings("ignore", "Grid size")

for example in sorted(Path(sys.argv[1]).glob("*.py")):
    runpy.run_path(example)

# NVIDIA's runtime is replaced, with the structs of CUDA 12.
status, properties = runtime.cudaGetDeviceProperties(0)
assert status == 0 and properties.name.startswith(b"Lockstep CPU")
assert (properties.major, properties.warpSize, properties.cooperativeLaunch) == (9, 32, 1)
assert properties.sharedMemPerBlockOptin == 227 * 1024
assert runtime.cudaGraphicsUnregisterResource(0) == (runtime.cudaError_t.cudaErrorNotSupported,)

# Numba, on a CuPy array, with NVVM's math library and a function that NVRTC compiles.
halve = cuda.declare_device(
    "halve",
    "float64(float64)",
    link=cuda.CUSource(
        'extern "C" __device__ int halve(double* out, double x) { *out = x / 2; return 0; }'
    ),
)


@cuda.jit
def mix(values):
    x = values[cuda.grid(1) ^ 32]
    cuda.cg.this_grid().sync()  # The other block reads what this one writes.
    values[cuda.grid(1)] = halve(math.sin(x)) + cuda.shfl_xor_sync(-1, x, 1)


host, index = np.linspace(0, 9, 64), np.arange(64)
values = cupy.asarray(host)
mix[2, 32](values)
assert np.allclose(values.get(), np.sin(host[index ^ 32]) / 2 + host[index ^ 33])

module = cupy.RawModule(
    code="""
    #include <cuda_fp16.h>
    __constant__ float step;
    template <class Real>
    __global__ void count(Real* out) { out[threadIdx.x] = threadIdx.x * step; }
    """,
    name_expressions=["count<__half>"],
)
cupy.ndarray(1, cupy.float32, module.get_global("step")).set(np.array([0.5], np.float32))
halves = cupy.empty(4, cupy.float16)
module.get_function("count<__half>")((1,), (4,), (halves,))
print(halves.get())
