#include "tools/profile/timing/assembly.h"

#include <deque>
#include <set>
#include <span>

#include "tools/profile/model/operands.h"
#include "tools/profile/timing/unrolling.h"

namespace lockstep::profile {
namespace {

using ptx::Instruction;
using ptx::Kind;
using ptx::Modifier;
using ptx::Opcode;
using ptx::Operand;
using ptx::Space;

constexpr double kBranchCycles = 15, kCyclesToGuard = 9;
/// Machine code also moves values and joins lanes, and its schedulers miss some cycles.
constexpr double kUnseenShare = 0.25;
/// A branch over so few instructions becomes a guard on each.
constexpr size_t kLongestGuarded = 8;
/// Each load under way takes a register.
constexpr size_t kMostLoadsAtOnce = 16;

/// What the whole function does with a register.
struct Register {
  const Instruction* writer = nullptr;  ///< The last one.
  uint32_t writers = 0, readers = 0;
  uint32_t readersOfAddress = 0, adders = 0;  ///< Among the readers.
  bool isLoadedLate = false;                  ///< By a run that does not wait for it.
};

bool isIntegerSum(const Instruction& instruction) {
  const ptx::Mnemonic& mnemonic = *instruction.mnemonic;
  return (mnemonic.opcode == Opcode::Add || mnemonic.opcode == Opcode::Sub) &&
         mnemonic.form != nullptr && mnemonic.form->kind == Kind::Integer;
}

bool isLogic(const Instruction& instruction) {
  const Opcode opcode = instruction.mnemonic->opcode;
  return opcode == Opcode::And || opcode == Opcode::Or || opcode == Opcode::Xor ||
         opcode == Opcode::Not;
}

bool hasConstant(const Instruction& instruction) {
  return instruction.operands.back().kind == Operand::Kind::Integer;
}

bool scalesIndex(const Instruction& instruction) {
  return instruction.mnemonic->opcode == Opcode::Mul && instruction.mnemonic->has(Modifier::Wide);
}

std::vector<Register> survey(const ptx::Function& function) {
  std::vector<Register> registers(function.registers.size());
  ptx::forEachInstruction(function, [&](const Instruction& instruction) {
    forEachResult(instruction, [&](uint32_t index) {
      registers[index].writer = &instruction;
      ++registers[index].writers;
    });
    forEachSource(instruction, [&](uint32_t index) {
      ++registers[index].readers;
      registers[index].adders += isIntegerSum(instruction);
    });
    if (instruction.guard) ++registers[instruction.guard->index].readers;
    for (const Operand& operand : instruction.operands) {
      if (operand.kind == Operand::Kind::Address)
        forEachRegister(operand, [&](uint32_t index) { ++registers[index].readersOfAddress; });
    }
  });
  return registers;
}

/// Whether the branch at the end of the first run stays one.
bool keepsBranch(std::span<const Plan::Run> runs) {
  if (!isConditionalBranch(*runs[0].instructions.back())) return false;
  const auto isGuarded = [](const Plan::Run& run) {
    return run.instructions.size() <= kLongestGuarded &&
           run.instructions.back()->mnemonic->form->kind != Kind::Control;
  };
  return runs.size() == 1 || !isGuarded(runs[1]);
}

bool decides(const Instruction& instruction, const Instruction& branch) {
  return instruction.mnemonic->opcode == Opcode::Setp &&
         instruction.operands[0].index == branch.guard->index;
}

/// When a value is there: after so many cycles, and the misses of so many levels of loads.
struct Ready {
  double cycles = 0;
  uint32_t levels = 0;

  void follow(Ready other) {
    *this = {std::max(cycles, other.cycles), std::max(levels, other.levels)};
  }
};

class RunScheduler {
 public:
  RunScheduler(const Plan& plan, const gpus::Model& gpu, std::vector<Register>& registers,
               Assembly& assembly)
      : plan_(plan), gpu_(gpu), registers_(registers), assembly_(assembly) {}

  Assembly::Run schedule(std::span<const Plan::Run> runs) {
    const auto& instructions = runs[0].instructions;
    const Instruction& last = *instructions.back();
    const uint32_t turns = turnsAtOnce(runs);
    run_.overlappingTurns = turns;
    for (turn_ = 0; turn_ < turns; ++turn_) {
      for (const Instruction* instruction : instructions) {
        // Only the last turn compares and branches.
        const bool isDropped =
            turn_ + 1 < turns && (instruction == &last || decides(*instruction, last));
        if (!isDropped) add(*instruction);
      }
    }
    for (const auto& [index, value] : values_)
      registers_[index].isLoadedLate |= value.site && !assembly_.sites[*value.site].isAwaited;
    const double issuing = 4 * *std::max_element(&busy_[Unit::Issue], &busy_[Unit::Texture]);
    const double cycles = std::max(end_, issuing) + 0.25 * std::min(end_, issuing);
    run_.cycles = (cycles + keepsBranch(runs) * kBranchCycles) / turns;
    run_.busy.add(busy_, 1.0 / turns);
    run_.endsAtBarrier =
        last.mnemonic->form->kind == Kind::Barrier && !last.mnemonic->has(Modifier::Arrive);
    run_.endsAtClock = readsClock(last);
    return run_;
  }

  std::set<uint32_t> earlierValues;  ///< The registers that it reads before it writes them.

 private:
  struct Value {
    Ready ready;
    std::optional<uint32_t> site;  ///< That loads it.
    bool hasJoined = false;        ///< Its instruction does the work of an earlier one too.
  };

  struct Stores {
    Ready issued;
    std::set<std::pair<uint32_t, uint32_t>> bases;
  };

  void add(const Instruction& instruction) {
    Ready start = sourcesOf(instruction);
    const auto found = plan_.accessAt.find(&instruction);
    const bool isAccess = found != plan_.accessAt.end();
    Value result;
    if (isAccess) {
      result.site = found->second;
      order(instruction, found->second, start);
    } else if (isMergedAway(instruction)) {
      forEachResult(instruction, [&](uint32_t index) { values_[index] = {lastSharedLoad_}; });
      return;
    }
    InstructionCost cost = joinedCostOf(instruction);
    const bool isPlainFloat =
        instruction.mnemonic->form->kind == Kind::Float && cost.instructions == 1;
    if (!isPlainFloat) cost.instructions *= 1 + kUnseenShare;
    busy_.add(cost.on(gpu_));
    result.ready = {start.cycles + cost.latency, start.levels};
    result.hasJoined = hasJoined_;
    if (isAccess && ptx::hasResult(instruction)) noteLoad(instruction, result.ready);
    // Nothing waits for a store, and a later run for a load that this one does not use.
    end_ = std::max(end_, isAccess ? start.cycles : result.ready.cycles);
    if (isConditionalBranch(instruction)) end_ = std::max(end_, start.cycles + kCyclesToGuard);
    forEachResult(instruction, [&](uint32_t index) { values_[index] = result; });
    const ptx::Mnemonic& mnemonic = *instruction.mnemonic;
    run_.awaitsEarlierLoads |=
        mnemonic.has(Modifier::WaitAll) ||
        (mnemonic.opcode == Opcode::Cp && mnemonic.has(Modifier::WaitGroup) &&
         instruction.operands[0].value == 0);
  }

  bool isMergedAway(const Instruction& instruction) const {
    return instruction.mnemonic->space == Space::Shared &&
           instruction.mnemonic->form->kind == Kind::Memory;
  }

  Ready sourcesOf(const Instruction& instruction) {
    Ready start;
    const auto read = [&](uint32_t index) {
      const auto found = values_.find(index);
      if (found == values_.end()) return static_cast<void>(earlierValues.insert(index));
      start.follow(found->second.ready);
      if (found->second.site) assembly_.sites[*found->second.site].isAwaited = true;
    };
    forEachSource(instruction, read);
    if (instruction.guard) read(instruction.guard->index);
    return start;
  }

  /// A load passes a store only if both have constant offsets from one register.
  void order(const Instruction& instruction, uint32_t site, Ready& start) {
    const ptx::Mnemonic& mnemonic = *instruction.mnemonic;
    const auto address =
        std::ranges::find(instruction.operands, Operand::Kind::Address, &Operand::kind);
    // A loop's pointers move from turn to turn.
    const std::pair base(address->elements[0].index, turn_);
    Stores& stores = stores_[mnemonic.space == Space::Generic ? Space::Global : mnemonic.space];
    const bool passes =
        mnemonic.has(Modifier::Nc) ||
        (mnemonic.space != Space::Local && stores.bases.size() == 1 && stores.bases.contains(base));
    if (!passes || mnemonic.isVolatile()) start.follow(stores.issued);
    if (RequestKind{{}, plan_.accesses[site].operation}.use() != Use::Load) {
      stores.issued.follow(start);
      stores.bases.insert(base);
    } else if (loads_.size() == kMostLoadsAtOnce) {
      start.follow(loads_.front());
      loads_.pop_front();
    }
    Assembly::Site& noted = assembly_.sites[site];
    if (turn_ == 0) noted.level = start.levels;
    if (start.levels > noted.level) run_.overlappingTurns = std::min(run_.overlappingTurns, turn_);
    noted.bypassesL1 = mnemonic.isVolatile() || mnemonic.has(Modifier::Cg, Modifier::Bulk);
    noted.isCombined =
        mnemonic.has(Modifier::Min, Modifier::Max, Modifier::And, Modifier::Or, Modifier::Xor);
    bool isRead = false;
    forEachResult(instruction, [&](uint32_t index) { isRead |= registers_[index].readers != 0; });
    assembly_.talksToHost |= mnemonic.space != Space::Shared && mnemonic.isVolatile();
    assembly_.seesOtherBlocks |= isRead && mnemonic.space != Space::Shared &&
                                 (mnemonic.isVolatile() || mnemonic.opcode == Opcode::Atom);
  }

  void noteLoad(const Instruction& instruction, Ready& ready) {
    const Space space = instruction.mnemonic->space;
    ready.levels += space != Space::Shared && space != Space::Const;
    if (space == Space::Shared) lastSharedLoad_ = ready;
    if (instruction.mnemonic->opcode != Opcode::Atom) loads_.push_back(ready);
  }

  InstructionCost joinedCostOf(const Instruction& instruction) {
    InstructionCost cost = costOf(instruction, gpu_);
    hasJoined_ = false;
    if (!ptx::hasResult(instruction) || instruction.operands[0].kind != Operand::Kind::Register)
      return cost;
    const Register& result = registers_[instruction.operands[0].index];
    const Opcode opcode = instruction.mnemonic->opcode;
    if (hidesDivision(instruction)) return kDivision;
    if (scalesIndex(instruction) && result.adders == result.readers) return {};
    if (isIntegerSum(instruction) && hasConstant(instruction) &&
        result.readersOfAddress == result.readers) {
      return {};
    }
    if ((opcode == Opcode::Div || opcode == Opcode::Rem) && cost.uses == 3) {
      const uint32_t divisor = instruction.operands[2].index;
      const bool isKnown = !values_.contains(divisor) &&
                           instruction.operands[2].kind == Operand::Kind::Register &&
                           registers_[divisor].writers == 1;
      if (!divisors_.insert(divisor).second || isKnown) return kFurtherDivision;
    }
    forEachSource(instruction, [&](uint32_t index) {
      const Register& source = registers_[index];
      if (hasJoined_ || source.writers != 1) return;
      if (isIntegerSum(instruction) && scalesIndex(*source.writer)) {
        cost = costOf(*source.writer, gpu_);
        hasJoined_ = true;
      } else if (canJoin(instruction, source, index)) {
        cost = {};
        hasJoined_ = true;
      }
    });
    return cost;
  }

  /// Clang, unlike nvcc, sees that a step which doubles stays a power of two. It then turns one
  /// operator into several instructions: x & (step - 1) for %, and x >> popc(...) for /.
  bool hidesDivision(const Instruction& instruction) const {
    const Opcode opcode = instruction.mnemonic->opcode;
    if ((opcode != Opcode::And && opcode != Opcode::Shr) || instruction.sourceLine < 0)
      return false;
    bool hides = false, inverts = false;
    forEachSource(instruction, [&](uint32_t index) {
      const Instruction* writer = registers_[index].writer;
      if (writer == nullptr || writer->sourceLine != instruction.sourceLine) return;
      inverts |= writer->mnemonic->opcode == Opcode::Not;
      hides |= opcode == Opcode::Shr ? writer->mnemonic->opcode == Opcode::Popc
                                     : isIntegerSum(*writer) && hasConstant(*writer) &&
                                           writer->operands.back().value == -1;
    });
    return hides && !inverts;
  }

  /// Machine code has sums of three, a shift with a sum, and any logic of three.
  bool canJoin(const Instruction& instruction, const Register& source, uint32_t index) const {
    const auto value = values_.find(index);
    if (source.readers != 1 || value == values_.end() || value->second.hasJoined) return false;
    const Instruction& writer = *source.writer;
    if (isLogic(instruction)) return isLogic(writer);
    const bool shifts = writer.mnemonic->opcode == Opcode::Shl && hasConstant(writer);
    return isIntegerSum(instruction) && (shifts || isIntegerSum(writer));
  }

  const Plan& plan_;
  const gpus::Model& gpu_;
  std::vector<Register>& registers_;
  Assembly& assembly_;

  Assembly::Run run_;
  uint32_t turn_ = 0;
  Busy busy_;
  double end_ = 0;
  bool hasJoined_ = false;
  std::map<uint32_t, Value> values_;
  std::map<Space, Stores> stores_;
  std::deque<Ready> loads_;
  Ready lastSharedLoad_;
  std::set<uint32_t> divisors_;
};

}  // namespace

Assembly::Assembly(const Plan& plan, const gpus::Model& gpu) : sites(plan.accesses.size()) {
  std::map<const ptx::Function*, std::vector<Register>> functions;
  std::vector<std::set<uint32_t>> earlierValues;
  for (const Plan::Run& run : plan.runs) {
    const auto [registers, isNew] = functions.try_emplace(run.function);
    if (isNew) registers->second = survey(*run.function);
    RunScheduler scheduler(plan, gpu, registers->second, *this);
    runs.push_back(scheduler.schedule(std::span(plan.runs).subspan(runs.size())));
    earlierValues.push_back(std::move(scheduler.earlierValues));
    readsClock |= runs.back().endsAtClock;
  }
  for (size_t i = 0; i < runs.size(); ++i) {
    const std::vector<Register>& registers = functions[plan.runs[i].function];
    runs[i].awaitsEarlierLoads |= std::ranges::any_of(
        earlierValues[i], [&](uint32_t index) { return registers[index].isLoadedLate; });
  }
}

}  // namespace lockstep::profile
