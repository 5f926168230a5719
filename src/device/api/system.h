// What the driver API keeps in one process. The scheduler's mutex guards all of it.
#pragma once

#include <deque>

#include "device/commands/dispatcher.h"
#include "device/memory/sharing.h"
#include "device/memory/virtual_memory.h"

namespace lockstep::device {

struct System : Dispatcher {
  /// Reads the environment. Throws UserError.
  System();

  const bool launchesBlock;  ///< CUDA_LAUNCH_BLOCKING
  VirtualMemory virtualMemory{memory};
  Sharing sharing{memory};
  Budget hostMemory{physicalBytes};  ///< Pinned and managed.
  /// The contexts that cuCtxPushCurrent has covered.
  std::map<std::thread::id, std::vector<Context*>> contextStacks;

  HandleTable<Context, CUcontext, CUDA_ERROR_INVALID_CONTEXT> contexts;
  HandleTable<Stream, CUstream> streams;
  HandleTable<Event, CUevent> events;
  HandleTable<Module, CUmodule> modules;
  HandleTable<Function, CUfunction> functions;
  HandleTable<Library, CUlibrary> libraries;
  HandleTable<LibraryKernel, CUkernel> libraryKernels;
  HandleTable<LinkState, CUlinkState> links;
  HandleTable<MemoryPool, CUmemoryPool, CUDA_ERROR_INVALID_VALUE> pools;
  HandleTable<PhysicalMemory, CUmemGenericAllocationHandle, CUDA_ERROR_INVALID_VALUE> physical;
  HandleTable<Mipmap, CUmipmappedArray> mipmaps;
  HandleTable<ExecutableGraph, CUgraphExec, CUDA_ERROR_INVALID_VALUE> executables;
  HandleTable<UserObject, CUuserObject, CUDA_ERROR_INVALID_VALUE> userObjects;
  std::deque<std::weak_ptr<const void>> retired;

  Context& createContext(Device& device);
  void activate(Context& context);
  /// Waits for the context's work, and then destroys all that it owns.
  void deactivate(Context& context);

  std::shared_ptr<Stream> createStream(Context& context, unsigned flags);
  /// While a tool wants it, no new object gets this one's address, and so its handle.
  void retireHandle(const std::weak_ptr<const void>& object);
  /// Waits until no context has work.
  void drainAll();
  /// Stops all work, since the process is exiting. Needs no lock.
  void shutDown();
};

}  // namespace lockstep::device
