// Keeps a Kernel, a Launch and a Block for each of the device's functions, grids and running
// blocks. The caller holds State::mutex.
#pragma once

#include "device/base/observer.h"
#include "device/execution/diagnosis.h"
#include "tools/check/state/state.h"

namespace lockstep::check {

class Grids {
 public:
  explicit Grids(State& state) : state_(state) {}

  Kernel& kernelOf(const std::shared_ptr<device::Function>& function);

  bool mayAlias(const Kernel& kernel, const device::Launch& request) const;
  Launch& add(const device::Launch& request, const Issue& issue);

  // As in device::Observer.
  /// A kernel's child needs no `issue`.
  void launched(const device::Grid& grid, const Issue& issue);
  void blockBegins(const abi::BlockContext& context, const abi::Kernel& code);
  const Launch& blockEnds(const abi::BlockContext& context);
  bool faulted(const device::Fault& fault);

  /// For a program that ends while the device holds text from printf.
  void reportLostOutput();

 private:
  Producer& producerOf(const Kernel& kernel, const CallStack* site);
  void warnOfRegisters(const device::Launch& request, const CallStack* site);
  bool trapped(const device::Evidence& evidence);
  const Block* firstBlockOf(const device::Grid& grid) const;
  bool reportDeadlock(const Block& block, const std::string& cause);

  State& state_;
  std::map<const device::Function*, Kernel> kernels_;
  std::map<std::pair<const Kernel*, const CallStack*>, Producer*> producerOf_;
  std::map<const device::Grid*, Launch*> launchOf_;
  const Producer* printer_ = nullptr;  ///< The last whose kernel can print.
};

}  // namespace lockstep::check
