// The generator is SplitMix64, whose state is one counter. That lies in the program's device
// memory, so a graph draws a new mask at each launch.
#include "libs/cudnn/layers.h"

namespace lockstep::libs::dnn {
namespace {

constexpr uint64_t kGoldenStep = 0x9e3779b97f4a7c15;
constexpr Int kBitsInByte = 8;

double uniformAt(uint64_t state) {
  state = (state ^ state >> 30) * 0xbf58476d1ce4e5b9;
  state = (state ^ state >> 27) * 0x94d049bb133111eb;
  return static_cast<double>((state ^ state >> 31) >> 11) * 0x1p-53;
}

}  // namespace

size_t maskBytesOf(const Tensor& x) { return piecesOf(x.count(), kBitsInByte); }

void drop(const Call& call, const cudnnDropoutStruct& how, const Operand& x, const Operand& y,
          Opaque mask, bool draws) {
  call.expectAlike({x, y});
  call.expectValid(how.states != nullptr || !draws, "states");
  call.expectWorkspace(mask.bytes, maskBytesOf(x), CUDNN_STATUS_BAD_PARAM);
  mask = {mask.name, mask.data, maskBytesOf(x), draws ? Use::Write : Use::Read};
  const Opaque states = {"states", how.states, draws ? sizeof(uint64_t) : 0, Use::Update};
  call.compute({{x}, {y}, {mask, states}}, [=, count = x.count()]<class T>(const Arrays<T>& it) {
    auto* bits = reinterpret_cast<uint8_t*>(it[2]);
    auto* state = reinterpret_cast<uint64_t*>(it[3]);
    const T scale = 1 / (1 - T(how.share));
    shareItems(it.crew, mask.bytes, 4 * kBitsInByte, [&](Int byte) {
      if (draws) bits[byte] = 0;
      for (Int i = byte * kBitsInByte; i < std::min((byte + 1) * kBitsInByte, count); ++i) {
        if (draws)
          bits[byte] |= (uniformAt(*state + (i + 1) * kGoldenStep) >= how.share) << i % kBitsInByte;
        it[1][i] = (bits[byte] >> i % kBitsInByte & 1) != 0 ? it[0][i] * scale : 0;
      }
    });
    if (draws) *state += count * kGoldenStep;
  });
}

}  // namespace lockstep::libs::dnn

using namespace lockstep::libs;

void cudnnDropoutStruct::set(const dnn::Call& call, float dropout, dnn::Opaque memory,
                             uint64_t newSeed, bool seeds) {
  call.expectValid(dropout >= 0 && dropout <= 1, "dropout");
  share = dropout;
  if (memory.data == nullptr) return;
  call.expectWorkspace(memory.bytes, dnn::kDropoutStateBytes, CUDNN_STATUS_BAD_PARAM);
  states = memory.data;
  seed = newSeed;
  if (!seeds) return;
  call.issue([memory, newSeed](const Reach& reach) -> Job {
    const Matrix words =
        reach.map(vectorAt(memory.name, {memory.data, CUDA_R_64I}, memory.bytes / sizeof(uint64_t)),
                  Use::Write);
    return [=](const Crew&) { *words.as<uint64_t>() = newSeed; };
  });
}
