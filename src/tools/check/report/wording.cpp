#include "tools/check/report/wording.h"

#include "support/language.h"

namespace lockstep::check {

std::string Action::on(const std::string& object) const {
  switch (verb) {
    // TRANSLATORS: {0} is a thread, a copy or the like, and {1} is some memory.
    case Verb::Reads: return tr("{0} reads {1}", actor, object);
    case Verb::Writes: return tr("{0} writes {1}", actor, object);
    case Verb::Updates: return tr("{0} updates {1}", actor, object);
    case Verb::Accesses: break;
  }
  return tr("{0} accesses {1}", actor, object);
}

std::string Action::asConflict() const {
  return tr("{0}, and nothing orders the two", on(tr("the same memory")));
}

std::string bytesText(uint64_t bytes) { return trn("{0} byte", "{0} bytes", bytes); }

std::string describeBytes(int64_t offset, uint64_t bytes, const std::string& array,
                          uint64_t arrayBytes) {
  return tr("{0} at offset {1} of {2}, which has {3}", bytesText(bytes), offset, array,
            bytesText(arrayBytes));
}

std::string describeElement(int64_t offset, uint64_t elementBytes, const std::string& array,
                            uint64_t arrayBytes) {
  const auto size = static_cast<int64_t>(elementBytes);
  if (size <= 1 || offset % size != 0 || arrayBytes % elementBytes != 0)
    return describeBytes(offset, elementBytes, array, arrayBytes);
  return trn("element {1} of {2}, which has {0} element of {3}",
             "element {1} of {2}, which has {0} elements of {3}", arrayBytes / elementBytes,
             offset / size, array, bytesText(elementBytes));
}

Finding describeMisaligned(const std::string& actor, uint64_t address, uint32_t alignment) {
  return {{{},
           tr("{0} accesses a value of {1} at an address that is {2} past a multiple of that",
              actor, bytesText(alignment), bytesText(address % alignment))},
          tr("a cast does not align a pointer: pad the rows, put the wider type first, or access "
             "the parts one by one")};
}

std::string streamAdvice(bool involvesHost) {
  return involvesHost ? tr("queued work runs later, so wait for it first, with "
                           "cudaStreamSynchronize or cudaDeviceSynchronize")
                      : tr("use one stream, or record an event after the first and make the second "
                           "stream wait for it with cudaStreamWaitEvent; in a graph, add an edge");
}

std::string unwrittenAdvice() {
  return tr(
      "new memory holds anything: fill all of it first, and mind that cudaMemset and cudaMemcpy "
      "count bytes");
}

}  // namespace lockstep::check
