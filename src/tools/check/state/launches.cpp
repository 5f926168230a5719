#include "tools/check/state/launches.h"

#include <cstring>

#include "abi/checked_build.h"
#include "device/execution/cluster.h"
#include "device/execution/diagnosis.h"
#include "ptx/instructions.h"
#include "support/demangle.h"
#include "support/language.h"

namespace lockstep::check {
namespace {

bool polls(const ptx::Mnemonic& mnemonic, const Role& role) {
  return mnemonic.space != ptx::Space::Shared && role.root.kind != Root::Kind::Shared &&
         (role.isPoll || (mnemonic.opcode == ptx::Opcode::Ld && mnemonic.isVolatile()));
}

bool signals(const ptx::Instruction& instruction) {
  const ptx::Mnemonic& mnemonic = *instruction.mnemonic;
  return mnemonic.opcode == ptx::Opcode::Membar || mnemonic.opcode == ptx::Opcode::Fence ||
         mnemonic.releases() || mnemonic.acquires() ||
         (mnemonic.opcode == ptx::Opcode::St && mnemonic.isVolatile());
}

bool hasEndlessLoop(const ControlFlow& flow) {
  return std::ranges::count(
             flow.before([&](uint32_t site) { return flow.successors(site).empty(); }), false) != 0;
}

}  // namespace

Kernel::Kernel(std::shared_ptr<device::Function> source)
    : function(std::move(source)),
      sites(function->module->source, function->layout),
      name(shortened(function->source->name, kernelName(function->source->name))),
      mayWait(hasEndlessLoop(ControlFlow(*function->source))),
      isLibrary(name.starts_with("cub::") || name.starts_with("thrust::")),
      windows(sites.all().size()) {
  std::map<Root, std::string> dynamic;
  for (const Site& site : sites.all()) {
    mayWait |= polls(*site.instruction->mnemonic, roles[localBytes_.size()]);
    usesFlags |= signals(*site.instruction);
    localBytes_.push_back(site.mark(abi::kLocalArrayMark).value_or(Mark()).bytes);
    const Root root = roles[localBytes_.size() - 1].root;
    if (root.kind == Root::Kind::Argument && addressOf(*site.instruction) != nullptr)
      arguments.insert(root);
    if (const auto mark = site.mark(abi::kRestrictMark)) exclusive[root] = mark->variable;
    if (site.instruction->mnemonic->opcode == ptx::Opcode::St && root.kind == Root::Kind::Shared &&
        isDynamic(kSharedOrigin + root.index))
      dynamic[root] = variableName(sharedVariable(kSharedOrigin + root.index).name);
  }
  if (dynamic.size() > 1) exclusive.merge(dynamic);
}

/// The sites that come too late share the last label.
uint32_t Kernel::addLabel(uint32_t site) {
  if (labelled_.size() < Record::kLabels) labelled_.push_back(site);
  return windows[site].label = labelled_.size() - 1;
}

std::string Kernel::arrayName(uint32_t tag) const {
  if (tag < kSharedOrigin) {
    const Mark mark = sites[tag - kLocalOrigin].mark(abi::kLocalArrayMark).value_or(Mark());
    return tr("the local variable '{0}'", mark.variable);
  }
  const std::string variable = variableName(sharedVariable(tag).name);
  return isDynamic(tag) ? tr("the dynamic shared variable '{0}'", variable)
                        : tr("the shared variable '{0}'", variable);
}

uint64_t argumentAt(const device::Launch& request, uint32_t offset) {
  uint64_t value = 0;
  if (offset + sizeof value <= request.arguments.size())
    std::memcpy(&value, &request.arguments[offset], sizeof value);
  return value;
}

std::string Launch::nameThread(uint32_t blockNumber, uint32_t thread) const {
  const auto text = [](uint32_t index, abi::Dim3 shape) {
    return shape.volume() == shape.x ? std::to_string(index)
                                     : device::toText(device::threadAt(index, shape));
  };
  return tr("thread {0} of block {1} of kernel {2}", text(thread, block), text(blockNumber, grid),
            kernel->name);
}

Note Launch::origin() const {
  return {trailOf(producer->site), tr("the kernel was launched here")};
}

void Block::Warp::spreadRecent(uint32_t lanes) {
  earlierLanes_ |= lanes;
  for (const uint32_t lane : SetBits(lanes)) earlierSites_[lane] = recentSite_;
}

void Block::begin(const abi::BlockContext& newContext, Launch& newLaunch, const abi::Kernel& code) {
  context = &newContext;
  launch = &newLaunch;
  const auto [x, y, z] = context->blockIndex;
  number = (z * context->grid.y + y) * context->grid.x + x;

  const auto generic = [&](const std::byte* start, uint64_t bytes) {
    return Range{reinterpret_cast<uint64_t>(start) - context->storageOffset, bytes};
  };
  const device::Function& function = *kernel().function;
  const uint64_t sharedBytes = function.layout.dynamicSharedOffset + context->dynamicSharedBytes;
  // The records of earlier blocks do no harm, as their times are over.
  if (sharedBytes != shared.bytes || sharedFields_.empty())
    sharedFields_.assign(Shadow::bytesFor(sharedBytes) / kWordBytes, 0);
  shared = generic(context->shared, sharedBytes);
  sharedShadow = Shadow(sharedFields_.data(), shared.begin, shared.bytes);
  std::memset(sharedShadow.flags(shared.begin), 0, shared.bytes);
  // What unwritten words hold must not depend on which blocks a core has run.
  std::memset(context->shared, 0, shared.bytes);
  frame = generic(context->frame, code.frameBytes);
  parameters = generic(context->parameters, function.source->parameterBytes);
  frameFlags.clear();

  const auto threads = static_cast<uint32_t>(launch->block.volume());
  order.reset(threads);
  warps.resize(roundUp(threads, abi::kWarpSize) / abi::kWarpSize);
  for (Warp& warp : warps) warp.reset(~0U);
  warps.back().reset(~0U >> (warps.size() * abi::kWarpSize - threads));
  barrierSite = waitingSite = kNoSite;
  log = nullptr;
  if (!flagsRead.empty()) flagsRead = {};
  partialWaiters.clear();
  skippers.clear();
  copies.clear();
  rank = context->rank;
  hasEnded = false;
}

std::optional<uint32_t> Block::rankOf(uint32_t blockNumber) const {
  for (uint32_t other = 0; cluster && other < cluster->members.size(); ++other) {
    if (cluster->members[other].block->number == blockNumber) return other;
  }
  return std::nullopt;
}

std::string Block::nameShared(uint64_t address) const {
  return device::nameInShared(*kernel().function, address - shared.begin);
}

}  // namespace lockstep::check
