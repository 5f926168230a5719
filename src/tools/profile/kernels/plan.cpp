#include "tools/profile/kernels/plan.h"

#include <bit>
#include <utility>

#include "ptx/matrix_shape.h"
#include "ptx/special_registers.h"
#include "support/library_files.h"
#include "tools/profile/model/merging.h"
#include "tools/profile/model/operands.h"

namespace lockstep::profile {
namespace {

using ptx::Instruction;
using ptx::Kind;
using ptx::Modifier;
using ptx::Opcode;

/// Gives each instruction a line that the user wrote: code from a header counts where it is called,
/// or else, since clang does not tell that, on the user's line before it.
class Locator {
 public:
  explicit Locator(const ptx::Module& module) : module_(module) {
    for (const auto& [number, path] : module.files) isUsers_[number] = !isLibraryFile(path);
  }

  void enter(const ptx::Function& function) {
    lines_.clear();
    for (const ptx::SourceLine& line : function.sourceLines) {
      // A function from a library has only the library's lines.
      const bool isOwn =
          line.line != 0 && (isUsers_[line.file] || !isUsers_[function.sourceLines[0].file]);
      const ptx::SourceLine* caller = line.inlinedAt >= 0 ? lines_[line.inlinedAt] : nullptr;
      const ptx::SourceLine* previous = lines_.empty() ? &line : lines_.back();
      lines_.push_back(isOwn ? &line : caller != nullptr ? caller : previous);
    }
  }

  /// With its column.
  std::pair<Place, uint32_t> at(int32_t sourceLine) const {
    if (lines_.empty()) return {};
    const ptx::SourceLine& line = *lines_[std::max(sourceLine, 0)];
    const auto file = module_.files.find(line.file);
    return {{file != module_.files.end() ? file->second : "", line.line}, line.column};
  }

 private:
  const ptx::Module& module_;
  std::map<uint32_t, bool> isUsers_;
  std::vector<const ptx::SourceLine*> lines_;
};

bool isArithmeticOnFloats(const ptx::Mnemonic& mnemonic) {
  return !mnemonic.types.empty() && ptx::isFloat(mnemonic.types.back());
}

Counter classOf(const ptx::Mnemonic& mnemonic) {
  switch (mnemonic.form->kind) {
    case Kind::Integer:
    case Kind::Bitwise:
    case Kind::Video: return Counter::IntegerInstructions;
    case Kind::Float: return Counter::FloatInstructions;
    case Kind::Compare:
      return isArithmeticOnFloats(mnemonic) ? Counter::FloatInstructions
                                            : Counter::IntegerInstructions;
    case Kind::Approximate: return Counter::SpecialInstructions;
    case Kind::Matrix:
    case Kind::Warpgroup: return Counter::MatrixInstructions;
    case Kind::Memory:
      return mnemonic.space == ptx::Space::Param ? Counter::MoveInstructions
                                                 : Counter::MemoryInstructions;
    case Kind::Bulk:
    case Kind::Atomic:
    case Kind::Hint:
    case Kind::Texture: return Counter::MemoryInstructions;
    case Kind::Control: return Counter::ControlInstructions;
    case Kind::Barrier:
    case Kind::MemoryBarrier:
    case Kind::Warp: return Counter::SyncInstructions;
    case Kind::Convert:
    case Kind::Move: break;
  }
  return Counter::MoveInstructions;
}

void addOperations(Counts& counts, const ptx::Mnemonic& mnemonic) {
  if (mnemonic.opcode == Opcode::Mma || mnemonic.has(Modifier::Mma, Modifier::MmaAsync)) {
    const ptx::MatrixShape shape(mnemonic);
    counts[Counter::MatrixOperations] += 2 * shape.rowsOfWarp() * shape.n * shape.k;
  }
  if (!isArithmeticOnFloats(mnemonic)) return;
  uint32_t operations = 0;
  switch (mnemonic.opcode) {
    case Opcode::Fma:
    case Opcode::Mad: operations = 2; break;
    case Opcode::Add:
    case Opcode::Sub:
    case Opcode::Mul:
    case Opcode::Div:
    case Opcode::Rcp:
    case Opcode::Sqrt: operations = 1; break;
    default: operations = mnemonic.form->kind == Kind::Approximate;
  }
  const ptx::Type type = mnemonic.types.back();
  const unsigned bits = ptx::bitsOf(ptx::elementOf(type));
  counts[bits == 64   ? Counter::DoubleOperations
         : bits == 32 ? Counter::FloatOperations
                      : Counter::HalfOperations] += operations * ptx::bitsOf(type) / bits;
}

bool readsFixedConstant(const Instruction& instruction) {
  return instruction.mnemonic->opcode == Opcode::Ld &&
         instruction.mnemonic->space == ptx::Space::Const &&
         instruction.operands[1].elements[0].kind == ptx::Operand::Kind::Global;
}

/// Those whose counts do not depend on an address.
void addFixedRequests(Counts& counts, const Instruction& instruction) {
  if (readsFixedConstant(instruction)) {
    ++counts[Counter::ConstantRequests];
    ++counts[Counter::ConstantSteps];
  }
  switch (instruction.mnemonic->opcode) {
    case Opcode::Tex:
    case Opcode::Tld4: ++counts[Counter::TextureRequests]; break;
    case Opcode::Suld: ++counts[Counter::SurfaceLoadRequests]; break;
    case Opcode::Sust: ++counts[Counter::SurfaceStoreRequests]; break;
    default: return;
  }
  ++counts[Counter::Texels];
}

void addInstruction(Counts& counts, const Instruction& instruction) {
  const ptx::Mnemonic& mnemonic = *instruction.mnemonic;
  ++counts[Counter::Instructions];
  ++counts[Counter::ThreadInstructions];
  ++counts[classOf(mnemonic)];
  counts[Counter::Branches] += isConditionalBranch(instruction);
  counts[Counter::Barriers] += mnemonic.form->kind == Kind::Barrier;
  counts[Counter::Narrowings] += mnemonic.opcode == Opcode::Cvt &&
                                 mnemonic.types[0] == ptx::Type::F32 &&
                                 mnemonic.types[1] == ptx::Type::F64;
  addOperations(counts, mnemonic);
  addFixedRequests(counts, instruction);
}

Operation atomicOperation(const Instruction& instruction, const std::vector<bool>& isRead) {
  const ptx::Mnemonic& mnemonic = *instruction.mnemonic;
  if (mnemonic.has(Modifier::Cas)) return Operation::Swap;
  if (mnemonic.has(Modifier::Exch)) return Operation::Atomic;
  if (isArithmeticOnFloats(mnemonic)) return Operation::FloatAtomic;
  if (!mnemonic.has(Modifier::Add)) return Operation::Atomic;
  bool isResultUsed = false;
  forEachResult(instruction, [&](uint32_t index) { isResultUsed = isRead[index]; });
  const ptx::Operand& addend = instruction.operands[mnemonic.opcode == Opcode::Atom ? 2 : 1];
  const bool addsOne = addend.kind == ptx::Operand::Kind::Integer && addend.value == 1;
  return addsOne && !isResultUsed ? Operation::Count : Operation::Add;
}

/// Nothing if the instruction makes no request that needs a hook.
std::optional<Operation> operationOf(const Instruction& instruction,
                                     const std::vector<bool>& isRead) {
  const ptx::Mnemonic& mnemonic = *instruction.mnemonic;
  if (mnemonic.space == ptx::Space::Param || readsFixedConstant(instruction)) return std::nullopt;
  if (mnemonic.form->kind == Kind::Bulk && mnemonic.opcode == Opcode::Cp &&
      mnemonic.has(Modifier::Global))
    return mnemonic.has(Modifier::BulkGroup) ? Operation::Store : Operation::Load;
  if (mnemonic.form->kind == Kind::Atomic) return atomicOperation(instruction, isRead);
  if (mnemonic.form->kind == Kind::Memory) {
    if (mnemonic.opcode == Opcode::Cp && mnemonic.has(Modifier::Ca, Modifier::Cg))
      return Operation::AsyncStore;
    return hasResult(instruction) ? Operation::Load : Operation::Store;
  }
  switch (mnemonic.opcode) {
    case Opcode::Stmatrix: return Operation::Store;
    case Opcode::Ldmatrix: return Operation::LoadRows;
    case Opcode::Wmma:
      if (mnemonic.has(Modifier::Mma)) return std::nullopt;
      return mnemonic.has(Modifier::Load) ? Operation::Load : Operation::Store;
    default: return std::nullopt;
  }
}

/// If only two of four words are used, and they are no aligned pair, the assembler loads each.
uint32_t splitWords(const Instruction& instruction, const std::vector<bool>& isRead) {
  const ptx::Mnemonic& mnemonic = *instruction.mnemonic;
  if (mnemonic.opcode != Opcode::Ld || mnemonic.vectorLength != 4 ||
      ptx::bitsOf(mnemonic.types[0]) != 32 || mnemonic.order == ptx::Order::Volatile) {
    return 0;
  }
  uint32_t words = 0, bit = 1;
  for (const ptx::Operand& element : instruction.operands[0].elements) {
    forEachRegister(element, [&](uint32_t index) { words |= isRead[index] ? bit : 0; });
    bit *= 2;
  }
  return std::popcount(words) == 2 && words != 0b0011 && words != 0b1100 ? words : 0;
}

void addFunction(Plan& plan, const ptx::Function& function, const ptx::KernelLayout& layout,
                 const Locator& locator) {
  const MergedAccesses merged = findMergedAccesses(function, layout);
  const BranchTargets targets(function);
  const std::vector<bool> isRead = findReadRegisters(function);
  Plan::Run run;
  const Instruction* last = nullptr;
  const auto endRun = [&] {
    if (last == nullptr) return;
    plan.runEndingAt[last] = plan.runs.size();
    run.function = &function;
    last = nullptr;
    plan.runs.push_back(std::exchange(run, {}));
  };

  for (const ptx::Statement& statement : function.body) {
    if (targets.contains(statement)) {
      endRun();
      run.label = std::get<ptx::LabelDefinition>(statement).index;
    }
    const auto* instruction = std::get_if<Instruction>(&statement);
    if (instruction == nullptr || instruction->mnemonic->form == nullptr) continue;
    run.instructions.push_back(instruction);
    const auto merge = merged.find(instruction);
    if (merge != merged.end() && merge->second.bytes == 0) continue;

    const ptx::Mnemonic& mnemonic = *instruction->mnemonic;
    const auto [place, column] = locator.at(instruction->sourceLine);
    addInstruction(run.counts[place], *instruction);
    run.end = place;
    last = instruction;
    if (const auto operation = operationOf(*instruction, isRead)) {
      plan.accessAt[instruction] = plan.accesses.size();
      plan.accesses.push_back({place, column, merge != merged.end() ? merge->second.bytes : 0,
                               splitWords(*instruction, isRead), *operation});
    }
    // A warp's clock must be up to date when it is compared or read.
    const Kind kind = mnemonic.form->kind;
    if (kind == Kind::Control || kind == Kind::Barrier || readsClock(*instruction)) endRun();
  }
  endRun();
}

}  // namespace

bool readsClock(const Instruction& instruction) {
  return std::ranges::any_of(instruction.operands, [](const ptx::Operand& operand) {
    if (operand.kind != ptx::Operand::Kind::Special) return false;
    const ptx::Special meaning = ptx::kSpecialRegisters[operand.index].meaning;
    return meaning == ptx::Special::Clock || meaning == ptx::Special::Timer;
  });
}

Plan::Plan(const ptx::Module& module, const ptx::KernelLayout& layout) {
  Locator locator(module);
  for (const uint32_t index : layout.functions) {
    locator.enter(module.functions[index]);
    if (index == layout.functions[0]) start = locator.at(0).first;
    addFunction(*this, module.functions[index], layout, locator);
  }
}

}  // namespace lockstep::profile
