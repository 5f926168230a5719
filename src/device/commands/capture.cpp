#include <algorithm>
#include <unordered_set>

#include "device/commands/dispatcher.h"

namespace lockstep::device {

void Capture::invalidate(CUresult reason) {
  invalidated = true;
  fail(reason);
}

void captureCommand(Dispatcher& dispatcher, Stream& stream, Command command) {
  CapturePoint& point = stream.point;
  require(!point.capture->invalidated, CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
  point.frontier = {&point.capture->graph->add(dispatcher, std::move(command), point.frontier)};
}

void joinCapture(const std::shared_ptr<Stream>& stream, const CapturePoint& point) {
  Capture& capture = *point.capture;
  require(!capture.ended);
  require(!capture.invalidated, CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
  if (stream == stream->context->legacyStream)
    capture.invalidate(CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
  if (!stream->point.capture) {
    stream->point.capture = point.capture;
    capture.members.push_back(stream);
  } else if (stream->point.capture != point.capture) {
    capture.invalidated = true;
    stream->point.capture->invalidate(CUDA_ERROR_STREAM_CAPTURE_MERGE);
  }
  std::vector<Node*>& frontier = stream->point.frontier;
  for (Node* node : point.frontier) {
    if (std::ranges::count(frontier, node) == 0) frontier.push_back(node);
  }
}

bool isJoined(const Capture& capture) {
  std::vector<Node*> pending = capture.origin->point.frontier;
  std::unordered_set<const Node*> followed;
  while (!pending.empty()) {
    const Node* node = pending.back();
    pending.pop_back();
    if (followed.insert(node).second)
      pending.insert(pending.end(), node->dependencies.begin(), node->dependencies.end());
  }
  return std::ranges::all_of(capture.members, [&](const auto& member) {
    return std::ranges::all_of(member->point.frontier,
                               [&](const Node* node) { return followed.contains(node); });
  });
}

void endCapture(Dispatcher& dispatcher, Capture& capture) {
  capture.ended = true;
  capture.origin = nullptr;
  capture.graph = nullptr;
  for (const auto& member : std::exchange(capture.members, {})) member->point = {};
  std::erase_if(dispatcher.captures, [](const auto& other) { return other->ended; });
}

Capture* implicitCaptureOf(const Stream& stream) {
  if (&stream != stream.context->legacyStream.get()) return nullptr;
  for (const auto& other : stream.context->streams) {
    if (other->point.capture && other->ordersWithLegacy()) return other->point.capture.get();
  }
  return nullptr;
}

void refuseImplicitCapture(const Stream& stream) {
  if (Capture* capture = implicitCaptureOf(stream))
    capture->invalidate(CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
}

void refuseAnyCapture(const Stream& stream) {
  if (stream.point.capture) stream.point.capture->invalidate(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  refuseImplicitCapture(stream);
}

}  // namespace lockstep::device
