#include "tools/check/state/regions.h"

#include <cstring>

#include "abi/checked_build.h"
#include "support/language.h"

namespace lockstep::check {
namespace {

std::string adviceToFree(Region::Kind kind) {
  switch (kind) {
    case Region::Kind::Pinned: return tr("use cudaFreeHost");
    case Region::Kind::Registered:
      return tr("call cudaHostUnregister, and then free it as it was allocated");
    case Region::Kind::Heap: return tr("use free or delete in a kernel");
    case Region::Kind::Mapped: return tr("use cuMemUnmap");
    case Region::Kind::Internal: return tr("it needs no freeing");
    default: return tr("use cudaFree on the host");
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

Action Use::action() const { return {tr(actor), writes ? Verb::Writes : Verb::Reads}; }

Reservation zeroedPages(uint64_t bytes, uint64_t regionBytes) {
  auto pages = Reservation::make(roundUp(bytes, pageBytes()));
  if (!pages || !openPages(pages->range())) throw std::bad_alloc();
  if (regionBytes >= kHugePageBytes) preferHugePages(pages->range());
  return std::move(*pages);
}

void Region::createShadow(bool isWritten) {
  shadowPages = zeroedPages(Shadow::bytesFor(range.bytes), range.bytes);
  shadow = Shadow(reinterpret_cast<void*>(shadowPages.range().begin), range.begin, range.bytes);
  if (isWritten) markWritten(range);
  if (!isWritten && isHostVisible)
    std::fill_n(reinterpret_cast<uint32_t*>(storage), roundUp(range.bytes, kWordBytes) / kWordBytes,
                abi::kUnwrittenWord);
}

void Region::retire() {
  isLive = false;
  shadowPages = {};
  stampPages = {};
  shadow = {};
  uses = {};
}

void Region::markWritten(Range part) const {
  std::memset(shadow.flags(part.begin), kWritten, part.bytes);
}

bool Region::isAllWritten() {
  const uint8_t* flags = shadow.flags(range.begin);
  const void* gap = std::memchr(flags + writtenBytes, 0, range.bytes - writtenBytes);
  writtenBytes = gap != nullptr ? static_cast<const uint8_t*>(gap) - flags : range.bytes;
  return gap == nullptr;
}

void Region::noticeHostWrites(Range part) const {
  if (!isHostVisible || std::memchr(shadow.flags(part.begin), 0, part.bytes) == nullptr) return;
  for (uint64_t address = part.begin; address < part.end(); ++address) {
    uint32_t word = 0;
    if (*shadow.flags(address) != 0) continue;
    std::memcpy(&word, storage + (address - range.begin) / sizeof word * sizeof word, sizeof word);
    if (word != abi::kUnwrittenWord) *shadow.flags(address) = kWritten;
  }
}

void Region::noteOutput(Producer& producer, uint32_t launch) {
  auto known = std::ranges::find(producer.outputs, madeAt, &Producer::Output::madeAt);
  Producer::Output& output =
      known != producer.outputs.end()
          ? *known
          : producer.outputs.emplace_back(Producer::Output{&producer, name(), madeAt});
  // Variables and the heap often hold a kernel's own notes.
  output.isRead |= lastReader == launch || madeAt == nullptr;
  if (std::exchange(producer.lastLaunch, launch) != launch) {
    producer.lastOutput = &output;
    producer.lastIsUsed = producer.olderIsFetched = false;
  }
  std::erase_if(outputs, [&](const auto& entry) { return entry.first == &output; });
  outputs.emplace_back(&output, launch);
  // The earlier launch was a warm-up.
  for (Producer* earlier : overwrittenProducers)
    earlier->isExcused |= earlier != &producer && earlier->kernel == producer.kernel;
}

void Region::noteRead(const Producer* reader) const {
  for (const auto& [output, launch] : outputs) {
    output->isRead = true;
    Producer& producer = *output->producer;
    if (&producer == reader) continue;
    producer.isUsed = true;
    producer.lastIsUsed |= launch == producer.lastLaunch;
    producer.olderIsFetched |= reader == nullptr && launch != producer.lastLaunch;
  }
}

void Region::noteOverwritten() {
  if (outputs.empty()) return;
  overwrittenProducers.clear();
  for (const auto& [output, launch] : std::exchange(outputs, {}))
    overwrittenProducers.push_back(output->producer);
}

std::string Region::name() const {
  if (!description.empty()) return description;
  if (!variable.empty()) return tr("the variable '{0}'", variable);
  switch (kind) {
    case Kind::Managed: return tr("a managed allocation");
    case Kind::Pinned: return tr("a pinned allocation");
    case Kind::Registered: return tr("registered host memory");
    case Kind::Heap: return tr("an allocation on the device's heap");
    case Kind::Internal: return tr("a variable or array on the device");
    default: return tr("a device allocation");
  }
}

Note Region::origin() const {
  return {madeByKernel.empty() ? trailOf(madeAt) : madeByKernel,
          tr("the allocation of {0} was made here", bytesText(range.bytes))};
}

Note Region::end() const {
  return {freedByKernel.empty() ? trailOf(freedAt) : freedByKernel, tr("it was freed here")};
}

Region& Regions::add(Region region) {
  recent_ = {};
  // Freed addresses come back only once the gaps have run out, or if they are the host's.
  auto stale = regions_.lower_bound(region.range.begin);
  if (stale != regions_.begin() && std::prev(stale)->second.range.contains(region.range.begin))
    --stale;
  const auto fresh = regions_.lower_bound(region.range.end());
  hasForgotten |= std::any_of(stale, fresh, [](const auto& old) {
    return old.second.kind != Region::Kind::Registered && old.second.kind != Region::Kind::Mapped;
  });
  regions_.erase(stale, fresh);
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
  if (region == nullptr) {
    return Finding{{{}, tr("{0} is given a pointer that its counterpart did not return", function)},
                   tr("memory from malloc needs free, and memory from new needs delete; is the "
                      "pointer set?")};
  }
  if (!region->isLive) {
    return Finding{
        {{}, tr("{0} is given {1} that has been freed already", function, region->name())},
        tr("free it once: a class that owns memory must not be copied by default"),
        {region->end(), region->origin()}};
  }
  if ((region->kind == Region::Kind::Managed ? Region::Kind::Device : region->kind) != kind) {
    return Finding{{{}, tr("{0} is given {1}", function, region->name())},
                   adviceToFree(region->kind),
                   {region->origin()}};
  }
  if (address == region->range.begin) return std::nullopt;
  return Finding{{{},
                  tr("{0} is given a pointer {1} into {2}", function,
                     bytesText(address - region->range.begin), region->name())},
                 tr("free only the pointer that the allocation returned"),
                 {region->origin()}};
}

}  // namespace lockstep::check
