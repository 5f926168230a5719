#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/BitcodeReader.h>

#include <set>

#include "abi/debug_build.h"
#include "support/error.h"
#include "support/language.h"
#include "tools/debug/code/passes.h"

namespace lockstep::debug {
namespace {

/// As LLVM respells it for PTX, if it has bytes such as those of a Chinese name.
std::string nameIn(const MDNode& entry) {
  std::string name;
  for (const char c : cast<MDString>(entry.getOperand(0))->getString()) {
    name += isAlnum(c) || c == '_' || c == '$' ? std::string(1, c) : "_$_";
  }
  return name;
}

class SourceHooks : public lower::Hooks {
 public:
  explicit SourceHooks(const Outlines& outlines) : outlines_(outlines) {}

  void enter(lower::Emitter& e) override {
    Function& body = *e.builder().GetInsertBlock()->getParent();
    const auto found = outlines_.functions.find(e.function().name);
    entry_ = found != outlines_.functions.end() ? found->second : nullptr;
    // Lines of the PTX itself are better than none, except in the library code of a debug build.
    hasLines_ = entry_ != nullptr || outlines_.units.empty() || !e.function().sourceLines.empty();
    if (entry_ != nullptr || !hasLines_) {
      body.setSubprogram(entry_ ? cast<DISubprogram>(entry_->getOperand(abi::kSubprogram))
                                : nullptr);
    }
    noLine_ = hasLines_ ? DILocation::get(body.getContext(), 0, 0, body.getSubprogram()) : nullptr;
    for (Instruction& instruction : instructions(body)) instruction.setDebugLoc(noLine_);
    e.builder().SetCurrentDebugLocation(noLine_);
    last_ = nullptr;
    findJumpTargets(e.function());
  }

  void reach(lower::Emitter& e) override {
    if (entry_ != nullptr || !hasLines_) e.builder().SetCurrentDebugLocation(placeOf(e));
    if (jumpTargets_.contains(&e.instruction())) last_ = nullptr;
    const DILocation* place = e.builder().getCurrentDebugLocation();
    if (place == nullptr || place->getLine() == 0) return;
    if (last_ == nullptr || place->getLine() != last_->getLine() ||
        place->getFile() != last_->getFile()) {
      e.service(kLineService, std::nullopt, {});
    }
    last_ = place;
  }

  void execute(lower::Emitter& e, const std::function<void()>& lower) override {
    const MDNode* variable = markedVariable(e);
    if (variable == nullptr) return lower();
    cast<Instruction>(e.service(kVariableService, std::nullopt, {e.source(1)}).value())
        ->setMetadata(kVariableKind, const_cast<MDNode*>(variable));
  }

 private:
  void findJumpTargets(const ptx::Function& function) {
    jumpTargets_.clear();
    bool followsLabel = false;
    for (const ptx::Statement& statement : function.body) {
      followsLabel |= std::holds_alternative<ptx::LabelDefinition>(statement);
      const auto* instruction = std::get_if<ptx::Instruction>(&statement);
      if (instruction && std::exchange(followsLabel, false)) jumpTargets_.insert(instruction);
    }
  }

  const MDNode* element(abi::OutlineFunctionField field, uint64_t index) const {
    const auto* list = cast<MDTuple>(entry_->getOperand(field));
    return index < list->getNumOperands() ? cast<MDNode>(list->getOperand(index)) : nullptr;
  }

  const DILocation* placeOf(const lower::Emitter& e) const {
    const int32_t index = e.instruction().sourceLine;
    if (entry_ == nullptr || index < 0) return noLine_;
    const ptx::SourceLine& source = e.function().sourceLines[index];
    const MDNode* place = element(abi::kPlaces, uint64_t{source.column} - 1);
    return place != nullptr && source.line != 0 ? cast<DILocation>(place) : noLine_;
  }

  const MDNode* markedVariable(const lower::Emitter& e) const {
    if (entry_ == nullptr || e.opcode() != ptx::Opcode::Mov ||
        e.operand(0).kind != ptx::Operand::Kind::Register) {
      return nullptr;
    }
    StringRef name = e.function().registers[e.operand(0).index].name;
    uint64_t index = 0;
    if (!name.consume_front(abi::kVariableMark) || name.consumeInteger(10, index)) return nullptr;
    return element(abi::kVariables, index);
  }

  const Outlines& outlines_;
  const MDNode* entry_ = nullptr;
  bool hasLines_ = false;
  const DILocation* noLine_ = nullptr;
  const DILocation* last_ = nullptr;
  std::set<const ptx::Instruction*> jumpTargets_;
};

}  // namespace

Outlines::Outlines(const ptx::Module& code, LLVMContext& context) {
  for (const ptx::Variable& variable : code.variables) {
    // The device link adds one suffix to all of a unit's private names.
    StringRef suffix = variable.name;
    if (!suffix.consume_front(abi::kOutlineVariable)) continue;
    std::string bytes(variable.initialBytes.begin(), variable.initialBytes.end());
    bytes.resize(variable.bytes);
    // Metadata belongs to the context, and outlives this module.
    const auto outline = expectedToOptional(parseBitcodeFile(MemoryBufferRef(bytes, ""), context));
    if (!outline || (*outline)->debug_compile_units().empty()) {
      throw UserError(tr("its debug information cannot be read; build the program again"));
    }
    units.push_back(*(*outline)->debug_compile_units_begin());
    const auto entries = [&](std::string_view list) {
      return (*outline)->getOrInsertNamedMetadata(list)->operands();
    };
    for (const std::string& ending : {suffix.str(), std::string()}) {
      for (const MDNode* entry : entries(abi::kOutlineFunctions)) {
        functions.try_emplace(nameIn(*entry) + ending, entry);
      }
      for (const MDNode* entry : entries(abi::kOutlineGlobals)) {
        auto* description = cast<DIGlobalVariable>(entry->getOperand(abi::kGlobalDescription));
        globals.try_emplace(nameIn(*entry) + ending, description, units.back());
      }
    }
  }
}

std::unique_ptr<lower::Hooks> sourceHooks(const Outlines& outlines) {
  return std::make_unique<SourceHooks>(outlines);
}

}  // namespace lockstep::debug
