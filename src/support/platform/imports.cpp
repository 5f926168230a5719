#include "support/platform/imports.h"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>
#include <string>

#include "support/platform/modules.h"
#include "support/platform/pages.h"

namespace lockstep {
namespace {

struct Object {
  std::string name;
  uint64_t bias;
  Range locked;  ///< The pages that the dynamic linker has made read-only.
};

std::vector<Object> filesIfAnyIsNew() {
  static std::atomic<uint64_t> loadsSeen = 0;
  std::vector<Object> files;
  const auto visit = [](dl_phdr_info* info, size_t, void* list) {
    auto& found = *static_cast<std::vector<Object>*>(list);
    if (found.empty() && loadsSeen.exchange(info->dlpi_adds) == info->dlpi_adds) return 1;
    Object& file = found.emplace_back(info->dlpi_name, info->dlpi_addr);
    for (const auto& segment : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
      if (segment.p_type != PT_GNU_RELRO) continue;
      const uint64_t begin = file.bias + segment.p_vaddr, first = begin & -pageBytes();
      file.locked = {first, ((begin + segment.p_memsz) & -pageBytes()) - first};
    }
    return 0;
  };
  dl_iterate_phdr(visit, &files);
  return files;
}

bool bindsName(const Elf64_Rela& relocation) {
#if defined(__x86_64__)
  constexpr uint64_t kCall = R_X86_64_JUMP_SLOT, kAddress = R_X86_64_GLOB_DAT;
#else
  constexpr uint64_t kCall = R_AARCH64_JUMP_SLOT, kAddress = R_AARCH64_GLOB_DAT;
#endif
  return ELF64_R_TYPE(relocation.r_info) == kCall || ELF64_R_TYPE(relocation.r_info) == kAddress;
}

void overwrite(const Object& file, uint64_t address, void* value) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  const auto protect = [&](int access) {
    return !file.locked.contains(address) ||
           mprotect(reinterpret_cast<void*>(address & -pageBytes()), pageBytes(), access) == 0;
  };
  void*& slot = *reinterpret_cast<void**>(address);
  if (slot == value || !protect(PROT_READ | PROT_WRITE)) return;
  slot = value;
  protect(PROT_READ);
}

void replaceIn(const Object& file, const link_map& loaded, std::span<const Import> imports) {
  // glibc has turned the offsets among these into addresses.
  std::map<int64_t, uint64_t> entries;
  for (const Elf64_Dyn* entry = loaded.l_ld; entry->d_tag != DT_NULL; ++entry)
    entries[entry->d_tag] = entry->d_un.d_val;
  const auto* symbols = reinterpret_cast<const Elf64_Sym*>(entries[DT_SYMTAB]);
  const auto* names = reinterpret_cast<const char*>(entries[DT_STRTAB]);
  for (const auto& [table, bytes] : {std::pair(DT_JMPREL, DT_PLTRELSZ), {DT_RELA, DT_RELASZ}}) {
    const std::span relocations(reinterpret_cast<const Elf64_Rela*>(entries[table]),
                                entries[bytes] / sizeof(Elf64_Rela));
    for (const Elf64_Rela& relocation : relocations) {
      if (!bindsName(relocation)) continue;
      const Elf64_Sym& symbol = symbols[ELF64_R_SYM(relocation.r_info)];
      if (symbol.st_shndx != SHN_UNDEF) continue;
      const auto found = std::ranges::find(imports, names + symbol.st_name, &Import::name);
      if (found != imports.end())
        overwrite(file, file.bias + relocation.r_offset, found->replacement);
    }
  }
}

}  // namespace

void replaceImports(std::span<const Import> imports, const std::vector<const void*>& spared) {
  for (const Object& file : filesIfAnyIsNew()) {
    const auto isIn = [&](const void* address) { return loadedFileAt(address)->bias == file.bias; };
    if (std::ranges::any_of(spared, isIn)) continue;
    // Another thread may still be loading the file, or about to unload it.
    void* handle = dlopen(file.name.empty() ? nullptr : file.name.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (handle == nullptr) continue;
    if (link_map* loaded = nullptr;
        dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&loaded)) == 0 &&
        loaded->l_addr == file.bias) {
      replaceIn(file, *loaded, imports);
    }
    dlclose(handle);
  }
}

}  // namespace lockstep
