#include "ptx/analysis/layout.h"

#include <set>

#include "ptx/instructions.h"
#include "support/bits.h"

namespace lockstep::ptx {
namespace {

bool isIndirectCall(const Instruction& instruction) {
  return instruction.mnemonic->opcode == Opcode::Call &&
         std::ranges::count(instruction.operands, Operand::Kind::Function, &Operand::kind) == 0;
}

/// Whether flushing by the processor would change what the instruction gives.
bool needsSubnormals(const Mnemonic& mnemonic) {
  if (mnemonic.form == nullptr) return false;
  const auto hasElement = [&](Type type) {
    return std::ranges::count(mnemonic.types, type, elementOf) != 0;
  };
  const bool isDirected = mnemonic.has(Modifier::Rz, Modifier::Rm, Modifier::Rp);
  const bool keepsSingles = hasElement(Type::F32) && !mnemonic.has(Modifier::Ftz);
  switch (mnemonic.form->kind) {
    case Kind::Float:
    case Kind::Approximate:
    case Kind::Compare:
      if (mnemonic.opcode == Opcode::Selp || mnemonic.opcode == Opcode::Copysign) return false;
      return hasElement(Type::F64) || hasElement(Type::BF16) || isDirected ||
             (keepsSingles && mnemonic.opcode != Opcode::Tanh);
    case Kind::Convert:
      if (!isFloat(mnemonic.types[1])) return false;
      return hasElement(Type::F64) || isDirected ||
             mnemonic.has(Modifier::Relu, Modifier::Satfinite) ||
             (!mnemonic.has(Modifier::Ftz) &&
              (mnemonic.has(Modifier::Rmi, Modifier::Rpi, Modifier::Sat)));
    case Kind::Warpgroup: return hasElement(Type::TF32) || hasElement(Type::BF16);
    case Kind::Atomic:
    case Kind::Matrix: return hasElement(Type::F64) || hasElement(Type::BF16);
    default: return false;
  }
}

bool usesHopperUnit(const Mnemonic& mnemonic) {
  if (mnemonic.form == nullptr) return false;
  const Kind kind = mnemonic.form->kind;
  return kind == Kind::Bulk || kind == Kind::Warpgroup || mnemonic.opcode == Opcode::Mapa ||
         mnemonic.has(Modifier::CountedBytes) ||
         (kind == Kind::Barrier && mnemonic.has(Modifier::Cluster));
}

bool canFlush(const Module& module, const KernelLayout& layout) {
  bool wanted = false, ruledOut = false;
  for (const uint32_t index : layout.functions) {
    forEachInstruction(module.functions[index], [&](const Instruction& instruction) {
      wanted = wanted || instruction.mnemonic->has(Modifier::Ftz);
      ruledOut = ruledOut || needsSubnormals(*instruction.mnemonic);
    });
  }
  return wanted && !ruledOut;
}

/// Fills in the functions, and the keys of the shared offsets.
void findReachable(const Module& module, uint32_t kernel, KernelLayout& layout) {
  layout.functions = {kernel};
  std::set<uint32_t> seen;
  const auto reach = [&](uint32_t index) {
    if (!module.functions[index].isKernel && seen.insert(index).second) {
      layout.functions.push_back(index);
    }
  };
  bool callsIndirectly = false;
  for (size_t next = 0; next < layout.functions.size(); ++next) {
    const Function& function = module.functions[layout.functions[next]];
    if (function.aliasOf) reach(*function.aliasOf);
    forEachInstruction(function, [&](const Instruction& instruction) {
      const bool isCall = instruction.mnemonic->opcode == Opcode::Call;
      forEachOperand(instruction.operands, [&](const Operand& operand) {
        if (operand.kind == Operand::Kind::Shared) layout.sharedOffsets[operand.index];
        if (operand.kind == Operand::Kind::Function && isCall) reach(operand.index);
      });
      if (callsIndirectly || !isIndirectCall(instruction)) return;
      callsIndirectly = true;
      for (uint32_t index = 0; index < module.functions.size(); ++index) {
        if (module.functions[index].isAddressTaken) reach(index);
      }
    });
  }
}

/// All dynamic arrays start at one address, after the static ones.
void placeShared(const Module& module, KernelLayout& layout) {
  uint64_t dynamicAlignment = 16;
  for (auto& [index, offset] : layout.sharedOffsets) {
    const Variable& variable = module.sharedVariables[index];
    if (variable.linkage == Linkage::Extern) {
      dynamicAlignment = std::max<uint64_t>(dynamicAlignment, variable.alignment);
    } else {
      offset = roundUp(layout.staticSharedBytes, variable.alignment);
      layout.staticSharedBytes = offset + variable.bytes;
    }
  }
  layout.dynamicSharedOffset = roundUp(layout.staticSharedBytes, dynamicAlignment);
  for (auto& [index, offset] : layout.sharedOffsets) {
    if (module.sharedVariables[index].linkage == Linkage::Extern) {
      offset = layout.dynamicSharedOffset;
    }
  }
}

}  // namespace

KernelLayout layOut(const Module& module, const Function& kernel) {
  KernelLayout layout;
  findReachable(module, &kernel - module.functions.data(), layout);
  placeShared(module, layout);
  layout.flushesSubnormals = canFlush(module, layout);
  for (const uint32_t index : layout.functions) {
    for (const Variable& variable : module.functions[index].variables) {
      if (variable.space == Space::Local) layout.localBytes += variable.bytes;
    }
    forEachInstruction(module.functions[index], [&](const Instruction& instruction) {
      layout.usesHopperUnits |= usesHopperUnit(*instruction.mnemonic);
    });
  }
  return layout;
}

}  // namespace lockstep::ptx
