#include "tools/debug/device_view.h"

#include <sys/mman.h>

namespace lockstep::debug {
namespace {

/// Negative if the processor has none.
int protectionKey() {
  static const int key = pkey_alloc(0, PKEY_DISABLE_ACCESS);
  return key;
}

}  // namespace

void addToDeviceView(Range pages) {
  if (protectionKey() < 0) return;
  pkey_mprotect(reinterpret_cast<void*>(pages.begin), pages.bytes, PROT_READ | PROT_WRITE,
                protectionKey());
}

void setDeviceViewOpen(bool isOpen) {
  if (protectionKey() >= 0) pkey_set(protectionKey(), isOpen ? 0 : PKEY_DISABLE_ACCESS);
}

}  // namespace lockstep::debug
