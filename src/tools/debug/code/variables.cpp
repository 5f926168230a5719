// Each variable's place is a DWARF expression that starts from a constant pointer and follows the
// session from there. So it is right for whichever block and thread are current.
#include <llvm/IR/DIBuilder.h>

#include "tools/debug/code/passes.h"

namespace lockstep::debug {
namespace {

using dwarf::DW_OP_deref;
using dwarf::DW_OP_plus_uconst;

class Describer {
 public:
  explicit Describer(Module& module)
      : module_(module), builder_(module), file_(builder_.createFile("<CUDA>", "")) {
    unit_ = builder_.createCompileUnit(dwarf::DW_LANG_C_plus_plus, file_, "Lockstep", false, "", 0);
  }

  void describeBuiltIns() {
    DIType* word = integer("unsigned int", 32);
    DIType* index = structure<abi::Dim3>("uint3", {{"x", 0, word}, {"y", 4, word}, {"z", 8, word}});
    const auto define = [&](StringRef name, DIType* type, const void* start,
                            ArrayRef<uint64_t> path = {}) {
      locate(builder_.createGlobalVariableExpression(unit_, name, "", file_, 0, type, false)
                 ->getVariable(),
             unit_, reinterpret_cast<uint64_t>(start), path);
    };
    define("threadIdx", index, static_cast<const void*>(&session.current),
           {DW_OP_deref, DW_OP_plus_uconst, offsetof(Thread, index)});
    define("blockIdx", index, &session.blockIndex);
    define("blockDim", index, &session.blockSize);
    define("gridDim", index, &session.gridSize);
    define("warpSize", builder_.createBasicType("int", 32, dwarf::DW_ATE_signed), &abi::kWarpSize);
    define("__lockstep_session", sessionType(word, index), &session);
  }

  void describeVariables(const Outlines& outlines, const device::Function& kernel) {
    const ptx::Module& code = kernel.module->source;
    for (const auto [variable, address] : zip(code.variables, kernel.module->variables)) {
      const auto found = outlines.globals.find(variable.name);
      if (found == outlines.globals.end() || address == 0) continue;
      locate(defined(found->second.description), found->second.unit, address, {});
    }
    for (const auto& [index, offset] : kernel.layout.sharedOffsets) {
      const auto found = outlines.globals.find(code.sharedVariables[index].name);
      if (found == outlines.globals.end()) continue;
      locate(defined(found->second.description), found->second.unit,
             reinterpret_cast<uint64_t>(&session.context),
             {DW_OP_deref, DW_OP_plus_uconst, offsetof(abi::BlockContext, shared), DW_OP_deref,
              DW_OP_plus_uconst, offset});
    }
  }

  /// Of a unit's other variables, only the constants have a meaning in this kernel.
  void finish(const Outlines& outlines) {
    builder_.finalize();
    NamedMDNode* list = module_.getNamedMetadata("llvm.dbg.cu");
    for (DICompileUnit* unit : outlines.units) {
      list->addOperand(unit);
      for (DIGlobalVariableExpression* entry : unit->getGlobalVariables()) {
        if (entry->getExpression()->isConstant()) entries_[unit].push_back(entry);
      }
    }
    for (DICompileUnit* unit : module_.debug_compile_units()) {
      unit->replaceGlobalVariables(MDTuple::get(module_.getContext(), entries_[unit]));
    }
    module_.addModuleFlag(Module::Max, "Dwarf Version", 4);
  }

 private:
  struct Field {
    StringRef name;
    size_t offset;
    DIType* type;
  };

  DIType* integer(StringRef name, unsigned bits) {
    return builder_.createBasicType(name, bits, dwarf::DW_ATE_unsigned);
  }

  template <class Structure>
  DIType* structure(StringRef name, ArrayRef<Field> fields) {
    SmallVector<Metadata*> members;
    for (const Field& field : fields) {
      members.push_back(builder_.createMemberType(nullptr, field.name, file_, 0,
                                                  field.type->getSizeInBits(), 0, 8 * field.offset,
                                                  DINode::FlagZero, field.type));
    }
    return builder_.createStructType(nullptr, name, file_, 0, 8 * sizeof(Structure), 0,
                                     DINode::FlagZero, nullptr, builder_.getOrCreateArray(members));
  }

  DIType* sessionType(DIType* word, DIType* index) {
    DIType* address = integer("unsigned long", 64);
#define FIELD(Structure, name, type) {#name, offsetof(Structure, name), type}
#define X(name) FIELD(Registers, name, address),
    DIType* registers = structure<Registers>("", {LOCKSTEP_REGISTERS(X)});
#undef X
    DIType* thread = builder_.createPointerType(
        structure<Thread>("", {FIELD(Thread, registers, registers), FIELD(Thread, index, index),
                               FIELD(Thread, number, word), FIELD(Thread, status, word)}),
        64);
    DIType* focus = structure<Focus>("", {FIELD(Focus, block, index), FIELD(Focus, thread, index)});
    DIType* places = builder_.createArrayType(
        8 * sizeof session.openPlaces, 0, address,
        builder_.getOrCreateArray(builder_.getOrCreateSubrange(0, kMaxOpenPlaces)));
    return structure<Session>("",
                              {FIELD(Session, current, thread), FIELD(Session, threads, thread),
                               FIELD(Session, inStep, word), FIELD(Session, interrupted, word),
                               FIELD(Session, blockIndex, index), FIELD(Session, blockSize, index),
                               FIELD(Session, gridSize, index), FIELD(Session, codeBegin, address),
                               FIELD(Session, codeBytes, address), FIELD(Session, choice, focus),
                               FIELD(Session, focus, focus), FIELD(Session, openPlaces, places),
                               FIELD(Session, hasWatchpoints, word)});
#undef FIELD
  }

  /// `extern __shared__ float rows[][16]` gets as many rows as the launch has room for.
  DIType* withLaunchLength(DIType* type) {
    const auto* array = dyn_cast_or_null<DICompositeType>(type);
    if (array == nullptr || array->getTag() != dwarf::DW_TAG_array_type ||
        array->getSizeInBits() != 0)
      return type;
    const DIType* element = array->getBaseType();
    while (element->getSizeInBits() == 0 && isa<DIDerivedType>(element)) {
      element = cast<DIDerivedType>(element)->getBaseType();
    }
    auto dimensions = to_vector_of<Metadata*>(array->getElements());
    uint64_t rowBytes = element->getSizeInBits() / 8;
    for (Metadata* inner : drop_begin(dimensions))
      rowBytes *= cast<ConstantInt*>(cast<DISubrange>(inner)->getCount())->getZExtValue();
    DIExpression* count = builder_.createExpression(
        {dwarf::DW_OP_constu, reinterpret_cast<uint64_t>(&session.context), DW_OP_deref,
         DW_OP_plus_uconst, offsetof(abi::BlockContext, dynamicSharedBytes), DW_OP_deref,
         dwarf::DW_OP_constu, UINT32_MAX, dwarf::DW_OP_and, dwarf::DW_OP_constu,
         std::max<uint64_t>(rowBytes, 1), dwarf::DW_OP_div});
    dimensions.front() = builder_.getOrCreateSubrange(count, nullptr, nullptr, nullptr);
    return builder_.createArrayType(0, 0, array->getBaseType(),
                                    builder_.getOrCreateArray(dimensions));
  }

  DIGlobalVariable* defined(DIGlobalVariable* variable) {
    if (variable->isDefinition()) return variable;
    return builder_
        .createGlobalVariableExpression(variable->getScope(), variable->getName(), "",
                                        variable->getFile(), variable->getLine(),
                                        withLaunchLength(variable->getType()), true)
        ->getVariable();
  }

  void locate(DIGlobalVariable* variable, DICompileUnit* unit, uint64_t start,
              ArrayRef<uint64_t> path) {
    SmallVector<uint64_t> steps = {DW_OP_deref};
    append_range(steps, path);
    auto* entry = DIGlobalVariableExpression::get(module_.getContext(), variable,
                                                  builder_.createExpression(steps));
    Constant* value = ConstantInt::get(Type::getInt64Ty(module_.getContext()), start);
    (new GlobalVariable(module_, value->getType(), true, GlobalValue::ExternalLinkage, value,
                        "lockstep_place"))
        ->addDebugInfo(entry);
    entries_[unit].push_back(entry);
  }

  Module& module_;
  DIBuilder builder_;
  DIFile* file_;
  DICompileUnit* unit_;
  DenseMap<DICompileUnit*, SmallVector<Metadata*>> entries_;
};

}  // namespace

void describeGlobals(Module& module, const Outlines& outlines, const device::Function& kernel) {
  Describer describer(module);
  describer.describeBuiltIns();
  describer.describeVariables(outlines, kernel);
  describer.finish(outlines);
}

}  // namespace lockstep::debug
