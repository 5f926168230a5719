"""Compiles a kernel with NVRTC and launches it through the driver API.

pip install cuda-bindings numpy
lockstep run -- python with_cuda_bindings.py
"""

from typing import Any

import numpy as np
from cuda.bindings import driver, nvrtc

SOURCE = b"""
template <class Real>
__global__ void axpy(Real a, const Real* x, Real* y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];
}
"""
KERNEL = b"axpy<float>"
N = 1000


def check(answer: tuple[Any, ...]) -> Any:
    """Each call gives its status, and then its result if it has one."""
    if answer[0] != 0:
        raise RuntimeError(answer[0].name)
    return answer[-1]


program = check(nvrtc.nvrtcCreateProgram(SOURCE, b"axpy.cu", 0, [], []))
check(nvrtc.nvrtcAddNameExpression(program, KERNEL))
check(nvrtc.nvrtcCompileProgram(program, 1, [b"--gpu-architecture=compute_80"]))
ptx = bytes(check(nvrtc.nvrtcGetPTXSize(program)))
check(nvrtc.nvrtcGetPTX(program, ptx))

check(driver.cuInit(0))
device = check(driver.cuDeviceGet(0))
check(driver.cuCtxSetCurrent(check(driver.cuDevicePrimaryCtxRetain(device))))
module = check(driver.cuModuleLoadData(ptx))
axpy = check(driver.cuModuleGetFunction(module, check(nvrtc.nvrtcGetLoweredName(program, KERNEL))))

x = np.arange(N, dtype=np.float32)
y = np.ones(N, dtype=np.float32)
device_x, device_y = (check(driver.cuMemAlloc(x.nbytes)) for _ in range(2))
check(driver.cuMemcpyHtoD(device_x, x, x.nbytes))
check(driver.cuMemcpyHtoD(device_y, y, y.nbytes))

values = [
    np.array(2, np.float32),
    np.array(int(device_x), np.uint64),
    np.array(int(device_y), np.uint64),
    np.array(N, np.int32),
]
addresses = np.array([value.ctypes.data for value in values], np.uint64)
check(driver.cuLaunchKernel(axpy, (N + 255) // 256, 1, 1, 256, 1, 1, 0, 0, addresses, 0))
check(driver.cuMemcpyDtoH(y, device_y, y.nbytes))
check(driver.cuMemFree(device_x))
check(driver.cuMemFree(device_y))

assert np.array_equal(y, 2 * x + 1)
print("the last element is", y[-1])
