#include "tools/check/screen/plan.h"

#include <set>
#include "abi/checked_build.h"
#include "tools/check/analysis/register_flow.h"

namespace lockstep::check {
namespace {

using ptx::Instruction;

bool isOfKind(const Instruction& instruction, ptx::Kind kind) {
  return instruction.mnemonic->form != nullptr && instruction.mnemonic->form->kind == kind;
}

uint32_t bytesOf(const Instruction& access) {
  return ptx::bytesOf(access.mnemonic->types[0]) * access.mnemonic->vectorLength;
}

/// The store that surely follows a load, to the same place.
std::optional<uint32_t> storeAfter(const ControlFlow& flow, uint32_t load) {
  constexpr uint32_t kFurthest = 256;
  const ptx::Operand &address = *addressOf(flow[load]), &base = address.elements[0];
  for (uint32_t site = load;
       site < load + kFurthest && flow.successors(site) == std::vector{site + 1}; ++site) {
    bool movesBase = false;
    forEachResult(flow[site],
                  [&](uint32_t index) { movesBase |= isRegister(base) && index == base.index; });
    if (movesBase || isBarrier(flow[site]) || isOfKind(flow[site], ptx::Kind::Warp) ||
        isOfKind(flow[site], ptx::Kind::Matrix))
      break;
    const Instruction& next = flow[site + 1];
    if (!isOneOf(next, {ptx::Opcode::St}) || next.guard || bytesOf(next) != bytesOf(flow[load]))
      continue;
    const ptx::Operand &other = *addressOf(next), &otherBase = other.elements[0];
    if (other.value + otherBase.value == address.value + base.value &&
        otherBase.kind == base.kind && otherBase.index == base.index)
      return site + 1;
  }
  return std::nullopt;
}

bool isLoad(const Instruction& instruction) {
  return hasResult(instruction) && !isOfKind(instruction, ptx::Kind::Atomic);
}

}  // namespace

ScreenPlan::ScreenPlan(const ptx::Module& module, const ptx::KernelLayout& layout,
                       const std::vector<Role>& roles, Way way) {
  const ptx::Function& kernel = module.functions[layout.functions[0]];
  const ControlFlow flow(kernel);
  tableOffset = roundUp(kernel.parameterBytes, sizeof(uint64_t));
  for (uint32_t site = 0; site < flow.size(); ++site) {
    const Instruction& instruction = flow[site];
    Root& root = roots.emplace_back(roles[site].root);
    if (root.kind == Root::Kind::Shared &&
        module.sharedVariables[root.index].linkage == ptx::Linkage::Extern)
      root = *(dynamic = dynamic.value_or(root));
    showsOrder |=
        isGlobal(root) && isOfKind(instruction, ptx::Kind::Atomic) &&
        (roles[site].isRead || instruction.mnemonic->has(ptx::Modifier::Exch, ptx::Modifier::Cas));
    hasBarriers |= isBarrier(instruction);
    hasMeetings |=
        isOfKind(instruction, ptx::Kind::Warp) || isOfKind(instruction, ptx::Kind::Matrix);
    if (hasBarriers || hasMeetings) firstWait = std::min(firstWait, site);
    if (addressOf(instruction) != nullptr && root.kind > Root::Kind::Unknown &&
        !instruction.mnemonic->types.empty())
      addAccess(instruction, site);
  }
  findCoveredLoads(flow);
  findQuietLoads(flow, way);

  uint32_t leastBytes = 4;
  for (const auto& [root, array] : arrays)
    leastBytes = std::min(leastBytes, isGlobal(root) ? array.elementBytes : 4);
  for (auto& [root, array] : arrays) {
    if (!isGlobal(root)) array.elementBytes = std::min(array.elementBytes, 4U);
    if (isGlobal(root)) {
      array.number = globals.size();
      globals.push_back(root);
      array.stampsLoads |= way == Way::Stamped;
      if (way == Way::Stamped) array.elementBytes = leastBytes;
    } else if (root.kind == Root::Kind::Local) {
      const ptx::Variable* frame = frameOf(kernel, flow[root.index]);
      array.isFrame = frame != nullptr;
      array.bytes =
          array.isFrame
              ? frame->bytes
              : Site{&kernel, &flow[root.index]}.mark(abi::kLocalArrayMark).value_or(Mark()).bytes;
    } else if (!isDynamic(root)) {
      array.bytes = module.sharedVariables[root.index].bytes;
      array.scratch = stampBytes;
      stampBytes += roundUp((1 + array.stampsLoads) * array.stampBytes(array.bytes), 64);
    }
  }
}

void ScreenPlan::addAccess(const Instruction& instruction, uint32_t site) {
  Array& array = arrays[roots[site]];
  array.elementBytes = std::clamp<uint32_t>(bytesOf(instruction), 1, array.elementBytes);
  bool& isSeen = isLoad(instruction)                        ? array.isLoaded
                 : isOfKind(instruction, ptx::Kind::Atomic) ? array.isUpdated
                                                            : array.isStored;
  if (!std::exchange(isSeen, true)) (isLoad(instruction) ? array.loadSite : array.storeSite) = site;
}

void ScreenPlan::findCoveredLoads(const ControlFlow& flow) {
  isQuiet.resize(flow.size());
  coversLoad.resize(flow.size());
  for (uint32_t site = 0; site < flow.size(); ++site) {
    const auto store =
        isOneOf(flow[site], {ptx::Opcode::Ld}) ? storeAfter(flow, site) : std::nullopt;
    if (store) isQuiet[site] = coversLoad[*store] = true;
  }
}

void ScreenPlan::findQuietLoads(const ControlFlow& flow, Way way) {
  std::set<uint32_t> stamped;
  const auto endsStretch = [&](uint32_t site) { return isBarrier(flow[site]); };
  const auto survey = [&](std::vector<uint32_t> starts) {
    const std::vector<bool> stretch = flow.after(std::move(starts), endsStretch);
    std::vector<uint32_t> loads;
    std::set<Root> written;
    for (uint32_t site = 0; site < flow.size(); ++site) {
      if (!stretch[site] || roots[site].kind != Root::Kind::Shared ||
          addressOf(flow[site]) == nullptr)
        continue;
      isLoad(flow[site]) ? loads.push_back(site) : void(written.insert(roots[site]));
    }
    for (const uint32_t load : loads) {
      if (written.contains(roots[load])) stamped.insert(load);
    }
  };
  survey({0});
  for (uint32_t site = 0; site < flow.size(); ++site) {
    if (endsStretch(site)) survey(flow.successors(site));
  }
  for (uint32_t site = 0; site < flow.size(); ++site) {
    if (arrayAt(site) == nullptr || addressOf(flow[site]) == nullptr || !isLoad(flow[site]) ||
        isQuiet[site])
      continue;
    Array& array = arrays[roots[site]];
    isQuiet[site] =
        isGlobal(roots[site]) ? way != Way::Stamped && !array.isWritten() : !stamped.contains(site);
    array.stampsLoads |= !isQuiet[site];
  }
}

const ScreenPlan::Array* ScreenPlan::arrayAt(uint32_t site) const {
  const auto found = arrays.find(roots[site]);
  return found != arrays.end() ? &found->second : nullptr;
}

}  // namespace lockstep::check
