#include "check/regions.h"

#include <cstring>

namespace lockstep::check {
namespace {

constexpr int kFreshByte = 0xa5;
constexpr uint32_t kFreshWord = kFreshByte * 0x01010101U;

const char* adviceToFree(Region::Kind kind) {
  switch (kind) {
    case Region::Kind::Pinned: return "use cudaFreeHost";
    case Region::Kind::Registered:
      return "call cudaHostUnregister, and then free it as it was allocated";
    case Region::Kind::Heap: return "use free or delete in a kernel";
    case Region::Kind::Mapped: return "use cuMemUnmap";
    case Region::Kind::Internal: return "it needs no freeing";
    default: return "use cudaFree on the host";
  }
}

}  // namespace

bool Box::overlaps(Range range) const {
  if (range.end() <= begin || range.bytes == 0) return false;
  const uint64_t firstEnd = begin + rowBytes;
  if (range.begin < firstEnd) return true;
  const uint64_t next = pitch == 0 ? rows : (range.begin - firstEnd) / pitch + 1;
  return next < rows && row(next).begin < range.end();
}

void Region::createShadow(bool isWritten) {
  // Registered memory may begin within a word.
  const uint64_t cellBytes = (range.bytes / Cell::kBytes + 2) * sizeof(Cell);
  auto pages = cpu::Reservation::make(roundUp(cellBytes + range.bytes, cpu::pageBytes()));
  if (!pages || !cpu::openPages(pages->range())) throw std::bad_alloc();
  shadow = std::move(*pages);
  if (range.bytes >= cpu::kMiB) cpu::preferHugePages(shadow.range());
  cells = reinterpret_cast<Cell*>(shadow.range().begin);
  written = reinterpret_cast<uint8_t*>(shadow.range().begin + cellBytes);
  if (isWritten) std::memset(written, 1, range.bytes);
  if (!isWritten && isHostVisible) std::memset(storage, kFreshByte, roundUp(range.bytes, 4));
}

void Region::retire() {
  isLive = false;
  shadow = {};
  cells = nullptr;
  written = nullptr;
  uses = {};
}

void Region::noticeHostWrites(Range part) const {
  if (!isHostVisible) return;
  for (uint64_t at = part.begin - range.begin; at < part.end() - range.begin; ++at) {
    if (written[at] != 0) continue;
    uint32_t word = 0;
    std::memcpy(&word, storage + at / sizeof word * sizeof word, sizeof word);
    written[at] = word != kFreshWord ? 1 : 0;
  }
}

void Region::markProducersUsed(const Producer* reader) const {
  for (Producer* producer : producers) producer->isUsed |= producer != reader;
}

std::string Region::name() const {
  if (!variable.empty()) return "the variable '" + variable + "'";
  switch (kind) {
    case Kind::Managed: return "a managed allocation";
    case Kind::Pinned: return "a pinned allocation";
    case Kind::Registered: return "registered host memory";
    case Kind::Heap: return "an allocation on the device's heap";
    case Kind::Internal: return "a variable or array on the device";
    default: return "a device allocation";
  }
}

Note Region::origin() const {
  return {madeByKernel.empty() ? trailOf(madeAt) : madeByKernel,
          "the allocation of " + counted(range.bytes, "byte") + " was made here"};
}

Note Region::end() const {
  return {freedByKernel.empty() ? trailOf(freedAt) : freedByKernel, "it was freed here"};
}

Region& Regions::add(Region region) {
  recent_ = {};
  // Freed addresses come back only once the gaps have run out, or if they are the host's.
  auto stale = regions_.lower_bound(region.range.begin);
  if (stale != regions_.begin() && std::prev(stale)->second.range.contains(region.range.begin))
    --stale;
  regions_.erase(stale, regions_.lower_bound(region.range.end()));
  return regions_.insert_or_assign(region.range.begin, std::move(region)).first->second;
}

Region* Regions::search(uint64_t address) {
  const auto after = regions_.upper_bound(address);
  if (after == regions_.begin() || !std::prev(after)->second.range.contains(address))
    return nullptr;
  return recent_[nextRecent_++ % recent_.size()] = &std::prev(after)->second;
}

Region* Regions::nearest(uint64_t address) {
  const auto after = regions_.upper_bound(address);
  Region* below = after != regions_.begin() ? &std::prev(after)->second : nullptr;
  Region* above = after != regions_.end() ? &after->second : nullptr;
  if (below == nullptr || above == nullptr) return below != nullptr ? below : above;
  if (below->range.contains(address)) return below;
  return above->range.begin - address < (address - below->range.end()) / 2 ? above : below;
}

std::optional<Finding> describeBadFree(const Region* region, uint64_t address, Region::Kind kind,
                                       const std::string& function) {
  const auto given = [&](const std::string& what) {
    return Note{{}, function + " is given " + what};
  };
  if (region == nullptr) {
    return Finding{
        given("a pointer that its counterpart did not return"),
        "memory from malloc needs free, and memory from new needs delete; is the pointer set?"};
  }
  if (!region->isLive) {
    return Finding{given(region->name() + " that has been freed already"),
                   "free it once: a class that owns memory must not be copied by default",
                   {region->end(), region->origin()}};
  }
  if ((region->kind == Region::Kind::Managed ? Region::Kind::Device : region->kind) != kind) {
    return Finding{given(region->name()), adviceToFree(region->kind), {region->origin()}};
  }
  if (address == region->range.begin) return std::nullopt;
  return Finding{given("a pointer " + counted(address - region->range.begin, "byte") + " into " +
                       region->name()),
                 "free only the pointer that the allocation returned",
                 {region->origin()}};
}

std::string describeElement(int64_t offset, uint64_t elementBytes, const std::string& array,
                            uint64_t arrayBytes) {
  const auto size = static_cast<int64_t>(elementBytes);
  if (size <= 1 || offset % size != 0 || arrayBytes % elementBytes != 0) {
    return counted(elementBytes, "byte") + " at offset " + std::to_string(offset) + " of " + array +
           ", which has " + counted(arrayBytes, "byte");
  }
  return "element " + std::to_string(offset / size) + " of " + array + ", which has " +
         counted(arrayBytes / elementBytes, "element") + " of " + counted(elementBytes, "byte");
}

}  // namespace lockstep::check
