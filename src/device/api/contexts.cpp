#include "device/api/api.h"
#include "gpus/model.h"
#include "support/language.h"

namespace lockstep::device {
namespace {

constexpr unsigned kDriverApiVersion = 3020;
constexpr size_t kStackAlignment = 16;

unsigned checkedFlags(unsigned flags) {
  const unsigned schedule = flags & CU_CTX_SCHED_MASK;
  require((flags & ~CU_CTX_FLAGS_MASK) == 0 && (schedule & (schedule - 1)) == 0);
  return flags;
}

size_t& limitOf(Context& context, CUlimit limit) {
  require(static_cast<size_t>(limit) < context.limits.size());
  return context.limits[limit];
}

}  // namespace

void Api::cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  Device& owner = deviceAt(device);
  at(context) = system_.contexts.handleOf(owner.primary);
  system_.activate(*owner.primary);
  ++owner.primaryUsers;
}

void Api::cuDevicePrimaryCtxRelease(CUdevice device) {
  Device& owner = deviceAt(device);
  require(owner.primaryUsers > 0, CUDA_ERROR_INVALID_CONTEXT);
  if (--owner.primaryUsers == 0) cuDevicePrimaryCtxReset(device);
}

void Api::cuDevicePrimaryCtxReset(CUdevice device) {
  require(!Scheduler::isInHostFunction(), CUDA_ERROR_NOT_PERMITTED);
  Context& primary = *deviceAt(device).primary;
  system_.deactivate(primary);
  primary.flags = 0;
}

void Api::cuDevicePrimaryCtxSetFlags(CUdevice device, unsigned flags) {
  deviceAt(device).primary->flags = checkedFlags(flags);
}

void Api::cuDevicePrimaryCtxGetState(CUdevice device, unsigned* flags, int* active) {
  at(flags) = deviceAt(device).primary->flags;
  at(active) = deviceAt(device).primary->active;
}

void Api::cuCtxCreate(CUcontext* context, CUctxCreateParams* parameters, unsigned flags,
                      CUdevice device) {
  require(context != nullptr);
  if (parameters != nullptr &&
      (parameters->numExecAffinityParams != 0 || parameters->cigParams != nullptr)) {
    fail(CUDA_ERROR_NOT_SUPPORTED,
         tr("the CPU device does not support contexts with an affinity or for graphics"));
  }
  checkedFlags(flags);
  Context& made = system_.createContext(deviceAt(device));
  made.flags = flags;
  system_.activate(made);
  *context = system_.contexts.handleOf(&made);
  cuCtxPushCurrent(*context);
}

void Api::cuCtxDestroy(CUcontext context) {
  require(!Scheduler::isInHostFunction(), CUDA_ERROR_NOT_PERMITTED);
  Context& doomed = contextAt(context);
  require(&doomed != doomed.device->primary, CUDA_ERROR_INVALID_CONTEXT);
  system_.deactivate(doomed);
  if (thread_.context == &doomed) cuCtxPopCurrent(nullptr);
}

void Api::cuCtxPushCurrent(CUcontext context) {
  Context& pushed = system_.contexts[context];
  if (thread_.context != nullptr)
    system_.contextStacks[std::this_thread::get_id()].push_back(thread_.context);
  thread_.context = &pushed;
}

void Api::cuCtxPopCurrent(CUcontext* context) {
  require(thread_.context != nullptr, CUDA_ERROR_INVALID_CONTEXT);
  setIfWanted(context, system_.contexts.handleOf(std::exchange(thread_.context, nullptr)));
  std::vector<Context*>& covered = system_.contextStacks[std::this_thread::get_id()];
  if (covered.empty()) return;
  thread_.context = covered.back();
  covered.pop_back();
}

void Api::cuCtxSetCurrent(CUcontext context) {
  if (context != nullptr) {
    thread_.context = &system_.contexts[context];
  } else if (thread_.context != nullptr) {
    cuCtxPopCurrent(nullptr);
  }
}

void Api::cuCtxGetCurrent(CUcontext* context) {
  at(context) = system_.contexts.handleOf(thread_.context);
}

/// A primary context still names its device after a reset, so that it can be retained again.
void Api::cuCtxGetDevice(CUdevice* device) {
  const Context* context = thread_.context;
  const bool isPrimary = context != nullptr && context == context->device->primary;
  at(device) = (isPrimary ? *context : bound()).device->ordinal;
}

void Api::cuCtxGetId(CUcontext context, unsigned long long* id) {
  at(id) = (context != nullptr ? contextAt(context) : bound()).id;
}

void Api::cuCtxGetFlags(unsigned* flags) { at(flags) = bound().flags; }

void Api::cuCtxGetApiVersion(CUcontext context, unsigned* version) {
  context != nullptr ? contextAt(context) : bound();
  at(version) = kDriverApiVersion;
}

void Api::cuCtxSynchronize() {
  Context& context = current();
  for (const auto& capture : system_.captures) {
    if (capture->origin->context == &context)
      capture->invalidate(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  }
  finish(context);
}

void Api::cuCtxSetLimit(CUlimit limit, size_t value) {
  Context& context = current();
  refuseDuringCapture();
  if (limit == CU_LIMIT_STACK_SIZE) {
    require(value <= gpus::kMaxLocalBytes);
    value = roundUp(value, kStackAlignment);
  }
  if (limit == CU_LIMIT_MALLOC_HEAP_SIZE) {
    finish(context);
    require(!context.heap || value == context.limits[limit]);
    require(value <= context.device->memory.limit, CUDA_ERROR_OUT_OF_MEMORY);
  }
  limitOf(context, limit) = value;
}

void Api::cuCtxGetLimit(size_t* value, CUlimit limit) { at(value) = limitOf(current(), limit); }

void Api::cuCtxSetCacheConfig(CUfunc_cache preference) {
  require(static_cast<unsigned>(preference) <= CU_FUNC_CACHE_PREFER_EQUAL);
  refuseDuringCapture();
  current().cachePreference = preference;
}

void Api::cuCtxGetCacheConfig(CUfunc_cache* preference) {
  at(preference) = current().cachePreference;
}

// An H100's banks have a fixed size too.
void Api::cuCtxSetSharedMemConfig(CUsharedconfig banks) {
  current();
  require(static_cast<unsigned>(banks) <= CU_SHARED_MEM_CONFIG_EIGHT_BYTE_BANK_SIZE);
}

void Api::cuCtxGetSharedMemConfig(CUsharedconfig* banks) {
  current();
  at(banks) = CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE;
}

void Api::cuCtxGetStreamPriorityRange(int* least, int* greatest) {
  current();
  setIfWanted(least, 0);
  setIfWanted(greatest, gpus::kGreatestPriority);
}

void Api::cuCtxResetPersistingL2Cache() { current(); }

void Api::cuCtxEnablePeerAccess(CUcontext peer, unsigned flags) {
  require(flags == 0);
  require(contextAt(peer).device != current().device, CUDA_ERROR_PEER_ACCESS_UNSUPPORTED);
  require(current().peers.insert(&contextAt(peer)).second, CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED);
}

void Api::cuCtxDisablePeerAccess(CUcontext peer) {
  require(current().peers.erase(&system_.contexts[peer]) != 0, CUDA_ERROR_PEER_ACCESS_NOT_ENABLED);
}

}  // namespace lockstep::device
