// The state of the CPU devices in one process. The scheduler's mutex guards all of it.
#pragma once

#include <deque>

#include "cpu/context.h"
#include "cpu/graph/graph.h"
#include "cpu/handle_table.h"
#include "cpu/kernel/kernel_loader.h"
#include "cpu/kernel/module.h"
#include "cpu/machine.h"
#include "cpu/memory/refusals.h"
#include "cpu/memory/sharing.h"
#include "cpu/memory/virtual_memory.h"
#include "cpu/schedule/scheduler.h"
#include "cpu/texture/texture.h"

namespace lockstep::cpu {

/// Shows what the context's kernels have printed.
void flushOutput(Context& context);

struct System {
  /// Reads the environment. Throws UserError.
  System();

  const uint64_t physicalBytes = physicalMemoryBytes();
  const bool launchesBlock;  ///< CUDA_LAUNCH_BLOCKING
  Scheduler scheduler;
  Memory memory{physicalBytes};
  VirtualMemory virtualMemory{memory};
  Sharing sharing{memory};
  Refusals refusals{memory};
  Budget hostMemory{physicalBytes};  ///< Pinned and managed.
  WorkspacePool workspaces;
  KernelLoader loader;
  std::deque<Device> devices;
  std::vector<std::shared_ptr<Capture>> captures;
  /// The contexts that cuCtxPushCurrent has covered.
  std::map<std::thread::id, std::vector<Context*>> contextStacks;
  uint64_t lastId = 0;  ///< Of streams, launches, captures and nodes.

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
  HandleTable<Array, CUarray> arrays;
  HandleTable<Mipmap, CUmipmappedArray> mipmaps;
  HandleTable<Graph, CUgraph, CUDA_ERROR_INVALID_VALUE> graphs;
  HandleTable<Node, CUgraphNode, CUDA_ERROR_INVALID_VALUE> nodes;
  HandleTable<ExecutableGraph, CUgraphExec, CUDA_ERROR_INVALID_VALUE> executables;
  HandleTable<UserObject, CUuserObject, CUDA_ERROR_INVALID_VALUE> userObjects;
  TextureTable textures;
  std::unordered_map<CUgraphConditionalHandle, std::weak_ptr<Condition>> conditions;

  Context& createContext(Device& device);
  void activate(Context& context);
  /// Waits for the context's work, and then destroys all that it owns.
  void deactivate(Context& context);

  /// Device memory for the driver's own use.
  uint64_t allocateInternal(Context& context, uint64_t bytes, bool zeroed = false);

  /// The allocation that begins at `address`, if the program may free it as one of these kinds.
  Allocation& freeable(uint64_t address, std::initializer_list<Allocation::Kind> kinds);

  std::shared_ptr<Stream> createStream(Context& context, unsigned flags);
  /// All work enters a stream here. It may wait, if the stream is far behind.
  void enqueue(Stream& stream, const TaskPtr& task);
  /// Whether work given to the stream now would start at once.
  bool isIdle(const Stream& stream) const;
  void drain(Stream& stream);
  void drain(Context& context);
  /// Waits until no context has work.
  void drainAll();
  /// What a program sees when it has waited: the kernels' output, and their fault as a Failure.
  void observe(Context& context);

  /// Stops all work, since the process is exiting. Needs no lock.
  void shutDown();
};

}  // namespace lockstep::cpu
