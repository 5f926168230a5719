#include "tools/debug/kernel_code.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "abi/frame.h"
#include "tools/debug/code/compile.h"
#include "tools/debug/registration.h"

namespace lockstep::debug {
namespace {

/// A thread tells the scheduler what it waits for by naming one of these as its next region.
constexpr auto kWaits = [] {
  std::array<abi::Region, static_cast<size_t>(abi::Wait::Reduce) + 1> regions{};
  for (size_t i = 0; i < regions.size(); ++i) regions[i].wait = static_cast<abi::Wait>(i);
  return regions;
}();

struct LoadedKernel : jit::LinkedKernel {
  KernelCode code;
  std::shared_ptr<const jit::LinkedKernel> visible, hidden;
  std::optional<Registration> registration;
};

Range textOf(const jit::LinkedKernel& copy) {
  return std::ranges::find(copy.sections, ".text", &jit::LoadedSection::name)->range;
}

}  // namespace

std::shared_ptr<const jit::LinkedKernel> KernelCode::load(const device::Function& function,
                                                          const abi::Variant& variant,
                                                          jit::Linker& linker) {
  CompiledKernel compiled = compile(function, variant);
  const auto loaded = std::make_shared<LoadedKernel>();
  loaded->visible = linker.link(compiled.object);
  loaded->hidden = linker.link(compiled.object);
  loaded->object = std::move(compiled.object);
  for (const auto& copy : {loaded->visible, loaded->hidden}) {
    std::ranges::copy(copy->sections, std::back_inserter(loaded->sections));
  }

  KernelCode& code = loaded->code;
  static_cast<abi::Kernel&>(code) = {.regions = kWaits.data(),
                                     .explanation = "",
                                     .frameBytes = compiled.frameBytes,
                                     .regionCount = kWaits.size()};
  code.needs = compiled.needs;
  code.visible = textOf(*loaded->visible);
  code.hidden_ = textOf(*loaded->hidden);
  code.entry = reinterpret_cast<uint64_t>(loaded->visible->kernel->runBlock);
  code.original_.assign(reinterpret_cast<const char*>(code.visible.begin), code.visible.bytes);
  loaded->kernel = &code;
  loaded->registration.emplace(*loaded->visible);
  return loaded;
}

bool KernelCode::hasBreakpoints() const {
  return std::memcmp(reinterpret_cast<const void*>(visible.begin), original_.data(),
                     original_.size()) != 0;
}

/// Every function keeps a frame pointer, with its return address beside the caller's.
void KernelCode::move(Registers& thread, Range from, Range to) {
  uint64_t* address = &thread.rip;
  for (auto* frame = reinterpret_cast<uint64_t*>(thread.rbp); from.contains(*address);
       frame = reinterpret_cast<uint64_t*>(frame[0])) {
    *address += to.begin - from.begin;
    if (frame == nullptr) return;
    address = &frame[1];
  }
}

}  // namespace lockstep::debug
