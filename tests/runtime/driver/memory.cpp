#include <algorithm>
#include <numeric>
#include <random>

#include "fixture.h"

namespace {

using testing::Each;
using testing::ElementsAre;

TEST_F(Driver, LargeCopiesAndFillsReachEveryByte) {
  const size_t words = 3'000'001;
  std::vector<unsigned> values(words);
  std::iota(values.begin(), values.end(), 1);
  const CUdeviceptr first = filled(words, 0), second = filled(words + 1, 0xabcdef01);
  EXPECT_OK(cuMemcpyHtoD(first, values.data(), words * 4));
  EXPECT_OK(cuMemcpyDtoD(second, first, words * 4));
  values.push_back(0xabcdef01);
  EXPECT_TRUE(read(second, words + 1) == values);

  EXPECT_OK(cuMemsetD16(second + 2, 0x1234, 2 * words));
  std::ranges::fill(values, 0x12341234);
  values.front() = 0x12340001;
  values.back() = 0xabcd1234;
  EXPECT_TRUE(read(second, words + 1) == values);
  EXPECT_EQ(cuMemsetD32(second + 2, 0, 1), CUDA_ERROR_INVALID_VALUE);
}

TEST_F(Driver, RandomBoxesAreCopiedAsLoopsWouldCopyThem) {
  constexpr size_t kSide = 64;
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): repeatable on purpose.
  std::vector<unsigned> source(kSide * kSide * kSide), expected(source.size());
  std::ranges::generate(source, std::ref(random));
  const CUdeviceptr target = filled(source.size(), 0);
  using Triple = std::array<size_t, 3>;
  for (int round = 0; round < 30; ++round) {
    Triple size, from, to;
    for (int axis = 0; axis < 3; ++axis) {
      size[axis] = 1 + random() % kSide;
      from[axis] = random() % (kSide - size[axis] + 1);
      to[axis] = random() % (kSide - size[axis] + 1);
    }
    const CUDA_MEMCPY3D copy = {.srcXInBytes = 4 * from[0],
                                .srcY = from[1],
                                .srcZ = from[2],
                                .srcMemoryType = CU_MEMORYTYPE_HOST,
                                .srcHost = source.data(),
                                .srcPitch = 4 * kSide,
                                .srcHeight = kSide,
                                .dstXInBytes = 4 * to[0],
                                .dstY = to[1],
                                .dstZ = to[2],
                                .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                                .dstDevice = target,
                                .dstPitch = 4 * kSide,
                                .dstHeight = kSide,
                                .WidthInBytes = 4 * size[0],
                                .Height = size[1],
                                .Depth = size[2]};
    EXPECT_OK(cuMemcpy3DAsync(&copy, nullptr));
    for (size_t row = 0; row < size[1] * size[2]; ++row) {
      const auto start = [&](Triple corner) {
        return ((corner[2] + row / size[1]) * kSide + corner[1] + row % size[1]) * kSide +
               corner[0];
      };
      std::copy_n(&source[start(from)], size[0], &expected[start(to)]);
    }
  }
  EXPECT_TRUE(read(target, expected.size()) == expected);
}

TEST_F(Driver, PageableMemoryMayBeReusedAsSoonAsTheCopyReturns) {
  unsigned* gate = nullptr;
  EXPECT_OK(cuMemAllocHost(reinterpret_cast<void**>(&gate), 4));
  *gate = 0;
  const CUdeviceptr data = filled(4, 0);
  CUstream stream = newStream();
  EXPECT_OK(await(reinterpret_cast<CUdeviceptr>(gate), stream));
  std::vector<unsigned> values = {1, 2, 3, 4};
  EXPECT_OK(cuMemcpyHtoDAsync(data, values.data(), 16, stream));
  std::ranges::fill(values, 0);
  __atomic_store_n(gate, 1, __ATOMIC_RELEASE);
  EXPECT_THAT(read(data, 4), ElementsAre(1, 2, 3, 4));
}

TEST_F(Driver, KernelsUseRegisteredMemoryBesideDeviceMemory) {
  std::vector<unsigned> host(4, 3);
  const CUdeviceptr device = filled(4, 2);
  EXPECT_OK(cuMemHostRegister(host.data(), 16, CU_MEMHOSTREGISTER_DEVICEMAP));
  EXPECT_OK(affine(reinterpret_cast<CUdeviceptr>(host.data()), 10));
  EXPECT_OK(affine(device, 10));
  EXPECT_THAT(read(device, 4), ElementsAre(20, 21, 22, 23));
  EXPECT_THAT(host, ElementsAre(30, 31, 32, 33));
  EXPECT_OK(cuMemHostUnregister(host.data()));
}

TEST_F(Driver, OnePieceOfPhysicalMemoryAppearsAtTwoAddresses) {
  const CUmemAllocationProp properties = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                          .location = {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
  size_t bytes = 0;
  CUdeviceptr base = 0;
  CUmemGenericAllocationHandle pages = 0;
  EXPECT_OK(cuMemGetAllocationGranularity(&bytes, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
  EXPECT_EQ(cuMemCreate(&pages, bytes + 1, &properties, 0), CUDA_ERROR_INVALID_VALUE);
  EXPECT_OK(cuMemCreate(&pages, bytes, &properties, 0));
  EXPECT_OK(cuMemAddressReserve(&base, 2 * bytes, 0, 0, 0));
  EXPECT_OK(cuMemMap(base, bytes, 0, pages, 0));
  EXPECT_OK(cuMemMap(base + bytes, bytes, 0, pages, 0));
  EXPECT_OK(cuMemRelease(pages));
  EXPECT_EQ(cuMemsetD32(base, 1, 1), CUDA_ERROR_INVALID_VALUE);

  const CUmemAccessDesc access = {properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  EXPECT_OK(cuMemSetAccess(base, 2 * bytes, &access, 1));
  EXPECT_OK(cuMemsetD32(base, 4, bytes / 4));
  EXPECT_OK(affine(base, 2));
  EXPECT_THAT(read(base + bytes - 4, 4), ElementsAre(4, 8, 9, 10));
  EXPECT_EQ(cuMemAddressFree(base, 2 * bytes), CUDA_ERROR_INVALID_VALUE);
  EXPECT_OK(cuMemUnmap(base, 2 * bytes));
  EXPECT_OK(cuMemAddressFree(base, 2 * bytes));
}

TEST_F(Driver, StreamOrderedMemoryIsReusedInALongLoop) {
  constexpr size_t kBytes = 32 << 20;
  CUstream stream = newStream();
  CUmemoryPool pool = nullptr;
  const CUmemPoolProps properties = {.allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
                                     .location = {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
  EXPECT_OK(cuMemPoolCreate(&pool, &properties));
  for (int round = 0; round < 30; ++round) {
    CUdeviceptr data = 0;
    EXPECT_OK(cuMemAllocFromPoolAsync(&data, kBytes, pool, stream));
    EXPECT_OK(cuMemsetD8Async(data, 1, kBytes, stream));
    EXPECT_OK(cuMemFreeAsync(data, stream));
  }
  EXPECT_OK(cuStreamSynchronize(stream));
  cuuint64_t peak = 0;
  EXPECT_OK(cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_USED_MEM_HIGH, &peak));
  EXPECT_LE(peak, 4 * kBytes);
  EXPECT_OK(cuMemPoolDestroy(pool));
}

TEST_F(Driver, RunningOutOfMemoryIsNotSticky) {
  size_t total = 0;
  CUdeviceptr data = 0;
  EXPECT_OK(cuMemGetInfo(nullptr, &total));
  EXPECT_EQ(cuMemAlloc(&data, total + 1), CUDA_ERROR_OUT_OF_MEMORY);
  EXPECT_THAT(read(filled(3, 6), 3), Each(6));
}

}  // namespace
