#include "cpu/kernel/module.h"

#include <algorithm>
#include <cstring>

#include "cpu/h100.h"
#include "cpu/system.h"
#include "ptx/memory_limits.h"
#include "ptx/parser.h"
#include "support/demangle.h"
#include "support/language.h"

namespace lockstep::cpu {
namespace {

bool isDefined(const ptx::Variable& variable) { return variable.linkage != ptx::Linkage::Extern; }

uint64_t allocateVariable(System& system, Context& context, const ptx::Variable& variable) {
  const uint64_t slack = variable.alignment > h100::kAllocationAlignment ? variable.alignment : 0;
  Allocation request = {.range = {0, std::max<uint64_t>(variable.bytes + slack, 1)},
                        .context = &context,
                        .budget = &context.device->memory,
                        .internal = true};
  if (variable.managed) request.kind = Allocation::Kind::Managed;
  return roundUp(system.memory.allocate(request, true).range.begin, variable.alignment);
}

void initialise(const Memory& memory, const Module& module, size_t index) {
  const ptx::Variable& variable = module.source.variables[index];
  std::byte* storage = memory.storageOf(module.variables[index]);
  std::ranges::copy(std::as_bytes(std::span(variable.initialBytes)), storage);
  for (const ptx::Relocation& relocation : variable.relocations) {
    const uint64_t target = relocation.isFunction ? ptx::functionAddress(relocation.index)
                                                  : module.variables[relocation.index];
    const uint64_t value = (target + relocation.addend) >> relocation.shift;
    std::memcpy(storage + relocation.offset, &value, relocation.bytes);
  }
}

}  // namespace

uint32_t Function::maxThreads() const {
  const auto& bound = source->requiredThreads ? source->requiredThreads : source->maxThreads;
  if (!bound) return abi::kMaxBlockThreads;
  return std::min<uint64_t>(abi::Dim3{(*bound)[0], (*bound)[1], (*bound)[2]}.volume(),
                            abi::kMaxBlockThreads);
}

uint32_t Function::blocksPerProcessor(uint64_t threads, uint64_t dynamicSharedBytes) const {
  if (threads > maxThreads() || dynamicSharedBytes > maxDynamicSharedBytes) return 0;
  const uint64_t sharedBytes =
      roundUp(layout.staticSharedBytes + dynamicSharedBytes + h100::kReservedSharedBytes,
              h100::kSharedGranule);
  return std::min<uint64_t>({h100::kBlocksPerProcessor,
                             h100::kThreadsPerProcessor / roundUp(threads, abi::kWarpSize),
                             h100::kSharedBytesPerProcessor / sharedBytes});
}

std::string Function::displayName() const { return demangled(source->name); }

std::shared_ptr<Function> Module::function(const ptx::Function& kernel) {
  auto found = functions.find(&kernel);
  if (found == functions.end()) {
    Function made = {.module = this, .source = &kernel, .layout = ptx::layOut(source, kernel)};
    if (const auto excess = ptx::explainExcessOfShared(kernel, made.layout))
      fail(CUDA_ERROR_INVALID_PTX, *excess);
    made.maxDynamicSharedBytes = h100::kDefaultSharedBytes - made.layout.staticSharedBytes;
    made.prints = std::ranges::any_of(made.layout.functions, [&](uint32_t index) {
      return source.functions[index].name == "vprintf";
    });
    found = functions.emplace(&kernel, std::move(made)).first;
  }
  return {shared_from_this(), &found->second};
}

std::shared_ptr<Module> loadModule(System& system, Context& context, std::string_view text) {
  auto module = std::make_shared<Module>();
  module->context = &context;
  {
    const Unlocked unlocked(system.scheduler.mutex());
    module->source = ptx::parse(text);
    module->digest = digestOf(text);
  }
  const std::vector<ptx::Variable>& variables = module->source.variables;
  module->constantBytes = ptx::constantBytesOf(module->source);
  if (module->constantBytes > h100::kConstantBytes) {
    throw UserError(tr("the module has {0} bytes of constant memory, but a GPU allows {1}",
                       module->constantBytes, h100::kConstantBytes));
  }
  try {
    for (const ptx::Variable& variable : variables) {
      module->variables.push_back(isDefined(variable) ? allocateVariable(system, context, variable)
                                                      : 0);
    }
  } catch (const std::bad_alloc&) {
    unloadModule(system, *module);
    throw;
  }
  for (size_t index = 0; index < variables.size(); ++index)
    initialise(system.memory, *module, index);
  return module;
}

void unloadModule(System& system, Module& module) {
  for (const uint64_t address : module.variables) {
    if (const Allocation* allocation = system.memory.find(address))
      system.memory.free(allocation->range.begin);
  }
  system.functions.removeIf([&](const Function& function) { return function.module == &module; });
  module.unloaded = true;
}

}  // namespace lockstep::cpu
