#include "device/api/api.h"

namespace lockstep::device {

/// Without a graph, the capture makes one of its own.
void Api::beginCapture(CUstream stream, std::shared_ptr<Graph> graph, std::vector<Node*> frontier,
                       CUstreamCaptureMode mode) {
  const auto origin = streamAt(stream);
  require(static_cast<unsigned>(mode) <= CU_STREAM_CAPTURE_MODE_RELAXED);
  require(origin != origin->context->legacyStream, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  require(!origin->point.capture, CUDA_ERROR_ILLEGAL_STATE);
  const bool ownsGraph = graph == nullptr;
  if (ownsGraph) publish(system_, graph = std::make_shared<Graph>());
  system_.captures.push_back(std::make_shared<Capture>(Capture{std::move(graph),
                                                               ++system_.lastId,
                                                               mode,
                                                               std::this_thread::get_id(),
                                                               origin,
                                                               {origin},
                                                               ownsGraph}));
  origin->point = {system_.captures.back(), std::move(frontier)};
}

void Api::cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode) {
  beginCapture(stream, nullptr, {}, mode);
}

void Api::cuStreamBeginCaptureToGraph(CUstream stream, CUgraph graph,
                                      const CUgraphNode* dependencies, const CUgraphEdgeData*,
                                      size_t count, CUstreamCaptureMode mode) {
  beginCapture(stream, system_.graphs.share(graph),
               nodesOf(system_.graphs[graph], dependencies, count), mode);
}

void Api::cuStreamEndCapture(CUstream stream, CUgraph* graph) {
  const auto origin = streamAt(stream);
  const auto capture = origin->point.capture;
  setIfWanted(graph, nullptr);
  require(capture != nullptr, CUDA_ERROR_ILLEGAL_STATE);
  if (capture->origin != origin) capture->invalidate(CUDA_ERROR_STREAM_CAPTURE_UNMATCHED);
  CUresult result = CUDA_SUCCESS;
  if (capture->mode != CU_STREAM_CAPTURE_MODE_RELAXED &&
      capture->thread != std::this_thread::get_id()) {
    result = CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD;
  } else if (capture->invalidated) {
    result = CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
  } else if (!isJoined(*capture)) {
    result = CUDA_ERROR_STREAM_CAPTURE_UNJOINED;
  }
  const auto captured = capture->graph;
  endCapture(system_, *capture);
  if (result != CUDA_SUCCESS) {
    if (capture->ownsGraph) withdraw(system_, *captured);
    fail(result);
  }
  setIfWanted(graph, system_.graphs.handleOf(captured.get()));
}

void Api::cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus* status) {
  cuStreamGetCaptureInfo(stream, status, nullptr, nullptr, nullptr, nullptr, nullptr);
}

void Api::cuStreamGetCaptureInfo(CUstream stream, CUstreamCaptureStatus* status, cuuint64_t* id,
                                 CUgraph* graph, const CUgraphNode** dependencies,
                                 const CUgraphEdgeData** edges, size_t* count) {
  const auto queue = streamAt(stream);
  require(implicitCaptureOf(*queue) == nullptr, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
  CapturePoint& point = queue->point;
  at(status) = !point.capture               ? CU_STREAM_CAPTURE_STATUS_NONE
               : point.capture->invalidated ? CU_STREAM_CAPTURE_STATUS_INVALIDATED
                                            : CU_STREAM_CAPTURE_STATUS_ACTIVE;
  if (*status != CU_STREAM_CAPTURE_STATUS_ACTIVE) return;
  point.edges.resize(point.frontier.size());
  setIfWanted(id, point.capture->id);
  setIfWanted(graph, system_.graphs.handleOf(point.capture->graph.get()));
  setIfWanted(dependencies, reinterpret_cast<const CUgraphNode*>(point.frontier.data()));
  setIfWanted(edges, point.edges.data());
  setIfWanted(count, point.frontier.size());
}

void Api::cuStreamUpdateCaptureDependencies(CUstream stream, CUgraphNode* dependencies,
                                            const CUgraphEdgeData* /*edges*/, size_t count,
                                            unsigned flags) {
  const auto queue = streamAt(stream);
  const auto capture = queue->point.capture;
  require(capture != nullptr, CUDA_ERROR_ILLEGAL_STATE);
  require(flags <= CU_STREAM_SET_CAPTURE_DEPENDENCIES);
  const CapturePoint added = {capture, nodesOf(*capture->graph, dependencies, count)};
  if (flags == CU_STREAM_SET_CAPTURE_DEPENDENCIES) queue->point.frontier.clear();
  joinCapture(queue, added);
}

void Api::cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* mode) {
  require(static_cast<unsigned>(at(mode)) <= CU_STREAM_CAPTURE_MODE_RELAXED);
  std::swap(*mode, thread_.captureMode);
}

}  // namespace lockstep::device
