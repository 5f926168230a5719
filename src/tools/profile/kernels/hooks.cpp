#include "tools/profile/kernels/hooks.h"

#include <bit>

#include "jit/lower/hooks.h"
#include "jit/lower/thread_ir.h"
#include "jit/lower/warp_service.h"
#include "ptx/matrix_shape.h"
#include "support/bits.h"
#include "tools/profile/model/operands.h"

namespace lockstep::profile {
namespace {

using lower::Address;
using lower::Emitter;
using lower::Expr;
using ptx::Modifier;
using ptx::Opcode;
using ptx::Space;

constexpr uint32_t kWidestBytes = 16;

/// Emits the calls that count the requests of one instruction.
struct Requests {
  Emitter& e;
  uint32_t site;
  Operation operation;

  void count(Memory memory, const Expr& address, uint32_t bytes) const {
    const RequestKind kind{memory, operation, static_cast<uint16_t>(std::min(bytes, kWidestBytes))};
    // In LLVM each width of address needs a function of its own. The host sees no difference.
    const std::string name = std::to_string(address.bits()) + kAccessService;
    const Expr call =
        e.warpService(name, std::nullopt, {site, std::bit_cast<uint32_t>(kind)}, {address});
    llvm::cast<llvm::CallInst>(call.value())
        ->addParamAttr(2, llvm::Attribute::get(e.builder().getContext(), lower::kShapedOperand));
  }

  void count(const Address& address, uint32_t bytes) const {
    switch (address.space) {
      case Space::Global: return count(Memory::Global, address.value, bytes);
      case Space::Local: return count(Memory::Local, address.value, bytes);
      case Space::Shared: return count(Memory::Shared, address.value, bytes);
      case Space::Const: return count(Memory::Constant, address.value, bytes);
      case Space::Generic: return countGeneric(address.value, bytes);
      default: return;
    }
  }

  void countGeneric(const Expr& address, uint32_t bytes) const {
    const Expr shared = e.fromGeneric(Space::Shared, address).asUnsigned();
    const Expr local = e.fromGeneric(Space::Local, address).asUnsigned();
    const Expr isShared = lower::isInCluster(e, address);
    const Expr isLocal = local < e.marker(lower::Marker::LocalBytes).to(64);
    e.when(isShared, [&] { count(Memory::Shared, shared, bytes); });
    e.when(isLocal, [&] { count(Memory::Local, local, bytes); });
    e.when(~(isShared | isLocal), [&] { count(Memory::Global, address, bytes); });
  }

  /// cp.async. A lane that copies any byte asks for all, and one that copies none writes zeros.
  void countAsyncCopy() const {
    const auto bytes = static_cast<uint32_t>(e.operand(2).value);
    count(e.address(0, Space::Shared), bytes);
    const auto read = [&] {
      Requests{e, site, Operation::Load}.count(e.address(1, Space::Global), bytes);
    };
    if (e.operandCount() == (e.has(Modifier::CacheHint) ? 4 : 3)) return read();
    const ptx::Operand& limit = e.operand(3);
    const bool isPredicate = limit.kind == ptx::Operand::Kind::Register &&
                             e.function().registers[limit.index].type == ptx::Type::Pred;
    e.when(isPredicate ? ~e.read(limit, ptx::Type::Pred) : e.read(limit, ptx::Type::U32) != 0,
           read);
  }

  /// ldmatrix and stmatrix. Eight lanes give the rows of each matrix.
  void countRows() const {
    const uint32_t matrices = e.has(Modifier::X4) ? 4 : e.has(Modifier::X2) ? 2 : 1;
    const Address row = e.address(operation == Operation::Store ? 0 : 1);
    e.when(e.lane() < 8 * matrices, [&] { count(row, kWidestBytes); });
  }

  /// wmma.load and wmma.store. A request mostly moves 8 rows of memory, each for four lanes.
  void countTile() const {
    const ptx::MatrixShape shape(e.mnemonic());
    const bool isSum = !e.has(Modifier::A) && !e.has(Modifier::B);
    uint32_t rows = e.has(Modifier::B) ? shape.k : shape.m,
             length = e.has(Modifier::A) ? shape.k : shape.n;
    if (e.has(Modifier::Col)) std::swap(rows, length);
    const uint32_t bytes = ptx::bytesOf(e.type());
    const Expr stride = (e.operandCount() == 3 ? e.source(2) : e.word(length)).asSigned();
    const Address base = e.address(operation == Operation::Store ? 0 : 1);
    const auto countAt = [&](const Expr& row, const Expr& column, uint32_t elements) {
      count(base + (row.asSigned() * stride + column).to(64) * bytes, elements * bytes);
    };
    const Expr eighth = e.lane() >> 2, quarter = e.lane() & 3;
    // The neighbouring elements that one lane holds.
    const uint32_t run = isSum ? 2 : std::max(4 / bytes, 1U);

    const bool liesAcross = e.has(Modifier::Row) == e.has(Modifier::B);
    if (liesAcross && bytes != 2) {
      // Only 16-bit elements can be transposed between lanes. Others are fetched singly.
      for (uint32_t row = 0; row < rows / 4; ++row) {
        for (uint32_t column = 0; column < length; column += 8) {
          countAt(quarter * run + (row / run * 4 * run + row % run), eighth + column, 1);
        }
      }
      return;
    }
    for (uint32_t row = 0; row < rows; row += 8) {
      for (uint32_t column = 0; column < length; column += 4 * run) {
        countAt(eighth + row, quarter * run + column, run);
      }
    }
  }
};

class CountingHooks final : public lower::Hooks {
 public:
  explicit CountingHooks(Plan plan) : plan_(std::move(plan)) {}

  void reach(Emitter& e) override {
    const ptx::Instruction& instruction = e.instruction();
    const auto run = plan_.runEndingAt.find(&instruction);
    if (run == plan_.runEndingAt.end()) return;
    if (isConditionalBranch(instruction)) {
      e.warpService(kBranchService, std::nullopt, {run->second},
                    {e.read(*instruction.guard, ptx::Type::Pred)});
    } else {
      e.warpService(kRunService, std::nullopt, {run->second}, {});
    }
  }

  /// These instructions make other accesses here than on a GPU.
  void execute(Emitter& e, const std::function<void()>& lower) override {
    if (const auto requests = requestsOf(e)) {
      if (requests->operation == Operation::AsyncStore) requests->countAsyncCopy();
      switch (e.opcode()) {
        case Opcode::Ldmatrix:
        case Opcode::Stmatrix: requests->countRows(); break;
        case Opcode::Wmma: requests->countTile(); break;
        default: break;
      }
    }
    lower();
  }

  void access(Emitter& e, Direction direction, const lower::Access& access,
              const std::vector<Expr>&) override {
    auto requests = requestsOf(e);
    if (!requests || requests->operation == Operation::AsyncStore ||
        e.mnemonic().form->kind == ptx::Kind::Matrix) {
      return;
    }
    if (direction == Direction::Load) requests->operation = Operation::Load;
    const Plan::AccessSite& site = plan_.accesses[requests->site];
    const Address& address = access.address;
    if (site.mergedBytes != 0) {
      requests->count(Memory::Shared, address.value & -int64_t{site.mergedBytes}, site.mergedBytes);
    } else if (site.splitWords != 0) {
      for (const uint32_t word : SetBits(site.splitWords)) requests->count(address + 4 * word, 4);
    } else {
      requests->count(address, ptx::bytesOf(access.type) * access.count);
    }
  }

  void event(Emitter& e, lower::Event event, const std::vector<Expr>& operands, uint32_t) override {
    if (const auto requests = requestsOf(e); requests && event == lower::Event::BulkCopyBegun)
      e.warpService(kBulkService, std::nullopt, {requests->site}, operands);
  }

 private:
  std::optional<Requests> requestsOf(Emitter& e) const {
    const auto site = plan_.accessAt.find(&e.instruction());
    if (site == plan_.accessAt.end()) return std::nullopt;
    return Requests{e, site->second, plan_.accesses[site->second].operation};
  }

  const Plan plan_;
};

}  // namespace

std::shared_ptr<lower::Hooks> hooksFollowing(Plan plan) {
  return std::make_shared<CountingHooks>(std::move(plan));
}

}  // namespace lockstep::profile
