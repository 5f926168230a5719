#include "libs/cublas/transfer.h"

namespace lockstep::libs::blas {
namespace {

CUresult perform(const Transfer& transfer) {
  const driver::Driver& driver = driverInContext();
  const auto [direction, rows, columns, size, from, ldFrom, to, ldTo, stream] = transfer;
  const auto source = reinterpret_cast<CUdeviceptr>(from),
             target = reinterpret_cast<CUdeviceptr>(to);
  const bool toDevice = direction == Direction::Set;
  if (ldFrom == rows && ldTo == rows) {
    const size_t bytes = static_cast<size_t>(rows) * columns * size;
    if (toDevice)
      return stream ? driver.cuMemcpyHtoDAsync(target, from, bytes, *stream)
                    : driver.cuMemcpyHtoD(target, from, bytes);
    return stream ? driver.cuMemcpyDtoHAsync(to, source, bytes, *stream)
                  : driver.cuMemcpyDtoH(to, source, bytes);
  }
  const CUDA_MEMCPY2D copy = {.srcMemoryType = toDevice ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE,
                              .srcHost = from,
                              .srcDevice = source,
                              .srcPitch = static_cast<size_t>(ldFrom) * size,
                              .dstMemoryType = toDevice ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST,
                              .dstHost = to,
                              .dstDevice = target,
                              .dstPitch = static_cast<size_t>(ldTo) * size,
                              .WidthInBytes = static_cast<size_t>(rows) * size,
                              .Height = static_cast<size_t>(columns)};
  return stream ? driver.cuMemcpy2DAsync(&copy, *stream) : driver.cuMemcpy2D(&copy);
}

}  // namespace

void Transfer::asVector() const {
  require(elementBytes > 0 && ldFrom > 0 && ldTo > 0, kInvalid);
  require(columns == 0 || (columns > 0 && perform(*this) == CUDA_SUCCESS),
          CUBLAS_STATUS_MAPPING_ERROR);
}

void Transfer::asMatrix() const {
  require(rows >= 0 && columns >= 0, kInvalid);
  asVector();
}

}  // namespace lockstep::libs::blas
