// Stream capture: a stream's work becomes the nodes of a graph, and its events become the edges.
#pragma once

#include <pthread.h>

#include <memory>
#include <vector>

#include "runtime/streams.hpp"

namespace shakedown::sim::runtime {

struct Capture {
  unsigned long long id = 0;
  cudaGraph_t graph = nullptr;
  bool owns_graph = true;
  cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;
  pthread_t thread = pthread_self();
  std::vector<StreamPtr> streams;  // the first began it. Empty once it has ended
  bool valid = true;
};

// Where in a capture an event was recorded.
struct CapturePoint {
  std::shared_ptr<Capture> capture;
  std::vector<cudaGraphNode_t> frontier;
};

void capture_work(Stream& stream, const WorkPtr& work);
CapturePoint capture_point(const Stream& stream);
// The stream waits for the point, and so becomes part of its capture.
void join_capture(Stream& stream, const CapturePoint& point);
// For a stream that is being destroyed.
void leave_capture(Stream& stream);

// Each of these refuses the current call, and spoils the captures that it conflicts with.
[[noreturn]] void invalidate(Capture& capture, cudaError_t error);
void refuse_if_capturing(const Stream& stream);
void refuse_if_capturing_on(int gpu);
void refuse_if_blocking_stream_captures(int gpu);
// For calls such as cudaMalloc, which a graph would not repeat. The capture's mode says who may make them.
void refuse_if_unsafe_in_capture();

}  // namespace shakedown::sim::runtime
