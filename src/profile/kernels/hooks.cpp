#include "profile/kernels/hooks.h"

#include "lower/hooks.h"
#include "lower/thread_ir.h"

namespace lockstep::profile {
namespace {

using lower::Emitter;
using lower::Expr;
using ptx::Space;

class CountingHooks final : public lower::Hooks {
 public:
  explicit CountingHooks(Plan plan) : plan_(std::move(plan)) {}

  void reach(Emitter& e) override {
    const ptx::Instruction& instruction = e.instruction();
    const auto run = plan_.runEndingAt.find(&instruction);
    if (run == plan_.runEndingAt.end()) return;
    if (e.opcode() != ptx::Opcode::Bra || !instruction.guard) {
      e.warpService(kRunService, std::nullopt, {run->second}, {});
      return;
    }
    const Expr taken = select(e.read(*instruction.guard, ptx::Type::Pred), e.word(1), e.word(0));
    e.warpService(kBranchService, std::nullopt, {run->second}, {taken});
  }

  void access(Emitter& e, Direction direction, const lower::Access& access,
              const std::vector<Expr>&) override {
    const auto found = plan_.accessAt.find(&e.instruction());
    // A partial cp.async moves single bytes here, but is one request on a GPU.
    const bool isPieceOfCopy = e.opcode() == ptx::Opcode::Cp && access.type == ptx::Type::B8;
    if (found == plan_.accessAt.end() || isPieceOfCopy) return;
    const uint32_t site = found->second;
    const uint32_t mergedBytes = plan_.accesses[site].mergedBytes;
    const uint32_t bytes = std::max(mergedBytes, ptx::bytesOf(access.type) * access.count);
    const Use use = direction == Direction::Load    ? Use::Load
                    : direction == Direction::Store ? Use::Store
                                                    : Use::Atomic;
    const auto count = [&](Memory memory, const Expr& address) {
      e.warpService(kAccessService, std::nullopt,
                    {site, static_cast<uint32_t>(memory), static_cast<uint32_t>(use),
                     std::min(bytes, kWidestBytes)},
                    {address.asUnsigned().to(64)});
    };

    const Expr& address = access.address.value;
    switch (access.address.space) {
      case Space::Global: return count(Memory::Global, address);
      case Space::Local: return count(Memory::Local, address);
      case Space::Shared:
        return count(Memory::Shared, mergedBytes != 0 ? address & -int64_t{mergedBytes} : address);
      case Space::Generic: return countGeneric(e, address, count);
      default: return;
    }
  }

 private:
  static constexpr uint32_t kWidestBytes = 16;

  static void countGeneric(Emitter& e, const Expr& address, const auto& count) {
    const Expr shared = e.fromGeneric(Space::Shared, address).asUnsigned();
    const Expr local = e.fromGeneric(Space::Local, address).asUnsigned();
    const Expr isShared = shared < e.sharedBytes().to(64);
    const Expr isLocal = local < e.marker(lower::Marker::LocalBytes).to(64);
    e.when(isShared, [&] { count(Memory::Shared, shared); });
    e.when(isLocal, [&] { count(Memory::Local, local); });
    e.when(~(isShared | isLocal), [&] { count(Memory::Global, address); });
  }

  const Plan plan_;
};

}  // namespace

std::shared_ptr<lower::Hooks> hooksFollowing(Plan plan) {
  return std::make_shared<CountingHooks>(std::move(plan));
}

}  // namespace lockstep::profile
