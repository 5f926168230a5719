// The code that the checker adds to a kernel: a call for each access to memory and for each event
// that orders threads. Some registers also get two companions, which the calls pass on: a shadow
// for their unwritten bytes, and an origin for the array that they point into.
#include "tools/check/hooks/instrumentation.h"

#include "jit/lower/hooks.h"
#include "tools/check/analysis/early_uses.h"
#include "tools/check/analysis/roles.h"
#include "tools/check/hooks/announcements.h"
#include "tools/check/hooks/origins.h"
#include "tools/check/hooks/register_shadows.h"
#include "tools/check/state/shadow.h"

namespace lockstep::check {
namespace {

using lower::Emitter;
using lower::Expr;
using ptx::Opcode;
using ptx::Type;

class Instrumentation final : public lower::Hooks {
 public:
  Instrumentation(const ptx::Module& module, const ptx::KernelLayout& layout)
      : sites_(module, layout) {}

  void enter(Emitter& e) override {
    shadows_ = std::make_unique<RegisterShadows>(e, sites_, [this, &e](const Expr& shadow) {
      e.when((shadow & kShadowBytes) != 0,
             [&] { e.warpService("usedUnwritten", std::nullopt, {site_}, {shadow}); });
    });
    origins_ = std::make_unique<Origins>(e, sites_);
  }

  void reach(Emitter& e) override {
    const uint32_t site = sites_.numberOf(e.instruction());
    if (roles_[site].isInTail) e.warpService("branches", std::nullopt, {site}, {});
  }

  void execute(Emitter& e, const std::function<void()>& lower) override {
    site_ = sites_.numberOf(e.instruction());
    shadows_->checkSources(e);
    const std::vector<Expr> origins = origins_->ofResults(e);
    shadows_->beginResults(e);
    announceMark(e, sites_);
    if (const auto use = earlyUses_.find(site_); use != earlyUses_.end())
      e.warpService("usesSums", std::nullopt, {site_, use->second}, {});
    lower();
    shadows_->setResults(e);
    origins_->setResults(e, origins);
  }

  void access(Emitter& e, Direction direction, const lower::Access& access,
              const std::vector<Expr>& values) override {
    if (access.address.space == ptx::Space::Param ||
        e.mnemonic().form->kind == ptx::Kind::MemoryBarrier)
      return;
    const Expr address = e.toGeneric(access.address.space, access.address.value).asUnsigned();
    const std::vector<uint32_t> constants = {site_, ptx::bytesOf(access.type) * access.count,
                                             static_cast<uint32_t>(touchOf(e, direction, access))};
    const std::optional<Expr> origin = origins_->ofAddress(e, direction == Direction::Load);
    if (direction == Direction::Store) {
      const Expr bits = lower::pack(values);
      const Expr high = bits.bits() > 64 ? bits.field(64, 64) : e.constant(Type::U64, 0);
      std::vector<Expr> operands = {address, bits.to(64), high, shadows_->stored(e)};
      if (origin) operands.push_back(*origin);
      e.warpService(origin ? "storeToArray" : "store", std::nullopt, constants, operands);
      return;
    }
    std::vector<Expr> operands = {address};
    const bool swaps = e.has(ptx::Modifier::Cas);
    if (origin || swaps) operands.push_back(origin.value_or(e.constant(Type::U64, 0)));
    if (swaps) operands.push_back(e.source(2).asUnsigned().to(64));
    const char* name = swaps ? "compareAndSwap" : origin ? "loadFromArray" : "load";
    shadows_->noteLoaded(e, e.warpService(name, Type::U32, constants, operands));
    if (direction == Direction::Update && !e.has(ptx::Modifier::Exch)) shadows_->checkLoaded(e);
  }

  void event(Emitter& e, lower::Event event, const std::vector<Expr>& operands,
             uint32_t number) override {
    const bool isShuffle = e.opcode() == Opcode::Shfl;
    const Expr shadow = announce(e, site_, event, operands, number,
                                 isShuffle ? shadows_->of(e.operand(1)) : e.word(0));
    if (isShuffle && event == lower::Event::MeetingLeft) shadows_->noteShuffled(shadow);
  }

 private:
  Touch touchOf(Emitter& e, Direction direction, const lower::Access& access) const {
    const bool isScoped = e.mnemonic().order >= ptx::Order::Relaxed;
    if (direction == Direction::Update)
      return e.mnemonic().leavesBlock() ? Touch::Atomic : Touch::BlockAtomic;
    const Role& role = roles_[site_];
    if (direction == Direction::Store) {
      if (isScoped) return Touch::Atomic;
      return access.isVolatile && !role.setsAfterTest ? Touch::VolatileWrite : Touch::Write;
    }
    if (isScoped || role.isGuess || (access.isVolatile && role.isTested)) return Touch::StrongRead;
    return access.isVolatile ? Touch::VolatileRead : Touch::Read;
  }

  const Sites sites_;
  const std::vector<Role> roles_ = findRoles(sites_);
  const std::map<uint32_t, uint32_t> earlyUses_ = findEarlyUses(sites_, roles_);
  uint32_t site_ = 0;  ///< Of the instruction at hand.

  // Of the function at hand.
  std::unique_ptr<RegisterShadows> shadows_;
  std::unique_ptr<Origins> origins_;
};

}  // namespace

std::shared_ptr<lower::Hooks> createHooks(const ptx::Module& module,
                                          const ptx::KernelLayout& layout) {
  return std::make_shared<Instrumentation>(module, layout);
}

}  // namespace lockstep::check
