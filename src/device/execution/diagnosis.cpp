#include "device/execution/diagnosis.h"

#include "ptx/special_registers.h"

namespace lockstep::device {
namespace {

/// An address this close to 0 is a null pointer plus an index.
constexpr uint64_t kNullReach = 4 * kGiB;

std::string describeAccess(const Evidence& evidence, uint64_t hostAddress) {
  if (evidence.workspace.surroundsShared(hostAddress)) {
    const auto offset =
        static_cast<int32_t>(hostAddress - reinterpret_cast<uint64_t>(evidence.block.shared));
    const uint64_t bytes =
        evidence.launch.function->layout.staticSharedBytes + evidence.launch.sharedBytes;
    return tr(
        "byte {0} of shared memory, but has only {1} bytes: check the index and the launch's third "
        "argument",
        offset, bytes);
  }
  if (evidence.memory.space().deviceRange().contains(hostAddress)) {
    return tr(
        "{0}, which is another device's memory: call cudaDeviceEnablePeerAccess first, or copy the "
        "data",
        addressText(hostAddress));
  }
  const uint64_t address = hostAddress - evidence.block.storageOffset;
  if (evidence.memory.space().deviceRange().contains(address))
    return tr("{0}, which is {1}", addressText(address), evidence.memory.describe(address));
  if (isMappedOnHost(address)) {
    return tr(
        "{0}, which is host memory: a kernel needs a pointer from cudaMalloc, cudaMallocManaged or "
        "cudaHostAlloc",
        addressText(address));
  }
  if (address < kNullReach) {
    return tr("{0}, which is a null pointer or an element of one: did an allocation fail?",
              addressText(address));
  }
  return tr(
      "{0}, which is neither device nor host memory: is a pointer uninitialised, or an index far "
      "out of range?",
      addressText(address));
}

/// Whether the kernel asks how it was launched, and was not launched cooperatively.
bool lacksCooperation(const Launch& launch) {
  bool asks = false;
  for (const uint32_t index : launch.function->layout.functions) {
    forEachInstruction(
        launch.function->module->source.functions[index], [&](const ptx::Instruction& use) {
          for (const ptx::Operand& operand : use.operands) {
            asks |= operand.kind == ptx::Operand::Kind::Special &&
                    ptx::kSpecialRegisters[operand.index].meaning == ptx::Special::GridWorkspace;
          }
        });
  }
  return asks && !launch.cooperative;
}

}  // namespace

abi::Dim3 threadAt(uint32_t linearIndex, abi::Dim3 block) {
  return {linearIndex % block.x, linearIndex / block.x % block.y, linearIndex / block.x / block.y};
}

Diagnosis diagnose(const Evidence& evidence) {
  const Trap& trap = evidence.trap;
  const std::string deed =
      tr(trap.what, trap.isDeadlock    ? tr(kBarrierDeadlock)
                    : trap.hostAddress ? describeAccess(evidence, *trap.hostAddress)
                                       : addressText(trap.address.value_or(0)));
  const std::string block = toText(evidence.block.blockIndex);
  const std::string kernel = evidence.launch.function->displayName();
  const std::string text =
      trap.thread ? tr("thread {0} of block {1} of kernel {2} {3}",
                       toText(threadAt(*trap.thread, evidence.launch.block)), block, kernel, deed)
                  : tr("block {0} of kernel {1} {2}", block, kernel, deed);
  const auto [file, line] = jit::sourceLineAt(evidence.code, trap.pc).value_or(jit::SourceLine());
  if (trap.result != CUDA_ERROR_LAUNCH_FAILED || !lacksCooperation(evidence.launch))
    return {file, line, text};
  return {file, line, tr("{0}: grid.sync() needs a launch with cudaLaunchCooperativeKernel", text)};
}

}  // namespace lockstep::device
