// Bulk copies and wgmma use shared memory long after their instructions. This checks those uses
// against each other, and against the threads' own.
#include <cstring>

#include "device/units/product.h"
#include "ptx/instructions.h"
#include "support/language.h"
#include "tools/check/kernel/events.h"

namespace lockstep::check {
namespace {

using abi::BlockContext;
using device::kPieceBytes;
using Piece = ClusterOrder::Piece;

/// One instruction's use of one block's shared memory.
struct SharedUse {
  Block &block, &home;
  uint32_t thread, site;
  const char* verb;  ///< With {0} for the thread and {1} for the place.
  const Knowledge& known = block.knowledgeOf(thread);

  void checkAgainstAsync(uint32_t offset, bool writes) const {
    const Piece& piece = pieceAt(offset);
    if (!known.includes(piece.write)) {
      reportDeed(offset, piece.write, N_("{0}, but a bulk copy to there may not have ended"),
                 writes ? N_("wait until the tile has arrived and been used before you fill it "
                             "again, as with a second mbarrier for each stage")
                        : N_("first wait for the phase of the copy's mbarrier: the parity starts "
                             "at 0, and flips with each use of that barrier"));
    }
    if (!writes) return;
    for (const Deed& read : piece.reads) {
      if (known.includes(read)) continue;
      if (opcodeAt(read.site) == ptx::Opcode::Wgmma) {
        reportDeed(offset, read, N_("{0}, but a wgmma may still be reading it"),
                   N_("give the buffer back only after wgmma.wait_group has waited for that "
                      "product, and wait for that before you fill it"));
      } else {
        reportDeed(offset, read, N_("{0}, but a bulk copy may still be reading it"),
                   N_("wait for that copy first, with cp.async.bulk.commit_group and "
                      "cp.async.bulk.wait_group.read, and then a barrier"));
      }
    }
  }

  void read(uint32_t offset, const Deed& deed) const {
    checkAgainstAsync(offset, false);
    const Shadow& shadow = home.sharedShadow;
    for (uint32_t word = offset / kWordBytes; word < (offset + kPieceBytes) / kWordBytes; ++word) {
      const Record store = shadow.get(Slot::Store, word);
      if (store.time < home.beganAt) continue;
      if ((*shadow.flags(home.shared.begin + uint64_t{word} * kWordBytes) & kInFlight) != 0) {
        reportRecord(
            offset, store, N_("{0}, but an asynchronous copy may not have arrived there"),
            N_("wait for the copy first, with __pipeline_wait_prior or cp.async.wait_group, and "
               "then call __syncthreads() if another thread began it"));
      } else if (checkOrder(offset, store)) {
        checkFence(offset, store);
      }
    }
    auto& reads = pieceAt(offset).reads;
    const auto isSpare = [&](const Deed& old) {
      return old.agent == deed.agent || known.includes(old);
    };
    auto* slot = std::ranges::find_if(reads, isSpare);
    (slot != reads.end() ? *slot : reads.back()) = deed;
  }

  void write(uint32_t offset, const Deed& deed, uint32_t unwritten) const {
    Piece& piece = pieceAt(offset);
    // Several copies may add to one place in one phase.
    if (piece.write.agent != deed.agent || piece.write.count != deed.count)
      checkAgainstAsync(offset, true);
    piece = {deed};
    const Shadow& shadow = home.sharedShadow;
    for (uint32_t word = offset / kWordBytes; word < (offset + kPieceBytes) / kWordBytes; ++word) {
      for (const Slot slot : kSlots) {
        if (shadow.times(slot)[word] < home.beganAt) continue;
        checkOrder(offset, shadow.get(slot, word));
        shadow.set(slot, word, {});
      }
    }
    uint8_t* flags = shadow.flags(home.shared.begin + offset);
    for (uint32_t i = 0; i < kPieceBytes; ++i) flags[i] = ~unwritten >> i & kWritten;
  }

  uint32_t unwrittenAt(uint32_t offset) const {
    const uint8_t* flags = home.sharedShadow.flags(home.shared.begin + offset);
    uint32_t missing = 0;
    for (uint32_t i = 0; i < kPieceBytes; ++i) missing |= (~flags[i] & kWritten) << i;
    return missing;
  }

  /// The device allows a little more than the block has asked for.
  bool fits(uint64_t offset) const {
    if (offset + kPieceBytes <= home.shared.bytes) return true;
    reportAt(block, site, Kind::OutOfBounds, [&] {
      return Finding{
          {{}, tr("{0}, but shared memory has only {1} bytes", action(offset), home.shared.bytes)},
          tr("check the index, and the launch's third argument, which counts bytes")};
    });
    return false;
  }

 private:
  Piece& pieceAt(uint32_t offset) const {
    std::vector<Piece>& pieces = home.cluster->members[home.rank].pieces;
    if (pieces.empty()) pieces.resize(home.shared.bytes / kPieceBytes + 1);
    return pieces[offset / kPieceBytes];
  }

  ptx::Opcode opcodeAt(uint32_t other) const {
    return block.sites()[other].instruction->mnemonic->opcode;
  }

  const Block& makerOf(const Record& record) const {
    if (!home.isVisited()) return home;
    const auto rank = home.rankOf(state().clock.ownerAt(record.time).block);
    return *home.cluster->members[rank.value_or(home.rank)].block;
  }

  bool checkOrder(uint32_t offset, const Record& record) const {
    const uint32_t warp = makerOf(record).warpInCluster(record.thread());
    if (warp == block.warpInCluster(thread) || record.time < known.of(warp)) return true;
    reportRecord(offset, record, N_("{0}, but another thread may use it at the same time"),
                 N_("put a barrier between the two: __syncthreads(), or an mbarrier at which the "
                    "other thread arrives when it is done"));
    return false;
  }

  /// A GPU needs no fence after cp.async, and CUTLASS has none there.
  void checkFence(uint32_t offset, const Record& store) const {
    const uint32_t warp = makerOf(store).warpInCluster(store.thread());
    if (store.time < known.of(block.cluster->fencedAgent(warp)) ||
        opcodeAt(block.kernel().siteOf(store)) == ptx::Opcode::Cp)
      return;
    reportRecord(offset, store, N_("{0}, but may not see what a thread has stored there"),
                 N_("bulk copies and wgmma have their own way to shared memory: put "
                    "fence.proxy.async after the stores, before the barrier"));
  }

  std::string action(uint32_t offset) const {
    const std::string place = home.nameShared(home.shared.begin + offset);
    return tr(verb, block.nameThread(thread),
              &home == &block ? place : tr("{0} in the block of rank {1}", place, home.rank));
  }

  void reportDeed(uint32_t offset, const Deed& deed, const char* fault, const char* advice) const {
    reportAt(block, site, Kind::Race, [&] {
      const std::string other = block.cluster->members[deed.rank].block->nameThread(deed.thread);
      return Finding{{{}, tr(fault, action(offset))},
                     tr(advice),
                     {{block.sites().trailOf(deed.site), tr("{0} begins that here", other)}}};
    });
  }

  void reportRecord(uint32_t offset, const Record& record, const char* fault,
                    const char* advice) const {
    reportAt(block, site, Kind::Race, [&] {
      const Note other = {
          block.sites().trailOf(block.kernel().siteOf(record)),
          tr(writes(record.touch()) ? N_("{0} writes it here") : N_("{0} reads it here"),
             makerOf(record).nameThread(record.thread()))};
      return Finding{{{}, tr(fault, action(offset))}, tr(advice), {other}};
    });
  }
};

Deed joinGroup(const Block& block, ClusterOrder::Groups& groups, uint32_t thread, uint32_t site) {
  groups.lastUsed = groups.committed + 1;
  return {groups.agent, groups.lastUsed, site, static_cast<uint16_t>(block.rank),
          static_cast<uint16_t>(thread)};
}

/// The end of a copy in global memory counts as its thread's own access.
class GlobalEnd {
 public:
  GlobalEnd(const Block& block, const device::BulkCopy& copy, uint32_t site)
      : block_(block), copy_(copy), site_(site) {}

  /// `value` and `unwritten` are those of a store. Returns the unwritten bytes of a load.
  uint32_t access(uint64_t address, uint32_t bytes, const std::byte* value, uint32_t unwritten) {
    const bool reduces = copy_.kind.operation != abi::CopyKind::Operation::Copy;
    const Touch touch = reduces ? Touch::Atomic : copy_.kind.isStore ? Touch::Write : Touch::Read;
    const uint32_t lane = copy_.thread % abi::kWarpSize,
                   step = bytes == kPieceBytes ? bytes : copy_.map.elementBytes();
    uint32_t found = 0;
    for (uint32_t done = 0; done < bytes; done += step) {
      WarpAccess warp = {copy_.thread - lane, 1U << lane, site_, step, touch, addresses_};
      addresses_[lane] = address + done;
      masks_[lane] = 0;
      if (touch == Touch::Write) {
        uint64_t words[2] = {};
        std::memcpy(words, value + done, step);
        low_[lane] = words[0], high_[lane] = words[1];
        masks_[lane] = unwritten >> done & ((1U << step) - 1);
        warp.low = low_, warp.high = high_, warp.unwritten = masks_;
      }
      checkAccess(block_.context, WarpAccess(warp), touch == Touch::Write ? nullptr : masks_);
      found |= masks_[lane] << done;
    }
    return found;
  }

 private:
  const Block& block_;
  const device::BulkCopy& copy_;
  const uint32_t site_;
  uint64_t addresses_[abi::kWarpSize] = {}, low_[abi::kWarpSize] = {}, high_[abi::kWarpSize] = {};
  uint32_t masks_[abi::kWarpSize] = {};
};

void checkCopy(Block& block, Block& home, const device::BulkCopy& copy, uint32_t site) {
  const SharedUse source = {block, block, copy.thread, site, N_("{0} begins a bulk copy from {1}")};
  const SharedUse target = {block, home, copy.thread, site, N_("{0} begins a bulk copy to {1}")};
  checkHasNotEnded(block, copy.thread, site, home);
  const Deed deed =
      copy.kind.isStore
          ? joinGroup(block, block.cluster->storesOf(block.rank, copy.thread), copy.thread, site)
          : countCopy(block, home.shared.begin + copy.barrier,
                      {.site = site,
                       .rank = static_cast<uint16_t>(block.rank),
                       .thread = static_cast<uint16_t>(copy.thread)},
                      copy.bytes());
  GlobalEnd global(block, copy, site);
  copy.forEachRow([&](const device::BulkCopy::Row& row) {
    for (uint32_t done = 0; done < row.bytes; done += kPieceBytes) {
      const uint32_t offset = device::swizzled(row.offset + done, copy.map.swizzle),
                     bytes = row.bytesInside(done);
      const uint64_t address = row.address + done;
      if (!(copy.kind.isStore ? source : target).fits(offset)) return;
      if (copy.kind.isStore) {
        if (bytes != 0) source.read(offset, deed);
        global.access(address, bytes, block.context->shared + offset, source.unwrittenAt(offset));
      } else if (block.shared.contains(Range{address, kPieceBytes})) {
        source.read(address - block.shared.begin, deed);
        target.write(offset, deed, source.unwrittenAt(address - block.shared.begin));
      } else {
        target.write(offset, deed, global.access(address, bytes, nullptr, 0));
      }
    }
  });
}

bool storeAlike(const device::BulkCopy& a, const device::BulkCopy& b) {
  return a.kind.isStore && a.offset == b.offset && a.map.address == b.map.address &&
         a.coordinates == b.coordinates && a.bytes() == b.bytes();
}

void bulkCopyBegins(const BlockContext* context, uint32_t, uint32_t lanes, uint32_t site,
                    const device::BulkCopy* const* copies) {
  Block& block = state().blockOf(context);
  for (const uint32_t lane : SetBits(lanes)) {
    // CUTLASS lets all the lanes of a warp store one tile.
    if (const uint32_t first = std::countr_zero(lanes);
        lane != first && storeAlike(*copies[first], *copies[lane]))
      continue;
    for (const uint32_t rank : SetBits(copies[lane]->blocks))
      checkCopy(block, *block.cluster->members[rank].block, *copies[lane], site);
  }
}

void productBegins(const BlockContext* context, uint32_t firstThread, uint32_t lanes, uint32_t site,
                   uint32_t kind, const uint64_t* left, const uint64_t* right) {
  if (lanes == 0) return;
  Block& block = state().blockOf(context);
  const uint32_t leader = std::countr_zero(lanes), thread = firstThread + leader;
  const device::Product product(std::bit_cast<abi::ProductKind>(kind), thread, left[leader],
                                right[leader]);
  const Deed deed =
      joinGroup(block, block.cluster->productsOf(block.warpInCluster(thread)), thread, site);
  const SharedUse use = {block, block, thread, site, N_("{0} begins a wgmma that reads {1}")};
  product.forEachFactor(
      [&](const device::SharedFactor& factor, uint32_t firstTile, uint32_t lastTile) {
        constexpr uint32_t kLines = device::SharedFactor::kTileLines;
        for (uint32_t line = firstTile * kLines; line < (lastTile + 1) * kLines; ++line) {
          for (const uint32_t half : {0, 1}) {
            const uint32_t offset = factor.offsetOf(line / kLines, half, line % kLines);
            if (use.fits(offset)) use.read(offset, deed);
          }
        }
      });
}

/// Those of the warp's products, or of each lane's bulk stores.
void forEachGroups(Block& block, uint32_t firstThread, uint32_t lanes, bool ofProducts,
                   const auto& visit) {
  if (ofProducts && lanes != 0) visit(block.cluster->productsOf(block.warpInCluster(firstThread)));
  for (const uint32_t lane : SetBits(ofProducts ? 0 : lanes))
    visit(block.cluster->storesOf(block.rank, firstThread + lane));
}

void commitGroup(const BlockContext* context, uint32_t firstThread, uint32_t lanes,
                 uint32_t ofProducts) {
  forEachGroups(state().blockOf(context), firstThread, lanes, ofProducts != 0,
                [](ClusterOrder::Groups& groups) { ++groups.committed; });
}

void awaitGroups(const BlockContext* context, uint32_t firstThread, uint32_t lanes,
                 uint32_t ofProducts, uint32_t remaining) {
  Block& block = state().blockOf(context);
  forEachGroups(
      block, firstThread, lanes, ofProducts != 0, [&](const ClusterOrder::Groups& groups) {
        if (groups.lastUsed != 0 && groups.committed > remaining)
          block.knowledgeOf(firstThread).learn(groups.agent, groups.committed - remaining);
      });
}

void fenceProxy(const BlockContext* context, uint32_t firstThread, uint32_t lanes) {
  const Block& block = state().blockOf(context);
  if (block.cluster && lanes != 0)
    block.cluster->fenceProxy(block.warpInCluster(firstThread), state().clock.tick());
}

/// For the instructions that findEarlyUses finds.
void usesSums(const BlockContext* context, uint32_t firstThread, uint32_t lanes, uint32_t site,
              uint32_t product) {
  const Block& block = state().blockOf(context);
  const ClusterOrder::Groups& groups = block.cluster->productsOf(block.warpInCluster(firstThread));
  if (lanes == 0 || block.knowledgeOf(firstThread).of(groups.agent) >= groups.lastUsed) return;
  reportAt(block, site, Kind::Race, [&] {
    return Finding{{{},
                    tr("{0} uses the sums of a wgmma that may still be running",
                       block.nameThread(firstThread + std::countr_zero(lanes)))},
                   tr("call wgmma.commit_group and wgmma.wait_group first, and name the sums as "
                      "operands of the wait's asm, so that the compiler keeps the order"),
                   {{block.sites().trailOf(product), tr("the wgmma begins here")}}};
  });
}

}  // namespace

void checkAgainstAsync(Block& block, const WarpAccess& access) {
  for (const uint32_t lane : SetBits(access.lanes)) {
    Block* home = block.homeOf({access.addresses[lane], access.bytes});
    if (home == nullptr) continue;
    const uint32_t thread = access.firstThread + lane;
    if (home != &block) checkVisit(block, thread, access.site, *home);
    const SharedUse use = {block, *home, thread, access.site,
                           writes(access.touch) ? N_("{0} writes {1}") : N_("{0} reads {1}")};
    use.checkAgainstAsync(access.addresses[lane] - home->shared.begin, writes(access.touch));
  }
}

void* findAsyncEvent(std::string_view symbol) {
  return findAmong(symbol, {LOCKSTEP_EVENT(bulkCopyBegins), LOCKSTEP_EVENT(productBegins),
                            LOCKSTEP_EVENT(commitGroup), LOCKSTEP_EVENT(awaitGroups),
                            LOCKSTEP_EVENT(fenceProxy), LOCKSTEP_EVENT(usesSums)});
}

}  // namespace lockstep::check
