// Libraries and their kernels, in terms of the modules and functions that they become in a context.
#include "device/api/api.h"

namespace lockstep::device {
namespace {

/// Empty if the library was never loaded there, or the context has been reset since.
std::optional<CUmodule> liveModule(const System& system, const std::weak_ptr<Module>& module) {
  const CUmodule handle = system.modules.handleOf(module.lock().get());
  return system.modules.contains(handle) ? std::optional(handle) : std::nullopt;
}

}  // namespace

CUmodule Api::moduleOf(Library& library, Context& context) const {
  if (const auto known = liveModule(system_, library.modules[&context])) return *known;
  const auto module = loadModule(system_.memory, context, library.code);
  library.modules[&context] = module;
  return system_.modules.add(module);
}

CUfunction Api::functionOf(CUkernel kernel, Context& context) const {
  const std::shared_ptr<LibraryKernel> wanted = system_.libraryKernels.share(kernel);
  Module& module = system_.modules[moduleOf(*wanted->library, context)];
  return system_.functions.add(module.function(*wanted->source));
}

Context& Api::contextOn(CUdevice device) const {
  Device& owner = deviceAt(device);
  if (thread_.context != nullptr && thread_.context->device == &owner) return bound();
  system_.activate(*owner.primary);
  return *owner.primary;
}

const std::shared_ptr<Function>& Api::functionAt(CUfunction handle, Context* context) const {
  if (const auto kernel = reinterpret_cast<CUkernel>(handle);
      system_.libraryKernels.contains(kernel)) {
    handle = functionOf(kernel, context != nullptr ? *context : current());
  }
  return system_.functions.share(handle);
}

void Api::cuLibraryUnload(CUlibrary library) {
  const std::shared_ptr<Library> doomed = system_.libraries.remove(library);
  system_.libraryKernels.removeIf(
      [&](const LibraryKernel& kernel) { return kernel.library == doomed.get(); });
  for (const auto& [context, module] : doomed->modules) {
    if (const auto handle = liveModule(system_, module)) cuModuleUnload(*handle);
  }
  for (const auto& [index, address] : doomed->code->managed) {
    system_.memory.free(system_.memory.find(address)->range.begin);
  }
}

void Api::cuLibraryGetKernel(CUkernel* kernel, CUlibrary library, const char* name) {
  const Library& owner = system_.libraries[library];
  const auto found = std::ranges::find(owner.kernels, owner.code->source.findKernel(&at(name)),
                                       &LibraryKernel::source);
  require(found != owner.kernels.end(), CUDA_ERROR_NOT_FOUND);
  at(kernel) = system_.libraryKernels.handleOf(&*found);
}

void Api::cuLibraryGetKernelCount(unsigned* count, CUlibrary library) {
  at(count) = system_.libraries[library].kernels.size();
}

void Api::cuLibraryEnumerateKernels(CUkernel* kernels, unsigned capacity, CUlibrary library) {
  const std::vector<LibraryKernel>& all = system_.libraries[library].kernels;
  require(kernels != nullptr);
  for (size_t index = 0; index < std::min<size_t>(capacity, all.size()); ++index)
    kernels[index] = system_.libraryKernels.handleOf(&all[index]);
}

void Api::cuLibraryGetModule(CUmodule* module, CUlibrary library) {
  const std::shared_ptr<Library> owner = system_.libraries.share(library);
  at(module) = moduleOf(*owner, current());
}

void Api::cuLibraryGetGlobal(CUdeviceptr* address, size_t* bytes, CUlibrary library,
                             const char* name) {
  CUmodule module = nullptr;
  cuLibraryGetModule(&module, library);
  cuModuleGetGlobal(address, bytes, module, name);
}

void Api::cuLibraryGetManaged(CUdeviceptr* address, size_t* bytes, CUlibrary library,
                              const char* name) {
  const ptx::Module& source = system_.libraries[library].code->source;
  const auto found = source.variableIndex.find(&at(name));
  require(found != source.variableIndex.end() && source.variables[found->second].managed,
          CUDA_ERROR_NOT_FOUND);
  cuLibraryGetGlobal(address, bytes, library, name);
}

/// Only a cubin can hold such a function.
void Api::cuLibraryGetUnifiedFunction(void**, CUlibrary library, const char*) {
  system_.libraries[library];
  fail(CUDA_ERROR_INVALID_VALUE);
}

void Api::cuKernelGetFunction(CUfunction* function, CUkernel kernel) {
  at(function) = functionOf(kernel, current());
}

void Api::cuKernelGetLibrary(CUlibrary* library, CUkernel kernel) {
  at(library) = system_.libraries.handleOf(system_.libraryKernels[kernel].library);
}

void Api::cuKernelGetName(const char** name, CUkernel kernel) {
  at(name) = system_.libraryKernels[kernel].source->name.c_str();
}

void Api::cuKernelGetAttribute(int* value, CUfunction_attribute attribute, CUkernel kernel,
                               CUdevice device) {
  cuFuncGetAttribute(value, attribute, functionOf(kernel, contextOn(device)));
}

void Api::cuKernelSetAttribute(CUfunction_attribute attribute, int value, CUkernel kernel,
                               CUdevice device) {
  cuFuncSetAttribute(functionOf(kernel, contextOn(device)), attribute, value);
}

void Api::cuKernelSetCacheConfig(CUkernel kernel, CUfunc_cache preference, CUdevice device) {
  cuFuncSetCacheConfig(functionOf(kernel, contextOn(device)), preference);
}

}  // namespace lockstep::device
