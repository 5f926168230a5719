// An operator of PyTorch is computed by the host, once its stream's earlier work is done. To a tool
// it looks like a library call, for which the host has not waited.
#include <mutex>
#include <set>
#include <span>

#include "abi/scripts.h"
#include "libs/common/device.h"

namespace lockstep::python {
namespace {

/// As torch_tools.py packs it.
struct Tensor {
  uint64_t address, rowBytes, rows, pitch, isRead, isWritten;
  const char* name;
};

const char* lasting(const char* text) {
  static std::mutex mutex;
  static auto& texts = *new std::set<std::string, std::less<>>;
  const std::lock_guard lock(mutex);
  return texts.emplace(text).first->c_str();
}

}  // namespace

#pragma GCC visibility push(default)

/// Gives what must be added to a device address, so that the host reaches the same bytes.
extern "C" CUresult lockstepAwaitStream(int device, CUstream stream, uint64_t* offset) {
  static auto* const await =
      reinterpret_cast<abi::AwaitTurn*>(libs::findInDevice(abi::kAwaitTurnSymbol));
  // Autograd's threads have no context at first, and the default stream is that of the current one.
  const driver::Driver& driver = libs::driverInContext();
  CUdevice current = 0;
  if (driver.cuCtxGetDevice(&current); current == device) return await(stream, offset);
  return CUDA_ERROR_INVALID_DEVICE;
}

extern "C" CUresult lockstepAnnounceOperator(const char* name, CUstream stream,
                                             const Tensor* tensors, int count, double operations,
                                             int precision) {
  std::vector<abi::Operand> operands;
  for (const Tensor& tensor : std::span(tensors, count)) {
    operands.push_back({lasting(tensor.name), tensor.address, tensor.rowBytes, tensor.rows,
                        tensor.pitch, 1, tensor.isRead != 0, tensor.isWritten != 0});
  }
  const abi::Work work = {operations, static_cast<abi::Work::Precision>(precision)};
  return libs::issue(stream, {lasting(name), [operands, work](const abi::Locate& locate, uint32_t) {
                                for (const abi::Operand& operand : operands) locate(operand);
                                return std::vector<abi::Stage>{{1, [](uint64_t) {}, work}};
                              }});
}

#pragma GCC visibility pop

}  // namespace lockstep::python
