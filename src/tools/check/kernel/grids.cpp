#include "tools/check/kernel/grids.h"

#include <ranges>
#include "device/execution/grid.h"
#include "device/execution/trap.h"
#include "support/language.h"
#include "tools/check/kernel/events.h"
#include "tools/check/state/uses.h"

namespace lockstep::check {

void Grids::launched(const device::Grid& grid, const Issue& issue) {
  launchOf_[&grid] = &add(grid.launch(), issue);
}

Launch& Grids::add(const device::Launch& request, const Issue& issue) {
  Kernel& kernel = kernelOf(request.function);
  Launch launch = {static_cast<uint32_t>(state_.launches.size() + 1), &kernel, request.grid,
                   request.block};
  if (const auto isTail = std::exchange(childIsTail, std::nullopt)) {
    // A kernel's child is part of the same step of the stream.
    const Launch& parent = *state_.running->launch;
    launch.producer = parent.producer;
    launch.stamp = parent.stamp;
    launch.past = parent.past;
    launch.parent = parent.number;
    if (!*isTail) launch.launchedAt = state_.clock.tick();
  } else {
    launch.producer = &producerOf(kernel, issue.site);
    launch.stamp = issue.stamp;
    launch.past = issue.past;
  }
  launch.mayAlias = mayAlias(kernel, request);
  warnOfRegisters(request, launch.producer->site);
  if (request.function->prints) printer_ = launch.producer;
  launch.producer->isExcused |= request.function->prints || kernel.isLibrary;
  ++state_.findings.launches;
  return state_.launches.emplace_back(std::move(launch));
}

bool Grids::mayAlias(const Kernel& kernel, const device::Launch& request) const {
  const auto regionOf = [&](Root root) {
    return state_.regions.at(argumentAt(request, root.index));
  };
  return std::ranges::any_of(kernel.exclusive, [&](const auto& entry) {
    const Root own = entry.first;
    return own.kind == Root::Kind::Shared || std::ranges::any_of(kernel.arguments, [&](Root other) {
             return own.kind == other.kind && own != other && regionOf(own) != nullptr &&
                    regionOf(own) == regionOf(other);
           });
  });
}

void Grids::blockBegins(const abi::BlockContext& context, const abi::Kernel& code) {
  Block& block = state_.blocks[&context];
  block.begin(context, *launchOf_.at(&device::gridOf(context)), code);
  block.cluster = nullptr;
  if (needsClusterOrder(device::gridOf(context).launch())) {
    // The blocks of a cluster begin one after the other.
    block.cluster = block.rank != 0 ? state_.running->cluster
                                    : std::make_shared<ClusterOrder>(context.cluster.volume(),
                                                                     block.launch->block.volume());
    block.cluster->members[block.rank].block = &block;
  }
  state_.switchTo(block);
  block.beganAt = block.resumedAt;
}

const Launch& Grids::blockEnds(const abi::BlockContext& context) {
  Block& block = state_.blocks[&context];
  if (block.cluster && !state_.wasStopped) checkVisitorsHaveLeft(block);
  block.hasEnded = true;
  Launch& launch = *block.launch;
  if (++launch.blocksEnded == launch.grid.volume()) launchOf_.erase(&device::gridOf(context));
  return launch;
}

bool Grids::faulted(const device::Fault& fault) {
  state_.wasStopped = true;
  const device::Evidence* evidence = fault.evidence;
  const Block* block =
      evidence != nullptr ? &state_.blocks[&evidence->block] : firstBlockOf(fault.grid);
  if (block != nullptr && !fault.deadlock.empty() && reportDeadlock(*block, fault.deadlock))
    return true;
  return evidence != nullptr && evidence->trap.what != nullptr && trapped(*evidence);
}

bool Grids::trapped(const device::Evidence& evidence) {
  const Block& block = state_.blocks[&evidence.block];
  const bool callsHost = evidence.trap.result == CUDA_ERROR_INVALID_PC &&
                         isMappedOnHost(evidence.trap.address.value_or(0));
  return state_.findings.add(
             callsHost ? Kind::HostPointer : Kind::KernelFault,
             reinterpret_cast<void*>(evidence.trap.pc), [&] {
               const auto [file, line, text] = diagnose(evidence);
               const Note origin = block.launch->origin();
               return Finding{
                   {line != 0 ? Trail{{shortPath(file), line}} : origin.trail, text},
                   callsHost
                       ? tr("take the function's address in device code, or make the object there")
                       : tr("this ends the kernel, and every later CUDA call fails, as on a GPU"),
                   {origin}};
             }) != nullptr;
}

void Grids::warnOfRegisters(const device::Launch& request, const CallStack* site) {
  const uint64_t threads = request.block.volume();
  const uint32_t wanted = request.function->registers.likely, room = ptx::registersToFit(threads);
  if (wanted <= room) return;
  reportAt(state_, site, Kind::Registers, [&] {
    return Finding{
        {{},
         tr("a GPU may refuse this launch: kernel {0} needs about {1} registers, but a "
            "block of {2} threads leaves each {3}",
            kernelOf(request.function).name, wanted, threads, room)},
        tr("use a smaller block, or declare the kernel __launch_bounds__({0})", threads)};
  });
}

const Block* Grids::firstBlockOf(const device::Grid& grid) const {
  const Block* first = nullptr;
  for (const auto& [context, block] : state_.blocks) {
    if (block.launch == launchOf_.at(&grid) && !block.hasEnded &&
        (first == nullptr || block.number < first->number))
      first = &block;
  }
  return first;
}

void Grids::reportLostOutput() {
  for (const device::Device& device : state_.hardware.devices) {
    if (device.primary->printed.empty() || printer_ == nullptr || state_.wasStopped) continue;
    device.primary->expectsOutput = false;
    reportAt(state_, printer_->site, Kind::LostResult, [&] {
      return Finding{{{},
                      tr("the program ends without waiting for kernel {0}, so what that prints "
                         "is lost",
                         printer_->kernel)},
                     tr("call cudaDeviceSynchronize() before the program ends")};
    });
  }
}

Kernel& Grids::kernelOf(const std::shared_ptr<device::Function>& function) {
  const auto [entry, isNew] = kernels_.try_emplace(function.get(), function);
  Kernel& kernel = entry->second;
  if (!isNew) return kernel;
  const device::Module& module = *function->module;
  for (size_t i = 0; i < module.variables.size(); ++i) {
    Region* region = state_.regions.at(module.variables[i]);
    if (region != nullptr && region->variable.empty())
      region->variable = variableName(module.source.variables[i].name);
  }
  return kernel;
}

Producer& Grids::producerOf(const Kernel& kernel, const CallStack* site) {
  Producer*& producer = producerOf_[{&kernel, site}];
  if (producer == nullptr) producer = &state_.producers.emplace_back(Producer{site, kernel.name});
  return *producer;
}

bool Grids::reportDeadlock(const Block& block, const std::string& cause) {
  if (block.waitingSite == kNoSite) return false;
  if (block.cluster && reportStarvedBarrier(block, cause))
    return state_.findings.options().wants(Kind::Barrier);
  // A barrier for the whole block only waits for the threads that are stuck at another.
  std::vector<uint32_t> sites;
  std::ranges::copy(std::views::keys(block.partialWaiters), std::back_inserter(sites));
  for (const Block::Warp& warp : block.warps) {
    if (warp.atMeeting != 0) sites.push_back(warp.meetingSite);
  }
  sites.push_back(block.waitingSite);
  if (block.barrierSite != kNoSite) sites.push_back(block.barrierSite);
  reportAt(block, sites[0], Kind::Barrier, [&] {
    Finding finding = {
        {{}, tr("kernel {0} is deadlocked: {1}", block.kernel().name, cause)},
        tr("threads wait here for others, which wait elsewhere, have ended or cannot start")};
    for (const uint32_t site : std::set(sites.begin(), sites.end())) {
      if (site != sites[0])
        finding.related.push_back({block.sites().trailOf(site), tr("other threads wait here")});
    }
    return finding;
  });
  return state_.findings.options().wants(Kind::Barrier);
}

}  // namespace lockstep::check
