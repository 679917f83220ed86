// Streams, and the order that the legacy default stream adds between them.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "runtime/handles.hpp"
#include "runtime/queue.hpp"

namespace shakedown::sim::runtime {

struct Capture;

struct Stream : Object, std::enable_shared_from_this<Stream> {
  std::string name;  // as in "stream 2"
  unsigned long long id = 0;
  bool legacy = false;
  bool blocking = true;  // it waits for the legacy stream, and that waits for it
  int priority = 0;      // only a hint on a real GPU, so it orders nothing
  VectorClock end;       // all that was queued in it
  Poll poll;

  std::shared_ptr<Capture> capture;               // the one that it is part of, if any
  std::vector<cudaGraphNode_t> frontier;          // the nodes that the next captured one waits for
  std::vector<cudaGraphEdgeData> frontier_edges;  // all plain, for cudaStreamGetCaptureInfo to point at
};

using StreamPtr = std::shared_ptr<Stream>;

// This knows the null stream, cudaStreamLegacy and cudaStreamPerThread too.
StreamPtr stream_of(cudaStream_t handle);

// What the stream's next piece of work would wait for.
VectorClock next_waits_for(Stream& stream);
// Makes the stream's later work wait for `end`.
void extend(Stream& stream, const VectorClock& end);

// Queues the work, or adds it to the graph that the stream is capturing.
void submit(Stream& stream, const WorkPtr& work);
// Waits for the stream, which must not be capturing.
void synchronize(Stream& stream);

}  // namespace shakedown::sim::runtime
