// Everything that depends on the CPU. The other passes emit portable IR and ask here.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "jit/simd/settings.h"

namespace llvm {
class Function;
class Module;
class TargetMachine;
}  // namespace llvm

namespace lockstep::simd {

class Target {
 public:
  explicit Target(const Settings& settings);
  ~Target();

  /// How many 32-bit values fill a vector register.
  unsigned nativeLanes() const { return vectorBytes_ / 4; }
  unsigned vectorRegisters() const { return vectorRegisters_; }
  /// Without mask registers, a mask is best kept as a vector of 32-bit lanes.
  bool hasMaskRegisters() const { return hasMaskRegisters_; }
  bool hasMaskedAccess(unsigned bytes) const { return bytes >= smallestMasked_ && bytes <= 8; }
  bool hasGather(unsigned bytes) const { return hasMaskedAccess(bytes) && bytes >= 4; }
  bool hasScatter(unsigned bytes) const { return hasGather(bytes) && hasMaskRegisters_; }

  bool reordersLoads() const;

  llvm::TargetMachine& machine() const { return *machine_; }

  /// Gives the module this CPU's triple and data layout.
  void adopt(llvm::Module& module) const;
  void tune(llvm::Function& function) const;

  std::vector<char> emitObject(llvm::Module& module) const;
  std::string emitAssembly(const llvm::Module& module) const;

 private:
  std::unique_ptr<llvm::TargetMachine> machine_;
  unsigned vectorBytes_ = 16;
  unsigned vectorRegisters_ = 32;
  unsigned smallestMasked_ = ~0U;
  bool hasMaskRegisters_ = false;
};

/// The host's CPU and features, as text.
std::string describeHost();

/// Throws UserError unless `cpu` is empty or a value of LOCKSTEP_CPU that this machine can run.
void requireHostRuns(const std::string& cpu);

}  // namespace lockstep::simd
