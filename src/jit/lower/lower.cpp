#include "jit/lower/lower.h"

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/Module.h>

#include "jit/lower/calls.h"
#include "jit/lower/emitter.h"
#include "jit/lower/hooks.h"
#include "jit/lower/thread_ir.h"
#include "ptx/analysis/kernel_limits.h"
#include "ptx/analysis/unsupported.h"
#include "ptx/syntax/parser.h"
#include "support/language.h"

namespace lockstep::lower {
namespace {

/// Debug information from `.loc`. Without that, locations are lines of the PTX itself.
class SourceMap {
 public:
  SourceMap(const ptx::Module& module, llvm::Module& target) : module_(module), builder_(target) {
    if (target.getModuleFlag("Debug Info Version") == nullptr) {
      target.addModuleFlag(llvm::Module::Warning, "Debug Info Version",
                           llvm::DEBUG_METADATA_VERSION);
    }
    ptxFile_ = builder_.createFile("<PTX>", "");
    builder_.createCompileUnit(llvm::dwarf::DW_LANG_C_plus_plus, ptxFile_, "Lockstep", true, "", 0,
                               "", llvm::DICompileUnit::LineTablesOnly);
  }

  /// Returns the location of the function's start.
  llvm::DILocation* enter(const ptx::Function& function, llvm::Function& body) {
    const bool hasSource = !function.sourceLines.empty();
    const uint32_t line = hasSource ? function.sourceLines[0].line : function.position.line;
    scope_ = subprogram(function.name, hasSource ? file(function.sourceLines[0]) : ptxFile_, line);
    body.setSubprogram(scope_);
    lines_.clear();
    for (const ptx::SourceLine& source : function.sourceLines) lines_.push_back(locate(source));
    return llvm::DILocation::get(body.getContext(), line, 0, scope_);
  }

  llvm::DILocation* of(const ptx::Instruction& instruction) const {
    if (lines_.empty()) {
      return llvm::DILocation::get(scope_->getContext(), instruction.position.line, 0, scope_);
    }
    return lines_[std::max(instruction.sourceLine, 0)].location;
  }

  void finish() { builder_.finalize(); }

 private:
  struct Line {
    llvm::DILocation* location;
    uint32_t depth;
  };

  llvm::DIFile* file(const ptx::SourceLine& source) {
    const auto found = module_.files.find(source.file);
    return found == module_.files.end() ? ptxFile_ : builder_.createFile(found->second, "");
  }

  llvm::DISubprogram* subprogram(const std::string& name, llvm::DIFile* file, uint32_t line) {
    return builder_.createFunction(file, name, "", file, line,
                                   builder_.createSubroutineType(builder_.getOrCreateTypeArray({})),
                                   line, llvm::DINode::FlagZero,
                                   llvm::DISubprogram::SPFlagDefinition);
  }

  Line locate(const ptx::SourceLine& source) {
    // Line 0 marks code that the compiler merged: the line before it is the best guess.
    if (source.line == 0 && !lines_.empty()) return lines_.back();
    llvm::LLVMContext& context = scope_->getContext();
    if (source.inlinedAt < 0) {
      auto* scope = builder_.createLexicalBlockFile(scope_, file(source));
      return {llvm::DILocation::get(context, source.line, source.column, scope), 0};
    }
    const Line caller = lines_[source.inlinedAt];
    if (caller.depth == ptx::kMaxNesting) return caller;
    llvm::DISubprogram*& inlined = inlined_[{source.file, source.function}];
    if (inlined == nullptr) inlined = subprogram(source.function, file(source), source.line);
    return {llvm::DILocation::get(context, source.line, source.column, inlined, caller.location),
            caller.depth + 1};
  }

  const ptx::Module& module_;
  llvm::DIBuilder builder_;
  llvm::DIFile* ptxFile_;
  llvm::DISubprogram* scope_ = nullptr;
  std::vector<Line> lines_;
  std::map<std::pair<uint32_t, std::string>, llvm::DISubprogram*> inlined_;
};

void requireSupport(const ptx::Module& module, const ptx::Function& function) {
  const std::vector<ptx::Unsupported> lacking = ptx::findUnsupported(module, function);
  if (lacking.empty()) return;
  const ptx::Unsupported& first = lacking[0];
  const std::string source = " (" + first.file + ":" + std::to_string(first.line) + ")";
  throw ptx::Error(first.position, first.message + (first.file.empty() ? "" : source));
}

llvm::Function* declare(const ptx::Function& function, uint32_t index, llvm::Module& target) {
  // The prefix keeps a device function from passing for its namesake in the C library.
  auto* declared = llvm::Function::Create(
      signatureOf(target.getContext(), function),
      function.isKernel ? llvm::Function::ExternalLinkage : llvm::Function::InternalLinkage,
      (function.isKernel ? "" : "device.") + function.name, target);
  declared->setDoesNotThrow();
  declared->setConvergent();
  declared->addFnAttr(llvm::Attribute::NullPointerIsValid);
  if (function.isAddressTaken && !function.isKernel) {
    declared->addFnAttr(kAddressAttribute, std::to_string(ptx::functionAddress(index)));
  }
  return declared;
}

void define(const Program& program, const ptx::Function& function, llvm::Function& body,
            SourceMap& sources) {
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(body.getContext(), "entry", &body));
  if (!function.isDefined) return defineSystemCall(builder, function);
  builder.SetCurrentDebugLocation(sources.enter(function, body));
  Emitter emitter(program, function, builder);
  if (program.hooks != nullptr) program.hooks->enter(emitter);
  for (const ptx::Statement& statement : function.body) {
    if (const auto* label = std::get_if<ptx::LabelDefinition>(&statement)) {
      emitter.enterLabel(label->index);
    } else if (const auto* instruction = std::get_if<ptx::Instruction>(&statement)) {
      builder.SetCurrentDebugLocation(sources.of(*instruction));
      emitter.emit(*instruction);
    }
  }
  emitter.finish();
}

}  // namespace

llvm::Function* lowerKernel(const ptx::Module& module, std::string_view name, llvm::Module& target,
                            const abi::Variant& variant, Hooks* hooks) {
  const ptx::Function* kernel = module.findKernel(name);
  if (kernel == nullptr) throw UserError(tr("the module has no kernel {0}", ptx::inQuotes(name)));
  target.setDataLayout(kThreadDataLayout);

  Program program{module, *kernel, ptx::layOut(module, *kernel), variant, hooks};
  ptx::requireWithinLimits(module, program.layout);
  for (const uint32_t index : program.layout.functions) {
    const ptx::Function& function = module.functions[index];
    requireSupport(module, function);
    if (function.isDefined || isSystemCall(function)) {
      program.functions[index] = declare(function, index, target);
      if (program.layout.flushesSubnormals) {
        program.functions[index]->addFnAttr("denormal-fp-math", "preserve-sign,preserve-sign");
      }
    }
  }
  SourceMap sources(module, target);
  for (const auto& [index, body] : program.functions) {
    define(program, module.functions[index], *body, sources);
  }
  sources.finish();
  llvm::Function* entry = program.functions[program.layout.functions[0]];
  entry->addFnAttr(kSharedBytesAttribute, std::to_string(program.layout.dynamicSharedOffset));
  if (program.layout.usesHopperUnits) entry->addFnAttr(kHopperAttribute);
  return entry;
}

}  // namespace lockstep::lower
