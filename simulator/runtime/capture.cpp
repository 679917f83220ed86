#include "runtime/capture.hpp"

#include <algorithm>
#include <utility>

#include "runtime/graphs.hpp"

namespace shakedown::sim::runtime {
namespace {

using Captures = std::vector<std::shared_ptr<Capture>>;

thread_local cudaStreamCaptureMode thread_mode = cudaStreamCaptureModeGlobal;

bool began_here(const Capture& capture) { return pthread_equal(capture.thread, pthread_self()) != 0; }

void require_valid(const Capture& capture) { require(capture.valid, cudaErrorStreamCaptureInvalidated); }

Capture* capture_that_blocks_legacy_stream(int gpu) {
  for (const auto& capture : lasting<Captures>()) {
    for (const StreamPtr& stream : capture->streams) {
      if (stream->gpu == gpu && stream->blocking) return capture.get();
    }
  }
  return nullptr;
}

cudaStreamCaptureStatus capture_status(const Stream& stream) {
  require(!stream.legacy || capture_that_blocks_legacy_stream(stream.gpu) == nullptr, cudaErrorStreamCaptureImplicit);
  if (stream.capture == nullptr) return cudaStreamCaptureStatusNone;
  return stream.capture->valid ? cudaStreamCaptureStatusActive : cudaStreamCaptureStatusInvalidated;
}

void add_to_capture(Stream& stream, const std::shared_ptr<Capture>& capture) {
  stream.capture = capture;
  capture->streams.push_back(stream.shared_from_this());
}

Capture& begin_capture(Stream& stream, cudaStreamCaptureMode mode) {
  require(mode <= cudaStreamCaptureModeRelaxed);
  require(!stream.legacy, cudaErrorStreamCaptureUnsupported);
  require(stream.capture == nullptr, cudaErrorIllegalState);
  const auto& capture = lasting<Captures>().emplace_back(std::make_shared<Capture>());
  static unsigned long long last_id = 0;
  capture->id = ++last_id;
  capture->mode = mode;
  add_to_capture(stream, capture);
  return *capture;
}

// Whether the work of every stream leads back to the one that began the capture.
bool is_joined(const Capture& capture) {
  const std::shared_ptr<Graph> graph = graph_of(capture.graph);
  const std::vector<bool> joined = graph->leading_to(capture.streams.front()->frontier);
  for (const StreamPtr& stream : capture.streams) {
    for (cudaGraphNode_t node : stream->frontier) {
      if (!joined[graph->index_of(node)]) return false;
    }
  }
  return true;
}

void dissolve(const std::shared_ptr<Capture>& capture) {
  for (const StreamPtr& stream : std::exchange(capture->streams, {})) {
    stream->capture = nullptr;
    stream->frontier.clear();
  }
  Captures& captures = lasting<Captures>();
  captures.erase(std::find(captures.begin(), captures.end(), capture));
}

void abort_capture(const std::shared_ptr<Capture>& capture) {
  dissolve(capture);
  if (capture->owns_graph) destroy_graph(capture->graph);
}

cudaGraph_t end_capture(const Stream& stream) {
  const std::shared_ptr<Capture> capture = stream.capture;
  require(capture != nullptr, cudaErrorIllegalState);
  if (capture->streams.front().get() != &stream) invalidate(*capture, cudaErrorStreamCaptureUnmatched);
  require(capture->mode == cudaStreamCaptureModeRelaxed || began_here(*capture), cudaErrorStreamCaptureWrongThread);
  if (!capture->valid || !is_joined(*capture)) {
    abort_capture(capture);
    refuse(capture->valid ? cudaErrorStreamCaptureUnjoined : cudaErrorStreamCaptureInvalidated);
  }
  dissolve(capture);
  return capture->graph;
}

}  // namespace

void capture_work(Stream& stream, const WorkPtr& work) {
  require_valid(*stream.capture);
  stream.frontier = {add_node(stream.capture->graph, stream.frontier.data(), stream.frontier.size(), work)};
}

CapturePoint capture_point(const Stream& stream) {
  require_valid(*stream.capture);
  return {stream.capture, stream.frontier};
}

void join_capture(Stream& stream, const CapturePoint& point) {
  require(!point.capture->streams.empty());
  require_valid(*point.capture);
  if (stream.legacy) invalidate(*point.capture, cudaErrorStreamCaptureImplicit);
  if (stream.capture == nullptr) add_to_capture(stream, point.capture);
  if (stream.capture != point.capture) {
    stream.capture->valid = false;
    invalidate(*point.capture, cudaErrorStreamCaptureMerge);
  }
  for (cudaGraphNode_t node : point.frontier) {
    if (std::count(stream.frontier.begin(), stream.frontier.end(), node) == 0) stream.frontier.push_back(node);
  }
}

void leave_capture(Stream& stream) {
  const std::shared_ptr<Capture> capture = stream.capture;
  if (capture != nullptr && capture->streams.front().get() == &stream) abort_capture(capture);
}

void invalidate(Capture& capture, cudaError_t error) {
  capture.valid = false;
  refuse(error);
}

void refuse_if_capturing(const Stream& stream) {
  if (stream.capture != nullptr) invalidate(*stream.capture, cudaErrorStreamCaptureUnsupported);
}

void refuse_if_capturing_on(int gpu) {
  for (const auto& capture : lasting<Captures>()) {
    if (capture->streams.front()->gpu == gpu) invalidate(*capture, cudaErrorStreamCaptureUnsupported);
  }
}

void refuse_if_blocking_stream_captures(int gpu) {
  if (Capture* capture = capture_that_blocks_legacy_stream(gpu)) invalidate(*capture, cudaErrorStreamCaptureImplicit);
}

void refuse_if_unsafe_in_capture() {
  if (thread_mode == cudaStreamCaptureModeRelaxed) return;
  for (const auto& capture : lasting<Captures>()) {
    const bool conflicts = began_here(*capture) ? capture->mode != cudaStreamCaptureModeRelaxed
                                                : capture->mode == cudaStreamCaptureModeGlobal &&
                                                      thread_mode == cudaStreamCaptureModeGlobal;
    if (conflicts) invalidate(*capture, cudaErrorStreamCaptureUnsupported);
  }
}

}  // namespace shakedown::sim::runtime

using namespace shakedown::sim::runtime;

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  return api_call(__func__, [&] {
    Capture& capture = begin_capture(*stream_of(stream), mode);
    give_handle(&capture.graph, std::make_shared<Graph>());
  });
}

cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t stream, cudaGraph_t graph, const cudaGraphNode_t* after,
                                          const cudaGraphEdgeData* edges, size_t count, cudaStreamCaptureMode mode) {
  return api_call(__func__, [&] {
    require_plain_edges(edges, count);
    graph_of(graph)->indices_of(after, count);
    const StreamPtr origin = stream_of(stream);
    Capture& capture = begin_capture(*origin, mode);
    capture.graph = graph;
    capture.owns_graph = false;
    origin->frontier.assign(after, after + count);
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  return api_call(__func__, [&] {
    if (graph != nullptr) *graph = nullptr;
    cudaGraph_t captured = end_capture(*stream_of(stream));
    if (graph != nullptr) *graph = captured;
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return api_call(__func__, [&] { given(status) = capture_status(*stream_of(stream)); });
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* status, unsigned long long* id,
                                     cudaGraph_t* graph, const cudaGraphNode_t** after, const cudaGraphEdgeData** edges,
                                     size_t* count) {
  return api_call(__func__, [&] {
    const StreamPtr asked = stream_of(stream);
    given(status) = capture_status(*asked);
    if (*status != cudaStreamCaptureStatusActive) return;
    if (id != nullptr) *id = asked->capture->id;
    if (graph != nullptr) *graph = asked->capture->graph;
    if (after != nullptr) *after = asked->frontier.data();
    if (count != nullptr) *count = asked->frontier.size();
    asked->frontier_edges.resize(asked->frontier.size());
    if (edges != nullptr) *edges = asked->frontier_edges.data();
  });
}

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t* after,
                                                const cudaGraphEdgeData* edges, size_t count, unsigned flags) {
  return api_call(__func__, [&] {
    const StreamPtr target = stream_of(stream);
    require(target->capture != nullptr, cudaErrorIllegalState);
    require(flags <= cudaStreamSetCaptureDependencies);
    require_plain_edges(edges, count);
    graph_of(target->capture->graph)->indices_of(after, count);
    const CapturePoint point{target->capture, {after, after + count}};
    if (flags == cudaStreamSetCaptureDependencies) target->frontier.clear();
    join_capture(*target, point);
  });
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  return api_call(__func__, [&] {
    require(given(mode) <= cudaStreamCaptureModeRelaxed);
    std::swap(*mode, thread_mode);
  });
}
