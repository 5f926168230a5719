// The driver API's tests use only -lcuda, so with LOCKSTEP_DEVICE=gpu they question a real driver.
#pragma once

#include <cuda.h>
#include <gmock/gmock.h>

#include <vector>

#define EXPECT_OK(call) EXPECT_EQ(call, CUDA_SUCCESS)

/// `affine` sets element i of its grid to `element * factor + i`. `await` spins until a word is
/// set.
constexpr const char* kPtx = R"(
.version 7.0
.target sm_70
.address_size 64
.visible .global .align 4 .u32 seed = 7;
.visible .entry affine(.param .u64 data, .param .u32 factor) {
  .reg .b32 %r<7>;
  .reg .b64 %rd<4>;
  ld.param.u64 %rd1, [data];
  ld.param.u32 %r1, [factor];
  mov.u32 %r2, %ctaid.x;
  mov.u32 %r3, %ntid.x;
  mov.u32 %r4, %tid.x;
  mad.lo.u32 %r5, %r2, %r3, %r4;
  mul.wide.u32 %rd2, %r5, 4;
  add.u64 %rd3, %rd1, %rd2;
  ld.global.u32 %r6, [%rd3];
  mad.lo.u32 %r6, %r6, %r1, %r5;
  st.global.u32 [%rd3], %r6;
  ret;
}
.visible .entry await(.param .u64 word) {
  .reg .pred %p;
  .reg .b32 %r;
  .reg .b64 %rd;
  ld.param.u64 %rd, [word];
AGAIN:
  ld.volatile.global.u32 %r, [%rd];
  setp.eq.u32 %p, %r, 0;
  @%p bra AGAIN;
  ret;
}
)";

/// Each test has a context of its own, whose end frees what the test made.
class Driver : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(cuInit(0), CUDA_SUCCESS);
    ASSERT_EQ(cuCtxCreate(&context, 0, 0), CUDA_SUCCESS);
    ASSERT_EQ(cuModuleLoadData(&module, kPtx), CUDA_SUCCESS);
    EXPECT_OK(cuModuleGetFunction(&affineKernel, module, "affine"));
    EXPECT_OK(cuModuleGetFunction(&awaitKernel, module, "await"));
  }

  void TearDown() override { EXPECT_OK(cuCtxDestroy(context)); }

  static CUdeviceptr filled(size_t words, unsigned value) {
    CUdeviceptr data = 0;
    EXPECT_OK(cuMemAlloc(&data, words * sizeof value));
    EXPECT_OK(cuMemsetD32(data, value, words));
    EXPECT_OK(cuCtxSynchronize());
    return data;
  }

  static std::vector<unsigned> read(CUdeviceptr data, size_t words) {
    std::vector<unsigned> values(words);
    EXPECT_OK(cuMemcpyDtoH(values.data(), data, words * sizeof(unsigned)));
    return values;
  }

  static CUstream newStream(unsigned flags = CU_STREAM_DEFAULT) {
    CUstream stream = nullptr;
    EXPECT_OK(cuStreamCreate(&stream, flags));
    return stream;
  }

  /// In blocks of four threads.
  CUresult affine(CUdeviceptr data, unsigned factor, CUstream stream = nullptr,
                  unsigned blocks = 1) {
    void* arguments[] = {&data, &factor};
    return cuLaunchKernel(affineKernel, blocks, 1, 1, 4, 1, 1, 0, stream, arguments, nullptr);
  }

  CUresult await(CUdeviceptr word, CUstream stream) {
    void* arguments[] = {&word};
    return cuLaunchKernel(awaitKernel, 1, 1, 1, 1, 1, 1, 0, stream, arguments, nullptr);
  }

  CUcontext context = nullptr;
  CUmodule module = nullptr;
  CUfunction affineKernel = nullptr, awaitKernel = nullptr;
};
