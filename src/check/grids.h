// Keeps a Kernel, a Launch and a Block for each of the device's functions, grids and running
// blocks. The caller holds State::mutex.
#pragma once

#include "check/state.h"
#include "cpu/kernel/diagnosis.h"
#include "cpu/observer.h"

namespace lockstep::check {

class Grids {
 public:
  explicit Grids(State& state) : state_(state) {}

  Kernel& kernelOf(const std::shared_ptr<cpu::Function>& function);

  // As in cpu::Observer.
  /// A kernel's child needs no `issue`.
  void launched(const cpu::Grid& grid, const Issue& issue);
  void blockBegins(const abi::BlockContext& context, const abi::Kernel& code);
  const Launch& blockEnds(const abi::BlockContext& context);
  bool trapped(const cpu::Evidence& evidence);
  bool deadlocked(const cpu::Grid& grid, const std::string& cause);

  /// For a program that ends while the device holds text from printf.
  void reportLostOutput();

 private:
  Producer& producerOf(const Kernel& kernel, const CallStack* site);
  void warnOfRegisters(const cpu::Launch& request, const CallStack* site);
  bool reportDeadlock(const Block& block, const std::string& cause);

  State& state_;
  std::map<const cpu::Function*, Kernel> kernels_;
  std::map<std::pair<const Kernel*, const CallStack*>, Producer*> producerOf_;
  std::map<const cpu::Grid*, Launch*> launchOf_;
  const Producer* printer_ = nullptr;  ///< The last whose kernel can print.
};

}  // namespace lockstep::check
