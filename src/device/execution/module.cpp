#include "device/execution/module.h"

#include <algorithm>
#include <cstring>

#include "abi/image.h"
#include "device/base/failure.h"
#include "device/base/gpu.h"
#include "device/streams/context.h"
#include "ptx/analysis/memory_limits.h"
#include "ptx/analysis/pitches.h"
#include "ptx/analysis/unsupported.h"
#include "ptx/error.h"
#include "ptx/instructions.h"
#include "ptx/syntax/parser.h"
#include "support/demangle.h"
#include "support/language.h"

namespace lockstep::device {
namespace {

bool isDefined(const ptx::Variable& variable) { return variable.linkage != ptx::Linkage::Extern; }

uint64_t allocateVariable(Memory& memory, Context& context, const ptx::Variable& variable,
                          bool isShared) {
  const uint64_t slack = variable.alignment > gpus::kAllocationAlignment ? variable.alignment : 0;
  Allocation request = {.range = {0, std::max<uint64_t>(variable.bytes + slack, 1)},
                        .context = &context,
                        .budget = &context.device->memory,
                        .internal = true,
                        .outlivesContext = isShared};
  if (variable.managed) request.kind = Allocation::Kind::Managed;
  return roundUp(memory.allocate(request, true).range.begin, variable.alignment);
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
  return std::min(declaredThreads(), ptx::threadsThatFit(registers.least));
}

uint32_t Function::declaredThreads() const {
  const auto& bound = source->requiredThreads ? source->requiredThreads : source->maxThreads;
  if (!bound) return abi::kMaxBlockThreads;
  return std::min<uint64_t>(abi::Dim3{(*bound)[0], (*bound)[1], (*bound)[2]}.volume(),
                            abi::kMaxBlockThreads);
}

uint32_t Function::blocksPerProcessor(uint64_t threads, uint64_t dynamicSharedBytes,
                                      uint32_t ptx::RegisterDemand::* demand) const {
  if (threads > maxThreads() || dynamicSharedBytes > maxDynamicSharedBytes) return 0;
  const uint64_t sharedBytes =
      roundUp(layout.staticSharedBytes + dynamicSharedBytes + gpu().reservedSharedBytes,
              gpu().sharedGranule);
  threads = roundUp(threads, abi::kWarpSize);
  return std::min<uint64_t>(
      {gpu().maxBlocks, gpu().maxThreads() / threads,
       std::max<uint64_t>(ptx::threadsThatFit(registers.*demand) / threads, 1),
       gpu().sharedBytes / sharedBytes});
}

std::optional<abi::Dim3> Function::cluster() const {
  const auto [x, y, z] = requiredCluster;
  return (x | y | z) != 0 ? std::optional(abi::Dim3{x, y, z}) : std::nullopt;
}

std::string Function::displayName() const {
  return shortened(source->name, demangled(source->name));
}

std::shared_ptr<Function> Module::function(const ptx::Function& kernel) {
  auto found = functions.find(&kernel);
  if (found == functions.end()) {
    Function made = {.module = this, .source = &kernel, .layout = ptx::layOut(source, kernel)};
    if (const auto excess = ptx::explainExcessOfShared(source, kernel, made.layout))
      fail(CUDA_ERROR_INVALID_PTX, *excess);
    const auto [least, likely] = ptx::estimateRegisters(source, made.layout);
    const uint32_t limit = std::min(ptx::registerLimit(kernel), code->maxRegisters);
    made.registers = {std::min(least, limit), std::min(likely, limit)};
    made.maxDynamicSharedBytes =
        gpus::kMaxStaticSharedBytes -
        std::min<uint64_t>(made.layout.staticSharedBytes, gpus::kMaxStaticSharedBytes);
    if (kernel.requiredCluster) made.requiredCluster = *kernel.requiredCluster;
    for (const uint32_t index : made.layout.functions) {
      const ptx::Function& reached = source.functions[index];
      made.prints |= reached.name == "vprintf";
      made.dependsOnOrder |= !reached.isDefined;
      ptx::forEachInstruction(reached, [&](const ptx::Instruction& instruction) {
        const ptx::Opcode opcode = instruction.mnemonic->opcode;
        made.fetches |= opcode == ptx::Opcode::Tex;
        made.dependsOnOrder |= opcode == ptx::Opcode::Atom || opcode == ptx::Opcode::Red;
      });
    }
    made.pitches = Pitches(ptx::findPitches(kernel));
    found = functions.emplace(&kernel, std::move(made)).first;
  }
  return {shared_from_this(), &found->second};
}

std::shared_ptr<Code> parseCode(Scheduler& scheduler, std::string_view text) {
  const Scheduler::Compiling unlocked(scheduler);
  if (const abi::Target target = abi::targetOf(text);
      simulatedGpu() != nullptr && !target.runsOn(gpu().architecture)) {
    fail(CUDA_ERROR_NO_BINARY_FOR_GPU,
         tr("the {0} cannot run code that was built for sm_{1}; build it with -arch=sm_{2}",
            gpu().title, target.number, gpu().architecture));
  }
  auto code = std::make_shared<Code>(Code{ptx::parse(text), jit::digestOf(text)});
  if (const uint64_t bytes = ptx::constantBytesOf(code->source); bytes > gpus::kMaxConstantBytes) {
    throw UserError(tr("the module has {0} bytes of constant memory, but a GPU allows {1}", bytes,
                       gpus::kMaxConstantBytes));
  }
  // Our compiler has checked its own images, and those of its first release must go on running.
  if (const auto tooNew = ptx::findTooNew(code->source);
      !tooNew.empty() && !text.starts_with(abi::kImageMark)) {
    throw ptx::Error(tooNew.front().position, tooNew.front().message);
  }
  return code;
}

std::shared_ptr<Module> loadModule(Memory& memory, Context& context,
                                   const std::shared_ptr<Code>& code) {
  auto module = std::make_shared<Module>(context, code);
  module->constantBytes = ptx::constantBytesOf(code->source);
  std::vector<size_t> fresh;
  try {
    for (const ptx::Variable& variable : code->source.variables) {
      const size_t index = module->variables.size();
      const bool isShared = variable.managed && code->isLibrary;
      uint64_t& address = module->variables.emplace_back();
      if (code->managed.contains(index)) {
        address = code->managed[index];
      } else if (isDefined(variable)) {
        address = allocateVariable(memory, context, variable, isShared);
        fresh.push_back(index);
      }
    }
  } catch (const std::bad_alloc&) {
    unloadModule(memory, *module);
    throw;
  }
  for (const size_t index : fresh) {
    initialise(memory, *module, index);
    if (memory.find(module->variables[index])->outlivesContext) {
      code->managed[index] = module->variables[index];
    }
  }
  return module;
}

void unloadModule(Memory& memory, Module& module) {
  for (size_t index = 0; index < module.variables.size(); ++index) {
    const Allocation* allocation = memory.find(module.variables[index]);
    if (allocation != nullptr && !module.code->managed.contains(index))
      memory.free(allocation->range.begin);
  }
  module.unloaded = true;
}

}  // namespace lockstep::device
