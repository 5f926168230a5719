#include "device/api/system.h"

#include <algorithm>
#include <charconv>
#include <cstdio>

#include "device/base/observer.h"
#include "device/execution/background.h"
#include "device/execution/trap.h"
#include "support/environment.h"
#include "support/language.h"

namespace lockstep::device {
namespace {

constexpr int kMaxDevices = 64;

/// As on a GPU, the list ends at the first entry that names no device.
std::vector<int> visibleDevices(int count) {
  std::vector<int> visible;
  const char* list = std::getenv("CUDA_VISIBLE_DEVICES");
  if (list == nullptr) {
    for (int index = 0; index < count; ++index) visible.push_back(index);
    return visible;
  }
  for (std::string_view rest = list; !rest.empty();) {
    std::string_view entry = rest.substr(0, rest.find(','));
    rest.remove_prefix(std::min(rest.size(), entry.size() + 1));
    entry.remove_prefix(std::min(entry.size(), entry.find_first_not_of(' ')));
    int index = -1;
    std::from_chars(entry.data(), entry.data() + entry.size(), index);
    if (index < 0 || index >= count) break;
    if (std::ranges::count(visible, index) != 0) return {};
    visible.push_back(index);
  }
  return visible;
}

}  // namespace

System::System() : launchesBlock(environmentText("CUDA_LAUNCH_BLOCKING") == "1") {
  const int count = environmentNumber("LOCKSTEP_DEVICES", 1, kMaxDevices).value_or(1);
  for (const int index : visibleDevices(count)) {
    Device& device = devices.emplace_back();
    device.ordinal = devices.size() - 1;
    device.physicalIndex = index;
    // A program that fills the device must leave the host room to run.
    const uint64_t share = physicalBytes / 4 * 3 / count / kHugePageBytes * kHugePageBytes;
    device.totalBytes = simulatedGpu() != nullptr ? gpu().memoryBytes : share;
    device.memory.limit = std::min(share, device.totalBytes);
    device.primary = &createContext(device);
    device.pool = device.defaultPool = std::make_shared<MemoryPool>();
    device.pool->device = &device;
    pools.add(device.pool);
  }
  installTrapHandlers(memory.space().deviceRange());
}

Context& System::createContext(Device& device) {
  const auto context = std::make_shared<Context>();
  context->device = &device;
  contexts.add(context);
  return *context;
}

void System::activate(Context& context) {
  if (std::exchange(context.active, true)) return;
  context.legacyStream = std::make_shared<Stream>(Stream{.context = &context, .id = ++lastId});
  context.id = lastId;
}

void System::drainAll() {
  const auto isBusy = [](const Context& context) {
    return context.active && hasPendingWork(context);
  };
  while (Context* busy = contexts.findIf(isBusy)) drain(scheduler, *busy);
}

void System::deactivate(Context& context) {
  while (context.active && hasPendingWork(context)) drain(scheduler, context);
  if (!context.active) return;
  flushOutput(context);
  observer().resetting(context);
  const auto isOwned = [&](const auto& object) { return object.context == &context; };
  for (const auto& capture : std::vector(captures)) {
    if (capture->origin->context == &context) endCapture(*this, *capture);
  }
  streams.removeIf(isOwned);
  events.removeIf(isOwned);
  functions.removeIf([&](const Function& function) { return isOwned(*function.module); });
  modules.removeIf(isOwned);
  arrays.removeIf(isOwned);
  mipmaps.removeIf(isOwned);
  textures.removeAllOf(context);
  memory.freeAllOf(context);
  static_cast<ContextState&>(context) = {};
  context.fault = CUDA_SUCCESS;
  context.active = false;
  context.id = 0;
}

std::shared_ptr<Stream> System::createStream(Context& context, unsigned flags) {
  return context.streams.emplace_back(
      std::make_shared<Stream>(Stream{.context = &context, .flags = flags, .id = ++lastId}));
}

void System::retireHandle(const std::weak_ptr<const void>& object) {
  constexpr size_t kMostRetired = 4096;
  if (!observer().settings.retiresHandles) return;
  if (retired.size() == kMostRetired) retired.pop_front();
  retired.push_back(object);
}

void System::shutDown() {
  observer().exiting();
  scheduler.stop();
  endBackgroundJobs();
  if (!scheduler.mutex().tryLockBriefly()) return;
  const std::lock_guard lock(scheduler.mutex(), std::adopt_lock);
  if (std::ranges::any_of(devices,
                          [](const Device& device) { return device.primary->expectsOutput; })) {
    report(
        tr("the program ended without waiting for a kernel that calls printf, so any output is "
           "lost, as on a GPU: call cudaDeviceSynchronize() before it ends"));
  }
}

}  // namespace lockstep::device
