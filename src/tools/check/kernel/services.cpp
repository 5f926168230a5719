// What a kernel asks of the device: memory from its heap, launches and textures.
#include "device/execution/services.h"
#include "device/execution/grid.h"
#include "device/execution/trap.h"
#include "support/language.h"
#include "tools/check/kernel/events.h"

namespace lockstep::check {
namespace {

using abi::BlockContext;

/// The site of the call that is about to allocate or free.
uint32_t callOf(const Block& block) { return block.waitingSite; }

/// Each piece becomes an allocation of its own, with a gap after it.
uint64_t allocate(const BlockContext* context, uint64_t bytes) {
  State& checker = state();
  const std::lock_guard deviceLock(checker.hardware.scheduler.mutex());
  const std::lock_guard lock(checker.mutex);
  device::Context& owner = device::gridOf(*context).context();
  const uint64_t limit = owner.limits[CU_LIMIT_MALLOC_HEAP_SIZE];
  bytes = std::max<uint64_t>(bytes, 1);
  if (bytes > limit - std::min(limit, checker.heapBytes)) return 0;
  try {
    Region& region = *checker.regions.at(allocateInternal(checker.hardware.memory, owner, bytes));
    const Block& block = checker.blockOf(context);
    region.kind = Region::Kind::Heap;
    region.isOwned = true;
    region.madeByKernel = block.sites().trailOf(callOf(block));
    region.site = &block.sites()[callOf(block)];
    std::fill_n(region.shadow.flags(region.range.begin), bytes, 0);
    checker.hardware.memory.find(region.range.begin)->isKernelHeap = true;
    checker.heapBytes += bytes;
    return region.range.begin;
  } catch (const std::bad_alloc&) {
    return 0;
  }
}

void release(const BlockContext* context, uint64_t address) {
  if (address == 0) return;
  State& checker = state();
  const std::lock_guard deviceLock(checker.hardware.scheduler.mutex());
  const std::lock_guard lock(checker.mutex);
  const Block& block = checker.blockOf(context);
  Region* region = checker.regions.at(address);
  if (auto finding = describeBadFree(region, address, Region::Kind::Heap, tr("free in a kernel")))
    return reportAt(block, callOf(block), Kind::InvalidFree, [&] { return *finding; });
  region->freedByKernel = block.sites().trailOf(callOf(block));
  checker.hardware.memory.free(address);
}

uint32_t launchKernel(const BlockContext* context, uint64_t kernel, uint64_t buffer, uint32_t gridX,
                      uint32_t gridY, uint32_t gridZ, uint32_t blockX, uint32_t blockY,
                      uint32_t blockZ, uint32_t sharedBytes, uint64_t stream) {
  constexpr uint64_t kTailLaunchStream = 3;
  state().blockOf(context);
  childIsTail = stream == kTailLaunchStream;
  return device::service::launchKernel(context, kernel, buffer, gridX, gridY, gridZ, blockX, blockY,
                                       blockZ, sharedBytes, stream);
}

/// Returns whether the kernel may go on.
bool checkTexture(const Block& block, uint32_t thread, uint32_t site, uint64_t handle) {
  State& checker = state();
  const std::lock_guard lock(checker.mutex);
  const device::Texture* texture = checker.hardware.textures.find(handle);
  if (texture == nullptr) {
    reportAt(block, site, Kind::ApiError, [&] {
      return Finding{
          {{},
           tr("{0} uses a texture or surface that was never created or has been destroyed",
              block.nameThread(thread))},
          tr("create it before its first use, and destroy it once, after its last")};
    });
    return !checker.findings.options().wants(Kind::ApiError);
  }
  const Region* region = checker.regionStoredAt(texture->levels[0].placement.start).first;
  if (region == nullptr) return true;
  region->noteRead(block.launch->producer);
  if (region->isLive) return true;
  reportAt(block, site, Kind::UseAfterFree, [&] {
    return Finding{
        {{},
         tr("{0} uses a texture or surface whose memory has been freed", block.nameThread(thread))},
        tr("free the memory only after the last kernel that uses the texture"),
        {region->end(), region->origin()}};
  });
  return false;
}

void usesTexture(const BlockContext* context, uint32_t firstThread, uint32_t lanes, uint32_t site,
                 const uint64_t* handles) {
  const Block& block = state().blockOf(context);
  std::optional<uint64_t> last;
  for (const uint32_t lane : SetBits(lanes)) {
    if (std::exchange(last, handles[lane]) == handles[lane]) continue;
    if (!checkTexture(block, firstThread + lane, site, handles[lane])) device::raiseTrap({});
  }
}

}  // namespace

void* findServiceEvent(std::string_view symbol) {
  return findAmong(symbol,
                   {{"lockstep_service_allocate", reinterpret_cast<void*>(allocate)},
                    {"lockstep_service_release", reinterpret_cast<void*>(release)},
                    {"lockstep_service_launchKernel", reinterpret_cast<void*>(launchKernel)},
                    LOCKSTEP_EVENT(usesTexture)});
}

}  // namespace lockstep::check
