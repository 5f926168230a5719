#include "device/memory/sharing.h"

#include <fcntl.h>
#include <unistd.h>

#include "device/base/failure.h"
#include "device/base/observer.h"
#include "support/platform/modules.h"

namespace lockstep::device {
namespace {

Range pagesOf(Range range) {
  const uint64_t begin = range.begin / pageBytes() * pageBytes();
  return {begin, roundUp(range.end(), pageBytes()) - begin};
}

}  // namespace

Ticket Ticket::of(const SharedPages& pages, Range range) {
  return {
      .process = getpid(), .descriptor = pages.descriptor(), .fileId = pages.id(), .range = range};
}

bool Ticket::isFor(const SharedPages& pages) const {
  return format == kFormat && fileId == pages.id() && Range{0, pages.bytes()}.contains(range);
}

std::unique_ptr<SharedPages> Ticket::redeem() const {
  require(format == kFormat);
  require(process != getpid(), CUDA_ERROR_INVALID_CONTEXT);
  const std::string path = pathOfDescriptor(process, descriptor);
  auto pages = SharedPages::adopt(open(path.c_str(), O_RDWR | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
  require(pages && isFor(*pages), CUDA_ERROR_INVALID_HANDLE);
  return pages;
}

const SharedPages& Sharing::file() {
  return file_ ? *file_ : file_.emplace(memory_.space().deviceRange().bytes);
}

/// Whether the page holds part of an exported allocation that still exists.
bool Sharing::isInFile(uint64_t page) {
  for (auto next = exportedIds_.lower_bound(page + pageBytes()); next != exportedIds_.begin();) {
    const auto [address, id] = *--next;
    const Allocation* allocation = memory_.find(address);
    if (allocation != nullptr && allocation->id == id) return allocation->range.end() > page;
    next = exportedIds_.erase(next);
  }
  return false;
}

Ticket Sharing::exportAllocation(const Allocation& allocation) {
  require(allocation.kind == Allocation::Kind::Device && !allocation.internal &&
          !allocation.imported);
  const uint64_t origin = memory_.space().deviceRange().begin;
  const Range range = allocation.range;
  const auto known = exportedIds_.find(range.begin);
  if (known == exportedIds_.end() || known->second != allocation.id) {
    // A page at either end may be in the file for a neighbour, which another process is writing.
    Range pages = pagesOf(range);
    if (isInFile(pages.begin)) pages = {pages.begin + pageBytes(), pages.bytes - pageBytes()};
    if (pages.bytes != 0 && isInFile(pages.end() - pageBytes())) pages.bytes -= pageBytes();
    require(
        pages.bytes == 0 || file().takeOver(memory_.space().storageOf(pages), pages.begin - origin),
        CUDA_ERROR_OUT_OF_MEMORY);
    exportedIds_[range.begin] = allocation.id;
    observer().changed(allocation, Observer::Change::Exported);
  }
  return Ticket::of(file(), {range.begin - origin, range.bytes});
}

Allocation& Sharing::importAllocation(const Ticket& ticket, const SharedPages& file,
                                      Context& context) {
  require(ticket.isFor(file) && ticket.range.bytes != 0);
  const Range pages = pagesOf(ticket.range);
  const auto span = memory_.space().reserve(pages.bytes);
  require(span.has_value(), CUDA_ERROR_OUT_OF_MEMORY);
  const Range storage = memory_.space().storageOf({span->begin, pages.bytes});
  Allocation& allocation = memory_.adopt(
      {.range = {span->begin + (ticket.range.begin - pages.begin), ticket.range.bytes},
       .context = &context,
       .imported = true,
       .block = {.extent = *span}});
  if (file.mapAt(storage, pages.begin) && openPages(storage)) return allocation;
  memory_.free(allocation.range.begin);
  fail(CUDA_ERROR_MAP_FAILED);
}

}  // namespace lockstep::device
