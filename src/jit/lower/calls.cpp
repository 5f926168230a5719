#include "jit/lower/calls.h"

#include <span>

#include "jit/lower/thread_ir.h"
#include "support/language.h"

namespace lockstep::lower {
namespace {

constexpr uint64_t kMaxWords = 1 << 17;  // More would not fit in a thread's memory.

struct Words {
  explicit Words(uint64_t bytes)
      : type(bytes % 8 == 0 ? Type::B64 : Type::B32),
        count(std::min(kMaxWords, (bytes + 3) / ptx::bytesOf(type))) {}

  Type type;
  uint64_t count;
};

/// One letter for each word, as in the signatures of the markers.
std::string lettersOf(std::span<const ptx::Variable> variables) {
  std::string letters;
  for (const ptx::Variable& variable : variables) {
    const Words words(variable.bytes);
    letters.append(words.count, words.type == Type::B64 ? 'l' : 'i');
  }
  return letters;
}

std::string resultLetters(const ptx::Function& function) {
  return lettersOf(std::span(function.variables).first(function.resultCount));
}

std::string parameterLetters(const ptx::Function& function) {
  return lettersOf(
      std::span(function.variables).subspan(function.resultCount, function.parameterCount));
}

llvm::FunctionType* signatureOf(llvm::LLVMContext& context, std::string_view results,
                                std::string_view parameters) {
  const auto typesOf = [&](std::string_view letters) {
    llvm::SmallVector<llvm::Type*> types;
    for (const char letter : letters) {
      types.push_back(llvm::Type::getIntNTy(context, letter == 'l' ? 64 : 32));
    }
    return types;
  };
  llvm::Type* result = results.empty()       ? llvm::Type::getVoidTy(context)
                       : results.size() == 1 ? typesOf(results)[0]
                                             : llvm::StructType::get(context, typesOf(results));
  return llvm::FunctionType::get(result, typesOf(parameters), false);
}

struct SystemCall {
  std::string_view name, service, result, parameters;
};

constexpr SystemCall kSystemCalls[] = {
    {"vprintf", "print", "i", "ll"},
    {"malloc", "allocate", "l", "l"},
    {"free", "release", "", "l"},
    {"__assertfail", "assertFail", "", "llill"},
    {"cudaGetParameterBuffer", "parameterBuffer", "l", "ll"},
    {"cudaLaunchDevice", "launchKernel", "i", "lliiiiiiil"},
    {"cudaGraphSetConditional", "setConditional", "", "li"},
    {"cudaGetLastError", "lastLaunchError", "i", ""},
    {"cudaPeekAtLastError", "lastLaunchError", "i", ""},
};

const SystemCall* findSystemCall(const ptx::Function& function) {
  for (const SystemCall& call : kSystemCalls) {
    if (call.name == function.name && call.result == resultLetters(function) &&
        call.parameters == parameterLetters(function)) {
      return &call;
    }
  }
  return nullptr;
}

/// A .param variable, a register or a constant, with its size.
struct Argument {
  Operand operand;
  Words words;
};

/// The function's results, then its parameters.
std::vector<Argument> ownArguments(const ptx::Function& function) {
  std::vector<Argument> arguments;
  uint32_t registers = 0;
  for (uint32_t i = 0; i < function.resultCount + function.parameterCount; ++i) {
    const ptx::Variable& variable = function.variables[i];
    const Operand operand = variable.space == ptx::Space::Reg
                                ? Operand{.kind = Operand::Kind::Register, .index = registers++}
                                : Operand{.kind = Operand::Kind::Private, .index = i};
    arguments.push_back({operand, Words(variable.bytes)});
  }
  return arguments;
}

/// A constant takes its size from the parameter that it is for, if that is known.
std::vector<Argument> listedArguments(Emitter& e, const Operand* list,
                                      const ptx::Function* callee) {
  std::vector<Argument> arguments;
  if (list == nullptr) return arguments;
  for (Operand operand : list->elements) {
    uint64_t bytes = operand.kind == Operand::Kind::Float64 ? 8 : 4;
    if (operand.kind == Operand::Kind::Private) {
      bytes = e.function().variables[operand.index].bytes;
    } else if (operand.kind == Operand::Kind::Register) {
      bytes = ptx::bytesOf(e.function().registers[operand.index].type);
    } else if (callee != nullptr && arguments.size() < callee->parameterCount) {
      bytes = callee->parameter(arguments.size()).bytes;
    }
    arguments.push_back({std::move(operand), Words(bytes)});
  }
  return arguments;
}

std::string lettersOf(std::span<const Argument> arguments) {
  std::string letters;
  for (const auto& [operand, words] : arguments) {
    letters.append(words.count, words.type == Type::B64 ? 'l' : 'i');
  }
  return letters;
}

Access accessOf(Emitter& e, const Argument& argument, uint64_t word) {
  const Type type = argument.words.type;
  return {e.addressOf(argument.operand) + word * ptx::bytesOf(type), type};
}

llvm::SmallVector<llvm::Value*> gather(Emitter& e, std::span<const Argument> arguments) {
  llvm::SmallVector<llvm::Value*> values;
  for (const Argument& argument : arguments) {
    for (uint64_t word = 0; word < argument.words.count; ++word) {
      const bool inMemory = argument.operand.kind == Operand::Kind::Private;
      values.push_back(inMemory ? e.load(accessOf(e, argument, word))[0].value()
                                : e.read(argument.operand, argument.words.type).value());
    }
  }
  return values;
}

void scatter(Emitter& e, std::span<const Argument> arguments,
             llvm::function_ref<llvm::Value*(unsigned)> wordAt) {
  unsigned next = 0;
  for (const Argument& argument : arguments) {
    for (uint64_t word = 0; word < argument.words.count; ++word) {
      const Expr value(e.builder(), wordAt(next++));
      if (argument.operand.kind == Operand::Kind::Private) {
        e.store(accessOf(e, argument, word), {value});
      } else {
        e.write(argument.operand, value);
      }
    }
  }
}

llvm::Value* calleeOf(Emitter& e, const Operand& target, llvm::FunctionType* signature) {
  if (target.kind != Operand::Kind::Function) {
    return e.builder().CreateIntToPtr(e.read(target, Type::U64).value(), e.builder().getPtrTy());
  }
  const ptx::Function& callee = e.program().module.functions[target.index];
  const std::string name = ptx::inQuotes(callee.name);
  if (callee.isKernel) e.reject(tr("cannot call the kernel {0}", name));
  const auto found = e.program().functions.find(callee.aliasOf.value_or(target.index));
  if (found == e.program().functions.end()) e.reject(tr("needs {0}, which is not defined", name));
  if (found->second->getFunctionType() != signature) {
    e.reject(tr("has arguments or results that do not match those of {0}", name));
  }
  return found->second;
}

}  // namespace

llvm::FunctionType* signatureOf(llvm::LLVMContext& context, const ptx::Function& function) {
  if (function.isKernel) return signatureOf(context, "", "");
  return signatureOf(context, resultLetters(function), parameterLetters(function));
}

bool isSystemCall(const ptx::Function& function) {
  return !function.isDefined && findSystemCall(function) != nullptr;
}

void defineSystemCall(llvm::IRBuilderBase& builder, const ptx::Function& function) {
  const SystemCall& call = *findSystemCall(function);
  llvm::Function* body = builder.GetInsertBlock()->getParent();
  body->addFnAttr(llvm::Attribute::AlwaysInline);
  llvm::SmallVector<llvm::Value*> arguments(llvm::make_pointer_range(body->args()));
  const bool isAssertion = call.service == "assertFail";
  if (isAssertion) arguments.back() = createMarker(builder, Marker::LinearThread);
  if (call.service == "lastLaunchError") {
    arguments.push_back(builder.getInt32(call.name == "cudaGetLastError" ? 1 : 0));
  }
  llvm::Value* result = createService(builder, call.service, body->getReturnType(), arguments);
  if (isAssertion) {
    builder.CreateUnreachable();
  } else {
    builder.CreateRet(call.result.empty() ? nullptr : result);
  }
}

void receiveParameters(Emitter& e) {
  if (e.function().isKernel) return;
  const std::vector<Argument> own = ownArguments(e.function());
  llvm::Function* function = e.builder().GetInsertBlock()->getParent();
  scatter(e, std::span(own).subspan(e.function().resultCount),
          [&](unsigned word) { return function->getArg(word); });
}

void emitReturn(Emitter& e) {
  llvm::SmallVector<llvm::Value*> words;
  if (!e.function().isKernel) {
    const std::vector<Argument> own = ownArguments(e.function());
    words = gather(e, std::span(own).first(e.function().resultCount));
  }
  if (words.size() > 1) {
    e.builder().CreateAggregateRet(words.data(), words.size());
  } else {
    e.builder().CreateRet(words.empty() ? nullptr : words[0]);
  }
}

void emitCall(Emitter& e) {
  e.tell(Event::MayWait);
  size_t next = 0;
  const auto acceptList = [&]() -> const Operand* {
    const bool isList = next < e.operandCount() && e.operand(next).kind == Operand::Kind::List;
    return isList ? &e.operand(next++) : nullptr;
  };
  const std::vector<Argument> results = listedArguments(e, acceptList(), nullptr);
  const Operand& target = e.operand(next++);
  const bool isDirect = target.kind == Operand::Kind::Function;
  const std::vector<Argument> arguments = listedArguments(
      e, acceptList(), isDirect ? &e.program().module.functions[target.index] : nullptr);

  llvm::IRBuilderBase& builder = e.builder();
  llvm::FunctionType* signature =
      signatureOf(builder.getContext(), lettersOf(results), lettersOf(arguments));
  llvm::Value* callee = calleeOf(e, target, signature);
  llvm::CallInst* call = builder.CreateCall(signature, callee, gather(e, arguments));
  call->setConvergent();
  scatter(e, results, [&](unsigned word) {
    return call->getType()->isStructTy() ? builder.CreateExtractValue(call, word) : call;
  });
}

}  // namespace lockstep::lower
