#include <array>

#include "fixture.h"

namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST_F(Driver, ContextsFormAStack) {
  CUcontext inner = nullptr, seen = nullptr;
  EXPECT_OK(cuCtxCreate(&inner, 0, 0));
  EXPECT_OK(cuCtxPopCurrent(&seen));
  EXPECT_EQ(seen, inner);
  EXPECT_OK(cuCtxGetCurrent(&seen));
  EXPECT_EQ(seen, context);
  EXPECT_OK(cuCtxPopCurrent(&seen));
  EXPECT_EQ(cuCtxSynchronize(), CUDA_ERROR_INVALID_CONTEXT);
  EXPECT_EQ(cuCtxPopCurrent(&seen), CUDA_ERROR_INVALID_CONTEXT);
  EXPECT_OK(cuCtxDestroy(inner));
}

TEST_F(Driver, ResetFreesThePrimaryContextsMemory) {
  CUcontext primary = nullptr;
  EXPECT_OK(cuDevicePrimaryCtxRetain(&primary, 0));
  EXPECT_OK(cuCtxPushCurrent(primary));
  const CUdeviceptr data = filled(4, 0);
  EXPECT_OK(cuDevicePrimaryCtxReset(0));
  EXPECT_EQ(cuMemFree(data), CUDA_ERROR_CONTEXT_IS_DESTROYED);
  CUdevice device = -1;
  EXPECT_OK(cuCtxGetDevice(&device));
  EXPECT_EQ(device, 0);
  EXPECT_OK(cuDevicePrimaryCtxRetain(&primary, 0));
  EXPECT_EQ(cuMemFree(data), CUDA_ERROR_INVALID_VALUE);
  EXPECT_OK(cuCtxPopCurrent(nullptr));
}

TEST_F(Driver, ArgumentsMayComeAsOneBuffer) {
  struct {
    CUdeviceptr data;
    unsigned factor;
  } arguments = {filled(4, 5), 10};
  size_t bytes = sizeof(CUdeviceptr) + sizeof(unsigned);
  void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &arguments, CU_LAUNCH_PARAM_BUFFER_SIZE, &bytes,
                   CU_LAUNCH_PARAM_END};
  EXPECT_OK(cuLaunchKernel(affineKernel, 1, 1, 1, 4, 1, 1, 0, nullptr, nullptr, extra));
  EXPECT_THAT(read(arguments.data, 4), ElementsAre(50, 51, 52, 53));
  EXPECT_EQ(cuLaunchKernel(affineKernel, 1, 1, 1, 4, 1, 1, 0, nullptr, nullptr, nullptr),
            CUDA_ERROR_INVALID_VALUE);
}

TEST_F(Driver, EachLoadOfAModuleHasItsOwnVariables) {
  CUmodule second = nullptr;
  CUdeviceptr one = 0, other = 0;
  EXPECT_OK(cuModuleLoadData(&second, kPtx));
  EXPECT_OK(cuModuleGetGlobal(&one, nullptr, module, "seed"));
  EXPECT_OK(cuModuleGetGlobal(&other, nullptr, second, "seed"));
  EXPECT_OK(cuMemsetD32(one, 1, 1));
  EXPECT_THAT(read(other, 1), ElementsAre(7));
  EXPECT_EQ(cuMemFree(other), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(cuModuleGetGlobal(&one, nullptr, module, "absent"), CUDA_ERROR_NOT_FOUND);
}

TEST_F(Driver, BrokenPtxIsExplainedInTheLog) {
  std::array<char, 300> log = {};
  CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void* values[] = {log.data(), reinterpret_cast<void*>(log.size())};
  const char* broken = ".version 7.0\n.target sm_70\n.address_size 64\n.entry k() { frob; }";
  EXPECT_EQ(cuModuleLoadDataEx(&module, broken, 2, options, values), CUDA_ERROR_INVALID_PTX);
  EXPECT_THAT(log.data(), testing::AllOf(HasSubstr("line 4"), HasSubstr("frob")));
  EXPECT_EQ(cuModuleLoad(&module, "no such file.ptx"), CUDA_ERROR_FILE_NOT_FOUND);
}

TEST_F(Driver, TheLinkerJoinsModules) {
  std::string caller = R"(.version 7.0
    .target sm_70
    .address_size 64
    .extern .global .align 4 .u32 seed;
    .visible .entry plant() { st.global.u32 [seed], 9; ret; })";
  std::string definer = kPtx;
  CUlinkState link = nullptr;
  EXPECT_OK(cuLinkCreate(0, nullptr, nullptr, &link));
  for (std::string* input : {&caller, &definer}) {
    EXPECT_OK(cuLinkAddData(link, CU_JIT_INPUT_PTX, input->data(), input->size() + 1, "part", 0,
                            nullptr, nullptr));
  }
  void* image = nullptr;
  size_t bytes = 0;
  ASSERT_EQ(cuLinkComplete(link, &image, &bytes), CUDA_SUCCESS);
  EXPECT_OK(cuModuleLoadData(&module, image));
  EXPECT_OK(cuLinkDestroy(link));

  CUfunction plant = nullptr;
  CUdeviceptr seed = 0;
  EXPECT_OK(cuModuleGetFunction(&plant, module, "plant"));
  EXPECT_OK(cuModuleGetGlobal(&seed, nullptr, module, "seed"));
  EXPECT_OK(cuLaunchKernel(plant, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr));
  EXPECT_THAT(read(seed, 1), ElementsAre(9));
}

TEST_F(Driver, CallsCanBeFoundByName) {
  void* address = nullptr;
  CUdriverProcAddressQueryResult status = {};
  EXPECT_OK(cuGetProcAddress("cuMemAlloc", &address, CUDA_VERSION, 0, &status));
  CUdeviceptr data = 0;
  EXPECT_OK(reinterpret_cast<decltype(&cuMemAlloc)>(address)(&data, 4));
  EXPECT_OK(cuMemFree(data));
  EXPECT_OK(cuGetProcAddress("cuFrob", &address, CUDA_VERSION, 0, &status));
  EXPECT_EQ(status, CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND);
}

TEST_F(Driver, OccupancyIsThatOfAnH100) {
  int blocks = 0, processors = 0;
  EXPECT_OK(cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, affineKernel, 256, 40000));
  EXPECT_EQ(blocks, 5);
  size_t bytes = 0;
  EXPECT_OK(cuOccupancyAvailableDynamicSMemPerBlock(&bytes, affineKernel, 8, 256));
  EXPECT_OK(cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, affineKernel, 256, bytes));
  EXPECT_GE(blocks, 7);

  EXPECT_OK(cuDeviceGetAttribute(&processors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 0));
  CUdeviceptr data = 0;
  unsigned factor = 0;
  void* arguments[] = {&data, &factor};
  EXPECT_EQ(cuLaunchCooperativeKernel(affineKernel, 8 * processors + 1, 1, 1, 256, 1, 1, 0, nullptr,
                                      arguments),
            CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE);
}

}  // namespace
