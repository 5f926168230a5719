#include "jit/simd/descriptor.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DIBuilder.h>

#include "support/language.h"

namespace lockstep::simd {
namespace {

Constant* privateData(Module& module, Constant* contents) {
  return new GlobalVariable(module, contents->getType(), true, GlobalValue::PrivateLinkage,
                            contents);
}

Constant* privateArray(Module& module, ArrayRef<Constant*> elements) {
  if (elements.empty()) return ConstantPointerNull::get(PointerType::get(module.getContext(), 0));
  return privateData(
      module,
      ConstantArray::get(ArrayType::get(elements[0]->getType(), elements.size()), elements));
}

}  // namespace

void defineKernel(Module& module, Function* runBlock, ArrayRef<WarpRegion> regions,
                  const Compilation& compilation) {
  IRBuilder<> builder(module.getContext());
  const auto regionTable = map_to_vector(regions, [&](const WarpRegion& region) {
    return ConstantStruct::getAnon(
        {region.run, builder.getInt32(static_cast<uint32_t>(region.wait))});
  });
  const auto argumentTable =
      map_to_vector(compilation.alignedArguments, [&](abi::AlignedArgument argument) {
        return ConstantStruct::getAnon(
            {builder.getInt32(argument.offset), builder.getInt32(argument.alignment)});
      });
  const abi::Dim3 block = compilation.variant.block;
  const std::string explanation =
      "lockstep: " +
      tr("{0} in blocks of {1}x{2}x{3}: {4}", demangle(module.getName()), block.x, block.y, block.z,
         join(compilation.explanation, "\n  ")) +
      "\n";

  // The fields of abi::Kernel, in order.
  Constant* kernel = ConstantStruct::getAnon({
      runBlock ? runBlock : Constant::getNullValue(builder.getPtrTy()),
      privateArray(module, regionTable),
      privateArray(module, argumentTable),
      privateData(module, ConstantDataArray::getString(module.getContext(), explanation)),
      builder.getInt64(compilation.frameBytes),
      builder.getInt32(regionTable.size()),
      builder.getInt32(argumentTable.size()),
      builder.getInt32(compilation.isQuick),
  });
  module.insertGlobalVariable(new GlobalVariable(
      kernel->getType(), true, GlobalValue::ExternalLinkage, kernel, abi::kKernelSymbol));
}

void attachLineTables(Module& module) {
  if (NamedMDNode* units = module.getNamedMetadata("llvm.dbg.cu")) units->eraseFromParent();
  if (module.getModuleFlag("Debug Info Version") == nullptr) {
    module.addModuleFlag(Module::Warning, "Debug Info Version", DEBUG_METADATA_VERSION);
  }
  DIBuilder debug(module);
  DIFile* home = debug.createFile(module.getName(), "");
  debug.createCompileUnit(dwarf::DW_LANG_C_plus_plus, home, "Lockstep", true, "", 0, "",
                          DICompileUnit::LineTablesOnly);
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    DISubprogram* program =
        debug.createFunction(home, function.getName(), "", home, 0, debug.createSubroutineType({}),
                             0, DINode::FlagZero, DISubprogram::SPFlagDefinition);
    function.setSubprogram(program);
    for (Instruction& instruction : instructions(function)) {
      instruction.setMetadata(LLVMContext::MD_loop, nullptr);
      const DILocation* old = instruction.getDebugLoc().get();
      if (old == nullptr) continue;
      instruction.setDebugLoc(
          DILocation::get(module.getContext(), old->getLine(), old->getColumn(),
                          debug.createLexicalBlockFile(program, old->getFile())));
    }
  }
  debug.finalize();
}

}  // namespace lockstep::simd
