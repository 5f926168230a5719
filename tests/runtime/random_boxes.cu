// Random 3-D copies among host memory, pitched memory and an array agree with plain loops.
#include <random>
#include <vector>

#include "expect.h"

constexpr size_t kWidth = 13, kHeight = 7, kDepth = 5, kRowBytes = kWidth * sizeof(short);
using Values = std::vector<short>;

struct Volume {
  cudaArray_t array;
  cudaPitchedPtr memory;
  Values model;
};

static void copy(const Volume& to, cudaPos toAt, const Volume& from, cudaPos fromAt,
                 cudaExtent extent) {
  if (!to.array) toAt.x *= sizeof(short);
  if (!from.array) fromAt.x *= sizeof(short);
  if (!to.array && !from.array) extent.width *= sizeof(short);
  const cudaMemcpy3DParms p = {from.array, fromAt,    from.memory, to.array,
                               toAt,       to.memory, extent,      cudaMemcpyDefault};
  OK(cudaMemcpy3D(&p));
}

static Volume onHost(Values& values) {
  return {nullptr, make_cudaPitchedPtr(values.data(), kRowBytes, kWidth, kHeight)};
}

static short& at(Values& values, cudaPos origin, size_t x, size_t y, size_t z) {
  return values[((origin.z + z) * kHeight + origin.y + y) * kWidth + origin.x + x];
}

int main() {
  std::mt19937 random(7);
  const cudaExtent whole = make_cudaExtent(kWidth, kHeight, kDepth);
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<short>();
  Values storage(kWidth * kHeight * kDepth), seen = storage;
  Volume volumes[4] = {onHost(storage)};
  OK(cudaMalloc3D(&volumes[1].memory, make_cudaExtent(kRowBytes, kHeight, kDepth)));
  OK(cudaMalloc3DArray(&volumes[2].array, &format, whole));
  OK(cudaMalloc3DArray(&volumes[3].array, &format, whole));
  for (Volume& volume : volumes) {
    for (size_t i = 0; i < storage.size(); i++) volume.model.push_back(random());
    copy(volume, {}, onHost(volume.model), {}, whole);
  }

  int rounds = 0;
  for (; rounds < 500; rounds++) {
    const size_t first = random() % 4;
    Volume &from = volumes[first], &to = volumes[(first + 1 + random() % 3) % 4];
    const cudaExtent box = {1 + random() % kWidth, 1 + random() % kHeight, 1 + random() % kDepth};
    const auto place = [&] {
      return cudaPos{random() % (kWidth - box.width + 1), random() % (kHeight - box.height + 1),
                     random() % (kDepth - box.depth + 1)};
    };
    const cudaPos fromAt = place(), toAt = place();
    copy(to, toAt, from, fromAt, box);
    for (size_t z = 0; z < box.depth; z++)
      for (size_t y = 0; y < box.height; y++)
        for (size_t x = 0; x < box.width; x++)
          at(to.model, toAt, x, y, z) = at(from.model, fromAt, x, y, z);
    copy(onHost(seen), {}, to, {}, whole);
    EXPECT(seen == to.model);
  }
  printf("%d copies\n", rounds);
}
