#include "runner.h"

#include <stdexcept>

namespace lockstep::test {
namespace {

void check(CUresult result, const std::string& what) {
  if (result == CUDA_SUCCESS) return;
  const char* name = "an unknown error";
  cuGetErrorName(result, &name);
  throw std::runtime_error(std::string(name) + " " + what);
}

#define CHECK(call) check(call, "from " #call)

CUmodule load(const std::string& text) {
  std::string log(4096, '\0');
  CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void* values[] = {log.data(), reinterpret_cast<void*>(log.size())};
  CUmodule module = nullptr;
  const CUresult result = cuModuleLoadDataEx(&module, text.c_str(), 2, options, values);
  check(result, log.substr(0, log.find('\0')));
  return module;
}

/// Texels of four floats, which count up from 0.
CUDA_RESOURCE_DESC createArray(CUDA_ARRAY3D_DESCRIPTOR shape) {
  shape.NumChannels = 4;
  shape.Flags |= CUDA_ARRAY3D_SURFACE_LDST;
  CUDA_MEMCPY3D copy{.srcMemoryType = CU_MEMORYTYPE_HOST, .dstMemoryType = CU_MEMORYTYPE_ARRAY};
  CHECK(cuArray3DCreate(&copy.dstArray, &shape));
  copy.WidthInBytes = copy.srcPitch = 16 * shape.Width;
  copy.Height = copy.srcHeight = std::max<size_t>(shape.Height, 1);
  copy.Depth = std::max<size_t>(shape.Depth, 1);
  std::vector<float> texels(4 * shape.Width * copy.Height * copy.Depth);
  for (size_t i = 0; i < texels.size(); ++i) texels[i] = static_cast<float>(i % 2039);
  copy.srcHost = texels.data();
  CHECK(cuMemcpy3D(&copy));
  CUDA_RESOURCE_DESC resource{};
  resource.resType = CU_RESOURCE_TYPE_ARRAY;
  resource.res.array.hArray = copy.dstArray;
  return resource;
}

}  // namespace

Runner::Runner() {
  CUcontext context = nullptr;
  CHECK(cuInit(0));
  CHECK(cuDevicePrimaryCtxRetain(&context, 0));
  CHECK(cuCtxSetCurrent(context));
  CHECK(cuMemAlloc(&inputs_, allInputs().size()));
  CHECK(cuMemcpyHtoD(inputs_, allInputs().data(), allInputs().size()));
  CHECK(cuMemAlloc(&scratch_, 16 * kThreads));
}

void Runner::createObjects() {
  constexpr unsigned kLayered = CUDA_ARRAY3D_LAYERED, kCube = CUDA_ARRAY3D_CUBEMAP;
  constexpr struct {
    size_t width, height, depth;
    unsigned flags;
  } kShapes[std::size(kGeometries)] = {{1024, 0, 0, 0},
                                       {32, 32, 0, 0},
                                       {16, 8, 8, 0},
                                       {32, 0, 32, kLayered},
                                       {16, 8, 8, kLayered},
                                       {8, 8, 6, kCube},
                                       {8, 8, 12, kCube | kLayered}};
  size_t next = 0;
  for (const auto& [width, height, depth, flags] : kShapes) {
    const CUDA_ARRAY3D_DESCRIPTOR shape{.Width = width,
                                        .Height = height,
                                        .Depth = depth,
                                        .Format = CU_AD_FORMAT_FLOAT,
                                        .Flags = flags};
    const CUDA_RESOURCE_DESC read = createArray(shape), written = createArray(shape);
    CUDA_TEXTURE_DESC sampling{};
    std::ranges::fill(sampling.addressMode, CU_TR_ADDRESS_MODE_CLAMP);
    if ((flags & kCube) != 0) sampling.flags = CU_TRSF_NORMALIZED_COORDINATES;
    CHECK(cuTexObjectCreate(&objects_[next++], &read, &sampling, nullptr));
    CHECK(cuSurfObjectCreate(&objects_[next++], &read));
    CHECK(cuSurfObjectCreate(&objects_[next++], &written));
  }
}

std::vector<std::vector<uint8_t>> Runner::run(std::span<const Case> batch) {
  if (batch[0].group == "texture" && objects_[0] == 0) createObjects();
  std::vector<std::vector<uint8_t>> results;
  size_t bytes = 0;
  for (const Case& each : batch)
    bytes += results.emplace_back(each.planes.size() * kPlaneBytes).size();

  CUmodule module = load(kernelFor(batch));
  CUfunction kernel = nullptr;
  CUdeviceptr outputs = 0;
  CHECK(cuModuleGetFunction(&kernel, module, "run"));
  CHECK(cuMemAlloc(&outputs, bytes));
  CHECK(cuMemsetD8(outputs, 0, bytes));
  uint64_t sample[] = {0x8877665544332291, 0xFFEEDDCCBBAA9900};
  void* arguments[] = {&inputs_, &outputs, &scratch_, objects_.data(), sample};
  CHECK(cuLaunchKernel(kernel, kThreads / kBlockThreads, 1, 1, kBlockThreads, 1, 1, 64, nullptr,
                       arguments, nullptr));
  CUdeviceptr next = outputs;
  for (std::vector<uint8_t>& planes : results) {
    CHECK(cuMemcpyDtoH(planes.data(), next, planes.size()));
    next += planes.size();
  }
  CHECK(cuMemFree(outputs));
  CHECK(cuModuleUnload(module));
  return results;
}

std::vector<uint8_t> Runner::run(const Program& program) {
  std::vector<uint8_t> memory = program.data;
  memory.resize(2 * program.data.size() + size_t{4} * kResultWords * kProgramThreads);
  CUmodule module = load(program.kernel());
  CUfunction kernel = nullptr;
  CUdeviceptr data = 0;
  CUtensorMap map = {};
  CHECK(cuModuleGetFunction(&kernel, module, "run"));
  CHECK(cuMemAlloc(&data, memory.size()));
  CHECK(cuMemcpyHtoD(data, memory.data(), memory.size()));
  if (program.encode) CHECK(program.encode(&map, reinterpret_cast<void*>(data)));
  CUdeviceptr results = data + 2 * program.data.size();
  void* arguments[] = {&data, &results, &map};
  CHECK(cuLaunchKernel(kernel, 2, 1, 1, kProgramThreads / 2, 1, 1, 0, nullptr, arguments, nullptr));
  CHECK(cuMemcpyDtoH(memory.data(), data, memory.size()));
  CHECK(cuMemFree(data));
  CHECK(cuModuleUnload(module));
  return memory;
}

}  // namespace lockstep::test
