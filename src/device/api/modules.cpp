#include <bit>
#include <cstdio>

#include "device/api/api.h"
#include "device/api/device_runtime.h"
#include "ptx/syntax/parser.h"
#include "support/files.h"
#include "support/language.h"

namespace lockstep::device {
namespace {

/// The options of a load or link. The others tune NVIDIA's assembler, and mean nothing here.
class JitOptions {
 public:
  JitOptions(std::span<const CUjit_option> options, void** values)
      : options_(options), values_(values) {
    require(options.empty() || (options.data() != nullptr && values != nullptr));
  }

  void succeed() const {
    writeLog(CU_JIT_INFO_LOG_BUFFER, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, "");
    writeLog(CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, "");
    if (void** time = find(CU_JIT_WALL_TIME)) {
      const float milliseconds =
          std::chrono::duration<float, std::milli>(Clock::now() - start_).count();
      *time = reinterpret_cast<void*>(uintptr_t{std::bit_cast<uint32_t>(milliseconds)});
    }
  }

  /// Throws Failure.
  std::shared_ptr<Code> parse(System& system, const void* image) const;

  /// The message goes to the program's log if it has one.
  [[noreturn]] void refuse(CUresult result, const std::string& message) const {
    writeLog(CU_JIT_INFO_LOG_BUFFER, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, "");
    if (!writeLog(CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, message))
      report(message);
    fail(result);
  }

 private:
  void** find(CUjit_option option) const {
    const auto found = std::ranges::find(options_, option);
    return found != options_.end() ? values_ + (found - options_.begin()) : nullptr;
  }

  bool writeLog(CUjit_option bufferOption, CUjit_option sizeOption, const std::string& text) const {
    void **buffer = find(bufferOption), **size = find(sizeOption);
    if (buffer == nullptr || size == nullptr || *buffer == nullptr) return false;
    const size_t capacity = static_cast<unsigned>(reinterpret_cast<uintptr_t>(*size));
    if (capacity == 0) return false;
    std::snprintf(static_cast<char*>(*buffer), capacity, "%s", text.c_str());
    *size = reinterpret_cast<void*>(std::min(text.size(), capacity - 1));
    return true;
  }

  std::span<const CUjit_option> options_;
  void** values_;
  Clock::time_point start_ = Clock::now();
};

void requirePtx(std::string_view image, const JitOptions& options) {
  if (image.starts_with("\177ELF") || image.starts_with("!<arch>\n") ||
      image.starts_with("\x50\xed\x55\xba")) {
    options.refuse(
        CUDA_ERROR_NO_BINARY_FOR_GPU,
        tr("the CPU device loads PTX, not a cubin or NVIDIA's fat binary: compile with -ptx"));
  }
  if (image.empty()) options.refuse(CUDA_ERROR_INVALID_IMAGE, tr("the module is empty"));
}

std::shared_ptr<Code> JitOptions::parse(System& system, const void* image) const try {
  const std::string_view text = static_cast<const char*>(image);
  requirePtx(text, *this);
  auto code = parseCode(system.scheduler, text);
  const auto number = [](void** value) {
    return static_cast<unsigned>(reinterpret_cast<uintptr_t>(*value));
  };
  if (void** threads = find(CU_JIT_THREADS_PER_BLOCK))
    code->maxRegisters = ptx::registersToFit(number(threads));
  if (void** most = find(CU_JIT_MAX_REGISTERS); most != nullptr && number(most) != 0)
    code->maxRegisters = number(most);
  return code;
} catch (const UserError& error) {
  refuse(CUDA_ERROR_INVALID_PTX, error.what());
}

bool isDeviceRuntime(std::string_view archive, const char* name) {
  return archive == "!<arch>\n" ||
         (name != nullptr && std::string_view(name).ends_with("libcudadevrt.a"));
}

std::string readImage(const char* path) {
  try {
    return readFile(&at(path));
  } catch (const UserError& error) {
    fail(CUDA_ERROR_FILE_NOT_FOUND, error.what());
  }
}

}  // namespace

void Api::cuModuleLoad(CUmodule* module, const char* path) {
  cuModuleLoadData(module, readImage(path).c_str());
}

void Api::cuModuleLoadData(CUmodule* module, const void* image) {
  cuModuleLoadDataEx(module, image, 0, nullptr, nullptr);
}

void Api::cuModuleLoadFatBinary(CUmodule* module, const void* image) {
  cuModuleLoadData(module, image);
}

void Api::cuModuleLoadDataEx(CUmodule* module, const void* image, unsigned optionCount,
                             CUjit_option* options, void** values) {
  Context& context = current();
  require(module != nullptr && image != nullptr);
  const JitOptions jit({options, optionCount}, values);
  *module = system_.modules.add(loadModule(system_.memory, context, jit.parse(system_, image)));
  jit.succeed();
}

void Api::cuModuleUnload(CUmodule module) {
  const std::shared_ptr<Module> doomed = system_.modules.share(module);
  finish(*doomed->context);
  system_.modules.remove(module);
  unloadModule(system_.memory, *doomed);
  system_.functions.removeIf([&](const Function& each) { return each.module == doomed.get(); });
}

void Api::cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  Module& owner = system_.modules[module];
  const ptx::Function* kernel = owner.source.findKernel(&at(name));
  require(kernel != nullptr, CUDA_ERROR_NOT_FOUND);
  at(function) = system_.functions.add(owner.function(*kernel));
}

void Api::cuModuleGetGlobal(CUdeviceptr* address, size_t* bytes, CUmodule module,
                            const char* name) {
  const Module& owner = system_.modules[module];
  const auto found = owner.source.variableIndex.find(&at(name));
  require(found != owner.source.variableIndex.end() && owner.variables[found->second] != 0,
          CUDA_ERROR_NOT_FOUND);
  setIfWanted(address, owner.variables[found->second]);
  setIfWanted(bytes, owner.source.variables[found->second].bytes);
}

void Api::cuModuleGetLoadingMode(CUmoduleLoadingMode* mode) { at(mode) = CU_MODULE_LAZY_LOADING; }

// A library's own options only let a driver save memory or time.
void Api::cuLibraryLoadData(CUlibrary* library, const void* image, CUjit_option* jitOptions,
                            void** jitValues, unsigned jitOptionCount, CUlibraryOption*, void**,
                            unsigned) {
  require(library != nullptr && image != nullptr);
  const JitOptions jit({jitOptions, jitOptionCount}, jitValues);
  const auto made = std::make_shared<Library>(Library{jit.parse(system_, image)});
  made->code->isLibrary = true;
  const ptx::Module& source = made->code->source;
  for (const ptx::Function& function : source.functions) {
    if (source.findKernel(function.name)) made->kernels.push_back({made.get(), &function});
  }
  for (LibraryKernel& kernel : made->kernels) system_.libraryKernels.add({made, &kernel});
  *library = system_.libraries.add(made);
  jit.succeed();
}

void Api::cuLibraryLoadFromFile(CUlibrary* library, const char* path, CUjit_option* jitOptions,
                                void** jitValues, unsigned jitOptionCount, CUlibraryOption* options,
                                void** values, unsigned optionCount) {
  cuLibraryLoadData(library, readImage(path).c_str(), jitOptions, jitValues, jitOptionCount,
                    options, values, optionCount);
}

void Api::cuLinkCreate(unsigned optionCount, CUjit_option* options, void** values,
                       CUlinkState* link) {
  current();
  require(optionCount == 0 || options != nullptr);
  at(link) = system_.links.add(
      std::make_shared<LinkState>(LinkState{{options, options + optionCount}, values}));
}

void Api::cuLinkAddData(CUlinkState link, CUjitInputType type, void* data, size_t bytes,
                        const char* name, unsigned, CUjit_option*, void**) {
  LinkState& state = system_.links[link];
  require(data != nullptr);
  const std::string_view image(static_cast<const char*>(data), bytes);
  if (type == CU_JIT_INPUT_LIBRARY && isDeviceRuntime(image, name))
    return state.inputs.push_back({"libcudadevrt.a", kDeviceRuntimePtx, true});
  requirePtx(image, JitOptions(state.options, state.values));
  state.inputs.push_back(
      {name != nullptr ? name : "input", std::string(image.substr(0, image.find('\0')))});
}

void Api::cuLinkAddFile(CUlinkState link, CUjitInputType type, const char* path,
                        unsigned optionCount, CUjit_option* options, void** values) {
  std::string image = readImage(path);
  cuLinkAddData(link, type, image.data(), image.size(), path, optionCount, options, values);
}

void Api::cuLinkComplete(CUlinkState link, void** image, size_t* bytes) {
  LinkState& state = system_.links[link];
  const JitOptions jit(state.options, state.values);
  require(!state.inputs.empty());
  try {
    state.image = ptx::link(state.inputs);
  } catch (const UserError& error) {
    jit.refuse(CUDA_ERROR_INVALID_PTX, error.what());
  }
  at(image) = state.image.data();
  setIfWanted(bytes, state.image.size() + 1);
  jit.succeed();
}

void Api::cuLinkDestroy(CUlinkState link) { system_.links.remove(link); }

}  // namespace lockstep::device
