#include "tools/debug/registration.h"

#include <elf.h>
#include <llvm/ExecutionEngine/Orc/TargetProcess/JITLoaderGDB.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <span>

// LLVM defines these. gdb keeps a breakpoint on the function.
// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier)
extern "C" [[gnu::visibility("default")]] jit_descriptor __jit_debug_descriptor;
extern "C" [[gnu::visibility("default")]] void __jit_debug_register_code();
// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)

namespace lockstep::debug {
namespace {

std::mutex listMutex;

/// gdb relocates the DWARF itself, by the addresses in the section headers.
void writeAddresses(std::vector<char>& object, const std::vector<jit::LoadedSection>& loaded) {
  const auto& header = *reinterpret_cast<const Elf64_Ehdr*>(object.data());
  const std::span sections(reinterpret_cast<Elf64_Shdr*>(&object[header.e_shoff]), header.e_shnum);
  const char* names = &object[sections[header.e_shstrndx].sh_offset];
  for (Elf64_Shdr& section : sections) {
    const auto found =
        std::ranges::find(loaded, names + section.sh_name, &jit::LoadedSection::name);
    if (found != loaded.end()) section.sh_addr = found->range.begin;
  }
}

void notify(jit_actions_t action, jit_code_entry* entry) {
  __jit_debug_descriptor.action_flag = action;
  __jit_debug_descriptor.relevant_entry = entry;
  __jit_debug_register_code();
}

}  // namespace

Registration::Registration(const jit::LinkedKernel& code) : object_(code.object) {
  writeAddresses(object_, code.sections);
  const std::lock_guard lock(listMutex);
  jit_code_entry*& first = __jit_debug_descriptor.first_entry;
  entry_ = std::make_unique<jit_code_entry>(first, nullptr, object_.data(), object_.size());
  if (first != nullptr) first->prev_entry = entry_.get();
  first = entry_.get();
  notify(JIT_REGISTER_FN, entry_.get());
}

Registration::~Registration() {
  const std::lock_guard lock(listMutex);
  jit_code_entry *previous = entry_->prev_entry, *next = entry_->next_entry;
  (previous != nullptr ? previous->next_entry : __jit_debug_descriptor.first_entry) = next;
  if (next != nullptr) next->prev_entry = previous;
  notify(JIT_UNREGISTER_FN, entry_.get());
  awaitStoppedThreads();
}

void awaitStoppedThreads() {
  constexpr int kMostMilliseconds = 2000;
  const auto isStopped = [](const std::filesystem::path& thread) {
    std::string line;
    std::getline(std::ifstream(thread / "stat"), line);
    return line.find(") t ") != std::string::npos;
  };
  std::error_code absent;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task", absent)) {
    for (int waited = 0; waited < kMostMilliseconds && isStopped(thread); ++waited) usleep(1000);
  }
}

}  // namespace lockstep::debug
