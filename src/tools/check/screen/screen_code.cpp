// The screen's checks are code of the thread itself, with no call, so the vector schedule makes
// SIMD of them as of all else. What they cannot follow ends the launch, if a thread comes to it.
#include "tools/check/screen/screen_code.h"

#include "abi/checked_build.h"
#include "ptx/special_registers.h"
#include "support/text.h"
#include "tools/check/hooks/register_shadows.h"
#include "tools/check/screen/global_stamps.h"
#include "tools/check/screen/shared_stamps.h"

namespace lockstep::check {
namespace {

using lower::Emitter;
using lower::Expr;
using ptx::Opcode;

/// Memory for whole words starts with a pattern that shows when it is loaded.
void doubtPattern(const Probe& probe, const lower::Access& access) {
  const Expr bits = lower::pack(probe.e.loadUnobserved(access)).asUnsigned();
  for (uint32_t bit = 0; bit < bits.bits(); bit += 32)
    probe.doubt(bits.field(bit, 32) == abi::kUnwrittenWord);
}

/// One of smaller elements has a bit for each that is written.
class LocalArray {
 public:
  static constexpr uint32_t kBits = 32, kMostElements = 8 * kBits;

  LocalArray(Emitter& e, const ScreenPlan::Array& array) : start(e.word(0)), array_(array) {
    if (array.isFrame || array.hasPattern()) return;
    for (uint32_t i = 0; i < std::min(array.bytes / array.elementBytes, kMostElements); i += kBits)
      written_.emplace_back(e.word(0));
  }

  void declare(const Probe& probe, const Expr& address) const {
    start.set(address.asUnsigned().to(32));
    for (const lower::Slot& word : written_) word.set(word.get().like(0));
    if (array_.isFrame || !array_.hasPattern()) return;
    const lower::Slot offset(probe.e.word(0));
    probe.e.repeat([&] {
      probe.store({ptx::Space::Local, start.get() + offset.get()},
                  probe.e.word(abi::kUnwrittenWord));
      offset.set(offset.get() + 4);
      return offset.get() + 4 <= array_.bytes;
    });
  }

  void access(const Probe& probe, const ProbedAccess& probed, const lower::Access& access) const {
    const bool isStore = probed.direction == Direction::Store;
    if (array_.isFrame) return;
    if (array_.hasPattern()) return isStore ? void() : doubtPattern(probe, access);
    const uint32_t size = array_.elementBytes;
    const Expr index = probed.offset / size, bits = probe.e.word((1U << probed.bytes / size) - 1)
                                                    << (index % kBits);
    probe.doubt(index >= kMostElements);
    for (uint32_t i = 0; i < written_.size(); ++i) {
      const Expr own = select(index / kBits == i, bits, 0);
      isStore ? written_[i].set(written_[i].get() | own)
              : probe.doubt((written_[i].get() & own) != own);
    }
  }

  lower::Slot start;

 private:
  const ScreenPlan::Array& array_;
  std::vector<lower::Slot> written_;
};

/// The checks within the kernel's own function.
class Checks {
 public:
  Checks(Emitter& emitter, const Sites& sites, const ScreenPlan& plan, Way way)
      : e(emitter), sites_(sites), plan_(plan), way_(way) {
    for (const auto& [root, array] : plan.arrays) {
      if (root.kind == Root::Kind::Local) locals_.try_emplace(root.index, e, array);
    }
  }

  void reach(uint32_t site, bool isInTail) {
    site_ = site;
    if (isInTail) probe_.mark(kWentPastWait);
  }

  void execute(const std::function<void()>& lower) {
    shadows_.checkSources(e);
    shadows_.beginResults(e);
    checkMark(sites_[site_]);
    if (e.opcode() == Opcode::Ret || e.opcode() == Opcode::Exit) leaveOutcome();
    if (readsSizeOfShared()) stop();
    lower();
    shadows_.setResults(e);
    global_.afterInstruction();
  }

  void access(Direction direction, const lower::Access& access, const std::vector<Expr>& values) {
    const ScreenPlan::Array* array = plan_.arrayAt(site_);
    const uint32_t bytes = ptx::bytesOf(access.type) * access.count;
    if (array == nullptr || bytes % array->elementBytes != 0 || e.opcode() == Opcode::Cp ||
        !(direction == Direction::Load ? array->isLoaded : array->isWritten()))
      return stop();
    if (site_ > plan_.firstWait) probe_.mark(kWentPastWait);
    if (direction == Direction::Store) probe_.doubt(shadows_.stored(e) != 0);
    const Root root = plan_.roots[site_];
    const Expr address = access.address.value.asUnsigned();
    if (isGlobal(root) && access.address.space != ptx::Space::Shared &&
        access.address.space != ptx::Space::Local) {
      const bool mayAgree = e.opcode() == Opcode::St && !access.isVolatile &&
                            !plan_.coversLoad[site_] && bytes <= sizeof(uint64_t);
      return accessGlobal(
          {*array, direction, address, bytes},
          mayAgree ? std::optional(lower::pack(values).asUnsigned()) : std::nullopt);
    }
    if (root.kind == Root::Kind::Local && access.address.space == ptx::Space::Local) {
      const LocalArray& local = locals_.at(root.index);
      const ProbedAccess probed = {*array, direction, address - local.start.get(), bytes};
      checkBounds(probed, address, e.word(array->bytes), direction != Direction::Load);
      return local.access(probe_, probed, access);
    }
    if (root.kind != Root::Kind::Shared || access.address.space != ptx::Space::Shared)
      return stop();
    const ProbedAccess probed = {*array, direction,
                                 address - e.program().layout.sharedOffsets.at(root.index), bytes};
    const bool isQuiet = direction == Direction::Load && plan_.isQuiet[site_];
    checkBounds(probed, address, shared_.bytesOf(*array, root), !isQuiet);
    isQuiet && array->hasPattern() ? doubtPattern(probe_, access)
                                   : shared_.access(probed, root, isQuiet);
  }

  void event(lower::Event event, const std::vector<Expr>& operands) {
    // Threads that have taken different ways end with different numbers.
    const auto follow = [&](const lower::Slot& way) {
      way.set(way.get() * 0x9E3779B1 + (site_ + 1));
    };
    using enum lower::Event;
    switch (event) {
      case BarrierReached: return follow(barriers_);
      case BarrierLeft: return shared_.passBarrier(), global_.passBarrier();
      case MeetingReached:
        return follow(meetings_), probe_.doubt(e.word(UINT32_MAX) != operands[0]);
      case MeetingLeft: return shared_.meet(), shadows_.noteShuffled(e.word(0)), doubtShuffled();
      case Fence: return;
      default: return stop();
    }
  }

 private:
  void stop() const { e.fault(abi::Fault::Trap); }

  void doubtShuffled() const {
    if (e.opcode() == Opcode::Shfl) probe_.doubt((shadows_.of(e.operand(1)) & kShadowBytes) != 0);
  }

  /// The stamps make it larger.
  bool readsSizeOfShared() const {
    return std::ranges::any_of(e.instruction().operands, [](const ptx::Operand& operand) {
      return operand.kind == ptx::Operand::Kind::Special &&
             contains(ptx::kSpecialRegisters[operand.index].name, "smem_size");
    });
  }

  void checkMark(const Site& site) const {
    if (const auto local = locals_.find(site_); local != locals_.end())
      local->second.declare(probe_, e.source(1));
    if (const auto aligned = site.mark(abi::kAlignedMark))
      probe_.doubt((e.source(1) & (aligned->bytes - 1)) != 0);
    if (const auto bound = site.mark(abi::kIndexMark))
      probe_.doubt(e.source(1).asUnsigned() >= bound->bytes);
    if (site.mark(abi::kOverflowMark)) probe_.doubt(e.source(1) != 0);
    if (site.mark(abi::kDivisorMark)) probe_.doubt(e.source(1) == 0);
  }

  void checkBounds(const ProbedAccess& access, const Expr& address, const Expr& arrayBytes,
                   bool doesHarm) const {
    const uint32_t low = access.bytes - 1;
    const Expr isOutside = access.offset >= (arrayBytes | low) - low,
               isMisaligned = ((address | access.offset) & low) != 0;
    doesHarm ? probe_.stop(isOutside | isMisaligned) : probe_.doubt(isOutside | isMisaligned);
  }

  /// Its offset is still its address.
  void accessGlobal(const ProbedAccess& raw, const std::optional<Expr>& value) {
    const ScreenPlan::Array& array = raw.array;
    const ProbedAccess access = {array, raw.direction,
                                 raw.offset - global_.fieldOf(array, offsetof(Window, begin)),
                                 raw.bytes};
    const bool isStamped = raw.direction != Direction::Load || !plan_.isQuiet[site_];
    if (raw.direction == Direction::Update && !e.mnemonic().leavesBlock()) return stop();
    checkBounds(access, raw.offset, global_.fieldOf(array, offsetof(Window, bytes)), isStamped);
    probe_.mark(((raw.direction != Direction::Store) + 2U * (raw.direction != Direction::Load))
                << 2 * array.number);
    if (isStamped) return global_.access(access, {ptx::Space::Global, raw.offset}, value);
    if (array.isWritten() || way_ == Way::Stamped)
      return global_.ifPartlyWritten(array, [&] { global_.testFlags(access); });
    if (way_ == Way::Flagged) global_.testFlags(access);
  }

  void leaveOutcome() const {
    const Expr first = shared_.scratch() + plan_.stampBytes + probe_.thread() * 4;
    uint32_t row = 0;
    for (const Expr& word : {probe_.marks(), global_.newWrites(), global_.newReads(),
                             barriers_.get(), meetings_.get()})
      probe_.store({ptx::Space::Shared, first + row++ * probe_.threads * 4}, word);
  }

  Emitter& e;
  const Sites& sites_;
  const ScreenPlan& plan_;
  const Way way_;
  uint32_t site_ = 0;
  const Probe probe_{e, plan_};
  const SharedStamps shared_{probe_};
  GlobalStamps global_{probe_};
  std::map<uint32_t, LocalArray> locals_;
  RegisterShadows shadows_{
      e, sites_, [this](const Expr& shadow) { probe_.doubt((shadow & kShadowBytes) != 0); }};
  const lower::Slot barriers_{e.word(0)}, meetings_{e.word(0)};
};

class ScreenHooks final : public lower::Hooks {
 public:
  ScreenHooks(const ptx::Module& module, const ptx::KernelLayout& layout, Way way)
      : sites_(module, layout), plan_(module, layout, roles_, way), way_(way) {}

  bool knowsSpaces() const override { return true; }

  ptx::Space spaceOf(Emitter& e) const override {
    const Root::Kind kind = roles_[sites_.numberOf(e.instruction())].root.kind;
    if (!checks_ || (kind == Root::Kind::Local && e.mnemonic().form->kind == ptx::Kind::Atomic))
      return ptx::Space::Generic;
    return kind == Root::Kind::Shared  ? ptx::Space::Shared
           : kind == Root::Kind::Local ? ptx::Space::Local
                                       : ptx::Space::Generic;
  }

  /// No thread comes to another function, since a call ends the launch.
  void enter(Emitter& e) override {
    checks_.reset();
    if (e.function().isKernel) checks_.emplace(e, sites_, plan_, way_);
  }

  void reach(Emitter& e) override {
    const uint32_t site = sites_.numberOf(e.instruction());
    if (checks_) checks_->reach(site, roles_[site].isInTail);
  }

  void execute(Emitter&, const std::function<void()>& lower) override {
    checks_ ? checks_->execute(lower) : lower();
  }

  void access(Emitter&, Direction direction, const lower::Access& access,
              const std::vector<Expr>& values) override {
    if (checks_ && access.address.space != ptx::Space::Param)
      checks_->access(direction, access, values);
  }

  void event(Emitter&, lower::Event event, const std::vector<Expr>& operands, uint32_t) override {
    if (checks_) checks_->event(event, operands);
  }

 private:
  const Sites sites_;
  const std::vector<Role> roles_ = findRoles(sites_);
  const ScreenPlan plan_;
  const Way way_;
  std::optional<Checks> checks_;
};

}  // namespace

std::shared_ptr<lower::Hooks> createScreenHooks(const ptx::Module& module,
                                                const ptx::KernelLayout& layout, Way way) {
  return std::make_shared<ScreenHooks>(module, layout, way);
}

}  // namespace lockstep::check
