#include "support/platform/modules.h"

#include <dlfcn.h>
#include <link.h>

namespace lockstep {

std::string pathOfDescriptor(int process, int descriptor) {
  return "/proc/" + std::to_string(process) + "/fd/" + std::to_string(descriptor);
}

std::optional<LoadedFile> loadedFileAt(const void* address) {
  Dl_info symbol;
  link_map* object = nullptr;
  if (dladdr1(address, &symbol, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP) == 0)
    return std::nullopt;
  return LoadedFile{object->l_name, object->l_addr};
}

/// The linker leaves a hash of the contents in a note.
std::string buildIdAt(const void* address) {
  if (address == nullptr) return "";
  Dl_info self;
  dladdr(address, &self);
  const auto* base = static_cast<const char*>(self.dli_fbase);
  const auto* header = reinterpret_cast<const ElfW(Ehdr)*>(base);
  const auto* segments = reinterpret_cast<const ElfW(Phdr)*>(base + header->e_phoff);
  std::string notes;
  for (int i = 0; i < header->e_phnum; ++i) {
    if (segments[i].p_type == PT_NOTE)
      notes.append(base + segments[i].p_vaddr, segments[i].p_memsz);
  }
  return notes;
}

}  // namespace lockstep
