// cuda_occupancy.h over many described devices and kernels, as a digest for each device.
#include <cuda_occupancy.h>

#include <cstdio>

int main() {
  // The capability, threads for a multiprocessor, and its KiB of shared memory.
  const int devices[][3] = {{75, 1024, 64},  {80, 2048, 164}, {86, 1536, 100},
                            {89, 1536, 100}, {90, 2048, 228}, {120, 1536, 100}};
  for (const auto& [capability, resident, kibibytes] : devices) {
    cudaOccDeviceProp device;
    device.computeMajor = capability / 10, device.computeMinor = capability % 10;
    device.maxThreadsPerBlock = 1024, device.maxThreadsPerMultiprocessor = resident;
    device.regsPerBlock = device.regsPerMultiprocessor = 65536;
    device.warpSize = 32, device.numSms = 10;
    device.sharedMemPerBlock = 48 << 10, device.sharedMemPerMultiprocessor = kibibytes << 10;
    device.reservedSharedMemPerBlock = capability < 80 ? 0 : 1024;
    device.sharedMemPerBlockOptin = (kibibytes << 10) - device.reservedSharedMemPerBlock;
    unsigned blocks = 0, factors = 0, best = 0;
    for (const int registers : {0, 24, 33, 72, 255}) {
      for (const int shared : {0, 100, 9000, 48 << 10, 60000}) {
        for (const int carveout : {-1, 0, 30}) {
          cudaOccFuncAttributes kernel;
          cudaOccDeviceState state;
          kernel.maxThreadsPerBlock = 1024, kernel.numRegs = registers, kernel.numBlockBarriers = 1;
          state.carveoutConfig = carveout;
          for (const int threads : {1, 96, 500, 1024}) {
            cudaOccResult result;
            cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &kernel, &state, threads,
                                                    shared);
            blocks = blocks * 31 + result.activeBlocksPerMultiprocessor;
            factors = factors * 31 + result.limitingFactors;
          }
          int grid = 0, block = 0;
          cudaOccMaxPotentialOccupancyBlockSize(&grid, &block, &device, &kernel, &state,
                                                (size_t)shared);
          best = best * 31 + grid + block;
        }
      }
    }
    printf("%d: %x %x %x\n", capability, blocks, factors, best);
  }
}
