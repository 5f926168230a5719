#include "tools/profile/report.h"

#include <algorithm>
#include <tuple>

namespace lockstep::profile {
namespace {

/// Sorts by key, and folds each entry into the first that has its key.
template <class Entry, class Key, class Fold>
void combine(std::vector<Entry>& entries, Key keyOf, Fold fold) {
  std::map<decltype(keyOf(entries.front())), Entry> combined;
  for (const Entry& entry : entries) {
    const auto [found, isNew] = combined.try_emplace(keyOf(entry), entry);
    if (!isNew) fold(found->second, entry);
  }
  entries.clear();
  for (auto& [key, entry] : combined) entries.push_back(std::move(entry));
}

template <class Entry>
void extend(std::vector<Entry>& list, const std::vector<Entry>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

}  // namespace

Counts& Counts::operator+=(const Counts& other) {
  for (size_t i = 0; i < values.size(); ++i) values[i] += other.values[i];
  return *this;
}

uint64_t Counts::globalRequests() const {
  return (*this)[Counter::GlobalLoadRequests] + (*this)[Counter::GlobalStoreRequests];
}

uint64_t Counts::globalSectors() const {
  return (*this)[Counter::GlobalLoadSectors] + (*this)[Counter::GlobalStoreSectors];
}

uint64_t Counts::localSectors() const {
  return (*this)[Counter::LocalLoadSectors] + (*this)[Counter::LocalStoreSectors];
}

uint64_t Counts::sharedWavefronts() const {
  return (*this)[Counter::SharedLoadWavefronts] + (*this)[Counter::SharedStoreWavefronts] +
         (*this)[Counter::AsyncCopyWavefronts] + (*this)[Counter::AtomicWavefronts];
}

uint64_t Counts::operations() const {
  return (*this)[Counter::HalfOperations] + (*this)[Counter::FloatOperations] +
         (*this)[Counter::DoubleOperations];
}

Shape& Shape::operator+=(const Shape& more) {
  launches += more.launches;
  blocks += more.blocks;
  instructions += more.instructions;
  microseconds += more.microseconds;
  limits += more.limits;
  return *this;
}

double Kernel::microseconds() const {
  double total = 0;
  for (const Shape& shape : shapes) total += shape.microseconds;
  return total;
}

uint64_t Kernel::launches() const {
  uint64_t total = 0;
  for (const Shape& shape : shapes) total += shape.launches;
  return total;
}

uint64_t Kernel::warps() const {
  uint64_t total = 0;
  for (const Shape& shape : shapes) total += shape.blocks * shape.warpsPerBlock();
  return total;
}

Shape Kernel::mainShape() const {
  if (shapes.empty()) return {};
  return std::ranges::max(shapes, {}, [](const Shape& s) { return s.blocks * s.threads; });
}

void consolidate(Kernel& kernel) {
  combine(
      kernel.shapes,
      [](const Shape& s) { return std::tuple(s.threads, s.dynamicSharedBytes, s.gridSize()); },
      [](Shape& sum, const Shape& more) { sum += more; });
  combine(
      kernel.lines, [](const Line& line) { return line.place; },
      [](Line& sum, const Line& more) { sum.counts += more.counts; });
  combine(
      kernel.accesses,
      [](const Access& a) { return std::tuple(a.place, a.column, a.memory, a.use, a.bytes); },
      [](Access& sum, const Access& more) {
        sum.requests += more.requests;
        sum.cost += more.cost;
        sum.leastCost += more.leastCost;
        if (more.exampleCost <= sum.exampleCost) return;
        sum.example = more.example;
        sum.exampleCost = more.exampleCost;
      });
  kernel.counts = {};
  for (const Line& line : kernel.lines) kernel.counts += line.counts;
}

void merge(Report& whole, const Report& part) {
  for (const Kernel& kernel : part.kernels) {
    const auto same = std::ranges::find_if(whole.kernels, [&](const Kernel& other) {
      return other.symbol == kernel.symbol && other.place == kernel.place;
    });
    if (same == whole.kernels.end()) {
      whole.kernels.push_back(kernel);
      continue;
    }
    extend(same->shapes, kernel.shapes);
    extend(same->firstLaunches, kernel.firstLaunches);
    extend(same->lines, kernel.lines);
    extend(same->accesses, kernel.accesses);
    if (kernel.reuse.reads > same->reuse.reads) same->reuse = kernel.reuse;
    consolidate(*same);
  }

  Timeline& timeline = whole.timeline;
  for (Event event : part.timeline.events) {
    event.call += timeline.calls.size();
    timeline.events.push_back(event);
  }
  extend(timeline.calls, part.timeline.calls);
  if (timeline.measuredOn.empty()) timeline.measuredOn = part.timeline.measuredOn;
}

}  // namespace lockstep::profile
