#include "tools/check/state/state.h"

namespace lockstep::check {

void State::switchTo(Block& block) {
  const std::lock_guard lock(mutex);
  Launch& next = *block.launch;
  // A window is for one launch, and a new block may have taken the place of the running one.
  if (clock.now() != 0 && clock.ownerAt(clock.now()).launch != next.number) ++generation;
  running = &block;
  block.resumedAt = clock.handTo({next.number, block.number});
  if (next.horizon != 0) return;
  next.horizon = std::min(streams.beginKernel(next.stamp, next.past, clock.now()), next.launchedAt);
}

std::pair<Region*, uint64_t> State::regionStoredAt(const std::byte* storage) {
  auto address = reinterpret_cast<uint64_t>(storage);
  if (regions.at(address) == nullptr) address -= hardware.memory.space().storageOffset();
  return {regions.at(address), address};
}

}  // namespace lockstep::check
