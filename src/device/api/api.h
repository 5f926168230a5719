// The driver API on the CPU. An Api is one call in progress, with the lock held. Its functions have
// the public parameters, and fail by throwing; exports.cpp gives them their public symbols.
#pragma once

#include "device/api/system.h"

namespace lockstep::device {

/// Trivial, because a program's exit handlers may call in after thread-local objects have died.
struct CallingThread {
  Context* context = nullptr;
  CUstreamCaptureMode captureMode = CU_STREAM_CAPTURE_MODE_GLOBAL;
};

class Api {
 public:
  Api(System& system, CallingThread& thread) : system_(system), thread_(thread) {}

#define LOCKSTEP_DRIVER_CALL(name, version, parameters) void name parameters;
#include <lockstep/driver/calls.def>
#undef LOCKSTEP_DRIVER_CALL

  void expectClusters() { system_.expectsClusters = true; }
  void awaitTurn(CUstream stream, uint64_t* offset);
  void issueLibraryCall(CUstream stream, const abi::LibraryCall* call);

 private:
  Device& deviceAt(CUdevice ordinal) const;
  Context& contextAt(CUcontext handle) const;
  /// The thread's context, even if a kernel has failed in it.
  Context& bound() const;
  /// The thread's context, or its sticky error.
  Context& current() const;
  /// Also for the default streams.
  std::shared_ptr<Stream> streamAt(CUstream handle) const;

  /// For the calls that a graph cannot hold.
  std::shared_ptr<Stream> uncapturedStreamAt(CUstream handle) const;
  /// Fails, and spoils the capture, if one forbids calls that do not go through a stream.
  void refuseDuringCapture() const;
  /// The same, for a call that names a stream and that no graph can hold.
  void refuseOutsideCapture(const Stream& stream) const;
  /// Waits for a stream that must not be in a capture.
  void finish(Stream& stream);
  /// Waits for the whole context, as the calls that destroy something do.
  void finish(Context& context);
  /// Ends a query, which has found the work `done` or not.
  void answerQuery(Context& context, bool done);

  Allocation& allocate(Allocation::Kind kind, size_t bytes, unsigned flags = 0);
  void free(uint64_t address, std::initializer_list<Allocation::Kind> kinds);
  Allocation& managedAllocation(CUdeviceptr address, size_t bytes) const;
  int locationNumber(CUmemLocation location) const;
  Device& ownerOfMemory(CUmemLocation location, CUmemAllocationHandleType sharing) const;
  /// The device of the thread's context, or else the first.
  Device& callersDevice() const;
  Ticket exportAllocation(CUdeviceptr address);
  /// For the calls without "Async".
  void transferNow(const Command& command);

  /// Loads the library into the context if it is not there yet.
  CUmodule moduleOf(Library& library, Context& context) const;
  CUfunction functionOf(CUkernel kernel, Context& context) const;
  /// The thread's context if it is on that device, or else the device's primary one.
  Context& contextOn(CUdevice device) const;
  /// For the calls that also take a library's kernel in place of a function.
  const std::shared_ptr<Function>& functionAt(CUfunction handle, Context* context = nullptr) const;

  Launch describeLaunch(const CUDA_KERNEL_NODE_PARAMS& parameters) const;
  void launch(CUDA_KERNEL_NODE_PARAMS parameters, CUstream stream, bool cooperative,
              std::optional<abi::Dim3> cluster = {});

  std::shared_ptr<Array> createArray(const CUDA_ARRAY3D_DESCRIPTOR& shape);
  const Texture& textureAt(uint64_t handle, bool isSurface) const;
  void destroyTexture(uint64_t handle, bool isSurface);

  void addNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies, size_t count,
               Command command);
  void beginCapture(CUstream stream, std::shared_ptr<Graph> graph, std::vector<Node*> frontier,
                    CUstreamCaptureMode mode);
  Graph& independentGraph(CUgraph handle) const;
  std::vector<Node*> nodesOf(const Graph& graph, const CUgraphNode* handles, size_t count) const;
  Node& copyIn(CUgraphExec executable, CUgraphNode node) const;
  void replaceCommand(Node& node, Command command);
  void updateCommand(CUgraphExec executable, CUgraphNode node, Command command);

  System& system_;
  CallingThread& thread_;
};

}  // namespace lockstep::device
