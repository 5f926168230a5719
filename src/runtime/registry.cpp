#include "runtime/registry.h"

#include <algorithm>

#include "abi/image.h"
#include "runtime/tuning/switch.h"

namespace lockstep::runtime {
namespace {

bool isManaged(const Variable& variable) {
  unsigned managed = 0;
  initialisedDriver().cuPointerGetAttribute(&managed, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                                            variable.address);
  return managed != 0;
}

}  // namespace

Image& Registry::addImage(const char* code) {
  const std::scoped_lock lock(mutex_);
  if (abi::targetOf(code).isExact) hasHopperCode = true;
  return images_.emplace_back(Image{ImageLoader(code)});
}

void Registry::addKernel(Image& image, const void* stub, const char* name) {
  const std::scoped_lock lock(mutex_);
  kernels_[stub] = {&image, name};
}

void Registry::addVariable(Image& image, const void* shadow, const char* name) {
  const std::scoped_lock lock(mutex_);
  variables_[shadow] = {&image, name};
  image.shadows.push_back(shadow);
}

void Registry::setWhole(Image& image, bool isWhole) {
  const std::scoped_lock lock(mutex_);
  image.isWhole = isWhole;
}

Kernel Registry::findKernel(const void* stub, ContextId context) {
  const std::scoped_lock lock(mutex_);
  const auto found = kernels_.find(stub);
  if (found == kernels_.end()) {
    require(stub != nullptr, cudaErrorInvalidDeviceFunction);
    Kernel kernel{};
    const CUresult result =
        initialisedDriver().cuKernelGetFunction(&kernel.function, (CUkernel)stub);
    require(result == CUDA_SUCCESS, cudaErrorInvalidResourceHandle);
    return kernel;
  }
  auto& [image, name, resolved] = found->second;
  if (const auto known = resolved.find(context); known != resolved.end()) return known->second;

  const LoadedImage& code = loaded(*image, context);
  Kernel kernel{};
  const CUresult result =
      initialisedDriver().cuModuleGetFunction(&kernel.function, code.module, name);
  require(result != CUDA_ERROR_NOT_FOUND, cudaErrorInvalidDeviceFunction);
  check(result);
  if (tunesCalls()) kernel.merged = findMergedForm(code.tunedCode, code.module, name);
  return resolved[context] = kernel;
}

CUkernel Registry::findHandle(const void* stub, ContextId context) {
  const std::scoped_lock lock(mutex_);
  const auto found = kernels_.find(stub);
  require(found != kernels_.end(), cudaErrorInvalidDeviceFunction);
  CUkernel handle = nullptr;
  check(initialisedDriver().cuLibraryGetKernel(
      &handle, loaded(*found->second.image, context).library, found->second.name));
  return handle;
}

Variable Registry::findVariable(const void* symbol, ContextId context) {
  const std::scoped_lock lock(mutex_);
  const auto found = variables_.find(symbol);
  if (found == variables_.end()) {
    require(managed_.contains(toAddress(symbol)), cudaErrorInvalidSymbol);
    return managed_[toAddress(symbol)];
  }
  auto& [image, name, resolved] = found->second;
  loaded(*image, context);
  require(resolved.contains(context), cudaErrorInvalidSymbol);
  return resolved[context];
}

CUdeviceptr Registry::loadedAddress(const void* shadow) {
  const std::scoped_lock lock(mutex_);
  const auto found = variables_.find(shadow);
  if (found == variables_.end() || found->second.resolved.empty()) return 0;
  return found->second.resolved.begin()->second.address;
}

const void* Registry::findStub(CUfunction function) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [stub, kernel] : kernels_) {
    for (const auto& [context, candidate] : kernel.resolved) {
      if (candidate.function == function) return stub;
    }
  }
  return nullptr;
}

void Registry::loadEarly(ContextId context) {
  // A large program may never use most of its files, or most of its kernels.
  constexpr size_t kMostImages = 8, kMostKernels = 32;
  std::unique_lock lock(mutex_);
  if (images_.size() > kMostImages || !std::ranges::all_of(images_, &Image::isWhole)) return;
  std::vector<const void*> stubs;
  if (kernels_.size() <= kMostKernels) {
    for (const auto& [stub, kernel] : kernels_) stubs.push_back(stub);
  }
  try {
    for (Image& image : images_) loaded(image, context);
    lock.unlock();
    for (const void* stub : stubs) findKernel(stub, context);
  } catch (const Failure&) {  // NOLINT(bugprone-empty-catch): the code's first use will fail too.
  }
}

void Registry::forget(ContextId context) {
  const std::scoped_lock lock(mutex_);
  for (Image& image : images_) image.modules.erase(context);
  for (auto& [stub, kernel] : kernels_) kernel.resolved.erase(context);
  for (auto& [shadow, variable] : variables_) variable.resolved.erase(context);
}

const LoadedImage& Registry::loaded(Image& image, ContextId context) {
  if (const auto known = image.modules.find(context); known != image.modules.end()) {
    check(known->second.result);
    return known->second;
  }
  const LoadedImage loaded = image.loader.load();
  // Bad code stays bad, and is reported once. A lack of memory may pass.
  if (loaded.result != CUDA_ERROR_OUT_OF_MEMORY) image.modules[context] = loaded;
  check(loaded.result);

  // A host function may be the first to touch a managed variable, and it may not call the driver.
  for (const void* shadow : image.shadows) {
    Symbol<Variable>& symbol = variables_[shadow];
    Variable variable{};
    const CUresult found = initialisedDriver().cuModuleGetGlobal(&variable.address, &variable.bytes,
                                                                 loaded.module, symbol.name);
    if (found != CUDA_SUCCESS || symbol.image != &image) continue;
    symbol.resolved[context] = variable;
    if (isManaged(variable)) managed_[variable.address] = variable;
  }
  return image.modules[context];
}

Registry& registry() {
  // Never destroyed, because destructors of globals may launch kernels.
  static auto* const instance = new Registry;
  return *instance;
}

}  // namespace lockstep::runtime
