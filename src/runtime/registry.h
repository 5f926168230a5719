// The program's device code, and the host addresses that stand for its kernels and variables.
//
// Before main, each compiled file registers its PTX and the names in it. The driver sees none of
// this until a context first uses one of those names, or loadEarly is called.
#pragma once

#include <cstddef>
#include <list>
#include <map>
#include <mutex>
#include <unordered_map>
#include <vector>

#include <atomic>
#include "runtime/image.h"
#include "runtime/tuning/merged_launch.h"

namespace lockstep::runtime {

/// One file's device code, and what came of loading it into each context.
struct Image {
  ImageLoader loader;
  std::vector<const void*> shadows;  ///< Those of its variables.
  std::map<ContextId, LoadedImage> modules;
  bool isWhole = false;  ///< Fully registered, and not in a library that may have been closed.
};

struct Kernel {
  CUfunction function;
  MergedForm merged;
};

struct Variable {
  CUdeviceptr address;
  size_t bytes;
};

class Registry {
 public:
  Image& addImage(const char* code);
  void addKernel(Image& image, const void* stub, const char* name);
  void addVariable(Image& image, const void* shadow, const char* name);

  void setWhole(Image& image, bool isWhole);

  /// `stub` may also be the handle of a library's kernel.
  Kernel findKernel(const void* stub, ContextId context);
  CUkernel findHandle(const void* stub, ContextId context);

  /// `symbol` is the variable's host shadow, or a managed variable's own address.
  Variable findVariable(const void* symbol, ContextId context);

  /// Where some context has the variable, or 0. This makes no call of the driver.
  CUdeviceptr loadedAddress(const void* shadow);

  /// The host address that stands for a kernel, or null if the runtime did not load it.
  const void* findStub(CUfunction function);

  /// Loads a small program's code into a new context, so that its first launch need not.
  void loadEarly(ContextId context);

  /// Drops all that was loaded into a context that no longer exists.
  void forget(ContextId context);

  std::atomic<bool> hasHopperCode = false;  ///< For sm_90a.

 private:
  template <class Resolved>
  struct Symbol {
    Image* image;
    const char* name;
    std::map<ContextId, Resolved> resolved;
  };

  const LoadedImage& loaded(Image& image, ContextId context);

  std::mutex mutex_;
  std::list<Image> images_;
  std::unordered_map<const void*, Symbol<Kernel>> kernels_;
  std::unordered_map<const void*, Symbol<Variable>> variables_;
  std::unordered_map<CUdeviceptr, Variable> managed_;  ///< These outlive the contexts.
};

Registry& registry();

}  // namespace lockstep::runtime
