// The services for mbarriers, bulk copies and wgmma.
#include <bit>
#include <cstring>

#include "device/execution/cluster.h"
#include "device/execution/services.h"
#include "device/units/product.h"
#include "support/catalogue.h"

namespace lockstep::device {
namespace {

using abi::BlockContext;

[[noreturn]] void refuse(const char* what, uint64_t pc, std::optional<uint32_t> thread,
                         CUresult result = CUDA_ERROR_ILLEGAL_INSTRUCTION) {
  raiseTrap({.result = result, .what = what, .pc = pc, .thread = thread});
}

[[noreturn]] void raiseFault(const BlockContext& block, abi::Fault fault, uint64_t address,
                             uint64_t pc) {
  Trap trap = trapFor(block, fault, address);
  trap.pc = pc;
  raiseTrap(trap);
}

/// The vector schedule has no Cluster, so its blocks reach only their own memory.
Cluster::Place placeInCluster(const BlockContext& block, uint64_t address, uint64_t pc) {
  const uint64_t distance = storageAt(block, address) - block.shared;
  if (distance < block.sharedLimit) return {block.rank, static_cast<uint32_t>(distance)};
  const Cluster* cluster = ownerOf(block).cluster;
  const auto place = cluster != nullptr ? cluster->find(storageAt(block, address)) : std::nullopt;
  if (!place) raiseFault(block, abi::Fault::PastShared, distance, pc);
  return *place;
}

Cluster::Place placeOfBarrier(const BlockContext& block, uint64_t address, uint64_t pc) {
  if (address % sizeof(abi::MemoryBarrier) != 0)
    raiseFault(block, abi::Fault::Misaligned, address, pc);
  return placeInCluster(block, address, pc);
}

uint64_t beginBulkCopy(const BlockContext& block, BulkCopy& copy, uint64_t shared,
                       uint64_t barrier) {
  Cluster& cluster = *ownerOf(block).cluster;
  const Cluster::Place target = placeInCluster(block, shared, copy.pc);
  copy.offset = target.offset;
  if (!copy.kind.isMulticast) copy.blocks = 1U << target.rank;
  if (copy.blocks >> cluster.blocks.size() != 0)
    refuse(N_("sent a bulk copy to a block that its cluster does not have"), copy.pc, copy.thread);
  if (!copy.kind.isStore) {
    const Cluster::Place counter = placeOfBarrier(block, barrier, copy.pc);
    if (counter.rank != target.rank)
      refuse(N_("gave a bulk copy an mbarrier that is not in the block that it fills"), copy.pc,
             copy.thread);
    copy.barrier = counter.offset;
  }
  if (const auto [what, isMisaligned] = copy.findMistake(); what != nullptr)
    refuse(what, copy.pc, copy.thread,
           isMisaligned ? CUDA_ERROR_MISALIGNED_ADDRESS : CUDA_ERROR_ILLEGAL_INSTRUCTION);
  if (copy.offset + copy.extent() > block.sharedLimit)
    raiseFault(block, abi::Fault::PastShared, copy.offset + copy.extent() - 1, copy.pc);
  return reinterpret_cast<uint64_t>(&cluster.begin(copy));
}

}  // namespace

uint64_t service::signalBarrier(const BlockContext* block, uint64_t barrier, uint32_t arrivals,
                                uint32_t dropped, int32_t bytes) {
  const Cluster::Place place = placeOfBarrier(*block, barrier, LOCKSTEP_CALLER);
  auto& state = *reinterpret_cast<abi::MemoryBarrier*>(storageAt(*block, barrier));
  Cluster* cluster = ownerOf(*block).cluster;
  if (cluster != nullptr && state.missing == 0 && arrivals != 0) cluster->endPhase(place);
  const abi::MemoryBarrier before = state;
  if (arrivals > before.missing)
    refuse(N_("arrived at an mbarrier more often than its phase expects; is its count right, and "
              "was it initialised?"),
           LOCKSTEP_CALLER, {}, CUDA_ERROR_LAUNCH_FAILED);
  if (arrivals != 0 || bytes != 0) state.signal(arrivals, dropped, bytes);
  if (cluster != nullptr) cluster->hasAdvanced |= state.parity != before.parity;
  return std::bit_cast<uint64_t>(before);
}

void service::awaitBarrier(const BlockContext* block, uint64_t barrier) {
  Cluster* cluster = ownerOf(*block).cluster;
  if (cluster == nullptr) return;
  const Cluster::Place place = placeOfBarrier(*block, barrier, LOCKSTEP_CALLER);
  if (cluster->barrierAt(place).missing == 0) cluster->endPhase(place);
  cluster->noteWait(place);
}

uint64_t service::copyBytes(const BlockContext* block, uint32_t thread, uint32_t kind,
                            uint64_t shared, uint64_t barrier, uint32_t blocks, uint64_t other,
                            uint32_t bytes) {
  BulkCopy copy = {std::bit_cast<abi::CopyKind>(kind), thread, block->rank, blocks};
  copy.pc = LOCKSTEP_CALLER;
  // A debugger's kernels know shared memory by the host's addresses.
  if (const std::byte* storage = storageAt(*block, other); ownerOf(*block).cluster->find(storage))
    other = reinterpret_cast<uint64_t>(storage) - block->storageOffset;
  copy.map = {.address = other, .element = copy.kind.element};
  if (bytes % kPieceBytes != 0) copy.map.element = abi::TensorMap::Element::U8;
  copy.map.sizes[0] = copy.map.box[0] = bytes / copy.map.elementBytes();
  return beginBulkCopy(*block, copy, shared, barrier);
}

uint64_t service::copyTensor(const BlockContext* block, uint32_t thread, uint32_t kind,
                             uint64_t shared, uint64_t barrier, uint32_t blocks, uint64_t map,
                             uint64_t offsets, int32_t c0, int32_t c1, int32_t c2, int32_t c3,
                             int32_t c4) {
  BulkCopy copy = {std::bit_cast<abi::CopyKind>(kind), thread, block->rank, blocks};
  copy.pc = LOCKSTEP_CALLER;
  copy.coordinates = {c0, c1, c2, c3, c4};
  std::memcpy(copy.imageOffsets.data(), &offsets, sizeof copy.imageOffsets);
  const std::byte* storage = storageAt(*block, map);
  const bool isLocal =
      storage >= block->frame && storage < block->frame + gridOf(*block).frameBytes();
  if (isLocal || ownerOf(*block).cluster->find(storage) || map % abi::kTensorMapAlignment != 0) {
    refuse(N_("gave a bulk copy a tensor map that is not in a __grid_constant__ parameter, in "
              "__constant__ or in global memory, aligned to 64 bytes"),
           copy.pc, thread, CUDA_ERROR_ILLEGAL_ADDRESS);
  }
  if (auto trap = runGuarded([&] { std::memcpy(&copy.map, storage, sizeof copy.map); })) {
    trap->pc = copy.pc;
    raiseTrap(*trap);
  }
  return beginBulkCopy(*block, copy, shared, barrier);
}

void service::commitStores(const BlockContext* block, uint32_t thread) {
  ownerOf(*block).cluster->commitStores(block->rank, thread);
}

void service::awaitStores(const BlockContext* block, uint32_t thread, uint32_t remainingGroups) {
  ownerOf(*block).cluster->awaitStores(block->rank, thread, remainingGroups);
}

void service::multiply(const BlockContext* block, uint32_t firstThread, uint32_t lanes,
                       uint32_t kind, const uint64_t* left, const uint64_t* right, uint32_t adds) {
  if (lanes == 0) return;
  const uint64_t pc = LOCKSTEP_CALLER;
  const uint32_t leader = std::countr_zero(lanes);
  const Product product(std::bit_cast<abi::ProductKind>(kind), firstThread, left[leader],
                        right[leader]);
  if ((product.kind.isLeftInRegisters && lanes != ~0U) ||
      (firstThread | (abi::kWarpgroupSize - 1)) >= gridOf(*block).launch().block.volume())
    refuse(N_("came to a wgmma without all 128 threads of its warpgroup"), pc,
           firstThread + leader);
  product.forEachFactor([&](const SharedFactor& factor, uint32_t, uint32_t lastTile) {
    const uint32_t last = factor.offsetOf(lastTile, 1, SharedFactor::kTileLines - 1);
    if (last >= block->sharedLimit) raiseFault(*block, abi::Fault::PastShared, last, pc);
  });
  product.perform(block->shared, reinterpret_cast<abi::GeneralFrame*>(block->frame)->fragments,
                  (adds >> leader & 1) != 0);
}

}  // namespace lockstep::device
