// Both drivers are asked directly and given PTX, so this works even if the compiler does not.
#include <dlfcn.h>

#include <array>
#include <numeric>

#include "cli/doctor/checkup.h"
#include "cli/terminal_text.h"
#include "compiler/flags/architecture.h"
#include "runtime/driver/driver.h"
#include "runtime/driver/nvidia.h"
#include "runtime/driver/results.h"
#include "support/environment.h"
#include "support/language.h"

namespace lockstep::cli {
namespace {

using driver::Driver;

/// The compiler writes PTX 8.0, which came with CUDA 12.0 and the drivers of release 525.
constexpr int kOldestCuda = 12000;
constexpr int kOldestDriver = 525;
constexpr const char* kPtxVersion = "8.0";

constexpr const char* kKernel = R"(
.target sm_75
.address_size 64
.visible .entry number(.param .u64 out) {
  .reg .u32 thread;
  .reg .u64 address;
  mov.u32 thread, %tid.x;
  ld.param.u64 address, [out];
  mad.wide.u32 address, thread, 4, address;
  st.u32 [address], thread;
  ret;
})";

Driver tableOf(void* library) {
  Driver table{};
#define LOCKSTEP_DRIVER_CALL(name, version, parameters)                                \
  table.name = reinterpret_cast<decltype(table.name)>(dlsym(library, #name #version)); \
  if (table.name == nullptr) table.name = [](auto...) { return CUDA_ERROR_NOT_SUPPORTED; };
#include <lockstep/driver/calls.def>
#undef LOCKSTEP_DRIVER_CALL
  return table;
}

std::string nameOf(CUresult result) {
  const char* name = nullptr;
  return driver::nameResult(result, &name) == CUDA_SUCCESS ? name : std::to_string(result);
}

std::string cudaRelease(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

/// Each thread writes its number. Gives what went wrong, if anything.
std::optional<std::string> runKernel(const Driver& calls, CUdevice device) {
  std::array<uint32_t, 256> expected, written{};
  std::iota(expected.begin(), expected.end(), 0);
  const std::string ptx = std::string(".version ") + kPtxVersion + kKernel;
  CUcontext context = nullptr;
  CUmodule module = nullptr;
  CUfunction kernel = nullptr;
  CUdeviceptr out = 0;
  void* arguments[] = {&out};
  CUresult result = CUDA_SUCCESS;
  const auto went = [&](CUresult step) { return (result = step) == CUDA_SUCCESS; };
  const bool ran = went(calls.cuDevicePrimaryCtxRetain(&context, device)) &&
                   went(calls.cuCtxSetCurrent(context)) &&
                   went(calls.cuModuleLoadData(&module, ptx.c_str())) &&
                   went(calls.cuModuleGetFunction(&kernel, module, "number")) &&
                   went(calls.cuMemAlloc(&out, sizeof written)) &&
                   went(calls.cuLaunchKernel(kernel, 1, 1, 1, written.size(), 1, 1, 0, nullptr,
                                             arguments, nullptr)) &&
                   went(calls.cuMemcpyDtoH(written.data(), out, sizeof written));
  if (context != nullptr) calls.cuDevicePrimaryCtxRelease(device);
  if (!ran) return tr("a small kernel fails there with {0}", nameOf(result));
  if (written != expected) return tr("a small kernel gives wrong results there");
  return std::nullopt;
}

class Device {
 public:
  Device(const Driver& calls, int ordinal) : calls_(calls), ordinal_(ordinal) {
    calls.cuDeviceGet(&handle, ordinal);
  }

  int architecture() const {
    return attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) * 10 +
           attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  }

  void describe(Checkup& checkup) const {
    std::array<char, 256> name{};
    size_t memory = 0;
    calls_.cuDeviceGetName(name.data(), name.size() - 1, handle);
    calls_.cuDeviceTotalMem(&memory, handle);
    checkup.fact(tr("device {0}: {1}, sm_{2}", ordinal_, name.data(), architecture()));
    checkup.fact(tr("memory: {0}; multiprocessors: {1}; threads in a warp: {2}", byteSize(memory),
                    attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
                    attribute(CU_DEVICE_ATTRIBUTE_WARP_SIZE)));
    checkup.fact(tr("largest block: {0} threads, within {1}; largest grid: {2}",
                    attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
                    extent(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X),
                    extent(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X)));
    checkup.fact(tr("shared memory of a block: {0}, or {1} on request; constant memory: {2}",
                    byteSize(attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK)),
                    byteSize(attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)),
                    byteSize(attribute(CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY))));
  }

  CUdevice handle = 0;

 private:
  int attribute(int which) const {
    int value = 0;
    calls_.cuDeviceGetAttribute(&value, static_cast<CUdevice_attribute>(which), handle);
    return value;
  }

  /// The attributes for y and z follow that for x.
  std::string extent(int x) const {
    return std::to_string(attribute(x)) + "x" + std::to_string(attribute(x + 1)) + "x" +
           std::to_string(attribute(x + 2));
  }

  const Driver& calls_;
  int ordinal_;
};

void examineDevices(Checkup& checkup, const Driver& calls, bool canLoadPtx) {
  int count = 0;
  calls.cuDeviceGetCount(&count);
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    const Device device(calls, ordinal);
    device.describe(checkup);
    if (device.architecture() < compiler::kArchitectures.front()) {
      checkup.error(
          tr("this GPU is too old: Lockstep's code needs sm_{0} or later. LOCKSTEP_DEVICE=cpu runs "
             "programs on the CPU instead",
             compiler::kArchitectures.front()));
    } else if (canLoadPtx) {
      if (const auto problem = runKernel(calls, device.handle))
        checkup.error(*problem);
      else
        checkup.fact(tr("a small kernel runs correctly there"));
    }
  }
}

std::string explainNoGpu(CUresult status) {
  if (status == CUDA_ERROR_STUB_LIBRARY)
    return tr("libcuda.so.1 is only a stub; take the SDK's stubs folder out of LD_LIBRARY_PATH");
  if (status == CUDA_ERROR_SYSTEM_DRIVER_MISMATCH) {
    return tr(
        "NVIDIA's libcuda.so.1 and its kernel module differ in version; after a driver update, "
        "restart the machine");
  }
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  if (status == CUDA_ERROR_NO_DEVICE && visible != nullptr)
    return tr("NVIDIA's driver shows no GPU while CUDA_VISIBLE_DEVICES is '{0}'", visible);
  return tr("NVIDIA's driver finds no usable GPU ({0}); nvidia-smi may tell why", nameOf(status));
}

struct Vectors {
  const char* setting;  ///< Of LOCKSTEP_CPU.
  const char* name;
  int bits;
  bool isPresent;
};

std::string describeVectors() {
  const Vectors widestFirst[] = {
#if defined(__x86_64__)
      {"avx512", "AVX-512", 512, __builtin_cpu_supports("avx512vl") != 0},
      {"avx2", "AVX2", 256, __builtin_cpu_supports("avx2") != 0},
      {"sse4", "SSE", 128, true},
#else
      {"", "NEON", 128, true},
#endif
  };
  const auto wanted = environmentText("LOCKSTEP_CPU");
  const Vectors* used = std::ranges::find(widestFirst, true, &Vectors::isPresent);
  for (const Vectors& vectors : widestFirst) {
    if (vectors.isPresent && wanted == vectors.setting) used = &vectors;
  }
  return tr("vector width: {0} bits ({1}), or {2} floats at once", used->bits, used->name,
            used->bits / 32);
}

}  // namespace

void examineGpus(Checkup& checkup) {
  void* library = driver::openNvidiaLibrary();
  if (library == nullptr) {
    if (std::filesystem::exists("/dev/nvidiactl"))
      checkup.warning(tr("there is an NVIDIA GPU, but its driver's libcuda.so.1 is missing"));
    return checkup.fact(tr("none: NVIDIA's driver is not installed, so programs run on the CPU"));
  }
  const Driver calls = tableOf(library);
  int version = 0;
  const bool hasVersion = calls.cuDriverGetVersion(&version) == CUDA_SUCCESS;
  if (hasVersion) checkup.fact(tr("NVIDIA's driver supports CUDA {0}", cudaRelease(version)));
  if (const CUresult status = calls.cuInit(0); status != CUDA_SUCCESS) {
    checkup.warning(explainNoGpu(status));
    return checkup.fact(tr("programs run on the CPU"));
  }
  const bool isTooOld = hasVersion && version < kOldestCuda;
  if (isTooOld) {
    checkup.error(
        tr("the driver is too old for the PTX {0} in Lockstep's programs, which needs CUDA {1}. "
           "Update NVIDIA's driver to release {2} or later, or set LOCKSTEP_DEVICE=cpu",
           kPtxVersion, cudaRelease(kOldestCuda), kOldestDriver));
  }
  examineDevices(checkup, calls, !isTooOld);
}

void examineCpuDevice(Checkup& checkup, const compiler::Toolkit& toolkit) {
  checkup.fact(describeVectors());
  void* library = dlopen((toolkit.libraries() / "libcuda.so.1").c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) return checkup.error(explainLoadFailure("libcuda.so.1", dlerror()));
  const Driver calls = tableOf(library);
  if (const CUresult status = calls.cuInit(0); status != CUDA_SUCCESS) {
    return checkup.error(status == CUDA_ERROR_NO_DEVICE
                             ? tr("CUDA_VISIBLE_DEVICES hides the CPU device")
                             : tr("the CPU device does not start: {0}", nameOf(status)));
  }
  examineDevices(checkup, calls, true);
}

}  // namespace lockstep::cli
