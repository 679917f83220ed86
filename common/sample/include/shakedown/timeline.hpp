// Measures when each stage of a pipeline ran on the GPU, and draws that as text.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include <cuda_runtime.h>

#include <shakedown/handles.hpp>
#include <shakedown/run.hpp>

namespace shakedown {

// A row for each stage of each chart, all on one scale.
std::string draw_charts(const std::vector<Chart>& charts, int columns);

class Timeline {
 public:
  // Runs `enqueue`, which puts work into `stream`. Within `record`, it also marks where that work starts and ends.
  template <class Enqueue>
  void stage(const char* name, cudaStream_t stream, Enqueue enqueue) {
    if (recording_) marks_.push_back({name, mark(stream), {}});
    enqueue();
    if (recording_) marks_.back().end = mark(stream);
  }

  // The marks slow a pipeline down, so this is a run of its own, apart from the timed ones.
  void record(const std::string& title, const std::function<void()>& work);
  // Draws what was recorded, and puts it into the result.
  void report(Run& run) const;

 private:
  struct Marks {
    const char* stage;
    Event begin;
    Event end;
  };

  Event mark(cudaStream_t stream);

  bool recording_ = false;
  std::vector<Event> spare_events_;
  std::vector<Marks> marks_;
  std::vector<Chart> charts_;
};

}  // namespace shakedown
