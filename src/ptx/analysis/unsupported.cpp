#include "ptx/analysis/unsupported.h"

#include <set>

#include "ptx/instructions.h"
#include "ptx/special_registers.h"
#include "support/language.h"

namespace lockstep::ptx {
namespace {

class Search {
 public:
  explicit Search(const Module& module) : module_(module) {}

  void visit(const Function& function) {
    if (function.blocksAreClusters) {
      add(tr("the CPU device does not support the cluster directive {0}",
             inQuotes(".blocksareclusters")),
          function, function.position, -1);
    }
    forEachInstruction(function, [&](const Instruction& instruction) {
      const auto lacks = [&](const std::string& what) {
        add(what, function, instruction.position, instruction.sourceLine);
      };
      if (instruction.mnemonic->form == nullptr) {
        lacks(tr("the CPU device does not support the instruction {0}",
                 inQuotes(instruction.mnemonic->text)));
      }
      forEachOperand(instruction.operands, [&](const Operand& operand) {
        if (operand.kind == Operand::Kind::Special &&
            kSpecialRegisters[operand.index].meaning == Special::Unsupported) {
          lacks(tr("the CPU device does not support the register {0}",
                   inQuotes(kSpecialRegisters[operand.index].name)));
        }
      });
    });
  }

  void visitForTarget(const Function& function) {
    forEachInstruction(function, [&](const Instruction& instruction) {
      const Mnemonic& mnemonic = *instruction.mnemonic;
      if (mnemonic.isOnlyForHopper() && !module_.isOnlyForHopper()) {
        return add(
            tr("the instruction {0} needs sm_90a, but this code is for sm_{1}; pass -gencode "
               "arch=compute_90a,code=sm_90a, or put it under #ifdef __CUDA_ARCH_FEAT_SM90_ALL",
               inQuotes(mnemonic.text), module_.architecture),
            function, instruction.position, instruction.sourceLine);
      }
      if (mnemonic.firstArchitecture <= module_.architecture) return;
      add(tr("the instruction {0} needs sm_{1}, but this code is for sm_{2}; pass -arch=sm_{1}",
             inQuotes(mnemonic.text), mnemonic.firstArchitecture, module_.architecture),
          function, instruction.position, instruction.sourceLine);
    });
  }

  std::vector<Unsupported> found;

 private:
  void add(const std::string& what, const Function& function, Position position, int32_t source) {
    if (!seen_.insert(what).second) return;
    Unsupported& use = found.emplace_back(Unsupported{what, position});
    if (source < 0) return;
    const SourceLine& line = function.sourceLines[source];
    if (const auto file = module_.files.find(line.file); file != module_.files.end()) {
      use.file = file->second;
      use.line = line.line;
    }
  }

  const Module& module_;
  std::set<std::string> seen_;
};

}  // namespace

std::vector<Unsupported> findUnsupported(const Module& module, const Function& function) {
  Search search(module);
  search.visit(function);
  return std::move(search.found);
}

std::vector<Unsupported> findUnsupported(const Module& module) {
  Search search(module);
  for (const Function& function : module.functions) search.visit(function);
  return std::move(search.found);
}

std::vector<Unsupported> findTooNew(const Module& module) {
  Search search(module);
  for (const Function& function : module.functions) search.visitForTarget(function);
  return std::move(search.found);
}

}  // namespace lockstep::ptx
