#include "jit/lower/routine.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/Module.h>

#include "jit/lower/thread_ir.h"

namespace lockstep::lower {
namespace {

void define(llvm::Function& routine, llvm::IRBuilderBase& builder, const RoutineBody& body) {
  routine.setLinkage(llvm::Function::InternalLinkage);
  routine.setConvergent();
  routine.addFnAttr(kRoutineAttribute);
  // Without lines of its own it must not show up in the debugger's backtraces.
  routine.addFnAttr(llvm::Attribute::AlwaysInline);

  const llvm::IRBuilderBase::InsertPointGuard guard(builder);
  builder.SetInsertPoint(llvm::BasicBlock::Create(builder.getContext(), "entry", &routine));
  builder.SetCurrentDebugLocation({});
  std::vector<Expr> inputs;
  for (llvm::Argument& input : routine.args()) inputs.emplace_back(builder, &input);
  const auto results = llvm::map_to_vector(body(inputs), std::mem_fn(&Expr::value));
  builder.CreateAggregateRet(results.data(), results.size());
}

}  // namespace

std::vector<Expr> callRoutine(Emitter& e, const std::vector<Expr>& inputs, Type word, size_t count,
                              const RoutineBody& body) {
  llvm::IRBuilderBase& builder = e.builder();
  const auto arguments = llvm::map_to_vector(inputs, std::mem_fn(&Expr::value));
  auto* signature = llvm::FunctionType::get(
      llvm::ArrayType::get(builder.getIntNTy(ptx::bitsOf(word)), count),
      llvm::map_to_vector(arguments, std::mem_fn(&llvm::Value::getType)), false);
  llvm::Module& module = *builder.GetInsertBlock()->getModule();
  auto* routine = llvm::cast<llvm::Function>(
      module.getOrInsertFunction(e.mnemonic().text, signature).getCallee());
  if (routine->empty()) define(*routine, builder, body);

  llvm::CallInst* call = builder.CreateCall(routine, arguments);
  std::vector<Expr> results;
  results.reserve(count);
  for (unsigned i = 0; i < count; ++i)
    results.emplace_back(builder, builder.CreateExtractValue(call, i));
  return results;
}

}  // namespace lockstep::lower
