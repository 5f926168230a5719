// PTX that has been loaded into a context.
#pragma once

#include <cuda.h>

#include <map>
#include <memory>

#include "device/execution/contest.h"
#include "device/execution/pitches.h"
#include "jit/cache/digest.h"
#include "ptx/analysis/layout.h"
#include "ptx/analysis/register_estimate.h"
#include "ptx/link.h"

namespace lockstep::device {

struct Context;
struct Module;
class Memory;
class Scheduler;

struct Function {
  Module* module = nullptr;
  const ptx::Function* source = nullptr;
  ptx::KernelLayout layout;
  ptx::RegisterDemand registers;  ///< Within the kernel's limits.
  bool prints = false;
  uint32_t maxDynamicSharedBytes = 0;
  int sharedCarveout = -1;
  std::array<uint32_t, 3> requiredCluster = {};  ///< Zeros if a launch may choose.
  bool allowsLargeClusters = false;
  int clusterPolicy = 0;
  bool occupancyWasAsked = false;
  bool fetches = false;         ///< From a texture.
  bool dependsOnOrder = false;  ///< Of its threads, as with atomics or printf.
  Pitches pitches;
  /// The most recently used first.
  std::vector<std::shared_ptr<Contest>> variants;

  /// As its directives allow.
  uint32_t declaredThreads() const;
  /// The same, and as its registers allow.
  uint32_t maxThreads() const;
  /// How many such blocks one of the GPU's processors holds at once.
  uint32_t blocksPerProcessor(
      uint64_t threads, uint64_t dynamicSharedBytes,
      uint32_t ptx::RegisterDemand::* demand = &ptx::RegisterDemand::likely) const;
  std::optional<abi::Dim3> cluster() const;
  /// The blocks that the GPU allows it, whatever its own directives say.
  uint32_t largestCluster() const { return allowsLargeClusters ? abi::kMaxClusterBlocks : 8; }
  /// As the user wrote it, with its parameter types, unless templates make it too long to read.
  std::string displayName() const;
};

/// PTX as it was read. All the modules of a library share this.
struct Code {
  ptx::Module source;
  jit::Digest digest;
  uint32_t maxRegisters = ptx::kMostRegisters;  ///< CU_JIT_MAX_REGISTERS
  bool isLibrary = false;
  std::map<size_t, uint64_t> managed;  ///< A library's variables that no context owns, by index.
};

struct Module : std::enable_shared_from_this<Module> {
  Module(Context& owner, std::shared_ptr<Code> parsed) : context(&owner), code(std::move(parsed)) {}

  Context* context;
  std::shared_ptr<Code> code;
  const ptx::Module& source = code->source;
  std::vector<uint64_t> variables;  ///< Device addresses; 0 for one that is not defined.
  uint64_t constantBytes = 0;
  bool unloaded = false;
  std::map<const ptx::Function*, Function> functions;

  /// The result keeps the module alive.
  std::shared_ptr<Function> function(const ptx::Function& kernel);
};

struct Library;

/// A kernel of a library. It stands for a Function in each context.
struct LibraryKernel {
  Library* library = nullptr;
  const ptx::Function* source = nullptr;
};

/// PTX that belongs to no context. It becomes a module in each one that uses it.
struct Library {
  std::shared_ptr<Code> code;
  std::vector<LibraryKernel> kernels;
  std::map<const Context*, std::weak_ptr<Module>> modules;
};

/// The inputs of cuLinkAddData, and the image made of them.
struct LinkState {
  std::vector<CUjit_option> options;
  void** values = nullptr;
  std::vector<ptx::LinkInput> inputs;
  std::string image;
};

/// Lets go of the lock while it parses. Throws UserError for PTX that a GPU would refuse.
std::shared_ptr<Code> parseCode(Scheduler& scheduler, std::string_view text);

std::shared_ptr<Module> loadModule(Memory& memory, Context& context,
                                   const std::shared_ptr<Code>& code);

/// Frees the variables that are its own. No kernel of it may be running.
void unloadModule(Memory& memory, Module& module);

}  // namespace lockstep::device
